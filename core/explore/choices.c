#include "explore/choices.h"

#include "base/containers/hash.h"

typedef struct {
    ClewRun *run;
    guint32 rank;
    ClewRankChoices *own;
    const ClewRankPlan *plan;
    guint32 *makers;    /* by request: its call */
    guint32 *open;      /* by request: its transfer plus 1 */
    guint32 *messages;  /* by the item that started a receive: its send plus 1 */
    GHashTable *counts; /* of transfers, by stack */
    ClewCall unseen;    /* the first call that no step has been looked at up to */
} Scan;

static ClewTransfer *transfer_at(const Scan *scan, guint32 i) {
    return clew_run_transfer(scan->run, scan->rank, i);
}

static gboolean is_request(const Scan *scan, guint32 request) {
    return request > 0 && request <= scan->plan->n_requests;
}

/* CLEW_NONE if nothing is under way. */
static guint32 transfer_of(const Scan *scan, guint32 request) {
    return is_request(scan, request) ? scan->open[request] - 1 : CLEW_NONE;
}

static void note_messages(const Scan *scan) {
    const ClewHistory *history = scan->run->history;
    for (ClewEvent read = history->first[scan->rank]; read < history->first[scan->rank + 1];
         read++) {
        ClewEvent send = clew_history_other_end(history, read);
        if (clew_history_type(history, read) != CLEW_READ || send >= history->n_events)
            continue;
        guint32 start = clew_ids_get(scan->plan->origins, clew_run_item_of(scan->run, read));
        if (start != CLEW_NONE)
            scan->messages[start] = send + 1;
    }
}

static ClewEvent find_probed(const Scan *scan, ClewCall call, guint32 item) {
    GArray *lanes = clew_run_lanes(scan->run, scan->rank, call);
    gint32 source = clew_run_arguments(scan->run, call)->got.world_rank;
    for (guint i = 0; lanes && i < lanes->len; i++)
        if ((gint32)g_array_index(lanes, ClewLane, i).sender == source)
            return clew_lane_first(scan->run, scan->rank, &g_array_index(lanes, ClewLane, i), item);
    return CLEW_NONE;
}

static guint64 next_label(const Scan *scan, ClewCall call) {
    gpointer stack = GUINT_TO_POINTER(clew_run_stack(scan->run, call));
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(scan->counts, stack));
    g_hash_table_insert(scan->counts, stack, GUINT_TO_POINTER(count + 1));
    return clew_hash_mix(GPOINTER_TO_UINT(stack), count);
}

/* MPI_MESSAGE_NO_PROC. */
static gboolean takes_no_message(const Scan *scan, const ClewCallArguments *matched_receive) {
    const ClewArguments *all = scan->run->history->arguments;
    guint32 message = matched_receive->n_uses ? clew_use_of(all, matched_receive, 0)->request : 0;
    return !is_request(scan, message) ||
           clew_arguments_of(all, scan->makers[message])->wanted.rank == CLEW_STREAM_NO_PROCESS;
}

/* Returns its number. */
static guint32 start_transfer(const Scan *scan, ClewCall call, guint32 item) {
    const ClewCallArguments *arguments = clew_run_arguments(scan->run, call);
    guint32 number = scan->own->transfers->len;
    ClewTransfer transfer = {CLEW_TRANSFER_OTHER,
                             call,
                             arguments->request,
                             item,
                             CLEW_NONE,
                             arguments->sent.operation,
                             CLEW_NONE,
                             .is_void = arguments->sent.rank == CLEW_STREAM_NO_PROCESS ||
                                        arguments->wanted.rank == CLEW_STREAM_NO_PROCESS,
                             .label = next_label(scan, call)};
    if (clew_run_function(scan->run, call)->role == CLEW_CALL_MATCHED_RECEIVE)
        transfer.is_void = takes_no_message(scan, arguments);
    if (arguments->wanted.world_rank >= CLEW_STREAM_ANY) {
        gboolean probes = clew_run_function(scan->run, call)->role == CLEW_CALL_PROBE;
        transfer.kind = probes ? CLEW_TRANSFER_PROBE : CLEW_TRANSFER_RECEIVE;
        transfer.message = probes ? find_probed(scan, call, item) : scan->messages[item] - 1;
        transfer.is_void = FALSE;
    }
    if (transfer.kind == CLEW_TRANSFER_RECEIVE && transfer.message != CLEW_NONE)
        scan->run->takers[transfer.message] = number;
    if (is_request(scan, transfer.request))
        scan->open[transfer.request] = number + 1;
    g_array_append_val(scan->own->transfers, transfer);
    return number;
}

static ClewOption option_of_message(const Scan *scan, const ClewTransfer *transfer) {
    return (ClewOption){CLEW_OPTION_MESSAGE,
                        scan->rank,
                        scan->own->choices->len,
                        transfer->call,
                        .subject = transfer->message,
                        .outcome =
                            clew_outcome_of_message(scan->run, transfer->call, transfer->message)};
}

static void note_wildcard(const Scan *scan, guint32 step, guint32 number) {
    ClewTransfer *transfer = transfer_at(scan, number);
    if (clew_run_arguments(scan->run, transfer->call)->wanted.rank != CLEW_STREAM_ANY ||
        clew_run_function(scan->run, transfer->call)->is_poll || transfer->message == CLEW_NONE ||
        clew_plan_item(scan->plan, transfer->start)->treatment != CLEW_FORCED)
        return;
    ClewChoice choice = {2 * transfer->start + 1, step, number,
                         .taken = option_of_message(scan, transfer)};
    transfer->choice = scan->own->choices->len;
    g_array_append_val(scan->own->choices, choice);
}

static const ClewRequestUse *use_of(const Scan *scan, ClewCall call, guint32 i) {
    return clew_use_of(scan->run->history->arguments, clew_run_arguments(scan->run, call), i);
}

static void follow_uses(const Scan *scan, guint32 step, ClewCall call) {
    ClewCallRole role = clew_run_function(scan->run, call)->role;
    guint32 first_item = clew_plan_step(scan->plan, step)->first_item;
    for (guint32 i = 0; i < clew_run_arguments(scan->run, call)->n_uses; i++) {
        const ClewRequestUse *use = use_of(scan, call, i);
        guint32 number = transfer_of(scan, use->request);
        if (role == CLEW_CALL_START && number == CLEW_NONE && is_request(scan, use->request)) {
            number = start_transfer(scan, scan->makers[use->request], first_item + i);
            if (transfer_at(scan, number)->kind == CLEW_TRANSFER_OTHER)
                transfer_at(scan, number)->message = use->got.operation;
            note_wildcard(scan, step, number);
        }
        if (role == CLEW_CALL_START || number == CLEW_NONE)
            continue;
        ClewTransfer *transfer = transfer_at(scan, number);
        transfer->is_void |= role == CLEW_CALL_CANCEL || role == CLEW_CALL_RELEASE;
        if (role == CLEW_CALL_COMPLETION || role == CLEW_CALL_INSPECTION)
            transfer->end = MIN(transfer->end, first_item + i);
        if (role == CLEW_CALL_COMPLETION || role == CLEW_CALL_RELEASE)
            scan->open[use->request] = 0;
    }
}

static void follow_step(const Scan *scan, guint32 step, ClewCall call) {
    const ClewFunction *function = clew_run_function(scan->run, call);
    const ClewCallArguments *arguments = clew_run_arguments(scan->run, call);
    gboolean blocks = function->form == CLEW_FORM_BLOCKING;
    guint32 item = clew_plan_step(scan->plan, step)->first_item +
                   (blocks && function->role == CLEW_CALL_EXCHANGE);
    if (is_request(scan, arguments->request))
        scan->makers[arguments->request] = call;
    if (function->role >= CLEW_CALL_START && function->role <= CLEW_CALL_RELEASE) {
        follow_uses(scan, step, call);
    } else if (function->form < CLEW_FORM_PERSISTENT &&
               (arguments->request || arguments->wanted.world_rank >= CLEW_STREAM_ANY)) {
        guint32 number = start_transfer(scan, call, item);
        transfer_at(scan, number)->end = blocks ? item : CLEW_NONE;
        note_wildcard(scan, step, number);
    }
}

static void add_offers(const Scan *scan, ClewCall call) {
    const ClewCallArguments *arguments = clew_run_arguments(scan->run, call);
    for (guint32 i = 0; i < arguments->n_offers; i++) {
        ClewOffer offer = clew_offer_of(scan->run->history->arguments, arguments, i);
        clew_ids_add(scan->own->offered, transfer_of(scan, offer.request));
    }
}

/* The trace counts the misses of several threads together, so those have none here. */
static guint32 add_polls(Scan *scan, ClewCall call) {
    const ClewCalls *calls = &scan->run->history->calls;
    guint32 n = 0;
    for (; scan->unseen < call; scan->unseen++) {
        if (clew_call_code(calls, CLEW_CALLS_MISSES, scan->unseen) == CLEW_NIL_CODE ||
            scan->plan->n_threads > 1)
            continue;
        clew_ids_add(scan->own->polls, scan->unseen);
        add_offers(scan, scan->unseen);
        n++;
    }
    return n;
}

static void take_requests(const Scan *scan, ClewCall call, ClewOption *taken) {
    gboolean takes_any = clew_run_function(scan->run, call)->waits == CLEW_WAITS_ANY;
    for (guint32 i = 0; i < clew_run_arguments(scan->run, call)->n_uses; i++) {
        const ClewRequestUse *use = use_of(scan, call, i);
        guint32 number = transfer_of(scan, use->request);
        if (number == CLEW_NONE)
            continue;
        if (taken->kind == CLEW_OPTION_NOTHING)
            *taken = (ClewOption){takes_any ? CLEW_OPTION_REQUEST : CLEW_OPTION_ALL,
                                  taken->rank,
                                  taken->choice,
                                  call,
                                  taken->n_polls,
                                  number,
                                  use->index};
        taken->outcome +=
            clew_outcome_of_request(scan->run, call, (ClewOffer){use->index, use->request});
    }
}

/* Before the step is followed, while its requests are still under way. */
static void note_polls(Scan *scan, guint32 step, ClewCall call) {
    const ClewFunction *function = clew_run_function(scan->run, call);
    guint32 item = clew_plan_step(scan->plan, step)->first_item;
    ClewChoice choice = {2 * item,
                         step,
                         CLEW_NONE,
                         scan->own->polls->len,
                         scan->own->offered->len,
                         {CLEW_OPTION_NOTHING, scan->rank, scan->own->choices->len, call}};
    ClewOption *taken = &choice.taken;
    taken->n_polls = add_polls(scan, call);
    add_offers(scan, call);
    gboolean is_probe =
        function->role == CLEW_CALL_PROBE || function->role == CLEW_CALL_MATCHING_PROBE;
    ClewEvent send = is_probe && function->is_poll ? find_probed(scan, call, item) : CLEW_NONE;
    if (send != CLEW_NONE) {
        taken->kind = CLEW_OPTION_MESSAGE;
        taken->subject = send;
        taken->outcome = clew_outcome_of_message(scan->run, call, send);
    } else if (function->is_poll || function->waits == CLEW_WAITS_ANY) {
        take_requests(scan, call, taken);
    }
    if (taken->kind == CLEW_OPTION_NOTHING && taken->n_polls > 0)
        taken->call = clew_ids_get(scan->own->polls, choice.first_poll);
    if (taken->kind != CLEW_OPTION_NOTHING || taken->n_polls > 0)
        g_array_append_val(scan->own->choices, choice);
}

/* Replay cannot force the calls of MPI's callbacks. */
static void drop_choices(const Scan *scan, guint first) {
    for (guint i = first; i < scan->own->choices->len; i++)
        if (clew_run_choice(scan->run, scan->rank, i)->transfer != CLEW_NONE)
            transfer_at(scan, clew_run_choice(scan->run, scan->rank, i)->transfer)->choice =
                CLEW_NONE;
    g_array_set_size(scan->own->choices, first);
}

void clew_run_find_choices(ClewRun *run, guint32 rank) {
    const ClewRankPlan *plan = &run->plan->ranks[rank];
    g_autofree guint32 *makers = g_new0(guint32, plan->n_requests + 1);
    g_autofree guint32 *open = g_new0(guint32, plan->n_requests + 1);
    g_autofree guint32 *messages = g_new0(guint32, plan->items->len + 1);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    run->ranks[rank] = (ClewRankChoices){g_array_new(FALSE, FALSE, sizeof(ClewTransfer)),
                                         g_array_new(FALSE, FALSE, sizeof(ClewChoice)),
                                         clew_ids_new(), clew_ids_new()};
    Scan scan = {run,      rank,   &run->ranks[rank],
                 plan,     makers, open,
                 messages, counts, run->history->calls.first[rank]};
    note_messages(&scan);
    for (guint32 step = 0; step < plan->calls->len; step++) {
        guint16 flags = clew_plan_step(plan, step)->flags;
        if (flags & CLEW_STEP_FAILED)
            continue;
        guint n_choices = scan.own->choices->len;
        note_polls(&scan, step, clew_ids_get(plan->calls, step));
        follow_step(&scan, step, clew_ids_get(plan->calls, step));
        if (flags & CLEW_STEP_NESTED)
            drop_choices(&scan, n_choices);
    }
}
