#include "history/history.h"

#include "history/dropped.h"

#include <stdlib.h>

ClewHistory *clew_history_ref(const ClewHistory *history) {
    return g_atomic_rc_box_acquire((ClewHistory *)history);
}

static void free_arrays(const ClewHistory *history) {
    g_free(history->first);
    g_free(history->flags);
    g_free(history->link);
    g_free(history->logical);
    g_free(history->instances);
    g_free(history->members);
    g_free(history->instance_of_slot);
}

static void clear_history(gpointer data) {
    ClewHistory *history = data;
    g_free(history->path);
    g_free(history->command);
    g_free(history->processes);
    if (history->mapping)
        g_mapped_file_unref(history->mapping);
    else
        free_arrays(history);
    g_array_unref(history->fields);
    for (ClewDetail detail = 0; detail < CLEW_N_DETAILS; detail++)
        clew_column_clear(&history->details[detail]);
    for (ClewCallColumn column = 0; column < CLEW_N_CALL_COLUMNS; column++)
        clew_column_clear(&history->calls.columns[column]);
    g_array_unref(history->calls.sites);
    g_free(history->calls.first);
    clew_stacks_free(history->stacks);
    g_array_unref(history->thread_stacks);
    g_array_unref(history->misuses);
    clew_annotations_clear(&history->annotations);
    clew_type_maps_clear(&history->type_maps);
    g_array_unref(history->local_accesses);
    g_array_unref(history->launches);
    g_array_unref(history->neighbour_edges);
    g_array_unref(history->handovers_out);
    g_array_unref(history->handovers_in);
    g_array_unref(history->pending);
    g_ptr_array_unref(history->gaps);
    g_array_unref(history->comms);
    g_array_unref(history->attribute_sets);
    clew_signatures_free(history->signatures);
    g_clear_pointer(&history->arguments, clew_arguments_free);
    g_clear_pointer(&history->dropped, clew_dropped_free);
    clew_column_clear(&history->arrivals);
    g_clear_pointer(&history->trees, g_ptr_array_unref);
}

void clew_history_unref(ClewHistory *history) {
    g_atomic_rc_box_release_full(history, clear_history);
}

ClewQuark clew_type_name(ClewType type) {
    static ClewQuark names[CLEW_N_TYPES];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (int i = 0; i < CLEW_N_TYPES; i++)
            names[i] = clew_intern((char[]){CLEW_TYPE_LETTERS[i], '\0'});
        g_once_init_leave(&ready, 1);
    }
    return names[type];
}

const char *clew_type_noun(ClewType type) {
    static const char *const nouns[CLEW_N_TYPES] = {
        "Write",        "Read",       "Multicast",      "Collective",
        "Phase Marker", "User Event", "One-Sided Call", "File Access",
    };
    return nouns[type];
}

const char *clew_field_name(ClewField field) {
    static const char *const names[CLEW_N_FIELDS] = {
        "pid",          "op",        "peer",        "tag",        "bytes",          "comm",
        "datatype",     "thread",    "call",        "site",       "time",           "duration",
        "wait",         "posted",    "wildcard",    "capacity",   "routine",        "callpath",
        "offset",       "digest",    "nans",        "infinities", "least",          "greatest",
        "total",        "address",   "got_digest",  "got_nans",   "got_infinities", "got_least",
        "got_greatest", "got_total", "got_address",
    };
    return names[field];
}

const char *clew_history_text(const ClewHistory *history, guint field, ClewEvent row) {
    ClewValue value = clew_history_get(history, field, row);
    return value.kind == CLEW_STRING ? clew_quark_text(value.string) : NULL;
}

guint clew_history_find_user_field(const ClewHistory *history, ClewQuark name) {
    for (guint field = CLEW_N_FIELDS; field < history->fields->len; field++)
        if (g_array_index(history->fields, ClewFieldColumn, field).name == name)
            return field;
    return CLEW_NONE;
}

guint32 clew_history_posted(const ClewHistory *history, ClewEvent row) {
    gint64 posted = clew_history_code(history, CLEW_FIELD_POSTED, row);
    if (posted != CLEW_NIL_CODE)
        return (guint32)posted;
    return row - history->first[clew_history_pid(history, row)];
}

/* Without attributes, what was posted ahead of an event has an even number, and the event itself
 * the odd one after it. */
guint32 clew_history_start_number(const ClewHistory *history, ClewEvent row) {
    guint32 pid = clew_history_pid(history, row);
    if (history->attribute_sets->len > 0)
        return clew_history_start_call(history, row) - history->calls.first[pid];
    guint32 position = MIN(row, history->first[pid + 1]) - history->first[pid];
    guint32 posted = clew_history_posted(history, row);
    return posted < position ? 2 * posted : 2 * position + 1;
}

ClewEvent clew_history_flow_source(const ClewHistory *history, ClewEvent member) {
    gint64 posted = clew_history_code(history, CLEW_FIELD_POSTED, member);
    if (posted == CLEW_NIL_CODE || clew_history_type(history, member) != CLEW_COLLECTIVE)
        return member;
    ClewEvent started = history->first[clew_history_pid(history, member)] + (guint32)posted;
    if (started >= member)
        return member;
    return posted > 0 ? started - 1 : CLEW_NONE;
}

void clew_history_add_partners(const ClewHistory *history, ClewEvent row, GArray *partners) {
    const ClewInstance *instance = clew_history_instance(history, row);
    if (!instance || clew_history_type(history, row) == CLEW_READ) {
        ClewEvent only = instance ? instance->root : history->link[row];
        if (only != CLEW_NONE)
            clew_ids_add(partners, only);
        return;
    }
    guint start = partners->len;
    for (guint32 slot = instance->first; slot < instance->end; slot++)
        if (history->members[slot] != row)
            clew_ids_add(partners, history->members[slot]);
    if ((instance->flow == CLEW_FLOW_UPWARD || instance->second < instance->end) &&
        partners->len > start)
        qsort(&g_array_index(partners, ClewEvent, start), partners->len - start, sizeof(ClewEvent),
              clew_compare_ids);
}

gboolean clew_history_has_partner(const ClewHistory *history, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(history, row);
    if (!instance)
        return history->link[row] != CLEW_NONE;
    if (clew_history_type(history, row) == CLEW_READ)
        return instance->root != CLEW_NONE;
    return instance->end - instance->first > 1;
}

typedef guint32 (*KeyFunc)(const ClewHistory *history, guint index);

/* The first index from `low` on whose key is not below `wanted`, or `high`; keys ascend. */
static guint find_bound(const ClewHistory *history, KeyFunc key, guint low, guint high,
                        guint64 wanted) {
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (key(history, middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Finds the run of indexes below `length` that have the wanted key. */
static guint find_run(const ClewHistory *history, KeyFunc key, guint length, guint32 wanted,
                      guint *n) {
    guint start = find_bound(history, key, 0, length, wanted);
    *n = find_bound(history, key, start, length, (guint64)wanted + 1) - start;
    return start;
}

static guint32 launch_start(const ClewHistory *history, guint index) {
    return g_array_index(history->launches, ClewEdge, index).from;
}

static guint32 neighbour_end(const ClewHistory *history, guint index) {
    return g_array_index(history->neighbour_edges, ClewEdge, index).to;
}

static guint32 handover_start(const ClewHistory *history, guint index) {
    return g_array_index(history->handovers_out, ClewEdge, index).from;
}

static guint32 handover_end(const ClewHistory *history, guint index) {
    return g_array_index(history->handovers_in, ClewEdge, index).to;
}

static guint32 pending_pid(const ClewHistory *history, guint index) {
    return clew_history_pid(history, clew_ids_get(history->pending, index));
}

ClewEvent clew_history_first_other(const ClewHistory *history, guint32 pid) {
    ClewEvent low = history->n_rows;
    for (ClewEvent high = history->n_operations; low < high;) {
        ClewEvent middle = low + (high - low) / 2;
        if (clew_history_pid(history, middle) < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ClewEdge *clew_history_launches_from(const ClewHistory *history, ClewEvent event, guint *n) {
    guint start = find_run(history, launch_start, history->launches->len, event, n);
    return *n ? &g_array_index(history->launches, ClewEdge, start) : NULL;
}

const ClewEdge *clew_history_neighbours_to(const ClewHistory *history, ClewEvent event, guint *n) {
    guint start = find_run(history, neighbour_end, history->neighbour_edges->len, event, n);
    return *n ? &g_array_index(history->neighbour_edges, ClewEdge, start) : NULL;
}

static inline const ClewEdge *find_handovers(const ClewHistory *history, const GArray *edges,
                                             KeyFunc key, ClewEvent event, guint *n) {
    guint length = history->flags[event] & CLEW_FLAG_LAUNCHES ? edges->len : 0;
    guint start = find_bound(history, key, 0, length, event);
    for (*n = 0; start + *n < length && key(history, start + *n) == event;)
        ++*n;
    return *n ? &g_array_index(edges, ClewEdge, start) : NULL;
}

const ClewEdge *clew_history_handovers_from(const ClewHistory *history, ClewEvent event, guint *n) {
    return find_handovers(history, history->handovers_out, handover_start, event, n);
}

const ClewEdge *clew_history_handovers_to(const ClewHistory *history, ClewEvent event, guint *n) {
    return find_handovers(history, history->handovers_in, handover_end, event, n);
}

const ClewEvent *clew_history_pending_of(const ClewHistory *history, guint32 pid, guint *n) {
    guint start = find_run(history, pending_pid, history->pending->len, pid, n);
    return *n ? &g_array_index(history->pending, ClewEvent, start) : NULL;
}
