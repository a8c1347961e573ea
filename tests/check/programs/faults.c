/* Programs with one fault each if the second argument is "bug", and corrected otherwise. The line
 * that a finding must name first ends in "here". All run on four ranks. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define IGNORE MPI_STATUS_IGNORE

enum { LARGE = 1 << 18 };

static int bug;
static int data[2 * LARGE];

static void receive_first(void) {
    if (rank == 0 && !bug)
        MPI_Send(data, 1, MPI_INT, right, 0, WORLD);
    MPI_Recv(data, 1, MPI_INT, left, 0, WORLD, IGNORE); /* here */
    if (rank != 0 || bug)
        MPI_Send(data, 1, MPI_INT, right, 0, WORLD);
}

static void send_first(void) {
    if (rank < 2 && bug)
        MPI_Send(data, LARGE, MPI_INT, 1 - rank, 0, WORLD); /* here */
    if (rank < 2)
        MPI_Sendrecv_replace(data, LARGE, MPI_INT, 1 - rank, 1, 1 - rank, 1, WORLD, IGNORE);
    MPI_Barrier(WORLD);
}

static void wrong_tag(void) {
    if (rank == 2)
        MPI_Send(data, 1, MPI_INT, 3, bug ? 3 : 2, WORLD);
    if (rank == 3)
        MPI_Recv(data, 1, MPI_INT, 2, 2, WORLD, IGNORE); /* here */
}

static void one_too_many(void) {
    if (rank > 0)
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    for (int i = !bug; rank == 0 && i < size; i++)
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE); /* here */
}

/* Either of two messages would do. */
static void wait_any(void) {
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(data, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
        MPI_Irecv(data + 1, 1, MPI_INT, 2, 0, WORLD, &requests[1]);
        MPI_Waitany(2, requests, &(int){0}, IGNORE); /* here */
    }
    if (rank == 2 && !bug)
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    if (rank == 0)
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void split_too_soon(void) {
    MPI_Comm half;
    if (rank == 1 && !bug)
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    if (rank == 0)
        MPI_Recv(data, 1, MPI_INT, 1, 0, WORLD, IGNORE); /* here */
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Comm_free(&half);
}

static void fault(void) {
    MPI_Barrier(WORLD);
    if (rank == 2 && bug)
        raise(SIGSEGV); /* here */
    MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
}

static void give_up(void) {
    MPI_Barrier(WORLD);
    if (rank == 1 && bug)
        MPI_Abort(WORLD, 7); /* here */
    MPI_Barrier(WORLD);
}

static void leave_early(void) {
    MPI_Barrier(WORLD);
    if (rank == 3 && bug)
        exit(5); /* here */
    MPI_Barrier(WORLD);
}

static void beyond_the_edge(void) {
    MPI_Request requests[2];
    MPI_Irecv(data, 1, MPI_INT, bug ? rank + 1 : right, 0, WORLD, requests); /* here */
    MPI_Isend(data + 1, 1, MPI_INT, left, 0, WORLD, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
}

/* The rank that errs has no message of its own to wait for. */
static void send_with(int peer, int tag, int count, MPI_Datatype datatype, MPI_Comm comm) {
    if (rank == 1 && bug)
        MPI_Send(data, count, datatype, peer, tag, comm); /* here */
    MPI_Barrier(WORLD);
}

static void negative_peer(void) {
    send_with(-7, 0, 1, MPI_INT, WORLD);
}

static void negative_tag(void) {
    send_with(0, -1, 1, MPI_INT, WORLD);
}

static void negative_count(void) {
    send_with(0, 0, -2, MPI_INT, WORLD);
}

static void null_datatype(void) {
    send_with(0, 0, 1, MPI_DATATYPE_NULL, WORLD);
}

static void null_comm(void) {
    send_with(0, 0, 1, MPI_INT, MPI_COMM_NULL);
}

static void no_such_root(void) {
    MPI_Bcast(data, 1, MPI_INT, rank == 2 && bug ? size : 0, WORLD); /* here */
    MPI_Barrier(WORLD);
}

static void uncommitted(void) {
    MPI_Datatype pair;
    MPI_Request request;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    if (rank != 3 || !bug)
        MPI_Type_commit(&pair);
    MPI_Barrier(WORLD);
    MPI_Irecv(data, 1, pair, left, 0, WORLD, &request); /* here */
    MPI_Send(data + 2, 1, pair, right, 0, WORLD);
    MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
}

/* The send is over at once, though its call is not. */
static void half_an_exchange(void) {
    if (rank == 0)
        MPI_Sendrecv(data, 1, MPI_INT, 1, 7, data + 1, 1, MPI_INT, 2, 5, WORLD, IGNORE); /* here */
    if (rank == 2 && !bug)
        MPI_Send(data, 1, MPI_INT, 0, 5, WORLD);
    if (rank == 1 && !bug)
        MPI_Recv(data, 1, MPI_INT, 0, 7, WORLD, IGNORE);
    MPI_Barrier(WORLD);
}

/* Rank 2 goes once the others are past their sends, and so can only wait. */
static void vanish(void) {
    if (rank != 2)
        MPI_Sendrecv(data, 1, MPI_INT, 2, 0, data + 1, 1, MPI_INT, 2, 0, WORLD, IGNORE);
    for (int i = 0; rank == 2 && i < size; i++)
        MPI_Recv(data, 1, MPI_INT, i == rank ? MPI_PROC_NULL : i, 0, WORLD, IGNORE); /* here */
    if (rank == 2 && bug)
        raise(SIGKILL);
    for (int i = 0; rank == 2 && i < size; i++)
        MPI_Send(data, 1, MPI_INT, i == rank ? MPI_PROC_NULL : i, 0, WORLD);
}

static void unread(void) {
    for (int i = 0; rank > 1 && i < 1 + bug; i++)
        MPI_Send(data, 1, MPI_INT, 0, 4, WORLD); /* here */
    for (int from = 2; rank == 0 && from < size; from++)
        MPI_Recv(data, 1, MPI_INT, from, 4, WORLD, IGNORE);
    MPI_Barrier(WORLD);
}

static void other_operation(void) {
    if (rank == 2 && bug)
        MPI_Bcast(data, 1, MPI_INT, 0, WORLD); /* here */
    else
        MPI_Barrier(WORLD);
}

static void other_root(void) {
    MPI_Reduce(data, data + 1, 1, MPI_INT, MPI_SUM, rank == 1 && bug ? 2 : 0, WORLD); /* here */
}

static void other_reduction(void) {
    MPI_Op op = rank == 0 && bug ? MPI_MAX : MPI_SUM;
    for (int step = 0; step < 3; step++)
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, op, WORLD); /* here */
}

static void other_size(void) {
    int n = rank == 3 && bug ? 1 : 2;
    MPI_Gather(data, n, MPI_INT, data + 2, 1, MPI_2INT, 0, WORLD); /* here */
}

static void other_sum(void) {
    int counts[] = {1, 2, 3, 4 + bug};
    int places[] = {0, 10, 20, 30};
    MPI_Gatherv(data, rank + 1, MPI_INT, data + 8, counts, places, MPI_INT, 1, WORLD); /* here */
}

/* Between rank 0 and the others. */
static MPI_Comm make_bridge(void) {
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &bridge);
    MPI_Comm_set_errhandler(bridge, MPI_ERRORS_RETURN);
    return bridge;
}

/* The two groups send different amounts, as they may. */
static void bridge_size(void) {
    MPI_Comm bridge = make_bridge();
    int sent = rank == 0 ? 2 : 3;
    int expected = rank == 0 ? 3 : 2;
    MPI_Allgather(data, sent, MPI_INT, data + 8, expected, MPI_INT, bridge);
    MPI_Allgatherv(data, sent, MPI_INT, data + 8, (int[]){expected, 3, 3}, (int[]){0, 4, 8},
                   MPI_INT, bridge);
    MPI_Scatter(data, 2, MPI_INT, data + 8, 2, MPI_INT, rank == 0 ? MPI_ROOT : 0, bridge);
    sent -= rank == 2 && bug;
    MPI_Alltoall(data, sent, MPI_INT, data + 8, expected, MPI_INT, bridge); /* here */
}

static void bridge_gathered(void) {
    MPI_Comm bridge = make_bridge();
    int counts[] = {rank == 0 ? 2 : 1, 3, 4 + bug};
    int places[] = {0, 10, 20};
    int n = rank + 1;
    MPI_Allgatherv(data, n, MPI_INT, data + 8, counts, places, MPI_INT, bridge); /* here */
}

/* Ranks 1 and 3 are beside the root, and take no part. */
static void bridge_sum(void) {
    MPI_Comm bridge = make_bridge();
    int root = rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
    int n = 2 + bug;
    MPI_Gatherv(data, 2, MPI_INT, data + 8, &n, (int[]){0}, MPI_INT, root, bridge); /* here */
}

/* Along a line, rank 0 has nobody to hear from and gives no size for that. */
static void neighbour_size(void) {
    MPI_Comm line;
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, &left, (int[]){1}, rank < 3, &right, (int[]){1},
                                   MPI_INFO_NULL, 0, &line);
    MPI_Comm_set_errhandler(line, MPI_ERRORS_RETURN);
    int n = rank == 0 ? 0 : 2 + (rank == 2 && bug);
    MPI_Neighbor_allgather(data, 2, MPI_INT, data + 8, n, MPI_INT, line); /* here */
}

static void skipped(void) {
    if (rank != 1 || !bug)
        MPI_Barrier(WORLD); /* here */
}

static _Alignas(double) char untyped[64]; /* which fits any datatype */

static void other_type(void) {
    MPI_Bcast(untyped, 2, rank == 2 && bug ? MPI_FLOAT : MPI_INT, 0, WORLD); /* here */
}

/* The sender's vector of structs is the receiver's row of other structs. */
static void derived_types(void) {
    MPI_Datatype pair;
    MPI_Datatype sent;
    MPI_Datatype wanted;
    MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &pair);
    MPI_Type_vector(4, 1, 2, pair, &sent);
    MPI_Type_create_struct(
        4, (int[]){1, 1, 1, 1}, (MPI_Aint[]){0, 8, 16, 24},
        (MPI_Datatype[]){MPI_2INT, MPI_DOUBLE, MPI_INT, bug ? MPI_FLOAT : MPI_INT}, &wanted);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 32},
                           (MPI_Datatype[]){wanted, MPI_DOUBLE}, &wanted);
    MPI_Type_commit(&sent);
    MPI_Type_commit(&wanted);
    if (rank == 0)
        MPI_Send(data, 1, sent, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(data, 3, wanted, 0, 0, WORLD, IGNORE); /* here */
}

/* Packed data may be anything, and an empty message has no type. */
static void plain_types(void) {
    if (rank == 0) {
        MPI_Send(untyped, 2, MPI_DOUBLE, 1, 0, WORLD);
        MPI_Send(untyped, 0, MPI_DOUBLE, 1, 0, WORLD);
        MPI_Send(untyped, 2, MPI_DOUBLE, 1, 0, WORLD);
    }
    if (rank == 1) {
        MPI_Recv(untyped, 16, MPI_PACKED, 0, 0, WORLD, IGNORE);
        MPI_Recv(untyped, 4, MPI_INT, 0, 0, WORLD, IGNORE);
        MPI_Recv(untyped, 4, bug ? MPI_INT : MPI_DOUBLE, 0, 0, WORLD, IGNORE); /* here */
    }
}

static void too_small(void) {
    if (rank == 0)
        MPI_Send(data, 10, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(data, bug ? 5 : 11, MPI_INT, 0, 0, WORLD, IGNORE); /* here */
    MPI_Barrier(WORLD);
}

static void too_small_unfatally(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    too_small();
}

static void leaked_send(void) {
    MPI_Request request;
    MPI_Isend(data, 1, MPI_INT, right, 0, WORLD, &request); /* here */
    MPI_Recv(data + 1, 1, MPI_INT, left, 0, WORLD, IGNORE);
    if (rank % 2)
        MPI_Request_free(&request);
    else if (rank != 2 || !bug)
        MPI_Wait(&request, IGNORE);
}

static void leaked_receive(void) {
    MPI_Request request;
    MPI_Irecv(data + 1, 1, MPI_INT, left, 0, WORLD, &request); /* here */
    MPI_Send(data, 1, MPI_INT, right, 0, WORLD);
    if (rank != 3 || !bug)
        MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
}

static void eager_ring(void) {
    static char buffer[LARGE];
    MPI_Buffer_attach(buffer, sizeof buffer);
    for (int step = 0; step < 3; step++) {
        (bug ? MPI_Send : MPI_Bsend)(data, 1, MPI_INT, right, 0, WORLD); /* here */
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    }
}

static void wait_too_soon(void) {
    MPI_Request requests[2];
    MPI_Isend(data, 1, MPI_INT, rank ^ 1, 0, WORLD, &requests[0]); /* here */
    if (bug)
        MPI_Wait(&requests[0], IGNORE);
    MPI_Irecv(data + 1, 1, MPI_INT, rank ^ 1, 0, WORLD, &requests[1]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Wait(&requests[1], IGNORE);
}

static void overtaken_broadcast(void) {
    if (rank == 1 && bug)
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Bcast(data, 1, MPI_INT, 0, WORLD); /* here */
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1 && !bug)
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void send_across_split(void) {
    MPI_Comm half;
    MPI_Comm_dup(MPI_COMM_SELF, &half);
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD); /* here */
    if (rank == 1 && !bug)
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    if (rank == 1 && bug)
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Comm_free(&half);
}

/* Corrected, each worker sends only once the one before has been heard. */
static void race(void) {
    for (int turn = 1; turn < size; turn++) {
        MPI_Status status;
        memset(&status, 0xff, sizeof status); /* a probe does not set all of it */
        if (rank == turn)
            MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
        if (rank == 0) {
            MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
            MPI_Recv(data, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD, IGNORE); /* here */
        }
        if (!bug)
            MPI_Barrier(WORLD);
    }
}

/* The pause begins when rank 0 has entered its call, since that call sends the word to go. */
static void late_sender(void) {
    if (rank == 0)
        MPI_Sendrecv(data, 1, MPI_INT, 2, 0, data + 1, 1, MPI_INT, 2, 0, WORLD, IGNORE); /* here */
    if (rank == 2) {
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        usleep(bug ? 300000 : 0);
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    }
}

/* The rest never end. Rank 0 makes the file "ready" once all are at it. */
static void announce(void) {
    MPI_Barrier(WORLD);
    if (rank == 0)
        fclose(fopen("ready", "w"));
}

static void busy_ring(void) {
    for (long step = 0;; step++) {
        MPI_Send(data, 1, MPI_INT, right, 0, WORLD);
        MPI_Recv(data, 1, MPI_INT, left, 0, WORLD, IGNORE);
        if (step == 10)
            announce();
    }
}

static void *listen_in_vain(void *unused) {
    MPI_Recv(data, 1, MPI_INT, 0, 9, WORLD, IGNORE);
    return unused;
}

/* One rank works without MPI, one polls now and then, and one has a thread at work. */
static void long_work(void) {
    announce();
    if (rank == 0)
        MPI_Recv(data, 1, MPI_INT, 2, 0, WORLD, IGNORE);
    if (rank == 3)
        pthread_create(&(pthread_t){0}, NULL, listen_in_vain, NULL);
    for (;; usleep(2000))
        if (rank == 2)
            MPI_Iprobe(0, 0, WORLD, &(int){0}, IGNORE);
}

static void spin(void) {
    MPI_Request request;
    announce();
    if (rank > 1)
        pause();
    MPI_Irecv(data, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, IGNORE); /* here */
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"receive-first", receive_first},
        {"send-first", send_first},
        {"wrong-tag", wrong_tag},
        {"one-too-many", one_too_many},
        {"wait-any", wait_any},
        {"split-too-soon", split_too_soon},
        {"fault", fault},
        {"give-up", give_up},
        {"leave-early", leave_early},
        {"vanish", vanish},
        {"beyond-the-edge", beyond_the_edge},
        {"negative-peer", negative_peer},
        {"negative-tag", negative_tag},
        {"negative-count", negative_count},
        {"null-datatype", null_datatype},
        {"null-comm", null_comm},
        {"no-such-root", no_such_root},
        {"uncommitted", uncommitted},
        {"half-an-exchange", half_an_exchange},
        {"unread", unread},
        {"other-operation", other_operation},
        {"other-root", other_root},
        {"other-reduction", other_reduction},
        {"other-size", other_size},
        {"other-sum", other_sum},
        {"bridge-size", bridge_size},
        {"bridge-gathered", bridge_gathered},
        {"bridge-sum", bridge_sum},
        {"neighbour-size", neighbour_size},
        {"skipped", skipped},
        {"other-type", other_type},
        {"derived-types", derived_types},
        {"plain-types", plain_types},
        {"too-small", too_small},
        {"too-small-unfatally", too_small_unfatally},
        {"leaked-send", leaked_send},
        {"leaked-receive", leaked_receive},
        {"eager-ring", eager_ring},
        {"wait-too-soon", wait_too_soon},
        {"overtaken-broadcast", overtaken_broadcast},
        {"send-across-split", send_across_split},
        {"race", race},
        {"late-sender", late_sender},
        {"busy-ring", busy_ring},
        {"long-work", long_work, MPI_THREAD_MULTIPLE},
        {"spin", spin},
        {0},
    };
    bug = argc > 2 && strcmp(argv[2], "bug") == 0;
    return run_scenario(scenarios, argc, argv);
}
