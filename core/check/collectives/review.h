/* A look at one collective, whose members vote on what it is. The minority gets the blame. */
#pragma once

#include "check/context.h"
#include "history/comm-index.h"
#include "history/functions.h"

typedef enum {
    CLEW_SUBJECT_OPERATION,
    CLEW_SUBJECT_ROOT,
    CLEW_SUBJECT_REDUCTION,
    CLEW_SUBJECT_SIZE,
    CLEW_SUBJECT_SUM,
    CLEW_SUBJECT_TYPE,
    CLEW_SUBJECT_ABSENCE
} ClewSubject;

/* What one member says. A member has one for each amount that it gives. */
typedef struct {
    ClewEvent row;
    gint64 value;
    guint32 signature;
    gboolean receives;
} ClewClaim;

/* `rows` are the members that have come. */
typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    GArray *rows;
    GArray *claims;
    ClewCommIndex *comms;
    /* By members: the ClewDraft after which their collectives are out of step. */
    GHashTable *derailed;
    /* As the first row has them. */
    const char *op;
    const ClewFunction *function;
    const ClewComm *comm; /* or NULL */
    gint64 root;          /* a rank, or CLEW_NIL_CODE */
} ClewReview;

/* 0 or 1 on an inter-communicator, else CLEW_NONE. */
static inline guint32 clew_review_group(const ClewReview *review, gint64 pid) {
    return clew_comm_index_group(review->comms, review->comm, pid);
}

/* The others in the root's group of an inter-communicator give no data, and need have no row. */
static inline gboolean clew_review_stands_by(const ClewReview *review, guint32 pid) {
    guint32 group = clew_review_group(review, review->root);
    return group != CLEW_NONE && pid != review->root && clew_review_group(review, pid) == group;
}

static inline const ClewClaim *clew_review_claim(const ClewReview *review, guint index) {
    return &g_array_index(review->claims, ClewClaim, index);
}

/* A negative value is unknown, and is left out. */
void clew_review_add_claim(const ClewReview *review, ClewClaim claim);

/* Replaces the claims with those on the operation, the root or the reduction. */
void clew_review_gather(const ClewReview *review, ClewSubject subject);

/* One with the majority's value if there is a majority; the earliest wins a tie. NULL if all agree.
 */
const ClewClaim *clew_review_find_norm(const ClewReview *review);

/* The ranks that claim the same, in words. */
const char *clew_review_ranks_claiming(const ClewReview *review, const ClewClaim *model);

/* Cases fold by their subject and the sites of the two rows. */
ClewDraft *clew_review_open_draft(const ClewReview *review, ClewSubject subject, ClewEvent a,
                                  ClewEvent b);
void clew_review_add_rows(const ClewReview *review, ClewDraft *draft, ClewBlame blame);

/* These return the finding, or NULL. The second looks at the reduction, sizes and types. */
ClewDraft *clew_review_check_agreement(const ClewReview *review, ClewSubject subject);
ClewDraft *clew_review_check_data(const ClewReview *review);
