/* Tries ever coarser models until the script of one matches. */
#include "infer/infer.h"

#include "base/text.h"
#include "infer/compare/causes.h"
#include "infer/model/extent.h"
#include "infer/script/verify.h"
#include "plot/wording.h"

/* Nobody reads a script of more phases than that, so a coarser one serves better. */
enum { MOST_PHASES = 1000, MOST_CONSEQUENCES_SHOWN = 3 };

static const char last_resort[] = "# The run is irregular throughout: any events will do.\n"
                                  "pch everything = ANY+ onsome PROCS\n\n"
                                  "match run = everything END\n";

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
        g_autoptr(GString) formula = g_string_new(NULL);
        clew_append_formula(formula, columns[i].formula, history);
        for (guint j = 0; presence != ABSENT && j < nodes->len + 2; j++) {
            const char *each = j == 0            ? "run"
                               : j <= nodes->len ? clew_quark_text(clew_ids_get(nodes, j - 1))
                                                 : "proc";
            g_string_append_printf(out, "with run foreach %s compute %s = %s\n", each,
                                   columns[i].name, formula->str);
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
    g_string_append(out, clew_run_is_truncated(history)  ? ", as far as they were traced.\n"
                         : clew_strings_are_cut(history) ? ", up to the trace's gap.\n"
                                                         : ".\n");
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

/* A run without a symptom, whose model has left nothing out, needs no walk. */
static gboolean walk_own_run(const ClewModel *model, ClewWalk **walk, const ClewProgress *progress,
                             GError **error) {
    if (!model->has_symptom && !model->has_oddities)
        return TRUE;
    *walk = clew_walk(model, model->spelling, progress, error);
    return *walk != NULL;
}

gboolean clew_find_exceptions(const ClewHistory *history, GPtrArray *exceptions,
                              GPtrArray *consequences, const ClewProgress *progress,
                              GError **error) {
    g_autoptr(ClewSpelling) spelling = clew_spelling_new(history, clew_finest_grain(history),
                                                         CLEW_TAGS_AS_NEEDED, progress, error);
    g_autoptr(ClewModel) model =
        spelling ? clew_model_new(spelling, CLEW_TOLERANT, progress, error) : NULL;
    g_autoptr(ClewWalk) walk = NULL;
    if (!model || !walk_own_run(model, &walk, progress, error))
        return FALSE;
    if (walk)
        clew_sort_out_causes(walk, exceptions, consequences);
    return TRUE;
}

/* The first model gives the exceptions. If it left out what was no fault, its script is not tried.
 */
static ClewScript *try_model(const ClewSpelling *spelling, ClewRigour rigour,
                             ClewInference *inference, const ClewProgress *progress,
                             GError **error) {
    g_autoptr(ClewModel) model = clew_model_new(spelling, rigour, progress, error);
    g_autoptr(ClewWalk) walk = NULL;
    if (!model || (rigour == CLEW_TOLERANT && !walk_own_run(model, &walk, progress, error)))
        return NULL;
    if (!inference->classes) {
        inference->classes = clew_list_rank_classes(model);
        if (walk)
            clew_sort_out_causes(walk, inference->exceptions, inference->consequences);
    }
    if (model->phases->len > MOST_PHASES || (walk && walk->has_misfits))
        return NULL;
    ClewScript *script =
        clew_verified_script(model, walk ? walk->odd_shares : NULL, progress, error);
    if (script)
        inference->gist = clew_gist_of(model, script->main_loop);
    return script;
}

static ClewScript *find_script(const ClewHistory *history, ClewInference *inference,
                               const ClewProgress *progress, GError **error) {
    ClewScript *script = NULL;
    for (ClewGrain grain = clew_finest_grain(history); grain < CLEW_N_GRAINS && !script && !*error;
         grain++) {
        g_autoptr(ClewSpelling) spelling =
            clew_spelling_new(history, grain, CLEW_TAGS_AS_NEEDED, progress, error);
        for (ClewRigour rigour = 0; rigour < CLEW_N_RIGOURS && !script && !*error; rigour++)
            script = try_model(spelling, rigour, inference, progress, error);
    }
    return script;
}

ClewInference *clew_infer(const ClewHistory *history, const ClewProgress *progress,
                          GError **error) {
    g_autoptr(ClewInference) inference = g_new0(ClewInference, 1);
    g_autoptr(GArray) everything = clew_ids_new();
    GError *failure = NULL;
    inference->exceptions = clew_diagnostics_new();
    inference->consequences = clew_diagnostics_new();
    g_autoptr(ClewScript) script = find_script(history, inference, progress, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    GString *text = g_string_new(NULL);
    clew_ids_add(everything, clew_intern("everything"));
    append_summary(text, history, inference->classes);
    append_exceptions(text, inference);
    g_string_append_printf(text, "\n%s", script ? script->text : last_resort);
    inference->script = g_string_free(text, FALSE);
    inference->sheet = write_sheet(history, script ? script->nodes : everything);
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
