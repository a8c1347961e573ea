/* Tells a run's program from its launcher and from its arguments. */
#pragma once

#include "history/history.h"

/* Without its folder. Returns NULL where it is not sure, since a guess might be a password. */
char *clew_find_program_name(const ClewHistory *history);
