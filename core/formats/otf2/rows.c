/* Turns one rank's actions into rows, and pairs them in the order in which they were started. */
#include "base/limits.h"
#include "formats/otf2/reader.h"
#include "formats/table/header.h"

static ClewAction *action_at(const ClewOtf2Reader *reader, guint32 index) {
    return &g_array_index(reader->actions, ClewAction, index);
}

static int compare_stamps(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewAction *)a)->stamp, ((const ClewAction *)b)->stamp);
}

/* The sort is stable, and clock corrections must not reorder a thread's own records. */
static void merge_threads(ClewOtf2Reader *reader) {
    guint n = reader->actions->len;
    if (n == 0 || action_at(reader, 0)->thread == action_at(reader, n - 1)->thread)
        return;
    for (guint i = 1; i < n; i++) {
        ClewAction *action = action_at(reader, i);
        if (action->thread == action[-1].thread)
            action->stamp = MAX(action->stamp, action[-1].stamp);
    }
    g_array_sort(reader->actions, compare_stamps);
}

static void close_request(ClewOtf2Reader *reader, guint32 opener, guint32 closer) {
    ClewAction *start = action_at(reader, opener);
    ClewAction *end = action_at(reader, closer);
    if (end->kind == CLEW_ACTION_CANCEL) {
        start->kind = CLEW_ACTION_NOTHING;
    } else if (start->kind ==
               (end->kind == CLEW_ACTION_RECEIVE ? CLEW_ACTION_POST : CLEW_ACTION_START)) {
        start->other = closer;
        end->other = opener;
    }
}

/* Ids are reused, so an end belongs to the latest start. Sends matter only if cancelled. */
static void match_requests(ClewOtf2Reader *reader) {
    gboolean has_cancels = FALSE;
    for (guint32 i = 0; i < reader->actions->len; i++)
        has_cancels |= action_at(reader, i)->kind == CLEW_ACTION_CANCEL;
    g_autoptr(GHashTable) open = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint32 i = 0; i < reader->actions->len; i++) {
        ClewAction *action = action_at(reader, i);
        gboolean sends = action->kind == CLEW_ACTION_SEND;
        gpointer opener;
        if (!action->has_request || (sends && !has_cancels))
            continue;
        if (sends || action->kind == CLEW_ACTION_POST || action->kind == CLEW_ACTION_START)
            g_hash_table_replace(open, &action->request, GUINT_TO_POINTER(i));
        else if (g_hash_table_steal_extended(open, &action->request, NULL, &opener))
            close_request(reader, GPOINTER_TO_UINT(opener), i);
    }
}

static ClewType type_of(const ClewOtf2Reader *reader, const ClewAction *action) {
    if (action->kind == CLEW_ACTION_BARE)
        return action->type;
    if (action->kind != CLEW_ACTION_COLLECTIVE)
        return action->kind == CLEW_ACTION_SEND ? CLEW_WRITE : CLEW_READ;
    if (!action->is_multicast || !action->op)
        return CLEW_COLLECTIVE;
    return action->peer == reader->rank ? CLEW_MULTICAST : CLEW_READ;
}

G_ALWAYS_INLINE static inline void set_int(const ClewOtf2Reader *reader, ClewField field,
                                           guint32 row, gint64 value) {
    clew_builder_set(reader->shared->builder, field, row, clew_int(value));
}

G_ALWAYS_INLINE static inline void set_text(const ClewOtf2Reader *reader, ClewField field,
                                            guint32 row, ClewQuark text) {
    clew_builder_set(reader->shared->builder, field, row, clew_string(text));
}

static void use_comm(ClewOtf2Reader *reader, ClewOtf2Comm *comm) {
    if (comm->is_used || comm->is_self || reader->facts.any)
        return;
    comm->is_used = TRUE;
    if (!g_hash_table_add(reader->shared->used_comms, GUINT_TO_POINTER(comm->id)))
        return;
    GArray *members =
        comm->groups[1] ? g_array_copy(comm->groups[0]) : g_array_ref(comm->groups[0]);
    if (comm->groups[1])
        g_array_append_vals(members, comm->groups[1]->data, comm->groups[1]->len);
    clew_builder_add_comm(reader->shared->builder, (ClewComm){comm->name, members});
}

static void set_fields(ClewOtf2Reader *reader, const ClewAction *action) {
    guint32 row = action->row;
    set_int(reader, CLEW_FIELD_TIME, row, action->time);
    if (action->duration >= 0 && !action->is_pending)
        set_int(reader, CLEW_FIELD_DURATION, row, action->duration);
    if (!reader->facts.any)
        set_int(reader, CLEW_FIELD_THREAD, row, action->thread);
    set_text(reader, CLEW_FIELD_CALL, row, action->call);
    set_text(reader, CLEW_FIELD_SITE, row, action->site);
    set_text(reader, CLEW_FIELD_OP, row, action->op);
    if (action->kind == CLEW_ACTION_BARE)
        return;
    set_int(reader, CLEW_FIELD_BYTES, row, (gint64)(action->bytes & G_MAXINT64));
    if (action->kind != CLEW_ACTION_COLLECTIVE)
        set_int(reader, CLEW_FIELD_TAG, row, action->tag);
    if (action->peer != CLEW_NONE)
        set_int(reader, CLEW_FIELD_PEER, row, action->peer);
    set_text(reader, CLEW_FIELD_COMM, row, action->comm->name);
    use_comm(reader, action->comm);
}

/* Whether a value from the archive is one that a history may hold in that field. */
static gboolean fits(const ClewOtf2Reader *reader, int field, ClewValue value, guint32 position) {
    gboolean is_count = value.kind == CLEW_INT && value.integer >= 0;
    switch (value.kind == CLEW_NIL && field != CLEW_FIELD_PID ? CLEW_N_FIELDS : field) {
    case CLEW_FIELD_PID:
        return FALSE;
    case CLEW_FIELD_PEER:
        return is_count && value.integer < clew_builder_count_processes(reader->shared->builder);
    case CLEW_FIELD_POSTED:
        return is_count && value.integer <= position;
    case CLEW_FIELD_BYTES:
    case CLEW_FIELD_CAPACITY:
    case CLEW_FIELD_WILDCARD:
        return is_count;
    case CLEW_FIELD_TIME:
    case CLEW_FIELD_DURATION:
    case CLEW_FIELD_WAIT:
        return value.kind == CLEW_INT && value.integer != CLEW_NIL_CODE;
    case CLEW_FIELD_OP:
    case CLEW_FIELD_CALL:
    case CLEW_FIELD_SITE:
        return value.kind == CLEW_STRING;
    default:
        return field >= 0;
    }
}

static void add_neighbours(ClewOtf2Reader *reader, guint32 row, ClewValue list) {
    enum { LEAST_BYTES_OF_A_ROW = 16 };
    reader->facts.budget.n_bytes += LEAST_BYTES_OF_A_ROW;
    if (list.kind != CLEW_STRING || !clew_rank_budget_holds(&reader->facts.budget) ||
        !clew_facts_read_neighbours(&reader->facts, reader->shared->builder, row,
                                    clew_quark_text(list.string)))
        clew_builder_add_gap(reader->notes, "lists of neighbours that are damaged or too long", 1);
}

/* In an archive that Clew wrote, ids link the rows as they do in a table. */
static void apply_extras(ClewOtf2Reader *reader, const ClewAction *action, guint32 position,
                         gboolean is_event) {
    char id[24] = "";
    for (guint32 i = 0; i < action->n_extras; i++) {
        ClewOtf2Extra extra = g_array_index(reader->extras, ClewOtf2Extra, action->first_extra + i);
        if (extra.role == CLEW_COLUMN_ID && extra.value.kind == CLEW_INT)
            g_snprintf(id, sizeof id, "%" G_GINT64_FORMAT, extra.value.integer);
        else if (extra.role == CLEW_COLUMN_UNCERTAIN)
            clew_builder_add_flags(reader->shared->builder, action->row, CLEW_FLAG_UNCERTAIN);
        else if (extra.role == CLEW_COLUMN_NEIGHBOURS)
            add_neighbours(reader, action->row, extra.value);
        else if (extra.role >= 0 && fits(reader, extra.role, extra.value, position))
            clew_builder_set(reader->shared->builder, (guint)extra.role, action->row, extra.value);
    }
    if (*id && is_event && clew_table_links_add(reader->shared->links, action->row, id))
        clew_builder_add_gap(reader->notes, "events whose ids contradict each other", 1);
}

static gboolean makes_row(ClewOtf2Reader *reader, const ClewAction *action) {
    if (action->kind == CLEW_ACTION_BARE)
        return TRUE;
    gboolean is_message = action->kind == CLEW_ACTION_SEND || action->kind == CLEW_ACTION_RECEIVE;
    if (!is_message && (action->kind != CLEW_ACTION_COLLECTIVE || !action->op))
        return FALSE;
    if (!action->comm)
        clew_otf2_doubt_rank(reader, "records on a communicator that is not defined");
    else if (is_message && action->peer == CLEW_NONE)
        clew_builder_add_gap(reader->notes, "messages with a peer outside their communicator", 1);
    return action->comm && (!is_message || action->peer != CLEW_NONE);
}

static gboolean add_row(ClewOtf2Reader *reader, ClewAction *action, guint32 *position,
                        GError **error) {
    ClewType type = type_of(reader, action);
    gboolean is_event = !action->is_pending || type == CLEW_WRITE || type == CLEW_MULTICAST;
    action->row = clew_builder_add(reader->shared->builder, reader->rank, type, error);
    if (action->row == CLEW_NONE)
        return FALSE;
    set_fields(reader, action);
    if (action->is_pending)
        clew_builder_add_flags(reader->shared->builder, action->row, CLEW_FLAG_PENDING);
    guint32 posted = action->other == CLEW_NONE ? *position : action_at(reader, action->other)->row;
    if (posted != *position)
        set_int(reader, CLEW_FIELD_POSTED, action->row, posted);
    apply_extras(reader, action, *position, is_event);
    *position += (guint32)is_event;
    return TRUE;
}

/* A non-blocking multicast's M stands where it is started. */
static void move_roots_to_their_starts(ClewOtf2Reader *reader) {
    for (guint32 i = 0; i < reader->actions->len; i++) {
        ClewAction *end = action_at(reader, i);
        if (end->kind != CLEW_ACTION_COLLECTIVE || end->other == CLEW_NONE ||
            type_of(reader, end) != CLEW_MULTICAST)
            continue;
        ClewAction *start = action_at(reader, end->other);
        start->kind = CLEW_ACTION_COLLECTIVE;
        start->op = end->op;
        start->is_multicast = TRUE;
        start->comm = end->comm;
        start->peer = end->peer;
        start->bytes = end->bytes;
        start->other = CLEW_NONE;
        end->kind = CLEW_ACTION_NOTHING;
    }
}

/* `position` is that of the event after the action's. */
static void note_batch(ClewOtf2Reader *reader, const ClewAction *action, const ClewAction *previous,
                       guint32 position) {
    GArray *batches = reader->shared->batches;
    if (!previous || previous->call_number != action->call_number || previous->is_pending ||
        action->is_pending || previous->kind == CLEW_ACTION_SEND ||
        action->kind == CLEW_ACTION_SEND)
        return;
    ClewBatch *last = batches->len ? &g_array_index(batches, ClewBatch, batches->len - 1) : NULL;
    if (last && last->pid == reader->rank && last->first + last->count == position - 1)
        last->count++;
    else
        g_array_append_vals(
            batches, &(ClewBatch){.pid = reader->rank, .first = position - 2, .count = 2}, 1);
}

static void stand_alone(ClewBuilder *builder, guint32 row) {
    clew_builder_join(builder, row, clew_builder_new_group(builder));
    clew_builder_add_flags(builder, row, CLEW_FLAG_UNCERTAIN);
}

static void take_turn(ClewOtf2Reader *reader, const ClewAction *action, gboolean may_miss_turns) {
    if (!action->comm)
        return;
    if (action->kind == CLEW_ACTION_COLLECTIVE && may_miss_turns) {
        if (action->row != CLEW_NONE)
            stand_alone(reader->shared->builder, action->row);
    } else if (action->kind == CLEW_ACTION_COLLECTIVE) {
        guint64 owner = action->comm->is_self ? reader->rank + 1 : 0;
        guint32 group = clew_pairing_next_group(reader->shared->pairing,
                                                owner << 32 | action->comm->id, reader->rank);
        if (action->row != CLEW_NONE)
            clew_builder_join(reader->shared->builder, action->row, group);
    } else if (action->row != CLEW_NONE && action->kind == CLEW_ACTION_SEND) {
        clew_pairing_send(reader->shared->pairing,
                          &(ClewChannel){reader->rank, action->peer, action->tag, action->comm->id},
                          action->row);
    } else if (action->row != CLEW_NONE && action->kind == CLEW_ACTION_RECEIVE) {
        clew_pairing_receive(
            reader->shared->pairing,
            &(ClewChannel){action->peer, reader->rank, action->tag, action->comm->id}, action->row);
    }
}

/* Collectives are joined by counting them. Damage spoils the count if it took another thread's
 * records, or the completion of one that had been started. */
static void pair_rows(ClewOtf2Reader *reader) {
    gboolean may_miss_turns = reader->is_damaged && reader->thread > 0;
    for (guint32 i = 0; i < reader->actions->len; i++) {
        const ClewAction *action = action_at(reader, i);
        gboolean starts = action->kind == CLEW_ACTION_POST || action->kind == CLEW_ACTION_START;
        if (starts == (action->other != CLEW_NONE)) {
            take_turn(reader, starts ? action_at(reader, action->other) : action, may_miss_turns);
        } else if (action->kind == CLEW_ACTION_POST) {
            clew_builder_add_gap(reader->notes, "receives whose completion was not recorded", 1);
            clew_bits_set(reader->shared->lacks_receives, reader->rank);
        } else if (action->kind == CLEW_ACTION_START) {
            clew_builder_add_gap(reader->notes, "collectives whose completion was not recorded", 1);
            may_miss_turns = reader->is_damaged;
        }
    }
}

void clew_otf2_order_actions(ClewOtf2Reader *reader) {
    merge_threads(reader);
    match_requests(reader);
    move_roots_to_their_starts(reader);
}

static void hand_over_notes(ClewOtf2Reader *reader) {
    ClewOtf2Shared *shared = reader->shared;
    ClewHistory *notes = clew_builder_peek(reader->notes);
    for (guint i = 0; i < notes->gaps->len; i++) {
        const ClewDiagnostic *gap = notes->gaps->pdata[i];
        clew_builder_add_gap(shared->builder, gap->message, gap->count);
    }
    g_ptr_array_set_size(notes->gaps, 0);
    if (!clew_builder_peek(shared->builder)->command)
        clew_builder_peek(shared->builder)->command = g_steal_pointer(&notes->command);
    if (reader->is_doubtful) {
        clew_bits_set(shared->lacks_sends, reader->rank);
        clew_bits_set(shared->lacks_receives, reader->rank);
    }
    if (reader->is_damaged && !shared->damaged)
        shared->damaged = clew_bits_new(clew_builder_count_processes(shared->builder));
    if (reader->is_damaged)
        clew_bits_set(shared->damaged, reader->rank);
    reader->is_doubtful = reader->is_damaged = FALSE;
}

gboolean clew_otf2_add_rows(ClewOtf2Reader *reader, GError **error) {
    guint32 position = 0;
    const ClewAction *previous = NULL;
    for (guint32 i = 0; i < reader->actions->len; i++) {
        ClewAction *action = action_at(reader, i);
        gboolean starts = action->kind == CLEW_ACTION_POST || action->kind == CLEW_ACTION_START;
        action->row = starts ? position : CLEW_NONE;
        if (!makes_row(reader, action))
            continue;
        if (!add_row(reader, action, &position, error))
            return FALSE;
        note_batch(reader, action, previous, position);
        previous = action;
    }
    if (!reader->facts.any)
        pair_rows(reader);
    hand_over_notes(reader);
    g_array_set_size(reader->actions, 0);
    g_array_set_size(reader->extras, 0);
    return TRUE;
}
