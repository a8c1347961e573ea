/* The DWARF expressions that describe signal frames, realigned stacks and linkage tables. */
#pragma once

#include "unwinding/machine.h"

/* `expression` is the address of its length. `value` is on its stack at first, and gets the result.
 */
bool clew_evaluate(uintptr_t expression, const ClewRegisters *registers, uintptr_t *value);
