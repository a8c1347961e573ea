/* On 4 ranks: programs in which MPI holds a rank back from its phase mark, though nothing that
 * happens before the mark does. Each checks its data, which shows when the ranks are continued. */
#include "scenario.h"

#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to use a request

enum { N = 4, BIG = 1 << 18 }; /* too big to be sent before it is asked for */

static int out[N * BIG];
static int in[N * BIG];
static MPI_Request requests[3];

static int *fill(int seed) {
    for (int i = 0; i < N * BIG; i++)
        out[i] = seed + i;
    return out;
}

static void check(const int *data, int seed) {
    EXPECT(data[0] == seed && data[BIG / 2] == seed + BIG / 2 && data[BIG - 1] == seed + BIG - 1);
}

static void mark_on(int marker) {
    if (rank == marker)
        clew_phase("cut");
    fill(-1);
}

static void send_in_every_mode(void) {
    static char room[BIG * sizeof(int) + MPI_BSEND_OVERHEAD];
    MPI_Datatype sparse;
    MPI_Type_vector(BIG / 2, 2, 2, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    MPI_Send(fill(0), 1, sparse, 1, 0, WORLD);
    MPI_Ssend(fill(1), BIG, MPI_INT, 1, 0, WORLD);
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(fill(2), BIG, MPI_INT, 1, 0, WORLD);
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
    MPI_Issend(fill(3), BIG, MPI_INT, 1, 0, WORLD, requests);
    for (int done = 0; !done;)
        MPI_Test(requests, &done, MPI_STATUS_IGNORE);
    MPI_Ssend_init(out, 1, sparse, 1, 0, WORLD, requests);
    MPI_Type_free(&sparse);
    for (int seed = 4; seed < 6; seed++) {
        fill(seed);
        MPI_Start(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(requests);
    MPI_Sendrecv_replace(fill(6), BIG, MPI_INT, 1, 0, 2, 0, WORLD, MPI_STATUS_IGNORE);
    check(out, 7);
}

static void sends(void) {
    if (rank == 0)
        send_in_every_mode();
    for (int seed = 0; rank == 1 && seed < 7; seed++) {
        MPI_Recv(in, BIG, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        check(in, seed);
    }
    if (rank == 2)
        MPI_Send(fill(7), BIG, MPI_INT, 0, 0, WORLD);
    mark_on(0);
}

static MPI_Comm reversed_world(void) {
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    return comm;
}

/* The root is rank 0 of the world. */
static void from_root(void) {
    static const int counts[N] = {BIG, BIG, BIG, BIG};
    static const int places[N] = {3, 2, 1, 0};
    MPI_Comm comm = reversed_world();
    MPI_Comm half;
    MPI_Comm across;
    MPI_Comm_split(WORLD, rank / 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &across);
    MPI_Bcast(fill(rank), BIG, MPI_INT, N - 1, comm);
    check(out, 0);
    MPI_Scatter(fill(rank + 1), BIG, MPI_INT, in, BIG, MPI_INT, N - 1, comm);
    check(in, 1 + (N - 1 - rank) * BIG);
    MPI_Scatterv(fill(rank + 2), counts, places, MPI_INT, rank ? in : MPI_IN_PLACE, BIG, MPI_INT,
                 N - 1, comm);
    check(rank ? in : out, 2 + rank);
    MPI_Ibcast(fill(rank + 3), BIG, MPI_INT, 0, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    check(out, 3);
    MPI_Bcast(fill(rank + 4), BIG, MPI_INT,
              rank == 0   ? MPI_ROOT
              : rank == 1 ? MPI_PROC_NULL
                          : 0,
              across);
    check(out, rank == 1 ? 5 : 4);
    mark_on(3);
}

/* It does not commute. */
static void keep_first(void *first, void *second, int *n, MPI_Datatype *datatype) {
    (void)datatype;
    memcpy(second, first, (size_t)*n * sizeof(int));
}

static MPI_Op first_of_all(void) {
    MPI_Op op;
    MPI_Op_create(keep_first, 0, &op);
    return op;
}

static void to_root(void) {
    static const int counts[N] = {BIG, BIG, BIG, BIG};
    static const int places[N] = {3 * BIG, 2 * BIG, BIG, 0};
    MPI_Reduce(fill(rank), in, BIG, MPI_INT, first_of_all(), N - 1, reversed_world());
    if (rank == 0)
        check(in, N - 1);
    MPI_Gather(fill(rank), BIG, MPI_INT, in, BIG, MPI_INT, 0, WORLD);
    for (int i = 0; rank == 0 && i < N; i++)
        check(in + i * BIG, i);
    MPI_Gatherv(fill(rank), BIG, MPI_INT, in, counts, places, MPI_INT, 0, WORLD);
    for (int i = 0; rank == 0 && i < N; i++)
        check(in + places[i], i);
    MPI_Ireduce(fill(rank), in, BIG, MPI_INT, MPI_SUM, 0, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    EXPECT(rank != 0 || (in[0] == 6 && in[BIG - 1] == 6 + N * (BIG - 1)));
    mark_on(2);
}

static void scans(void) {
    MPI_Comm comm = reversed_world();
    MPI_Scan(MPI_IN_PLACE, fill(rank), BIG, MPI_INT, first_of_all(), comm);
    check(out, N - 1);
    MPI_Exscan(fill(rank), in, BIG, MPI_INT, MPI_SUM, comm);
    EXPECT(rank == N - 1 || *in == 6 - rank * (rank + 1) / 2);
    mark_on(2);
}

/* Rank 1 has rank 0's message before it sends what rank 0 waits for. */
static void sendrecv(void) {
    if (rank == 0)
        MPI_Sendrecv(fill(1), BIG, MPI_INT, 1, 0, in, BIG, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Recv(in, BIG, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    mark_on(1);
    if (rank == 1)
        MPI_Send(fill(0), BIG, MPI_INT, 0, 0, WORLD);
    if (rank < 2)
        check(in, rank);
}

/* The test cuts after rank 0's first Read, and after rank 3's first Write. */
static void waitall(void) {
    if (rank == 0) {
        MPI_Irecv(in, BIG, MPI_INT, 3, 0, WORLD, &requests[0]);
        MPI_Irecv(in + BIG, BIG, MPI_INT, 3, 1, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        check(in, 10);
        check(in + BIG, 11);
    } else if (rank == 3) {
        for (int i = 0; i < 2; i++)
            MPI_Send_init(fill(10) + i, BIG, MPI_INT, 0, i, WORLD, &requests[i]);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < 2; i++)
            MPI_Request_free(&requests[i]);
    }
}

/* Rank 0 comes last, and needs transfers that the others started before they halted. */
static void progress(void) {
    usleep(rank == 0 ? 100000 : 0);
    MPI_Iallreduce(fill(rank), in, BIG, MPI_INT, MPI_MAX, WORLD, &requests[0]);
    if (rank > 0)
        clew_event("started");
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    check(in, N - 1);
    mark_on(0);
}

/* An event lies before each call that the ranks make together. */
static void creation(void) {
    MPI_Comm comm;
    MPI_Win window;
    MPI_File file = MPI_FILE_NULL;
    clew_event("before");
    MPI_Comm_split(WORLD, rank / 2, 0, &comm);
    if (rank < 2) {
        clew_event("before");
        MPI_Win_create(in, sizeof *in, 1, MPI_INFO_NULL, comm, &window);
        clew_event("before");
        MPI_File_open(comm, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    }
    mark_on(0);
    if (rank < 2) {
        MPI_File_write_at_all(file, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
        MPI_File_close(&file);
        MPI_Win_free(&window);
    }
}

/* Rank 0's probe is before its mark and rank 2's after its last event; both receive later. */
static void probes(void) {
    if (rank % 2)
        MPI_Ssend(&rank, 1, MPI_INT, rank - 1, 0, WORLD);
    else
        MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    mark_on(0);
    if (rank % 2 == 0)
        MPI_Recv(in, 1, MPI_INT, rank + 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void neighbours(void) {
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    MPI_Neighbor_allgather(fill(rank), BIG, MPI_INT, in, BIG, MPI_INT, line);
    if (rank < N - 1)
        check(in + BIG, rank + 1);
    mark_on(0);
}

#if MPI_VERSION >= 4
/* Rank 0 gets through each only once another rank has got past an event of its own. */
static void stubborn(void) {
    MPI_Bcast_init(out, BIG, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    if (rank == 0)
        MPI_Psend_init(out, 1, BIG, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    if (rank == 1)
        MPI_Precv_init(in, 1, BIG, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    clew_event("before");
    MPI_Iscan(fill(0), in, BIG, MPI_INT, MPI_MAX, WORLD, &requests[2]);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    fill(rank + 5);
    MPI_Start(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    check(out, 5);
    if (rank < 2) {
        MPI_Start(&requests[1]);
        if (rank == 0)
            MPI_Pready(0, requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        check(rank ? in : out, 5);
        MPI_Request_free(&requests[1]);
    }
    mark_on(0);
    MPI_Request_free(&requests[0]);
}
#endif

/* In the recording rank 3 dawdles until the run is ended, so its trace lacks the broadcast. */
static void straggler(void) {
    MPI_Barrier(WORLD);
    if (rank == 3 && !getenv("CLEW_REPLAY"))
        pause();
    *in = rank + 7;
    MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    EXPECT(*in == 7);
    mark_on(0);
    if (rank == 0 && !getenv("CLEW_REPLAY"))
        MPI_Abort(WORLD, 3);
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"sends", sends},
        {"from-root", from_root},
        {"to-root", to_root},
        {"scans", scans},
        {"sendrecv", sendrecv},
        {"waitall", waitall},
        {"progress", progress},
        {"creation", creation},
        {"probes", probes},
        {"neighbours", neighbours},
        {"straggler", straggler},
#if MPI_VERSION >= 4
        {"stubborn", stubborn},
#endif
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
