#include "widgets/node-menu.h"

#include "view/outline/cells.h"
#include "view/phrases.h"
#include "widgets/refine-menu.h"

/* Takes over the statement. */
static void add_statement(GMenu *menu, const char *label, char *statement) {
    clew_menu_add(menu, label, "win.run", statement);
    g_free(statement);
}

static void add_ready_made(GMenu *menu, const ClewTree *tree, const char *foreach) {
    for (const ClewReadyMade *row = clew_ready_made; row->title; row++)
        if (clew_history_column(tree->history, row->needs)->length > 0)
            add_statement(menu, row->title,
                          g_strdup_printf("%scompute %s = %s", foreach, row->name, row->formula));
}

static void add_largest(GMenu *menu, const ClewTable *table, guint32 node) {
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        g_autofree char *label = g_strconcat("Largest ", clew_quark_text(column->name), NULL);
        char *statement = clew_phrase_largest(table, column, node);
        if (statement)
            add_statement(menu, label, statement);
    }
}

static void add_plots(GMenu *plots, const ClewTable *table, guint32 node) {
    const ClewTree *tree = table->tree;
    GMenu *menu = clew_menu_add_section(plots);
    for (const ClewReadyMade *row = clew_ready_plots; row->title; row++)
        if (!tree->stored && !clew_tree_is_leaf(tree, node) &&
            clew_history_column(tree->history, row->needs)->length > 0)
            add_statement(menu, row->title, clew_phrase_ready_plot(table, node, row));
    menu = clew_menu_add_section(plots);
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        if (clew_table_get(table, column, node).kind != CLEW_NIL)
            add_statement(menu, clew_quark_text(column->name),
                          clew_phrase_show(table->tree, node, column->name));
    }
    add_statement(menu, "shape", clew_phrase_show(table->tree, node, clew_intern("shape")));
}

static void add_assertions(GMenu *menu, const ClewTable *table, guint32 node, const char *foreach) {
    g_autofree char *assertion = g_strconcat(foreach, "assert ", NULL);
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        const char *name = clew_quark_text(column->name);
        g_autofree char *label = g_strconcat(name, " Is Never 0", NULL);
        if (column->classes && clew_value_is_number(clew_table_get(table, column, node)))
            add_statement(menu, label, g_strconcat(assertion, name, NULL));
    }
    if (clew_tree_count_leaves(table->tree, node) > 0)
        add_statement(menu, "No Message Crosses In or Out",
                      g_strconcat(assertion, "closed(self)", NULL));
    clew_menu_add(menu, "New Assertion…", "win.propose", assertion);
}

static void add_cuts(GMenu *menu, const ClewTree *tree, guint32 node) {
    static const char *const cuts[][2] = {
        {"Left Cursor Before", "cursor left before"},
        {"Left Cursor After", "cursor left after"},
        {"Right Cursor Before", "cursor right before"},
        {"Right Cursor After", "cursor right after"},
    };
    GMenu *cursors = clew_menu_add_submenu(menu, "_Cursors");
    for (guint i = 0; i < G_N_ELEMENTS(cuts); i++)
        add_statement(cursors, cuts[i][0], clew_phrase_at(cuts[i][1], tree, node));
    clew_menu_add(cursors, "Reset Cursors", "win.run", "cursor reset");
    add_statement(menu, "Break Before", clew_phrase_at("break before", tree, node));
    add_statement(menu, "Break After", clew_phrase_at("break after", tree, node));
}

void clew_menu_add_column(GMenu *menu, const ClewTable *table, const ClewTableColumn *column,
                          guint32 node) {
    const char *name = clew_quark_text(column->name);
    g_autofree char *plot = g_strconcat("Plot ", clew_column_title(table, column->name), NULL);
    g_autofree char *group = g_strconcat("Group by ", clew_column_title(table, column->name), NULL);
    g_autofree char *drop = g_strconcat("Remove ", name, NULL);
    add_statement(menu, plot, clew_phrase_show(table->tree, node, column->name));
    add_statement(menu, group, clew_phrase_group(table, column, node));
    if (clew_table_column_is_computed(column))
        add_statement(menu, drop, g_strconcat("drop ", name, NULL));
}

GMenu *clew_node_menu_new(gpointer pane) {
    const ClewTable *table = clew_pane_table(pane);
    ClewSelection selection = clew_pane_selection(pane);
    GMenu *menu = g_menu_new();
    /* An event that the tree lacks can only be ignored. */
    if (selection.node == 0 && clew_document_get_event(clew_pane_document(pane)) != CLEW_NONE) {
        clew_refine_menu_fill(menu, clew_pane_document(pane));
        return menu;
    }
    const ClewTableColumn *column = clew_table_find(table, selection.attribute);
    if (column && clew_table_get(table, column, selection.node).kind != CLEW_NIL)
        clew_menu_add_column(clew_menu_add_section(menu), table, column, selection.node);

    g_autofree char *foreach = clew_phrase_foreach(table->tree, selection.node);
    GMenu *section = clew_menu_add_section(menu);
    GMenu *attributes = clew_menu_add_submenu(section, "_Add Attribute");
    if (table->tree->stored)
        add_largest(attributes, table, selection.node);
    else
        add_ready_made(attributes, table->tree, foreach);
    clew_menu_add(clew_menu_add_section(attributes), "New Formula…", "win.new-formula", NULL);
    add_plots(clew_menu_add_submenu(section, "_Plot"), table, selection.node);
    add_assertions(clew_menu_add_submenu(section, "A_ssert"), table, selection.node, foreach);
    if (table->tree->stored)
        return menu;
    clew_refine_menu_fill(clew_menu_add_submenu(section, "_Refine"), clew_pane_document(pane));
    add_cuts(clew_menu_add_section(menu), table->tree, selection.node);
    return menu;
}

void clew_node_menu_pop_up(gpointer pane, GtkWidget *widget, double x, double y) {
    g_autoptr(GMenu) menu = clew_node_menu_new(pane);
    if (g_menu_model_get_n_items(G_MENU_MODEL(menu)) > 0)
        clew_pane_pop_up(pane, widget, x, y, G_MENU_MODEL(menu));
}
