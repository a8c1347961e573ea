/* Follows the routines of a program that was compiled with entry and exit hooks. */
#pragma once

#include <stdbool.h>

/* Call this once, when it is known whether the process has a stream. */
void clew_routines_begin(bool is_traced);

void clew_routines_change_phase(const char *name);
