/* The numbers that the trace has for windows and files. A file has no attributes to hold one. */
#pragma once

#include <stdint.h>

/* Both need the rank's lock. A handle that MPI gives out again gets the new number. */
void clew_number_object(uintptr_t handle, uint32_t number);

/* 0 if it has none. */
uint32_t clew_object_number(uintptr_t handle);
