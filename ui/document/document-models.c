/* Inferring a model of the open trace, and holding it against good runs. */
#include "document/document-private.h"
#include "session/offered-trees.h"
#include "view/phrases.h"

typedef struct {
    ClewDocument *document;
    ClewHistory *history;
    ClewInference *inference;
    GStrv good_paths;
    ClewComparisonOptions options;
    ClewComparison *comparison;
    GError *error;
} ModelJob;

static ModelJob *new_job(ClewDocument *self) {
    ModelJob *job = g_new0(ModelJob, 1);
    job->document = g_object_ref(self);
    job->history = clew_history_ref(clew_document_get_snapshot(self)->state->history);
    return job;
}

static void free_job(gpointer data) {
    ModelJob *job = data;
    g_clear_error(&job->error);
    g_clear_pointer(&job->comparison, clew_comparison_free);
    g_clear_pointer(&job->inference, clew_inference_free);
    g_strfreev(job->good_paths);
    clew_history_unref(job->history);
    g_object_unref(job->document);
    g_free(job);
}

const ClewInference *clew_document_get_inference(ClewDocument *self) {
    return self->inference;
}

gboolean clew_document_shows_inference(ClewDocument *self) {
    const ClewTable *table = clew_document_get_table(self);
    return table && g_ptr_array_find(self->inferred_matches, table->match, NULL);
}

void clew_document_follow_inference(ClewDocument *self, const ClewSnapshot *old) {
    const ClewSnapshot *snapshot = clew_document_get_snapshot(self);
    for (guint i = 0; i < old->tables->len; i++) {
        const ClewTable *was = old->tables->pdata[i];
        const ClewTable *is = clew_snapshot_find_table(snapshot, clew_tree_name(was->tree, 0));
        if (g_ptr_array_find(self->inferred_matches, was->match, NULL) && is &&
            is->tree->n_nodes == was->tree->n_nodes && is->match->status == was->match->status &&
            strstr(snapshot->transcript->script->str, self->inference->script))
            g_ptr_array_add(self->inferred_matches, clew_match_ref(is->match));
    }
}

static void infer(gpointer data, const ClewProgress *progress) {
    ModelJob *job = data;
    job->inference = clew_infer(job->history, progress, &job->error);
}

static void on_model_run(gpointer data, const GError *error, guint32 stopped_at) {
    ClewDocument *self = data;
    const ClewMatch *match = clew_state_latest_match(clew_document_get_snapshot(self)->state);
    g_ptr_array_set_size(self->inferred_matches, 0);
    if (match && !error)
        g_ptr_array_add(self->inferred_matches, clew_match_ref(match));
    if (!self->clean_script) {
        clew_document_finish_start(self, error, stopped_at);
        return;
    }
    g_signal_emit_by_name(self, "changed");
    if (error)
        clew_document_report_error(self, error);
}

/* The model is of the whole run, so what earlier statements have hidden is put back first. */
static void run_model(gpointer data) {
    ModelJob *job = data;
    ClewDocument *self = job->document;
    if (!job->inference) {
        on_model_run(self, job->error, 0);
        return;
    }
    const ClewState *state = clew_document_get_snapshot(self)->state;
    g_autofree char *text =
        g_strconcat(state->removers->len ? "restore\n" : "",
                    state->left_cursor || state->right_cursor ? "cursor reset\n" : "",
                    job->inference->script, job->inference->sheet,
                    "restore  # so that another model can match the same events\n", NULL);
    g_autoptr(ClewSource) source = clew_source_new("inferred.ari", text);
    g_clear_pointer(&self->inference, clew_inference_free);
    self->inference = g_steal_pointer(&job->inference);
    g_signal_emit_by_name(self, "inferred");
    clew_document_run_source(
        self, source, CLEW_FILES_CONFINED,
        clew_journal_new(CLEW_LOG_ONE_LINE, "Inferred a model. Its statements are under Script."),
        on_model_run, self);
}

void clew_document_infer(ClewDocument *self) {
    static const ClewJobKind kind = {NULL, infer, run_model, free_job};
    clew_worker_add(self->worker, &kind, new_job(self));
}

static void compare(gpointer data, const ClewProgress *progress) {
    ModelJob *job = data;
    g_autoptr(GPtrArray) goods =
        clew_open_runs((const char *const *)job->good_paths, g_strv_length(job->good_paths),
                       progress, &job->error);
    if (goods)
        job->comparison =
            clew_compare_runs(goods, job->history, job->options, progress, &job->error);
}

static void finish_comparing(gpointer data) {
    const ModelJob *job = data;
    if (job->comparison)
        g_signal_emit_by_name(job->document, "compared", job->comparison, job->good_paths);
    else
        clew_document_report_error(job->document, job->error);
}

void clew_document_compare(ClewDocument *self, const char *const *good_paths,
                           ClewComparisonOptions options) {
    static const ClewJobKind kind = {NULL, compare, finish_comparing, free_job};
    ModelJob *job = new_job(self);
    job->good_paths = g_strdupv((GStrv)good_paths);
    job->options = options;
    clew_worker_add(self->worker, &kind, job);
}

/* A tree that has just left the offers stands first. */
static void on_tree_made(gpointer self, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    if (error) {
        clew_document_report_error(self, error);
        g_signal_emit_by_name(self, "changed");
    } else {
        const ClewTable *table = clew_document_get_snapshot(self)->tables->pdata[0];
        clew_document_show_match(self, clew_tree_name(table->tree, 0));
    }
}

void clew_document_show_tree(ClewDocument *self, const char *name) {
    const ClewSnapshot *snapshot = clew_document_get_snapshot(self);
    const ClewOfferedTree *offer = clew_offered_tree_find(name);
    if (!offer || clew_snapshot_find_table(snapshot, clew_intern(name)))
        clew_document_show_match(self, clew_intern(name));
    else
        clew_document_run(self, offer->first_plot(snapshot->state->history), on_tree_made, self);
}

void clew_document_find_alarms(ClewDocument *self, const ClewFigure *figure, ClewAlarms *alarms) {
    const ClewTable *table =
        clew_snapshot_table_of(clew_document_get_snapshot(self), figure->plot->nodes.tree);
    const ClewInference *inference = clew_document_get_inference(self);
    clew_alarms_init(alarms, figure, table ? table->match : NULL,
                     inference ? inference->exceptions : NULL);
}
