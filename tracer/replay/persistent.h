/* Persistent requests. Their arguments are fixed, so where one start has to differ, an ordinary
 * request stands in until it completes. */
#pragma once

#include "messages.h"

/* `message` is NULL for a collective or a partitioned request. Returns `error`. */
int clew_keep_persistent(ClewTurn *turn, int error, const MPI_Request *request, const void *data,
                         const ClewMessage *message);

/* Around a call that MPI gets the requests in. */
typedef struct {
    MPI_Request *requests;
    struct ClewPersistent **replaced; /* by index, or NULL if none is */
    int n;
} ClewSwap;

ClewSwap clew_swap_in(MPI_Request *requests, int n);
void clew_swap_out(ClewSwap *swap);

void clew_note_completed(MPI_Request request);

/* Whether each is null or inactive. */
bool clew_are_idle(const MPI_Request *requests, int n);

static inline ClewAttempt clew_attempt_on(const MPI_Request *requests, int n) {
    return (ClewAttempt){{CLEW_SHAPE_REQUESTS, .size = requests && n > 0 ? n : 0},
                         .requests = requests};
}
