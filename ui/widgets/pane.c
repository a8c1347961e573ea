#include "widgets/pane.h"

typedef struct {
    ClewDocument *document;
    GtkWidget *popover;
} ClewPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(ClewPane, clew_pane, ADW_TYPE_BIN)

static ClewPanePrivate *private_of(gpointer pane) {
    return clew_pane_get_instance_private(CLEW_PANE(pane));
}

static void answer(ClewPane *self, const char *signal, GCallback method) {
    if (method)
        g_signal_connect_object(private_of(self)->document, signal, method, self,
                                G_CONNECT_SWAPPED);
}

static void attach(ClewPane *self, ClewDocument *document) {
    const ClewPaneClass *class = CLEW_PANE_GET_CLASS(self);
    private_of(self)->document = g_object_ref(document);
    answer(self, "changed", G_CALLBACK(class->changed));
    answer(self, "selected", G_CALLBACK(class->selected));
    answer(self, "saving", G_CALLBACK(class->save));
    answer(self, "restoring", G_CALLBACK(class->restore));
    if (class->attached)
        class->attached(self);
}

void clew_pane_attach_all(GtkWidget *widget, ClewDocument *document) {
    if (CLEW_IS_PANE(widget))
        attach(CLEW_PANE(widget), document);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        clew_pane_attach_all(child, document);
}

ClewDocument *clew_pane_document(gpointer pane) {
    return private_of(pane)->document;
}

const ClewTable *clew_pane_table(gpointer pane) {
    return clew_pane_document(pane) ? clew_document_get_table(clew_pane_document(pane)) : NULL;
}

ClewSelection clew_pane_selection(gpointer pane) {
    return clew_document_get_selection(clew_pane_document(pane));
}

void clew_pane_pop_up(gpointer pane, GtkWidget *widget, double x, double y, GMenuModel *menu) {
    ClewPanePrivate *private = private_of(pane);
    g_clear_pointer(&private->popover, gtk_widget_unparent);
    private->popover = gtk_popover_menu_new_from_model(menu);
    gtk_widget_set_parent(private->popover, pane);
    gtk_widget_set_halign(private->popover, GTK_ALIGN_START);
    gtk_widget_translate_coordinates(widget, pane, x, y, &x, &y);
    GtkPopover *popover = GTK_POPOVER(private->popover);
    gtk_popover_set_has_arrow(popover, FALSE);
    gtk_popover_set_pointing_to(popover, &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(popover);
}

void clew_remove_menu_arrows(GtkWidget *widget) {
    if (GTK_IS_POPOVER_MENU(widget))
        gtk_popover_set_has_arrow(GTK_POPOVER(widget), FALSE);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        clew_remove_menu_arrows(child);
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

static void dispose(GObject *object) {
    g_clear_pointer(&private_of(object)->popover, gtk_widget_unparent);
    G_OBJECT_CLASS(clew_pane_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
    g_clear_object(&private_of(object)->document);
    G_OBJECT_CLASS(clew_pane_parent_class)->finalize(object);
}

static void clew_pane_class_init(ClewPaneClass *class) {
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void clew_pane_init(ClewPane *self G_GNUC_UNUSED) {
}
