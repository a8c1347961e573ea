/* Whether the members of each collective have come, and to the same call. */
#include "check/collectives/turns.h"

static ClewDraft *check_absence(const ClewReview *review, guint32 instance) {
    g_autoptr(GArray) absent =
        clew_membership_list_absent(review->context->membership, instance, review->rows);
    g_autoptr(GArray) finished = clew_ids_new();
    for (guint i = 0; i < absent->len; i++)
        if (clew_rank_state(review->history, clew_ids_get(absent, i)) == CLEW_RANK_FINISHED &&
            !clew_review_stands_by(review, clew_ids_get(absent, i)))
            clew_ids_add(finished, clew_ids_get(absent, i));
    if (finished->len == 0)
        return NULL;
    clew_review_list_calls(review);
    return clew_review_report_absence(review, finished);
}

static gint64 find_root(const ClewReview *review) {
    const ClewHistory *history = review->history;
    gboolean has_root = review->function->flow == CLEW_FLOW_FROM_ROOT ||
                        review->function->flow == CLEW_FLOW_TO_ROOT;
    gint64 root = CLEW_NIL_CODE;
    for (guint i = 0; has_root && root == CLEW_NIL_CODE && i < review->rows->len; i++)
        root = clew_history_code(history, CLEW_FIELD_PEER, clew_ids_get(review->rows, i));
    return root;
}

static ClewExplanation review_instance(ClewReview *review, guint32 instance) {
    ClewEvent first = clew_ids_get(review->rows, 0);
    gpointer members = (gpointer)clew_membership_members(review->context->membership, first);
    ClewQuark op = clew_history_quark(review->history, CLEW_FIELD_OP, first);
    review->op = op ? clew_quark_text(op) : "collective";
    review->function = clew_function_of_op(op);
    review->comm = clew_comm_index_find(review->comms, first);
    review->root = find_root(review);
    GHashTable *derailed_before = review->context->so_far->derailed;
    guint64 identity = review->comm ? review->comm->identity : 0;
    ClewDraft *draft = g_hash_table_lookup(review->derailed, members);
    draft = draft ? draft : g_hash_table_lookup(derailed_before, &identity);
    for (ClewSubject subject = CLEW_SUBJECT_OPERATION; !draft && subject <= CLEW_SUBJECT_ROOT;
         subject++) {
        clew_review_gather(review, subject);
        draft = clew_review_check_agreement(review, subject);
    }
    draft = draft ? draft : check_absence(review, instance);
    if (!draft)
        return (ClewExplanation){clew_review_check_data(review)};
    if (g_hash_table_insert(review->derailed, members, draft) && review->context->is_followed)
        g_hash_table_insert(derailed_before, g_memdup2(&identity, sizeof identity), draft);
    return (ClewExplanation){draft, TRUE};
}

/* A file's setups share their instances with its accesses. Elsewhere an instance has one kind. */
static void drop_setups(const ClewReview *review) {
    GArray *rows = review->rows;
    const ClewComm *comm = clew_comm_index_find(review->comms, clew_ids_get(rows, 0));
    if (!comm ||
        (comm->kind != CLEW_OBJECT_FILE && clew_ids_get(rows, 0) < review->history->n_events))
        return;
    guint n_kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (!clew_is_setup(review->history, clew_ids_get(rows, i)))
            g_array_index(rows, ClewEvent, n_kept++) = clew_ids_get(rows, i);
    g_array_set_size(rows, n_kept);
}

/* Of a run that is read in parts, the first part that has all members reviews a collective. */
static gboolean is_for_another_part(const ClewReview *review, guint32 instance) {
    gboolean is_seen = TRUE;
    for (guint i = 0; is_seen && i < review->rows->len; i++)
        is_seen = clew_history_has_seen(review->history, clew_ids_get(review->rows, i));
    if (is_seen || !review->context->is_followed)
        return is_seen;
    for (guint i = 0; i < review->rows->len; i++)
        if (clew_ids_get(review->rows, i) >= review->history->n_events)
            return TRUE;
    g_autoptr(GArray) absent =
        clew_membership_list_absent(review->context->membership, instance, review->rows);
    for (guint i = 0; i < absent->len; i++)
        if (clew_rank_state(review->history, clew_ids_get(absent, i)) == CLEW_RANK_UNKNOWN)
            return TRUE;
    return FALSE;
}

static void check_instance(ClewReview *review, ClewTurns *turns, guint32 instance) {
    clew_membership_list_present(review->context->membership, instance, review->rows);
    if (review->rows->len > 0)
        drop_setups(review);
    if (review->rows->len == 0 || is_for_another_part(review, instance) ||
        !clew_turns_advance(turns, instance))
        return;
    ClewExplanation found = review_instance(review, instance);
    for (guint i = 0; found.draft && i < review->rows->len; i++)
        clew_review_explain(review, clew_ids_get(review->rows, i), found);
}

void clew_check_collectives(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (!clew_trusts_order(history))
        return;
    g_autoptr(GArray) rows = clew_ids_new();
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(ClewClaim));
    g_autoptr(GHashTable) derailed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ill_prepared = g_hash_table_new(NULL, NULL);
    g_autoptr(ClewPairs) pairs = clew_pairs_new(history);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ClewMemberCall));
    ClewReview review = {context,  history,      rows,  claims, context->comms,
                         derailed, ill_prepared, pairs, calls};
    g_autoptr(ClewTurns) turns = clew_turns_new(&review);
    for (guint32 i = 0; i < clew_membership_count_instances(context->membership); i++)
        check_instance(&review, turns, i);
    clew_turns_finish(turns);
}
