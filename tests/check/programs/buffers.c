/* Misuses buffers, or only seems to. It needs two ranks, of which the first has the faults. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define ROUTINE __attribute__((noinline)) static void

enum { N = 8, PAGE = 1 << 16 };

static int rank;
static _Alignas(double) char sink[PAGE];
static struct {
    int count;
    double x, y, z;
} body;

static void take(int n, MPI_Datatype datatype) {
    for (int i = 0; i < n; i++)
        MPI_Recv(sink, PAGE / sizeof(double), datatype, 0, 0, WORLD, IGNORE);
}

static void give(int count) {
    MPI_Send(sink, count, MPI_INT, 0, 0, WORLD);
}

ROUTINE modify(void) {
    int data[N] = {0};
    for (int step = 0; step < 5; step++) {
        MPI_Request request;
        MPI_Isend(data, N, MPI_INT, 1, 0, WORLD, &request); /* modified */
        data[N - 1] += step == 3;
        MPI_Wait(&request, IGNORE); /* modified-wait */
    }
}

ROUTINE share(void) {
    int data[2 * N] = {0};
    MPI_Request request;
    MPI_Isend(data, N, MPI_INT, 1, 0, WORLD, &request); /* shared-first */
    data[N - 1] = 1;
    MPI_Recv(data + N - 1, N, MPI_INT, 1, 0, WORLD, IGNORE); /* shared */
    MPI_Wait(&request, IGNORE);
}

ROUTINE start_in_frame(MPI_Request *request) {
    int local[N] = {1};
    MPI_Isend(local, N, MPI_INT, 1, 0, WORLD, request); /* returned */
}

static void *free_elsewhere(void *block) {
    free(block); /* freed-elsewhere */
    return NULL;
}

ROUTINE release(void) {
    MPI_Request requests[5];
    int *blocks[3] = {calloc(N, sizeof(int)), calloc(N, sizeof(int)), calloc(N, sizeof(int))};
    int *mapped = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *special;
    pthread_t thread;
    MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &special);
    for (int i = 0; i < 3; i++)
        MPI_Isend(blocks[i] + 1, 1, MPI_INT, 1, 0, WORLD, &requests[i]); /* started */
    MPI_Isend(mapped, 1, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Isend(special, 1, MPI_INT, 1, 0, WORLD, &requests[4]);
    MPI_Barrier(WORLD);
    free(blocks[0]);                        /* freed */
    void *grown = realloc(blocks[1], PAGE); /* reallocated */
    munmap(mapped, PAGE);                   /* unmapped */
    MPI_Free_mem(special);                  /* given-back */
    pthread_create(&thread, NULL, free_elsewhere, blocks[2]);
    pthread_join(thread, NULL);
    MPI_Waitall(5, requests, (MPI_Status[5]){0});
    free(grown);
}

ROUTINE send_ints(const void *data, int count) {
    MPI_Send(data, count, MPI_INT, 1, 0, WORLD); /* wrapper */
}

ROUTINE misdescribe(int one) {
    static int kept[2][N];
    int row[N] = {0};
    long total = 0;
    send_ints(row + 2, N - one);
    MPI_Send(&total, 1, MPI_INT, 1, 0, WORLD);  /* mistyped */
    MPI_Send(&body.y, 1, MPI_INT, 1, 0, WORLD); /* member */
    for (int step = 0; step < 2; step++)
        MPI_Recv(kept[1], 2 * N * one, MPI_INT, 1, 0, WORLD, IGNORE); /* overrun */
}

ROUTINE run_faults(int one) {
    MPI_Request request;
    if (rank == 0) {
        modify();
        share();
        start_in_frame(&request);
        MPI_Wait(&request, IGNORE);
        release();
        misdescribe(one);
        return;
    }
    take(6, MPI_INT);
    give(1);
    take(6, MPI_INT);
    MPI_Barrier(WORLD);
    take(3, MPI_INT);
    give(N);
    give(N + 1);
}

/* Its room overlaps another buffer, which is lawful, and passes its variable's end, which is only
 * a warning. Its data does neither. */
ROUTINE offer_too_much(int one) {
    int data[2 * N] = {0};
    MPI_Request requests[2];
    MPI_Irecv(data, 4 * N * one, MPI_INT, 1, 0, WORLD, &requests[0]); /* overstated */
    MPI_Irecv(data + N, N, MPI_INT, 1, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    int *block = malloc(sizeof *block);
    MPI_Irecv(block, 1, MPI_INT, 1, 1, WORLD, requests);
    MPI_Cancel(requests);
    free(block);
    MPI_Wait(requests, IGNORE);
}

/* A block between the two that a datatype joins is freed. */
ROUTINE join_variables(void) {
    int first = 0;
    int second = 0;
    int *blocks[3] = {calloc(1, N), calloc(1, N), calloc(1, N)};
    const int *pairs[2][2] = {{&first, &second}, {blocks[0], blocks[2]}};
    for (int i = 0; i < 2; i++) {
        MPI_Datatype both;
        MPI_Request request;
        MPI_Type_create_hindexed_block(
            2, 1, (MPI_Aint[]){(MPI_Aint)pairs[i][0], (MPI_Aint)pairs[i][1]}, MPI_INT, &both);
        MPI_Type_commit(&both);
        MPI_Isend(MPI_BOTTOM, 1, both, 1, 0, WORLD, &request);
        if (i == 1)
            free(blocks[1]);
        MPI_Wait(&request, IGNORE);
        MPI_Type_free(&both);
    }
    free(blocks[0]);
    free(blocks[2]);
}

ROUTINE reinterpret(void) {
    union {
        double real;
        int words[2];
    } either = {0};
    _Alignas(int) char raw[N] = {0};
    unsigned positive = 0;
    MPI_Send(&either, 2, MPI_INT, 1, 0, WORLD);
    MPI_Send(raw, 2, MPI_INT, 1, 0, WORLD);
    MPI_Send(&positive, 1, MPI_INT, 1, 0, WORLD);
#ifdef __SIZEOF_INT128__
    __int128 wide = 0;
    MPI_Bcast(&wide, 2, MPI_INT64_T, 0, MPI_COMM_SELF);
#endif
    { send_ints((int[2 *N]){1}, 2 * N); }
    double later[N / 2] = {0}; /* it may get the slot of that literal */
    MPI_Send(later, sizeof later, MPI_BYTE, 1, 0, WORLD);
    MPI_Send(&body.x, 3, MPI_DOUBLE, 1, 0, WORLD);
}

ROUTINE free_after_a_look(void) {
    int *block = calloc(N, sizeof *block);
    MPI_Request request;
    MPI_Isend(block, N, MPI_INT, 1, 0, WORLD, &request);
    for (int is_done = 0; !is_done;)
        MPI_Request_get_status(request, &is_done, IGNORE);
    free(block);
    MPI_Wait(&request, IGNORE);
}

ROUTINE exchange_variables(void) {
    static int first, second;
    const MPI_Datatype types[] = {MPI_INT, MPI_INT};
    const int counts[] = {1, 1};
    MPI_Alltoallw(sink, counts, (int[]){0, 4}, types, &first, counts,
                  (int[]){0, (int)((MPI_Aint)&second - (MPI_Aint)&first)}, types, WORLD);
}

ROUTINE run_lawful(int one) {
    exchange_variables();
    if (rank == 0) {
        offer_too_much(one);
        join_variables();
        reinterpret();
        free_after_a_look();
        return;
    }
    give(N);
    give(N);
    take(6, MPI_INT);
    take(1, MPI_BYTE);
    take(1, MPI_DOUBLE);
    take(1, MPI_INT);
}

/* The first message fits into the memory that there is. */
ROUTINE run_off_the_end(void) {
    char *pages =
        mmap(NULL, 2UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    for (int count = 1; count <= 2; count++)
        if (rank == 0)
            MPI_Recv(pages + PAGE - sizeof(int), N, MPI_INT, 1, 0, WORLD, IGNORE); /* beyond */
        else
            give(count);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    if (strcmp(argv[1], "faults") == 0)
        run_faults(argc - 1);
    else if (strcmp(argv[1], "lawful") == 0)
        run_lawful(argc - 1);
    else
        run_off_the_end();
    return MPI_Finalize();
}
