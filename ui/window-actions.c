/* What the window's menus, buttons and keys do. */
#include "explorer.h"
#include "pictures/topology-view.h"
#include "recorder.h"
#include "slicer.h"
#include "source/stacks-window.h"
#include "widgets/dialogs.h"
#include "widgets/refine-menu.h"
#include "window-private.h"

static void on_saved(gpointer data, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    ClewWindow *self = data;
    if (!error && self->closes_when_saved)
        clew_window_close_now(self);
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

void clew_window_save(ClewWindow *self) {
    if (clew_document_get_save_path(self->document))
        save_to(self, clew_document_get_save_path(self->document));
    else
        save_as(self);
}

static void run_chosen(gpointer self, const char *path) {
    clew_document_run_file(CLEW_WINDOW(self)->document, path);
}

/* Each action is a function of the window and, for some, of one string. */
typedef void (*Command)(ClewWindow *self, const char *argument);

static void open_any(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_trace(GTK_WIDGET(self), "Open a Trace", (ClewChosenFunc)clew_window_take_path);
}

static void open_uri(ClewWindow *self, const char *uri) {
    g_autoptr(GFile) file = g_file_new_for_uri(uri);
    clew_window_take_file(self, file);
}

static void run_script(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Run a Script", NULL,
                     run_chosen);
}

static void infer(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_infer(self->document);
}

static void mpi_profile(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_show_page(self->document, "profile");
}

static void stacks(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_show_page(self->document, "stacks");
}

static void attach(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_stacks_window_present(GTK_WINDOW(self), NULL);
}

static void slice(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    const char *followed = clew_live_view_get_bundle(self->live);
    clew_slicer_present(self, followed ? followed : clew_document_get_path(self->document),
                        clew_document_get_range(self->document));
}

static void explore(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_explorer_present(self, clew_document_get_path(self->document));
}

static void open_machine_map(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Open a Measurement or Matrix",
                     NULL, (ClewChosenFunc)clew_topology_view_present);
}

static void save_here(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    self->closes_when_saved = FALSE;
    clew_window_save(self);
}

static void save_elsewhere(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    self->closes_when_saved = FALSE;
    save_as(self);
}

static void save_part(ClewWindow *self, const char *ending) {
    g_autofree char *name = suggest_name(self, ending);
    self->closes_when_saved = FALSE;
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name, save_to);
}

static void export_to(gpointer self, const char *path) {
    clew_document_export(CLEW_WINDOW(self)->document, CLEW_WINDOW(self)->export, path);
}

/* The file chooser asks before it lets a file be replaced. */
static void export(ClewWindow *self, const char *ending) {
    static const struct {
        const char *ending;
        ClewExportFunc *write;
    } exports[] = {
        {"-events.csv", clew_export_events},          {"-messages.csv", clew_export_messages},
        {"-perfetto.json", clew_export_trace_events}, {"-copy.otf2", clew_export_otf2_by_force},
        {"-frames.json", clew_export_frames},
    };
    g_autofree char *name = suggest_name(self, ending);
    self->export = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(exports); i++)
        self->export = g_str_equal(exports[i].ending, ending) ? exports[i].write : self->export;
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name, export_to);
}

static void export_findings_to(gpointer self, const char *path) {
    clew_document_export_findings(CLEW_WINDOW(self)->document, CLEW_WINDOW(self)->form, path);
}

static void export_findings(ClewWindow *self, const char *ending) {
    g_autofree char *name = suggest_name(self, ending);
    self->form = g_str_equal(ending, ".html")    ? CLEW_FORM_OF_REPORT
                 : g_str_equal(ending, ".sarif") ? CLEW_FORM_OF_SARIF
                                                 : CLEW_FORM_OF_SUPPRESSIONS;
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name,
                     export_findings_to);
}

static void undo(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_step(self->document, -1);
}

static void redo(ClewWindow *self, const char *argument G_GNUC_UNUSED) {
    clew_document_step(self->document, 1);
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

static gboolean has_trace(ClewDocument *document) {
    return clew_document_get_path(document) != NULL;
}

static gboolean has_table(ClewDocument *document) {
    return clew_document_get_table(document) != NULL;
}

static gboolean can_undo(ClewDocument *document) {
    return clew_document_can_step(document, -1);
}

static gboolean can_redo(ClewDocument *document) {
    return clew_document_can_step(document, 1);
}

typedef struct {
    const char *name;
    Command command;
    gboolean (*is_possible)(ClewDocument *document); /* NULL for always */
    gboolean has_target;
} Action;

static const Action actions[] = {
    {"open", open_any},
    {"open-uri", open_uri, .has_target = TRUE},
    {"record", clew_recorder_present},
    {"example", clew_recorder_present, .has_target = TRUE},
    {"open-machine-map", open_machine_map},
    {"run-script", run_script, has_trace},
    {"infer", infer, has_trace},
    {"mpi-profile", mpi_profile, has_trace},
    {"stacks", stacks, has_trace},
    {"attach", attach},
    {"slice", slice},
    {"explore", explore, has_trace},
    {"save", save_here, has_trace},
    {"save-as", save_elsewhere, has_trace},
    {"save-part", save_part, has_trace, .has_target = TRUE},
    {"export", export, has_trace, .has_target = TRUE},
    {"export-findings", export_findings, has_trace, .has_target = TRUE},
    {"undo", undo, can_undo},
    {"redo", redo, can_redo},
    {"run", run, has_trace, .has_target = TRUE},
    {"propose", propose, has_trace, .has_target = TRUE},
    {"prompt", focus_prompt, has_trace},
    {"new-formula", new_formula, has_table},
    {"page", show_page, has_trace, .has_target = TRUE},
};

void clew_window_enable_actions(ClewWindow *self) {
    for (const Action *row = actions; row < actions + G_N_ELEMENTS(actions); row++)
        g_simple_action_set_enabled(
            G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), row->name)),
            !row->is_possible || row->is_possible(self->document));
}

static void on_action(GObject *action, GVariant *target, ClewWindow *self) {
    const Action *row = g_object_get_data(action, "row");
    row->command(self, target ? g_variant_get_string(target, NULL) : NULL);
}

static gboolean is_ticked(ClewWindow *self, const char *action) {
    g_autoptr(GVariant) state = g_action_group_get_action_state(G_ACTION_GROUP(self), action);
    return g_variant_get_boolean(state);
}

static void on_privacy(GSimpleAction *action, GVariant *state, gpointer self) {
    g_simple_action_set_state(action, state);
    clew_document_set_privacy(CLEW_WINDOW(self)->document,
                              (is_ticked(self, "with-command") ? CLEW_WITH_COMMAND : 0) |
                                  (is_ticked(self, "with-data") ? CLEW_WITH_DATA : 0) |
                                  (is_ticked(self, "with-source") ? CLEW_WITH_SOURCE : 0));
}

void clew_window_add_actions(ClewWindow *self) {
    static const GActionEntry ticks[] = {
        {"with-command", .state = "false", .change_state = on_privacy},
        {"with-data", .state = "false", .change_state = on_privacy},
        {"with-source", .state = "false", .change_state = on_privacy},
    };
    clew_refine_actions_add(GTK_APPLICATION_WINDOW(self), self->document);
    g_action_map_add_action_entries(G_ACTION_MAP(self), ticks, G_N_ELEMENTS(ticks), self);
    for (const Action *row = actions; row < actions + G_N_ELEMENTS(actions); row++) {
        g_autoptr(GSimpleAction) action =
            g_simple_action_new(row->name, row->has_target ? G_VARIANT_TYPE_STRING : NULL);
        g_object_set_data(G_OBJECT(action), "row", (gpointer)row);
        g_signal_connect(action, "activate", G_CALLBACK(on_action), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    }
    clew_window_enable_actions(self);
}
