/* Runs made-up MPI programs under a random scheduler, up to their end or to where they hang, and
 * writes an event table. Sends are eager, and collectives wait for all ranks. */
#pragma once

#include <glib.h>

enum { ANY = -1, LAST_SOURCE = -2, OUTSIDE_LOOP = -1 };

typedef struct {
    char type; /* W, R, C or P; or M for both ends of a broadcast from rank 0 */
    int peer;
    int tag;
    int bytes;
    const char *name; /* of a collective or marker */
    int line;
    int iteration;
    gboolean waits_with_next; /* a receive that is completed together with the next one */
    int exit_tag;             /* if not 0, a receive that gets it jumps past the loop */
} Call;

/* A GArray of Call for each rank. */
typedef GPtrArray Program;

typedef struct {
    gboolean has_sites;
    guint32 seed; /* of the scheduler */
} Setting;

/* `made` may be NULL; else it gets, for each rank, how many of its calls it came to. */
char *simulate(const Program *program, Setting setting, guint *made);
