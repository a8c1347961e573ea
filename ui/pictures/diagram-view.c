#include "pictures/diagram-view.h"

#include "view/diagram.h"
#include "widgets/node-menu.h"
#include "widgets/picture.h"

/* The aids of the latest diagram, and what they were made from. */
typedef struct {
    ClewTable *table;   /* or NULL */
    ClewSearch *search; /* or NULL */
    ClewDiagramAids aids;
} Sources;

struct _ClewDiagramView {
    ClewPane parent;
    ClewPicture *picture;
    GtkScrolledWindow *scroller;
    GtkDropDown *colours;
    ClewQuark colouring;
    gboolean is_chosen; /* until then, the latest attribute colours */
    gboolean is_filling;
    ClewWorker *worker;
    Sources sources;
    gboolean is_stale;
    gboolean is_queued; /* a layout that has not yet looked at the selection */
};

G_DEFINE_FINAL_TYPE(ClewDiagramView, clew_diagram_view, CLEW_TYPE_PANE)

static void draw(gconstpointer diagram, ClewDrawing *drawing) {
    clew_diagram_draw(diagram, drawing);
}

static char *describe(gconstpointer diagram, guint32 box) {
    return clew_diagram_describe(diagram, box);
}

static const ClewSceneKind kind = {draw, describe, (GDestroyNotify)clew_diagram_clear, FALSE};

/* The scrolled window has yet to learn the new size. */
static void scroll_to(GtkAdjustment *extent, double whole, double start, double length) {
    enum { BEYOND = 120 };
    gtk_adjustment_set_upper(extent, fmax(whole, gtk_adjustment_get_page_size(extent)));
    if (gtk_adjustment_get_page_size(extent) > 0)
        gtk_adjustment_clamp_page(extent, start - BEYOND / 4.0, start + length + BEYOND);
}

static void scroll_to_selection(ClewDiagramView *self, const ClewDiagram *diagram) {
    for (guint i = 0; i < diagram->boxes->len; i++) {
        const ClewBox *box = clew_diagram_box(diagram, i);
        if (box->node != diagram->selected || box->kind == CLEW_BOX_CHAINS)
            continue;
        scroll_to(gtk_scrolled_window_get_hadjustment(self->scroller), diagram->width, box->place.x,
                  box->place.width);
        scroll_to(gtk_scrolled_window_get_vadjustment(self->scroller), diagram->height,
                  box->place.y, box->place.height);
    }
}

static void clear_sources(Sources *sources) {
    g_clear_pointer(&sources->aids.finds, clew_id_set_unref);
    g_clear_pointer(&sources->aids.places, clew_places_unref);
    g_clear_pointer(&sources->search, clew_search_unref);
    g_clear_pointer(&sources->table, clew_table_unref);
}

typedef struct {
    ClewDiagramView *view;
    Sources earlier;
    Sources sources;
    guint32 selected;
    ClewQuark colouring;
    ClewDiagram *diagram;
} Layout;

static void prepare_layout(gpointer data) {
    Layout *job = data;
    ClewDiagramView *self = job->view;
    self->is_stale = self->is_queued = FALSE;
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    job->earlier = self->sources;
    self->sources = (Sources){0};
    job->sources.table = clew_pane_table(self) ? clew_table_ref(clew_pane_table(self)) : NULL;
    job->sources.search = search ? clew_search_ref(search) : NULL;
    job->selected = clew_pane_selection(self).node;
    job->colouring = self->colouring;
}

static void lay_out(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Layout *job = data;
    Sources *now = &job->sources;
    Sources *earlier = &job->earlier;
    if (!now->table)
        return;
    gboolean has_same_tree = earlier->table && earlier->table->tree == now->table->tree;
    now->aids.places =
        has_same_tree ? g_steal_pointer(&earlier->aids.places) : clew_places_new(now->table->tree);
    if (now->search)
        now->aids.finds = has_same_tree && earlier->search == now->search
                              ? g_steal_pointer(&earlier->aids.finds)
                              : clew_table_search(now->table, now->search);
    job->diagram = g_atomic_rc_box_new0(ClewDiagram);
    clew_diagram_init(job->diagram, now->table, job->selected, job->colouring, now->aids);
}

static void show_layout(gpointer data) {
    Layout *job = data;
    ClewDiagramView *self = job->view;
    self->sources = job->sources;
    job->sources = (Sources){0};
    if (job->diagram) {
        gtk_widget_set_size_request(GTK_WIDGET(self->picture), (int)job->diagram->width,
                                    (int)job->diagram->height);
        scroll_to_selection(self, job->diagram);
    }
    clew_picture_show(self->picture, &kind, g_steal_pointer(&job->diagram));
}

static void free_layout(gpointer data) {
    Layout *job = data;
    if (job->diagram)
        g_atomic_rc_box_release_full(job->diagram, kind.clear);
    clear_sources(&job->sources);
    clear_sources(&job->earlier);
    g_free(job);
}

static void start_layout(ClewDiagramView *self) {
    static const ClewJobKind job = {prepare_layout, lay_out, show_layout, free_layout};
    if (!self->is_stale || self->is_queued || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->is_queued = TRUE;
    clew_worker_add(self->worker, &job, g_memdup2(&(Layout){self}, sizeof(Layout)));
}

/* The columns with classes come first in a table, so item i + 1 is column i. */
static void list_colourings(ClewDiagramView *self) {
    const ClewTable *table = clew_pane_table(self);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint index = 0;
    g_ptr_array_add(names, "Nothing");
    for (guint i = 0; table && i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        if (!column->classes)
            break;
        g_ptr_array_add(names, (gpointer)clew_quark_text(column->name));
        if (!self->is_chosen && (i == 0 || clew_table_column_is_computed(column)))
            self->colouring = column->name;
        if (column->name == self->colouring)
            index = i + 1;
    }
    self->is_filling = TRUE;
    clew_drop_down_fill(self->colours, names, index);
    self->is_filling = FALSE;
}

/* Selecting a computed cell or a point colours the diagram by its attribute. */
static void update(ClewPane *pane) {
    ClewDiagramView *self = CLEW_DIAGRAM_VIEW(pane);
    const ClewTable *table = clew_pane_table(self);
    const ClewTableColumn *column =
        table ? clew_table_find(table, clew_pane_selection(self).attribute) : NULL;
    if (column && column->classes) {
        self->colouring = column->name;
        self->is_chosen = TRUE;
    }
    list_colourings(self);
    self->is_stale = TRUE;
    start_layout(self);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "searched", G_CALLBACK(update));
}

static void on_colours_chosen(ClewDiagramView *self) {
    if (self->is_filling || !clew_pane_table(self))
        return;
    guint index = gtk_drop_down_get_selected(self->colours);
    self->is_chosen = TRUE;
    self->colouring = index ? clew_table_column(clew_pane_table(self), index - 1)->name : 0;
    clew_document_select(clew_pane_document(self), clew_pane_selection(self).node, self->colouring);
}

static void on_picked(ClewDiagramView *self, guint32 box) {
    const ClewDiagram *diagram = clew_picture_get_scene(self->picture);
    clew_document_select(clew_pane_document(self), clew_diagram_box(diagram, box)->node,
                         self->colouring);
}

static void on_menu_wanted(ClewDiagramView *self, guint32 box, double x, double y) {
    on_picked(self, box);
    if (clew_pane_table(self))
        clew_node_menu_pop_up(self, GTK_WIDGET(self->picture), x, y);
}

static void step(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *direction) {
    const ClewTable *table = clew_pane_table(widget);
    if (!table)
        return;
    guint32 node = (g_variant_get_int32(direction) < 0 ? clew_tree_left : clew_tree_right)(
        table->tree, clew_pane_selection(widget).node);
    clew_document_select(clew_pane_document(widget), node, CLEW_DIAGRAM_VIEW(widget)->colouring);
}

static void save(ClewPane *pane, json_object *view) {
    const ClewDiagramView *self = CLEW_DIAGRAM_VIEW(pane);
    if (self->is_chosen)
        clew_member_set_text(view, "coloured_by",
                             self->colouring ? clew_quark_text(self->colouring) : "");
}

static void restore(ClewPane *pane, json_object *view) {
    ClewDiagramView *self = CLEW_DIAGRAM_VIEW(pane);
    const char *name = clew_member_text(view, "coloured_by");
    self->is_chosen = name != NULL;
    self->colouring = name && *name ? clew_quark_find(name) : 0;
    update(pane);
}

static void dispose(GObject *object) {
    g_clear_pointer(&CLEW_DIAGRAM_VIEW(object)->worker, clew_worker_dismiss);
    clear_sources(&CLEW_DIAGRAM_VIEW(object)->sources);
    G_OBJECT_CLASS(clew_diagram_view_parent_class)->dispose(object);
}

static void clew_diagram_view_class_init(ClewDiagramViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->update = update;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_install_action(widget_class, "diagram.step", "i", step);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "diagram-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewDiagramView, picture);
    gtk_widget_class_bind_template_child(widget_class, ClewDiagramView, scroller);
    gtk_widget_class_bind_template_child(widget_class, ClewDiagramView, colours);
    gtk_widget_class_bind_template_callback(widget_class, on_colours_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_menu_wanted);
}

static void clew_diagram_view_init(ClewDiagramView *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_after(self, "map", G_CALLBACK(start_layout), NULL);
}
