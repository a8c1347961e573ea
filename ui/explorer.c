#include "explorer.h"

#include "base/quoting.h"
#include "document/child.h"
#include "view/members.h"
#include "view/recorded.h"
#include "widgets/dialogs.h"
#include "widgets/log-view.h"
#include "widgets/toolkit.h"

struct _ClewExplorer {
    AdwWindow parent;
    GtkWidget *form;
    GtkLabel *command;
    GtkLabel *warning;
    GtkEditable *own_command; /* for a bundle without one */
    GtkEditable *runs;
    GtkEditable *timeout;
    GtkEditable *script;
    GtkEditable *input;
    GtkSwitch *in_place;
    GtkProgressBar *progress;
    ClewLogView *log;
    GtkWidget *explore_button;
    GtkWidget *stop_button;
    GtkWidget *open_button;
    char *trace;
    ClewInvocation *recorded; /* or NULL */
    ClewChild *child;         /* NULL unless it is at work */
    char *kept;               /* the failing run, or NULL */
};

G_DEFINE_FINAL_TYPE(ClewExplorer, clew_explorer, ADW_TYPE_WINDOW)

static void show_state(ClewExplorer *self) {
    gtk_widget_set_sensitive(self->form, !self->child && self->recorded);
    gtk_widget_set_sensitive(self->explore_button, self->recorded != NULL);
    gtk_widget_set_visible(self->explore_button, !self->child && !self->kept);
    gtk_widget_set_visible(self->stop_button, self->child != NULL);
    gtk_widget_set_visible(self->open_button, !self->child && self->kept);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), self->child != NULL);
}

static void say(ClewExplorer *self, const char *text) {
    gtk_widget_show(GTK_WIDGET(self->log));
    clew_log_view_append(self->log, text, NULL);
}

static void show_run(ClewExplorer *self, json_object *event) {
    gint64 number = clew_member_int(event, "number", 1, G_MAXINT, 0);
    double most = g_ascii_strtod(gtk_editable_get_text(self->runs), NULL);
    g_autofree char *lead =
        number ? g_strdup_printf("Run %d", (int)number) : g_strdup("To be sure");
    g_autofree char *line = g_strjoin(": ", lead, clew_member_text(event, "change"),
                                      clew_member_text(event, "verdict"), NULL);
    gtk_progress_bar_set_text(self->progress, lead);
    if (number && most >= 1)
        gtk_progress_bar_set_fraction(self->progress, (double)number / most);
    say(self, line);
}

/* The result takes the place of the runs that led to it. */
static void show_result(ClewExplorer *self, json_object *event) {
    const char *message = clew_member_text(event, "message");
    self->kept = g_strdup(clew_member_text(json_object_object_get(event, "failure"), "bundle"));
    gtk_text_buffer_set_text(clew_log_view_get_buffer(self->log), message ? message : "", -1);
    gtk_widget_show(GTK_WIDGET(self->log));
}

/* An error is on standard error too. */
static void on_printed(ClewExplorer *self, const char *line) {
    json_object *event = json_tokener_parse(line);
    if (g_strcmp0(clew_member_text(event, "event"), "run") == 0)
        show_run(self, event);
    else if (g_strcmp0(clew_member_text(event, "event"), "finished") == 0)
        show_result(self, event);
    json_object_put(event);
}

static void on_ended(ClewExplorer *self) {
    g_clear_object(&self->child);
    show_state(self);
    gtk_widget_grab_focus(self->kept ? self->open_button : self->explore_button);
}

static void add_option(GStrvBuilder *builder, const char *name, GtkEditable *field) {
    g_autofree char *value = g_strstrip(g_strdup(gtk_editable_get_text(field)));
    g_autofree char *option = g_strconcat(name, value, NULL);
    if (*value)
        g_strv_builder_add(builder, option);
}

/* The command is the one that the user has seen, whatever the bundle says by now. A typed one is
 * split as a shell would split it, but no shell runs it. */
static ClewChild *start(ClewExplorer *self, GError **error) {
    g_auto(GStrv) typed = NULL;
    if (!self->recorded->command &&
        !g_shell_parse_argv(gtk_editable_get_text(self->own_command), NULL, &typed, error)) {
        g_prefix_error(error, "Type the command to run. ");
        return NULL;
    }
    g_autofree char *keepsake = clew_name_failing_run(self->trace);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "explore", self->trace, "--json", "-o", keepsake, NULL);
    add_option(builder, "--runs=", self->runs);
    add_option(builder, "--timeout=", self->timeout);
    add_option(builder, "--script=", self->script);
    add_option(builder, "--input=", self->input);
    if (gtk_switch_get_active(self->in_place))
        g_strv_builder_add(builder, "--in-place");
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)(typed ? typed : self->recorded->command));
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return clew_child_new((const char *const *)arguments, self->recorded->folder,
                          G_SUBPROCESS_FLAGS_STDERR_PIPE, error);
}

static void on_explore(ClewExplorer *self) {
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&self->kept, g_free);
    gtk_text_buffer_set_text(clew_log_view_get_buffer(self->log), "", 0);
    gtk_progress_bar_set_fraction(self->progress, 0);
    gtk_progress_bar_set_text(self->progress, "Starting…");
    self->child = start(self, &error);
    show_state(self);
    if (!self->child) {
        say(self, error->message);
        return;
    }
    g_signal_connect_object(self->child, "printed", G_CALLBACK(on_printed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "logged", G_CALLBACK(say), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
    gtk_widget_grab_focus(self->stop_button);
}

static void on_stop(ClewExplorer *self) {
    clew_child_end(self->child);
}

static void on_open(ClewExplorer *self) {
    clew_window_open(CLEW_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self))), self->kept, NULL);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void show_invocation(ClewExplorer *self, const ClewInvocation *recorded) {
    g_autofree char *command = recorded->command ? clew_quote_command(recorded->command) : NULL;
    g_autofree char *folder = clew_quote_word(recorded->folder);
    g_autofree char *both =
        g_strconcat(command ? command : "", command ? "\nin " : "in ", folder, NULL);
    gtk_label_set_text(self->command, both);
    gtk_label_set_text(self->warning,
                       command ? "Nothing shows that you recorded this command. Read it first."
                               : "This trace does not say how its run was launched.");
    gtk_widget_set_visible(GTK_WIDGET(self->warning), !recorded->is_own);
    gtk_widget_set_visible(GTK_WIDGET(self->own_command), command == NULL);
}

void clew_explorer_present(ClewWindow *owner, const char *trace) {
    ClewExplorer *self = g_object_new(CLEW_TYPE_EXPLORER, "transient-for", owner, "application",
                                      g_application_get_default(), NULL);
    self->trace = g_strdup(trace);
    self->recorded = clew_recorded_read(trace);
    if (self->recorded && !self->recorded->folder)
        self->recorded->folder = g_path_get_dirname(trace);
    if (self->recorded)
        show_invocation(self, self->recorded);
    show_state(self);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(GTK_WIDGET(self->runs));
}

static void dispose(GObject *object) {
    ClewExplorer *self = CLEW_EXPLORER(object);
    g_clear_pointer(&self->child, clew_child_dismiss);
    g_clear_pointer(&self->recorded, clew_invocation_free);
    g_clear_pointer(&self->trace, g_free);
    g_clear_pointer(&self->kept, g_free);
    G_OBJECT_CLASS(clew_explorer_parent_class)->dispose(object);
}

static void clew_explorer_class_init(ClewExplorerClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "explorer.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, form);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, command);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, warning);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, own_command);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, runs);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, timeout);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, script);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, input);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, in_place);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, progress);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, log);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, explore_button);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, stop_button);
    gtk_widget_class_bind_template_child(widget_class, ClewExplorer, open_button);
    gtk_widget_class_bind_template_callback(widget_class, on_explore);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, on_open);
}

static void clew_explorer_init(ClewExplorer *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_text_view_set_wrap_mode(clew_log_view_get_view(self->log), GTK_WRAP_WORD_CHAR);
}
