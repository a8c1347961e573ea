/* Turns one thread's regions into calls, and its other records into actions. */
#include "base/text.h"
#include "formats/otf2/reader.h"
#include "formats/table/header.h"

#include <string.h>

#define UNUSED G_GNUC_UNUSED
#define RECORD CLEW_OTF2_RECORD

/* How far below the top a LEAVE looks for its ENTER. */
enum { MOST_ABANDONED_FRAMES = 64 };

#define OF_CALL(reader, role) ((reader)->rank.of_call[(role)-CLEW_OTF2_FIRST_ROLE])

typedef struct {
    const ClewOtf2Region *region; /* or NULL */
    ClewQuark site;               /* of a call made here */
    ClewCall call;                /* or CLEW_NONE */
    gint64 time;
    gboolean times_call;
    gboolean has_records; /* other than of sends */
    ClewStack stack;      /* as `site` */
} Frame;

GArray *clew_otf2_new_frames(void) {
    return g_array_new(FALSE, FALSE, sizeof(Frame));
}

static Frame *top_frame(const ClewOtf2Reader *reader) {
    return reader->depth ? &g_array_index(reader->frames, Frame, reader->depth - 1) : NULL;
}

static ClewOtf2Call *call_of(const Frame *frame) {
    return frame && frame->region ? frame->region->call : NULL;
}

int clew_otf2_read_attribute(const ClewOtf2Reader *reader, const OTF2_AttributeList *attributes,
                             guint32 index, ClewValue *value) {
    OTF2_AttributeRef id;
    OTF2_Type type;
    OTF2_AttributeValue content;
    OTF2_AttributeList_GetAttributeByIndex(attributes, index, &id, &type, &content);
    if (type == OTF2_TYPE_SOURCE_CODE_LOCATION) {
        *value = clew_string(clew_otf2_site(reader->definitions, content.sourceCodeLocationRef));
        return CLEW_OTF2_SITE;
    }
    if (type == OTF2_TYPE_CALLING_CONTEXT) {
        *value = clew_int(content.callingContextRef);
        return CLEW_OTF2_STACK;
    }
    if (type == OTF2_TYPE_INT64 || type == OTF2_TYPE_DOUBLE)
        *value = type == OTF2_TYPE_INT64 ? clew_int(content.int64) : clew_real(content.float64);
    else if (type == OTF2_TYPE_STRING && reader->dialect)
        *value = clew_string(clew_otf2_quark(reader->definitions, content.stringRef));
    else
        *value = clew_nil();
    return clew_otf2_role(reader->definitions, id);
}

static inline guint32 number_call_site(ClewOtf2Reader *reader, ClewCallSite stack) {
    const GArray *known = reader->notes->history->calls.sites;
    guint32 *recent = &reader->recent_stacks[(stack.call + 7 * stack.site + 31 * stack.callpath +
                                              13 * stack.stack) %
                                             CLEW_OTF2_N_RECENT];
    if (*recent >= known->len ||
        memcmp(&g_array_index(known, ClewCallSite, *recent), &stack, sizeof stack) != 0)
        *recent = clew_builder_call_site(reader->notes, stack);
    return *recent;
}

static ClewQuark text_in(ClewValue value) {
    return value.kind == CLEW_STRING ? value.string : 0;
}

/* The bound keeps sums of times from overflowing. */
static gboolean is_time(ClewValue value) {
    return value.kind == CLEW_INT && value.integer >> 61 == value.integer >> 63;
}

G_ALWAYS_INLINE static inline void set_count(const ClewOtf2Reader *reader, ClewCallColumn column,
                                             ClewCall call, ClewValue value) {
    if (is_time(value) && value.integer >= 0)
        clew_otf2_set(reader->parts, CLEW_RANK_CALLS + column, call, value.integer);
}

static ClewCall add_call(ClewOtf2Reader *reader, ClewQuark name, ClewQuark site, ClewStack stack,
                         gint64 entry) {
    ClewOtf2Rank *rank = &reader->rank;
    ClewCall call = rank->n_calls++;
    ClewCallSite from = {name, site, text_in(OF_CALL(reader, CLEW_OTF2_ROUTINE)),
                         text_in(OF_CALL(reader, CLEW_OTF2_CALLPATH)), stack};
    if (stack && !reader->dialect) {
        from.routine = clew_stack_top(reader->notes->history->stacks, stack)->function;
        from.callpath = clew_otf2_callpath(reader->stacks, stack);
    }
    clew_otf2_set(reader->parts, CLEW_RANK_CALLS + CLEW_CALLS_SITE, call,
                  number_call_site(reader, from));
    clew_otf2_set(reader->parts, CLEW_RANK_CALLS + CLEW_CALLS_ENTRY, call, entry);
    set_count(reader, CLEW_CALLS_THREAD, call,
              reader->dialect ? OF_CALL(reader, CLEW_OTF2_THREAD) : clew_int(reader->thread));
    set_count(reader, CLEW_CALLS_OUTCOME, call, OF_CALL(reader, CLEW_OTF2_OUTCOME));
    set_count(reader, CLEW_CALLS_MISSES, call, OF_CALL(reader, CLEW_OTF2_MISSES));
    rank->has_unsorted_calls |= call > 0 && entry < rank->latest_entry;
    rank->latest_entry = entry;
    return call;
}

/* A record outside any call gets one of its own, which takes no time. */
G_ALWAYS_INLINE static inline ClewAction begin_action(ClewOtf2Reader *reader, ClewActionKind kind,
                                                      OTF2_TimeStamp time,
                                                      const OTF2_AttributeList *attributes) {
    Frame *frame = top_frame(reader);
    ClewOtf2Call *call = call_of(frame);
    ClewAction action = {.kind = (guint8)kind,
                         .thread = reader->thread,
                         .site = frame ? frame->site : 0,
                         .stack = frame && !reader->dialect ? frame->stack : CLEW_NO_STACK,
                         .peer = CLEW_NONE,
                         .attributes = reader->dialect ? attributes : NULL};
    if (!call || reader->rank.has_threads)
        action.stamp = clew_otf2_nanoseconds(reader->definitions, time);
    if (!call) {
        action.time = action.stamp;
        action.call =
            add_call(reader, clew_intern("unknown call"), action.site, action.stack, action.time);
        set_count(reader, CLEW_CALLS_DURATION, action.call, clew_int(0));
        return action;
    }
    action.time = frame->time;
    action.call = frame->call;
    action.name = call->name;
    call->has_records = TRUE;
    frame->has_records |= kind != CLEW_ACTION_SEND && kind != CLEW_ACTION_SENT;
    return action;
}

static OTF2_CallbackCode act(ClewOtf2Reader *reader, const ClewAction *action) {
    if (reader->rank.has_threads)
        g_array_append_vals(reader->actions, action, 1);
    else
        clew_otf2_act(reader, action);
    return OTF2_CALLBACK_SUCCESS;
}

const ClewFunction *clew_otf2_open_function(const ClewOtf2Reader *reader) {
    const ClewOtf2Call *call = call_of(top_frame(reader));
    return call ? call->function : NULL;
}

ClewAction clew_otf2_begin_action(ClewOtf2Reader *reader, ClewActionKind kind, OTF2_TimeStamp time,
                                  const OTF2_AttributeList *attributes) {
    return begin_action(reader, kind, time, attributes);
}

void clew_otf2_submit(ClewOtf2Reader *reader, const ClewAction *action) {
    act(reader, action);
}

static inline OTF2_CallbackCode act_on_request(ClewOtf2Reader *reader, ClewAction action,
                                               guint64 request) {
    action.has_request = TRUE;
    action.request = request;
    return act(reader, &action);
}

G_ALWAYS_INLINE static inline ClewAction with_message(const ClewOtf2Reader *reader,
                                                      ClewAction action, guint32 peer, guint64 comm,
                                                      guint32 tag, guint64 bytes) {
    action.type = action.kind == CLEW_ACTION_SEND ? CLEW_WRITE : CLEW_READ;
    action.comm = clew_otf2_comm(reader->definitions, comm);
    if (action.comm)
        action.peer =
            clew_otf2_world_rank(reader->definitions, action.comm, reader->rank.pid, peer);
    action.tag = tag;
    action.bytes = bytes;
    return action;
}

/* Returns the type of the row that the region stands for, or CLEW_N_TYPES. */
static ClewType read_call_attributes(ClewOtf2Reader *reader, const OTF2_AttributeList *attributes,
                                     ClewPart *part) {
    ClewType type = CLEW_N_TYPES;
    /* No attribute holds a list, so it marks those that are not stated. */
    for (int role = CLEW_OTF2_CALL; role <= CLEW_OTF2_SITE; role++)
        OF_CALL(reader, role).kind = CLEW_LIST;
    for (guint32 i = OTF2_AttributeList_GetNumberOfElements(attributes); i-- > 0;) {
        ClewValue value;
        int role = clew_otf2_read_attribute(reader, attributes, i, &value);
        if (role == CLEW_OTF2_OPERATION || role == CLEW_COLUMN_PENDING)
            *part = role == CLEW_OTF2_OPERATION ? CLEW_PART_OTHERS : CLEW_PART_PENDING;
        else if (role < CLEW_OTF2_END_OF_ROLES)
            OF_CALL(reader, role) = value;
        else if (role == CLEW_COLUMN_TYPE && value.kind == CLEW_INT)
            type = (ClewType)CLAMP(value.integer, 0, CLEW_N_TYPES - 1);
    }
    return type;
}

static void enter_call(ClewOtf2Reader *reader, Frame *frame) {
    ClewOtf2Call *call = call_of(frame);
    ClewValue earlier = OF_CALL(reader, CLEW_OTF2_CALL);
    if (is_time(OF_CALL(reader, CLEW_OTF2_ENTRY)))
        frame->time = OF_CALL(reader, CLEW_OTF2_ENTRY).integer;
    if (earlier.kind != CLEW_LIST) {
        if (earlier.kind == CLEW_INT && (guint64)earlier.integer < reader->rank.n_calls)
            frame->call = (ClewCall)earlier.integer;
        return;
    }
    call->n_calls++;
    frame->call = add_call(reader, call->name, frame->site, frame->stack, frame->time);
    frame->times_call = OF_CALL(reader, CLEW_OTF2_DURATION).kind == CLEW_LIST;
    set_count(reader, CLEW_CALLS_DURATION, frame->call, OF_CALL(reader, CLEW_OTF2_DURATION));
}

/* `around` is the stack of the regions or calling contexts that are open. */
static ClewStack find_stack(const ClewOtf2Reader *reader, const ClewOtf2Region *region,
                            ClewStack around, ClewQuark site) {
    ClewValue stated = OF_CALL(reader, CLEW_OTF2_STACK);
    if (region && region->call && stated.kind == CLEW_INT)
        return clew_otf2_stack_of_context(reader->stacks, (guint32)stated.integer);
    if (reader->dialect)
        return CLEW_NO_STACK;
    if (region && !region->call)
        return clew_otf2_enter_routine(reader->stacks, around, region);
    return around ? clew_otf2_move_to_site(reader->stacks, around, site) : CLEW_NO_STACK;
}

/* A calling context gives the `site` and the stack of its `callers`. Otherwise both are 0. */
static OTF2_CallbackCode enter(ClewOtf2Reader *reader, const ClewOtf2Region *region, ClewQuark site,
                               ClewStack callers, OTF2_TimeStamp time,
                               const OTF2_AttributeList *attributes) {
    const Frame *outer = top_frame(reader);
    const ClewOtf2Call *call = region ? region->call : NULL;
    ClewPart part = CLEW_PART_EVENTS;
    ClewType type =
        call || reader->dialect ? read_call_attributes(reader, attributes, &part) : CLEW_N_TYPES;
    ClewQuark stated = text_in(OF_CALL(reader, CLEW_OTF2_SITE));
    if (reader->dialect >= CLEW_OTF2_OWN_EVENTS || (reader->dialect && !call))
        site = stated;
    else if (!call)
        site = region ? region->site : 0;
    else if (stated || !site)
        site = stated || !outer ? stated : outer->site;
    ClewStack stack = find_stack(reader, region, callers || !outer ? callers : outer->stack, site);
    if (reader->depth++ == reader->frames->len)
        g_array_set_size(reader->frames, reader->depth);
    Frame *frame = top_frame(reader);
    *frame = (Frame){region, site, CLEW_NONE, clew_otf2_nanoseconds(reader->definitions, time),
                     .stack = stack};
    if (call)
        enter_call(reader, frame);
    if (call && !reader->dialect && call->function->role == CLEW_CALL_PHASE)
        type = CLEW_PHASE;
    if (type == CLEW_N_TYPES)
        return OTF2_CALLBACK_SUCCESS;
    ClewAction action = begin_action(reader, CLEW_ACTION_BARE, time, attributes);
    action.type = (guint8)type;
    action.part =
        (guint8)(part == CLEW_PART_PENDING && clew_otf2_sends(type) ? CLEW_PART_EVENTS : part);
    return act(reader, &action);
}

/* Tools leave ENTER and LEAVE unbalanced when measuring is switched off in between. */
static OTF2_CallbackCode leave(ClewOtf2Reader *reader, const ClewOtf2Region *region,
                               OTF2_TimeStamp time) {
    for (guint n = reader->depth; n > 0 && reader->depth - n < MOST_ABANDONED_FRAMES; n--) {
        const Frame *frame = &g_array_index(reader->frames, Frame, n - 1);
        if (frame->region != region)
            continue;
        if (G_UNLIKELY(call_of(frame) && call_of(frame)->function->object == CLEW_OBJECT_WINDOW) &&
            n == reader->depth && !reader->dialect)
            clew_otf2_leave_window_call(reader, time);
        if (frame->times_call) {
            gint64 duration = clew_otf2_nanoseconds(reader->definitions, time) - frame->time;
            clew_otf2_set(reader->parts, CLEW_RANK_CALLS + CLEW_CALLS_DURATION, frame->call,
                          MAX(duration, 0));
        }
        reader->depth = n - 1;
        break;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static ClewOtf2Definitions *definitions_of(const ClewOtf2Reader *reader) {
    return reader->definitions;
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region) {
    return enter(reader, clew_otf2_region(definitions_of(reader), region), 0, CLEW_NO_STACK, time,
                 attributes);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region) {
    return leave(reader, clew_otf2_region(definitions_of(reader), region), time);
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef id,
                                          uint32_t distance UNUSED) {
    ClewOtf2Definitions *definitions = definitions_of(reader);
    ClewOtf2Context context;
    ClewOtf2Context caller = {0};
    if (!clew_otf2_context(definitions, id, &context))
        return enter(reader, NULL, 0, CLEW_NO_STACK, time, attributes);
    clew_otf2_context(definitions, context.caller, &caller);
    return enter(reader, clew_otf2_region(definitions, context.region), caller.site,
                 clew_otf2_stack_of_context(((ClewOtf2Reader *)reader)->stacks, context.caller),
                 time, attributes);
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef id) {
    ClewOtf2Context context = {OTF2_UNDEFINED_REGION};
    clew_otf2_context(definitions_of(reader), id, &context);
    return leave(reader, clew_otf2_region(definitions_of(reader), context.region), time);
}

#define MESSAGE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes
#define ACTION(kind) begin_action(reader, kind, time, attributes)
#define MESSAGE_ACTION(kind) with_message(reader, ACTION(kind), peer, comm, tag, bytes)

static OTF2_CallbackCode on_send(RECORD, MESSAGE) {
    ClewAction action = MESSAGE_ACTION(CLEW_ACTION_SEND);
    return act(reader, &action);
}

static OTF2_CallbackCode on_isend(RECORD, MESSAGE, uint64_t request) {
    return act_on_request(reader, MESSAGE_ACTION(CLEW_ACTION_SEND), request);
}

static OTF2_CallbackCode on_receive(RECORD, MESSAGE) {
    ClewAction action = MESSAGE_ACTION(CLEW_ACTION_RECEIVE);
    return act(reader, &action);
}

static OTF2_CallbackCode on_irecv(RECORD, MESSAGE, uint64_t request) {
    return act_on_request(reader, MESSAGE_ACTION(CLEW_ACTION_RECEIVE), request);
}

static OTF2_CallbackCode on_post(RECORD, uint64_t request) {
    return act_on_request(reader, ACTION(CLEW_ACTION_POST), request);
}

static OTF2_CallbackCode on_start(RECORD, uint64_t request) {
    return act_on_request(reader, ACTION(CLEW_ACTION_START), request);
}

static OTF2_CallbackCode on_cancel(RECORD, uint64_t request) {
    return act_on_request(reader, ACTION(CLEW_ACTION_CANCEL), request);
}

static OTF2_CallbackCode on_sent(RECORD, uint64_t request) {
    return act_on_request(reader, ACTION(CLEW_ACTION_SENT), request);
}

#define COLLECTIVE                                                                                 \
    OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received

/* Tools count what a root sends to all, so a multicast's size is what a member receives. */
static ClewAction with_collective(ClewOtf2Reader *reader, ClewAction action, COLLECTIVE) {
    const ClewFunction *function = clew_otf2_function_of(op);
    if (!function)
        return action;
    gboolean is_multicast = function->role == CLEW_CALL_MULTICAST;
    gboolean has_root = clew_otf2_has_root(function);
    action = with_message(reader, action, has_root ? root : CLEW_NONE, comm, 0,
                          is_multicast && received ? received : sent);
    if (has_root && root == OTF2_COLLECTIVE_ROOT_SELF)
        action.peer = reader->rank.pid;
    if (!reader->ops[op])
        reader->ops[op] = clew_intern(function->op);
    /* On an inter-communicator the root's own group stands by: it has no op, but takes its turn. */
    if (root != OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        action.op = reader->ops[op];
    if (!is_multicast)
        action.type = CLEW_COLLECTIVE;
    else if (action.peer == reader->rank.pid)
        action.type = CLEW_MULTICAST;
    return action;
}

static OTF2_CallbackCode on_collective(RECORD, COLLECTIVE) {
    if (!clew_otf2_function_of(op))
        return OTF2_CALLBACK_SUCCESS;
    ClewAction action =
        with_collective(reader, ACTION(CLEW_ACTION_COLLECTIVE), op, comm, root, sent, received);
    return act(reader, &action);
}

static OTF2_CallbackCode on_completion(RECORD, COLLECTIVE, uint64_t request) {
    return act_on_request(
        reader,
        with_collective(reader, ACTION(CLEW_ACTION_COLLECTIVE), op, comm, root, sent, received),
        request);
}

static OTF2_CallbackCode on_unknown(RECORD) {
    clew_builder_add_gap(((ClewOtf2Reader *)reader)->notes, "records from a newer OTF2", 1);
    return OTF2_CALLBACK_SUCCESS;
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
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_sent);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_post);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancel);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks, on_start);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, on_completion);
    clew_otf2_add_access_callbacks(callbacks);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, on_unknown);
    return callbacks;
}

static void add_pending_call(ClewOtf2Reader *reader, const Frame *frame, ClewOtf2Call *call) {
    const ClewFunction *function = call->function;
    ClewCallRole role = function->role;
    gboolean receives = role == CLEW_CALL_RECEIVE || role == CLEW_CALL_EXCHANGE ||
                        role == CLEW_CALL_MATCHED_RECEIVE || role == CLEW_CALL_COMPLETION;
    clew_ids_add(reader->hung_calls, frame->call);
    if (frame->has_records || !(receives || function->op) || function->waits == CLEW_WAITS_NOBODY ||
        function->is_poll)
        return;
    call->n_calls--;
    act(reader, &(ClewAction){.kind = CLEW_ACTION_BARE,
                              .type = receives          ? CLEW_READ
                                      : function->scope ? CLEW_COLLECTIVE
                                                        : CLEW_ONE_SIDED,
                              .part = CLEW_PART_PENDING,
                              .thread = reader->thread,
                              .stamp = G_MAXINT64,
                              .time = frame->time,
                              .call = frame->call,
                              .name = call->name,
                              .site = frame->site,
                              .op = clew_intern(function->op)});
}

void clew_otf2_end_thread(ClewOtf2Reader *reader, gboolean is_whole) {
    const Frame *frame = top_frame(reader);
    if (is_whole && call_of(frame) && !reader->dialect)
        add_pending_call(reader, frame, call_of(frame));
    reader->depth = 0;
}
