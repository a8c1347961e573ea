/* Turns one thread's records into actions. */
#include "base/text.h"
#include "formats/collective-ops.h"
#include "formats/otf2/reader.h"
#include "formats/table/header.h"

#include <string.h>

#define UNUSED G_GNUC_UNUSED
#define RECORD                                                                                     \
    OTF2_LocationRef location UNUSED, OTF2_TimeStamp time UNUSED, uint64_t position UNUSED,        \
        void *reader UNUSED, OTF2_AttributeList *attributes UNUSED

/* How far below the top a LEAVE looks for its ENTER. */
enum { MOST_ABANDONED_FRAMES = 64 };

typedef struct {
    const ClewOtf2Region *region; /* or NULL */
    ClewQuark site;               /* of a call made here */
    gint64 time;
    guint32 first_action;
    guint32 call_number;
} Frame;

GArray *clew_otf2_new_frames(void) {
    return g_array_new(FALSE, FALSE, sizeof(Frame));
}

static Frame *top_frame(const ClewOtf2Reader *reader) {
    GArray *frames = reader->frames;
    return frames->len ? &g_array_index(frames, Frame, frames->len - 1) : NULL;
}

static ClewOtf2Call *call_of(const Frame *frame) {
    return frame && frame->region ? frame->region->call : NULL;
}

/* CLEW_COLUMN_UNNAMED for another tool's attribute. */
static int role_of(ClewOtf2Reader *reader, OTF2_AttributeRef id) {
    gpointer known;
    if (g_hash_table_lookup_extended(reader->roles, GUINT_TO_POINTER(id), NULL, &known))
        return GPOINTER_TO_INT(known);
    const char *name = clew_otf2_attribute_name(reader->definitions, id);
    int role = CLEW_COLUMN_UNNAMED;
    if (name && g_str_has_prefix(name, CLEW_OTF2_PREFIX)) {
        name += strlen(CLEW_OTF2_PREFIX);
        role = clew_table_role_of(name);
    }
    if (role == CLEW_COLUMN_USER)
        role = (int)clew_builder_user_field(reader->shared->builder,
                                            clew_intern_text(clew_table_user_field_name(name), -1));
    g_hash_table_insert(reader->roles, GUINT_TO_POINTER(id), GINT_TO_POINTER(role));
    return role;
}

static ClewValue value_of(const ClewOtf2Reader *reader, OTF2_Type type, OTF2_AttributeValue value) {
    if (type == OTF2_TYPE_INT64)
        return clew_int(value.int64);
    if (type == OTF2_TYPE_DOUBLE)
        return clew_real(value.float64);
    const char *text =
        type == OTF2_TYPE_STRING ? clew_otf2_string(reader->definitions, value.stringRef) : NULL;
    ClewQuark known = clew_quark_find(text);
    return clew_string(known || !text ? known : clew_intern_text(text, -1));
}

static void read_extras(ClewOtf2Reader *reader, ClewAction *action,
                        const OTF2_AttributeList *attributes) {
    guint32 n =
        reader->facts.any && attributes ? OTF2_AttributeList_GetNumberOfElements(attributes) : 0;
    action->first_extra = reader->extras->len;
    for (guint32 i = 0; i < n; i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &id, &type, &value);
        ClewOtf2Extra extra = {role_of(reader, id), value_of(reader, type, value)};
        g_array_append_val(reader->extras, extra);
        if (extra.role == CLEW_COLUMN_PENDING)
            action->is_pending = TRUE;
        if (extra.role == CLEW_COLUMN_TYPE && extra.value.kind == CLEW_INT)
            action->type = (guint8)CLAMP(extra.value.integer, 0, CLEW_USER);
    }
    action->n_extras = n;
}

static ClewAction *add_action(ClewOtf2Reader *reader, ClewActionKind kind, OTF2_TimeStamp time,
                              const OTF2_AttributeList *attributes) {
    const Frame *frame = top_frame(reader);
    ClewOtf2Call *call = call_of(frame);
    gint64 stamp = clew_otf2_nanoseconds(reader->definitions, time);
    ClewAction action = {.kind = (guint8)kind,
                         .thread = reader->thread,
                         .stamp = stamp,
                         .time = call ? frame->time : stamp,
                         .duration = call ? -1 : 0,
                         .call_number = call ? frame->call_number : ++reader->n_calls,
                         .call = call ? call->name : 0,
                         .site = frame ? frame->site : 0,
                         .peer = CLEW_NONE,
                         .other = CLEW_NONE};
    if (call)
        call->has_records = TRUE;
    read_extras(reader, &action, attributes);
    g_array_append_val(reader->actions, action);
    return &g_array_index(reader->actions, ClewAction, reader->actions->len - 1);
}

static OTF2_CallbackCode with_request(ClewAction *action, guint64 request) {
    action->has_request = TRUE;
    action->request = request;
    return OTF2_CALLBACK_SUCCESS;
}

static ClewAction *with_message(const ClewOtf2Reader *reader, ClewAction *action, guint32 peer,
                                OTF2_CommRef comm, guint32 tag, guint64 bytes) {
    action->comm = clew_otf2_comm(reader->definitions, comm);
    if (action->comm)
        action->peer = clew_otf2_world_rank(reader->definitions, action->comm, reader->rank, peer);
    action->tag = tag;
    action->bytes = bytes;
    return action;
}

static ClewQuark site_among(const ClewOtf2Reader *reader, const OTF2_AttributeList *attributes,
                            gboolean *has_own) {
    ClewQuark site = 0;
    for (guint32 i = 0; i < OTF2_AttributeList_GetNumberOfElements(attributes); i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &id, &type, &value);
        if (type == OTF2_TYPE_SOURCE_CODE_LOCATION)
            site = clew_otf2_site(reader->definitions, value.sourceCodeLocationRef);
        else
            *has_own = reader->facts.any;
    }
    return site;
}

static OTF2_CallbackCode enter(ClewOtf2Reader *reader, const ClewOtf2Region *region, ClewQuark site,
                               OTF2_TimeStamp time, const OTF2_AttributeList *attributes) {
    const Frame *outer = top_frame(reader);
    ClewOtf2Call *call = region ? region->call : NULL;
    gboolean is_row = FALSE;
    ClewQuark stated = call || reader->facts.any ? site_among(reader, attributes, &is_row) : 0;
    if (!call)
        site = region && !reader->facts.any ? region->site : stated;
    else if (stated || !site)
        site = stated || !outer ? stated : outer->site;
    Frame frame = {region, site, clew_otf2_nanoseconds(reader->definitions, time),
                   reader->actions->len, ++reader->n_calls};
    g_array_append_val(reader->frames, frame);
    if (call)
        call->n_calls++;
    if (is_row || (call && call->kind == CLEW_REGION_PHASE && !reader->facts.any)) {
        ClewAction *action = add_action(reader, CLEW_ACTION_BARE, time, attributes);
        action->type = is_row ? action->type : CLEW_PHASE;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static void end_call(ClewOtf2Reader *reader, const Frame *frame, gint64 end) {
    for (guint i = frame->first_action; call_of(frame) && i < reader->actions->len; i++) {
        ClewAction *action = &g_array_index(reader->actions, ClewAction, i);
        if (action->call_number == frame->call_number)
            action->duration = MAX(end - frame->time, 0);
    }
}

/* Tools leave ENTER and LEAVE unbalanced when measuring is switched off in between. */
static OTF2_CallbackCode leave(ClewOtf2Reader *reader, const ClewOtf2Region *region,
                               OTF2_TimeStamp time) {
    GArray *frames = reader->frames;
    for (guint n = frames->len; n > 0 && frames->len - n < MOST_ABANDONED_FRAMES; n--) {
        const Frame *frame = &g_array_index(frames, Frame, n - 1);
        if (frame->region == region) {
            end_call(reader, frame, clew_otf2_nanoseconds(reader->definitions, time));
            g_array_set_size(frames, n - 1);
            break;
        }
    }
    return OTF2_CALLBACK_SUCCESS;
}

static ClewOtf2Definitions *definitions_of(const ClewOtf2Reader *reader) {
    return reader->definitions;
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region) {
    return enter(reader, clew_otf2_region(definitions_of(reader), region), 0, time, attributes);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region) {
    return leave(reader, clew_otf2_region(definitions_of(reader), region), time);
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef context,
                                          uint32_t distance UNUSED) {
    ClewQuark site = 0;
    const ClewOtf2Region *region = clew_otf2_context(definitions_of(reader), context, &site);
    return enter(reader, region, site, time, attributes);
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef context) {
    return leave(reader, clew_otf2_context(definitions_of(reader), context, &(ClewQuark){0}), time);
}

#define MESSAGE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes
#define ADD_MESSAGE(kind)                                                                          \
    with_message(reader, add_action(reader, kind, time, attributes), peer, comm, tag, bytes)

static OTF2_CallbackCode on_send(RECORD, MESSAGE) {
    ADD_MESSAGE(CLEW_ACTION_SEND);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend(RECORD, MESSAGE, uint64_t request) {
    return with_request(ADD_MESSAGE(CLEW_ACTION_SEND), request);
}

static OTF2_CallbackCode on_receive(RECORD, MESSAGE) {
    ADD_MESSAGE(CLEW_ACTION_RECEIVE);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_irecv(RECORD, MESSAGE, uint64_t request) {
    return with_request(ADD_MESSAGE(CLEW_ACTION_RECEIVE), request);
}

static OTF2_CallbackCode on_post(RECORD, uint64_t request) {
    return with_request(add_action(reader, CLEW_ACTION_POST, time, NULL), request);
}

static OTF2_CallbackCode on_start(RECORD, uint64_t request) {
    return with_request(add_action(reader, CLEW_ACTION_START, time, NULL), request);
}

static OTF2_CallbackCode on_cancel(RECORD, uint64_t request) {
    return with_request(add_action(reader, CLEW_ACTION_CANCEL, time, NULL), request);
}

#define COLLECTIVE                                                                                 \
    OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received

/* Tools count what a root sends to all, so a multicast's size is what a member receives. */
static ClewAction *with_collective(ClewOtf2Reader *reader, ClewAction *action, COLLECTIVE) {
    const char *name = clew_collective_op_name(op);
    gboolean is_multicast = action->is_multicast = (guint8)clew_collective_op_spreads(op);
    gboolean has_root = clew_collective_op_has_root(op);
    with_message(reader, action, has_root ? root : CLEW_NONE, comm, 0,
                 is_multicast && received ? received : sent);
    if (has_root && root == OTF2_COLLECTIVE_ROOT_SELF)
        action->peer = reader->rank;
    /* On an inter-communicator the root's own group stands by: it has no op, but takes its turn. */
    if (name && !reader->ops[op])
        reader->ops[op] = clew_intern(name);
    if (name && root != OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        action->op = reader->ops[op];
    if (!name)
        action->comm = NULL;
    return action;
}

static OTF2_CallbackCode on_collective(RECORD, COLLECTIVE) {
    if (clew_collective_op_name(op))
        with_collective(reader, add_action(reader, CLEW_ACTION_COLLECTIVE, time, attributes), op,
                        comm, root, sent, received);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_completion(RECORD, COLLECTIVE, uint64_t request) {
    ClewAction *action = add_action(reader, CLEW_ACTION_COLLECTIVE, time, attributes);
    return with_request(with_collective(reader, action, op, comm, root, sent, received), request);
}

static OTF2_CallbackCode skip(const ClewOtf2Reader *reader, const char *reason) {
    clew_builder_add_gap(reader->notes, reason, 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_unknown(RECORD) {
    return skip(reader, "records from a newer OTF2");
}

static OTF2_CallbackCode on_transfer(RECORD, OTF2_RmaWinRef window UNUSED, uint32_t peer UNUSED,
                                     uint64_t bytes UNUSED, uint64_t id UNUSED) {
    return skip(reader, "one-sided operations");
}

static OTF2_CallbackCode on_atomic(RECORD, OTF2_RmaWinRef window, uint32_t peer,
                                   OTF2_RmaAtomicType type UNUSED, uint64_t sent,
                                   uint64_t received UNUSED, uint64_t id) {
    return on_transfer(location, time, position, reader, attributes, window, peer, sent, id);
}

static OTF2_CallbackCode on_switch(RECORD, OTF2_MeasurementMode mode) {
    if (mode == OTF2_MEASUREMENT_OFF)
        clew_otf2_doubt_rank(reader, "stretches in which measuring was switched off");
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program(RECORD, OTF2_StringRef program, uint32_t n_arguments,
                                    const OTF2_StringRef *arguments) {
    ClewHistory *history = clew_builder_peek(((ClewOtf2Reader *)reader)->notes);
    g_autoptr(GString) command = g_string_new(clew_otf2_string(definitions_of(reader), program));
    for (guint32 i = 0; i < n_arguments; i++) {
        const char *argument = clew_otf2_string(definitions_of(reader), arguments[i]);
        g_string_append_printf(command, " %s", argument ? argument : "");
    }
    if (!history->command)
        history->command = g_strdup(clew_quark_text(clew_intern_text(command->str, -1)));
    return OTF2_CALLBACK_SUCCESS;
}

OTF2_EvtReaderCallbacks *clew_otf2_new_callbacks(void) {
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_post);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancel);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks, on_start);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, on_completion);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_transfer);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_transfer);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, on_unknown);
    return callbacks;
}

static void add_pending_call(ClewOtf2Reader *reader, const Frame *frame, ClewOtf2Call *call) {
    gboolean has_records = FALSE;
    for (guint i = frame->first_action; i < reader->actions->len; i++) {
        ClewAction *action = &g_array_index(reader->actions, ClewAction, i);
        action->is_pending |= action->kind == CLEW_ACTION_SEND;
        has_records |= action->kind != CLEW_ACTION_SEND;
    }
    gboolean receives = call->kind == CLEW_REGION_RECEIVE || call->kind == CLEW_REGION_WAIT;
    if (has_records || !(receives || call->kind == CLEW_REGION_COLLECTIVE))
        return;
    gboolean had_records = call->has_records;
    ClewAction *action = add_action(reader, CLEW_ACTION_BARE, 0, NULL);
    call->has_records = had_records;
    call->n_calls--;
    action->stamp = G_MAXINT64;
    action->type = receives ? CLEW_READ : CLEW_COLLECTIVE;
    action->op = call->op;
    action->is_pending = TRUE;
}

void clew_otf2_end_thread(ClewOtf2Reader *reader, gboolean is_whole) {
    const Frame *frame = top_frame(reader);
    if (is_whole && call_of(frame))
        add_pending_call(reader, frame, call_of(frame));
    g_array_set_size(reader->frames, 0);
}
