#include "widgets/code.h"

#include "widgets/toolkit.h"

GtkSourceLanguage *clew_code_language(void) {
    static GtkSourceLanguageManager *manager;
    if (!manager) {
        manager = gtk_source_language_manager_new();
        gtk_source_language_manager_append_search_path(manager,
                                                       "resource://" CLEW_RESOURCES "languages");
    }
    return gtk_source_language_manager_get_language(manager, "clew");
}

static void follow_style(GtkSourceBuffer *buffer) {
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    gtk_source_buffer_set_style_scheme(buffer, gtk_source_style_scheme_manager_get_scheme(
                                                   gtk_source_style_scheme_manager_get_default(),
                                                   is_dark ? "Adwaita-dark" : "Adwaita"));
}

void clew_code_highlight(GtkSourceView *view, GtkSourceLanguage *language) {
    GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view)));
    gtk_source_buffer_set_language(buffer, language);
    gtk_source_buffer_set_highlight_matching_brackets(
        buffer, gtk_text_view_get_editable(GTK_TEXT_VIEW(view)));
    gtk_text_view_set_monospace(GTK_TEXT_VIEW(view), TRUE);
    follow_style(buffer);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_style), buffer, G_CONNECT_SWAPPED);
}

static GtkTextTag *error_tag(GtkTextBuffer *buffer) {
    GtkTextTag *tag = gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), "error");
    return tag ? tag
               : gtk_text_buffer_create_tag(buffer, "error", "underline", PANGO_UNDERLINE_ERROR,
                                            "background", "rgba(224, 27, 36, 0.2)", NULL);
}

static GtkTextIter iter_at_byte(GtkTextBuffer *buffer, const char *text, gsize byte) {
    GtkTextIter iter;
    gtk_text_buffer_get_iter_at_offset(buffer, &iter,
                                       (int)g_utf8_strlen(text, (gssize)MIN(byte, strlen(text))));
    return iter;
}

void clew_code_mark_error(GtkTextBuffer *buffer, gsize start, gsize end) {
    g_autofree char *text = NULL;
    g_object_get(buffer, "text", &text, NULL);
    GtkTextIter from = iter_at_byte(buffer, text, start);
    GtkTextIter to = iter_at_byte(buffer, text, end);
    gtk_text_buffer_place_cursor(buffer, &to);
    gtk_text_buffer_apply_tag(buffer, error_tag(buffer), &from, &to);
}

void clew_code_unmark_error(GtkTextBuffer *buffer) {
    GtkTextIter start;
    GtkTextIter end;
    gtk_text_buffer_get_bounds(buffer, &start, &end);
    gtk_text_buffer_remove_tag(buffer, error_tag(buffer), &start, &end);
}
