#include "buffers/active.h"

#include "buffers/allocator.h"
#include "buffers/records.h"
#include "buffers/releases.h"
#include "buffers/settings.h"
#include "buffers/sharing.h"
#include "mpi/calls.h"

/* Columns of a matrix all lie within each other's bounds, so a buffer is held against only so many.
 */
enum { MOST_COMPARED = 128, N_WATCHED = 4 };

ClewInterval *clew_active_buffers[2];

/* The latest that lie in frames. Each is NULL or active. */
static ClewSide *watched[N_WATCHED];
static unsigned n_watched;

/* A stack's other words are frame pointers, which point into it. */
static bool is_return_address(const ClewKnownStack *stack, const ClewStackWord *word) {
    return word->value < (uintptr_t)stack->frame || word->value > (uintptr_t)stack->end[-1].slot;
}

/* A frame lies below its return address. One of a language binding is not the program's concern. */
static void find_frame(ClewSide *side, const ClewCaller *caller) {
    enum { LARGEST_STACK = 1 << 30 };
    uintptr_t address = clew_buffer_of(side)->low;
    if (address - (uintptr_t)caller->frame > LARGEST_STACK || !clew_buffer_settings.reads)
        return;
    const ClewKnownStack *stack = clew_stack_of(caller);
    if (!stack)
        return;
    int depth = stack->return_address == caller->return_address ? 0 : -1;
    for (const ClewStackWord *word = stack->words; word != stack->end; word++) {
        if (!is_return_address(stack, word))
            continue;
        if ((uintptr_t)word->slot < address) {
            depth += depth >= 0 || word->value == (uintptr_t)stack->return_address;
            continue;
        }
        if (depth >= 0) {
            side->frame = *word;
            side->stack_end = (uintptr_t)stack->end[-1].slot;
            side->depth = (uint32_t)depth;
            side->thread = &clew_thread;
            side->watch = n_watched++ % N_WATCHED;
            watched[side->watch] = side;
        }
        return;
    }
}

static inline void activate_side(ClewSide *side, const ClewCaller *caller) {
    if (!clew_buffer_of(side)->layout)
        return;
    ClewInterval **set = &clew_active_buffers[side->is_incoming];
    *set = clew_intervals_add(*set, &side->interval);
    side->is_active = true;
    side->is_released = false;
    clew_follow_modules();
    find_frame(side, caller);
}

/* The program may use a partition that has arrived, or is not yet ready. */
void clew_activate(ClewTransfer *transfer, const ClewCaller *caller) {
    if (transfer->n_partitions > 0)
        return;
    if (!transfer->is_in_place)
        activate_side(&transfer->out, caller);
    activate_side(&transfer->in, caller);
}

static void forget_frame(ClewSide *side) {
    side->frame.slot = NULL;
    if (watched[side->watch] != side)
        return;
    watched[side->watch] = NULL;
    n_watched -= side->watch == (n_watched - 1) % N_WATCHED;
}

static inline void deactivate_side(ClewSide *side) {
    if (!side->is_active)
        return;
    ClewInterval **set = &clew_active_buffers[side->is_incoming];
    *set = clew_intervals_remove(*set, &side->interval);
    side->is_active = false;
    if (side->frame.slot)
        forget_frame(side);
}

void clew_deactivate(ClewTransfer *transfer) {
    clew_collect_release();
    deactivate_side(&transfer->out);
    deactivate_side(&transfer->in);
}

CLEW_COLD static void write_returned(ClewSide *side) {
    uint8_t *out = clew_begin_misuse(CLEW_MISUSE_RETURNED, side, 0);
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE, clew_put(clew_put_call(out), side->depth));
    forget_frame(side);
}

/* From another stack, as a coroutine's, it cannot tell. */
static inline void check_frame(ClewSide *side, const ClewCaller *caller) {
    uintptr_t top = (uintptr_t)caller->frame;
    if (side->frame.slot && side->thread == &clew_thread && top <= side->stack_end &&
        (clew_buffer_of(side)->low < top || *side->frame.slot != side->frame.value))
        write_returned(side);
}

void clew_check_frames_of(ClewTransfer *transfer, const ClewCaller *caller) {
    check_frame(&transfer->out, caller);
    check_frame(&transfer->in, caller);
}

void clew_check_frames(const ClewCaller *caller) {
    clew_collect_release();
    for (int i = 0; i < N_WATCHED; i++)
        if (watched[i])
            check_frame(watched[i], caller);
}

/* `other` may be `side` itself. Returns whether they share a byte. */
CLEW_APART static bool check_pair(ClewSide *side, ClewSide *other) {
    ClewSharing sharing =
        clew_find_sharing(clew_buffer_of(side), other == side ? NULL : clew_buffer_of(other));
    uint8_t *out = sharing.is_shared && other->transfer->era == clew_era
                       ? clew_begin_misuse(CLEW_MISUSE_OVERLAP, side, other->transfer->place)
                       : NULL;
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE, clew_put(clew_put(clew_put_side(out, other),
                                                                 (uint64_t)sharing.before[0]),
                                                        (uint64_t)sharing.before[1]));
    return sharing.is_shared;
}

typedef struct {
    ClewSide *side;
    int n_compared;
} Search;

static bool visit(ClewInterval *interval, void *data) {
    Search *search = data;
    ClewSide *other = (ClewSide *)interval;
    return (!other->transfer->is_memory && check_pair(search->side, other)) ||
           ++search->n_compared == MOST_COMPARED;
}

static inline void check_against(ClewSide *side, ClewInterval *set) {
    const ClewBuffer *buffer = clew_buffer_of(side);
    if (set && buffer->layout && clew_intervals_may_meet(set, buffer->low, buffer->high))
        clew_intervals_find(set, buffer->low, buffer->high, visit, &(Search){side});
}

void clew_check_overlaps(ClewTransfer *transfer) {
    ClewSide *in = &transfer->in;
    const ClewBuffer *incoming = clew_buffer_of(in);
    const ClewBuffer *outgoing = clew_buffer_of(&transfer->out);
    if (transfer->n_partitions > 0)
        return;
    if (!transfer->is_in_place)
        check_against(&transfer->out, clew_active_buffers[true]);
    if (!incoming->layout)
        return;
    check_against(in, clew_active_buffers[false]);
    check_against(in, clew_active_buffers[true]);
    if (!clew_copies_are_ordered(incoming->layout, incoming->count))
        check_pair(in, in);
    if (!transfer->is_in_place && outgoing->layout && outgoing->low < incoming->high &&
        incoming->low < outgoing->high)
        check_pair(in, &transfer->out);
}
