/* Runs that stand still for a time. A correct one goes on once the file "go" is there. */
#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

enum { MANY_TAGS = 2000 };

static int data;

static void await_go(void) {
    while (access("go", F_OK) != 0)
        usleep(10000);
}

static void send_to(int peer, int tag) {
    MPI_Send(&data, 1, MPI_INT, peer, tag, WORLD);
}

static void receive_from(int peer, int tag) {
    MPI_Recv(&(int){0}, 1, MPI_INT, peer, tag, WORLD, MPI_STATUS_IGNORE);
}

static void poll_for(int peer) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int got[2];
    for (int tag = 0; tag < 2; tag++)
        MPI_Irecv(&got[tag], 1, MPI_INT, peer, tag, WORLD, &requests[tag]);
    for (int done = 0; !done;)
        MPI_Testall(2, requests, &done, statuses);
}

static void send_late(void) {
    await_go();
    send_to(right, 0);
}

static void receive_first(void) {
    receive_from(left, 0);
}

static void poll_first(void) {
    poll_for(left);
}

static void idle(void) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    for (;;)
        pthread_cond_wait(&work, &mutex);
}

typedef struct {
    void (*run)(void);
} Task;

static void *run_task(void *task) {
    ((const Task *)task)->run();
    return NULL;
}

static pthread_t start(Task *task) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_task, task);
    return thread;
}

static int call_back(MPI_Comm comm, int key, void *task, void *unused) {
    (void)comm, (void)key, (void)unused;
    run_task(task);
    return MPI_SUCCESS;
}

static void run_on_free(MPI_Comm comm, void (*run)(void)) {
    static Task task;
    int key;
    task.run = run;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_back, &key, NULL);
    MPI_Comm_set_attr(comm, key, &task);
}

static void late_callback(void) {
    if (rank == 0)
        run_on_free(MPI_COMM_SELF, send_late);
    else
        receive_first();
}

static void finalize_late(void) {
    await_go();
    MPI_Finalize();
}

static void late_exit_handler(void) {
    atexit(finalize_late);
    MPI_Barrier(WORLD);
    exit(0);
}

static void late_thread(void) {
    Task task = {send_late};
    pthread_t thread = start(&task);
    receive_first();
    pthread_join(thread, NULL);
}

/* The main thread has made no event so far. */
static void late_main_thread(void) {
    Task task = {receive_first};
    pthread_t thread = start(&task);
    send_late();
    pthread_join(thread, NULL);
}

/* Rank 1 answers only once the second request has ended rank 0's wait. */
static void wait_for_either(MPI_Request requests[2]) {
    MPI_Irecv(&data, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
    MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void answer(void) {
    receive_from(0, 0);
    send_to(0, 0);
}

static void any_with_idup(void) {
    MPI_Comm even;
    MPI_Comm copy;
    MPI_Request requests[2];
    MPI_Comm_split(WORLD, rank % 2, rank, &even);
    if (rank == 1) {
        answer();
        return;
    }
    if (rank == 2)
        await_go();
    MPI_Comm_idup(even, &copy, &requests[1]);
    if (rank == 0)
        wait_for_either(requests);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

/* The parts interleave, so that the write needs data from rank 2. */
static void any_with_file(void) {
    MPI_Comm even;
    MPI_Datatype stripes;
    MPI_File file;
    MPI_Request requests[2];
    MPI_Comm_split(WORLD, rank % 2, rank, &even);
    if (rank == 1) {
        answer();
        return;
    }
    MPI_Type_vector(2, 1, 2, MPI_INT, &stripes);
    MPI_Type_commit(&stripes);
    MPI_File_open(even, "stripes", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank / 2 * (MPI_Offset)sizeof(int), MPI_INT, stripes, "native",
                      MPI_INFO_NULL);
    if (rank == 2)
        await_go();
    const int values[2] = {0};
    MPI_File_iwrite_all(file, values, 2, MPI_INT, &requests[1]);
    if (rank == 0)
        wait_for_either(requests);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&stripes);
}

static int query_nothing(void *unused, MPI_Status *status) {
    (void)unused;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_nothing(void *unused) {
    (void)unused;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *unused, int is_complete) {
    (void)unused, (void)is_complete;
    return MPI_SUCCESS;
}

static int poll_for_go(void *request, MPI_Status *status) {
    (void)status;
    return access("go", F_OK) == 0 ? MPI_Grequest_complete(*(MPI_Request *)request) : MPI_SUCCESS;
}

static int wait_for_go(int count, void **requests, double timeout, MPI_Status *status) {
    (void)count, (void)timeout;
    await_go();
    return poll_for_go(requests[0], status);
}

/* MPICH's own kind completes within the wait, so no other thread explains why that may end. */
static void any_with_generalized(void) {
    MPI_Request requests[2];
    MPI_Request own;
    if (rank == 1) {
        answer();
        return;
    }
    MPIX_Grequest_start(query_nothing, free_nothing, cancel_nothing, poll_for_go, wait_for_go, &own,
                        &own);
    requests[1] = own;
    wait_for_either(requests);
}

/* Only the last of the tags ever comes, from rank 2. */
static void poll_in_turn(int n_tags) {
    if (rank == 1) {
        receive_from(0, 0);
    } else if (rank == 2) {
        await_go();
        send_to(0, n_tags - 1);
    } else {
        for (int found = 0, tag = 0; !found; tag = (tag + 1) % n_tags)
            MPI_Iprobe(tag == n_tags - 1 ? 2 : 1, tag, WORLD, &found, MPI_STATUS_IGNORE);
        receive_from(2, n_tags - 1);
        send_to(1, 0);
    }
}

static void two_polls(void) {
    poll_in_turn(2);
}

static void many_polls(void) {
    poll_in_turn(MANY_TAGS);
}

/* Ranks 0 and 1 wait for each other, but rank 2 will give up its polls and free them. */
static void poll_gives_up(void) {
    if (rank == 0) {
        receive_from(MPI_ANY_SOURCE, 0);
        send_to(1, 0);
    } else if (rank == 1) {
        receive_from(0, 0);
    } else {
        for (unsigned i = 1; i % 4096 || access("go", F_OK) != 0; i++)
            MPI_Iprobe(0, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
        send_to(0, 0);
    }
}

static MPI_Win make_window(void) {
    MPI_Win window;
    MPI_Win_allocate(sizeof data, sizeof data, MPI_INFO_NULL, WORLD, &(int *){NULL}, &window);
    return window;
}

static void after_lock(void) {
    MPI_Win window = make_window();
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
    MPI_Win_unlock(rank, window);
    MPI_Recv(&data, 1, MPI_INT, MPI_ANY_SOURCE, 0, copy, MPI_STATUS_IGNORE);
}

static void in_finalize(void) {
    run_on_free(MPI_COMM_SELF, receive_first);
}

static void in_callback(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    run_on_free(copy, receive_first);
    MPI_Comm_free(&copy);
}

static void idle_pool(void) {
    Task task = {idle};
    start(&task);
    receive_first();
}

static void workers(void) {
    MPI_Barrier(WORLD);
    pthread_join(start(&(Task){receive_first}), NULL);
}

static void polling_workers(void) {
    MPI_Barrier(WORLD);
    pthread_join(start(&(Task){poll_first}), NULL);
}

static void join_sides(int tag, int late_rank) {
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm_split(WORLD, rank % 2, rank, &side);
    if (rank == late_rank)
        receive_from(1, 0);
    MPI_Intercomm_create(side, 0, WORLD, 1 - rank % 2, tag, &bridge);
}

static void leaders_tags(void) {
    join_sides(rank, -1);
}

static void absent_member(void) {
    join_sides(0, 2);
}

static void in_create_group(void) {
    MPI_Group group;
    MPI_Comm made;
    MPI_Comm_group(WORLD, &group);
    if (rank == 1)
        receive_first();
    MPI_Comm_create_group(WORLD, group, 0, &made);
}

static void in_window_free(void) {
    MPI_Win window = make_window();
    if (rank == 1)
        receive_first();
    MPI_Win_free(&window);
}

static void in_file_call(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (rank == 1)
        receive_first();
    MPI_File_write_at_all(file, rank, &data, 1, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void held_lock(void) {
    MPI_Win window = make_window();
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Win_flush(0, window);
    }
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(&data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
}

static void exit_on_error(MPI_Comm *comm, int *error, ...) {
    (void)comm, (void)error;
    exit(3);
}

static void exit_in_call(void) {
    MPI_Errhandler handler;
    MPI_Datatype uncommitted;
    MPI_Comm_create_errhandler(exit_on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Send(&data, 1, uncommitted, 1, 0, WORLD);
    receive_first();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"late-callback", late_callback},
        {"late-exit-handler", late_exit_handler},
        {"late-thread", late_thread, MPI_THREAD_MULTIPLE},
        {"late-main-thread", late_main_thread, MPI_THREAD_MULTIPLE},
        {"any-with-idup", any_with_idup},
        {"any-with-file", any_with_file},
        {"any-with-generalized", any_with_generalized},
        {"two-polls", two_polls},
        {"many-polls", many_polls},
        {"poll-gives-up", poll_gives_up},
        {"after-lock", after_lock},
        {"in-finalize", in_finalize},
        {"in-callback", in_callback},
        {"idle-pool", idle_pool, MPI_THREAD_MULTIPLE},
        {"workers", workers, MPI_THREAD_MULTIPLE},
        {"polling-workers", polling_workers, MPI_THREAD_MULTIPLE},
        {"leaders-tags", leaders_tags},
        {"absent-member", absent_member},
        {"in-create-group", in_create_group},
        {"in-window-free", in_window_free},
        {"in-file-call", in_file_call},
        {"held-lock", held_lock},
        {"exit-in-call", exit_in_call},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
