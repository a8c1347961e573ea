/* Says which send each receive and probe needs. */
#include "formats/stream-doubts.h"
#include "replay/draft.h"

/* The probes of one channel, as far as no send has been found for them. */
typedef struct {
    ClewChannel channel;
    guint next;
    GArray *items;
} Probed;

typedef struct {
    ClewRankDraft *own;
    guint32 item;
} End;

static End end_of(ClewDraft *draft, ClewEvent event) {
    const ClewHistory *history = draft->plan->history;
    ClewRankDraft *own = clew_draft_rank(draft, clew_history_pid(history, event));
    return (End){own, clew_ids_get(own->plan.events, event - history->first[own->rank])};
}

static GHashTable *list_probes(ClewDraft *draft) {
    GHashTable *channels = clew_channel_set_new();
    for (guint32 rank = 0; rank < draft->plan->history->n_procs; rank++) {
        const GArray *probes = clew_draft_rank(draft, rank)->probes;
        for (guint i = 0; i < probes->len; i++) {
            const ClewProbe *probe = &g_array_index(probes, ClewProbe, i);
            Probed *probed = g_hash_table_lookup(channels, &probe->channel);
            if (!probed) {
                probed = g_new(Probed, 1);
                *probed = (Probed){probe->channel, 0, clew_ids_new()};
                g_hash_table_add(channels, probed);
            }
            clew_ids_add(probed->items, probe->item);
        }
    }
    return channels;
}

static guint64 code_of(const ClewHistory *history, ClewField field, ClewEvent event) {
    return (guint64)clew_column_code(clew_history_column(history, field), event);
}

/* A probe sees the first message of its channel that no earlier receive has taken. `taken_at` is
 * the item that started this one's receive. */
static void link_probes(ClewDraft *draft, GHashTable *channels, ClewEvent write, guint32 taken_at) {
    const ClewHistory *history = draft->plan->history;
    End sender = end_of(draft, write);
    ClewChannel channel = {sender.own->rank, (guint32)code_of(history, CLEW_FIELD_PEER, write),
                           code_of(history, CLEW_FIELD_TAG, write),
                           clew_history_get(history, CLEW_FIELD_COMM, write).string};
    Probed *probed = g_hash_table_lookup(channels, &channel);
    while (probed && probed->next < probed->items->len &&
           clew_ids_get(probed->items, probed->next) <= taken_at)
        clew_draft_add_need(
            draft, channel.destination,
            (ClewNeed){clew_ids_get(probed->items, probed->next++), channel.source, sender.item});
}

static guint32 other_item(const End *end) {
    return GPOINTER_TO_UINT(
               g_hash_table_lookup(end->own->partitioned, GUINT_TO_POINTER(end->item))) -
           1;
}

/* The parts are marked ready between the send's start and its wait, and cannot be buffered. */
static void link_partitioned(ClewDraft *draft, const End *sender, const End *receiver) {
    guint32 wait = other_item(sender);
    guint32 start = other_item(receiver);
    if (wait == CLEW_NONE || start == CLEW_NONE)
        return;
    guint32 ready = clew_plan_step_of_item(&sender->own->plan, wait)->first_item - 1;
    clew_draft_add_need(draft, receiver->own->rank,
                        (ClewNeed){receiver->item, sender->own->rank, ready});
    clew_draft_add_need(draft, sender->own->rank, (ClewNeed){wait, receiver->own->rank, start});
}

void clew_draft_link_messages(ClewDraft *draft) {
    const ClewHistory *history = draft->plan->history;
    g_autoptr(GHashTable) channels = list_probes(draft);
    for (ClewEvent write = 0; write < history->n_events; write++) {
        if (clew_history_type(history, write) != CLEW_WRITE)
            continue;
        ClewEvent read = clew_history_other_end(history, write);
        guint32 taken_at = CLEW_NONE;
        if (read < history->n_events) {
            End sender = end_of(draft, write);
            End receiver = end_of(draft, read);
            clew_draft_add_need(draft, receiver.own->rank,
                                (ClewNeed){receiver.item, sender.own->rank, sender.item, TRUE});
            link_partitioned(draft, &sender, &receiver);
            taken_at = clew_ids_get(receiver.own->origins, receiver.item);
        }
        if (g_hash_table_size(channels) > 0)
            link_probes(draft, channels, write, taken_at);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, channels);
    for (gpointer probed; g_hash_table_iter_next(&iterator, &probed, NULL);)
        g_array_unref(((Probed *)probed)->items);
}
