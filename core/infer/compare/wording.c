#include "infer/compare/wording.h"

#include "base/text.h"
#include "history/attributes.h"
#include "history/describe.h"
#include "history/locations.h"
#include "history/one-sided/direction.h"
#include "infer/compare/evidence.h"
#include "infer/compare/places.h"

#include <string.h>

static const char *preposition_of(const ClewEventKey *key) {
    if (key->type != CLEW_ONE_SIDED)
        return key->type == CLEW_WRITE ? "to" : "from";
    return clew_direction_preposition(clew_function_direction(clew_function_of_op(key->op)));
}

static void append_peer(GString *out, const ClewEventKey *key) {
    if (key->peer != CLEW_NONE && clew_type_names_peer(key->type))
        g_string_append_printf(out, " %s %u", preposition_of(key), key->peer);
    else if (key->peer != CLEW_NONE)
        g_string_append_printf(out, " with root %u", key->peer);
    else if (key->is_wildcard)
        g_string_append(out, " from any rank");
}

/* What tells it apart in a departure of that kind. */
static void append_details(GString *out, const ClewEventKey *key, ClewDiagnosticKind kind) {
    if (kind == CLEW_DEPARTURE_SIZE && key->size != CLEW_NO_SIZE) {
        g_string_append(out, " ");
        clew_append_count(out, (guint64)MAX(key->size, 0), "byte");
    }
    append_peer(out, key);
    if (key->label.kind != CLEW_NIL && kind != CLEW_DEPARTURE_SIZE && kind != CLEW_DEPARTURE_PEER) {
        g_string_append(out, clew_type_is_mark(key->type) ? " " : " with tag ");
        clew_scalar_append(out, key->label);
    }
    if (kind == CLEW_DEPARTURE_REDUCTION && key->reduction)
        g_string_append_printf(out, " by %s", clew_reduction_name(key->reduction));
    if (kind == CLEW_DEPARTURE_COMM)
        g_string_append(out, clew_comm_is_world(key->comm)
                                 ? " on MPI_COMM_WORLD"
                                 : " on another communicator than MPI_COMM_WORLD");
}

static const char *noun_of(const ClewEventKey *key) {
    static const char *const nouns[CLEW_N_TYPES] = {"send",           "receive",      "multicast",
                                                    "collective",     "phase marker", "user event",
                                                    "one-sided call", "file access"};
    if (key->type == CLEW_FILE && key->op)
        return key->op == clew_intern(CLEW_FILE_READ_OP) ? "file read" : "file write";
    return key->op ? clew_quark_text(key->op) : nouns[key->type];
}

static void append_noun_phrase(GString *out, const ClewEventKey *key, ClewDiagnosticKind kind) {
    const char *noun = noun_of(key);
    const char *article = strchr("aeio", *noun) ? "an" : "a";
    g_string_append_printf(out, "%s %s%s",
                           clew_type_is_mark(key->type) && key->label.kind ? "the" : article, noun,
                           kind == CLEW_DEPARTURE_SIZE && key->size != CLEW_NO_SIZE ? " of" : "");
    append_details(out, key, kind);
}

static void append_verb_phrase(GString *out, const ClewEventKey *key, ClewDiagnosticKind kind) {
    if (clew_type_is_message(key->type)) {
        g_string_append_printf(out, "%ss", noun_of(key));
        append_details(out, key, kind);
    } else {
        g_string_append(out, clew_type_is_mark(key->type)     ? "records "
                             : clew_type_is_access(key->type) ? "makes "
                                                              : "takes part in ");
        append_noun_phrase(out, key, kind);
    }
}

/* The term that gives the expected event, or NULL. */
static const ClewTerm *find_term(const ClewWalk *walk, const ClewLapse *lapse) {
    const ClewExpected *expected = &lapse->expected;
    if (expected->term || !lapse->has_expected || lapse->step >= walk->string->len)
        return expected->term;
    const ClewRoundPattern *pattern =
        clew_phase(walk->model, clew_ids_get(walk->string, lapse->step))->patterns->pdata[0];
    for (guint i = 0; i < pattern->terms->len; i++)
        if (clew_term_at(pattern, i)->symbol == expected->symbol &&
            clew_peer_rule_fits(&clew_term_at(pattern, i)->peers, &walk->grid, lapse->pid,
                                expected->key.peer))
            return clew_term_at(pattern, i);
    return NULL;
}

/* The rule for the expected peer, unless it is a mere number. */
static char *describe_rule(const ClewWalk *walk, const ClewLapse *lapse) {
    const ClewTerm *term = find_term(walk, lapse);
    if (term && term->is_answer)
        return g_strdup("the rank last heard from");
    if (!term || term->peers.kind <= CLEW_PEER_FIXED || clew_peer_rule_gives_several(&term->peers))
        return NULL;
    GString *out = g_string_new(NULL);
    clew_peer_rule_append(out, &term->peers, &walk->model->grid, &(guint){0});
    return g_string_free(out, FALSE);
}

static ClewEventKey key_found(const ClewWalk *walk, const ClewLapse *lapse) {
    ClewEventKey key = clew_event_key_of(walk->history, lapse->found);
    if (lapse->kind == CLEW_DEPARTURE_SIZE && clew_has_odd_capacity(walk, lapse))
        key.size = key.capacity;
    return key;
}

static char *describe_expected(const ClewWalk *walk, const ClewLapse *lapse) {
    GString *out = g_string_new(NULL);
    ClewEventKey key = lapse->expected.key;
    g_autofree char *rule = lapse->kind == CLEW_DEPARTURE_PEER ? describe_rule(walk, lapse) : NULL;
    if (lapse->kind == CLEW_DEPARTURE_SIZE && clew_has_odd_capacity(walk, lapse))
        key.size = key.capacity;
    if (lapse->kind == CLEW_DEPARTURE_TIMING)
        g_string_printf(out, "at most about %.3g s", lapse->usual_seconds);
    else if (lapse->has_expected)
        append_noun_phrase(out, &key, lapse->kind);
    if (rule)
        g_string_append_printf(out, ", which is %s", rule);
    return g_string_free(out, out->len == 0);
}

static char *describe_found(const ClewWalk *walk, const ClewLapse *lapse, const char *expected) {
    const ClewHistory *history = walk->history;
    GString *out = g_string_new(NULL);
    ClewQuark ending = history->processes[lapse->pid].ending;
    if (lapse->kind == CLEW_DEPARTURE_TIMING) {
        g_string_printf(out, "%.3g s, apart from waiting", lapse->seconds);
    } else if (lapse->found == CLEW_NONE) {
        g_string_append(out, "no more events");
        if (ending)
            g_string_append_printf(out, " (%s)", clew_quark_text(ending));
    } else {
        ClewEventKey key = key_found(walk, lapse);
        append_noun_phrase(out, &key, lapse->kind);
        if (lapse->kind != CLEW_DEPARTURE_BLOCKED && g_strcmp0(out->str, expected) == 0)
            clew_describe_site(out, ", at ", clew_history_location(history, lapse->found));
        if (key.is_wildcard && lapse->kind == CLEW_DEPARTURE_PEER)
            g_string_append(out, ", by a wildcard");
        if (history->flags[lapse->found] & CLEW_FLAG_PENDING || lapse->found >= history->n_events)
            g_string_append(out, ", which never completed");
    }
    return g_string_free(out, FALSE);
}

static void append_action(GString *out, const ClewWalk *walk, const ClewLapse *lapse) {
    ClewEventKey key = lapse->found == CLEW_NONE ? (ClewEventKey){0} : key_found(walk, lapse);
    ClewQuark ending = walk->history->processes[lapse->pid].ending;
    if (lapse->kind == CLEW_DEPARTURE_MISSING) {
        g_string_append(out, "leaves out ");
        append_noun_phrase(out, &lapse->expected.key, lapse->kind);
    } else if (lapse->kind == CLEW_DEPARTURE_TIMING) {
        g_string_append_printf(out, "takes %.3g s", lapse->seconds);
    } else if (lapse->found == CLEW_NONE) {
        g_string_append_printf(out, "stops%s%s%s", ending ? " (" : "",
                               ending ? clew_quark_text(ending) : "", ending ? ")" : "");
    } else if (lapse->is_of_start) {
        append_noun_phrase(g_string_append(out, "starts "), &key, lapse->kind);
        g_string_append(out, lapse->is_doubled ? " twice" : " too early");
    } else if (lapse->kind == CLEW_DEPARTURE_BLOCKED || lapse->found >= walk->history->n_events) {
        g_string_append(out, "is blocked in ");
        append_noun_phrase(out, &key, lapse->kind);
    } else {
        append_verb_phrase(out, &key, lapse->kind);
        if (lapse->kind == CLEW_DEPARTURE_EXTRA)
            g_string_append(out, lapse->is_doubled ? " a second time" : " out of turn");
        g_string_append(out, lapse->kind == CLEW_DEPARTURE_SWAPPED ? " too early" : "");
    }
}

/* "every other rank and iteration sends to pid + 1", where that is so. */
static gboolean append_contrast(GString *out, const ClewWalk *walk, const ClewLapse *lapse,
                                gboolean is_looped) {
    g_autofree char *rule = lapse->kind == CLEW_DEPARTURE_PEER ? describe_rule(walk, lapse) : NULL;
    guint n_alike = 0;
    for (guint i = 0; rule && i < walk->lapses->len && n_alike < 2; i++)
        n_alike += clew_lapse_at(walk->lapses, i)->kind == lapse->kind;
    if (walk->spelling != walk->model->spelling || n_alike != 1)
        return FALSE;
    g_string_append_printf(out, "; every other rank%s %s %s",
                           is_looped && !lapse->n_repeats ? " and iteration" : "",
                           lapse->expected.key.type == CLEW_ONE_SIDED ? "targets"
                           : lapse->expected.key.type == CLEW_WRITE   ? "sends to"
                                                                      : "receives from",
                           rule);
    return TRUE;
}

static char *make_sentence(const ClewWalk *walk, const ClewLapse *lapse,
                           const ClewDiagnostic *departure) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Rank %u ", lapse->pid);
    append_action(out, walk, lapse);
    clew_diagnostic_append_place(out, departure, " in ");
    if (lapse->n_repeats > 0)
        g_string_append_printf(out, ", and %u more time%s", lapse->n_repeats,
                               clew_plural(lapse->n_repeats));
    if (lapse->kind == CLEW_DEPARTURE_MISSING)
        g_string_append_printf(out, "; found %s", departure->found);
    else if (lapse->kind != CLEW_DEPARTURE_BLOCKED &&
             (lapse->has_expected || lapse->kind != CLEW_DEPARTURE_STOPPED) &&
             !(lapse->is_of_start && lapse->is_doubled) &&
             !append_contrast(out, walk, lapse, departure->iterations->len > 0))
        g_string_append_printf(out, "; expected %s", clew_diagnostic_expected(departure));
    if (departure->ranks->len > 1)
        clew_describe_ranks(g_string_append(out, ". That goes for "), "rank", departure->ranks);
    g_string_append_c(out, '.');
    return g_string_free(out, FALSE);
}

/* A request is wrong where it is started, though it hangs where it is waited for. */
static ClewCallSite site_of(const ClewHistory *history, ClewEvent row, ClewDiagnosticKind kind) {
    ClewCall start = clew_history_start_call(history, row);
    if (kind > CLEW_DEPARTURE_SWAPPED || start == CLEW_NONE || start >= history->calls.count ||
        !clew_call_site(&history->calls, start)->site)
        return clew_history_call_site(history, row);
    return *clew_call_site(&history->calls, start);
}

/* What is missing has its line only in the modelled run. */
static void locate(ClewDiagnostic *departure, const ClewWalk *walk, const ClewLapse *lapse) {
    ClewEvent last = lapse->at > walk->spelling->first[lapse->pid]
                         ? walk->spelling->rows[lapse->at - 1]
                         : CLEW_NONE;
    ClewEvent event = lapse->found == CLEW_NONE ? last : lapse->found;
    const ClewHistory *history =
        lapse->expected.symbol == CLEW_NONE ? walk->history : walk->model->history;
    ClewCallSite from = {0};
    if (lapse->kind == CLEW_DEPARTURE_MISSING)
        from = site_of(history, lapse->expected.reference, lapse->kind);
    if (event != CLEW_NONE)
        clew_ids_add(departure->events, event);
    if (event != CLEW_NONE && !from.site) {
        history = walk->history;
        from = site_of(history, event, lapse->kind);
    }
    departure->location = from.location;
    if (from.site)
        clew_ids_add(departure->sites, from.site);
    if (from.stack)
        clew_diagnostic_add_stack(departure, from.call, history->stacks, from.stack,
                                  g_array_ref(departure->ranks));
}

ClewDiagnostic *clew_put_into_words(const ClewWalk *walk, const ClewLapse *lapse,
                                    const GArray *ranks) {
    ClewDiagnostic *departure =
        clew_diagnostic_new(lapse->kind, CLEW_NONE, NULL, lapse->n_repeats + 1);
    g_array_append_vals(departure->ranks, ranks->data, ranks->len);
    clew_put_iteration(walk, lapse, departure);
    locate(departure, walk, lapse);
    departure->expected = describe_expected(walk, lapse);
    departure->found = describe_found(walk, lapse, departure->expected);
    departure->message = make_sentence(walk, lapse, departure);
    return departure;
}
