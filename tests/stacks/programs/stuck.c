/* Rank 1 spins until there is a file `go`, and the others wait for it. The tests know the lines. */
#include <mpi.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static void await_go(void) {
    while (access("go", F_OK) != 0)
        usleep(1000);
}

static void *watch(void *unused) {
    await_go();
    return unused;
}

static inline __attribute__((always_inline)) void meet(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

static void step(int rank) {
    if (rank == 1)
        await_go();
    meet();
}

int main(int argc, char **argv) {
    int rank;
    pthread_t watcher;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pthread_create(&watcher, NULL, watch, NULL);
    step(rank);
    pthread_join(watcher, NULL);
    return MPI_Finalize();
}
