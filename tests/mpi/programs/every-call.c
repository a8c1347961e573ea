/* Makes every call that the tracer wraps, on two ranks. Rank 0 prints a digest of what each call
 * did to the buffers, which must not depend on the tracer. It needs MPI 4. */
#include "scenario.h"

#define IGNORE MPI_STATUS_IGNORE
#define NO_INFO MPI_INFO_NULL

enum { ROOM = 64 };

static int out[ROOM], in[ROOM];
static MPI_Request request;

static void note(const char *call) {
    static int round;
    unsigned digest = 0;
    round++;
    for (int i = 0; i < ROOM; i++) {
        digest = digest * 31 + (unsigned)in[i];
        in[i] = -i;
        out[i] = 1000 * round + 100 * rank + i;
    }
    PMPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UNSIGNED, MPI_SUM, WORLD);
    if (rank == 0)
        printf("%s %x\n", call, digest);
}

static void run_persistent(void) {
    MPI_Start(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
}

#define CALL(name, ...) (EXPECT(MPI_##name(__VA_ARGS__) == MPI_SUCCESS), note(#name))
#define STARTED(name, ...)                                                                         \
    (MPI_##name(__VA_ARGS__, &request), MPI_Wait(&request, IGNORE), note(#name))
#define PREPARED(name, ...) (MPI_##name(__VA_ARGS__, &request), run_persistent(), note(#name))
#define BOTH(how, name, ...) (how(name, __VA_ARGS__), how(name##_c, __VA_ARGS__))

#define FORMS(size, name, immediate, ...)                                                          \
    (CALL(name##size, __VA_ARGS__), STARTED(immediate##size, __VA_ARGS__),                         \
     PREPARED(name##_init##size, __VA_ARGS__, NO_INFO))

/* The large-count forms have arrays of other types. */
#define COLLECTIVES(size, Count, Place)                                                            \
    Count ones[] = {1, 1}, rising[] = {1, 2}, own[] = {rank + 1, rank + 1};                        \
    Place places[] = {0, 8};                                                                       \
    MPI_Aint far_places[] = {0, 8};                                                                \
    MPI_Datatype types[] = {MPI_INT, MPI_INT};                                                     \
    FORMS(size, Bcast, Ibcast, rank ? out : in, 3, MPI_INT, 1, WORLD);                             \
    FORMS(size, Scatter, Iscatter, out, 2, MPI_INT, in, 1, MPI_2INT, 1, WORLD);                    \
    FORMS(size, Scatterv, Iscatterv, out, rising, places, MPI_INT, in, rank + 1, MPI_INT, 1,       \
          WORLD);                                                                                  \
    FORMS(size, Gather, Igather, out, 2, MPI_INT, in, 1, MPI_2INT, 1, WORLD);                      \
    FORMS(size, Gatherv, Igatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT, 1, WORLD); \
    FORMS(size, Allgather, Iallgather, out, 4, MPI_INT, in, 2, MPI_2INT, WORLD);                   \
    FORMS(size, Allgatherv, Iallgatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT,      \
          WORLD);                                                                                  \
    FORMS(size, Alltoall, Ialltoall, out, 6, MPI_INT, in, 3, MPI_2INT, WORLD);                     \
    FORMS(size, Alltoallv, Ialltoallv, out, own, places, MPI_INT, in, rising, places, MPI_INT,     \
          WORLD);                                                                                  \
    FORMS(size, Alltoallw, Ialltoallw, out, own, places, types, in, rising, places, types, WORLD); \
    FORMS(size, Reduce, Ireduce, out, in, 5, MPI_INT, MPI_MAX, 1, WORLD);                          \
    FORMS(size, Allreduce, Iallreduce, out, in, 6, MPI_INT, MPI_SUM, WORLD);                       \
    FORMS(size, Scan, Iscan, out, in, 7, MPI_INT, MPI_BXOR, WORLD);                                \
    FORMS(size, Exscan, Iexscan, out, rank ? in : out + 8, 8, MPI_INT, MPI_MIN, WORLD);            \
    FORMS(size, Reduce_scatter_block, Ireduce_scatter_block, out, in, 9, MPI_INT, MPI_BOR, WORLD); \
    FORMS(size, Reduce_scatter, Ireduce_scatter, out, in, rising, MPI_INT, MPI_BAND, WORLD);       \
    FORMS(size, Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 1, MPI_2INT, line);  \
    FORMS(size, Neighbor_allgatherv, Ineighbor_allgatherv, out, 1, MPI_INT, in, ones, places,      \
          MPI_INT, line);                                                                          \
    FORMS(size, Neighbor_alltoall, Ineighbor_alltoall, out, 4, MPI_INT, in, 2, MPI_2INT, line);    \
    FORMS(size, Neighbor_alltoallv, Ineighbor_alltoallv, out, ones, places, MPI_INT, in, ones,     \
          places, MPI_INT, line);                                                                  \
    FORMS(size, Neighbor_alltoallw, Ineighbor_alltoallw, out, ones, far_places, types, in, ones,   \
          far_places, types, line)

static void small_collectives(MPI_Comm line) {
    COLLECTIVES(, int, int);
}

static void large_collectives(MPI_Comm line) {
    COLLECTIVES(_c, MPI_Count, MPI_Aint);
}

static void collectives(void) {
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    FORMS(, Barrier, Ibarrier, WORLD);
    small_collectives(line);
    large_collectives(line);
}

static MPI_Request post(void) {
    MPI_Request receive;
    MPI_Irecv(in, 4, MPI_INT, left, 5, WORLD, &receive);
    PMPI_Barrier(WORLD);
    return receive;
}

#define SENT(name, finish, ...)                                                                    \
    (receive = post(), MPI_##name(out, 3, MPI_INT, right, 5, __VA_ARGS__), finish,                 \
     CALL(Wait, &receive, IGNORE))
#define SENDS(size, name, immediate)                                                               \
    (SENT(name##size, (void)0, WORLD),                                                             \
     SENT(immediate##size, MPI_Wait(&request, IGNORE), WORLD, &request),                           \
     SENT(name##_init##size, run_persistent(), WORLD, &request))
#define MODE(name, immediate) (SENDS(, name, immediate), SENDS(_c, name, immediate))

static void sends(void) {
    static char buffer[1 << 16];
    MPI_Request receive;
    void *detached;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MODE(Send, Isend);
    MODE(Bsend, Ibsend);
    MODE(Rsend, Irsend);
    MODE(Ssend, Issend);
    CALL(Buffer_detach, &detached, &(int){0});
    MPI_Buffer_attach_c(buffer, sizeof buffer);
    CALL(Buffer_detach_c, &detached, &(MPI_Count){0});
}

static void offer(void) {
    MPI_Send(out, 2, MPI_INT, right, 6, WORLD);
}

static MPI_Message *probed(void) {
    static MPI_Message message;
    MPI_Mprobe(left, 6, WORLD, &message, IGNORE);
    return &message;
}

#define OFFERED(how, name, ...)                                                                    \
    (offer(), how(name, __VA_ARGS__), offer(), how(name##_c, __VA_ARGS__))
#define POLL(name, ...)                                                                            \
    for (done = 0; !done;)                                                                         \
    MPI_##name(__VA_ARGS__)

static void receives(void) {
    OFFERED(CALL, Recv, in, 4, MPI_INT, left, 6, WORLD, IGNORE);
    OFFERED(STARTED, Irecv, in, 4, MPI_INT, left, 6, WORLD);
    OFFERED(PREPARED, Recv_init, in, 4, MPI_INT, left, 6, WORLD);
    OFFERED(CALL, Mrecv, in, 4, MPI_INT, probed(), IGNORE);
    OFFERED(STARTED, Imrecv, in, 4, MPI_INT, probed());
    BOTH(CALL, Sendrecv, out, 2, MPI_INT, right, 1, in, 2, MPI_INT, left, 1, WORLD, IGNORE);
    BOTH(STARTED, Isendrecv, out, 2, MPI_INT, right, 1, in, 2, MPI_INT, left, 1, WORLD);
    BOTH(CALL, Sendrecv_replace, in + rank, 2, MPI_INT, right, 1, left, 1, WORLD, IGNORE);
    BOTH(STARTED, Isendrecv_replace, in + rank, 2, MPI_INT, right, 1, left, 1, WORLD);
    int done;
    MPI_Message message;
    offer();
    MPI_Probe(left, 6, WORLD, IGNORE);
    POLL(Iprobe, left, 6, WORLD, &done, IGNORE);
    POLL(Improbe, left, 6, WORLD, &done, &message, IGNORE);
    CALL(Mrecv, in, 4, MPI_INT, &message, IGNORE);
}

static void restart(MPI_Request *receive) {
    note("completed");
    MPI_Startall(1, receive);
    offer();
}

static void completions(void) {
    int done;
    int index;
    MPI_Recv_init(in, 4, MPI_INT, left, 6, WORLD, &request);
    restart(&request);
    MPI_Waitany(1, &request, &index, IGNORE);
    restart(&request);
    MPI_Waitsome(1, &request, &done, &index, MPI_STATUSES_IGNORE);
    restart(&request);
    POLL(Test, &request, &done, IGNORE);
    restart(&request);
    POLL(Testall, 1, &request, &done, MPI_STATUSES_IGNORE);
    restart(&request);
    POLL(Testany, 1, &request, &index, &done, IGNORE);
    restart(&request);
    POLL(Testsome, 1, &request, &done, &index, MPI_STATUSES_IGNORE);
    restart(&request);
    POLL(Request_get_status, request, &done, IGNORE);
    CALL(Waitall, 1, &request, MPI_STATUSES_IGNORE);
    MPI_Start(&request);
    MPI_Cancel(&request);
    CALL(Wait, &request, IGNORE);
    MPI_Request_free(&request);
}

static void partitions(void) {
    MPI_Request both[2];
    int done;
    MPI_Psend_init(out, 4, 2, MPI_INT, right, 7, WORLD, NO_INFO, &both[0]);
    MPI_Precv_init(in, 4, 2, MPI_INT, left, 7, WORLD, NO_INFO, &both[1]);
    MPI_Startall(2, both);
    MPI_Pready(0, both[0]);
    MPI_Pready_range(1, 2, both[0]);
    MPI_Pready_list(1, &(int){3}, both[0]);
    POLL(Parrived, both[1], 0, &done);
    CALL(Waitall, 2, both, MPI_STATUSES_IGNORE);
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

/* A message over each shows that the two ranks' streams agree on which it is. */
static void try_comm(MPI_Comm comm) {
    int own;
    int is_inter;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_test_inter(comm, &is_inter);
    int peer = is_inter ? 0 : 1 - own;
    MPI_Sendrecv(out, 1, MPI_INT, peer, 0, in, 1, MPI_INT, peer, 0, comm, IGNORE);
}

#define MADE(name, ...) (MPI_##name(__VA_ARGS__, &comm), try_comm(comm), note(#name))

static void communicators(void) {
    MPI_Comm comm;
    MPI_Group all;
    MPI_Group own;
    MPI_Group other;
    const int *none = MPI_UNWEIGHTED;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &rank, &own);
    MPI_Group_incl(all, 1, &left, &other);
    MADE(Comm_dup, WORLD);
    MPI_Comm_free(&comm);
    MADE(Comm_dup_with_info, WORLD, NO_INFO);
    MPI_Comm_disconnect(&comm);
    MADE(Comm_split, WORLD, 0, -rank);
    MADE(Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, -rank, NO_INFO);
    MADE(Comm_create, WORLD, all);
    MADE(Comm_create_group, WORLD, all, 3);
    MADE(Comm_create_from_group, all, "name", NO_INFO, MPI_ERRORS_ARE_FATAL);
    MADE(Intercomm_create_from_groups, own, 0, other, 0, "name", NO_INFO, MPI_ERRORS_ARE_FATAL);
    MADE(Intercomm_create, MPI_COMM_SELF, 0, WORLD, left, 4);
    MADE(Intercomm_merge, comm, !rank);
    MADE(Cart_create, WORLD, 2, ((int[]){2, 1}), ((int[]){0, 0}), 0);
    MADE(Cart_sub, comm, ((int[]){1, 0}));
    MADE(Graph_create, WORLD, 2, ((int[]){1, 2}), ((int[]){1, 0}), 0);
    MADE(Dist_graph_create, WORLD, 1, &rank, &(int){1}, &right, none, NO_INFO, 0);
    MADE(Dist_graph_create_adjacent, WORLD, 1, &left, none, 1, &right, none, NO_INFO, 0);
    STARTED(Comm_idup, WORLD, &comm);
    try_comm(comm);
    STARTED(Comm_idup_with_info, WORLD, NO_INFO, &comm);
    try_comm(comm);
}

static MPI_Win window;

#define TARGET right, 8, 2, MPI_INT
#define FENCED(name, ...)                                                                          \
    (MPI_Win_fence(0, window), MPI_##name(__VA_ARGS__, window), MPI_Win_fence(0, window),          \
     note(#name))
#define LOCKED(name, ...)                                                                          \
    (PMPI_Barrier(WORLD), MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window),                         \
     MPI_##name(__VA_ARGS__, window, &request), MPI_Wait(&request, IGNORE),                        \
     MPI_Win_unlock(right, window), PMPI_Barrier(WORLD), note(#name))
#define WINDOW(name, ...) (CALL(name, __VA_ARGS__, &window), MPI_Win_free(&window))

static void epochs(void) {
    MPI_Group all;
    int done;
    MPI_Comm_group(WORLD, &all);
    MPI_Win_lock_all(0, window);
    MPI_Win_flush(right, window);
    MPI_Win_flush_local(right, window);
    MPI_Win_flush_all(window);
    MPI_Win_flush_local_all(window);
    MPI_Win_sync(window);
    CALL(Win_unlock_all, window);
    MPI_Barrier(WORLD);
    for (int round = 0; round < 2; round++) {
        MPI_Win_post(all, 0, window);
        MPI_Win_start(all, 0, window);
        MPI_Win_complete(window);
        if (round == 0)
            MPI_Win_wait(window);
        else
            POLL(Win_test, window, &done);
    }
}

static void windows(void) {
    void *base;
    BOTH(WINDOW, Win_create, in, sizeof in, sizeof *in, NO_INFO, WORLD);
    BOTH(WINDOW, Win_allocate, sizeof in, sizeof *in, NO_INFO, WORLD, &base);
    BOTH(WINDOW, Win_allocate_shared, sizeof in, sizeof *in, NO_INFO, WORLD, &base);
    CALL(Win_create_dynamic, NO_INFO, WORLD, &window);
    MPI_Win_attach(window, in, sizeof in);
    MPI_Win_detach(window, in);
    MPI_Win_free(&window);
    MPI_Win_create(in, sizeof in, sizeof *in, NO_INFO, WORLD, &window);
    BOTH(FENCED, Put, out, 2, MPI_INT, TARGET);
    BOTH(FENCED, Get, in, 2, MPI_INT, TARGET);
    BOTH(FENCED, Accumulate, out, 2, MPI_INT, TARGET, MPI_SUM);
    BOTH(FENCED, Get_accumulate, out, 2, MPI_INT, in, 2, MPI_INT, TARGET, MPI_SUM);
    FENCED(Fetch_and_op, out, in, MPI_INT, right, 8, MPI_SUM);
    FENCED(Compare_and_swap, out, &(int){-8}, in, MPI_INT, right, 8);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    BOTH(LOCKED, Rput, out, 2, MPI_INT, TARGET);
    BOTH(LOCKED, Rget, in, 2, MPI_INT, TARGET);
    BOTH(LOCKED, Raccumulate, out, 2, MPI_INT, TARGET, MPI_SUM);
    BOTH(LOCKED, Rget_accumulate, out, 2, MPI_INT, in, 2, MPI_INT, TARGET, MPI_SUM);
    epochs();
    MPI_Win_free(&window);
}

static MPI_File file;

#define SPLIT(size, name, data, ...)                                                               \
    (MPI_##name##_begin##size(file, __VA_ARGS__), CALL(name##_end, file, data, IGNORE))
#define ACCESS(size, verb, data)                                                                   \
    CALL(File_##verb##size, file, data, 2, MPI_INT, IGNORE);                                       \
    CALL(File_##verb##_all##size, file, data, 2, MPI_INT, IGNORE);                                 \
    CALL(File_##verb##_shared##size, file, data, 2, MPI_INT, IGNORE);                              \
    CALL(File_##verb##_ordered##size, file, data, 2, MPI_INT, IGNORE);                             \
    CALL(File_##verb##_at##size, file, 40, data, 2, MPI_INT, IGNORE);                              \
    CALL(File_##verb##_at_all##size, file, 42, data, 2, MPI_INT, IGNORE);                          \
    STARTED(File_i##verb##size, file, data, 2, MPI_INT);                                           \
    STARTED(File_i##verb##_all##size, file, data, 2, MPI_INT);                                     \
    STARTED(File_i##verb##_shared##size, file, data, 2, MPI_INT);                                  \
    STARTED(File_i##verb##_at##size, file, 44, data, 2, MPI_INT);                                  \
    STARTED(File_i##verb##_at_all##size, file, 46, data, 2, MPI_INT);                              \
    SPLIT(size, File_##verb##_all, data, data, 2, MPI_INT);                                        \
    SPLIT(size, File_##verb##_ordered, data, data, 2, MPI_INT);                                    \
    SPLIT(size, File_##verb##_at_all, data, 48, data, 2, MPI_INT)

/* Each rank has a file of its own, so that the shared pointer moves alike in every run. */
static void files(void) {
    const char *name = rank ? "one.data" : "zero.data";
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, NO_INFO, &file);
    CALL(File_set_size, file, 400);
    CALL(File_preallocate, file, 400);
    CALL(File_set_info, file, MPI_INFO_ENV);
    CALL(File_set_atomicity, file, 1);
    CALL(File_set_view, file, 0, MPI_INT, MPI_INT, "native", NO_INFO);
    ACCESS(, write, out);
    ACCESS(_c, write, out);
    CALL(File_sync, file);
    CALL(File_seek, file, 0, MPI_SEEK_SET);
    CALL(File_seek_shared, file, 0, MPI_SEEK_SET);
    ACCESS(, read, in);
    ACCESS(_c, read, in);
    CALL(File_close, &file);
    CALL(File_delete, name, NO_INFO);
}

/* Each is refused for its arguments, so nothing is started and no port is opened. */
static void other_jobs(void) {
    MPI_Comm comm;
    char *command = "none";
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT(MPI_Comm_accept("", NO_INFO, 0, MPI_COMM_NULL, &comm) != MPI_SUCCESS);
    EXPECT(MPI_Comm_connect("", NO_INFO, 0, MPI_COMM_NULL, &comm) != MPI_SUCCESS);
    EXPECT(MPI_Comm_join(-1, NULL) != MPI_SUCCESS);
    EXPECT(MPI_Comm_spawn(command, MPI_ARGV_NULL, 1, NO_INFO, 0, MPI_COMM_NULL, &comm, NULL) !=
           MPI_SUCCESS);
    EXPECT(MPI_Comm_spawn_multiple(1, &command, MPI_ARGVS_NULL, &(int){1}, &(MPI_Info){NO_INFO}, 0,
                                   MPI_COMM_NULL, &comm, NULL) != MPI_SUCCESS);
}

static void all(void) {
    MPI_Pcontrol(1);
    note("start");
    collectives();
    sends();
    receives();
    completions();
    partitions();
    communicators();
    windows();
    files();
    other_jobs();
}

int main(int argc, char **argv) {
    return run_scenario((const Scenario[]){{"all", all}, {0}}, argc, argv);
}
