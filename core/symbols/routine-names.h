/* Turns the linker's name of a routine into the one in its source. */
#pragma once

#include "symbols/symbols.h"

#include <elfutils/libdw.h>

/* Sets the name and the signatures. `die` may be NULL. */
void clew_name_routine(ClewSymbol *symbol, const char *linker_name, Dwarf_Die *die);

/* The name alone, which is empty for a routine that the compiler made up and named after none. */
char *clew_name_symbol(const char *linker_name, gboolean may_be_fortran);
char *clew_name_entry(Dwarf_Die *die);

/* The entry that all copies of a routine share, inlined or not. */
Dwarf_Die clew_declaration_of(Dwarf_Die *die);

gboolean clew_entry_is_fortran(Dwarf_Die *die);

/* Whether it is the `main` that gfortran adds to call the program. */
gboolean clew_starts_fortran_program(Dwarf_Die *die);
