/* The tooltips of a timeline. */
#include "history/describe.h"
#include "base/text.h"
#include "history/locations.h"
#include "history/one-sided/direction.h"
#include "timeline/timeline.h"
#include "tree/label.h"
#include "tree/node.h"

enum { MOST_EVENTS_TOLD = 4, MOST_EVENTS_SUMMED = 10000 };

static void append_quantity(GString *out, const char *lead, double value, ClewUnit unit) {
    g_autofree char *text = clew_quantity_text(value, unit);
    g_string_append(g_string_append(out, lead), text);
}

static void append_times(GString *out, ClewInterval interval, gboolean is_pending, double wait) {
    if (is_pending)
        g_string_append(out, "\nIt never returned");
    if (clew_interval_is_empty(interval))
        return;
    if (!is_pending)
        append_quantity(out, "\n", clew_interval_length(interval), CLEW_UNIT_SECONDS);
    append_quantity(out, is_pending ? "; it began at " : ", from ", interval.start,
                    CLEW_UNIT_INSTANT);
    if (wait > 0)
        append_quantity(out, "; it waited ", wait, CLEW_UNIT_SECONDS);
}

static void append_access(GString *out, const ClewHistory *history, ClewEvent row) {
    gboolean is_file = clew_history_type(history, row) == CLEW_FILE;
    ClewDirection direction = clew_history_direction(history, row);
    gint64 bytes = clew_history_integer(history, CLEW_FIELD_BYTES, row);
    gint64 offset = clew_history_integer(history, CLEW_FIELD_OFFSET, row);
    const char *object = clew_history_text(history, CLEW_FIELD_COMM, row);
    g_string_append(out, direction == CLEW_INWARD                               ? "\nReads"
                         : !is_file && clew_history_op(history, row)->is_atomic ? "\nUpdates"
                                                                                : "\nWrites");
    if (bytes >= 0)
        append_quantity(out, " ", (double)bytes, CLEW_UNIT_BYTES);
    g_string_append_printf(out, " in %s", object ? object : is_file ? "a file" : "a window");
    if (clew_history_target(history, row) != CLEW_NONE)
        g_string_append_printf(out, " on rank %u", clew_history_target(history, row));
    if (offset != CLEW_NIL_CODE)
        g_string_append_printf(out, ", at %s %" G_GINT64_FORMAT, is_file ? "byte" : "displacement",
                               offset);
}

static void append_step(GString *out, const ClewHistory *history, ClewEvent row) {
    const char *window = clew_history_text(history, CLEW_FIELD_COMM, row);
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    ClewEvent giver = clew_history_last_handover(history, row);
    g_string_append_printf(out, "\nOn %s", window ? window : "a window");
    if (peer >= 0)
        g_string_append_printf(out, ", for rank %" G_GINT64_FORMAT, peer);
    if (giver != CLEW_NONE)
        g_string_append_printf(out, "; it follows %s on rank %u",
                               clew_history_op(history, giver)->name,
                               clew_history_pid(history, giver));
}

static void append_event(GString *out, const ClewHistory *history, ClewEvent row) {
    static const char *const verbs[] = {"Sends", "Receives"};
    ClewType type = clew_history_type(history, row);
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    gint64 bytes = clew_history_integer(history, CLEW_FIELD_BYTES, row);
    ClewValue tag = clew_history_get(history, CLEW_FIELD_TAG, row);
    if (clew_history_direction(history, row) != CLEW_NO_DATA)
        append_access(out, history, row);
    else if (type == CLEW_ONE_SIDED)
        append_step(out, history, row);
    else if (type > CLEW_READ && bytes > 0)
        append_quantity(out, "\nIts data: ", (double)bytes, CLEW_UNIT_BYTES);
    if (type > CLEW_READ)
        return;
    g_string_append_printf(out, "\n%s", verbs[type]);
    if (bytes >= 0)
        append_quantity(out, " ", (double)bytes, CLEW_UNIT_BYTES);
    if (peer >= 0)
        g_string_append_printf(out, " %s rank %" G_GINT64_FORMAT,
                               type == CLEW_WRITE ? "to" : "from", peer);
    if (tag.kind != CLEW_NIL)
        clew_scalar_append(g_string_append(out, ", tag "), tag);
    if (clew_is_unmatched(history, row))
        g_string_append(out, "; it has no partner");
}

static void append_place_in_match(GString *out, const ClewTimeline *timeline, ClewEvent row) {
    const ClewTable *table = timeline->table;
    guint32 leaf = table && row < timeline->state->history->n_events
                       ? clew_tree_leaf_of(table->tree, row)
                       : CLEW_NONE;
    if (leaf == CLEW_NONE)
        return;
    g_autofree char *path = clew_node_path_label(table->tree, table->tree->parent[leaf]);
    g_string_append_printf(out, "\nIn %s", path);
    const ClewTableColumn *column = clew_colouring_column(table, timeline->attribute);
    guint32 holder = column ? clew_table_holder(table, column, leaf) : CLEW_NONE;
    if (holder != CLEW_NONE) {
        g_autofree char *value =
            clew_cell_text(clew_table_get(table, column, holder), column->unit);
        g_string_append_printf(out, "\n%s = %s", clew_quark_text(column->name), value);
    }
}

static void describe_call(GString *out, const ClewTimeline *timeline, ClewCall call) {
    const ClewHistory *history = timeline->state->history;
    const ClewCallSite *site = clew_call_site(&history->calls, call);
    guint32 rank = clew_history_rank_of_call(history, call);
    ClewEvent first = clew_first_event_from_call(history, rank, call);
    ClewEvent end = clew_first_event_from_call(history, rank, call + 1);
    gint64 n_polls = clew_call_code(&history->calls, CLEW_CALLS_MISSES, call);
    double wait = 0;
    for (ClewEvent event = first; event < MIN(end, first + MOST_EVENTS_SUMMED); event++)
        wait += clew_history_seconds(history, CLEW_FIELD_WAIT, event);
    g_string_append_printf(out, "%s on rank %u", clew_quark_text(site->call), rank);
    if (clew_call_thread(&history->calls, call) > 0)
        g_string_append_printf(out, ", thread %u", clew_call_thread(&history->calls, call));
    clew_describe_site(out, "\nAt ", site->location);
    append_times(out, clew_clock_call(&timeline->clock, call),
                 clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) == CLEW_NIL_CODE, wait);
    if (n_polls > 0) {
        clew_append_count(g_string_append_c(out, '\n'), (guint64)n_polls, "poll");
        g_string_append(out, " that found nothing");
    }
    if (first == end) {
        first = clew_history_row_of_call(history, call);
        end = first == CLEW_NONE ? first : first + 1;
    }
    for (ClewEvent event = first; event < end && event - first < MOST_EVENTS_TOLD; event++)
        append_event(out, history, event);
    if (end - first > MOST_EVENTS_TOLD)
        g_string_append_printf(out, "\nand %u more", end - first - MOST_EVENTS_TOLD);
    append_place_in_match(out, timeline, first);
}

static void describe_row(GString *out, const ClewTimeline *timeline, ClewEvent row) {
    const ClewHistory *history = timeline->state->history;
    g_autofree char *label = clew_event_label(history, row);
    g_string_append_printf(out, "%s on rank %u", label, clew_history_pid(history, row));
    clew_describe_site(out, "\nAt ", clew_history_location(history, row));
    append_times(
        out, timeline->clock.in_seconds ? clew_clock_row(&timeline->clock, row) : CLEW_NO_INTERVAL,
        row >= history->n_events || history->flags[row] & CLEW_FLAG_PENDING,
        clew_history_seconds(history, CLEW_FIELD_WAIT, row));
    append_event(out, history, row);
    append_place_in_match(out, timeline, row);
}

static void describe_node(GString *out, const ClewTimeline *timeline, guint32 node) {
    g_autofree char *path = clew_node_path_label(timeline->table->tree, node);
    g_string_append_printf(out, "%s\n", path);
    clew_append_count(out, clew_tree_count_leaves(timeline->table->tree, node), "event");
}

char *clew_timeline_describe(const ClewTimeline *timeline, guint32 subject) {
    ClewPart part = clew_timeline_part(timeline, subject);
    ClewRankLanes lanes = clew_timeline_lanes(timeline);
    GString *text = g_string_new(NULL);
    switch (part.kind) {
    case CLEW_PART_ROW:
        describe_row(text, timeline, part.id);
        break;
    case CLEW_PART_CALL:
        describe_call(text, timeline, part.id);
        break;
    case CLEW_PART_RANK:
        g_string_printf(text,
                        clew_lanes_are_unfolded(&lanes, part.id)
                            ? "Fold rank %u"
                            : "Unfold rank %u into its threads and stack",
                        part.id);
        break;
    case CLEW_PART_FRAME:
        clew_append_frame(text, clew_stack_top(timeline->state->history->stacks, part.id));
        break;
    case CLEW_PART_NODE:
        describe_node(text, timeline, part.id);
        break;
    }
    return g_string_free(text, FALSE);
}
