/* Whether the members of each collective have come, and to the same call. */
#include "check/collectives/review.h"

static ClewDraft *check_absence(const ClewReview *review, guint32 instance) {
    ClewWords *words = &review->context->words;
    g_autoptr(GArray) absent =
        clew_membership_list_absent(review->context->membership, instance, review->rows);
    g_autoptr(GArray) finished = clew_ids_new();
    for (guint i = 0; i < absent->len; i++)
        if (clew_rank_state(review->history, clew_ids_get(absent, i)) == CLEW_RANK_FINISHED &&
            !clew_review_stands_by(review, clew_ids_get(absent, i)))
            clew_ids_add(finished, clew_ids_get(absent, i));
    if (finished->len == 0)
        return NULL;
    ClewEvent first = clew_ids_get(review->rows, 0);
    ClewDraft *draft = clew_review_open_draft(review, CLEW_SUBJECT_ABSENCE, first, first);
    gboolean are_few = finished->len <= review->rows->len;
    g_autoptr(GArray) present = clew_ids_new();
    for (guint i = 0; i < finished->len; i++)
        clew_draft_add_rank(draft, clew_ids_get(finished, i),
                            are_few ? CLEW_CULPRIT : CLEW_WITNESS);
    for (guint i = 0; i < review->rows->len; i++)
        clew_ids_add(present, clew_history_pid(review->history, clew_ids_get(review->rows, i)));
    clew_review_add_rows(review, draft, are_few ? CLEW_WITNESS : CLEW_CULPRIT);
    if (clew_draft_is_new(draft))
        clew_draft_say(draft, "%s reached MPI_Finalize without the %s%s that %s entered%s",
                       clew_words_ranks(words, finished), review->op, clew_words_on(words, first),
                       clew_words_ranks(words, present), clew_words_within(words, first));
    return draft;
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
    ClewDraft *draft = g_hash_table_lookup(review->derailed, members);
    for (ClewSubject subject = CLEW_SUBJECT_OPERATION; !draft && subject <= CLEW_SUBJECT_ROOT;
         subject++) {
        clew_review_gather(review, subject);
        draft = clew_review_check_agreement(review, subject);
    }
    draft = draft ? draft : check_absence(review, instance);
    if (!draft)
        return (ClewExplanation){clew_review_check_data(review)};
    g_hash_table_insert(review->derailed, members, draft);
    return (ClewExplanation){draft, TRUE};
}

static gboolean has_pending_call(const ClewReview *review) {
    for (guint i = 0; i < review->rows->len; i++)
        if (review->history->flags[clew_ids_get(review->rows, i)] & CLEW_FLAG_PENDING)
            return TRUE;
    return FALSE;
}

void clew_check_collectives(ClewCheckContext *context) {
    g_autoptr(GArray) rows = clew_ids_new();
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(ClewClaim));
    g_autoptr(GHashTable) derailed = g_hash_table_new(NULL, NULL);
    g_autoptr(ClewCommIndex) comms = clew_comm_index_new(context->history);
    ClewReview review = {context, context->history, rows, claims, comms, derailed};
    for (guint32 instance = 0; instance < clew_membership_count_instances(context->membership) &&
                               clew_trusts_order(context->history);
         instance++) {
        clew_membership_list_present(context->membership, instance, rows);
        ClewExplanation found =
            rows->len ? review_instance(&review, instance) : (ClewExplanation){0};
        if (found.draft && has_pending_call(&review))
            g_hash_table_insert(context->explanations, GUINT_TO_POINTER(instance),
                                g_memdup2(&found, sizeof found));
    }
}
