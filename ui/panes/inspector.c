#include "panes/inspector.h"

#include "base/text.h"
#include "history/locations.h"
#include "sheet/builtins.h"
#include "tree/label.h"
#include "tree/node.h"

/* A node's time and duration take a pass over all below it. */
enum { LARGEST_TIMED_NODE = 100000, COLUMNS = 2, LONGEST_SHORT_TEXT = 16, LONGEST_TEXT = 1000 };

struct _ClewInspector {
    ClewPane parent;
    GtkLabel *title;
    GtkGrid *attributes;
    GtkGrid *long_attributes;
    int n_short;
    int n_long;
};

G_DEFINE_FINAL_TYPE(ClewInspector, clew_inspector, CLEW_TYPE_PANE)

/* Short values stand side by side, and long ones below them. */
static void add_text(ClewInspector *self, const char *name, const char *text) {
    gboolean is_short = g_utf8_strlen(text, -1) <= LONGEST_SHORT_TEXT &&
                        g_utf8_strlen(name, -1) <= LONGEST_SHORT_TEXT;
    g_autoptr(GString) cut = g_string_new(text);
    clew_shorten(cut, 0, LONGEST_TEXT);
    GtkWidget *key = g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 1.0, "yalign", 0.0,
                                  "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", cut->str, "xalign", 0.0, "yalign", 0.0, "hexpand",
                     TRUE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    GtkGrid *grid = is_short ? self->attributes : self->long_attributes;
    int place = is_short ? self->n_short++ : COLUMNS * self->n_long++;
    gtk_widget_add_css_class(key, "dim-label");
    gtk_grid_attach(grid, key, place % COLUMNS * 2, place / COLUMNS, 1, 1);
    gtk_grid_attach(grid, label, place % COLUMNS * 2 + 1, place / COLUMNS, 1, 1);
}

static void add_attribute(ClewInspector *self, const char *name, ClewValue value, ClewUnit unit) {
    g_autofree char *text = value.kind == CLEW_STRING ? g_strdup(clew_quark_text(value.string))
                                                      : clew_cell_text(value, unit);
    if (value.kind != CLEW_NIL)
        add_text(self, name, text);
}

static void add_field(ClewInspector *self, guint field, const char *name, ClewValue value) {
    add_attribute(self, field == CLEW_FIELD_PID ? "rank" : name, value, clew_field_unit(field));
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
        add_attribute(self, "rank", clew_int(clew_tree_pid(tree, node)), CLEW_UNIT_ID);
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

static void add_name(ClewInspector *self, const char *name, ClewQuark text) {
    if (text)
        add_text(self, name, clew_quark_text(text));
}

static void add_nanoseconds(ClewInspector *self, ClewField field, gint64 code) {
    if (code != CLEW_NIL_CODE)
        add_field(self, field, clew_field_name(field), clew_real((double)code / 1e9));
}

/* For a call that made no event, or whose event has the times of another call. */
static void list_call(ClewInspector *self, const ClewHistory *history, ClewCall call) {
    const ClewCalls *calls = &history->calls;
    const ClewCallSite *from = clew_call_site(calls, call);
    gint64 misses = clew_call_code(calls, CLEW_CALLS_MISSES, call);
    add_attribute(self, "rank", clew_int(clew_history_rank_of_call(history, call)), CLEW_UNIT_ID);
    add_attribute(self, "thread", clew_int(clew_call_thread(calls, call)), CLEW_UNIT_ID);
    add_name(self, "call", from->call);
    add_name(self, "site", from->site);
    add_nanoseconds(self, CLEW_FIELD_TIME, clew_call_code(calls, CLEW_CALLS_ENTRY, call));
    add_nanoseconds(self, CLEW_FIELD_DURATION, clew_call_code(calls, CLEW_CALLS_DURATION, call));
    if (misses != CLEW_NIL_CODE)
        add_attribute(self, "failed polls", clew_int(misses), CLEW_UNIT_NONE);
    add_name(self, "routine", from->routine);
    add_name(self, "callpath", from->callpath);
}

/* What such a call has of the message that it started or ended. */
static void list_envelope(ClewInspector *self, const ClewHistory *history, ClewEvent row) {
    for (guint field = CLEW_FIELD_OP; field <= CLEW_FIELD_DATATYPE; field++)
        add_field(self, field, clew_field_name(field), clew_history_get(history, field, row));
}

static char *name_call(const ClewHistory *history, ClewCall call, ClewEvent row) {
    gboolean is_call = call != CLEW_NONE;
    ClewQuark function = is_call ? clew_call_site(&history->calls, call)->call
                                 : clew_history_quark(history, CLEW_FIELD_CALL, row);
    gboolean is_pending =
        is_call ? clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) == CLEW_NIL_CODE
                : (history->flags[row] & CLEW_FLAG_PENDING) != 0;
    return g_strdup_printf("%s%s on rank %u", is_pending ? "Pending " : "",
                           function || is_call ? clew_quark_text(function)
                                               : clew_type_noun(clew_history_type(history, row)),
                           is_call ? clew_history_rank_of_call(history, call)
                                   : clew_history_pid(history, row));
}

static void show_call(ClewInspector *self, ClewCall call, ClewEvent row) {
    const ClewHistory *history = clew_pane_history(self);
    g_autofree char *name = name_call(history, call, row);
    gtk_label_set_text(self->title, name);
    if (row != CLEW_NONE && call == clew_history_call_of(history, row)) {
        list_fields(self, history, row);
    } else {
        list_call(self, history, call);
        if (row != CLEW_NONE)
            list_envelope(self, history, row);
    }
    ClewCallSite from = call != CLEW_NONE ? *clew_call_site(&history->calls, call)
                                          : clew_history_call_site(history, row);
    if (from.location != from.site)
        add_name(self, "location", from.location);
}

static void show_node(ClewInspector *self, const ClewTree *tree, guint32 node) {
    g_autofree char *label = clew_node_label(tree, node);
    gtk_label_set_text(self->title, label);
    list_summary(self, tree, node);
}

static void empty(GtkGrid *grid) {
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(grid)));)
        gtk_grid_remove(grid, child);
}

static void update(ClewPane *pane) {
    ClewInspector *self = CLEW_INSPECTOR(pane);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || !clew_pane_document(self) ||
        !clew_pane_snapshot(self))
        return;
    const ClewTable *table = clew_pane_table(self);
    guint32 node = clew_pane_selection(self).node;
    ClewEvent row = clew_document_get_event(clew_pane_document(self));
    ClewCall call = clew_document_get_call(clew_pane_document(self));
    gboolean is_call = row != CLEW_NONE || call != CLEW_NONE;
    empty(self->attributes);
    empty(self->long_attributes);
    self->n_short = self->n_long = 0;
    if (is_call)
        show_call(self, call, row);
    else if (table)
        show_node(self, table->tree, node);
    else
        gtk_label_set_text(self->title, "Nothing Selected");
    if (table && (!is_call || node != 0))
        list_computed(self, table, node);
    if (table && node != 0) {
        g_autoptr(GString) path = g_string_new(NULL);
        clew_node_append_path(path, table->tree, node);
        add_text(self, "node", path->str);
    }
}

static void clew_inspector_class_init(ClewInspectorClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->update = update;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "inspector.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, title);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, attributes);
    gtk_widget_class_bind_template_child(widget_class, ClewInspector, long_attributes);
    gtk_widget_class_bind_template_callback(widget_class, update);
}

static void clew_inspector_init(ClewInspector *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
