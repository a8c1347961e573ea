/* The calls that look for a message, and the other polls that complete no request. */
#include "mpi/misses.h"
#include "mpi/yield.h"
#include "rules/glance.h"

#define ENVELOPE (&(ClewMessage){comm, source, tag, 0, MPI_DATATYPE_NULL})

/* `wanted` is NULL for a poll without arguments. */
static void enter(ClewCaller *caller, const ClewMessage *wanted) {
    if (wanted)
        clew_enter_with_message(caller, wanted);
    else
        clew_enter(caller);
}

static ClewPoll begin_poll(ClewCaller *caller, const ClewMessage *wanted) {
    _Static_assert(offsetof(ClewMessage, tag) == sizeof(MPI_Comm) + sizeof(int), "no padding");
    ClewPoll poll =
        clew_begin_poll(caller, wanted, wanted ? offsetof(ClewMessage, tag) + sizeof(int) : 0);
    if (!poll.is_put_off)
        enter(caller, wanted);
    return poll;
}

/* Returns whether the poll missed. If not, it has been entered and is still to be left. */
static bool end_poll(const ClewPoll *poll, const ClewMessage *wanted, bool missed) {
    if (missed && clew_tracer.yields)
        sched_yield();
    if (missed && clew_count_miss(poll))
        return true;
    if (poll->is_put_off)
        enter(poll->caller, wanted);
    if (missed)
        clew_leave_with_miss(poll);
    return missed;
}

CLEW_WRAPPER MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    CLEW_CALLER(Probe);
    CLEW_CHECK(Probe, source, tag, comm, status);
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    enter(&caller, ENVELOPE);
    int found = 0;
    int error = clew_tracer.yields
                    ? CLEW_POLL_UNTIL(found, PMPI_Iprobe(source, tag, comm, &found, status))
                    : PMPI_Probe(source, tag, comm, status);
    return CLEW_CHECKED(clew_leave_with_status(error, status));
}

CLEW_WRAPPER MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    CLEW_CALLER(Iprobe);
    CLEW_CHECK(Iprobe, source, tag, comm, found, status);
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    ClewPoll poll = begin_poll(&caller, ENVELOPE);
    int error = PMPI_Iprobe(source, tag, comm, found, status);
    if (end_poll(&poll, ENVELOPE, error == MPI_SUCCESS && !*found))
        return CLEW_CHECKED(error);
    return CLEW_CHECKED(clew_leave_with_status(error, status));
}

CLEW_WRAPPER MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message,
                        MPI_Status *status) {
    CLEW_CALLER(Mprobe);
    CLEW_CHECK(Mprobe, source, tag, comm, message, status);
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    enter(&caller, ENVELOPE);
    int found = 0;
    int error =
        clew_tracer.yields
            ? CLEW_POLL_UNTIL(found, PMPI_Improbe(source, tag, comm, &found, message, status))
            : PMPI_Mprobe(source, tag, comm, message, status);
    return CLEW_CHECKED(clew_leave_with_matched(error, status, message));
}

/* Threads take turns here, so that the stream has their matches in MPI's own order. */
CLEW_WRAPPER MPI_Improbe(int source, int tag, MPI_Comm comm, int *found, MPI_Message *message,
                         MPI_Status *status) {
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    CLEW_CALLER(Improbe);
    CLEW_CHECK(Improbe, source, tag, comm, found, message, status);
    MPI_Status own_status;
    status = status == MPI_STATUS_IGNORE ? &own_status : status;
    pthread_mutex_lock(&turn);
    ClewPoll poll = begin_poll(&caller, ENVELOPE);
    int error = PMPI_Improbe(source, tag, comm, found, message, status);
    if (!end_poll(&poll, ENVELOPE, error == MPI_SUCCESS && !*found))
        clew_leave_with_matched(error, status, message);
    pthread_mutex_unlock(&turn);
    return CLEW_CHECKED(error);
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Parrived(MPI_Request partitioned, int partition, int *done) {
    CLEW_CALLER(Parrived);
    CLEW_CHECK(Parrived, partitioned, partition, done);
    ClewPoll poll = begin_poll(&caller, NULL);
    int error = PMPI_Parrived(partitioned, partition, done);
    return CLEW_CHECKED(end_poll(&poll, NULL, error == MPI_SUCCESS && !*done) ? error
                                                                              : clew_leave(error));
}
#endif
