#include "session/overview.h"

#include "base/rank-groups.h"
#include "base/text.h"
#include "history/describe.h"
#include "session/json.h"

enum { MOST_GROUPS = 12 };

static ClewRankGroups group_endings(const ClewHistory *history) {
    ClewRankGroups groups = clew_rank_groups_make();
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (history->processes[pid].ending)
            clew_rank_groups_add(&groups, clew_quark_text(history->processes[pid].ending), pid);
    return groups;
}

static ClewRankGroups group_pending(const ClewHistory *history) {
    ClewRankGroups groups = clew_rank_groups_make();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < history->pending->len; i++) {
        ClewEvent row = clew_ids_get(history->pending, i);
        clew_describe_call(g_string_truncate(text, 0), history, row);
        clew_rank_groups_add(&groups, text->str, clew_history_pid(history, row));
    }
    return groups;
}

static GString *begin_row(GString *out, const char *label) {
    g_string_append_printf(out, "%-11s", label);
    return out;
}

static void append_groups(GString *out, const char *label, const ClewRankGroups *groups) {
    for (guint i = 0; i < MIN(groups->texts->len, MOST_GROUPS); i++) {
        clew_append_ids_briefly(begin_row(out, i ? "" : label), clew_rank_groups_ranks(groups, i));
        g_string_append_printf(out, ": %s\n", clew_rank_groups_text(groups, i));
    }
    if (groups->texts->len > MOST_GROUPS)
        g_string_append_printf(begin_row(out, ""), "... and %u more\n",
                               groups->texts->len - MOST_GROUPS);
}

static void append_counts(GString *out, const guint64 counts[CLEW_N_TYPES]) {
    const char *lead = "";
    for (ClewType type = 0; type < CLEW_N_TYPES; type++) {
        if (counts[type] > 0) {
            clew_append_count(g_string_append(out, lead), counts[type], clew_type_noun(type));
            lead = ", ";
        }
    }
    g_string_append(out, *lead ? "\n" : "none\n");
}

static void append_bytes(GString *out, const ClewEventTotals *totals) {
    clew_append_count(begin_row(out, "Written"), totals->bytes_written, "byte");
    if (totals->bytes_fetched > 0)
        clew_append_count(begin_row(g_string_append_c(out, '\n'), "Fetched"), totals->bytes_fetched,
                          "byte");
    if (totals->events[CLEW_FILE] > 0) {
        clew_append_count(begin_row(g_string_append_c(out, '\n'), "Files"),
                          totals->file_bytes_written, "byte");
        clew_append_count(g_string_append(out, " written, "), totals->file_bytes_read, "byte");
        g_string_append(out, " read");
    }
    g_string_append_c(out, '\n');
}

static void append_trees(GString *out, const ClewHistory *history) {
    const ClewStoredTree *profile = clew_history_find_tree(history, CLEW_PROFILE_TREE);
    if (profile) {
        clew_append_count(begin_row(out, "Frames"), profile->n_rows[CLEW_TIER_RANK], "frame");
        clew_append_count(g_string_append(out, " in "), profile->n_rows[CLEW_TIER_ITERATION],
                          "iteration");
        g_string_append(out, profile->flaws->len ? "; `clew check` names the flaws\n" : "\n");
    }
    for (guint i = 0; history->trees && i < history->trees->len; i++) {
        ClewQuark name = clew_stored_node(history->trees->pdata[i], 0)->name;
        g_string_append(i ? g_string_append(out, ", ") : begin_row(out, "Trees"),
                        clew_quark_text(name));
    }
    if (history->trees)
        g_string_append_c(out, '\n');
}

char *clew_overview_text(const ClewHistory *history) {
    return clew_overview_text_with(history, clew_count_events(history));
}

char *clew_overview_text_with(const ClewHistory *history, ClewEventTotals totals) {
    g_auto(ClewRankGroups) endings = group_endings(history);
    g_auto(ClewRankGroups) pending = group_pending(history);
    GString *out = g_string_new(NULL);
    g_string_append_printf(begin_row(out, "Trace"), "%s (%s)\n", history->path, history->format);
    if (history->command)
        g_string_append_printf(begin_row(out, "Command"), "%s\n", history->command);
    g_string_append_printf(begin_row(out, "Ranks"), "%u\n", history->n_procs);
    append_counts(begin_row(out, "Events"), totals.events);
    append_bytes(out, &totals);
    append_counts(begin_row(out, "Unpaired"), totals.unpaired);
    if (totals.uncertain > 0)
        g_string_append_printf(begin_row(out, "Uncertain"),
                               "%" G_GUINT64_FORMAT " events whose partner the trace cannot tell\n",
                               totals.uncertain);
    append_trees(out, history);
    append_groups(out, "Ended", &endings);
    append_groups(out, "Pending", &pending);
    for (guint i = 0; i < history->gaps->len; i++) {
        const ClewDiagnostic *gap = history->gaps->pdata[i];
        g_string_append_printf(begin_row(out, i ? "" : "Gaps"), "%s: %" G_GUINT64_FORMAT "\n",
                               gap->message, gap->count);
    }
    return g_string_free(out, FALSE);
}

static json_object *json_endings(const ClewHistory *history) {
    g_auto(ClewRankGroups) groups = group_endings(history);
    json_object *array = json_object_new_array();
    for (guint i = 0; i < groups.texts->len; i++) {
        const char *text = clew_rank_groups_text(&groups, i);
        json_object *group = json_object_new_object();
        clew_json_add_text(group, "ending", text);
        json_object_object_add(group, "ranks", clew_json_ids(clew_rank_groups_ranks(&groups, i)));
        json_object_array_add(array, group);
    }
    return array;
}

static void add_trees(json_object *object, const ClewHistory *history) {
    const ClewStoredTree *profile = clew_history_find_tree(history, CLEW_PROFILE_TREE);
    json_object *names = json_object_new_array();
    for (guint i = 0; history->trees && i < history->trees->len; i++) {
        ClewQuark name = clew_stored_node(history->trees->pdata[i], 0)->name;
        json_object_array_add(names, json_object_new_string(clew_quark_text(name)));
    }
    clew_json_add_int(object, "frames", profile ? profile->n_rows[CLEW_TIER_RANK] : 0);
    json_object_object_add(object, "trees", names);
}

json_object *clew_overview_json(const ClewHistory *history, ClewEventTotals totals) {
    guint64 n_events = 0;
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        n_events += totals.events[type];
    json_object *pending = json_object_new_array();
    for (guint i = 0; i < history->pending->len; i++)
        json_object_array_add(pending, clew_json_event(history, clew_ids_get(history->pending, i)));
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "format", history->format);
    clew_json_add_text(object, "command", history->command);
    clew_json_add_int(object, "processes", history->n_procs);
    clew_json_add_int(object, "events", (gint64)n_events);
    json_object_object_add(object, "counts", clew_json_type_counts(totals.events));
    json_object_object_add(object, "bytes_written", json_object_new_uint64(totals.bytes_written));
    json_object_object_add(object, "bytes_fetched", json_object_new_uint64(totals.bytes_fetched));
    json_object_object_add(object, "file_bytes_written",
                           json_object_new_uint64(totals.file_bytes_written));
    json_object_object_add(object, "file_bytes_read",
                           json_object_new_uint64(totals.file_bytes_read));
    json_object_object_add(object, "unpaired_writes",
                           json_object_new_uint64(totals.unpaired[CLEW_WRITE]));
    json_object_object_add(object, "unpaired_reads",
                           json_object_new_uint64(totals.unpaired[CLEW_READ]));
    json_object_object_add(object, "uncertain", json_object_new_uint64(totals.uncertain));
    add_trees(object, history);
    json_object_object_add(object, "endings", json_endings(history));
    json_object_object_add(object, "pending", pending);
    json_object_object_add(object, "gaps", clew_json_diagnostics(history->gaps, history));
    return object;
}
