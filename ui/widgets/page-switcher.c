/* AdwViewSwitcher makes every tab as wide as the widest and adds an icon, which leaves no room for
 * eight of them on a small screen. */
#include "widgets/page-switcher.h"

#include "widgets/menus.h"

static void show_front(GtkWidget *tab) {
    AdwViewStack *stack = g_object_get_data(G_OBJECT(tab), "stack");
    gboolean is_front =
        g_strcmp0(adw_view_stack_get_visible_child_name(stack), gtk_widget_get_name(tab)) == 0;
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(tab), is_front);
    gtk_accessible_update_state(GTK_ACCESSIBLE(tab), GTK_ACCESSIBLE_STATE_SELECTED, is_front, -1);
}

static void on_clicked(GtkWidget *tab) {
    adw_view_stack_set_visible_child_name(g_object_get_data(G_OBJECT(tab), "stack"),
                                          gtk_widget_get_name(tab));
    show_front(tab);
}

static GtkWidget *new_tab(AdwViewStack *stack, AdwViewStackPage *page) {
    GtkWidget *tab = g_object_new(
        GTK_TYPE_TOGGLE_BUTTON, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB, "label",
        adw_view_stack_page_get_title(page), "name", adw_view_stack_page_get_name(page),
        "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    g_object_set_data(G_OBJECT(tab), "stack", stack);
    g_object_bind_property(page, "visible", tab, "visible", G_BINDING_SYNC_CREATE);
    g_signal_connect(tab, "clicked", G_CALLBACK(on_clicked), NULL);
    g_signal_connect_object(stack, "notify::visible-child", G_CALLBACK(show_front), tab,
                            G_CONNECT_SWAPPED);
    show_front(tab);
    return tab;
}

static void name_front(AdwViewStack *stack, GParamSpec *property G_GNUC_UNUSED,
                       GtkMenuButton *button) {
    GtkWidget *front = adw_view_stack_get_visible_child(stack);
    if (front)
        gtk_menu_button_set_label(
            button, adw_view_stack_page_get_title(adw_view_stack_get_page(stack, front)));
}

GtkWidget *clew_page_switcher_new(AdwViewStack *stack) {
    g_autoptr(GtkSelectionModel) pages = adw_view_stack_get_pages(stack);
    g_autoptr(GMenu) menu = g_menu_new();
    GtkWidget *tabs = g_object_new(GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB_LIST,
                                   "spacing", 2, "halign", GTK_ALIGN_CENTER, NULL);
    gtk_widget_add_css_class(tabs, "page-tabs");
    for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(pages)); i++) {
        g_autoptr(AdwViewStackPage) page = g_list_model_get_item(G_LIST_MODEL(pages), i);
        gtk_box_append(GTK_BOX(tabs), new_tab(stack, page));
        clew_menu_add(menu, adw_view_stack_page_get_title(page), "win.page",
                      adw_view_stack_page_get_name(page));
    }
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "name", "page_menu",
                                     "halign", GTK_ALIGN_CENTER, "tooltip-text", "View", NULL);
    g_signal_connect_object(stack, "notify::visible-child", G_CALLBACK(name_front), button,
                            G_CONNECT_DEFAULT);
    name_front(stack, NULL, GTK_MENU_BUTTON(button));
    clew_remove_menu_arrows(button);
    GtkWidget *squeezer = adw_squeezer_new();
    adw_squeezer_add(ADW_SQUEEZER(squeezer), tabs);
    adw_squeezer_add(ADW_SQUEEZER(squeezer), button);
    return squeezer;
}
