/* Whether the members of a collective agree on their data: its reduction, sizes and types. */
#include "check/collectives/review.h"

/* Whether some member's amount is unknown, so that the sum is only a lower bound. */
typedef struct {
    gboolean sent;
    gboolean received;
} Unknowns;

/* Gathers what `group` sends and the other group receives; for CLEW_NONE, what all do.
 * Other tools count a root's bytes over all its peers. */
static Unknowns gather_amounts(const ClewReview *review, guint32 group) {
    const ClewHistory *history = review->history;
    Unknowns unknowns = {0};
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        guint32 pid = clew_history_pid(history, row);
        if (clew_review_stands_by(review, pid))
            continue;
        const ClewAttributes *attributes = clew_history_attributes(history, row);
        gboolean is_root = clew_history_type(history, row) == CLEW_MULTICAST || pid == review->root;
        ClewClaim sent = {row, clew_history_integer(history, CLEW_FIELD_BYTES, row)};
        ClewClaim received = {row, -1, .receives = TRUE};
        if (attributes) {
            sent.value = attributes->traits & CLEW_TRAIT_ONLY_RECEIVES ? -1 : sent.value;
            sent.signature = attributes->signature;
            received.value = attributes->received_bytes;
            received.signature = attributes->received_signature;
        } else if (is_root || clew_history_type(history, row) == CLEW_READ) {
            received.value = is_root ? -1 : sent.value;
            sent.value = -1;
        }
        gboolean in_group = clew_review_group(review, pid) == group;
        if ((group == CLEW_NONE || in_group) &&
            (is_root || review->function->flow != CLEW_FLOW_FROM_ROOT || !attributes)) {
            clew_review_add_claim(review, sent);
            unknowns.sent |= sent.value < 0;
        }
        if ((group == CLEW_NONE || !in_group) &&
            (is_root || review->function->flow != CLEW_FLOW_TO_ROOT)) {
            clew_review_add_claim(review, received);
            unknowns.received |= received.value < 0;
        }
    }
    return unknowns;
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
static ClewDraft *compare_sums(const ClewReview *review, Unknowns unknowns, guint64 expected,
                               ClewEvent suspect) {
    ClewWords *words = &review->context->words;
    guint64 sent = sum_of(review, FALSE);
    if (sent == expected || (sent < expected ? unknowns.sent : unknowns.received))
        return NULL;
    ClewEvent row = suspect == CLEW_NONE ? clew_ids_get(review->rows, 0) : suspect;
    ClewDraft *draft = clew_review_open_draft(review, CLEW_SUBJECT_SUM, row, row);
    clew_draft_add_event(draft, row, CLEW_CULPRIT);
    clew_review_add_rows(review, draft, suspect == CLEW_NONE ? CLEW_CULPRIT : CLEW_WITNESS);
    if (clew_draft_is_new(draft))
        clew_draft_say(
            draft,
            "the members of %s%s disagree on its size: they send %s%s in all, but expect %s%s",
            clew_words_call(words, row), clew_words_on(words, row),
            unknowns.sent ? "at least " : "", clew_words_count(words, sent, "byte"),
            unknowns.received ? "at least " : "", clew_words_count(words, expected, "byte"));
    return draft;
}

/* The root has the counts of all. */
static ClewDraft *check_sums(const ClewReview *review, Unknowns unknowns) {
    ClewEvent suspect = CLEW_NONE;
    for (guint i = 0; i < review->rows->len; i++)
        if (clew_history_pid(review->history, clew_ids_get(review->rows, i)) == review->root)
            suspect = clew_ids_get(review->rows, i);
    return compare_sums(review, unknowns, sum_of(review, TRUE), suspect);
}

static ClewDraft *check_each_gets_all(const ClewReview *review, Unknowns unknowns) {
    guint64 sent = sum_of(review, FALSE);
    for (guint i = 0; i < review->claims->len; i++) {
        const ClewClaim *claim = clew_review_claim(review, i);
        guint64 expected = (guint64)claim->value;
        if (claim->receives && (unknowns.sent ? expected < sent : expected != sent))
            return compare_sums(review, (Unknowns){unknowns.sent}, expected, claim->row);
    }
    return NULL;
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

/* Whether every member that gives a size has a row that says it. */
static gboolean has_all_rows(const ClewReview *review) {
    const ClewHistory *history = review->history;
    ClewEvent first = clew_ids_get(review->rows, 0);
    if (!clew_history_attributes(history, first) ||
        clew_may_reach_strangers(review->context, first))
        return FALSE;
    const GArray *members = clew_membership_members(review->context->membership, first);
    guint n_needed = 0;
    guint n_present = 0;
    for (guint i = 0; i < members->len; i++)
        n_needed += !clew_review_stands_by(review, clew_ids_get(members, i));
    for (guint i = 0; i < review->rows->len; i++)
        n_present += !clew_review_stands_by(
            review, clew_history_pid(history, clew_ids_get(review->rows, i)));
    return n_present == n_needed;
}

/* Other tools count the bytes of a scan or a neighbourhood in ways of their own. */
static ClewSizeRule size_rule_of(const ClewReview *review) {
    const ClewFunction *function = review->function;
    if (!clew_history_attributes(review->history, clew_ids_get(review->rows, 0)) &&
        (function->flow == CLEW_FLOW_UPWARD || function->flow == CLEW_FLOW_NEIGHBOURS))
        return CLEW_SIZES_FREE;
    return clew_comm_is_inter(review->comm) ? function->sizes_between_groups : function->sizes;
}

static ClewDraft *check_sizes(const ClewReview *review, ClewSizeRule rule, guint32 group) {
    Unknowns unknowns = gather_amounts(review, group);
    switch (rule) {
    case CLEW_SIZES_EQUAL_SUMS:
        return has_all_rows(review) ? check_sums(review, unknowns) : NULL;
    case CLEW_SIZES_EACH_GETS_ALL:
    case CLEW_SIZES_EACH_GETS_OTHER_GROUP:
        return has_all_rows(review) ? check_each_gets_all(review, unknowns) : NULL;
    default:
        return check_equal(review, rule == CLEW_SIZES_EQUAL_OR_EMPTY);
    }
}

/* Between two groups, the rule holds for each direction by itself. */
static ClewDraft *check_rule(const ClewReview *review, ClewSizeRule rule) {
    if (rule == CLEW_SIZES_FREE)
        return NULL;
    if (!clew_comm_is_inter(review->comm))
        return check_sizes(review, rule, CLEW_NONE);
    ClewDraft *draft = check_sizes(review, rule, 0);
    return draft ? draft : check_sizes(review, rule, 1);
}

static gboolean is_op(const ClewReview *review, ClewFunctionId id) {
    return review->function == &clew_functions[id];
}

/* Each group scatters a vector that the other has reduced, so both are of one length. */
static ClewDraft *check_vectors(const ClewReview *review) {
    const ClewComm *comm = review->comm;
    const guint32 sizes[] = {comm->n_first_group, comm->members->len - comm->n_first_group};
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        const ClewAttributes *attributes = clew_history_attributes(review->history, row);
        guint32 group = clew_review_group(review, clew_history_pid(review->history, row));
        gint64 bytes = clew_history_integer(review->history, CLEW_FIELD_BYTES, row);
        if (attributes && group != CLEW_NONE && !comm->has_strangers &&
            !__builtin_mul_overflow(
                bytes, is_op(review, CLEW_MPI_Reduce_scatter_block) ? sizes[group] : 1, &bytes))
            clew_review_add_claim(review, (ClewClaim){row, bytes, attributes->signature});
    }
    return check_equal(review, FALSE);
}

/* Even parts are first held to one size, by a vote. Totals serve where the parts are not known. */
static ClewDraft *check_amounts(const ClewReview *review) {
    ClewSizeRule rule = size_rule_of(review);
    gboolean is_even = rule >= CLEW_SIZES_EQUAL && rule <= CLEW_SIZES_EQUAL_CROSSWISE;
    ClewDraft *draft = is_even ? check_rule(review, rule) : NULL;
    if (draft || (is_even && review->function->flow != CLEW_FLOW_NEIGHBOURS) ||
        review->function->synchrony == CLEW_SYNCS_ALWAYS)
        return draft;
    clew_review_list_calls(review);
    draft = clew_review_check_pairs(review);
    if (draft || is_even)
        return draft;
    gboolean scatters_vectors =
        is_op(review, CLEW_MPI_Reduce_scatter) || is_op(review, CLEW_MPI_Reduce_scatter_block);
    return scatters_vectors && clew_comm_is_inter(review->comm) ? check_vectors(review)
                                                                : check_rule(review, rule);
}

ClewDraft *clew_review_check_data(const ClewReview *review) {
    ClewDraft *draft = NULL;
    if (g_hash_table_size(review->ill_prepared) > 0 &&
        clew_is_persistent(review->history, clew_ids_get(review->rows, 0)))
        draft = g_hash_table_lookup(review->ill_prepared, clew_review_preparation_key(review));
    if (draft)
        return draft;
    clew_review_gather(review, CLEW_SUBJECT_REDUCTION);
    draft = clew_review_check_agreement(review, CLEW_SUBJECT_REDUCTION);
    return draft ? draft : check_amounts(review);
}
