/* The calls that look for a message, and the other polls that complete no request. */
#include "mpi/calls.h"
#include "mpi/yield.h"

#define ENVELOPE (&(ClewMessage){comm, source, tag, 0, MPI_DATATYPE_NULL})

/* `wanted` is NULL for a poll without arguments. */
static void enter(ClewCaller *caller, const ClewMessage *wanted) {
    if (wanted)
        clew_enter_with_message(caller, wanted);
    else
        clew_enter(caller);
}

/* Returns whether the entry is put off. */
static bool begin_poll(ClewCaller *caller, const ClewMessage *wanted) {
    bool repeats = clew_repeats_miss(caller);
    if (!repeats)
        enter(caller, wanted);
    return repeats;
}

/* Returns whether the poll missed. If not, it has been entered and is still to be left. */
static bool end_poll(ClewCaller *caller, const ClewMessage *wanted, bool put_off, bool missed) {
    if (missed && clew_tracer.yields)
        sched_yield();
    if (missed && put_off && clew_count_miss(caller))
        return true;
    if (put_off)
        enter(caller, wanted);
    if (missed)
        clew_leave_with_miss(caller);
    return missed;
}

CLEW_WRAPPER MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    CLEW_CALLER("MPI_Probe", PROBE, BLOCKING, "");
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    enter(&caller, ENVELOPE);
    int found = 0;
    int error = clew_tracer.yields
                    ? CLEW_POLL_UNTIL(found, PMPI_Iprobe(source, tag, comm, &found, status))
                    : PMPI_Probe(source, tag, comm, status);
    return clew_leave_with_status(error, status);
}

CLEW_WRAPPER MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    CLEW_CALLER("MPI_Iprobe", PROBE, BLOCKING, "");
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    bool put_off = begin_poll(&caller, ENVELOPE);
    int error = PMPI_Iprobe(source, tag, comm, found, status);
    if (end_poll(&caller, ENVELOPE, put_off, error == MPI_SUCCESS && !*found))
        return error;
    return clew_leave_with_status(error, status);
}

CLEW_WRAPPER MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message,
                        MPI_Status *status) {
    CLEW_CALLER("MPI_Mprobe", MATCHING_PROBE, BLOCKING, "");
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    enter(&caller, ENVELOPE);
    int found = 0;
    int error =
        clew_tracer.yields
            ? CLEW_POLL_UNTIL(found, PMPI_Improbe(source, tag, comm, &found, message, status))
            : PMPI_Mprobe(source, tag, comm, message, status);
    return clew_leave_with_matched(error, status, message);
}

/* Threads take turns here, so that the stream has their matches in MPI's own order. */
CLEW_WRAPPER MPI_Improbe(int source, int tag, MPI_Comm comm, int *found, MPI_Message *message,
                         MPI_Status *status) {
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    CLEW_CALLER("MPI_Improbe", MATCHING_PROBE, BLOCKING, "");
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    pthread_mutex_lock(&turn);
    bool put_off = begin_poll(&caller, ENVELOPE);
    int error = PMPI_Improbe(source, tag, comm, found, message, status);
    if (!end_poll(&caller, ENVELOPE, put_off, error == MPI_SUCCESS && !*found))
        clew_leave_with_matched(error, status, message);
    pthread_mutex_unlock(&turn);
    return error;
}

static int end_plain_poll(ClewCaller *caller, bool put_off, int error, const int *done) {
    return end_poll(caller, NULL, put_off, error == MPI_SUCCESS && !*done) ? error
                                                                           : clew_leave(error);
}

CLEW_WRAPPER MPI_Win_test(MPI_Win window, int *done) {
    CLEW_CALLER("MPI_Win_test", TIMED, BLOCKING, "");
    bool put_off = begin_poll(&caller, NULL);
    return end_plain_poll(&caller, put_off, PMPI_Win_test(window, done), done);
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Parrived(MPI_Request request, int partition, int *done) {
    CLEW_CALLER("MPI_Parrived", TIMED, BLOCKING, "");
    bool put_off = begin_poll(&caller, NULL);
    return end_plain_poll(&caller, put_off, PMPI_Parrived(request, partition, done), done);
}
#endif
