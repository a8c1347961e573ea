#include "spreadsheet/rows.h"

#include "base/containers/ids.h"

struct _ClewRows {
    GObject parent;
    GArray *rows;
    guint selected;    /* a position */
    GtkBitset *marked; /* the positions that show as selected */
};

static guint chosen;

static guint get_n_items(GListModel *model) {
    return ((ClewRows *)model)->rows->len;
}

static GType get_item_type(GListModel *model G_GNUC_UNUSED) {
    return G_TYPE_OBJECT;
}

guint32 clew_rows_get(ClewRows *self, guint position) {
    return position < self->rows->len ? clew_ids_get(self->rows, position) : CLEW_NONE;
}

static gpointer get_item(GListModel *model, guint position) {
    if (position >= get_n_items(model))
        return NULL;
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(item, "position", GUINT_TO_POINTER(position));
    return item;
}

guint clew_position_of_item(gpointer item) {
    return GPOINTER_TO_UINT(g_object_get_data(item, "position"));
}

static void init_list(GListModelInterface *interface) {
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

static gboolean is_selected(GtkSelectionModel *model, guint position) {
    return gtk_bitset_contains(((ClewRows *)model)->marked, position);
}

/* Takes over the set. */
static void mark(ClewRows *self, GtkBitset *marked) {
    g_autoptr(GtkBitset) changes = self->marked;
    self->marked = marked;
    gtk_bitset_difference(changes, marked);
    guint first = gtk_bitset_get_minimum(changes);
    if (!gtk_bitset_is_empty(changes))
        gtk_selection_model_selection_changed(GTK_SELECTION_MODEL(self), first,
                                              gtk_bitset_get_maximum(changes) - first + 1);
}

static gboolean set_selection(GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask) {
    ClewRows *self = (ClewRows *)model;
    g_autoptr(GtkBitset) added = gtk_bitset_copy(selected);
    GtkBitset *marked = gtk_bitset_copy(self->marked);
    gtk_bitset_intersect(added, mask);
    gtk_bitset_subtract(marked, mask);
    gtk_bitset_union(marked, added);
    mark(self, marked);
    if (gtk_bitset_get_size(marked) == 1)
        g_signal_emit(self, chosen, 0, clew_rows_get(self, gtk_bitset_get_minimum(marked)));
    return TRUE;
}

static void init_selection(GtkSelectionModelInterface *interface) {
    interface->is_selected = is_selected;
    interface->set_selection = set_selection;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(ClewRows, clew_rows, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list)
                                  G_IMPLEMENT_INTERFACE(GTK_TYPE_SELECTION_MODEL, init_selection))

guint clew_rows_find(ClewRows *self, guint32 row) {
    for (guint i = 0; i < self->rows->len; i++)
        if (clew_ids_get(self->rows, i) == row)
            return i;
    return CLEW_NONE;
}

void clew_rows_replace(ClewRows *self, GArray *rows) {
    if (rows == self->rows)
        return;
    g_autoptr(GArray) old = self->rows;
    guint shared = MIN(old->len, rows->len);
    gboolean is_same =
        old->len == rows->len &&
        (shared == 0 || memcmp(old->data, rows->data, shared * sizeof(guint32)) == 0);
    if (!is_same)
        clew_rows_select(self, CLEW_NONE);
    self->rows = g_array_ref(rows);
    if (old->len != rows->len)
        g_list_model_items_changed(G_LIST_MODEL(self), shared, old->len - shared,
                                   rows->len - shared);
}

guint clew_rows_get_selected(ClewRows *self) {
    return self->selected;
}

void clew_rows_select(ClewRows *self, guint32 row) {
    self->selected = row == CLEW_NONE ? CLEW_NONE : clew_rows_find(self, row);
    mark(self, self->selected == CLEW_NONE ? gtk_bitset_new_empty()
                                           : gtk_bitset_new_range(self->selected, 1));
}

GArray *clew_rows_list_marked(ClewRows *self) {
    GArray *rows = clew_ids_new();
    GtkBitsetIter iter;
    guint position;
    for (gboolean more = gtk_bitset_iter_init_first(&iter, self->marked, &position); more;
         more = gtk_bitset_iter_next(&iter, &position))
        clew_ids_add(rows, clew_rows_get(self, position));
    return rows;
}

static void finalize(GObject *object) {
    g_array_unref(CLEW_ROWS(object)->rows);
    gtk_bitset_unref(CLEW_ROWS(object)->marked);
    G_OBJECT_CLASS(clew_rows_parent_class)->finalize(object);
}

static void clew_rows_class_init(ClewRowsClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    chosen = g_signal_new("chosen", CLEW_TYPE_ROWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                          G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void clew_rows_init(ClewRows *self) {
    self->rows = clew_ids_new();
    self->marked = gtk_bitset_new_empty();
    self->selected = CLEW_NONE;
}
