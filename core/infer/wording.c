#include "infer/wording.h"

#include "base/hash.h"
#include "base/text.h"
#include "history/attributes.h"
#include "history/locations.h"

#include <string.h>

struct ClewWording {
    const ClewWalk *walk;
    const ClewForm *main_loop;
    guint32 main_state;   /* the first of the main loop, or else of a free phase; or CLEW_NONE */
    ClewFlatMap n_lapses; /* by term */
};

static guint64 key_of(const ClewLapse *lapse) {
    return clew_hash_mix(lapse->kind, GPOINTER_TO_SIZE(lapse->expected.term));
}

ClewWording *clew_wording_new(const ClewWalk *walk) {
    ClewWording *wording = g_new(ClewWording, 1);
    const ClewAutomaton *automaton = walk->model->automaton;
    *wording = (ClewWording){walk, clew_model_main_loop(walk->model), CLEW_NONE};
    for (guint32 state = automaton->n_states; state-- > 0;)
        if (wording->main_loop
                ? automaton->states[state].outer == wording->main_loop
                : clew_model_phase(walk->model, automaton->states[state].letter)->habits != NULL)
            wording->main_state = state;
    for (guint i = 0; i < walk->lapses->len; i++)
        ++*clew_flat_map_at(&wording->n_lapses, key_of(&g_array_index(walk->lapses, ClewLapse, i)),
                            0);
    return wording;
}

void clew_wording_free(ClewWording *wording) {
    clew_flat_map_clear(&wording->n_lapses);
    g_free(wording);
}

static void list_iterations(GArray *iterations, const ClewWording *wording, ClewSpot spot,
                            guint32 own_round) {
    g_array_append_vals(iterations, spot.rounds,
                        wording->walk->model->automaton->states[spot.state].depth);
    if (own_round != CLEW_NONE)
        clew_ids_add(iterations, own_round);
}

static void append_place(GString *out, const ClewWording *wording, ClewSpot spot,
                         const GArray *iterations) {
    const ClewAutomatonState *state = &wording->walk->model->automaton->states[spot.state];
    gboolean is_early = spot.state == CLEW_START || spot.state < wording->main_state;
    for (guint i = 0; i < iterations->len; i++) {
        g_string_append_printf(out, i ? ", inner iteration %u" : "iteration %u",
                               clew_ids_get(iterations, i));
        if (i == 0 && wording->main_loop && state->outer != wording->main_loop)
            g_string_append(out, is_early ? " of a loop before the main one"
                                          : " of a loop after the main one");
    }
    if (iterations->len == 0 && wording->main_state != CLEW_NONE &&
        wording->main_state != spot.state)
        g_string_append(out, is_early ? "the set-up" : "the shut-down");
}

static ClewDiagnostic *describe_main_count(guint32 n_good, guint32 n_bad) {
    ClewDiagnostic *departure = clew_diagnostic_new(CLEW_DEPARTURE_COUNT, CLEW_NONE, NULL, 1);
    clew_ids_add(departure->iterations, MIN(n_good, n_bad));
    departure->phase = g_strdup_printf("iteration %u", MIN(n_good, n_bad));
    departure->expected = g_strdup_printf("%u iteration%s", n_good, clew_plural(n_good));
    departure->found = g_strdup_printf("%u iteration%s", n_bad, clew_plural(n_bad));
    departure->message = g_strdup_printf(
        "The main loop has %s in the good run and %u in the bad one.", departure->expected, n_bad);
    return departure;
}

static ClewDiagnostic *describe_fork(const ClewWording *wording) {
    ClewDiagnostic *departure = clew_diagnostic_new(CLEW_DEPARTURE_COUNT, CLEW_NONE, NULL, 1);
    GString *place = g_string_new(NULL);
    list_iterations(departure->iterations, wording, wording->walk->fork, CLEW_NONE);
    append_place(place, wording, wording->walk->fork, departure->iterations);
    departure->phase = g_string_free(place, place->len == 0);
    departure->expected = g_strdup("the phase that comes next in the good run");
    departure->found = g_strdup("another one that its model allows");
    departure->message = g_strdup_printf(
        "In %s all ranks take another path than in the good run, which its model allows.",
        departure->phase ? departure->phase : "the run");
    return departure;
}

ClewDiagnostic *clew_describe_other_count(const ClewWording *wording) {
    const ClewWalk *walk = wording->walk;
    const ClewForm *loop = wording->main_loop;
    if (loop && loop->kind != CLEW_FORM_LOOP)
        return NULL;
    /* The walk may count a last, partial round that the model has behind its loop. */
    if (walk->has_same_path && walk->history->n_procs == walk->model->history->n_procs &&
        walk->history->n_events == walk->model->history->n_events)
        return NULL;
    if (loop && loop->n_rounds != walk->n_iterations)
        return describe_main_count(loop->n_rounds, walk->n_iterations);
    return walk->has_same_path ? NULL : describe_fork(wording);
}

static void append_peer(GString *out, const ClewDeed *deed) {
    if (deed->peer != CLEW_NONE && clew_type_is_message(deed->type))
        g_string_append_printf(out, " %s %u", deed->type == CLEW_WRITE ? "to" : "from", deed->peer);
    else if (deed->peer != CLEW_NONE)
        g_string_append_printf(out, " with root %u", deed->peer);
    else if (deed->is_wildcard)
        g_string_append(out, " from any rank");
}

/* What tells it apart in a departure of that kind. */
static void append_details(GString *out, const ClewDeed *deed, ClewDepartureKind kind) {
    if (kind == CLEW_DEPARTURE_SIZE && deed->size != CLEW_NO_SIZE) {
        g_string_append(out, " ");
        clew_append_count(out, (guint64)MAX(deed->size, 0), "byte");
    }
    append_peer(out, deed);
    if (deed->label.kind != CLEW_NIL && kind != CLEW_DEPARTURE_SIZE &&
        kind != CLEW_DEPARTURE_PEER) {
        g_string_append(out, clew_type_is_marker(deed->type) ? " " : " with tag ");
        clew_scalar_append(out, deed->label);
    }
    if (kind == CLEW_DEPARTURE_REDUCTION && deed->reduction)
        g_string_append_printf(out, " by %s", clew_reduction_name(deed->reduction));
    if (kind == CLEW_DEPARTURE_COMM)
        g_string_append(out, clew_comm_is_world(deed->comm)
                                 ? " on MPI_COMM_WORLD"
                                 : " on another communicator than MPI_COMM_WORLD");
}

static const char *noun_of(const ClewDeed *deed) {
    static const char *const nouns[] = {"send",       "receive",      "multicast",
                                        "collective", "phase marker", "user event"};
    return deed->op ? clew_quark_text(deed->op) : nouns[deed->type];
}

static void append_noun_phrase(GString *out, const ClewDeed *deed, ClewDepartureKind kind) {
    const char *noun = noun_of(deed);
    const char *article = strchr("aeio", *noun) ? "an" : "a";
    g_string_append_printf(
        out, "%s %s%s", clew_type_is_marker(deed->type) && deed->label.kind ? "the" : article, noun,
        kind == CLEW_DEPARTURE_SIZE && deed->size != CLEW_NO_SIZE ? " of" : "");
    append_details(out, deed, kind);
}

static void append_verb_phrase(GString *out, const ClewDeed *deed, ClewDepartureKind kind) {
    if (clew_type_is_message(deed->type)) {
        g_string_append_printf(out, "%ss", noun_of(deed));
        append_details(out, deed, kind);
    } else {
        g_string_append(out, clew_type_is_marker(deed->type) ? "records " : "takes part in ");
        append_noun_phrase(out, deed, kind);
    }
}

/* The rule for the expected peer, unless it is a mere number. */
static char *describe_rule(const ClewWording *wording, const ClewLapse *lapse) {
    const ClewTerm *term = lapse->expected.term;
    if (term && term->is_answer)
        return g_strdup("the rank last heard from");
    if (!term || term->peers.kind <= CLEW_PEER_FIXED)
        return NULL;
    GString *out = g_string_new(NULL);
    clew_peer_rule_append(out, &term->peers, &wording->walk->model->grid, &(guint){0});
    return g_string_free(out, FALSE);
}

static char *describe_expected(const ClewWording *wording, const ClewLapse *lapse) {
    GString *out = g_string_new(NULL);
    ClewDeed deed = lapse->expected.deed;
    g_autofree char *rule = describe_rule(wording, lapse);
    if (lapse->kind == CLEW_DEPARTURE_TIMING)
        g_string_printf(out, "at most about %.3g s", lapse->usual_seconds);
    else if (lapse->has_expected)
        append_noun_phrase(out, &deed, lapse->kind);
    if (rule && deed.peer == CLEW_NONE && !deed.is_wildcard)
        g_string_append_printf(out, " %s %s", deed.type == CLEW_WRITE ? "to" : "from", rule);
    else if (rule && lapse->kind == CLEW_DEPARTURE_PEER &&
             !clew_peer_rule_gives_several(&lapse->expected.term->peers))
        g_string_append_printf(out, ", which is %s", rule);
    return g_string_free(out, out->len == 0);
}

static char *describe_found(const ClewHistory *history, const ClewLapse *lapse) {
    GString *out = g_string_new(NULL);
    ClewQuark ending = history->processes[lapse->pid].ending;
    if (lapse->kind == CLEW_DEPARTURE_TIMING) {
        g_string_printf(out, "%.3g s, apart from waiting", lapse->seconds);
    } else if (lapse->found == CLEW_NONE) {
        g_string_append(out, "no more events");
        if (ending)
            g_string_append_printf(out, " (%s)", clew_quark_text(ending));
    } else {
        ClewDeed deed = clew_deed_of(history, lapse->found);
        append_noun_phrase(out, &deed, lapse->kind);
        if (deed.is_wildcard && lapse->kind == CLEW_DEPARTURE_PEER)
            g_string_append(out, ", by a wildcard");
        if (history->flags[lapse->found] & CLEW_FLAG_PENDING || lapse->found >= history->n_events)
            g_string_append(out, ", which never completed");
    }
    return g_string_free(out, FALSE);
}

static void append_action(GString *out, const ClewHistory *history, const ClewLapse *lapse) {
    ClewDeed deed = lapse->found == CLEW_NONE ? (ClewDeed){0} : clew_deed_of(history, lapse->found);
    ClewQuark ending = history->processes[lapse->pid].ending;
    if (lapse->kind == CLEW_DEPARTURE_MISSING) {
        g_string_append(out, "leaves out ");
        append_noun_phrase(out, &lapse->expected.deed, lapse->kind);
    } else if (lapse->kind == CLEW_DEPARTURE_TIMING) {
        g_string_append_printf(out, "takes %.3g s", lapse->seconds);
    } else if (lapse->found == CLEW_NONE) {
        g_string_append_printf(out, "stops%s%s%s", ending ? " (" : "",
                               ending ? clew_quark_text(ending) : "", ending ? ")" : "");
    } else if (lapse->kind == CLEW_DEPARTURE_BLOCKED || lapse->found >= history->n_events) {
        g_string_append(out, "is blocked in ");
        append_noun_phrase(out, &deed, lapse->kind);
    } else {
        append_verb_phrase(out, &deed, lapse->kind);
        if (lapse->kind == CLEW_DEPARTURE_EXTRA)
            g_string_append(out, clew_repeats_previous(history, lapse->found) ? " a second time"
                                                                              : " out of turn");
        g_string_append(out, lapse->kind == CLEW_DEPARTURE_SWAPPED ? " too early" : "");
    }
}

/* "every other rank and iteration sends to pid + 1", where that is so. */
static gboolean append_contrast(GString *out, const ClewWording *wording, const ClewLapse *lapse) {
    const ClewTerm *term = lapse->expected.term;
    g_autofree char *rule = describe_rule(wording, lapse);
    if (!wording->walk->is_own || lapse->kind != CLEW_DEPARTURE_PEER || !rule ||
        clew_flat_map_get(&wording->n_lapses, key_of(lapse)) != 1)
        return FALSE;
    gboolean is_looped = wording->walk->model->automaton->states[lapse->spot.state].outer != NULL;
    g_string_append_printf(out, "; every other rank%s %s %s",
                           is_looped && !lapse->n_repeats ? " and iteration" : "",
                           term->deed.type == CLEW_WRITE ? "sends to" : "receives from", rule);
    return TRUE;
}

static char *make_sentence(const ClewWording *wording, const ClewLapse *lapse,
                           const ClewDiagnostic *departure) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Rank %u ", lapse->pid);
    append_action(out, wording->walk->history, lapse);
    clew_diagnostic_append_place(out, departure, " in ");
    if (lapse->n_repeats > 0)
        g_string_append_printf(out, ", and %u more time%s", lapse->n_repeats,
                               clew_plural(lapse->n_repeats));
    if (lapse->kind == CLEW_DEPARTURE_MISSING)
        g_string_append_printf(out, "; found %s", departure->found);
    else if (lapse->kind != CLEW_DEPARTURE_BLOCKED && !append_contrast(out, wording, lapse))
        g_string_append_printf(out, "; expected %s", clew_diagnostic_expected(departure));
    g_string_append_c(out, '.');
    return g_string_free(out, FALSE);
}

/* What is missing has its line only in the modelled run. */
static void locate(ClewDiagnostic *departure, const ClewWalk *walk, const ClewLapse *lapse) {
    ClewEvent last =
        lapse->position > walk->history->first[lapse->pid] ? lapse->position - 1 : CLEW_NONE;
    ClewEvent event = lapse->found == CLEW_NONE ? last : lapse->found;
    const ClewHistory *history = walk->model->history;
    ClewCallSite from = {0};
    if (lapse->kind == CLEW_DEPARTURE_MISSING && lapse->has_expected &&
        lapse->expected.reference != CLEW_NONE)
        from = clew_history_call_site(history, lapse->expected.reference);
    if (event != CLEW_NONE)
        clew_ids_add(departure->events, event);
    if (event != CLEW_NONE && !from.site) {
        history = walk->history;
        from = clew_history_call_site(history, event);
    }
    departure->location = from.location;
    if (from.site)
        clew_ids_add(departure->sites, from.site);
    if (from.stack && departure->ranks->len > 0)
        clew_diagnostic_add_stack(departure, from.call, history->stacks, from.stack,
                                  g_array_ref(departure->ranks));
}

void clew_put_iteration(const ClewWording *wording, const ClewLapse *lapse,
                        ClewDiagnostic *departure) {
    const ClewHistory *history = wording->walk->history;
    GArray *iterations = departure->iterations;
    list_iterations(iterations, wording, lapse->spot, lapse->own_round);
    GString *place = g_string_new(NULL);
    if (lapse->is_verbatim)
        g_string_printf(place, "its event %u", lapse->position - history->first[lapse->pid]);
    else
        append_place(place, wording, lapse->spot, iterations);
    if (lapse->overall != CLEW_NONE && lapse->own_round == CLEW_NONE)
        g_string_append_printf(g_string_append(place, place->len ? "" : "the run"),
                               iterations->len > 1 ? " (%u overall)"
                                                   : " (after inner iteration %u overall)",
                               lapse->overall);
    departure->overall = lapse->overall;
    departure->phase = g_string_free(place, place->len == 0);
}

ClewDiagnostic *clew_put_into_words(const ClewWording *wording, const ClewLapse *lapse) {
    const ClewHistory *history = wording->walk->history;
    ClewDiagnostic *departure =
        clew_diagnostic_new(lapse->kind, lapse->pid, NULL, lapse->n_repeats + 1);
    clew_put_iteration(wording, lapse, departure);
    locate(departure, wording->walk, lapse);
    departure->expected = describe_expected(wording, lapse);
    departure->found = describe_found(history, lapse);
    departure->message = make_sentence(wording, lapse, departure);
    return departure;
}
