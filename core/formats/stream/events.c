#include "formats/stream/events.h"

#include "base/limits.h"
#include "formats/stream/ambiguous-matches.h"
#include "formats/stream/ledger.h"
#include "formats/stream/watcher.h"

typedef struct {
    ClewOperation *operation;
    gboolean ends;
} Step;

struct ClewSteps {
    GArray *queue; /* Step; those before `next` are done */
    guint next;
    GQueue turns; /* receives that are not paired yet, in posting order */
    ClewDoubts *doubts;
    guint32 n_events;
    guint32 n_started;
    guint64 batch_call; /* the call that completed the latest event */
    guint32 batch_size;
    guint64 hung_call; /* the latest that got a pending row */
};

ClewSteps *clew_steps_new(void) {
    ClewSteps *steps = g_new(ClewSteps, 1);
    *steps = (ClewSteps){.queue = g_array_new(FALSE, FALSE, sizeof(Step)),
                         .doubts = clew_doubts_new(),
                         .batch_call = G_MAXUINT64,
                         .hung_call = G_MAXUINT64};
    return steps;
}

void clew_steps_free(ClewSteps *steps) {
    for (guint i = steps->next; i < steps->queue->len; i++)
        g_rc_box_release(g_array_index(steps->queue, Step, i).operation);
    g_array_unref(steps->queue);
    g_queue_clear_full(&steps->turns, g_rc_box_release);
    clew_doubts_free(steps->doubts);
    g_free(steps);
}

void clew_steps_start(ClewSteps *steps, ClewOperation *operation) {
    Step step = {g_rc_box_acquire(operation), FALSE};
    operation->row = CLEW_NONE;
    g_array_append_val(steps->queue, step);
}

void clew_steps_end(ClewSteps *steps, ClewOperation *operation, const ClewCallStamp *call) {
    if (operation->has_ending)
        return;
    Step step = {g_rc_box_acquire(operation), TRUE};
    operation->end = *call;
    operation->has_ending = TRUE;
    g_array_append_val(steps->queue, step);
}

G_ALWAYS_INLINE static inline void set_int(const ClewStream *stream, ClewField field, guint32 row,
                                           gint64 value) {
    clew_builder_set(stream->bundle->builder, field, row, clew_int(value));
}

/* The stream's negative codes are no value. */
static void set_known(const ClewStream *stream, ClewField field, guint32 row, gint64 value) {
    if (value >= 0)
        set_int(stream, field, row, value);
}

static void set_text(const ClewStream *stream, ClewField field, guint32 row, ClewQuark text) {
    if (text)
        clew_builder_set(stream->bundle->builder, field, row, clew_string(text));
}

static gboolean add_row(ClewStream *stream, ClewOperation *operation, const ClewCallStamp *call,
                        const ClewMessage *message) {
    ClewBuilder *builder = stream->bundle->builder;
    guint32 row = clew_builder_add(builder, stream->rank, operation->type, &stream->error);
    if (row == CLEW_NONE)
        return FALSE;
    operation->row = row;
    if (call->duration < 0)
        clew_builder_add_flags(builder, row, CLEW_FLAG_PENDING);
    if (operation->in_group)
        clew_builder_join(builder, row, operation->group);
    set_int(stream, CLEW_FIELD_TIME, row, call->time);
    set_known(stream, CLEW_FIELD_DURATION, row, call->duration);
    set_int(stream, CLEW_FIELD_THREAD, row, call->thread);
    set_text(stream, CLEW_FIELD_CALL, row, call->site->call);
    set_text(stream, CLEW_FIELD_SITE, row, call->site->place);
    set_text(stream, CLEW_FIELD_ROUTINE, row, call->routine);
    set_text(stream, CLEW_FIELD_CALLPATH, row, call->callpath);
    set_text(stream, CLEW_FIELD_OP, row, operation->name);
    set_text(stream, CLEW_FIELD_COMM, row, message->comm ? message->comm->name : 0);
    set_text(stream, CLEW_FIELD_DATATYPE, row, message->datatype);
    set_known(stream, CLEW_FIELD_BYTES, row, message->bytes);
    set_known(stream, CLEW_FIELD_PEER, row, message->peer);
    set_known(stream, CLEW_FIELD_TAG, row, message->tag);
    clew_ledger_note_start(stream, operation, stream->steps->n_events);
    return TRUE;
}

static void count_event(const ClewStream *stream, const ClewOperation *operation) {
    const ClewWatcher *watcher = stream->bundle->watcher;
    if (watcher->placed)
        watcher->placed(watcher->data, stream, operation, stream->steps->n_events);
    stream->steps->n_events++;
}

static guint64 comm_code(const ClewOperation *operation) {
    return (guint64)operation->lane << 32 | operation->message.comm->number;
}

static void add_send(ClewStream *stream, ClewOperation *operation) {
    const ClewMessage *message = &operation->message;
    if (!add_row(stream, operation, &operation->start, message))
        return;
    count_event(stream, operation);
    if (operation->in_group)
        return;
    ClewChannel channel = {stream->rank, (guint32)message->peer, (guint64)message->tag,
                           comm_code(operation)};
    clew_doubts_check_threads(stream, stream->steps->doubts, &channel, operation);
    clew_pairing_send(stream->bundle->pairing, &channel, operation->row);
}

static void take_start(ClewStream *stream, ClewOperation *operation) {
    operation->posted = stream->steps->n_events;
    operation->n_started = stream->steps->n_started++;
    if (operation->state == CLEW_OPERATION_DONE &&
        operation->attributes.traits & CLEW_TRAIT_CREATES)
        clew_ledger_note_creation(stream, operation);
    if (operation->state == CLEW_OPERATION_VOID || operation->takes_no_turn)
        return;
    if (operation->in_group)
        operation->group =
            clew_pairing_next_group(stream->bundle->pairing, comm_code(operation), stream->rank);
    if (clew_operation_sends(operation))
        add_send(stream, operation);
    else if (operation->type == CLEW_READ && !operation->in_group)
        g_queue_push_tail(&stream->steps->turns, g_rc_box_acquire(operation));
}

static void add_neighbours(const ClewStream *stream, const ClewOperation *operation) {
    const ClewRankComm *comm = operation->message.comm;
    if (comm->sources->len == 0 || !operation->name ||
        !g_str_has_prefix(clew_quark_text(operation->name), "neighbor_") ||
        !clew_rank_budget_spend(&stream->bundle->budget, comm->sources->len))
        return;
    for (guint i = 0; i < comm->sources->len; i++) {
        gint32 source = clew_comm_world_rank(comm, clew_ids_get(comm->sources, i));
        if (source >= 0)
            clew_builder_add_neighbour(stream->bundle->builder, operation->row, (guint32)source);
    }
}

static void add_field(ClewBuilder *builder, ClewQuark name, guint32 row, ClewValue value) {
    const ClewHistory *history = clew_builder_peek(builder);
    if (history->fields->len < CLEW_N_FIELDS + CLEW_MAX_USER_FIELDS ||
        clew_history_find_user_field(history, name) != CLEW_NONE)
        clew_builder_set(builder, clew_builder_user_field(builder, name), row, value);
    else
        clew_builder_add_gap(builder, "values of fields past the limit of 4,096 names, left out",
                             1);
}

static void add_fields(const ClewStream *stream, ClewOperation *operation) {
    ClewQuark name;
    for (ClewValue value; clew_read_field(&operation->fields, &name, &value);)
        if (name)
            add_field(stream->bundle->builder, name, operation->row, value);
}

static void count_completed(const ClewStream *stream, guint64 call) {
    ClewSteps *steps = stream->steps;
    GArray *batches = stream->bundle->batches;
    ClewBatch pair = {stream->rank, steps->n_events - 1, 2};
    steps->batch_size = call == steps->batch_call ? steps->batch_size + 1 : 1;
    if (steps->batch_size == 2)
        g_array_append_val(batches, pair);
    else if (steps->batch_size > 2)
        g_array_index(batches, ClewBatch, batches->len - 1).count++;
    steps->batch_call = call;
}

static void note_awaited_send(const ClewStream *stream, const ClewOperation *operation) {
    const ClewCallStamp *call = &operation->end;
    ClewAwaitedSend send = {operation->row,    stream->rank,
                            call->entered,     call->site->call,
                            call->site->place, stream->steps->hung_call == call->entered,
                            call->routine,     call->callpath};
    g_array_append_val(stream->bundle->awaited_sends, send);
}

static void take_end(ClewStream *stream, ClewOperation *operation) {
    gboolean hangs = operation->end.duration < 0;
    gboolean is_read = operation->type == CLEW_READ;
    ClewMessage shown = is_read && !operation->in_group ? operation->got : operation->message;
    if (clew_operation_sends(operation)) {
        if (hangs)
            note_awaited_send(stream, operation);
        else
            clew_ledger_note_finish(stream, operation, stream->steps->n_started);
        return;
    }
    if (is_read && hangs)
        shown.bytes = -1;
    if (!add_row(stream, operation, &operation->end, &shown))
        return;
    if (operation->posted != stream->steps->n_events)
        set_int(stream, CLEW_FIELD_POSTED, operation->row, operation->posted);
    if (is_read) {
        const ClewMessage *wanted = &operation->message;
        set_int(stream, CLEW_FIELD_WILDCARD, operation->row,
                !operation->in_group && (wanted->peer < 0 || wanted->tag < 0));
        set_known(stream, CLEW_FIELD_CAPACITY, operation->row, wanted->bytes);
    }
    if (hangs) {
        stream->steps->hung_call = operation->end.entered;
        return;
    }
    clew_ledger_note_finish(stream, operation, stream->steps->n_started);
    count_completed(stream, operation->end.entered);
    count_event(stream, operation);
    add_fields(stream, operation);
    if (operation->in_group)
        add_neighbours(stream, operation);
}

/* A receive that never completed takes its turn too, if it is clear where. */
static void take_turn(ClewStream *stream, const ClewOperation *receive) {
    const ClewMessage *got = &receive->got;
    ClewChannel channel = {(guint32)got->peer, stream->rank, (guint64)got->tag, comm_code(receive)};
    if (!clew_doubts_check_receive(stream, stream->steps->doubts, receive))
        return;
    clew_doubts_check_threads(stream, stream->steps->doubts, &channel, receive);
    clew_pairing_receive(stream->bundle->pairing, &channel, receive->row);
}

static void take_turns(ClewStream *stream) {
    GQueue *turns = &stream->steps->turns;
    for (const ClewOperation *receive; (receive = g_queue_peek_head(turns)) &&
                                       (receive->row != CLEW_NONE || !receive->has_ending);) {
        take_turn(stream, receive);
        g_rc_box_release(g_queue_pop_head(turns));
    }
}

void clew_steps_flush(ClewStream *stream, gboolean all) {
    ClewSteps *steps = stream->steps;
    for (; steps->next < steps->queue->len && !stream->error; steps->next++) {
        Step step = g_array_index(steps->queue, Step, steps->next);
        if (!all && step.operation->state == CLEW_OPERATION_OPEN)
            break;
        if (step.ends)
            take_end(stream, step.operation);
        else
            take_start(stream, step.operation);
        g_rc_box_release(step.operation);
    }
    take_turns(stream);
    if (steps->next > steps->queue->len / 2) {
        g_array_remove_range(steps->queue, 0, steps->next);
        steps->next = 0;
    }
}
