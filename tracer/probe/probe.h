/* The MPI program behind `clew topology measure`. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { LATENCY, LATENCY_SPREAD, BANDWIDTH, BANDWIDTH_SPREAD, N_FIGURES };

typedef struct {
    char host[MPI_MAX_PROCESSOR_NAME];
    int node; /* the lowest rank that it shares memory with */
    int process_id;
    int n_cores;
    double time; /* seconds since 1970 */
} Rank;

/* Ends the run if there is no memory. */
void *allocate(size_t count, size_t size);

/* A barrier at which ranks sleep, to leave the cores to those that are measuring. */
void rest_until_all_arrive(void);

/* Both ranks call it, and both get the figures: medians, and the ranges of the middle halves. */
void measure_pair(int rank, int other, double figures[N_FIGURES]);

/* `figures` holds N_FIGURES for each pair of ranks, row by row. */
bool write_report(const char *path, int size, const Rank *ranks, const double *figures);
