#include "pictures/matrix-view.h"

#include "tree/label.h"
#include "view/matrix.h"
#include "widgets/picture.h"

struct _ClewMatrixView {
    ClewPane parent;
    ClewPicture *picture;
    GtkDropDown *measure;
    GtkLabel *caption;
    ClewEvent picked;  /* by the latest click, while it stays selected; else CLEW_NONE */
    guint32 picked_in; /* the node whose messages were shown then */
};

G_DEFINE_FINAL_TYPE(ClewMatrixView, clew_matrix_view, CLEW_TYPE_PANE)

typedef struct {
    ClewMatrixQuery query; /* with a reference to all that it names */
    ClewTimeRange range;
    ClewEvent selected;
    ClewMatrix *matrix; /* counted when it is first drawn, off the main thread */
} Scene;

static void draw(gconstpointer data, ClewDrawing *drawing) {
    Scene *scene = (Scene *)data;
    if (!scene->matrix)
        scene->matrix = clew_matrix_new(&scene->query);
    clew_matrix_draw(scene->matrix,
                     clew_matrix_cell_of(scene->matrix, scene->query.history, scene->selected),
                     drawing);
}

static char *describe(gconstpointer scene, guint32 cell) {
    return clew_matrix_describe(((const Scene *)scene)->matrix, cell);
}

static void clear(gpointer data) {
    Scene *scene = data;
    g_clear_pointer(&scene->matrix, clew_matrix_free);
    if (scene->query.table)
        clew_table_unref((ClewTable *)scene->query.table);
    if (scene->query.search)
        clew_search_unref((ClewSearch *)scene->query.search);
    clew_history_unref((ClewHistory *)scene->query.history);
}

static void set_caption(ClewMatrixView *self, const ClewMatrixQuery *query) {
    g_autofree char *path =
        query->table ? clew_node_path_label(query->table->tree, query->node) : NULL;
    g_autofree char *caption = g_strconcat(path ? "Messages of " : "All messages", path ? path : "",
                                           query->range ? ", in the selected range" : "", NULL);
    gtk_label_set_text(self->caption, caption);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->caption), caption);
}

/* One event, which is what a click or a search selects, would hide the other cells, the other finds
 * and the rest of a range. */
static guint32 choose_node(ClewMatrixView *self, gboolean is_narrowed) {
    const ClewTable *table = clew_pane_table(self);
    guint32 node = clew_pane_selection(self).node;
    if (!table || !clew_tree_is_leaf(table->tree, node))
        return node;
    if (self->picked != CLEW_NONE && self->picked_in <= node &&
        node < table->tree->end[self->picked_in])
        return self->picked_in;
    return is_narrowed ? 0 : node;
}

/* A ready-made tree has no events to narrow the messages by. */
static void update(ClewPane *pane) {
    static const ClewSceneKind kind = {draw, describe, clear, TRUE};
    ClewMatrixView *self = CLEW_MATRIX_VIEW(pane);
    const ClewTable *table = clew_pane_table(self);
    const ClewTimeRange *range = clew_document_get_range(clew_pane_document(self));
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    Scene *scene = g_atomic_rc_box_new0(Scene);
    scene->selected = clew_document_get_event(clew_pane_document(self));
    if (scene->selected != self->picked)
        self->picked = CLEW_NONE;
    scene->range = range ? *range : scene->range;
    scene->query = (ClewMatrixQuery){clew_history_ref(clew_pane_history(self)),
                                     gtk_drop_down_get_selected(self->measure),
                                     table && !table->tree->stored ? clew_table_ref(table) : NULL,
                                     choose_node(self, range || search),
                                     clew_pane_selection(self).attribute,
                                     range ? &scene->range : NULL,
                                     search ? clew_search_ref(search) : NULL};
    set_caption(self, &scene->query);
    clew_picture_show(self->picture, &kind, scene);
}

static void on_picked(ClewMatrixView *self, guint32 cell) {
    const Scene *scene = clew_picture_get_scene(self->picture);
    self->picked = scene->matrix->heaviest[cell];
    self->picked_in = scene->query.node;
    clew_document_select_event(clew_pane_document(self), self->picked);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "ranged", G_CALLBACK(update));
    clew_pane_answer(pane, "searched", G_CALLBACK(update));
}

static void on_measure_chosen(ClewPane *pane) {
    if (clew_pane_document(pane))
        update(pane);
}

static void save(ClewPane *pane, json_object *view) {
    clew_member_set_int(view, "measure",
                        gtk_drop_down_get_selected(CLEW_MATRIX_VIEW(pane)->measure));
    clew_member_set_zoom(view, "matrix_zoom",
                         clew_picture_get_zoom(CLEW_MATRIX_VIEW(pane)->picture));
}

static void restore(ClewPane *pane, json_object *view) {
    gtk_drop_down_set_selected(CLEW_MATRIX_VIEW(pane)->measure,
                               (guint)clew_member_int(view, "measure", 0, CLEW_N_MEASURES - 1, 0));
    clew_picture_set_zoom(CLEW_MATRIX_VIEW(pane)->picture, clew_member_zoom(view, "matrix_zoom"));
}

static void clew_matrix_view_class_init(ClewMatrixViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->update = update;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "matrix-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewMatrixView, picture);
    gtk_widget_class_bind_template_child(widget_class, ClewMatrixView, measure);
    gtk_widget_class_bind_template_child(widget_class, ClewMatrixView, caption);
    gtk_widget_class_bind_template_callback(widget_class, clew_picture_zoom_out);
    gtk_widget_class_bind_template_callback(widget_class, on_measure_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
}

static void clew_matrix_view_init(ClewMatrixView *self) {
    self->picked = CLEW_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}
