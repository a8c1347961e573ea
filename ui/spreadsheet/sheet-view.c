#include "spreadsheet/sheet-private.h"
#include "widgets/node-menu.h"

G_DEFINE_FINAL_TYPE(ClewSheetView, clew_sheet_view, CLEW_TYPE_PANE)

gboolean clew_sheet_view_is_current(ClewSheetView *self) {
    return !clew_worker_is_busy(self->worker);
}

void clew_sheet_view_mark(ClewSheetView *self, guint32 row, ClewQuark column) {
    self->context.row = row;
    self->context.column = column;
    clew_rows_select(self->rows, row);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
}

static void go_to(ClewSheetView *self, guint32 row, ClewQuark column) {
    clew_sheet_view_mark(self, row, column);
    clew_sheet_scroll_to_current(self);
    clew_sheet_scroll_to_column(self, column);
}

static void selected(ClewPane *pane) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewSelection selection = clew_pane_selection(self);
    if (!self->outline)
        return;
    self->outline->selected = selection.node;
    self->is_regrouping = FALSE;
    if (self->is_choosing_heading)
        return;
    go_to(self, selection.node, selection.attribute);
    if (clew_rows_get_selected(self->rows) == CLEW_NONE || !clew_sheet_view_is_current(self)) {
        self->outline->reveals = TRUE;
        self->wanted_column = selection.attribute;
        clew_sheet_view_rearrange(self);
    }
}

/* A heading stands for the first member of its group, which the other panes show. */
static void choose(ClewSheetView *self, guint32 row, ClewQuark column) {
    const ClewGroup *group = clew_outline_group_at(self->context.outline, row);
    self->is_choosing_heading = group != NULL;
    clew_document_select(clew_pane_document(self), group ? group->first : row,
                         column == clew_count_column() ? 0 : column);
    self->is_choosing_heading = FALSE;
    go_to(self, row, column);
    if (group && !clew_sheet_view_is_current(self))
        clew_sheet_view_list_rows(self);
}

static void on_chosen(ClewSheetView *self, guint32 row) {
    if (row != self->context.row)
        choose(self, row, self->context.column);
}

static void apply_filter(ClewSheetView *self) {
    const char *test = gtk_editable_get_text(self->filter);
    if (!self->outline || g_strcmp0(*test ? test : NULL, self->outline->filter) == 0)
        return;
    g_clear_pointer(&self->outline->filter, g_ref_string_release);
    self->outline->filter = *test ? g_ref_string_new(test) : NULL;
    clew_sheet_view_rearrange(self);
}

static void take_search(ClewSheetView *self) {
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    g_clear_pointer(&self->outline->search, clew_search_unref);
    self->outline->search = search ? clew_search_ref(search) : NULL;
}

static void on_searched(ClewSheetView *self) {
    if (!self->outline)
        return;
    take_search(self);
    clew_sheet_view_list_rows(self);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "searched", G_CALLBACK(on_searched));
}

/* The user's choice of columns outlasts a tree. */
static void start_over(ClewSheetView *self, const ClewTable *table) {
    g_autoptr(GArray) none = clew_ids_new();
    g_autoptr(ClewOutline) old = g_steal_pointer(&self->outline);
    g_clear_pointer(&self->context.outline, clew_outline_unref);
    g_clear_pointer(&self->partition, clew_statement_unref);
    clew_rows_replace(self->rows, none);
    gtk_editable_set_text(self->filter, "");
    clew_sheet_view_mark(self, 0, 0);
    self->is_regrouping = FALSE;
    if (!table)
        return;
    self->outline = clew_outline_new(table);
    take_search(self);
    if (old) {
        g_array_append_vals(self->outline->shown, old->shown->data, old->shown->len);
        g_array_append_vals(self->outline->hidden, old->hidden->data, old->hidden->len);
    }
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
    if (table && outline && table->tree == outline->table->tree) {
        g_autoptr(ClewTable) old = outline->table;
        self->wanted_column = find_new_column(table, old);
        outline->table = clew_table_ref(table);
    } else {
        start_over(self, table);
    }
    if (table)
        clew_sheet_groups_follow_partition(self);
    clew_sheet_view_list_rows(self);
}

static gboolean holds_current(const ClewSheetView *self, guint32 row) {
    guint32 below = self->context.row;
    while (below != 0 && below != row)
        below = clew_outline_parent(self->context.outline, below);
    return below == row && self->context.row != row;
}

/* A row that closes over the selection takes it. */
static void set_open(ClewSheetView *self, guint32 row, gboolean open) {
    if (!open && holds_current(self, row))
        choose(self, row, self->context.column);
    clew_outline_set_open(self->outline, self->context.outline, row, open);
    clew_sheet_view_list_rows(self);
}

static void toggle(ClewSheetView *self, guint32 row) {
    set_open(self, row, !clew_outline_is_open(self->context.outline, row));
}

static void on_activated(ClewSheetView *self, guint position) {
    toggle(self, clew_rows_get(self->rows, position));
}

static void pop_up_menu(ClewSheetView *self, double x, double y) {
    if (!self->context.outline)
        return;
    g_autoptr(GMenu) menu =
        clew_row_is_heading(self->context.row) ? g_menu_new() : clew_node_menu_new(self);
    GMenu *section = clew_menu_add_section(menu);
    if (self->context.column)
        clew_sheet_columns_add_items(self, clew_menu_add_submenu(section, "Co_lumn"),
                                     self->context.column);
    clew_menu_add(section, "Copy Rows", "sheet.copy", NULL);
    if (clew_row_is_heading(self->context.row))
        clew_menu_add(section, "Ungroup", "sheet.ungroup", NULL);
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
    if (row == CLEW_NONE)
        return;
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
        toggle(self, row);
    } else if (held & GDK_CONTROL_MASK) {
        gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
        gtk_widget_activate_action(clew_sheet_view_get_list(self), "list.select-item", "(ubb)",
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
    const ClewOutline *listed = self->context.outline;
    if (!listed)
        return;
    if (!self->context.column && clew_outline_can_open(listed, row) &&
        clew_outline_is_open(listed, row) != rightwards) {
        set_open(self, row, rightwards);
        return;
    }
    guint position = clew_sheet_column_position(self, self->context.column);
    guint next = position == CLEW_NONE ? 0 : rightwards ? position + 1 : position - 1;
    if (next < listed->columns->len)
        choose(self, row, g_array_index(listed->columns, ClewOutlineColumn, next).name);
}

static void open_menu(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                      GVariant *nothing G_GNUC_UNUSED) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    GtkWidget *row = gtk_widget_get_focus_child(clew_sheet_view_get_list(self));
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

static void dispose(GObject *object) {
    ClewSheetView *self = CLEW_SHEET_VIEW(object);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->outline, clew_outline_unref);
    g_clear_pointer(&self->context.outline, clew_outline_unref);
    g_clear_pointer(&self->partition, clew_statement_unref);
    g_clear_pointer(&self->widths, g_hash_table_unref);
    g_clear_pointer(&self->context.tails, g_hash_table_unref);
    g_clear_object(&self->column_actions);
    G_OBJECT_CLASS(clew_sheet_view_parent_class)->dispose(object);
    g_clear_handle_id(&self->sideways_update, g_source_remove);
}

static void clew_sheet_view_class_init(ClewSheetViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = selected;
    CLEW_PANE_CLASS(class)->save = clew_sheet_save;
    CLEW_PANE_CLASS(class)->restore = clew_sheet_restore;
    gtk_widget_class_install_action(widget_class, "sheet.sideways", "i", move_sideways);
    gtk_widget_class_install_action(widget_class, "sheet.menu", NULL, open_menu);
    gtk_widget_class_install_action(widget_class, "sheet.copy", NULL, copy_rows);
    gtk_widget_class_install_action(widget_class, "sheet.filter", "s", begin_filter);
    clew_sheet_columns_install_actions(widget_class);
    clew_sheet_groups_install_actions(widget_class);
    g_type_ensure(CLEW_TYPE_ROWS);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "sheet-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, view);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, rows);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, filter);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, ungroup_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, columns_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, group_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSheetView, sideways);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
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
    clew_sheet_groups_init(self);
    clew_sheet_scrolling_init(self);
}
