/* Builds and writes a list of parts, as format/agreement-format.h has it. Hold the lock from its
 * beginning to its end. */
#pragma once

#include "stream/table.h"

typedef struct {
    bool is_received;
    int edge;
    int first_peer;
    int n_peers;
    int64_t bytes; /* for each of them */
    uint32_t datatype;
} ClewParts;

void clew_begin_parts(int rank, bool are_peers_remote);
void clew_add_parts(ClewParts parts);

/* For an argument that MPI will refuse: the list is not written. */
void clew_spoil_parts(void);

/* Annotates the call that the thread entered last. `comm` is a number. */
void clew_finish_parts(uint32_t comm);
