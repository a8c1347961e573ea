#include "node-menu.h"
#include "sheet-private.h"

enum { MOST_SAVED_OPEN = 1000 };

G_DEFINE_FINAL_TYPE(ClewSheetView, clew_sheet_view, CLEW_TYPE_PANE)

void clew_sheet_view_list_rows(ClewSheetView *self) {
    ClewOutline *outline = self->context.outline;
    clew_rows_replace(self->rows, outline ? clew_outline_list_rows(outline) : clew_ids_new());
    gtk_widget_set_visible(self->ungroup_button, outline && outline->grouped_by);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
}

static GtkWidget *list_of(ClewSheetView *self) {
    return gtk_widget_get_last_child(GTK_WIDGET(self->view));
}

static void mark_current(ClewSheetView *self, guint32 row, GQuark column) {
    self->context.row = row;
    self->context.column = column;
    clew_rows_select(self->rows, row);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
    if (clew_rows_get_selected(self->rows) != CLEW_NONE)
        gtk_widget_activate_action(list_of(self), "list.scroll-to-item", "u",
                                   clew_rows_get_selected(self->rows));
}

static void selected(ClewPane *pane) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewSelection selection = clew_pane_selection(self);
    if (clew_outline_reveal(self->context.outline, selection.node))
        clew_sheet_view_list_rows(self);
    mark_current(self, selection.node, selection.attribute);
}

static void choose(ClewSheetView *self, guint32 row, GQuark column) {
    if (clew_row_is_heading(row))
        mark_current(self, row, column);
    else
        clew_document_select(clew_pane_document(self), row, column);
}

static void on_chosen(ClewSheetView *self, guint32 row) {
    if (row != self->context.row)
        choose(self, row, self->context.column);
}

static void run_filter(GTask *task, gpointer self G_GNUC_UNUSED, gpointer table,
                       GCancellable *cancellable G_GNUC_UNUSED) {
    GError *error = NULL;
    ClewIdSet *kept = clew_table_filter(table, g_task_get_name(task), &error);
    if (kept)
        g_task_return_pointer(task, kept, (GDestroyNotify)clew_id_set_unref);
    else
        g_task_return_error(task, error);
}

static void keep_rows(ClewSheetView *self, ClewIdSet *kept, const GError *error) {
    GtkWidget *filter = GTK_WIDGET(self->filter);
    (error ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(filter, "error");
    gtk_widget_set_tooltip_text(filter, error ? error->message : NULL);
    g_clear_pointer(&self->context.outline->kept, clew_id_set_unref);
    self->context.outline->kept = kept;
    clew_sheet_view_list_rows(self);
}

static void on_filtered(GObject *object, GAsyncResult *result, gpointer data G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    ClewIdSet *kept = g_task_propagate_pointer(G_TASK(result), &error);
    if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        keep_rows(CLEW_SHEET_VIEW(object), kept, error);
}

static void stop_filtering(ClewSheetView *self) {
    g_cancellable_cancel(self->filtering);
    g_clear_object(&self->filtering);
}

static void apply_filter(ClewSheetView *self) {
    const char *test = gtk_editable_get_text(self->filter);
    stop_filtering(self);
    if (!self->context.outline)
        return;
    if (!*test) {
        keep_rows(self, NULL, NULL);
        return;
    }
    self->filtering = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->filtering, on_filtered, NULL);
    g_task_set_name(task, test);
    g_task_set_task_data(task, clew_table_ref(self->context.outline->table),
                         (GDestroyNotify)clew_table_unref);
    g_task_run_in_thread(task, run_filter);
}

/* Rows follow the latest partition of their tree. */
static void follow_partition(ClewSheetView *self) {
    const GArray *all = clew_document_get_snapshot(clew_pane_document(self))->state->partitions;
    const ClewStatement *latest = NULL;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, ClewPartition, i).tree == self->context.outline->table->tree)
            latest = g_array_index(all, ClewPartition, i).statement;
    if (latest == self->partition)
        return;
    g_clear_pointer(&self->partition, clew_statement_unref);
    self->partition = latest ? clew_statement_ref(latest) : NULL;
    self->context.outline->grouped_by = latest ? latest->expr->name.text : 0;
}

static void start_over(ClewSheetView *self, const ClewTable *table) {
    g_clear_pointer(&self->context.outline, clew_outline_free);
    g_clear_pointer(&self->partition, clew_statement_unref);
    clew_sheet_view_list_rows(self);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    gtk_editable_set_text(self->filter, "");
    self->context.outline = table ? clew_outline_new(table) : NULL;
    mark_current(self, 0, 0);
}

static void changed(ClewPane *pane) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    const ClewTable *table = clew_pane_table(self);
    ClewOutline *outline = self->context.outline;
    if (table && outline && table->tree == outline->table->tree) {
        g_autoptr(ClewTable) old = outline->table;
        outline->table = clew_table_ref(table);
    } else {
        start_over(self, table);
    }
    if (table) {
        follow_partition(self);
        clew_sheet_columns_update(self);
    }
    if (*gtk_editable_get_text(self->filter))
        clew_sheet_view_list_rows(self);
    apply_filter(self);
}

static void set_open(ClewSheetView *self, guint32 row, gboolean open) {
    clew_outline_set_open(self->context.outline, row, open);
    clew_sheet_view_list_rows(self);
}

static void on_activated(ClewSheetView *self, guint position) {
    guint32 row = clew_rows_get(self->rows, position);
    set_open(self, row, !clew_outline_is_open(self->context.outline, row));
}

static void pop_up_menu(ClewSheetView *self, double x, double y) {
    if (clew_row_is_heading(self->context.row))
        return;
    g_autoptr(GMenu) menu = clew_node_menu_new(clew_pane_table(self), clew_pane_selection(self));
    clew_menu_add(clew_menu_add_section(menu), "Copy Rows", "sheet.copy", NULL);
    clew_pane_pop_up(self, GTK_WIDGET(self->view), x, y, G_MENU_MODEL(menu));
}

static void on_pressed(ClewSheetView *self, int n_presses G_GNUC_UNUSED, double x, double y,
                       GtkGesture *gesture) {
    GtkWidget *widget = gtk_widget_pick(GTK_WIDGET(self->view), x, y, GTK_PICK_DEFAULT);
    if (!CLEW_IS_CELL(widget))
        return;
    ClewCell *cell = CLEW_CELL(widget);
    guint32 row = clew_cell_get_row(cell);
    double within;
    gtk_widget_translate_coordinates(GTK_WIDGET(self->view), widget, x, y, &within, NULL);
    if (gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) ==
        GDK_BUTTON_SECONDARY) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        choose(self, row, clew_cell_get_column(cell));
        pop_up_menu(self, x, y);
    } else if (clew_cell_has_expander_at(cell, within)) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        set_open(self, row, !clew_outline_is_open(self->context.outline, row));
    } else {
        choose(self, row, clew_cell_get_column(cell));
    }
}

/* In the column of names, going sideways first opens or closes the row. */
static void move_sideways(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *step) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    guint32 row = self->context.row;
    gboolean rightwards = g_variant_get_int32(step) > 0;
    if (!self->context.column && clew_outline_can_open(self->context.outline, row) &&
        clew_outline_is_open(self->context.outline, row) != rightwards) {
        set_open(self, row, rightwards);
        return;
    }
    g_autoptr(GArray) columns = clew_sheet_columns_list(self);
    guint position = columns->len - 1;
    while (position > 0 && clew_ids_get(columns, position) != self->context.column)
        position--;
    position += rightwards ? 1 : G_MAXUINT;
    if (position < columns->len)
        choose(self, row, clew_ids_get(columns, position));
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

/* The current row and those in view below it, with a header, as tab-separated text. */
static void copy_rows(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                      GVariant *nothing G_GNUC_UNUSED) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    const ClewOutline *outline = self->context.outline;
    g_autoptr(GArray) columns = clew_sheet_columns_list(self);
    g_autoptr(GString) text = g_string_new("node");
    for (guint i = 1; i < columns->len; i++)
        g_string_append_printf(text, "\t%s", g_quark_to_string(clew_ids_get(columns, i)));
    guint first = clew_rows_get_selected(self->rows);
    guint depth = clew_outline_depth(outline, self->context.row);
    for (guint position = first; clew_rows_get(self->rows, position) != CLEW_NONE; position++) {
        guint32 row = clew_rows_get(self->rows, position);
        if (position > first && clew_outline_depth(outline, row) <= depth)
            break;
        for (guint i = 0; i < columns->len; i++) {
            g_autofree char *cell = clew_cell_describe(outline, row, clew_ids_get(columns, i));
            g_string_append(g_string_append_c(text, i ? '\t' : '\n'), cell);
        }
    }
    gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), g_string_append_c(text, '\n')->str);
}

static void begin_filter(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *test) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    gtk_editable_set_text(self->filter, g_variant_get_string(test, NULL));
    gtk_widget_grab_focus(GTK_WIDGET(self->filter));
    gtk_editable_set_position(self->filter, -1);
}

static void on_ungroup(ClewSheetView *self) {
    self->context.outline->grouped_by = 0;
    clew_sheet_view_list_rows(self);
    selected(CLEW_PANE(self));
}

static void save(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    const ClewOutline *outline = self->context.outline;
    if (!outline)
        return;
    g_autoptr(GArray) open = clew_bits_list(outline->open, outline->table->tree->n_nodes);
    json_object *nodes = json_object_new_array();
    for (guint i = 0; i < MIN(open->len, MOST_SAVED_OPEN); i++)
        json_object_array_add(nodes, json_object_new_int64(clew_ids_get(open, i)));
    json_object_object_add(view, "open_nodes", nodes);
    clew_view_set_text(view, "filter", gtk_editable_get_text(self->filter));
    clew_view_set_int(view, "grouped", outline->grouped_by != 0);
    clew_sheet_columns_save(self, view);
}

static void restore(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewOutline *outline = self->context.outline;
    if (!outline)
        return;
    json_object *nodes = json_object_object_get(view, "open_nodes");
    gsize n = json_object_is_type(nodes, json_type_array) ? json_object_array_length(nodes) : 0;
    for (gsize i = 0; i < n; i++) {
        guint64 node = json_object_get_uint64(json_object_array_get_idx(nodes, i));
        if (node < outline->table->tree->n_nodes)
            clew_outline_set_open(outline, (guint32)node, TRUE);
    }
    if (!clew_view_get_int(view, "grouped", 0, 1, 1))
        outline->grouped_by = 0;
    clew_sheet_columns_restore(self, view);
    if (clew_view_get_text(view, "filter"))
        gtk_editable_set_text(self->filter, clew_view_get_text(view, "filter"));
    clew_sheet_view_list_rows(self);
}

static void dispose(GObject *object) {
    ClewSheetView *self = CLEW_SHEET_VIEW(object);
    stop_filtering(self);
    g_clear_pointer(&self->context.outline, clew_outline_free);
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
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, ungroup_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, columns_button);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
    gtk_widget_class_bind_template_callback(widget_class, on_ungroup);
    gtk_widget_class_bind_template_callback(widget_class, apply_filter);
}

static void clew_sheet_view_init(ClewSheetView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_sheet_columns_init(self);
}
