/* Turns a rank's actions into rows as they come. */
#include "formats/otf2/reader.h"
#include "formats/table/header.h"
#include "history/details/contents.h"

#define FIELD(name) (CLEW_RANK_FIELDS + CLEW_FIELD_##name)

/* Ids are reused, so an end belongs to the latest start. */
static void open_request(ClewOtf2Reader *reader, const ClewAction *action, guint32 row,
                         guint32 turn) {
    ClewOtf2Request *recent = &reader->rank.requests[action->request % CLEW_OTF2_N_RECENT];
    if (recent->is_open && recent->id != action->request)
        g_hash_table_add(reader->older_requests, g_memdup2(recent, sizeof *recent));
    *recent = (ClewOtf2Request){action->request, TRUE, action->kind, row, turn, action->call};
}

/* The result is not open if the start is unknown. */
static inline ClewOtf2Request close_request(ClewOtf2Reader *reader, guint64 id) {
    ClewOtf2Request *recent = &reader->rank.requests[id % CLEW_OTF2_N_RECENT];
    ClewOtf2Request found = *recent;
    if (found.is_open && found.id == id) {
        recent->is_open = FALSE;
        return found;
    }
    g_autofree gpointer older = NULL;
    g_hash_table_steal_extended(reader->older_requests, &id, &older, NULL);
    return older ? *(ClewOtf2Request *)older : (ClewOtf2Request){0};
}

/* Only another tool's archive is paired in turn. */
G_ALWAYS_INLINE static inline void set_turn(const ClewOtf2Reader *reader, guint32 turn, gint64 row,
                                            const ClewOtf2Comm *comm) {
    if (reader->dialect)
        return;
    clew_otf2_set(reader->parts, CLEW_RANK_TURN, turn, row);
    if (comm)
        clew_otf2_set(reader->parts, CLEW_RANK_TURN_COMM, turn, (gint64)comm->key);
}

/* Whether a value from the archive is one that a history may hold in that field. */
static gboolean fits(const ClewOtf2Reader *reader, int field, ClewValue value, guint32 position) {
    gboolean is_count = value.kind == CLEW_INT && value.integer >= 0;
    if (clew_field_is_contents(field) && value.kind != CLEW_NIL)
        return clew_field_is_value((guint)field) ? value.kind == CLEW_REAL
               : clew_field_is_bits((guint)field)
                   ? value.kind == CLEW_INT && value.integer != CLEW_NIL_CODE
                   : is_count;
    switch (value.kind == CLEW_NIL && field != CLEW_FIELD_PID ? CLEW_N_FIELDS : field) {
    case CLEW_FIELD_PID:
        return FALSE;
    case CLEW_FIELD_PEER:
        return is_count && value.integer < reader->n_processes;
    case CLEW_FIELD_POSTED:
        return is_count && value.integer <= position;
    case CLEW_FIELD_BYTES:
    case CLEW_FIELD_CAPACITY:
    case CLEW_FIELD_WILDCARD:
        return is_count;
    case CLEW_FIELD_OFFSET:
    case CLEW_FIELD_TIME:
    case CLEW_FIELD_DURATION:
    case CLEW_FIELD_WAIT:
        return value.kind == CLEW_INT && value.integer != CLEW_NIL_CODE;
    case CLEW_FIELD_OP:
    case CLEW_FIELD_CALL:
    case CLEW_FIELD_SITE:
        return value.kind == CLEW_STRING;
    default:
        return field >= 0 && (guint)field < reader->shared->n_columns - CLEW_RANK_FIELDS;
    }
}

/* What a row holds beside its fields. Each call is a number or CLEW_NONE. */
typedef struct {
    const ClewOtf2Rows *part;
    guint32 index;
    guint flags;
    ClewCall calls[CLEW_OTF2_N_CALL_DETAILS];
} Row;

static void state_field(ClewOtf2Reader *reader, Row *row, guint field, ClewValue value) {
    if (field < CLEW_N_FIELDS && CLEW_OTF2_LASTING_FIELDS >> field & 1 &&
        reader->dialect != CLEW_OTF2_OWN_WITH_IDS)
        reader->rank.lasting_fields[row->flags & CLEW_FLAG_TYPE][field] = value;
    else
        clew_otf2_set_value(row->part, CLEW_RANK_FIELDS + field, row->index, value);
    row->flags |= field == CLEW_FIELD_DURATION ? CLEW_RANK_HAS_DURATION : 0;
}

static void apply_attribute(ClewOtf2Reader *reader, Row *row, int role, ClewValue value) {
    gboolean is_index = value.kind == CLEW_INT && (guint64)value.integer < CLEW_NONE;
    if (role >= 0 && fits(reader, role, value, reader->parts->count))
        state_field(reader, row, (guint)role, value);
    else if (role == CLEW_OTF2_SEND && is_index)
        clew_otf2_set(row->part, CLEW_RANK_SEND, row->index, value.integer);
    else if (role == CLEW_OTF2_INSTANCE && is_index && reader->dialect >= CLEW_OTF2_OWN_EVENTS)
        clew_otf2_set(row->part, CLEW_RANK_INSTANCE, row->index, value.integer);
    else if (role == CLEW_COLUMN_ID && is_index)
        clew_otf2_set(row->part, CLEW_RANK_ID, row->index, value.integer);
    else if (role >= CLEW_OTF2_START_CALL && role <= CLEW_OTF2_PROBE)
        row->calls[role - CLEW_OTF2_START_CALL] = is_index ? (ClewCall)value.integer : CLEW_NONE;
    else if (role == CLEW_COLUMN_NEIGHBOURS)
        clew_otf2_set(row->part, CLEW_RANK_NEIGHBOURS, row->index,
                      value.kind == CLEW_STRING ? value.string : 0);
    else if (role == CLEW_COLUMN_PENDING && row->part == reader->parts &&
             clew_otf2_sends(row->flags & CLEW_FLAG_TYPE))
        row->flags |= CLEW_FLAG_PENDING;
    else if (role == CLEW_COLUMN_UNCERTAIN)
        row->flags |= CLEW_FLAG_UNCERTAIN;
    else if (role == CLEW_OTF2_OPERATION && row->part == &reader->parts[CLEW_PART_OTHERS] &&
             value.integer)
        row->flags |= CLEW_FLAG_OPEN;
}

G_NO_INLINE static void apply_attributes(ClewOtf2Reader *reader, Row *row,
                                         const OTF2_AttributeList *attributes) {
    for (guint32 i = OTF2_AttributeList_GetNumberOfElements(attributes); i-- > 0;) {
        ClewValue value;
        int role = clew_otf2_read_attribute(reader, attributes, i, &value);
        apply_attribute(reader, row, role, value);
    }
    for (guint i = 0; i < CLEW_OTF2_N_CALL_DETAILS; i++)
        reader->rank.n_named_calls = MAX(reader->rank.n_named_calls, row->calls[i] + 1);
    const ClewValue *lasting = reader->rank.lasting_fields[row->flags & CLEW_FLAG_TYPE];
    for (guint fields = CLEW_OTF2_LASTING_FIELDS; fields; fields &= fields - 1) {
        int field = __builtin_ctz(fields);
        if (lasting[field].kind != CLEW_NIL)
            clew_otf2_set_value(row->part, CLEW_RANK_FIELDS + (guint)field, row->index,
                                lasting[field]);
    }
}

G_ALWAYS_INLINE static inline void set_text(const ClewOtf2Rows *rows, guint column, guint32 row,
                                            ClewQuark text) {
    if (text)
        clew_otf2_set_value(rows, column, row, (ClewValue){.kind = CLEW_STRING, .string = text});
}

G_ALWAYS_INLINE static inline guint32 add_row(ClewOtf2Reader *reader, const ClewAction *action) {
    ClewOtf2Rows *rows = &reader->parts[action->part];
    guint32 row = rows->count++;
    clew_otf2_set(rows, FIELD(TIME), row, action->time);
    if (!reader->dialect)
        clew_otf2_set(rows, FIELD(THREAD), row, action->thread);
    set_text(rows, FIELD(CALL), row, action->name);
    set_text(rows, FIELD(SITE), row, action->site);
    if (action->stack) {
        set_text(rows, FIELD(ROUTINE), row,
                 clew_stack_top(reader->notes->history->stacks, action->stack)->function);
        set_text(rows, FIELD(CALLPATH), row, clew_otf2_callpath(reader->stacks, action->stack));
    }
    return row;
}

G_ALWAYS_INLINE static inline void set_envelope(const ClewOtf2Rows *rows, const ClewAction *action,
                                                guint32 row) {
    set_text(rows, FIELD(OP), row, action->op);
    if (action->kind == CLEW_ACTION_BARE)
        return;
    if (action->kind == CLEW_ACTION_ACCESS || !action->comm->parent)
        clew_otf2_set(rows, FIELD(BYTES), row, (gint64)(action->bytes & G_MAXINT64));
    if (action->kind < CLEW_ACTION_COLLECTIVE)
        clew_otf2_set(rows, FIELD(TAG), row, action->tag);
    if (action->peer != CLEW_NONE)
        clew_otf2_set(rows, FIELD(PEER), row, action->peer);
    set_text(rows, FIELD(COMM), row, action->comm->name);
}

G_ALWAYS_INLINE static inline void store_row(const Row *row) {
    ClewCall start = row->calls[CLEW_DETAIL_START_CALL];
    clew_otf2_set(row->part, CLEW_RANK_FLAGS, row->index, row->flags);
#pragma GCC unroll 4
    for (guint i = 0; i < CLEW_OTF2_N_CALL_DETAILS; i++)
        if (start != CLEW_NONE && row->calls[i] != CLEW_NONE)
            clew_otf2_set(row->part, CLEW_RANK_DETAILS + i, row->index,
                          (gint64)row->calls[i] - (i ? start : 0));
}

static inline gboolean makes_row(ClewOtf2Reader *reader, const ClewAction *action) {
    if (action->kind == CLEW_ACTION_BARE)
        return TRUE;
    gboolean is_message = action->kind < CLEW_ACTION_COLLECTIVE;
    if (action->kind == CLEW_ACTION_COLLECTIVE && !action->op)
        return FALSE;
    if (!action->comm)
        clew_otf2_doubt_rank(reader, "records on a communicator that is not defined");
    else if (is_message && action->peer == CLEW_NONE && action->comm->groups[1])
        clew_otf2_doubt_rank(reader, "messages with an unknown peer on an inter-communicator");
    else if (is_message && action->peer == CLEW_NONE)
        clew_builder_add_gap(reader->notes, "messages with a peer outside their communicator", 1);
    return action->comm && (!is_message || action->peer != CLEW_NONE);
}

/* The start of a collective holds a place, since a multicast's M stands there. */
static void start_request(ClewOtf2Reader *reader, const ClewAction *action) {
    gboolean receives = action->kind == CLEW_ACTION_POST;
    guint32 turn = reader->rank.n_turns++;
    set_turn(reader, turn, receives ? CLEW_TURN_OPEN_RECEIVE : CLEW_TURN_OPEN_COLLECTIVE, NULL);
    open_request(reader, action, reader->parts->count, turn);
    if (receives || reader->dialect)
        return;
    clew_otf2_set(reader->parts, CLEW_RANK_FLAGS, add_row(reader, action), CLEW_RANK_DROPPED);
    reader->rank.has_dropped_rows = TRUE;
}

static void end_without_row(ClewOtf2Reader *reader, const ClewAction *action) {
    ClewOtf2Request start = close_request(reader, action->request);
    gboolean sends = start.is_open && start.kind == CLEW_ACTION_SEND;
    if (sends && action->kind == CLEW_ACTION_SENT && action->call != CLEW_NONE &&
        start.call != CLEW_NONE)
        clew_otf2_set(reader->parts, CLEW_RANK_DETAILS + CLEW_DETAIL_END_CALL, start.row,
                      (gint64)action->call - start.call);
    if (!start.is_open || action->kind != CLEW_ACTION_CANCEL || reader->dialect)
        return;
    set_turn(reader, start.turn, CLEW_TURN_VOID, NULL);
    if (sends)
        clew_otf2_set(reader->parts, CLEW_RANK_FLAGS, start.row, CLEW_RANK_DROPPED);
    reader->rank.has_dropped_rows |= sends;
}

/* Where the operation of a record began: at its request's start, or else here. */
static inline ClewOtf2Request find_start(ClewOtf2Reader *reader, const ClewAction *action) {
    if (action->has_request && action->kind != CLEW_ACTION_SEND) {
        ClewOtf2Request start = close_request(reader, action->request);
        if (start.is_open &&
            start.kind ==
                (action->kind == CLEW_ACTION_RECEIVE ? CLEW_ACTION_POST : CLEW_ACTION_START))
            return start;
    }
    return (ClewOtf2Request){
        .row = reader->parts->count, .turn = reader->rank.n_turns++, .call = action->call};
}

static void add_operation(ClewOtf2Reader *reader, const ClewAction *action) {
    ClewOtf2Request start = find_start(reader, action);
    if (!makes_row(reader, action)) {
        gboolean stands_by = action->kind == CLEW_ACTION_COLLECTIVE && action->comm;
        set_turn(reader, start.turn, stands_by ? CLEW_TURN_STANDS_BY : CLEW_TURN_VOID,
                 action->comm);
        return;
    }
    gboolean has_place = start.is_open && action->type == CLEW_MULTICAST && !reader->dialect;
    gboolean goes_on = action->has_request && action->kind == CLEW_ACTION_SEND;
    Row row = {&reader->parts[action->part],
               has_place ? start.row : add_row(reader, action),
               action->type | (action->part == CLEW_PART_PENDING ? CLEW_FLAG_PENDING : 0),
               {start.call, goes_on ? CLEW_NONE : action->call, CLEW_NONE}};
    set_envelope(row.part, action, row.index);
    if (start.is_open && start.row != row.index)
        clew_otf2_set(row.part, FIELD(POSTED), row.index, start.row);
    if (action->attributes)
        apply_attributes(reader, &row, action->attributes);
    store_row(&row);
    set_turn(reader, start.turn, action->comm ? (gint64)row.index : CLEW_TURN_VOID, action->comm);
    if (goes_on && row.calls[CLEW_DETAIL_START_CALL] == action->call)
        open_request(reader, action, row.index, start.turn);
}

void clew_otf2_act(ClewOtf2Reader *reader, const ClewAction *action) {
    if (action->kind <= CLEW_ACTION_BARE)
        add_operation(reader, action);
    else if (action->kind <= CLEW_ACTION_START)
        start_request(reader, action);
    else
        end_without_row(reader, action);
}
