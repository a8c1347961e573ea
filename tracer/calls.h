/* Records the entry and the exit of a call. Every function does nothing while tracing is off. */
#pragma once

#include "stream-format.h"

#include <mpi.h>
#include <stdbool.h>

#define CLEW_WRAPPER __attribute__((visibility("default"))) int

typedef struct {
    ClewCallNumber number;
    const void *return_address;
} ClewCaller;

#define CLEW_CALLER(name) ((ClewCaller){CLEW_CALL_##name, __builtin_return_address(0)})

typedef struct {
    MPI_Comm comm;
    int peer;
    int tag;
    int count;
    MPI_Datatype datatype;
} ClewMessage;

/* Whether blocking calls should give up the processor while they wait. */
extern bool clew_yields;

void clew_start_tracing(void);
void clew_stop_tracing(void);

/* Returns whether tracing is on, and holds the lock if so. */
bool clew_lock(void);
void clew_unlock(void);

void clew_enter(ClewCaller caller, const ClewMessage *messages, int n_messages);
void clew_enter_with_requests(ClewCaller caller, const MPI_Request *requests, int n);
void clew_count_failed_poll(void);

/* These return `error`. `indexes` may be NULL for 0 to n - 1. */
int clew_leave(int error);
int clew_leave_with_request(int error, const MPI_Request *request);
int clew_leave_with_status(int error, const MPI_Status *status);
int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses);

/* Waits for a request without spinning, unless starting it failed with `error`. */
int clew_wait_yielding(int error, MPI_Request *request, MPI_Status *status);
