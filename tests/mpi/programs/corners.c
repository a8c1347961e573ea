/* The rarely used corners of MPI, on four ranks. */
#include "scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <unistd.h>

#define IGNORE MPI_STATUS_IGNORE

enum { MANY = 2000, N_ARRAYS = 10, NEVER_SENT = 99, N_RANKS = 4 };

static int in[MANY], out[MANY];

/* Error handlers */

static __thread jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *error, ...) {
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void tell_right(MPI_Comm *comm, int *error, ...) {
    (void)error;
    send_id(right, 0, *comm);
}

static void handle_errors(MPI_Comm_errhandler_function *function) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
}

static void *fail(void *unused) {
    if (!setjmp(escape))
        MPI_Send(out, 1, MPI_INT, size, 0, WORLD);
    return unused;
}

static void pass_on(void) {
    int id = new_id();
    MPI_Sendrecv_replace(&id, 1, MPI_INT, right, 0, left, 0, WORLD, IGNORE);
    got(id);
}

static int fail_in_callback(MPI_Comm comm, int key, void *value, void *unused) {
    (void)comm, (void)key, (void)value;
    fail(unused);
    return MPI_SUCCESS;
}

static void call_on_deletion(MPI_Comm comm, MPI_Comm_delete_attr_function *callback) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
}

/* Five jumps: before a call in the same place, before one further up, within a callback, as a
 * thread's last call, and before MPI_Finalize. */
static void jumps(void) {
    MPI_Comm copy;
    pthread_t thread;
    handle_errors(jump_out);
    fail(NULL);
    fail(NULL);
    pass_on();
    MPI_Comm_dup(WORLD, &copy);
    call_on_deletion(copy, fail_in_callback);
    MPI_Comm_free(&copy);
    pthread_create(&thread, NULL, fail, NULL);
    pthread_join(thread, NULL);
    fail(NULL);
}

static void jump_and_exit(void) {
    handle_errors(jump_out);
    fail(NULL);
    exit(0);
}

static void handler_sends(void) {
    handle_errors(tell_right);
    MPI_Send(out, 1, MPI_INT, size, 0, WORLD);
    receive_id(left, 0, WORLD);
}

/* MPI_Finalize */

static int pass_on_in_callback(MPI_Comm comm, int key, void *value, void *unused) {
    (void)comm, (void)key, (void)value, (void)unused;
    pass_on();
    return MPI_SUCCESS;
}

static void callbacks(void) {
    MPI_Comm copy;
    call_on_deletion(MPI_COMM_SELF, pass_on_in_callback);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Comm_free(&copy);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_free(&copy);
}

/* Requests */

static void post(MPI_Request *requests, int n) {
    for (int i = 0; i < n; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, left, 0, WORLD, &requests[i]);
}

static void send_many(int n) {
    for (int i = 0; i < n; i++)
        send_id(right, 0, WORLD);
}

static void one_at_a_time(void) {
    static MPI_Request requests[MANY];
    post(requests, MANY);
    send_many(MANY);
    for (int n_done = 0, index, done = 1; n_done < MANY; n_done += done) {
        if (n_done % 2)
            MPI_Testany(MANY, requests, &index, &done, IGNORE);
        else
            done = MPI_Waitany(MANY, requests, &index, IGNORE) == MPI_SUCCESS;
        if (done)
            got(in[index]);
    }
}

/* More arrays than the stream has, of lengths that go up and down, over several blocks. */
static void arrays_in_turn(void) {
    static MPI_Request requests[N_ARRAYS][100];
    for (int round = 0; round < 600; round++) {
        int n = 10 + round * 37 % 90;
        MPI_Request *array = requests[round / 3 % N_ARRAYS];
        post(array, n);
        send_many(n);
        MPI_Waitall(n, array, MPI_STATUSES_IGNORE);
        for (int i = 0; i < n; i++)
            got(in[i]);
    }
}

/* Polls */

static void poll_without_repeating(void) {
    for (int i = 0; rank == 0 && i < 30000; i++)
        MPI_Iprobe(left, NEVER_SENT + i, WORLD, &(int){0}, IGNORE);
    pass_on();
}

/* Ranks 1 and 3 have finished, but rank 2 may yet answer. */
static void poll_in_turn(void) {
    for (int i = 0; rank == 0; i++)
        MPI_Iprobe(1 + i % 3, 0, WORLD, &(int){0}, IGNORE);
    if (rank == 2)
        pause();
}

/* Data */

static void in_place(void) {
    int counts[N_RANKS] = {1, 2, 3, 4};
    int places[N_RANKS] = {0, 4, 8, 12};
    void *room = rank == 1 ? MPI_IN_PLACE : in;
    MPI_Scatterv(out, counts, places, MPI_INT, room, rank == 1 ? 0 : rank + 1, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 2, MPI_INT, room, rank == 1 ? 0 : 2, MPI_INT, 1, WORLD);
}

/* Each pair of ranks swaps one element, of a size of its own. */
static void swap_in_place(void) {
    int table[N_RANKS][2 * N_RANKS];
    int ones[N_RANKS];
    int places[N_RANKS];
    MPI_Datatype types[N_RANKS];
    for (int other = 0; other < N_RANKS; other++) {
        ones[other] = 1;
        places[other] = other * (int)sizeof *table;
        table[other][rank + other] = rank;
        MPI_Type_contiguous(rank + other + 1, MPI_INT, &types[other]);
        MPI_Type_commit(&types[other]);
    }
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, table, ones, places, types, WORLD);
    for (int other = 0; other < N_RANKS; other++) {
        if (table[other][rank + other] != other)
            MPI_Abort(WORLD, 1);
        MPI_Type_free(&types[other]);
    }
}

static void partless_types(void) {
    MPI_Datatype real;
    MPI_Datatype empty;
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
    MPI_Type_create_struct(0, in, &(MPI_Aint){0}, &real, &empty);
    MPI_Type_commit(&empty);
    MPI_Sendrecv((double[2]){0}, 2, real, right, 0, (double[2]){0}, 2, MPI_DOUBLE, left, 0, WORLD,
                 IGNORE);
    MPI_Sendrecv(out, 2, empty, right, 0, in, 2, empty, left, 0, WORLD, IGNORE);
    MPI_Type_free(&empty);
}

static void leaders_tag(void) {
    MPI_Comm half;
    MPI_Comm inter;
    bool leads = rank < 2;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, leads ? WORLD : MPI_COMM_NULL, leads ? 1 - rank : 0,
                         leads ? 7 : rank, &inter);
    send_id(leads, 0, inter);
    receive_id(leads, 0, inter);
}

/* Each rank gets data from its left neighbour only, and then from nobody. */
static void sparse(void) {
    int sent[N_RANKS] = {0};
    int received[N_RANKS] = {0};
    int places[N_RANKS] = {0, 1, 2, 3};
    sent[right] = received[left] = sent[rank] = received[rank] = 1;
    clew_phase("ring");
    MPI_Alltoallv(out, sent, places, MPI_INT, in, received, places, MPI_INT, WORLD);
    clew_phase("empty");
    MPI_Allreduce(MPI_IN_PLACE, in, 0, MPI_INT, MPI_SUM, WORLD);
}

/* The second window and file may get the handles of the first. */
static void objects(void) {
    for (int round = 0; round < 2; round++) {
        MPI_Win window;
        MPI_File file;
        MPI_Win_allocate(sizeof(int[8]), sizeof(int), MPI_INFO_NULL, WORLD, &(void *){0}, &window);
        MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
        MPI_Accumulate(out, 2, MPI_INT, right, 3, 2, MPI_INT, MPI_REPLACE, window);
        MPI_Win_unlock(right, window);
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
        MPI_File_open(WORLD, "corners.data",
                      MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file);
        MPI_File_write_at_all(file, (MPI_Offset)8 * rank, out, 2, MPI_INT, IGNORE);
        MPI_File_close(&file);
        EXPECT(MPI_File_sync(file) != MPI_SUCCESS);
    }
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"jumps", jumps, MPI_THREAD_SERIALIZED},
        {"jump-and-exit", jump_and_exit},
        {"handler-sends", handler_sends},
        {"callbacks", callbacks},
        {"one-at-a-time", one_at_a_time},
        {"arrays-in-turn", arrays_in_turn},
        {"poll-without-repeating", poll_without_repeating},
        {"poll-in-turn", poll_in_turn},
        {"in-place", in_place},
        {"swap-in-place", swap_in_place},
        {"partless-types", partless_types},
        {"leaders-tag", leaders_tag},
        {"sparse", sparse},
        {"objects", objects},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
