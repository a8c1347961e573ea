/* Gives each new thread a stack for signals. Without one, a thread that overflows its stack, as
 * OpenMP's small ones do, ends the process with no record at all. */
#include "process/interposing.h"
#include "process/signals.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* The guard is a page of any size. */
enum { GUARD_BYTES = 64 << 10, MAPPED_BYTES = GUARD_BYTES + (1 << 20) };

/* It lies at the end of the mapping, until the thread starts. */
typedef struct {
    void *(*function)(void *argument);
    void *argument;
} Start;

static pthread_key_t mapping_key;
static bool has_key;

CLEW_DECLARE_NEXT(pthread_create)

static Start *start_in(char *mapping) {
    return (Start *)(mapping + MAPPED_BYTES) - 1;
}

static void end_thread(void *mapping) {
    if (clew_take_back_signal_stack())
        munmap(mapping, MAPPED_BYTES);
}

__attribute__((constructor)) static void make_key(void) {
    has_key = pthread_key_create(&mapping_key, end_thread) == 0;
}

static void *begin_thread(void *mapping) {
    Start start = *start_in(mapping);
    if (pthread_setspecific(mapping_key, mapping) == 0)
        clew_lend_signal_stack((char *)mapping + GUARD_BYTES, MAPPED_BYTES - GUARD_BYTES);
    return start.function(start.argument);
}

static char *map_stack(void) {
    int programs_errno = errno;
    char *mapping = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping != MAP_FAILED)
        mprotect(mapping, GUARD_BYTES, PROT_NONE);
    errno = programs_errno;
    return mapping == MAP_FAILED ? NULL : mapping;
}

/* Where memory is short, the thread may yet start without. */
CLEW_INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                   void *(*function)(void *), void *argument) {
    char *mapping = has_key ? map_stack() : NULL;
    if (mapping) {
        *start_in(mapping) = (Start){function, argument};
        if (CLEW_NEXT(pthread_create)(thread, attributes, begin_thread, mapping) == 0)
            return 0;
        munmap(mapping, MAPPED_BYTES);
    }
    return CLEW_NEXT(pthread_create)(thread, attributes, function, argument);
}
