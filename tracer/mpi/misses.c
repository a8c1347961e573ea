#include "mpi/misses.h"

#include "mpi/call-records.h"

#include <endian.h>
#include <string.h>

enum { N_SLOTS = 2 * CLEW_MOST_DISTINCT_MISSES, N_LANES = 4 };

/* A slot of an earlier epoch is empty. */
typedef struct {
    uint64_t key;
    ClewMiss miss;
} Slot;

static Slot slots[N_SLOTS];

/* The miss records that have followed one leave. */
static struct {
    uint64_t n_leaves;
    uint64_t length;
} run;

static uint64_t epoch(void) {
    return clew_writer.epoch + clew_tracer.n_leaves;
}

/* The lanes do not wait for each other, which matters for thousands of requests. */
static uint64_t digest_of(const char *bytes, size_t size) {
    uint64_t digest = clew_hash_word(0, size);
    uint64_t lanes[N_LANES] = {1, 2, 3, 4};
    bool is_long = size >= sizeof lanes;
    for (uint64_t word; size >= sizeof lanes; size -= sizeof lanes) {
#pragma GCC unroll 4
        for (int i = 0; i < N_LANES; i++, bytes += sizeof word) {
            memcpy(&word, bytes, sizeof word);
            lanes[i] = clew_hash_word(lanes[i], word);
        }
    }
    for (int i = 0; is_long && i < N_LANES; i++)
        digest = clew_hash_word(digest, lanes[i]);
    for (uint32_t word; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        digest = clew_hash_word(digest, word);
    }
    return digest;
}

static bool is_run_full(void) {
    return run.n_leaves == clew_tracer.n_leaves && run.length >= CLEW_MOST_DISTINCT_MISSES;
}

static Slot *slot_of(uint64_t key) {
    Slot *slot = &slots[key % N_SLOTS];
    while (slot->miss.epoch == epoch() && slot->key != key)
        slot = slot + 1 < slots + N_SLOTS ? slot + 1 : slots;
    return slot;
}

static ClewMiss *latest_miss_at(uint32_t site) {
    static ClewTable by_site;
    return &clew_table_get(&by_site, site, &by_site)->latest_miss;
}

/* A loop whose arguments never repeat ends up in its site's latest record. */
static uint8_t *open_counter(const ClewPoll *poll) {
    const ClewMiss *miss = &slot_of(poll->key)->miss;
    if (miss->epoch != epoch() && is_run_full())
        miss = latest_miss_at(poll->site);
    return miss->epoch == epoch() ? miss->counter : NULL;
}

ClewPoll clew_begin_poll(ClewCaller *caller, const void *arguments, size_t size) {
    ClewPoll poll = {caller, digest_of(arguments, size)};
    if (!clew_lock())
        return poll;
    if (CLEW_RARELY(clew_thread.open))
        clew_end_abandoned_calls();
    poll.site = clew_site(caller);
    poll.key = clew_hash_word(poll.key, poll.site);
    poll.is_put_off = open_counter(&poll);
    clew_unlock();
    return poll;
}

bool clew_count_miss(const ClewPoll *poll) {
    if (!poll->is_put_off || !clew_lock())
        return false;
    uint8_t *counter = open_counter(poll);
    if (counter) {
        uint64_t count;
        memcpy(&count, counter, sizeof count);
        clew_put_fixed(counter, le64toh(count) + 1);
    }
    clew_unlock();
    return counter;
}

static void remember(const ClewPoll *poll, uint8_t *counter) {
    ClewMiss miss = {counter, epoch()};
    *latest_miss_at(poll->site) = miss;
    if (is_run_full())
        return;
    *slot_of(poll->key) = (Slot){poll->key, miss};
    run.length = run.n_leaves == clew_tracer.n_leaves ? run.length + 1 : 1;
    run.n_leaves = clew_tracer.n_leaves;
}

void clew_leave_with_miss(const ClewPoll *poll) {
    if (!clew_lock())
        return;
    uint8_t *counter = clew_begin_miss();
    if (counter) {
        clew_writer_finish(CLEW_RECORD_MISS, clew_put_fixed(counter, 1));
        remember(poll, counter);
    }
    clew_unlock();
}
