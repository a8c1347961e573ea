#include "widgets/pane.h"

typedef struct {
    ClewDocument *document;
    GtkWidget *popover;
} ClewPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(ClewPane, clew_pane, ADW_TYPE_BIN)

static ClewPanePrivate *private_of(gpointer pane) {
    return clew_pane_get_instance_private(CLEW_PANE(pane));
}

void clew_pane_answer(ClewPane *self, const char *signal, GCallback method) {
    if (method)
        g_signal_connect_object(private_of(self)->document, signal, method, self,
                                G_CONNECT_SWAPPED);
}

static void attach(ClewPane *self, ClewDocument *document) {
    const ClewPaneClass *class = CLEW_PANE_GET_CLASS(self);
    private_of(self)->document = g_object_ref(document);
    clew_pane_answer(self, "changed", G_CALLBACK(class->changed));
    clew_pane_answer(self, "selected", G_CALLBACK(class->selected));
    clew_pane_answer(self, "changed", G_CALLBACK(class->update));
    clew_pane_answer(self, "selected", G_CALLBACK(class->update));
    clew_pane_answer(self, "saving", G_CALLBACK(class->save));
    clew_pane_answer(self, "restoring", G_CALLBACK(class->restore));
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

const ClewSnapshot *clew_pane_snapshot(gpointer pane) {
    return clew_document_get_snapshot(clew_pane_document(pane));
}

const ClewHistory *clew_pane_history(gpointer pane) {
    return clew_pane_snapshot(pane)->state->history;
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
