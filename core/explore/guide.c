#include "explore/guide.h"

#include "replay/signature.h"

/* The seconds for which other polls miss, while the one that is to succeed has not come. */
enum { PATIENCE = 3 };

static ClewPlan *begin_guide(const ClewRun *run) {
    ClewPlan *guide = g_new(ClewPlan, 1);
    *guide = (ClewPlan){clew_history_ref(run->history),
                        g_new0(ClewRankPlan, run->history->n_procs),
                        g_array_ref(run->plan->members),
                        g_array_copy(run->plan->names),
                        g_hash_table_ref(run->plan->comms),
                        .orders_locks = run->plan->orders_locks,
                        .is_recorded = TRUE};
    return guide;
}

static void copy_steps(ClewRankPlan *own, const ClewRankPlan *whole, guint32 n_steps) {
    guint32 n_items = n_steps < whole->steps->len ? clew_plan_step(whole, n_steps)->first_item
                                                  : whole->items->len;
    *own = (ClewRankPlan){g_array_new(FALSE, FALSE, sizeof(ClewPlanStep)),
                          g_array_new(FALSE, FALSE, sizeof(ClewItem)),
                          g_array_new(FALSE, FALSE, sizeof(ClewDebt)),
                          .n_requests = whole->n_requests,
                          .n_threads = whole->n_threads,
                          .halt = CLEW_NO_ITEM};
    g_array_append_vals(own->steps, whole->steps->data, n_steps);
    g_array_append_vals(own->items, whole->items->data, n_items);
}

/* The steps that were done before an item. */
static guint32 count_steps(const ClewRankPlan *whole, guint32 item) {
    guint32 n = item < whole->items->len
                    ? (guint32)(clew_plan_step_of_item(whole, item) - clew_plan_step(whole, 0))
                    : whole->steps->len;
    return MIN(n, whole->calls->len);
}

static ClewPlanStep *add_step(ClewRankPlan *own, ClewPlanStep step) {
    step.first_item = own->items->len;
    step.n_items = 0;
    g_array_append_val(own->steps, step);
    return clew_plan_step(own, own->steps->len - 1);
}

static void add_item(ClewRankPlan *own, ClewItem item) {
    clew_plan_step(own, own->steps->len - 1)->n_items++;
    g_array_append_val(own->items, item);
}

/* Any call fits this step, and ends its thread's part of the guide. */
static void add_end(ClewRankPlan *own, guint32 thread, guint64 n_misses) {
    add_step(own, (ClewPlanStep){.n_misses = n_misses,
                                 .thread = thread,
                                 .flags = CLEW_STEP_UNFINISHED | CLEW_STEP_NAME_ONLY});
    add_item(own, (ClewItem){CLEW_AS_GIVEN});
}

/* The tracer keeps marks to itself, so the polls before one are left to the next step. */
static void end_rank(ClewRankPlan *own) {
    guint64 n_misses = 0;
    for (guint32 thread = 0; thread < own->n_threads; thread++)
        add_end(own, thread, 0);
    for (guint32 i = 0; i < own->steps->len; i++) {
        ClewPlanStep *step = clew_plan_step(own, i);
        step->n_misses += n_misses;
        if (n_misses > 0)
            step->patience = MAX(step->patience, PATIENCE);
        gboolean is_mark = step->signature.shape == CLEW_SHAPE_MARK;
        n_misses = is_mark && own->n_threads == 1 ? step->n_misses : 0;
        step->flags |= is_mark ? CLEW_STEP_NESTED : 0;
        if (!(step->flags & (CLEW_STEP_UNFINISHED | CLEW_STEP_NESTED | CLEW_STEP_POLLS)))
            own->n_owed = i + 1;
    }
}

static ClewPlan *end_guide(ClewPlan *guide) {
    for (guint32 rank = 0; rank < guide->history->n_procs; rank++)
        end_rank(&guide->ranks[rank]);
    return guide;
}

/* A transfer that is still open may end otherwise now, and so may an attempt to cancel it. */
static void free_open_transfers(const ClewRun *run, const ClewFuture *future, guint32 rank,
                                const ClewRankPlan *own) {
    guint32 first_freed = own->items->len;
    for (guint32 i = 0; i < run->ranks[rank].transfers->len; i++) {
        const ClewTransfer *transfer = clew_run_transfer(run, rank, i);
        if (transfer->start >= own->items->len)
            break;
        ClewItem *item = clew_plan_item(own, transfer->start);
        if (transfer->end < own->items->len ||
            (item->treatment != CLEW_DIVERTED && !clew_future_holds_up(future, rank, transfer)) ||
            (item->treatment == CLEW_DIVERTED && transfer->end == CLEW_NONE))
            continue;
        item->treatment = CLEW_AS_GIVEN;
        first_freed = MIN(first_freed, transfer->start);
    }
    for (guint32 i = first_freed; i < own->items->len; i++)
        if (clew_plan_item(own, i)->treatment == CLEW_SKIPPED)
            clew_plan_item(own, i)->treatment = CLEW_AS_GIVEN;
}

/* The sender's rank as a receive names it: between two groups, that within its own. */
static ClewItem force_message(const ClewRun *run, const ClewOption *option, ClewItem item) {
    const ClewComm *comm = g_hash_table_lookup(
        run->plan->comms, GUINT_TO_POINTER(clew_run_arguments(run, option->call)->comm));
    guint32 sender = clew_history_pid(run->history, option->subject);
    guint32 source = 0;
    while (comm && source < comm->members->len && clew_ids_get(comm->members, source) != sender)
        source++;
    item.treatment = CLEW_FORCED;
    item.source =
        (gint32)(comm && source >= comm->n_first_group ? source - comm->n_first_group : source);
    item.tag = (gint32)clew_history_code(run->history, CLEW_FIELD_TAG, option->subject);
    return item;
}

static guint32 number_name(ClewPlan *guide, ClewQuark name) {
    for (guint32 i = 0; i < guide->names->len; i++)
        if (clew_ids_get(guide->names, i) == name)
            return i;
    clew_ids_add(guide->names, name);
    return guide->names->len - 1;
}

static void add_requests(ClewRankPlan *own, const ClewRun *run, const ClewOption *option) {
    const ClewCallArguments *arguments = clew_run_arguments(run, option->call);
    guint32 first = own->items->len;
    for (guint32 i = 0; option->kind == CLEW_OPTION_ONE_MORE && i < arguments->n_uses; i++) {
        const ClewRequestUse *use = clew_use_of(run->history->arguments, arguments, i);
        add_item(own, (ClewItem){CLEW_MUST_WAIT, .index = use->index});
    }
    for (guint32 i = 0; i < arguments->n_offers; i++) {
        ClewOffer offer = clew_offer_of(run->history->arguments, arguments, i);
        if (option->kind == CLEW_OPTION_ALL || offer.index == option->index)
            add_item(own, (ClewItem){CLEW_MUST_BE, offer.request, .index = offer.index});
    }
    /* Both MPIs give indexes in ascending order, which a program may have come to rely on. */
    for (ClewItem *item = clew_plan_item(own, own->items->len - 1);
         item > clew_plan_item(own, first) && item[-1].index > item->index; item--) {
        ClewItem later = item[-1];
        item[-1] = *item;
        *item = later;
    }
}

static void add_poll(ClewPlan *guide, const ClewRun *run, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    ClewRankPlan *own = &guide->ranks[option->rank];
    ClewPlanStep step = *clew_plan_step(&run->plan->ranks[option->rank], choice->step);
    if (option->kind == CLEW_OPTION_NOTHING) {
        add_end(own, step.thread, step.n_misses + 1);
        return;
    }
    const ClewCallSite *from = clew_call_site(&run->history->calls, option->call);
    if (option->n_polls < choice->taken.n_polls)
        step.n_misses = option->n_polls;
    step.signature =
        clew_sign_call(clew_run_function(run, option->call), clew_run_arguments(run, option->call));
    step.name = number_name(guide, from->call);
    step.place = from->site;
    step.flags = 0;
    step.patience = MAX(step.patience, PATIENCE);
    add_step(own, step);
    if (option->kind == CLEW_OPTION_MESSAGE)
        add_item(own, force_message(run, option, (ClewItem){0}));
    else
        add_requests(own, run, option);
}

ClewPlan *clew_guide_to_option(const ClewRun *run, const ClewFuture *future,
                               const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    ClewPlan *guide = begin_guide(run);
    for (guint32 rank = 0; rank < run->history->n_procs; rank++) {
        const ClewRankPlan *whole = &run->plan->ranks[rank];
        guint32 n_steps = count_steps(whole, clew_future_start(future, rank));
        if (rank == option->rank && choice->transfer != CLEW_NONE)
            n_steps = MAX(n_steps, choice->step + 1);
        copy_steps(&guide->ranks[rank], whole, n_steps);
        free_open_transfers(run, future, rank, &guide->ranks[rank]);
    }
    if (choice->transfer == CLEW_NONE) {
        add_poll(guide, run, option);
    } else {
        ClewItem *item = clew_plan_item(&guide->ranks[option->rank], choice->key / 2);
        *item = force_message(run, option, *item);
    }
    return end_guide(guide);
}

ClewPlan *clew_guide_to_repeat(const ClewRun *run) {
    ClewPlan *guide = begin_guide(run);
    for (guint32 rank = 0; rank < run->history->n_procs; rank++)
        copy_steps(&guide->ranks[rank], &run->plan->ranks[rank], run->plan->ranks[rank].calls->len);
    return end_guide(guide);
}

ClewPlan *clew_guide_to_synchronise(const ClewRun *run) {
    ClewPlan *guide = begin_guide(run);
    guide->synchronises = TRUE;
    for (guint32 rank = 0; rank < run->history->n_procs; rank++)
        copy_steps(&guide->ranks[rank], &run->plan->ranks[rank], 0);
    return end_guide(guide);
}
