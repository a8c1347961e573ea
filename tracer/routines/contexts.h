/* A context is a thread, a phase within it, or a routine or construct within one of these or within
 * its caller. Each has a tally, which lies in the stream's file once there is one. Until then, as
 * in main() before MPI_Init, contexts wait in memory. */
#pragma once

#include "format/settings-format.h"
#include "mpi/calls.h"

/* What one thread knows of a routine, in whatever context. */
typedef struct {
    uint64_t n_returns;
    uint64_t elapsed;
    bool is_throttled;
} ClewRoutine;

typedef struct ClewContext {
    ClewContextKind kind;
    struct ClewContext *parent;
    union {
        ClewThread *thread; /* NULL once it has ended */
        char *phase;
        const void *function;
    };
    char *construct; /* a copy of its text, which a library takes along when it is unloaded */
    ClewRoutine *routine;
    ClewTally *tally; /* NULL unless routines are timed */
    uint32_t number;  /* from 1 */
    uint32_t depth;
    uint32_t n_open; /* its calls that are being timed, of which only the outermost counts */
    struct ClewContext *next;
} ClewContext;

/* These need the tracer's lock, whether or not there is a stream. */

/* `wanted` has its kind, parent, subject and routine. Returns NULL for lack of memory. */
ClewContext *clew_context_new(const ClewContext *wanted, bool has_tally);

/* Writes the contexts so far. Later ones are written as they are made. */
void clew_contexts_publish(ClewSettings settings);

/* These return whether there is a stream to write to. */
bool clew_context_write_entry(const ClewContext *context, uint64_t time, uint64_t memory,
                              uint64_t headroom);
bool clew_context_write_exit(const ClewContext *context, uint64_t time);
