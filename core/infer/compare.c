#include "infer/compare.h"

#include <string.h>

enum { LOOKAHEAD = 8, MOST_REPAIRS = 4 };

static gboolean differ(gint64 a, gint64 b, gint64 none) {
    return a != none && b != none && a != b;
}

static guint place_of(const ClewReading *reading, const ClewTerm *term) {
    return (guint)(term - clew_term_at(reading->phase->terms, 0));
}

/* Adds what depends on the round. */
static ClewDeed deed_due(const ClewReading *reading, const ClewExpected *expected, guint32 peer) {
    const ClewTerm *term = expected->term;
    const ClewRoundFacts *round = reading->round;
    ClewDeed deed = expected->deed;
    deed.size = clew_expected_size(reading->expecter, expected, reading->pid, peer);
    if (round && term && term->tag_step)
        deed.label = clew_int(term->tag_offset + round->number * term->tag_step);
    if (round && term && round->has_voted && term->size_kind == CLEW_SIZE_BY_ROUND) {
        guint place = place_of(reading, term);
        if (clew_majority_is_clear(round->sizes[place], round->n_votes[place]))
            deed.size = round->sizes[place].value;
    }
    return deed;
}

ClewDepartureKind clew_difference(const ClewReading *reading, const ClewExpected *expected,
                                  const ClewDeed *found, gboolean allows_races) {
    const ClewExpecter *expecter = reading->expecter;
    if (expected->deed.type != found->type)
        return CLEW_DEPARTURE_OTHER;
    const ClewDeed deed = deed_due(reading, expected, found->peer);
    const ClewDeed *due = &deed;
    gboolean labels_differ = differ((gint64)clew_label_code(due->label),
                                    (gint64)clew_label_code(found->label), CLEW_NIL_CODE);
    if (differ(due->op, found->op, 0) || (labels_differ && clew_type_is_marker(due->type)))
        return CLEW_DEPARTURE_OTHER;
    /* If it got a wrong message, then the sender departs. */
    gboolean is_race = due->is_wildcard && found->is_wildcard && !expecter->is_own;
    if (is_race && allows_races)
        return CLEW_NO_DIFFERENCE;
    if (!is_race &&
        (differ(due->peer, found->peer, CLEW_NONE) ||
         (due->peer == CLEW_NONE && found->peer != CLEW_NONE && expected->term &&
          !clew_expecter_allows_peer(expecter, expected->term, reading->pid, found->peer))))
        return CLEW_DEPARTURE_PEER;
    if (labels_differ)
        return CLEW_DEPARTURE_TAG;
    if (due->comm && found->comm &&
        clew_comm_is_world(due->comm) != clew_comm_is_world(found->comm))
        return CLEW_DEPARTURE_COMM;
    if (!is_race && differ(due->size, found->size, CLEW_NO_SIZE))
        return CLEW_DEPARTURE_SIZE;
    if (differ(due->reduction, found->reduction, 0))
        return CLEW_DEPARTURE_REDUCTION;
    return CLEW_NO_DIFFERENCE;
}

static ClewEvent end_of(const ClewReading *reading) {
    return reading->expecter->history->first[reading->pid + 1];
}

gboolean clew_repeats_previous(const ClewHistory *history, ClewEvent event) {
    if (event == history->first[clew_history_pid(history, event)])
        return FALSE;
    ClewDeed a = clew_deed_of(history, event - 1);
    ClewDeed b = clew_deed_of(history, event);
    return a.type == b.type && a.op == b.op && a.peer == b.peer && a.size == b.size &&
           a.reduction == b.reduction && clew_label_code(a.label) == clew_label_code(b.label);
}

ClewLapse *clew_reading_report(ClewReading *reading, ClewDepartureKind kind,
                               const ClewExpected *expected) {
    const ClewHistory *history = reading->expecter->history;
    ClewLapse lapse = {kind,
                       reading->pid,
                       reading->at,
                       reading->at < end_of(reading) ? reading->at : CLEW_NONE,
                       expected != NULL,
                       .own_round = CLEW_NONE};
    if (expected) {
        lapse.expected = *expected;
        lapse.expected.deed = deed_due(
            reading, expected,
            kind == CLEW_DEPARTURE_SIZE ? clew_deed_of(history, reading->at).peer : CLEW_NONE);
    }
    lapse.repeats_last = kind == CLEW_DEPARTURE_EXTRA && reading->at == reading->start &&
                         clew_repeats_previous(history, reading->at);
    reading->n_similar += kind < CLEW_DEPARTURE_OTHER || kind == CLEW_DEPARTURE_SWAPPED;
    reading->n_different += kind >= CLEW_DEPARTURE_OTHER && kind <= CLEW_DEPARTURE_EXTRA;
    g_array_append_val(reading->lapses, lapse);
    return &g_array_index(reading->lapses, ClewLapse, reading->lapses->len - 1);
}

ClewEvent clew_blocking_call(const ClewHistory *history, guint32 pid) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (pending[i] >= history->n_events)
            return pending[i];
    return CLEW_NONE;
}

/* A call such as MPI_Comm_split is no event, so no model can say whether it was due. Nor can the
 * model of a run that hung before it ever completed such a collective. */
static gboolean is_beyond_models(const ClewExpecter *expecter, const ClewDeed *deed) {
    static const char *const prefixes[] = {"comm_",      "cart_", "graph_", "dist_graph_",
                                           "intercomm_", "win_",  "file_"};
    for (gsize i = 0; deed->op && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(clew_quark_text(deed->op), prefixes[i]))
            return TRUE;
    return expecter->is_own && deed->op && !clew_model_knows(expecter->model, deed);
}

/* Returns whether it reported that the rank should not be in that call. */
static gboolean report_wrong_call(ClewReading *reading, ClewEvent call, const ClewExpected *list,
                                  guint length) {
    const ClewHistory *history = reading->expecter->history;
    const char *name = clew_history_text(history, CLEW_FIELD_CALL, call);
    gboolean waits_for_several = !name || strstr(name, "Wait") || strstr(name, "Test");
    ClewDeed deed = clew_deed_of(history, call);
    ClewDepartureKind kind = CLEW_DEPARTURE_MISSING;
    const ClewExpected *closest = list;
    deed.size = CLEW_NO_SIZE;
    for (guint i = 0; i < length; i++) {
        ClewDepartureKind difference = clew_difference(reading, &list[i], &deed, FALSE);
        if (difference == CLEW_NO_DIFFERENCE || is_beyond_models(reading->expecter, &deed))
            return FALSE;
        if (difference < CLEW_DEPARTURE_OTHER &&
            (kind == CLEW_DEPARTURE_MISSING || difference > kind)) {
            kind = difference;
            closest = &list[i];
        }
        gboolean is_passed =
            (list[i].group && list[i].group == list[MIN(i + 1, length - 1)].group) ||
            list[i].occurrence != CLEW_ONCE;
        if (!is_passed && (!waits_for_several || list[i].deed.type == CLEW_WRITE))
            break;
    }
    if (kind == CLEW_DEPARTURE_MISSING && list->deed.type == deed.type)
        kind = CLEW_DEPARTURE_OTHER;
    clew_reading_report(reading, kind, closest)->found = call;
    return TRUE;
}

void clew_reading_report_end(ClewReading *reading, const ClewExpected *list, guint length) {
    const ClewHistory *history = reading->expecter->history;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, reading->pid, &n_pending);
    reading->is_lost = TRUE;
    if (clew_rank_is_truncated(history, reading->pid))
        return;
    for (guint i = 0; i < n_pending; i++)
        if (pending[i] >= history->n_events && report_wrong_call(reading, pending[i], list, length))
            return;
    if (n_pending > 0) {
        ClewEvent call = clew_blocking_call(history, reading->pid);
        reading->n_matched += call != CLEW_NONE;
        clew_reading_report(reading, CLEW_DEPARTURE_BLOCKED, list)->found =
            call == CLEW_NONE ? pending[0] : call;
        return;
    }
    /* A table may end where a rank hung without saying so. */
    gboolean has_finished = clew_rank_has_ending(history, reading->pid)
                                ? !clew_rank_is_unfinished(history, reading->pid)
                                : history->pending->len > 0;
    clew_reading_report(reading, has_finished ? CLEW_DEPARTURE_MISSING : CLEW_DEPARTURE_STOPPED,
                        list);
}

void clew_reading_report_leftover(ClewReading *reading) {
    guint n_pending;
    const ClewEvent *pending =
        clew_history_pending_of(reading->expecter->history, reading->pid, &n_pending);
    if (reading->at < end_of(reading))
        clew_reading_report(reading, CLEW_DEPARTURE_EXTRA, NULL);
    else if (clew_rank_is_truncated(reading->expecter->history, reading->pid))
        return;
    else if (n_pending > 0)
        clew_reading_report(reading, CLEW_DEPARTURE_BLOCKED, NULL)->found = pending[n_pending - 1];
    else if (clew_rank_is_unfinished(reading->expecter->history, reading->pid))
        clew_reading_report(reading, CLEW_DEPARTURE_STOPPED, NULL);
}

static gboolean fits(const ClewReading *reading, const ClewExpected *expected, ClewEvent event) {
    if (event >= end_of(reading))
        return FALSE;
    ClewDeed deed = clew_deed_of(reading->expecter->history, event);
    return clew_difference(reading, expected, &deed, TRUE) == CLEW_NO_DIFFERENCE;
}

static gboolean shares_group(const ClewExpected *list, guint length, guint first, guint i) {
    return i < length && (i == first || (list[first].group && list[i].group == list[first].group));
}

/* How well the rest goes on from there. It counts for something to have matched all. */
static guint count_onward(const ClewReading *reading, const ClewExpected *list, guint length,
                          guint from, ClewEvent event) {
    enum { MOST_RIVALS = 64 }; /* of one group, for one event */
    guint count = 0;
    for (guint group = from; from + count < length && count < LOOKAHEAD; count++) {
        gboolean is_found = FALSE;
        group = shares_group(list, length, group, from + count) ? group : from + count;
        for (guint i = group;
             !is_found && i < group + MOST_RIVALS && shares_group(list, length, group, i); i++)
            is_found = fits(reading, &list[i], event + count);
        if (!is_found && list[from + count].occurrence == CLEW_ONCE)
            return count;
    }
    return LOOKAHEAD + 1;
}

/* The first of the list is due, but the next event is something else. Reports the smallest change
 * that explains it, and returns how many of the list that settles. */
static guint repair(ClewReading *reading, const ClewExpected *list, guint length) {
    const ClewHistory *history = reading->expecter->history;
    ClewEvent at = reading->at;
    ClewDeed found = clew_deed_of(history, at);
    ClewDepartureKind difference = clew_difference(reading, list, &found, TRUE);
    gboolean is_similar = difference != CLEW_DEPARTURE_OTHER;
    gboolean is_new = !clew_model_knows(reading->expecter->model, &found);
    gboolean is_double = found.type != CLEW_READ && clew_repeats_previous(history, at);
    gboolean is_early = fits(reading, list, at + 1);
    guint if_replaced = count_onward(reading, list, length, 1, at + 1);
    guint if_missing = count_onward(reading, list, length, 1, at);
    guint if_extra = count_onward(reading, list, length, 0, at + 1);
    if (length > 1 && is_early && !(is_double && if_extra > LOOKAHEAD) &&
        fits(reading, list + 1, at) &&
        count_onward(reading, list, length, 2, at + 2) >= MAX(if_missing, if_extra)) {
        clew_reading_report(reading, CLEW_DEPARTURE_SWAPPED, list);
        reading->at += 2;
        return 2;
    }
    guint rival = MAX(if_replaced, if_missing);
    if (if_extra > rival || (if_extra > 0 && if_extra == rival && (is_double || is_new))) {
        clew_reading_report(reading, CLEW_DEPARTURE_EXTRA, list);
        reading->at++;
        return 0;
    }
    gboolean is_replaced = if_replaced > if_missing ||
                           (if_replaced == if_missing && (is_similar || is_new) &&
                            !clew_site_is_foreign(reading->expecter, reading->phase, found.site));
    clew_reading_report(reading, is_replaced ? difference : CLEW_DEPARTURE_MISSING, list);
    reading->at += is_replaced ? 1 : 0;
    return 1;
}

/* Takes the next event if it is one of the group that the list begins with. Returns how many of the
 * list that settles, or CLEW_NONE. */
static guint take(ClewReading *reading, ClewExpected *list, guint length) {
    ClewDeed found = clew_deed_of(reading->expecter->history, reading->at);
    for (guint i = 0; shares_group(list, length, 0, i); i++) {
        ClewExpected taken = list[i];
        if (clew_difference(reading, &taken, &found, TRUE) != CLEW_NO_DIFFERENCE ||
            (taken.occurrence != CLEW_ONCE &&
             clew_site_is_foreign(reading->expecter, reading->phase, found.site)))
            continue;
        if (reading->expecter->is_learning)
            clew_expecter_learn_size(reading->expecter, taken.term, reading->pid, &found);
        if (reading->round && !reading->round->has_voted && taken.term &&
            taken.term->size_kind == CLEW_SIZE_BY_ROUND) {
            clew_majority_vote(&reading->round->sizes[place_of(reading, taken.term)], found.size);
            reading->round->n_votes[place_of(reading, taken.term)]++;
        }
        reading->at++;
        reading->n_matched++;
        if (taken.occurrence == CLEW_ANY_NUMBER)
            return 0;
        if (taken.occurrence == list->occurrence) {
            list[i] = list[0];
            list[0] = taken;
        }
        return taken.occurrence == list->occurrence;
    }
    return list->occurrence == CLEW_ONCE ? CLEW_NONE : 1;
}

/* Of a group, the one that differs least from the next event is the one that was meant. */
static void bring_closest_forward(const ClewReading *reading, ClewExpected *list, guint length) {
    ClewDeed found = clew_deed_of(reading->expecter->history, reading->at);
    for (guint i = 1; shares_group(list, length, 0, i) && list[i].occurrence == CLEW_ONCE; i++) {
        ClewDepartureKind kind = clew_difference(reading, &list[i], &found, TRUE);
        ClewDepartureKind best = clew_difference(reading, list, &found, TRUE);
        if (kind != CLEW_DEPARTURE_OTHER && (best == CLEW_DEPARTURE_OTHER || kind > best)) {
            ClewExpected closer = list[i];
            list[i] = list[0];
            list[0] = closer;
        }
    }
}

void clew_compare_list(ClewReading *reading, ClewExpected *list, guint length) {
    for (guint i = 0; i < length && !reading->is_lost;) {
        if (reading->at == end_of(reading)) {
            while (i < length && list[i].occurrence != CLEW_ONCE)
                i++;
            if (i < length)
                clew_reading_report_end(reading, list + i, length - i);
            return;
        }
        guint n_settled = take(reading, list + i, length - i);
        if (n_settled == CLEW_NONE) {
            bring_closest_forward(reading, list + i, length - i);
            n_settled = repair(reading, list + i, length - i);
            reading->is_lost = reading->n_different > MOST_REPAIRS + reading->n_matched / 4;
        }
        i += n_settled;
    }
}
