/* Collectives, windows, files and marks. It runs on 4 ranks. */
#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to use a request

static int in[64];
static int out[64];
static const int counts[] = {1, 2, 3, 4};
static const int ones[] = {1, 1, 1, 1};
static const int places[] = {0, 4, 8, 12};

/* What MPI ignores on a rank is passed as null there. */
static void blocking(void) {
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    int is_root = rank == 1;
    MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Barrier(WORLD);
    MPI_Bcast(out, 3, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 2, at_root, in, 2, MPI_INT, 1, WORLD);
    MPI_Scatterv(out, is_root ? counts : NULL, places, at_root, in, rank + 1, MPI_INT, 1, WORLD);
    MPI_Gather(out, 2, MPI_INT, in, 2, at_root, 1, WORLD);
    MPI_Gatherv(is_root ? MPI_IN_PLACE : out, rank + 1, is_root ? MPI_DATATYPE_NULL : MPI_INT, in,
                is_root ? counts : NULL, places, at_root, 1, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, ones, places, types, in, ones, places, types, WORLD);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 6, MPI_INT, MPI_MAX, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

/* Odd ranks complete them in the other order. */
static void immediate(void) {
    MPI_Request requests[2];
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    MPI_Ibarrier(WORLD, &requests[1]);
    clew_phase("between");
    MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);
    MPI_Ibcast(out, 1, MPI_INT, 2, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void neighbours(void) {
    MPI_Comm line;
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &left, ones, 1, &right, ones, MPI_INFO_NULL, 0, &ring);
    clew_phase("line");
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line);
    clew_phase("ring");
    MPI_Neighbor_alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, ring);
}

static void windows_and_files(void) {
    MPI_Win window;
    MPI_File file;
    MPI_Request request;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    EXPECT(*in == left);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
    MPI_Rget(out, 1, MPI_INT, right, 0, 1, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(right, window);
    MPI_Win_free(&window);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 4, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, rank * 4, in, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    EXPECT(*in == rank);
}

#define THRICE(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

/* The 64th field is the last that is kept, and two texts are equal if 1,024 bytes of them are. */
static void large_marks(void) {
    char text[2000] = "";
    memset(text, 'x', sizeof text - 1);
    text[1023 + rank % 2] = (char)('a' + rank);
    clew_event("large", THRICE(THRICE(THRICE(CLEW_INT("a", 1)))),
               THRICE(THRICE(THRICE(CLEW_INT("a", 1)))), THRICE(THRICE(CLEW_INT("a", 1))),
               CLEW_TEXT("text", text), CLEW_INT("a", 2));
}

static void marks(void) {
    MPI_Datatype mixed;
    MPI_Datatype pair;
    MPI_Pcontrol(3);
    clew_phase("solve");
    clew_event("step", CLEW_INT("level", -rank), CLEW_REAL("error", 0.25),
               CLEW_TEXT("state", "warm"));
    MPI_Type_create_struct(2, counts, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
                           &mixed);
    MPI_Type_contiguous(2, mixed, &pair);
    MPI_Type_commit(&pair);
    MPI_Bcast(out, 1, pair, 0, WORLD);
    MPI_Type_free(&pair);
    MPI_Type_vector(3, 1, 2, MPI_INT, &pair); /* the same handle again */
    MPI_Type_commit(&pair);
    MPI_Bcast(out, 1, pair, 0, WORLD);
    MPI_Type_free(&pair);
    MPI_Type_free(&mixed);
}

#if MPI_VERSION >= 4
static void persistent(void) {
    MPI_Request requests[2];
    MPI_Allreduce_init_c(out, in, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2, 3, 4},
                     (MPI_Aint[]){0, 4, 8, 12}, MPI_INT, WORLD);
}

static int session_alone(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
}
#endif

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static const char *own_path;

static void spawn(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    clew_phase(other == MPI_COMM_NULL ? "parent" : "child");
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(own_path, (char *[]){"spawn", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&other);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"blocking", blocking},
        {"immediate", immediate},
        {"neighbours", neighbours},
        {"windows-and-files", windows_and_files},
        {"marks", marks},
        {"large-marks", large_marks},
        {"spawn", spawn},
#if MPI_VERSION >= 4
        {"persistent", persistent},
#endif
        {0},
    };
    clew_phase("too early");
#if MPI_VERSION >= 4
    if (argc > 1 && strcmp(argv[1], "session") == 0)
        return session_alone();
#endif
    own_path = argv[0];
    return run_scenario(scenarios, argc, argv);
}
