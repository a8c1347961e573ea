/* Reads what the compiler wrappers left in the program and its libraries. Hold the lock. */
#pragma once

#include "format/settings-format.h"

#include <stdbool.h>

/* Those of the program, else those of the library that holds `function`, else zeros. */
ClewSettings clew_settings_find(const void *function);

bool clew_settings_exclude(const void *function);
