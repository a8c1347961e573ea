/* Records an argument that all ranks of a collective call have to give alike. */
#pragma once

#include "format/agreement-format.h"
#include "mpi/annotations.h"

#include <stdbool.h>

/* After the call's entry, on the object of that number. Both take the lock. */
void clew_note_common(uint32_t object, ClewCommonArgument argument, const int64_t *values,
                      size_t n);
void clew_note_common_array(uint32_t object, ClewCommonArgument argument, const int *values, int n,
                            bool are_logical);
