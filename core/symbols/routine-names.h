/* Turns the linker's name of a routine into the one in its source. */
#pragma once

#include "symbols/symbols.h"

#include <elfutils/libdw.h>

/* Sets the name and the signatures. `die` may be NULL. */
void clew_name_routine(ClewSymbol *symbol, const char *linker_name, Dwarf_Die *die);
