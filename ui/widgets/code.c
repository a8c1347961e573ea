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
