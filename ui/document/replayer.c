#include "document/replayer.h"

#include "base/paths.h"

#include <glib/gstdio.h>
#include <json.h>
#include <signal.h>
#include <sys/prctl.h>

struct _ClewReplayer {
    GObject parent;
    GSubprocess *process;
    GCancellable *reading;
    GDataInputStream *events;
    GDataInputStream *output;
    char *script_path; /* a temporary file, until the first event shows that it has been read */
};

G_DEFINE_FINAL_TYPE(ClewReplayer, clew_replayer, G_TYPE_OBJECT)

static void remove_script(ClewReplayer *self) {
    if (self->script_path)
        g_unlink(self->script_path);
    g_clear_pointer(&self->script_path, g_free);
}

static void on_exited(GObject *process, GAsyncResult *result, gpointer self) {
    if (g_subprocess_wait_finish(G_SUBPROCESS(process), result, NULL))
        g_signal_emit_by_name(self, "ended");
}

static void on_line(GObject *object, GAsyncResult *result, gpointer data) {
    GDataInputStream *stream = G_DATA_INPUT_STREAM(object);
    g_autoptr(GError) error = NULL;
    g_autofree char *line = g_data_input_stream_read_line_finish(stream, result, NULL, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    ClewReplayer *self = data;
    if (!line && stream == self->events)
        g_subprocess_wait_async(self->process, self->reading, on_exited, self);
    if (!line)
        return;
    json_object *event = stream == self->events ? json_tokener_parse(line) : NULL;
    if (event) {
        remove_script(self);
        g_signal_emit_by_name(self, "event", event);
    } else {
        g_signal_emit_by_name(self, "output", line);
    }
    json_object_put(event);
    g_data_input_stream_read_line_async(stream, G_PRIORITY_DEFAULT_IDLE, self->reading, on_line,
                                        self);
}

static GDataInputStream *read_lines(ClewReplayer *self, GInputStream *pipe) {
    GDataInputStream *stream = g_data_input_stream_new(pipe);
    g_data_input_stream_read_line_async(stream, G_PRIORITY_DEFAULT_IDLE, self->reading, on_line,
                                        self);
    return stream;
}

static gboolean write_script(ClewReplayer *self, const char *script, GError **error) {
    int file = g_file_open_tmp("clew-replay-XXXXXX.ari", &self->script_path, error);
    return file >= 0 && g_close(file, error) &&
           g_file_set_contents_full(self->script_path, script, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error);
}

/* So that even a window that is killed leaves no ranks behind. */
static void end_with_parent(gpointer data G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

ClewReplayer *clew_replayer_new(const char *bundle, const ClewRecorded *recorded,
                                const char *script, GError **error) {
    g_autoptr(ClewReplayer) self = g_object_new(CLEW_TYPE_REPLAYER, NULL);
    if (script && !write_script(self, script, error))
        return NULL;
    g_autofree char *clew = clew_own_path(CLEW_FOLDER_PROGRAMS, "clew");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, clew, "replay", bundle, "--json", NULL);
    if (script)
        g_strv_builder_add_many(builder, "--script", self->script_path, NULL);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)recorded->command);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_set_cwd(launcher, recorded->folder);
    g_subprocess_launcher_set_child_setup(launcher, end_with_parent, NULL, NULL);
    self->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, error);
    if (!self->process)
        return NULL;
    self->events = read_lines(self, g_subprocess_get_stdout_pipe(self->process));
    self->output = read_lines(self, g_subprocess_get_stderr_pipe(self->process));
    return g_steal_pointer(&self);
}

void clew_replayer_send(ClewReplayer *self, const char *command) {
    g_autofree char *line = g_strdelimit(g_strconcat(command, " ", NULL), "\n", ' ');
    line[strlen(line) - 1] = '\n';
    if (!g_output_stream_write_all(g_subprocess_get_stdin_pipe(self->process), line, strlen(line),
                                   NULL, NULL, NULL))
        clew_replayer_end(self);
}

void clew_replayer_end(ClewReplayer *self) {
    g_subprocess_send_signal(self->process, SIGTERM);
}

/* Closed pipes would kill it before it has ended its ranks, so they stay open until it is gone. */
static void on_abandoned(GObject *process, GAsyncResult *result, gpointer data G_GNUC_UNUSED) {
    g_subprocess_wait_finish(G_SUBPROCESS(process), result, NULL);
}

static void finalize(GObject *object) {
    ClewReplayer *self = CLEW_REPLAYER(object);
    g_cancellable_cancel(self->reading);
    if (self->process) {
        clew_replayer_end(self);
        g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(self->events), FALSE);
        g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(self->output), FALSE);
        g_subprocess_wait_async(self->process, NULL, on_abandoned, NULL);
    }
    remove_script(self);
    g_clear_object(&self->events);
    g_clear_object(&self->output);
    g_clear_object(&self->process);
    g_object_unref(self->reading);
    G_OBJECT_CLASS(clew_replayer_parent_class)->finalize(object);
}

static void clew_replayer_class_init(ClewReplayerClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("event", CLEW_TYPE_REPLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
    g_signal_new("output", CLEW_TYPE_REPLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_STRING);
    g_signal_new("ended", CLEW_TYPE_REPLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
}

static void clew_replayer_init(ClewReplayer *self) {
    self->reading = g_cancellable_new();
}
