#include "source/stacks-window.h"

#include "source/source-view.h"
#include "source/stacks-view.h"

struct _ClewStacksWindow {
    AdwWindow parent;
    AdwWindowTitle *title;
    GtkEditable *launcher;
    ClewStacksView *stacks;
    GtkWidget *source_side;
    ClewSourceView *source_view;
};

G_DEFINE_FINAL_TYPE(ClewStacksWindow, clew_stacks_window, ADW_TYPE_WINDOW)

static void on_source_wanted(ClewStacksWindow *self, const GArray *frames) {
    clew_source_view_set_paths(self->source_view,
                               clew_stacks_view_get_survey(self->stacks)->sources);
    clew_source_view_show(self->source_view, frames);
    gtk_widget_show(self->source_side);
}

static void on_attach(ClewStacksWindow *self) {
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->launcher)));
    g_autofree char *name = g_strconcat("Launcher ", text, NULL);
    guint64 pid;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL)) {
        clew_stacks_view_explain(self->stacks, "No Stacks",
                                 "Give the process id of the launcher as a number.");
        return;
    }
    adw_window_title_set_subtitle(self->title, name);
    clew_stacks_view_turn_to(self->stacks, &(ClewStackOrigin){.launcher = (int)pid});
}

static void merge_folder(gpointer window, const char *folder) {
    ClewStacksWindow *self = window;
    g_autofree char *name = g_filename_display_basename(folder);
    adw_window_title_set_subtitle(self->title, name);
    clew_stacks_view_turn_to(self->stacks, &(ClewStackOrigin){.folder = (char *)folder});
}

void clew_stacks_choose_folder(GtkWidget *widget, ClewChosenFunc chosen) {
    clew_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                     "Choose a Folder with Each Host’s Stacks", NULL, chosen);
}

static void on_merge(ClewStacksWindow *self) {
    clew_stacks_choose_folder(GTK_WIDGET(self), merge_folder);
}

void clew_stacks_window_present(GtkWindow *parent, const char *folder) {
    ClewStacksWindow *self =
        g_object_new(CLEW_TYPE_STACKS_WINDOW, "transient-for", parent, "name", "stacks",
                     "application", g_application_get_default(), NULL);
    if (folder) {
        merge_folder(self, folder);
    } else {
        clew_stacks_view_explain(self->stacks, "Where Is Every Rank?",
                                 "Give the process id of a job’s launcher on this host. The job "
                                 "need not be recorded, and goes on running.");
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->launcher));
    }
    gtk_window_present(GTK_WINDOW(self));
}

static void clew_stacks_window_class_init(ClewStacksWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(CLEW_TYPE_SOURCE_VIEW);
    g_type_ensure(CLEW_TYPE_STACKS_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "stacks-window.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, launcher);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, stacks);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, source_side);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, source_view);
    gtk_widget_class_bind_template_callback(widget_class, on_source_wanted);
    gtk_widget_class_bind_template_callback(widget_class, on_attach);
    gtk_widget_class_bind_template_callback(widget_class, on_merge);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void clew_stacks_window_init(ClewStacksWindow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
