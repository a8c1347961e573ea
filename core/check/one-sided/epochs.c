/* Goes through one rank's calls on windows. It follows the epochs, and gives each access the events
 * between which it happens. */
#include "check/one-sided/window-state.h"

#include <string.h>

typedef struct {
    ClewSurvey *survey;
    const ClewHistory *history;
    guint32 pid;
    guint32 next_local;
    GHashTable *by_name; /* ClewWindowState */
    GPtrArray *windows;
    GHashTable *requests;
    ClewWindowState *latest;    /* most calls are on the same one, or NULL */
    ClewWindowState *symmetric; /* OpenSHMEM's memory, once the rank has used it */
} Walk;

static void free_window(gpointer data) {
    ClewWindowState *window = data;
    g_hash_table_unref(window->targets);
    g_ptr_array_unref(window->busy);
    g_free(window);
}

/* NULL for one that the rank is not known to have made. */
static ClewWindowState *find_window(Walk *walk, ClewQuark name) {
    if (walk->latest && walk->latest->name == name)
        return walk->latest;
    ClewWindowState *window = g_hash_table_lookup(walk->by_name, GUINT_TO_POINTER(name));
    walk->latest = window;
    if (window || !clew_window_part(walk->survey, name, walk->pid))
        return window;
    window = memset(g_new(ClewWindowState, 1), 0xff, sizeof *window);
    window->name = name;
    window->pid = walk->pid;
    window->targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    window->busy = g_ptr_array_new();
    window->n_locks = 0;
    window->own = window->latest = NULL;
    g_hash_table_insert(walk->by_name, GUINT_TO_POINTER(name), window);
    g_ptr_array_add(walk->windows, window);
    if (clew_window_part(walk->survey, name, walk->pid)->traits & CLEW_WINDOW_SYMMETRIC)
        walk->symmetric = window;
    return window;
}

static ClewTargetState *add_target(const Walk *walk, ClewWindowState *window, guint32 rank) {
    ClewTargetState *target = memset(g_new(ClewTargetState, 1), 0xff, sizeof *target);
    target->part = clew_window_part(walk->survey, window->name, rank);
    target->rank = rank;
    target->is_busy = FALSE;
    if (rank == walk->pid)
        window->own = target;
    g_hash_table_insert(window->targets, GUINT_TO_POINTER(rank), target);
    return target;
}

static ClewTargetState *find_target(const Walk *walk, ClewWindowState *window, guint32 rank) {
    if (window->latest && window->latest->rank == rank)
        return window->latest;
    ClewTargetState *target = clew_target_state(window, rank);
    return window->latest = target ? target : add_target(walk, window, rank);
}

static ClewGuard guard_of(const ClewSurvey *survey, const ClewWindowState *window,
                          const ClewTargetState *target) {
    if (!clew_has_locked(window, target))
        return CLEW_UNDER_NO_LOCK;
    return window->lock_all == CLEW_NONE &&
                   g_array_index(survey->epochs, ClewEpoch, target->epoch).lock.is_exclusive
               ? CLEW_UNDER_EXCLUSIVE_LOCK
               : CLEW_UNDER_SHARED_LOCK;
}

/* It is over once `call` has returned, and before the first event from `bound` on. */
static void end_by_call(const Walk *walk, ClewAccess *access, ClewCall call, ClewCall bound) {
    gboolean is_unknown = FALSE;
    if (call == CLEW_NONE)
        return;
    access->done = call;
    access->end = clew_event_after(&walk->survey->moments, walk->pid, bound, &is_unknown);
    access->until = bound;
    access->has_unknown_end = is_unknown != FALSE;
}

/* `list` may be NULL. */
static void add_access(const Walk *walk, ClewAccess *access, const ClewRegion *region,
                       guint32 *list) {
    access->pid = walk->pid;
    access->region = clew_regions_add(walk->survey->regions, region);
    access->next = list ? *list : CLEW_NONE;
    if (list)
        *list = walk->survey->accesses->len;
    g_array_append_vals(walk->survey->accesses, access, 1);
}

/* Data that a blocking call brings in follows that call's event. `origin` has the target of the
 * remote access whose buffer this is, or is NULL. */
static void add_local(Walk *walk, ClewTargetState *origin) {
    const ClewLocalAccess *local = clew_local_access_at(walk->history, walk->next_local);
    ClewWindowState *window = find_window(walk, local->window);
    ClewAccess access = {.source = walk->next_local++,
                         .start = local->start,
                         .done = CLEW_NONE,
                         .ready = CLEW_NONE,
                         .end = CLEW_NONE,
                         .since = CLEW_NONE,
                         .until = CLEW_NONE,
                         .mode = local->writes ? CLEW_ACCESS_WRITES : CLEW_ACCESS_READS,
                         .is_local = TRUE,
                         .is_load_or_store = !local->is_buffer};
    if (!window || local->footprint.size == 0 || (local->is_buffer && !local->footprint.type_map))
        return;
    gboolean is_first = local->is_buffer && local->end != local->start && !origin;
    gboolean is_unknown = FALSE;
    access.since = local->start - (is_first ? 1 : 0);
    access.begin = clew_event_before(&walk->survey->moments, walk->pid, access.since, &is_unknown);
    access.has_unknown_begin = is_unknown != FALSE;
    access.guard = guard_of(walk->survey, window, window->own);
    if (local->is_buffer)
        end_by_call(walk, &access, local->end, local->end);
    else
        end_by_call(walk, &access, local->start, local->start + 1);
    if (local->writes)
        window->store = MIN(window->store, access.source);
    add_access(walk, &access, &(ClewRegion){local->footprint, window->name, walk->pid},
               origin ? &origin->fetches : NULL);
}

static void add_locals_before(Walk *walk, guint64 position, ClewTargetState *origin) {
    while (walk->next_local < walk->history->local_accesses->len &&
           clew_local_access_at(walk->history, walk->next_local)->pid == walk->pid &&
           clew_local_position(clew_local_access_at(walk->history, walk->next_local)) < position)
        add_local(walk, origin);
}

static ClewAccessMode mode_of(const ClewHistory *history, ClewEvent row,
                              const ClewFunction *function) {
    enum { NO_OP = 15 }; /* as the stream numbers reductions */
    if (!function->is_atomic)
        return function->writes ? CLEW_ACCESS_WRITES : CLEW_ACCESS_READS;
    return clew_history_attributes(history, row)->reduction == NO_OP ? CLEW_ACCESS_FETCHES
                                                                     : CLEW_ACCESS_ACCUMULATES;
}

static void visit_access(Walk *walk, ClewWindowState *window, ClewEvent row, ClewCall call,
                         const ClewFunction *function, ClewTargetState *target) {
    ClewSurvey *survey = walk->survey;
    ClewRegion region = {.object = window->name, .rank = target->rank};
    gboolean is_at_once = clew_call_function(&walk->history->calls, call)->returns_buffers;
    if (window != walk->symmetric)
        clew_check_access_epoch(survey, window, row, target);
    ClewEvent fence =
        clew_has_locked(window, target) || window->start != CLEW_NONE ? CLEW_NONE : window->fence;
    if (fence != CLEW_NONE)
        window->fence_access = MIN(window->fence_access, row);
    if (!target->is_busy)
        g_ptr_array_add(window->busy, target);
    target->is_busy = TRUE;
    target->latest_access = row;
    window->last_fetch =
        function->reads && g_hash_table_size(walk->requests) == 0 ? row : CLEW_NONE;
    window->idle_flush = CLEW_NONE;
    add_locals_before(walk, clew_call_position(call) + 1, is_at_once ? NULL : target);
    if (!clew_check_operands(survey, row, function, target->part, &region.footprint) ||
        row >= walk->history->n_events)
        return;
    ClewAccess access = {row,
                         .start = call,
                         .done = CLEW_NONE,
                         .begin = row,
                         .ready = fence,
                         .end = CLEW_NONE,
                         .since = CLEW_NONE,
                         .until = CLEW_NONE,
                         .mode = mode_of(walk->history, row, function),
                         .guard = guard_of(survey, window, target),
                         .is_wait = function->awaits_write};
    ClewCall waited = !function->reads ? CLEW_NONE
                      : is_at_once     ? call
                                       : clew_request_end(walk->requests, call);
    end_by_call(walk, &access, waited, waited);
    add_access(walk, &access, &region, function->reads ? &target->fetches : &target->writes);
}

/* `post` is that of the epoch, or CLEW_NONE. */
static void end_list(const Walk *walk, guint32 *list, ClewCall call, ClewEvent end,
                     ClewEvent post) {
    while (*list != CLEW_NONE) {
        ClewAccess *access = clew_access_at(walk->survey, *list);
        *list = access->next;
        if (!access->is_local && post != CLEW_NONE)
            access->ready = post;
        if (call < access->done) {
            access->done = call;
            access->end = end;
            access->until = CLEW_NONE;
            access->has_unknown_end = FALSE;
        }
    }
}

/* What a complete has sent is there only once the target has waited. */
static void complete(const Walk *walk, ClewTargetState *target, ClewEvent row, ClewEpochStep step) {
    const ClewHistory *history = walk->history;
    ClewCall call = clew_history_start_call(history, row);
    gboolean is_active = step == CLEW_EPOCH_COMPLETE;
    ClewEvent post = is_active ? clew_history_handed_from(history, row) : CLEW_NONE;
    end_list(walk, &target->fetches, call, row, post);
    if (step != CLEW_EPOCH_FLUSH_LOCAL)
        end_list(walk, &target->writes, call,
                 is_active ? clew_history_handed_to(history, row) : row, post);
}

static void complete_all(const Walk *walk, const ClewWindowState *window, ClewEvent row,
                         ClewEpochStep step) {
    for (guint i = window->busy->len; i-- > 0;) {
        ClewTargetState *target = window->busy->pdata[i];
        complete(walk, target, row, step);
        target->is_busy = target->writes != CLEW_NONE;
        if (!target->is_busy)
            g_ptr_array_remove_index_fast(window->busy, i);
    }
}

static guint32 open_epoch(const Walk *walk, ClewEpoch epoch) {
    epoch.end = CLEW_NONE;
    return g_array_append_val(walk->survey->epochs, epoch)->len - 1;
}

static void close_epoch(const Walk *walk, ClewEvent *opening, guint32 epoch, ClewEvent row) {
    if (*opening != CLEW_NONE)
        g_array_index(walk->survey->epochs, ClewEpoch, epoch).end = row;
    *opening = CLEW_NONE;
}

/* `target` is NULL for all. */
static void follow_lock(const Walk *walk, ClewWindowState *window, ClewEvent row,
                        ClewEpochStep step, ClewTargetState *target) {
    ClewEvent *lock = target ? &target->lock : &window->lock_all;
    guint32 *epoch = target ? &target->epoch : &window->epoch_of_all;
    window->n_locks -= target && *lock != CLEW_NONE;
    if (step == CLEW_EPOCH_UNLOCK) {
        close_epoch(walk, lock, *epoch, row);
        return;
    }
    window->n_locks += target != NULL;
    *lock = row;
    *epoch = open_epoch(walk, (ClewEpoch){{window->name, target ? target->rank : CLEW_NONE,
                                           step == CLEW_EPOCH_LOCK_EXCLUSIVE},
                                          row});
}

/* A flush is idle if it names a rank that was never accessed, right after a fetch from another. It
 * counts if nothing but the end of the epoch follows. */
static void watch_flush(const Walk *walk, ClewWindowState *window, ClewEvent row,
                        ClewEpochStep step, const ClewTargetState *target) {
    if (step == CLEW_EPOCH_UNLOCK && window->idle_flush != CLEW_NONE)
        clew_report_idle_flush(walk->survey, window, row);
    gboolean is_idle = (step == CLEW_EPOCH_FLUSH || step == CLEW_EPOCH_FLUSH_LOCAL) && target &&
                       target->latest_access == CLEW_NONE && window->last_fetch + 1 == row &&
                       window->last_fetch != CLEW_NONE && window->lock_all != CLEW_NONE;
    window->idle_flush = is_idle ? row : CLEW_NONE;
}

static void follow_step(const Walk *walk, ClewWindowState *window, ClewEvent row,
                        const ClewFunction *function, ClewTargetState *target) {
    ClewEpochStep step = function->epoch;
    if (step == CLEW_EPOCH_FENCE) {
        gboolean is_last = (clew_assertions_of(walk->history, row) & CLEW_ASSERTS_NOSUCCEED) != 0;
        window->fence = is_last ? CLEW_NONE : row;
        window->last_fence = row;
        window->fence_access = CLEW_NONE;
    } else if (step == CLEW_EPOCH_POST && window->post == CLEW_NONE) {
        window->post = row;
        window->exposure = open_epoch(walk, (ClewEpoch){{window->name, walk->pid}, row, 0, TRUE});
    } else if (step == CLEW_EPOCH_WAIT) {
        close_epoch(walk, &window->post, window->exposure, row);
    } else if (step == CLEW_EPOCH_START || step == CLEW_EPOCH_COMPLETE) {
        window->start = step == CLEW_EPOCH_START ? row : CLEW_NONE;
        if (target && step == CLEW_EPOCH_START)
            target->start = clew_history_start_call(walk->history, row);
    } else if (step >= CLEW_EPOCH_LOCK && step <= CLEW_EPOCH_UNLOCK) {
        follow_lock(walk, window, row, step, target);
    }
    watch_flush(walk, window, row, step, target);
    if (step != CLEW_EPOCH_FENCE && step != CLEW_EPOCH_COMPLETE &&
        (step < CLEW_EPOCH_UNLOCK || step == CLEW_EPOCH_SYNC))
        return;
    if (target)
        complete(walk, target, row, step);
    else
        complete_all(walk, window, row, step);
}

/* An abridgement keeps the steps that leave each epoch as it was, but not what came between. */
static void follow_abridged(const Walk *walk, ClewWindowState *window, ClewEvent row,
                            const ClewFunction *function, ClewTargetState *target) {
    complete_all(walk, window, row, CLEW_EPOCH_FLUSH);
    window->fence_access = window->last_fetch = window->idle_flush = window->store = CLEW_NONE;
    if (function->epoch && row < walk->history->n_events)
        follow_step(walk, window, row, function, target);
}

/* OpenSHMEM completes accesses by calls on other objects too, such as a barrier or a lock. */
static void follow_quiet(Walk *walk, ClewEvent row) {
    ClewCall call = clew_history_start_call(walk->history, row);
    ClewQuieting quiets = clew_call_function(&walk->history->calls, call)->quiets;
    if (!quiets || row >= walk->history->n_events)
        return;
    add_locals_before(walk, clew_call_position(call), NULL);
    if (quiets == CLEW_QUIETS_ALL)
        complete_all(walk, walk->symmetric, row, CLEW_EPOCH_FLUSH);
    for (guint i = 0; i < walk->symmetric->busy->len; i++)
        end_list(walk, &((ClewTargetState *)walk->symmetric->busy->pdata[i])->writes, call, row,
                 CLEW_NONE);
}

/* A call with a group has a row for each rank, and is checked once. */
static void visit_row(Walk *walk, ClewEvent row) {
    const ClewHistory *history = walk->history;
    const ClewFunction *function = clew_step_of(walk->survey, row);
    if (walk->symmetric && clew_history_start_call(history, row) != CLEW_NONE)
        follow_quiet(walk, row);
    ClewWindowState *window =
        function->object == CLEW_OBJECT_WINDOW &&
                !clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED)
            ? find_window(walk, clew_history_quark(history, CLEW_FIELD_COMM, row))
            : NULL;
    if (!window)
        return;
    ClewCall call = clew_history_start_call(history, row);
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    ClewTargetState *target = peer >= 0 ? find_target(walk, window, (guint32)peer) : NULL;
    add_locals_before(walk, clew_call_position(call), NULL);
    if (G_UNLIKELY(history->dropped) && clew_history_abridgement_at(history, walk->pid, call)) {
        follow_abridged(walk, window, row, function, target);
        return;
    }
    if (function->role == CLEW_CALL_REMOTE_ACCESS && target &&
        clew_history_type(history, row) == CLEW_ONE_SIDED)
        visit_access(walk, window, row, call, function, target);
    if (!function->epoch || window == walk->symmetric)
        return;
    if (window->latest_step != call)
        clew_check_step(walk->survey, window, row, function);
    window->latest_step = call;
    window->store = CLEW_NONE;
    if (row < history->n_events)
        follow_step(walk, window, row, function, target);
}

static void visit_free(const Walk *walk, ClewEvent row) {
    const ClewHistory *history = walk->history;
    gpointer name = GUINT_TO_POINTER(clew_history_quark(history, CLEW_FIELD_COMM, row));
    ClewWindowState *window = g_hash_table_lookup(walk->by_name, name);
    if (window && clew_call_function(&history->calls, clew_history_start_call(history, row)) ==
                      &clew_functions[CLEW_MPI_Win_free]) {
        if (!clew_history_abridgement_at(history, walk->pid, clew_history_start_call(history, row)))
            clew_check_all_closed(walk->survey, window, row);
        g_hash_table_remove(walk->by_name, name);
    }
}

static void visit_ends(const Walk *walk) {
    const ClewHistory *history = walk->history;
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, walk->pid, &n);
    for (guint i = 0; i < n; i++)
        visit_free(walk, pending[i]);
    for (ClewEvent row = clew_history_first_other(history, walk->pid),
                   end = clew_history_first_other(history, walk->pid + 1);
         row < end; row++)
        visit_free(walk, row);
    for (guint i = 0; i < walk->windows->len; i++) {
        const ClewWindowState *window = walk->windows->pdata[i];
        if (history->processes[walk->pid].fate == CLEW_FATE_FINISHED &&
            g_hash_table_contains(walk->by_name, GUINT_TO_POINTER(window->name)))
            clew_check_all_closed(walk->survey, window, CLEW_NONE);
    }
}

static gboolean may_be_on_window(const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    return type == CLEW_ONE_SIDED || type == CLEW_COLLECTIVE;
}

void clew_survey_windows(ClewSurvey *survey, guint32 pid, guint32 *next_local) {
    const ClewHistory *history = survey->history;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func(free_window);
    g_autoptr(GHashTable) requests = clew_list_requests(history, pid);
    Walk walk = {survey, history, pid, *next_local, by_name, windows, requests};
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++)
        if (may_be_on_window(history, row))
            visit_row(&walk, row);
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (may_be_on_window(history, pending[i]))
            visit_row(&walk, pending[i]);
    add_locals_before(&walk, G_MAXUINT64, NULL);
    visit_ends(&walk);
    *next_local = walk.next_local;
}
