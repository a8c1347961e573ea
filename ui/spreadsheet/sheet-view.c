#include "spreadsheet/sheet-private.h"
#include "widgets/node-menu.h"

enum { MOST_SAVED_OPEN = 1000 };

G_DEFINE_FINAL_TYPE(ClewSheetView, clew_sheet_view, CLEW_TYPE_PANE)

gboolean clew_sheet_view_is_current(ClewSheetView *self) {
    return !clew_worker_is_busy(self->worker);
}

static GtkWidget *list_of(ClewSheetView *self) {
    return gtk_widget_get_last_child(GTK_WIDGET(self->view));
}

void clew_sheet_view_scroll_to_current(ClewSheetView *self) {
    if (clew_rows_get_selected(self->rows) != CLEW_NONE)
        gtk_widget_activate_action(list_of(self), "list.scroll-to-item", "u",
                                   clew_rows_get_selected(self->rows));
}

static void mark_current(ClewSheetView *self, guint32 row, ClewQuark column) {
    self->context.row = row;
    self->context.column = column;
    clew_rows_select(self->rows, row);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
    clew_sheet_view_scroll_to_current(self);
    clew_sheet_columns_scroll_to(self, column);
}

static void selected(ClewPane *pane) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewSelection selection = clew_pane_selection(self);
    if (!self->outline)
        return;
    mark_current(self, selection.node, selection.attribute);
    if (clew_rows_get_selected(self->rows) == CLEW_NONE || !clew_sheet_view_is_current(self)) {
        clew_outline_reveal(self->outline, selection.node);
        self->scrolls_when_listed = TRUE;
        clew_sheet_view_list_rows(self);
    }
}

static void choose(ClewSheetView *self, guint32 row, ClewQuark column) {
    if (clew_row_is_heading(row))
        mark_current(self, row, column);
    else
        clew_document_select(clew_pane_document(self), row, column);
}

static void on_chosen(ClewSheetView *self, guint32 row) {
    if (row != self->context.row)
        choose(self, row, self->context.column);
}

static void apply_filter(ClewSheetView *self) {
    const char *test = gtk_editable_get_text(self->filter);
    if (!self->outline)
        return;
    g_clear_pointer(&self->outline->filter, g_ref_string_release);
    self->outline->filter = *test ? g_ref_string_new(test) : NULL;
    clew_sheet_view_list_rows(self);
}

/* Rows follow the latest partition of their tree. */
static void follow_partition(ClewSheetView *self) {
    const GArray *all = clew_pane_snapshot(self)->state->partitions;
    const ClewStatement *latest = NULL;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, ClewPartition, i).tree == self->outline->table->tree)
            latest = g_array_index(all, ClewPartition, i).statement;
    if (latest == self->partition)
        return;
    g_clear_pointer(&self->partition, clew_statement_unref);
    self->partition = latest ? clew_statement_ref(latest) : NULL;
    self->outline->grouped_by = latest ? latest->expr->name.text : 0;
}

static void start_over(ClewSheetView *self, const ClewTable *table) {
    g_autoptr(GArray) none = clew_ids_new();
    g_clear_pointer(&self->outline, clew_outline_unref);
    g_clear_pointer(&self->context.outline, clew_outline_unref);
    g_clear_pointer(&self->partition, clew_statement_unref);
    clew_rows_replace(self->rows, none);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    gtk_editable_set_text(self->filter, "");
    self->outline = table ? clew_outline_new(table) : NULL;
    if (table)
        clew_sheet_columns_fit_names(self);
    mark_current(self, 0, 0);
}

/* An attribute that has just been computed, or 0. */
static ClewQuark find_new_column(const ClewTable *table, const ClewTable *old) {
    for (guint i = 0; i < table->columns->len; i++)
        if (!clew_table_find(old, clew_table_column(table, i)->name))
            return clew_table_column(table, i)->name;
    return 0;
}

static void changed(ClewPane *pane) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    const ClewTable *table = clew_pane_table(self);
    ClewOutline *outline = self->outline;
    ClewQuark added = 0;
    if (table && outline && table->tree == outline->table->tree) {
        g_autoptr(ClewTable) old = outline->table;
        added = find_new_column(table, old);
        outline->table = clew_table_ref(table);
    } else {
        start_over(self, table);
    }
    if (table) {
        follow_partition(self);
        clew_sheet_columns_update(self);
    }
    if (added)
        clew_sheet_columns_scroll_to(self, added);
    clew_sheet_view_list_rows(self);
}

static void set_open(ClewSheetView *self, guint32 row, gboolean open) {
    clew_outline_set_open(self->outline, row, open);
    clew_sheet_view_list_rows(self);
}

static void on_activated(ClewSheetView *self, guint position) {
    guint32 row = clew_rows_get(self->rows, position);
    set_open(self, row, !clew_outline_is_open(self->outline, row));
}

static void pop_up_menu(ClewSheetView *self, double x, double y) {
    if (clew_row_is_heading(self->context.row))
        return;
    g_autoptr(GMenu) menu = clew_node_menu_new(self);
    GMenu *section = clew_menu_add_section(menu);
    if (self->context.column)
        clew_sheet_columns_add_items(clew_menu_add_submenu(section, "Co_lumn"),
                                     self->context.column);
    clew_menu_add(section, "Copy Rows", "sheet.copy", NULL);
    clew_pane_pop_up(self, GTK_WIDGET(self->view), x, y, G_MENU_MODEL(menu));
}

static gboolean is_among_many_marked(ClewSheetView *self, guint32 row) {
    g_autoptr(GArray) marked = clew_rows_list_marked(self->rows);
    return marked->len > 1 && clew_ids_contain(marked, row);
}

/* With Shift the list marks a range. With Control, that of GTK 4.8 would toggle the row twice. */
static void on_pressed(ClewSheetView *self, int n_presses G_GNUC_UNUSED, double x, double y,
                       GtkGesture *gesture) {
    GtkWidget *widget = gtk_widget_pick(GTK_WIDGET(self->view), x, y, GTK_PICK_DEFAULT);
    if (!CLEW_IS_CELL(widget))
        return;
    ClewCell *cell = CLEW_CELL(widget);
    guint32 row = clew_cell_get_row(cell);
    GdkModifierType held =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    double within;
    gtk_widget_translate_coordinates(GTK_WIDGET(self->view), widget, x, y, &within, NULL);
    if (gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) ==
        GDK_BUTTON_SECONDARY) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        if (!is_among_many_marked(self, row))
            choose(self, row, clew_cell_get_column(cell));
        pop_up_menu(self, x, y);
    } else if (clew_cell_has_expander_at(cell, within)) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        set_open(self, row, !clew_outline_is_open(self->outline, row));
    } else if (held & GDK_CONTROL_MASK) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        gtk_widget_activate_action(list_of(self), "list.select-item", "(ubb)",
                                   clew_rows_find(self->rows, row), TRUE, FALSE);
    } else if (!(held & GDK_SHIFT_MASK)) {
        choose(self, row, clew_cell_get_column(cell));
    }
}

/* In the column of names, going sideways first opens or closes the row. */
static void move_sideways(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *step) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    guint32 row = self->context.row;
    gboolean rightwards = g_variant_get_int32(step) > 0;
    if (!self->context.column && clew_outline_can_open(self->outline, row) &&
        clew_outline_is_open(self->outline, row) != rightwards) {
        set_open(self, row, rightwards);
        return;
    }
    g_autoptr(GArray) columns = clew_sheet_columns_list(self);
    guint position = columns->len - 1;
    while (position > 0 && clew_ids_get(columns, position) != self->context.column)
        position--;
    if (rightwards ? position + 1 < columns->len : position > 0)
        choose(self, row, clew_ids_get(columns, rightwards ? position + 1 : position - 1));
}

static void open_menu(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                      GVariant *nothing G_GNUC_UNUSED) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    GtkWidget *row = gtk_widget_get_focus_child(list_of(self));
    double y = 0;
    if (row)
        gtk_widget_translate_coordinates(row, GTK_WIDGET(self->view), 0, gtk_widget_get_height(row),
                                         NULL, &y);
    pop_up_menu(self, gtk_widget_get_width(widget) / 4.0, y);
}

static void copy_rows(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                      GVariant *nothing G_GNUC_UNUSED) {
    clew_sheet_view_copy_rows(CLEW_SHEET_VIEW(widget));
}

static void begin_filter(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *test) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    gtk_editable_set_text(self->filter, g_variant_get_string(test, NULL));
    gtk_widget_grab_focus(GTK_WIDGET(self->filter));
    gtk_editable_set_position(self->filter, -1);
}

static void on_ungroup(ClewSheetView *self) {
    self->outline->grouped_by = 0;
    clew_sheet_view_list_rows(self);
    selected(CLEW_PANE(self));
}

static void save(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    const ClewOutline *outline = self->outline;
    if (!outline)
        return;
    g_autoptr(GArray) open = clew_bits_list(outline->open, outline->table->tree->n_nodes);
    json_object *nodes = json_object_new_array();
    for (guint i = 0; i < MIN(open->len, MOST_SAVED_OPEN); i++)
        json_object_array_add(nodes, json_object_new_int64(clew_ids_get(open, i)));
    json_object_object_add(view, "open_nodes", nodes);
    clew_member_set_text(view, "filter", gtk_editable_get_text(self->filter));
    clew_member_set_flag(view, "grouped", outline->grouped_by != 0);
    clew_sheet_columns_save(self, view);
}

static void restore(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewOutline *outline = self->outline;
    if (!outline)
        return;
    g_autoptr(GArray) open = clew_member_ids(view, "open_nodes");
    for (guint i = 0; i < open->len; i++)
        if (clew_ids_get(open, i) < outline->table->tree->n_nodes)
            clew_outline_set_open(outline, clew_ids_get(open, i), TRUE);
    if (!clew_member_flag(view, "grouped", TRUE))
        outline->grouped_by = 0;
    clew_sheet_columns_restore(self, view);
    if (clew_member_text(view, "filter"))
        gtk_editable_set_text(self->filter, clew_member_text(view, "filter"));
    apply_filter(self);
}

static void dispose(GObject *object) {
    ClewSheetView *self = CLEW_SHEET_VIEW(object);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->outline, clew_outline_unref);
    g_clear_pointer(&self->context.outline, clew_outline_unref);
    g_clear_pointer(&self->partition, clew_statement_unref);
    g_clear_pointer(&self->shown, g_hash_table_unref);
    g_clear_object(&self->column_actions);
    G_OBJECT_CLASS(clew_sheet_view_parent_class)->dispose(object);
}

static void clew_sheet_view_class_init(ClewSheetViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = selected;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    gtk_widget_class_install_action(widget_class, "sheet.sideways", "i", move_sideways);
    gtk_widget_class_install_action(widget_class, "sheet.menu", NULL, open_menu);
    gtk_widget_class_install_action(widget_class, "sheet.copy", NULL, copy_rows);
    gtk_widget_class_install_action(widget_class, "sheet.filter", "s", begin_filter);
    clew_sheet_columns_install_actions(widget_class);
    g_type_ensure(CLEW_TYPE_ROWS);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "sheet-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, view);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, rows);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, filter);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, ungroup_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, columns_button);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
    gtk_widget_class_bind_template_callback(widget_class, on_ungroup);
    gtk_widget_class_bind_template_callback(widget_class, apply_filter);
}

static void on_busy_changed(ClewSheetView *self) {
    gtk_spinner_set_spinning(self->spinner, !clew_sheet_view_is_current(self));
}

static void clew_sheet_view_init(ClewSheetView *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    g_signal_connect_object(self->worker, "busy-changed", G_CALLBACK(on_busy_changed), self,
                            G_CONNECT_SWAPPED);
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_sheet_columns_init(self);
}
