/* Finds what a call means by the name that a trace gives it. */
#pragma once

#include "base/quark.h"
#include "format/functions.h"

/* For an unknown name, these give a function without one: it is only timed, and may wait for
 * anything. The second gives the blocking form of a collective such as "allreduce", in any case. */
const ClewFunction *clew_function_of_call(ClewQuark call);
const ClewFunction *clew_function_of_op(ClewQuark op);

#define CLEW_EXCLUSIVE_LOCK_OP "win_lock_exclusive"
#define CLEW_FILE_READ_OP "read"
#define CLEW_FILE_WRITE_OP "write"
