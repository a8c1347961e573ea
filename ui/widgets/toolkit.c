#include "widgets/toolkit.h"

void clew_widget_set_class(gpointer widget, const char *css_class, gboolean has_it) {
    if (has_it)
        gtk_widget_add_css_class(widget, css_class);
    else
        gtk_widget_remove_css_class(widget, css_class);
}

void clew_drop_down_fill(GtkDropDown *drop_down, const GPtrArray *texts, guint selected) {
    GtkStringList *list = GTK_STRING_LIST(gtk_drop_down_get_model(drop_down));
    guint n_old = g_list_model_get_n_items(G_LIST_MODEL(list));
    gboolean is_same = n_old == texts->len;
    g_autofree const char **additions = g_new0(const char *, texts->len + 1);
    for (guint i = 0; i < texts->len; i++) {
        additions[i] = texts->pdata[i];
        is_same = is_same && g_str_equal(additions[i], gtk_string_list_get_string(list, i));
    }
    if (!is_same)
        gtk_string_list_splice(list, 0, n_old, additions);
    gtk_drop_down_set_selected(drop_down, selected);
}
