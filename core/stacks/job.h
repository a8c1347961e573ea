/* Finds the ranks of a running job among this host's processes, through /proc. */
#pragma once

#include <glib.h>

typedef struct {
    guint32 rank;
    int pid;
    gboolean has_namesake; /* a younger MPI process has the same rank, and is left out */
} ClewJobRank;

/* ClewJobRank, ascending. Fails if there are none. */
GArray *clew_job_find_ranks(int launcher, GError **error);

/* A file of the process's folder, such as "environ". NULL if it cannot be read. */
char *clew_process_read(int pid, const char *name, gsize *size);

/* The text after "Key:" in its status, or an empty one. */
char *clew_process_status(int pid, const char *key);

/* Why the system refuses to let Clew attach to it, and what to do. */
char *clew_process_explain_refusal(int pid);
