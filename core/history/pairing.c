#include "history/pairing.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

static guint hash_channel(gconstpointer key) {
    const ClewChannel *channel = key;
    guint64 ends = (guint64)channel->source << 32 | channel->destination;
    return (guint)clew_hash_mix(clew_hash_mix(ends, channel->comm), channel->tag);
}

static gboolean equal_channels(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewChannel)) == 0;
}

GHashTable *clew_channel_set_new_full(GDestroyNotify free_member) {
    return g_hash_table_new_full(hash_channel, equal_channels, free_member, NULL);
}

GHashTable *clew_channel_set_new(void) {
    return clew_channel_set_new_full(g_free);
}

gboolean clew_channel_matches_any(GHashTable *patterns, ClewChannel exact) {
    for (int wild = 0; wild < 4 && g_hash_table_size(patterns) > 0; wild++) {
        ClewChannel pattern = {wild & 1 ? (guint32)CLEW_STREAM_ANY : exact.source,
                               exact.destination, wild & 2 ? (guint64)CLEW_STREAM_ANY : exact.tag,
                               exact.comm};
        if (g_hash_table_contains(patterns, &pattern))
            return TRUE;
    }
    return FALSE;
}

/* A row that waits for the other end, in a list that is linked by index. */
typedef struct {
    guint32 row;
    guint32 next;
} Waiter;

/* Of a channel: the sends or the receives that have not met the other kind yet. Of a process and a
 * communicator: how many collectives it has started there. */
typedef struct {
    ClewChannel channel;
    union {
        struct {
            guint32 oldest;
            guint32 newest;
        };
        GArray *groups; /* the communicator's, in order */
    };
    guint32 count;
    guint8 holds_sends;
    guint8 is_used;
} Entry;

/* It is looked into for every event, where GHashTable's calls through pointers cost a tenth of a
 * load. */
typedef struct {
    Entry *entries;
    gsize mask;
    gsize n_used;
} Table;

struct ClewPairing {
    ClewBuilder *builder;
    ClewHistory *history;
    Table queues;
    Table members;
    GHashTable *groups_by_comm;
    Waiter *waiters;
    guint32 n_waiters; /* that have ever been in use, and that there is room for */
    guint32 room;
    guint32 free_waiter;
};

static Table new_table(gsize capacity) {
    return (Table){g_new0(Entry, capacity), capacity - 1};
}

static inline Entry *find_place(const Table *table, const ClewChannel *key) {
    guint64 ends = (guint64)key->source << 32 | key->destination;
    guint64 hash = (ends ^ (key->tag * 0xff51afd7ed558ccdU + key->comm * 0xc4ceb9fe1a85ec53U)) *
                   0x9e3779b97f4a7c15U;
    for (gsize i = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U >> 24;; i++) {
        Entry *entry = &table->entries[i & table->mask];
        const ClewChannel *own = &entry->channel;
        if (!entry->is_used ||
            (own->source == key->source && own->destination == key->destination &&
             own->tag == key->tag && own->comm == key->comm))
            return entry;
    }
}

/* Queues that have run empty are left behind, since some programs never use a tag twice. */
static void rebuild(Table *table) {
    gsize n_kept = 0;
    for (gsize i = 0; i <= table->mask; i++)
        n_kept += table->entries[i].count > 0;
    Table fresh = new_table((table->mask + 1) << (n_kept > table->mask / 4));
    for (gsize i = 0; i <= table->mask; i++)
        if (table->entries[i].count > 0)
            *find_place(&fresh, &table->entries[i].channel) = table->entries[i];
    fresh.n_used = n_kept;
    g_free(table->entries);
    *table = fresh;
}

/* Inlined, its wide reads of the key would wait for the caller's narrow writes on every look. */
G_NO_INLINE static Entry *add_entry(Table *table, const ClewChannel *key) {
    if (table->n_used > table->mask / 2)
        rebuild(table);
    Entry *entry = find_place(table, key);
    table->n_used++;
    *entry = (Entry){*key, .is_used = TRUE};
    return entry;
}

static inline Entry *entry_for(Table *table, const ClewChannel *key) {
    Entry *entry = find_place(table, key);
    return G_LIKELY(entry->is_used) ? entry : add_entry(table, key);
}

ClewPairing *clew_pairing_new(ClewBuilder *builder) {
    enum { FIRST_CAPACITY = 1024 };
    ClewPairing *pairing = g_new(ClewPairing, 1);
    *pairing = (ClewPairing){
        builder,
        clew_builder_peek(builder),
        new_table(FIRST_CAPACITY),
        new_table(FIRST_CAPACITY),
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref),
        .free_waiter = CLEW_NONE};
    return pairing;
}

void clew_pairing_free(ClewPairing *pairing) {
    g_free(pairing->queues.entries);
    g_free(pairing->members.entries);
    g_hash_table_unref(pairing->groups_by_comm);
    g_free(pairing->waiters);
    g_free(pairing);
}

static inline void enqueue(ClewPairing *pairing, Entry *queue, guint32 row) {
    guint32 index = pairing->free_waiter;
    if (index == CLEW_NONE)
        index = pairing->n_waiters++;
    else
        pairing->free_waiter = pairing->waiters[index].next;
    if (G_UNLIKELY(index == pairing->room)) {
        pairing->room += pairing->room / 2 + 1024;
        pairing->waiters = clew_renew_large(Waiter, pairing->waiters, pairing->room);
    }
    pairing->waiters[index].row = row;
    if (queue->count++ == 0)
        queue->oldest = index;
    else
        pairing->waiters[queue->newest].next = index;
    queue->newest = index;
}

static inline guint32 dequeue(ClewPairing *pairing, Entry *queue) {
    guint32 index = queue->oldest;
    Waiter *waiter = &pairing->waiters[index];
    queue->count--;
    queue->oldest = waiter->next;
    waiter->next = pairing->free_waiter;
    pairing->free_waiter = index;
    return waiter->row;
}

static inline void offer(ClewPairing *pairing, const ClewChannel *channel, guint32 row,
                         guint8 sends) {
    Entry *queue = entry_for(&pairing->queues, channel);
    if (queue->count == 0 || queue->holds_sends == sends) {
        queue->holds_sends = sends;
        enqueue(pairing, queue, row);
        return;
    }
    guint32 other = dequeue(pairing, queue);
    if (row != CLEW_NONE && other != CLEW_NONE) {
        pairing->history->link[row] = other;
        pairing->history->link[other] = row;
    }
}

void clew_pairing_send(ClewPairing *pairing, const ClewChannel *channel, guint32 row) {
    offer(pairing, channel, row, TRUE);
}

void clew_pairing_receive(ClewPairing *pairing, const ClewChannel *channel, guint32 row) {
    offer(pairing, channel, row, FALSE);
}

guint32 clew_pairing_next_group(ClewPairing *pairing, guint64 comm, guint32 pid) {
    Entry *member = entry_for(&pairing->members, &(ClewChannel){.source = pid, .comm = comm});
    if (member->count == 0 &&
        !(member->groups = g_hash_table_lookup(pairing->groups_by_comm, &comm))) {
        member->groups = clew_ids_new();
        g_hash_table_insert(pairing->groups_by_comm, g_memdup2(&comm, sizeof comm), member->groups);
    }
    if (member->count == member->groups->len)
        clew_ids_add(member->groups, clew_builder_new_group(pairing->builder));
    return clew_ids_get(member->groups, member->count++);
}
