#include "summaries/cost-rows.h"

enum { FIRST_ROWS = 14, FIRST_PARTS = 8 };

G_DEFINE_FINAL_TYPE(ClewCostRow, clew_cost_row, G_TYPE_OBJECT)

static void finalize_row(GObject *object) {
    clew_cost_table_unref(CLEW_COST_ROW(object)->table);
    G_OBJECT_CLASS(clew_cost_row_parent_class)->finalize(object);
}

static void clew_cost_row_class_init(ClewCostRowClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize_row;
}

static void clew_cost_row_init(ClewCostRow *self G_GNUC_UNUSED) {
}

G_DECLARE_FINAL_TYPE(ClewCostRows, clew_cost_rows, CLEW, COST_ROWS, GObject)

/* GTK makes the list of a row's parts just to learn that it has some, so they are found late. */
struct _ClewCostRows {
    GObject parent;
    ClewCostRow *whole; /* or NULL at the top */
    ClewCostTable *table;
    guint n_wanted;
};

static const ClewCostTable *table_of(GListModel *model) {
    ClewCostRows *self = CLEW_COST_ROWS(model);
    if (!self->table)
        self->table = clew_cost_table_open(self->whole->table, self->whole->index);
    return self->table;
}

static GType get_item_type(GListModel *model G_GNUC_UNUSED) {
    return CLEW_TYPE_COST_ROW;
}

guint clew_cost_rows_count(GListModel *rows) {
    return MIN(table_of(rows)->n_shown, CLEW_COST_ROWS(rows)->n_wanted);
}

static guint get_n_items(GListModel *model) {
    guint count = clew_cost_rows_count(model);
    return count + (CLEW_COST_ROWS(model)->whole && count < table_of(model)->n_shown);
}

void clew_cost_rows_grow(GListModel *rows, guint count) {
    guint kept = clew_cost_rows_count(rows);
    guint n_before = get_n_items(rows);
    if (count <= kept || kept == table_of(rows)->n_shown)
        return;
    CLEW_COST_ROWS(rows)->n_wanted = count;
    g_list_model_items_changed(rows, kept, n_before - kept, get_n_items(rows) - kept);
}

static gpointer get_item(GListModel *model, guint position) {
    if (position >= get_n_items(model))
        return NULL;
    ClewCostRow *row = g_object_new(CLEW_TYPE_COST_ROW, NULL);
    row->table = clew_cost_table_ref(table_of(model));
    row->index = position < clew_cost_rows_count(model) ? position : CLEW_NONE;
    row->n_more = row->table->rows->len - position;
    return row;
}

static void init_model(GListModelInterface *model) {
    model->get_item_type = get_item_type;
    model->get_n_items = get_n_items;
    model->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(ClewCostRows, clew_cost_rows, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_model))

static void finalize_rows(GObject *object) {
    g_clear_object(&CLEW_COST_ROWS(object)->whole);
    g_clear_pointer(&CLEW_COST_ROWS(object)->table, clew_cost_table_unref);
    G_OBJECT_CLASS(clew_cost_rows_parent_class)->finalize(object);
}

static void clew_cost_rows_class_init(ClewCostRowsClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize_rows;
}

static void clew_cost_rows_init(ClewCostRows *self G_GNUC_UNUSED) {
}

static GListModel *list_parts(gpointer row, gpointer data G_GNUC_UNUSED) {
    if (!clew_cost_table_can_open(CLEW_COST_ROW(row)->table))
        return NULL;
    ClewCostRows *parts = g_object_new(clew_cost_rows_get_type(), NULL);
    parts->whole = g_object_ref(row);
    parts->n_wanted = FIRST_PARTS;
    return G_LIST_MODEL(parts);
}

GtkTreeListModel *clew_cost_rows_new(const ClewCostTable *table) {
    ClewCostRows *rows = g_object_new(clew_cost_rows_get_type(), NULL);
    rows->table = clew_cost_table_ref(table);
    rows->n_wanted = FIRST_ROWS;
    return gtk_tree_list_model_new(G_LIST_MODEL(rows), FALSE, FALSE, list_parts, NULL, NULL);
}
