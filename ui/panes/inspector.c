#include "panes/inspector.h"

#include "history/locations.h"
#include "sheet/builtins.h"
#include "tree/node.h"
#include "view/excerpt.h"
#include "widgets/code.h"

/* A node's time and duration take a pass over all below it. */
enum { LARGEST_TIMED_NODE = 100000, COLUMNS = 2 };

struct _ClewInspector {
    ClewPane parent;
    GtkLabel *path;
    GtkWidget *partner_button;
    GtkWidget *source_frame;
    GtkSourceView *source;
    GtkGrid *attributes;
    GtkLabel *location;
    GtkListBox *frames;
    int n_attributes;
    ClewQuark site; /* whose source is shown or being looked for */
    ClewWorker *worker;
};

G_DEFINE_FINAL_TYPE(ClewInspector, clew_inspector, CLEW_TYPE_PANE)

static void add_text(ClewInspector *self, const char *name, const char *text) {
    GtkWidget *key = g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 1.0, "ellipsize",
                                  PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                    "max-width-chars", 14, "ellipsize", PANGO_ELLIPSIZE_END,
                                    "tooltip-text", text, NULL);
    int place = self->n_attributes++;
    gtk_widget_add_css_class(key, "dim-label");
    gtk_grid_attach(self->attributes, key, place % COLUMNS * 2, place / COLUMNS, 1, 1);
    gtk_grid_attach(self->attributes, label, place % COLUMNS * 2 + 1, place / COLUMNS, 1, 1);
}

static void add_attribute(ClewInspector *self, const char *name, ClewValue value, ClewUnit unit) {
    g_autofree char *text = clew_cell_text(value, unit);
    if (value.kind != CLEW_NIL)
        add_text(self, name, text);
}

static void add_field(ClewInspector *self, guint field, const char *name, ClewValue value) {
    add_attribute(self, name, value, clew_field_unit(field));
}

static void add_span(ClewInspector *self, const ClewTree *tree, guint32 node, ClewField field) {
    ClewValue value = clew_nil();
    clew_builtin_find(clew_field_name(field))
        ->attribute(tree->history, clew_node(tree, node), field, &value);
    add_field(self, field, clew_field_name(field), value);
}

static void list_fields(ClewInspector *self, const ClewHistory *history, ClewEvent row) {
    add_text(self, "type", clew_quark_text(clew_type_name(clew_history_type(history, row))));
    for (guint field = 0; field < history->fields->len; field++)
        add_field(
            self, field,
            field < CLEW_N_FIELDS
                ? clew_field_name(field)
                : clew_quark_text(g_array_index(history->fields, ClewFieldColumn, field).name),
            field == CLEW_FIELD_POSTED && row < history->n_events
                ? clew_int(clew_history_posted(history, row))
                : clew_history_get(history, field, row));
}

static void list_summary(ClewInspector *self, const ClewTree *tree, guint32 node) {
    if (clew_tree_pid(tree, node) != CLEW_NONE)
        add_attribute(self, "pid", clew_int(clew_tree_pid(tree, node)), CLEW_UNIT_ID);
    if (clew_tree_count_leaves(tree, node) == 0)
        return;
    add_attribute(self, "events", clew_int(clew_tree_count_leaves(tree, node)), CLEW_UNIT_NONE);
    if (tree->end[node] - node <= LARGEST_TIMED_NODE) {
        add_span(self, tree, node, CLEW_FIELD_TIME);
        add_span(self, tree, node, CLEW_FIELD_DURATION);
    }
}

/* What is computed or stored on a node, or inherited by it. */
static void list_computed(ClewInspector *self, const ClewTable *table, guint32 node) {
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        guint32 holder = clew_table_holder(table, column, node);
        if (holder != CLEW_NONE)
            add_attribute(self, clew_quark_text(column->name),
                          clew_table_get(table, column, holder), column->unit);
    }
}

typedef struct {
    ClewInspector *inspector;
    ClewQuark site; /* 0 if the selection has moved on before the search began */
    char *trace;
    ClewExcerpt *excerpt;
} Search;

static void prepare_search(gpointer data) {
    Search *job = data;
    if (job->site != job->inspector->site)
        job->site = 0;
}

static void search(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Search *job = data;
    if (job->site)
        job->excerpt = clew_excerpt_find(job->trace, clew_quark_text(job->site));
}

static void free_search(gpointer data) {
    Search *job = data;
    g_clear_pointer(&job->excerpt, clew_excerpt_free);
    g_free(job->trace);
    g_free(job);
}

static void show_excerpt(gpointer data) {
    const Search *job = data;
    ClewInspector *self = job->inspector;
    const ClewExcerpt *excerpt = job->excerpt;
    if (!excerpt || job->site != self->site)
        return;
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->source));
    GtkTextIter start;
    GtkTextIter end;
    gtk_source_buffer_set_language(
        GTK_SOURCE_BUFFER(buffer),
        gtk_source_language_manager_guess_language(gtk_source_language_manager_get_default(),
                                                   excerpt->file, NULL));
    gtk_text_buffer_set_text(buffer, excerpt->text, -1);
    gtk_text_buffer_get_iter_at_line(buffer, &start, (int)excerpt->line);
    gtk_text_buffer_get_iter_at_line(buffer, &end, (int)excerpt->line + 1);
    gtk_text_buffer_apply_tag_by_name(buffer, "site", &start, &end);
    gtk_widget_show(self->source_frame);
}

static void show_site(ClewInspector *self, ClewQuark site) {
    static const ClewJobKind kind = {prepare_search, search, show_excerpt, free_search};
    if (site == self->site)
        return;
    self->site = site;
    gtk_widget_hide(self->source_frame);
    Search job = {self, site, g_strdup(clew_document_get_path(clew_pane_document(self)))};
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
}

static void on_frame(ClewInspector *self, GtkListBoxRow *row) {
    if (row)
        show_site(self, GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(row), "place")));
}

static GtkListBoxRow *add_frame(ClewInspector *self, const ClewStackFrame *frame) {
    g_autoptr(GString) text = g_string_new(NULL);
    clew_append_frame(text, frame);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text->str, "xalign", 0.0, "ellipsize",
                     PANGO_ELLIPSIZE_MIDDLE, "tooltip-text", text->str, "margin-start", 8, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", label, NULL);
    if (frame->owner != CLEW_CODE_PROGRAM)
        gtk_widget_add_css_class(label, "dim-label");
    g_object_set_data(G_OBJECT(row), "place", GUINT_TO_POINTER(frame->place));
    gtk_list_box_append(self->frames, row);
    return GTK_LIST_BOX_ROW(row);
}

/* Choosing a frame shows its source. */
static void show_call(ClewInspector *self, ClewCallSite from) {
    const ClewStacks *stacks = from.stack ? clew_pane_history(self)->stacks : NULL;
    ClewStack site = stacks ? clew_stack_site(stacks, from.stack) : CLEW_NO_STACK;
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->frames, 0));)
        gtk_list_box_remove(self->frames, GTK_WIDGET(row));
    for (ClewStack at = from.stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at)) {
        GtkListBoxRow *row = add_frame(self, clew_stack_top(stacks, at));
        if (at == site)
            gtk_list_box_select_row(self->frames, row);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->frames), stacks != NULL);
    gtk_label_set_text(self->location, from.location ? clew_quark_text(from.location) : "");
    gtk_widget_set_visible(GTK_WIDGET(self->location), from.location != from.site);
    show_site(self, from.site);
}

static ClewEvent first_event(const ClewTree *tree, guint32 node) {
    guint32 leaf = clew_id_set_next(clew_tree_leaves(tree), node);
    return leaf < tree->end[node] ? tree->subject[leaf] : CLEW_NONE;
}

static ClewEvent find_partner(ClewInspector *self) {
    ClewEvent row = clew_document_get_event(clew_pane_document(self));
    return row < clew_pane_history(self)->n_events
               ? clew_history_other_end(clew_pane_history(self), row)
               : CLEW_NONE;
}

static void on_partner(ClewInspector *self) {
    clew_document_select_event(clew_pane_document(self), find_partner(self));
}

static char *name_selection(ClewInspector *self, ClewEvent row) {
    const ClewHistory *history = clew_pane_history(self);
    const ClewTable *table = clew_pane_table(self);
    guint32 node = clew_pane_selection(self).node;
    if (row != CLEW_NONE && node == 0)
        return g_strdup_printf("%s%s on process %u", row < history->n_events ? "" : "Pending ",
                               clew_type_noun(clew_history_type(history, row)),
                               clew_history_pid(history, row));
    GString *path = g_string_new(table ? NULL : "Nothing Selected");
    if (table)
        clew_node_append_path(path, table->tree, node);
    return g_string_free(path, FALSE);
}

static void update(ClewPane *pane) {
    ClewInspector *self = CLEW_INSPECTOR(pane);
    const ClewTable *table = clew_pane_table(self);
    guint32 node = clew_pane_selection(self).node;
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self->attributes)));)
        gtk_grid_remove(self->attributes, child);
    self->n_attributes = 0;
    ClewEvent row = clew_document_get_event(clew_pane_document(self));
    g_autofree char *name = name_selection(self, row);
    gtk_label_set_text(self->path, name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->path), name);
    gtk_widget_set_visible(self->partner_button, find_partner(self) != CLEW_NONE);
    if (row != CLEW_NONE)
        list_fields(self, clew_pane_history(self), row);
    else if (table)
        list_summary(self, table->tree, node);
    if (table && (row == CLEW_NONE || node != 0))
        list_computed(self, table, node);
    if (table && row == CLEW_NONE)
        row = first_event(table->tree, node);
    show_call(self, row == CLEW_NONE ? (ClewCallSite){0}
                                     : clew_history_call_site(clew_pane_history(self), row));
}

static void dispose(GObject *object) {
    g_clear_pointer(&CLEW_INSPECTOR(object)->worker, clew_worker_dismiss);
    G_OBJECT_CLASS(clew_inspector_parent_class)->dispose(object);
}

static void clew_inspector_class_init(ClewInspectorClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->update = update;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "inspector.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, path);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, partner_button);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, source_frame);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, source);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, attributes);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, location);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, frames);
    gtk_widget_class_bind_template_callback(widget_class, on_frame);
    gtk_widget_class_bind_template_callback(widget_class, on_partner);
}

static void clew_inspector_init(ClewInspector *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    clew_code_highlight(self->source, NULL);
    gtk_text_buffer_create_tag(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->source)), "site",
                               "paragraph-background", "rgba(245, 194, 17, 0.25)", NULL);
}
