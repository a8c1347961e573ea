/* Whether the members of a collective agree on their data: its reduction, sizes and types. */
#include "check/collectives/review.h"

/* What MPI requires of the sizes that the members give. */
typedef enum {
    NO_RULE,
    ALL_EQUAL,
    EQUAL_OR_EMPTY,  /* a rank without neighbours has no reason to give a size */
    EQUAL_CROSSWISE, /* what one group of an inter-communicator sends, the other receives */
    EQUAL_SUMS,
    EACH_GETS_ALL,
    EACH_GETS_OTHER_GROUP,
} SizeRule;

static const struct {
    const char *op;
    SizeRule within_group;
    SizeRule between_groups;
} size_rules[] = {
    {"allgather", ALL_EQUAL, EQUAL_CROSSWISE},
    {"allgatherv", EACH_GETS_ALL, EACH_GETS_OTHER_GROUP},
    {"allreduce", ALL_EQUAL, ALL_EQUAL},
    {"alltoall", ALL_EQUAL, EQUAL_CROSSWISE},
    {"alltoallv", EQUAL_SUMS, EQUAL_SUMS},
    {"alltoallw", EQUAL_SUMS, EQUAL_SUMS},
    {"bcast", ALL_EQUAL, ALL_EQUAL},
    {"exscan", ALL_EQUAL},
    {"gather", ALL_EQUAL, ALL_EQUAL},
    {"gatherv", EQUAL_SUMS, EQUAL_SUMS},
    {"neighbor_allgather", EQUAL_OR_EMPTY},
    {"neighbor_alltoall", EQUAL_OR_EMPTY},
    {"reduce", ALL_EQUAL, ALL_EQUAL},
    {"reduce_scatter_block", ALL_EQUAL},
    {"scan", ALL_EQUAL},
    {"scatter", ALL_EQUAL, ALL_EQUAL},
    {"scatterv", EQUAL_SUMS, EQUAL_SUMS},
};

/* Other tools count a root's bytes over all its peers. */
static void gather_amounts(const ClewReview *review) {
    const ClewHistory *history = review->history;
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        const ClewAttributes *attributes = clew_history_attributes(history, row);
        ClewValue bytes = clew_history_get(history, CLEW_FIELD_BYTES, row);
        gboolean is_root =
            clew_history_type(history, row) == CLEW_MULTICAST ||
            clew_history_code(history, CLEW_FIELD_PEER, row) == clew_history_pid(history, row);
        if (bytes.kind == CLEW_INT &&
            (attributes ? !(attributes->traits & CLEW_TRAIT_ONLY_RECEIVES) : !is_root))
            clew_review_add_claim(
                review, (ClewClaim){row, bytes.integer, attributes ? attributes->signature : 0,
                                    clew_history_type(history, row) == CLEW_READ});
        if (attributes)
            clew_review_add_claim(review, (ClewClaim){row, attributes->received_bytes,
                                                      attributes->received_signature, TRUE});
    }
}

/* The sizes agree, so the claims can now vote on their signatures. */
static ClewDraft *check_types(const ClewReview *review) {
    ClewWords *words = &review->context->words;
    guint64 bytes = review->claims->len ? (guint64)clew_review_claim(review, 0)->value : 0;
    for (guint i = 0; i < review->claims->len; i++)
        g_array_index(review->claims, ClewClaim, i).value = clew_review_claim(review, i)->signature;
    const ClewClaim *norm = clew_review_find_norm(review);
    ClewDraft *draft = NULL;
    for (guint i = 0; norm && i < review->claims->len; i++) {
        const ClewClaim *odd = clew_review_claim(review, i);
        ClewSignatureClash clash =
            clew_signatures_compare(review->history->signatures, odd->signature, norm->signature);
        if (clash.offset >= bytes)
            continue;
        draft =
            draft ? draft : clew_review_open_draft(review, CLEW_SUBJECT_TYPE, odd->row, norm->row);
        clew_draft_add_event(draft, odd->row, CLEW_CULPRIT);
        if (draft->message->len == 0)
            clew_draft_say(draft, "in one %s, %s gave %s in %s, but %s gave %s in %s", review->op,
                           clew_review_ranks_claiming(review, odd), clew_quark_text(clash.types[0]),
                           clew_words_call(words, odd->row),
                           clew_review_ranks_claiming(review, norm),
                           clew_quark_text(clash.types[1]), clew_words_call(words, norm->row));
    }
    if (draft)
        clew_review_add_rows(review, draft, CLEW_WITNESS);
    return draft;
}

static guint64 sum_of(const ClewReview *review, gboolean receives) {
    guint64 sum = 0;
    for (guint i = 0; i < review->claims->len; i++)
        sum += clew_review_claim(review, i)->receives == receives
                   ? (guint64)clew_review_claim(review, i)->value
                   : 0;
    return sum;
}

/* Without a `suspect`, all members are to blame. */
static ClewDraft *compare_sums(const ClewReview *review, guint64 expected, ClewEvent suspect) {
    ClewWords *words = &review->context->words;
    guint64 sent = sum_of(review, FALSE);
    if (sent == expected)
        return NULL;
    ClewEvent row = suspect == CLEW_NONE ? clew_ids_get(review->rows, 0) : suspect;
    ClewDraft *draft = clew_review_open_draft(review, CLEW_SUBJECT_SUM, row, row);
    clew_draft_add_event(draft, row, CLEW_CULPRIT);
    clew_review_add_rows(review, draft, suspect == CLEW_NONE ? CLEW_CULPRIT : CLEW_WITNESS);
    if (clew_draft_is_new(draft))
        clew_draft_say(
            draft, "the members of %s%s disagree on its size: they send %s in all, but expect %s",
            clew_words_call(words, row), clew_words_on(words, row),
            clew_words_count(words, sent, "byte"), clew_words_count(words, expected, "byte"));
    return draft;
}

/* The trace has each rank's total, not its part for each peer. The root has the counts of all. */
static ClewDraft *check_sums(const ClewReview *review) {
    gint64 root =
        clew_history_code(review->history, CLEW_FIELD_PEER, clew_ids_get(review->rows, 0));
    ClewEvent suspect = CLEW_NONE;
    for (guint i = 0; i < review->rows->len; i++)
        if (clew_history_pid(review->history, clew_ids_get(review->rows, i)) == root)
            suspect = clew_ids_get(review->rows, i);
    return compare_sums(review, sum_of(review, TRUE), suspect);
}

static ClewDraft *check_each_gets_all(const ClewReview *review) {
    guint64 sent = sum_of(review, FALSE);
    for (guint i = 0; i < review->claims->len; i++) {
        const ClewClaim *claim = clew_review_claim(review, i);
        if (claim->receives && (guint64)claim->value != sent)
            return compare_sums(review, (guint64)claim->value, claim->row);
    }
    return NULL;
}

/* A rank of each group together receive all that is sent. The trace does not say who is in which,
 * but ranks that expect different amounts have to be in different ones. */
static ClewDraft *check_each_gets_other_group(const ClewReview *review) {
    const ClewClaim *first = NULL;
    gboolean all_expect_the_same = TRUE;
    for (guint i = 0; i < review->claims->len; i++) {
        const ClewClaim *claim = clew_review_claim(review, i);
        first = !first && claim->receives ? claim : first;
        if (!claim->receives || claim->value == first->value)
            continue;
        all_expect_the_same = FALSE;
        ClewDraft *draft =
            compare_sums(review, (guint64)first->value + (guint64)claim->value, CLEW_NONE);
        if (draft)
            return draft;
    }
    return first && all_expect_the_same ? compare_sums(review, 2 * (guint64)first->value, CLEW_NONE)
                                        : NULL;
}

/* Leaves each member the larger or the smaller of its two claims. */
static void gather_one_amount(const ClewReview *review, gboolean larger) {
    gather_amounts(review);
    guint n_kept = 0;
    for (guint i = 0; i + 1 < review->claims->len; i++) {
        const ClewClaim *sent = clew_review_claim(review, i);
        const ClewClaim *received = clew_review_claim(review, i + 1);
        if (sent->row == received->row)
            g_array_index(review->claims, ClewClaim, n_kept++) =
                (received->value > sent->value) == larger ? *received : *sent;
    }
    g_array_set_size(review->claims, n_kept);
}

/* Every member has the same two sizes, and the groups have them the other way round. */
static ClewDraft *check_crosswise(const ClewReview *review, gboolean is_whole) {
    guint n_receiving_more = 0;
    for (int larger = FALSE; larger <= TRUE; larger++) {
        gather_one_amount(review, larger);
        ClewDraft *draft = clew_review_check_agreement(review, CLEW_SUBJECT_SIZE);
        if (draft)
            return draft;
    }
    for (guint i = 0; i < review->claims->len; i++)
        n_receiving_more += clew_review_claim(review, i)->receives ? 1 : 0;
    if (!is_whole || (n_receiving_more > 0 && n_receiving_more < review->claims->len))
        return NULL;
    gather_amounts(review);
    return clew_review_check_agreement(review, CLEW_SUBJECT_SIZE);
}

static ClewDraft *check_equal(const ClewReview *review, gboolean ignores_empty) {
    guint n_kept = 0;
    for (guint i = 0; i < review->claims->len; i++)
        if (!ignores_empty || clew_review_claim(review, i)->value > 0)
            g_array_index(review->claims, ClewClaim, n_kept++) = *clew_review_claim(review, i);
    g_array_set_size(review->claims, n_kept);
    ClewDraft *draft = clew_review_check_agreement(review, CLEW_SUBJECT_SIZE);
    return draft ? draft : check_types(review);
}

/* Whether every member that gives a size has a row. Beside the root of an inter-communicator's
 * collective ranks have none, so there it takes a run that came to its end. */
static gboolean has_all_rows(const ClewReview *review) {
    const ClewHistory *history = review->history;
    ClewEvent first = clew_ids_get(review->rows, 0);
    const GArray *members = clew_membership_members(review->context->membership, first);
    if (!clew_history_attributes(history, first) || clew_may_reach_strangers(history, first))
        return FALSE;
    if (review->rows->len == members->len)
        return TRUE;
    if (!clew_history_has_trait(history, first, CLEW_TRAIT_INTER) ||
        history->open_requests->len > 0)
        return FALSE;
    for (guint i = 0; i < members->len; i++)
        if (clew_rank_state(history, clew_ids_get(members, i)) != CLEW_RANK_FINISHED)
            return FALSE;
    return TRUE;
}

/* Other tools count the bytes of a scan or a neighbourhood in ways of their own. */
static SizeRule size_rule_of(const ClewReview *review) {
    const ClewAttributes *attributes =
        clew_history_attributes(review->history, clew_ids_get(review->rows, 0));
    if (!attributes &&
        (g_str_has_suffix(review->op, "scan") || g_str_has_prefix(review->op, "neighbor_")))
        return NO_RULE;
    gboolean is_inter = attributes && attributes->traits & CLEW_TRAIT_INTER;
    for (gsize i = 0; i < G_N_ELEMENTS(size_rules); i++)
        if (g_str_equal(review->op, size_rules[i].op))
            return is_inter ? size_rules[i].between_groups : size_rules[i].within_group;
    return NO_RULE;
}

ClewDraft *clew_review_check_data(const ClewReview *review) {
    SizeRule rule = size_rule_of(review);
    clew_review_gather(review, CLEW_SUBJECT_REDUCTION);
    ClewDraft *draft = clew_review_check_agreement(review, CLEW_SUBJECT_REDUCTION);
    if (draft || rule == NO_RULE)
        return draft;
    if (rule == EQUAL_CROSSWISE)
        return check_crosswise(review, has_all_rows(review));
    gather_amounts(review);
    if (rule == ALL_EQUAL || rule == EQUAL_OR_EMPTY)
        return check_equal(review, rule == EQUAL_OR_EMPTY);
    if (!has_all_rows(review))
        return NULL;
    if (rule == EQUAL_SUMS)
        return check_sums(review);
    return rule == EACH_GETS_ALL ? check_each_gets_all(review)
                                 : check_each_gets_other_group(review);
}
