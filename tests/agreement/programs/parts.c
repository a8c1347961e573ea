/* Collectives whose parts differ from pair to pair. MPICH survives each mistake here. */
#include "twins.h"

static int out[32];
static int in[32];
static const int places[] = {0, 4, 8, 12};
static const int twos[] = {2, 2, 2, 2};
static const int byte_places[] = {0, 16, 32, 48};

static void rooted(void) {
    int rising[] = {1, 2, 3, 4};
    MPI_Datatype type = errs(2) ? MPI_FLOAT : MPI_INT;
    void *own = rank == 1 ? MPI_IN_PLACE : out;
    MPI_Gatherv(own, rank + 1, type, in, rising, places, MPI_INT, 1, fresh()); /* gatherv */
    int count = rank + 1 + errs(3);
    own = rank == 0 ? MPI_IN_PLACE : in;
    MPI_Scatterv(out, rising, places, MPI_INT, own, count, MPI_INT, 0, fresh()); /* scatterv */
}

static void among_all(void) {
    MPI_Datatype type = errs(3) ? MPI_FLOAT : MPI_INT;
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, in, twos, places, type, fresh()); /* allgatherv */

    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Datatype pairs[] = {pair, pair, pair, pair};
    MPI_Datatype types[] = {MPI_INT, errs(2) ? MPI_FLOAT : MPI_INT, MPI_INT, MPI_INT};
    const int ones[] = {1, 1, 1, 1};
    const int *at = byte_places;
    MPI_Alltoallw(out, ones, at, pairs, in, twos, at, types, fresh()); /* alltoallw */
    MPI_Type_free(&pair);

    const int bytes[] = {8, 8, 8, 8};
    MPI_Alltoallv(out, twos, places, MPI_INT, in, bytes, at, MPI_PACKED, fresh());

    const int shares[] = {2, 2, 2, errs(3) ? 3 : 2};
    MPI_Request wait;
    MPI_Ireduce_scatter(out, in, shares, MPI_INT, MPI_SUM, fresh(), &wait); /* reduce_scatter */
    MPI_Wait(&wait, MPI_STATUS_IGNORE);
}

/* Only the last two rounds are wrong, and they repeat a list. */
static void in_rounds(void) {
    MPI_Comm comm = fresh();
    MPI_Request wait;
    for (int round = 0; round < 5; round++) {
        const int gets[] = {2, 2, 2 + (errs(1) && round > 2), 2};
        const int *at = places;
        MPI_Ialltoallv(out, twos, at, MPI_INT, in, gets, at, MPI_INT, comm, &wait); /* rounds */
        MPI_Wait(&wait, MPI_STATUS_IGNORE);
    }
    const int gets[] = {2 + errs(2), 2, 2, 2};
    const int *at = places;
    MPI_Info none = MPI_INFO_NULL;
    MPI_Alltoallv_init(out, twos, at, MPI_INT, in, gets, at, MPI_INT, comm, none, &wait); /* init */
    for (int round = 0; round < 2; round++) {
        MPI_Start(&wait);
        MPI_Wait(&wait, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&wait);
}

static void between_groups(void) {
    MPI_Comm comm = fresh_between();
    const int rising[] = {1, 2, 3};
    const int gets[] = {rank + errs(2)};
    const int *sends = rank == 0 ? rising : twos;
    const int *wants = rank == 0 ? twos : gets;
    MPI_Alltoallv(out, sends, places, MPI_INT, in, wants, places, MPI_INT, comm); /* between */
    int root = rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Gatherv(out, 2, MPI_INT, in, twos, places, MPI_INT, root, comm);
    MPI_Allgatherv(out, rank ? rank : 2, MPI_INT, in, rank ? twos : rising, places, MPI_INT, comm);
    MPI_Reduce_scatter(out, in, rank ? rising : (int[]){6}, MPI_INT, MPI_SUM, comm);
    MPI_Datatype type = errs(0) ? MPI_UNSIGNED : MPI_INT;
    MPI_Reduce_scatter_block(out, in, rank ? 1 : 3, type, MPI_SUM, comm); /* block */
}

static MPI_Comm new_grid(int n, const int *dims, const int *periods) {
    MPI_Comm grid;
    MPI_Cart_create(WORLD, n, dims, periods, 0, &grid);
    return grid;
}

static void neighbourhoods(void) {
    const int *at = places;
    MPI_Comm line = new_grid(1, (int[]){4}, (int[]){0});
    const int sends[] = {rank == 0 ? 3 : 1, 2};
    const int gets[] = {2 + errs(2), rank == 3 ? 4 : 1};
    MPI_Neighbor_alltoallv(out, sends, at, MPI_INT, in, gets, at, MPI_INT, line); /* line */

    MPI_Comm torus = new_grid(2, (int[]){4, 1}, (int[]){1, 1});
    MPI_Datatype type = errs(1) ? MPI_FLOAT : MPI_INT;
    MPI_Neighbor_allgatherv(out, 2, type, in, twos, at, MPI_INT, torus); /* torus */

    MPI_Comm ring;
    const int *none = MPI_UNWEIGHTED;
    MPI_Dist_graph_create_adjacent(WORLD, 2, (int[]){left, left}, none, 2, (int[]){right, right},
                                   none, MPI_INFO_NULL, 0, &ring);
    const int twice[] = {2, 2 + errs(3)};
    MPI_Neighbor_alltoallv(out, twos, at, MPI_INT, in, twice, at, MPI_INT, ring); /* ring */
}

/* Both neighbours are one rank, and what goes down comes from above. Not every MPI pairs them so,
 * and the program only prepares this. */
static void narrow_grid(void) {
    MPI_Comm grid = new_grid(2, (int[]){2, 2}, (int[]){1, 1});
    const int sends[] = {1, 2, 3, 4};
    const int *gets = errs(1) ? sends : (int[]){2, 1, 4, 3};
    const int *at = places;
    MPI_Datatype t = MPI_INT;
    MPI_Info none = MPI_INFO_NULL;
    MPI_Request wait;
    MPI_Neighbor_alltoallv_init(out, sends, at, t, in, gets, at, t, grid, none, &wait); /* narrow */
    MPI_Request_free(&wait);
}

static void all(void) {
    rooted();
    among_all();
    in_rounds();
    between_groups();
    neighbourhoods();
    narrow_grid();
}

int main(int argc, char **argv) {
    return run_twin((const Scenario[]){{"all", all}, {0}}, argc, argv);
}
