#include "session/overview.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/rank-groups.h"
#include "base/text.h"
#include "history/describe.h"
#include "history/one-sided/direction.h"
#include "session/json.h"

enum { MOST_GROUPS = 12 };

typedef struct {
    guint64 events[CLEW_N_TYPES];
    guint64 unpaired[CLEW_N_TYPES];
    guint64 uncertain;
    guint64 bytes_written; /* by sends, and into windows */
    guint64 bytes_fetched; /* from windows */
    guint64 file_bytes_written;
    guint64 file_bytes_read;
} Totals;

typedef struct {
    const ClewHistory *history;
    Totals totals;
    GMutex lock;
} Adding;

enum { BLOCK = 1024 };

CLEW_VECTORISED static guint32 count_flags(const guint8 *flags, gsize count, guint8 mask,
                                           guint8 wanted) {
    guint16 total = 0;
#pragma omp simd reduction(+ : total)
    for (gsize i = 0; i < count; i++)
        total = (guint16)(total + ((flags[i] & mask) == wanted));
    return total;
}

/* Returns whether any event may lack a partner, as a loose message end or an access does. */
CLEW_VECTORISED static gboolean add_block(const ClewHistory *history, ClewEvent from, gsize count,
                                          Totals *totals) {
    const guint8 *flags = history->flags + from;
    const guint32 *links = history->link + from;
    gint64 sizes[BLOCK];
    guint64 written = 0;
    guint32 n_loose = count_flags(flags, count, CLEW_FLAG_TYPE | CLEW_FLAG_IN_INSTANCE,
                                  CLEW_READ | CLEW_FLAG_IN_INSTANCE);
    clew_column_read(clew_history_column(history, CLEW_FIELD_BYTES), from, (guint32)count, sizes);
#pragma omp simd reduction(+ : written, n_loose)
    for (gsize i = 0; i < count; i++) {
        written +=
            (guint64)MAX(sizes[i], 0) & -(guint64)((flags[i] & CLEW_FLAG_TYPE) == CLEW_WRITE);
        n_loose += links[i] == CLEW_NONE;
    }
    totals->bytes_written += written;
    totals->uncertain += count_flags(flags, count, CLEW_FLAG_UNCERTAIN, CLEW_FLAG_UNCERTAIN);
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        totals->events[type] += count_flags(flags, count, CLEW_FLAG_TYPE, (guint8)type);
    return n_loose > 0;
}

static void add_access(const ClewHistory *history, ClewEvent event, Totals *totals) {
    guint64 bytes = (guint64)MAX(clew_history_integer(history, CLEW_FIELD_BYTES, event), 0);
    gboolean reads = clew_history_direction(history, event) == CLEW_INWARD;
    if (clew_history_type(history, event) == CLEW_FILE)
        *(reads ? &totals->file_bytes_read : &totals->file_bytes_written) += bytes;
    else
        *(reads ? &totals->bytes_fetched : &totals->bytes_written) += bytes;
}

static void add_range(gpointer data, guint32 from, guint32 to) {
    Adding *adding = data;
    const ClewHistory *history = adding->history;
    Totals own = {0};
    for (guint32 count; (count = MIN(BLOCK, to - from)) > 0; from += count) {
        gboolean has_loose_ends = add_block(history, from, count, &own);
        for (ClewEvent event = from; has_loose_ends && event < from + count; event++) {
            ClewType type = clew_history_type(history, event);
            if (type <= CLEW_READ && !(history->flags[event] & CLEW_FLAG_UNCERTAIN))
                own.unpaired[type] += !clew_history_has_partner(history, event);
            else if (clew_type_is_access(type))
                add_access(history, event, &own);
        }
    }
    g_mutex_lock(&adding->lock);
    for (ClewType type = 0; type < CLEW_N_TYPES; type++) {
        adding->totals.events[type] += own.events[type];
        adding->totals.unpaired[type] += own.unpaired[type];
    }
    adding->totals.uncertain += own.uncertain;
    adding->totals.bytes_written += own.bytes_written;
    adding->totals.bytes_fetched += own.bytes_fetched;
    adding->totals.file_bytes_written += own.file_bytes_written;
    adding->totals.file_bytes_read += own.file_bytes_read;
    g_mutex_unlock(&adding->lock);
}

static Totals add_up(const ClewHistory *history) {
    Adding adding = {history};
    g_mutex_init(&adding.lock);
    clew_for_ranges(history->n_events, add_range, &adding);
    g_mutex_clear(&adding.lock);
    return adding.totals;
}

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

static void append_bytes(GString *out, const Totals *totals) {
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
    Totals totals = add_up(history);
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

json_object *clew_overview_json(const ClewHistory *history) {
    Totals totals = add_up(history);
    json_object *pending = json_object_new_array();
    for (guint i = 0; i < history->pending->len; i++)
        json_object_array_add(pending, clew_json_event(history, clew_ids_get(history->pending, i)));
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "format", history->format);
    clew_json_add_text(object, "command", history->command);
    clew_json_add_int(object, "processes", history->n_procs);
    clew_json_add_int(object, "events", history->n_events);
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
