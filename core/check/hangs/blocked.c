#include "check/hangs/blocked.h"

/* A party is that of an instance, or of a communicator's members: all of them, or those not in a
 * call. */
typedef struct {
    gconstpointer members;
    guint64 instance_or_op;
} PartyKey;

static void free_party(gpointer data) {
    ClewParty *party = data;
    g_array_unref(party->ranks);
    g_array_unref(party->finished);
    g_free(party);
}

static const ClewParty *find_party(const ClewBlockage *blockage, PartyKey key) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(&key, sizeof key);
    return g_hash_table_lookup(blockage->parties, bytes);
}

/* Takes over `ranks`. */
static const ClewParty *add_party(const ClewBlockage *blockage, PartyKey key, GArray *ranks,
                                  ClewNeed need) {
    ClewParty *party = g_new(ClewParty, 1);
    *party =
        (ClewParty){ranks, clew_ids_new(), need, clew_wait_graph_add_node(blockage->graph, need)};
    for (guint i = 0; i < ranks->len; i++) {
        clew_wait_graph_add_edge(blockage->graph, party->node, clew_ids_get(ranks, i));
        party->has_untraced |=
            clew_ran_on_untraced(blockage->context->history, clew_ids_get(ranks, i));
        if (blockage->states[clew_ids_get(ranks, i)] == CLEW_RANK_FINISHED)
            clew_ids_add(party->finished, clew_ids_get(ranks, i));
    }
    g_hash_table_insert(blockage->parties, g_bytes_new(&key, sizeof key), party);
    return party;
}

const ClewFunction *clew_waiting_function(const ClewHistory *history, ClewEvent row) {
    return clew_function_of_call(clew_history_quark(history, CLEW_FIELD_CALL, row));
}

/* That of the operation itself, which a wait or a start does not tell. */
static const ClewFunction *own_function(const ClewHistory *history, ClewEvent row) {
    const ClewFunction *function =
        clew_function_of_op(clew_history_quark(history, CLEW_FIELD_OP, row));
    ClewCall start = clew_history_start_call(history, row);
    if (function->name)
        return function;
    return start == CLEW_NONE ? clew_waiting_function(history, row)
                              : clew_call_function(&history->calls, start);
}

gboolean clew_is_pending_send(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) == CLEW_WRITE ||
           (clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED) &&
            own_function(history, row)->role == CLEW_CALL_SEND);
}

static ClewBlock no_block(ClewEvent row, const char *unknown) {
    return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE, .unknown = unknown};
}

static const char *describe_unknown(const ClewFunction *function) {
    if (function->object == CLEW_OBJECT_FILE || function->effect == CLEW_EFFECT_MAKES_FILE)
        return "a file";
    if (function->object == CLEW_OBJECT_WINDOW)
        return "another rank's progress on a window";
    if (function->is_poll || function->role == CLEW_CALL_COMPLETION)
        return "a request or message that the trace does not show";
    return "something that the trace does not show";
}

static ClewBlock await_peer(const ClewHistory *history, ClewEvent row, ClewHold hold) {
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
    return peer >= 0 && peer < history->n_procs ? (ClewBlock){row, hold, (guint32)peer}
                                                : no_block(row, "a process outside the trace");
}

/* Once all members have come, a collective that only moves data will complete. */
static ClewBlock await_party(const ClewHistory *history, ClewEvent row, ClewHold hold,
                             const ClewParty *party) {
    const ClewFunction *function = own_function(history, row);
    if (party->ranks->len > 0)
        return (ClewBlock){row, hold, CLEW_NONE, party};
    return no_block(row, function->op && !function->object ? NULL : describe_unknown(function));
}

static ClewBlock block_of_send(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    if (history->flags[row] & CLEW_FLAG_UNCERTAIN)
        return no_block(row, clew_history_is_severed(history, row)
                                 ? NULL
                                 : "a receive that the trace does not show");
    if (history->link[row] != CLEW_NONE ||
        clew_loose_end_is_taken(blockage->context->loose_ends, row))
        return no_block(row, NULL);
    gboolean is_synchronous = clew_history_has_trait(history, row, CLEW_TRAIT_SYNCHRONOUS);
    return await_peer(history, row, is_synchronous ? CLEW_HOLD_FIRM : CLEW_HOLD_LOOSE);
}

static ClewBlock await_any_member(const ClewBlockage *blockage, ClewEvent row, ClewHold hold) {
    const GArray *members = clew_membership_members(blockage->context->membership, row);
    const ClewParty *party = find_party(blockage, (PartyKey){members});
    if (!party)
        party = add_party(blockage, (PartyKey){members}, g_array_copy((GArray *)members),
                          CLEW_NEEDS_ANY);
    return (ClewBlock){row, hold, CLEW_NONE, party};
}

static ClewBlock block_of_receive(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    gboolean is_wildcard = clew_history_code(history, CLEW_FIELD_PEER, row) == CLEW_NIL_CODE;
    if (clew_loose_ends_offer(blockage->context->loose_ends, row) != CLEW_NONE &&
        !clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED))
        return no_block(row, NULL);
    if (is_wildcard && clew_may_reach_strangers(blockage->context, row))
        return no_block(row, "a process outside the trace");
    /* A dropped send may be on its way, which only time can tell. */
    guint32 source =
        is_wildcard ? CLEW_NONE : (guint32)clew_history_code(history, CLEW_FIELD_PEER, row);
    ClewHold hold = clew_history_lacks_calls(history, source) ? CLEW_HOLD_LOOSE : CLEW_HOLD_FIRM;
    return is_wildcard ? await_any_member(blockage, row, hold) : await_peer(history, row, hold);
}

/* Whether no implementation can complete it before every member has come. */
static gboolean needs_everyone(const ClewCheckContext *context, ClewEvent row) {
    const ClewHistory *history = context->history;
    ClewSynchrony synchrony = own_function(history, row)->synchrony;
    gboolean is_root =
        clew_history_code(history, CLEW_FIELD_PEER, row) == clew_history_pid(history, row);
    if (clew_comm_is_inter(clew_comm_index_find(context->comms, row)))
        return FALSE;
    return !clew_history_quark(history, CLEW_FIELD_OP, row) || synchrony == CLEW_SYNCS_ALWAYS ||
           (clew_history_code(history, CLEW_FIELD_BYTES, row) != 0 &&
            synchrony == (is_root ? CLEW_SYNCS_AT_ROOT : CLEW_SYNCS_WITH_DATA));
}

/* Making an object takes all members in any MPI that there is, though the standard does not say so.
 */
static ClewNeed need_of_member(const ClewCheckContext *context, ClewEvent row) {
    const ClewFunction *function = own_function(context->history, row);
    return needs_everyone(context, row) ||
                   (function->role == CLEW_CALL_CREATION && function->scope != CLEW_OVER_MADE)
               ? CLEW_NEEDS_ALL
               : CLEW_NEEDS_ANY;
}

static const ClewParty *absent_from_instance(const ClewBlockage *blockage, guint32 instance,
                                             ClewNeed need) {
    PartyKey key = {NULL, (guint64)instance << 1 | need};
    const ClewParty *party = find_party(blockage, key);
    if (party)
        return party;
    g_autoptr(GArray) present = clew_ids_new();
    clew_membership_list_present(blockage->context->membership, instance, present);
    return add_party(blockage, key,
                     clew_membership_list_absent(blockage->context->membership, instance, present),
                     need);
}

static ClewBlock block_of_member(const ClewBlockage *blockage, ClewEvent row, guint32 instance) {
    const ClewHistory *history = blockage->context->history;
    const ClewExplanation *explanation =
        g_hash_table_lookup(blockage->context->explanations, GUINT_TO_POINTER(instance));
    if (explanation)
        return (ClewBlock){row, CLEW_HOLD_LOOSE, CLEW_NONE, .explanation = explanation};
    gboolean has_root =
        instance < history->n_instances && history->instances[instance].root != CLEW_NONE;
    gint64 root = clew_history_code(history, CLEW_FIELD_PEER, row);
    if (clew_history_type(history, row) == CLEW_READ && !has_root &&
        !clew_history_dropped_member(history, instance, (guint32)root))
        return await_peer(history, row,
                          clew_history_code(history, CLEW_FIELD_BYTES, row) ? CLEW_HOLD_FIRM
                                                                            : CLEW_HOLD_LOOSE);
    return await_party(
        history, row, needs_everyone(blockage->context, row) ? CLEW_HOLD_FIRM : CLEW_HOLD_LOOSE,
        absent_from_instance(blockage, instance, need_of_member(blockage->context, row)));
}

/* A pending row of `pid` that has the model's value in the field, and its op; or CLEW_NONE. */
static ClewEvent find_like_row(const ClewHistory *history, guint32 pid, ClewEvent model,
                               ClewField field) {
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (clew_history_code(history, CLEW_FIELD_OP, rows[i]) ==
                clew_history_code(history, CLEW_FIELD_OP, model) &&
            clew_history_code(history, field, rows[i]) == clew_history_code(history, field, model))
            return rows[i];
    return CLEW_NONE;
}

/* For calls without an instance. A member that is not in a like call may also be past it. */
static const ClewParty *absent_from_call(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    const GArray *members = clew_membership_members(blockage->context->membership, row);
    ClewNeed need = need_of_member(blockage->context, row);
    PartyKey key = {members, (guint64)clew_history_quark(history, CLEW_FIELD_OP, row) << 1 | need};
    const ClewParty *party = find_party(blockage, key);
    if (party)
        return party;
    GArray *absent = clew_ids_new();
    for (guint i = 0; i < members->len; i++)
        if (find_like_row(history, clew_ids_get(members, i), row, CLEW_FIELD_COMM) == CLEW_NONE)
            clew_ids_add(absent, clew_ids_get(members, i));
    return add_party(blockage, key, absent, need);
}

/* Only a leader's row has a peer. CLEW_NONE if the leader is not in the call. */
static ClewEvent find_leader(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    const GArray *members = clew_membership_members(blockage->context->membership, row);
    for (guint i = 0; i < members->len; i++) {
        ClewEvent like = find_like_row(history, clew_ids_get(members, i), row, CLEW_FIELD_COMM);
        if (like != CLEW_NONE && clew_history_code(history, CLEW_FIELD_PEER, like) >= 0)
            return like;
    }
    return CLEW_NONE;
}

/* Once a group is there, its members wait for their leader, and that for the other leader and then
 * for the other group. */
static ClewBlock block_between_groups(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    ClewBlock block = await_party(history, row, CLEW_HOLD_LOOSE, absent_from_call(blockage, row));
    if (block.party)
        return block;
    if (clew_history_code(history, CLEW_FIELD_PEER, row) == CLEW_NIL_CODE) {
        ClewEvent leader = find_leader(blockage, row);
        return leader == CLEW_NONE
                   ? block
                   : (ClewBlock){row, CLEW_HOLD_LOOSE, clew_history_pid(history, leader)};
    }
    block = await_peer(history, row, CLEW_HOLD_LOOSE);
    ClewEvent other = block.peer == CLEW_NONE
                          ? CLEW_NONE
                          : find_like_row(history, block.peer, row, CLEW_FIELD_TAG);
    if (other == CLEW_NONE ||
        clew_history_code(history, CLEW_FIELD_PEER, other) != clew_history_pid(history, row))
        return block;
    return await_party(history, row, CLEW_HOLD_LOOSE, absent_from_call(blockage, other));
}

/* The trace lacks the group of a call that is collective only over what it makes. */
static ClewBlock block_of_stand_in(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    const ClewFunction *function = own_function(history, row);
    if (clew_is_pending_send(history, row))
        return await_peer(history, row, CLEW_HOLD_LOOSE);
    if (function->scope == CLEW_OVER_NONE || !clew_history_quark(history, CLEW_FIELD_COMM, row))
        return no_block(row, describe_unknown(function));
    if (function->scope == CLEW_OVER_BOTH_GROUPS &&
        !clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED))
        return block_between_groups(blockage, row);
    ClewBlock block = await_party(history, row, CLEW_HOLD_LOOSE, absent_from_call(blockage, row));
    block.is_untraced = function->scope == CLEW_OVER_MADE;
    return block;
}

static ClewBlock block_of_epoch(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    /* The write that ends it may be on its way, which only time can tell. */
    if (own_function(history, row)->awaits_write)
        return await_any_member(blockage, row, CLEW_HOLD_LOOSE);
    ClewEpochWait wait = clew_epoch_wait_of(blockage->epochs, row);
    if (wait.peer != CLEW_NONE)
        return (ClewBlock){row, wait.is_firm ? CLEW_HOLD_FIRM : CLEW_HOLD_LOOSE, wait.peer};
    if (!wait.holders)
        return no_block(row,
                        wait.can_complete ? NULL : describe_unknown(own_function(history, row)));
    const ClewParty *party = find_party(blockage, (PartyKey){wait.holders});
    if (!party)
        party = add_party(blockage, (PartyKey){wait.holders}, g_array_copy((GArray *)wait.holders),
                          CLEW_NEEDS_ALL);
    return (ClewBlock){row, CLEW_HOLD_LOOSE, CLEW_NONE, party, .lock = wait.lock};
}

static gboolean reaches_beyond_trace(const ClewHistory *history, const ClewBlock *block) {
    return clew_ran_on_untraced(history, clew_history_pid(history, block->row)) ||
           (block->party ? block->party->has_untraced
                         : block->peer != CLEW_NONE && clew_ran_on_untraced(history, block->peer));
}

/* A poll waits only by being repeated. A table may name the call that posted a row, in place of the
 * one that waits for it. */
static gboolean returns_at_once(const ClewHistory *history, ClewEvent row) {
    const ClewFunction *function = clew_waiting_function(history, row);
    ClewCall call = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
    if (!clew_history_attributes(history, row) || call == CLEW_NONE)
        return FALSE;
    return function->is_poll ? clew_call_code(&history->calls, CLEW_CALLS_MISSES, call) <= 0
                             : function->waits == CLEW_WAITS_NOBODY;
}

static ClewBlock block_of(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    guint32 instance = clew_membership_instance_of(blockage->context->membership, row);
    if (blockage->states[clew_history_pid(history, row)] != CLEW_RANK_IN_CALL)
        return (ClewBlock){row, CLEW_HOLD_FIRM, CLEW_NONE};
    if (returns_at_once(history, row))
        return no_block(row, describe_unknown(clew_waiting_function(history, row)));
    if (instance != CLEW_NONE)
        return block_of_member(blockage, row, instance);
    if (clew_history_type(history, row) == CLEW_ONE_SIDED)
        return block_of_epoch(blockage, row);
    if (clew_history_type(history, row) == CLEW_FILE) /* a collective one has a second row */
        return no_block(row, "a file");
    if (clew_history_type(history, row) == CLEW_WRITE)
        return block_of_send(blockage, row);
    return clew_is_receive(history, row) ? block_of_receive(blockage, row)
                                         : block_of_stand_in(blockage, row);
}

/* Without calls, a wait's rows follow each other and have its name and site. A loop of polls may
 * be testing single requests in turn. */
static gboolean seem_one_call(const ClewHistory *history, ClewEvent a, ClewEvent b) {
    static const ClewField fields[] = {CLEW_FIELD_THREAD, CLEW_FIELD_CALL, CLEW_FIELD_SITE};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        if (clew_history_code(history, fields[i], a) != clew_history_code(history, fields[i], b))
            return FALSE;
    return !clew_waiting_function(history, a)->is_poll;
}

static gpointer thread_of(const ClewHistory *history, ClewCall call) {
    return GUINT_TO_POINTER(clew_call_thread(&history->calls, call));
}

/* By thread: its latest call that never returned, plus 1. The others only called back into it. */
static GHashTable *list_innermost(const ClewHistory *history, const ClewEvent *rows, guint n) {
    GHashTable *innermost = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < n; i++) {
        ClewCall call = clew_history_call(history, CLEW_DETAIL_END_CALL, rows[i]);
        if (call != CLEW_NONE && clew_call_code(&history->calls, CLEW_CALLS_MISSES, call) <= 0 &&
            call >= GPOINTER_TO_UINT(g_hash_table_lookup(innermost, thread_of(history, call))))
            g_hash_table_insert(innermost, thread_of(history, call), GUINT_TO_POINTER(call + 1));
    }
    return innermost;
}

/* A rank goes on with any of its calls, and a call with all or any of its rows. Sets the node of
 * each row's call in `calls`, which is by the index of its block. */
static void add_calls(const ClewBlockage *blockage, guint32 pid, guint32 *calls) {
    const ClewHistory *history = blockage->context->history;
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
    g_autoptr(GHashTable) innermost = list_innermost(history, rows, n);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    calls += clew_blockage_node_of(blockage, rows) - history->n_procs;
    for (guint i = 0; i < n; i++) {
        ClewCall call = clew_history_call(history, CLEW_DETAIL_END_CALL, rows[i]);
        if (call == CLEW_NONE)
            calls[i] = i > 0 && seem_one_call(history, rows[i - 1], rows[i]) ? calls[i - 1] : 0;
        else if (call + 1 <
                 GPOINTER_TO_UINT(g_hash_table_lookup(innermost, thread_of(history, call))))
            continue;
        else
            calls[i] = GPOINTER_TO_UINT(g_hash_table_lookup(nodes, GUINT_TO_POINTER(call)));
        if (calls[i])
            continue;
        gboolean takes_any = clew_waiting_function(history, rows[i])->waits == CLEW_WAITS_ANY;
        calls[i] =
            clew_wait_graph_add_node(blockage->graph, takes_any ? CLEW_NEEDS_ANY : CLEW_NEEDS_ALL);
        clew_wait_graph_add_edge(blockage->graph, pid, calls[i]);
        g_hash_table_insert(nodes, GUINT_TO_POINTER(call), GUINT_TO_POINTER(calls[i]));
    }
}

/* A cycle follows a call's first edge. A small send beside a receive has probably completed, so
 * the firm blocks come first. */
static void link_calls(const ClewBlockage *blockage, const guint32 *calls, gboolean firm) {
    CLEW_FOREACH_BLOCK (block, node, blockage) {
        guint32 call = calls[node - blockage->context->history->n_procs];
        if (call && (block->hold == CLEW_HOLD_FIRM) == firm)
            clew_wait_graph_add_edge(blockage->graph, call, node);
    }
}

static void add_blocks(ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    g_autofree guint32 *calls = g_new0(guint32, history->pending->len);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (blockage->states[pid] == CLEW_RANK_IN_CALL)
            add_calls(blockage, pid, calls);
    for (guint i = 0; i < history->pending->len; i++) {
        ClewEvent row = clew_ids_get(history->pending, i);
        if (!blockage->epochs && clew_history_type(history, row) == CLEW_ONE_SIDED)
            blockage->epochs = clew_open_epochs_new(history);
        ClewBlock block = block_of(blockage, row);
        block.is_untraced |= reaches_beyond_trace(history, &block);
        if (clew_waiting_function(history, block.row)->waits == CLEW_WAITS_ANY || block.is_untraced)
            block.hold = MIN(block.hold, CLEW_HOLD_LOOSE);
        g_array_append_val(blockage->blocks, block);
        if (block.party || block.peer != CLEW_NONE)
            clew_wait_graph_add_edge(blockage->graph, history->n_procs + i,
                                     block.party ? block.party->node : block.peer);
    }
    link_calls(blockage, calls, TRUE);
    link_calls(blockage, calls, FALSE);
}

ClewBlockage *clew_blockage_new(ClewCheckContext *context) {
    ClewBlockage *blockage = g_new(ClewBlockage, 1);
    *blockage = (ClewBlockage){context,
                               clew_wait_graph_new(),
                               NULL,
                               g_array_new(FALSE, FALSE, sizeof(ClewBlock)),
                               g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                     (GDestroyNotify)g_bytes_unref, free_party),
                               g_new0(ClewRankState, context->history->n_procs)};
    for (guint32 pid = 0; pid < context->history->n_procs; pid++)
        blockage->states[pid] = clew_rank_end_state(context->history, pid);
    for (guint32 i = 0; i < context->history->n_procs + context->history->pending->len; i++)
        clew_wait_graph_add_node(blockage->graph, CLEW_NEEDS_ANY);
    add_blocks(blockage);
    return blockage;
}

void clew_blockage_free(ClewBlockage *blockage) {
    clew_wait_graph_free(blockage->graph);
    g_array_unref(blockage->blocks);
    g_hash_table_unref(blockage->parties);
    g_free(blockage->states);
    g_clear_pointer(&blockage->lasting, clew_wait_graph_free);
    g_clear_pointer(&blockage->routes, g_hash_table_unref);
    g_clear_pointer(&blockage->epochs, clew_open_epochs_free);
    g_free(blockage);
}

const ClewBlock *clew_blockage_block(const ClewBlockage *blockage, guint32 node) {
    guint32 index = node - blockage->context->history->n_procs;
    return index < blockage->blocks->len ? &g_array_index(blockage->blocks, ClewBlock, index)
                                         : NULL;
}

void clew_blockage_charge(ClewBlockage *blockage, guint32 node, ClewDraft *draft) {
    const ClewHistory *history = blockage->context->history;
    g_autoptr(GArray) released = clew_ids_new();
    clew_wait_graph_release(blockage->graph, node, released);
    clew_ids_sort_unique(released);
    for (guint i = 0; i < released->len && clew_ids_get(released, i) < history->n_procs; i++) {
        guint n;
        const ClewEvent *rows = clew_history_pending_of(history, clew_ids_get(released, i), &n);
        if (rows)
            clew_draft_add_event(draft, rows[0], CLEW_VICTIM);
    }
}
