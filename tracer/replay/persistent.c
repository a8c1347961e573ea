#include "persistent.h"

#include "stream/table.h"

#include <search.h>
#include <stdlib.h>

typedef struct ClewPersistent {
    MPI_Request request;
    MPI_Request stand_in;
    bool is_active;
    bool has_message; /* whose datatype is a copy, as the program may free its own */
    const void *data;
    ClewMessage message;
} Persistent;

static void *tree;

static int compare(const void *a, const void *b) {
    uintptr_t first = CLEW_KEY(((const Persistent *)a)->request);
    uintptr_t second = CLEW_KEY(((const Persistent *)b)->request);
    return (first > second) - (first < second);
}

static Persistent *find(MPI_Request request) {
    if (!__atomic_load_n(&tree, __ATOMIC_RELAXED))
        return NULL;
    pthread_mutex_lock(&clew_rank.lock);
    Persistent **node = tfind(&(Persistent){request}, &tree, compare);
    Persistent *found = node ? *node : NULL;
    pthread_mutex_unlock(&clew_rank.lock);
    return found;
}

int clew_keep_persistent(ClewTurn *turn, int error, const MPI_Request *request, const void *data,
                         const ClewMessage *message) {
    if (error != MPI_SUCCESS || !turn->step)
        return error;
    Persistent *kept = clew_rank_allocate(sizeof *kept);
    *kept = (Persistent){*request, MPI_REQUEST_NULL, .has_message = message, .data = data};
    if (message) {
        kept->message = *message;
        PMPI_Type_dup(message->count ? message->datatype : MPI_BYTE, &kept->message.datatype);
    }
    pthread_mutex_lock(&clew_rank.lock);
    tsearch(kept, &tree, compare);
    pthread_mutex_unlock(&clew_rank.lock);
    return clew_turn_keep(turn, error, request);
}

static void forget(Persistent *kept) {
    pthread_mutex_lock(&clew_rank.lock);
    tdelete(kept, &tree, compare);
    pthread_mutex_unlock(&clew_rank.lock);
    if (kept->stand_in != MPI_REQUEST_NULL)
        PMPI_Request_free(&kept->stand_in);
    if (kept->has_message)
        PMPI_Type_free(&kept->message.datatype);
    free(kept);
}

ClewSwap clew_swap_in(MPI_Request *requests, int n) {
    ClewSwap swap = {requests, NULL, n};
    for (int i = 0; requests && i < n; i++) {
        Persistent *kept = find(requests[i]);
        if (!kept || kept->stand_in == MPI_REQUEST_NULL)
            continue;
        if (!swap.replaced)
            swap.replaced = clew_rank_allocate((size_t)n * sizeof *swap.replaced);
        swap.replaced[i] = kept;
        requests[i] = kept->stand_in;
    }
    return swap;
}

void clew_swap_out(ClewSwap *swap) {
    for (int i = 0; swap->replaced && i < swap->n; i++) {
        Persistent *kept = swap->replaced[i];
        if (kept) {
            kept->stand_in = swap->requests[i];
            swap->requests[i] = kept->request;
        }
    }
    free(swap->replaced);
}

void clew_note_completed(MPI_Request request) {
    Persistent *kept = find(request);
    if (kept)
        kept->is_active = false;
}

bool clew_are_idle(const MPI_Request *requests, int n) {
    for (int i = 0; requests && i < n; i++) {
        const Persistent *kept = find(requests[i]);
        if (kept ? kept->is_active : requests[i] != MPI_REQUEST_NULL)
            return false;
    }
    return true;
}

static int start(const ClewItem *item, MPI_Request *request) {
    Persistent *kept = find(*request);
    if (kept)
        kept->is_active = true;
    if (!kept || !kept->has_message)
        return PMPI_Start(request);
    const ClewMessage *message = &kept->message;
    if (clew_needs_stand_in(item))
        return clew_start_stand_in(item, kept->data, message, &kept->stand_in);
    if (item->treatment != CLEW_FORCED || (message->peer >= 0 && message->tag >= 0))
        return PMPI_Start(request);
    return CLEW_WIDE(Irecv)((void *)kept->data, (ClewCount)message->count, message->datatype,
                            item->source, item->tag, message->comm, &kept->stand_in);
}

static int start_all(ClewTurn *turn, MPI_Request *requests, int n) {
    ClewAttempt attempt = clew_attempt_on(requests, n);
    clew_turn_take(turn, &attempt);
    if (!clew_turn_is_forced(turn))
        return PMPI_Startall(n, requests);
    int error = MPI_SUCCESS;
    for (int i = 0; i < n && error == MPI_SUCCESS; i++)
        error = start(clew_turn_item(turn, (uint32_t)i), &requests[i]);
    return error;
}

CLEW_WRAPPER MPI_Start(MPI_Request *request) {
    CLEW_TURN("MPI_Start");
    return start_all(&turn, request, 1);
}

CLEW_WRAPPER MPI_Startall(int n, MPI_Request *requests) {
    CLEW_TURN("MPI_Startall");
    return start_all(&turn, requests, n);
}

CLEW_WRAPPER MPI_Cancel(MPI_Request *request) {
    CLEW_TURN("MPI_Cancel");
    ClewAttempt attempt = clew_attempt_on(request, 1);
    clew_turn_take(&turn, &attempt);
    if (clew_turn_item(&turn, 0)->treatment == CLEW_SKIPPED)
        return MPI_SUCCESS;
    __attribute__((cleanup(clew_swap_out))) ClewSwap swap = clew_swap_in(request, 1);
    return PMPI_Cancel(request);
}

CLEW_WRAPPER MPI_Request_free(MPI_Request *request) {
    CLEW_TURN("MPI_Request_free");
    ClewAttempt attempt = clew_attempt_on(request, 1);
    clew_turn_take(&turn, &attempt);
    Persistent *kept = request ? find(*request) : NULL;
    if (kept)
        forget(kept);
    return PMPI_Request_free(request);
}
