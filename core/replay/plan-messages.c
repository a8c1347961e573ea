/* Says which send each receive and probe needs. */
#include "history/order/pairing.h"
#include "replay/plan-requests.h"

/* The probes or the sends of one channel. Those before `next` are dealt with. */
typedef struct {
    ClewChannel channel;
    guint next;
    GArray *ids;
} Lane;

typedef struct {
    ClewRankPlanner *own;
    guint32 item;
} End;

static End end_of(ClewPlanner *planner, ClewEvent event) {
    const ClewHistory *history = planner->plan->history;
    ClewRankPlanner *own = clew_planner_rank(planner, clew_history_pid(history, event));
    return (End){own, clew_ids_get(own->plan.events, event - history->first[own->rank])};
}

static ClewChannel channel_of(const ClewHistory *history, ClewEvent event) {
    guint32 own = clew_history_pid(history, event);
    guint32 peer = (guint32)clew_history_code(history, CLEW_FIELD_PEER, event);
    gboolean sends = clew_history_type(history, event) == CLEW_WRITE;
    return (ClewChannel){sends ? own : peer, sends ? peer : own,
                         (guint64)clew_history_code(history, CLEW_FIELD_TAG, event),
                         clew_history_quark(history, CLEW_FIELD_COMM, event)};
}

static Lane *open_lane(GHashTable *channels, ClewChannel channel) {
    Lane *lane = g_hash_table_lookup(channels, &channel);
    if (!lane) {
        lane = g_new(Lane, 1);
        *lane = (Lane){channel, 0, clew_ids_new()};
        g_hash_table_add(channels, lane);
    }
    return lane;
}

static void free_lanes(GHashTable *channels) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, channels);
    for (gpointer lane; g_hash_table_iter_next(&iterator, &lane, NULL);)
        g_array_unref(((Lane *)lane)->ids);
    g_hash_table_unref(channels);
}

static void add_probes(GHashTable *channels, const ClewRankPlanner *own) {
    for (guint i = 0; i < own->probes->len; i++) {
        const ClewProbe *probe = &g_array_index(own->probes, ClewProbe, i);
        ClewChannel channel = {(guint32)probe->source, own->rank, (guint64)probe->tag, probe->comm};
        clew_ids_add(open_lane(channels, channel)->ids, probe->item);
    }
}

/* A probe sees the first message of its channel that no earlier receive has taken. `taken_at` is
 * the item that started this one's receive. */
static void link_probes(ClewPlanner *planner, GHashTable *channels, ClewEvent write,
                        guint32 taken_at) {
    const ClewHistory *history = planner->plan->history;
    End sender = end_of(planner, write);
    ClewChannel channel = channel_of(history, write);
    Lane *probed = g_hash_table_lookup(channels, &channel);
    while (probed && probed->next < probed->ids->len &&
           clew_ids_get(probed->ids, probed->next) <= taken_at)
        clew_planner_add_need(
            planner, channel.destination,
            (ClewPlanNeed){clew_ids_get(probed->ids, probed->next++), channel.source, sender.item});
}

static guint32 other_item(const End *end) {
    return GPOINTER_TO_UINT(
               g_hash_table_lookup(end->own->partitioned, GUINT_TO_POINTER(end->item))) -
           1;
}

/* The parts are marked ready between the send's start and its wait, and cannot be buffered. */
static void link_partitioned(ClewPlanner *planner, const End *sender, const End *receiver) {
    guint32 wait = other_item(sender);
    guint32 start = other_item(receiver);
    if (wait == CLEW_NONE || start == CLEW_NONE)
        return;
    guint32 ready = clew_plan_step_of_item(&sender->own->plan, wait)->first_item - 1;
    clew_planner_add_need(planner, receiver->own->rank,
                          (ClewPlanNeed){receiver->item, sender->own->rank, ready});
    clew_planner_add_need(planner, sender->own->rank,
                          (ClewPlanNeed){wait, receiver->own->rank, start});
}

static gboolean is_uncertain(const ClewHistory *history, ClewEvent event, ClewType type) {
    return history->flags[event] & CLEW_FLAG_UNCERTAIN && clew_history_type(history, event) == type;
}

/* Where the pairing is in doubt, a Read needs every send of its channel that began before it ended.
 */
static void link_uncertain(ClewPlanner *planner) {
    const ClewHistory *history = planner->plan->history;
    GHashTable *channels = clew_channel_set_new();
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (is_uncertain(history, event, CLEW_WRITE))
            clew_ids_add(open_lane(channels, channel_of(history, event))->ids, event);
    for (ClewEvent read = 0; g_hash_table_size(channels) > 0 && read < history->n_events; read++) {
        if (!is_uncertain(history, read, CLEW_READ))
            continue;
        Lane *lane = open_lane(channels, channel_of(history, read));
        double end = clew_history_seconds(history, CLEW_FIELD_TIME, read) +
                     clew_history_seconds(history, CLEW_FIELD_DURATION, read);
        while (lane->next < lane->ids->len &&
               clew_history_seconds(history, CLEW_FIELD_TIME,
                                    clew_ids_get(lane->ids, lane->next)) <= end) {
            End sender = end_of(planner, clew_ids_get(lane->ids, lane->next++));
            End receiver = end_of(planner, read);
            clew_planner_add_need(planner, receiver.own->rank,
                                  (ClewPlanNeed){receiver.item, sender.own->rank, sender.item});
        }
    }
    free_lanes(channels);
}

void clew_planner_link_messages(ClewPlanner *planner) {
    const ClewHistory *history = planner->plan->history;
    GHashTable *channels = clew_channel_set_new();
    for (guint32 rank = 0; rank < history->n_procs; rank++)
        add_probes(channels, clew_planner_rank(planner, rank));
    for (ClewEvent write = 0; write < history->n_events; write++) {
        if (clew_history_type(history, write) != CLEW_WRITE)
            continue;
        ClewEvent read = clew_history_other_end(history, write);
        guint32 taken_at = CLEW_NONE;
        if (read < history->n_events) {
            End sender = end_of(planner, write);
            End receiver = end_of(planner, read);
            clew_planner_add_need(
                planner, receiver.own->rank,
                (ClewPlanNeed){receiver.item, sender.own->rank, sender.item, TRUE});
            link_partitioned(planner, &sender, &receiver);
            taken_at = clew_ids_get(receiver.own->plan.origins, receiver.item);
        }
        if (g_hash_table_size(channels) > 0)
            link_probes(planner, channels, write, taken_at);
    }
    free_lanes(channels);
    link_uncertain(planner);
}
