#include "recorder.h"

#include "base/io/paths.h"
#include "base/layout.h"
#include "base/quoting.h"
#include "document/child.h"
#include "widgets/log-view.h"
#include "widgets/toolkit.h"

enum { EXAMPLE_RANKS = 32, EXAMPLE_SECONDS = 120 };

struct _ClewRecorder {
    AdwWindow parent;
    GtkWidget *form;
    GtkEditable *command;
    GtkEditable *output;
    GtkSpinButton *ranks;
    GtkSpinButton *timeout;
    GtkSwitch *stacks;
    GtkWidget *record_button;
    GtkWidget *stop_button;
    GtkWidget *open_button;
    ClewLogView *log;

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
    gtk_widget_set_sensitive(self->form, !self->child);
}

static void on_edited(ClewRecorder *self) {
    /* The template edits its fields while it is built. */
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        show_state(self, FALSE);
}

static void on_open(ClewRecorder *self) {
    clew_window_open(CLEW_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self))),
                     gtk_editable_get_text(self->output), self->script);
    gtk_window_destroy(GTK_WINDOW(self));
}

/* The user's own run stays on the screen, so that its output can be read. */
static void on_ended(ClewRecorder *self) {
    gboolean has_bundle = g_file_test(gtk_editable_get_text(self->output), G_FILE_TEST_IS_DIR);
    g_clear_object(&self->child);
    show_state(self, has_bundle);
    if (has_bundle && self->script)
        on_open(self);
}

static void on_printed(ClewRecorder *self, const char *line) {
    clew_log_view_append(self->log, line, NULL);
}

/* The command is split as a shell would split it, but no shell runs it. */
static GStrv make_arguments(ClewRecorder *self, GError **error) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(gtk_editable_get_text(self->command), NULL, &words, error))
        return NULL;
    int ranks = gtk_spin_button_get_value_as_int(self->ranks);
    g_autofree char *count = g_strdup_printf("%d", ranks);
    g_autofree char *timeout =
        g_strdup_printf("--timeout=%d", gtk_spin_button_get_value_as_int(self->timeout));
    g_autofree char *mpiexec = g_find_program_in_path("mpiexec." CLEW_FIRST_MPI);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "record", "-o", gtk_editable_get_text(self->output), timeout,
                            "--stop-on-deadlock", NULL);
    if (ranks > (int)g_get_num_processors())
        g_strv_builder_add(arguments, "--yield");
    if (!gtk_switch_get_active(self->stacks))
        g_strv_builder_add(arguments, "--light");
    g_strv_builder_add_many(arguments, "--", mpiexec ? mpiexec : "mpiexec", "-n", count, NULL);
    if (g_str_equal(CLEW_FIRST_MPI, "openmpi"))
        g_strv_builder_add(arguments, "--oversubscribe");
    g_strv_builder_addv(arguments, (const char **)words);
    return g_strv_builder_end(arguments);
}

static void on_record(ClewRecorder *self) {
    g_autoptr(GError) error = NULL;
    gtk_spin_button_update(self->ranks);
    gtk_spin_button_update(self->timeout);
    if (!*gtk_editable_get_text(self->command) ||
        g_file_test(gtk_editable_get_text(self->output), G_FILE_TEST_EXISTS)) {
        clew_log_view_append(self->log, "Name a program, and a bundle that does not exist yet.",
                             NULL);
        return;
    }
    g_auto(GStrv) arguments = make_arguments(self, &error);
    if (arguments)
        self->child = clew_child_new((const char *const *)arguments, NULL,
                                     G_SUBPROCESS_FLAGS_STDERR_MERGE, &error);
    clew_log_view_append(self->log, error ? error->message : "Recording…", NULL);
    if (!self->child)
        return;
    show_state(self, FALSE);
    g_signal_connect_object(self->child, "printed", G_CALLBACK(on_printed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}

static void on_stop(ClewRecorder *self) {
    if (self->child)
        clew_child_end(self->child);
}

static void suggest_output(ClewRecorder *self, const char *folder, const char *stem) {
    g_autofree char *path = g_strdup_printf("%s%s.clew", folder, stem);
    for (guint number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s%s-%u.clew", folder, stem, number);
    }
    gtk_editable_set_text(self->output, path);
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
    ClewRecorder *self = g_object_new(CLEW_TYPE_RECORDER, "transient-for", owner, NULL);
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
    G_OBJECT_CLASS(clew_recorder_parent_class)->dispose(object);
}

static void clew_recorder_class_init(ClewRecorderClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "recorder.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, form);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, command);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, output);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, ranks);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, timeout);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, stacks);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, record_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, stop_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, open_button);
    gtk_widget_class_bind_template_child(widget_class, ClewRecorder, log);
    gtk_widget_class_bind_template_callback(widget_class, on_record);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, on_open);
    gtk_widget_class_bind_template_callback(widget_class, on_edited);
}

static void clew_recorder_init(ClewRecorder *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
