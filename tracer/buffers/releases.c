/* A thread that frees takes no lock, and under MPI_THREAD_SINGLE there is none. It only glances at
 * the active buffers while they may be changing, which is safe because transfers are never given
 * back to the allocator. What it finds is checked again by whoever writes the record. */
#include "buffers/releases.h"

#include "buffers/active.h"
#include "buffers/records.h"
#include "mpi/calls.h"
#include "stacks/callers.h"

#include <errno.h>

#define GLANCES __attribute__((no_sanitize("thread")))
#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

/* Each takes microseconds to unwind. */
enum { MOST_RELEASES = 1 << 14, DEEPEST_TREE = 128 };

typedef struct {
    ClewRelease release;
    uintptr_t start;
    uintptr_t end;
    uint64_t n_entries; /* a buffer of a later call lies in memory that was handed out again */
    ClewUnwound stack;
} Release;

bool clew_has_release;
static bool is_taken; /* it guards the rest */
static Release latest;
static uint32_t n_releases;

GLANCES bool clew_may_hold_buffer(uintptr_t start) {
    const ClewInterval *outgoing = PEEK(clew_active_buffers[false]);
    const ClewInterval *incoming = PEEK(clew_active_buffers[true]);
    return (outgoing && PEEK(outgoing->highest) > start) ||
           (incoming && PEEK(incoming->highest) > start);
}

/* A buffer's first byte is surely its own. Its gaps may hold anything. */
GLANCES static bool seems_to_start_in(ClewInterval **link, uintptr_t start, uintptr_t end) {
    ClewInterval *interval = PEEK(*link);
    for (int depth = 0; interval && depth < DEEPEST_TREE; depth++) {
        uintptr_t low = PEEK(interval->buffer.low);
        if (low >= start && low < end)
            return true;
        interval = PEEK(interval->children[low < start]);
    }
    return false;
}

static bool write_release(ClewInterval *interval, void *top) {
    ClewSide *side = (ClewSide *)interval;
    if (side->is_released || interval->buffer.low < latest.start ||
        side->transfer->call > latest.n_entries)
        return false;
    side->is_released = true;
    uint8_t *out = clew_begin_misuse(CLEW_MISUSE_FREED, side, *(uint32_t *)top);
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE,
                           clew_put(clew_put(clew_put(out, latest.release), *(uint32_t *)top),
                                    clew_tracer.n_entries - latest.n_entries));
    return false;
}

CLEW_COLD void clew_record_release(void) {
    uint32_t top = clew_define_callers(&latest.stack);
    for (int i = 0; i < 2; i++)
        clew_intervals_find(clew_active_buffers[i], latest.start, latest.end, write_release, &top);
    __atomic_store_n(&clew_has_release, false, __ATOMIC_RELAXED);
    __atomic_store_n(&is_taken, false, __ATOMIC_RELEASE);
}

GLANCES CLEW_COLD static void take_down(const ClewCaller *caller, ClewRelease release,
                                        uintptr_t start, uintptr_t end) {
    if (!PEEK(clew_writer.next) || PEEK(n_releases) == MOST_RELEASES ||
        __atomic_exchange_n(&is_taken, true, __ATOMIC_ACQUIRE))
        return;
    int programs_errno = errno;
    n_releases++;
    latest.release = release;
    latest.start = start;
    latest.end = end;
    latest.n_entries = PEEK(clew_tracer.n_entries);
    clew_unwind(caller, CLEW_DEEPEST_STACK, &latest.stack);
    if ((clew_tracer.has_threads || clew_is_main_thread()) && clew_lock()) {
        clew_record_release();
        clew_unlock();
    } else {
        latest.stack.is_interpreted = false; /* Python's frames are each thread's own */
        __atomic_store_n(&clew_has_release, true, __ATOMIC_RELEASE);
    }
    errno = programs_errno;
}

void clew_note_release(const ClewCaller *caller, ClewRelease release, uintptr_t start,
                       size_t size) {
    if (CLEW_RARELY(seems_to_start_in(&clew_active_buffers[false], start, start + size) ||
                    seems_to_start_in(&clew_active_buffers[true], start, start + size)))
        take_down(caller, release, start, start + size);
}
