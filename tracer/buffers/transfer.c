#include "buffers/transfer.h"

#include "accesses/window-memory.h"
#include "buffers/active.h"
#include "buffers/address-space.h"
#include "buffers/reading.h"
#include "buffers/records.h"
#include "buffers/settings.h"
#include "buffers/variables.h"
#include "mpi/call-records.h"

#include <stdlib.h>

static inline void init_side(ClewSide *side, ClewTransfer *transfer, const ClewBuffer *buffer) {
    side->interval.buffer = *buffer;
    side->transfer = transfer;
    side->is_incoming = side == &transfer->in;
    side->is_active = false;
    side->frame.slot = NULL;
}

/* Field by field, since most of it is set before it is read. */
void clew_init_transfer(ClewTransfer *transfer, const ClewBuffer *out, const ClewBuffer *in) {
    init_side(&transfer->out, transfer, out);
    init_side(&transfer->in, transfer, in);
    transfer->filling = CLEW_FILLS_ALL;
    transfer->is_in_place = transfer->is_started = transfer->is_passed_over = false;
    transfer->is_memory = false;
    transfer->n_partitions = 0;
    transfer->partitions = NULL;
}

void clew_clear_transfer(ClewTransfer *transfer) {
    transfer->is_started = false;
    clew_layout_unref(clew_buffer_of(&transfer->out)->layout);
    clew_layout_unref(clew_buffer_of(&transfer->in)->layout);
    if (CLEW_RARELY(transfer->partitions))
        free(transfer->partitions);
}

static inline void check_reach(ClewSide *side) {
    ClewReach reach = clew_find_reach(clew_buffer_of(side), clew_buffer_of(side)->size);
    uint8_t *out = CLEW_RARELY(reach.access == CLEW_ACCESS_UNMAPPED)
                       ? clew_begin_misuse(CLEW_MISUSE_UNMAPPED, side, 0)
                       : NULL;
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE, clew_put(out, (uint64_t)reach.n_readable));
}

static inline ClewDigest record_data(ClewSide *side, int64_t size, bool may_unlock,
                                     uint64_t *overhead) {
    ClewReading reading = {clew_buffer_of(side), size,
                           clew_buffer_settings.has_values ? CLEW_WITH_VALUES : CLEW_WITH_COUNTS};
    bool is_read = size > 0 && clew_read_buffer(&reading, may_unlock, overhead);
    clew_write_data(side, is_read ? &reading.summary : NULL);
    return (ClewDigest){is_read, reading.summary.digest};
}

static ClewDigest take_digest(const ClewBuffer *buffer, bool may_unlock, uint64_t *overhead) {
    ClewReading reading = {buffer, buffer->size, CLEW_DIGEST_ONLY};
    bool is_read = clew_read_buffer(&reading, may_unlock, overhead);
    return (ClewDigest){is_read, reading.summary.digest};
}

static inline void mark_start(ClewTransfer *transfer, const ClewCaller *caller, uint32_t nth) {
    transfer->is_started = true;
    transfer->call = clew_thread.call;
    transfer->nth = nth;
    transfer->place = (uintptr_t)caller->return_address ^ (uintptr_t)caller->frame << 16;
    transfer->era = clew_era;
    transfer->sent.is_read = false;
}

void clew_keep_memory(ClewTransfer *transfer, const ClewCaller *caller, ClewBuffer buffer) {
    clew_init_transfer(transfer, &buffer, &(ClewBuffer){0});
    mark_start(transfer, caller, 0);
    transfer->is_memory = true;
    clew_note_variable(&transfer->out, caller);
    clew_activate(transfer, caller);
}

/* The time that this takes lies within the call, where it makes no partner wait. */
void clew_start_transfer(ClewTransfer *transfer, const ClewCaller *caller, uint32_t nth) {
    const ClewBuffer *out = clew_buffer_of(&transfer->out);
    mark_start(transfer, caller, nth);
    clew_note_buffer_in_window(&transfer->out);
    clew_note_buffer_in_window(&transfer->in);
    clew_check_overlaps(transfer);
    clew_note_variable(&transfer->out, caller);
    clew_note_variable(&transfer->in, caller);
    if (clew_buffer_of(&transfer->in)->layout)
        check_reach(&transfer->in);
    for (int i = 0; transfer->partitions && i < transfer->n_partitions; i++)
        transfer->partitions[i].is_read = false;
    if (!out->layout || transfer->n_partitions > 0)
        return;
    transfer->sent = record_data(&transfer->out, out->size, true, &(uint64_t){0});
    if (!transfer->sent.is_read)
        check_reach(&transfer->out);
}

static ClewBuffer partition_of(ClewTransfer *transfer, int partition) {
    const ClewBuffer *whole = clew_buffer_of(&transfer->out);
    int64_t count = whole->count / transfer->n_partitions;
    return clew_buffer(whole->base + (uintptr_t)(partition * count * whole->layout->extent), count,
                       whole->layout);
}

void clew_ready_partition(ClewTransfer *transfer, int partition) {
    if (!transfer->partitions || !transfer->is_started || partition < 0 ||
        partition >= transfer->n_partitions)
        return;
    ClewBuffer buffer = partition_of(transfer, partition);
    transfer->partitions[partition] = take_digest(&buffer, true, &(uint64_t){0});
}

static bool has_changed(const ClewBuffer *buffer, ClewDigest before, bool may_unlock) {
    ClewDigest now =
        before.is_read ? take_digest(buffer, may_unlock, &clew_thread.overhead) : before;
    return now.is_read && now.digest != before.digest;
}

/* A partitioned send has its data only now. */
CLEW_APART CLEW_FLAT static void check_outgoing(ClewTransfer *transfer, bool may_unlock) {
    const ClewBuffer *whole = clew_buffer_of(&transfer->out);
    bool is_changed = has_changed(whole, transfer->sent, may_unlock);
    for (int i = 0; transfer->partitions && i < transfer->n_partitions && !is_changed; i++) {
        ClewBuffer buffer = partition_of(transfer, i);
        is_changed = has_changed(&buffer, transfer->partitions[i], may_unlock);
    }
    if (transfer->n_partitions > 0)
        record_data(&transfer->out, whole->size, may_unlock, &clew_thread.overhead);
    uint8_t *out = is_changed ? clew_begin_misuse(CLEW_MISUSE_MODIFIED, &transfer->out, 0) : NULL;
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE, clew_put_call(out));
}

void clew_finish_transfer(ClewTransfer *transfer, const MPI_Status *status, bool may_unlock) {
    const ClewBuffer *in = clew_buffer_of(&transfer->in);
    transfer->is_started = false;
    if (clew_buffer_of(&transfer->out)->layout && !transfer->is_in_place &&
        (transfer->sent.is_read || transfer->n_partitions > 0))
        check_outgoing(transfer, may_unlock);
    if (!in->layout)
        return;
    MPI_Count size = transfer->filling == CLEW_FILLS_ALL ? in->size : 0;
    if (transfer->filling == CLEW_FILLS_BY_STATUS && status &&
        (!read_status(status, &size) || size == 0))
        return;
    if (CLEW_RARELY(transfer->in.note))
        clew_note_reach(&transfer->in, size);
    record_data(&transfer->in, size <= in->size ? size : 0, may_unlock, &clew_thread.overhead);
}
