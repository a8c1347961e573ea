/* What the symbols and the debugging information of a program or library say about its code. */
#pragma once

#include "symbols/owners.h"
#include "symbols/source-paths.h"
#include "symbols/variable.h"

typedef struct {
    char *name;      /* as its author writes it: solve, Grid::swap, halo::exchange */
    char *signature; /* with the types that are known */
    char *declared;  /* of C++: the same with the source's own names for the types; else NULL */
    char *file;      /* of its definition; NULL without debugging information, as is `unit` */
    char *unit;      /* the source that the compiler was given */
    int line;
    gboolean is_fortran;
} ClewSymbol;

typedef struct ClewSymbols ClewSymbols;

/* Returns NULL if the file cannot be read, or has another build id than one that is given. */
ClewSymbols *clew_symbols_open(const char *path, const char *build_id);
/* The same for a copy of the file, or a link to it. The path that the process knew tells whose code
 * it is and where its debug file lies. */
ClewSymbols *clew_symbols_open_copy(const char *copy, const char *path, const char *build_id);
void clew_symbols_free(ClewSymbols *symbols);

gboolean clew_symbols_have_lines(ClewSymbols *symbols);

/* The frames of the call before a return address, outermost first: the routine, then those inlined
 * into it. Never empty. Their `caller` is unset. For an interrupted instruction, add 1. */
GArray *clew_symbols_frames(ClewSymbols *symbols, guint64 address); /* ClewStackFrame */

/* The same for a file that cannot be read: "libx.so+0x1234", with its owner. */
ClewStackFrame clew_frame_of_offset(const char *path, guint64 offset);

/* The whole path of the source of one of those frames, or NULL. */
char *clew_symbols_source(ClewSymbols *symbols, guint64 address, guint frame);

/* Adds the sources of the frames at a return address, unless `paths` is NULL. */
void clew_symbols_note_sources(ClewSymbols *symbols, guint64 address, const GArray *frames,
                               ClewSourcePaths *paths);

/* Adds every file that has code in it, by its name alone. */
void clew_symbols_list_sources(ClewSymbols *symbols, ClewSourcePaths *paths);

/* The routine that starts at an address. Returns FALSE if no symbol does. */
gboolean clew_symbols_find(ClewSymbols *symbols, guint64 address, ClewSymbol *symbol);
void clew_symbol_clear(ClewSymbol *symbol);

/* It is all zeros where the debugging information does not tell, or leaves a doubt. */
ClewVariable clew_symbols_variable(ClewSymbols *symbols, const ClewStorage *storage);

/* Where each routine starts, ascending, as guint64. */
GArray *clew_symbols_list(ClewSymbols *symbols);

/* The contents of a section, or NULL. */
GBytes *clew_symbols_read_section(ClewSymbols *symbols, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSymbols, clew_symbols_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSymbol, clew_symbol_clear)
