#include "thread-stacks/requests.h"

#include "format/thread-stacks-format.h"
#include "thread-stacks/waiting.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A mapping of the file, as a futex. Only the kernel reads it, so there is never a SIGBUS. */
static void *_Atomic bell;
static _Atomic uint32_t spare_bell; /* for when that fails */

static int open_file(int bundle, int flags) {
    return openat(bundle, CLEW_REQUESTS_FILE, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
}

void clew_requests_open(int bundle) {
    struct stat status;
    int file = open_file(bundle, O_RDWR | O_CREAT);
    if (file >= 0 && fstat(file, &status) == 0 &&
        (status.st_size > 0 || ftruncate(file, sizeof(ClewRequests)) == 0)) {
        void *page = mmap(NULL, sizeof(ClewRequests), PROT_READ, MAP_SHARED, file, 0);
        bell = page == MAP_FAILED ? NULL : page;
    }
    close(file);
}

/* A file server shows a change at once only to those who open the file anew. */
void clew_requests_read(int bundle, ClewRequestCounts *counts) {
    ClewRequests requests;
    int file = open_file(bundle, O_RDONLY);
    if (file >= 0 && read(file, &requests, sizeof requests) == sizeof requests)
        *counts = (ClewRequestCounts){le16toh(requests.n_asks), le16toh(requests.n_stops),
                                      requests.is_stopped};
    close(file);
}

void clew_requests_add_stop(int bundle, ClewRequestCounts *counts) {
    uint16_t stored = htole16((uint16_t)(counts->n_stops + 1));
    int file = open_file(bundle, O_WRONLY);
    if (pwrite(file, &stored, sizeof stored, offsetof(ClewRequests, n_stops)) == sizeof stored)
        counts->n_stops++;
    close(file);
    clew_requests_ring_host();
}

static uint32_t own_bit(void) {
    return 1U << getpid() % 32;
}

/* The word may differ for good, as when the file has been removed. */
void clew_requests_await(ClewRequestCounts seen, uint64_t milliseconds) {
    static bool has_differed;
    ClewRequests expected = {htole16(seen.n_asks), htole16(seen.n_stops)};
    uint32_t word;
    memcpy(&word, &expected, sizeof word);
    uint64_t end = clew_milliseconds() + milliseconds + 1;
    struct timespec until = {(time_t)(end / 1000), (long)(end % 1000 * 1000000)};
    bool has_waited =
        syscall(SYS_futex, bell, FUTEX_WAIT_BITSET, word, &until, NULL, own_bit()) == 0 ||
        errno == ETIMEDOUT;
    bool differs = !has_waited && errno == EAGAIN;
    if (!has_waited && (!differs || has_differed))
        clew_wait_on(&spare_bell, 0, milliseconds + 1);
    has_differed = differs;
}

static void ring(uint32_t bits) {
    int programs_errno = errno;
    syscall(SYS_futex, bell, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, bits);
    clew_wake(&spare_bell);
    errno = programs_errno;
}

void clew_requests_ring_host(void) {
    ring(FUTEX_BITSET_MATCH_ANY);
}

void clew_requests_ring_process(void) {
    ring(own_bit());
}
