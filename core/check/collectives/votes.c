#include "check/collectives/votes.h"

static void say_side(const ClewReview *review, ClewDraft *draft, const GArray *votes,
                     const ClewVote *model, const char *given) {
    ClewWords *words = &review->context->words;
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < votes->len; i++)
        if (clew_vote_at(votes, i)->value == model->value)
            clew_ids_add(ranks, clew_vote_at(votes, i)->member.pid);
    clew_draft_say(draft, "%s: %s%s%s", clew_words_ranks(words, ranks), given ? given : "",
                   given ? " in " : "", clew_review_name_call(review, &model->member));
}

static const ClewVote *find_norm(const ClewReview *review, const GArray *votes) {
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < votes->len; i++) {
        ClewClaim claim = {clew_vote_at(votes, i)->member.row,
                           (gint64)clew_vote_at(votes, i)->value};
        g_array_append_val(review->claims, claim);
    }
    const ClewClaim *norm = clew_review_find_norm(review);
    return norm ? clew_vote_at(votes, (guint)(norm - clew_review_claim(review, 0))) : NULL;
}

ClewDraft *clew_review_check_votes(const ClewReview *review, const GArray *votes,
                                   const ClewQuestion *question) {
    ClewWords *words = &review->context->words;
    const ClewVote *norm = find_norm(review, votes);
    if (!norm)
        return NULL;
    const ClewVote *odd = clew_vote_at(votes, 0);
    while (odd->value == norm->value)
        odd++;
    ClewDraft *draft =
        clew_review_open_for_calls(review, question->subject, &odd->member, &norm->member);
    for (ClewBlame blame = CLEW_CULPRIT; blame <= CLEW_WITNESS; blame++)
        for (guint i = 0; i < votes->len; i++)
            if ((clew_vote_at(votes, i)->value == norm->value) == (blame == CLEW_WITNESS))
                clew_review_add_call(review, draft, &clew_vote_at(votes, i)->member, blame);
    if (!clew_draft_is_new(draft))
        return draft;
    clew_draft_say(draft, "the members of one %s%s disagree on its %s",
                   question->subject == CLEW_SUBJECT_OPERATION ? "collective" : review->op,
                   clew_review_name_object(review), question->noun);
    say_side(review, draft, votes, odd,
             question->describe ? question->describe(words, odd, FALSE) : NULL);
    say_side(review, draft, votes, norm,
             question->describe ? question->describe(words, norm, TRUE) : NULL);
    return draft;
}
