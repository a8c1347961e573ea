#include "check/hangs/blocked.h"

#include "check/hangs/thresholds.h"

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
        if (blockage->ends[clew_ids_get(ranks, i)].state == CLEW_RANK_FINISHED)
            clew_ids_add(party->finished, clew_ids_get(ranks, i));
    }
    g_hash_table_insert(blockage->parties, g_bytes_new(&key, sizeof key), party);
    return party;
}

static ClewBlock await_peer(const ClewHistory *history, ClewEvent row, ClewHold hold) {
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
    gboolean is_rank = peer >= 0 && peer < history->n_procs;
    return (ClewBlock){row, is_rank ? hold : CLEW_HOLD_NONE, is_rank ? (guint32)peer : CLEW_NONE};
}

static ClewBlock block_of_send(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    if (history->link[row] != CLEW_NONE || history->flags[row] & CLEW_FLAG_UNCERTAIN ||
        clew_loose_end_is_taken(blockage->context->loose_ends, row))
        return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE};
    gboolean is_synchronous = clew_history_has_trait(history, row, CLEW_TRAIT_SYNCHRONOUS);
    return await_peer(history, row, is_synchronous ? CLEW_HOLD_FIRM : CLEW_HOLD_LOOSE);
}

static ClewBlock block_of_receive(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    gboolean is_wildcard = clew_history_code(history, CLEW_FIELD_PEER, row) == CLEW_NIL_CODE;
    const GArray *members = clew_membership_members(blockage->context->membership, row);
    if ((clew_loose_ends_offer(blockage->context->loose_ends, row) != CLEW_NONE &&
         !clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED)) ||
        (is_wildcard && clew_may_reach_strangers(blockage->context, row)))
        return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE};
    if (!is_wildcard)
        return await_peer(history, row, CLEW_HOLD_FIRM);
    const ClewParty *party = find_party(blockage, (PartyKey){members});
    if (!party)
        party = add_party(blockage, (PartyKey){members}, g_array_copy((GArray *)members),
                          CLEW_NEEDS_ANY);
    return (ClewBlock){row, CLEW_HOLD_FIRM, CLEW_NONE, party};
}

/* Whether no implementation can complete it before every member has come. */
static gboolean needs_everyone(const ClewCheckContext *context, ClewEvent row) {
    const ClewHistory *history = context->history;
    static const char *const ops[] = {"allreduce", "allgather", "alltoall", "reduce_scatter_block",
                                      NULL};
    static const char *const gathering_ops[] = {"reduce", "gather", NULL};
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    gboolean is_root =
        clew_history_code(history, CLEW_FIELD_PEER, row) == clew_history_pid(history, row);
    if (clew_comm_is_inter(clew_comm_index_find(context->comms, row)))
        return FALSE;
    return !op || g_str_equal(op, "barrier") ||
           (clew_history_code(history, CLEW_FIELD_BYTES, row) != 0 &&
            g_strv_contains(is_root ? gathering_ops : ops, op));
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
    if (clew_history_type(history, row) == CLEW_READ && !has_root)
        return await_peer(history, row,
                          clew_history_code(history, CLEW_FIELD_BYTES, row) ? CLEW_HOLD_FIRM
                                                                            : CLEW_HOLD_LOOSE);
    gboolean is_firm = needs_everyone(blockage->context, row);
    const ClewParty *party =
        absent_from_instance(blockage, instance, is_firm ? CLEW_NEEDS_ALL : CLEW_NEEDS_ANY);
    ClewHold hold = is_firm ? CLEW_HOLD_FIRM : CLEW_HOLD_LOOSE;
    return (ClewBlock){row, party->ranks->len ? hold : CLEW_HOLD_NONE, CLEW_NONE, party};
}

static gboolean is_in_like_call(const ClewHistory *history, guint32 pid, ClewEvent model) {
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (clew_history_code(history, CLEW_FIELD_OP, rows[i]) ==
                clew_history_code(history, CLEW_FIELD_OP, model) &&
            clew_history_code(history, CLEW_FIELD_COMM, rows[i]) ==
                clew_history_code(history, CLEW_FIELD_COMM, model))
            return TRUE;
    return FALSE;
}

/* The trace does not count these calls, so a member that is not in it may also be past it. Some
 * are over other ranks than those of their communicator. */
static ClewBlock block_of_uncounted(const ClewBlockage *blockage, ClewEvent row, ClewNeed need) {
    static const char *const unbounded[] = {"comm_create_group", "intercomm_create", NULL};
    const ClewHistory *history = blockage->context->history;
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    if (!op || g_strv_contains(unbounded, op) || !clew_history_quark(history, CLEW_FIELD_COMM, row))
        return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE};
    const GArray *members = clew_membership_members(blockage->context->membership, row);
    PartyKey key = {members, (guint64)clew_intern(op) << 1 | need};
    const ClewParty *party = find_party(blockage, key);
    if (!party) {
        GArray *absent = clew_ids_new();
        for (guint i = 0; i < members->len; i++)
            if (!is_in_like_call(history, clew_ids_get(members, i), row))
                clew_ids_add(absent, clew_ids_get(members, i));
        party = add_party(blockage, key, absent, need);
    }
    return (ClewBlock){row, party->ranks->len ? CLEW_HOLD_LOOSE : CLEW_HOLD_NONE, CLEW_NONE, party};
}

gboolean clew_call_only_starts(const ClewHistory *history, ClewEvent row) {
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    if (!call || g_str_has_suffix(call, "probe") || g_str_has_prefix(call, "MPI_In"))
        return call && g_str_has_prefix(call, "MPI_Ineighbor");
    return g_str_has_prefix(call, "MPI_I") || g_str_has_prefix(call, "MPI_Start");
}

gboolean clew_is_untraced_send(const ClewHistory *history, ClewEvent row) {
    return clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED) &&
           clew_history_type(history, row) == CLEW_COLLECTIVE &&
           clew_history_code(history, CLEW_FIELD_TAG, row) != CLEW_NIL_CODE;
}

static gboolean reaches_beyond_trace(const ClewHistory *history, const ClewBlock *block) {
    return clew_ran_on_untraced(history, clew_history_pid(history, block->row)) ||
           (block->party ? block->party->has_untraced
                         : block->peer != CLEW_NONE && clew_ran_on_untraced(history, block->peer));
}

static ClewBlock block_of(const ClewBlockage *blockage, ClewEvent row) {
    const ClewHistory *history = blockage->context->history;
    guint32 instance = clew_membership_instance_of(blockage->context->membership, row);
    if (blockage->ends[clew_history_pid(history, row)].state != CLEW_RANK_IN_CALL)
        return (ClewBlock){row, CLEW_HOLD_FIRM, CLEW_NONE};
    /* A table may name the call that posted a row, in place of the one that waits for it. */
    if (clew_history_attributes(history, row) && clew_call_only_starts(history, row))
        return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE};
    if (instance != CLEW_NONE)
        return block_of_member(blockage, row, instance);
    if (clew_history_type(history, row) == CLEW_WRITE)
        return block_of_send(blockage, row);
    if (clew_is_receive(history, row))
        return block_of_receive(blockage, row);
    if (clew_history_has_trait(history, row, CLEW_TRAIT_CREATES))
        return block_of_uncounted(blockage, row, CLEW_NEEDS_ALL);
    if (clew_is_untraced_send(history, row))
        return await_peer(history, row, CLEW_HOLD_LOOSE);
    if (clew_history_has_trait(history, row, CLEW_TRAIT_UNTRACED))
        return block_of_uncounted(blockage, row,
                                  needs_everyone(blockage->context, row) ? CLEW_NEEDS_ALL
                                                                         : CLEW_NEEDS_ANY);
    return (ClewBlock){row, CLEW_HOLD_NONE, CLEW_NONE};
}

gboolean clew_call_takes_any(const ClewHistory *history, ClewEvent row) {
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    return call && (g_str_has_suffix(call, "any") || g_str_has_suffix(call, "some"));
}

/* A Wait's rows all have its call and site. A poll loop may test single requests in turn. */
static gboolean share_call(const ClewHistory *history, ClewEvent a, ClewEvent b) {
    static const ClewField fields[] = {CLEW_FIELD_PID, CLEW_FIELD_THREAD, CLEW_FIELD_CALL,
                                       CLEW_FIELD_SITE};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        if (clew_history_code(history, fields[i], a) != clew_history_code(history, fields[i], b))
            return FALSE;
    return g_strcmp0(clew_history_text(history, CLEW_FIELD_CALL, a), "MPI_Test") != 0;
}

/* A cycle follows a call's first edge. A small send beside a receive has probably completed, so
 * the firm blocks come first. */
static void link_calls(const ClewBlockage *blockage, const guint32 *calls, gboolean firm) {
    CLEW_FOREACH_BLOCK (block, node, blockage) {
        guint32 call = calls[node - blockage->context->history->n_procs];
        if (call != CLEW_NONE && (block->hold == CLEW_HOLD_FIRM) == firm)
            clew_wait_graph_add_edge(blockage->graph, call, node);
    }
}

/* A rank goes on with any of its calls, and a call with all or any of its rows. */
static void add_blocks(ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    g_autofree guint32 *calls = g_new0(guint32, history->pending->len);
    guint32 call = CLEW_NONE;
    for (guint i = 0; i < history->pending->len; i++) {
        ClewBlock block = block_of(blockage, clew_ids_get(history->pending, i));
        guint32 pid = clew_history_pid(history, block.row);
        guint32 node = history->n_procs + i;
        block.is_untraced = reaches_beyond_trace(history, &block);
        if (clew_call_takes_any(history, block.row) || block.is_untraced)
            block.hold = MIN(block.hold, CLEW_HOLD_LOOSE);
        g_array_append_val(blockage->blocks, block);
        calls[i] = CLEW_NONE;
        if (blockage->ends[pid].state != CLEW_RANK_IN_CALL)
            continue;
        if (i == 0 || !share_call(history, clew_ids_get(history->pending, i - 1), block.row)) {
            call = clew_wait_graph_add_node(blockage->graph, clew_call_takes_any(history, block.row)
                                                                 ? CLEW_NEEDS_ANY
                                                                 : CLEW_NEEDS_ALL);
            clew_wait_graph_add_edge(blockage->graph, pid, call);
        }
        calls[i] = call;
        if (block.party || block.peer != CLEW_NONE)
            clew_wait_graph_add_edge(blockage->graph, node,
                                     block.party ? block.party->node : block.peer);
    }
    link_calls(blockage, calls, TRUE);
    link_calls(blockage, calls, FALSE);
}

ClewBlockage *clew_blockage_new(ClewCheckContext *context) {
    ClewBlockage *blockage = g_new(ClewBlockage, 1);
    *blockage =
        (ClewBlockage){context, clew_wait_graph_new(), g_array_new(FALSE, FALSE, sizeof(ClewBlock)),
                       g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                             (GDestroyNotify)g_bytes_unref, free_party),
                       g_new0(ClewRankEnd, context->history->n_procs)};
    for (guint32 pid = 0; pid < context->history->n_procs; pid++)
        blockage->ends[pid] = (ClewRankEnd){clew_rank_end_state(context->history, pid),
                                            clew_rank_is_surely_still(context->history, pid)};
    for (guint32 i = 0; i < context->history->n_procs + context->history->pending->len; i++)
        clew_wait_graph_add_node(blockage->graph, CLEW_NEEDS_ANY);
    add_blocks(blockage);
    return blockage;
}

void clew_blockage_free(ClewBlockage *blockage) {
    clew_wait_graph_free(blockage->graph);
    g_array_unref(blockage->blocks);
    g_hash_table_unref(blockage->parties);
    g_free(blockage->ends);
    g_clear_pointer(&blockage->routes, g_hash_table_unref);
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
