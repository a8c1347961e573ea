#include "thread-stacks/waiting.h"

#include "stream/clock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint64_t clew_milliseconds(void) {
    return clew_nanoseconds() / 1000000;
}

/* stack.c knows this function's frame, and leaves out those within it. */
__attribute__((noinline)) void clew_wait_on(_Atomic uint32_t *word, uint32_t value,
                                            uint64_t milliseconds) {
    int programs_errno = errno;
    struct timespec span = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000000)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &span);
    errno = programs_errno;
}

void clew_wake(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void clew_nap(uint64_t milliseconds) {
    static _Atomic uint32_t never_woken;
    clew_wait_on(&never_woken, 0, milliseconds);
}
