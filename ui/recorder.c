#include "recorder.h"

#include "base/io/paths.h"
#include "base/quoting.h"
#include "document/child.h"
#include "pictures/live-view.h"
#include "view/dialogs/run-form.h"
#include "widgets/dialogs.h"
#include "widgets/log-view.h"
#include "widgets/remembered.h"
#include "widgets/toolkit.h"

enum { EXAMPLE_RANKS = 32, EXAMPLE_SECONDS = 120, USUAL_RANKS = 4, USUAL_SECONDS = 60 };

struct _ClewRecorder {
    AdwWindow parent;
    GtkWidget *form;
    GtkEditable *command;
    GtkEditable *folder;
    GtkEditable *launcher;
    GtkEditable *output;
    GtkLabel *problem;
    GtkSpinButton *ranks;
    GtkSpinButton *timeout;
    GtkSwitch *stacks;
    GtkWidget *record_button;
    GtkWidget *stop_button;
    GtkWidget *open_button;
    ClewLogView *log;
    ClewLiveView *live;

    char *suggested;  /* the bundle's name, as long as the user has not changed it */
    char *script;     /* of an example, or NULL */
    ClewChild *child; /* NULL unless it is recording */
};

G_DEFINE_FINAL_TYPE(ClewRecorder, clew_recorder, ADW_TYPE_WINDOW)

static void show_state(ClewRecorder *self, gboolean has_bundle) {
    gtk_widget_set_visible(self->stop_button, self->child != NULL);
    gtk_widget_set_visible(self->record_button, !self->child && !has_bundle);
    gtk_widget_set_visible(self->open_button, has_bundle);
    if (self->child || has_bundle)
        gtk_widget_grab_focus(self->child ? self->stop_button : self->open_button);
    gtk_widget_set_visible(self->form, !self->child);
    gtk_widget_set_visible(GTK_WIDGET(self->live), self->child != NULL);
}

static GtkEditable *field_of(ClewRecorder *self, ClewRunField field) {
    return (GtkEditable *[]){self->command, self->folder, self->launcher, self->output}[field];
}

static ClewRunForm read_form(ClewRecorder *self) {
    ClewRunForm form = {.ranks = gtk_spin_button_get_value_as_int(self->ranks),
                        .timeout = gtk_spin_button_get_value_as_int(self->timeout),
                        .has_stacks = gtk_switch_get_active(self->stacks)};
    for (ClewRunField field = 0; field < CLEW_N_RUN_FIELDS; field++)
        form.texts[field] = gtk_editable_get_text(field_of(self, field));
    return form;
}

static char *bundle_of(ClewRecorder *self) {
    ClewRunForm form = read_form(self);
    return clew_run_form_bundle(&form);
}

/* `error` is NULL if nothing is wrong. */
static void show_problem(ClewRecorder *self, const GError *error, ClewRunField wrong) {
    g_autofree char *message = g_utf8_make_valid(error ? error->message : "", -1);
    gtk_label_set_text(self->problem, message);
    gtk_widget_set_visible(GTK_WIDGET(self->problem), error != NULL);
    for (ClewRunField field = 0; field < CLEW_N_RUN_FIELDS; field++)
        clew_widget_set_class(field_of(self, field), "error", error && field == wrong);
    if (error)
        gtk_widget_grab_focus(GTK_WIDGET(field_of(self, wrong)));
}

static void suggest_output(ClewRecorder *self, const char *prefix, const char *stem) {
    ClewRunForm form = read_form(self);
    g_autofree char *name = g_strdup_printf("%s%s.clew", prefix, stem);
    for (guint number = 2;; number++) {
        form.texts[CLEW_RUN_BUNDLE] = name;
        g_autofree char *path = clew_run_form_bundle(&form);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            break;
        g_free(name);
        name = g_strdup_printf("%s%s-%u.clew", prefix, stem, number);
    }
    g_free(self->suggested);
    self->suggested = g_steal_pointer(&name);
    gtk_editable_set_text(self->output, self->suggested);
}

/* The name that was suggested stays a free one, in another folder or after a recording. */
static void on_edited(ClewRecorder *self, gpointer widget) {
    /* The template edits its fields while it is built. */
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    show_state(self, FALSE);
    show_problem(self, NULL, 0);
    if (widget != self->output && !self->script &&
        g_strcmp0(self->suggested, gtk_editable_get_text(self->output)) == 0)
        suggest_output(self, "", "run");
}

static void on_open(ClewRecorder *self) {
    g_autofree char *bundle = bundle_of(self);
    clew_window_open(CLEW_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self))), bundle,
                     self->script);
    gtk_window_destroy(GTK_WINDOW(self));
}

/* The user's own run stays on the screen, so that its output can be read. */
static void on_ended(ClewRecorder *self) {
    g_autofree char *bundle = bundle_of(self);
    gboolean has_bundle = g_file_test(bundle, G_FILE_TEST_IS_DIR);
    g_clear_object(&self->child);
    clew_live_view_follow(self->live, NULL);
    show_state(self, has_bundle);
    if (has_bundle && self->script)
        on_open(self);
}

static void on_printed(ClewRecorder *self, const char *line) {
    clew_log_view_append(self->log, line, NULL);
}

static void remember(const ClewRunForm *form, const char *folder) {
    g_autoptr(GKeyFile) state = clew_remembered_load();
    g_key_file_set_string(state, "record", "command", form->texts[CLEW_RUN_PROGRAM]);
    g_key_file_set_string(state, "record", "folder", folder);
    g_key_file_set_string(state, "record", "launcher", form->texts[CLEW_RUN_LAUNCHER]);
    g_key_file_set_integer(state, "record", "ranks", form->ranks);
    g_key_file_set_integer(state, "record", "timeout", form->timeout);
    g_key_file_set_integer(state, "record", "stacks", form->has_stacks);
    clew_remembered_store(state);
}

static void recall_text(GtkEditable *field, GKeyFile *state, const char *key, const char *usual) {
    g_autofree char *text = clew_remembered_text(state, "record", key, usual);
    gtk_editable_set_text(field, text);
}

static void recall(ClewRecorder *self, GKeyFile *state) {
    g_autofree char *here = g_get_current_dir();
    g_autofree char *launcher = clew_usual_launcher();
    recall_text(self->command, state, "command", "");
    recall_text(self->folder, state, "folder", g_utf8_validate(here, -1, NULL) ? here : ".");
    recall_text(self->launcher, state, "launcher", launcher);
    gtk_spin_button_set_value(
        self->ranks, clew_remembered_int(state, "record", "ranks", 1, G_MAXINT, USUAL_RANKS));
    gtk_spin_button_set_value(
        self->timeout, clew_remembered_int(state, "record", "timeout", 0, G_MAXINT, USUAL_SECONDS));
    gtk_switch_set_active(self->stacks,
                          clew_remembered_int(state, "record", "stacks", FALSE, TRUE, TRUE));
}

static void on_record(ClewRecorder *self) {
    g_autoptr(GError) error = NULL;
    gtk_spin_button_update(self->ranks);
    gtk_spin_button_update(self->timeout);
    ClewRunForm form = read_form(self);
    ClewRunField wrong;
    g_autofree char *folder = clew_run_form_folder(&form);
    g_auto(GStrv) arguments = clew_run_form_arguments(&form, &wrong, &error);
    if (arguments)
        self->child = clew_child_new((const char *const *)arguments, folder,
                                     G_SUBPROCESS_FLAGS_STDERR_MERGE, &error);
    show_problem(self, error, arguments ? CLEW_RUN_FOLDER : wrong);
    if (!self->child)
        return;
    if (!self->script)
        remember(&form, folder);
    g_autofree char *command = clew_quote_command(arguments);
    g_autofree char *line = g_strconcat("$ clew ", command, NULL);
    g_autofree char *bundle = bundle_of(self);
    clew_log_view_append(self->log, line, NULL);
    clew_live_view_follow(self->live, bundle);
    show_state(self, FALSE);
    g_signal_connect_object(self->child, "printed", G_CALLBACK(on_printed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}

static void on_stop(ClewRecorder *self) {
    if (self->child)
        clew_child_end(self->child);
}

/* A field holds only UTF-8, so a name in any other encoding will be reported as missing. */
static void set_folder(gpointer self, const char *path) {
    g_autofree char *shown = g_filename_display_name(path);
    gtk_editable_set_text(CLEW_RECORDER(self)->folder, shown);
}

static void set_program(gpointer data, const char *path) {
    ClewRecorder *self = data;
    g_autofree char *shown = g_filename_display_name(path);
    g_autofree char *command =
        clew_command_with_program(gtk_editable_get_text(self->command), shown);
    gtk_editable_set_text(self->command, command);
    gtk_editable_set_position(self->command, -1);
}

static void on_choose_program(ClewRecorder *self) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Choose the Program", NULL,
                     set_program);
}

static void on_choose_folder(ClewRecorder *self) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                     "Choose the Working Folder", NULL, set_folder);
}

static void start_example(ClewRecorder *self, const char *name) {
    g_autofree char *program = clew_own_path(CLEW_FOLDER_EXAMPLES, name);
    g_autofree char *command = clew_quote_command((char *[]){program, "--bug", NULL});
    g_autofree char *folder = g_strconcat(g_get_user_data_dir(), "/clew/examples/", NULL);
    g_mkdir_with_parents(folder, 0700);
    self->script = g_strconcat(program, ".ari", NULL);
    suggest_output(self, folder, name);
    gtk_editable_set_text(self->command, command);
    gtk_spin_button_set_value(self->ranks, EXAMPLE_RANKS);
    gtk_spin_button_set_value(self->timeout, EXAMPLE_SECONDS);
    on_record(self);
}

void clew_recorder_present(ClewWindow *owner, const char *example) {
    ClewRecorder *self = g_object_new(CLEW_TYPE_RECORDER, "transient-for", owner, "application",
                                      g_application_get_default(), NULL);
    g_autoptr(GKeyFile) state = example ? g_key_file_new() : clew_remembered_load();
    recall(self, state);
    gtk_window_present(GTK_WINDOW(self));
    if (example) {
        start_example(self, example);
    } else {
        suggest_output(self, "", "run");
        gtk_widget_grab_focus(GTK_WIDGET(self->command));
    }
}

static void dispose(GObject *object) {
    ClewRecorder *self = CLEW_RECORDER(object);
    g_clear_pointer(&self->child, clew_child_dismiss);
    g_clear_pointer(&self->script, g_free);
    g_clear_pointer(&self->suggested, g_free);
    G_OBJECT_CLASS(clew_recorder_parent_class)->dispose(object);
}

static void clew_recorder_class_init(ClewRecorderClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(CLEW_TYPE_LIVE_VIEW);
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "recorder.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, form);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, command);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, folder);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, launcher);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, output);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, problem);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, ranks);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, timeout);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, stacks);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, record_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, stop_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, open_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, log);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, live);
    gtk_widget_class_bind_template_callback(widget_class, on_record);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, on_open);
    gtk_widget_class_bind_template_callback(widget_class, on_edited);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_program);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_folder);
}

static void clew_recorder_init(ClewRecorder *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
