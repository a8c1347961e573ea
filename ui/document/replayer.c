#include "document/replayer.h"

#include "document/child.h"

#include <glib/gstdio.h>
#include <json.h>

struct _ClewReplayer {
    GObject parent;
    ClewChild *child;
    char *script_path; /* a temporary file, until the first event shows that it has been read */
};

G_DEFINE_FINAL_TYPE(ClewReplayer, clew_replayer, G_TYPE_OBJECT)

static void remove_script(ClewReplayer *self) {
    if (self->script_path)
        g_unlink(self->script_path);
    g_clear_pointer(&self->script_path, g_free);
}

static void on_logged(ClewReplayer *self, const char *line) {
    g_signal_emit_by_name(self, "output", line);
}

static void on_printed(ClewReplayer *self, const char *line) {
    json_object *event = json_tokener_parse(line);
    if (!event) {
        on_logged(self, line);
        return;
    }
    remove_script(self);
    g_signal_emit_by_name(self, "event", event);
    json_object_put(event);
}

static void on_ended(ClewReplayer *self) {
    g_signal_emit_by_name(self, "ended");
}

static gboolean write_script(ClewReplayer *self, const char *script, GError **error) {
    int file = g_file_open_tmp("clew-replay-XXXXXX.ari", &self->script_path, error);
    return file >= 0 && g_close(file, error) &&
           g_file_set_contents_full(self->script_path, script, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error);
}

ClewReplayer *clew_replayer_new(const char *bundle, char **command, const char *folder,
                                const char *script, gboolean is_in_place, GError **error) {
    g_autoptr(ClewReplayer) self = g_object_new(CLEW_TYPE_REPLAYER, NULL);
    if (script && !write_script(self, script, error))
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "replay", bundle, "--json", NULL);
    if (script)
        g_strv_builder_add_many(builder, "--script", self->script_path, NULL);
    if (is_in_place)
        g_strv_builder_add(builder, "--in-place");
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)command);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    self->child =
        clew_child_new((const char *const *)arguments, folder,
                       G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error);
    if (!self->child)
        return NULL;
    g_signal_connect_object(self->child, "printed", G_CALLBACK(on_printed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "logged", G_CALLBACK(on_logged), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
    return g_steal_pointer(&self);
}

void clew_replayer_send(ClewReplayer *self, const char *command) {
    clew_child_send(self->child, command);
}

void clew_replayer_end(ClewReplayer *self) {
    clew_child_end(self->child);
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_REPLAYER(object)->child, clew_child_dismiss);
    remove_script(CLEW_REPLAYER(object));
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

static void clew_replayer_init(ClewReplayer *self G_GNUC_UNUSED) {
}
