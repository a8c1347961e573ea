/* Tries ever coarser models until the script of one is short and matches. */
#include "infer/infer.h"

#include "base/text.h"
#include "infer/causes.h"
#include "infer/verify.h"
#include "plot/wording.h"

enum { MOST_LINES = 120, MOST_CONSEQUENCES_SHOWN = 3, MOST_CREDIBLE_EXCEPTIONS = 40 };

static const char last_resort[] = "# The run is irregular throughout: any events will do.\n"
                                  "pch everything = ANY+ onsome PROCS\n\n"
                                  "match run = everything END\n";

typedef struct {
    const ClewHistory *history;
    const ClewProgress *progress;
    ClewInference *inference;
    char *body;
    GArray *nodes;
} Attempts;

typedef enum { ABSENT, ALL_ZERO, PRESENT } Presence;

static Presence find_field(const ClewHistory *history, ClewField field) {
    Presence presence = ABSENT;
    for (ClewEvent event = 0;
         presence != PRESENT &&
         event < MIN(history->n_events, clew_history_column(history, field)->length);
         event++) {
        ClewValue value = clew_history_get(history, field, event);
        if (clew_value_is_number(value))
            presence = clew_value_to_real(value) == 0 ? ALL_ZERO : PRESENT;
    }
    return presence;
}

/* The plot has every rank's part in every phase, so it holds all the waiting and all exceptions. */
static char *write_sheet(const ClewHistory *history, const GArray *nodes) {
    static const struct {
        ClewField field;
        const char *name;
        const char *formula;
    } columns[] = {
        {CLEW_FIELD_BYTES, "total_bytes", CLEW_TOTAL_BYTES},
        {CLEW_FIELD_WAIT, "total_wait", CLEW_TOTAL_WAIT},
    };
    GString *out = g_string_new(NULL);
    const char *plotted = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(columns) && nodes->len > 0; i++) {
        Presence presence = find_field(history, columns[i].field);
        for (guint j = 0; presence != ABSENT && j < nodes->len + 2; j++) {
            const char *each = j == 0            ? "run"
                               : j <= nodes->len ? clew_quark_text(clew_ids_get(nodes, j - 1))
                                                 : "proc";
            g_string_append_printf(out, "with run foreach %s compute %s = %s\n", each,
                                   columns[i].name, columns[i].formula);
        }
        plotted = presence == PRESENT ? columns[i].name : plotted;
    }
    if (!plotted && nodes->len > 0)
        g_string_append(out, "with run foreach proc compute total_events = count(leaf)\n");
    if (nodes->len > 0)
        g_string_append_printf(out, "with run show %s(proc) wrt parent as heatmap\n",
                               plotted ? plotted : "total_events");
    return g_string_free(out, FALSE);
}

static void append_summary(GString *out, const ClewHistory *history, const GPtrArray *classes) {
    g_string_append(out, "# Inferred from ");
    clew_append_count(out, history->n_events, "event");
    g_string_append(out, " on ");
    clew_append_count(out, history->n_procs, "rank");
    g_string_append(out,
                    clew_run_is_truncated(history) ? ", as far as they were traced.\n" : ".\n");
    for (guint i = 0; classes && i < classes->len; i++) {
        const ClewRankClass *class = classes->pdata[i];
        if (g_str_equal(class->name, "all"))
            return;
        g_string_append_printf(out, "%s%s ", i ? "; " : "# Ranks that behave alike: ", class->name);
        clew_append_ids_briefly(out, class->ranks);
        g_string_append(out, i + 1 == classes->len ? ".\n" : "");
    }
}

static void append_consequences(GString *out, const GPtrArray *consequences) {
    gboolean are_shown = consequences->len <= MOST_CONSEQUENCES_SHOWN;
    g_string_append_printf(out, "# %u more departure%s follow%s from that%c\n", consequences->len,
                           clew_plural(consequences->len), consequences->len == 1 ? "s" : "",
                           are_shown ? ':' : '.');
    if (are_shown)
        clew_diagnostics_append_lines(out, consequences, 0, "#   ");
}

static void append_exceptions(GString *out, const ClewInference *inference) {
    const GPtrArray *exceptions = inference->exceptions;
    if (exceptions->len == 0)
        return;
    g_string_append(out, "#\n# Exceptions to the rules below:\n");
    clew_diagnostics_append_lines(out, exceptions, 0, "#   ");
    if (inference->consequences->len > 0)
        append_consequences(out, inference->consequences);
}

static guint count_lines(const char *text) {
    guint count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void write_body(Attempts *attempts, const ClewWalk *walk, GError **error) {
    g_autoptr(ClewScript) script = clew_script_new(walk);
    g_autofree char *draft = script ? clew_script_write(script, NULL) : NULL;
    if (!draft || count_lines(draft) > MOST_LINES)
        return;
    attempts->body = clew_script_verify(script, walk->model, attempts->progress, error);
    if (attempts->body) {
        g_array_append_vals(attempts->nodes, clew_script_nodes(script)->data,
                            clew_script_nodes(script)->len);
        attempts->inference->gist = clew_gist_of(script);
    }
}

/* Returns the grain that the model came to have. */
static ClewGrain try_model(Attempts *attempts, ClewGrain grain, gboolean is_tolerant,
                           GError **error) {
    ClewInference *inference = attempts->inference;
    g_autoptr(ClewModel) model =
        clew_model_new(attempts->history, grain, is_tolerant, attempts->progress, error);
    g_autoptr(ClewWalk) walk =
        model ? clew_walk(model, attempts->history, NULL, attempts->progress, error) : NULL;
    if (!walk)
        return CLEW_N_GRAINS;
    write_body(attempts, walk, error);
    if (!inference->classes)
        inference->classes = clew_list_rank_classes(model);
    if (inference->exceptions->len == 0 && is_tolerant)
        clew_sort_out_causes(walk, inference->exceptions, inference->consequences);
    /* Where the script fails on a sound run, exceptions speak against the rules and not the run. */
    if (!attempts->body && (inference->exceptions->len > MOST_CREDIBLE_EXCEPTIONS ||
                            !(clew_run_is_unfinished(attempts->history) ||
                              clew_run_has_unread_message(attempts->history)))) {
        g_ptr_array_set_size(inference->exceptions, 0);
        g_ptr_array_set_size(inference->consequences, 0);
    }
    return model->census->grain;
}

ClewInference *clew_infer(const ClewHistory *history, const ClewProgress *progress,
                          GError **error) {
    g_autoptr(ClewInference) inference = g_new0(ClewInference, 1);
    g_autoptr(GArray) nodes = clew_ids_new();
    Attempts attempts = {history, progress, inference, .nodes = nodes};
    GError *failure = NULL;
    inference->exceptions = clew_diagnostics_new();
    inference->consequences = clew_diagnostics_new();
    for (ClewGrain grain = 0; grain < CLEW_N_GRAINS && !attempts.body && !failure; grain++) {
        grain = try_model(&attempts, grain, TRUE, &failure);
        if (!attempts.body && !failure)
            try_model(&attempts, grain, FALSE, &failure);
    }
    g_autofree char *body = attempts.body;
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    if (!body)
        clew_ids_add(nodes, clew_intern("everything"));
    GString *script = g_string_new(NULL);
    append_summary(script, history, inference->classes);
    append_exceptions(script, inference);
    g_string_append_printf(script, "\n%s", body ? body : last_resort);
    inference->script = g_string_free(script, FALSE);
    inference->sheet = write_sheet(history, nodes);
    return g_steal_pointer(&inference);
}

void clew_inference_free(ClewInference *inference) {
    g_free(inference->script);
    g_free(inference->sheet);
    g_free(inference->gist.body);
    g_ptr_array_unref(inference->exceptions);
    g_ptr_array_unref(inference->consequences);
    g_clear_pointer(&inference->classes, g_ptr_array_unref);
    g_free(inference);
}

json_object *clew_inference_json(const ClewInference *inference, const ClewHistory *history) {
    json_object *object = json_object_new_object();
    json_object *classes = json_object_new_array();
    for (guint i = 0; i < inference->classes->len; i++) {
        const ClewRankClass *class = inference->classes->pdata[i];
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "name", json_object_new_string(class->name));
        json_object_object_add(entry, "ranks", clew_json_ids(class->ranks));
        json_object_array_add(classes, entry);
    }
    json_object_object_add(object, "script", json_object_new_string(inference->script));
    json_object_object_add(object, "sheet", json_object_new_string(inference->sheet));
    json_object_object_add(object, "classes", classes);
    json_object_object_add(object, "exceptions",
                           clew_json_diagnostics(inference->exceptions, history));
    json_object_object_add(object, "consequences",
                           clew_json_diagnostics(inference->consequences, history));
    return object;
}
