/* Three ranks in a ring exchange halos through a wrapper, with a pause between the steps. Rank 1
 * sends one more number in the third step, and every other step is followed by a sum. */
#include <mpi.h>
#include <unistd.h>

enum { RANKS = 3, STEPS = 5, CELLS = 16, ODD_RANK = 1, ODD_STEP = 2, PAUSE = 60000 };

static int rank;

static void shift(int count, int distance) {
    static double out[CELLS + 1];
    static double in[CELLS + 1];
    MPI_Sendrecv(out, count, MPI_DOUBLE, (rank + distance) % RANKS, 0, in, CELLS + 1, MPI_DOUBLE,
                 (rank + RANKS - distance) % RANKS, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halos(int step) {
    shift(CELLS, 1);
    shift(CELLS + (rank == ODD_RANK && step == ODD_STEP), RANKS - 1);
}

static void add_up(void) {
    MPI_Allreduce(MPI_IN_PLACE, &(double){0}, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    shift(1, 1);
    for (int step = 0; step < STEPS; step++) {
        usleep(PAUSE);
        exchange_halos(step);
        if (step % 2 == 0) {
            usleep(PAUSE);
            add_up();
        }
    }
    MPI_Finalize();
}
