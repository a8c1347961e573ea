#include "widgets/focus.h"

#include "widgets/picture.h"

typedef struct {
    GtkWindow *window;
    GSignalGroup *focused;
    GWeakRef before_menu;
    guint check;
} Guard;

static gboolean check_focus(gpointer data) {
    Guard *guard = data;
    GtkWidget *focus = gtk_window_get_focus(guard->window);
    g_autoptr(GtkWidget) earlier = g_weak_ref_get(&guard->before_menu);
    guard->check = 0;
    if (focus && !gtk_widget_get_mapped(focus) &&
        gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER) &&
        !(earlier && gtk_widget_get_mapped(earlier) && gtk_widget_grab_focus(earlier)))
        gtk_window_set_focus(guard->window, NULL);
    return G_SOURCE_REMOVE;
}

static void queue_check(Guard *guard) {
    if (!guard->check)
        guard->check = g_idle_add_full(G_PRIORITY_HIGH, check_focus, guard, NULL);
}

static void on_focus_moved(Guard *guard) {
    GtkWidget *focus = gtk_window_get_focus(guard->window);
    g_signal_group_set_target(guard->focused, focus);
    if (focus && !gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))
        g_weak_ref_set(&guard->before_menu, focus);
    queue_check(guard);
}

static void free_guard(gpointer data, GClosure *closure G_GNUC_UNUSED) {
    Guard *guard = data;
    g_object_unref(guard->focused);
    g_clear_handle_id(&guard->check, g_source_remove);
    g_weak_ref_clear(&guard->before_menu);
    g_free(guard);
}

void clew_focus_guard(GtkWindow *window) {
    Guard *guard = g_new0(Guard, 1);
    *guard = (Guard){window, g_signal_group_new(GTK_TYPE_WIDGET)};
    g_signal_group_connect_swapped(guard->focused, "unmap", G_CALLBACK(queue_check), guard);
    g_signal_connect_data(window, "notify::focus-widget", G_CALLBACK(on_focus_moved), guard,
                          free_guard, G_CONNECT_SWAPPED);
}

static gboolean focus_picture(GtkWidget *widget) {
    if (CLEW_IS_PICTURE(widget))
        return gtk_widget_grab_focus(widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        if (gtk_widget_get_mapped(child) && focus_picture(child))
            return TRUE;
    return FALSE;
}

void clew_focus_page(GtkWidget *page) {
    if (!focus_picture(page) && !gtk_widget_get_focus_child(page))
        gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}
