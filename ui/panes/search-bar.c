#include "panes/search-bar.h"

#include "base/text.h"

struct _ClewSearchBar {
    ClewPane parent;
    GtkSearchBar *bar;
    GtkEditable *search_entry;
    GtkWidget *next_find;
    GtkLabel *tally;
    ClewWorker *worker;
    ClewTree *tree;   /* a ready-made one, whose nodes are stepped through; else NULL */
    ClewIdSet *nodes; /* that were found in it */
};

G_DEFINE_FINAL_TYPE(ClewSearchBar, clew_search_bar, CLEW_TYPE_PANE)

typedef struct {
    const ClewIdSet *ids; /* NULL without a search */
    guint32 selected;     /* or CLEW_NONE */
    const char *noun;
} Finds;

static Finds finds_of(ClewSearchBar *self) {
    ClewDocument *document = clew_pane_document(self);
    const ClewSearch *search = clew_document_get_search(document);
    if (!search)
        return (Finds){0};
    if (self->nodes)
        return (Finds){self->nodes, clew_pane_selection(self).node, "node"};
    if (search->calls->count > 0 || (search->calls->limit > 0 && search->rows->count == 0))
        return (Finds){search->calls, clew_document_get_call(document), "call"};
    return (Finds){search->rows, clew_document_get_event(document), "event"};
}

static gboolean is_at_find(Finds finds) {
    return finds.ids && finds.selected < finds.ids->limit &&
           clew_id_set_has(finds.ids, finds.selected);
}

static void show_tally(ClewPane *pane) {
    ClewSearchBar *self = CLEW_SEARCH_BAR(pane);
    Finds finds = finds_of(self);
    guint32 count = finds.ids ? finds.ids->count : 0;
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_at_find(finds))
        g_string_printf(text, "%'u of ", clew_id_set_rank(finds.ids, finds.selected) + 1);
    if (count > 0)
        g_string_append_printf(text, "%'u %s%s", count, finds.noun, clew_plural(count));
    else if (finds.ids)
        g_string_printf(text, "No %s found", finds.noun);
    gtk_label_set_text(self->tally, text->str);
    gtk_widget_set_sensitive(self->next_find, count > 0);
}

/* It goes round at the ends. */
static void step(ClewSearchBar *self, gboolean forward) {
    ClewDocument *document = clew_pane_document(self);
    Finds finds = finds_of(self);
    if (!finds.ids || finds.ids->count == 0)
        return;
    guint64 before = clew_id_set_rank(finds.ids, MIN(finds.selected, finds.ids->limit));
    guint64 place = forward ? before + (guint)is_at_find(finds) : before + finds.ids->count - 1;
    guint32 find = clew_id_set_nth(finds.ids, (guint32)(place % finds.ids->count));
    if (finds.ids == self->nodes)
        clew_document_select(document, find, 0);
    else if (finds.ids == clew_document_get_search(document)->calls)
        clew_document_select_call(document, find);
    else
        clew_document_select_event(document, find);
}

static void go_to_next(ClewSearchBar *self) {
    step(self, TRUE);
}

static void go_to_previous(ClewSearchBar *self) {
    step(self, FALSE);
}

typedef struct {
    ClewSearchBar *bar;
    ClewHistory *history;
    ClewTree *tree;
    char *text;
    ClewSearch *search;
    ClewIdSet *nodes;
} Job;

static ClewTree *shown_ready_made(ClewSearchBar *self) {
    const ClewTable *table = clew_pane_table(self);
    return table && table->tree->stored ? (ClewTree *)table->tree : NULL;
}

/* The text is read when its turn comes, so what was typed meanwhile is not searched for. */
static void take_text(gpointer data) {
    Job *job = data;
    ClewSearchBar *self = job->bar;
    const ClewSearch *done = clew_document_get_search(clew_pane_document(self));
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->search_entry)));
    ClewTree *tree = shown_ready_made(self);
    if (g_str_equal(text, done ? done->text : "") && tree == self->tree)
        return;
    job->text = g_steal_pointer(&text);
    job->history = clew_history_ref(clew_pane_history(self));
    job->tree = tree ? clew_tree_ref(tree) : NULL;
}

static void search(gpointer data, const ClewProgress *progress) {
    Job *job = data;
    job->search =
        job->text && *job->text ? clew_search_new(job->history, job->text, progress) : NULL;
    if (job->search && job->tree)
        job->nodes = clew_search_find_nodes(job->search, job->tree);
}

static void show_finds(gpointer data) {
    Job *job = data;
    ClewSearchBar *self = job->bar;
    if (!job->text || (*job->text && !job->search))
        return;
    g_clear_pointer(&self->tree, clew_tree_unref);
    g_clear_pointer(&self->nodes, clew_id_set_unref);
    self->tree = g_steal_pointer(&job->tree);
    self->nodes = g_steal_pointer(&job->nodes);
    clew_document_set_search(clew_pane_document(self), job->search);
    if (!is_at_find(finds_of(self)))
        go_to_next(self);
    show_tally(CLEW_PANE(self));
}

static void free_job(gpointer data) {
    Job *job = data;
    g_clear_pointer(&job->nodes, clew_id_set_unref);
    g_clear_pointer(&job->search, clew_search_unref);
    g_clear_pointer(&job->tree, clew_tree_unref);
    g_clear_pointer(&job->history, clew_history_unref);
    g_free(job->text);
    g_free(job);
}

static void start_search(ClewSearchBar *self) {
    static const ClewJobKind kind = {take_text, search, show_finds, free_job};
    if (!self->worker || !clew_pane_snapshot(self))
        return;
    clew_worker_cancel(self->worker);
    clew_worker_add(self->worker, &kind, g_memdup2(&(Job){self}, sizeof(Job)));
}

static void on_mode_changed(ClewSearchBar *self) {
    if (!gtk_search_bar_get_search_mode(self->bar))
        start_search(self);
}

static void changed(ClewPane *pane) {
    ClewSearchBar *self = CLEW_SEARCH_BAR(pane);
    if (clew_document_get_search(clew_pane_document(pane)) &&
        shown_ready_made(self) != self->tree) {
        g_clear_pointer(&self->nodes, clew_id_set_unref);
        start_search(self);
    }
}

GAction *clew_search_bar_new_action(ClewSearchBar *self) {
    return G_ACTION(g_property_action_new("search", self->bar, "search-mode-enabled"));
}

static void dispose(GObject *object) {
    ClewSearchBar *self = CLEW_SEARCH_BAR(object);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->tree, clew_tree_unref);
    g_clear_pointer(&self->nodes, clew_id_set_unref);
    G_OBJECT_CLASS(clew_search_bar_parent_class)->dispose(object);
}

static void clew_search_bar_class_init(ClewSearchBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->update = show_tally;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "search-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSearchBar, bar);
    gtk_widget_class_bind_template_child(widget_class, ClewSearchBar, search_entry);
    gtk_widget_class_bind_template_child(widget_class, ClewSearchBar, next_find);
    gtk_widget_class_bind_template_child(widget_class, ClewSearchBar, tally);
    gtk_widget_class_bind_template_callback(widget_class, on_mode_changed);
    gtk_widget_class_bind_template_callback(widget_class, start_search);
    gtk_widget_class_bind_template_callback(widget_class, go_to_next);
    gtk_widget_class_bind_template_callback(widget_class, go_to_previous);
}

static void clew_search_bar_init(ClewSearchBar *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_search_bar_connect_entry(self->bar, self->search_entry);
}
