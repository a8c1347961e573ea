/* A look at one collective, whose members vote on what it is. The minority gets the blame. */
#pragma once

#include "check/collectives/setups.h"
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
    CLEW_SUBJECT_ABSENCE,
    CLEW_SUBJECT_PART,
    CLEW_SUBJECT_ARGUMENT,
} ClewSubject;

/* What one member says. A member has one for each amount that it gives. */
typedef struct {
    ClewEvent row;
    gint64 value;
    guint32 signature;
    gboolean receives;
} ClewClaim;

/* What the comparisons of pairs keep from one collective to the next. */
typedef struct ClewPairs ClewPairs;

ClewPairs *clew_pairs_new(const ClewHistory *history);
void clew_pairs_free(ClewPairs *pairs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPairs, clew_pairs_free)

/* `rows` are the members that have come. The review of a setup has only their `calls`. */
typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    GArray *rows;
    GArray *claims;
    ClewCommIndex *comms;
    /* By members: the ClewDraft after which their collectives are out of step. */
    GHashTable *derailed;
    /* By clew_review_preparation_key(): the ClewDraft on a persistent collective's parts. */
    GHashTable *ill_prepared;
    ClewPairs *pairs;
    GArray *calls; /* ClewMemberCall */
    /* As the first member has them. */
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

static inline const ClewMemberCall *clew_review_call(const ClewReview *review, guint index) {
    return &g_array_index(review->calls, ClewMemberCall, index);
}

/* Its call is CLEW_NONE where the trace has none. */
ClewMemberCall clew_member_call(const ClewHistory *history, ClewEvent row);

/* Whether the row is a start of a persistent collective. Those take no turns with the others. */
gboolean clew_is_persistent(const ClewHistory *history, ClewEvent row);

/* The history does not say which request a start is for, so this is of its object and op. */
gpointer clew_review_preparation_key(const ClewReview *review);

/* Replaces the calls with those of the rows. */
void clew_review_list_calls(const ClewReview *review);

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

/* The same for calls, whose sites are those at which they were started. */
ClewDraft *clew_review_open_for_calls(const ClewReview *review, ClewSubject subject,
                                      const ClewMemberCall *a, const ClewMemberCall *b);
void clew_review_add_call(const ClewReview *review, ClewDraft *draft, const ClewMemberCall *member,
                          ClewBlame blame);

/* "MPI_Comm_dup at grid.c:12", and " on comm2 (ranks {4..7})" or nothing. */
const char *clew_review_name_call(const ClewReview *review, const ClewMemberCall *member);
const char *clew_review_name_object(const ClewReview *review);

/* Tells the search for deadlocks why the row hangs, if it does. It may be CLEW_NONE. */
void clew_review_explain(const ClewReview *review, ClewEvent row, ClewExplanation why);

/* For ranks that ended without the review's calls. */
ClewDraft *clew_review_report_absence(const ClewReview *review, const GArray *finished);

/* These return the finding, or NULL. The second looks at the reduction, sizes and types. The last
 * two go by the calls. */
ClewDraft *clew_review_check_agreement(const ClewReview *review, ClewSubject subject);
ClewDraft *clew_review_check_data(const ClewReview *review);
ClewDraft *clew_review_check_pairs(const ClewReview *review);
ClewDraft *clew_review_check_arguments(const ClewReview *review);
