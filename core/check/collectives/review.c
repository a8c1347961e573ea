#include "check/collectives/review.h"

void clew_review_add_claim(const ClewReview *review, ClewClaim claim) {
    if (claim.value >= 0)
        g_array_append_val(review->claims, claim);
}

static gint64 value_of(const ClewHistory *history, ClewEvent row, ClewSubject subject) {
    const ClewAttributes *attributes = clew_history_attributes(history, row);
    if (subject == CLEW_SUBJECT_ROOT)
        return clew_history_code(history, CLEW_FIELD_PEER, row);
    if (subject == CLEW_SUBJECT_REDUCTION)
        return attributes && attributes->reduction ? (gint64)attributes->reduction : -1;
    ClewQuark op = clew_history_quark(history, CLEW_FIELD_OP, row);
    return op ? 2 * (gint64)op + clew_history_has_trait(history, row, CLEW_TRAIT_IMMEDIATE) : -1;
}

void clew_review_gather(const ClewReview *review, ClewSubject subject) {
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        clew_review_add_claim(review, (ClewClaim){row, value_of(review->history, row, subject)});
    }
}

const ClewClaim *clew_review_find_norm(const ClewReview *review) {
    const ClewClaim *leader = NULL;
    guint lead = 0;
    guint n_like_first = 0;
    for (guint i = 0; i < review->claims->len; i++) {
        const ClewClaim *claim = clew_review_claim(review, i);
        leader = lead == 0 ? claim : leader;
        lead = claim->value == leader->value ? lead + 1 : lead - 1;
        n_like_first += claim->value == clew_review_claim(review, 0)->value;
    }
    if (n_like_first == review->claims->len)
        return NULL;
    if (2 * n_like_first != review->claims->len)
        return 2 * n_like_first > review->claims->len ? clew_review_claim(review, 0) : leader;
    const ClewClaim *first = clew_review_claim(review, 0);
    const ClewClaim *other = first;
    while (other->value == first->value)
        other++;
    return clew_is_rarer(review->context, first->row, other->row) ? other : first;
}

static const char *describe_claim(const ClewReview *review, const ClewClaim *claim,
                                  ClewSubject subject) {
    ClewWords *words = &review->context->words;
    const char *call = clew_words_call(words, claim->row);
    const char *name = clew_reduction_name((guint32)claim->value);
    switch (subject) {
    case CLEW_SUBJECT_OPERATION:
        return clew_words_format(words, "%s%s%s", claim->value % 2 ? "non-blocking " : "",
                                 clew_quark_text((ClewQuark)(claim->value / 2)),
                                 clew_words_within(words, claim->row));
    case CLEW_SUBJECT_ROOT:
        return clew_words_format(words, "root %" G_GINT64_FORMAT " in %s", claim->value, call);
    case CLEW_SUBJECT_REDUCTION:
        return clew_words_format(words, "%s in %s", name ? name : "an unknown operation", call);
    default:
        return clew_words_format(words, "%s to %s in %s",
                                 clew_words_count(words, (guint64)claim->value, "byte"),
                                 claim->receives ? "receive" : "send", call);
    }
}

const char *clew_review_ranks_claiming(const ClewReview *review, const ClewClaim *model) {
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < review->claims->len; i++) {
        const ClewClaim *claim = clew_review_claim(review, i);
        if (claim->value == model->value && claim->receives == model->receives)
            clew_ids_add(ranks, clew_history_pid(review->history, claim->row));
    }
    return clew_words_ranks(&review->context->words, ranks);
}

ClewDraft *clew_review_open_draft(const ClewReview *review, ClewSubject subject, ClewEvent a,
                                  ClewEvent b) {
    ClewLikeness likeness = {subject == CLEW_SUBJECT_TYPE ? CLEW_FINDING_TYPE_MISMATCH
                                                          : CLEW_FINDING_COLLECTIVE_MISMATCH,
                             {clew_history_location(review->history, a),
                              clew_history_location(review->history, b), subject}};
    return clew_drafts_open(review->context->drafts, likeness);
}

void clew_review_add_rows(const ClewReview *review, ClewDraft *draft, ClewBlame blame) {
    for (guint i = 0; i < review->rows->len; i++)
        clew_draft_add_event(draft, clew_ids_get(review->rows, i), blame);
}

ClewDraft *clew_review_check_agreement(const ClewReview *review, ClewSubject subject) {
    static const char *const nouns[] = {"operation", "root", "reduction", "size", "total", "type"};
    const ClewClaim *norm = clew_review_find_norm(review);
    if (!norm)
        return NULL;
    const ClewClaim *odd = clew_review_claim(review, 0);
    while (odd->value == norm->value)
        odd++;
    ClewDraft *draft = clew_review_open_draft(review, subject, odd->row, norm->row);
    for (guint i = 0; i < review->claims->len; i++)
        if (clew_review_claim(review, i)->value != norm->value)
            clew_draft_add_event(draft, clew_review_claim(review, i)->row, CLEW_CULPRIT);
    clew_review_add_rows(review, draft, CLEW_WITNESS);
    if (!clew_draft_is_new(draft))
        return draft;
    clew_draft_say(draft, "the members of one %s%s disagree on its %s",
                   subject == CLEW_SUBJECT_OPERATION ? "collective" : review->op,
                   clew_words_on(&review->context->words, odd->row), nouns[subject]);
    clew_draft_say(draft, "%s: %s", clew_review_ranks_claiming(review, odd),
                   describe_claim(review, odd, subject));
    clew_draft_say(draft, "%s: %s", clew_review_ranks_claiming(review, norm),
                   describe_claim(review, norm, subject));
    return draft;
}
