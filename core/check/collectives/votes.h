/* A vote among calls, which unlike the claims of a review need have no rows. */
#pragma once

#include "check/collectives/review.h"

typedef struct {
    ClewMemberCall member;
    guint64 value;
    const ClewAnnotation *argument; /* that it stands for, or NULL */
} ClewVote;

typedef struct {
    ClewSubject subject;
    const char *noun;
    /* What a vote's call was given. Without this, only the call is named. */
    const char *(*describe)(ClewWords *words, const ClewVote *vote, gboolean is_norm);
} ClewQuestion;

static inline ClewVote *clew_vote_at(const GArray *votes, guint index) {
    return &g_array_index(votes, ClewVote, index);
}

/* Returns the finding, or NULL if all agree. It replaces the review's claims. */
ClewDraft *clew_review_check_votes(const ClewReview *review, const GArray *votes,
                                   const ClewQuestion *question);
