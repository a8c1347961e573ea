#include "explore/summary.h"

#include "base/quoting.h"
#include "base/text.h"
#include "diagnostics/render.h"
#include "history/describe.h"

static const char *const verdicts[][2] = {
    [CLEW_VERDICT_PASSES] = {"passes", "passes"},
    [CLEW_VERDICT_FAILS] = {"fails", "fails"},
    [CLEW_VERDICT_NOT_FORCED] = {"not-forced", "could not be forced"},
    [CLEW_VERDICT_DEPARTS] = {"departs", "did not repeat the calls before it"},
    [CLEW_VERDICT_TOO_SLOW] = {"too-slow", "ran out of time"},
};

static const char *const effects[][2] = {
    [CLEW_DATA_UNKNOWN] = {"unknown", "No data was compared"},
    [CLEW_DATA_NONE_SENT] = {"none", "No data is sent afterwards"},
    [CLEW_DATA_SAME] = {"same", "The data sent afterwards did not change"},
    [CLEW_DATA_REARRANGED] = {"rearranged", "The data sent afterwards did not change, but for its "
                                            "order or the ranks that it went between"},
    [CLEW_DATA_UNCLEAR] = {"unclear", "Another race fell otherwise too, and then the data changed"},
    [CLEW_DATA_CHANGED] = {"changed", "The data sent afterwards changed, so results may vary"},
};

const char *clew_verdict_name(ClewVerdict verdict) {
    return verdicts[verdict][0];
}

const char *clew_verdict_words(ClewVerdict verdict) {
    return verdicts[verdict][1];
}

static guint count_runs(const ClewExploration *exploration) {
    guint n = 0;
    for (ClewVerdict verdict = 0; verdict < CLEW_N_VERDICTS; verdict++)
        n += exploration->n_runs[verdict];
    return n;
}

static const ClewRace *race_at(const ClewExploration *exploration, guint i) {
    return &g_array_index(exploration->races, ClewRace, i);
}

static gboolean is_complete(const ClewExploration *exploration) {
    for (guint i = 0; i < exploration->races->len; i++)
        if (race_at(exploration, i)->n_left > 0 || race_at(exploration, i)->n_unforced > 0)
            return FALSE;
    return exploration->is_whole && !exploration->was_interrupted && !exploration->failure;
}

static void append_cause(GString *out, const ClewFailure *failure) {
    g_string_append(out, "The run fails");
    if (failure->synchronises)
        g_string_append(out, " when " CLEW_SYNCHRONY_WORDS);
    for (guint i = 0; i < failure->changes->len; i++)
        g_string_append_printf(out, "%s when %s", i ? ",\nand" : "",
                               g_array_index(failure->changes, ClewChange, i).words);
    g_string_append(out, ".\n");
    if (failure->n_untested > 0) {
        clew_append_count(out, failure->n_untested, "other choice");
        g_string_append(out,
                        " fell otherwise than in the recording too, and may have a part in it.\n");
    }
}

static void append_failure(GString *out, const ClewExploration *exploration) {
    const ClewFailure *failure = exploration->failure;
    g_autofree char *bundle = clew_quote_word(failure->bundle);
    append_cause(out, failure);
    if (!failure->was_stopped && failure->status != exploration->recorded_status)
        g_string_append_printf(out, "It exits with status %d, where the recorded run had %d.\n",
                               failure->status, exploration->recorded_status);
    else if (failure->errors->len == 0)
        g_string_append(out, "It does not end in the time that it was given.\n");
    for (guint i = 0; i < failure->errors->len; i++) {
        g_autofree char *text = clew_diagnostic_text(failure->errors->pdata[i]);
        g_string_append_printf(out, "%s%s", i ? "" : "\n", text);
    }
    if (*failure->output) {
        g_autoptr(GString) lines = g_string_new(failure->output);
        g_string_replace(lines, "\n", "\n  ", 0);
        g_string_append_printf(out, "\nIts output ends with:\n  %s\n", lines->str);
    }
    g_string_append_printf(out, "\nIt is kept as %s, and `clew replay %s` %s.\n", failure->bundle,
                           bundle, failure->synchronises ? "halts where it ended" : "repeats it");
}

static void append_race(GString *out, const ClewRace *race) {
    g_string_append_printf(out, "  %s", clew_quark_text(race->from.call));
    clew_describe_site(out, " at ", race->from.location);
    clew_describe_ranks(g_string_append(out, ", on "), "rank", race->ranks);
    if (race->n_runs > 0 || race->n_left == 0)
        clew_append_count(g_string_append(out, ": "), race->n_runs, "run");
    if (race->n_unforced > 0)
        g_string_append_printf(out, "; %u could not be forced", race->n_unforced);
    if (race->n_left > 0)
        g_string_append(out, race->n_runs > 0 ? ", of more" : ": not tried");
    g_string_append(out, ".\n");
    if (race->effect.first.call) {
        g_string_append_printf(out, "    It differs first in %s",
                               clew_quark_text(race->effect.first.call));
        clew_describe_site(out, " at ", race->effect.first.location);
        g_string_append(out, ".\n");
    }
}

/* Under a heading for each effect, the gravest first. */
static void append_races(GString *out, const ClewExploration *exploration) {
    for (guint effect = G_N_ELEMENTS(effects); effect-- > 0;) {
        gboolean has_heading = FALSE;
        for (guint i = 0; i < exploration->races->len; i++) {
            if (race_at(exploration, i)->effect.verdict != effect)
                continue;
            if (!has_heading)
                g_string_append_printf(out, "\n%s:\n", effects[effect][1]);
            has_heading = TRUE;
            append_race(out, race_at(exploration, i));
        }
    }
}

static void append_coverage(GString *out, const ClewExploration *exploration) {
    guint n_races = exploration->races->len;
    guint n_tried = 0;
    for (guint i = 0; i < n_races; i++)
        n_tried += race_at(exploration, i)->n_runs > 0 || race_at(exploration, i)->n_left == 0;
    if (n_races == 0) {
        g_string_append(out, "The recording has no race.\n");
        return;
    }
    if (exploration->n_orders == 1)
        g_string_append(out, "That covers the recorded order, at ");
    else
        g_string_append_printf(out, "That covers %s%u orders, with the recorded one, at ",
                               is_complete(exploration) ? "all " : "", exploration->n_orders);
    if (n_tried < n_races)
        g_string_append_printf(out, "%u of ", n_tried);
    clew_append_count(out, n_races, "racing stack");
    g_string_append(out, !is_complete(exploration)   ? ", and not all that there are.\n"
                         : exploration->n_orders > 1 ? ".\n"
                                                     : ". No other came of them.\n");
}

static void append_doubts(GString *out, const ClewExploration *exploration) {
    for (ClewVerdict verdict = CLEW_VERDICT_NOT_FORCED; verdict < CLEW_N_VERDICTS; verdict++)
        if (exploration->n_runs[verdict] > 0)
            g_string_append_printf(out, "Of the runs, %u %s.\n", exploration->n_runs[verdict],
                                   verdict == CLEW_VERDICT_DEPARTS
                                       ? "did not repeat the program's calls"
                                       : clew_verdict_words(verdict));
    if (exploration->departure)
        g_string_append(out, exploration->departure);
    if (!exploration->is_whole)
        g_string_append(out,
                        "The recording lacks calls, so only the races before those are known.\n");
    if (exploration->n_known_errors > 0)
        g_string_append_printf(out,
                               "The recording itself has %u error%s, which did not count. "
                               "`clew check` shows them.\n",
                               exploration->n_known_errors,
                               clew_plural(exploration->n_known_errors));
}

char *clew_exploration_text(const ClewExploration *exploration) {
    GString *out = g_string_new(NULL);
    if (exploration->failure) {
        append_failure(out, exploration);
        return g_string_free(out, FALSE);
    }
    clew_append_count(g_string_append(out, "No failure in "), count_runs(exploration), "run");
    g_string_append(out, exploration->was_interrupted ? ", until the interruption.\n" : ".\n");
    append_coverage(out, exploration);
    g_string_append(out, exploration->has_synchronised
                             ? "It also passes when " CLEW_SYNCHRONY_WORDS ".\n"
                             : "It has not been seen to pass without buffers.\n");
    append_doubts(out, exploration);
    append_races(out, exploration);
    return g_string_free(out, FALSE);
}

static json_object *json_race(const ClewRace *race) {
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "call", clew_quark_text(race->from.call));
    clew_json_add_text(object, "site", clew_quark_text(race->from.site));
    json_object_object_add(object, "ranks", clew_json_ids(race->ranks));
    clew_json_add_int(object, "runs", race->n_runs);
    clew_json_add_int(object, "not_forced", race->n_unforced);
    json_object_object_add(object, "complete",
                           json_object_new_boolean(race->n_left == 0 && race->n_unforced == 0));
    clew_json_add_text(object, "data", effects[race->effect.verdict][0]);
    clew_json_add_text(object, "changed_at", clew_quark_text(race->effect.first.site));
    return object;
}

static json_object *json_failure(const ClewFailure *failure) {
    json_object *object = json_object_new_object();
    json_object *changes = json_object_new_array();
    for (guint i = 0; i < failure->changes->len; i++) {
        const ClewChange *change = &g_array_index(failure->changes, ClewChange, i);
        json_object *item = json_object_new_object();
        clew_json_add_int(item, "rank", change->rank);
        clew_json_add_text(item, "call", clew_quark_text(change->call));
        clew_json_add_text(item, "site", clew_quark_text(change->site));
        clew_json_add_text(item, "message", change->words);
        json_object_array_add(changes, item);
    }
    clew_json_add_text(object, "bundle", failure->bundle);
    clew_json_add_int(object, "status", failure->status);
    json_object_object_add(object, "changes", changes);
    clew_json_add_int(object, "untested", failure->n_untested);
    json_object_object_add(object, "synchronous", json_object_new_boolean(failure->synchronises));
    json_object_object_add(object, "findings", clew_json_diagnostics(failure->errors, NULL));
    clew_json_add_text(object, "output", failure->output);
    return object;
}

json_object *clew_exploration_json(const ClewExploration *exploration) {
    g_autofree char *text = clew_exploration_text(exploration);
    json_object *object = json_object_new_object();
    json_object *races = json_object_new_array();
    for (guint i = 0; i < exploration->races->len; i++)
        json_object_array_add(races, json_race(race_at(exploration, i)));
    clew_json_add_text(object, "event", "finished");
    clew_json_add_int(object, "runs", count_runs(exploration));
    clew_json_add_int(object, "orders", exploration->n_orders);
    json_object_object_add(object, "complete", json_object_new_boolean(is_complete(exploration)));
    json_object_object_add(object, "races", races);
    json_object_object_add(object, "failure",
                           exploration->failure ? json_failure(exploration->failure) : NULL);
    clew_json_add_text(object, "message", text);
    return object;
}
