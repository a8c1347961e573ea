#include "widgets/code-entry.h"

#include "widgets/code.h"
#include "widgets/completer.h"

struct _ClewCodeEntry {
    ClewPane parent;
    GtkSourceView *view;
    GtkTextBuffer *buffer;
    GtkLabel *placeholder;
    GtkLabel *message;
    gboolean is_completing;
};

G_DEFINE_FINAL_TYPE(ClewCodeEntry, clew_code_entry, CLEW_TYPE_PANE)

static guint activate, recall;

char *clew_code_entry_dup_text(ClewCodeEntry *self) {
    char *text;
    g_object_get(self->buffer, "text", &text, NULL);
    return text;
}

void clew_code_entry_set_text(ClewCodeEntry *self, const char *text) {
    GtkSourceCompletion *completion = gtk_source_view_get_completion(self->view);
    gtk_source_completion_block_interactive(completion);
    gtk_text_buffer_begin_irreversible_action(self->buffer);
    gtk_text_buffer_set_text(self->buffer, text, -1);
    gtk_text_buffer_end_irreversible_action(self->buffer);
    gtk_source_completion_unblock_interactive(completion);
}

void clew_code_entry_set_placeholder(ClewCodeEntry *self, const char *text) {
    gtk_label_set_text(self->placeholder, text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                   -1);
}

void clew_code_entry_show_error(ClewCodeEntry *self, const GError *error, guint offset) {
    const ClewErrorPlace *place = clew_error_get_place(error);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    gtk_label_set_text(self->message, message);
    gtk_widget_show(GTK_WIDGET(self->message));
    if (place && place->start >= offset && g_str_equal(place->file, "prompt"))
        clew_code_mark_error(self->buffer, place->start - offset, place->end - offset);
}

static void on_edited(ClewCodeEntry *self) {
    clew_code_unmark_error(self->buffer);
    gtk_widget_hide(GTK_WIDGET(self->message));
    gtk_widget_set_visible(GTK_WIDGET(self->placeholder),
                           gtk_text_buffer_get_char_count(self->buffer) == 0);
}

/* Return always runs the text; Tab takes a completion. */
static gboolean on_key(ClewCodeEntry *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers) {
    if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && !(modifiers & GDK_SHIFT_MASK)) {
        gtk_source_completion_hide(gtk_source_view_get_completion(self->view));
        g_signal_emit(self, activate, 0);
        return TRUE;
    }
    if ((key != GDK_KEY_Up && key != GDK_KEY_Down) || self->is_completing ||
        gtk_text_buffer_get_line_count(self->buffer) > 1)
        return FALSE;
    g_signal_emit(self, recall, 0, key == GDK_KEY_Up ? -1 : 1);
    return TRUE;
}

static void on_completion_shown(ClewCodeEntry *self) {
    self->is_completing = TRUE;
}

static void on_completion_hidden(ClewCodeEntry *self) {
    self->is_completing = FALSE;
}

static void attached(ClewPane *pane) {
    GtkSourceCompletion *completion = gtk_source_view_get_completion(CLEW_CODE_ENTRY(pane)->view);
    g_autoptr(GtkSourceCompletionProvider) provider = clew_completer_new(clew_pane_document(pane));
    g_object_set(completion, "select-on-show", TRUE, "show-icons", FALSE, NULL);
    gtk_source_completion_add_provider(completion, provider);
    g_signal_connect_swapped(completion, "show", G_CALLBACK(on_completion_shown), pane);
    g_signal_connect_swapped(completion, "hide", G_CALLBACK(on_completion_hidden), pane);
}

static gboolean grab_focus(GtkWidget *widget) {
    return gtk_widget_grab_focus(GTK_WIDGET(CLEW_CODE_ENTRY(widget)->view));
}

static void clew_code_entry_class_init(ClewCodeEntryClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->attached = attached;
    widget_class->grab_focus = grab_focus;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "code-entry.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewCodeEntry, view);
    gtk_widget_class_bind_template_child(widget_class, ClewCodeEntry, placeholder);
    gtk_widget_class_bind_template_child(widget_class, ClewCodeEntry, message);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    activate = g_signal_new("activate", CLEW_TYPE_CODE_ENTRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                            NULL, G_TYPE_NONE, 0);
    recall = g_signal_new("recall", CLEW_TYPE_CODE_ENTRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                          G_TYPE_NONE, 1, G_TYPE_INT);
}

static void clew_code_entry_init(ClewCodeEntry *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_code_highlight(self->view, clew_code_language());
    self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view));
    g_signal_connect_object(self->buffer, "changed", G_CALLBACK(on_edited), self,
                            G_CONNECT_SWAPPED);
}
