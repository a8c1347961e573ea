/* What the programs of this folder share. `PROGRAM faulty|correct [SCENARIO]` runs one scenario, or
 * all that may share a run. Each has a window of its own, and knows which way it is run. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { N_CELLS = 64 };

typedef struct {
    const char *name;
    void (*run)(void);
    bool is_fatal; /* its fault may end the run, or hang it */
} Scenario;

static int rank;
static bool faulty;
static MPI_Win window;
static int *cells;

static inline void pass_token(int from, int to) {
    if (rank == from)
        MPI_Send(NULL, 0, MPI_INT, to, 0, WORLD);
    if (rank == to)
        MPI_Recv(NULL, 0, MPI_INT, from, 0, WORLD, IGNORE);
}

static inline int run_scenarios(int argc, char **argv, const Scenario *scenario) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    faulty = strcmp(argv[1], "faulty") == 0;
    for (; scenario->name; scenario++) {
        if (argc > 2 ? strcmp(argv[2], scenario->name) != 0 : faulty && scenario->is_fatal)
            continue;
        MPI_Win_allocate(N_CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, WORLD, &cells,
                         &window);
        memset(cells, 0, N_CELLS * sizeof *cells);
        MPI_Barrier(WORLD);
        scenario->run();
        MPI_Win_free(&window);
    }
    return MPI_Finalize();
}
