/* The handles that a program has without making them. Hold the lock. */
#pragma once

#include "rules/handles.h"

/* The datatypes, the reductions and the empty group. */
void clew_add_predefined_handles(void);

void clew_add_predefined_comms(void);

/* For the datatypes that MPI hands out on request, and that are never freed. */
ClewHandle *clew_add_predefined_datatype(uintptr_t key, uint32_t classes);

/* The record of a datatype that this MPI has beyond the standard's, or NULL if it is none. */
ClewHandle *clew_adopt_named_datatype(uintptr_t key);
