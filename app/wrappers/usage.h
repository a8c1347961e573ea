/* What the wrappers are called, and what they say of themselves. */
#pragma once

#include "instrumentation/config.h"

const char *clew_wrapper_name(ClewLanguage language);

/* Returns the exit status. */
int clew_wrapper_print_help(ClewLanguage language);
