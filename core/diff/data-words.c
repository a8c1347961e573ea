#include "diff/data-words.h"

#include "base/containers/flat-map.h"
#include "base/text.h"
#include "diff/noise.h"
#include "history/attributes.h"
#include "history/describe.h"
#include "history/details/contents.h"
#include "infer/iterations.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_GROUP = 3 };

typedef struct {
    const ClewDifferences *differences;
    const ClewHistory *run;
    const ClewHistory *reference;
    gboolean shows_data;
    const char *goods; /* "the good run" or "the good runs" */
} Telling;

static const char *noun_of(const ClewHistory *history, ClewEvent event) {
    ClewType type = clew_history_type(history, event);
    const char *op = type == CLEW_WRITE ? NULL : clew_history_text(history, CLEW_FIELD_OP, event);
    if (op && (type != CLEW_READ || clew_history_instance(history, event)))
        return op;
    return type == CLEW_READ ? "receive" : type == CLEW_COLLECTIVE ? "collective" : "send";
}

static char *describe_call(const ClewHistory *history, ClewEvent event, ClewCallSite from) {
    GString *out = g_string_new(clew_quark_text(from.call));
    if (!from.call)
        g_string_printf(out, "the %s", noun_of(history, event));
    clew_describe_site(out, " at ", from.location);
    return g_string_free(out, FALSE);
}

char *clew_describe_start(const ClewHistory *history, ClewEvent event) {
    return describe_call(history, event, clew_event_start_site(history, event));
}

static char *describe_end(const ClewHistory *history, ClewEvent event) {
    return describe_call(history, event, clew_history_call_site(history, event));
}

static gboolean is_message(const ClewHistory *history, ClewEvent event) {
    return clew_history_type(history, event) == CLEW_WRITE ||
           clew_history_type(history, event) == CLEW_READ;
}

static gboolean is_reduction(const ClewHistory *history, ClewEvent event) {
    const char *op = noun_of(history, event);
    return strstr(op, "reduce") || strstr(op, "scan");
}

static void append_peer(GString *out, const ClewHistory *history, ClewEvent event) {
    gboolean is_read = clew_history_type(history, event) == CLEW_READ;
    ClewEvent sender = is_read ? clew_event_sender(history, event) : CLEW_NONE;
    gint64 peer = sender == CLEW_NONE ? clew_history_integer(history, CLEW_FIELD_PEER, event)
                                      : clew_history_pid(history, sender);
    if (peer >= 0)
        g_string_append_printf(out, " %s %" G_GINT64_FORMAT, is_read ? "from" : "to", peer);
}

/* "sends other data to 3". Several ranks have several peers. */
static void append_action(GString *out, const ClewHistory *run, const ClewOnset *onset,
                          guint n_ranks) {
    const char *s = n_ranks == 1 ? "s" : "";
    if (is_message(run, onset->event)) {
        g_string_append_printf(out, "%s%s other data", onset->is_got ? "receive" : "send", s);
        if (n_ranks == 1)
            append_peer(out, run, onset->event);
    } else if (clew_history_type(run, onset->event) == CLEW_FILE) {
        g_string_append_printf(out, "%s%s other data %s a file", onset->is_got ? "read" : "write",
                               s, onset->is_got ? "from" : "to");
    } else if (clew_history_type(run, onset->event) == CLEW_ONE_SIDED) {
        g_string_append_printf(out, "%s%s other data", noun_of(run, onset->event), s);
        if (n_ranks == 1)
            clew_describe_peer(out, run, onset->event);
    } else if (onset->is_got) {
        g_string_append_printf(out, "get%s another result from the %s", s,
                               noun_of(run, onset->event));
    } else {
        g_string_append_printf(out, "give%s other data to the %s", s, noun_of(run, onset->event));
    }
}

static void append_real(GString *out, const char *lead, const char *format, double real) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(real))
        g_string_append(g_string_append(out, lead),
                        g_ascii_formatd(digits, sizeof digits, format, real));
}

static ClewContents contents_of(const ClewHistory *history, ClewEvent event, gboolean is_got) {
    return is_got ? clew_history_got(history, event) : clew_history_gave(history, event);
}

static void append_contents(GString *out, ClewContents contents) {
    if (contents.digest != CLEW_NIL_CODE)
        g_string_append_printf(out, "; digest %016" G_GINT64_MODIFIER "x",
                               (guint64)contents.digest);
    append_real(out, ", least ", "%.17g", contents.least);
    append_real(out, ", greatest ", "%.17g", contents.greatest);
    append_real(out, ", total ", "%.17g", contents.total);
}

static void put_expected_and_found(const Telling *telling, const ClewOnset *onset,
                                   ClewDiagnostic *departure) {
    const ClewAlignment *alignment = telling->differences->alignment;
    ClewContents own = contents_of(telling->run, onset->event, onset->is_got);
    ClewContents other =
        contents_of(telling->reference, alignment->twins[onset->event], onset->is_got);
    gboolean is_result = onset->is_got && !is_message(telling->run, onset->event) &&
                         !clew_type_is_access(clew_history_type(telling->run, onset->event));
    GString *expected = g_string_new(NULL);
    GString *found = g_string_new(NULL);
    g_string_printf(expected, "the %s of %s", is_result ? "result" : "data", telling->goods);
    g_string_printf(found, "%s the %s", is_result ? "another result of" : "other data in",
                    noun_of(telling->run, onset->event));
    if (is_message(telling->run, onset->event))
        append_peer(found, telling->run, onset->event);
    else
        clew_describe_peer(found, telling->run, onset->event);
    if (own.nans > MAX(other.nans, 0))
        g_string_append_printf(found, ", with %" G_GINT64_FORMAT " NaN", own.nans);
    double distance = clew_relative_difference(alignment, onset->event, onset->is_got);
    if (distance > 0 && isfinite(distance))
        append_real(found, ", off by a relative ", "%.2g", distance);
    if (telling->shows_data) {
        append_contents(expected, other);
        append_contents(found, own);
    }
    departure->expected = g_string_free(expected, FALSE);
    departure->found = g_string_free(found, FALSE);
}

static void explain_got(GString *out, const Telling *telling, const ClewOnset *onset) {
    const char *same =
        telling->differences->tolerance > 0 ? "the same within the tolerance" : "the same";
    guint32 target = clew_history_target(telling->run, onset->event);
    if (target != CLEW_NONE)
        g_string_append_printf(out,
                               "All that rank %u had received was %s, so it computed something "
                               "else in its window, or the access raced with another.",
                               target, same);
    else if (clew_history_type(telling->run, onset->event) == CLEW_FILE)
        g_string_append_printf(out,
                               "All that had been written was %s, so the file differed before the "
                               "run, or the offset does.",
                               same);
    else if (is_message(telling->run, onset->event))
        g_string_append_printf(
            out, "What was sent was %s, so a buffer changed under way, or the datatypes differ.",
            same);
    else if (is_reduction(telling->run, onset->event))
        g_string_append_printf(out,
                               "Every rank's contribution was %s, so the order of the reduction "
                               "differs, or its operation does.",
                               same);
    else
        g_string_append_printf(out,
                               "What every rank gave was %s, so a buffer changed under way, or the "
                               "counts or datatypes differ.",
                               same);
}

static void explain_given(GString *out, const Telling *telling, const ClewOnset *onset) {
    g_autofree char *before = clew_describe_start(telling->run, onset->event);
    g_autofree char *after = onset->after == CLEW_NONE ? g_strdup("its start")
                                                       : describe_end(telling->run, onset->after);
    g_string_append_printf(out, "All that rank %u had received was the same%s%s.\n", onset->pid,
                           telling->differences->tolerance > 0 ? " within the tolerance" : "",
                           onset->noise == CLEW_NONE ? "" : ", apart from what is ignored");
    g_string_append_printf(
        out, "It computed something else between %s and %s%s.", after, before,
        onset->after == CLEW_NONE ? "" : ", or earlier in data that it had not sent yet");
}

static void append_message(GString *out, const ClewHistory *history, ClewEvent read,
                           gboolean with_tag) {
    gint64 tag = clew_history_integer(history, CLEW_FIELD_TAG, read);
    append_peer(out, history, read);
    if (with_tag && tag != CLEW_NIL_CODE)
        g_string_append_printf(out, " with tag %" G_GINT64_FORMAT, tag);
}

static void explain_race(GString *out, const Telling *telling, const ClewOnset *onset) {
    if (onset->race == CLEW_NONE) {
        g_string_append(out, "\nNo race went another way just before.");
        return;
    }
    g_autofree char *call = describe_end(telling->run, onset->race);
    gboolean has_same_peer =
        clew_history_code(telling->run, CLEW_FIELD_PEER, onset->race) ==
        clew_history_code(telling->reference, CLEW_FIELD_PEER, onset->race_in_reference);
    g_string_append_printf(
        out, "\nA race came just before: %s %s a message", call,
        clew_read_is_wildcard(telling->run, onset->race) ? "matched, by a wildcard," : "completed");
    append_message(out, telling->run, onset->race, has_same_peer);
    g_string_append(out, ", and in the good run one");
    append_message(out, telling->reference, onset->race_in_reference, has_same_peer);
    g_string_append_c(out, '.');
}

static gboolean has_windows(const ClewHistory *history) {
    for (guint i = 0; i < history->comms->len; i++)
        if (g_array_index(history->comms, ClewComm, i).kind == CLEW_OBJECT_WINDOW)
            return TRUE;
    return FALSE;
}

static char *explain(const Telling *telling, const ClewOnset *onset) {
    GString *out = g_string_new(NULL);
    if (onset->is_got) {
        explain_got(out, telling, onset);
        return g_string_free(out, FALSE);
    }
    explain_given(out, telling, onset);
    explain_race(out, telling, onset);
    if (onset->noise != CLEW_NONE) {
        g_autofree char *call = describe_end(telling->run, onset->noise);
        g_string_append_printf(
            out, "\nThe cause may also have come with ignored data, which it last got in %s.",
            call);
    }
    if (has_windows(telling->run))
        g_string_append(out,
                        "\nThe cause may also have come through shared memory or an atomic, whose "
                        "data is not compared.");
    return g_string_free(out, FALSE);
}

static void add_call(ClewDiagnostic *departure, const ClewHistory *run, ClewCallSite from) {
    GArray *ranks = clew_ids_new();
    clew_ids_add(ranks, clew_diagnostic_rank(departure));
    if (from.site)
        clew_ids_add(departure->sites, from.site);
    if (from.stack)
        clew_diagnostic_add_stack(departure, from.call, run->stacks, from.stack,
                                  g_array_ref(ranks));
    g_array_unref(ranks);
}

static ClewCallSite site_of(const ClewHistory *run, const ClewOnset *onset) {
    return onset->is_got ? clew_history_call_site(run, onset->event)
                         : clew_event_start_site(run, onset->event);
}

static void put_into_words(const Telling *telling, const ClewOnset *onset,
                           ClewDiagnostic *departure) {
    ClewCallSite from = site_of(telling->run, onset);
    departure->location = from.location;
    add_call(departure, telling->run, from);
    put_expected_and_found(telling, onset, departure);
    if (onset->is_source)
        departure->explanation = explain(telling, onset);
    else
        departure->severity = CLEW_SEVERITY_NOTE;
    if (onset->is_source && !onset->is_got && onset->after != CLEW_NONE)
        add_call(departure, telling->run, clew_history_call_site(telling->run, onset->after));
    GString *out = g_string_new(NULL);
    clew_describe_ranks(out, "Rank", departure->ranks);
    append_action(g_string_append_c(out, ' '), telling->run, onset, departure->ranks->len);
    clew_diagnostic_append_place(out, departure, " in ");
    departure->message = g_string_free(g_string_append_c(out, '.'), FALSE);
}

static json_object *json_event(const ClewHistory *history, ClewEvent event) {
    return event == CLEW_NONE ? NULL : clew_json_event(history, event);
}

static json_object *json_contents(ClewContents contents) {
    json_object *object = json_object_new_object();
    g_autofree char *digest =
        g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)contents.digest);
    clew_json_add_text(object, "digest", contents.digest == CLEW_NIL_CODE ? NULL : digest);
    const char *const keys[] = {"least", "greatest", "total"};
    const double values[] = {contents.least, contents.greatest, contents.total};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_object_add(object, keys[i],
                               isnan(values[i]) ? NULL : clew_json_scalar(clew_real(values[i])));
    return object;
}

static const char *name_origin(const ClewHistory *run, const ClewOnset *onset) {
    if (!onset->is_source)
        return NULL;
    if (onset->is_got)
        return !is_message(run, onset->event) && is_reduction(run, onset->event) ? "reduction"
                                                                                 : "transfer";
    return onset->race == CLEW_NONE ? "computation" : "race";
}

static json_object *json_details(const Telling *telling, const ClewOnset *onset,
                                 const ClewDiagnostic *departure) {
    json_object *object = json_object_new_object();
    gboolean has_computed = onset->is_source && !onset->is_got;
    ClewEvent twin = telling->differences->alignment->twins[onset->event];
    json_object_object_add(object, "ranks", clew_json_ids(departure->ranks));
    clew_json_add_text(object, "origin", name_origin(telling->run, onset));
    json_object_object_add(object, "after",
                           json_event(telling->run, has_computed ? onset->after : CLEW_NONE));
    json_object_object_add(object, "race",
                           json_event(telling->run, has_computed ? onset->race : CLEW_NONE));
    clew_json_add_text(object, "explanation", departure->explanation);
    if (telling->shows_data) {
        json_object_object_add(object, "expected_data",
                               json_contents(contents_of(telling->reference, twin, onset->is_got)));
        json_object_object_add(
            object, "found_data",
            json_contents(contents_of(telling->run, onset->event, onset->is_got)));
    }
    return object;
}

/* The good run's model counts the iterations. Where it has none, the passes of the place do. */
static gboolean count_iterations(const Telling *telling, const GArray *onsets,
                                 ClewDiagnostic **by_rank, const ClewProgress *progress,
                                 GError **error) {
    g_autofree ClewEvent *twins = g_new(ClewEvent, telling->run->n_procs + 1);
    memset(twins, 0xff, telling->run->n_procs * sizeof(ClewEvent));
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        twins[onset->pid] = telling->differences->alignment->twins[onset->event];
    }
    if (!clew_find_iterations(telling->reference, twins, by_rank, progress, error))
        return FALSE;
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        ClewDiagnostic *departure = by_rank[onset->pid];
        if (twins[onset->pid] != CLEW_NONE && !onset->shares_place)
            continue;
        clew_ids_add(g_array_set_size(departure->iterations, 0), onset->n_passes);
        g_free(departure->phase);
        departure->phase = g_strdup_printf("iteration %u", onset->n_passes);
    }
    return TRUE;
}

static guint64 group_of(const Telling *telling, const ClewOnset *onset,
                        const ClewDiagnostic *departure) {
    guint64 key = clew_hash_pair(site_of(telling->run, onset).location,
                                 departure->phase ? g_str_hash(departure->phase) : 0);
    key = clew_hash_mix(key, g_str_hash(noun_of(telling->run, onset->event)));
    return clew_hash_mix(key, (onset->is_got ? 2U : 0U) | (onset->is_source ? 1U : 0U));
}

/* Leaves the first of each group with the ranks and events of all, and the others without any. */
static void fold(const Telling *telling, const GArray *onsets, ClewDiagnostic **by_rank) {
    g_auto(ClewFlatMap) sizes = {0};
    g_auto(ClewFlatMap) leaders = {0};
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        ++*clew_flat_map_at(&sizes, group_of(telling, onset, by_rank[onset->pid]), 0);
    }
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        guint64 group = group_of(telling, onset, by_rank[onset->pid]);
        gboolean is_shared = clew_flat_map_get(&sizes, group) >= SMALLEST_GROUP ||
                             (onset->is_got && !is_message(telling->run, onset->event) &&
                              clew_history_instance(telling->run, onset->event));
        ClewDiagnostic *leader =
            by_rank[is_shared ? *clew_flat_map_at(&leaders, group, onset->pid) : onset->pid];
        clew_ids_add(leader->ranks, onset->pid);
        clew_ids_add(leader->events, onset->event);
    }
}

gboolean clew_describe_onsets(ClewComparison *comparison, const ClewDifferences *differences,
                              const GArray *onsets, gboolean shows_data, GPtrArray *sources,
                              GPtrArray *consequences, const ClewProgress *progress,
                              GError **error) {
    Telling telling = {differences, differences->alignment->run, differences->alignment->reference,
                       shows_data,
                       differences->noise->n_runs > 1 ? "the good runs" : "the good run"};
    g_autofree ClewDiagnostic **by_rank = g_new0(ClewDiagnostic *, telling.run->n_procs + 1);
    for (guint i = 0; i < onsets->len; i++)
        by_rank[g_array_index(onsets, ClewOnset, i).pid] =
            clew_diagnostic_new(CLEW_DEPARTURE_DATA, CLEW_NONE, NULL, 1);
    gboolean is_counted = count_iterations(&telling, onsets, by_rank, progress, error);
    if (is_counted)
        fold(&telling, onsets, by_rank);
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        ClewDiagnostic *departure = by_rank[onset->pid];
        if (departure->ranks->len == 0) {
            clew_diagnostic_free(departure);
            continue;
        }
        put_into_words(&telling, onset, departure);
        g_hash_table_insert(comparison->details, departure,
                            json_details(&telling, onset, departure));
        g_ptr_array_add(onset->is_source ? sources : consequences, departure);
    }
    return is_counted;
}
