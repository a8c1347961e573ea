#include "history/pairing.h"

#include <string.h>

typedef struct {
    guint32 row;
    guint32 next;
} Waiter;

/* The sends or the receives of a channel that have not met the other kind yet. */
typedef struct {
    ClewChannel channel;
    guint32 oldest;
    guint32 newest;
    gboolean holds_sends;
} Queue;

/* How many collectives a process has started on a communicator. */
typedef struct {
    ClewChannel key;
    guint32 started;
    GArray *groups; /* the communicator's, in order */
} Member;

struct ClewPairing {
    ClewBuilder *builder;
    ClewArena arena;
    GHashTable *queues;
    GHashTable *members;
    GHashTable *groups_by_comm;
    GArray *waiters;
    guint32 free_waiter;
};

static guint hash_channel(gconstpointer key) {
    const ClewChannel *channel = key;
    guint64 ends = (guint64)channel->source << 32 | channel->destination;
    return (guint)clew_hash_mix(ends + channel->comm * 0x100000001b3U, channel->tag);
}

static gboolean equal_channels(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewChannel)) == 0;
}

ClewPairing *clew_pairing_new(ClewBuilder *builder) {
    ClewPairing *pairing = g_new0(ClewPairing, 1);
    pairing->builder = builder;
    pairing->queues = g_hash_table_new(hash_channel, equal_channels);
    pairing->members = g_hash_table_new(hash_channel, equal_channels);
    pairing->groups_by_comm =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref);
    pairing->waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));
    pairing->free_waiter = CLEW_NONE;
    return pairing;
}

void clew_pairing_free(ClewPairing *pairing) {
    g_hash_table_unref(pairing->queues);
    g_hash_table_unref(pairing->members);
    g_hash_table_unref(pairing->groups_by_comm);
    g_array_unref(pairing->waiters);
    clew_arena_clear(&pairing->arena);
    g_free(pairing);
}

static Waiter *waiter_at(ClewPairing *pairing, guint32 index) {
    return &g_array_index(pairing->waiters, Waiter, index);
}

static void enqueue(ClewPairing *pairing, Queue *queue, guint32 row) {
    guint32 index = pairing->free_waiter;
    if (index == CLEW_NONE) {
        index = pairing->waiters->len;
        g_array_set_size(pairing->waiters, index + 1);
    } else {
        pairing->free_waiter = waiter_at(pairing, index)->next;
    }
    *waiter_at(pairing, index) = (Waiter){row, CLEW_NONE};
    if (queue->oldest == CLEW_NONE)
        queue->oldest = index;
    else
        waiter_at(pairing, queue->newest)->next = index;
    queue->newest = index;
}

static guint32 dequeue(ClewPairing *pairing, Queue *queue) {
    guint32 index = queue->oldest;
    Waiter *waiter = waiter_at(pairing, index);
    queue->oldest = waiter->next;
    waiter->next = pairing->free_waiter;
    pairing->free_waiter = index;
    return waiter->row;
}

static void offer(ClewPairing *pairing, const ClewChannel *channel, guint32 row, gboolean sends) {
    Queue *queue = g_hash_table_lookup(pairing->queues, channel);
    if (!queue) {
        queue = clew_arena_new(&pairing->arena, Queue, 1);
        *queue = (Queue){.channel = *channel, .oldest = CLEW_NONE};
        g_hash_table_add(pairing->queues, queue);
    }
    if (queue->oldest == CLEW_NONE || queue->holds_sends == sends) {
        queue->holds_sends = sends;
        enqueue(pairing, queue, row);
        return;
    }
    guint32 other = dequeue(pairing, queue);
    if (row != CLEW_NONE && other != CLEW_NONE)
        clew_builder_link(pairing->builder, sends ? row : other, sends ? other : row);
}

void clew_pairing_send(ClewPairing *pairing, const ClewChannel *channel, guint32 row) {
    offer(pairing, channel, row, TRUE);
}

void clew_pairing_receive(ClewPairing *pairing, const ClewChannel *channel, guint32 row) {
    offer(pairing, channel, row, FALSE);
}

static Member *add_member(ClewPairing *pairing, const ClewChannel *key) {
    Member *member = clew_arena_new(&pairing->arena, Member, 1);
    *member = (Member){*key, 0, g_hash_table_lookup(pairing->groups_by_comm, &key->comm)};
    if (!member->groups) {
        member->groups = clew_ids_new();
        g_hash_table_insert(pairing->groups_by_comm, &member->key.comm, member->groups);
    }
    g_hash_table_add(pairing->members, member);
    return member;
}

guint32 clew_pairing_next_group(ClewPairing *pairing, guint64 comm, guint32 pid) {
    ClewChannel key = {.source = pid, .comm = comm};
    Member *member = g_hash_table_lookup(pairing->members, &key);
    if (!member)
        member = add_member(pairing, &key);
    if (member->started == member->groups->len)
        clew_ids_add(member->groups, clew_builder_new_group(pairing->builder));
    return clew_ids_get(member->groups, member->started++);
}
