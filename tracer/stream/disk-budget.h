/* How large a stream may grow, so that the program keeps room for its own files. */
#pragma once

#include "format/stream-format.h"

#include <sys/types.h>

typedef struct {
    off_t size;
    ClewStop stop; /* why it may be no larger */
} ClewAllowance;

/* Call this once the stream's file is made. */
void clew_budget_begin(int n_ranks);

/* The most that the stream may be now, if it has `size` bytes already. */
ClewAllowance clew_budget_allowance(off_t size);

/* Growing a file past this would be SIGXFSZ. */
off_t clew_file_size_limit(void);
