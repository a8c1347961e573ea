/* The merged stacks for people to read. */
#pragma once

#include "stacks/merging.h"

/* Unless `shows_all`, long names, long sets of ranks and long lists of branches are cut short. */
char *clew_merged_stacks_text(const ClewMergedStacks *merged, gboolean shows_all);

/* A long name loses the arguments of its templates, and then its end. */
void clew_append_routine_briefly(GString *out, const char *name);
