/* What ranks assert or lock on a window, held against what the others do. */
#include "check/one-sided/wrong-epochs.h"

static const char *name_assertion(guint32 bit) {
    static const char *const names[] = {"MPI_MODE_NOCHECK", "MPI_MODE_NOSTORE", "MPI_MODE_NOPUT",
                                        "MPI_MODE_NOPRECEDE", "MPI_MODE_NOSUCCEED"};
    return names[g_bit_nth_lsf(bit, -1)];
}

/* "rank 0 asserts `bit` in `row`, but rank 1 `how` `other`". */
static void report(const ClewSurvey *survey, ClewEvent row, guint32 bit, const char *how,
                   ClewEvent other) {
    const ClewHistory *history = survey->history;
    ClewDraft *draft = clew_open_wrong_epoch(survey, row, other);
    if (draft)
        clew_draft_say(draft, "rank %u asserts %s in %s, but rank %u %s %s",
                       clew_history_pid(history, row), name_assertion(bit),
                       clew_words_call(draft->words, row), clew_history_pid(history, other), how,
                       clew_words_call(draft->words, other));
}

static void check_same(const ClewSurvey *survey, ClewEvent a, ClewEvent b, guint32 bits) {
    guint32 of_a = clew_assertions_of(survey->history, a) & bits;
    guint32 differing = of_a ^ (clew_assertions_of(survey->history, b) & bits);
    guint32 bit = differing & -differing;
    if (bit)
        report(survey, of_a & bit ? a : b, bit, "does not in", of_a & bit ? b : a);
}

/* Each member is held against the first that has come, whether or not it has returned. */
static void check_fence(const ClewSurvey *survey, ClewEvent *firsts, ClewEvent row) {
    guint32 index = clew_history_instance_index(survey->history, row);
    if (index >= survey->history->n_instances)
        return;
    if (firsts[index])
        check_same(survey, firsts[index] - 1, row, CLEW_ASSERTS_NOPRECEDE | CLEW_ASSERTS_NOSUCCEED);
    else
        firsts[index] = row + 1;
}

static void check_complete(const ClewSurvey *survey, ClewOrdering *ordering, ClewEvent start,
                           ClewEvent complete) {
    ClewEvent post = clew_history_handed_from(survey->history, complete);
    if (post == CLEW_NONE)
        return;
    check_same(survey, start, post, CLEW_ASSERTS_NOCHECK);
    if (clew_assertions_of(survey->history, start) & CLEW_ASSERTS_NOCHECK &&
        !clew_ordering_holds(ordering, post, start) &&
        !clew_history_may_hide_order(survey->history, post, start))
        report(survey, start, CLEW_ASSERTS_NOCHECK, "had not yet called", post);
}

static void check_steps(ClewSurvey *survey, ClewOrdering *ordering) {
    const ClewHistory *history = survey->history;
    g_autofree ClewEvent *firsts = g_new0(ClewEvent, history->n_instances + 1);
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL); /* the latest, by window */
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        ClewType type = clew_history_type(history, row);
        ClewEpochStep step = type == CLEW_ONE_SIDED || type == CLEW_COLLECTIVE
                                 ? clew_step_of(survey, row)->epoch
                                 : CLEW_EPOCH_NONE;
        gpointer window =
            step ? GUINT_TO_POINTER(clew_history_quark(history, CLEW_FIELD_COMM, row)) : NULL;
        if (!step || g_hash_table_contains(survey->faulty, window))
            continue;
        if (step == CLEW_EPOCH_FENCE)
            check_fence(survey, firsts, row);
        else if (step == CLEW_EPOCH_START)
            g_hash_table_insert(starts, window, GUINT_TO_POINTER(row));
        else if (step == CLEW_EPOCH_COMPLETE && row < history->n_events &&
                 g_hash_table_contains(starts, window))
            check_complete(survey, ordering, GPOINTER_TO_UINT(g_hash_table_lookup(starts, window)),
                           row);
    }
}

/* The target's call that opened the epoch of a remote access, or CLEW_NONE. */
static ClewEvent find_exposure(const ClewSurvey *survey, const ClewAccess *access,
                               const ClewRegion *region) {
    const ClewInstance *fence =
        access->ready == CLEW_NONE ? NULL : clew_history_instance(survey->history, access->ready);
    return fence ? clew_history_member_on(survey->history, fence, region->rank) : access->ready;
}

static void check_no_put(const ClewSurvey *survey) {
    for (guint32 i = 0; i < survey->accesses->len; i++) {
        const ClewAccess *access = clew_access_at(survey, i);
        const ClewRegion *region = clew_region_at(survey->regions, access->region);
        ClewEvent exposure =
            access->is_local || access->mode < CLEW_ACCESS_ACCUMULATES || region->rank == CLEW_NONE
                ? CLEW_NONE
                : find_exposure(survey, access, region);
        if (clew_assertions_of(survey->history, exposure) & CLEW_ASSERTS_NOPUT)
            report(survey, exposure, CLEW_ASSERTS_NOPUT, "writes to its window in", access->source);
    }
}

typedef enum { EXPOSURE, SHARED, EXCLUSIVE, N_EPOCH_KINDS } EpochKind;

typedef struct {
    ClewChannel key;
    const ClewEpoch *latest[N_EPOCH_KINDS];
} Part;

static Part *find_part(GHashTable *parts, ClewQuark window, guint32 rank) {
    Part fresh = {{rank, 0, 0, window}};
    Part *part = g_hash_table_lookup(parts, &fresh);
    if (!part)
        g_hash_table_add(parts, part = g_memdup2(&fresh, sizeof fresh));
    return part;
}

static gboolean is_unchecked(const ClewSurvey *survey, const ClewEpoch *epoch) {
    return (clew_assertions_of(survey->history, epoch->begin) & CLEW_ASSERTS_NOCHECK) != 0;
}

/* Locks keep each other out unless one is unchecked. Nothing keeps a lock from an exposure. */
static void check_apart(const ClewSurvey *survey, ClewOrdering *ordering, const ClewEpoch *a,
                        const ClewEpoch *b) {
    const ClewHistory *history = survey->history;
    if (!a || (a->is_exposure && b->is_exposure) ||
        (!a->is_exposure && !b->is_exposure &&
         (!clew_locks_conflict(a->lock, b->lock) ||
          (!is_unchecked(survey, a) && !is_unchecked(survey, b)))) ||
        clew_ordering_holds(ordering, a->end, b->begin) ||
        clew_ordering_holds(ordering, b->end, a->begin) ||
        clew_history_may_hide_order(history, a->begin, b->begin))
        return;
    const ClewEpoch *lock = a->is_exposure || (!b->is_exposure && is_unchecked(survey, b)) ? b : a;
    const ClewEpoch *other = lock == a ? b : a;
    if (!other->is_exposure) {
        report(survey, lock->begin, CLEW_ASSERTS_NOCHECK, "may meanwhile hold the lock of",
               other->begin);
        return;
    }
    ClewDraft *draft = clew_open_wrong_epoch(survey, lock->begin, other->begin);
    if (draft)
        clew_draft_say(draft, "rank %u calls %s while rank %u may have its window exposed by %s",
                       clew_history_pid(history, lock->begin),
                       clew_words_call(draft->words, lock->begin), other->lock.target,
                       clew_words_call(draft->words, other->begin));
}

static gint64 entry_of(const ClewHistory *history, const ClewEpoch *epoch) {
    return clew_history_code(history, CLEW_FIELD_TIME, epoch->begin);
}

static int compare_epochs(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(entry_of(history, a), entry_of(history, b));
}

/* Each is held against the latest of each kind on its part. That of the rank CLEW_NONE has the
 * locks on all as its shared ones, and the latest of any rank as its others. */
static void check_epochs(const ClewSurvey *survey, ClewOrdering *ordering) {
    g_autoptr(GHashTable) parts = clew_channel_set_new();
    g_array_sort_with_data(survey->epochs, compare_epochs, (gpointer)survey->history);
    for (guint i = 0; i < survey->epochs->len; i++) {
        const ClewEpoch *epoch = &g_array_index(survey->epochs, ClewEpoch, i);
        if (entry_of(survey->history, epoch) >= clew_ordering_horizon(ordering) ||
            g_hash_table_contains(survey->faulty, GUINT_TO_POINTER(epoch->lock.window)))
            continue;
        EpochKind kind = epoch->is_exposure         ? EXPOSURE
                         : epoch->lock.is_exclusive ? EXCLUSIVE
                                                    : SHARED;
        Part *own = find_part(parts, epoch->lock.window, epoch->lock.target);
        Part *all = find_part(parts, epoch->lock.window, CLEW_NONE);
        for (EpochKind other = 0; other < N_EPOCH_KINDS; other++)
            check_apart(survey, ordering, own->latest[other], epoch);
        if (own != all)
            check_apart(survey, ordering, all->latest[SHARED], epoch);
        own->latest[kind] = epoch;
        if (kind != SHARED)
            all->latest[kind] = epoch;
    }
}

static gboolean mixes_locks_and_posts(const ClewSurvey *survey) {
    guint n_exposures = 0;
    for (guint i = 0; i < survey->epochs->len; i++)
        n_exposures += g_array_index(survey->epochs, ClewEpoch, i).is_exposure != FALSE;
    return n_exposures > 0 && n_exposures < survey->epochs->len;
}

void clew_check_assertions(ClewSurvey *survey, ClewOrdering *ordering) {
    const ClewAnnotations *all = &survey->history->annotations;
    gint64 asserted = 0;
    CLEW_FOREACH_ANNOTATION (assertion, all, CLEW_ANNOTATION_ASSERTIONS)
        asserted |= clew_annotation_value(all, assertion, 0);
    if (asserted)
        check_steps(survey, ordering);
    if (asserted & CLEW_ASSERTS_NOPUT)
        check_no_put(survey);
    if (asserted & CLEW_ASSERTS_NOCHECK || mixes_locks_and_posts(survey))
        check_epochs(survey, ordering);
}
