/* What a stream says about its process. */
#pragma once

#include <stdbool.h>

/* Makes the stream and its first records, or fails after a warning. */
bool clew_begin_stream(const char *bundle, int rank, int n_ranks);
