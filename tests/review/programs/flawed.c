/* Programs that exit with 0, whatever is wrong with them. */
#include "scenario.h"
#include "vendor.h"

static void sound(void) {
    MPI_Barrier(WORLD);
}

static void leak(void) {
    static MPI_Request request;
    MPI_Ibarrier(WORLD, &request); /* leak */
}

static void leaks_twice(void) {
    vendor_notify();
    MPI_Barrier(WORLD);
    leak(); /* caller */
}

/* These two leaks fold into one finding. */
static void leaks_together(void) {
    vendor_notify();
    leak();
}

static void unsafe(void) {
    MPI_Send(&rank, 1, MPI_INT, right, 0, WORLD);
    MPI_Recv(&(int){0}, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
}

static void hangs(void) {
    MPI_Recv(&(int){0}, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
}

static void fails(void) {
    MPI_Finalize();
    exit(7);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"sound", sound},   {"leak", leak},   {"twice", leaks_twice}, {"together", leaks_together},
        {"unsafe", unsafe}, {"hangs", hangs}, {"fails", fails},       {0},
    };
    return run_scenario(scenarios, argc, argv);
}
