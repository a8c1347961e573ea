#include "stream/lock.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAK_FOR_BIAS = 1024, /* taking a bias away costs microseconds, which this many turns repay */
    MOST_BIASES = 64,
    MOST_SPINS = 200,
    MOST_YIELDS = 100,
};

__thread ClewLockHolder clew_lock_holder __attribute__((tls_model("initial-exec")));
ClewBias *clew_favoured;

static bool allows_bias;
static bool is_taken; /* by a thread without the bias; it guards the rest */
static ClewBias biases[MOST_BIASES];
static int n_biases;
static const ClewLockHolder *latest_holder;
static int streak;

void clew_allow_bias(void) {
    int programs_errno = errno;
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0)
        __atomic_store_n(&allows_bias, true, __ATOMIC_RELAXED);
    errno = programs_errno;
}

/* The holder may be waiting for the disk, or for this very core. The C library's nanosleep() could
 * cancel the thread. */
static void wait_while(const bool *is_held) {
    static const struct timespec nap = {.tv_nsec = 50000};
    int programs_errno = errno;
    for (unsigned turn = 0; __atomic_load_n(is_held, __ATOMIC_ACQUIRE); turn++) {
        if (turn >= MOST_SPINS + MOST_YIELDS)
            syscall(SYS_nanosleep, &nap, NULL);
        else if (turn >= MOST_SPINS)
            sched_yield();
    }
    errno = programs_errno;
}

/* After the barrier, the favoured thread has either shown that it is inside, or will see the
 * change.
 */
static void revoke_bias(void) {
    const ClewBias *favoured = clew_favoured;
    __atomic_store_n(&clew_favoured, NULL, __ATOMIC_SEQ_CST);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
    wait_while(&favoured->is_inside);
}

void clew_take_lock(void) {
    ClewLockHolder *holder = &clew_lock_holder;
    if (holder->depth > 0) {
        holder->depth++;
        return;
    }
    bool is_biased = clew_try_biased_lock();
    clew_set_lock_depth(1);
    holder->is_biased = is_biased;
    if (is_biased)
        return;
    while (__atomic_exchange_n(&is_taken, true, __ATOMIC_ACQUIRE))
        wait_while(&is_taken);
    if (clew_favoured)
        revoke_bias();
}

static void count_turn(ClewLockHolder *holder) {
    streak = latest_holder == holder && streak < STREAK_FOR_BIAS ? streak + 1 : 1;
    latest_holder = holder;
    if (streak < STREAK_FOR_BIAS || !__atomic_load_n(&allows_bias, __ATOMIC_RELAXED))
        return;
    if (!holder->bias && n_biases < MOST_BIASES)
        holder->bias = &biases[n_biases++];
    __atomic_store_n(&clew_favoured, holder->bias, __ATOMIC_RELAXED);
}

void clew_release_lock(void) {
    ClewLockHolder *holder = &clew_lock_holder;
    if (holder->depth > 1) {
        holder->depth--;
    } else if (holder->is_biased) {
        clew_release_biased_lock();
    } else {
        count_turn(holder);
        __atomic_store_n(&is_taken, false, __ATOMIC_RELEASE);
        clew_set_lock_depth(0);
    }
}
