/* The sheet's columns: their widths, their menus, and sorting. */
#include "spreadsheet/sheet-private.h"
#include "widgets/node-menu.h"
#include "widgets/sortable.h"

/* In pixels. */
enum { NARROWEST_NAME = 150, NARROWEST = 46, WIDEST = 360, HEADER_MARGINS = 20, ARROW = 16 };

static ClewQuark name_of(gpointer column) {
    return GPOINTER_TO_UINT(g_object_get_data(column, "name"));
}

/* The view's last column only takes up the room that is left. */
GtkColumnViewColumn *clew_sheet_column_at(ClewSheetView *self, guint position) {
    g_autoptr(GtkColumnViewColumn) column =
        g_list_model_get_item(gtk_column_view_get_columns(self->view), position);
    return column && !gtk_column_view_column_get_expand(column) ? column : NULL;
}

guint clew_sheet_column_position(ClewSheetView *self, ClewQuark name) {
    for (guint i = 0; clew_sheet_column_at(self, i); i++)
        if (name_of(clew_sheet_column_at(self, i)) == name)
            return i;
    return CLEW_NONE;
}

static GtkColumnViewColumn *find_column(ClewSheetView *self, ClewQuark name) {
    return clew_sheet_column_at(self, clew_sheet_column_position(self, name));
}

static void on_sorted(ClewSheetView *self) {
    if (!self->outline || self->is_arranging)
        return;
    self->outline->sorted_by = clew_column_view_get_order(self->view, &self->outline->descends);
    clew_sheet_view_rearrange(self);
}

static void place_arrow(ClewSheetView *self) {
    const ClewOutline *outline = self->context.outline;
    gboolean descends;
    if (clew_column_view_get_order(self->view, &descends) == outline->sorted_by &&
        descends == outline->descends)
        return;
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    if (outline->sorted_by || outline->descends)
        gtk_column_view_sort_by_column(self->view, find_column(self, outline->sorted_by),
                                       outline->descends ? GTK_SORT_DESCENDING
                                                         : GTK_SORT_ASCENDING);
}

void clew_sheet_columns_add_items(ClewSheetView *self, GMenu *menu, ClewQuark column) {
    const ClewOutline *outline = self->context.outline;
    const char *name = clew_quark_text(column);
    const char *title = clew_column_title(outline->table, column);
    g_autofree char *test = g_strconcat(title, " == ", NULL);
    g_autofree char *further = g_strconcat("Then by ", title, NULL);
    clew_menu_add(menu, "Sort Ascending", "sheet.sort-up", name);
    clew_menu_add(menu, "Sort Descending", "sheet.sort-down", name);
    clew_menu_add(menu, "Tree Order", "sheet.sort-up", "");
    if (column == clew_count_column())
        return;
    if (outline->pivot && outline->grouping.keys[0] != column)
        clew_menu_add(menu, further, "sheet.then-by", name);
    clew_menu_add(menu, "Filter…", "sheet.filter", test);
    clew_menu_add(menu, "Hide Column", "sheet.hide", name);
}

/* One of the lowest nodes that have a value. */
static guint32 sample_node(const ClewTable *table, const ClewTableColumn *column) {
    const ClewIdSet *nodes = column->holders ? column->holders : clew_tree_leaves(table->tree);
    return nodes->count ? clew_id_set_nth(nodes, column->holders ? nodes->count - 1 : 0) : 0;
}

static void set_menu(ClewSheetView *self, GtkColumnViewColumn *view) {
    const ClewTable *table = self->context.outline->table;
    const ClewTableColumn *column = clew_table_find(table, name_of(view));
    g_autoptr(GMenu) menu = g_menu_new();
    if (column)
        clew_menu_add_column(clew_menu_add_section(menu), table, column,
                             sample_node(table, column));
    clew_sheet_columns_add_items(self, clew_menu_add_section(menu), name_of(view));
    gtk_column_view_column_set_header_menu(view, G_MENU_MODEL(menu));
    gtk_column_view_column_set_title(view, clew_column_title(table, name_of(view)));
}

static void on_resized(ClewSheetView *self, GParamSpec *property G_GNUC_UNUSED,
                       GtkColumnViewColumn *column) {
    if (!self->is_arranging)
        g_hash_table_insert(self->widths, GUINT_TO_POINTER(name_of(column)),
                            GINT_TO_POINTER(gtk_column_view_column_get_fixed_width(column)));
}

static GtkColumnViewColumn *insert_column(ClewSheetView *self, guint position, ClewQuark name) {
    g_autoptr(GtkColumnViewColumn) column =
        gtk_column_view_column_new("Node", clew_cell_factory_new(&self->context, name));
    clew_column_make_sortable(column, name);
    g_object_set_data(G_OBJECT(column), "name", GUINT_TO_POINTER(name));
    g_object_set(column, "fixed-width", NARROWEST, "resizable", TRUE, NULL);
    g_signal_connect_object(column, "notify::fixed-width", G_CALLBACK(on_resized), self,
                            G_CONNECT_SWAPPED);
    gtk_column_view_insert_column(self->view, position, column);
    return column;
}

static void show_column(ClewSheetView *self, ClewQuark name, gboolean shows) {
    clew_outline_show_column(self->outline, name, shows);
    if (!shows && self->outline->sorted_by == name)
        self->outline->sorted_by = 0;
    self->wanted_column = shows ? name : 0;
    clew_sheet_view_list_rows(self);
}

static void on_toggled(GSimpleAction *action, GVariant *shows, ClewSheetView *self) {
    g_simple_action_set_state(action, shows);
    show_column(self, name_of(action), g_variant_get_boolean(shows));
}

static void make_columns_menu(GtkMenuButton *button, gpointer data) {
    ClewSheetView *self = data;
    const ClewTable *table = self->outline->table;
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; i < table->columns->len; i++) {
        ClewQuark name = clew_table_column(table, i)->name;
        g_autofree char *detailed = g_strdup_printf("columns.show-%u", i);
        g_autoptr(GSimpleAction) action =
            g_simple_action_new_stateful(strchr(detailed, '.') + 1, NULL,
                                         g_variant_new_boolean(find_column(self, name) != NULL));
        g_object_set_data(G_OBJECT(action), "name", GUINT_TO_POINTER(name));
        g_signal_connect(action, "change-state", G_CALLBACK(on_toggled), self);
        g_action_map_add_action(G_ACTION_MAP(self->column_actions), G_ACTION(action));
        clew_menu_add(menu, clew_column_title(table, name), detailed, NULL);
    }
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    clew_remove_menu_arrows(GTK_WIDGET(button));
}

static void fit(ClewSheetView *self, GtkColumnViewColumn *view, int needed, gboolean is_new) {
    int chosen =
        GPOINTER_TO_INT(g_hash_table_lookup(self->widths, GUINT_TO_POINTER(name_of(view))));
    int least = is_new ? 0 : gtk_column_view_column_get_fixed_width(view);
    gtk_column_view_column_set_fixed_width(view, chosen ? chosen : MAX(needed, least));
}

/* Returns its width. */
static int place_column(ClewSheetView *self, const ClewOutlineColumn *column, guint position,
                        gboolean is_new) {
    GtkColumnViewColumn *view = find_column(self, column->name);
    is_new |= !view;
    view = view ? view : insert_column(self, position, column->name);
    if (is_new)
        set_menu(self, view);
    GtkWidget *widget = GTK_WIDGET(self->view);
    int header = clew_cell_measure_title(widget, gtk_column_view_column_get_title(view)) +
                 HEADER_MARGINS + (column->name == self->context.outline->sorted_by ? ARROW : 0);
    int cells = clew_cell_measure_values(&self->context, widget, column);
    fit(self, view, MAX(header, CLAMP(cells, NARROWEST, WIDEST)), is_new);
    return gtk_column_view_column_get_fixed_width(view);
}

/* The labels always fit, up to two thirds of the view. Their notes get what the values leave. */
static void fit_labels(ClewSheetView *self, int taken) {
    enum { LIKELY_ROOM = 780, SCROLLBAR = 8 };
    int room = gtk_widget_get_width(GTK_WIDGET(self->view));
    room = (room > 0 ? room : LIKELY_ROOM) - SCROLLBAR;
    ClewLabelWidths widths =
        clew_cell_measure_labels(self->context.outline, GTK_WIDGET(self->view));
    int least = MIN(widths.bare, room * 2 / 3);
    fit(self, clew_sheet_column_at(self, 0),
        MAX(MAX(least, NARROWEST_NAME), MIN(widths.full, room - taken)), TRUE);
}

static gboolean is_listed(const GArray *columns, ClewQuark name) {
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, ClewOutlineColumn, i).name == name)
            return TRUE;
    return FALSE;
}

void clew_sheet_columns_update(ClewSheetView *self, gboolean are_new) {
    const GArray *columns = self->context.outline->columns;
    self->is_arranging = TRUE;
    for (guint i = 1; clew_sheet_column_at(self, i);) {
        if (is_listed(columns, name_of(clew_sheet_column_at(self, i))))
            i++;
        else
            gtk_column_view_remove_column(self->view, clew_sheet_column_at(self, i));
    }
    int taken = 0;
    for (guint i = 1; i < columns->len; i++)
        taken += place_column(self, &g_array_index(columns, ClewOutlineColumn, i), i, are_new);
    fit_labels(self, taken);
    place_arrow(self);
    self->is_arranging = FALSE;
    clew_sheet_scrolling_update(self);
}

static void hide_column(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *name) {
    show_column(CLEW_SHEET_VIEW(widget), clew_intern(g_variant_get_string(name, NULL)), FALSE);
}

static void sort(GtkWidget *widget, const char *action, GVariant *name) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    self->outline->sorted_by = clew_quark_find(g_variant_get_string(name, NULL));
    self->outline->descends = g_str_equal(action, "sheet.sort-down");
    clew_sheet_view_rearrange(self);
}

void clew_sheet_columns_install_actions(GtkWidgetClass *class) {
    gtk_widget_class_install_action(class, "sheet.hide", "s", hide_column);
    gtk_widget_class_install_action(class, "sheet.sort-up", "s", sort);
    gtk_widget_class_install_action(class, "sheet.sort-down", "s", sort);
}

void clew_sheet_columns_init(ClewSheetView *self) {
    self->widths = g_hash_table_new(NULL, NULL);
    self->context.tails = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->column_actions = g_simple_action_group_new();
    gtk_widget_insert_action_group(GTK_WIDGET(self), "columns",
                                   G_ACTION_GROUP(self->column_actions));
    gtk_menu_button_set_create_popup_func(self->columns_button, make_columns_menu, self, NULL);
    g_autoptr(GtkColumnViewColumn) filler = gtk_column_view_column_new("", NULL);
    gtk_column_view_column_set_expand(filler, TRUE);
    gtk_column_view_append_column(self->view, filler);
    insert_column(self, 0, 0);
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(on_sorted), self, G_CONNECT_SWAPPED);
}
