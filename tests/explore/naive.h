/* Every order of a scripted program, by trying every interleaving of MPI's rules. */
#pragma once

#include <glib.h>

enum { NAIVE_RANKS = 4 };

/* A set of lines as programs/scripted.c logs them, or NULL if some order deadlocks. */
GHashTable *list_orders_naively(char *const *calls);
