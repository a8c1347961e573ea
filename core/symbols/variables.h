/* Finds the variable at a place in a frame or in a module's data, from DWARF. Where that leaves a
 * doubt, it finds none. */
#pragma once

#include "symbols/variable.h"

#include <elfutils/libdwfl.h>

typedef struct ClewVariables ClewVariables;

/* The module has debugging information. */
ClewVariables *clew_variables_new(Dwfl_Module *module);
void clew_variables_free(ClewVariables *variables);

ClewVariable clew_variables_find_static(ClewVariables *variables, guint64 address);

/* `scopes` are those of the frame's call, as from clew_scopes_at(). */
ClewVariable clew_variables_find_local(ClewVariables *variables, GArray *scopes,
                                       const ClewStorage *storage);
