#include "messages.h"

#include "mpi/yield.h"
#include "synchrony.h"

#include <stdlib.h>
#include <string.h>

typedef struct Copy {
    struct Copy *next;
    MPI_Request request;
    void *memory;
} Copy;

static Copy *left_behind;

void clew_turn_take_messages(ClewTurn *turn, const ClewMessage *sent, const ClewMessage *wanted) {
    ClewAttempt attempt = {{CLEW_SHAPE_RECEIVE}, sent ? &sent->comm : &wanted->comm};
    if (sent) {
        attempt.signature =
            (ClewSignature){wanted ? CLEW_SHAPE_EXCHANGE : CLEW_SHAPE_SEND, sent->peer, sent->tag};
        attempt.count = sent->count;
        attempt.datatype = sent->datatype;
    }
    if (wanted) {
        attempt.signature.source = wanted->peer;
        attempt.signature.wanted_tag = wanted->tag;
    }
    clew_turn_take(turn, &attempt);
}

void clew_force_envelope(const ClewItem *item, int *source, int *tag) {
    if (item->treatment == CLEW_FORCED) {
        *source = item->source;
        *tag = item->tag;
    }
}

int clew_start_nothing(MPI_Request *request) {
    return PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, clew_rank.silent, request);
}

void clew_leave_behind(MPI_Request request, void *memory) {
    Copy *copy = clew_rank_allocate(sizeof *copy);
    pthread_mutex_lock(&clew_rank.lock);
    *copy = (Copy){left_behind, request, memory};
    left_behind = copy;
    pthread_mutex_unlock(&clew_rank.lock);
}

void clew_clear_left_behind(void) {
    for (Copy *copy; (copy = left_behind); free(copy)) {
        int done = 0;
        left_behind = copy->next;
        PMPI_Test(&copy->request, &done, MPI_STATUS_IGNORE);
        if (done)
            free(copy->memory);
    }
}

#define START_SEND (clew_synchronises() ? CLEW_WIDE(Issend) : CLEW_WIDE(Isend))

/* Packed data matches a receive of any datatype that the original would. */
static int start_copy(const void *data, const ClewMessage *message, Copy *copy) {
    ClewCount count = (ClewCount)message->count;
    ClewCount size = 0;
    ClewCount used = 0;
    int error =
        count ? CLEW_WIDE(Pack_size)(count, message->datatype, message->comm, &size) : MPI_SUCCESS;
    copy->memory = clew_rank_allocate((size_t)size);
    if (error == MPI_SUCCESS && size > 0)
        error = CLEW_WIDE(Pack)(data, count, message->datatype, copy->memory, size, &used,
                                message->comm);
    return error != MPI_SUCCESS ? error
                                : START_SEND(copy->memory, used, MPI_PACKED, message->peer,
                                             message->tag, message->comm, &copy->request);
}

int clew_send_copy(const void *data, const ClewMessage *message) {
    Copy copy = {.request = MPI_REQUEST_NULL};
    int error = start_copy(data, message, &copy);
    clew_leave_behind(copy.request, copy.memory);
    return error;
}

int clew_start_stand_in(const ClewItem *item, const void *data, const ClewMessage *message,
                        MPI_Request *request) {
    if (item->treatment == CLEW_DIVERTED)
        return PMPI_Irecv(NULL, 0, MPI_BYTE, 0, CLEW_TAG_OF_NOTHING, clew_rank.silent, request);
    int error = clew_send_copy(data, message);
    return error != MPI_SUCCESS ? error : clew_start_nothing(request);
}

/* A send that never returned halts once it is under way, and then waits as it did. */
int clew_send_buffered(ClewTurn *turn, const void *data, const ClewMessage *message) {
    if (clew_turn_is_forced(turn))
        return clew_send_copy(data, message);
    MPI_Request request;
    bool is_standard = !strstr(turn->name, "Ssend");
    int error = (is_standard ? CLEW_WIDE(Isend) : CLEW_WIDE(Issend))(
        data, (ClewCount)message->count, message->datatype, message->peer, message->tag,
        message->comm, &request);
    clew_turn_item(turn, 1);
    return clew_yielding_wait(error, &request, MPI_STATUS_IGNORE);
}

int clew_exchange(ClewTurn *turn, const void *data, const ClewMessage *sent, void *room,
                  ClewMessage wanted, MPI_Status *status) {
    bool is_buffered = clew_turn_item(turn, 0)->treatment == CLEW_BUFFERED;
    Copy copy = {.request = MPI_REQUEST_NULL};
    int error = is_buffered || data == room
                    ? start_copy(data, sent, &copy)
                    : START_SEND(data, (ClewCount)sent->count, sent->datatype, sent->peer,
                                 sent->tag, sent->comm, &copy.request);
    if (error == MPI_SUCCESS) {
        clew_force_envelope(clew_turn_item(turn, 1), &wanted.peer, &wanted.tag);
        clew_yield_until_arrival(&wanted);
        error = CLEW_WIDE(Recv)(room, (ClewCount)wanted.count, wanted.datatype, wanted.peer,
                                wanted.tag, wanted.comm, status);
    }
    if (is_buffered && clew_turn_is_forced(turn)) {
        clew_leave_behind(copy.request, copy.memory);
        return error;
    }
    int failure = clew_yielding_wait(MPI_SUCCESS, &copy.request, MPI_STATUS_IGNORE);
    free(copy.memory);
    return error != MPI_SUCCESS ? error : failure;
}
