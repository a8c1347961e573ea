/* The outcome of a match as plain sentences, with the events that show it. */
#include "base/text.h"
#include "base/units.h"
#include "history/describe.h"
#include "history/locations.h"
#include "match/matcher.h"
#include "tree/label.h"

static void append_event(GString *out, const ClewHistory *history, ClewEvent row) {
    g_autofree char *label = clew_event_label(history, row);
    g_string_append(out, label);
    clew_describe_site(out, " at ", clew_history_quark(history, CLEW_FIELD_SITE, row));
}

static void append_events(GString *out, guint32 count) {
    g_autofree char *number = clew_quantity_text(count, CLEW_UNIT_NONE);
    g_string_append_printf(out, "%s event%s", number, clew_plural(count));
}

/* Returns the row that shows it, or CLEW_NONE. */
static ClewEvent append_lack(GString *out, const ClewHistory *history,
                             const ClewMismatch *mismatch) {
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, mismatch->pid, &n_pending);
    g_string_append_printf(out, "rank %u %s", mismatch->pid,
                           n_pending ? "is blocked in " : "has no event left");
    if (n_pending == 0)
        return mismatch->previous;
    append_event(out, history, pending[n_pending - 1]);
    return pending[n_pending - 1];
}

static ClewEvent append_obstacle(GString *out, const ClewHistory *history, ClewEvent found) {
    g_string_append_printf(out, "rank %u has ", clew_history_pid(history, found));
    append_event(out, history, found);
    return found;
}

static gboolean expects_event(const ClewMismatch *mismatch) {
    return mismatch->kind == CLEW_MISMATCH_CLASS || mismatch->kind == CLEW_MISMATCH_GUARD ||
           mismatch->kind == CLEW_MISMATCH_NO_EVENT || mismatch->kind == CLEW_MISMATCH_INTERLEAVING;
}

void clew_matcher_blame(ClewMatcher *matcher, const ClewMismatch *mismatch, guint32 pid,
                        const char *reason, guint n_ranks) {
    const ClewHistory *history = matcher->context->history;
    GString *out = g_string_truncate(matcher->cause, 0);
    matcher->obstacle = mismatch->found;
    if (expects_event(mismatch)) {
        matcher->obstacle = mismatch->found == CLEW_NONE
                                ? append_lack(out, history, mismatch)
                                : append_obstacle(out, history, mismatch->found);
        clew_mismatch_append_wanted(g_string_append(out, ", where the pattern expects "), mismatch);
    } else if (reason) {
        g_string_append_printf(out, "on rank %u, %s", pid, reason);
    } else {
        append_obstacle(out, history, mismatch->found);
    }
    if (n_ranks > 1)
        g_string_append_printf(out, "; %u more rank%s alike", n_ranks - 1,
                               n_ranks > 2 ? "s are" : " is");
}

static void append_rank_of(GString *out, const ClewHistory *history, ClewEvent event) {
    g_autofree char *label = clew_event_label(history, event);
    g_string_append_printf(out, "%s on rank %u", label, clew_history_pid(history, event));
}

/* A witness against an order runs from the node that should be later, to the event of the other
 * that came too late. */
static void word_offence(ClewMatch *match) {
    const ClewHistory *history = match->tree->history;
    const ClewOffence *offence = &g_array_index(match->offences, ClewOffence, 0);
    const GArray *path = match->witness;
    g_autofree char *first = clew_node_label(match->tree, offence->first);
    g_autofree char *second = clew_node_label(match->tree, offence->second);
    GString *out = match->verdict;
    if (path->len == 0) {
        g_string_printf(out,
                        "Nothing makes %s wait for %s: no message leads from either to the "
                        "other.",
                        second, first);
    } else if (match->status == CLEW_MATCH_PRECEDES_FAILURE) {
        g_string_printf(out, "%s began before %s had ended, on rank %u.", second, first,
                        clew_history_pid(history, clew_ids_get(path, path->len - 1)));
    } else {
        g_string_printf(out, "%s and %s are not independent: ", first, second);
        append_rank_of(out, history, clew_ids_get(path, 0));
        append_rank_of(g_string_append(out, " leads to "), history,
                       clew_ids_get(path, path->len - 1));
        g_string_append_c(out, '.');
    }
    for (guint i = path->len; i-- > 0;)
        clew_ids_add(match->evidence, clew_ids_get(path, i));
    guint n_more = match->offences->len - 1;
    if (n_more > 0)
        g_string_append_printf(out, " %s%u more pair%s the asserted order.",
                               match->offences->len == CLEW_MOST_OFFENCES ? "At least " : "",
                               n_more, n_more > 1 ? "s break" : " breaks");
}

static guint32 count_skipped(const ClewTree *tree) {
    ClewQuark name = clew_intern("skipped");
    guint32 count = 0;
    if (clew_tree_knows(tree, name))
        CLEW_FOREACH_NODE (node, clew_tree_named(tree, name))
            count += clew_is_skipped(tree, node) ? clew_tree_count_leaves(tree, node) : 0;
    return count;
}

static void word_success(const ClewMatcher *matcher, ClewMatch *match) {
    guint32 n_matched =
        clew_tree_count_leaves(match->tree, 0) - matcher->n_remainder - count_skipped(match->tree);
    guint32 n_events = match->tree->history->n_events;
    GString *out = g_string_assign(match->verdict, "The pattern matches ");
    g_autofree char *matched = clew_quantity_text(n_matched, CLEW_UNIT_NONE);
    if (n_matched < n_events)
        g_string_append_printf(out, "%s of the run’s ", matched);
    else
        g_string_append(out, n_events > 1 ? "all " : "the run’s ");
    append_events(out, n_events);
    g_string_append(out, matcher->claims->len ? ", in the order that it asserts." : ".");
    if (matcher->n_remainder > 0) {
        append_events(g_string_append(out, " REMAINDER holds "), matcher->n_remainder);
        g_string_append_c(out, '.');
    }
    g_string_append(out, matcher->cause->len ? " It goes no further because " : "");
}

static void word_failure(const ClewMatcher *matcher, ClewMatch *match) {
    const ClewSetback *setback = &matcher->setback;
    GString *out = match->verdict;
    if (setback->pchain)
        g_string_printf(out, "The pattern fails at %s",
                        clew_word_text(setback->pchain->definition->name));
    else
        g_string_assign(out, "The pattern ends before the run does");
    g_string_append(out, matcher->cause->len ? ": " : ", which finds no event.");
}

void clew_matcher_word_verdict(const ClewMatcher *matcher, ClewMatch *match) {
    if (match->offences->len > 0) {
        word_offence(match);
        return;
    }
    (match->status == CLEW_MATCH_SUCCEEDED ? word_success : word_failure)(matcher, match);
    if (matcher->cause->len > 0)
        g_string_append_c(g_string_append(match->verdict, matcher->cause->str), '.');
    if (matcher->obstacle != CLEW_NONE)
        clew_ids_add(match->evidence, matcher->obstacle);
}
