#include "pictures/matrix-view.h"

#include "tree/node.h"
#include "view/matrix.h"
#include "widgets/picture.h"

struct _ClewMatrixView {
    ClewPane parent;
    ClewPicture *picture;
    GtkDropDown *measure;
    GtkLabel *caption;
};

G_DEFINE_FINAL_TYPE(ClewMatrixView, clew_matrix_view, CLEW_TYPE_PANE)

typedef struct {
    ClewHistory *history;
    ClewTree *tree;
    guint32 node;
    ClewMeasure measure;
    ClewMatrix *matrix; /* counted when it is first drawn, off the main thread */
} Scene;

static void draw(gconstpointer data, ClewDrawing *drawing) {
    Scene *scene = (Scene *)data;
    if (!scene->matrix)
        scene->matrix = clew_matrix_new(scene->history, scene->tree, scene->node, scene->measure);
    clew_matrix_draw(scene->matrix, drawing);
}

static char *describe(gconstpointer scene, guint32 cell) {
    return clew_matrix_describe(((const Scene *)scene)->matrix, cell);
}

static void clear(gpointer data) {
    Scene *scene = data;
    g_clear_pointer(&scene->matrix, clew_matrix_free);
    g_clear_pointer(&scene->tree, clew_tree_unref);
    clew_history_unref(scene->history);
}

static void update(ClewPane *pane) {
    static const ClewSceneKind kind = {draw, describe, clear, TRUE};
    ClewMatrixView *self = CLEW_MATRIX_VIEW(pane);
    const ClewTable *table = clew_pane_table(self);
    Scene *scene = g_atomic_rc_box_new0(Scene);
    *scene = (Scene){clew_history_ref(clew_pane_history(self)),
                     table ? clew_tree_ref(table->tree) : NULL, clew_pane_selection(self).node,
                     gtk_drop_down_get_selected(self->measure)};
    g_autoptr(GString) caption = g_string_new(table ? "Messages of " : "All messages");
    if (table)
        clew_node_append_path(caption, table->tree, scene->node);
    gtk_label_set_text(self->caption, caption->str);
    clew_picture_show(self->picture, &kind, scene);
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
}

static void clew_matrix_view_init(ClewMatrixView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
