/* The order that a program may rely on, and that makes no edge in its history. Much of it depends
 * on values that the trace lacks, so whatever a rank could have seen by then counts as seen. */
#include "check/one-sided/ordering.h"

#include "history/order/waits.h"

/* A flag or a counter is no larger. */
enum { LARGEST_FLAG = 16, MOST_OVERLAPS = 16, MOST_PAIRED = 16 };

/* The places of mailboxes are regions, or this for all of a rank's part. */
enum { ANYWHERE = -1 };

typedef struct {
    ClewSurvey *survey;
    const ClewHistory *history;
    ClewSignals *signals;
    GArray *edges;
} Listing;

static double entry_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_seconds(history, CLEW_FIELD_TIME, event);
}

static double exit_of(const ClewHistory *history, ClewEvent event) {
    return entry_of(history, event) + clew_history_seconds(history, CLEW_FIELD_DURATION, event);
}

static void add_edge(const Listing *listing, ClewEvent from, ClewEvent to) {
    const ClewHistory *history = listing->history;
    if (from != CLEW_NONE && to != CLEW_NONE &&
        clew_history_pid(history, from) != clew_history_pid(history, to))
        g_array_append_vals(listing->edges, &(ClewEdge){from, to}, 1);
}

/* The rank's first event that began after the time, or CLEW_NONE. */
static ClewEvent event_after_time(const ClewHistory *history, guint32 pid, double time) {
    ClewEvent low = history->first[pid];
    for (ClewEvent high = history->first[pid + 1]; low < high;) {
        ClewEvent middle = low + (high - low) / 2;
        if (entry_of(history, middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < history->first[pid + 1] ? low : CLEW_NONE;
}

/* A target may poll a flag with plain loads. */
static void note_write(const Listing *listing, const ClewAccess *access, const ClewRegion *region) {
    double time = entry_of(listing->history, access->source);
    clew_signals_give(listing->signals, (ClewMailbox){region->object, region->rank, ANYWHERE},
                      access->source, time);
    if (region->footprint.size > LARGEST_FLAG && access->mode == CLEW_ACCESS_WRITES)
        return;
    clew_signals_give(listing->signals, (ClewMailbox){region->object, region->rank, access->region},
                      access->source, time);
    add_edge(listing, access->source, event_after_time(listing->history, region->rank, time));
}

static void note_fetch(const Listing *listing, const ClewAccess *access, const ClewRegion *region) {
    const ClewHistory *history = listing->history;
    ClewEvent taker = MAX(access->end, access->source);
    double time =
        MAX(exit_of(history, taker), (double)clew_call_end(&history->calls, access->done) / 1e9);
    guint n;
    const ClewOverlap *overlaps =
        clew_region_overlaps(listing->survey->regions, access->region, &n);
    for (guint i = 0; i <= MIN(n, MOST_OVERLAPS); i++)
        clew_signals_take(
            listing->signals,
            (ClewMailbox){region->object, region->rank, i ? overlaps[i - 1].other : access->region},
            taker, time);
}

/* MPI may put a lock off until the call that completes an access. */
static void note_accesses(const Listing *listing) {
    const ClewHistory *history = listing->history;
    for (guint32 i = 0; i < listing->survey->accesses->len; i++) {
        const ClewAccess *access = clew_access_at(listing->survey, i);
        const ClewRegion *region = clew_region_at(listing->survey->regions, access->region);
        if (access->is_local || region->rank == CLEW_NONE)
            continue;
        if (access->mode >= CLEW_ACCESS_ACCUMULATES)
            note_write(listing, access, region);
        if (access->end == CLEW_NONE)
            continue;
        if (clew_step_of(listing->survey, access->source)->reads)
            note_fetch(listing, access, region);
        if (access->guard != CLEW_UNDER_NO_LOCK)
            clew_signal_holding(listing->signals,
                                (ClewLock){region->object, region->rank,
                                           access->guard == CLEW_UNDER_EXCLUSIVE_LOCK},
                                access->end, exit_of(history, access->end));
    }
}

/* A rank that syncs or locks its own part looks at what has arrived. In shared memory it may also
 * see, and set, flags without any remote access. */
static void note_look(const Listing *listing, ClewEvent event, guint32 pid) {
    const ClewHistory *history = listing->history;
    ClewEpochStep step = clew_step_of(listing->survey, event)->epoch;
    ClewQuark window = clew_history_quark(history, CLEW_FIELD_COMM, event);
    if (step != CLEW_EPOCH_SYNC &&
        (step < CLEW_EPOCH_LOCK || clew_history_integer(history, CLEW_FIELD_PEER, event) != pid))
        return;
    const ClewWindowPart *part = clew_window_part(listing->survey, window, pid);
    clew_signals_take(listing->signals, (ClewMailbox){window, pid, ANYWHERE}, event,
                      exit_of(history, event));
    if (step != CLEW_EPOCH_SYNC || !part || !(part->traits & CLEW_WINDOW_SHARED))
        return;
    ClewMailbox all = {window, CLEW_NONE, ANYWHERE};
    clew_signals_take(listing->signals, all, event, exit_of(history, event));
    clew_signals_give(listing->signals, all, event, entry_of(history, event));
}

static ClewEvent first_from(const Listing *listing, guint32 pid, ClewCall call) {
    ClewEvent event = clew_first_event_from(&listing->survey->moments, pid, call);
    return event < listing->history->first[pid + 1] ? event : CLEW_NONE;
}

static ClewEvent last_before(const Listing *listing, guint32 pid, ClewCall call) {
    ClewEvent next = clew_first_event_from(&listing->survey->moments, pid, call);
    return next > listing->history->first[pid] ? next - 1 : CLEW_NONE;
}

/* A probe follows the send, and the end of a synchronous send follows the posting of its receive.
 */
static void note_receive(const Listing *listing, ClewEvent receive, guint32 pid) {
    const ClewHistory *history = listing->history;
    ClewEvent send = clew_history_other_end(history, receive);
    ClewCall probe = clew_history_call(history, CLEW_DETAIL_PROBE, receive);
    if (send == CLEW_NONE)
        return;
    if (probe != CLEW_NONE && first_from(listing, pid, probe) != receive)
        add_edge(listing, send, first_from(listing, pid, probe));
    ClewCall sent = clew_history_call(history, CLEW_DETAIL_END_CALL, send);
    if (sent != CLEW_NONE && clew_history_has_trait(history, send, CLEW_TRAIT_SYNCHRONOUS))
        add_edge(listing, last_before(listing, pid, clew_history_start_call(history, receive)),
                 first_from(listing, clew_history_pid(history, send), sent + 1));
}

static ClewEvent find_hub(const Listing *listing, const ClewMeetingPart *parts, guint n) {
    const guint32 *logical = listing->history->logical;
    ClewEvent hub = CLEW_NONE;
    for (guint i = 0; i < n; i++) {
        ClewEvent before = last_before(listing, parts[i].pid, parts[i].start);
        if (before != CLEW_NONE && (hub == CLEW_NONE || logical[before] > logical[hub]))
            hub = before;
    }
    return hub;
}

/* The event before each part leads to the one after each other. Many ranks go by way of the latest
 * of the first, which orders that one event too much. */
static void note_meeting(const Listing *listing, const ClewMeetingPart *parts, guint n) {
    const ClewHistory *history = listing->history;
    ClewEvent hub = n > MOST_PAIRED ? find_hub(listing, parts, n) : CLEW_NONE;
    const ClewInstance *shared = hub == CLEW_NONE ? NULL : clew_history_instance(history, hub);
    for (guint i = 0; i < n; i++) {
        ClewEvent before = last_before(listing, parts[i].pid, parts[i].start);
        for (guint k = 0; n <= MOST_PAIRED && k < n; k++)
            add_edge(listing, before, first_from(listing, parts[k].pid, parts[k].end + 1));
        if (before != CLEW_NONE && (!shared || clew_history_instance(history, before) != shared))
            add_edge(listing, before, hub);
        add_edge(listing, hub, first_from(listing, parts[i].pid, parts[i].end + 1));
    }
}

static void note_meetings(const Listing *listing) {
    const GArray *all = listing->survey->meetings.by_instance;
    const ClewMeetingPart *parts = (const ClewMeetingPart *)all->data;
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && parts[end].instance == parts[first].instance)
            end++;
        note_meeting(listing, parts + first, end - first);
    }
}

GArray *clew_list_hidden_order(ClewSurvey *survey) {
    const ClewHistory *history = survey->history;
    g_autoptr(ClewSignals) signals = clew_signals_new();
    Listing listing = {survey, history, signals, g_array_new(FALSE, FALSE, sizeof(ClewEdge))};
    note_accesses(&listing);
    for (guint i = 0; i < survey->epochs->len; i++) {
        const ClewEpoch *epoch = &g_array_index(survey->epochs, ClewEpoch, i);
        if (!epoch->is_exposure && epoch->end != CLEW_NONE)
            clew_signal_unlock(signals, epoch->lock, epoch->end, entry_of(history, epoch->end));
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            if (clew_history_type(history, event) == CLEW_ONE_SIDED)
                note_look(&listing, event, pid);
            else if (clew_history_type(history, event) == CLEW_READ)
                note_receive(&listing, event, pid);
        }
    }
    note_meetings(&listing);
    clew_signals_list_edges(signals, history, listing.edges);
    return listing.edges;
}
