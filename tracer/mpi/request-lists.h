/* Lists of requests. A long one is stored as its changes, so that a loop which completes one
 * request at a time does not write all the others again and again. Hold the lock. */
#pragma once

#include "mpi/calls.h"

typedef struct {
    const MPI_Request *requests;
    size_t n;
    size_t array; /* these two of a long list only */
    size_t n_changes;
} ClewRequestList;

/* `home` is where the program keeps the requests. The list has to be put before the next is made.
 */
ClewRequestList clew_request_list(const MPI_Request *requests, size_t n, const void *home);

static inline size_t clew_request_list_room(const ClewRequestList *list) {
    return (list->n > CLEW_LONGEST_PLAIN_LIST ? 3 + 2 * list->n_changes : 1 + list->n) *
           CLEW_NUMBER_BYTES;
}

uint8_t *clew_put_request_list(uint8_t *out, const ClewRequestList *list);
