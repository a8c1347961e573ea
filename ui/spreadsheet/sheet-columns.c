/* The sheet's columns: which are there, their menus, and sorting. */
#include "spreadsheet/sheet-private.h"
#include "widgets/node-menu.h"

/* In pixels. */
enum {
    NAME_WIDTH = 190,
    WIDEST_NAME = 330,
    NARROWEST = 54,
    WIDEST = 200,
    WIDEST_SAVED = 2000,
    CHARACTER = 8,
    MARGINS = 20,
};

/* How many cells a new column's width is guessed from. */
enum { SAMPLES = 16 };

static ClewQuark name_of(gpointer column) {
    return GPOINTER_TO_UINT(g_object_get_data(column, "name"));
}

/* NULL for the last, which only takes up the room that is left. */
static GtkColumnViewColumn *column_at(ClewSheetView *self, guint position) {
    g_autoptr(GtkColumnViewColumn) column =
        g_list_model_get_item(gtk_column_view_get_columns(self->view), position);
    return column && !gtk_column_view_column_get_expand(column) ? column : NULL;
}

static GtkColumnViewColumn *find_column(ClewSheetView *self, ClewQuark name) {
    for (guint i = 0; column_at(self, i); i++)
        if (name_of(column_at(self, i)) == name)
            return column_at(self, i);
    return NULL;
}

GArray *clew_sheet_columns_list(ClewSheetView *self) {
    GArray *names = clew_ids_new();
    for (guint i = 0; column_at(self, i); i++)
        clew_ids_add(names, name_of(column_at(self, i)));
    return names;
}

static gboolean is_shown(const ClewSheetView *self, const ClewTableColumn *column) {
    gpointer shows;
    if (g_hash_table_lookup_extended(self->shown, GUINT_TO_POINTER(column->name), NULL, &shows))
        return GPOINTER_TO_INT(shows);
    if (column->holders)
        return column->holders->count > 0;
    return column->field >= CLEW_N_FIELDS || column->field == CLEW_FIELD_PID ||
           column->field == CLEW_FIELD_PEER || column->field == CLEW_FIELD_TAG ||
           column->field == CLEW_FIELD_SITE;
}

/* GTK 4.8 does not say which header was clicked. So each column's sorter only signs the probe that
 * it is handed, and the sign of the view's answer tells the direction. */
static int sign_probe(gconstpointer probe, gconstpointer other G_GNUC_UNUSED, gpointer name) {
    g_object_set_data((GObject *)probe, "name", name);
    return -1;
}

static void on_sorted(ClewSheetView *self) {
    g_autoptr(GObject) probe = g_object_new(G_TYPE_OBJECT, NULL);
    GtkOrdering order = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), probe, self);
    ClewOutline *outline = self->outline;
    if (!outline)
        return;
    outline->sorted_by = name_of(probe);
    outline->descends = order == GTK_ORDERING_LARGER;
    clew_sheet_view_list_rows(self);
}

/* Some node that has a value, going by where values can be. */
static guint32 sample_node(const ClewTable *table, const ClewTableColumn *column, guint sample) {
    const ClewIdSet *nodes = column->holders ? column->holders : clew_tree_leaves(table->tree);
    guint32 node = clew_id_set_nth(nodes, (guint32)((guint64)nodes->count * sample / SAMPLES));
    return node == CLEW_NONE ? 0 : node;
}

static int choose_width(const ClewTable *table, const ClewTableColumn *column) {
    glong longest = g_utf8_strlen(clew_quark_text(column->name), -1) + 1;
    for (guint i = 0; i < SAMPLES; i++) {
        g_autofree char *text = clew_cell_text(
            clew_table_get(table, column, sample_node(table, column, i)), column->unit);
        longest = MAX(longest, g_utf8_strlen(text, -1));
    }
    return (int)CLAMP(longest * CHARACTER + MARGINS, NARROWEST, WIDEST);
}

void clew_sheet_columns_add_items(GMenu *menu, ClewQuark column) {
    const char *name = clew_quark_text(column);
    g_autofree char *test = g_strconcat(name, " == ", NULL);
    clew_menu_add(menu, "Sort Ascending", "sheet.sort-up", name);
    clew_menu_add(menu, "Sort Descending", "sheet.sort-down", name);
    clew_menu_add(menu, "Tree Order", "sheet.sort-up", "");
    clew_menu_add(menu, "Filter…", "sheet.filter", test);
    clew_menu_add(menu, "Hide Column", "sheet.hide", name);
}

static void set_menu(GtkColumnViewColumn *view, const ClewTable *table,
                     const ClewTableColumn *column) {
    g_autoptr(GMenu) menu = g_menu_new();
    clew_menu_add_column(clew_menu_add_section(menu), table, column, sample_node(table, column, 0));
    clew_sheet_columns_add_items(clew_menu_add_section(menu), column->name);
    gtk_column_view_column_set_header_menu(view, G_MENU_MODEL(menu));
}

void clew_sheet_columns_scroll_to(ClewSheetView *self, ClewQuark name) {
    GtkAdjustment *extent = gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view));
    if (gtk_adjustment_get_page_size(extent) == 0)
        return;
    int left = 0;
    for (guint i = 0; column_at(self, i); i++) {
        int right = left + gtk_column_view_column_get_fixed_width(column_at(self, i));
        if (name_of(column_at(self, i)) == name) {
            /* The view has yet to learn of a new column. */
            gtk_adjustment_set_upper(extent, MAX(gtk_adjustment_get_upper(extent), right));
            gtk_adjustment_clamp_page(extent, left, right);
        }
        left = right;
    }
}

static GtkColumnViewColumn *insert_column(ClewSheetView *self, guint position, ClewQuark name,
                                          int width) {
    g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(
        name ? clew_quark_text(name) : "Node", clew_cell_factory_new(&self->context, name));
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(sign_probe, GUINT_TO_POINTER(name), NULL);
    g_object_set_data(G_OBJECT(column), "name", GUINT_TO_POINTER(name));
    g_object_set(column, "fixed-width", width, "resizable", TRUE, "sorter", sorter, NULL);
    gtk_column_view_insert_column(self->view, position, column);
    return column;
}

static void set_shown(ClewSheetView *self, const char *name, gboolean shows) {
    g_hash_table_insert(self->shown, GUINT_TO_POINTER(clew_intern(name)), GINT_TO_POINTER(shows));
}

static void on_toggled(GSimpleAction *action, GVariant *shows, ClewSheetView *self) {
    set_shown(self, clew_quark_text(name_of(action)), g_variant_get_boolean(shows));
    g_simple_action_set_state(action, shows);
    clew_sheet_columns_update(self);
}

static void make_columns_menu(GtkMenuButton *button, gpointer data) {
    ClewSheetView *self = data;
    const ClewTable *table = self->outline->table;
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        g_autofree char *detailed = g_strdup_printf("columns.show-%u", i);
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            strchr(detailed, '.') + 1, NULL, g_variant_new_boolean(is_shown(self, column)));
        g_object_set_data(G_OBJECT(action), "name", GUINT_TO_POINTER(column->name));
        g_signal_connect(action, "change-state", G_CALLBACK(on_toggled), self);
        g_action_map_add_action(G_ACTION_MAP(self->column_actions), G_ACTION(action));
        clew_menu_add(menu, clew_quark_text(column->name), detailed, NULL);
    }
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    clew_remove_menu_arrows(GTK_WIDGET(button));
}

static void place_column(ClewSheetView *self, const ClewTableColumn *column, guint position) {
    const ClewTable *table = self->outline->table;
    GtkColumnViewColumn *view = find_column(self, column->name);
    if (!view)
        view = insert_column(self, position, column->name, choose_width(table, column));
    set_menu(view, table, column);
}

void clew_sheet_columns_fit_names(ClewSheetView *self) {
    guint32 n_nodes = self->outline->table->tree->n_nodes;
    glong width = NAME_WIDTH;
    for (guint i = 0; i < 2 * SAMPLES; i++) {
        guint32 node = i < SAMPLES ? MIN(i, n_nodes - 1)
                                   : (guint32)((guint64)n_nodes * (i - SAMPLES) / SAMPLES);
        g_autofree char *label = clew_outline_label(self->outline, node);
        width = MAX(width, clew_cell_text_start(self->outline, node) +
                               (g_utf8_strlen(label, -1) + 1) * CHARACTER);
    }
    gtk_column_view_column_set_fixed_width(column_at(self, 0), (int)MIN(width, WIDEST_NAME));
}

void clew_sheet_columns_update(ClewSheetView *self) {
    const ClewTable *table = self->outline->table;
    for (guint i = 1; column_at(self, i);) {
        const ClewTableColumn *column = clew_table_find(table, name_of(column_at(self, i)));
        if (column && is_shown(self, column))
            i++;
        else
            gtk_column_view_remove_column(self->view, column_at(self, i));
    }
    /* A row's rank says more about it than its name does, so it comes first. */
    const ClewTableColumn *pid = clew_table_find(table, clew_intern("pid"));
    guint position = 1;
    if (pid && is_shown(self, pid))
        place_column(self, pid, position++);
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        if (column != pid && is_shown(self, column))
            place_column(self, column, position++);
    }
}

static void hide_column(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *name) {
    set_shown(CLEW_SHEET_VIEW(widget), g_variant_get_string(name, NULL), FALSE);
    clew_sheet_columns_update(CLEW_SHEET_VIEW(widget));
}

static void sort(GtkWidget *widget, const char *action, GVariant *name) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    ClewQuark column = clew_quark_find(g_variant_get_string(name, NULL));
    gtk_column_view_sort_by_column(self->view, column ? find_column(self, column) : NULL,
                                   g_str_equal(action, "sheet.sort-up") ? GTK_SORT_ASCENDING
                                                                        : GTK_SORT_DESCENDING);
}

void clew_sheet_columns_install_actions(GtkWidgetClass *class) {
    gtk_widget_class_install_action(class, "sheet.hide", "s", hide_column);
    gtk_widget_class_install_action(class, "sheet.sort-up", "s", sort);
    gtk_widget_class_install_action(class, "sheet.sort-down", "s", sort);
}

void clew_sheet_columns_save(ClewSheetView *self, json_object *view) {
    const ClewOutline *outline = self->outline;
    json_object *widths = json_object_new_object();
    for (guint i = 0; i < outline->table->columns->len; i++) {
        ClewQuark name = clew_table_column(outline->table, i)->name;
        GtkColumnViewColumn *column = find_column(self, name);
        clew_member_set_int(widths, clew_quark_text(name),
                            column ? gtk_column_view_column_get_fixed_width(column) : 0);
    }
    json_object_object_add(view, "column_widths", widths);
    clew_member_set_int(view, "name_width",
                        gtk_column_view_column_get_fixed_width(column_at(self, 0)));
    clew_member_set_text(view, "sorted_by", clew_quark_text(outline->sorted_by));
    clew_member_set_flag(view, "descends", outline->descends);
}

void clew_sheet_columns_restore(ClewSheetView *self, json_object *view) {
    const ClewTable *table = self->outline->table;
    json_object *widths = json_object_object_get(view, "column_widths");
    for (guint i = 0; i < table->columns->len; i++) {
        ClewQuark name = clew_table_column(table, i)->name;
        int width = (int)clew_member_int(widths, clew_quark_text(name), 0, WIDEST_SAVED, -1);
        if (width < 0)
            continue;
        set_shown(self, clew_quark_text(name), width > 0);
        clew_sheet_columns_update(self);
        if (width > 0)
            gtk_column_view_column_set_fixed_width(find_column(self, name), width);
    }
    GtkColumnViewColumn *names = column_at(self, 0);
    gtk_column_view_column_set_fixed_width(
        names, (int)clew_member_int(view, "name_width", 1, WIDEST_SAVED,
                                    gtk_column_view_column_get_fixed_width(names)));
    ClewQuark sorted_by = clew_quark_find(clew_member_text(view, "sorted_by"));
    gboolean descends = clew_member_flag(view, "descends", FALSE);
    if (sorted_by)
        gtk_column_view_sort_by_column(self->view, find_column(self, sorted_by),
                                       descends ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

void clew_sheet_columns_init(ClewSheetView *self) {
    self->shown = g_hash_table_new(NULL, NULL);
    self->column_actions = g_simple_action_group_new();
    gtk_widget_insert_action_group(GTK_WIDGET(self), "columns",
                                   G_ACTION_GROUP(self->column_actions));
    gtk_menu_button_set_create_popup_func(self->columns_button, make_columns_menu, self, NULL);
    g_autoptr(GtkColumnViewColumn) filler = gtk_column_view_column_new("", NULL);
    gtk_column_view_column_set_expand(filler, TRUE);
    gtk_column_view_append_column(self->view, filler);
    insert_column(self, 0, 0, NAME_WIDTH);
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(on_sorted), self, G_CONNECT_SWAPPED);
}
