/* A poll that follows a miss at the same site and with the same arguments, with nothing done in
 * between, is entered only once it succeeds. Until then it is counted in that miss. */
#pragma once

#include "mpi/calls.h"

typedef struct {
    ClewCaller *caller;
    uint64_t key; /* a digest of its site and arguments */
    uint32_t site;
    bool is_put_off; /* it has not been entered */
} ClewPoll;

/* Unless the poll is put off, enter it next. */
ClewPoll clew_begin_poll(ClewCaller *caller, const void *arguments, size_t size);

/* Returns whether it could add to the earlier miss. If not, the poll has to be entered and left. */
bool clew_count_miss(const ClewPoll *poll);
void clew_leave_with_miss(const ClewPoll *poll);
