/* Programs that use windows and files: `windows SCENARIO [FAULT]`. Rank 2 has the fault, in step 5.
 */
#include "clew.h"

#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { N_STEPS = 10, WIDTH = 4, N_TASKS = 40, FLAG = 2 * WIDTH, COUNTER, N_CELLS };

static int rank, size, left, right;
static const char *fault;
static double *cells;
static MPI_Win window;

static int goes_wrong(const char *how, int step) {
    return rank == 2 && step == 5 && strcmp(fault, how) == 0;
}

static void compute(double *edge, int step) {
    for (int i = 0; i < WIDTH; i++)
        edge[i] = rank + step + cells[i] / 2 + (goes_wrong("data", step) ? 1 : 0);
}

static void put_edges(const double *edge, int step) {
    int target = goes_wrong("target", step) ? (rank + 2) % size : right;
    MPI_Put(edge, WIDTH, MPI_DOUBLE, target, 0, WIDTH, MPI_DOUBLE, window);
    if (!goes_wrong("put", step))
        MPI_Put(edge, WIDTH, MPI_DOUBLE, left, WIDTH, WIDTH, MPI_DOUBLE, window);
}

static void fences(void) {
    double edge[WIDTH];
    for (int step = 0; step < N_STEPS; step++) {
        compute(edge, step);
        MPI_Win_fence(0, window);
        put_edges(edge, step);
        MPI_Win_fence(0, window);
    }
}

static void fetches(void) {
    double edge[WIDTH] = {0};
    for (int step = 0; step < N_STEPS; step++) {
        cells[0] = rank + edge[0] / 2 + (goes_wrong("data", step) ? 1 : 0);
        MPI_Win_fence(0, window);
        MPI_Get(edge, WIDTH, MPI_DOUBLE, left, 0, WIDTH, MPI_DOUBLE, window);
        MPI_Win_fence(0, window);
    }
}

static void epochs(void) {
    MPI_Group world;
    MPI_Group neighbours;
    double edge[WIDTH];
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){left, right}, &neighbours);
    for (int step = 0; step < N_STEPS; step++) {
        compute(edge, step);
        MPI_Win_post(neighbours, 0, window);
        MPI_Win_start(neighbours, 0, window);
        put_edges(edge, step);

        MPI_Win_complete(window);
        MPI_Win_wait(window);
    }
    MPI_Group_free(&neighbours);
    MPI_Group_free(&world);
}

static void flushes(void) {
    double edge[WIDTH] = {0};
    MPI_Win_lock_all(0, window);
    for (int step = 0; step < N_STEPS; step++) {
        put_edges(edge, step);
        if (!goes_wrong("flush", step))
            MPI_Win_flush(right, window);
        MPI_Win_flush(left, window);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Win_unlock_all(window);
}

/* The ranks take the lock in the order of their numbers, by messages that Clew does not see. With
 * the fault they come to it in the reverse order. */
static void locks(void) {
    double own = rank;
    double before;
    if (*fault)
        usleep(30000 * (unsigned)(size - rank));
    else if (rank > 0)
        PMPI_Recv(NULL, 0, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(&before, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
    MPI_Win_flush(0, window);
    clew_event("inside");
    MPI_Put(&own, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
    MPI_Win_unlock(0, window);
    if (!*fault && right > 0)
        PMPI_Send(NULL, 0, MPI_BYTE, right, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void polling(void) {
    double edge[WIDTH] = {0};
    MPI_Win_lock_all(0, window);
    for (int step = 0; step < N_STEPS; step++) {
        put_edges(edge, step);
        MPI_Win_flush_all(window);
        MPI_Accumulate(&(double){1}, 1, MPI_DOUBLE, right, FLAG, 1, MPI_DOUBLE, MPI_SUM, window);
        MPI_Win_flush(right, window);
        for (double flag = 0; flag <= step; usleep(200)) {
            MPI_Fetch_and_op(NULL, &flag, MPI_DOUBLE, rank, FLAG, MPI_NO_OP, window);
            MPI_Win_flush(rank, window);
        }
    }
    MPI_Win_unlock_all(window);
}

static void tasks(void) {
    MPI_Win_lock_all(0, window);
    for (double task;; usleep(200)) {
        MPI_Fetch_and_op(&(double){1}, &task, MPI_DOUBLE, 0, COUNTER, MPI_SUM, window);
        MPI_Win_flush(0, window);
        if (task >= N_TASKS)
            break;
        MPI_Accumulate(&task, 1, MPI_DOUBLE, (int)task % size, 0, 1, MPI_DOUBLE, MPI_SUM, window);
        MPI_Win_flush((int)task % size, window);
    }
    MPI_Win_unlock_all(window);
}

static void files(void) {
    MPI_File data;
    MPI_File log;
    MPI_Request request;
    double edge[WIDTH];
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(MPI_COMM_WORLD, "data", mode, MPI_INFO_NULL, &data);
    MPI_File_open(MPI_COMM_WORLD, "log", mode, MPI_INFO_NULL, &log);
    for (int step = 0; step < N_STEPS; step++) {
        MPI_Offset place = (MPI_Offset)step * size + rank;
        compute(edge, step);
        MPI_File_write_at_all(data, place * (MPI_Offset)sizeof edge, edge, WIDTH, MPI_DOUBLE,
                              MPI_STATUS_IGNORE);
        MPI_File_write_at(goes_wrong("file", step) ? data : log, place, "x", 1, MPI_CHAR,
                          MPI_STATUS_IGNORE);
    }
    MPI_File_sync(data);
    MPI_File_iread_at(data, 0, edge, WIDTH, MPI_DOUBLE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_File_close(&log);
    MPI_File_close(&data);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"fences", fences},   {"gets", fetches}, {"epochs", epochs},
                     {"flushes", flushes}, {"locks", locks},  {"polling", polling},
                     {"tasks", tasks},     {"files", files}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    fault = argc > 2 ? argv[2] : "";
    MPI_Win_allocate(N_CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &window);
    memset(cells, 0, N_CELLS * sizeof *cells);
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    MPI_Win_free(&window);
    return MPI_Finalize();
}
