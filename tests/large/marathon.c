/* Runs for ROUNDS rounds, or with 0 until there is a file "go", and then ends as its scenario says.
 * The size of a message follows from its round, which shows a wrong pair. */
#include "../mpi/programs/scenario.h"

#include <signal.h>
#include <unistd.h>

enum { LONGEST = 97, OPEN_TAG = 30000, PERSISTENT_TAG, ODD_TAG, TAGS = 20000 };

static int n_rounds, numbers[LONGEST], taken[LONGEST], late;
static MPI_Comm copy = WORLD;
static MPI_Request open_receive = MPI_REQUEST_NULL;

static void exchange(int round) {
    MPI_Request request;
    numbers[0] = round * 7919 + rank;
    MPI_Irecv(taken, LONGEST, MPI_INT, round % 3 ? left : MPI_ANY_SOURCE, round % TAGS, copy,
              &request);
    MPI_Send(numbers, 1 + round % LONGEST, MPI_INT, right, round % TAGS, copy); /* exchange */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The receiver lags behind, so that messages are in flight wherever a run is cut. */
static void send_ahead(int round) {
    enum { LAG = 5 };
    MPI_Bsend(numbers, 1 + round % 7, MPI_INT, right, ODD_TAG, WORLD);
    for (int i = 0; round % LAG == LAG - 1 && i < LAG; i++)
        MPI_Recv(taken, LONGEST, MPI_INT, left, ODD_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void put(MPI_Win window) {
    MPI_Put(numbers, 1, MPI_INT, right, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
}

static int goes_on(int round) {
    int wanted = n_rounds ? round < n_rounds : access("go", F_OK) != 0;
    if (round % 10 == 0)
        MPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_INT, MPI_MIN, copy); /* vote */
    if (!n_rounds && round % 100 == 0)
        usleep(1000);
    return wanted || round % 10 != 0;
}

/* What it makes half way is used to the end. */
static void run_rounds(void (*half_way)(void)) {
    int ring[2] = {0}, *exposed;
    MPI_Request persistent[2];
    MPI_Win window;
    static char room[1 << 16];
    MPI_Buffer_attach(room, sizeof room);
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, (void *)&exposed, &window);
    MPI_Win_fence(0, window);
    MPI_Recv_init(ring, 1, MPI_INT, left, PERSISTENT_TAG, WORLD, persistent);
    MPI_Send_init(ring + 1, 1, MPI_INT, right, PERSISTENT_TAG, WORLD, persistent + 1);
    for (int round = 0; goes_on(round); round++) {
        if (round == n_rounds / 2) {
            MPI_Comm_dup(WORLD, &copy);
            MPI_Irecv(&late, 1, MPI_INT, left, OPEN_TAG, copy, &open_receive); /* posted */
        }
        if (round == n_rounds / 2 && half_way)
            half_way();
        exchange(round);
        send_ahead(round);
        MPI_Startall(2, persistent);
        MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
        if (round % 50 == 0)
            put(window);
        if (round % 20 == 0)
            MPI_Bcast(taken, 1, MPI_INT, round / 20 % size, copy);
    }
    MPI_Request_free(persistent);
    MPI_Request_free(persistent + 1);
    MPI_Win_free(&window);
}

static void end_well(void) {
    MPI_Send(numbers, 1, MPI_INT, right, OPEN_TAG, copy);
    MPI_Wait(&open_receive, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
}

static void finishes(void) {
    run_rounds(NULL);
    end_well();
}

static void deadlocks(void) {
    run_rounds(NULL);
    MPI_Wait(&open_receive, MPI_STATUS_IGNORE); /* stuck */
}

static void crashes(void) {
    run_rounds(NULL);
    if (rank == 1)
        *(volatile int *)(size_t)late = 1; /* crash */ // NOLINT(performance-no-int-to-ptr)
    MPI_Barrier(copy);
}

static void stalls(void) {
    run_rounds(NULL);
    fclose(fopen(rank ? "ready-1" : "ready-0", "w"));
    while (rank == 1)
        pause(); /* stall */
    MPI_Barrier(copy);
}

static void go_wrong(void) {
    float real = 1;
    int sum = 0;
    if (rank == 0)
        MPI_Send(&real, 1, MPI_FLOAT, size - 1, OPEN_TAG + 10, WORLD); /* real */
    if (rank == size - 1)
        MPI_Recv(&sum, 1, MPI_INT, 0, OPEN_TAG + 10, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, rank == 1 ? MPI_MAX : MPI_SUM, WORLD); /* odd */
    if (rank == 1)
        MPI_Send(&sum, 1, MPI_INT, 0, OPEN_TAG + 11, WORLD); /* unread */
}

static void errs(void) {
    run_rounds(go_wrong);
    end_well();
}

/* It tells whoever steps through it where to begin. */
static void is_stepped(void) {
    raise(SIGUSR2);
    finishes();
    raise(SIGUSR2);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"finishes", finishes},
                                         {"deadlocks", deadlocks},
                                         {"crashes", crashes},
                                         {"stalls", stalls},
                                         {"errs", errs},
                                         {"is-stepped", is_stepped},
                                         {0}};
    n_rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    return run_scenario(scenarios, argc, argv);
}
