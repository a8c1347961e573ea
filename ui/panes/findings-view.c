#include "panes/findings-view.h"

#include "check/check.h"
#include "infer/diff.h"
#include "panes/finding-list.h"

struct _ClewFindingsView {
    ClewPane parent;
    GtkScrolledWindow *scroller;
    ClewFindingList *departures;
    ClewFindingList *faults;
    ClewFindingList *exceptions;
    ClewFindingList *notes;
    GtkSpinner *spinner;
    GtkLabel *status;
    ClewWorker *worker; /* its own, so that statements need not wait for checks */
    gboolean has_errors;
    gboolean has_ended_badly;
};

G_DEFINE_FINAL_TYPE(ClewFindingsView, clew_findings_view, CLEW_TYPE_PANE)

gboolean clew_findings_view_is_checking(ClewFindingsView *self) {
    return clew_worker_is_busy(self->worker);
}

static void count(ClewFindingsView *self) {
    g_signal_emit_by_name(self, "counted",
                          clew_finding_list_count(self->departures) +
                              clew_finding_list_count(self->faults) +
                              clew_finding_list_count(self->exceptions));
}

static void show_first_of(ClewFindingsView *self, ClewFindingList *list) {
    double top = 0;
    g_signal_emit_by_name(self, "wanted");
    gtk_widget_translate_coordinates(GTK_WIDGET(list), gtk_widget_get_parent(GTK_WIDGET(list)), 0,
                                     0, NULL, &top);
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller),
                             list == self->departures ? 0 : top);
    clew_finding_list_choose_first(list);
}

void clew_findings_view_show_exception(ClewFindingsView *self) {
    show_first_of(self, self->exceptions);
}

/* Work that was saved comes back as it was left. */
static void lead_to_errors(ClewFindingsView *self) {
    if (!self->has_errors || clew_document_has_saved_view(clew_pane_document(self)))
        return;
    if (self->has_ended_badly)
        show_first_of(self, self->faults);
    else
        g_signal_emit_by_name(self, "wanted");
}

typedef struct {
    ClewFindingsView *view; /* stops its worker before it goes */
    ClewHistory *history;
    gboolean is_full;
    GPtrArray *findings;
} Check;

static void check(gpointer data, const ClewProgress *progress) {
    Check *job = data;
    job->findings = (job->is_full ? clew_check : clew_check_errors)(job->history, progress, NULL);
}

static void show_findings(gpointer data) {
    const Check *job = data;
    ClewFindingsView *self = job->view;
    if (!job->findings)
        return;
    for (guint i = 0; i < job->findings->len; i++) {
        const ClewFinding *finding = job->findings->pdata[i];
        ClewSeverity severity = clew_finding_severity(finding);
        if ((severity == CLEW_SEVERITY_ERROR) != job->is_full)
            clew_finding_list_add_finding(
                severity == CLEW_SEVERITY_NOTE ? self->notes : self->faults, finding);
    }
    count(self);
    if (job->is_full) {
        gtk_spinner_stop(self->spinner);
        gtk_widget_hide(GTK_WIDGET(self->spinner));
        gtk_label_set_text(self->status, self->has_errors ? "Click a finding to see its events"
                                                          : "The checks found no errors");
        return;
    }
    self->has_errors = clew_findings_count(job->findings, CLEW_SEVERITY_ERROR) > 0;
    for (guint i = 0; i < job->findings->len; i++) {
        ClewFindingKind kind = ((const ClewFinding *)job->findings->pdata[i])->kind;
        self->has_ended_badly |= kind == CLEW_FINDING_CRASH || kind == CLEW_FINDING_DEADLOCK ||
                                 job->history->pending->len > 0;
    }
    lead_to_errors(self);
}

static void free_check(gpointer data) {
    Check *job = data;
    g_clear_pointer(&job->findings, g_ptr_array_unref);
    clew_history_unref(job->history);
    g_free(job);
}

/* Errors are quicker to find than the rest, so they are shown first. */
static void on_opened(ClewFindingsView *self) {
    static const ClewJobKind kind = {NULL, check, show_findings, free_check};
    const ClewHistory *history =
        clew_document_get_snapshot(clew_pane_document(self))->state->history;
    clew_finding_list_begin(self->faults, "Errors and Warnings");
    clew_finding_list_begin(self->notes, "Notes");
    gtk_spinner_start(self->spinner);
    for (int pass = 0; pass < 2; pass++)
        clew_worker_add(
            self->worker, &kind,
            g_memdup2(&(Check){self, clew_history_ref(history), pass == 1}, sizeof(Check)));
}

static void on_inferred(ClewFindingsView *self) {
    const ClewInference *inference = clew_document_get_inference(clew_pane_document(self));
    clew_finding_list_begin(self->exceptions, "Exceptions to the Inferred Model");
    clew_finding_list_add_departures(self->exceptions, inference->exceptions,
                                     inference->consequences, "Exception", "Exception");
    count(self);
}

static void on_compared(ClewFindingsView *self, const ClewDiff *diff, const char *good) {
    g_autofree char *title = g_strconcat("Compared with ", good, NULL);
    clew_finding_list_begin(self->departures, title);
    if (diff->departures->len == 0)
        clew_finding_list_add_remark(self->departures, "This run does what the good one does.");
    clew_finding_list_add_departures(self->departures, diff->departures, diff->consequences,
                                     "First Departure", "Another Departure");
    for (guint i = 0; i < diff->notes->len; i++)
        clew_finding_list_add_remark(self->departures, diff->notes->pdata[i]);
    count(self);
    show_first_of(self, self->departures);
}

static void attached(ClewPane *pane) {
    ClewDocument *document = clew_pane_document(pane);
    g_signal_connect_object(document, "opened", G_CALLBACK(on_opened), pane, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "started", G_CALLBACK(lead_to_errors), pane,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "inferred", G_CALLBACK(on_inferred), pane, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "compared", G_CALLBACK(on_compared), pane, G_CONNECT_SWAPPED);
}

static void dispose(GObject *object) {
    ClewFindingsView *self = CLEW_FINDINGS_VIEW(object);
    if (self->worker)
        clew_worker_stop(self->worker);
    g_clear_object(&self->worker);
    G_OBJECT_CLASS(clew_findings_view_parent_class)->dispose(object);
}

static void clew_findings_view_class_init(ClewFindingsViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->attached = attached;
    g_type_ensure(CLEW_TYPE_FINDING_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "findings-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, scroller);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, departures);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, faults);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, exceptions);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, notes);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, status);
    g_signal_new("counted", CLEW_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
    g_signal_new("wanted", CLEW_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void clew_findings_view_init(ClewFindingsView *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
}
