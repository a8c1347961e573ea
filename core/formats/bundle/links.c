#include "formats/bundle/links.h"

#include "base/limits.h"

static void add_field(ClewBuilder *builder, ClewQuark name, ClewEvent row, ClewValue value) {
    const ClewHistory *history = clew_builder_peek(builder);
    if (history->fields->len < CLEW_N_FIELDS + CLEW_MAX_USER_FIELDS ||
        clew_history_find_user_field(history, name) != CLEW_NONE)
        clew_builder_set(builder, clew_builder_user_field(builder, name), row, value);
    else
        clew_builder_add_gap(builder, "values of fields past the limit of 4,096 names, left out",
                             1);
}

void clew_add_fields_of_marks(const ClewRankRows *rank, const GArray *marks) {
    const ClewStream *stream = rank->reader->stream;
    for (guint i = 0; i < marks->len; i++) {
        const ClewOperation *mark = &stream->operations.at[clew_ids_get(marks, i)];
        ClewBytes fields = clew_stream_extra(stream, clew_stream_kind(stream, mark))->rest;
        ClewQuark name;
        for (ClewValue value; clew_read_field(&fields, &name, &value);)
            if (name)
                add_field(rank->reader->bundle->builder, name, rank->first_event + mark->position,
                          value);
    }
}

/* The world ranks that a member gets data from, or NULL if its function alone says that. */
static GArray *list_sources(const ClewRankReader *reader, const ClewOperationKind *member) {
    const ClewStream *stream = reader->stream;
    const ClewExtra *extra = clew_stream_extra(stream, member);
    const ClewStreamObject *comm = clew_stream_object(stream, member->object);
    ClewBytes stored = clew_function_of_op(extra->name)->flow == CLEW_FLOW_NEIGHBOURS
                           ? comm->sources.stored
                           : extra->rest;
    if (!stored.next || !clew_rank_budget_holds(&reader->bundle->budget))
        return NULL;
    g_autoptr(GArray) ranks = clew_ids_new();
    clew_expand_ranks(stored, CLEW_MAX_PROCESSES, ranks);
    clew_rank_budget_spend(&reader->bundle->budget, ranks->len);
    GArray *sources = clew_ids_new();
    for (guint i = 0; i < ranks->len; i++) {
        gint32 source = clew_stream_world_rank(stream, comm, clew_ids_get(ranks, i));
        if (source >= 0)
            clew_ids_add(sources, (guint32)source);
    }
    return sources;
}

static void join(const ClewRankReader *reader, const ClewOperationKind *member, ClewEvent row,
                 guint32 instance) {
    ClewBuilder *builder = reader->bundle->builder;
    g_autoptr(GArray) sources = list_sources(reader, member);
    clew_builder_join(builder, row, instance);
    if (clew_stream_extra(reader->stream, member)->rest.next)
        clew_builder_add_neighbour(builder, row, CLEW_NONE);
    for (guint i = 0; sources && i < sources->len; i++)
        clew_builder_add_neighbour(builder, row, clew_ids_get(sources, i));
}

/* Lanes pair apart. */
static inline guint64 comm_code(const ClewRankReader *reader, guint32 object, guint32 lane) {
    return clew_rank_object(reader, object)->identity + lane;
}

static inline ClewChannel channel_of(const ClewRankReader *reader, gboolean sends, gint32 peer,
                                     gint32 tag, guint64 comm) {
    return (ClewChannel){sends ? reader->rank : (guint32)peer, sends ? (guint32)peer : reader->rank,
                         (guint64)tag, comm};
}

static inline void tell_peer(const ClewRankReader *reader, guint32 peer, ClewTurnTaken turn) {
    const ClewReading *reading = reader->bundle->reading;
    if (G_UNLIKELY(reading->outbox) && (peer < reading->first_rank || peer >= reading->end_rank))
        g_array_append_val(reading->outbox, turn);
}

/* Returns its collective instance, or CLEW_NONE. A row of CLEW_NONE only takes its turn. */
static inline guint32 take_turn(ClewPairing *pairing, const ClewRankReader *reader,
                                const ClewOperationKind *kind, ClewEvent row) {
    const ClewExtra *extra = clew_stream_extra(reader->stream, kind);
    guint64 comm = comm_code(reader, extra->lane == CLEW_LANE_MAKING ? extra->made : kind->object,
                             extra->lane);
    if (kind->flags & CLEW_FLAG_IN_INSTANCE) {
        guint32 instance = clew_pairing_next_group(pairing, comm, reader->rank);
        if (row != CLEW_NONE)
            join(reader, kind, row, instance);
        return instance;
    }
    gboolean sends = clew_kind_sends(kind);
    ClewChannel channel = channel_of(reader, sends, kind->peer, kind->tag, comm);
    (sends ? clew_pairing_send : clew_pairing_receive)(pairing, &channel, row);
    tell_peer(reader, (guint32)kind->peer, (ClewTurnTaken){channel, row, sends != FALSE});
    return CLEW_NONE;
}

static void skip_turns(ClewPairing *pairing, const ClewRankRows *rank, guint32 index) {
    const ClewRankReader *reader = rank->reader;
    const ClewStreamTurns *own = &g_array_index(reader->stream->turns, ClewStreamTurns, index);
    const ClewDroppedTurns *turns = &own->turns;
    guint64 comm = comm_code(reader, turns->comm - 1, own->lane);
    gboolean sends = turns->kind == CLEW_TURN_SEND;
    ClewChannel channel = channel_of(reader, sends, turns->peer, turns->tag, comm);
    if (turns->kind == CLEW_TURN_COLLECTIVE && !turns->stride && turns->count > 0)
        clew_pairing_skip_collectives(pairing, comm, reader->rank, (guint64)turns->count);
    if (turns->kind > CLEW_TURN_RECEIVE || turns->count == 0)
        return;
    clew_pairing_skip_messages(pairing, &channel, sends, turns->stride, turns->count,
                               rank->first_turns + index);
    tell_peer(
        reader, (guint32)turns->peer,
        (ClewTurnTaken){channel, CLEW_NONE, sends != FALSE, (guint16)turns->stride, turns->count});
}

/* Returns the index of the first that come after so many operations. */
static inline guint32 skip_turns_before(ClewPairing *pairing, const ClewRankRows *rank,
                                        guint32 next, guint32 n_started) {
    const GArray *all = rank->reader->stream->turns;
    while (G_UNLIKELY(next < all->len) &&
           g_array_index(all, ClewStreamTurns, next).n_started <= n_started)
        skip_turns(pairing, rank, next++);
    return next;
}

/* A message that was dropped or is with MPI_PROC_NULL matters only while its request is open. */
static void set_aside(ClewRankLinks *links, const ClewOperationKind *kind, guint32 number,
                      guint32 instance) {
    ClewUnplaced *list = kind->flags & CLEW_FLAG_PENDING ? &links->pending : &links->others;
    if (kind->state == CLEW_OPERATION_VOID ||
        (clew_kind_type(kind) != CLEW_COLLECTIVE && instance == CLEW_NONE &&
         !(kind->flags & (CLEW_FLAG_PENDING | CLEW_FLAG_OPEN))))
        return;
    clew_ids_add(list->operations, number);
    clew_ids_add(list->instances, instance);
}

static ClewEvent event_of(const ClewRankRows *rank, guint32 operation) {
    guint32 position = operation == CLEW_NONE
                           ? CLEW_NONE
                           : rank->reader->stream->operations.at[operation].position;
    return position == CLEW_NONE ? CLEW_NONE : rank->first_event + position;
}

static void name_arguments(const ClewRankReader *reader, ClewCallArguments *call,
                           const guint32 *instances) {
    guint32 number =
        call->sent.operation != CLEW_NONE ? call->sent.operation : call->wanted.operation;
    if (number == CLEW_NONE)
        return;
    const ClewOperationKind *kind =
        clew_stream_kind(reader->stream, &reader->stream->operations.at[number]);
    const ClewExtra *extra = clew_stream_extra(reader->stream, kind);
    call->bytes = kind->bytes;
    call->instance = instances[number];
    call->made = extra->made == CLEW_NONE ? 0 : clew_rank_object(reader, extra->made)->name;
    if (kind->object == CLEW_NONE)
        call->mark = extra->name;
    else
        call->comm = clew_rank_object(reader, kind->object)->name;
    if (call->comm && clew_function_of_op(extra->name)->flow == CLEW_FLOW_NEIGHBOURS)
        call->neighbours = list_sources(reader, kind);
}

static void add_arguments(const ClewRankRows *rank, const guint32 *instances) {
    const ClewArguments *own = rank->reader->stream->arguments;
    ClewArguments *all = clew_builder_peek(rank->reader->bundle->builder)->arguments;
    for (guint i = 0; i < own->calls->len; i++) {
        ClewCallArguments call = *clew_arguments_of(own, i);
        name_arguments(rank->reader, &call, instances);
        call.sent.operation = event_of(rank, call.sent.operation);
        call.wanted.operation = event_of(rank, call.wanted.operation);
        call.got.operation = event_of(rank, call.got.operation);
        call.first_use += all->uses->len;
        call.first_offer += all->offers->len;
        g_array_append_val(all->calls, call);
    }
    g_array_append_vals(all->offers, own->offers->data, own->offers->len);
    for (guint i = 0; i < own->uses->len; i++) {
        ClewRequestUse use = g_array_index(own->uses, ClewRequestUse, i);
        use.instance = use.got.operation == CLEW_NONE ? CLEW_NONE : instances[use.got.operation];
        use.got.operation = event_of(rank, use.got.operation);
        g_array_append_val(all->uses, use);
    }
}

ClewRankLinks clew_link_operations(ClewPairing *pairing, const ClewRankRows *rank) {
    const ClewRankReader *reader = rank->reader;
    const ClewStream *stream = reader->stream;
    ClewRankLinks links = {{clew_ids_new(), clew_ids_new()},
                           {clew_ids_new(), clew_ids_new()},
                           clew_ids_new(),
                           clew_ids_new()};
    guint8 *flags = clew_builder_peek(reader->bundle->builder)->flags;
    g_autofree guint32 *instances =
        stream->arguments ? g_new(guint32, stream->operations.count + 1) : NULL;
    guint32 n_skipped = 0;
    for (guint32 i = 0; i < stream->operations.count; i++) {
        const ClewOperation *operation = &stream->operations.at[i];
        const ClewOperationKind *kind = clew_stream_kind(stream, operation);
        n_skipped = skip_turns_before(pairing, rank, n_skipped, i);
        ClewEvent row = event_of(rank, i);
        if (row != CLEW_NONE)
            flags[row] = clew_row_flags(kind);
        guint32 instance =
            clew_kind_takes_turn(kind) ? take_turn(pairing, reader, kind, row) : CLEW_NONE;
        if (row == CLEW_NONE)
            set_aside(&links, kind, i, instance);
        else if (G_UNLIKELY(kind->state == CLEW_OPERATION_OPEN && operation->end != CLEW_NONE))
            clew_ids_add(links.awaited_sends, i);
        else if (G_UNLIKELY(clew_type_is_mark(clew_kind_type(kind))))
            clew_ids_add(links.marks, i);
        if (instances)
            instances[i] = instance;
    }
    skip_turns_before(pairing, rank, n_skipped, CLEW_NONE);
    if (instances)
        add_arguments(rank, instances);
    return links;
}

void clew_rank_links_clear(ClewRankLinks *links) {
    GArray *arrays[] = {links->pending.operations, links->pending.instances,
                        links->others.operations,  links->others.instances,
                        links->awaited_sends,      links->marks};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}
