#include "help-window.h"

#include "session/help.h"
#include "view/dialogs/view-help.h"
#include "widgets/log-view.h"
#include "widgets/toolkit.h"

struct _ClewHelpWindow {
    AdwWindow parent;
    GtkEditable *search;
    ClewLogView *text;
    GArray *entries; /* ClewHelpEntry */
};

G_DEFINE_FINAL_TYPE(ClewHelpWindow, clew_help_window, ADW_TYPE_WINDOW)

static void add_line(GtkTextBuffer *buffer, const char *text, const char *tag) {
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_insert_with_tags_by_name(buffer, &end, line, -1, tag, NULL);
}

static void show_entries(ClewHelpWindow *self) {
    GtkTextBuffer *buffer = clew_log_view_get_buffer(self->text);
    g_autoptr(GArray) found = clew_help_search(self->entries, gtk_editable_get_text(self->search));
    const char *section = "";
    gtk_text_buffer_set_text(buffer, "", 0);
    for (guint i = 0; i < found->len; i++) {
        const ClewHelpEntry *entry = &g_array_index(found, ClewHelpEntry, i);
        if (!g_str_equal(section, entry->section))
            add_line(buffer, section = entry->section, "section");
        add_line(buffer, entry->form, clew_help_is_of_view(entry) ? "name" : "form");
        add_line(buffer, entry->help, "help");
        g_autofree char *example =
            entry->example ? g_strdup_printf("%s → %s", entry->example, entry->result) : NULL;
        if (example)
            add_line(buffer, example, "example");
    }
    if (found->len == 0)
        add_line(buffer, "Nothing in the help has all of these words.", "name");
    GtkScrollable *view = GTK_SCROLLABLE(clew_log_view_get_view(self->text));
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(view), 0);
}

static void add_pages_in_front(GtkWidget *widget, GPtrArray *names) {
    const char *name = NULL;
    if (!gtk_widget_get_mapped(widget))
        return;
    if (GTK_IS_STACK(widget))
        name = gtk_stack_get_visible_child_name(GTK_STACK(widget));
    else if (ADW_IS_VIEW_STACK(widget))
        name = adw_view_stack_get_visible_child_name(ADW_VIEW_STACK(widget));
    if (name)
        g_ptr_array_add(names, (gpointer)name);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        add_pages_in_front(child, names);
}

static ClewHelpWindow *find_for(GtkWindow *owner) {
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *window = windows; window; window = window->next)
        if (CLEW_IS_HELP_WINDOW(window->data) &&
            (window->data == owner || gtk_window_get_transient_for(window->data) == owner))
            return window->data;
    ClewHelpWindow *self = g_object_new(CLEW_TYPE_HELP_WINDOW, "transient-for", owner, NULL);
    /* In a group of its own, no modal dialog can take its input. */
    g_autoptr(GtkWindowGroup) group = gtk_window_group_new();
    gtk_window_group_add_window(group, GTK_WINDOW(self));
    return self;
}

void clew_help_window_present(GtkWindow *owner) {
    ClewHelpWindow *self = find_for(owner);
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    if (*gtk_widget_get_name(GTK_WIDGET(owner)))
        g_ptr_array_add(pages, (gpointer)gtk_widget_get_name(GTK_WIDGET(owner)));
    add_pages_in_front(GTK_WIDGET(owner), pages);
    g_clear_pointer(&self->entries, g_array_unref);
    self->entries = clew_help_list_with_views(pages);
    gtk_editable_set_text(self->search, "");
    show_entries(self);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_HELP_WINDOW(object)->entries, g_array_unref);
    G_OBJECT_CLASS(clew_help_window_parent_class)->finalize(object);
}

static void clew_help_window_class_init(ClewHelpWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                        NULL);
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "help-window.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewHelpWindow, search);
    gtk_widget_class_bind_template_child(widget_class, ClewHelpWindow, text);
    gtk_widget_class_bind_template_callback(widget_class, show_entries);
    gtk_widget_class_bind_template_callback(widget_class, gtk_window_close);
}

static void clew_help_window_init(ClewHelpWindow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkTextView *view = clew_log_view_get_view(self->text);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(view);
    g_object_set(view, "monospace", FALSE, "left-margin", 18, "right-margin", 18, NULL);
    gtk_widget_remove_css_class(GTK_WIDGET(view), "transcript");
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL, "Help", -1);
    gtk_text_buffer_create_tag(buffer, "section", "weight", PANGO_WEIGHT_BOLD, "scale", 1.3,
                               "pixels-above-lines", 16, NULL);
    gtk_text_buffer_create_tag(buffer, "name", "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines",
                               10, NULL);
    gtk_text_buffer_create_tag(buffer, "form", "weight", PANGO_WEIGHT_BOLD, "family", "Monospace",
                               "pixels-above-lines", 10, NULL);
    gtk_text_buffer_create_tag(buffer, "help", "left-margin", 36, "pixels-above-lines", 3,
                               "pixels-inside-wrap", 2, NULL);
    gtk_text_buffer_create_tag(buffer, "example", "left-margin", 36, "family", "Monospace", "scale",
                               0.9, "pixels-above-lines", 3, NULL);
}
