#include "pictures/plot-view.h"

#include "plot/draw.h"
#include "plot/wording.h"
#include "sheet/extreme.h"
#include "tree/label.h"
#include "view/drill.h"
#include "view/plot-marks.h"
#include "widgets/node-menu.h"

enum { LARGEST_SEARCHED_NODE = 250000 };

/* What a search finds in a figure. Scenes share it, and the first to be drawn works it out. */
typedef struct {
    ClewSearch *search;
    guint64 *marks;
} Finds;

struct _ClewPlotView {
    ClewPane parent;
    ClewPicture *picture;
    ClewFigure *figure;
    Finds *finds; /* or NULL */
    char *key;
};

G_DEFINE_FINAL_TYPE(ClewPlotView, clew_plot_view, CLEW_TYPE_PANE)

typedef struct {
    ClewFigure *figure;
    ClewSheet *sheet;
    guint32 selected;
    ClewAlarms alarms;
    Finds *finds;
} Scene;

static void clear_finds(gpointer finds) {
    clew_search_unref(((Finds *)finds)->search);
    g_free(((Finds *)finds)->marks);
}

static void unref_finds(Finds *finds) {
    g_atomic_rc_box_release_full(finds, clear_finds);
}

static void draw_scene(gconstpointer data, ClewDrawing *drawing) {
    const Scene *scene = data;
    Finds *finds = scene->finds;
    if (finds && g_once_init_enter(&finds->marks))
        g_once_init_leave(&finds->marks, clew_figure_search(scene->figure, finds->search));
    clew_figure_draw_with(
        scene->figure,
        &(ClewPlotOverlay){scene->selected, scene->alarms.marks, finds ? finds->marks : NULL},
        drawing);
}

/* The node that a point's largest or smallest value came from, or CLEW_NONE. */
static guint32 find_source(const Scene *scene, guint32 index) {
    const ClewPlot *plot = scene->figure->plot;
    const ClewTree *tree = plot->nodes.tree;
    guint32 point = clew_figure_mark(scene->figure, index).point;
    guint32 node = point == CLEW_NONE ? CLEW_NONE : clew_plot_point(plot, point)->node;
    if (node == CLEW_NONE || tree->end[node] - node > LARGEST_SEARCHED_NODE)
        return CLEW_NONE;
    ClewValue source = clew_sheet_find_extreme(scene->sheet, clew_node(tree, node),
                                               plot->statement->expr->name.text);
    return source.kind == CLEW_NODE && source.tree == tree ? source.id : CLEW_NONE;
}

static char *describe_mark(gconstpointer data, guint32 index) {
    const Scene *scene = data;
    g_autofree char *mark = clew_figure_describe_mark(scene->figure, index);
    GString *text = g_string_new(mark);
    guint32 source = find_source(scene, index);
    if (source != CLEW_NONE) {
        g_autofree char *name = clew_node_path_label(scene->figure->plot->nodes.tree, source);
        g_string_append_printf(text, "\nfrom %s", name);
    }
    const char *note = g_hash_table_lookup(scene->alarms.notes, GUINT_TO_POINTER(index));
    if (note)
        g_string_append_printf(text, "\nException: %s", note);
    return g_string_free(text, FALSE);
}

static void clear_scene(gpointer data) {
    Scene *scene = data;
    g_clear_pointer(&scene->finds, unref_finds);
    clew_alarms_clear(&scene->alarms);
    clew_figure_unref(scene->figure);
    clew_sheet_unref(scene->sheet);
}

static const ClewTable *own_table(ClewPlotView *self) {
    return clew_snapshot_table_of(clew_pane_snapshot(self), self->figure->plot->nodes.tree);
}

static void redraw(ClewPane *pane) {
    static const ClewSceneKind kind = {draw_scene, describe_mark, clear_scene, TRUE};
    ClewPlotView *self = CLEW_PLOT_VIEW(pane);
    const ClewTable *table = own_table(self);
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    if (self->finds && self->finds->search != search)
        g_clear_pointer(&self->finds, unref_finds);
    if (search && !self->finds)
        self->finds = g_atomic_rc_box_dup(sizeof(Finds), &(Finds){clew_search_ref(search)});
    Scene *scene = g_atomic_rc_box_new0(Scene);
    *scene = (Scene){
        clew_figure_ref(self->figure), clew_sheet_ref(clew_pane_snapshot(self)->state->sheet),
        table && table == clew_pane_table(self) ? clew_pane_selection(self).node : CLEW_NONE,
        .finds = self->finds ? g_atomic_rc_box_acquire(self->finds) : NULL};
    clew_document_find_alarms(clew_pane_document(self), self->figure, &scene->alarms);
    clew_picture_show(self->picture, &kind, scene);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "searched", G_CALLBACK(redraw));
}

void clew_plot_view_set_figure(ClewPlotView *self, const ClewFigure *figure) {
    g_autoptr(ClewFigure) old = self->figure;
    g_autofree char *heading = clew_plot_heading(figure->plot);
    self->figure = clew_figure_ref(figure);
    if (old != figure)
        g_clear_pointer(&self->finds, unref_finds);
    if (old && old->style != figure->style)
        clew_picture_zoom_out(self->picture);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->picture), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   heading, -1);
    redraw(CLEW_PANE(self));
}

const ClewFigure *clew_plot_view_get_figure(ClewPlotView *self) {
    return self->figure;
}

const char *clew_plot_view_get_key(ClewPlotView *self) {
    return self->key;
}

ClewPicture *clew_plot_view_get_picture(ClewPlotView *self) {
    return self->picture;
}

/* Returns the mark's node, or CLEW_NONE for a histogram's bar or a plot that has been replaced. */
static guint32 select_mark(ClewPlotView *self, guint32 index) {
    const ClewFigure *figure = ((const Scene *)clew_picture_get_scene(self->picture))->figure;
    guint32 point = clew_figure_mark(figure, index).point;
    g_signal_emit_by_name(self, "touched");
    if (figure != self->figure || point == CLEW_NONE)
        return CLEW_NONE;
    const ClewPlot *plot = figure->plot;
    guint32 node = clew_plot_point(plot, point)->node;
    clew_document_show_match(clew_pane_document(self), clew_tree_name(plot->nodes.tree, 0));
    clew_document_select(clew_pane_document(self), node, plot->statement->expr->name.text);
    return node;
}

static void select_source(ClewPlotView *self, guint32 index) {
    const ClewPlot *plot = self->figure->plot;
    guint32 source = find_source(clew_picture_get_scene(self->picture), index);
    if (source == CLEW_NONE)
        return;
    g_autofree char *name = clew_node_path_label(plot->nodes.tree, source);
    g_autofree char *text =
        g_strdup_printf("%s comes from %s", clew_word_text(plot->statement->expr->name), name);
    clew_document_select(clew_pane_document(self), source, 0);
    clew_document_tell(clew_pane_document(self), text);
}

static void on_picked(ClewPlotView *self, guint32 index) {
    guint32 node = select_mark(self, index);
    if (node == CLEW_NONE)
        return;
    select_source(self, index);
    g_autofree char *drill = clew_drill_down(own_table(self), self->figure->plot, node);
    if (drill)
        g_signal_emit_by_name(self, "drilled", drill);
}

static void on_menu_wanted(ClewPlotView *self, guint32 index, double x, double y) {
    if (select_mark(self, index) != CLEW_NONE)
        clew_node_menu_pop_up(self, GTK_WIDGET(self->picture), x, y);
}

ClewPlotView *clew_plot_view_new(ClewDocument *document, const char *key) {
    ClewPlotView *self = g_object_new(CLEW_TYPE_PLOT_VIEW, NULL);
    self->key = g_strdup(key);
    clew_pane_attach_all(GTK_WIDGET(self), document);
    return self;
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_PLOT_VIEW(object)->figure, clew_figure_unref);
    g_clear_pointer(&CLEW_PLOT_VIEW(object)->finds, unref_finds);
    g_free(CLEW_PLOT_VIEW(object)->key);
    G_OBJECT_CLASS(clew_plot_view_parent_class)->finalize(object);
}

static void clew_plot_view_class_init(ClewPlotViewClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->selected = redraw;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "plot");
    g_signal_new("touched", CLEW_TYPE_PLOT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("drilled", CLEW_TYPE_PLOT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void clew_plot_view_init(ClewPlotView *self) {
    self->picture = g_object_new(CLEW_TYPE_PICTURE, NULL);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->picture));
    g_signal_connect_swapped(self->picture, "picked", G_CALLBACK(on_picked), self);
    g_signal_connect_swapped(self->picture, "menu-wanted", G_CALLBACK(on_menu_wanted), self);
}
