/* The calls that look for a message, and the other polls that complete no request. */
#include "messages.h"
#include "mpi/yield.h"

#define ENVELOPE (&(ClewAttempt){{CLEW_SHAPE_RECEIVE, .source = source, .wanted_tag = tag}, &comm})

/* A poll that succeeded in the trace is repeated until it does, and one that failed is not made. */
#define REPLAY_POLL(attempt, done, prepare, poll)                                                  \
    ({                                                                                             \
        int error = MPI_SUCCESS;                                                                   \
        *(done) = 0;                                                                               \
        if (clew_turn_poll(&turn, attempt)) {                                                      \
            prepare;                                                                               \
            error = CLEW_POLL_UNTIL(*(done) || !clew_turn_is_forced(&turn), poll);                 \
        }                                                                                          \
        error;                                                                                     \
    })

#define FORCE_ENVELOPE clew_force_envelope(clew_turn_item(&turn, 0), &source, &tag)

CLEW_WRAPPER MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    CLEW_TURN("MPI_Probe");
    clew_turn_take(&turn, ENVELOPE);
    FORCE_ENVELOPE;
    int found = 0;
    return CLEW_POLL_UNTIL(found, PMPI_Iprobe(source, tag, comm, &found, status));
}

CLEW_WRAPPER MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message,
                        MPI_Status *status) {
    CLEW_TURN("MPI_Mprobe");
    clew_turn_take(&turn, ENVELOPE);
    FORCE_ENVELOPE;
    int found = 0;
    return CLEW_POLL_UNTIL(found, PMPI_Improbe(source, tag, comm, &found, message, status));
}

CLEW_WRAPPER MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    CLEW_TURN("MPI_Iprobe");
    return REPLAY_POLL(ENVELOPE, found, FORCE_ENVELOPE,
                       PMPI_Iprobe(source, tag, comm, found, status));
}

CLEW_WRAPPER MPI_Improbe(int source, int tag, MPI_Comm comm, int *found, MPI_Message *message,
                         MPI_Status *status) {
    CLEW_TURN("MPI_Improbe");
    return REPLAY_POLL(ENVELOPE, found, FORCE_ENVELOPE,
                       PMPI_Improbe(source, tag, comm, found, message, status));
}

CLEW_WRAPPER MPI_Win_test(MPI_Win window, int *done) {
    CLEW_TURN("MPI_Win_test");
    return REPLAY_POLL(&(ClewAttempt){.object = (uintptr_t)window}, done, ,
                       PMPI_Win_test(window, done));
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Parrived(MPI_Request request, int partition, int *done) {
    CLEW_TURN("MPI_Parrived");
    return REPLAY_POLL(&(ClewAttempt){0}, done, , PMPI_Parrived(request, partition, done));
}
#endif
