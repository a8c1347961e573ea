#include "widgets/menus.h"

void clew_menu_add(GMenu *menu, const char *label, const char *action, const char *target) {
    g_autoptr(GString) escaped = g_string_new(label);
    g_string_replace(escaped, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(escaped->str, NULL);
    g_menu_item_set_action_and_target_value(item, action,
                                            target ? g_variant_new_string(target) : NULL);
    g_menu_append_item(menu, item);
}

GMenu *clew_menu_add_section(GMenu *menu) {
    g_autoptr(GMenu) section = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    return section;
}

GMenu *clew_menu_add_submenu(GMenu *menu, const char *label) {
    g_autoptr(GMenu) submenu = g_menu_new();
    g_menu_append_submenu(menu, label, G_MENU_MODEL(submenu));
    return submenu;
}

void clew_remove_menu_arrows(GtkWidget *widget) {
    if (GTK_IS_POPOVER_MENU(widget))
        gtk_popover_set_has_arrow(GTK_POPOVER(widget), FALSE);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        clew_remove_menu_arrows(child);
}
