#include "application.h"

#include "help-window.h"
#include "resources.h"
#include "window.h"

#include "base/layout.h"
#include <gtksourceview/gtksource.h>

static void open_window(GtkApplication *application) {
    gtk_window_present(GTK_WINDOW(clew_window_new(application)));
}

static void open_files(GtkApplication *application, GFile **files, int n_files) {
    ClewWindow *window = clew_window_new(application);
    const char *path = g_file_peek_path(files[0]);
    gtk_window_present(GTK_WINDOW(window));
    if (path && n_files > 1)
        clew_window_open(window, path, g_file_peek_path(files[1]));
    else if (path)
        clew_window_take_path(window, path);
}

static void help(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                 gpointer application) {
    clew_help_window_present(gtk_application_get_active_window(application));
}

static void new_window(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                       gpointer application) {
    open_window(application);
}

static void about(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                  gpointer application) {
    adw_show_about_window(gtk_application_get_active_window(application), "application-icon",
                          "org.clew.Clew", "application-name", "Clew", "version", CLEW_VERSION,
                          "comments", "A debugger for MPI communication.", "license-type",
                          GTK_LICENSE_BSD_3, NULL);
}

static void add_shortcuts(GtkApplication *application) {
    static const char *const shortcuts[][4] = {
        {"app.new-window", "<Control>n"},
        {"window.close", "<Control>w"},
        {"win.open", "<Control>o", "<Control><Shift>o"},
        {"win.save", "<Control>s"},
        {"win.save-as", "<Control><Shift>s"},
        {"win.prompt", "<Control>l"},
        {"win.new-formula", "<Control>equal"},
        {"win.search", "<Control>f"},
        {"app.help", "F1"},
        {"win.page::overview", "<Control>1"},
        {"win.page::profile", "<Control>2"},
        {"win.page::stacks", "<Control>3"},
        {"win.page::sheet", "<Alt>1"},
        {"win.page::diagram", "<Alt>2"},
        {"win.page::timeline", "<Alt>3"},
        {"win.page::matrix", "<Alt>4"},
        {"win.page::topology", "<Alt>5"},
        {"win.page::canvas", "<Alt>6"},
        {"win.page::findings", "<Alt>7"},
        {"win.page::replay", "<Alt>8"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        gtk_application_set_accels_for_action(application, shortcuts[i][0], shortcuts[i] + 1);
}

static void start_up(GtkApplication *application) {
    static const GActionEntry entries[] = {
        {"new-window", new_window}, {"help", help}, {"about", about}};
    gtk_source_init();
    gtk_window_set_default_icon_name("org.clew.Clew");
    g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries),
                                    application);
    add_shortcuts(application);
}

/* Each start is a process of its own, so that scripts see its folder and runs its environment. */
AdwApplication *clew_application_new(void) {
    clew_register_resource();
    AdwApplication *application =
        adw_application_new("org.clew.Clew", G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "startup", G_CALLBACK(start_up), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(open_window), NULL);
    g_signal_connect(application, "open", G_CALLBACK(open_files), NULL);
    return application;
}
