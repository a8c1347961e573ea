/* Turns the records on windows and files into actions. A record does not tell a post from a start,
 * or one atomic from another, so the op comes from the call around it where that fits. */
#include "formats/otf2/reader.h"

#define UNUSED G_GNUC_UNUSED
#define RECORD CLEW_OTF2_RECORD

static OTF2_CallbackCode skip(const ClewOtf2Reader *reader, const char *reason) {
    clew_builder_add_gap(reader->notes, reason, 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode submit(ClewOtf2Reader *reader, ClewAction action, const char *op) {
    action.op = clew_intern(op);
    clew_otf2_submit(reader, &action);
    return OTF2_CALLBACK_SUCCESS;
}

/* `rank` is one of the window, or else stands for all of them. */
static ClewAction on_window(const ClewOtf2Reader *reader, ClewAction action, OTF2_RmaWinRef window,
                            guint32 rank) {
    action.type = action.kind == CLEW_ACTION_COLLECTIVE ? CLEW_COLLECTIVE : CLEW_ONE_SIDED;
    action.comm = clew_otf2_comm(reader->definitions, CLEW_OTF2_WINDOW_KEY | window);
    if (action.comm)
        action.peer =
            clew_otf2_world_rank(reader->definitions, action.comm, reader->rank.pid, rank);
    return action;
}

#define ACTION(kind) clew_otf2_begin_action(reader, kind, time, attributes)
#define ON_WINDOW(kind, rank) on_window(reader, ACTION(kind), window, rank)

static OTF2_CallbackCode transfer(ClewOtf2Reader *reader, ClewAction action, ClewFunctionId likely,
                                  guint64 bytes, guint64 id) {
    const ClewFunction *function = clew_otf2_open_function(reader);
    if (!function || function->role != CLEW_CALL_REMOTE_ACCESS)
        function = &clew_functions[likely];
    reader->rank.transfers[id % CLEW_OTF2_N_RECENT] = (ClewOtf2Transfer){id, action.peer + 1};
    action.bytes = bytes;
    return submit(reader, action, function->op);
}

static OTF2_CallbackCode on_put(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t bytes,
                                uint64_t id) {
    return transfer(reader, ON_WINDOW(CLEW_ACTION_ACCESS, rank), CLEW_MPI_Put, bytes, id);
}

static OTF2_CallbackCode on_get(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t bytes,
                                uint64_t id) {
    return transfer(reader, ON_WINDOW(CLEW_ACTION_ACCESS, rank), CLEW_MPI_Get, bytes, id);
}

static OTF2_CallbackCode on_atomic(RECORD, OTF2_RmaWinRef window, uint32_t rank,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t id) {
    ClewFunctionId likely = type == OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                ? CLEW_MPI_Compare_and_swap
                            : received > 0 ? CLEW_MPI_Get_accumulate
                                           : CLEW_MPI_Accumulate;
    return transfer(reader, ON_WINDOW(CLEW_ACTION_ACCESS, rank), likely, MAX(sent, received), id);
}

static OTF2_CallbackCode on_completion(RECORD, OTF2_RmaWinRef window, uint64_t id) {
    ClewOtf2Rank *rank = &((ClewOtf2Reader *)reader)->rank;
    const ClewFunction *function = clew_otf2_open_function(reader);
    ClewOtf2Transfer known = rank->transfers[id % CLEW_OTF2_N_RECENT];
    if (!function || function->epoch < CLEW_EPOCH_FLUSH)
        return OTF2_CALLBACK_SUCCESS;
    rank->flushed =
        clew_otf2_comm(((ClewOtf2Reader *)reader)->definitions, CLEW_OTF2_WINDOW_KEY | window);
    rank->flushed_peer = known.id == id ? known.peer : 0;
    return OTF2_CALLBACK_SUCCESS;
}

/* A flush has no record of its own. Only those of the accesses that it completes tell its window
 * and its target. */
void clew_otf2_leave_window_call(ClewOtf2Reader *reader, OTF2_TimeStamp time) {
    const ClewFunction *function = clew_otf2_open_function(reader);
    ClewOtf2Comm *window = g_steal_pointer(&reader->rank.flushed);
    if (function->epoch < CLEW_EPOCH_FLUSH)
        return;
    ClewAction action =
        clew_otf2_begin_action(reader, window ? CLEW_ACTION_STEP : CLEW_ACTION_BARE, time, NULL);
    action.type = CLEW_ONE_SIDED;
    action.comm = window;
    action.peer = function->is_for_all ? CLEW_NONE : reader->rank.flushed_peer - 1;
    submit(reader, action, function->op);
}

static OTF2_CallbackCode on_collective(RECORD, OTF2_CollectiveOp op, OTF2_RmaSyncLevel level UNUSED,
                                       OTF2_RmaWinRef window, uint32_t root UNUSED,
                                       uint64_t sent UNUSED, uint64_t received UNUSED) {
    const ClewFunction *function = clew_otf2_open_function(reader);
    if (!clew_otf2_function_of(op) || (function && function->effect != CLEW_EFFECT_NONE))
        return OTF2_CALLBACK_SUCCESS;
    if (op != OTF2_COLLECTIVE_OP_BARRIER)
        return skip(reader, "collectives on a window that are no fences");
    return submit(reader, ON_WINDOW(CLEW_ACTION_COLLECTIVE, CLEW_NONE),
                  clew_functions[CLEW_MPI_Win_fence].op);
}

/* A test that fails synchronises nothing. Clew's own archives state the op. */
static OTF2_CallbackCode on_group(RECORD, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                                  OTF2_GroupRef id) {
    const ClewOtf2Reader *own = reader;
    const ClewFunction *function = clew_otf2_open_function(reader);
    gboolean is_step =
        function && function->epoch >= CLEW_EPOCH_POST && function->epoch <= CLEW_EPOCH_WAIT;
    if (level == OTF2_RMA_SYNC_LEVEL_NONE)
        return OTF2_CALLBACK_SUCCESS;
    if (!is_step && !own->dialect)
        return skip(reader, "synchronisations of a group outside MPI's calls for epochs");
    const GArray *ranks = clew_otf2_group(own->definitions, id);
    guint n_ranks = ranks ? MIN(ranks->len, own->n_processes) : 0;
    ClewAction action = ON_WINDOW(CLEW_ACTION_STEP, CLEW_NONE);
    for (guint i = 0; i < MAX(n_ranks, 1); i++) {
        action.peer = i < n_ranks ? clew_ids_get(ranks, i) : CLEW_NONE;
        submit(reader, action, is_step ? function->op : NULL);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_lock(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t lock UNUSED,
                                 OTF2_LockType type) {
    const char *op = rank == OTF2_UNDEFINED_UINT32 ? clew_functions[CLEW_MPI_Win_lock_all].op
                     : type == OTF2_LOCK_EXCLUSIVE ? CLEW_EXCLUSIVE_LOCK_OP
                                                   : clew_functions[CLEW_MPI_Win_lock].op;
    return submit(reader, ON_WINDOW(CLEW_ACTION_STEP, rank), op);
}

/* A tool may record the request, the acquisition or both. */
static OTF2_CallbackCode on_acquisition(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t lock,
                                        OTF2_LockType type) {
    return ((ClewOtf2Reader *)reader)->rank.requests_locks
               ? OTF2_CALLBACK_SUCCESS
               : on_lock(location, time, position, reader, attributes, window, rank, lock, type);
}

static OTF2_CallbackCode on_lock_request(RECORD, OTF2_RmaWinRef window, uint32_t rank,
                                         uint64_t lock, OTF2_LockType type) {
    ((ClewOtf2Reader *)reader)->rank.requests_locks = TRUE;
    return on_lock(location, time, position, reader, attributes, window, rank, lock, type);
}

static OTF2_CallbackCode on_unlock(RECORD, OTF2_RmaWinRef window, uint32_t rank,
                                   uint64_t lock UNUSED) {
    return submit(reader, ON_WINDOW(CLEW_ACTION_STEP, rank),
                  clew_functions[rank == OTF2_UNDEFINED_UINT32 ? CLEW_MPI_Win_unlock_all
                                                               : CLEW_MPI_Win_unlock]
                      .op);
}

static OTF2_CallbackCode on_notification(RECORD, OTF2_RmaWinRef window UNUSED) {
    clew_otf2_note_unmodelled(((ClewOtf2Reader *)reader)->notes, "notifications through a window",
                              1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_sync(RECORD, OTF2_RmaWinRef window, uint32_t rank UNUSED,
                                 OTF2_RmaSyncType type) {
    const ClewFunction *function = clew_otf2_open_function(reader);
    if (type == OTF2_RMA_SYNC_TYPE_MEMORY || (function && function->epoch))
        return OTF2_CALLBACK_SUCCESS;
    return on_notification(location, time, position, reader, attributes, window);
}

/* Only MPI's own accesses count, and not those by which it does them. A collective that does not
 * block has only its access. */
static OTF2_CallbackCode on_file_access(RECORD, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode,
                                        OTF2_IoOperationFlag flags UNUSED, uint64_t bytes,
                                        uint64_t id UNUSED) {
    const ClewOtf2Reader *own = reader;
    const ClewFunction *function = clew_otf2_open_function(reader);
    ClewOtf2Comm *file = clew_otf2_comm(own->definitions, CLEW_OTF2_FILE_KEY | handle);
    if (!file || (!own->dialect && (!function || function->object != CLEW_OBJECT_FILE)))
        return OTF2_CALLBACK_SUCCESS;
    ClewAction action = ACTION(CLEW_ACTION_ACCESS);
    action.type = CLEW_FILE;
    action.comm = file;
    action.bytes = bytes;
    if (mode != OTF2_IO_OPERATION_MODE_FLUSH)
        submit(reader, action,
               mode == OTF2_IO_OPERATION_MODE_READ ? CLEW_FILE_READ_OP : CLEW_FILE_WRITE_OP);
    if (own->dialect || !function->op || function->form != CLEW_FORM_BLOCKING)
        return OTF2_CALLBACK_SUCCESS;
    action.kind = CLEW_ACTION_COLLECTIVE;
    action.type = CLEW_COLLECTIVE;
    return submit(reader, action, function->op);
}

static OTF2_CallbackCode on_file_lock(RECORD, OTF2_IoHandleRef handle UNUSED,
                                      OTF2_LockType type UNUSED) {
    clew_otf2_note_unmodelled(((ClewOtf2Reader *)reader)->notes, "file locks", 1);
    return OTF2_CALLBACK_SUCCESS;
}

void clew_otf2_add_access_callbacks(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(callbacks, on_completion);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(callbacks, on_completion);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback(callbacks, on_completion);
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(callbacks, on_group);
    OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(callbacks, on_lock_request);
    OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback(callbacks, on_acquisition);
    OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(callbacks, on_unlock);
    OTF2_EvtReaderCallbacks_SetRmaWaitChangeCallback(callbacks, on_notification);
    OTF2_EvtReaderCallbacks_SetRmaSyncCallback(callbacks, on_sync);
    OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback(callbacks, on_file_access);
    OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback(callbacks, on_file_lock);
}
