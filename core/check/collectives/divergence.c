/* Traces an error in a collective back to where its ranks fell out of step.
 *
 * MPI pairs collectives by their order alone. So a rank that makes one too many may pair it with
 * another of the same kind, and the run goes wrong only much later. The stacks show it: from there
 * on, that rank's calls fit the others' only if the extra one is left out. Correct programs also
 * meet from different lines, so this never makes a finding, and only adds to one. */
#include "check/context.h"

enum { LONGEST_DETOUR = 64, MOST_TRIALS = 32 };

typedef struct {
    ClewCheckContext *context;
    ClewQuark comm;
    GHashTable *lawful; /* pairs of locations that meet without anyone's falling out of step */
} Search;

static gboolean is_on_comm(const Search *search, ClewEvent row) {
    return clew_history_quark(search->context->history, CLEW_FIELD_COMM, row) == search->comm;
}

static void extend(const Search *search, GArray *course, ClewEvent row) {
    if (clew_membership_instance_of(search->context->membership, row) != CLEW_NONE &&
        is_on_comm(search, row))
        clew_ids_add(course, clew_history_location(search->context->history, row));
}

/* The locations of one rank's collectives on the communicator, from one of them on. */
static GArray *follow(const Search *search, ClewEvent start) {
    const ClewHistory *history = search->context->history;
    guint32 pid = clew_history_pid(history, start);
    GArray *course = clew_ids_new();
    for (ClewEvent event = start; event < history->first[pid + 1]; event++)
        extend(search, course, event);
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (pending[i] >= MAX(start, history->n_events))
            extend(search, course, pending[i]);
    return course;
}

static gpointer pair_of(ClewQuark one, ClewQuark other) {
    return GSIZE_TO_POINTER((gsize)MIN(one, other) << 32 | MAX(one, other));
}

static gboolean fit(const Search *search, ClewQuark one, ClewQuark other) {
    return one == other || g_hash_table_contains(search->lawful, pair_of(one, other));
}

/* How many calls do not fit, if `ahead` may skip calls from the locations of its first few. */
static guint count_misfits(const Search *search, const GArray *ahead, const GArray *behind,
                           guint n_skippable) {
    g_autoptr(GArray) skippable = g_array_append_vals(clew_ids_new(), ahead->data, n_skippable);
    guint n_misfits = 0;
    for (guint i = 0, j = 0; i < ahead->len && j < behind->len; i++) {
        gboolean fits = fit(search, clew_ids_get(ahead, i), clew_ids_get(behind, j));
        if (!fits && clew_ids_contain(skippable, clew_ids_get(ahead, i)))
            continue;
        n_misfits += !fits;
        j++;
    }
    return n_misfits;
}

/* How many more calls fit if those with which `ahead` begins count as extra. */
static guint weigh_detour(const Search *search, const GArray *ahead, const GArray *behind) {
    for (guint n = 1; n < MIN(ahead->len, LONGEST_DETOUR); n++) {
        if (clew_ids_get(ahead, n) != clew_ids_get(behind, 0))
            continue;
        guint as_paired = count_misfits(search, ahead, behind, 0);
        guint as_shifted = count_misfits(search, ahead, behind, n);
        return as_paired - MIN(as_shifted, as_paired);
    }
    return 0;
}

static const char *name_ranks(const Search *search, const GArray *rows, ClewEvent model, guint *n) {
    const ClewHistory *history = search->context->history;
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < rows->len; i++)
        if (clew_history_location(history, clew_ids_get(rows, i)) ==
            clew_history_location(history, model))
            clew_ids_add(ranks, clew_history_pid(history, clew_ids_get(rows, i)));
    *n = ranks->len;
    return clew_words_ranks(&search->context->words, ranks);
}

/* Either side may be wrong: one for making the call, or the other for leaving it out. */
static void say_divergence(const Search *search, ClewDraft *draft, const GArray *rows,
                           ClewEvent extra, ClewEvent usual) {
    ClewWords *words = draft->words;
    guint n_ahead;
    guint n_behind;
    const char *ahead = name_ranks(search, rows, extra, &n_ahead);
    const char *behind = name_ranks(search, rows, usual, &n_behind);
    gboolean blames_extra =
        n_ahead < n_behind || (n_ahead == n_behind && clew_is_rarer(search->context, extra, usual));
    const char *when = clew_ids_contain(draft->finding->events, extra) ? "there" : "before that";
    clew_draft_add_event(draft, usual, CLEW_WITNESS);
    clew_draft_set_cause(draft, clew_history_pid(words->history, blames_extra ? extra : usual),
                         extra);
    if (blames_extra)
        clew_draft_say(draft, "%s, %s fell out of step, with a call that %s did not make: %s", when,
                       ahead, behind, clew_words_call(words, extra));
    else
        clew_draft_say(draft, "%s, %s fell out of step, by leaving out a call that %s made: %s",
                       when, behind, ahead, clew_words_call(words, extra));
    clew_draft_say(draft, "MPI paired it with %s", clew_words_call(words, usual));
}

/* Returns whether these two members of one collective are where the ranks fell out of step. */
static gboolean try_pair(const Search *search, ClewDraft *draft, const GArray *rows, ClewEvent one,
                         ClewEvent other) {
    g_autoptr(GArray) first = follow(search, one);
    g_autoptr(GArray) second = follow(search, other);
    guint first_gain = weigh_detour(search, first, second);
    guint second_gain = weigh_detour(search, second, first);
    /* In a loop of two calls, one too many on one side looks like one too few on the other. */
    if (first_gain == second_gain && first_gain > 0)
        first_gain += clew_is_rarer(search->context, one, other) ? 1 : 0;
    if (first_gain > second_gain)
        say_divergence(search, draft, rows, one, other);
    else if (second_gain > 0)
        say_divergence(search, draft, rows, other, one);
    return first_gain > 0 || second_gain > 0;
}

static void trace_back(const Search *search, ClewDraft *draft) {
    const ClewHistory *history = search->context->history;
    const ClewMembership *membership = search->context->membership;
    g_autoptr(GArray) rows = clew_ids_new();
    for (guint32 instance = 0; instance < clew_membership_count_instances(membership); instance++) {
        clew_membership_list_present(membership, instance, rows);
        if (rows->len < 2 || !is_on_comm(search, clew_ids_get(rows, 0)))
            continue;
        ClewQuark first = clew_history_location(history, clew_ids_get(rows, 0));
        for (guint i = 1; i < rows->len; i++) {
            ClewQuark other = clew_history_location(history, clew_ids_get(rows, i));
            if (fit(search, first, other))
                continue;
            if (g_hash_table_size(search->lawful) == MOST_TRIALS ||
                try_pair(search, draft, rows, clew_ids_get(rows, 0), clew_ids_get(rows, i)))
                return;
            g_hash_table_add(search->lawful, pair_of(first, other));
        }
    }
}

/* A library may do part of a collective with messages, as mpi4py does. */
static gboolean is_in_collective(const ClewCheckContext *context, ClewEvent row) {
    const GArray *sites = context->history->calls.sites;
    ClewQuark location = clew_history_location(context->history, row);
    for (guint i = 0; i < sites->len; i++) {
        const ClewCallSite *from = &g_array_index(sites, ClewCallSite, i);
        if (from->location == location && clew_function_of_call(from->call)->op)
            return TRUE;
    }
    return clew_membership_instance_of(context->membership, row) != CLEW_NONE;
}

/* The communicator of the first collective that a finding blames or cites, or 0. */
static ClewQuark find_comm(const ClewCheckContext *context, const ClewDraft *draft) {
    const GArray *events = draft->finding->events;
    ClewDiagnosticKind kind = draft->finding->kind;
    if (draft->has_cause ||
        (kind != CLEW_FINDING_DEADLOCK && kind != CLEW_FINDING_COLLECTIVE_MISMATCH &&
         kind != CLEW_FINDING_TYPE_MISMATCH))
        return 0;
    for (guint i = 0; i < MIN(events->len, MOST_TRIALS); i++) {
        ClewEvent row = clew_ids_get(events, i);
        if (clew_draft_blame(draft, clew_history_pid(context->history, row)) != CLEW_VICTIM &&
            is_in_collective(context, row))
            return clew_history_quark(context->history, CLEW_FIELD_COMM, row);
    }
    return 0;
}

void clew_check_divergence(ClewCheckContext *context) {
    const GPtrArray *drafts = clew_drafts_list(context->drafts);
    g_autoptr(GArray) searched = clew_ids_new();
    for (guint i = 0; context->history->stacks->frames->len > 1 && i < drafts->len; i++) {
        ClewQuark comm = find_comm(context, drafts->pdata[i]);
        if (!comm || clew_ids_contain(searched, comm))
            continue;
        g_autoptr(GHashTable) lawful = g_hash_table_new(NULL, NULL);
        clew_ids_add(searched, comm);
        trace_back(&(Search){context, comm, lawful}, drafts->pdata[i]);
    }
}
