#include "canvas.h"

#include "dialogs.h"
#include "node-menu.h"
#include "picture.h"
#include "plot/draw.h"
#include "tree/node.h"
#include "view/phrases.h"

struct _ClewCanvas {
    ClewPane parent;
    GtkStack *stack;
    GtkDropDown *plots;
    GtkMenuButton *style_button;
    GMenu *styles;
    ClewPicture *picture;

    GSimpleActionGroup *actions;
    ClewSnapshot *snapshot;
    const ClewFigure *figure; /* one of the snapshot's */
    char *key;                /* its phrase, which outlasts restyling and recomputing */
    GPtrArray *trail;         /* the keys of the plots that were drilled down from */
    gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(ClewCanvas, clew_canvas, CLEW_TYPE_PANE)

typedef struct {
    ClewFigure *figure;
    guint32 selected;
} Scene;

static void draw_scene(gconstpointer data, ClewDrawing *drawing) {
    const Scene *scene = data;
    clew_figure_draw(scene->figure, scene->selected, drawing);
}

static char *describe_mark(gconstpointer scene, guint32 index) {
    return clew_figure_describe_mark(((const Scene *)scene)->figure, index);
}

static void clear_scene(gpointer scene) {
    clew_figure_unref(((Scene *)scene)->figure);
}

static void redraw(ClewPane *pane) {
    static const ClewSceneKind kind = {draw_scene, describe_mark, clear_scene, TRUE};
    ClewCanvas *self = CLEW_CANVAS(pane);
    const ClewTable *table = clew_pane_table(self);
    Scene *scene = self->figure ? g_atomic_rc_box_new0(Scene) : NULL;
    if (scene) {
        gboolean shares_tree = table && table->tree == self->figure->plot->nodes.tree;
        *scene = (Scene){clew_figure_ref(self->figure),
                         shares_tree ? clew_pane_selection(self).node : CLEW_NONE};
    }
    clew_picture_show(self->picture, &kind, scene);
}

static GSimpleAction *find_action(ClewCanvas *self, const char *name) {
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name));
}

static void list_plots(ClewCanvas *self, guint index) {
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < self->snapshot->figures->len; i++)
        g_ptr_array_add(titles, clew_plot_heading(
                                    ((const ClewFigure *)self->snapshot->figures->pdata[i])->plot));
    self->is_filling = TRUE;
    clew_drop_down_fill(self->plots, titles, index);
    self->is_filling = FALSE;
}

static void show_plot(ClewCanvas *self, guint index) {
    const GPtrArray *figures = self->snapshot->figures;
    self->figure = index < figures->len ? figures->pdata[index] : NULL;
    char *key = self->figure ? clew_phrase_plot(self->figure->plot) : NULL;
    const Scene *old = clew_picture_get_scene(self->picture);
    if (g_strcmp0(key, self->key) != 0 ||
        (old && self->figure && old->figure->style != self->figure->style))
        clew_picture_set_zoom(self->picture, CLEW_ZOOMED_OUT);
    g_free(self->key);
    self->key = key;

    ClewPlotStyle style = self->figure ? self->figure->style : CLEW_PLOT_SCATTER;
    g_simple_action_set_state(find_action(self, "style"),
                              g_variant_new_string(clew_plot_style_name(style)));
    g_simple_action_set_enabled(find_action(self, "back"), self->trail->len > 0);
    gtk_menu_button_set_label(self->style_button, clew_plot_style_title(style));
    gtk_widget_set_sensitive(GTK_WIDGET(self->style_button), self->figure != NULL);
    gtk_stack_set_visible_child_name(self->stack, self->figure ? "plot" : "empty");
    list_plots(self, index);
    redraw(CLEW_PANE(self));
}

/* Falls back on the plot shown last. */
static void show_key(ClewCanvas *self, const char *wanted) {
    const GPtrArray *figures = self->snapshot->figures;
    guint index = figures->len - 1;
    for (guint i = 0; wanted && i < figures->len; i++) {
        g_autofree char *key = clew_phrase_plot(((const ClewFigure *)figures->pdata[i])->plot);
        index = g_str_equal(key, wanted) ? i : index;
    }
    show_plot(self, index);
}

static const ClewStatement *latest_show(const ClewSnapshot *snapshot) {
    if (!snapshot || snapshot->figures->len == 0)
        return NULL;
    return ((ClewFigure *)snapshot->figures->pdata[snapshot->figures->len - 1])->plot->statement;
}

static void changed(ClewPane *pane) {
    ClewCanvas *self = CLEW_CANVAS(pane);
    g_autoptr(ClewSnapshot) old = self->snapshot;
    self->snapshot = clew_snapshot_ref(clew_document_get_snapshot(clew_pane_document(self)));
    show_key(self, latest_show(old) == latest_show(self->snapshot) ? self->key : NULL);
}

static void on_plot_chosen(ClewCanvas *self) {
    if (!self->is_filling && self->snapshot)
        show_plot(self, gtk_drop_down_get_selected(self->plots));
}

/* Returns the mark's node, or CLEW_NONE for a histogram's bar or a plot that has been replaced. */
static guint32 select_mark(ClewCanvas *self, guint32 index) {
    const ClewFigure *figure = ((const Scene *)clew_picture_get_scene(self->picture))->figure;
    guint32 point = clew_figure_mark(figure, index).point;
    if (figure != self->figure || point == CLEW_NONE)
        return CLEW_NONE;
    const ClewPlot *plot = figure->plot;
    guint32 node = clew_plot_point(plot, point)->node;
    clew_document_show_match(clew_pane_document(self), clew_tree_name(plot->nodes.tree, 0));
    clew_document_select(clew_pane_document(self), node, plot->statement->expr->name.text);
    return node;
}

static void on_picked(ClewCanvas *self, guint32 index) {
    guint32 node = select_mark(self, index);
    if (node == CLEW_NONE)
        return;
    g_autofree char *drill =
        clew_phrase_drill_down(self->snapshot->state->sheet, self->figure->plot, node);
    if (drill) {
        g_ptr_array_add(self->trail, g_strdup(self->key));
        clew_document_run(clew_pane_document(self), drill, NULL, NULL);
    }
}

static void on_menu_wanted(ClewCanvas *self, guint32 index, double x, double y) {
    if (select_mark(self, index) != CLEW_NONE)
        clew_node_menu_pop_up(self, GTK_WIDGET(self->picture), x, y);
}

static void go_back(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                    gpointer data) {
    ClewCanvas *self = data;
    g_autofree char *key = g_ptr_array_steal_index(self->trail, self->trail->len - 1);
    show_key(self, key);
}

static void restyle(GSimpleAction *action G_GNUC_UNUSED, GVariant *style, gpointer data) {
    ClewCanvas *self = data;
    g_autofree char *show = g_strconcat(self->key, " as ", g_variant_get_string(style, NULL), NULL);
    clew_document_run(clew_pane_document(self), show, NULL, NULL);
}

static void fit(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                gpointer self) {
    clew_picture_set_zoom(CLEW_CANVAS(self)->picture, CLEW_ZOOMED_OUT);
}

static gboolean emit_detach(gpointer self) {
    if (gtk_widget_get_root(self))
        g_signal_emit_by_name(self, "detach");
    return G_SOURCE_REMOVE;
}

/* The button must not change windows while its click is still being delivered. */
static void detach(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                   gpointer self) {
    g_idle_add_full(G_PRIORITY_DEFAULT, emit_detach, g_object_ref(self), g_object_unref);
}

static void export_to(gpointer data, const char *path) {
    ClewCanvas *self = data;
    if (self->figure)
        clew_document_export(clew_pane_document(self), self->figure, path);
}

static void export(GSimpleAction *action G_GNUC_UNUSED, GVariant *ending, gpointer data) {
    ClewCanvas *self = data;
    g_autofree char *name = g_strconcat(clew_word_text(self->figure->plot->statement->expr->name),
                                        ".", g_variant_get_string(ending, NULL), NULL);
    clew_choose_file(data, GTK_FILE_CHOOSER_ACTION_SAVE, "Export Plot", name, export_to);
}

const ClewFigure *clew_canvas_get_figure(ClewCanvas *self) {
    return self->figure;
}

static void save(ClewPane *pane, json_object *view) {
    clew_view_set_text(view, "plot", CLEW_CANVAS(pane)->key);
}

static void restore(ClewPane *pane, json_object *view) {
    show_key(CLEW_CANVAS(pane), clew_view_get_text(view, "plot"));
}

/* In GTK 4.8, buttons lose sight of their actions when they move to another window. */
static void root(GtkWidget *widget) {
    GTK_WIDGET_CLASS(clew_canvas_parent_class)->root(widget);
    gtk_widget_insert_action_group(widget, "canvas", NULL);
    gtk_widget_insert_action_group(widget, "canvas", G_ACTION_GROUP(CLEW_CANVAS(widget)->actions));
}

static void finalize(GObject *object) {
    ClewCanvas *self = CLEW_CANVAS(object);
    g_clear_pointer(&self->snapshot, clew_snapshot_unref);
    g_object_unref(self->actions);
    g_ptr_array_unref(self->trail);
    g_free(self->key);
    G_OBJECT_CLASS(clew_canvas_parent_class)->finalize(object);
}

static void clew_canvas_class_init(ClewCanvasClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->root = root;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = redraw;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "canvas.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, stack);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, plots);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, style_button);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, styles);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, picture);
    gtk_widget_class_bind_template_callback(widget_class, on_plot_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_menu_wanted);
    g_signal_new("detach", CLEW_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
}

static void clew_canvas_init(ClewCanvas *self) {
    static const GActionEntry entries[] = {
        {"style", restyle, "s", "'scatter'"},
        {"export", export, "s"},
        {"back", go_back},
        {"fit", fit},
        {"detach", detach},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->trail = g_ptr_array_new_with_free_func(g_free);
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "canvas", G_ACTION_GROUP(self->actions));
    gtk_popover_set_has_arrow(gtk_menu_button_get_popover(self->style_button), FALSE);
    for (ClewPlotStyle style = 0; style < CLEW_N_PLOT_STYLES; style++)
        clew_menu_add(self->styles, clew_plot_style_title(style), "canvas.style",
                      clew_plot_style_name(style));
}
