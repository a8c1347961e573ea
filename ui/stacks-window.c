#include "stacks-window.h"

#include "base/error.h"
#include "base/io/files.h"
#include "document/worker.h"
#include "stacks/sources.h"
#include "stacks/text.h"
#include "widgets/dialogs.h"
#include "widgets/toolkit.h"

/* One of these is set. */
typedef struct {
    ClewHistory *history; /* of a run that has ended */
    char *trace;          /* of one that goes on */
    char *folder;         /* of JSON files */
    int launcher;
} Source;

struct _ClewStacksWindow {
    AdwWindow parent;
    AdwWindowTitle *title;
    GtkWidget *again_button;
    GtkToggleButton *all_button;
    GtkSpinner *spinner;
    GtkEditable *launcher;
    GtkStack *pages;
    AdwStatusPage *status;
    GtkTextBuffer *buffer;
    ClewWorker *worker;
    Source source;
    char *texts[2]; /* folded, and with all; NULL until there are stacks */
};

G_DEFINE_FINAL_TYPE(ClewStacksWindow, clew_stacks_window, ADW_TYPE_WINDOW)

static void clear_source(Source *source) {
    g_clear_pointer(&source->history, clew_history_unref);
    g_clear_pointer(&source->trace, g_free);
    g_clear_pointer(&source->folder, g_free);
}

typedef struct {
    ClewStacksWindow *window; /* stops its worker before it goes */
    Source source;
    char *texts[2];
    GError *error;
} Job;

static ClewStackSample *read_folder(const char *folder, GError **error) {
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".json"))
            g_ptr_array_add(paths, g_build_filename(folder, names->pdata[i], NULL));
    if (paths->len > 0)
        return clew_stack_sample_open((const char *const *)paths->pdata, NULL, error);
    clew_fail(error, CLEW_ERROR_INPUT, "%s has no .json files from `clew stacks --json`", folder);
    return NULL;
}

static ClewStackSample *take_sample(const Source *source, const ClewProgress *progress,
                                    GError **error) {
    if (source->history)
        return clew_stack_sample_of_history(source->history);
    if (source->trace)
        return clew_stack_sample_open((const char *[]){source->trace, NULL}, progress, error);
    return source->folder ? read_folder(source->folder, error)
                          : clew_stack_sample_attach(source->launcher, progress, error);
}

static void work(gpointer data, const ClewProgress *progress) {
    Job *job = data;
    g_autoptr(ClewStackSample) sample = take_sample(&job->source, progress, &job->error);
    for (gboolean shows_all = FALSE; sample && shows_all <= TRUE; shows_all++) {
        g_autoptr(ClewMergedStacks) merged = clew_stacks_merge(sample, shows_all);
        job->texts[shows_all] = clew_merged_stacks_text(merged, shows_all);
    }
}

static void embolden_ranks(GtkTextBuffer *buffer, const char *text) {
    g_autoptr(GRegex) ranks = g_regex_new("\\d+ ranks? \\{.*?\\}", 0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int line = 0; lines[line]; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        int from;
        int to;
        if (!g_regex_match(ranks, lines[line], 0, &match) ||
            !g_match_info_fetch_pos(match, 0, &from, &to))
            continue;
        GtkTextIter start;
        GtkTextIter end;
        gtk_text_buffer_get_iter_at_line_index(buffer, &start, line, from);
        gtk_text_buffer_get_iter_at_line_index(buffer, &end, line, to);
        gtk_text_buffer_apply_tag_by_name(buffer, "ranks", &start, &end);
    }
}

static void show_text(ClewStacksWindow *self) {
    const char *text = self->texts[gtk_toggle_button_get_active(self->all_button)];
    if (!text)
        return;
    gtk_text_buffer_set_text(self->buffer, text, -1);
    embolden_ranks(self->buffer, text);
    gtk_stack_set_visible_child_name(self->pages, "text");
}

static void show_problem(ClewStacksWindow *self, const char *message) {
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(self->texts); i++)
        g_clear_pointer(&self->texts[i], g_free);
    adw_status_page_set_title(self->status, "No Stacks");
    adw_status_page_set_description(self->status, markup);
    gtk_stack_set_visible_child_name(self->pages, "status");
}

static void finish(gpointer data) {
    Job *job = data;
    ClewStacksWindow *self = job->window;
    for (gsize i = 0; i < G_N_ELEMENTS(self->texts); i++) {
        g_free(self->texts[i]);
        self->texts[i] = g_steal_pointer(&job->texts[i]);
    }
    if (job->error)
        show_problem(self, job->error->message);
    show_text(self);
}

static void free_job(gpointer data) {
    Job *job = data;
    clear_source(&job->source);
    g_free(job->texts[FALSE]);
    g_free(job->texts[TRUE]);
    g_clear_error(&job->error);
    g_free(job);
}

static void ask(ClewStacksWindow *self) {
    static const ClewJobKind kind = {NULL, work, finish, free_job};
    const Source *source = &self->source;
    Job job = {self,
               {source->history ? clew_history_ref(source->history) : NULL, g_strdup(source->trace),
                g_strdup(source->folder), source->launcher}};
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
}

static void on_busy_changed(ClewStacksWindow *self) {
    gboolean is_busy = clew_worker_is_busy(self->worker);
    gtk_spinner_set_spinning(self->spinner, is_busy);
    gtk_widget_set_sensitive(self->again_button, !is_busy);
}

/* Takes over the source. */
static void turn_to(ClewStacksWindow *self, Source source, const char *path) {
    g_autofree char *name =
        path ? g_filename_display_basename(path) : g_strdup_printf("Process %d", source.launcher);
    clear_source(&self->source);
    self->source = source;
    adw_window_title_set_subtitle(self->title, name);
    gtk_widget_set_visible(self->again_button, source.trace || source.launcher);
    ask(self);
}

static void on_attach(ClewStacksWindow *self) {
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->launcher)));
    guint64 pid;
    if (g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL))
        turn_to(self, (Source){.launcher = (int)pid}, NULL);
    else
        show_problem(self, "Give the process id of the launcher as a number.");
}

static void merge_folder(gpointer self, const char *path) {
    turn_to(self, (Source){.folder = g_strdup(path)}, path);
}

static void on_merge(ClewStacksWindow *self) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                     "Choose a Folder with Each Host’s Stacks", NULL, merge_folder);
}

static gboolean is_live(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (history->processes[pid].fate == CLEW_FATE_RUNNING)
            return TRUE;
    return FALSE;
}

void clew_stacks_window_present(GtkWindow *parent, const char *path, const ClewHistory *history) {
    ClewStacksWindow *self = g_object_new(CLEW_TYPE_STACKS_WINDOW, "transient-for", parent, NULL);
    if (!history)
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->launcher));
    else if (is_live(history))
        turn_to(self, (Source){.trace = g_strdup(path)}, path);
    else
        turn_to(self, (Source){.history = clew_history_ref(history)}, path);
    if (history)
        gtk_stack_set_visible_child_name(self->pages, "text");
    gtk_window_present(GTK_WINDOW(self));
}

static void dispose(GObject *object) {
    ClewStacksWindow *self = CLEW_STACKS_WINDOW(object);
    if (self->worker)
        g_signal_handlers_disconnect_by_data(self->worker, self);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    clear_source(&self->source);
    for (gsize i = 0; i < G_N_ELEMENTS(self->texts); i++)
        g_clear_pointer(&self->texts[i], g_free);
    G_OBJECT_CLASS(clew_stacks_window_parent_class)->dispose(object);
}

static void clew_stacks_window_class_init(ClewStacksWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "stacks-window.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, again_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, all_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, launcher);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, status);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksWindow, buffer);
    gtk_widget_class_bind_template_callback(widget_class, ask);
    gtk_widget_class_bind_template_callback(widget_class, show_text);
    gtk_widget_class_bind_template_callback(widget_class, on_attach);
    gtk_widget_class_bind_template_callback(widget_class, on_merge);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void clew_stacks_window_init(ClewStacksWindow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_text_buffer_create_tag(self->buffer, "ranks", "weight", PANGO_WEIGHT_BOLD, NULL);
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    g_signal_connect_swapped(self->worker, "busy-changed", G_CALLBACK(on_busy_changed), self);
}
