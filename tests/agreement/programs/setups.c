/* Calls that make, set and free communicators, windows and files. */
#include "twins.h"

#define NO_INFO MPI_INFO_NULL

static MPI_Comm made;
static MPI_File file;
static int data[4];

static void topologies(void) {
    const int *dims = errs(1) ? (int[]){4, 1} : (int[]){2, 2};
    MPI_Cart_create(fresh(), 2, dims, (int[]){0, 0}, 0, &made); /* dims */
    const int periods[] = {errs(2) ? 0 : rank + 1, 0};
    MPI_Cart_create(fresh(), 2, (int[]){4, 1}, periods, 0, &made); /* periods */
    MPI_Cart_create(fresh(), 2, (int[]){4, 1}, (int[]){0, 0}, 0, &made);
    MPI_Cart_sub(made, (int[]){1, errs(3)}, &made); /* remain */
    const int edges[] = {1, 0, 3, errs(1) ? 1 : 2};
    MPI_Graph_create(fresh(), 4, (int[]){1, 2, 3, 4}, edges, 0, &made); /* graph */
    const int *from = errs(2) ? &right : &left;
    const int *no = MPI_UNWEIGHTED;
    MPI_Comm c = fresh();
    MPI_Dist_graph_create_adjacent(c, 1, from, no, 1, &right, no, NO_INFO, 0, &made); /* edges */
}

static void groups(void) {
    MPI_Group world;
    MPI_Group half;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){rank % 2, rank % 2 + 2}, &half);
    MPI_Comm_create(fresh(), half, &made);
    MPI_Comm_create(fresh(), rank % 2 ? half : MPI_GROUP_EMPTY, &made);
    MPI_Group_free(&half);
    MPI_Group_incl(world, 3, errs(2) ? (int[]){1, 0, 2} : (int[]){0, 1, 2}, &half);
    MPI_Comm_create(fresh(), half, &made); /* group */
    MPI_Group_free(&half);
    MPI_Group_free(&world);
    MPI_Comm_split_type(fresh(), rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0, NO_INFO, &made);
}

static void open_file(void) {
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, NO_INFO, &file);
}

/* Most of these return an error, which the program ignores. */
static void settings(void) {
    int mode = MPI_MODE_CREATE | (errs(1) ? MPI_MODE_WRONLY : MPI_MODE_RDWR);
    if (MPI_File_open(fresh(), rank % 2 ? "data" : "./data", mode, NO_INFO, &file) == 0) /* mode */
        MPI_File_close(&file);
    MPI_File_open(fresh(), "other", MPI_MODE_CREATE | MPI_MODE_RDWR, NO_INFO, &file);
    MPI_File_close(&file);
    open_file();
    MPI_File_set_size(file, errs(2) ? 32 : 64);     /* size */
    MPI_File_preallocate(file, errs(3) ? 96 : 128); /* preallocate */
    MPI_Datatype etype = errs(1) ? MPI_DOUBLE : rank ? MPI_INT : MPI_FLOAT;
    MPI_File_set_view(file, 8 * (MPI_Offset)rank, etype, etype, "native", NO_INFO); /* etype */
    const char *representation = errs(2) ? "external32" : "native";
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, representation, NO_INFO); /* representation */
    MPI_File_set_atomicity(file, errs(3) ? 0 : rank + 1);                  /* atomicity */
    MPI_File_close(&file);
    const char *name = errs(3) ? "other" : "data";
    MPI_File_open(fresh(), name, MPI_MODE_RDONLY, NO_INFO, &file); /* name */
    MPI_File_close(&file);
}

static MPI_Win new_window(void) {
    MPI_Win window;
    MPI_Win_create(data, sizeof data, sizeof *data, NO_INFO, WORLD, &window);
    return window;
}

static void requests(void) {
    MPI_Request waits[3];
    MPI_Win window = new_window();
    MPI_Win_lock_all(0, window);
    MPI_Rput(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window, &waits[0]); /* rput */
    if (!errs(1))
        MPI_Wait(&waits[0], MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    open_file();
    MPI_File_iwrite_at_all(file, 4 * (MPI_Offset)rank, &rank, 1, MPI_INT, &waits[1]);
    MPI_Wait(&waits[1], MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 16 + 4 * (MPI_Offset)rank, &rank, 1, MPI_INT, &waits[2]); /* iwrite */
    if (!errs(2))
        MPI_Wait(&waits[2], MPI_STATUS_IGNORE);

    /* Only a buffer lets this send finish before the receiver is past the sync. */
    if (errs(3))
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD); /* before sync */
    MPI_File_sync(file);
    if (bug && rank == 0)
        MPI_Recv(data, 1, MPI_INT, 3, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void survivable(void) {
    topologies();
    groups();
    settings();
    requests();
}

/* With the mistake, each scenario from here on hangs or crashes. */
static void order(void) {
    MPI_Request waits[2];
    MPI_Comm comm = fresh();
    if (errs(2))
        MPI_Comm_idup(comm, &made, &waits[0]); /* early */
    MPI_Ibcast(data, 0, MPI_INT, 0, comm, &waits[1]);
    if (!errs(2))
        MPI_Comm_idup(comm, &made, &waits[0]);
    MPI_Waitall(2, waits, MPI_STATUSES_IGNORE);

    /* Persistent collectives may start on either side of another call. */
    MPI_Barrier_init(WORLD, NO_INFO, &waits[0]);
    if (rank == 0)
        MPI_Start(&waits[0]);
    MPI_Comm_idup(WORLD, &made, &waits[1]);
    if (rank != 0)
        MPI_Start(&waits[0]);
    MPI_Waitall(2, waits, MPI_STATUSES_IGNORE);
    MPI_Request_free(&waits[0]);
}

static void constructors(void) {
    if (errs(3))
        MPI_Comm_dup(WORLD, &made); /* dup */
    else
        MPI_Comm_split(WORLD, 0, rank, &made);
}

static void barrier(void) {
    if (errs(1))
        MPI_Barrier(WORLD); /* barrier */
    MPI_Comm_dup(WORLD, &made);
}

static void fence(void) {
    MPI_Win window = new_window();
    MPI_Win_fence(0, window);
    if (!errs(2))
        MPI_Win_fence(0, window);
    MPI_Win_free(&window); /* free */
}

static void closing(void) {
    open_file();
    for (int i = 0; i < 1 + errs(1); i++)
        MPI_File_write_at_all(file, 16 * (MPI_Offset)rank, data, 4, MPI_INT, /* write */
                              MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void merge(void) {
    MPI_Intercomm_merge(fresh_between(), errs(3) ? 0 : rank, &made); /* high */
}

static void leader(void) {
    MPI_Comm own;
    MPI_Comm_split(WORLD, rank > 0, rank, &own);
    MPI_Intercomm_create(own, errs(2), WORLD, rank == 0, 7, &made); /* leader */
}

/* A call that fails is no reason to doubt the order. */
static void failure(void) {
    MPI_File_open(WORLD, "missing", MPI_MODE_RDONLY, NO_INFO, &file);
    open_file();
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_File_close(&file);
}

static void all(void) {
    survivable();
    order();
    constructors();
    barrier();
    fence();
    closing();
    merge();
    leader();
    failure();
}

int main(int argc, char **argv) {
    const Scenario scenarios[] = {{"all", all},
                                  {"survivable", survivable},
                                  {"order", order},
                                  {"merge", merge},
                                  {"constructors", constructors},
                                  {"barrier", barrier},
                                  {"fence", fence},
                                  {"closing", closing},
                                  {"leader", leader},
                                  {0}};
    return run_twin(scenarios, argc, argv);
}
