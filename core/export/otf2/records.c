#include "export/otf2/records.h"

#include "export/columns.h"
#include "export/time-axis.h"
#include "formats/table/header.h"
#include "history/one-sided/direction.h"

#include <string.h>

/* A tag that is a word gets a number from here on. */
enum { FIRST_WORD_TAG = 1 << 30 };

static ClewValue field_of(const ClewOtf2Writer *writer, guint field, ClewEvent row) {
    if (field >= CLEW_FIELD_TIME && field <= CLEW_FIELD_WAIT)
        return clew_time_axis_nanoseconds(writer->history, field, row);
    if (field == CLEW_FIELD_POSTED && row < writer->history->n_rows)
        return clew_int(clew_history_posted(writer->history, row));
    return clew_history_get(writer->history, field, row);
}

void clew_otf2_add_attribute(ClewOtf2Writer *writer, int role, ClewValue value) {
    OTF2_Type type = OTF2_TYPE_UINT8;
    OTF2_AttributeValue content = {.uint64 = 0};
    if (clew_value_is_number(value)) {
        type = value.kind == CLEW_INT ? OTF2_TYPE_INT64 : OTF2_TYPE_DOUBLE;
        content.int64 = value.integer;
    } else if (value.kind == CLEW_STRING) {
        type = OTF2_TYPE_STRING;
        content.stringRef = clew_catalog_string(writer->catalog, value.string);
    }
    OTF2_AttributeList_AddAttribute(
        writer->attributes, clew_catalog_attribute(writer->catalog, role, type), type, content);
}

void clew_otf2_state(ClewOtf2Writer *writer, int role, ClewValue value, ClewValue implied) {
    if (value.kind != implied.kind ||
        (value.kind != CLEW_NIL && !clew_value_equal(&value, &implied)))
        clew_otf2_add_attribute(writer, role, value);
}

static ClewValue index_or_nil(guint32 index) {
    return index == CLEW_NONE ? clew_nil() : clew_int(index);
}

guint32 clew_otf2_call_number(const ClewOtf2Writer *writer, ClewDetail detail, ClewEvent row) {
    const ClewHistory *history = writer->history;
    ClewCall call = detail == CLEW_DETAIL_START_CALL ? clew_history_start_call(history, row)
                                                     : clew_history_call(history, detail, row);
    return call == CLEW_NONE ? CLEW_NONE
                             : writer->numbers[call - history->calls.first[writer->pid]];
}

/* The reader works out from the calls how long each waited, and which event keeps its time. */
static gboolean follows_from_calls(const ClewOtf2Writer *writer, guint field, ClewValue value) {
    return writer->numbers && (field == CLEW_FIELD_WAIT ||
                               (field == CLEW_FIELD_DURATION && value.kind == CLEW_INT &&
                                value.integer == 0 && writer->implied[field].kind == CLEW_INT));
}

static void state_fields(ClewOtf2Writer *writer, ClewEvent row) {
    ClewValue *lasting = writer->lasting_fields[clew_history_type(writer->history, row)];
    for (guint field = CLEW_FIELD_PID + 1; field < writer->history->fields->len; field++) {
        ClewValue value = field_of(writer, field, row);
        if (field >= CLEW_N_FIELDS) {
            clew_otf2_state(writer, (int)field, value, clew_nil());
        } else if (CLEW_OTF2_LASTING_FIELDS >> field & 1) {
            clew_otf2_state(writer, (int)field, value, lasting[field]);
            lasting[field] = value;
        } else if (!follows_from_calls(writer, field, value)) {
            clew_otf2_state(writer, (int)field, value, writer->implied[field]);
        }
    }
}

static void state_links(ClewOtf2Writer *writer, ClewEvent row) {
    const ClewHistory *history = writer->history;
    guint32 instance = clew_history_instance_index(history, row);
    ClewEvent send = row < history->n_events ? clew_history_other_end(history, row) : CLEW_NONE;
    if (instance != CLEW_NONE && (row < history->n_events || row >= history->n_rows))
        clew_otf2_add_attribute(writer, CLEW_OTF2_INSTANCE, clew_int(instance));
    else if (send != CLEW_NONE && clew_history_type(history, row) == CLEW_READ)
        clew_otf2_add_attribute(writer, CLEW_OTF2_SEND,
                                clew_int(send - history->first[clew_history_pid(history, send)]));
}

static void state_calls(ClewOtf2Writer *writer, ClewEvent row) {
    guint32 implied[] = {writer->region.number, writer->region.number, CLEW_NONE};
    ClewDetail told = clew_history_type(writer->history, row) == CLEW_WRITE
                          ? CLEW_DETAIL_END_CALL
                          : CLEW_DETAIL_START_CALL;
    if (clew_otf2_has_request(writer, row))
        implied[told] = clew_otf2_call_number(writer, told, row);
    for (int detail = 0; detail < CLEW_OTF2_N_CALL_DETAILS; detail++)
        clew_otf2_state(writer, CLEW_OTF2_START_CALL + detail,
                        index_or_nil(clew_otf2_call_number(writer, detail, row)),
                        index_or_nil(implied[detail]));
}

static void state_row(ClewOtf2Writer *writer, ClewEvent row) {
    static const int specials[] = {CLEW_COLUMN_PENDING, CLEW_COLUMN_UNCERTAIN,
                                   CLEW_COLUMN_NEIGHBOURS};
    gboolean is_event = row < writer->history->n_events;
    guint32 posted = is_event ? writer->posted[writer->position] : CLEW_NONE;
    if (row >= writer->history->n_rows)
        clew_otf2_add_attribute(writer, CLEW_OTF2_OPERATION,
                                clew_int((writer->history->flags[row] & CLEW_FLAG_OPEN) != 0));
    else
        writer->implied[CLEW_FIELD_POSTED] = clew_int(MIN(posted, writer->position));
    writer->implied[CLEW_FIELD_CALL] = clew_string(writer->region.name);
    writer->implied[CLEW_FIELD_SITE] = clew_string(writer->region.site);
    writer->implied[CLEW_FIELD_TIME] = clew_int(writer->region.entry);
    if (is_event && !(writer->history->flags[row] & CLEW_FLAG_PENDING))
        writer->implied[CLEW_FIELD_DURATION] = writer->region.duration;
    state_fields(writer, row);
    state_links(writer, row);
    if (writer->numbers)
        state_calls(writer, row);
    for (gsize i = 0; i < G_N_ELEMENTS(specials); i++)
        clew_otf2_state(writer, specials[i], clew_column_of_row(writer->history, specials[i], row),
                        clew_nil());
    memset(writer->implied, 0, sizeof writer->implied);
    writer->position += (guint32)is_event;
}

void clew_otf2_state_bare_row(ClewOtf2Writer *writer, ClewEvent row) {
    clew_otf2_add_attribute(writer, CLEW_COLUMN_TYPE,
                            clew_int(clew_history_type(writer->history, row)));
    state_row(writer, row);
}

static gboolean is_in_multicast(const ClewOtf2Writer *writer, ClewEvent row) {
    ClewType type = clew_history_type(writer->history, row);
    return type == CLEW_MULTICAST ||
           (type == CLEW_READ && clew_history_instance(writer->history, row));
}

/* The destination, source or root, or CLEW_NONE. */
static guint32 peer_of(const ClewOtf2Writer *writer, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(writer->history, row);
    if (clew_history_type(writer->history, row) == CLEW_MULTICAST)
        return writer->pid;
    if (instance && instance->root != CLEW_NONE)
        return clew_history_pid(writer->history, instance->root);
    ClewValue peer = field_of(writer, CLEW_FIELD_PEER, row);
    return peer.kind == CLEW_INT ? (guint32)peer.integer : CLEW_NONE;
}

static gboolean is_message(const ClewOtf2Writer *writer, ClewEvent row) {
    return clew_history_type(writer->history, row) <= CLEW_READ && !is_in_multicast(writer, row);
}

/* That of a collective's op, or the nearest that OTF2 has. NULL if there is none. */
static const ClewFunction *collective_of(const ClewOtf2Writer *writer, ClewEvent row) {
    ClewQuark op = clew_history_quark(writer->history, CLEW_FIELD_OP, row);
    const ClewFunction *function = clew_function_of_op(op);
    gboolean names_multicast = function->role == CLEW_CALL_MULTICAST;
    if (is_in_multicast(writer, row))
        return names_multicast ? function : &clew_functions[CLEW_MPI_Bcast];
    if (!op)
        return &clew_functions[CLEW_MPI_Barrier];
    return !names_multicast &&
                   (function->epoch == CLEW_EPOCH_FENCE || clew_otf2_op_of(function) >= 0)
               ? function
               : NULL;
}

/* OTF2 has none for a flush, nor for a call on MPI_PROC_NULL or on an empty group. */
static gboolean has_one_sided_record(const ClewOtf2Writer *writer, ClewEvent row) {
    const ClewFunction *function = clew_history_op(writer->history, row);
    if (function->epoch ? function->epoch < CLEW_EPOCH_POST || function->epoch > CLEW_EPOCH_UNLOCK
                        : function->role != CLEW_CALL_REMOTE_ACCESS)
        return FALSE;
    return function->is_for_all || peer_of(writer, row) != CLEW_NONE;
}

gboolean clew_otf2_has_record(const ClewOtf2Writer *writer, ClewEvent row) {
    ClewType type = clew_history_type(writer->history, row);
    if (row >= writer->history->n_events || clew_type_is_mark(type))
        return FALSE;
    if (clew_type_is_access(type))
        return type == CLEW_FILE || has_one_sided_record(writer, row);
    if (type == CLEW_COLLECTIVE)
        return collective_of(writer, row) != NULL;
    guint32 peer = peer_of(writer, row);
    return peer != CLEW_NONE &&
           !(type == CLEW_READ && is_in_multicast(writer, row) && peer == writer->pid);
}

gboolean clew_otf2_has_request(const ClewOtf2Writer *writer, ClewEvent row) {
    const ClewHistory *history = writer->history;
    ClewType type = clew_history_type(history, row);
    if (type == CLEW_MULTICAST || clew_type_is_access(type) || !clew_otf2_has_record(writer, row) ||
        (type == CLEW_COLLECTIVE && collective_of(writer, row)->object == CLEW_OBJECT_WINDOW))
        return FALSE;
    if (writer->numbers)
        return clew_otf2_call_number(writer, CLEW_DETAIL_START_CALL, row) <
                   clew_otf2_call_number(writer, CLEW_DETAIL_END_CALL, row) &&
               (type == CLEW_WRITE ||
                clew_otf2_call_number(writer, CLEW_DETAIL_END_CALL, row) != CLEW_NONE);
    const ClewFunction *function =
        clew_function_of_call(clew_history_quark(history, CLEW_FIELD_CALL, row));
    return type != CLEW_WRITE &&
           (clew_history_posted(history, row) < row - history->first[writer->pid] ||
            function->role == CLEW_CALL_COMPLETION);
}

ClewQuark clew_otf2_starting_call(const ClewOtf2Writer *writer, ClewEvent row) {
    const ClewFunction *function =
        is_message(writer, row) ? &clew_functions[CLEW_MPI_Recv] : collective_of(writer, row);
    while (function->form != CLEW_FORM_IMMEDIATE) /* the table lists a function's forms together */
        function++;
    return clew_intern(function->name);
}

/* A table may say what no inter-communicator allows. */
static gboolean can_reach(const ClewOtf2Writer *writer, OTF2_CommRef comm, ClewEvent row,
                          guint32 peer) {
    guint side = clew_catalog_side(writer->catalog, comm, writer->pid);
    if (!clew_catalog_is_inter(writer->catalog, comm))
        return TRUE;
    if (clew_type_is_access(clew_history_type(writer->history, row)))
        return FALSE;
    if (peer == CLEW_NONE || (peer == writer->pid && !is_message(writer, row)))
        return side != 0 && collective_of(writer, row)->object != CLEW_OBJECT_WINDOW;
    return side + clew_catalog_side(writer->catalog, comm, peer) == 1 + 2;
}

static OTF2_CommRef comm_of(ClewOtf2Writer *writer, ClewEvent row, guint32 peer) {
    ClewValue comm = field_of(writer, CLEW_FIELD_COMM, row);
    ClewQuark name = comm.kind == CLEW_STRING ? comm.string : 0;
    if (clew_value_is_number(comm)) {
        g_autoptr(GString) text = g_string_new("comm ");
        clew_scalar_append(text, comm);
        name = clew_intern(text->str);
    }
    const char *text = name ? clew_quark_text(name) : "";
    gboolean is_self = g_str_equal(text, "self") || g_str_equal(text, "MPI_COMM_SELF");
    if (is_self && (peer == CLEW_NONE || peer == writer->pid))
        name = clew_intern("self");
    else if (is_self || g_str_equal(text, "MPI_COMM_WORLD") ||
             !can_reach(writer, clew_catalog_comm(writer->catalog, name), row, peer))
        name = 0;
    writer->implied[CLEW_FIELD_COMM] = clew_string(name ? name : clew_intern("world"));
    OTF2_CommRef id = clew_catalog_comm(writer->catalog, name);
    clew_catalog_rank(writer->catalog, id, writer->pid);
    return id;
}

static guint64 bytes_of(ClewOtf2Writer *writer, ClewEvent row) {
    ClewValue bytes = field_of(writer, CLEW_FIELD_BYTES, row);
    writer->implied[CLEW_FIELD_BYTES] = bytes.kind == CLEW_INT ? bytes : clew_int(0);
    return (guint64)writer->implied[CLEW_FIELD_BYTES].integer;
}

static guint32 tag_of(ClewOtf2Writer *writer, ClewEvent row) {
    ClewValue tag = field_of(writer, CLEW_FIELD_TAG, row);
    guint32 number = tag.kind == CLEW_INT ? (guint32)tag.integer : 0;
    if (tag.kind == CLEW_STRING)
        number = FIRST_WORD_TAG + clew_catalog_string(writer->catalog, tag.string);
    writer->implied[CLEW_FIELD_TAG] = clew_int(number);
    return number;
}

static void write_message(ClewOtf2Writer *writer, ClewEvent row) {
    guint32 peer = peer_of(writer, row);
    OTF2_CommRef comm = comm_of(writer, row, peer);
    guint32 rank = clew_catalog_rank(writer->catalog, comm, peer);
    guint32 tag = tag_of(writer, row);
    guint64 bytes = bytes_of(writer, row);
    gboolean sends = clew_history_type(writer->history, row) == CLEW_WRITE;
    writer->implied[CLEW_FIELD_PEER] = clew_int(peer);
    state_row(writer, row);
    if (!sends)
        writer->now = writer->region.last_tick;
    if (clew_otf2_has_request(writer, row))
        (sends ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
            writer->out, writer->attributes, writer->now, rank, comm, tag, bytes, row);
    else
        (sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            writer->out, writer->attributes, writer->now, rank, comm, tag, bytes);
}

/* The function of a collective in which the rank stands by, or NULL. */
static const ClewFunction *stood_by(const ClewOtf2Writer *writer, const ClewInterComm *inter,
                                    guint32 turn) {
    const ClewHistory *history = writer->history;
    const ClewInstance *instance = &history->instances[clew_ids_get(inter->instances, turn)];
    ClewEvent root = instance->root;
    if (root == CLEW_NONE || clew_history_member_on(history, instance, writer->pid) != CLEW_NONE ||
        clew_catalog_side(writer->catalog, inter->comm, writer->pid) !=
            clew_catalog_side(writer->catalog, inter->comm, clew_history_pid(history, root)))
        return NULL;
    const ClewFunction *function = collective_of(writer, root);
    return function && clew_otf2_has_root(function) ? function : NULL;
}

static void write_standing_by(ClewOtf2Writer *writer, OTF2_CommRef comm,
                              const ClewFunction *function) {
    OTF2_EvtWriter_MpiCollectiveBegin(writer->out, NULL, writer->now);
    OTF2_EvtWriter_MpiCollectiveEnd(writer->out, NULL, writer->now,
                                    (OTF2_CollectiveOp)clew_otf2_op_of(function), comm,
                                    OTF2_COLLECTIVE_ROOT_THIS_GROUP, 0, 0);
}

void clew_otf2_stand_by_in(ClewOtf2Writer *writer, const ClewFunction *function) {
    const GArray *comms = clew_catalog_inter_comms(writer->catalog);
    for (guint i = 0; i < comms->len; i++) {
        const ClewInterComm *inter = &g_array_index(comms, ClewInterComm, i);
        if (writer->n_turns[i] < inter->instances->len &&
            stood_by(writer, inter, writer->n_turns[i]) == function) {
            write_standing_by(writer, inter->comm, function);
            writer->n_turns[i]++;
            return;
        }
    }
}

/* Takes the turns up to that of `instance`, standing by in regions that are no calls. */
static void take_turns(ClewOtf2Writer *writer, guint index, guint32 instance) {
    const ClewInterComm *inter =
        &g_array_index(clew_catalog_inter_comms(writer->catalog), ClewInterComm, index);
    for (guint32 *turn = &writer->n_turns[index];
         *turn < inter->instances->len && clew_ids_get(inter->instances, *turn) <= instance;
         ++*turn) {
        const ClewFunction *function = stood_by(writer, inter, *turn);
        if (!function)
            continue;
        OTF2_RegionRef region = clew_catalog_region(writer->catalog, clew_intern(function->name));
        clew_otf2_add_attribute(writer, CLEW_OTF2_CALL, clew_nil());
        OTF2_EvtWriter_Enter(writer->out, writer->attributes, writer->now, region);
        write_standing_by(writer, inter->comm, function);
        OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, region);
    }
}

void clew_otf2_stand_by_to_the_end(ClewOtf2Writer *writer) {
    for (guint i = 0; i < clew_catalog_inter_comms(writer->catalog)->len; i++)
        take_turns(writer, i, CLEW_NONE);
}

static void take_turn(ClewOtf2Writer *writer, ClewEvent row) {
    const GArray *comms = clew_catalog_inter_comms(writer->catalog);
    const ClewInstance *instance = clew_history_instance(writer->history, row);
    if (!instance || comms->len == 0)
        return;
    guint index = clew_catalog_comm(writer->catalog,
                                    clew_history_quark(writer->history, CLEW_FIELD_COMM, row)) -
                  g_array_index(comms, ClewInterComm, 0).comm;
    if (index < comms->len)
        take_turns(writer, index, (guint32)(instance - writer->history->instances));
}

static guint32 root_in(ClewOtf2Writer *writer, OTF2_CommRef comm, guint32 peer) {
    if (peer == CLEW_NONE)
        return OTF2_COLLECTIVE_ROOT_NONE;
    return peer == writer->pid && clew_catalog_is_inter(writer->catalog, comm)
               ? OTF2_COLLECTIVE_ROOT_SELF
               : clew_catalog_rank(writer->catalog, comm, peer);
}

static void write_collective(ClewOtf2Writer *writer, ClewEvent row, const ClewFunction *function) {
    gboolean has_request = clew_otf2_has_request(writer, row);
    if (!has_request) {
        take_turn(writer, row);
        OTF2_EvtWriter_MpiCollectiveBegin(writer->out, NULL, writer->now);
    }
    OTF2_CollectiveOp op = (OTF2_CollectiveOp)clew_otf2_op_of(function);
    guint32 peer = clew_otf2_has_root(function) ? peer_of(writer, row) : CLEW_NONE;
    OTF2_CommRef comm = comm_of(writer, row, peer);
    guint32 root = root_in(writer, comm, peer);
    guint64 bytes = bytes_of(writer, row);
    guint64 sent = clew_history_type(writer->history, row) == CLEW_READ ? 0 : bytes;
    writer->implied[CLEW_FIELD_PEER] = index_or_nil(peer);
    state_row(writer, row);
    writer->now = writer->region.last_tick;
    if (has_request)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(writer->out, writer->attributes, writer->now,
                                                     op, comm, root, sent, bytes, row);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(writer->out, writer->attributes, writer->now, op, comm,
                                        root, sent, bytes);
}

static void write_fence(ClewOtf2Writer *writer, ClewEvent row) {
    OTF2_RmaWinRef window = clew_catalog_window(writer->catalog, comm_of(writer, row, CLEW_NONE));
    /* The reader makes up a window's name. No field holds a list, so the real one is stated. */
    writer->implied[CLEW_FIELD_COMM].kind = CLEW_LIST;
    state_row(writer, row);
    OTF2_EvtWriter_RmaCollectiveBegin(writer->out, NULL, writer->now);
    writer->now = writer->region.last_tick;
    OTF2_EvtWriter_RmaCollectiveEnd(writer->out, writer->attributes, writer->now,
                                    OTF2_COLLECTIVE_OP_BARRIER,
                                    OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
                                    window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

/* A reader takes the op from the region and makes up the object's name, so both are stated. */
static void state_access(ClewOtf2Writer *writer, ClewEvent row, guint32 peer) {
    writer->implied[CLEW_FIELD_PEER] = index_or_nil(peer);
    writer->implied[CLEW_FIELD_OP].kind = writer->implied[CLEW_FIELD_COMM].kind = CLEW_LIST;
    state_row(writer, row);
}

static OTF2_RmaAtomicType atomic_type_of(const ClewFunction *function) {
    if (function == &clew_functions[CLEW_MPI_Compare_and_swap])
        return OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP;
    return function->reads ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE
                           : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE;
}

static void write_remote_access(ClewOtf2Writer *writer, ClewEvent row,
                                const ClewFunction *function) {
    guint32 peer = peer_of(writer, row);
    OTF2_CommRef comm = comm_of(writer, row, peer);
    OTF2_RmaWinRef window = clew_catalog_window(writer->catalog, comm);
    guint32 rank = clew_catalog_rank(writer->catalog, comm, peer);
    guint64 bytes = bytes_of(writer, row);
    state_access(writer, row, peer);
    if (function->is_atomic)
        OTF2_EvtWriter_RmaAtomic(writer->out, writer->attributes, writer->now, window, rank,
                                 atomic_type_of(function), bytes, function->reads ? bytes : 0, row);
    else
        (function->reads ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut)(
            writer->out, writer->attributes, writer->now, window, rank, bytes, row);
    writer->now = writer->region.last_tick;
    OTF2_EvtWriter_RmaOpCompleteBlocking(writer->out, NULL, writer->now, window, row);
}

/* Each rank of a group has a record, which carries the attributes of its event. */
static void write_step(ClewOtf2Writer *writer, ClewEvent row, const ClewFunction *function) {
    ClewEpochStep step = function->epoch;
    guint32 peer = peer_of(writer, row);
    OTF2_CommRef comm = comm_of(writer, row, peer);
    OTF2_RmaWinRef window = clew_catalog_window(writer->catalog, comm);
    guint32 rank =
        peer == CLEW_NONE ? OTF2_UNDEFINED_UINT32 : clew_catalog_rank(writer->catalog, comm, peer);
    state_access(writer, row, peer);
    if (step == CLEW_EPOCH_LOCK || step == CLEW_EPOCH_LOCK_EXCLUSIVE) {
        OTF2_EvtWriter_RmaRequestLock(writer->out, writer->attributes, writer->now, window, rank, 0,
                                      step == CLEW_EPOCH_LOCK ? OTF2_LOCK_SHARED
                                                              : OTF2_LOCK_EXCLUSIVE);
        return;
    }
    writer->now = writer->region.last_tick;
    if (step == CLEW_EPOCH_UNLOCK)
        OTF2_EvtWriter_RmaReleaseLock(writer->out, writer->attributes, writer->now, window, rank,
                                      0);
    else
        OTF2_EvtWriter_RmaGroupSync(
            writer->out, writer->attributes, writer->now,
            OTF2_RMA_SYNC_LEVEL_PROCESS |
                (step >= CLEW_EPOCH_COMPLETE ? OTF2_RMA_SYNC_LEVEL_MEMORY : 0),
            window, clew_catalog_group_of(writer->catalog, peer));
}

static void write_file_access(ClewOtf2Writer *writer, ClewEvent row) {
    OTF2_IoHandleRef file = clew_catalog_file(writer->catalog, comm_of(writer, row, CLEW_NONE));
    gboolean reads = clew_history_direction(writer->history, row) == CLEW_INWARD;
    gboolean is_collective = clew_function_of_call(writer->region.name)->scope != CLEW_OVER_NONE;
    guint64 bytes = bytes_of(writer, row);
    state_access(writer, row, CLEW_NONE);
    OTF2_EvtWriter_IoOperationBegin(
        writer->out, writer->attributes, writer->now, file,
        reads ? OTF2_IO_OPERATION_MODE_READ : OTF2_IO_OPERATION_MODE_WRITE,
        is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : OTF2_IO_OPERATION_FLAG_NONE, bytes,
        row);
    writer->now = writer->region.last_tick;
    OTF2_EvtWriter_IoOperationComplete(writer->out, NULL, writer->now, file, bytes, row);
}

static void write_access(ClewOtf2Writer *writer, ClewEvent row) {
    const ClewFunction *function = clew_history_op(writer->history, row);
    if (clew_history_type(writer->history, row) == CLEW_FILE)
        write_file_access(writer, row);
    else if (function->epoch)
        write_step(writer, row, function);
    else
        write_remote_access(writer, row, function);
}

void clew_otf2_write_record(ClewOtf2Writer *writer, ClewEvent row) {
    if (is_message(writer, row)) {
        write_message(writer, row);
        return;
    }
    if (clew_type_is_access(clew_history_type(writer->history, row))) {
        write_access(writer, row);
        return;
    }
    const ClewFunction *function = collective_of(writer, row);
    writer->implied[CLEW_FIELD_OP] = clew_string(clew_intern(function->op));
    if (function->object == CLEW_OBJECT_WINDOW)
        write_fence(writer, row);
    else
        write_collective(writer, row, function);
}

void clew_otf2_write_request(ClewOtf2Writer *writer, ClewEvent row) {
    if (clew_history_type(writer->history, row) == CLEW_WRITE) {
        OTF2_EvtWriter_MpiIsendComplete(writer->out, NULL, writer->now, row);
        return;
    }
    writer->posted[row - writer->history->first[writer->pid]] = writer->position;
    take_turn(writer, row);
    if (is_message(writer, row))
        OTF2_EvtWriter_MpiIrecvRequest(writer->out, NULL, writer->now, row);
    else
        OTF2_EvtWriter_NonBlockingCollectiveRequest(writer->out, NULL, writer->now, row);
}
