#include "timeline/timeline.h"

#include "history/locations.h"
#include "profile/critical-path.h"
#include "timeline/scene.h"

enum { SUMMARY_STRIPS = 512, SUMMARY_CELLS = 4096, OVERVIEW_STRIPS = 12, OVERVIEW_CELLS = 2048 };

/* Each type of object here has such a function, and any of them may be NULL. */
#define REF(object, ref) ((object) ? ref(object) : NULL)

ClewTimeline clew_timeline_plain(const ClewState *state, const ClewClock *clock) {
    return (ClewTimeline){(ClewState *)state, *clock, .shows_messages = TRUE, .event = CLEW_NONE,
                          .call = CLEW_NONE};
}

ClewTimeline *clew_timeline_new(const ClewTimeline *wanted) {
    ClewTimeline *timeline = g_atomic_rc_box_new(ClewTimeline);
    *timeline = *wanted;
    timeline->state = clew_state_ref(wanted->state);
    timeline->table = REF(wanted->table, clew_table_ref);
    timeline->differing = REF(wanted->differing, clew_id_set_ref);
    timeline->unfolded = REF(wanted->unfolded, g_array_copy);
    timeline->pointed_out = REF(wanted->pointed_out, g_array_ref);
    timeline->halted_at = REF(wanted->halted_at, g_array_ref);
    timeline->search = REF(wanted->search, clew_search_ref);
    timeline->indexes = (ClewTimelineIndexes){0};
    return timeline;
}

void clew_timeline_clear(ClewTimeline *timeline) {
    ClewTimelineIndexes *indexes = &timeline->indexes;
    clew_state_unref(timeline->state);
    g_clear_pointer(&timeline->table, clew_table_unref);
    g_clear_pointer(&timeline->differing, clew_id_set_unref);
    g_clear_pointer(&timeline->unfolded, g_array_unref);
    g_clear_pointer(&timeline->pointed_out, g_array_unref);
    g_clear_pointer(&timeline->halted_at, g_array_unref);
    g_clear_pointer(&timeline->search, clew_search_unref);
    g_clear_pointer(&indexes->bars, clew_bars_unref);
    g_clear_pointer(&indexes->colouring, clew_colouring_unref);
    g_clear_pointer(&indexes->summary, clew_summary_unref);
    g_clear_pointer(&indexes->overview, clew_summary_unref);
    g_clear_pointer(&indexes->bands, clew_bands_unref);
    g_clear_pointer(&indexes->selected, clew_id_set_unref);
    g_clear_pointer(&indexes->found, clew_id_set_unref);
    g_clear_pointer(&indexes->path, g_array_unref);
}

void clew_timeline_unref(ClewTimeline *timeline) {
    g_atomic_rc_box_release_full(timeline, (GDestroyNotify)clew_timeline_clear);
}

static const ClewClasses *classes_of(const ClewTimeline *timeline) {
    const ClewTableColumn *column = clew_colouring_column(timeline->table, timeline->attribute);
    return column ? column->classes : NULL;
}

static void prepare_colours(ClewTimeline *timeline, const ClewTimeline *earlier) {
    ClewTimelineIndexes *indexes = &timeline->indexes;
    if (earlier && earlier->colour_by == timeline->colour_by &&
        earlier->attribute == timeline->attribute && earlier->differing == timeline->differing &&
        classes_of(earlier) == classes_of(timeline)) {
        indexes->colouring = clew_colouring_ref(earlier->indexes.colouring);
        indexes->summary = REF(earlier->indexes.summary, clew_summary_ref);
        indexes->overview = clew_summary_ref(earlier->indexes.overview);
        return;
    }
    indexes->colouring = clew_colouring_new(indexes->bars, timeline->colour_by, timeline->table,
                                            timeline->attribute, timeline->differing);
    if (indexes->bars->count > CLEW_MOST_BARS_VISITED)
        indexes->summary =
            clew_summary_new(indexes->colouring, SUMMARY_STRIPS, SUMMARY_CELLS, NULL);
    indexes->overview =
        clew_summary_new(indexes->colouring, OVERVIEW_STRIPS, OVERVIEW_CELLS, indexes->summary);
}

static ClewIdSet *find_selected(const ClewBars *bars, const ClewTree *tree, guint32 top) {
    if (top == 0 || top >= tree->n_nodes || clew_tree_is_leaf(tree, top) ||
        clew_tree_count_leaves(tree, top) == 0)
        return NULL;
    guint64 *bits = clew_bits_new(bars->count);
    for (guint32 node = top; node < tree->end[top]; node++) {
        guint32 ends[] = {CLEW_NONE, CLEW_NONE};
        if (clew_tree_is_leaf(tree, node))
            clew_bars_of_row(bars, tree->subject[node], ends);
        for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
            if (ends[i] != CLEW_NONE)
                clew_bits_set(bits, ends[i]);
    }
    return clew_id_set_new(bits, bars->count);
}

static void prepare_match(ClewTimeline *timeline, const ClewTimeline *earlier) {
    ClewTimelineIndexes *indexes = &timeline->indexes;
    const ClewTree *tree = timeline->table->tree;
    gboolean has_same_tree = earlier && earlier->table && earlier->table->tree == tree;
    indexes->bands = has_same_tree ? clew_bands_ref(earlier->indexes.bands)
                                   : clew_bands_new(indexes->bars, tree);
    indexes->selected = has_same_tree && earlier->node == timeline->node
                            ? REF(earlier->indexes.selected, clew_id_set_ref)
                            : find_selected(indexes->bars, tree, timeline->node);
}

void clew_timeline_prepare(ClewTimeline *timeline, const ClewTimeline *earlier) {
    ClewTimelineIndexes *indexes = &timeline->indexes;
    const ClewClock *clock = &timeline->clock;
    const ClewSearch *search = timeline->search;
    if (earlier && (earlier->clock.history != clock->history ||
                    earlier->clock.in_seconds != clock->in_seconds))
        earlier = NULL;
    indexes->bars = earlier ? clew_bars_ref(earlier->indexes.bars) : clew_bars_new(clock);
    prepare_colours(timeline, earlier);
    if (timeline->table)
        prepare_match(timeline, earlier);
    if (search && earlier && earlier->search == search)
        indexes->found = clew_id_set_ref(earlier->indexes.found);
    else if (search)
        indexes->found = clew_bars_with_ids(
            indexes->bars, clew_clock_shows_calls(clock) ? search->calls : search->rows);
    if (earlier && earlier->indexes.path)
        indexes->path = g_array_ref(earlier->indexes.path);
    else if (timeline->shows_path && clock->in_seconds)
        indexes->path = clew_critical_path(clock->history);
}

/* The parts of each kind have a run of subjects, the rows first. */
static guint32 count_parts(const ClewHistory *history, ClewPartKind kind) {
    return (guint32[]){history->n_rows, history->calls.count, history->n_procs,
                       history->stacks->frames->len, CLEW_NONE}[kind];
}

guint32 clew_timeline_subject(const ClewTimeline *timeline, ClewPart part) {
    guint64 subject = part.id;
    for (ClewPartKind kind = CLEW_PART_ROW; kind < part.kind; kind++)
        subject += count_parts(timeline->state->history, kind);
    return (guint32)MIN(subject, CLEW_NONE);
}

ClewPart clew_timeline_part(const ClewTimeline *timeline, guint32 subject) {
    ClewPart part = {CLEW_PART_ROW, subject};
    while (part.kind < CLEW_PART_NODE &&
           part.id >= count_parts(timeline->state->history, part.kind))
        part.id -= count_parts(timeline->state->history, part.kind++);
    return part;
}

guint32 clew_timeline_subject_of_row(const ClewTimeline *timeline, ClewEvent row) {
    if (!clew_clock_shows_calls(&timeline->clock))
        return row;
    return clew_timeline_subject(
        timeline, (ClewPart){CLEW_PART_CALL, clew_history_call_of(timeline->state->history, row)});
}
