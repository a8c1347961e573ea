/* Runs that end badly or not at all. */
#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to use a request

#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int in_vain[1];

static void exchange(int rounds) {
    for (int i = 0; i < rounds; i++) {
        send_id(right, 0, WORLD);
        receive_id(left, 0, WORLD);
    }
}

/* Only rank 1 returns, once both have finished their exchanges. */
static void leave_rank_1_alone(void) {
    exchange(10);
    if (rank == 1) {
        receive_id(0, 1, WORLD);
        return;
    }
    int id = new_id();
    MPI_Sendrecv(&id, 1, MPI_INT, 1, 1, in_vain, 1, MPI_INT, 1, 2, WORLD, MPI_STATUS_IGNORE);
}

static void segfault(void) {
    leave_rank_1_alone();
    for (int i = 0; i < 3; i++) /* it is not this that it dies in */
        MPI_Iprobe(0, 9, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    *(volatile int *)(uintptr_t)in_vain[0] = 1;
}

static int descend(const volatile int *above) {
    volatile int depth[256] = {*above + 1};
    return depth[0] < 0 ? 0 : descend(depth) + depth[1];
}

static void overflows(void) {
    leave_rank_1_alone();
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    descend(in_vain);
}

static void killed(void) {
    leave_rank_1_alone();
    raise(SIGKILL);
}

static void aborts(void) {
    leave_rank_1_alone();
    MPI_Abort(WORLD, 7);
}

static void exits(void) {
    leave_rank_1_alone();
    exit(5);
}

/* Each of 6 ranks hangs in another kind of call. */
static void hang(void) {
    int data = 0;
    MPI_Request requests[2];
    MPI_Comm comm;
    if (rank == 0) {
        MPI_Issend(&data, 1, MPI_INT, 1, 9, WORLD, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Probe(2, 8, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 2) {
        MPI_Irecv(&data, 1, MPI_INT, 3, 1, WORLD, &requests[0]);
        MPI_Irecv(in_vain, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 3) {
        MPI_Irecv(in_vain, 1, MPI_INT, 0, 3, WORLD, requests);
        while (!data)
            MPI_Test(requests, &data, MPI_STATUS_IGNORE);
    } else if (rank == 4) {
        MPI_Ssend(&data, 1, MPI_INT, 5, 4, WORLD);
    } else {
        MPI_Comm_dup(WORLD, &comm);
    }
}

static void long_run(void) {
    exchange(20000);
    if (rank == 0)
        puts("done");
}

static void short_run(void) {
    exchange(50);
    MPI_Barrier(WORLD);
}

static void status(void) {
    MPI_Finalize();
    exit(42);
}

static void children(void) {
    exchange(1);
    pid_t child = fork();
    if (child == 0)
        exit(9);
    waitpid(child, NULL, 0);
    EXPECT(system("true") == 0);
    exchange(1);
}

/* A little of everything, on 2 ranks. The bundle in tests/bundles was recorded from this. */
static void sample(void) {
    int data[4] = {0};
    MPI_Comm line;
    MPI_Datatype pair;
    MPI_Message matched;
    MPI_Request requests[2];
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    clew_phase("sample", CLEW_REAL("share", 0.5), CLEW_TEXT("state", "warm"));
    MPI_Neighbor_allgather(data, 1, MPI_INT, data + 2, 1, MPI_INT, line);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Bcast(data, 1, pair, 1, WORLD);
    MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, line, &requests[0]);
    MPI_Send_init(data + 1, 1, MPI_INT, right, 5, line, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[1]);
    MPI_Iprobe(left, 9, WORLD, data, MPI_STATUS_IGNORE);
    MPI_Send(data, 3, MPI_INT, right, 6, WORLD);
    MPI_Mprobe(left, 6, WORLD, &matched, MPI_STATUS_IGNORE);
    MPI_Mrecv(data, 4, MPI_INT, &matched, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Sendrecv(data, 1, MPI_INT, 1, 1, in_vain, 1, MPI_INT, 1, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(data, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Abort(WORLD, 3);
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"segfault", segfault}, {"overflows", overflows}, {"killed", killed}, {"aborts", aborts},
        {"exits", exits},       {"hang", hang},           {"long", long_run}, {"short", short_run},
        {"children", children}, {"sample", sample},       {"status", status}, {0},
    };
    return run_scenario(scenarios, argc, argv);
}
