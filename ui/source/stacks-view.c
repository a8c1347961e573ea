#include "source/stacks-view.h"

#include "history/locations.h"
#include "source/stack-tree.h"
#include "source/stacks-window.h"
#include "widgets/dialogs.h"

struct _ClewStacksView {
    ClewPane parent;
    GtkLabel *summary;
    GtkWidget *again_button;
    GtkWidget *reopen_button;
    GtkToggleButton *all_button;
    GtkWidget *other_jobs;
    GtkWidget *timeline_button;
    GtkSpinner *spinner;
    GtkStack *pages;
    AdwStatusPage *status;
    ClewStackTree *tree;
    ClewWorker *worker;
    ClewStackOrigin origin;
    ClewStackSurvey *survey;
    guint32 rank; /* that was last chosen, or CLEW_NONE */
    gboolean is_choosing;
};

G_DEFINE_FINAL_TYPE(ClewStacksView, clew_stacks_view, CLEW_TYPE_PANE)

const ClewStackSurvey *clew_stacks_view_get_survey(ClewStacksView *self) {
    return self->survey;
}

static gboolean shows_all(ClewStacksView *self) {
    return gtk_toggle_button_get_active(self->all_button) ? TRUE : FALSE;
}

static const ClewStackOutline *outline_of(ClewStacksView *self) {
    return self->survey->outlines[shows_all(self)];
}

static void show_source(ClewStacksView *self, ClewStack stack) {
    g_autoptr(GArray) frames = clew_stack_frames(outline_of(self)->merged->sample->stacks, stack);
    if (clew_pane_document(self))
        clew_document_show_source(clew_pane_document(self), frames);
    else
        g_signal_emit_by_name(self, "source-wanted", frames);
}

static void select_pending(ClewStacksView *self, guint32 class) {
    ClewPendingCall pending =
        g_array_index(self->survey->pending[shows_all(self)], ClewPendingCall, class);
    self->is_choosing = TRUE;
    if (pending.call != CLEW_NONE)
        clew_document_select_call(clew_pane_document(self), pending.call);
    else
        clew_document_select_event(clew_pane_document(self), pending.row);
    self->is_choosing = FALSE;
}

/* The whole stack goes first, so that Source can step inwards from the frame too. */
static void on_chosen(ClewStacksView *self, const ClewStackRow *row) {
    if (row->class == CLEW_NONE)
        return;
    const ClewStackClass *class = clew_stack_outline_class(outline_of(self), row->class);
    self->rank = clew_ids_get(class->ranks, 0);
    if (clew_pane_document(self))
        select_pending(self, row->class);
    show_source(self, class->stack);
    if (row->stack != class->stack)
        show_source(self, row->stack);
}

/* The rank that is in the selected call for good, or CLEW_NONE. */
static guint32 find_selected_rank(ClewStacksView *self) {
    const ClewHistory *history = clew_pane_history(self);
    ClewEvent row = clew_document_get_event(clew_pane_document(self));
    ClewCall call = clew_document_get_call(clew_pane_document(self));
    if (call != CLEW_NONE &&
        clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) == CLEW_NIL_CODE)
        return clew_history_rank_of_call(history, call);
    return row != CLEW_NONE && history->flags[row] & CLEW_FLAG_PENDING
               ? clew_history_pid(history, row)
               : CLEW_NONE;
}

static gboolean has_selection(ClewStacksView *self) {
    ClewDocument *document = clew_pane_document(self);
    return document &&
           (clew_pane_selection(self).node != 0 || clew_document_get_event(document) != CLEW_NONE ||
            clew_document_get_call(document) != CLEW_NONE);
}

static void selected(ClewPane *pane) {
    ClewStacksView *self = CLEW_STACKS_VIEW(pane);
    if (!self->survey || self->is_choosing || !has_selection(self))
        return;
    self->rank = find_selected_rank(self);
    clew_stack_tree_select(self->tree, clew_stack_outline_find_rank(outline_of(self), self->rank));
}

static void say(ClewStacksView *self, const char *title, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    adw_status_page_set_title(self->status, title);
    adw_status_page_set_description(self->status, markup);
    gtk_widget_hide(GTK_WIDGET(self->summary));
    gtk_widget_hide(GTK_WIDGET(self->all_button));
    gtk_stack_set_visible_child_name(self->pages, "status");
}

void clew_stacks_view_explain(ClewStacksView *self, const char *title, const char *text) {
    clew_stack_tree_show(self->tree, NULL);
    g_clear_pointer(&self->survey, clew_stack_survey_unref);
    say(self, title, text);
}

/* It stays with the rank that was chosen, wherever that is now, and takes no selection away. */
static void show_outline(ClewStacksView *self) {
    const ClewStackOutline *outline = outline_of(self);
    clew_stack_tree_show(self->tree, outline);
    if (self->rank == CLEW_NONE && has_selection(self)) {
        selected(CLEW_PANE(self));
        return;
    }
    const ClewStackRow *row = clew_stack_outline_find_rank(outline, self->rank);
    if (!row)
        row = clew_stack_outline_find_rank(outline, self->survey->dead_rank);
    if (!row)
        row = clew_stack_outline_find_suspect(outline);
    clew_stack_tree_select(self->tree, row);
    if (row && gtk_widget_get_mapped(GTK_WIDGET(self)))
        on_chosen(self, row);
}

static void show_survey(ClewStacksView *self) {
    gboolean is_empty = outline_of(self)->rows->len == 0;
    gtk_widget_set_visible(self->again_button, self->survey->is_live);
    if (self->survey->is_live && clew_pane_document(self))
        gtk_widget_show(self->reopen_button);
    gtk_widget_set_visible(self->timeline_button, is_empty && clew_pane_document(self));
    if (is_empty) {
        g_autofree char *text = g_strconcat(
            self->survey->summary,
            " This page shows where every rank is when a run hangs, crashes or is still going.",
            NULL);
        say(self, "No Rank Is Stuck", text);
        return;
    }
    gtk_label_set_text(self->summary, self->survey->summary);
    gtk_widget_show(GTK_WIDGET(self->summary));
    gtk_widget_show(GTK_WIDGET(self->all_button));
    gtk_stack_set_visible_child_name(self->pages, "tree");
    show_outline(self);
}

typedef struct {
    ClewStacksView *view; /* stops its worker before it goes */
    ClewStackOrigin origin;
    ClewStackSurvey *survey;
    GError *error;
} Job;

static void take_survey(gpointer data, const ClewProgress *progress) {
    Job *job = data;
    job->survey = clew_stack_survey_take(&job->origin, progress, &job->error);
}

static void finish(gpointer data) {
    Job *job = data;
    ClewStacksView *self = job->view;
    clew_stacks_view_explain(self, "No Stacks", job->error ? job->error->message : "");
    self->survey = g_steal_pointer(&job->survey);
    if (self->survey)
        show_survey(self);
}

static void free_job(gpointer data) {
    Job *job = data;
    clew_stack_origin_clear(&job->origin);
    g_clear_pointer(&job->survey, clew_stack_survey_unref);
    g_clear_error(&job->error);
    g_free(job);
}

static void ask(ClewStacksView *self) {
    static const ClewJobKind kind = {NULL, take_survey, finish, free_job};
    Job job = {self, clew_stack_origin_copy(&self->origin)};
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
}

void clew_stacks_view_turn_to(ClewStacksView *self, const ClewStackOrigin *origin) {
    clew_stack_origin_clear(&self->origin);
    self->origin = clew_stack_origin_copy(origin);
    self->rank = CLEW_NONE;
    ask(self);
}

static void on_busy_changed(ClewStacksView *self) {
    gtk_spinner_set_spinning(self->spinner, clew_worker_is_busy(self->worker));
}

static void on_again(ClewStacksView *self) {
    if (!clew_worker_is_busy(self->worker))
        ask(self);
}

/* The ranks are not asked until somebody looks. */
static void changed(ClewPane *pane) {
    ClewStacksView *self = CLEW_STACKS_VIEW(pane);
    if (!self->origin.history && clew_pane_document(self) && clew_pane_snapshot(self) &&
        gtk_widget_get_mapped(GTK_WIDGET(self)))
        clew_stacks_view_turn_to(self, &(ClewStackOrigin){(ClewHistory *)clew_pane_history(self)});
}

static void on_searched(ClewStacksView *self) {
    clew_stack_tree_mark(self->tree, clew_document_get_search(clew_pane_document(self)));
}

static void attached(ClewPane *pane) {
    gtk_widget_show(CLEW_STACKS_VIEW(pane)->other_jobs);
    clew_pane_answer(pane, "searched", G_CALLBACK(on_searched));
}

static void merge_folder(gpointer self, const char *folder) {
    clew_stacks_window_present(GTK_WINDOW(gtk_widget_get_root(self)), folder);
}

static void on_merge(ClewStacksView *self) {
    clew_stacks_choose_folder(GTK_WIDGET(self), merge_folder);
}

/* A document's history never changes, so the other views need a new one. */
static void on_reopen(ClewStacksView *self) {
    g_autofree char *uri =
        g_filename_to_uri(clew_document_get_path(clew_pane_document(self)), NULL, NULL);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.open-uri", "s", uri);
}

static void on_timeline(ClewStacksView *self) {
    clew_document_show_page(clew_pane_document(self), "timeline");
}

static void dispose(GObject *object) {
    ClewStacksView *self = CLEW_STACKS_VIEW(object);
    if (self->worker) {
        g_signal_handlers_disconnect_by_data(self->worker, self);
        clew_stack_tree_show(self->tree, NULL);
    }
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->survey, clew_stack_survey_unref);
    clew_stack_origin_clear(&self->origin);
    G_OBJECT_CLASS(clew_stacks_view_parent_class)->dispose(object);
}

static void clew_stacks_view_class_init(ClewStacksViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = selected;
    g_type_ensure(CLEW_TYPE_STACK_TREE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "stacks-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, summary);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, again_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, reopen_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, all_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, other_jobs);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, timeline_button);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, status);
    gtk_widget_class_bind_template_child(widget_class, ClewStacksView, tree);
    gtk_widget_class_bind_template_callback(widget_class, changed);
    gtk_widget_class_bind_template_callback(widget_class, on_again);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_merge);
    gtk_widget_class_bind_template_callback(widget_class, on_reopen);
    gtk_widget_class_bind_template_callback(widget_class, on_timeline);
    gtk_widget_class_bind_template_callback(widget_class, show_outline);
    g_signal_new("source-wanted", CLEW_TYPE_STACKS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void clew_stacks_view_init(ClewStacksView *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->worker, "busy-changed", G_CALLBACK(on_busy_changed), self);
}
