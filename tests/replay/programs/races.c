/* On 4 ranks: rank 0 takes a message from each of the others in every way that leaves MPI a choice,
 * and prints what came of it. Delays let the lowest rank come first, or with REVERSE set the
 * highest. CHATTY stands for a rebuild with more printing, and DEPART in the environment for a
 * changed program. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to use a request

enum { N = 3, DELAY = 8000 };

static int data[N];
static MPI_Request requests[N];

static void send_in_turn(void) {
    usleep((unsigned)(getenv("REVERSE") ? size - rank : rank) * DELAY);
    MPI_Send(&rank, 1, MPI_INT, 0, rank, WORLD);
}

static void say(int number) {
    printf(" %d", number);
#ifdef CHATTY
    fprintf(stderr, "saying %d at %f\n", number, MPI_Wtime());
    clew_event("said", CLEW_INT("number", number));
#endif
}

static void by_recv(void) {
    for (int i = 0; i < N; i++) {
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        say(*data);
    }
}

static int query_nothing(void *state, MPI_Status *status) {
    MPI_Status_set_cancelled(status, state != NULL);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_nothing(void *state) {
    return state ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete) {
    return state && is_complete ? MPI_ERR_OTHER : MPI_SUCCESS;
}

/* The trace first meets the program's own request in a poll that fails. */
static void by_irecv(void) {
    MPI_Request own;
    MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &own);
    MPI_Test(&own, &(int){0}, MPI_STATUS_IGNORE);
    for (int i = 0; i < N; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[i]);
    for (int i = N; i-- > 0;) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        say(data[i]);
    }
    MPI_Grequest_complete(own);
    MPI_Wait(&own, MPI_STATUS_IGNORE);
}

static void by_persistent(void) {
    MPI_Recv_init(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests);
    for (int i = 0, index, done; i < N; i++) {
        MPI_Start(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        MPI_Testany(1, requests, &index, &done, MPI_STATUS_IGNORE);
        EXPECT(done && index == MPI_UNDEFINED);
        say(*data);
    }
    MPI_Request_free(requests);
}

static void by_sendrecv(void) {
    MPI_Sendrecv(data + 1, 1, MPI_INT, MPI_PROC_NULL, 0, data, 1, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    for (int i = 1; i < N; i++)
        MPI_Sendrecv_replace(&data[i], 1, MPI_INT, MPI_PROC_NULL, 0, MPI_ANY_SOURCE, MPI_ANY_TAG,
                             WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < N; i++)
        say(data[i]);
}

static void receive_probed(const MPI_Status *status) {
    MPI_Recv(data, 1, MPI_INT, status->MPI_SOURCE, status->MPI_TAG, WORLD, MPI_STATUS_IGNORE);
    say(*data);
}

/* MPI leaves parts of a probe's status as they were. */
static void by_probe(void) {
    for (int i = 0; i < N; i++) {
        MPI_Status status;
        memset(&status, i % 2 ? 0 : 0xff, sizeof status);
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        receive_probed(&status);
    }
}

static void by_iprobe(void) {
    for (int i = 0; i < N; i++) {
        MPI_Status status;
        int n_polls = 0;
        for (int found = 0; !found; n_polls++)
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, &status);
        say(n_polls);
        receive_probed(&status);
    }
}

static void by_mprobe(void) {
    for (int i = 0; i < N; i++) {
        MPI_Message message;
        MPI_Status status;
        int n_polls = 0;
        memset(&status, 0xff, sizeof status);
        if (i == 0)
            MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        for (int found = i == 0; !found; n_polls++)
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, &message, &status);
        MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        say(n_polls);
        say(*data);
    }
}

static void post_all(void) {
    for (int i = 0; i < N; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, i + 1, i + 1, WORLD, &requests[i]);
}

static void by_any(void) {
    post_all();
    for (int i = 0, index; i < N; i++) {
        MPI_Status status;
        int n_polls = 0;
        if (i == 0)
            MPI_Waitany(N, requests, &index, &status);
        for (int done = i == 0; !done; n_polls++)
            MPI_Testany(N, requests, &index, &done, &status);
        EXPECT(status.MPI_SOURCE == index + 1 && requests[index] == MPI_REQUEST_NULL);
        say(n_polls);
        say(data[index]);
    }
}

/* The reversed run is late enough to find them all complete. */
static void by_some(void) {
    post_all();
    usleep(getenv("REVERSE") ? (N + 1) * DELAY : 0);
    for (int n_done = 0, n = 0, indexes[N]; n_done < N; n_done += n) {
        MPI_Status statuses[N];
        int n_polls = 0;
        if (n_done == 0)
            MPI_Waitsome(N, requests, &n, indexes, statuses);
        else
            for (n = 0; n == 0; n_polls++)
                MPI_Testsome(N, requests, &n, indexes, statuses);
        say(n_polls);
        for (int i = 0; i < n; i++)
            say(statuses[i].MPI_SOURCE * 10 + data[indexes[i]]);
    }
}

static void by_test(void) {
    post_all();
    for (int n_done = 0, n_polls = 0, done; n_done < N; n_polls++) {
        int was_open = requests[n_polls % N] != MPI_REQUEST_NULL;
        MPI_Test(&requests[n_polls % N], &done, MPI_STATUS_IGNORE);
        EXPECT(done || was_open);
        if (done && was_open)
            say(n_polls);
        n_done += done && was_open;
    }
}

static void by_testall(void) {
    int n_polls = 0;
    post_all();
    for (int done = 0; !done; n_polls++)
        MPI_Request_get_status(requests[0], &done, MPI_STATUS_IGNORE);
    say(n_polls);
    for (int done = 0; !done; n_polls++)
        MPI_Testall(N, requests, &done, MPI_STATUSES_IGNORE);
    say(n_polls);
}

/* Once the middle one has come, only the later of the other two can be cancelled. */
static void by_cancel(void) {
    post_all();
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    for (int i = 0; i < N; i += 2) {
        MPI_Status status;
        int was_cancelled;
        MPI_Cancel(&requests[i]);
        MPI_Wait(&requests[i], &status);
        MPI_Test_cancelled(&status, &was_cancelled);
        if (was_cancelled)
            MPI_Recv(&data[i], 1, MPI_INT, i + 1, i + 1, WORLD, MPI_STATUS_IGNORE);
        say(was_cancelled * 10 + data[i]);
    }
}

/* How often this comes round is not for MPI to say. */
static void after_deadline(void) {
    double end = MPI_Wtime() + (getenv("REVERSE") ? 0.05 : 0.005);
    do
        MPI_Iprobe(1, 9, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    while (MPI_Wtime() < end);
    by_recv();
}

static void every_way(void) {
    static void (*const ways[])(void) = {
        by_recv, by_irecv, by_persistent, by_sendrecv, by_probe,  by_iprobe,      by_mprobe,
        by_any,  by_some,  by_test,       by_testall,  by_cancel, after_deadline,
    };
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        MPI_Barrier(WORLD);
        if (rank > 0) {
            send_in_turn();
            continue;
        }
        printf("way %zu:", way);
        ways[way]();
        putchar('\n');
    }
}

typedef struct {
    MPI_Comm comm;
    int order;
    int is_contrary;
} Talk;

static void *talk(void *argument) {
    Talk *own = argument;
    int is_reversed = (getenv("REVERSE") != NULL) != own->is_contrary;
    usleep((unsigned)(is_reversed ? size - rank : rank + 1) * DELAY);
    if (rank > 0)
        MPI_Send(&rank, 1, MPI_INT, 0, 0, own->comm);
    for (int i = 0, got; rank == 0 && i < N; i++) {
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, own->comm, MPI_STATUS_IGNORE);
        own->order = own->order * 10 + got;
    }
    return NULL;
}

/* Two threads make the same calls, each on a communicator of its own. */
static void threads(void) {
    Talk talks[2] = {{.is_contrary = 0}, {.is_contrary = 1}};
    pthread_t ids[2];
    for (int i = 0; i < 2; i++)
        MPI_Comm_dup(WORLD, &talks[i].comm);
    for (int i = 0; i < 2; i++)
        pthread_create(&ids[i], NULL, talk, &talks[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(ids[i], NULL);
    if (rank == 0)
        printf("%d %d\n", talks[0].order, talks[1].order);
}

static int departs(const char *how) {
    const char *wish = getenv("DEPART");
    return rank == 1 && wish && strcmp(wish, how) == 0;
}

/* The test knows these calls by their numbers. */
static void changeable(void) {
    MPI_Comm twin;
    MPI_Comm_dup(WORLD, &twin);
    MPI_Irecv(&data[0], 1, MPI_INT, left, 1, WORLD, &requests[0]);
    MPI_Irecv(&data[1], 1, MPI_INT, left, 2, WORLD, &requests[1]);
    MPI_Send(data + 2, departs("size") ? 0 : 1, MPI_INT, right, departs("tag") ? 5 : 1,
             departs("comm") ? twin : WORLD);
    (departs("call") ? MPI_Ssend : MPI_Send)(data + 2, 1, MPI_INT, right, 2, WORLD);
    MPI_Wait(&requests[departs("request")], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    if (departs("exit"))
        exit(0);
    if (departs("crash"))
        raise(SIGFPE);
    if (departs("sleep"))
        pause();
    MPI_Bcast(data, 1, MPI_INT, departs("root"), WORLD);
    for (int found = 0; !found;) {
        MPI_Iprobe(left, 9, WORLD, &found, MPI_STATUS_IGNORE);
        found = !departs("poll");
    }
}

/* Says where it runs and what it was given. */
static void echo(void) {
    char line[64] = "";
    char folder[4096];
    if (rank == 0 && getcwd(folder, sizeof folder))
        printf("%s in %s\n", scanf("%63s", line) == 1 ? line : "nothing", basename(folder));
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"every-way", every_way},
        {"threads", threads, MPI_THREAD_MULTIPLE},
        {"changeable", changeable},
        {"echo", echo},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
