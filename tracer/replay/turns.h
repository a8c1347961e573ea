/* Holds each call of the program against the next step of the plan. */
#pragma once

#include "mpi/calls.h"
#include "rank.h"

/* A call in progress. */
typedef struct {
    const char *name;
    const void *return_address;
    const ClewPlanStep *step; /* NULL if nothing is forced */
    bool is_nested;
} ClewTurn;

/* The call's arguments. The signature's ranks and tags are MPI's own. */
typedef struct {
    ClewSignature signature;
    const MPI_Comm *comm; /* or NULL */
    uintptr_t object;     /* a window or file, or 0 */
    MPI_Count count;      /* of a send or an access */
    MPI_Datatype datatype;
    const MPI_Request *requests;
} ClewAttempt;

/* Declares `turn` in a wrapper. */
#define CLEW_TURN(name)                                                                            \
    __attribute__((cleanup(clew_turn_end)))                                                        \
    ClewTurn turn = {name, __builtin_return_address(0), NULL, clew_turn_begin()}

void clew_turns_prepare(bool is_concurrent);

/* The earliest step that returned in the trace and has not been taken, or CLEW_NO_ITEM. */
uint32_t clew_turns_first_owed(void);

/* Whether no call is held against this step. */
bool clew_turns_pass_over(const ClewPlanStep *step);

/* For CLEW_TURN. The first returns whether this thread is within another call already. */
bool clew_turn_begin(void);
void clew_turn_end(ClewTurn *turn);

/* Each of these departs if the call does not fit, and halts if it lies beyond the cut. */
void clew_turn_take(ClewTurn *turn, const ClewAttempt *attempt);

/* For a call that reads a window or flushes one. Where the trace polls, it is let through. */
void clew_turn_look(ClewTurn *turn, const ClewAttempt *attempt);

/* Returns false if the poll is to miss. */
bool clew_turn_poll(ClewTurn *turn, const ClewAttempt *attempt);

/* A mark that the trace lacks is let through. */
void clew_turn_mark(ClewTurn *turn, const char *name);

/* Whether the trace has the call's results. */
static inline bool clew_turn_is_forced(const ClewTurn *turn) {
    return turn->step && !(turn->step->flags & (CLEW_STEP_FAILED | CLEW_STEP_UNFINISHED));
}

/* One of the step's items, or one that forces nothing. Halts first if the cut lies before it. */
const ClewItem *clew_turn_item(ClewTurn *turn, uint32_t i);

/* These note what the call has handed out, and return `error`. */
int clew_turn_keep(ClewTurn *turn, int error, const MPI_Request *request);
int clew_turn_keep_comm(ClewTurn *turn, int error, const MPI_Comm *made);

/* After a call that has made a window or file. */
void clew_turn_keep_object(const ClewTurn *turn, uintptr_t made);

/* The communicator's number in the trace, or 0 while no step has used it. */
uint32_t clew_comm_number(MPI_Comm comm);
