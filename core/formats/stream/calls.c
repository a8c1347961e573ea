#include "formats/stream/calls.h"

#include "formats/stream/ambiguous-matches.h"
#include "formats/stream/ledger.h"
#include "formats/stream/watcher.h"

#define FOREACH_OPERATION(operation, list)                                                         \
    for (ClewOperation **slot = (list), *(operation); slot < (list) + CLEW_MOST_OPERATIONS;        \
         slot++)                                                                                   \
        if (((operation) = *slot))

typedef struct {
    GArray *stack; /* ClewOpenCall; callbacks and error handlers make calls within calls */
    GArray *polls; /* ClewOpenCall: those that missed again and again since anything was done */
} Thread;

struct ClewOpenCalls {
    GTree *threads;
    ClewRequests requests;
    GArray *handles;   /* of the call at hand */
    GHashTable *lanes; /* Lane */
    ClewProbed probed;
};

/* Partitioned requests pair in the order in which they were prepared on their channel. */
typedef struct {
    ClewChannel channel;
    guint32 n_prepared[2]; /* receives, sends */
} Lane;

static void clear_call(gpointer call) {
    clew_operations_release(((ClewOpenCall *)call)->operations);
}

static void free_thread(gpointer data) {
    Thread *thread = data;
    g_array_unref(thread->stack);
    g_array_unref(thread->polls);
    g_free(thread);
}

static int compare_threads(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED) {
    return CLEW_COMPARE(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

ClewOpenCalls *clew_calls_new(void) {
    ClewOpenCalls *calls = g_new(ClewOpenCalls, 1);
    *calls = (ClewOpenCalls){.threads = g_tree_new_full(compare_threads, NULL, NULL, free_thread),
                             .handles = clew_ids_new(),
                             .lanes = clew_channel_set_new()};
    clew_requests_init(&calls->requests);
    return calls;
}

void clew_calls_free(ClewOpenCalls *calls) {
    g_tree_unref(calls->threads);
    clew_requests_clear(&calls->requests);
    g_array_unref(calls->handles);
    g_hash_table_unref(calls->lanes);
    g_free(calls);
}

static Thread *current_thread(const ClewStream *stream) {
    Thread *thread = g_tree_lookup(stream->calls->threads, GUINT_TO_POINTER(stream->thread));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){g_array_new(FALSE, FALSE, sizeof(ClewOpenCall)),
                           g_array_new(FALSE, FALSE, sizeof(ClewOpenCall))};
        g_array_set_clear_func(thread->stack, clear_call);
        g_tree_insert(stream->calls->threads, GUINT_TO_POINTER(stream->thread), thread);
    }
    return thread;
}

/* Returns whether they are sound. */
static gboolean load_handles(ClewOpenCalls *calls, const ClewOpenCall *call) {
    ClewBytes stored = call->arguments.handles;
    guint32 n = call->arguments.n_handles;
    if (n != calls->handles->len)
        g_array_set_size(calls->handles, n);
    for (guint32 i = 0; i < n; i++)
        g_array_index(calls->handles, guint32, i) =
            clew_requests_read_handle(&calls->requests, &stored);
    return !stored.damaged;
}

static ClewRequest *request_at(const ClewOpenCalls *calls, const ClewOpenCall *call,
                               guint32 index) {
    return clew_requests_find(&calls->requests, clew_ids_get(calls->handles, index), call->n_known);
}

static void forget_request_at(ClewOpenCalls *calls, guint32 index, ClewRequest *request) {
    clew_requests_remove(&calls->requests, clew_ids_get(calls->handles, index), request);
}

static void start_requests(const ClewStream *stream, const ClewOpenCall *call) {
    for (guint32 i = 0; i < call->arguments.n_handles; i++) {
        ClewRequest *request = request_at(stream->calls, call, i);
        if (!request || !request->pattern || request->active[0])
            continue;
        request->active[0] = g_rc_box_dup(sizeof(ClewOperation), request->pattern);
        request->active[0]->start = call->stamp;
        clew_steps_start(stream->steps, request->active[0]);
    }
}

/* The probe has started the operation; this call only says where the data goes. */
static void take_matched(const ClewStream *stream, ClewOpenCall *call) {
    ClewRequest *matched = request_at(stream->calls, call, 0);
    if (!matched)
        return;
    ClewOperation *receive = call->operations[0] = g_steal_pointer(&matched->active[0]);
    forget_request_at(stream->calls, 0, matched);
    if (receive) {
        receive->message.bytes = call->arguments.wanted.bytes;
        receive->got.datatype = call->arguments.wanted.datatype;
        receive->got.signature = call->arguments.wanted.signature;
    }
}

static gboolean prepares(const ClewSite *site) {
    return site->form == CLEW_FORM_PERSISTENT || site->form == CLEW_FORM_PARTITIONED;
}

static void act_on_entry(ClewStream *stream, ClewOpenCall *call) {
    const ClewSite *site = call->stamp.site;
    clew_call_describe_operations(call, stream->rank);
    if (!prepares(site)) {
        FOREACH_OPERATION (operation, call->operations)
            clew_steps_start(stream->steps, operation);
    }
    if (site->role == CLEW_CALL_RECEIVE) {
        clew_probed_pass_on(&stream->calls->probed, call->operations[0]);
    } else if (site->role == CLEW_CALL_START) {
        start_requests(stream, call);
    } else if (site->role == CLEW_CALL_MATCHED_RECEIVE) {
        take_matched(stream, call);
    } else if (site->role == CLEW_CALL_FINALIZE) {
        stream->entered_finalize = TRUE;
    } else if (site->role == CLEW_CALL_ABORT) {
        stream->abort_site = site;
        stream->abort_code = call->arguments.number;
    } else if (site->role == CLEW_CALL_UNMODELLED && site->op) {
        g_autofree char *reason = g_strconcat("calls for ", clew_quark_text(site->op),
                                              ", whose ordering Clew does not model", NULL);
        clew_builder_add_gap(stream->bundle->builder, reason, 1);
        stream->bundle->ledger->has_unmodelled_order = TRUE;
        stream->uses_sessions |= site->call == clew_intern("MPI_Session_init");
    }
}

void clew_calls_enter(ClewStream *stream, ClewBytes *body) {
    guint32 index = clew_bytes_index(body, stream->sites->len);
    if (body->damaged)
        return;
    const ClewSite *site = stream->sites->pdata[index];
    ClewOpenCall call = {{site, stream->thread, stream->time, -1, stream->n_records, G_MAXUINT64,
                          stream->routine, stream->callpath},
                         clew_read_arguments(stream, site->role, body)};
    body->damaged = body->damaged || !load_handles(stream->calls, &call);
    if (body->damaged)
        return;
    call.n_known = stream->calls->requests.count - call.arguments.age;
    stream->last_site = site;
    stream->fault_place = 0;
    act_on_entry(stream, &call);
    g_array_append_val(current_thread(stream)->stack, call);
}

static guint32 choose_lane(const ClewStream *stream, const ClewOpenCall *call) {
    const ClewOperation *operation = call->operations[0];
    const ClewMessage *message = &operation->message;
    if (operation->in_group)
        return ++message->comm->n_persistent;
    if (call->stamp.site->form != CLEW_FORM_PARTITIONED || !message->comm)
        return 0;
    Lane fresh = {{(guint32)message->peer, 0, (guint64)message->tag, message->comm->number}};
    Lane *lane = g_hash_table_lookup(stream->calls->lanes, &fresh);
    if (!lane)
        g_hash_table_add(stream->calls->lanes, lane = g_memdup2(&fresh, sizeof fresh));
    return ++lane->n_prepared[operation->type == CLEW_WRITE];
}

static void keep_request(const ClewStream *stream, ClewOpenCall *call, ClewBytes *body) {
    ClewRequests *requests = &stream->calls->requests;
    ClewRequest *request = clew_requests_add(requests, clew_requests_read_handle(requests, body));
    request->site = call->stamp.site;
    request->is_persistent = prepares(call->stamp.site);
    if (!request->is_persistent) {
        for (int i = 0; i < CLEW_MOST_OPERATIONS; i++)
            request->active[i] = g_steal_pointer(&call->operations[i]);
    } else if (call->operations[0] && !call->arguments.n_handles) {
        call->operations[0]->lane = choose_lane(stream, call);
        request->pattern = g_steal_pointer(&call->operations[0]);
    }
}

static void complete_request(const ClewStream *stream, const ClewOpenCall *call, guint32 index,
                             const ClewStatus *status) {
    ClewRequest *request = request_at(stream->calls, call, index);
    if (!request)
        return;
    FOREACH_OPERATION (operation, request->active)
        clew_operation_complete(stream->steps, operation, &call->stamp, status);
    if (call->stamp.site->role == CLEW_CALL_INSPECTION)
        return;
    clew_operations_release(request->active);
    if (!request->is_persistent)
        forget_request_at(stream->calls, index, request);
}

static void complete_requests(const ClewStream *stream, const ClewOpenCall *call, ClewBytes *body) {
    while (body->next < body->end) {
        guint32 index = clew_bytes_index(body, call->arguments.n_handles);
        ClewStatus status = clew_read_status(body);
        if (body->damaged)
            return;
        complete_request(stream, call, index, &status);
    }
}

/* A status follows only if the request happened to be complete. */
static void release_request(const ClewStream *stream, const ClewOpenCall *call, ClewBytes *body) {
    ClewRequest *request = call->arguments.n_handles ? request_at(stream->calls, call, 0) : NULL;
    if (!request)
        return;
    gboolean has_status = body->next < body->end && clew_bytes_number(body) == 0;
    ClewStatus status = has_status ? clew_read_status(body) : (ClewStatus){0};
    FOREACH_OPERATION (operation, request->active) {
        if (operation->state != CLEW_OPERATION_OPEN)
            continue;
        operation->state = CLEW_OPERATION_FREED;
        if (has_status)
            clew_operation_apply_status(operation, &status);
    }
    forget_request_at(stream->calls, 0, request);
}

static void note_return(ClewOperation *operation, const ClewCallStamp *call, gboolean failed) {
    if (operation->start.entered != call->entered)
        return;
    operation->start = *call;
    if (failed && operation->state == CLEW_OPERATION_OPEN)
        operation->state = CLEW_OPERATION_VOID;
}

/* Tells the operations that the call has started or cancelled. */
static void note_returns(const ClewStream *stream, ClewOpenCall *call, gboolean failed) {
    ClewCallRole role = call->stamp.site->role;
    FOREACH_OPERATION (operation, call->operations)
        note_return(operation, &call->stamp, failed);
    if (role != CLEW_CALL_START && role != CLEW_CALL_CANCEL)
        return;
    for (guint32 i = 0; i < call->arguments.n_handles; i++) {
        ClewRequest *request = request_at(stream->calls, call, i);
        if (!request)
            continue;
        FOREACH_OPERATION (operation, request->active) {
            note_return(operation, &call->stamp, failed);
            if (role == CLEW_CALL_CANCEL && !failed && operation->state == CLEW_OPERATION_OPEN)
                operation->is_cancelling = TRUE;
        }
    }
}

static void complete_own(const ClewStream *stream, ClewOpenCall *call, ClewBytes *body) {
    gboolean has_status = body->next < body->end;
    ClewStatus status = has_status ? clew_read_status(body) : (ClewStatus){0};
    if (body->damaged)
        return;
    FOREACH_OPERATION (operation, call->operations)
        clew_operation_complete(stream->steps, operation, &call->stamp,
                                has_status ? &status : NULL);
}

/* It makes no event, but takes its place among the starts. */
static void note_creation(const ClewStream *stream, const ClewOpenCall *call) {
    if (!call->arguments.sent.comm)
        return;
    ClewOperation *stand_in = clew_call_stand_in(call);
    stand_in->state = CLEW_OPERATION_DONE;
    clew_steps_start(stream->steps, stand_in);
    g_rc_box_release(stand_in);
}

static void read_results(ClewStream *stream, ClewOpenCall *call, ClewBytes *body) {
    const ClewSite *site = call->stamp.site;
    if (site->role == CLEW_CALL_MATCHING_PROBE) {
        ClewStatus status = clew_read_status(body);
        if (call->operations[0])
            clew_operation_apply_status(call->operations[0], &status);
        keep_request(stream, call, body);
    } else if (site->form != CLEW_FORM_BLOCKING) {
        keep_request(stream, call, body);
    } else if (site->role == CLEW_CALL_COMPLETION || site->role == CLEW_CALL_INSPECTION) {
        complete_requests(stream, call, body);
    } else if (site->role == CLEW_CALL_RELEASE) {
        release_request(stream, call, body);
    } else if (site->role == CLEW_CALL_CREATION) {
        note_creation(stream, call);
    } else if (site->role == CLEW_CALL_PROBE) {
        stream->calls->probed = clew_probed_from(call, clew_read_status(body));
    } else {
        complete_own(stream, call, body);
    }
    stream->left_finalize |= site->role == CLEW_CALL_FINALIZE;
}

static ClewOpenCall *returning_call(const Thread *thread, ClewBytes *body) {
    body->damaged |= thread->stack->len == 0;
    return body->damaged ? NULL
                         : &g_array_index(thread->stack, ClewOpenCall, thread->stack->len - 1);
}

void clew_calls_leave(ClewStream *stream, ClewBytes *body) {
    Thread *thread = current_thread(stream);
    guint64 outcome = clew_bytes_number(body);
    ClewOpenCall *call = returning_call(thread, body);
    if (!call)
        return;
    call->stamp.duration = stream->time - call->stamp.time;
    call->stamp.left = stream->n_records;
    const ClewWatcher *watcher = stream->bundle->watcher;
    if (watcher->left)
        watcher->left(watcher->data, stream, call, outcome, *body);
    load_handles(stream->calls, call);
    note_returns(stream, call, outcome >= CLEW_OUTCOME_FAILED);
    if (outcome < CLEW_OUTCOME_FAILED)
        read_results(stream, call, body);
    else
        stream->lost_requests |= call->arguments.n_handles > 0;
    clew_builder_add_gap(stream->bundle->builder, "calls that returned an error",
                         outcome != CLEW_OUTCOME_DONE);
    g_array_remove_index(thread->stack, thread->stack->len - 1);
    if (thread->polls->len > 0)
        g_array_set_size(thread->polls, 0);
}

void clew_calls_miss(ClewStream *stream, ClewBytes *body) {
    Thread *thread = current_thread(stream);
    guint64 count = clew_bytes_fixed(body);
    ClewOpenCall *call = returning_call(thread, body);
    if (!call)
        return;
    const ClewWatcher *watcher = stream->bundle->watcher;
    if (watcher->missed)
        watcher->missed(watcher->data, stream, call, count);
    FOREACH_OPERATION (operation, call->operations)
        note_return(operation, &call->stamp, TRUE);
    clew_operations_release(call->operations);
    call->n_misses = count;
    if (count > 1)
        g_array_append_val(thread->polls, *call);
    g_array_remove_index(thread->stack, thread->stack->len - 1);
}

/* Returns whether any is still open. */
static gboolean hang_on(const ClewStream *stream, const ClewOpenCall *call,
                        ClewOperation **operations, gboolean sends) {
    gboolean found = FALSE;
    FOREACH_OPERATION (operation, operations) {
        if (operation->state != CLEW_OPERATION_OPEN || clew_operation_sends(operation) != sends)
            continue;
        found = TRUE;
        if (!sends || operation->start.duration >= 0) /* else its own call shows as pending */
            clew_steps_end(stream->steps, operation, &call->stamp);
    }
    return found;
}

static gboolean hang_on_all(const ClewStream *stream, ClewOpenCall *call, gboolean sends) {
    gboolean found = !prepares(call->stamp.site) && hang_on(stream, call, call->operations, sends);
    for (guint32 i = 0; i < call->arguments.n_handles; i++) {
        ClewRequest *request = request_at(stream->calls, call, i);
        found |= request && hang_on(stream, call, request->active, sends);
    }
    return found;
}

static void hang_call(ClewStream *stream, ClewOpenCall *call, gboolean is_poll) {
    ClewCallRole role = call->stamp.site->role;
    if (role == CLEW_CALL_FINALIZE || role == CLEW_CALL_ABORT) /* the ending says so */
        return;
    if (call->arguments.flaw.kind != CLEW_BAD_NOTHING) {
        stream->flawed_site = call->stamp.site;
        stream->flaw = call->arguments.flaw;
    }
    load_handles(stream->calls, call);
    gboolean shows = hang_on_all(stream, call, FALSE);
    shows |= hang_on_all(stream, call, TRUE);
    if (shows || (is_poll && call->arguments.n_handles > 0))
        return;
    ClewOperation *stand_in = clew_call_stand_in(call);
    clew_steps_start(stream->steps, stand_in);
    clew_steps_end(stream->steps, stand_in, &call->stamp);
    g_rc_box_release(stand_in);
}

void clew_calls_hang(ClewStream *stream, gboolean may_poll) {
    for (GTreeNode *node = g_tree_node_first(stream->calls->threads);
         node && !stream->left_finalize; node = g_tree_node_next(node)) {
        const Thread *thread = g_tree_node_value(node);
        gboolean polls = may_poll && thread->stack->len == 0;
        GArray *calls = polls ? thread->polls : thread->stack;
        for (guint i = 0; i < calls->len; i++) {
            hang_call(stream, &g_array_index(calls, ClewOpenCall, i), polls);
            stream->n_polls += g_array_index(calls, ClewOpenCall, i).n_misses;
        }
    }
}

void clew_calls_list_open(const ClewStream *stream) {
    const GPtrArray *newest = stream->calls->requests.newest;
    for (guint handle = 1; handle < newest->len && !stream->lost_requests; handle++)
        for (const ClewRequest *request = newest->pdata[handle]; request; request = request->older)
            clew_ledger_note_request(stream, request);
}
