/* The rules for a buffer with its counts and datatypes. */
#pragma once

#include "rules/call.h"

/* Takes from the call the arguments that MPI ignores on this rank. */
void clew_drop_insignificant(ClewCheckedCall *call);

bool clew_check_data(ClewCheckedCall *call);
