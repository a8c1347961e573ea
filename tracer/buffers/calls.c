#include "buffers/calls.h"

#include "buffers/records.h"
#include "mpi/datatypes.h"

#include <stdlib.h>

ClewBuffer clew_describe_buffer(const ClewMessageBuffer *message) {
    if (!message || !message->is_used)
        return (ClewBuffer){0};
    return clew_hold_buffer(clew_buffer((uintptr_t)message->address, message->count,
                                        clew_datatype(message->datatype)->layout));
}

/* Even a persistent request without data counts among those that a call starts. */
ClewTransfer *clew_open_transfer(const ClewCaller *caller, ClewTransfer *transfer) {
    ClewCallForm form = caller->type->function->form;
    if (form == CLEW_FORM_PERSISTENT || form == CLEW_FORM_PARTITIONED)
        return transfer;
    clew_start_transfer(transfer, caller, 0);
    transfer->sent.is_read &= form != CLEW_FORM_BLOCKING;
    if (clew_buffer_of(&transfer->in)->layout ||
        (form != CLEW_FORM_BLOCKING && clew_buffer_of(&transfer->out)->layout))
        return transfer;
    clew_free_transfer(transfer);
    return NULL;
}

/* MPICH gives MPI_Isendrecv no status, and not every file request. */
static ClewFilling filling_of(const ClewFunction *function) {
    if (function->form == CLEW_FORM_PARTITIONED)
        return CLEW_FILLS_ALL;
    if (function->role == CLEW_CALL_FILE_ACCESS && function->form != CLEW_FORM_BLOCKING)
        return CLEW_FILLS_UNKNOWN;
    return function->role == CLEW_CALL_EXCHANGE && function->form != CLEW_FORM_BLOCKING
               ? CLEW_FILLS_UNKNOWN
               : CLEW_FILLS_BY_STATUS;
}

ClewTransfer *clew_open_message(const ClewCaller *caller, const ClewMessageBuffer *out,
                                const ClewMessageBuffer *in, int n_partitions) {
    if (!clew_lock())
        return NULL;
    const ClewFunction *function = caller->type->function;
    ClewTransfer *transfer = clew_writer.next ? clew_new_transfer() : NULL;
    if (transfer) {
        ClewBuffer outgoing = clew_describe_buffer(out);
        ClewBuffer incoming = clew_describe_buffer(in);
        clew_init_transfer(transfer, &outgoing, &incoming);
        transfer->filling = filling_of(function);
        transfer->is_in_place =
            incoming.layout && (function == &clew_functions[CLEW_MPI_Sendrecv_replace] ||
                                function == &clew_functions[CLEW_MPI_Isendrecv_replace]);
        transfer->n_partitions = n_partitions > 0 ? n_partitions : 0;
        if (n_partitions > 0 && outgoing.layout)
            transfer->partitions = calloc((size_t)n_partitions, sizeof *transfer->partitions);
        transfer = clew_open_transfer(caller, transfer);
    }
    clew_unlock();
    return transfer;
}

/* Copies of the above, from which the compiler drops what is for the other side and for partitions.
 */
CLEW_FLAT ClewTransfer *clew_open_send(const ClewCaller *caller, const ClewMessageBuffer *out) {
    return clew_open_message(caller, out, NULL, 0);
}

CLEW_FLAT ClewTransfer *clew_open_receive(const ClewCaller *caller, const ClewMessageBuffer *in) {
    return clew_open_message(caller, NULL, in, 0);
}

/* After a blocking receive, MPICH leaves the flag for a cancellation as it found it. */
CLEW_FLAT void clew_close_transfer(ClewTransfer *transfer, int error, const MPI_Status *status) {
    if (!clew_lock())
        return;
    MPI_Status own = status ? *status : (MPI_Status){0};
#ifdef MPICH
    own.count_hi_and_cancelled &= ~1;
#endif
    if (error == MPI_SUCCESS && clew_writer.next)
        clew_finish_transfer(transfer, &own, true);
    clew_free_transfer(transfer);
    clew_write_overhead();
    clew_unlock();
}
