/* A window opens as the last one was left: its size, its dividers and its console. */
#include "panes/console.h"
#include "widgets/remembered.h"
#include "window-private.h"

enum { SMALLEST = 300, LARGEST = 10000 };

typedef void (*Visit)(GtkWidget *widget, GKeyFile *state);

static void visit_all(GtkWidget *widget, Visit visit, GKeyFile *state) {
    visit(widget, state);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        visit_all(child, visit, state);
}

/* NULL for any other widget, and for the console's divider, which is the console's to place. */
static const char *divider_name(GtkWidget *widget) {
    if (!GTK_IS_PANED(widget) || CLEW_IS_CONSOLE(gtk_paned_get_end_child(GTK_PANED(widget))))
        return NULL;
    const char *id = gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget));
    return id && g_ascii_isalpha(*id) ? id : NULL;
}

static void recall_pane(GtkWidget *widget, GKeyFile *state) {
    const char *name = divider_name(widget);
    int position = name ? clew_remembered_int(state, "dividers", name, 1, LARGEST, 0) : 0;
    if (position)
        gtk_paned_set_position(GTK_PANED(widget), position);
    if (CLEW_IS_CONSOLE(widget))
        clew_console_recall(CLEW_CONSOLE(widget), state);
}

static void remember_pane(GtkWidget *widget, GKeyFile *state) {
    if (divider_name(widget) && gtk_widget_get_width(widget) > 0)
        g_key_file_set_integer(state, "dividers", divider_name(widget),
                               gtk_paned_get_position(GTK_PANED(widget)));
    if (CLEW_IS_CONSOLE(widget))
        clew_console_remember(CLEW_CONSOLE(widget), state);
}

void clew_window_recall_state(ClewWindow *self) {
    g_autoptr(GKeyFile) state = clew_remembered_load();
    GtkWindow *window = GTK_WINDOW(self);
    int width;
    int height;
    gtk_window_get_default_size(window, &width, &height);
    gtk_window_set_default_size(
        window, clew_remembered_int(state, "window", "width", SMALLEST, LARGEST, width),
        clew_remembered_int(state, "window", "height", SMALLEST, LARGEST, height));
    if (clew_remembered_int(state, "window", "maximized", FALSE, TRUE, FALSE))
        gtk_window_maximize(window);
    visit_all(GTK_WIDGET(self->workbench), recall_pane, state);
}

/* The default size is the one that a maximized window goes back to. */
void clew_window_remember_state(ClewWindow *self) {
    g_autoptr(GKeyFile) state = clew_remembered_load();
    int width;
    int height;
    gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
    g_key_file_set_integer(state, "window", "width", width);
    g_key_file_set_integer(state, "window", "height", height);
    g_key_file_set_integer(state, "window", "maximized", gtk_window_is_maximized(GTK_WINDOW(self)));
    if (clew_document_get_path(self->document))
        visit_all(GTK_WIDGET(self->workbench), remember_pane, state);
    clew_remembered_store(state);
}
