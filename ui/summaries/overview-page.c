#include "summaries/overview-page.h"

#include "base/text.h"
#include "summaries/profile-view.h"
#include "summaries/remark-rows.h"

enum { LONGEST_COMMAND = 240 };

struct _ClewOverviewPage {
    ClewPane parent;
    GtkLabel *title;
    GtkLabel *origin;
    GtkListBox *run;
    GtkListBox *worst;
    GtkListBox *time;
    ClewWorker *worker;
    ClewSurvey *survey; /* NULL until the page has been in view, and it is made */
    gboolean has_started;
    ClewChecks checks; /* holds a reference to its findings */
    GPtrArray *on_model;
    GPtrArray *on_findings;
};

G_DEFINE_FINAL_TYPE(ClewOverviewPage, clew_overview_page, CLEW_TYPE_PANE)

static void empty(GtkListBox *list) {
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

static void mark_find(ClewOverviewPage *self, GtkListBoxRow *row) {
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    const ClewRemark *remark = clew_remark_of_row(row);
    clew_widget_set_class(row, "found",
                          search && remark &&
                              clew_remark_is_found(remark, clew_pane_history(self), search));
}

static void mark_finds(ClewOverviewPage *self) {
    GtkListBox *lists[] = {self->run, self->worst, self->time};
    GtkListBoxRow *row;
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (int j = 0; (row = gtk_list_box_get_row_at_index(lists[i], j)); j++)
            mark_find(self, row);
}

static void add_rows(GtkListBox *list, const GPtrArray *remarks, guint from, guint to) {
    for (guint i = from; i < MIN(to, remarks->len); i++)
        gtk_list_box_append(list, clew_remark_row_new(remarks->pdata[i]));
}

static void show_run(ClewOverviewPage *self) {
    const ClewInference *inference = clew_document_get_inference(clew_pane_document(self));
    empty(self->run);
    g_clear_pointer(&self->on_model, g_ptr_array_unref);
    if (!self->survey) {
        gtk_list_box_append(self->run, clew_busy_row_new("Counting the calls…"));
        return;
    }
    self->on_model = inference ? clew_remarks_on_model(inference) : g_ptr_array_new();
    add_rows(self->run, self->survey->size, 0, 1);
    if (!inference && !self->has_started && clew_document_is_fresh(clew_pane_document(self)))
        gtk_list_box_append(self->run, clew_busy_row_new("Looking for the main loop…"));
    else
        add_rows(self->run, self->on_model->len ? self->on_model : self->survey->calls, 0,
                 G_MAXUINT);
    add_rows(self->run, self->survey->size, 1, G_MAXUINT);
    add_rows(self->run, self->survey->ending, 0, G_MAXUINT);
    mark_finds(self);
}

static void show_time(ClewOverviewPage *self) {
    empty(self->time);
    if (!self->survey) {
        gtk_list_box_append(self->time, clew_busy_row_new("Adding up the time…"));
        return;
    }
    double sum = 0;
    for (ClewShareKind kind = 0; kind < CLEW_N_SHARES; kind++)
        sum += self->survey->shares[kind];
    if (sum > 0)
        gtk_list_box_append(self->time, clew_shares_row_new(self->survey->shares));
    add_rows(self->time, self->survey->time, 0, G_MAXUINT);
    mark_finds(self);
}

static void show_worst(ClewOverviewPage *self) {
    empty(self->worst);
    g_clear_pointer(&self->on_findings, g_ptr_array_unref);
    self->on_findings =
        clew_remarks_on_findings(clew_pane_history(self), self->checks,
                                 clew_document_get_inference(clew_pane_document(self)));
    add_rows(self->worst, self->on_findings, 0, G_MAXUINT);
    mark_finds(self);
}

typedef struct {
    ClewOverviewPage *page; /* stops its worker before it goes */
    ClewHistory *history;
    ClewSurvey *survey;
} Job;

static void survey(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Job *job = data;
    job->survey = clew_survey_new(job->history);
}

static void show_survey(gpointer data) {
    Job *job = data;
    job->page->survey = g_steal_pointer(&job->survey);
    show_run(job->page);
    show_time(job->page);
}

static void free_job(gpointer data) {
    Job *job = data;
    g_clear_pointer(&job->survey, clew_survey_free);
    clew_history_unref(job->history);
    g_free(job);
}

/* It waits for a frame, since a trace with work of its own leaves this page before it is drawn. */
static gboolean start_survey(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                             gpointer data G_GNUC_UNUSED) {
    static const ClewJobKind kind = {NULL, survey, show_survey, free_job};
    ClewOverviewPage *self = CLEW_OVERVIEW_PAGE(widget);
    if (self->survey || clew_worker_is_busy(self->worker) || !gtk_widget_get_mapped(widget) ||
        !clew_pane_snapshot(self))
        return G_SOURCE_REMOVE;
    Job job = {self, clew_history_ref(clew_pane_history(self))};
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
    return G_SOURCE_REMOVE;
}

static void on_opened(ClewOverviewPage *self) {
    const ClewHistory *history = clew_pane_history(self);
    g_autofree char *name =
        g_filename_display_basename(clew_document_get_path(clew_pane_document(self)));
    g_autofree char *folder = g_path_get_dirname(clew_document_get_path(clew_pane_document(self)));
    g_autofree char *origin = g_utf8_make_valid(history->command ? history->command : folder, -1);
    g_autoptr(GString) brief = g_string_new(origin);
    clew_shorten(brief, 0, LONGEST_COMMAND);
    gtk_label_set_text(self->title, name);
    gtk_label_set_text(self->origin, brief->str);
    show_run(self);
    show_time(self);
    show_worst(self);
    gtk_widget_add_tick_callback(GTK_WIDGET(self), start_survey, NULL, NULL);
}

static void on_started(ClewOverviewPage *self) {
    self->has_started = TRUE;
    if (!clew_document_get_inference(clew_pane_document(self)))
        show_run(self);
}

static void on_inferred(ClewOverviewPage *self) {
    show_run(self);
    show_worst(self);
}

static void on_checked(ClewOverviewPage *self, const ClewChecks *checks) {
    g_autoptr(GPtrArray) earlier = self->checks.findings;
    self->checks = *checks;
    if (checks->findings)
        g_ptr_array_ref(checks->findings);
    show_worst(self);
}

static void go_to_node(ClewDocument *document, const ClewRemark *remark) {
    clew_document_show_match(document, remark->tree);
    const ClewTable *table = clew_document_get_table(document);
    if (!table || clew_tree_name(table->tree, 0) != remark->tree)
        return;
    gboolean is_named = remark->name && clew_tree_knows(table->tree, remark->name);
    clew_document_select(document,
                         is_named ? clew_id_set_next(clew_tree_named(table->tree, remark->name), 0)
                                  : remark->node,
                         0);
}

/* The overview is of the whole run, so the view that bears it out has to be too. */
static void on_activated(ClewOverviewPage *self, GtkListBoxRow *row) {
    static const char *const pages[] = {
        [CLEW_LEAD_TIMELINE] = "timeline", [CLEW_LEAD_MATRIX] = "matrix",
        [CLEW_LEAD_STACKS] = "stacks",     [CLEW_LEAD_PROFILE] = "profile",
        [CLEW_LEAD_SHEET] = "sheet",       [CLEW_LEAD_FINDINGS] = "timeline"};
    ClewDocument *document = clew_pane_document(self);
    const ClewRemark *remark = clew_remark_of_row(row);
    if (!remark || remark->lead == CLEW_LEAD_NOWHERE)
        return;
    if (remark->lead == CLEW_LEAD_PROFILE || remark->lead == CLEW_LEAD_MATRIX)
        clew_document_set_range(document, NULL);
    if (remark->lead == CLEW_LEAD_PROFILE)
        g_signal_emit_by_name(document, "costs-wanted", remark->kind);
    gboolean has_no_events =
        remark->lead == CLEW_LEAD_FINDINGS && clew_pane_history(self)->n_rows == 0;
    clew_document_show_page(document, has_no_events ? "sheet" : pages[remark->lead]);
    if (remark->lead == CLEW_LEAD_SHEET)
        go_to_node(document, remark);
    else if (remark->lead == CLEW_LEAD_MATRIX)
        clew_document_select(document, 0, 0);
    else if (remark->lead == CLEW_LEAD_FINDINGS)
        g_signal_emit_by_name(document, "finding-wanted", remark->finding);
    clew_document_mark(document, remark->rows);
    if (remark->call != CLEW_NONE)
        clew_select_costly_call(document, remark->call);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "opened", G_CALLBACK(on_opened));
    clew_pane_answer(pane, "started", G_CALLBACK(on_started));
    clew_pane_answer(pane, "inferred", G_CALLBACK(on_inferred));
    clew_pane_answer(pane, "searched", G_CALLBACK(mark_finds));
    clew_pane_answer(pane, "checked", G_CALLBACK(on_checked));
}

static void map(GtkWidget *widget) {
    GTK_WIDGET_CLASS(clew_overview_page_parent_class)->map(widget);
    gtk_widget_add_tick_callback(widget, start_survey, NULL, NULL);
}

static void dispose(GObject *object) {
    ClewOverviewPage *self = CLEW_OVERVIEW_PAGE(object);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    G_OBJECT_CLASS(clew_overview_page_parent_class)->dispose(object);
    g_clear_pointer(&self->survey, clew_survey_free);
    g_clear_pointer(&self->on_model, g_ptr_array_unref);
    g_clear_pointer(&self->on_findings, g_ptr_array_unref);
    g_clear_pointer(&self->checks.findings, g_ptr_array_unref);
}

static void clew_overview_page_class_init(ClewOverviewPageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget_class->map = map;
    CLEW_PANE_CLASS(class)->attached = attached;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "overview-page.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewOverviewPage, title);
    gtk_widget_class_bind_template_child(widget_class, ClewOverviewPage, origin);
    gtk_widget_class_bind_template_child(widget_class, ClewOverviewPage, run);
    gtk_widget_class_bind_template_child(widget_class, ClewOverviewPage, worst);
    gtk_widget_class_bind_template_child(widget_class, ClewOverviewPage, time);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
}

static void clew_overview_page_init(ClewOverviewPage *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->checks.is_running = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
}
