/* Modelling by mouse. The script is worked out on the worker, and then run as any other. */
#include "document/document-private.h"
#include "modelling/make-pattern.h"
#include "modelling/snapping.h"

typedef struct {
    ClewDocument *document;
    ClewTable *table; /* of the selection, or NULL */
    guint32 node;
    ClewEvent event;
    ClewTimeRange *range; /* in place of the node, or NULL */
    ClewRefinement refinement;

    ClewSnapshot *snapshot;
    ClewMadePattern made;
    char *script;
    GError *error;
} Job;

static ClewEvent loose_event(ClewDocument *self) {
    return self->selection.node == 0 ? clew_document_get_event(self) : CLEW_NONE;
}

static Job *new_job(ClewDocument *self) {
    Job *job = g_new0(Job, 1);
    const ClewTable *table = clew_document_get_table(self);
    *job = (Job){g_object_ref(self), table ? clew_table_ref(table) : NULL, self->selection.node,
                 loose_event(self)};
    return job;
}

static void take_snapshot(gpointer data) {
    Job *job = data;
    job->snapshot = clew_snapshot_ref(clew_document_get_snapshot(job->document));
}

static void free_job(gpointer data) {
    Job *job = data;
    g_clear_error(&job->error);
    g_free(job->script);
    clew_made_pattern_clear(&job->made);
    g_clear_pointer(&job->snapshot, clew_snapshot_unref);
    g_free(job->refinement.text);
    g_free(job->range);
    g_clear_pointer(&job->table, clew_table_unref);
    g_object_unref(job->document);
    g_free(job);
}

static void make_pattern(gpointer data, const ClewProgress *progress) {
    Job *job = data;
    const ClewState *state = job->snapshot->state;
    g_autoptr(GArray) events =
        job->range ? clew_snap_range(state->history, job->range) : clew_ids_new();
    if (!job->range) {
        clew_tree_add_events(job->table->tree, job->node, events);
        clew_ids_sort_unique(events);
    }
    clew_make_pattern(state, events, &job->made, progress, &job->error);
}

static void show_pattern(gpointer data, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    ClewDocument *self = data;
    if (error) {
        clew_document_report_error(self, error);
        return;
    }
    const ClewTree *tree = clew_document_get_table(self)->tree;
    const char *name = clew_quark_text(clew_tree_name(tree, self->made_node));
    guint32 count = clew_tree_named(tree, clew_intern(name))->count;
    g_autofree char *news = count == 1 ? g_strdup_printf("The run has “%s” only once", name)
                                       : g_strdup_printf("The run has “%s” %'u times", name, count);
    clew_document_set_range(self, NULL);
    clew_document_show_page(self, "sheet");
    clew_document_select(self, self->made_node, 0);
    clew_document_tell(self, news);
}

static void run_pattern(gpointer data) {
    const Job *job = data;
    ClewDocument *self = job->document;
    if (job->error) {
        clew_document_report_error(self, job->error);
        return;
    }
    self->made_node = job->made.node;
    clew_worker_expect_sequel(self->worker);
    clew_document_run(self, job->made.script, show_pattern, self);
}

void clew_document_make_pattern(ClewDocument *self, gboolean of_node) {
    static const ClewJobKind kind = {take_snapshot, make_pattern, run_pattern, free_job};
    if (of_node ? !clew_document_get_table(self) : !self->range)
        return;
    Job *job = new_job(self);
    job->range = of_node ? NULL : g_memdup2(self->range, sizeof *self->range);
    clew_worker_add(self->worker, &kind, job);
}

GArray *clew_document_list_refinements(ClewDocument *self) {
    return clew_list_refinements(&(ClewRefined){clew_document_get_snapshot(self),
                                                clew_document_get_table(self)->match,
                                                self->selection.node, loose_event(self)});
}

static void refine(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Job *job = data;
    job->script =
        clew_refine(&(ClewRefined){job->snapshot, job->table->match, job->node, job->event},
                    &job->refinement, &job->error);
}

static void run_refined(gpointer data) {
    const Job *job = data;
    if (job->error) {
        clew_document_report_error(job->document, job->error);
        return;
    }
    clew_worker_expect_sequel(job->document->worker);
    clew_document_run_refined(job->document, job->script, clew_tree_name(job->table->tree, 0));
}

void clew_document_refine(ClewDocument *self, ClewRefinement refinement) {
    static const ClewJobKind kind = {take_snapshot, refine, run_refined, free_job};
    Job *job = new_job(self);
    job->refinement = refinement;
    job->refinement.text = g_strdup(refinement.text);
    clew_worker_add(self->worker, &kind, job);
}
