/* Reaches one MPI call by thousands of ways, and sends each way's name along as its tag: the
 * routines from the thread's first, as digits in base 5.
 * Usage: walk THREADS, walk deep DEPTH, or walk wide DEPTH */
#include <alloca.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static
/* Keeps a call from becoming a jump or merging with another, and memory from being optimised away.
 */
#define USE(pointer) __asm__ volatile("" : : "r"(pointer), "i"(__COUNTER__) : "memory")

enum { PLAIN = 1, INLINED, GROWING, ALIGNED, BASE, DEEPEST = 6, ROUNDS = 4000, MOST_THREADS = 8 };

typedef struct {
    unsigned seed;
    MPI_Comm comm;
    uintptr_t top;
} Walker;

APART void meet(const Walker *walker, int way) {
    int got;
    MPI_Sendrecv(&way, 1, MPI_INT, 0, way, &got, 1, MPI_INT, 0, way, walker->comm,
                 MPI_STATUS_IGNORE);
    USE(&got);
}

APART void plain(Walker *walker, int way, int depth);
APART void growing(Walker *walker, int way, int depth);
APART void aligned(Walker *walker, int way, int depth);

#define GO_ON(walker, way, depth)                                                                  \
    do {                                                                                           \
        int choice = (depth) < DEEPEST ? rand_r(&(walker)->seed) % 4 : 0;                          \
        if (choice == 0)                                                                           \
            meet(walker, way);                                                                     \
        else if (choice == 1)                                                                      \
            plain(walker, (way)*BASE + PLAIN, (depth) + 1);                                        \
        else if (choice == 2)                                                                      \
            growing(walker, (way)*BASE + GROWING, (depth) + 1);                                    \
        else                                                                                       \
            aligned(walker, (way)*BASE + ALIGNED, (depth) + 1);                                    \
        USE(walker);                                                                               \
    } while (0)

static inline __attribute__((always_inline)) void inlined(Walker *walker, int way, int depth) {
    GO_ON(walker, way, depth);
}

APART void plain(Walker *walker, int way, int depth) {
    if (depth < DEEPEST && rand_r(&walker->seed) % 2)
        inlined(walker, way * BASE + INLINED, depth + 1);
    else
        GO_ON(walker, way, depth);
}

/* It grows to the next of a few fixed addresses and writes nothing there. So different ways end at
 * one stack pointer, with the return addresses of earlier ways still in place above it. */
APART void growing(Walker *walker, int way, int depth) {
    enum { STEP = 4096 };
    uintptr_t used = walker->top - (uintptr_t)__builtin_frame_address(0);
    USE(alloca(2 * STEP - used % STEP));
    GO_ON(walker, way, depth);
}

APART void aligned(Walker *walker, int way, int depth) {
    _Alignas(256) char block[256];
    USE(block);
    GO_ON(walker, way, depth);
}

APART void *walk(void *data) {
    Walker *walker = data;
    walker->top = (uintptr_t)__builtin_frame_address(0);
    for (int round = 0; round < ROUNDS; round++)
        GO_ON(walker, 0, 0);
    return NULL;
}

APART void sink(const Walker *walker, long depth) {
    if (depth > 0)
        sink(walker, depth - 1);
    else
        meet(walker, 0);
    USE(walker);
}

/* No two of its calls have the same stack. */
APART void branch(const Walker *walker, long depth) {
    if (depth == 0) {
        meet(walker, 0);
    } else {
        branch(walker, depth - 1);
        USE(walker);
        branch(walker, depth - 1);
    }
    USE(walker);
}

int main(int argc, char **argv) {
    Walker walkers[MOST_THREADS] = {{.comm = MPI_COMM_SELF}};
    pthread_t threads[MOST_THREADS];
    long n = strtol(argv[1], NULL, 10);
    MPI_Init_thread(&argc, &argv, n > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    if (strcmp(argv[1], "deep") == 0)
        sink(walkers, strtol(argv[2], NULL, 10));
    if (strcmp(argv[1], "wide") == 0)
        branch(walkers, strtol(argv[2], NULL, 10));
    for (long i = 1; i < n; i++) {
        walkers[i].seed = (unsigned)i;
        MPI_Comm_dup(MPI_COMM_SELF, &walkers[i].comm);
    }
    for (long i = 1; i < n; i++)
        pthread_create(&threads[i], NULL, walk, &walkers[i]);
    if (n > 0)
        walk(walkers);
    for (long i = 1; i < n; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
