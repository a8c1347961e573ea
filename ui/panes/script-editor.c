#include "panes/script-editor.h"

#include "view/script/edits.h"
#include "widgets/code.h"
#include "widgets/log-view.h"

struct _ClewScriptEditor {
    ClewPane parent;
    ClewLogView *text;
    GtkLabel *message;
    GtkWidget *run_button;
    GtkWidget *revert_button;
    GtkTextBuffer *buffer;

    char *script;        /* that the draft was made from */
    char *running;       /* the draft that was sent, or NULL */
    gboolean is_behind;  /* the script has changes that the draft lacks */
    gboolean is_filling; /* the buffer, so that a change to it is not the user's */
};

G_DEFINE_FINAL_TYPE(ClewScriptEditor, clew_script_editor, CLEW_TYPE_PANE)

static guint edited;

static const char *draft_of(ClewScriptEditor *self) {
    return clew_document_get_draft(clew_pane_document(self));
}

static void say(ClewScriptEditor *self, const char *text, gboolean is_error) {
    gtk_label_set_text(self->message, text);
    clew_widget_set_class(self->message, "error", is_error);
    gtk_widget_set_visible(GTK_WIDGET(self->message), *text);
}

static void set_draft(ClewScriptEditor *self, const char *text) {
    gboolean has_edits = text && clew_edits_differ(text, self->script);
    clew_document_set_draft(clew_pane_document(self), has_edits ? text : NULL);
    self->is_behind = self->is_behind && has_edits;
    clew_code_unmark_error(self->buffer);
    say(self,
        self->is_behind ? "The script has changed since these edits began. Run replaces it with "
                          "this text, and Revert shows it as it is."
                        : "",
        FALSE);
    gtk_widget_set_sensitive(self->revert_button, has_edits);
    clew_widget_set_class(self->run_button, "suggested-action", has_edits);
    g_signal_emit(self, edited, 0);
}

/* Only what differs is replaced, so the cursor and the scrolling stay. */
static void replace_text(ClewScriptEditor *self, const char *text) {
    g_autofree char *old = NULL;
    g_object_get(self->buffer, "text", &old, NULL);
    gsize same = 0;
    while (old[same] && g_utf8_get_char(old + same) == g_utf8_get_char(text + same))
        same = (gsize)(g_utf8_next_char(old + same) - old);
    GtkTextIter from;
    GtkTextIter end;
    gtk_text_buffer_get_iter_at_offset(self->buffer, &from, (int)g_utf8_strlen(old, (gssize)same));
    gtk_text_buffer_get_end_iter(self->buffer, &end);
    self->is_filling = TRUE;
    gtk_text_buffer_begin_user_action(self->buffer);
    gtk_text_buffer_delete(self->buffer, &from, &end);
    gtk_text_buffer_insert(self->buffer, &from, text + same, -1);
    gtk_text_buffer_end_user_action(self->buffer);
    self->is_filling = FALSE;
}

/* A long script is costly to lay out, so that waits until it is looked at. */
static void fill(ClewScriptEditor *self) {
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    gboolean is_first = gtk_text_buffer_get_char_count(self->buffer) == 0;
    if (is_first)
        gtk_text_buffer_begin_irreversible_action(self->buffer);
    replace_text(self, draft_of(self) ? draft_of(self) : self->script);
    if (is_first)
        gtk_text_buffer_end_irreversible_action(self->buffer);
}

static void changed(ClewPane *pane) {
    ClewScriptEditor *self = CLEW_SCRIPT_EDITOR(pane);
    const char *script = clew_pane_snapshot(self)->transcript->script->str;
    if (g_str_equal(script, self->script))
        return;
    g_autofree char *old = self->script;
    g_autofree char *draft = g_strdup(draft_of(self));
    gboolean follows = draft && !self->running;
    g_autofree char *followed = follows ? clew_edits_follow(draft, old, script) : NULL;
    self->script = g_strdup(script);
    self->is_behind |= follows && !followed;
    set_draft(self, followed ? followed : draft);
    fill(self);
}

static void restore(ClewPane *pane, json_object *view G_GNUC_UNUSED) {
    ClewScriptEditor *self = CLEW_SCRIPT_EDITOR(pane);
    set_draft(self, draft_of(self));
    fill(self);
}

static void on_typed(ClewScriptEditor *self) {
    g_autofree char *text = NULL;
    if (self->is_filling)
        return;
    g_object_get(self->buffer, "text", &text, NULL);
    set_draft(self, text);
}

/* The message takes its room from the text, so this waits a frame for that to be laid out. It
 * jumps, since a text view that changes size drops a scroll that it is animating. */
static gboolean reveal_cursor(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                              gpointer has_waited) {
    ClewScriptEditor *self = CLEW_SCRIPT_EDITOR(widget);
    GtkTextView *view = clew_log_view_get_view(self->text);
    GtkAdjustment *extent = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view));
    GdkRectangle cursor;
    if (!*(gboolean *)has_waited) {
        *(gboolean *)has_waited = TRUE;
        return G_SOURCE_CONTINUE;
    }
    gtk_text_view_get_cursor_locations(view, NULL, &cursor, NULL);
    gtk_adjustment_set_value(extent, cursor.y - gtk_adjustment_get_page_size(extent) / 3);
    return G_SOURCE_REMOVE;
}

static void show_error(ClewScriptEditor *self, const GError *error, guint32 stopped_at,
                       gboolean can_mark) {
    const ClewErrorPlace *place = clew_error_get_place(error);
    gboolean is_here = place && g_str_equal(place->file, CLEW_SCRIPT_NAME);
    g_autofree char *where = is_here ? g_strdup_printf("Line %u: ", place->line)
                             : place ? g_strdup_printf("%s:%u: ", place->file, place->line)
                                     : g_strdup("");
    g_autofree char *text = g_strconcat(where, error->message, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    say(self, valid, TRUE);
    if (!place || !can_mark)
        return;
    clew_code_mark_error(self->buffer, is_here ? place->start : stopped_at,
                         is_here ? place->end
                                 : stopped_at + strcspn(self->running + stopped_at, "\n"));
    gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_cursor, g_new0(gboolean, 1), g_free);
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_ran(gpointer data, const GError *error, guint32 stopped_at) {
    ClewScriptEditor *self = data;
    gboolean is_as_sent = !draft_of(self) || g_str_equal(draft_of(self), self->running);
    if (error) {
        show_error(self, error, stopped_at, is_as_sent);
    } else {
        self->is_behind = FALSE;
        set_draft(self, is_as_sent ? NULL : draft_of(self));
        fill(self);
    }
    g_clear_pointer(&self->running, g_free);
}

static void on_run(ClewScriptEditor *self) {
    if (self->running)
        return;
    self->running = g_strdup(draft_of(self) ? draft_of(self) : self->script);
    clew_document_rewrite(clew_pane_document(self), self->running, on_ran, self);
}

/* The text's own undo brings the edits back. */
static void on_revert(ClewScriptEditor *self) {
    gtk_widget_grab_focus(GTK_WIDGET(self));
    set_draft(self, NULL);
    replace_text(self, self->script);
}

static gboolean on_key(ClewScriptEditor *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers) {
    gboolean runs =
        (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && (modifiers & GDK_CONTROL_MASK);
    if (runs)
        on_run(self);
    return runs;
}

static gboolean grab_focus(GtkWidget *widget) {
    return gtk_widget_grab_focus(
        GTK_WIDGET(clew_log_view_get_view(CLEW_SCRIPT_EDITOR(widget)->text)));
}

static void finalize(GObject *object) {
    g_free(CLEW_SCRIPT_EDITOR(object)->script);
    g_free(CLEW_SCRIPT_EDITOR(object)->running);
    G_OBJECT_CLASS(clew_script_editor_parent_class)->finalize(object);
}

static void clew_script_editor_class_init(ClewScriptEditorClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->grab_focus = grab_focus;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "script-editor.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewScriptEditor, text);
    gtk_widget_class_bind_template_child(widget_class, ClewScriptEditor, message);
    gtk_widget_class_bind_template_child(widget_class, ClewScriptEditor, run_button);
    gtk_widget_class_bind_template_child(widget_class, ClewScriptEditor, revert_button);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, on_run);
    gtk_widget_class_bind_template_callback(widget_class, on_revert);
    edited = g_signal_new("edited", CLEW_TYPE_SCRIPT_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                          G_TYPE_NONE, 0);
}

static void clew_script_editor_init(ClewScriptEditor *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkTextView *view = clew_log_view_get_view(self->text);
    self->script = g_strdup("");
    self->buffer = gtk_text_view_get_buffer(view);
    g_object_set(view, "editable", TRUE, "cursor-visible", TRUE, "accepts-tab", FALSE,
                 "show-line-numbers", TRUE, "auto-indent", TRUE, NULL);
    g_object_set(self->buffer, "language", clew_code_language(), "enable-undo", TRUE,
                 "highlight-matching-brackets", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL, "Script",
                                   -1);
    g_signal_connect_object(self->buffer, "changed", G_CALLBACK(on_typed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(fill), NULL);
}
