#include "history/order/pairing.h"

#include "base/containers/hash.h"
#include "base/memory.h"
#include "history/dropped.h"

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

/* A waiter with this bit, but for CLEW_NONE, stands for some dropped operations. */
#define DROPPED (1U << 31)

typedef struct {
    guint64 count;
    guint32 origin;
} DroppedRun;

/* Counts for every so many tags, of one side of a channel with any tag. */
typedef struct {
    ClewChannel route; /* its tag tells the side */
    GArray *strides;   /* ClewDroppedTurns */
} Route;

/* How many of those have taken their turns on one side of a channel. */
typedef struct {
    ClewChannel channel;
    guint64 counts[2];
} Skipped;

/* The instances of a communicator: those from its first turn on, and those after a gap. */
typedef struct {
    guint64 comm;
    GArray *first;
    GHashTable *later; /* each plus 1, by turn; or NULL */
} Groups;

/* Of a channel: the sends or the receives that have not met the other kind yet. Of a process and a
 * communicator: how many collectives it has started there. */
typedef struct {
    ClewChannel channel;
    union {
        struct {
            guint32 oldest;
            guint32 newest;
        };
        Groups *groups;
    };
    guint64 count;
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
    GArray *dropped_runs;
    GHashTable *routes; /* NULL until there is one */
    GHashTable *skipped;
};

static void free_groups(gpointer data) {
    Groups *groups = data;
    g_array_unref(groups->first);
    g_clear_pointer(&groups->later, g_hash_table_unref);
    g_free(groups);
}

static void free_route(gpointer route) {
    g_array_unref(((Route *)route)->strides);
    g_free(route);
}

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
    *pairing = (ClewPairing){builder,
                             clew_builder_peek(builder),
                             new_table(FIRST_CAPACITY),
                             new_table(FIRST_CAPACITY),
                             g_hash_table_new_full(g_int64_hash, g_int64_equal, free_groups, NULL),
                             .free_waiter = CLEW_NONE,
                             .dropped_runs = g_array_new(FALSE, FALSE, sizeof(DroppedRun)),
                             .skipped = clew_channel_set_new()};
    return pairing;
}

void clew_pairing_free(ClewPairing *pairing) {
    g_free(pairing->queues.entries);
    g_free(pairing->members.entries);
    g_hash_table_unref(pairing->groups_by_comm);
    g_free(pairing->waiters);
    g_array_unref(pairing->dropped_runs);
    g_clear_pointer(&pairing->routes, g_hash_table_unref);
    g_hash_table_unref(pairing->skipped);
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

/* NULL unless the waiter stands for dropped operations. */
static inline DroppedRun *find_run(const ClewPairing *pairing, guint32 row) {
    return G_UNLIKELY(row & DROPPED) && row != CLEW_NONE
               ? &g_array_index(pairing->dropped_runs, DroppedRun, row & ~DROPPED)
               : NULL;
}

static void sever(const ClewPairing *pairing, guint32 row) {
    if (row != CLEW_NONE)
        clew_ids_add(clew_history_edit_dropped(pairing->history)->severed, row);
}

static void skip(ClewPairing *pairing, const ClewChannel *channel, guint8 sends, DroppedRun own) {
    Entry *queue = entry_for(&pairing->queues, channel);
    while (own.count > 0 && queue->count > 0 && queue->holds_sends != sends) {
        guint32 row = pairing->waiters[queue->oldest].row;
        DroppedRun *other = find_run(pairing, row);
        guint64 n = other ? MIN(other->count, own.count) : 1;
        own.count -= n;
        if (!other)
            sever(pairing, row);
        if (!other || (other->count -= n) == 0)
            dequeue(pairing, queue);
    }
    if (own.count == 0)
        return;
    queue->holds_sends = sends;
    enqueue(pairing, queue, DROPPED | (g_array_append_val(pairing->dropped_runs, own)->len - 1));
}

static ClewChannel route_of(const ClewChannel *channel, guint8 sends) {
    return (ClewChannel){channel->source, channel->destination, sends, channel->comm};
}

/* A stride may cover any number of tags, so it is applied to each only once that is met. */
G_NO_INLINE static void apply_strides(ClewPairing *pairing, const ClewChannel *channel,
                                      guint8 sends) {
    ClewChannel key = route_of(channel, sends);
    const Route *route = g_hash_table_lookup(pairing->routes, &key);
    guint64 count = 0;
    for (guint i = 0; route && i < route->strides->len; i++)
        count += (guint64)clew_dropped_count(&g_array_index(route->strides, ClewDroppedTurns, i),
                                             (gint64)channel->tag);
    if (count == 0 || count > G_MAXINT64)
        return;
    Skipped *known = g_hash_table_lookup(pairing->skipped, channel);
    if (!known)
        g_hash_table_add(pairing->skipped, known = g_memdup2(&(Skipped){*channel}, sizeof *known));
    if (count > known->counts[sends])
        skip(pairing, channel, sends, (DroppedRun){count - known->counts[sends], CLEW_NONE});
    known->counts[sends] = MAX(known->counts[sends], count);
}

void clew_pairing_skip_messages(ClewPairing *pairing, const ClewChannel *channel, gboolean sends,
                                guint32 stride, gint64 count, guint32 origin) {
    if (stride == 0) {
        skip(pairing, channel, sends != FALSE, (DroppedRun){(guint64)count, origin});
        return;
    }
    Route fresh = {route_of(channel, sends != FALSE)};
    pairing->routes = pairing->routes ? pairing->routes : clew_channel_set_new_full(free_route);
    Route *route = g_hash_table_lookup(pairing->routes, &fresh);
    if (!route) {
        fresh.strides = g_array_new(FALSE, FALSE, sizeof(ClewDroppedTurns));
        g_hash_table_add(pairing->routes, route = g_memdup2(&fresh, sizeof fresh));
    }
    g_array_append_vals(
        route->strides,
        &(ClewDroppedTurns){.tag = (gint32)channel->tag, .stride = stride, .count = count}, 1);
}

/* Returns the row of the other side's oldest waiter, or DROPPED. */
static inline guint32 take_oldest(ClewPairing *pairing, Entry *queue) {
    DroppedRun *run = find_run(pairing, pairing->waiters[queue->oldest].row);
    if (G_LIKELY(!run))
        return dequeue(pairing, queue);
    if (--run->count == 0)
        dequeue(pairing, queue);
    return DROPPED;
}

static inline void offer(ClewPairing *pairing, const ClewChannel *channel, guint32 row,
                         guint8 sends) {
    if (G_UNLIKELY(pairing->routes))
        apply_strides(pairing, channel, sends);
    Entry *queue = entry_for(&pairing->queues, channel);
    if (queue->count == 0 || queue->holds_sends == sends) {
        queue->holds_sends = sends;
        enqueue(pairing, queue, row);
        return;
    }
    guint32 other = take_oldest(pairing, queue);
    if (G_UNLIKELY(other == DROPPED)) {
        sever(pairing, row);
    } else if (row != CLEW_NONE && other != CLEW_NONE) {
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

guint32 clew_pairing_meet_remote(ClewPairing *pairing, const ClewChannel *channel, gboolean sends) {
    if (pairing->routes) {
        apply_strides(pairing, channel, sends != FALSE);
        apply_strides(pairing, channel, !sends);
    }
    Entry *queue = entry_for(&pairing->queues, channel);
    guint32 row = queue->count == 0 || queue->holds_sends == (sends != FALSE)
                      ? CLEW_NONE
                      : take_oldest(pairing, queue);
    return row == DROPPED ? CLEW_NONE : row;
}

static inline Entry *find_member(ClewPairing *pairing, guint64 comm, guint32 pid) {
    Entry *member = entry_for(&pairing->members, &(ClewChannel){.source = pid, .comm = comm});
    if (member->count == 0 &&
        !(member->groups = g_hash_table_lookup(pairing->groups_by_comm, &comm))) {
        member->groups = g_memdup2(&(Groups){comm, clew_ids_new()}, sizeof(Groups));
        g_hash_table_add(pairing->groups_by_comm, member->groups);
    }
    return member;
}

G_NO_INLINE static guint32 add_group(ClewPairing *pairing, Groups *groups, guint64 turn) {
    guint32 known =
        groups->later ? GPOINTER_TO_UINT(g_hash_table_lookup(groups->later, GSIZE_TO_POINTER(turn)))
                      : 0;
    guint32 group = known ? known - 1 : clew_builder_new_group(pairing->builder);
    if (turn == groups->first->len) {
        clew_ids_add(groups->first, group);
    } else if (!known) {
        groups->later = groups->later ? groups->later : g_hash_table_new(NULL, NULL);
        g_hash_table_insert(groups->later, GSIZE_TO_POINTER(turn), GUINT_TO_POINTER(group + 1));
    }
    return group;
}

guint32 clew_pairing_next_group(ClewPairing *pairing, guint64 comm, guint32 pid) {
    Entry *member = find_member(pairing, comm, pid);
    guint64 turn = member->count++;
    return turn < member->groups->first->len ? clew_ids_get(member->groups->first, turn)
                                             : add_group(pairing, member->groups, turn);
}

void clew_pairing_skip_collectives(ClewPairing *pairing, guint64 comm, guint32 pid, guint64 count) {
    Entry *member = find_member(pairing, comm, pid);
    ClewSkippedTurns own = {comm, pid, member->count, member->count + count};
    member->count += count;
    g_array_append_val(clew_history_edit_dropped(pairing->history)->skipped, own);
}

static void list_instance_turns(const ClewPairing *pairing, GArray *turns) {
    GHashTableIter comms;
    g_array_set_size(turns, pairing->builder->n_groups);
    g_hash_table_iter_init(&comms, pairing->groups_by_comm);
    for (gpointer key; g_hash_table_iter_next(&comms, &key, NULL);) {
        const Groups *groups = key;
        GHashTableIter later;
        for (guint turn = 0; turn < groups->first->len; turn++)
            g_array_index(turns, ClewInstanceTurn, clew_ids_get(groups->first, turn)) =
                (ClewInstanceTurn){groups->comm, turn};
        if (!groups->later)
            continue;
        g_hash_table_iter_init(&later, groups->later);
        for (gpointer turn, group; g_hash_table_iter_next(&later, &turn, &group);)
            g_array_index(turns, ClewInstanceTurn, GPOINTER_TO_UINT(group) - 1) =
                (ClewInstanceTurn){groups->comm, GPOINTER_TO_SIZE(turn)};
    }
}

/* That may add entries, so the channels are listed first. */
static void apply_last_strides(ClewPairing *pairing) {
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (gsize i = 0; pairing->routes && i <= pairing->queues.mask; i++)
        if (pairing->queues.entries[i].count > 0)
            g_array_append_val(waiting, pairing->queues.entries[i]);
    for (guint i = 0; i < waiting->len; i++)
        for (guint8 sends = 0; sends < 2; sends++)
            apply_strides(pairing, &g_array_index(waiting, Entry, i).channel, sends);
}

static void count_unread(const ClewPairing *pairing, const Entry *queue, GArray *turns) {
    for (guint64 i = 0, at = queue->oldest; queue->holds_sends && i < queue->count;
         i++, at = pairing->waiters[at].next) {
        const DroppedRun *run = find_run(pairing, pairing->waiters[at].row);
        if (run && run->origin != CLEW_NONE)
            g_array_index(turns, ClewDroppedTurns, run->origin).n_unread = run->count;
    }
}

static int compare_skipped(gconstpointer one, gconstpointer other) {
    const ClewSkippedTurns *a = one;
    const ClewSkippedTurns *b = other;
    return a->lane != b->lane ? CLEW_COMPARE(a->lane, b->lane)
           : a->pid != b->pid ? CLEW_COMPARE(a->pid, b->pid)
                              : CLEW_COMPARE(a->first, b->first);
}

void clew_pairing_finish(ClewPairing *pairing) {
    const ClewDropped *dropped = pairing->history->dropped;
    if (!dropped)
        return;
    apply_last_strides(pairing);
    for (gsize i = 0; i <= pairing->queues.mask; i++)
        count_unread(pairing, &pairing->queues.entries[i], dropped->turns);
    list_instance_turns(pairing, dropped->instance_turns);
    g_array_sort(dropped->skipped, compare_skipped);
    clew_ids_sort_unique(dropped->severed);
    for (guint i = 0; i < dropped->severed->len; i++)
        pairing->history->flags[clew_ids_get(dropped->severed, i)] |= CLEW_FLAG_UNCERTAIN;
}
