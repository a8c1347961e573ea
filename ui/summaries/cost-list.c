#include "summaries/cost-list.h"

#include "summaries/cost-cells.h"
#include "widgets/sortable.h"

enum { MOST_KEPT_OPEN = 3, GROWTH = 14, MOST_WIDGET_ROWS = 220, FRAME_MILLISECONDS = 17 };

struct _ClewCostList {
    AdwBin parent;
    GtkColumnView *view;
    GtkWidget *list; /* within the view */
    GtkColumnViewColumn *columns[CLEW_N_PROFILE_ORDERS];
    GtkSingleSelection *selection;
    ClewCostTable *table;
    gboolean is_updating;
    GtkAdjustment *scroll;
    guint32 sought; /* the call whose row is to be selected once it is listed, or CLEW_NONE */
    guint picking;  /* idles */
    guint growing;
};

G_DEFINE_FINAL_TYPE(ClewCostList, clew_cost_list, ADW_TYPE_BIN)

static GtkTreeListModel *tree_of(ClewCostList *self) {
    return GTK_TREE_LIST_MODEL(gtk_single_selection_get_model(self->selection));
}

static const ClewTotal *selected_total(ClewCostList *self) {
    GtkTreeListRow *line = gtk_single_selection_get_selected_item(self->selection);
    g_autoptr(ClewCostRow) row = line ? gtk_tree_list_row_get_item(line) : NULL;
    return row && row->index != CLEW_NONE ? &clew_cost_table_row(row->table, row->index)->total
                                          : NULL;
}

static void grow(GListModel *rows) {
    clew_cost_rows_grow(rows, clew_cost_rows_count(rows) + GROWTH);
}

static gboolean pick(gpointer data) {
    ClewCostList *self = data;
    GtkTreeListRow *line = gtk_single_selection_get_selected_item(self->selection);
    g_autoptr(GtkTreeListRow) whole = line ? gtk_tree_list_row_get_parent(line) : NULL;
    if (selected_total(self))
        g_signal_emit_by_name(self, "picked", selected_total(self));
    else if (whole)
        grow(gtk_tree_list_row_get_children(whole));
    self->picking = 0;
    return G_SOURCE_REMOVE;
}

/* A click on the row that is selected already picks it too, and any click only once. */
static void queue_pick(ClewCostList *self) {
    if (!self->is_updating && !self->picking)
        self->picking = g_idle_add_full(G_PRIORITY_HIGH, pick, self, NULL);
}

static GListModel *top_rows(ClewCostList *self) {
    return gtk_tree_list_model_get_model(tree_of(self));
}

/* Of the row at that index, or of its part that holds the call if it is open. */
static guint position_of(ClewCostList *self, guint index, guint32 call) {
    g_autoptr(GtkTreeListRow) line = gtk_tree_list_model_get_child_row(tree_of(self), index);
    GListModel *parts = gtk_tree_list_row_get_children(line);
    g_autoptr(ClewCostRow) first = parts ? g_list_model_get_item(parts, 0) : NULL;
    guint part = first ? clew_cost_table_find(first->table, call) : CLEW_NONE;
    return gtk_tree_list_row_get_position(line) +
           (parts && part < clew_cost_rows_count(parts) ? part + 1 : 0);
}

static void select_row_of(ClewCostList *self, guint32 call, gboolean scrolls) {
    guint index = clew_cost_table_find(self->table, call);
    gboolean is_listed = index < clew_cost_rows_count(top_rows(self));
    guint position = is_listed ? position_of(self, index, call) : GTK_INVALID_LIST_POSITION;
    self->sought = scrolls && !is_listed && index != CLEW_NONE ? call : CLEW_NONE;
    self->is_updating = TRUE;
    gtk_single_selection_set_selected(self->selection, position);
    self->is_updating = FALSE;
    if (scrolls && is_listed)
        gtk_widget_activate_action(self->list, "list.scroll-to-item", "u", position);
}

static gboolean grow_as_needed(gpointer data) {
    ClewCostList *self = data;
    double page = gtk_adjustment_get_page_size(self->scroll);
    if (clew_cost_rows_count(top_rows(self)) > MOST_WIDGET_ROWS)
        clew_cost_rows_grow(top_rows(self), G_MAXUINT);
    else if (self->sought != CLEW_NONE || gtk_adjustment_get_value(self->scroll) + 1.5 * page >
                                              gtk_adjustment_get_upper(self->scroll))
        grow(top_rows(self));
    if (self->sought != CLEW_NONE)
        select_row_of(self, self->sought, TRUE);
    self->growing = self->sought == CLEW_NONE ? 0 : self->growing;
    return self->growing != 0;
}

/* A frame is drawn between one growth and the next. */
static void queue_growth(ClewCostList *self) {
    if (self->table && !self->growing)
        self->growing =
            g_timeout_add_full(G_PRIORITY_LOW, FRAME_MILLISECONDS, grow_as_needed, self, NULL);
}

static void on_activated(ClewCostList *self, guint position) {
    g_autoptr(GtkTreeListRow) line = gtk_tree_list_model_get_row(tree_of(self), position);
    gtk_tree_list_row_set_expanded(line, !gtk_tree_list_row_get_expanded(line));
}

static void open_as_before(GtkTreeListModel *tree, const ClewCostTable *table,
                           const ClewProfileRow *earlier) {
    for (guint i = 0; i < clew_cost_rows_count(gtk_tree_list_model_get_model(tree)); i++) {
        if (clew_profile_equal_keys(clew_cost_table_row(table, i)->keys, earlier->keys)) {
            g_autoptr(GtkTreeListRow) line = gtk_tree_list_model_get_child_row(tree, i);
            gtk_tree_list_row_set_expanded(line, TRUE);
            return;
        }
    }
}

static void keep_open(ClewCostList *self, GtkTreeListModel *tree, const ClewCostTable *table) {
    guint count = clew_cost_rows_count(top_rows(self));
    for (guint i = 0, n_kept = 0; i < count && n_kept < MOST_KEPT_OPEN; i++) {
        g_autoptr(GtkTreeListRow) line = gtk_tree_list_model_get_child_row(tree_of(self), i);
        if (!gtk_tree_list_row_get_expanded(line))
            continue;
        open_as_before(tree, table, clew_cost_table_row(self->table, i));
        n_kept++;
    }
}

static void title_columns(ClewCostList *self) {
    const ClewGrouping *grouping = &self->table->grouping;
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < grouping->n_keys; i++) {
        const char *name = clew_profile_key_name(grouping->keys[i]);
        g_string_append_printf(keys, "%s%c%s",
                               i == 0                     ? ""
                               : i + 1 < grouping->n_keys ? ", "
                                                          : " and ",
                               g_ascii_toupper(name[0]), name + 1);
    }
    gtk_column_view_column_set_title(self->columns[CLEW_ORDER_NAME], keys->str);
    gtk_column_view_column_set_title(self->columns[CLEW_ORDER_MOST],
                                     grouping->kind == CLEW_COST_WAIT ? "Wait per Rank"
                                                                      : "Time per Rank");
    for (ClewProfileOrder column = 0; column < CLEW_N_PROFILE_ORDERS; column++)
        gtk_column_view_column_set_visible(self->columns[column],
                                           clew_cost_table_has_column(self->table, column));
}

/* A header's first click is to put the largest first, so GTK's ascending order stands for that. */
void clew_cost_list_show(ClewCostList *self, const ClewCostTable *table) {
    g_autoptr(GtkTreeListModel) tree = clew_cost_rows_new(table);
    if (self->table)
        keep_open(self, tree, table);
    g_clear_pointer(&self->table, clew_cost_table_unref);
    self->table = clew_cost_table_ref(table);
    self->sought = CLEW_NONE;
    self->is_updating = TRUE;
    gtk_single_selection_set_model(self->selection, G_LIST_MODEL(tree));
    /* Otherwise GTK 4.8 leaves the arrow on the column that had it. */
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    gtk_column_view_sort_by_column(self->view, self->columns[table->grouping.order],
                                   table->grouping.is_reversed ? GTK_SORT_DESCENDING
                                                               : GTK_SORT_ASCENDING);
    title_columns(self);
    self->is_updating = FALSE;
}

const ClewTotal *clew_cost_list_follow(ClewCostList *self, guint32 call, gboolean scrolls) {
    const ClewTotal *total = selected_total(self);
    if (total && clew_total_peak(total, self->table->grouping.kind)->call == call)
        return total;
    select_row_of(self, call, scrolls);
    if (self->sought == CLEW_NONE)
        return selected_total(self);
    queue_growth(self);
    return &clew_cost_table_row(self->table, clew_cost_table_find(self->table, call))->total;
}

static void on_sorted(ClewCostList *self) {
    gboolean is_reversed;
    guint order = clew_column_view_get_order(self->view, &is_reversed);
    if (!self->is_updating && order > 0)
        g_signal_emit_by_name(self, "sorted", order - 1, is_reversed);
}

static void add_column(ClewCostList *self, ClewProfileOrder order, const char *title) {
    g_autoptr(GtkColumnViewColumn) column =
        gtk_column_view_column_new(title, clew_cost_cells_new(order));
    clew_column_make_sortable(column, order + 1);
    gtk_column_view_column_set_expand(column, order == CLEW_ORDER_NAME);
    gtk_column_view_append_column(self->view, column);
    self->columns[order] = column;
}

/* GTK 4.8 has no way to align a column's title. */
static void align_titles(ClewCostList *self) {
    GtkWidget *title =
        gtk_widget_get_first_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));
    while ((title = gtk_widget_get_next_sibling(title)))
        gtk_widget_set_halign(gtk_widget_get_first_child(title), GTK_ALIGN_END);
}

static void dispose(GObject *object) {
    ClewCostList *self = CLEW_COST_LIST(object);
    self->is_updating = TRUE;
    G_OBJECT_CLASS(clew_cost_list_parent_class)->dispose(object);
    g_clear_handle_id(&self->picking, g_source_remove);
    g_clear_handle_id(&self->growing, g_source_remove);
    g_clear_pointer(&self->table, clew_cost_table_unref);
}

static void clew_cost_list_class_init(ClewCostListClass *class) {
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_signal_new("picked", CLEW_TYPE_COST_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
    g_signal_new("sorted", CLEW_TYPE_COST_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_UINT, G_TYPE_BOOLEAN);
}

static void clew_cost_list_init(ClewCostList *self) {
    self->selection =
        g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    self->list = gtk_widget_get_last_child(GTK_WIDGET(self->view));
    g_object_set(self->view, "reorderable", FALSE, "show-row-separators", TRUE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "costs");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Time in MPI", -1);
    add_column(self, CLEW_ORDER_NAME, "Call and Site");
    add_column(self, CLEW_ORDER_COUNT, "Count");
    add_column(self, CLEW_ORDER_TIME, "Time");
    add_column(self, CLEW_ORDER_WAIT, "Wait");
    add_column(self, CLEW_ORDER_BYTES, "Bytes");
    add_column(self, CLEW_ORDER_MOST, "Time per Rank");
    align_titles(self);
    adw_bin_set_child(ADW_BIN(self),
                      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));

    self->scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    g_signal_connect_swapped(self->scroll, "changed", G_CALLBACK(queue_growth), self);
    g_signal_connect_swapped(self->scroll, "value-changed", G_CALLBACK(queue_growth), self);
    GtkGesture *click = gtk_gesture_click_new();
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(click), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(click, "released", G_CALLBACK(queue_pick), self);
    gtk_widget_add_controller(self->list, GTK_EVENT_CONTROLLER(click));
    g_signal_connect_swapped(self->selection, "selection-changed", G_CALLBACK(queue_pick), self);
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(on_sorted), self, G_CONNECT_SWAPPED);
}
