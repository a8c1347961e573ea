/* Programs with races. Those that can fail do so in an order that does not come by itself. */
#include "scenario.h"

#include <sched.h>
#include <unistd.h>

#define ANY MPI_ANY_SOURCE
#define IGNORE MPI_STATUS_IGNORE

enum { STAGE_TAG = 99, N_TASKS = 4 };

/* In the recording, a rank goes on only once rank 0 lets it, by calls that the trace does not show.
 * That stands for a rank that is slower on all days but one. */
static void await_turn(void) {
    int is_due = getenv("CLEW_REPLAY") != NULL;
    for (; !is_due; sched_yield())
        PMPI_Iprobe(0, STAGE_TAG, WORLD, &is_due, IGNORE);
    if (!getenv("CLEW_REPLAY"))
        PMPI_Recv(NULL, 0, MPI_INT, 0, STAGE_TAG, WORLD, IGNORE);
}

static void give_turn(int to) {
    if (!getenv("CLEW_REPLAY"))
        PMPI_Send(NULL, 0, MPI_INT, to, STAGE_TAG, WORLD);
}

static void send_rank(int tag) {
    await_turn();
    MPI_Send(&rank, 1, MPI_INT, 0, tag, WORLD);
}

static int receive_from_any(int due, int tag) {
    int sender;
    give_turn(due);
    MPI_Recv(&sender, 1, MPI_INT, ANY, tag, WORLD, IGNORE); /* any */
    return sender;
}

static void fail_if(int is_wrong) {
    if (is_wrong)
        puts("the result is wrong");
    MPI_Finalize();
    exit(is_wrong ? 3 : 0);
}

/* If the first receive takes rank 2's message, the second waits for ever. */
static void stolen(void) {
    if (rank > 0) {
        send_rank(0);
        return;
    }
    receive_from_any(1, 0);
    give_turn(2);
    MPI_Recv(&(int){0}, 1, MPI_INT, 2, 0, WORLD, IGNORE); /* starved */
}

/* Of three rounds, the first and the last have to fall otherwise. */
static void two_changes(void) {
    int firsts[3] = {0};
    for (int round = 0; round < 3; round++) {
        if (rank > 0) {
            send_rank(round);
            continue;
        }
        firsts[round] = receive_from_any(1, round);
        receive_from_any(2, round);
    }
    fail_if(firsts[0] == 2 && firsts[2] == 2);
}

static int take_by_probe(void) {
    MPI_Status status;
    MPI_Probe(ANY, 0, WORLD, &status);
    MPI_Recv(&(int){0}, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD, IGNORE);
    return status.MPI_SOURCE;
}

static int take_by_iprobe(void) {
    MPI_Status status;
    for (int is_there = 0; !is_there; sched_yield())
        MPI_Iprobe(ANY, 0, WORLD, &is_there, &status);
    MPI_Recv(&(int){0}, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD, IGNORE);
    return status.MPI_SOURCE;
}

static int take_by_mprobe(void) {
    MPI_Message message;
    int sender;
    MPI_Mprobe(ANY, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(&sender, 1, MPI_INT, &message, IGNORE);
    return sender;
}

static int take_by_sendrecv(void) {
    int sender;
    MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, &sender, 1, MPI_INT, ANY, 0, WORLD, IGNORE);
    return sender;
}

static int take_by_persistent(void) {
    MPI_Request request;
    int sender;
    MPI_Recv_init(&sender, 1, MPI_INT, ANY, 0, WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
    return sender;
}

static MPI_Request *posted(void) {
    static MPI_Request requests[2];
    static int data[2];
    static int is_posted;
    for (int i = 0; !is_posted && i < 2; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, i + 1, 0, WORLD, &requests[i]);
    is_posted = 1;
    return requests;
}

static int take_by_waitany(void) {
    int index;
    MPI_Waitany(2, posted(), &index, IGNORE);
    return index + 1;
}

static int take_by_waitsome(void) {
    int indexes[2] = {0};
    MPI_Waitsome(2, posted(), &(int){0}, indexes, MPI_STATUSES_IGNORE);
    return indexes[0] + 1;
}

static int take_by_testany(void) {
    int index;
    for (int is_done = 0; !is_done; sched_yield())
        MPI_Testany(2, posted(), &index, &is_done, IGNORE);
    return index + 1;
}

static int take_by_test(void) {
    for (int i = 0, is_done = 0;; i = 1 - i, sched_yield()) {
        if (posted()[i] != MPI_REQUEST_NULL)
            MPI_Test(&posted()[i], &is_done, IGNORE);
        if (is_done)
            return i + 1;
    }
}

static void count_on_order(int (*take)(void)) {
    int senders[2] = {0};
    for (int i = 0; rank == 0 && i < 2; i++) {
        give_turn(i + 1);
        senders[i] = take();
    }
    if (rank > 0)
        send_rank(0);
    fail_if(senders[0] == 2);
}

#define COUNTING_ON(way)                                                                           \
    static void by_##way(void) {                                                                   \
        count_on_order(take_by_##way);                                                             \
    }
COUNTING_ON(probe)
COUNTING_ON(iprobe)
COUNTING_ON(mprobe)
COUNTING_ON(sendrecv)
COUNTING_ON(persistent)
COUNTING_ON(waitany)
COUNTING_ON(waitsome)
COUNTING_ON(testany)
COUNTING_ON(test)

/* It takes for granted that a small send is complete at its first test. */
static void one_test(void) {
    MPI_Request request;
    int is_done = 1;
    if (rank == 0) {
        MPI_Isend(&rank, 1, MPI_INT, 1, 0, WORLD, &request);
        MPI_Test(&request, &is_done, IGNORE); /* one test */
        MPI_Wait(&request, IGNORE);
    } else if (rank == 1) {
        MPI_Recv(&(int){0}, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    }
    fail_if(!is_done);
}

static void head_to_head(void) {
    MPI_Send(&rank, 1, MPI_INT, right, 0, WORLD); /* head */
    MPI_Recv(&(int){0}, 1, MPI_INT, left, 0, WORLD, IGNORE);
}

static void across_a_broadcast(void) {
    if (rank == 1)
        MPI_Recv(&(int){0}, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, WORLD); /* broadcast */
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
}

/* Rank 2 sends only once rank 1's synchronous send has been taken. */
static void ordered_by_ssend(void) {
    int first = 1;
    if (rank == 0) {
        MPI_Recv(&first, 1, MPI_INT, ANY, 0, WORLD, IGNORE);
        MPI_Recv(&(int){0}, 1, MPI_INT, ANY, 0, WORLD, IGNORE);
    } else if (rank == 1) {
        MPI_Ssend(&rank, 1, MPI_INT, 0, 0, WORLD);
        MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, IGNORE);
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    }
    fail_if(first != 1);
}

static void ordered_by_barrier(void) {
    int sender = 0;
    for (int round = 1; round < size; round++) {
        if (rank == round)
            MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
        if (rank == 0)
            MPI_Recv(&sender, 1, MPI_INT, ANY, 0, WORLD, IGNORE);
        EXPECT(rank > 0 || sender == round);
        MPI_Barrier(WORLD);
    }
}

static void ordered_by_sender(void) {
    MPI_Request requests[2];
    int got[2] = {0, 1};
    for (int i = 0; i < 2; i++) {
        if (rank == 0)
            MPI_Irecv(&got[i], 1, MPI_INT, ANY, MPI_ANY_TAG, WORLD, &requests[i]);
        else if (rank == 1)
            MPI_Send(&i, 1, MPI_INT, 0, i, WORLD);
    }
    for (int i = 1; rank == 0 && i >= 0; i--)
        MPI_Wait(&requests[i], IGNORE);
    fail_if(got[0] != 0);
}

static int is_complete_at_once(MPI_Request *request) {
    int is_done;
    MPI_Test(request, &is_done, IGNORE);
    MPI_Wait(request, IGNORE);
    return is_done;
}

/* One test is enough for the message of no process, and for one that is known to be taken. */
static void known_to_be_complete(void) {
    MPI_Message message;
    MPI_Request request = MPI_REQUEST_NULL;
    int datum;
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    MPI_Imrecv(&datum, 1, MPI_INT, &message, &request);
    EXPECT(is_complete_at_once(&request));
    if (rank == 0)
        MPI_Irecv(&datum, 1, MPI_INT, 1, 0, WORLD, &request);
    else if (rank == 1)
        MPI_Ssend(&rank, 1, MPI_INT, 0, 0, WORLD);
    MPI_Barrier(WORLD);
    EXPECT(is_complete_at_once(&request));
}

static void work(void) {
    for (int task, result = 0;; result = task * task) {
        MPI_Send(&result, 1, MPI_INT, 0, 0, WORLD);
        MPI_Recv(&task, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        if (task > N_TASKS)
            return;
    }
}

static void master_and_workers(void) {
    int sum = 0;
    for (int task = 1, result; rank == 0 && task < N_TASKS + size; task++) {
        MPI_Status status;
        MPI_Recv(&result, 1, MPI_INT, ANY, 0, WORLD, &status);
        MPI_Send(&task, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD);
        sum += result;
    }
    if (rank > 0)
        work();
    MPI_Bcast(&sum, 1, MPI_INT, 0, WORLD);
    fail_if(sum != 30);
}

/* The first sum is exact, and the second depends on its order. A process id differs in any run. */
static void sums(void) {
    double totals[2] = {0, 1};
    for (int i = 1; rank == 0 && i < size; i++)
        totals[0] += receive_from_any(i, 0);
    if (rank > 0)
        send_rank(0);
    MPI_Bcast(&totals[0], 1, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(&(int){getpid()}, 1, MPI_INT, 0, WORLD);
    for (int i = 1; rank == 0 && i < size; i++)
        totals[1] = totals[1] / 2 + receive_from_any(i, 1);
    if (rank > 0)
        send_rank(1);
    MPI_Bcast(&totals[1], 1, MPI_DOUBLE, 0, WORLD); /* total */
}

static void writes_a_file(void) {
    FILE *file = rank == 0 ? fopen("result", "w") : NULL;
    for (int i = 1; file && i < size; i++)
        fprintf(file, "%d", receive_from_any(i, 0));
    if (file)
        fclose(file);
    else
        send_rank(0);
}

static void needs_its_environment(void) {
    if (rank > 0)
        send_rank(0);
    for (int i = 1; rank == 0 && i < size; i++)
        receive_from_any(i, 0);
    fail_if(!getenv("LICENCE"));
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"stolen", stolen},
        {"two-changes", two_changes},
        {"probe", by_probe},
        {"iprobe", by_iprobe},
        {"mprobe", by_mprobe},
        {"sendrecv", by_sendrecv},
        {"persistent", by_persistent},
        {"waitany", by_waitany},
        {"waitsome", by_waitsome},
        {"testany", by_testany},
        {"test", by_test},
        {"one-test", one_test},
        {"head-to-head", head_to_head},
        {"across-a-broadcast", across_a_broadcast},
        {"ordered-by-ssend", ordered_by_ssend},
        {"ordered-by-barrier", ordered_by_barrier},
        {"ordered-by-sender", ordered_by_sender},
        {"known", known_to_be_complete},
        {"master", master_and_workers},
        {"sums", sums},
        {"writes", writes_a_file},
        {"needy", needs_its_environment},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
