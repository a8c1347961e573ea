/* Everyday MPI programs. Usage: patterns NAME ITERATIONS [RANK ITERATION], where that rank goes
 * wrong in that iteration. */
#include "clew.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { TASK = 1, RESULT, STOP, LENGTH = 64 };

static int rank;
static int size;
static int n_iterations;
static int faulty_rank = -1;
static int faulty_iteration;
static double out[LENGTH];
static double in[6][LENGTH];

static bool goes_wrong(int iteration) {
    return rank == faulty_rank && iteration == faulty_iteration;
}

static double dot(void) {
    double sum = 0;
    MPI_Allreduce(out, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return sum;
}

static MPI_Comm make_grid(int n_axes, int wraps) {
    int lengths[3] = {0};
    int periods[3] = {wraps, wraps, wraps};
    MPI_Comm grid;
    MPI_Dims_create(size, n_axes, lengths);
    MPI_Cart_create(WORLD, n_axes, lengths, periods, 0, &grid);
    return grid;
}

static void exchange_halo(MPI_Comm grid, int length) {
    MPI_Request requests[8];
    int sides[4];
    MPI_Cart_shift(grid, 0, 1, &sides[0], &sides[1]);
    MPI_Cart_shift(grid, 1, 1, &sides[2], &sides[3]);
    for (int i = 0; i < 4; i++)
        MPI_Irecv(in[i], LENGTH, MPI_DOUBLE, sides[i], 0, grid, &requests[i]);
    for (int i = 0; i < 4; i++)
        MPI_Isend(out, length, MPI_DOUBLE, sides[i], 0, grid, &requests[4 + i]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

/* The fault is a short message. */
static void heat(void) {
    MPI_Comm grid = make_grid(2, 0);
    MPI_Bcast(out, 4, MPI_DOUBLE, 0, WORLD);
    for (int i = 0; i < n_iterations; i++) {
        exchange_halo(grid, goes_wrong(i) ? LENGTH - 1 : LENGTH);
        if (i % 5 == 4)
            dot();
    }
    MPI_Reduce(out, in, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
}

/* Routines that are called from several places. The fault is a skipped collective. */
static void solver(void) {
    MPI_Comm grid = make_grid(2, 1);
    exchange_halo(grid, LENGTH);
    dot();
    for (int i = 0; i < n_iterations; i++) {
        exchange_halo(grid, LENGTH);
        dot();
        if (!goes_wrong(i))
            dot();
    }
    MPI_Barrier(WORLD);
}

static void smooth(MPI_Comm grid) {
    exchange_halo(grid, LENGTH);
}

static void coarsen(MPI_Comm grid) {
    exchange_halo(grid, LENGTH);
}

static void v_cycle(MPI_Comm grid) {
    for (int level = 0; level < 3; level++)
        coarsen(grid);
    for (int level = 0; level < 2; level++)
        smooth(grid);
    smooth(grid);
}

/* Only their stacks tell its exchanges apart, and its first iteration skips a call. */
static void multigrid(void) {
    MPI_Comm grid = make_grid(2, 1);
    v_cycle(grid);
    for (int i = 0; i < n_iterations; i++) {
        if (i > 0)
            dot();
        v_cycle(grid);
    }
}

static void descend(void) {
    for (int level = 0; level < 4; level++) {
        int gap = level < 3 ? 1 : 2;
        MPI_Sendrecv(out, 8, MPI_DOUBLE, (rank + gap) % size, 0, in, 8, MPI_DOUBLE,
                     (rank + size - gap) % size, 0, WORLD, IGNORE);
        dot();
    }
}

/* The coarsest level has other peers, which the call before the loop shows only once. */
static void levels(void) {
    descend();
    for (int i = 0; i < n_iterations; i++) {
        descend();
        MPI_Barrier(WORLD);
    }
}

/* The fault is a crash. */
static void cube(void) {
    MPI_Comm grid = make_grid(3, 1);
    for (int i = 0; i < n_iterations; i++) {
        clew_phase("halo");
        if (goes_wrong(i))
            abort();
        for (int axis = 0; axis < 3; axis++) {
            int down;
            int up;
            MPI_Cart_shift(grid, axis, 1, &down, &up);
            MPI_Sendrecv(out, 8, MPI_DOUBLE, up, 0, in, 8, MPI_DOUBLE, down, 0, grid, IGNORE);
            MPI_Sendrecv(out, 8, MPI_DOUBLE, down, 0, in, 8, MPI_DOUBLE, up, 0, grid, IGNORE);
        }
        clew_phase("residual");
        dot();
    }
}

/* The fault is a wrong peer. */
static void ring(void) {
    for (int i = 0; i < n_iterations; i++) {
        int next = (rank + (goes_wrong(i) ? 3 : 1)) % size;
        if (rank % 2 == 0) {
            MPI_Send(out, 8, MPI_DOUBLE, next, 7, WORLD);
            MPI_Recv(in, 8, MPI_DOUBLE, (rank + size - 1) % size, 7, WORLD, IGNORE);
        } else {
            MPI_Recv(in, 8, MPI_DOUBLE, (rank + size - 1) % size, 7, WORLD, IGNORE);
            MPI_Send(out, 8, MPI_DOUBLE, next, 7, WORLD);
        }
    }
}

/* The fault is to be slow. */
static void butterfly(void) {
    for (int i = 0; i < n_iterations; i++) {
        usleep(goes_wrong(i) ? 2000000 : 0);
        for (int bit = 0; 1 << bit < size; bit++)
            MPI_Sendrecv(out, 8, MPI_DOUBLE, rank ^ 1 << bit, bit, in, 8, MPI_DOUBLE,
                         rank ^ 1 << bit, bit, WORLD, IGNORE);
    }
}

/* The fault is a wrong reduction. */
static void norms(void) {
    for (int i = 0; i < n_iterations; i++)
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, goes_wrong(i) ? MPI_MAX : MPI_SUM, WORLD);
}

static void tree(void) {
    for (int i = 0; i < n_iterations; i++) {
        int gap = 1;
        for (; gap < size && !(rank & gap); gap *= 2)
            if (rank + gap < size)
                MPI_Recv(in, 8, MPI_DOUBLE, rank + gap, 1, WORLD, IGNORE);
        if (rank > 0)
            MPI_Send(out, 8, MPI_DOUBLE, rank - gap, 1, WORLD);
        MPI_Bcast(out, 8, MPI_DOUBLE, 0, WORLD);
    }
}

static void pipeline(void) {
    for (int i = 0; i < n_iterations; i++) {
        if (rank > 0) {
            MPI_Recv(in, 1, MPI_INT, rank - 1, 0, WORLD, IGNORE);
            MPI_Recv(in, LENGTH, MPI_DOUBLE, rank - 1, 0, WORLD, IGNORE);
        }
        if (rank + 1 < size) {
            MPI_Send(out, 1, MPI_INT, rank + 1, 0, WORLD);
            MPI_Send(out, LENGTH, MPI_DOUBLE, rank + 1, 0, WORLD);
        }
    }
}

static void master(void) {
    int n_tasks = n_iterations * (size - 1);
    for (int worker = 1; worker < size; worker++)
        MPI_Send(out, 2, MPI_DOUBLE, worker, TASK, WORLD);
    for (int done = 0; done < n_tasks; done++) {
        MPI_Status status;
        MPI_Recv(in, LENGTH, MPI_DOUBLE, MPI_ANY_SOURCE, RESULT, WORLD, &status);
        if (done + size - 1 < n_tasks)
            MPI_Send(out, 2, MPI_DOUBLE, status.MPI_SOURCE, TASK, WORLD);
    }
    for (int worker = 1; worker < size; worker++)
        MPI_Send(NULL, 0, MPI_DOUBLE, worker, STOP, WORLD);
}

/* The fault is a lost result. */
static void farm(void) {
    if (rank == 0)
        master();
    for (int i = 0; rank > 0; i++) {
        MPI_Status status;
        MPI_Recv(in, LENGTH, MPI_DOUBLE, 0, MPI_ANY_TAG, WORLD, &status);
        if (status.MPI_TAG == STOP)
            break;
        usleep((unsigned)(rank * 37 + i * 101) % 500);
        if (!goes_wrong(i))
            MPI_Send(out, LENGTH, MPI_DOUBLE, 0, RESULT, WORLD);
    }
}

/* Receives that complete in any order, in an inner loop whose length varies. */
static void nested(void) {
    int sides[] = {(rank + size - 1) % size, (rank + 1) % size};
    for (int i = 0; i < n_iterations; i++) {
        for (int sweep = 0; sweep < 2 + i % 3; sweep++) {
            MPI_Request requests[2];
            for (int side = 0; side < 2; side++)
                MPI_Irecv(in[side], 8, MPI_DOUBLE, sides[side], side, WORLD, &requests[side]);
            for (int side = 0; side < 2; side++)
                MPI_Send(out, 8, MPI_DOUBLE, sides[side], 1 - side, WORLD);
            for (int left = 2, index; left > 0; left--)
                MPI_Waitany(2, requests, &index, IGNORE);
            dot();
        }
        for (int other = 1; rank == 0 && other < size; other++)
            MPI_Recv(in, LENGTH, MPI_DOUBLE, MPI_ANY_SOURCE, 9, WORLD, IGNORE);
        if (rank > 0)
            MPI_Send(out, LENGTH, MPI_DOUBLE, 0, 9, WORLD);
    }
}

/* Broadcasts along rows and columns from changing roots, and a ring within each row. */
static void split(void) {
    MPI_Comm row;
    MPI_Comm column;
    int place = rank % 3;
    MPI_Comm_split(WORLD, rank / 3, rank, &row);
    MPI_Comm_split(WORLD, place, rank, &column);
    for (int i = 0; i < n_iterations; i++) {
        MPI_Bcast(out, 16, MPI_DOUBLE, i % 3, row);
        MPI_Bcast(out, 16, MPI_DOUBLE, i % (size / 3), column);
        MPI_Sendrecv(out, 8, MPI_DOUBLE, (place + 1) % 3, i, in, 8, MPI_DOUBLE, (place + 2) % 3, i,
                     row, IGNORE);
    }
}

/* Timing decides nothing but the order of completions in the next two. Runs with a faulty rank
 * differ from the others in just that. */
static void take_turns(int iteration) {
    int turn = ((faulty_rank < 0 ? rank : size - rank) + iteration) % size;
    usleep((unsigned)turn * 2000);
}

/* An exchange whose receivers do not know their senders. The fault is a short message. */
static void sparse(void) {
    for (int i = 0; i < n_iterations; i++) {
        MPI_Request requests[2];
        int is_sent = 0;
        take_turns(i);
        MPI_Issend(out, goes_wrong(i) ? 7 : 8, MPI_DOUBLE, (rank / 2 + i * i / 3) % size, i % 2,
                   WORLD, &requests[0]);
        for (int is_done = 0, is_there; !is_done;) {
            MPI_Status status;
            MPI_Iprobe(MPI_ANY_SOURCE, i % 2, WORLD, &is_there, &status);
            if (is_there)
                MPI_Recv(in, LENGTH, MPI_DOUBLE, status.MPI_SOURCE, i % 2, WORLD, IGNORE);
            if (is_sent) {
                MPI_Test(&requests[1], &is_done, IGNORE);
                continue;
            }
            MPI_Test(&requests[0], &is_sent, IGNORE);
            if (is_sent)
                MPI_Ibarrier(WORLD, &requests[1]);
        }
    }
}

/* A reduction that completes before, between or after the receives. The fault is as above. */
static void overlap(void) {
    int sides[] = {(rank + size - 1) % size, (rank + 1) % size};
    for (int i = 0; i < n_iterations; i++) {
        MPI_Request requests[3];
        MPI_Iallreduce(out, in[2], 1, MPI_DOUBLE, MPI_SUM, WORLD, &requests[2]);
        for (int side = 0; side < 2; side++)
            MPI_Irecv(in[side], 8, MPI_DOUBLE, sides[side], side, WORLD, &requests[side]);
        take_turns(i);
        MPI_Send(out, goes_wrong(i) ? 7 : 8, MPI_DOUBLE, sides[0], 1, WORLD);
        MPI_Send(out, 8, MPI_DOUBLE, sides[1], 0, WORLD);
        for (int left = 3, index; left > 0; left--)
            MPI_Waitany(3, requests, &index, IGNORE);
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"heat", heat},         {"solver", solver},       {"cube", cube},
                    {"ring", ring},         {"tree", tree},           {"butterfly", butterfly},
                    {"farm", farm},         {"nested", nested},       {"split", split},
                    {"pipeline", pipeline}, {"norms", norms},         {"sparse", sparse},
                    {"overlap", overlap},   {"multigrid", multigrid}, {"levels", levels}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    n_iterations = atoi(argv[2]);
    if (argc > 4) {
        faulty_rank = atoi(argv[3]);
        faulty_iteration = atoi(argv[4]);
    }
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        if (strcmp(argv[1], programs[i].name) == 0)
            programs[i].run();
    MPI_Finalize();
    return 0;
}
