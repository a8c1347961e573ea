/* The types of variables, from DWARF. */
#pragma once

#include "symbols/variable.h"

#include <elfutils/libdw.h>

/* Of a variable or member. Its `addr` is NULL if there is none. */
Dwarf_Die clew_type_of(Dwarf_Die *die);

/* 0 unless it is fixed. */
guint64 clew_type_size(Dwarf_Die type);

/* The variable as seen from so many bytes into it. */
ClewVariable clew_describe_variable(Dwarf_Die *die, guint64 offset);
