#include "accesses/origins.h"

#include "accesses/touches.h"
#include "buffers/active.h"
#include "buffers/records.h"

/* An epoch may have millions of small operations. Beyond so many, a buffer is looked at only as its
 * operation starts. */
enum { MOST_FOLLOWED = 1 << 10 };

typedef struct {
    ClewTransfer *transfer;
    uint64_t call; /* which tells if a request's completion has since freed the transfer */
    MPI_Win window;
    int target;
    bool has_request;
} Origin;

static Origin origins[MOST_FOLLOWED];
static size_t n_origins;

static ClewTransfer *start(const ClewCaller *caller, const ClewMessageBuffer *out,
                           const ClewMessageBuffer *in, uint32_t nth) {
    ClewTransfer *transfer = clew_new_transfer();
    if (!transfer)
        return NULL;
    ClewBuffer outgoing = clew_describe_buffer(out);
    ClewBuffer incoming = clew_describe_buffer(in);
    clew_init_transfer(transfer, &outgoing, &incoming);
    clew_start_transfer(transfer, caller, nth);
    if (n_origins < MOST_FOLLOWED && (outgoing.layout || incoming.layout))
        return transfer;
    clew_free_transfer(transfer);
    return NULL;
}

static void follow(const ClewCaller *caller, const ClewRemoteAccess *access,
                   ClewTransfer *transfer) {
    bool has_request = caller->type->function->form != CLEW_FORM_BLOCKING;
    if (!transfer)
        return;
    origins[n_origins++] =
        (Origin){transfer, transfer->call, access->window, access->target, has_request};
    if (!has_request)
        clew_activate(transfer, caller);
}

ClewTransfer *clew_open_origin(const ClewCaller *caller, const ClewRemoteAccess *access) {
    if (!clew_buffer_settings.is_on || access->target == MPI_PROC_NULL || !clew_lock())
        return NULL;
    ClewTransfer *transfer = NULL;
    if (clew_writer.next && access->compared)
        follow(caller, access,
               start(caller, &(ClewMessageBuffer){access->compared, 1, access->datatype, true},
                     NULL, 0));
    if (clew_writer.next)
        transfer = start(caller, &access->out, &access->in, 0);
    follow(caller, access, transfer);
    clew_unlock();
    return caller->type->function->form == CLEW_FORM_BLOCKING ? NULL : transfer;
}

static bool is_over(const Origin *origin) {
    return !origin->transfer->is_started || origin->transfer->call != origin->call;
}

static void complete(const ClewCaller *caller, const Origin *origin, bool looks) {
    ClewTransfer *transfer = origin->transfer;
    if (looks)
        clew_check_frames_of(transfer, caller);
    clew_deactivate(transfer);
    if (looks && clew_writer.next)
        clew_finish_transfer(transfer, NULL, false);
    transfer->is_started = false;
    if (!origin->has_request)
        clew_free_transfer(transfer);
}

int clew_complete_origins(const ClewCaller *caller, int error, MPI_Win window, int target) {
    if (!clew_buffer_settings.is_on || !clew_lock())
        return error;
    clew_flush_touches();
    size_t n_kept = 0;
    for (const Origin *origin = origins; origin < origins + n_origins; origin++) {
        if (is_over(origin))
            continue;
        if (origin->window == window &&
            (error != MPI_SUCCESS || target == MPI_ANY_SOURCE || target == origin->target))
            complete(caller, origin, error == MPI_SUCCESS);
        else
            origins[n_kept++] = *origin;
    }
    n_origins = n_kept;
    clew_write_overhead();
    clew_unlock();
    return error;
}
