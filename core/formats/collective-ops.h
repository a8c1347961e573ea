/* MPI's collective operations, by the names they have as `op`. */
#pragma once

#include <glib.h>

/* Operations are numbered as in OTF2. This returns NULL for a number that moves no user data. */
const char *clew_collective_op_name(guint number);

/* The number of a name in any letter case, or -1. */
int clew_collective_op_find(const char *name);

/* Whether its root is an M and the other members are Reads. `name` may be NULL. */
gboolean clew_collective_op_is_multicast(const char *name);
gboolean clew_collective_op_spreads(guint number); /* the same, by number */
gboolean clew_collective_op_has_root(guint number);
