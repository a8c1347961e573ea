#include "panes/console.h"

#include "widgets/code-entry.h"
#include "widgets/code.h"
#include "widgets/log-view.h"

struct _ClewConsole {
    ClewPane parent;
    ClewLogView *output;
    ClewLogView *script;
    ClewCodeEntry *prompt;

    GPtrArray *typed; /* earlier input, oldest first */
    guint recalled;
    char *running; /* the text that was last sent */
};

G_DEFINE_FINAL_TYPE(ClewConsole, clew_console, CLEW_TYPE_PANE)

static const char *const tags[] = {
    [CLEW_TONE_STATEMENT] = "statement",
    [CLEW_TONE_RESULT] = "result",
    [CLEW_TONE_FAILURE] = "failure",
    [CLEW_TONE_ERROR] = "failure",
};

static void on_reported(ClewConsole *self, const char *text, ClewTone tone) {
    g_autofree char *whole = g_strconcat(tone == CLEW_TONE_STATEMENT ? "? " : "", text, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(whole), "\n", -1);
    for (char **line = lines; *line; line++)
        clew_log_view_append(
            self->output, *line,
            tone == CLEW_TONE_FAILURE && g_str_has_prefix(*line, "  ") ? "result" : tags[tone]);
}

static void changed(ClewPane *pane) {
    ClewConsole *self = CLEW_CONSOLE(pane);
    g_autofree char *script = g_strdup(clew_pane_snapshot(self)->transcript->script->str);
    gtk_text_buffer_set_text(clew_log_view_get_buffer(self->script), g_strchomp(script), -1);
}

/* What ran leaves the prompt, and the rest stays there to be finished or mended. */
static void on_ran(gpointer data, const GError *error, guint32 stopped_at) {
    ClewConsole *self = data;
    g_autofree char *ran = g_steal_pointer(&self->running);
    g_autofree char *now = clew_code_entry_dup_text(self->prompt);
    gboolean is_unfinished = g_error_matches(error, CLEW_ERROR, CLEW_ERROR_INCOMPLETE);
    if (!g_str_has_prefix(now, ran)) {
        if (error)
            clew_code_entry_show_error(self->prompt, error, G_MAXUINT);
        return;
    }
    g_autofree char *rest =
        g_strconcat(now + (error ? stopped_at : strlen(ran)), is_unfinished ? "\n" : "", NULL);
    clew_code_entry_set_text(self->prompt, rest);
    if (error)
        clew_code_entry_show_error(self->prompt, error, stopped_at);
}

static void on_activate(ClewConsole *self) {
    g_autofree char *text = clew_code_entry_dup_text(self->prompt);
    if (self->running || !*text)
        return;
    g_ptr_array_add(self->typed, g_strdup(text));
    self->recalled = self->typed->len;
    self->running = g_steal_pointer(&text);
    clew_document_run_typed(clew_pane_document(self), self->running, on_ran, self);
}

static void on_recall(ClewConsole *self, int direction) {
    guint next = self->recalled + (guint)direction;
    if (next > self->typed->len)
        return;
    self->recalled = next;
    clew_code_entry_set_text(self->prompt, next < self->typed->len ? self->typed->pdata[next] : "");
}

void clew_console_focus_prompt(ClewConsole *self) {
    gtk_widget_grab_focus(GTK_WIDGET(self->prompt));
}

static void on_handed_back(ClewConsole *self, const char *text) {
    g_autofree char *now = clew_code_entry_dup_text(self->prompt);
    g_autofree char *both = g_strconcat(now, *now ? "\n" : "", text, NULL);
    clew_code_entry_set_text(self->prompt, both);
    clew_console_focus_prompt(self);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "reported", G_CALLBACK(on_reported));
    clew_pane_answer(pane, "handed-back", G_CALLBACK(on_handed_back));
}

static void save(ClewPane *pane, json_object *view) {
    g_autofree char *text = clew_code_entry_dup_text(CLEW_CONSOLE(pane)->prompt);
    clew_member_set_text(view, "prompt", text);
}

static void restore(ClewPane *pane, json_object *view) {
    if (clew_member_text(view, "prompt"))
        clew_code_entry_set_text(CLEW_CONSOLE(pane)->prompt, clew_member_text(view, "prompt"));
}

static void finalize(GObject *object) {
    g_ptr_array_unref(CLEW_CONSOLE(object)->typed);
    g_free(CLEW_CONSOLE(object)->running);
    G_OBJECT_CLASS(clew_console_parent_class)->finalize(object);
}

static void clew_console_class_init(ClewConsoleClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    g_type_ensure(CLEW_TYPE_CODE_ENTRY);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "console.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, output);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, script);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, prompt);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
    gtk_widget_class_bind_template_callback(widget_class, on_recall);
}

static void follow_style(GtkTextBuffer *buffer) {
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    GtkTextTagTable *table = gtk_text_buffer_get_tag_table(buffer);
    g_object_set(gtk_text_tag_table_lookup(table, "statement"), "foreground",
                 is_dark ? "#78aeed" : "#1c71d8", NULL);
    g_object_set(gtk_text_tag_table_lookup(table, "failure"), "foreground",
                 is_dark ? "#ff7b63" : "#c01c28", NULL);
}

static void clew_console_init(ClewConsole *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    self->typed = g_ptr_array_new_with_free_func(g_free);
    gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(clew_log_view_get_buffer(self->script)),
                                   clew_code_language());
    clew_code_entry_set_placeholder(self->prompt, "Type a statement, or help");
    GtkTextBuffer *buffer = clew_log_view_get_buffer(self->output);
    gtk_text_buffer_create_tag(buffer, "statement", NULL);
    gtk_text_buffer_create_tag(buffer, "result", NULL);
    gtk_text_buffer_create_tag(buffer, "failure", "weight", PANGO_WEIGHT_BOLD, NULL);
    follow_style(buffer);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_style), buffer, G_CONNECT_SWAPPED);
}
