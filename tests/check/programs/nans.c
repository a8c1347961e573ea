/* nans spreads: a ring with a fill value in one field, and a NaN that rank 2 makes in step 5.
 * nans put|get|file: the same NaN, handed on through a window or a file.
 * nans calls: each way to start and complete a message, whose data is its tag. */
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { N = 4, N_THREADED = 50 };

static int rank;
static int size;

static void shift(double *field) {
    double halo[N];
    MPI_Sendrecv(field, N, MPI_DOUBLE, (rank + 1) % size, 0, halo, N, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < N; i++)
        field[i] = (field[i] + halo[i]) / 2;
}

static void spread(void) {
    double depth[N] = {NAN, 1, 2, 3};
    double heat[N] = {rank};
    for (int step = 0; step < 10; step++) {
        if (rank == 2 && step == 5)
            heat[1] = NAN;
        shift(depth);
        shift(heat);
        double sum = heat[1];
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
}

/* Each rank ends up with the value of the one before it. */
static void hand_on(const char *way, MPI_Win window, double *cell, MPI_File file, double *value) {
    int before = (rank + size - 1) % size;
    if (strcmp(way, "file") == 0) {
        MPI_File_write_at(file, 8L * rank, value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
        MPI_File_read_at(file, 8L * before, value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
        return;
    }
    *cell = *value;
    MPI_Win_fence(0, window);
    if (strcmp(way, "put") == 0)
        MPI_Put(value, 1, MPI_DOUBLE, (rank + 1) % size, 0, 1, MPI_DOUBLE, window);
    else
        MPI_Get(value, 1, MPI_DOUBLE, before, 0, 1, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    *value = strcmp(way, "put") == 0 ? *cell : *value;
}

static void spread_by(const char *way) {
    double *cell;
    MPI_Win window;
    MPI_File file;
    MPI_Win_allocate(16, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &window);
    MPI_File_open(WORLD, "values", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_atomicity(file, 1);
    for (int step = 0; step < 10; step++) {
        double value = rank == 2 && step >= 5 ? NAN : 1.0;
        hand_on(way, window, cell, file, &value);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    MPI_File_close(&file);
    MPI_Win_free(&window);
}

static void poll_for(MPI_Request *request) {
    for (int is_done = 0; !is_done;)
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
}

static void *exchange_often(void *first_tag) {
    for (int tag = *(int *)first_tag; tag < *(int *)first_tag + N_THREADED; tag++) {
        double in;
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_DOUBLE, 1 - rank, tag, WORLD, &requests[0]);
        MPI_Isend(&(double){tag}, 1, MPI_DOUBLE, 1 - rank, tag, WORLD, &requests[1]);
        poll_for(&requests[0]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    return NULL;
}

static int exchange_within(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    double in;
    return MPI_Sendrecv(&(double){9}, 1, MPI_DOUBLE, 1 - rank, 9, &in, 1, MPI_DOUBLE, 1 - rank, 9,
                        WORLD, MPI_STATUS_IGNORE);
}

static void use_requests(int other) {
    double out[] = {0, 1, 2, 3, 4, 5};
    double in[6];
    MPI_Request requests[5];
    MPI_Status statuses[5];
    MPI_Recv_init(&in[1], 1, MPI_DOUBLE, other, 1, WORLD, &requests[0]);
    MPI_Send_init(&out[0], 1, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Send_init(&out[2], 1, MPI_DOUBLE, other, 2, WORLD, &requests[2]);
    MPI_Send_init(&out[1], 1, MPI_DOUBLE, other, 1, WORLD, &requests[3]);
    MPI_Recv_init(&in[2], 1, MPI_DOUBLE, other, 2, WORLD, &requests[4]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(5, requests);
        MPI_Waitall(5, requests, statuses);
    }
    for (int i = 0; i < 5; i++)
        MPI_Request_free(&requests[i]);
    MPI_Isendrecv(&out[3], 1, MPI_DOUBLE, other, 3, &in[3], 1, MPI_DOUBLE, other, 3, WORLD,
                  requests);
    poll_for(requests);
    MPI_Message messages[2];
    MPI_Isend(&out[4], 1, MPI_DOUBLE, other, 4, WORLD, &requests[0]);
    MPI_Isend(&out[5], 1, MPI_DOUBLE, other, 5, WORLD, &requests[1]);
    MPI_Mprobe(other, 4, WORLD, &messages[0], MPI_STATUS_IGNORE);
    for (int is_there = 0; !is_there;)
        MPI_Improbe(other, 5, WORLD, &is_there, &messages[1], MPI_STATUS_IGNORE);
    MPI_Imrecv(&in[5], 1, MPI_DOUBLE, &messages[1], &requests[2]);
    MPI_Mrecv(&in[4], 1, MPI_DOUBLE, &messages[0], MPI_STATUS_IGNORE);
    MPI_Waitall(3, requests, statuses);
}

static void make_calls(void) {
    double in;
    MPI_Request long_open;
    MPI_Irecv(&in, 1, MPI_DOUBLE, 1 - rank, 8, WORLD, &long_open);
    use_requests(1 - rank);
    pthread_t thread;
    pthread_create(&thread, NULL, exchange_often, &(int){100});
    exchange_often(&(int){200});
    pthread_join(thread, NULL);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, exchange_within, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Send(&(double){8}, 1, MPI_DOUBLE, 1 - rank, 8, WORLD);
    MPI_Wait(&long_open, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (strcmp(argv[1], "calls") == 0)
        make_calls();
    else if (strcmp(argv[1], "spreads") == 0)
        spread();
    else
        spread_by(argv[1]);
    return MPI_Finalize();
}
