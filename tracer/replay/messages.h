/* Sends and receives as the plan's items have them. All waiting yields, since time is no object. */
#pragma once

#include "turns.h"

/* The widest counts that this MPI takes. */
#if MPI_VERSION >= 4
#define CLEW_WIDE(call) PMPI_##call##_c
typedef MPI_Count ClewCount;
#else
#define CLEW_WIDE(call) PMPI_##call
typedef int ClewCount;
#endif

/* Takes the turn of a call that sends, receives, or both. Either message may be NULL. */
void clew_turn_take_messages(ClewTurn *turn, const ClewMessage *sent, const ClewMessage *wanted);

/* Replaces wildcards by what they matched in the trace. */
void clew_force_envelope(const ClewItem *item, int *source, int *tag);

/* Whether the item asks for a request other than the program's own. */
static inline bool clew_needs_stand_in(const ClewItem *item) {
    return item->treatment == CLEW_BUFFERED || item->treatment == CLEW_DIVERTED;
}

int clew_start_stand_in(const ClewItem *item, const void *data, const ClewMessage *message,
                        MPI_Request *request);

/* A request that is complete from the start. */
int clew_start_nothing(MPI_Request *request);

/* Sends a copy, and does not wait for it. */
int clew_send_copy(const void *data, const ClewMessage *message);

/* Takes over a request that nobody waits for, and the memory that it uses. */
void clew_leave_behind(MPI_Request request, void *memory);

/* Lets go of those that have completed. */
void clew_clear_left_behind(void);

/* For a blocking send whose item is CLEW_BUFFERED. */
int clew_send_buffered(ClewTurn *turn, const void *data, const ClewMessage *message);

/* Both halves of a blocking exchange, between which the rank may halt. */
int clew_exchange(ClewTurn *turn, const void *data, const ClewMessage *sent, void *room,
                  ClewMessage wanted, MPI_Status *status);
