/* The three forms that a code object's table of lines has had. */
#pragma once

#include "python/objects.h"

/* The line of the instruction that starts at this byte, or 0 if it has none. */
int clew_python_line_at(int version, ClewPythonArray table, int first_line, int instruction);
