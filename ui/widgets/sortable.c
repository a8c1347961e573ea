/* GTK 4.8 does not say which header was clicked. So each column's sorter only signs the probe that
 * it is handed, and the sign of the view's answer tells the direction. */
#include "widgets/sortable.h"

static int sign_probe(gconstpointer probe, gconstpointer other G_GNUC_UNUSED, gpointer id) {
    g_object_set_data((GObject *)probe, "id", id);
    return -1;
}

void clew_column_make_sortable(GtkColumnViewColumn *column, guint id) {
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(sign_probe, GUINT_TO_POINTER(id), NULL);
    gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
}

guint clew_column_view_get_order(GtkColumnView *view, gboolean *descends) {
    g_autoptr(GObject) probe = g_object_new(G_TYPE_OBJECT, NULL);
    *descends =
        gtk_sorter_compare(gtk_column_view_get_sorter(view), probe, view) == GTK_ORDERING_LARGER;
    return GPOINTER_TO_UINT(g_object_get_data(probe, "id"));
}
