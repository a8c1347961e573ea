/* Whether each member of a collective expects from each other what that one sends to it.
 *
 * Pairs may number ranks squared. They are only gone through where the lists do not balance, once
 * for each set of lists, and within a ration. */
#include "base/containers/hash.h"
#include "check/collectives/part-lists.h"
#include "check/collectives/review.h"

#include <stdlib.h>

enum { STEPS_A_VALUE = 4, SPARE_STEPS = 40000000 };

struct ClewPairs {
    ClewPartLists *lists;
    GHashTable *verdicts; /* Verdict, by a hash of the lists' numbers */
    gint64 budget;
};

/* Its ends are indexes into the review's calls: the sender's, then the receiver's. */
typedef struct {
    guint32 ends[2];
    gint64 bytes[2];
    ClewQuark types[2]; /* these two where the sizes agree */
    guint32 signatures[2];
    guint32 edge;
} Fault;

typedef struct {
    guint64 n_faults;
    Fault fault; /* one of the culprit's */
    guint32 culprit;
} Verdict;

typedef struct {
    gboolean has_list;
    guint32 index; /* into the review's calls */
    guint32 first_run;
    guint32 n_runs;
    guint64 n_faults;
    Fault fault;
} Member;

typedef struct {
    const ClewReview *review;
    Member *members; /* by position */
    guint32 n_members;
    GArray *runs;
    guint64 n_faults;
    const Member *first_ends[2]; /* of the first fault */
} Comparison;

ClewPairs *clew_pairs_new(const ClewHistory *history) {
    ClewPairs pairs = {clew_part_lists_new(history),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       STEPS_A_VALUE * (gint64)history->annotations.values->len + SPARE_STEPS};
    return g_memdup2(&pairs, sizeof pairs);
}

void clew_pairs_free(ClewPairs *pairs) {
    clew_part_lists_free(pairs->lists);
    g_hash_table_unref(pairs->verdicts);
    g_free(pairs);
}

/* Runs that overlap are equal. */
static int compare_runs(gconstpointer a, gconstpointer b) {
    const ClewPartRun *left = a;
    const ClewPartRun *right = b;
    return left->way != right->way ? CLEW_COMPARE(left->way, right->way)
                                   : (left->first >= right->end) - (left->end <= right->first);
}

static ClewPartRun *runs_of(const Comparison *comparison, const Member *member) {
    return &g_array_index(comparison->runs, ClewPartRun, member->first_run);
}

static void read_members(Comparison *comparison) {
    const ClewReview *review = comparison->review;
    const ClewPartLists *lists = review->pairs->lists;
    for (guint32 i = 0; i < review->calls->len; i++) {
        guint32 list = clew_part_lists_find(lists, clew_review_call(review, i)->call);
        guint32 first = comparison->runs->len;
        guint32 position = list == CLEW_NONE
                               ? CLEW_NONE
                               : clew_part_lists_read(lists, list, review->comm, comparison->runs);
        if (position == CLEW_NONE)
            continue;
        Member *member = &comparison->members[position];
        *member = (Member){TRUE, i, first, comparison->runs->len - first};
        qsort(runs_of(comparison, member), member->n_runs, sizeof(ClewPartRun), compare_runs);
    }
    review->pairs->budget -= comparison->runs->len + comparison->n_members;
}

static void add_fault(Comparison *comparison, Member *sender, Member *receiver, Fault fault) {
    fault.ends[0] = sender->index;
    fault.ends[1] = receiver->index;
    if (receiver->n_faults++ == 0)
        receiver->fault = fault;
    if (sender != receiver && sender->n_faults++ == 0)
        sender->fault = fault;
    if (comparison->n_faults++ > 0)
        return;
    comparison->first_ends[0] = sender;
    comparison->first_ends[1] = receiver;
}

/* A part that both ends have is compared from the sender's. */
static void compare_part(Comparison *comparison, guint32 position, const ClewPartRun *run,
                         Member *peer) {
    Member *own = &comparison->members[position];
    const ClewPartRun *other =
        bsearch(&(ClewPartRun){run->way ^ 1, position, position + 1}, runs_of(comparison, peer),
                peer->n_runs, sizeof *run, compare_runs);
    Fault fault = {.edge = run->way / 2};
    if (clew_part_is_received(run)) {
        fault.bytes[1] = run->bytes;
        if (!other)
            add_fault(comparison, peer, own, fault);
        return;
    }
    fault.bytes[0] = run->bytes;
    fault.bytes[1] = other ? other->bytes : 0;
    if (other && other->bytes == run->bytes) {
        ClewSignatureClash clash = clew_signatures_compare(comparison->review->history->signatures,
                                                           run->signature, other->signature);
        if (clash.offset >= (guint64)run->bytes)
            return;
        fault.types[0] = clash.types[0];
        fault.types[1] = clash.types[1];
        fault.signatures[0] = run->signature;
        fault.signatures[1] = other->signature;
    }
    add_fault(comparison, own, peer, fault);
}

static void compare_member(Comparison *comparison, guint32 position) {
    const Member *member = &comparison->members[position];
    gint64 *budget = &comparison->review->pairs->budget;
    for (guint32 i = 0; i<member->n_runs && * budget> 0; i++) {
        const ClewPartRun *run = runs_of(comparison, member) + i;
        *budget -= run->end - run->first;
        for (guint32 peer = run->first; peer < run->end; peer++)
            if (comparison->members[peer].has_list)
                compare_part(comparison, position, run, &comparison->members[peer]);
    }
}

/* How many parts of the collective are like one end's. */
static guint64 count_alike(const Comparison *comparison, const Fault *fault, int end) {
    guint64 n = 0;
    for (guint i = 0; i < comparison->runs->len; i++) {
        const ClewPartRun *run = &g_array_index(comparison->runs, ClewPartRun, i);
        if (fault->types[end] ? run->signature == fault->signatures[end]
                              : run->bytes == fault->bytes[end])
            n += run->end - run->first;
    }
    return n;
}

/* The member with the most faults. Failing that, a sender whose part is the rarer, or its receiver.
 */
static const Member *find_culprit(const Comparison *comparison) {
    const Fault *first = &comparison->first_ends[1]->fault;
    gboolean blames_sender = first->bytes[0] > 0 &&
                             count_alike(comparison, first, 0) < count_alike(comparison, first, 1);
    const Member *culprit = comparison->first_ends[blames_sender ? 0 : 1];
    for (guint32 position = 0; position < comparison->n_members; position++)
        if (comparison->members[position].n_faults > culprit->n_faults)
            culprit = &comparison->members[position];
    return culprit;
}

static Verdict compare_lists(const ClewReview *review) {
    guint32 n_members = review->comm ? review->comm->members->len : 1;
    g_autofree Member *members = g_new0(Member, n_members);
    g_autoptr(GArray) runs = g_array_sized_new(FALSE, FALSE, sizeof(ClewPartRun), 1);
    Comparison comparison = {review, members, n_members, runs};
    read_members(&comparison);
    for (guint32 position = 0; position < n_members; position++)
        compare_member(&comparison, position);
    const Member *culprit = comparison.n_faults ? find_culprit(&comparison) : NULL;
    return culprit ? (Verdict){comparison.n_faults, culprit->fault, culprit->index} : (Verdict){0};
}

static const char *describe_amount(ClewWords *words, const Fault *fault, int end) {
    const char *bytes = clew_words_count(words, (guint64)fault->bytes[end], "byte");
    return fault->types[end]
               ? clew_words_format(words, "%s with %s", bytes, clew_quark_text(fault->types[end]))
               : bytes;
}

static void say_part(const ClewReview *review, ClewDraft *draft, const Fault *fault) {
    const ClewMemberCall *sender = clew_review_call(review, fault->ends[0]);
    const ClewMemberCall *receiver = clew_review_call(review, fault->ends[1]);
    clew_draft_say(draft, "the members of one %s%s disagree on a part's %s", review->op,
                   clew_review_name_object(review), fault->types[0] ? "type" : "size");
    clew_draft_say(draft, "rank %u has %s for rank %u in %s", sender->pid,
                   describe_amount(draft->words, fault, 0), receiver->pid,
                   clew_review_name_call(review, sender));
    clew_draft_say(draft, "rank %u expects %s from rank %u in %s", receiver->pid,
                   describe_amount(draft->words, fault, 1), sender->pid,
                   clew_review_name_call(review, receiver));
}

static void say_edge(const ClewReview *review, ClewDraft *draft, const Fault *fault) {
    static const char *const roles[] = {"destination", "source"};
    int end = fault->bytes[0] == 0;
    const ClewMemberCall *lister = clew_review_call(review, fault->ends[end]);
    const ClewMemberCall *other = clew_review_call(review, fault->ends[1 - end]);
    clew_draft_say(draft, "the members of one %s%s disagree on an edge", review->op,
                   clew_review_name_object(review));
    clew_draft_say(draft, "rank %u has rank %u as a %s in %s", lister->pid, other->pid, roles[end],
                   clew_review_name_call(review, lister));
    clew_draft_say(draft, "rank %u does not have rank %u as a %s%s in %s", other->pid, lister->pid,
                   roles[1 - end], fault->edge ? " as often" : "",
                   clew_review_name_call(review, other));
}

static ClewDraft *report(const ClewReview *review, const Verdict *verdict) {
    const Fault *fault = &verdict->fault;
    const ClewMemberCall *culprit = clew_review_call(review, verdict->culprit);
    const ClewMemberCall *partner =
        clew_review_call(review, fault->ends[fault->ends[0] == verdict->culprit]);
    ClewDraft *draft = clew_review_open_for_calls(review, CLEW_SUBJECT_PART, culprit, partner);
    clew_review_add_call(review, draft, culprit, CLEW_CULPRIT);
    clew_review_add_call(review, draft, partner, CLEW_WITNESS);
    for (guint i = 0; i < review->calls->len; i++)
        if (i != fault->ends[0] && i != fault->ends[1])
            clew_review_add_call(review, draft, clew_review_call(review, i), CLEW_WITNESS);
    if (!clew_draft_is_new(draft))
        return draft;
    (review->function->role == CLEW_CALL_CREATION ? say_edge : say_part)(review, draft, fault);
    if (verdict->n_faults > 1)
        clew_draft_say(draft, "the same goes for %s",
                       clew_words_count(draft->words, verdict->n_faults - 1, "other pair"));
    return draft;
}

ClewDraft *clew_review_check_pairs(const ClewReview *review) {
    ClewPairs *pairs = review->pairs;
    guint64 balance = 0;
    guint64 key = 0;
    if (review->comm && review->comm->has_strangers)
        return NULL;
    for (guint i = 0; i < review->calls->len; i++) {
        guint32 list = clew_part_lists_find(pairs->lists, clew_review_call(review, i)->call);
        if (list != CLEW_NONE)
            balance += clew_part_lists_balance(pairs->lists, list, review->comm);
        key = clew_hash_mix(key, list);
    }
    if (balance == 0)
        return NULL;
    Verdict *verdict = g_hash_table_lookup(pairs->verdicts, GSIZE_TO_POINTER(key));
    if (!verdict && pairs->budget > 0) {
        verdict = g_new(Verdict, 1);
        *verdict = compare_lists(review);
        g_hash_table_insert(pairs->verdicts, GSIZE_TO_POINTER(key), verdict);
    }
    return verdict && verdict->n_faults > 0 ? report(review, verdict) : NULL;
}
