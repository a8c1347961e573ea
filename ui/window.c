#include "window.h"

#include "base/text.h"
#include "pictures/topology-view.h"
#include "recorder.h"
#include "start-page.h"
#include "widgets/dialogs.h"
#include "widgets/focus.h"
#include "widgets/progress-bar.h"
#include "workbench.h"

struct _ClewWindow {
    AdwApplicationWindow parent;
    AdwWindowTitle *title;
    AdwViewSwitcher *switcher;
    GtkWidget *tools;
    AdwToastOverlay *toasts;
    GWeakRef toast; /* the latest */
    GtkStack *pages;
    ClewStartPage *start_page;
    ClewWorkbench *workbench;
    ClewProgressBar *progress;
    ClewDocument *document;
    gboolean closes_when_saved;
    ClewExportFunc *export; /* whose file is being chosen */
};

G_DEFINE_FINAL_TYPE(ClewWindow, clew_window, ADW_TYPE_APPLICATION_WINDOW)

ClewWindow *clew_window_new(GtkApplication *application) {
    return g_object_new(CLEW_TYPE_WINDOW, "application", application, NULL);
}

ClewDocument *clew_window_get_document(ClewWindow *self) {
    return self->document;
}

void clew_window_open(ClewWindow *self, const char *trace, const char *script) {
    if (clew_document_get_path(self->document) ||
        clew_worker_is_busy(clew_document_get_worker(self->document)))
        self = clew_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    gtk_window_present(GTK_WINDOW(self));
    clew_document_open(self->document, trace, script);
}

static void enable(ClewWindow *self, const char *name, gboolean enabled) {
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name)), enabled);
}

static void enable_actions(ClewWindow *self) {
    static const char *const for_traces[] = {"save",      "save-as", "run",    "run-script",
                                             "help",      "propose", "prompt", "export",
                                             "save-part", "compare", "infer"};
    for (guint i = 0; i < G_N_ELEMENTS(for_traces); i++)
        enable(self, for_traces[i], clew_document_get_path(self->document) != NULL);
    enable(self, "undo", clew_document_can_step(self->document, -1));
    enable(self, "redo", clew_document_can_step(self->document, 1));
    enable(self, "new-formula", clew_document_get_table(self->document) != NULL);
}

static void on_changed(ClewWindow *self) {
    const ClewHistory *history = clew_document_get_snapshot(self->document)->state->history;
    g_autofree char *name = g_filename_display_basename(clew_document_get_path(self->document));
    g_autofree char *marked =
        g_strconcat(clew_document_is_modified(self->document) ? "• " : "", name, NULL);
    g_autofree char *title = g_strconcat(marked, " – Clew", NULL);
    const ClewStoredTree *profile =
        history->n_events ? NULL : clew_history_find_tree(history, CLEW_PROFILE_TREE);
    guint32 count = profile ? profile->n_rows[CLEW_TIER_RANK] : history->n_events;
    g_autofree char *size =
        g_strdup_printf("%'u rank%s, %'u %s%s", history->n_procs, clew_plural(history->n_procs),
                        count, profile ? "frame" : "event", clew_plural(count));
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", marked, "subtitle", size, "visible", TRUE, NULL);
    enable_actions(self);
}

static void close_now(ClewWindow *self) {
    clew_document_close(self->document);
    clew_workbench_dock_canvas(self->workbench);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void on_recovery_answered(gpointer self, ClewAnswer answer) {
    if (answer == CLEW_ANSWER_CANCEL)
        close_now(self);
    else
        clew_document_start(CLEW_WINDOW(self)->document, answer == CLEW_ANSWER_KEEP);
}

static void on_opened(ClewWindow *self) {
    gtk_stack_set_visible_child_name(self->pages, "work");
    adw_view_switcher_set_stack(self->switcher, clew_workbench_get_views(self->workbench));
    gtk_widget_show(self->tools);
    clew_workbench_focus_prompt(self->workbench);
    clew_remember_trace(clew_document_get_path(self->document));
    if (clew_document_can_recover(self->document))
        clew_ask_about_work(GTK_WIDGET(self), "Restore Unsaved Work?",
                            "Clew ended before the last work on this trace was saved.", "_Restore",
                            on_recovery_answered);
    else
        clew_document_start(self->document, FALSE);
}

static void tell(ClewWindow *self, const char *message) {
    g_autofree char *markup = g_markup_escape_text(message, -1);
    if (!clew_document_get_path(self->document)) {
        clew_start_page_show_problem(self->start_page, message);
        return;
    }
    /* Toasts queue, and the latest news must not wait behind the old. Errors stay in the log. */
    g_autoptr(AdwToast) old = g_weak_ref_get(&self->toast);
    AdwToast *toast = adw_toast_new(markup);
    if (old)
        adw_toast_dismiss(old);
    g_weak_ref_set(&self->toast, toast);
    adw_toast_overlay_add_toast(self->toasts, toast);
}

static void on_saved(gpointer data, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    ClewWindow *self = data;
    if (!error && self->closes_when_saved)
        close_now(self);
    else if (!error)
        tell(self, "Saved");
}

static void save_to(gpointer self, const char *path) {
    clew_document_save(CLEW_WINDOW(self)->document, path, on_saved, self);
}

/* The trace's name with another ending. */
static char *suggest_name(ClewWindow *self, const char *ending) {
    g_autofree char *name = g_filename_display_basename(clew_document_get_path(self->document));
    const char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s%s", (int)(dot ? (gsize)(dot - name) : strlen(name)), name, ending);
}

static void save_as(ClewWindow *self) {
    gboolean is_folder = g_file_test(clew_document_get_path(self->document), G_FILE_TEST_IS_DIR);
    g_autofree char *name = suggest_name(self, is_folder ? "-copy.clew" : ".clewz");
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE,
                     "Save the Trace with Your Work", name, save_to);
}

static void save(ClewWindow *self) {
    if (clew_document_get_save_path(self->document))
        save_to(self, clew_document_get_save_path(self->document));
    else
        save_as(self);
}

static void on_closing_answered(gpointer data, ClewAnswer answer) {
    ClewWindow *self = data;
    self->closes_when_saved = answer == CLEW_ANSWER_KEEP;
    if (answer == CLEW_ANSWER_KEEP)
        save(self);
    else if (answer == CLEW_ANSWER_DISCARD)
        close_now(self);
}

static gboolean close_request(GtkWindow *window) {
    ClewWindow *self = CLEW_WINDOW(window);
    if (clew_document_is_modified(self->document))
        clew_ask_about_work(GTK_WIDGET(self), "Save Your Work?",
                            "Statements that are not saved will be lost.", "_Save",
                            on_closing_answered);
    else
        close_now(self);
    return GDK_EVENT_STOP;
}

static void open_chosen(gpointer self, const char *path) {
    clew_window_open(self, path, NULL);
}

static void run_chosen(gpointer self, const char *path) {
    clew_document_run_file(CLEW_WINDOW(self)->document, path);
}

static gboolean open_file(ClewWindow *self, GFile *file) {
    const char *path = g_file_peek_path(file);
    if (path && g_str_has_suffix(path, ".ari") && clew_document_get_path(self->document))
        run_chosen(self, path);
    else if (path)
        open_chosen(self, path);
    return path != NULL;
}

static gboolean on_drop(ClewWindow *self, const GValue *value) {
    return open_file(self, g_value_get_object(value));
}

/* Each action is a function of the window and, for some, of one string. */
typedef void (*Command)(ClewWindow *self, const char *argument);

static void open_bundle(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Open a Bundle", NULL,
                     open_chosen);
}

static void open_trace_file(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Open a Trace File", NULL,
                     open_chosen);
}

static void open_uri(ClewWindow *self, const char *uri) {
    g_autoptr(GFile) file = g_file_new_for_uri(uri);
    open_file(self, file);
}

static void run_script(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Run a Script", NULL,
                     run_chosen);
}

static void compare_chosen(gpointer self, const char *path) {
    clew_document_compare(CLEW_WINDOW(self)->document, path);
}

static void compare(ClewWindow *self, const char *kind) {
    clew_choose_file(GTK_WIDGET(self),
                     g_str_equal(kind, "bundle") ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                 : GTK_FILE_CHOOSER_ACTION_OPEN,
                     "Choose a Good Run", NULL, compare_chosen);
}

static void infer(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_infer(self->document);
}

static void open_machine_map(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_topology_view_choose_and_present(GTK_WIDGET(self));
}

static void save_command(ClewWindow *self, const char *argument) {
    self->closes_when_saved = FALSE;
    (argument ? save_as : save)(self);
}

static void save_part(ClewWindow *self, const char *ending) {
    g_autofree char *name = suggest_name(self, ending);
    self->closes_when_saved = FALSE;
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name, save_to);
}

static void export_to(gpointer self, const char *path) {
    clew_document_export(CLEW_WINDOW(self)->document, CLEW_WINDOW(self)->export, path);
}

static void export(ClewWindow *self, const char *ending) {
    static const struct {
        const char *ending;
        ClewExportFunc *write;
    } exports[] = {
        {"-events.csv", clew_export_events},          {"-messages.csv", clew_export_messages},
        {"-perfetto.json", clew_export_trace_events}, {"-copy.otf2", clew_export_otf2},
        {"-frames.json", clew_export_frames},
    };
    g_autofree char *name = suggest_name(self, ending);
    self->export = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(exports); i++)
        self->export = g_str_equal(exports[i].ending, ending) ? exports[i].write : self->export;
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name, export_to);
}

static void step(ClewWindow *self, const char *argument) {
    clew_document_step(self->document, argument ? 1 : -1);
}

static void run(ClewWindow *self, const char *statement) {
    clew_document_run(self->document, statement, NULL, NULL);
}

static void propose(ClewWindow *self, const char *text) {
    clew_document_hand_back(self->document, text);
}

static void focus_prompt(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_workbench_focus_prompt(self->workbench);
}

static void new_formula(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_workbench_start_formula(self->workbench);
}

static void show_page(ClewWindow *self, const char *name) {
    clew_workbench_focus_page(self->workbench, name);
}

typedef struct {
    const char *name;
    Command command;
    gboolean has_target;
    const char *argument; /* of one without a target */
} Action;

static const Action actions[] = {
    {"open-bundle", open_bundle},
    {"open-file", open_trace_file},
    {"open-uri", open_uri, TRUE},
    {"record", clew_recorder_present},
    {"example", clew_recorder_present, TRUE},
    {"open-machine-map", open_machine_map},
    {"run-script", run_script},
    {"compare", compare, TRUE},
    {"infer", infer},
    {"save", save_command},
    {"save-as", save_command, FALSE, "as"},
    {"save-part", save_part, TRUE},
    {"export", export, TRUE},
    {"undo", step},
    {"redo", step, FALSE, "forward"},
    {"run", run, TRUE},
    {"help", run, FALSE, "help"},
    {"propose", propose, TRUE},
    {"prompt", focus_prompt},
    {"new-formula", new_formula},
    {"page", show_page, TRUE},
};

static void on_action(GObject *action, GVariant *target, ClewWindow *self) {
    const Action *row = g_object_get_data(action, "row");
    row->command(self, target ? g_variant_get_string(target, NULL) : row->argument);
}

static void add_actions(ClewWindow *self) {
    for (const Action *row = actions; row < actions + G_N_ELEMENTS(actions); row++) {
        g_autoptr(GSimpleAction) action =
            g_simple_action_new(row->name, row->has_target ? G_VARIANT_TYPE_STRING : NULL);
        g_object_set_data(G_OBJECT(action), "row", (gpointer)row);
        g_signal_connect(action, "activate", G_CALLBACK(on_action), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    }
    enable_actions(self);
}

static void finalize(GObject *object) {
    g_object_unref(CLEW_WINDOW(object)->document);
    g_weak_ref_clear(&CLEW_WINDOW(object)->toast);
    G_OBJECT_CLASS(clew_window_parent_class)->finalize(object);
}

static void clew_window_class_init(ClewWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    /* Unlike the application's shortcuts, these leave a text field its own undo. */
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                        "win.redo", NULL);
    g_type_ensure(CLEW_TYPE_PROGRESS_BAR);
    g_type_ensure(CLEW_TYPE_START_PAGE);
    g_type_ensure(CLEW_TYPE_WORKBENCH);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "window.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, switcher);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, tools);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, start_page);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, workbench);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, progress);
}

static void clew_window_init(ClewWindow *self) {
    self->document = g_object_new(CLEW_TYPE_DOCUMENT, NULL);
    add_actions(self);
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_focus_guard(GTK_WINDOW(self));
    clew_remove_menu_arrows(GTK_WIDGET(self));
    clew_pane_attach_all(GTK_WIDGET(self->workbench), self->document);
    clew_progress_bar_watch(self->progress, clew_document_get_worker(self->document));
    g_signal_connect_swapped(self->document, "opened", G_CALLBACK(on_opened), self);
    g_signal_connect_swapped(self->document, "changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->document, "failed", G_CALLBACK(tell), self);
    g_signal_connect_swapped(self->document, "told", G_CALLBACK(tell), self);

    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    /* A text field would take the file's name as text. */
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
