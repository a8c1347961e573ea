/* One way in for traces, scripts and machine maps, whether chosen, dropped or named at the start.
 */
#include "formats/formats.h"
#include "formats/storage/folder.h"
#include "pictures/topology-view.h"
#include "view/dialogs/opening.h"
#include "widgets/dialogs.h"
#include "window-private.h"

static void follow(ClewWindow *self, const char *bundle, const char *script) {
    g_autofree char *name = g_filename_display_basename(bundle);
    g_autofree char *title = g_strconcat(name, " – Clew", NULL);
    g_autofree char *old_script = self->waiting_script;
    self->waiting_script = g_strdup(script);
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", name, "subtitle", "Running", "visible", TRUE, NULL);
    adw_header_bar_set_title_widget(self->header, adw_bin_new());
    gtk_widget_show(self->examine_button);
    gtk_stack_set_visible_child_name(self->pages, "live");
    clew_live_view_follow(self->live, bundle);
}

void clew_window_open(ClewWindow *self, const char *trace, const char *script) {
    if (clew_document_get_path(self->document) || clew_live_view_get_bundle(self->live) ||
        clew_worker_is_busy(clew_document_get_worker(self->document)))
        self = clew_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    g_autofree char *whole = clew_opening_find_trace(trace);
    gtk_window_present(GTK_WINDOW(self));
    if (clew_bundle_is_live(whole))
        follow(self, whole, script);
    else
        clew_document_open(self->document, whole, script);
}

void clew_window_open_ended(ClewWindow *self) {
    gtk_widget_hide(self->examine_button);
    adw_window_title_set_subtitle(self->title, "Ended");
    clew_document_open(self->document, clew_live_view_get_bundle(self->live), self->waiting_script);
    clew_live_view_follow(self->live, NULL);
}

void clew_window_examine_run(ClewWindow *self) {
    ClewWindow *other = clew_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    gtk_window_present(GTK_WINDOW(other));
    clew_document_open(other->document, clew_live_view_get_bundle(self->live),
                       self->waiting_script);
}

static void open_for_script(gpointer self, const char *trace) {
    clew_window_open(self, trace, CLEW_WINDOW(self)->waiting_script);
}

/* A script in a bundle goes with that bundle. Any other has to be told its trace. */
static void take_script(ClewWindow *self, const char *path) {
    if (clew_document_get_path(self->document)) {
        clew_document_run_file(self->document, path);
        return;
    }
    g_autofree char *trace = clew_opening_find_trace(path);
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *title = g_strdup_printf("Open the Trace to Run %s On", name);
    if (!g_str_equal(trace, path)) {
        clew_window_open(self, trace, g_str_equal(name, CLEW_ATTACHED_SESSION) ? NULL : path);
        return;
    }
    g_free(self->waiting_script);
    self->waiting_script = g_strdup(path);
    clew_choose_trace(GTK_WIDGET(self), title, open_for_script);
}

void clew_window_take_path(ClewWindow *self, const char *path) {
    ClewOpening opening = clew_opening_of(path);
    if (opening == CLEW_OPENS_SCRIPT)
        take_script(self, path);
    else if (opening == CLEW_OPENS_MAP)
        clew_topology_view_present(GTK_WIDGET(self), path);
    else
        clew_window_open(self, path, NULL);
}

gboolean clew_window_take_file(ClewWindow *self, GFile *file) {
    if (g_file_peek_path(file))
        clew_window_take_path(self, g_file_peek_path(file));
    return g_file_peek_path(file) != NULL;
}
