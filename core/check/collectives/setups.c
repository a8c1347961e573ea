#include "check/collectives/setups.h"

#include "check/collectives/membership.h"
#include "history/attributes.h"
#include "history/dropped.h"

typedef struct {
    ClewMemberCall member;
    guint64 n_dropped; /* if not 0, it only stands for so many, just before its call */
    guint64 end;       /* the number after it */
} Setup;

struct ClewSetups {
    GArray *calls;   /* Setup, by process, object and call */
    guint32 *first;  /* of each process, and their number at the end */
    guint8 *slipped; /* by process: a bit for each ClewObjectKind */
};

static gboolean has_common_arguments(const ClewHistory *history, ClewCall call) {
    return clew_annotation_of(&history->annotations, CLEW_ANNOTATION_COMMON, call) != NULL;
}

gboolean clew_is_setup(const ClewHistory *history, ClewEvent row) {
    const ClewAttributes *attributes = clew_history_attributes(history, row);
    ClewCall call = attributes ? clew_history_start_call(history, row) : CLEW_NONE;
    if (call == CLEW_NONE || attributes->traits & CLEW_TRAIT_UNTRACED)
        return FALSE;
    const ClewFunction *function = clew_call_function(&history->calls, call);
    if (function->scope != CLEW_OVER_OBJECT && function->scope != CLEW_OVER_BOTH_GROUPS)
        return FALSE;
    return attributes->traits & CLEW_TRAIT_STAND_IN ||
           (function->object == CLEW_OBJECT_FILE && has_common_arguments(history, call));
}

/* Of one call, that with a row comes first. */
static int compare_calls(gconstpointer a, gconstpointer b) {
    const ClewMemberCall *left = a;
    const ClewMemberCall *right = b;
    return left->pid != right->pid         ? CLEW_COMPARE(left->pid, right->pid)
           : left->object != right->object ? CLEW_COMPARE(left->object, right->object)
           : left->call != right->call     ? CLEW_COMPARE(left->call, right->call)
                                           : CLEW_COMPARE(left->row, right->row);
}

static void add_call(const ClewHistory *history, GArray *calls, ClewMemberCall own) {
    if (own.object && !clew_call_follows_death(history, own.pid, own.call))
        g_array_append_vals(calls, &(Setup){own}, 1);
}

static void keep_each_once(GArray *calls) {
    g_array_sort(calls, compare_calls);
    Setup *all = (Setup *)calls->data;
    guint n_kept = 0;
    for (guint i = 0; i < calls->len; i++)
        if (n_kept == 0 || all[n_kept - 1].member.call != all[i].member.call)
            all[n_kept++] = all[i];
    g_array_set_size(calls, n_kept);
}

static gboolean sets_up(const ClewFunction *function) {
    return (function->scope == CLEW_OVER_OBJECT || function->scope == CLEW_OVER_BOTH_GROUPS) &&
           (function->role == CLEW_CALL_CREATION ||
            (function->role == CLEW_CALL_ON_OBJECT && !function->op));
}

/* Where a kept setup lay among the dropped ones is unknown, unless it was the rank's last call. */
static void add_dropped(const ClewHistory *history, GArray *calls) {
    for (guint i = 0; i < calls->len; i++) {
        Setup *setup = &g_array_index(calls, Setup, i);
        const ClewAbridgement *own =
            clew_history_abridgement_at(history, setup->member.pid, setup->member.call);
        setup->n_dropped =
            own && (setup->member.call + 1 < own->end ||
                    clew_history_has_seen_call(history, own->pid, setup->member.call));
    }
    CLEW_FOREACH_DROPPED(ClewDroppedTotals, totals, history, totals) {
        guint n;
        const ClewAbridgement *own = clew_history_abridgements_of(history, totals->pid, &n);
        if (own && totals->calls > 0 &&
            sets_up(clew_function_of_call(clew_dropped_site(history, totals->site)->call)))
            g_array_append_vals(
                calls,
                &(Setup){{totals->pid, totals->comm, own[MIN(totals->abridgement, n - 1)].first},
                         totals->calls},
                1);
    }
    g_array_sort(calls, compare_calls);
}

static void number_calls(GArray *calls) {
    Setup *all = (Setup *)calls->data;
    for (guint i = 0; i < calls->len; i++) {
        gboolean goes_on = i > 0 && all[i - 1].member.pid == all[i].member.pid &&
                           all[i - 1].member.object == all[i].member.object;
        all[i].end = (goes_on ? all[i - 1].end : 0) + MAX(all[i].n_dropped, 1);
    }
}

static GArray *list_calls(const ClewHistory *history) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(Setup));
    for (ClewEvent row = history->n_events; row < history->n_operations; row++)
        if (clew_is_setup(history, row))
            add_call(history, calls,
                     (ClewMemberCall){clew_history_pid(history, row),
                                      clew_history_quark(history, CLEW_FIELD_COMM, row),
                                      clew_history_start_call(history, row), row});
    CLEW_FOREACH_ANNOTATION (common, &history->annotations, CLEW_ANNOTATION_COMMON) {
        add_call(history, calls,
                 (ClewMemberCall){common->pid, common->object, common->call, CLEW_NONE});
    }
    keep_each_once(calls);
    if (history->dropped)
        add_dropped(history, calls);
    number_calls(calls);
    return calls;
}

gboolean clew_setups_are_lost(const ClewHistory *history, guint32 pid, const ClewComm *object) {
    guint n;
    const ClewDroppedTotals *totals = clew_history_dropped_totals_of(history, pid, &n);
    for (guint i = 0; object->kind == CLEW_OBJECT_FILE && i < n; i++)
        if (totals[i].comm == object->name)
            return TRUE;
    return FALSE;
}

/* A file's settings take their turns among its accesses, so there any failure shifts the rest. */
static guint8 find_slips(const ClewHistory *history, guint32 pid) {
    const ClewCalls *calls = &history->calls;
    ClewCall end = MIN(calls->first[pid + 1], calls->columns[CLEW_CALLS_OUTCOME].length);
    guint n;
    const ClewAbridgement *abridgements = clew_history_abridgements_of(history, pid, &n);
    guint8 slipped = 0;
    for (guint i = 0; i < n; i++)
        slipped = abridgements[i].n_errors ? G_MAXUINT8 : slipped;
    for (ClewCall call = calls->first[pid]; call < end; call++) {
        if (clew_call_code(calls, CLEW_CALLS_OUTCOME, call) < CLEW_OUTCOME_FAILED)
            continue;
        const ClewFunction *function = clew_call_function(calls, call);
        if (function->scope != CLEW_OVER_NONE &&
            (function->object == CLEW_OBJECT_FILE || !has_common_arguments(history, call)))
            slipped |= 1U << function->object;
    }
    return slipped;
}

ClewSetups *clew_setups_new(const ClewHistory *history) {
    ClewSetups setups = {list_calls(history), g_new0(guint32, history->n_procs + 1),
                         g_new0(guint8, history->n_procs)};
    for (guint i = 0; i < setups.calls->len; i++)
        setups.first[g_array_index(setups.calls, Setup, i).member.pid + 1]++;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        setups.first[pid + 1] += setups.first[pid];
        setups.slipped[pid] = find_slips(history, pid);
    }
    return g_memdup2(&setups, sizeof setups);
}

void clew_setups_free(ClewSetups *setups) {
    g_array_unref(setups->calls);
    g_free(setups->first);
    g_free(setups->slipped);
    g_free(setups);
}

static guint32 find_place(const ClewSetups *setups, ClewMemberCall key) {
    guint32 low = setups->first[key.pid];
    for (guint32 high = setups->first[key.pid + 1]; low < high;) {
        guint32 middle = low + (high - low) / 2;
        if (compare_calls(&g_array_index(setups->calls, Setup, middle), &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint64 clew_setups_count(const ClewSetups *setups, guint32 pid, ClewQuark object, ClewCall call) {
    guint32 first = find_place(setups, (ClewMemberCall){pid, object});
    guint32 end = find_place(setups, (ClewMemberCall){pid, object, call});
    return end > first ? g_array_index(setups->calls, Setup, end - 1).end : 0;
}

const ClewMemberCall *clew_setups_find(const ClewSetups *setups, guint32 pid, ClewQuark object,
                                       guint64 *number) {
    const Setup *all = (const Setup *)setups->calls->data;
    guint32 low = find_place(setups, (ClewMemberCall){pid, object});
    guint32 end = find_place(setups, (ClewMemberCall){pid, object, CLEW_NONE});
    for (guint32 high = end; low < high;) {
        guint32 middle = low + (high - low) / 2;
        if (all[middle].end <= *number)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < end && all[low].n_dropped)
        low++;
    if (low == end)
        return NULL;
    *number = all[low].end - 1;
    return &all[low].member;
}

gboolean clew_setups_has_slipped(const ClewSetups *setups, guint32 pid, ClewObjectKind kind) {
    ClewObjectKind named =
        kind == CLEW_OBJECT_WINDOW || kind == CLEW_OBJECT_FILE ? kind : CLEW_OBJECT_COMM;
    return setups->slipped[pid] >> named & 1;
}
