/* The routines and source lines at an address, from DWARF. libdw's own searches need
 * .debug_aranges, which Clang leaves out, and go through a whole unit for each address. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct {
    Dwarf_Die routine;  /* its `addr` is NULL where there are only lines */
    const char *file;   /* or NULL */
    const char *folder; /* that `file` may be relative to, or NULL */
    guint32 line;       /* 0 if the code belongs to no one line */
} ClewScope;

typedef struct ClewScopes ClewScopes;

ClewScopes *clew_scopes_new(Dwarf *dwarf);
void clew_scopes_free(ClewScopes *scopes);

/* ClewScope: the routine that has an instruction, then those inlined into it. It may be empty. */
GArray *clew_scopes_at(ClewScopes *scopes, guint64 address);

/* The routine in whose source lies one that the compiler made up, such as for a parallel region. */
gboolean clew_scopes_find_host(ClewScopes *scopes, guint64 address, Dwarf_Die *made_up,
                               Dwarf_Die *host);
