#include "window-private.h"

#include "base/text.h"
#include "base/units.h"
#include "widgets/dialogs.h"
#include "widgets/focus.h"
#include "widgets/menus.h"
#include "widgets/page-switcher.h"

G_DEFINE_FINAL_TYPE(ClewWindow, clew_window, ADW_TYPE_APPLICATION_WINDOW)

ClewWindow *clew_window_new(GtkApplication *application) {
    return g_object_new(CLEW_TYPE_WINDOW, "application", application, NULL);
}

ClewDocument *clew_window_get_document(ClewWindow *self) {
    return self->document;
}

static void on_changed(ClewWindow *self) {
    const ClewHistory *history = clew_document_get_snapshot(self->document)->state->history;
    g_autofree char *name = g_filename_display_basename(clew_document_get_path(self->document));
    g_autofree char *marked =
        g_strconcat(clew_document_is_modified(self->document) ? "• " : "", name, NULL);
    g_autofree char *title = g_strconcat(marked, " – Clew", NULL);
    const ClewStoredTree *profile =
        history->n_events ? NULL : clew_history_find_tree(history, CLEW_PROFILE_TREE);
    guint32 count = profile ? profile->n_rows[CLEW_TIER_RANK] : history->n_events;
    g_autofree char *ranks = clew_quantity_text(history->n_procs, CLEW_UNIT_NONE);
    g_autofree char *rows = clew_quantity_text(count, CLEW_UNIT_NONE);
    g_autofree char *size =
        g_strdup_printf("%s rank%s, %s %s%s", ranks, clew_plural(history->n_procs), rows,
                        profile ? "frame" : "event", clew_plural(count));
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", marked, "subtitle", size, "visible", TRUE, NULL);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), name);
    clew_window_enable_actions(self);
}

/* Work that is cancelled still has to remove what it has half written, so the process waits. */
static void outlast_work(ClewWindow *self) {
    ClewWorker *worker = clew_document_get_worker(self->document);
    GtkApplication *application = gtk_window_get_application(GTK_WINDOW(self));
    if (!clew_worker_is_busy(worker))
        return;
    g_application_hold(G_APPLICATION(application));
    g_signal_connect_swapped(worker, "busy-changed", G_CALLBACK(g_application_release),
                             application);
}

void clew_window_close_now(ClewWindow *self) {
    clew_window_remember_state(self);
    clew_live_view_follow(self->live, NULL);
    clew_document_close(self->document);
    outlast_work(self);
    clew_workbench_dock_canvas(self->workbench);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void on_recovery_answered(gpointer self, ClewAnswer answer) {
    if (answer == CLEW_ANSWER_CANCEL)
        clew_window_close_now(self);
    else
        clew_document_start(CLEW_WINDOW(self)->document, answer == CLEW_ANSWER_KEEP);
}

static void on_opened(ClewWindow *self) {
    gtk_stack_set_visible_child_name(self->pages, "work");
    adw_header_bar_set_title_widget(
        self->header, clew_page_switcher_new(clew_workbench_get_views(self->workbench)));
    gtk_widget_show(self->tools);
    g_autoptr(GAction) search = clew_workbench_new_search_action(self->workbench);
    g_action_map_add_action(G_ACTION_MAP(self), search);
    clew_workbench_focus_prompt(self->workbench);
    clew_remember_trace(clew_document_get_path(self->document));
    if (clew_document_can_recover(self->document))
        clew_ask_about_work(GTK_WIDGET(self), "Restore Unsaved Work?",
                            "Clew ended before the last work on this trace was saved.", "_Restore",
                            on_recovery_answered);
    else
        clew_document_start(self->document, FALSE);
}

static void tell(ClewWindow *self, const char *message) {
    g_autofree char *markup = g_markup_escape_text(message, -1);
    if (!clew_document_get_path(self->document)) {
        gtk_stack_set_visible_child_name(self->pages, "start");
        clew_start_page_show_problem(self->start_page, message);
        return;
    }
    /* Toasts queue, and the latest news must not wait behind the old. Errors stay in the log. */
    g_autoptr(AdwToast) old = g_weak_ref_get(&self->toast);
    AdwToast *toast = adw_toast_new(markup);
    if (old)
        adw_toast_dismiss(old);
    g_weak_ref_set(&self->toast, toast);
    adw_toast_overlay_add_toast(self->toasts, toast);
}

static void on_closing_answered(gpointer data, ClewAnswer answer) {
    ClewWindow *self = data;
    self->closes_when_saved = answer == CLEW_ANSWER_KEEP;
    if (answer == CLEW_ANSWER_KEEP)
        clew_window_save(self);
    else if (answer == CLEW_ANSWER_DISCARD)
        clew_window_close_now(self);
}

static gboolean close_request(GtkWindow *window) {
    ClewWindow *self = CLEW_WINDOW(window);
    if (clew_document_is_modified(self->document))
        clew_ask_about_work(
            GTK_WIDGET(self), "Save Your Work?",
            clew_document_get_draft(self->document)
                ? "The script has edits that have not been run. They will be lost unless you save."
                : "Statements that are not saved will be lost.",
            "_Save", on_closing_answered);
    else
        clew_window_close_now(self);
    return GDK_EVENT_STOP;
}

static gboolean on_drop(ClewWindow *self, const GValue *value) {
    return clew_window_take_file(self, g_value_get_object(value));
}

static void finalize(GObject *object) {
    g_object_unref(CLEW_WINDOW(object)->document);
    g_free(CLEW_WINDOW(object)->waiting_script);
    g_weak_ref_clear(&CLEW_WINDOW(object)->toast);
    G_OBJECT_CLASS(clew_window_parent_class)->finalize(object);
}

static void clew_window_class_init(ClewWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    /* Unlike the application's shortcuts, these leave a text field its own undo. */
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                        "win.redo", NULL);
    g_type_ensure(CLEW_TYPE_LIVE_VIEW);
    g_type_ensure(CLEW_TYPE_PROGRESS_BAR);
    g_type_ensure(CLEW_TYPE_START_PAGE);
    g_type_ensure(CLEW_TYPE_WORKBENCH);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "window.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, header);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, tools);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, start_page);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, workbench);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, progress);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, live);
    gtk_widget_class_bind_template_child(widget_class, ClewWindow, examine_button);
    gtk_widget_class_bind_template_callback(widget_class, clew_window_open_ended);
    gtk_widget_class_bind_template_callback(widget_class, clew_window_examine_run);
}

static void clew_window_init(ClewWindow *self) {
    self->document = g_object_new(CLEW_TYPE_DOCUMENT, NULL);
    clew_window_add_actions(self);
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_focus_guard(GTK_WINDOW(self));
    clew_remove_menu_arrows(GTK_WIDGET(self));
    clew_pane_attach_all(GTK_WIDGET(self->workbench), self->document);
    clew_window_recall_state(self);
    clew_progress_bar_watch(self->progress, clew_document_get_worker(self->document));
    g_signal_connect_swapped(self->document, "opened", G_CALLBACK(on_opened), self);
    g_signal_connect_swapped(self->document, "changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->document, "modified-changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->document, "told", G_CALLBACK(tell), self);

    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    /* A text field would take the file's name as text. */
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
