/* Grouping the sheet's rows. The first key is that of the latest partition. */
#include "spreadsheet/sheet-private.h"
#include "widgets/menus.h"

static void regroup(ClewSheetView *self, ClewGrouping grouping) {
    clew_outline_group(self->outline, grouping);
    self->is_regrouping = grouping.nodes != NULL;
    self->outline->reveals = !self->is_regrouping;
    self->scrolls_when_listed = TRUE;
    if (!grouping.nodes && self->outline->sorted_by == clew_count_column())
        self->outline->sorted_by = 0;
}

void clew_sheet_groups_follow_partition(ClewSheetView *self) {
    const GArray *all = clew_pane_snapshot(self)->state->partitions;
    const ClewPartition *latest = NULL;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, ClewPartition, i).tree == self->outline->table->tree)
            latest = &g_array_index(all, ClewPartition, i);
    if ((latest ? latest->statement : NULL) == self->partition)
        return;
    g_clear_pointer(&self->partition, clew_statement_unref);
    self->partition = latest ? clew_statement_ref(latest->statement) : NULL;
    regroup(self, latest ? clew_grouping_of(self->outline->table, latest) : (ClewGrouping){0});
}

static void ungroup(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                    GVariant *nothing G_GNUC_UNUSED) {
    regroup(CLEW_SHEET_VIEW(widget), (ClewGrouping){0});
    clew_sheet_view_list_rows(CLEW_SHEET_VIEW(widget));
}

static void group_further(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *name) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    const ClewGrouping *old = &self->outline->grouping;
    if (!old->nodes)
        return;
    regroup(self, (ClewGrouping){{old->keys[0], clew_quark_find(g_variant_get_string(name, NULL))},
                                 clew_id_set_ref(old->nodes)});
    clew_sheet_view_list_rows(self);
}

void clew_sheet_groups_install_actions(GtkWidgetClass *class) {
    gtk_widget_class_install_action(class, "sheet.ungroup", NULL, ungroup);
    gtk_widget_class_install_action(class, "sheet.then-by", "s", group_further);
}

static void add_key(GMenu *menu, const ClewTable *table, const ClewTableColumn *column,
                    gboolean is_second) {
    g_autofree char *statement = clew_phrase_group(table, column, CLEW_NONE);
    clew_menu_add(menu, clew_column_title(table, column->name),
                  is_second ? "sheet.then-by" : "win.run",
                  is_second ? clew_quark_text(column->name) : statement);
}

/* With `first`, the keys are for the groups within its groups. */
static void add_keys(GMenu *menu, const ClewTable *table, ClewQuark first) {
    static const char *const usual[] = {"pid", "site", "call", "routine", "peer", "tag", NULL};
    for (const char *const *name = usual; *name; name++) {
        const ClewTableColumn *column = clew_table_find(table, clew_quark_find(*name));
        if (column && column->name != first)
            add_key(menu, table, column, first != 0);
    }
    GMenu *others = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        if (column->name == first || g_strv_contains(usual, clew_quark_text(column->name)))
            continue;
        /* GTK tells the submenus of a popover apart by their labels. */
        others =
            others ? others
                   : clew_menu_add_submenu(menu, first ? "_Other Second Column" : "_Other Column");
        add_key(others, table, column, first != 0);
    }
}

static void make_menu(GtkMenuButton *button, gpointer data) {
    const ClewOutline *outline = CLEW_SHEET_VIEW(data)->context.outline;
    g_autoptr(GMenu) menu = g_menu_new();
    if (outline)
        add_keys(clew_menu_add_section(menu), outline->table, 0);
    if (outline && outline->pivot) {
        GMenu *further = clew_menu_add_submenu(clew_menu_add_section(menu), "_Then By");
        add_keys(further, outline->table, outline->grouping.keys[0]);
        if (outline->pivot->n_keys > 1)
            clew_menu_add(clew_menu_add_section(further), "Nothing", "sheet.then-by", "");
    }
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    clew_remove_menu_arrows(GTK_WIDGET(button));
}

void clew_sheet_groups_update(ClewSheetView *self) {
    const ClewPivot *pivot = self->context.outline->pivot;
    g_autoptr(GString) label = g_string_new(pivot ? "By " : "Group By");
    for (guint i = 0; pivot && i < pivot->n_keys; i++)
        g_string_append_printf(label, "%s%s", i ? ", then " : "",
                               clew_column_title(pivot->table, pivot->keys[i]->name));
    if (g_strcmp0(label->str, gtk_menu_button_get_label(self->group_button)) != 0)
        gtk_menu_button_set_label(self->group_button, label->str);
    gtk_widget_set_visible(self->ungroup_button, pivot != NULL);
}

void clew_sheet_groups_init(ClewSheetView *self) {
    gtk_menu_button_set_create_popup_func(self->group_button, make_menu, self, NULL);
}
