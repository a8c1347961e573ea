#include "formats/bundle/misuses.h"

#include "formats/bundle/annotations.h"
#include "history/details/misuses.h"

static const ClewOperationKind *kind_of(const ClewStream *stream, ClewStreamSide side) {
    return clew_stream_kind(stream, &stream->operations.at[side.operation]);
}

static gboolean is_collective(const ClewOperationKind *kind) {
    return (kind->flags & CLEW_FLAG_IN_INSTANCE) != 0;
}

static gboolean is_origin(const ClewOperationKind *kind) {
    return clew_kind_type(kind) == CLEW_ONE_SIDED;
}

/* No other call without an event has a buffer. */
static gboolean is_window(const ClewOperationKind *kind) {
    return (kind->traits & CLEW_TRAIT_STAND_IN) != 0 && clew_kind_type(kind) == CLEW_COLLECTIVE &&
           kind->state == CLEW_OPERATION_DONE;
}

/* Or NULL. */
static const ClewDatatype *datatype_of(const ClewStream *stream, ClewStreamSide side) {
    const ClewOperationKind *kind = kind_of(stream, side);
    guint32 number = (side.is_incoming && is_collective(kind)) || is_origin(kind)
                         ? clew_stream_extra(stream, kind)->received_datatype
                         : kind->datatype;
    return number < stream->datatypes->len ? &g_array_index(stream->datatypes, ClewDatatype, number)
                                           : NULL;
}

static ClewMisusedBuffer describe(const ClewRankRows *rank, ClewStreamSide side) {
    const ClewStream *stream = rank->reader->stream;
    const ClewOperation *operation = &stream->operations.at[side.operation];
    const ClewOperationKind *kind = kind_of(stream, side);
    const ClewDatatype *datatype = datatype_of(stream, side);
    return (ClewMisusedBuffer){
        rank->first_call + operation->start,
        clew_completing_call(rank, side.operation),
        operation->position == CLEW_NONE ? CLEW_NONE : rank->first_event + operation->position,
        datatype ? datatype->name : 0,
        is_collective(kind) ? -1 : kind->peer,
        (guint8)side.is_incoming,
        (guint8)is_collective(kind),
        kind->state == CLEW_OPERATION_DONE,
        (guint8)is_origin(kind),
        (guint8)is_window(kind)};
}

static gboolean took_place(const ClewOperationKind *kind) {
    return kind->state != CLEW_OPERATION_VOID && !kind->is_cancelling && !kind->is_idle;
}

/* Nothing says when a freed request ends, and one that was never completed is a finding of its own.
 */
static gboolean was_active(const ClewStream *stream, const ClewOperationKind *kind) {
    return kind->state == CLEW_OPERATION_DONE ||
           (kind->state == CLEW_OPERATION_OPEN && !stream->ending.entered_finalize);
}

/* Whether MPI used more than so many bytes of the buffer. A receive may get less than it has room
 * for. */
static gboolean uses(const ClewStream *stream, ClewStreamSide side, guint64 before) {
    const ClewOperationKind *kind = kind_of(stream, side);
    if (!took_place(kind) || !was_active(stream, kind))
        return FALSE;
    return !side.is_incoming || is_collective(kind) ||
           (kind->state == CLEW_OPERATION_DONE && kind->bytes > 0 && (guint64)kind->bytes > before);
}

static gboolean is_borne_out(const ClewStream *stream, const ClewStreamMisuse *misuse) {
    const ClewOperationKind *kind = kind_of(stream, misuse->side);
    gboolean is_unfinished =
        took_place(kind) && kind->state == CLEW_OPERATION_OPEN && was_active(stream, kind);
    if (misuse->kind == CLEW_MISUSE_OVERLAP)
        return uses(stream, misuse->side, misuse->before[0]) &&
               uses(stream, misuse->other, misuse->before[1]);
    return is_unfinished ||
           (misuse->kind != CLEW_MISUSE_UNMAPPED && uses(stream, misuse->side, misuse->before[0]));
}

static const ClewSite *start_site(const ClewStream *stream, ClewStreamSide side) {
    return clew_stream_site(stream, stream->operations.at[side.operation].start);
}

static void keep(const ClewRankRows *rank, ClewBufferMisuse *misuse) {
    misuse->pid = rank->reader->rank;
    g_array_append_vals(clew_builder_peek(rank->reader->bundle->builder)->misuses, misuse, 1);
}

static void add_misuse(const ClewRankRows *rank, const ClewStreamMisuse *found) {
    static const ClewBufferFault faults[CLEW_N_MISUSES] = {
        [CLEW_MISUSE_MODIFIED] = CLEW_BUFFER_MODIFIED,
        [CLEW_MISUSE_OVERLAP] = CLEW_BUFFER_SHARED,
        [CLEW_MISUSE_RETURNED] = CLEW_BUFFER_RETURNED,
        [CLEW_MISUSE_UNMAPPED] = CLEW_BUFFER_UNMAPPED,
        [CLEW_MISUSE_FREED] = CLEW_BUFFER_FREED,
        [CLEW_MISUSE_LOADED] = CLEW_BUFFER_LOADED,
        [CLEW_MISUSE_STORED] = CLEW_BUFFER_STORED,
    };
    const ClewSites *sites = rank->reader->bundle->sites;
    ClewBufferMisuse misuse = {
        .fault = faults[found->kind],
        .buffer = describe(rank, found->side),
        .other = describe(rank, found->other),
        .noticed = found->noticed == CLEW_NONE ? CLEW_NONE : rank->first_call + found->noticed,
        .release = found->release,
        .stack = clew_sites_stack_of(sites, found->caller),
        .size = found->size,
        .room = found->before[0]};
    if (found->kind == CLEW_MISUSE_RETURNED)
        misuse.name = clew_sites_routine_around(
            sites, start_site(rank->reader->stream, found->side)->caller, found->depth);
    keep(rank, &misuse);
}

static gboolean contradicts(const ClewStreamVariable *buffer, const ClewVariable *variable) {
    return buffer->numbers != CLEW_NUMBERS_UNTOLD && variable->numbers != CLEW_NUMBERS_UNTOLD &&
           (buffer->numbers != variable->numbers || buffer->width != variable->width) &&
           (buffer->reach <= variable->member_room || variable->member == variable->name);
}

/* A copy lasts as long as the statement, which is long enough unless that only starts a request.
 * It is known only of the first argument. */
static gboolean outlives_copy(const ClewStream *stream, const ClewStreamVariable *buffer) {
    const ClewSite *site = start_site(stream, buffer->side);
    ClewBytes place = buffer->place;
    return (site->form == CLEW_FORM_IMMEDIATE || site->role == CLEW_CALL_REMOTE_ACCESS) &&
           (!buffer->side.is_incoming || site->role == CLEW_CALL_RECEIVE ||
            (site->function->reads && !site->function->writes &&
             site->role == CLEW_CALL_REMOTE_ACCESS)) &&
           clew_bytes_number(&place) == site->holder && clew_bytes_number(&place) == site->offset;
}

/* A datatype with a list of displacements may well join several variables. So may
 * MPI_Alltoallw, whose datatypes are recorded as bytes. */
static void check_variable(const ClewRankRows *rank, const ClewStreamVariable *buffer) {
    const ClewStream *stream = rank->reader->stream;
    const ClewDatatype *datatype = datatype_of(stream, buffer->side);
    ClewVariable variable = clew_sites_read_variable(rank->reader->bundle->sites, buffer->place);
    gboolean is_whole =
        buffer->is_regular || (datatype && datatype->n_parts == 0 && datatype->size > 1);
    if (!variable.name || !took_place(kind_of(stream, buffer->side)))
        return;
    ClewBufferMisuse misuse = {.noticed = CLEW_NONE,
                               .name = variable.name,
                               .type = variable.type,
                               .offset = variable.offset,
                               .size = buffer->reach,
                               .room = variable.size - variable.offset};
    misuse.buffer = misuse.other = describe(rank, buffer->side);
    if (buffer->is_offer) {
        misuse.fault = CLEW_BUFFER_OVERSTATED;
        if (!variable.is_copy && is_whole && misuse.size > misuse.room)
            keep(rank, &misuse);
    } else if (variable.is_copy) {
        misuse.fault = CLEW_BUFFER_TEMPORARY;
        if (outlives_copy(stream, buffer))
            keep(rank, &misuse);
    } else if (is_whole && contradicts(buffer, &variable)) {
        misuse.fault = CLEW_BUFFER_MISTYPED;
        misuse.name = variable.member;
        misuse.type = variable.member_type;
        keep(rank, &misuse);
    } else if (is_whole && misuse.size > misuse.room) {
        misuse.fault = CLEW_BUFFER_OVERRUN;
        keep(rank, &misuse);
    }
}

void clew_add_misuses(const ClewRankRows *rank) {
    const ClewStream *stream = rank->reader->stream;
    for (guint i = 0; i < stream->variables->len; i++)
        check_variable(rank, &g_array_index(stream->variables, ClewStreamVariable, i));
    for (guint i = 0; i < stream->misuses->len; i++)
        if (is_borne_out(stream, &g_array_index(stream->misuses, ClewStreamMisuse, i)))
            add_misuse(rank, &g_array_index(stream->misuses, ClewStreamMisuse, i));
}
