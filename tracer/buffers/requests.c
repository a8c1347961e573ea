/* MPI gives one handle to all the operations that it has finished at once. Then only the variable
 * that held the request can tell which a wait is for, and a program may copy requests. So where
 * that is in doubt, the first wait completes them all: until then, none of their buffers was free.
 */
#include "buffers/requests.h"

#include "buffers/active.h"
#include "buffers/records.h"
#include "mpi/calls.h"

#include <stdlib.h>

enum { MOST_TOLD_APART = 32 };

uint64_t clew_n_transfers;
uint64_t clew_n_live_transfers;
static ClewTable by_handle; /* the newest transfer of each */
static ClewTransfer *spares;

static void count(uint64_t *counter, int change) {
    __atomic_store_n(counter, *counter + (uint64_t)change, __ATOMIC_RELAXED);
}

ClewTransfer *clew_new_transfer(void) {
    ClewTransfer *transfer = spares;
    if (!transfer) {
        /* A thread that frees follows its links without the lock. */
        transfer = calloc(1, sizeof *transfer);
        __sync_synchronize();
        return transfer;
    }
    spares = transfer->older;
    return transfer;
}

void clew_free_transfer(ClewTransfer *transfer) {
    clew_clear_transfer(transfer);
    transfer->older = spares;
    spares = transfer;
}

static ClewTransfer **newest_of(MPI_Request request) {
    return (ClewTransfer **)&clew_table_get(&by_handle, CLEW_KEY(request), &by_handle)->pointer;
}

CLEW_FLAT void clew_keep_transfer(ClewTransfer *transfer, const ClewCaller *caller, int error,
                                  const MPI_Request *request) {
    if (!clew_lock())
        return;
    if (error == MPI_SUCCESS && *request != MPI_REQUEST_NULL) {
        ClewTransfer **newest = newest_of(*request);
        transfer->older = *newest;
        transfer->home = request;
        transfer->serial = clew_n_transfers;
        transfer->is_persistent = caller->type->function->form >= CLEW_FORM_PERSISTENT;
        *newest = transfer;
        count(&clew_n_transfers, 1);
        count(&clew_n_live_transfers, 1);
        if (transfer->is_started)
            clew_activate(transfer, caller);
    } else {
        clew_free_transfer(transfer);
    }
    clew_unlock();
}

static ClewTransfer *persistent_of(MPI_Request request) {
    ClewTransfer *transfer = *newest_of(request);
    return transfer && transfer->is_persistent ? transfer : NULL;
}

CLEW_FLAT void clew_start_transfers(const ClewCaller *caller, const MPI_Request *requests, int n) {
    if (!requests || !clew_lock())
        return;
    uint32_t nth = 0;
    for (int i = 0; i < n && clew_writer.next; i++) {
        ClewTransfer *transfer = persistent_of(requests[i]);
        if (!transfer)
            continue;
        clew_deactivate(transfer);
        clew_start_transfer(transfer, caller, nth++);
        clew_activate(transfer, caller);
    }
    clew_unlock();
}

void clew_ready_partitions(MPI_Request request, int first, int n, const int *list) {
    if (!clew_lock())
        return;
    ClewTransfer *transfer = persistent_of(request);
    for (int i = 0; transfer && i < n && i < transfer->n_partitions; i++)
        clew_ready_partition(transfer, list ? list[i] : first + i);
    clew_unlock();
}

CLEW_FLAT void clew_await_transfers(const ClewCaller *caller) {
    if (!clew_lock())
        return;
    clew_check_frames(caller);
    clew_unlock();
}

/* A request that has ended, and what is known of it. */
typedef struct {
    const ClewCaller *caller; /* NULL if its buffers are not to be looked at */
    const MPI_Request *home;
    uint64_t n_transfers; /* another thread may have been given the handle since */
    const MPI_Status *status;
} Ending;

/* The link to the only transfer that was put in that variable, or NULL. */
static ClewTransfer **find_by_home(ClewTransfer **link, const Ending *ending) {
    ClewTransfer **found = NULL;
    for (int n = 0; *link; link = &(*link)->older) {
        bool is_its = (*link)->home == ending->home && (*link)->serial < ending->n_transfers;
        if (++n > MOST_TOLD_APART || (is_its && found))
            return NULL;
        found = is_its ? link : found;
    }
    return found;
}

static void end_transfer(ClewTransfer *transfer, const Ending *ending, bool is_sure) {
    bool looks = ending->caller && transfer->is_started && (is_sure || !transfer->is_passed_over);
    if (looks)
        clew_check_frames_of(transfer, ending->caller);
    clew_deactivate(transfer);
    if (looks && clew_writer.next)
        clew_finish_transfer(transfer, ending->status, is_sure);
    transfer->is_started = false;
}

static void drop(ClewTransfer **link, const Ending *ending, bool is_sure) {
    ClewTransfer *transfer = *link;
    *link = transfer->older;
    count(&clew_n_live_transfers, -1);
    end_transfer(transfer, ending, is_sure);
    clew_free_transfer(transfer);
}

/* One that is passed over may be the one that was meant, so it is held only against a later wait on
 * its own variable. */
CLEW_APART static void end_among_others(ClewTransfer **link, const Ending *ending) {
    ClewTransfer **own = find_by_home(link, ending);
    for (ClewTransfer *other = *link; own && other; other = other->older) {
        if (other != *own && other->serial < ending->n_transfers) {
            other->is_passed_over = true;
            clew_deactivate(other);
        }
    }
    if (own && *own)
        drop(own, ending, true);
    while (!own && *link) {
        if ((*link)->serial < ending->n_transfers)
            drop(link, ending, false);
        else
            link = &(*link)->older;
    }
}

static void end_request(MPI_Request request, const Ending *ending, bool frees) {
    ClewTransfer **link = newest_of(request);
    ClewTransfer *newest = *link;
    if (!newest)
        return;
    bool is_plain = newest->serial < ending->n_transfers &&
                    (newest->is_persistent || (!newest->older && newest->home == ending->home));
    if (!is_plain)
        end_among_others(link, ending);
    else if (newest->is_persistent && !frees)
        end_transfer(newest, ending, true);
    else
        drop(link, ending, true);
}

void clew_release_transfer(const MPI_Request *request) {
    if (!request || !clew_lock())
        return;
    end_request(*request, &(Ending){NULL, request, clew_n_transfers}, true);
    clew_unlock();
}

CLEW_FLAT void clew_complete_transfers(const ClewCaller *caller, const ClewAwaited *awaited,
                                       int error, int n, const int *indexes,
                                       const MPI_Status *statuses) {
    if (!clew_lock())
        return;
    bool is_fine = error == MPI_SUCCESS;
    for (int i = 0; i < (is_fine ? n : awaited->n); i++) {
        int index = is_fine && indexes ? indexes[i] : i;
        Ending ending = {is_fine ? caller : NULL, awaited->home + index, awaited->n_transfers,
                         is_fine && statuses != MPI_STATUSES_IGNORE ? &statuses[i] : NULL};
        end_request(awaited->handles[index], &ending, false);
    }
    clew_write_overhead();
    clew_unlock();
}
