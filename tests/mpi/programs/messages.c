/* Point-to-point traffic that is easy to pair wrongly. It runs on 4 ranks. */
#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to use a request

#include <pthread.h>

enum { N = 40, N_THREADS = 3, ROUNDS = 150 };

static void modes(void) {
    static char room[4096];
    int ids[8];
    MPI_Request requests[8];
    MPI_Buffer_attach(room, sizeof room);
    for (int i = 0; i < 8; i++)
        MPI_Irecv(&ids[i], 1, MPI_INT, left, 0, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    int out[8];
    MPI_Request sends[4];
    for (int i = 0; i < 8; i++)
        out[i] = new_id();
    MPI_Send(&out[0], 1, MPI_INT, right, 0, WORLD);
    MPI_Ssend(&out[1], 1, MPI_INT, right, 0, WORLD);
    MPI_Bsend(&out[2], 1, MPI_INT, right, 0, WORLD);
    MPI_Rsend(&out[3], 1, MPI_INT, right, 0, WORLD);
    MPI_Isend(&out[4], 1, MPI_INT, right, 0, WORLD, &sends[0]);
    MPI_Issend(&out[5], 1, MPI_INT, right, 0, WORLD, &sends[1]);
    MPI_Ibsend(&out[6], 1, MPI_INT, right, 0, WORLD, &sends[2]);
    MPI_Irsend(&out[7], 1, MPI_INT, right, 0, WORLD, &sends[3]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    MPI_Waitall(4, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 8; i++)
        got(ids[i]);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
    int id = new_id();
    MPI_Sendrecv(&id, 1, MPI_INT, right, 1, ids, 8, MPI_INT, MPI_ANY_SOURCE, 1, WORLD,
                 MPI_STATUS_IGNORE);
    got(*ids);
    id = new_id();
    MPI_Sendrecv_replace(&id, 1, MPI_INT, left, 2, right, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    got(id);
}

static void wildcards(void) {
    for (int i = 0; i < 5; i++) {
        if (rank != 0)
            send_id(0, rank + i, WORLD);
        for (int from = 1; rank == 0 && from < size; from++)
            receive_id(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
    }
}

/* Completes some of the requests in one of six ways, and returns how many. */
static int complete_some(int way, MPI_Request *requests, int *indexes) {
    int n = 0;
    int done = 0;
    for (*indexes = N - 1; requests[*indexes] == MPI_REQUEST_NULL;)
        --*indexes;
    if (way == 0)
        n = MPI_Wait(&requests[*indexes], MPI_STATUS_IGNORE) == MPI_SUCCESS;
    else if (way == 1)
        MPI_Test(&requests[*indexes], &n, MPI_STATUS_IGNORE);
    else if (way == 2)
        n = MPI_Waitany(N, requests, indexes, MPI_STATUS_IGNORE) == MPI_SUCCESS;
    else if (way == 3)
        MPI_Testany(N, requests, indexes, &done, MPI_STATUS_IGNORE);
    else if (way == 4)
        MPI_Waitsome(N, requests, &n, indexes, MPI_STATUSES_IGNORE);
    else
        MPI_Testsome(N, requests, &n, indexes, MPI_STATUSES_IGNORE);
    return n + done;
}

/* The sends complete at once and so share a handle; the receives complete last first. */
static void completion_order(void) {
    for (int way = 0; way < 6; way++) {
        int in[N];
        int out[N];
        int indexes[N];
        MPI_Request receives[N];
        MPI_Request sends[N];
        for (int i = 0; i < N; i++)
            MPI_Irecv(&in[i], 1, MPI_INT, i % 3 ? left : MPI_ANY_SOURCE, way, WORLD, &receives[i]);
        for (int i = 0; i < N; i++) {
            out[i] = new_id();
            MPI_Isend(&out[i], 1, MPI_INT, right, way, WORLD, &sends[i]);
        }
        for (int n_done = 0, n; n_done < N; n_done += n) {
            n = complete_some(way, receives, indexes);
            for (int i = 0; i < n; i++)
                got(in[indexes[i]]);
        }
        MPI_Waitall(N, sends, MPI_STATUSES_IGNORE);
    }
}

static void pass_on(MPI_Comm comm) {
    int own;
    int n;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &n);
    send_id((own + 1) % n, 0, comm);
    receive_id(MPI_ANY_SOURCE, 0, comm);
}

static void communicators(void) {
    MPI_Comm comm;
    MPI_Comm twins[2];
    for (int round = 0; round < 3; round++) { /* the handle is reused for other groups */
        MPI_Comm_split(WORLD, round == 1 ? rank / 2 : rank % 2, round ? -rank : rank, &comm);
        pass_on(comm);
        MPI_Comm_free(&comm);
    }
    MPI_Comm_dup(WORLD, &comm);
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) { /* the same members, made in another order on odd ranks */
        int which = (rank + i) % 2;
        MPI_Comm_idup(which ? comm : WORLD, &twins[which], &requests[i]);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    send_id(right, 0, twins[0]);
    send_id(right, 0, twins[1]);
    receive_id(left, 0, twins[1]);
    receive_id(left, 0, twins[0]);
    MPI_Group world;
    MPI_Group some;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &some);
    if (rank != 1) {
        MPI_Comm_create_group(WORLD, some, 7, &comm);
        pass_on(comm);
    }
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
    pass_on(comm);
}

static void inter(void) {
    MPI_Comm side;
    MPI_Comm both;
    MPI_Comm merged;
    int own;
    MPI_Comm_split(WORLD, rank % 2, -rank, &side);
    MPI_Comm_rank(side, &own);
    MPI_Intercomm_create(side, 0, WORLD, rank % 2 ? 2 : 3, 5, &both);
    send_id(1 - own, 0, both);
    receive_id(MPI_ANY_SOURCE, 0, both);
    MPI_Bcast(&(int){0}, 1, MPI_INT, rank % 2 ? 1 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, both);
    MPI_Barrier(both);
    MPI_Intercomm_merge(both, rank % 2, &merged);
    pass_on(merged);
}

static void phantoms(void) {
    int unused = 0;
    MPI_Request requests[3];
    MPI_Send(&unused, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(&unused, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&unused, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Recv_init(&unused, 1, MPI_INT, left, 0, WORLD, &requests[1]);
    MPI_Irecv(&unused, 1, MPI_INT, left, 0, WORLD, &requests[2]);
    MPI_Cancel(&requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[1]);
    MPI_Irecv(&unused, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Barrier(WORLD);
    pass_on(WORLD);
}

static void persistent(void) {
    int in;
    int out;
    MPI_Request requests[2];
    MPI_Recv_init(&in, 1, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, &requests[0]);
    MPI_Send_init(&out, 1, MPI_INT, right, 3, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        out = new_id();
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        got(in);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* The messages are matched in one order and received in the other. */
static void probes(void) {
    MPI_Message matched[2];
    MPI_Request request;
    int id;
    for (int i = 0; i < 3; i++)
        send_id(right, 4, WORLD);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 4, WORLD, &matched[0], MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(left, MPI_ANY_TAG, WORLD, &found, &matched[1], MPI_STATUS_IGNORE);
    receive_id(left, 4, WORLD);
    MPI_Imrecv(&id, 1, MPI_INT, &matched[1], &request);
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    got(id);
    MPI_Mrecv(&id, 1, MPI_INT, &matched[0], MPI_STATUS_IGNORE);
    got(id);
}

static void polling(void) {
    int id;
    int done = 0;
    MPI_Request request;
    MPI_Request null = MPI_REQUEST_NULL;
    MPI_Irecv(&id, 1, MPI_INT, left, 0, WORLD, &request);
    for (int i = 0; i < 20000; i++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Test(&null, &done, MPI_STATUS_IGNORE);
        MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &done, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    send_id(right, 0, WORLD);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    got(id);
}

static int class_of(int error) {
    MPI_Error_class(error, &error);
    return error;
}

static void errors(void) {
    int id[2] = {0};
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    EXPECT(class_of(MPI_Send(id, 1, MPI_INT, size, 0, comm)) == MPI_ERR_RANK);
    EXPECT(class_of(MPI_Send(id, -1, MPI_INT, right, 0, comm)) == MPI_ERR_COUNT);
    EXPECT(class_of(MPI_Send(id, 1, MPI_DATATYPE_NULL, right, 0, comm)) == MPI_ERR_TYPE);
    EXPECT(class_of(MPI_Recv(id, -1, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE)) == MPI_ERR_COUNT);
    *id = new_id();
    MPI_Send(id, 2, MPI_INT, right, 0, comm);
    EXPECT(class_of(MPI_Recv(id, 1, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE)) ==
           MPI_ERR_TRUNCATE);
    got(left * 1000000 + 1);
    pass_on(comm);
}

static void *exchange_on_tag(void *tag) {
    for (int i = 0; i < ROUNDS; i++) {
        int in;
        int out = new_id();
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_INT, left, *(int *)tag, WORLD, &requests[0]);
        MPI_Isend(&out, 1, MPI_INT, right, *(int *)tag, WORLD, &requests[1]);
        for (int done = 0; !done; sched_yield())
            MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
        got(in);
    }
    return NULL;
}

static void run_threads(void *(*run)(void *), int tag_step) {
    pthread_t threads[N_THREADS];
    int tags[N_THREADS];
    for (int i = 0; i < N_THREADS; i++) {
        tags[i] = i * tag_step;
        pthread_create(&threads[i], NULL, run, &tags[i]);
    }
    for (int i = 0; i < N_THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void) {
    run_threads(exchange_on_tag, 1);
}

static void *send_then_receive(void *tag) {
    for (int i = 0; i < ROUNDS / 10; i++) {
        send_id(right, *(int *)tag, WORLD);
        receive_id(left, *(int *)tag, WORLD);
    }
    return NULL;
}

static void racing_threads(void) {
    run_threads(send_then_receive, 0);
}

static void freed_wildcard(void) {
    static int unseen;
    MPI_Request request;
    MPI_Irecv(&unseen, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Request_free(&request);
    send_id(right, 0, WORLD);
    pass_on(WORLD);
    send_id(right, 1, WORLD);
    receive_id(left, 1, WORLD);
}

#if MPI_VERSION >= 4
static void exchange_immediately(int source) {
    int in;
    int out = new_id();
    MPI_Request request;
    MPI_Isendrecv(&out, 1, MPI_INT, right, 1, &in, 1, MPI_INT, source, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    got(in);
}

static void wildcard_isendrecv(void) {
    exchange_immediately(MPI_ANY_SOURCE);
}

/* The partitioned message is started first and received last, with the tag of a plain one. */
static void mpi_4(void) {
    int in[2];
    int out[2];
    MPI_Request requests[2];
    exchange_immediately(left);
    int id = new_id();
    MPI_Isendrecv_replace(&id, 1, MPI_INT, right, 2, left, 2, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    got(id);
    MPI_Precv_init(in, 2, 1, MPI_INT, left, 3, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, 2, 1, MPI_INT, right, 3, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++) {
        out[0] = out[1] = new_id();
        MPI_Start(&requests[1]);
        MPI_Pready_range(0, 1, requests[1]);
        id = new_id();
        MPI_Send_c(&id, 1, MPI_INT, right, 3, WORLD);
        MPI_Recv_c(&id, 1, MPI_INT, left, 3, WORLD, MPI_STATUS_IGNORE);
        got(id);
        MPI_Start(&requests[0]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        got(*in);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}
#endif

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"modes", modes},
        {"wildcards", wildcards},
        {"completion-order", completion_order},
        {"communicators", communicators},
        {"inter", inter},
        {"phantoms", phantoms},
        {"persistent", persistent},
        {"probes", probes},
        {"polling", polling},
        {"errors", errors},
        {"threads", threads, MPI_THREAD_MULTIPLE},
        {"racing-threads", racing_threads, MPI_THREAD_MULTIPLE},
        {"freed-wildcard", freed_wildcard},
#if MPI_VERSION >= 4
        {"wildcard-isendrecv", wildcard_isendrecv},
        {"mpi-4", mpi_4},
#endif
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
