#include "pictures/measurer.h"

#include "base/quoting.h"
#include "document/child.h"
#include "view/dialogs/run-form.h"
#include "widgets/log-view.h"
#include "widgets/remembered.h"
#include "widgets/toolkit.h"

/* A run from a cluster must not suggest thousands of ranks on this host. */
enum { MOST_SUGGESTED_RANKS = 32, PULSE_MILLISECONDS = 100 };

struct _ClewMeasurer {
    AdwWindow parent;
    GtkWidget *form;
    GtkEditable *launcher;
    GtkSpinButton *ranks;
    GtkDropDown *mpi;
    GtkWidget *measure_button;
    GtkProgressBar *progress;
    ClewLogView *log;

    char *path;       /* of the measurement being made */
    ClewChild *child; /* NULL unless it is measuring */
    gint64 began;
    guint timer;
};

G_DEFINE_FINAL_TYPE(ClewMeasurer, clew_measurer, ADW_TYPE_WINDOW)

static guint measured;

static gboolean pulse(gpointer data) {
    ClewMeasurer *self = data;
    g_autofree char *text = g_strdup_printf(
        "Measuring for %d s", (int)((g_get_monotonic_time() - self->began) / G_TIME_SPAN_SECOND));
    gtk_progress_bar_set_text(self->progress, text);
    gtk_progress_bar_pulse(self->progress);
    return G_SOURCE_CONTINUE;
}

static void show_state(ClewMeasurer *self) {
    g_clear_handle_id(&self->timer, g_source_remove);
    self->timer = self->child ? g_timeout_add(PULSE_MILLISECONDS, pulse, self) : 0;
    gtk_widget_set_visible(GTK_WIDGET(self->progress), self->child != NULL);
    gtk_widget_set_sensitive(self->measure_button, !self->child);
    gtk_widget_set_sensitive(self->form, !self->child);
}

/* The file appears only once the measurement is whole. */
static void on_ended(ClewMeasurer *self) {
    if (!self->child)
        return;
    g_clear_object(&self->child);
    show_state(self);
    if (!g_file_test(self->path, G_FILE_TEST_EXISTS))
        return;
    g_signal_emit(self, measured, 0, self->path);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void on_printed(ClewMeasurer *self, const char *line) {
    if (self->child)
        clew_log_view_append(self->log, line, NULL);
}

static char *new_path(void) {
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "clew", "machines", NULL);
    g_mkdir_with_parents(folder, 0700);
    for (guint number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s/machine-%u.json", folder, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
}

static GStrv make_arguments(ClewMeasurer *self, GError **error) {
    static const char *const mpis[] = {NULL, "--mpi=mpich", "--mpi=openmpi"};
    g_autofree char *here = g_get_current_dir();
    gtk_spin_button_update(self->ranks);
    g_auto(GStrv) launcher =
        clew_launcher_split(gtk_editable_get_text(self->launcher),
                            gtk_spin_button_get_value_as_int(self->ranks), here, error);
    if (!launcher)
        return NULL;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "topology", "measure", "-o", self->path,
                            mpis[gtk_drop_down_get_selected(self->mpi)], NULL);
    g_strv_builder_add(arguments, "--");
    g_strv_builder_addv(arguments, (const char **)launcher);
    return g_strv_builder_end(arguments);
}

static void on_measure(ClewMeasurer *self) {
    g_autoptr(GError) error = NULL;
    g_free(self->path);
    self->path = new_path();
    g_auto(GStrv) arguments = make_arguments(self, &error);
    if (arguments)
        self->child = clew_child_new((const char *const *)arguments, NULL,
                                     G_SUBPROCESS_FLAGS_STDERR_MERGE, &error);
    if (!self->child) {
        clew_log_view_append(self->log, error->message, NULL);
        return;
    }
    g_autofree char *command = clew_quote_command(arguments);
    g_autofree char *line = g_strconcat("$ clew ", command, NULL);
    g_autoptr(GKeyFile) state = clew_remembered_load();
    g_key_file_set_string(state, "measure", "launcher", gtk_editable_get_text(self->launcher));
    clew_remembered_store(state);
    clew_log_view_append(self->log, line, NULL);
    self->began = g_get_monotonic_time();
    pulse(self);
    show_state(self);
    g_signal_connect_object(self->child, "printed", G_CALLBACK(on_printed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}

ClewMeasurer *clew_measurer_present(GtkWidget *parent, guint n_ranks) {
    ClewMeasurer *self =
        g_object_new(CLEW_TYPE_MEASURER, "transient-for", gtk_widget_get_root(parent),
                     "application", g_application_get_default(), NULL);
    g_autoptr(GKeyFile) state = clew_remembered_load();
    g_autofree char *usual = clew_usual_launcher();
    g_autofree char *launcher = clew_remembered_text(state, "measure", "launcher", usual);
    guint n_cores = g_get_num_processors();
    gboolean fits = n_ranks > 1 && n_ranks <= MAX(n_cores, MOST_SUGGESTED_RANKS);
    gtk_editable_set_text(self->launcher, launcher);
    gtk_spin_button_set_value(self->ranks, fits ? n_ranks : n_cores);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(self->measure_button);
    return self;
}

static void dispose(GObject *object) {
    ClewMeasurer *self = CLEW_MEASURER(object);
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_pointer(&self->child, clew_child_dismiss);
    g_clear_pointer(&self->path, g_free);
    G_OBJECT_CLASS(clew_measurer_parent_class)->dispose(object);
}

static void clew_measurer_class_init(ClewMeasurerClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "measurer.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, form);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, launcher);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, ranks);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, mpi);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, measure_button);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, progress);
    gtk_widget_class_bind_template_child(widget_class, ClewMeasurer, log);
    gtk_widget_class_bind_template_callback(widget_class, on_measure);
    measured = g_signal_new("measured", CLEW_TYPE_MEASURER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                            G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void clew_measurer_init(ClewMeasurer *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
