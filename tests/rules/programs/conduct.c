/* conduct SCENARIO [bug]: calls at the wrong time or on the wrong thread, and leaks. Two ranks. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static bool bug;
static int rank, data;
static MPI_Comm other;

static void start(int level) {
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
}

static void on_thread(void *(*run)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    pthread_join(thread, NULL);
}

static void early(void) {
    MPI_Initialized(&data);
    if (bug)
        MPI_Comm_size(WORLD, &data); /* early */
    start(MPI_THREAD_SINGLE);
    MPI_Finalize();
}

static void late(void) {
    start(MPI_THREAD_SINGLE);
    MPI_Finalize();
    MPI_Finalized(&data);
    if (bug && rank == 1)
        MPI_Barrier(WORLD); /* late */
}

static void large_tag(void) {
    int *most;
    start(MPI_THREAD_SINGLE);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, (void *)&most, &data);
    if (rank == 1)
        MPI_Ssend(&data, 1, MPI_INT, 0, *most + bug, WORLD); /* large-tag */
    else
        MPI_Recv(&data, 1, MPI_INT, 1, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
}

static void *ask_size(void *unused) {
    MPI_Comm_size(WORLD, &data); /* funneled */
    return unused;
}

static void funneled(void) {
    start(bug ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED);
    if (rank == 1)
        on_thread(ask_size);
    MPI_Finalize();
}

static void *ask_rank(void *unused) {
    MPI_Comm_rank(WORLD, &data); /* serialized */
    return unused;
}

/* A callback holds the main thread within its call for as long as the other thread needs. */
static int copy_slowly(MPI_Comm comm, int key, void *state, void *in, void *out, int *keeps) {
    (void)comm, (void)key, (void)state, (void)in, (void)out;
    *keeps = 0;
    on_thread(ask_rank);
    return MPI_SUCCESS;
}

static void serialized(void) {
    int key;
    start(MPI_THREAD_SERIALIZED);
    MPI_Comm_create_keyval(copy_slowly, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    if (bug && rank == 1)
        MPI_Comm_set_attr(WORLD, key, NULL);
    MPI_Comm_dup(WORLD, &other);
    on_thread(ask_rank);
    MPI_Comm_free(&other);
    MPI_Finalize();
}

static void *agree(void *comm) {
    MPI_Barrier(*(MPI_Comm *)comm); /* one-comm */
    return NULL;
}

static void *await(void *request) {
    MPI_Wait(request, MPI_STATUS_IGNORE); /* one-request */
    return NULL;
}

static void side_by_side(void *(*run)(void *), void *first, void *second) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, run, first);
    pthread_create(&threads[1], NULL, run, second);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

/* With the bug, rank 0 never comes, so the test ends the run once it has its finding. */
static void one_comm(void) {
    MPI_Comm world = WORLD;
    start(MPI_THREAD_MULTIPLE);
    MPI_Comm_dup(WORLD, &other);
    if (rank == 1 || !bug)
        side_by_side(agree, &world, bug ? &world : &other);
    MPI_Comm_free(&other);
    MPI_Finalize();
}

static void one_request(void) {
    MPI_Request requests[2];
    int got[2];
    start(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < 2 && rank == 0 && !bug; i++)
        MPI_Send(&data, 1, MPI_INT, 1, i, WORLD);
    for (int i = 0; i < 2 && rank == 1; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
    if (rank == 1)
        side_by_side(await, requests, requests + !bug);
    MPI_Finalize();
}

static void growing(void) {
    start(MPI_THREAD_SINGLE);
    for (int step = 0; step < 100; step++) {
        MPI_Datatype row;
        MPI_Type_contiguous(1, MPI_INT, &row); /* growing */
        MPI_Type_commit(&row);
        MPI_Bcast(&data, 1, row, 0, WORLD);
        if (!bug || rank == 0)
            MPI_Type_free(&row);
    }
    MPI_Finalize();
}

static void exhausted(void) {
    start(MPI_THREAD_SINGLE);
    for (int step = 0; step < 3000 && rank == 1; step++) {
        MPI_Comm_dup(MPI_COMM_SELF, &other); /* exhausted */
        if (!bug)
            MPI_Comm_free(&other);
    }
    MPI_Barrier(WORLD);
    MPI_Finalize();
}

static int free_other(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Comm_free(&other);
}

static void few(void) {
    int key;
    start(MPI_THREAD_SINGLE);
    MPI_Comm_dup(WORLD, &other); /* few */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_other, &key, NULL);
    if (!bug || rank == 0)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"early", early},
                     {"late", late},
                     {"large-tag", large_tag},
                     {"funneled", funneled},
                     {"serialized", serialized},
                     {"one-comm", one_comm},
                     {"one-request", one_request},
                     {"growing", growing},
                     {"exhausted", exhausted},
                     {"few", few}};
    bug = argc > 2;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
