/* The buffers of one operation, from its start to its completion. */
#pragma once

#include "buffers/intervals.h"
#include "stacks/unwind.h"

#include <mpi.h>

typedef struct ClewTransfer ClewTransfer;
typedef struct ClewVariableNote ClewVariableNote;

typedef struct ClewSide {
    ClewInterval interval; /* first, so that what the set of active buffers finds is a side */
    ClewTransfer *transfer;
    bool is_incoming;
    bool is_active;         /* it is in that set */
    bool is_released;       /* of an active one: its memory has been given up */
    ClewVariableNote *note; /* of a started one; see variables.h */
    /* Of one in a frame, else without a slot: that frame's return address; the outermost such slot
     * of its stack; and how many frames lie within it. */
    ClewStackWord frame;
    uintptr_t stack_end;
    uint32_t depth;
    uint32_t watch; /* its place among the latest such, until another takes that */
    const void *thread;
} ClewSide;

typedef struct {
    bool is_read;
    uint64_t digest;
} ClewDigest;

/* How much of the incoming buffer a completed operation has filled. */
typedef enum { CLEW_FILLS_ALL, CLEW_FILLS_BY_STATUS, CLEW_FILLS_UNKNOWN } ClewFilling;

struct ClewTransfer {
    ClewSide out; /* each holds a reference to its layout */
    ClewSide in;
    ClewFilling filling;
    bool is_in_place; /* what comes in may replace what goes out */
    bool is_started;
    bool is_memory; /* of a window, which other operations may use meanwhile */
    uint64_t call;  /* that started it, in the order of entries */
    uint32_t nth;   /* of that call's persistent requests */
    uint64_t place; /* tells that call's line and stack from others */
    uint64_t era;
    ClewDigest sent;

    /* Of one that has a request. */
    ClewTransfer *older; /* with the same handle */
    const MPI_Request *home;
    uint64_t serial;
    bool is_persistent;
    bool is_passed_over; /* a wait for its handle seemed to be for another */
    int n_partitions;    /* 0 unless it is partitioned */
    ClewDigest *partitions;
};

static inline ClewBuffer *clew_buffer_of(ClewSide *side) {
    return &side->interval.buffer;
}

/* All of these need the lock. */

/* Takes over a reference to each layout. */
void clew_init_transfer(ClewTransfer *transfer, const ClewBuffer *out, const ClewBuffer *in);
void clew_clear_transfer(ClewTransfer *transfer);

/* After the entry of the call that starts it: checks its buffers, and records what goes out. */
void clew_start_transfer(ClewTransfer *transfer, const ClewCaller *caller, uint32_t nth);

/* After the leave of the call that has made a window of the buffer. It makes the transfer, and
 * active. */
void clew_keep_memory(ClewTransfer *transfer, const ClewCaller *caller, ClewBuffer buffer);

/* Before a partition is marked ready. */
void clew_ready_partition(ClewTransfer *transfer, int partition);

/* After the leave of the call that completes it: records what came in, and whether what went out
 * has changed. It may let go of the lock for a while if no other thread can find the transfer. */
void clew_finish_transfer(ClewTransfer *transfer, const MPI_Status *status, bool may_unlock);
