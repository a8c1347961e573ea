#include "panes/findings-view.h"

#include "base/error.h"
#include "check/check.h"
#include "history/endings.h"
#include "overview/remarks.h"
#include "panes/finding-list.h"
#include "review/suppressions.h"
#include "widgets/dialogs.h"

/* Errors are quicker to find than the rest, so they are shown first. */
typedef enum { ERRORS, THE_REST, DONE } Pass;

struct _ClewFindingsView {
    ClewPane parent;
    GtkScrolledWindow *scroller;
    ClewFindingList *departures;
    ClewFindingList *faults;
    ClewFindingList *exceptions;
    ClewFindingList *notes;
    GtkSpinner *spinner;
    GtkLabel *status;
    GtkWidget *stop_button;
    GtkWidget *resume_button;
    GtkWidget *silence_button;
    ClewWorker *worker;  /* its own, so that statements need not wait for checks */
    Pass pass;           /* the first that is not done */
    GPtrArray *findings; /* of the latest that is, or NULL */
    gboolean is_stopped;
    gboolean has_errors;
    gboolean has_ended_badly;
    GSimpleActionGroup *actions;
    char *known_path; /* of the file of suppressions, or NULL */
    GStrv good_paths; /* of the latest comparison, or NULL */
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

static void bring_up(ClewFindingsView *self, ClewFindingList *list) {
    double top = 0;
    g_signal_emit_by_name(self, "wanted");
    gtk_widget_translate_coordinates(GTK_WIDGET(list), gtk_widget_get_parent(GTK_WIDGET(list)), 0,
                                     0, NULL, &top);
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller),
                             list == self->departures ? 0 : top);
}

static void on_finding_wanted(ClewFindingsView *self, const ClewDiagnostic *finding) {
    ClewFindingList *lists[] = {self->faults, self->exceptions, self->notes};
    g_signal_emit_by_name(self, "wanted");
    for (gsize i = 0; finding && i < G_N_ELEMENTS(lists); i++) {
        if (clew_finding_list_choose(lists[i], finding)) {
            bring_up(self, lists[i]);
            return;
        }
    }
    if (finding)
        clew_document_mark(clew_pane_document(self), finding->events);
}

static void show_first_of(ClewFindingsView *self, ClewFindingList *list) {
    bring_up(self, list);
    if (clew_finding_list_choose_first(list))
        clew_document_show_page(clew_pane_document(self), "timeline");
}

void clew_findings_view_show_exception(ClewFindingsView *self) {
    show_first_of(self, self->exceptions);
}

/* Work that was saved comes back as it was left, and a run that broke off stays on Stacks, which
 * has chosen a rank. */
static void lead_to_errors(ClewFindingsView *self) {
    if (!self->has_errors || clew_document_has_saved_view(clew_pane_document(self)))
        return;
    if (self->has_ended_badly && (clew_document_is_fresh(clew_pane_document(self)) ||
                                  clew_run_broke_off(clew_pane_history(self)))) {
        bring_up(self, self->faults);
        clew_finding_list_mark_first(self->faults);
    } else if (self->has_ended_badly) {
        show_first_of(self, self->faults);
    } else {
        g_signal_emit_by_name(self, "wanted");
    }
}

typedef struct {
    ClewFindingsView *view; /* stops its worker before it goes */
    ClewHistory *history;
    Pass pass;
    char *known_path;
    GPtrArray *findings; /* NULL if it was cut short */
    guint n_silenced;
    GError *error;
} Check;

static void check(gpointer data, const ClewProgress *progress) {
    Check *job = data;
    g_autoptr(GPtrArray) known = clew_suppressions_new();
    if (job->known_path && !clew_suppressions_read(known, job->known_path, &job->error))
        return;
    job->findings = job->pass == ERRORS ? clew_check_errors(job->history, progress, &job->error)
                                        : clew_check(job->history, progress, &job->error);
    job->n_silenced = job->findings ? clew_silence(job->findings, known) : 0;
}

static void show_errors(ClewFindingsView *self, const GPtrArray *findings) {
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (finding->severity != CLEW_SEVERITY_ERROR)
            continue;
        clew_finding_list_add(self->faults, finding, NULL);
        self->has_errors = TRUE;
        self->has_ended_badly |= finding->kind == CLEW_FINDING_CRASH ||
                                 finding->kind == CLEW_FINDING_DEADLOCK ||
                                 clew_pane_history(self)->pending->len > 0;
    }
    lead_to_errors(self);
}

static void show_the_rest(ClewFindingsView *self, const GPtrArray *findings) {
    for (guint i = 0; i < findings->len; i++) {
        ClewSeverity severity = clew_diagnostics_get(findings, i)->severity;
        if (severity != CLEW_SEVERITY_ERROR)
            clew_finding_list_add(severity == CLEW_SEVERITY_NOTE ? self->notes : self->faults,
                                  findings->pdata[i], NULL);
    }
}

static void show_status(ClewFindingsView *self, const char *text, gboolean is_checking) {
    gtk_label_set_text(self->status, text);
    g_object_set(self->spinner, "spinning", is_checking, "visible", is_checking, NULL);
    gtk_widget_set_visible(self->stop_button, is_checking);
    gtk_widget_set_visible(self->silence_button, !is_checking);
    gtk_widget_set_visible(self->resume_button, !is_checking && self->pass != DONE);
    g_signal_emit_by_name(clew_pane_document(self), "checked",
                          &(ClewChecks){self->findings, is_checking, self->pass == DONE});
}

static void start_pass(ClewFindingsView *self);

static void finish_check(gpointer data) {
    const Check *job = data;
    ClewFindingsView *self = job->view;
    if (self->is_stopped || !job->findings) {
        show_status(self, self->is_stopped ? "The checks were stopped" : job->error->message,
                    FALSE);
        return;
    }
    g_clear_pointer(&self->findings, g_ptr_array_unref);
    self->findings = g_ptr_array_ref(job->findings);
    if (self->pass++ == ERRORS) {
        show_errors(self, job->findings);
        start_pass(self);
    } else {
        show_the_rest(self, job->findings);
        g_autofree char *silenced =
            job->known_path ? g_strdup_printf("Known findings silenced: %u", job->n_silenced)
                            : NULL;
        show_status(self,
                    silenced           ? silenced
                    : self->has_errors ? "Click a finding to see its events"
                                       : "The checks found no errors",
                    FALSE);
    }
    count(self);
}

static void free_check(gpointer data) {
    Check *job = data;
    g_clear_error(&job->error);
    g_clear_pointer(&job->findings, g_ptr_array_unref);
    clew_history_unref(job->history);
    g_free(job->known_path);
    g_free(job);
}

static void start_pass(ClewFindingsView *self) {
    static const ClewJobKind kind = {NULL, check, finish_check, free_check};
    Check job = {self, clew_history_ref(clew_pane_history(self)), self->pass,
                 g_strdup(self->known_path)};
    self->is_stopped = FALSE;
    show_status(self, "Checking…", TRUE);
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
}

static void on_stop(ClewFindingsView *self) {
    self->is_stopped = TRUE;
    clew_worker_cancel(self->worker);
}

static void on_opened(ClewFindingsView *self) {
    clew_finding_list_begin(self->faults, "Errors and Warnings");
    clew_finding_list_begin(self->notes, "Notes");
    start_pass(self);
}

/* A faulty file leaves the findings as they are. */
static void silence_by(gpointer data, const char *path) {
    ClewFindingsView *self = data;
    g_autoptr(GPtrArray) known = clew_suppressions_new();
    g_autoptr(GError) error = NULL;
    if (!clew_suppressions_read(known, path, &error)) {
        g_autofree char *message = clew_error_format(error);
        gtk_label_set_text(self->status, g_strchomp(message));
        return;
    }
    g_free(self->known_path);
    self->known_path = g_strdup(path);
    self->pass = ERRORS;
    self->has_errors = self->has_ended_badly = FALSE;
    on_opened(self);
}

static void on_silence(GtkWidget *self) {
    clew_choose_file(self, GTK_FILE_CHOOSER_ACTION_OPEN, "Choose a File of Suppressions", NULL,
                     silence_by);
}

static void on_inferred(ClewFindingsView *self) {
    const ClewInference *inference = clew_document_get_inference(clew_pane_document(self));
    clew_finding_list_begin(self->exceptions, "Exceptions to the Inferred Model");
    clew_finding_list_add_some(self->exceptions, inference->exceptions, "Exception", "Exception");
    clew_finding_list_add_some(self->exceptions, inference->consequences, "Consequence",
                               "Consequence");
    count(self);
}

static gboolean is_on(ClewFindingsView *self, const char *option) {
    g_autoptr(GVariant) state =
        g_action_group_get_action_state(G_ACTION_GROUP(self->actions), option);
    return g_variant_get_boolean(state);
}

static void compare(ClewFindingsView *self, const char *const *paths) {
    g_autoptr(GVariant) tolerance =
        g_action_group_get_action_state(G_ACTION_GROUP(self->actions), "tolerance");
    ClewDiffOptions structure = {.timing = is_on(self, "timing"),
                                 .loop_counts = is_on(self, "loop-counts"),
                                 .wildcard_order = is_on(self, "wildcard-order")};
    clew_document_compare(
        clew_pane_document(self), paths,
        (ClewComparisonOptions){structure, is_on(self, "data"),
                                g_ascii_strtod(g_variant_get_string(tolerance, NULL), NULL),
                                is_on(self, "with-data")});
}

static void compare_with(gpointer self, const char *path) {
    compare(self, (const char *const[]){path, NULL});
}

/* A run that agrees with itself would vouch for its timers. */
static void compare_also_with(gpointer data, const char *path) {
    ClewFindingsView *self = data;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)self->good_paths);
    if (!g_strv_contains((const char *const *)self->good_paths, path))
        g_strv_builder_add(builder, path);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    compare(self, (const char *const *)paths);
}

static void add_good_run(GSimpleAction *action G_GNUC_UNUSED, GVariant *none G_GNUC_UNUSED,
                         gpointer self) {
    clew_choose_trace(self, "Choose Another Good Run", compare_also_with);
}

static void allow_adding(ClewFindingsView *self) {
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), "add");
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action), self->good_paths != NULL);
}

static void choose_good_run(GSimpleAction *action G_GNUC_UNUSED, GVariant *kind, gpointer self) {
    gboolean is_bundle = g_str_equal(g_variant_get_string(kind, NULL), "bundle");
    clew_choose_file(
        self, is_bundle ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN,
        "Choose a Good Run", NULL, compare_with);
}

static void set_option(GSimpleAction *action, GVariant *state, gpointer data) {
    ClewFindingsView *self = data;
    g_simple_action_set_state(action, state);
    if (self->good_paths)
        compare(self, (const char *const *)self->good_paths);
}

static void begin_departures(ClewFindingsView *self) {
    g_autoptr(GString) title = g_string_new("Compared with ");
    for (GStrv path = self->good_paths; *path; path++) {
        g_autofree char *name = g_filename_display_basename(*path);
        g_string_append_printf(title, "%s%s",
                               path == self->good_paths ? ""
                               : path[1]                ? ", "
                                                        : " and ",
                               name);
    }
    clew_finding_list_begin(self->departures, title->str);
}

/* The note on an unconfirmed difference speaks of the command line, so it gets a row instead. */
static void add_notes(ClewFindingsView *self, const ClewComparison *comparison) {
    const ClewDiagnostic *unconfirmed = comparison->unconfirmed;
    if (unconfirmed) {
        clew_finding_list_add(self->departures, unconfirmed, "First Difference");
        clew_finding_list_add_remark(
            self->departures,
            "That may be a timer or a seed. Add another good run under Compare to tell.");
    }
    for (guint i = 0; i < comparison->diff->notes->len; i++)
        if (!unconfirmed || !strstr(comparison->diff->notes->pdata[i], unconfirmed->message))
            clew_finding_list_add_remark(self->departures, comparison->diff->notes->pdata[i]);
}

static void on_compared(ClewFindingsView *self, const ClewComparison *comparison, GStrv paths) {
    const ClewDiff *diff = comparison->diff;
    g_strfreev(self->good_paths);
    self->good_paths = g_strdupv(paths);
    allow_adding(self);
    begin_departures(self);
    if (diff->departures->len == 0 && !comparison->unconfirmed)
        clew_finding_list_add_remark(self->departures,
                                     paths[1] ? "This run does what the good ones do."
                                              : "This run does what the good one does.");
    clew_finding_list_add_some(self->departures, diff->departures, "First Departure",
                               "Another Departure");
    clew_finding_list_add_some(self->departures, diff->consequences, "Consequence", "Consequence");
    add_notes(self, comparison);
    count(self);
    show_first_of(self, self->departures);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "opened", G_CALLBACK(on_opened));
    clew_pane_answer(pane, "started", G_CALLBACK(lead_to_errors));
    clew_pane_answer(pane, "inferred", G_CALLBACK(on_inferred));
    clew_pane_answer(pane, "finding-wanted", G_CALLBACK(on_finding_wanted));
    clew_pane_answer(pane, "compared", G_CALLBACK(on_compared));
}

static void dispose(GObject *object) {
    ClewFindingsView *self = CLEW_FINDINGS_VIEW(object);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->findings, g_ptr_array_unref);
    g_clear_object(&self->actions);
    g_clear_pointer(&self->known_path, g_free);
    g_clear_pointer(&self->good_paths, g_strfreev);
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
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, stop_button);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, resume_button);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingsView, silence_button);
    gtk_widget_class_bind_template_callback(widget_class, on_silence);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, start_pass);
    g_signal_new("counted", CLEW_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
    g_signal_new("wanted", CLEW_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void clew_findings_view_init(ClewFindingsView *self) {
    static const GActionEntry entries[] = {
        {"with", choose_good_run, "s"},
        {"add", add_good_run},
        {"data", .state = "false", .change_state = set_option},
        {"with-data", .state = "false", .change_state = set_option},
        {"tolerance", NULL, "s", "'0'", set_option},
        {"timing", .state = "false", .change_state = set_option},
        {"loop-counts", .state = "false", .change_state = set_option},
        {"wildcard-order", .state = "false", .change_state = set_option},
    };
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    allow_adding(self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "compare", G_ACTION_GROUP(self->actions));
    gtk_widget_init_template(GTK_WIDGET(self));
}
