/* A departure spoils all that happens after it, so a later one there is a consequence. A rank that
 * merely waits is one too, as long as there is anything else to blame. */
#include "infer/compare/causes.h"

#include "history/endings.h"
#include "infer/compare/evidence.h"
#include "infer/compare/wording.h"
#include "infer/model/extent.h"
#include "infer/rules/majority.h"

typedef struct {
    const ClewHistory *history;
    ClewEvent *spoilt;  /* by rank: its first event that is, or one past its end */
    guint64 *instances; /* those whose members all are */
    GArray *unvisited;  /* ClewEdge: runs of events */
} Spread;

static void spoil(Spread *spread, guint32 pid, ClewEvent event) {
    ClewEdge run = {event, MIN(spread->spoilt[pid], spread->history->first[pid + 1])};
    if (event >= spread->spoilt[pid])
        return;
    spread->spoilt[pid] = event;
    g_array_append_val(spread->unvisited, run);
}

static void spoil_event(Spread *spread, ClewEvent event) {
    if (event != CLEW_NONE)
        spoil(spread, clew_history_pid(spread->history, event), event);
}

static void spoil_partners(Spread *spread, ClewEvent event) {
    const ClewHistory *history = spread->history;
    const ClewInstance *instance = clew_history_instance(history, event);
    guint n;
    const ClewEdge *edges = clew_history_handovers_from(history, event, &n);
    for (guint i = 0; i < n; i++)
        spoil_event(spread, edges[i].to);
    if (!instance && clew_history_type(history, event) == CLEW_WRITE)
        spoil_event(spread, history->link[event]);
    if (!instance || instance->flow == CLEW_FLOW_NONE ||
        clew_bits_get(spread->instances, (gsize)(instance - history->instances)))
        return;
    if (instance->flow == CLEW_FLOW_TO_ROOT) {
        spoil_event(spread, instance->root);
    } else if (instance->flow != CLEW_FLOW_FROM_ROOT || event == instance->root) {
        clew_bits_set(spread->instances, (gsize)(instance - history->instances));
        for (guint32 slot = instance->first; slot < instance->end; slot++)
            spoil_event(spread, history->members[slot]);
    }
}

static void spread_from(Spread *spread, guint32 pid, ClewEvent onset) {
    spoil(spread, pid, onset);
    while (spread->unvisited->len > 0) {
        ClewEdge run = g_array_index(spread->unvisited, ClewEdge, spread->unvisited->len - 1);
        g_array_set_size(spread->unvisited, spread->unvisited->len - 1);
        for (ClewEvent event = run.from; event < run.to; event++)
            spoil_partners(spread, event);
    }
}

/* Whether what it found came from another rank, which may be the one to blame. */
static gboolean was_received(const ClewHistory *history, const ClewLapse *lapse) {
    return lapse->found < history->n_events && lapse->kind != CLEW_DEPARTURE_MISSING &&
           !lapse->is_of_start && clew_history_type(history, lapse->found) == CLEW_READ &&
           !(lapse->kind == CLEW_DEPARTURE_PEER && clew_history_instance(history, lapse->found));
}

typedef enum { ACTED, STOPPED, WAITS } Passivity;

/* Where the trace does not say how a rank ended, one that was due to receive may be waiting. */
static Passivity passivity_of(const ClewHistory *history, const ClewLapse *lapse) {
    if (lapse->kind != CLEW_DEPARTURE_STOPPED)
        return lapse->kind == CLEW_DEPARTURE_BLOCKED ? WAITS : ACTED;
    if (clew_rank_crashed(history, lapse->pid))
        return ACTED;
    gboolean may_wait = !clew_rank_has_ending(history, lapse->pid) && lapse->has_expected &&
                        lapse->expected.key.type != CLEW_WRITE;
    return may_wait ? WAITS : STOPPED;
}

/* The rank's first event that the lapse may affect, or its end. */
static ClewEvent onset_of(const ClewWalk *walk, const ClewLapse *lapse) {
    const ClewEvent *first = walk->history->first + lapse->pid;
    return MIN(first[0] + lapse->at - walk->spelling->first[lapse->pid], first[1]);
}

static guint64 time_of(const ClewWalk *walk, const ClewLapse *lapse) {
    const ClewHistory *history = walk->history;
    ClewEvent onset = onset_of(walk, lapse);
    if (was_received(history, lapse))
        return 2 * (guint64)history->logical[lapse->found];
    return onset == history->first[lapse->pid] ? 0 : 2 * (guint64)history->logical[onset - 1] + 1;
}

static int compare_lapses(gconstpointer a, gconstpointer b, gpointer data) {
    const ClewWalk *walk = data;
    const ClewHistory *history = walk->history;
    const ClewLapse *x = a;
    const ClewLapse *y = b;
    gboolean is_passive = passivity_of(history, x) != ACTED;
    int order = CLEW_COMPARE(is_passive, passivity_of(history, y) != ACTED);
    /* Ranks that are killed stop anywhere, but those that wait for one are no earlier than it. */
    if (!order && is_passive)
        order = CLEW_COMPARE(x->step, y->step);
    if (!order)
        order = CLEW_COMPARE(passivity_of(history, x), passivity_of(history, y));
    if (!order)
        order = CLEW_COMPARE(time_of(walk, x), time_of(walk, y));
    if (!order)
        order = CLEW_COMPARE(x->found == CLEW_NONE, y->found == CLEW_NONE);
    return order ? order : CLEW_COMPARE(x->pid, y->pid);
}

/* A collective with its root and reduction, or 0. */
static gint64 call_of(const ClewHistory *history, const ClewLapse *lapse) {
    ClewEventKey key =
        lapse->found == CLEW_NONE ? (ClewEventKey){0} : clew_event_key_of(history, lapse->found);
    return key.op ? (gint64)clew_hash_mix(clew_hash_pair(key.op, key.peer), key.reduction) : 0;
}

/* The one rank that is not in the collective that all the others wait in, or else the first. */
static guint find_dissenter(const ClewHistory *history, const GArray *lapses) {
    ClewMajority call = {0};
    guint dissenter = 0;
    for (guint i = 0; i < lapses->len; i++)
        clew_majority_vote(&call, call_of(history, &g_array_index(lapses, ClewLapse, i)));
    for (guint i = 0; call.value && call.lead + 2 == lapses->len && i < lapses->len; i++)
        dissenter =
            call_of(history, &g_array_index(lapses, ClewLapse, i)) != call.value ? i : dissenter;
    return dissenter;
}

/* If all that is wrong is that ranks wait, follows their calls to the one that they wait for. */
static guint find_holdout(const ClewHistory *history, const GArray *lapses) {
    g_autofree guint *of_rank = g_new0(guint, history->n_procs);
    guint holdout = 0;
    for (guint i = 0; i < lapses->len; i++)
        of_rank[g_array_index(lapses, ClewLapse, i).pid] = i + 1;
    for (;;) {
        const ClewLapse *lapse = &g_array_index(lapses, ClewLapse, holdout);
        ClewEventKey call = lapse->found == CLEW_NONE ? (ClewEventKey){.peer = CLEW_NONE}
                                                      : clew_event_key_of(history, lapse->found);
        of_rank[lapse->pid] = 0;
        if (call.peer == CLEW_NONE || of_rank[call.peer] == 0)
            break;
        holdout = of_rank[call.peer] - 1;
    }
    return g_array_index(lapses, ClewLapse, holdout).kind == CLEW_DEPARTURE_STOPPED
               ? holdout
               : find_dissenter(history, lapses);
}

void clew_mark_causes(const ClewWalk *walk) {
    GArray *lapses = walk->lapses;
    const ClewHistory *history = walk->history;
    g_autofree ClewEvent *spoilt = g_new0(ClewEvent, history->n_procs + 1);
    g_autofree guint64 *instances = clew_bits_new(history->n_instances);
    g_autoptr(GArray) unvisited = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    Spread spread = {history, spoilt, instances, unvisited};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        spoilt[pid] = history->first[pid + 1] + 1;
    g_array_sort_with_data(lapses, compare_lapses, (gpointer)walk);
    for (guint i = 0; i < lapses->len; i++)
        clew_lapse_at(lapses, i)->is_cause = FALSE;
    if (lapses->len > 0 && passivity_of(history, clew_lapse_at(lapses, 0)) != ACTED)
        clew_lapse_at(lapses, find_holdout(history, lapses))->is_cause = TRUE;
    for (guint32 i = 0, last_pid = CLEW_NONE; i < lapses->len; i++) {
        ClewLapse *lapse = clew_lapse_at(lapses, i);
        if (passivity_of(history, lapse) != ACTED)
            break;
        lapse->is_cause =
            spoilt[lapse->pid] >=
            onset_of(walk, lapse) + (was_received(history, lapse) || lapse->pid == last_pid);
        last_pid = lapse->pid;
        spread_from(&spread, lapse->pid, onset_of(walk, lapse));
    }
}

/* Where most ranks depart alike in one step, the program has changed, and that is one departure.
 * Lists those ranks, and marks their lapses as told. */
static GArray *gather_alike(const ClewWalk *walk, const GArray *lapses, guint first,
                            gboolean *is_told) {
    const ClewLapse *leader = clew_lapse_at(lapses, first);
    g_autoptr(GArray) alike = clew_ids_new();
    GArray *ranks = clew_ids_new();
    for (guint i = first; i < lapses->len && leader->kind <= CLEW_DEPARTURE_SWAPPED; i++) {
        const ClewLapse *lapse = clew_lapse_at(lapses, i);
        if (lapse->kind == leader->kind && lapse->step == leader->step &&
            was_received(walk->history, lapse) == was_received(walk->history, leader)) {
            clew_ids_add(alike, i);
            clew_ids_add(ranks, lapse->pid);
        }
    }
    clew_ids_sort_unique(ranks);
    if (2 * ranks->len < walk->history->n_procs || ranks->len < 2)
        g_array_set_size(alike, g_array_set_size(ranks, 0)->len);
    for (guint i = 0; i < alike->len; i++)
        is_told[clew_ids_get(alike, i)] = TRUE;
    for (guint i = ranks->len; i-- > 0;)
        if (clew_ids_get(ranks, i) == leader->pid)
            g_array_remove_index(ranks, i);
    return g_array_prepend_val(ranks, leader->pid);
}

/* A slice begins with a few calls from before it, and within a round. */
static gboolean is_in_ragged_start(const ClewHistory *history, const ClewDiagnostic *departure) {
    return clew_lacks_beginning(history) &&
           (departure->iterations->len == 0 || clew_ids_get(departure->iterations, 0) <= 1);
}

void clew_sort_out_causes(const ClewWalk *walk, GPtrArray *causes, GPtrArray *consequences) {
    /* Each search for like lapses goes through all, and nobody reads more causes than this. */
    enum { MOST_GATHERED = 64 };
    const GArray *lapses = walk->lapses;
    g_autofree gboolean *is_told = g_new0(gboolean, lapses->len + 1);
    clew_mark_causes(walk);
    for (guint i = 0; i < lapses->len; i++) {
        const ClewLapse *lapse = clew_lapse_at(lapses, i);
        if (is_told[i])
            continue;
        g_autoptr(GArray) ranks = causes->len + consequences->len < MOST_GATHERED
                                      ? gather_alike(walk, lapses, i, is_told)
                                      : clew_ids_new();
        if (ranks->len == 0)
            clew_ids_add(ranks, lapse->pid);
        ClewDiagnostic *departure = clew_put_into_words(walk, lapse, ranks);
        if (is_in_ragged_start(walk->history, departure)) {
            clew_diagnostic_free(departure);
            continue;
        }
        departure->severity = lapse->is_cause ? departure->severity : CLEW_SEVERITY_NOTE;
        g_ptr_array_add(lapse->is_cause ? causes : consequences, departure);
    }
}
