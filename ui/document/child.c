#include "document/child.h"

#include "base/io/paths.h"

#include <signal.h>
#include <sys/prctl.h>

struct _ClewChild {
    GObject parent;
    GSubprocess *process;
};

G_DEFINE_FINAL_TYPE(ClewChild, clew_child, G_TYPE_OBJECT)

static guint printed, logged, ended;

static void on_exited(GObject *process, GAsyncResult *result, gpointer data) {
    g_autoptr(ClewChild) self = data;
    g_subprocess_wait_finish(G_SUBPROCESS(process), result, NULL);
    g_signal_emit(self, ended, 0);
}

static void on_line(GObject *object, GAsyncResult *result, gpointer data) {
    g_autoptr(ClewChild) self = data;
    GDataInputStream *lines = G_DATA_INPUT_STREAM(object);
    g_autofree char *line = g_data_input_stream_read_line_finish(lines, result, NULL, NULL);
    gboolean is_output = g_filter_input_stream_get_base_stream(G_FILTER_INPUT_STREAM(lines)) ==
                         g_subprocess_get_stdout_pipe(self->process);
    if (line) {
        g_signal_emit(self, is_output ? printed : logged, 0, line);
        g_data_input_stream_read_line_async(lines, G_PRIORITY_DEFAULT_IDLE, NULL, on_line,
                                            g_steal_pointer(&self));
    } else if (is_output) {
        g_subprocess_wait_async(self->process, NULL, on_exited, g_object_ref(self));
    }
}

static void read_lines(ClewChild *self, GInputStream *pipe) {
    g_autoptr(GDataInputStream) lines = g_data_input_stream_new(pipe);
    g_data_input_stream_read_line_async(lines, G_PRIORITY_DEFAULT_IDLE, NULL, on_line,
                                        g_object_ref(self));
}

/* So that even a window that is killed leaves no ranks behind. */
static void end_with_parent(gpointer data G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

ClewChild *clew_child_new(const char *const *arguments, const char *folder, GSubprocessFlags flags,
                          GError **error) {
    g_autofree char *clew = clew_own_path(CLEW_FOLDER_PROGRAMS, "clew");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, clew);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(flags | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_set_child_setup(launcher, end_with_parent, NULL, NULL);
    GSubprocess *process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)command, error);
    if (!process)
        return NULL;
    ClewChild *self = g_object_new(CLEW_TYPE_CHILD, NULL);
    self->process = process;
    read_lines(self, g_subprocess_get_stdout_pipe(process));
    if (flags & G_SUBPROCESS_FLAGS_STDERR_PIPE)
        read_lines(self, g_subprocess_get_stderr_pipe(process));
    return self;
}

void clew_child_send(ClewChild *self, const char *text) {
    g_autofree char *joined = g_strdelimit(g_strdup(text), "\n", ' ');
    if (!g_output_stream_printf(g_subprocess_get_stdin_pipe(self->process), NULL, NULL, NULL,
                                "%s\n", joined))
        clew_child_end(self);
}

void clew_child_end(ClewChild *self) {
    g_subprocess_send_signal(self->process, SIGTERM);
}

void clew_child_dismiss(ClewChild *self) {
    clew_child_end(self);
    g_object_unref(self);
}

static void finalize(GObject *object) {
    g_object_unref(CLEW_CHILD(object)->process);
    G_OBJECT_CLASS(clew_child_parent_class)->finalize(object);
}

static void clew_child_class_init(ClewChildClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    printed = g_signal_new("printed", CLEW_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                           G_TYPE_NONE, 1, G_TYPE_STRING);
    logged = g_signal_new("logged", CLEW_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                          G_TYPE_NONE, 1, G_TYPE_STRING);
    ended = g_signal_new("ended", CLEW_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                         G_TYPE_NONE, 0);
}

static void clew_child_init(ClewChild *self G_GNUC_UNUSED) {
}
