/* The wrappers of the calls that attach a buffer for MPI_Bsend. */
#include "format/agreement-format.h"
#include "mpi/annotations.h"
#include "mpi/wrappers.h"

static void note_buffer(int64_t size) {
    clew_annotate(
        &(ClewAnnotation){CLEW_ANNOTATION_SEND_BUFFER, CLEW_NUMBERS(size, MPI_BSEND_OVERHEAD)});
}

#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
#define SIZE_OF_BUFFER (base == MPI_BUFFER_AUTOMATIC ? CLEW_UNLIMITED_BUFFER : count)

/* These are not recorded as calls, so the thread's latest call takes the annotation. */
#define ATTACHES_TO(width, call, Owner)                                                            \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(Owner owner, void *base, COUNT_##width count) {        \
        note_buffer(CLEW_UNLIMITED_BUFFER);                                                        \
        return REAL(width, call)(owner, base, count);                                              \
    }

BOTH(ATTACHES_TO, Comm_attach_buffer, MPI_Comm)
BOTH(ATTACHES_TO, Session_attach_buffer, MPI_Session)
#else
#define SIZE_OF_BUFFER count
#endif

#define ATTACHES(width, call, ...)                                                                 \
    WRAPPER(width, call, clew_enter(&caller),                                                      \
            AND_THEN(clew_leave(REAL(width, call)(__VA_ARGS__)), note_buffer(SIZE_OF_BUFFER)),     \
            __VA_ARGS__)

BOTH(ATTACHES, Buffer_attach, base, count)
