#include "check/collectives/review.h"

ClewMemberCall clew_member_call(const ClewHistory *history, ClewEvent row) {
    return (ClewMemberCall){clew_history_pid(history, row),
                            clew_history_quark(history, CLEW_FIELD_COMM, row),
                            clew_history_start_call(history, row), row};
}

gboolean clew_is_persistent(const ClewHistory *history, ClewEvent row) {
    return clew_history_has_trait(history, row, CLEW_TRAIT_IMMEDIATE) &&
           clew_call_function(&history->calls, clew_history_start_call(history, row))->role ==
               CLEW_CALL_START;
}

gpointer clew_review_preparation_key(const ClewReview *review) {
    return GSIZE_TO_POINTER((gsize)(review->comm ? review->comm->name : 0) << 32 |
                            (review->function->op ? clew_intern(review->function->op) : 0));
}

void clew_review_list_calls(const ClewReview *review) {
    g_array_set_size(review->calls, review->rows->len);
    for (guint i = 0; i < review->rows->len; i++)
        g_array_index(review->calls, ClewMemberCall, i) =
            clew_member_call(review->history, clew_ids_get(review->rows, i));
}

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
    gboolean have_rows = first->row != CLEW_NONE && other->row != CLEW_NONE;
    return have_rows && clew_is_rarer(review->context, first->row, other->row) ? other : first;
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

static ClewCallSite site_of(const ClewHistory *history, const ClewMemberCall *member) {
    return member->call == CLEW_NONE ? clew_history_call_site(history, member->row)
                                     : *clew_call_site(&history->calls, member->call);
}

ClewDraft *clew_review_open_for_calls(const ClewReview *review, ClewSubject subject,
                                      const ClewMemberCall *a, const ClewMemberCall *b) {
    ClewLikeness likeness = {
        CLEW_FINDING_COLLECTIVE_MISMATCH,
        {site_of(review->history, a).location, site_of(review->history, b).location, subject}};
    return clew_drafts_open(review->context->drafts, likeness);
}

void clew_review_add_call(const ClewReview *review, ClewDraft *draft, const ClewMemberCall *member,
                          ClewBlame blame) {
    clew_draft_add_rank(draft, member->pid, blame);
    clew_draft_add_site(draft, member->pid, site_of(review->history, member));
    if (member->row < review->history->n_rows)
        clew_draft_add_row(draft, member->row);
}

const char *clew_review_name_call(const ClewReview *review, const ClewMemberCall *member) {
    ClewWords *words = &review->context->words;
    return member->call == CLEW_NONE
               ? clew_words_call(words, member->row)
               : clew_words_call_site(words, site_of(review->history, member));
}

const char *clew_review_name_object(const ClewReview *review) {
    ClewWords *words = &review->context->words;
    const ClewComm *comm = review->comm;
    if (!comm || comm->name == clew_intern("world"))
        return "";
    return clew_words_format(words, " on %s (%s)", clew_quark_text(comm->name),
                             clew_words_ranks(words, comm->members));
}

void clew_review_explain(const ClewReview *review, ClewEvent row, ClewExplanation why) {
    if (row >= review->history->n_rows || !(review->history->flags[row] & CLEW_FLAG_PENDING))
        return;
    guint32 instance = clew_membership_instance_of(review->context->membership, row);
    if (instance != CLEW_NONE)
        g_hash_table_insert(review->context->explanations, GUINT_TO_POINTER(instance),
                            g_memdup2(&why, sizeof why));
}

ClewDraft *clew_review_report_absence(const ClewReview *review, const GArray *finished) {
    ClewWords *words = &review->context->words;
    const ClewMemberCall *first = clew_review_call(review, 0);
    ClewDraft *draft = clew_review_open_for_calls(review, CLEW_SUBJECT_ABSENCE, first, first);
    gboolean are_few = finished->len <= review->calls->len;
    g_autoptr(GArray) present = clew_ids_new();
    for (guint i = 0; i < finished->len; i++)
        clew_draft_add_rank(draft, clew_ids_get(finished, i),
                            are_few ? CLEW_CULPRIT : CLEW_WITNESS);
    for (guint i = 0; i < review->calls->len; i++) {
        clew_ids_add(present, clew_review_call(review, i)->pid);
        clew_review_add_call(review, draft, clew_review_call(review, i),
                             are_few ? CLEW_WITNESS : CLEW_CULPRIT);
    }
    if (!clew_draft_is_new(draft))
        return draft;
    gboolean has_row = first->row != CLEW_NONE;
    const char *op = has_row ? clew_history_text(review->history, CLEW_FIELD_OP, first->row) : NULL;
    clew_draft_say(draft, "%s reached %s without the %s%s that %s entered%s",
                   clew_words_ranks(words, finished), clew_words_finalize(review->history),
                   op ? op : "collective",
                   has_row ? clew_words_on(words, first->row) : clew_review_name_object(review),
                   clew_words_ranks(words, present),
                   has_row
                       ? clew_words_within(words, first->row)
                       : clew_words_format(words, " in %s", clew_review_name_call(review, first)));
    return draft;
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
