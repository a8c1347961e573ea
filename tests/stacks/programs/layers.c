/* A ring whose MPI calls all go through a layer of its own. The argument plants a fault, on the
 * line that ends in its name. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static

enum { STEPS = 12, BAD_STEP = 7 };

static const char *fault;
static int rank;
static int size;
static volatile double sum;

APART void total(void) {
    double part = 1;
    MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* total */
    sum += part;
}

APART void shift(int by) {
    double in;
    MPI_Sendrecv(&(double){1}, 1, MPI_DOUBLE, (rank + size + by) % size, 0, &in, 1, MPI_DOUBLE,
                 (rank + size - by) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += in;
}

static inline __attribute__((always_inline)) void exchange(void) {
    shift(1);  /* right */
    shift(-1); /* left */
}

static int strikes(const char *name, int number) {
    return number == BAD_STEP && rank == size - 1 && strcmp(fault, name) == 0;
}

APART void step(int number) {
    if (strikes("branch", number))
        total(); /* branch */
    exchange();  /* exchange */
    if (strikes("paired", number))
        total(); /* paired */
    sum += 1;
    if (!strikes("skipped", number))
        total(); /* skipped */
    sum += 2;
    total(); /* usual */
    /* clang-format off */
    if (strikes("spin", number)) for (volatile int goes = 1; goes;) continue; /* spin */
    /* clang-format on */
    if (strikes("crash", number))
        *(volatile int *)(long)(number - BAD_STEP) = 1; /* crash */
    if (rank == size - 1 && strcmp(fault, "slow") == 0)
        usleep(20000);
    if (strcmp(fault, "leisurely") == 0 && number < 2)
        usleep(rank == 0 ? 1200000U << 4 * number : 0);
}

/* Lawful: the ranks meet from different lines. */
APART void report(void) {
    if (rank == 0) {
        total();
        sum += 3;
    } else {
        sum += 4;
        total();
        sum += 5;
    }
}

int main(int argc, char **argv) {
    fault = argc > 1 ? argv[1] : "";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    report();
    for (int number = 0; number < STEPS; number++)
        step(number); /* step */
    return MPI_Finalize();
}
