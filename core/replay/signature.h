/* What a replay compares of a call. */
#pragma once

#include "format/plan-format.h"
#include "history/details/arguments.h"

ClewSignature clew_sign_call(const ClewFunction *function, const ClewCallArguments *arguments);

/* "MPI_Send of 8 bytes to 3 with tag 1" */
void clew_append_call(GString *out, const char *name, const ClewSignature *signature);
