#include "explore/options.h"

typedef struct {
    const ClewRun *run;
    GArray *options;
    guint first; /* of those of the choice at hand */
    guint32 rank;
    const ClewChoice *choice;
    GHashTable *seen; /* the sends that probes have shown to the rank */
} Listing;

static guint32 item_of(const ClewChoice *choice) {
    return choice->key / 2;
}

static void add(const Listing *listing, ClewOption option) {
    if (option.outcome == listing->choice->taken.outcome)
        return;
    /* A loop's last poll repeats one of those that missed. */
    for (guint i = listing->first; option.n_polls > 0 && i < listing->options->len; i++)
        if (g_array_index(listing->options, ClewOption, i).outcome == option.outcome)
            return;
    g_array_append_val(listing->options, option);
}

static void add_messages(const Listing *listing, ClewOption option) {
    const ClewRun *run = listing->run;
    GArray *lanes = clew_run_lanes(run, listing->rank, option.call);
    gint32 source = clew_run_arguments(run, option.call)->wanted.world_rank;
    option.kind = CLEW_OPTION_MESSAGE;
    for (guint i = 0; lanes && i < lanes->len; i++) {
        ClewLane *lane = &g_array_index(lanes, ClewLane, i);
        if (source != CLEW_STREAM_ANY && source != (gint32)lane->sender)
            continue;
        option.subject = clew_lane_first(run, listing->rank, lane, item_of(listing->choice));
        if (option.subject == CLEW_NONE ||
            run->history->flags[option.subject] & CLEW_FLAG_UNCERTAIN)
            continue;
        option.outcome = clew_outcome_of_message(run, option.call, option.subject);
        add(listing, option);
    }
}

static ClewCall poll_at(const ClewRun *run, guint32 rank, const ClewChoice *choice, guint32 i) {
    return i < choice->taken.n_polls ? clew_ids_get(run->ranks[rank].polls, choice->first_poll + i)
                                     : clew_ids_get(run->plan->ranks[rank].calls, choice->step);
}

const guint32 *clew_option_offered(const ClewRun *run, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    guint32 first = choice->first_offer;
    for (guint32 i = 0; i < option->n_polls; i++)
        first += clew_run_arguments(run, poll_at(run, option->rank, choice, i))->n_offers;
    return &g_array_index(run->ranks[option->rank].offered, guint32, first);
}

static gboolean takes_some(const ClewFunction *function) {
    return function == &clew_functions[CLEW_MPI_Waitsome] ||
           function == &clew_functions[CLEW_MPI_Testsome];
}

static gboolean has_completed(const ClewRun *run, ClewCall call, guint32 index) {
    const ClewCallArguments *arguments = clew_run_arguments(run, call);
    for (guint32 i = 0; i < arguments->n_uses; i++)
        if (clew_use_of(run->history->arguments, arguments, i)->index == index)
            return TRUE;
    return FALSE;
}

/* Any set of requests is reached from a single one by adding to it. */
static void add_requests(const Listing *listing, ClewOption option, const guint32 *offered) {
    const ClewRun *run = listing->run;
    const ClewFunction *function = clew_run_function(run, option.call);
    const ClewCallArguments *arguments = clew_run_arguments(run, option.call);
    guint64 outcome_of_all = 0;
    for (guint32 i = 0; i < arguments->n_offers; i++) {
        ClewOffer offer = clew_offer_of(run->history->arguments, arguments, i);
        option.subject = offered[i];
        option.index = offer.index;
        option.outcome = clew_outcome_of_request(run, option.call, offer);
        outcome_of_all += option.outcome;
        if (function->waits != CLEW_WAITS_ANY || offered[i] == CLEW_NONE)
            continue;
        option.kind = CLEW_OPTION_REQUEST;
        add(listing, option);
        option.kind = CLEW_OPTION_ONE_MORE;
        option.outcome += listing->choice->taken.outcome;
        if (takes_some(function) && arguments->n_uses > 0 &&
            !has_completed(run, option.call, offer.index))
            add(listing, option);
    }
    option.kind = CLEW_OPTION_ALL;
    option.outcome = outcome_of_all;
    if (function->waits == CLEW_WAITS_ALL && arguments->n_offers > 0 &&
        arguments->n_offers < CLEW_MOST_OFFERS && option.subject != CLEW_NONE)
        add(listing, option);
}

/* The program may have learnt by other calls that all has arrived: from each partition, or from the
 * sender once its synchronous send has returned. The standard would allow a miss even so, but no
 * MPI makes one. */
static gboolean may_be_known(const ClewRun *run, const ClewTransfer *transfer, guint32 item) {
    if (transfer->kind != CLEW_TRANSFER_RECEIVE || transfer->start + 1 >= item ||
        transfer->message == CLEW_NONE)
        return FALSE;
    const ClewFunction *send =
        clew_run_function(run, clew_history_start_call(run->history, transfer->message));
    return send->mode == CLEW_SEND_SYNCHRONOUS ||
           clew_run_function(run, transfer->call)->form == CLEW_FORM_PARTITIONED;
}

/* No MPI takes back what it has shown. Where the same poll has missed before, it is known what a
 * miss leads to. */
static gboolean may_miss(const Listing *listing) {
    const ClewRun *run = listing->run;
    const ClewOption *taken = &listing->choice->taken;
    if (taken->kind == CLEW_OPTION_NOTHING || !clew_run_function(run, taken->call)->is_poll)
        return FALSE;
    for (guint32 i = 0; i < taken->n_polls; i++)
        if (clew_run_stack(run, poll_at(run, listing->rank, listing->choice, i)) ==
                clew_run_stack(run, taken->call) &&
            clew_call_code(&run->history->calls, CLEW_CALLS_MISSES,
                           poll_at(run, listing->rank, listing->choice, i)) > 1)
            return FALSE;
    if (taken->kind == CLEW_OPTION_MESSAGE)
        return !g_hash_table_contains(listing->seen, GUINT_TO_POINTER(taken->subject));
    const ClewTransfer *transfer = clew_run_transfer(run, listing->rank, taken->subject);
    return !transfer->is_void && transfer->end >= item_of(listing->choice) &&
           !may_be_known(run, transfer, item_of(listing->choice));
}

static void add_polls(const Listing *listing) {
    const ClewRun *run = listing->run;
    const ClewChoice *choice = listing->choice;
    const guint32 *offered =
        &g_array_index(run->ranks[listing->rank].offered, guint32, choice->first_offer);
    ClewOption option = choice->taken;
    for (option.n_polls = 0; option.n_polls <= choice->taken.n_polls; option.n_polls++) {
        option.call = poll_at(run, listing->rank, choice, option.n_polls);
        const ClewCallArguments *arguments = clew_run_arguments(run, option.call);
        if (arguments->n_offers > 0)
            add_requests(listing, option, offered);
        else if (clew_run_function(run, option.call)->is_poll)
            add_messages(listing, option);
        offered += arguments->n_offers;
    }
    option = choice->taken;
    option.kind = CLEW_OPTION_NOTHING;
    option.outcome = 0;
    if (may_miss(listing))
        add(listing, option);
}

static void list_rank(Listing *listing) {
    const ClewRankChoices *own = &listing->run->ranks[listing->rank];
    guint32 n_transfers = 0;
    for (guint i = 0; i < own->choices->len; i++) {
        listing->choice = clew_run_choice(listing->run, listing->rank, i);
        listing->first = listing->options->len;
        for (; n_transfers < own->transfers->len; n_transfers++) {
            const ClewTransfer *transfer =
                clew_run_transfer(listing->run, listing->rank, n_transfers);
            if (transfer->start >= item_of(listing->choice))
                break;
            if (transfer->kind == CLEW_TRANSFER_PROBE)
                g_hash_table_add(listing->seen, GUINT_TO_POINTER(transfer->message));
        }
        if (listing->choice->transfer == CLEW_NONE)
            add_polls(listing);
        else
            add_messages(listing, listing->choice->taken);
    }
}

static gboolean can_complete(const ClewRun *run, const ClewFuture *future, guint32 rank,
                             guint32 number) {
    const ClewTransfer *transfer =
        number == CLEW_NONE ? NULL : clew_run_transfer(run, rank, number);
    return transfer && transfer->end != CLEW_NONE &&
           (transfer->kind == CLEW_TRANSFER_OTHER || transfer->message != CLEW_NONE) &&
           !clew_future_holds_up(future, rank, transfer);
}

static gboolean is_independent(const ClewRun *run, const ClewFuture *future,
                               const ClewOption *option) {
    if (option->kind == CLEW_OPTION_NOTHING)
        return TRUE;
    if (option->kind == CLEW_OPTION_MESSAGE)
        return !clew_future_has_event(future, option->subject);
    if (option->kind != CLEW_OPTION_ALL)
        return can_complete(run, future, option->rank, option->subject);
    const guint32 *offered = clew_option_offered(run, option);
    for (guint32 i = 0; i < clew_run_arguments(run, option->call)->n_offers; i++)
        if (!can_complete(run, future, option->rank, offered[i]))
            return FALSE;
    return TRUE;
}

static guint32 seen_at(const ClewRun *run, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    return choice->transfer == CLEW_NONE
               ? item_of(choice)
               : clew_run_transfer(run, option->rank, choice->transfer)->end;
}

static int compare_sights(gconstpointer a, gconstpointer b, gpointer run) {
    return CLEW_COMPARE(seen_at(run, a), seen_at(run, b));
}

static int compare_choices(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewOption *)a)->choice, ((const ClewOption *)b)->choice);
}

/* From the last choice to the first, so that one growing future serves them all. */
static void keep_independent(const ClewRun *run, ClewFuture *future, GArray *own, GArray *kept) {
    g_autoptr(GArray) independent = g_array_new(FALSE, FALSE, sizeof(ClewOption));
    g_array_sort_with_data(own, compare_sights, (gpointer)run);
    clew_future_empty(future);
    for (guint i = own->len; i-- > 0;) {
        ClewOption *option = &g_array_index(own, ClewOption, i);
        clew_future_add_sequel(future, option->rank,
                               clew_run_choice(run, option->rank, option->choice));
        if (!is_independent(run, future, option))
            option->call = CLEW_NONE;
    }
    for (guint i = 0; i < own->len; i++)
        if (g_array_index(own, ClewOption, i).call != CLEW_NONE)
            g_array_append_val(independent, g_array_index(own, ClewOption, i));
    g_array_sort(independent, compare_choices);
    g_array_append_vals(kept, independent->data, independent->len);
}

GArray *clew_list_options(const ClewRun *run, ClewFuture *future) {
    GArray *options = g_array_new(FALSE, FALSE, sizeof(ClewOption));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    clew_run_rewind_lanes(run);
    for (guint32 rank = 0; rank < run->history->n_procs; rank++) {
        g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(ClewOption));
        list_rank(&(Listing){run, own, .rank = rank, .seen = seen});
        if (own->len > 0)
            keep_independent(run, future, own, options);
    }
    return options;
}

/* A receive that was posted earlier and is still without a message would come first, either for the
 * option's message or for one that this may not overtake. */
static gboolean is_claimed(const ClewRun *run, const ClewFuture *future, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    guint32 sender = clew_history_pid(run->history, option->subject);
    for (guint32 i = 0; i < run->ranks[option->rank].transfers->len; i++) {
        const ClewTransfer *earlier = clew_run_transfer(run, option->rank, i);
        if (earlier->start >= item_of(choice))
            break;
        gboolean has_message = earlier->message != CLEW_NONE;
        if (earlier->kind != CLEW_TRANSFER_RECEIVE || earlier->end < item_of(choice) ||
            (has_message && !clew_future_holds_up(future, option->rank, earlier)))
            continue;
        if (clew_run_admits(run, earlier->call, option->subject) ||
            (has_message && clew_history_pid(run->history, earlier->message) == sender &&
             clew_run_admits(run, option->call, earlier->message)))
            return TRUE;
    }
    return FALSE;
}

gboolean clew_option_is_possible(const ClewRun *run, ClewFuture *future, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    clew_future_set(future, option->rank, choice);
    return clew_future_start(future, option->rank) >= item_of(choice) &&
           is_independent(run, future, option) &&
           (option->kind != CLEW_OPTION_MESSAGE || !is_claimed(run, future, option));
}
