/* Collectives whose members differ: in their group, their sources, or how they give a size. */
#include "scenario.h"

static int bug;
static int out[64];
static int in[64];

/* Between the even and the odd ranks. */
static MPI_Comm make_bridge(void) {
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm_split(WORLD, rank % 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, 1 - rank % 2, 0, &bridge);
    return bridge;
}

static void between_groups(void) {
    MPI_Comm bridge = make_bridge();
    int sent = 1 + rank % 2;
    int expected = 2 - rank % 2;
    int root = rank == 2 ? MPI_ROOT : rank == 0 ? MPI_PROC_NULL : 1;
    int places[] = {0, 8};
    MPI_Request request;
    clew_event("before", CLEW_INT("rank", rank));
    MPI_Allgather(out, sent, MPI_INT, in, expected, MPI_INT, bridge);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, root, bridge);
    MPI_Bcast(out, 3, MPI_INT, root, bridge);
    MPI_Gatherv(out, 2, MPI_INT, in, (int[]){2, 2}, places, MPI_INT, root, bridge);
    MPI_Scatterv(out, (int[]){2, 2}, places, MPI_INT, in, 2, MPI_INT, root, bridge);
    MPI_Allgatherv(out, sent, MPI_INT, in, (int[]){expected, expected}, places, MPI_INT, bridge);
    MPI_Alltoallv(out, (int[]){sent, sent}, places, MPI_INT, in, (int[]){expected, expected},
                  places, MPI_INT, bridge);
    MPI_Ialltoall(out, sent, MPI_INT, in, expected, MPI_INT, bridge, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void in_place(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Scatterv(out, (int[]){2, 2, 2, 2}, (int[]){0, 2, 4, 6}, MPI_INT, rank ? in : MPI_IN_PLACE,
                 bug && rank == 1 ? 9 : 2, MPI_INT, 0, WORLD);
}

static void nameless_types(void) {
    int ones[] = {1, 1, 1, 1};
    int places[] = {0, 1, 2, 3};
    MPI_Datatype real;
    MPI_Datatype pair;
    MPI_Datatype empty;
    double given[8] = {0};
    double got[8];
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
    MPI_Type_contiguous(2, real, &pair);
    MPI_Type_commit(&pair);
    MPI_Type_create_struct(0, ones, &(MPI_Aint){0}, &real, &empty);
    MPI_Type_commit(&empty);
    MPI_Gatherv(given, 2, real, got, ones, places, pair, 0, WORLD);
    MPI_Scatterv(given, ones, places, pair, got, 2, real, 0, WORLD);
    MPI_Allgatherv(given, rank ? 1 : 2, rank ? pair : real, got, ones, places, pair, WORLD);
    MPI_Allgather(given, 2, real, got, 1, pair, WORLD);
    MPI_Bcast(out, rank ? 0 : 5, rank ? MPI_INT : empty, 0, WORLD);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"between-groups", between_groups},
        {"in-place", in_place},
        {"nameless-types", nameless_types},
        {0},
    };
    bug = argc > 2;
    return run_scenario(scenarios, argc, argv);
}
