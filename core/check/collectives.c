/* Whether the members of each collective agree on what it is. The minority gets the blame. */
#include "check/inquiry.h"

typedef enum { OPERATION, ROOT, REDUCTION, SIZE, SUM, TYPE, ABSENCE } Subject;

/* What one member says. A member has one for each amount that it gives. */
typedef struct {
    ClewEvent row;
    gint64 value;
    guint32 signature;
    gboolean receives;
} Claim;

typedef struct {
    ClewInquiry *inquiry;
    const ClewHistory *history;
    GArray *rows;
    GArray *claims;
    const char *op;
    GHashTable
        *derailed; /* by members: the ClewDraft after which their collectives are out of step */
} Review;

static const char *const even_ops[] = {
    "bcast",  "scatter",   "gather", "allgather", "alltoall",
    "reduce", "allreduce", "scan",   "exscan",    "reduce_scatter_block",
    NULL};
static const char *const uneven_ops[] = {"scatterv", "gatherv", "alltoallv", "alltoallw", NULL};

static const Claim *claim_at(const Review *review, guint index) {
    return &g_array_index(review->claims, Claim, index);
}

static void add_claim(const Review *review, Claim claim) {
    if (claim.value >= 0)
        g_array_append_val(review->claims, claim);
}

static gint64 value_of(const ClewHistory *history, ClewEvent row, Subject subject) {
    const ClewManner *manner = clew_history_manner(history, row);
    if (subject == ROOT)
        return clew_history_code(history, CLEW_FIELD_PEER, row);
    if (subject == REDUCTION)
        return manner && manner->reduction ? (gint64)manner->reduction : -1;
    GQuark op = clew_history_quark(history, CLEW_FIELD_OP, row);
    return op ? 2 * (gint64)op + clew_history_has_trait(history, row, CLEW_TRAIT_IMMEDIATE) : -1;
}

static void gather_claims(const Review *review, Subject subject) {
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        add_claim(review, (Claim){row, value_of(review->history, row, subject)});
    }
}

/* Other tools count a root's bytes over all its peers. */
static void gather_amounts(const Review *review) {
    const ClewHistory *history = review->history;
    g_array_set_size(review->claims, 0);
    for (guint i = 0; i < review->rows->len; i++) {
        ClewEvent row = clew_ids_get(review->rows, i);
        const ClewManner *manner = clew_history_manner(history, row);
        ClewValue bytes = clew_history_get(history, CLEW_FIELD_BYTES, row);
        gboolean is_root = clew_history_type(history, row) == CLEW_MULTICAST ||
                           value_of(history, row, ROOT) == clew_history_pid(history, row);
        if (bytes.kind == CLEW_INT &&
            (manner ? !(manner->traits & CLEW_TRAIT_ONLY_RECEIVES) : !is_root))
            add_claim(review, (Claim){row, bytes.integer, manner ? manner->signature : 0,
                                      clew_history_type(history, row) == CLEW_READ});
        if (manner)
            add_claim(review,
                      (Claim){row, manner->received_bytes, manner->received_signature, TRUE});
    }
}

/* One with the majority's value if there is a majority; the earliest wins a tie. NULL if all agree.
 */
static const Claim *find_norm(const Review *review) {
    const Claim *leader = NULL;
    guint lead = 0;
    guint n_like_first = 0;
    for (guint i = 0; i < review->claims->len; i++) {
        const Claim *claim = claim_at(review, i);
        leader = lead == 0 ? claim : leader;
        lead = claim->value == leader->value ? lead + 1 : lead - 1;
        n_like_first += claim->value == claim_at(review, 0)->value;
    }
    if (n_like_first == review->claims->len)
        return NULL;
    return 2 * n_like_first >= review->claims->len ? claim_at(review, 0) : leader;
}

static const char *describe_claim(const Review *review, const Claim *claim, Subject subject) {
    ClewWords *words = &review->inquiry->words;
    const char *call = clew_words_call(words, claim->row);
    const char *name = clew_reduction_name((guint32)claim->value);
    switch (subject) {
    case OPERATION:
        return clew_words_format(words, "%s%s in %s", claim->value % 2 ? "non-blocking " : "",
                                 g_quark_to_string((GQuark)(claim->value / 2)), call);
    case ROOT:
        return clew_words_format(words, "root %" G_GINT64_FORMAT " in %s", claim->value, call);
    case REDUCTION:
        return clew_words_format(words, "%s in %s", name ? name : "an unknown operation", call);
    default:
        return clew_words_format(words, "%s to %s in %s",
                                 clew_words_count(words, (guint64)claim->value, "byte"),
                                 claim->receives ? "receive" : "send", call);
    }
}

static const char *ranks_claiming(const Review *review, const Claim *model) {
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < review->claims->len; i++) {
        const Claim *claim = claim_at(review, i);
        if (claim->value == model->value && claim->receives == model->receives)
            clew_ids_add(ranks, clew_history_pid(review->history, claim->row));
    }
    return clew_words_ranks(&review->inquiry->words, ranks);
}

static ClewDraft *open_draft(const Review *review, Subject subject, ClewEvent a, ClewEvent b) {
    ClewLikeness likeness = {subject == TYPE ? CLEW_FINDING_TYPE_MISMATCH
                                             : CLEW_FINDING_COLLECTIVE_MISMATCH,
                             {clew_history_quark(review->history, CLEW_FIELD_SITE, a),
                              clew_history_quark(review->history, CLEW_FIELD_SITE, b), subject}};
    return clew_drafts_open(review->inquiry->drafts, likeness);
}

static void add_rows(const Review *review, ClewDraft *draft, ClewBlame blame) {
    for (guint i = 0; i < review->rows->len; i++)
        clew_draft_add_event(draft, clew_ids_get(review->rows, i), blame);
}

static ClewDraft *check_agreement(const Review *review, Subject subject) {
    static const char *const nouns[] = {"operation", "root", "reduction", "size"};
    const Claim *norm = find_norm(review);
    if (!norm)
        return NULL;
    const Claim *odd = claim_at(review, 0);
    while (odd->value == norm->value)
        odd++;
    ClewDraft *draft = open_draft(review, subject, odd->row, norm->row);
    for (guint i = 0; i < review->claims->len; i++)
        if (claim_at(review, i)->value != norm->value)
            clew_draft_add_event(draft, claim_at(review, i)->row, CLEW_CULPRIT);
    add_rows(review, draft, CLEW_WITNESS);
    if (!clew_draft_is_new(draft))
        return draft;
    clew_draft_say(draft, "the members of one %s%s disagree on its %s",
                   subject == OPERATION ? "collective" : review->op,
                   clew_words_on(&review->inquiry->words, odd->row), nouns[subject]);
    clew_draft_say(draft, "%s: %s", ranks_claiming(review, odd),
                   describe_claim(review, odd, subject));
    clew_draft_say(draft, "%s: %s", ranks_claiming(review, norm),
                   describe_claim(review, norm, subject));
    return draft;
}

/* The sizes agree, so the claims can now vote on their signatures. */
static ClewDraft *check_types(const Review *review) {
    ClewWords *words = &review->inquiry->words;
    guint64 bytes = review->claims->len ? (guint64)claim_at(review, 0)->value : 0;
    for (guint i = 0; i < review->claims->len; i++)
        g_array_index(review->claims, Claim, i).value = claim_at(review, i)->signature;
    const Claim *norm = find_norm(review);
    ClewDraft *draft = NULL;
    for (guint i = 0; norm && i < review->claims->len; i++) {
        const Claim *odd = claim_at(review, i);
        ClewSignatureClash clash = clew_signatures_compare(review->history->ledger->signatures,
                                                           odd->signature, norm->signature);
        if (clash.offset >= bytes)
            continue;
        draft = draft ? draft : open_draft(review, TYPE, odd->row, norm->row);
        clew_draft_add_event(draft, odd->row, CLEW_CULPRIT);
        if (draft->message->len == 0)
            clew_draft_say(draft, "in one %s, %s gave %s in %s, but %s gave %s in %s", review->op,
                           ranks_claiming(review, odd), g_quark_to_string(clash.types[0]),
                           clew_words_call(words, odd->row), ranks_claiming(review, norm),
                           g_quark_to_string(clash.types[1]), clew_words_call(words, norm->row));
    }
    if (draft)
        add_rows(review, draft, CLEW_WITNESS);
    return draft;
}

/* The trace has each rank's total, not its part for each peer. With `each`, every rank is to
 * receive all that is sent. */
static ClewDraft *check_sums(const Review *review, gboolean each) {
    ClewWords *words = &review->inquiry->words;
    guint64 sums[2] = {0};
    for (guint i = 0; i < review->claims->len; i++)
        sums[claim_at(review, i)->receives] += (guint64)claim_at(review, i)->value;
    ClewEvent first = clew_ids_get(review->rows, 0);
    ClewEvent suspect = first;
    gint64 root = value_of(review->history, first, ROOT);
    for (guint i = 0; i < review->claims->len; i++) {
        const Claim *claim = claim_at(review, i);
        if (clew_history_pid(review->history, claim->row) == root)
            suspect = claim->row;
        if (each && claim->receives && (sums[1] = (guint64)claim->value) != sums[0]) {
            suspect = claim->row;
            break;
        }
    }
    if (sums[0] == sums[1])
        return NULL;
    ClewDraft *draft = open_draft(review, SUM, suspect, suspect);
    clew_draft_add_event(draft, suspect, CLEW_CULPRIT);
    add_rows(review, draft, each || root >= 0 ? CLEW_WITNESS : CLEW_CULPRIT);
    if (clew_draft_is_new(draft))
        clew_draft_say(
            draft, "the members of %s%s disagree on its size: they send %s in all, but expect %s",
            clew_words_call(words, suspect), clew_words_on(words, suspect),
            clew_words_count(words, sums[0], "byte"), clew_words_count(words, sums[1], "byte"));
    return draft;
}

static ClewDraft *check_data(const Review *review) {
    ClewEvent first = clew_ids_get(review->rows, 0);
    gboolean is_recorded = clew_history_manner(review->history, first) != NULL;
    gboolean is_full =
        review->rows->len == clew_rosters_members(review->inquiry->rosters, first)->len;
    gboolean each = g_str_equal(review->op, "allgatherv");
    gather_claims(review, REDUCTION);
    ClewDraft *draft = check_agreement(review, REDUCTION);
    if (draft || (!is_recorded && g_str_has_suffix(review->op, "scan")))
        return draft;
    gather_amounts(review);
    if (is_recorded && is_full && (each || g_strv_contains(uneven_ops, review->op)))
        return check_sums(review, each);
    if (!g_strv_contains(even_ops, review->op))
        return NULL;
    draft = check_agreement(review, SIZE);
    return draft ? draft : check_types(review);
}

static ClewDraft *check_absence(const Review *review, guint32 hub) {
    ClewWords *words = &review->inquiry->words;
    g_autoptr(GArray) absent =
        clew_rosters_list_absent(review->inquiry->rosters, hub, review->rows);
    g_autoptr(GArray) finished = clew_ids_new();
    for (guint i = 0; i < absent->len; i++)
        if (clew_stance_of(review->history, clew_ids_get(absent, i)) == CLEW_STANCE_FINISHED)
            clew_ids_add(finished, clew_ids_get(absent, i));
    if (finished->len == 0)
        return NULL;
    ClewEvent first = clew_ids_get(review->rows, 0);
    ClewDraft *draft = open_draft(review, ABSENCE, first, first);
    gboolean are_few = finished->len <= review->rows->len;
    g_autoptr(GArray) present = clew_ids_new();
    for (guint i = 0; i < finished->len; i++)
        clew_draft_add_rank(draft, clew_ids_get(finished, i),
                            are_few ? CLEW_CULPRIT : CLEW_WITNESS);
    for (guint i = 0; i < review->rows->len; i++)
        clew_ids_add(present, clew_history_pid(review->history, clew_ids_get(review->rows, i)));
    add_rows(review, draft, are_few ? CLEW_WITNESS : CLEW_CULPRIT);
    if (clew_draft_is_new(draft))
        clew_draft_say(draft, "%s reached MPI_Finalize without the %s%s that %s entered in %s",
                       clew_words_ranks(words, finished), review->op, clew_words_on(words, first),
                       clew_words_ranks(words, present), clew_words_call(words, first));
    return draft;
}

static ClewExplanation review_hub(Review *review, guint32 hub) {
    ClewEvent first = clew_ids_get(review->rows, 0);
    gpointer members = (gpointer)clew_rosters_members(review->inquiry->rosters, first);
    gboolean is_inter = clew_history_has_trait(review->history, first, CLEW_TRAIT_INTER);
    const char *op = clew_history_text(review->history, CLEW_FIELD_OP, first);
    review->op = op ? op : "collective";
    ClewDraft *draft = g_hash_table_lookup(review->derailed, members);
    for (Subject subject = OPERATION; !draft && subject <= ROOT; subject++) {
        gather_claims(review, subject);
        draft = check_agreement(review, subject);
    }
    draft = draft ? draft : check_absence(review, hub);
    if (!draft)
        return (ClewExplanation){is_inter ? NULL : check_data(review)};
    g_hash_table_insert(review->derailed, members, draft);
    return (ClewExplanation){draft, TRUE};
}

static gboolean has_pending_call(const Review *review) {
    for (guint i = 0; i < review->rows->len; i++)
        if (review->history->flags[clew_ids_get(review->rows, i)] & CLEW_FLAG_PENDING)
            return TRUE;
    return FALSE;
}

void clew_check_collectives(ClewInquiry *inquiry) {
    g_autoptr(GArray) rows = clew_ids_new();
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    g_autoptr(GHashTable) derailed = g_hash_table_new(NULL, NULL);
    Review review = {inquiry, inquiry->history, rows, claims, .derailed = derailed};
    for (guint32 hub = 0;
         hub < clew_rosters_count_hubs(inquiry->rosters) && clew_trusts_order(inquiry->history);
         hub++) {
        clew_rosters_list_present(inquiry->rosters, hub, rows);
        ClewExplanation found = rows->len ? review_hub(&review, hub) : (ClewExplanation){0};
        if (found.draft && has_pending_call(&review))
            g_hash_table_insert(inquiry->explanations, GUINT_TO_POINTER(hub),
                                g_memdup2(&found, sizeof found));
    }
}
