/* Correct programs with every kind of buffer, on three ranks. After each operation the program
 * notes the digests that it should have, from MPI_Pack, as the events "gave" and "got". */
#include "scenario.h"

#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define IGNORE MPI_STATUS_IGNORE
#define N(array) ((int)(sizeof(array) / sizeof *(array)))

enum { RANKS = 3, ROOM = 1 << 20, N_TYPES = 400, PAGE = 1 << 16 };

static int out[ROOM], in[ROOM];

static void note(const char *what, const void *buffer, int count, MPI_Datatype type) {
    static char packed[sizeof out];
    int length = 0;
    MPI_Pack(buffer, count, type, packed, sizeof packed, &length, WORLD);
    if (length > 0)
        clew_event(what, CLEW_INT("hash", (long long)XXH3_64bits(packed, (size_t)length)));
}

static void gave_ints(const int *buffer, int count) {
    note("gave", buffer, count, MPI_INT);
}

static void got_ints(const int *buffer, int count) {
    note("got", buffer, count, MPI_INT);
}

static void fill(int *buffer, int count) {
    static unsigned state;
    for (int i = 0; i < count; i++)
        buffer[i] = (int)((state = state * 1664525 + 1013904223 + (unsigned)rank) >> 12);
}

/* Random datatypes, the same on every rank */

static int pick(int n) {
    static unsigned long long state = 7;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % n;
}

/* Open MPI takes a stride of -1 byte for none, so these are even. */
static MPI_Datatype derive(MPI_Datatype part, MPI_Datatype other) {
    int lengths[] = {pick(4), 1 + pick(3), pick(3)};
    int offsets[] = {pick(9) - 2, pick(9), pick(20)};
    MPI_Aint bytes[] = {8L * offsets[0], 8L * offsets[1], 8L * offsets[2]};
    MPI_Datatype type;
    int kind = pick(11);
    kind == 0   ? MPI_Type_contiguous(1 + pick(40), part, &type)
    : kind == 1 ? MPI_Type_vector(1 + pick(9), lengths[1], 2 * pick(6) - 4, part, &type)
    : kind == 2 ? MPI_Type_create_hvector(1 + pick(4), lengths[1], 8L * pick(9), part, &type)
    : kind == 3 ? MPI_Type_indexed(3, lengths, offsets, part, &type)
    : kind == 4 ? MPI_Type_create_hindexed(3, lengths, bytes, part, &type)
    : kind == 5 ? MPI_Type_create_indexed_block(3, lengths[1], offsets, part, &type)
    : kind == 6 ? MPI_Type_create_hindexed_block(3, lengths[1], bytes, part, &type)
    : kind == 7
        ? MPI_Type_create_struct(3, lengths, bytes, (MPI_Datatype[]){other, part, other}, &type)
    : kind == 8 ? MPI_Type_create_resized(part, -8L * pick(2), 8L * (1 + pick(9)), &type)
    : kind == 9 ? MPI_Type_dup(part, &type)
                : MPI_Type_create_subarray(3, (int[]){4, 3, 5}, (int[]){2, 1 + pick(2), 3},
                                           (int[]){pick(3), 1, pick(3)},
                                           pick(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, part, &type);
    return type;
}

static MPI_Datatype random_type(int depth) {
    const MPI_Datatype basic[] = {MPI_CHAR,       MPI_SHORT,     MPI_INT,
                                  MPI_DOUBLE,     MPI_FLOAT,     MPI_C_DOUBLE_COMPLEX,
                                  MPI_DOUBLE_INT, MPI_SHORT_INT, MPI_2INT};
    MPI_Datatype part = depth > 1 ? random_type(depth - 1) : basic[pick(N(basic))];
    MPI_Datatype type = derive(part, basic[pick(N(basic))]);
    if (depth > 1)
        MPI_Type_free(&part);
    return type;
}

/* It is received packed, since such a datatype may name a byte twice. */
static void send_typed(const void *buffer, int count, MPI_Datatype type) {
    MPI_Status status;
    int length;
    MPI_Sendrecv(buffer, count, type, right, 0, in, sizeof in, MPI_PACKED, left, 0, WORLD, &status);
    MPI_Get_count(&status, MPI_PACKED, &length);
    note("gave", buffer, count, type);
    note("got", in, length, MPI_BYTE);
}

/* A variable would have a type for them to contradict. */
static void datatypes(void) {
    int *block = malloc(sizeof out);
    fill(block, ROOM);
    for (int i = 0; i < N_TYPES; i++) {
        MPI_Datatype type = random_type(1 + pick(3));
        MPI_Aint low;
        MPI_Aint extent;
        MPI_Aint width;
        MPI_Type_commit(&type);
        MPI_Type_get_extent(type, &low, &extent);
        MPI_Type_get_true_extent(type, &low, &width);
        if (3 * labs(extent) + labs(low) + width < ROOM)
            send_typed(block + ROOM / 2, 1 + pick(3), type);
        MPI_Type_free(&type);
    }
    free(block);
}

static void from_bottom(void) {
    int local[3] = {rank, 4, 5};
    MPI_Aint addresses[2];
    MPI_Datatype type;
    MPI_Get_address(local, &addresses[0]);
    MPI_Get_address(out, &addresses[1]);
    MPI_Type_create_hindexed(2, (int[]){3, 5000}, addresses, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(MPI_BOTTOM, 1, type, right, 0, in, ROOM, MPI_INT, left, 0, WORLD, IGNORE);
    memmove(out + 3, out, 5000 * sizeof *out);
    memcpy(out, local, sizeof local);
    gave_ints(out, 5003);
    got_ints(in, 5003);
    MPI_Type_free(&type);
}

/* Columns interleave, the last is not filled, and their datatype is freed before the wait. */
static void into_columns(void) {
    enum { WIDTH = 4, HEIGHT = 700, SHORT = 333 };
    MPI_Request requests[WIDTH];
    MPI_Datatype column;
    MPI_Type_vector(HEIGHT, 1, WIDTH, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < WIDTH; i++)
        MPI_Irecv(in + i, 1, column, left, i, WORLD, &requests[i]);
    MPI_Type_free(&column);
    for (int i = 0; i < WIDTH; i++) {
        MPI_Send(out + i, i + 1 < WIDTH ? HEIGHT : SHORT, MPI_INT, right, i, WORLD);
        gave_ints(out + i, i + 1 < WIDTH ? HEIGHT : SHORT);
    }
    for (int i = 0; i < WIDTH; i++) {
        MPI_Wait(&requests[i], IGNORE);
        MPI_Type_vector(i + 1 < WIDTH ? HEIGHT : SHORT, 1, WIDTH, MPI_INT, &column);
        MPI_Type_commit(&column);
        note("got", in + i, 1, column);
        MPI_Type_free(&column);
    }
}

static void persistent(void) {
    MPI_Request requests[3];
    MPI_Recv_init(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Recv_init(in, 9, MPI_INT, left, 0, WORLD, &requests[1]);
    MPI_Send_init(out, 9, MPI_INT, right, 0, WORLD, &requests[2]);
    for (int round = 0; round < 3; round++) {
        fill(out, 9);
        MPI_Startall(3, requests);
        gave_ints(out, 9);
        for (int done = 0; !done;)
            MPI_Testall(3, requests, &done, MPI_STATUSES_IGNORE);
        got_ints(in, 9);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

static void matched_and_replaced(void) {
    MPI_Request request;
    MPI_Message message;
    MPI_Isend(out, 6, MPI_INT, right, 0, WORLD, &request);
    gave_ints(out, 6);
    MPI_Mprobe(left, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 50, MPI_INT, &message, IGNORE);
    got_ints(in, 6);
    MPI_Wait(&request, IGNORE);
    memcpy(in, out, 6 * sizeof *in);
    MPI_Sendrecv_replace(in, 6, MPI_INT, right, 0, left, 0, WORLD, IGNORE);
    gave_ints(out, 6);
    got_ints(in, 6);
}

static void messages(void) {
    fill(out, ROOM);
    from_bottom();
    into_columns();
    persistent();
    matched_and_replaced();
    for (int count = 1; count <= ROOM; count = count * 3 + 1)
        send_typed(out + 1, count - 1, MPI_INT);
}

/* Collectives. What MPI ignores on a rank is a pointer that must not be followed. */

static void *const wild = (void *)8;
static const int counts[] = {2, 0, 3};
static const int offsets[] = {7, 100, 1};

static void note_parts(const char *what, const int *buffer) {
    MPI_Datatype type;
    MPI_Type_indexed(RANKS, counts, offsets, MPI_INT, &type);
    MPI_Type_commit(&type);
    note(what, buffer, 1, type);
    MPI_Type_free(&type);
}

static void rooted(void) {
    bool is_root = rank == 2;
    MPI_Bcast(is_root ? out : in, 5, MPI_INT, 2, WORLD);
    is_root ? gave_ints(out, 5) : got_ints(in, 5);
    MPI_Scatter(is_root ? out : wild, 4, MPI_INT, in, 4, MPI_INT, 2, WORLD);
    gave_ints(out, is_root * 4 * RANKS);
    got_ints(in, 4);
    MPI_Scatterv(is_root ? out : wild, counts, offsets, MPI_INT, is_root ? MPI_IN_PLACE : in,
                 counts[rank], MPI_INT, 2, WORLD);
    is_root ? note_parts("gave", out) : got_ints(in, counts[rank]);
    MPI_Gather(out, 4, MPI_INT, is_root ? in : wild, 4, MPI_INT, 2, WORLD);
    gave_ints(out, 4);
    got_ints(in, is_root * 4 * RANKS);
    memcpy(in + offsets[rank], out, 3 * sizeof *in);
    MPI_Gatherv(is_root ? MPI_IN_PLACE : out, counts[rank], MPI_INT, is_root ? in : wild,
                is_root ? counts : wild, is_root ? offsets : wild, MPI_INT, 2, WORLD);
    gave_ints(out, counts[rank]);
    if (is_root)
        note_parts("got", in);
    MPI_Reduce(out, is_root ? in : out, 4, MPI_INT, MPI_MAX, 2, WORLD);
    gave_ints(out, 4);
    got_ints(in, is_root * 4);
}

static void among_all(void) {
    MPI_Request request;
    memcpy(in + 4L * rank, out, 4 * sizeof *in);
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    gave_ints(out, 4);
    got_ints(in, 4 * RANKS);
    memcpy(in, out, 2L * RANKS * sizeof *in);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, in, 2, MPI_INT, WORLD);
    gave_ints(out, 2 * RANKS);
    got_ints(in, 2 * RANKS);
    int own = counts[rank];
    MPI_Alltoallw(out, counts, (int[]){28, 400, 4}, (MPI_Datatype[]){MPI_INT, MPI_INT, MPI_INT}, in,
                  (int[]){own, own, own}, (int[]){0, 4 * own, 8 * own},
                  (MPI_Datatype[]){MPI_INT, MPI_INT, MPI_INT}, WORLD);
    note_parts("gave", out);
    got_ints(in, own * RANKS);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_MIN, WORLD);
    gave_ints(out, 5);
    got_ints(in, own);
    memcpy(in, out, 2L * RANKS * sizeof *in);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, in, 2, MPI_INT, MPI_MIN, WORLD);
    gave_ints(out, 2 * RANKS);
    got_ints(in, 2);
    MPI_Exscan(out, in, 3, MPI_INT, MPI_MAX, WORLD);
    gave_ints(out, 3);
    got_ints(in, rank > 0 ? 3 : 0);
}

static void on_other_communicators(void) {
    MPI_Comm line;
    MPI_Comm half;
    MPI_Comm inter;
    int first = rank == 0 ? 2 : 0;
    int count = rank == 1 ? 4 : 2;
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, line);
    gave_ints(out + first, count);
    got_ints(in + first, count);
    MPI_Comm_split(WORLD, rank == 0, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank == 0, 0, &inter);
    MPI_Reduce(rank == 0 ? out : wild, rank == 1 ? in : wild, 3, MPI_INT, MPI_MAX,
               (int[]){0, MPI_ROOT, MPI_PROC_NULL}[rank], inter);
    gave_ints(out, rank == 0 ? 3 : 0);
    got_ints(in, rank == 1 ? 3 : 0);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
    MPI_Comm_free(&line);
}

static void collectives(void) {
    fill(out, 200);
    rooted();
    among_all();
    on_other_communicators();
}

/* Numbers, sent to the right with the tags 1 to 5 */

static void pass_on(const void *buffer, int count, MPI_Datatype type) {
    static int tag;
    static _Alignas(long double) char room[ROOM / 4 * sizeof(long double)];
    tag++;
    MPI_Sendrecv(buffer, count, type, right, tag, room, count, type, left, tag, WORLD, IGNORE);
}

static void numbers(void) {
    enum { LONG = 10001 };
    static double doubles[LONG];
    static float floats[LONG];
    struct {
        double value;
        int index;
    } pairs[2];
    long double wide[2];
    memset(pairs, rank, sizeof pairs);
    memset(wide, rank, sizeof wide);
    pairs[0].value = NAN, pairs[0].index = 4, pairs[1].value = -1.5, pairs[1].index = 8;
    wide[0] = NAN, wide[1] = 2;
    doubles[3] = doubles[5000] = NAN, doubles[7] = 1e308, doubles[8] = 1e308,
    doubles[LONG - 1] = -INFINITY;
    floats[200] = NAN, floats[LONG - 1] = NAN, floats[2] = 0.25F;
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    feclearexcept(FE_ALL_EXCEPT);
    pass_on(doubles, LONG, MPI_DOUBLE);
    pass_on(floats, LONG, MPI_FLOAT);
    pass_on(pairs, 2, MPI_DOUBLE_INT);
    pass_on(wide, 2, MPI_LONG_DOUBLE);
    pass_on((short[]){-3, 9}, 2, MPI_SHORT);
    EXPECT(!fetestexcept(FE_INVALID | FE_OVERFLOW));
}

/* Memory that cannot be read. The sends are refused, so MPI itself never tries. */

static void send_nowhere(const void *buffer) {
    EXPECT(MPI_Send(buffer, PAGE, MPI_BYTE, size, 0, WORLD) != MPI_SUCCESS);
}

static void unreadable(void) {
    char *pages = mmap(NULL, 3L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("empty", 0);
    sigset_t mask;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    fesetround(FE_UPWARD);
    send_typed(pages, 3 * PAGE, MPI_BYTE);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    send_nowhere(pages + PAGE / 2);
    send_nowhere(pages + PAGE);
    send_typed(pages + 2L * PAGE, PAGE, MPI_BYTE);
    munmap(pages + 2L * PAGE, PAGE);
    send_nowhere(pages + 2L * PAGE);
    send_nowhere(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0));
    send_nowhere(wild);
    send_nowhere((void *)-4096L);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    EXPECT(fegetround() == FE_UPWARD && !sigismember(&mask, SIGSEGV) &&
           !sigismember(&mask, SIGBUS));
    send_typed(pages, PAGE, MPI_BYTE);
}

/* Short sends share one handle. Each buffer is used again as soon as its own wait is over. */

static MPI_Request start(int *buffer) {
    MPI_Request request;
    MPI_Isend(buffer, 1, MPI_INT, right, 0, WORLD, &request);
    return request; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void finish(MPI_Request request, int *buffer) {
    MPI_Wait(&request, IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, buffer, 1, MPI_INT, left, 0, WORLD, IGNORE);
    ++*buffer;
}

static void shared_handles(void) {
    enum { MANY = 50 };
    MPI_Request requests[MANY];
    int buffers[MANY] = {0};
    for (int n = 2; n <= MANY; n *= 5) {
        for (int i = 0; i < n; i++)
            requests[i] = start(&buffers[i]);
        for (int i = n; i-- > 0;)
            finish(requests[i], &buffers[i]);
        for (int i = 0; i < n; i++)
            MPI_Isend(&buffers[i], 1, MPI_INT, right, 0, WORLD, &requests[i]);
        for (int i = 0; i < n; i++) {
            MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
            MPI_Wait(&requests[0], IGNORE);
            buffers[i == 0 ? 0 : n - i]++;
            requests[0] = requests[n - 1 - i];
        }
    }
}

static void *exchange_often(void *tag) {
    int buffers[2][5000] = {0};
    MPI_Request requests[2];
    for (int round = 0; round < 200; round++) {
        int count = round % 10 ? 1 : N(buffers[0]);
        buffers[0][0]++;
        MPI_Irecv(buffers[1], count, MPI_INT, left, *(int *)tag, WORLD, &requests[0]);
        MPI_Isend(buffers[0], count, MPI_INT, right, *(int *)tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void threads(void) {
    static int tags[] = {0, 1, 2};
    pthread_t others[N(tags)];
    for (int i = 0; i < N(tags); i++)
        pthread_create(&others[i], NULL, exchange_often, &tags[i]);
    for (int i = 0; i < N(tags); i++)
        pthread_join(others[i], NULL);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"datatypes", datatypes},
        {"messages", messages},
        {"collectives", collectives},
        {"numbers", numbers},
        {"unreadable", unreadable},
        {"shared-handles", shared_handles},
        {"threads", threads, MPI_THREAD_MULTIPLE},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
