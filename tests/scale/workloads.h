/* Writes large, regular traces without running anything. */
#pragma once

#include <glib.h>

typedef enum {
    /* Each step sends to both neighbours on a ring, receives from both, and ends in an allreduce.
     */
    WORKLOAD_HALO,
    WORKLOAD_TOKEN,    /* one message goes round all ranks in each step */
    WORKLOAD_ALLTOALL, /* one in each step */
    WORKLOAD_FARM,     /* in each step, rank 0 takes a result from any rank and answers it, for each
                          worker */
    WORKLOAD_RING,     /* each step posts a receive from the left, sends to the right, and waits */
} WorkloadKind;

typedef struct {
    WorkloadKind kind;
    guint n_ranks;
    guint n_steps;
    /* These two are for a ring. Its bundle may begin with a wildcard receive that nothing matches.
     */
    gboolean tags_steps;
    gboolean has_open_receive;
    /* These are for a bundle. With the fault, the rank and step two thirds of the way along
     * have another reduction than the rest. */
    gboolean is_sealed; /* as `clew record` leaves it */
    gboolean has_fault;
    guint clock_error; /* nanoseconds by which the clocks of odd ranks are ahead */
} Workload;

typedef struct {
    char type; /* W, R or C */
    guint peer;
    guint tag;
    guint bytes;
    gboolean is_wildcard;
} Deed;

typedef void (*DeedFunc)(const Deed *deed, gpointer data);

/* Calls `func` for each of a rank's events. */
void workload_play(Workload workload, guint rank, DeedFunc func, gpointer data);
const char *workload_collective(Workload workload);

void workload_write_table(Workload workload, const char *path);

/* These make the folder. Each event of an archive is an enter, a record and a leave, and a
 * collective has two records. Its anchor is PATH/traces.otf2. Without steps it has only
 * definitions, of any number of ranks. */
void workload_write_bundle(Workload workload, const char *path);
void workload_write_archive(Workload workload, const char *path);
