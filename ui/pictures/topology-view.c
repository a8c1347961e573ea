#include "pictures/topology-view.h"

#include "pictures/measurer.h"
#include "plot/machine-map.h"
#include "topology/summary.h"
#include "view/saved.h"
#include "widgets/dialogs.h"
#include "widgets/picture.h"

#include <string.h>

enum { FRAME_MILLISECONDS = 20 };

/* One annealing, shared with its thread. */
typedef struct {
    ClewHistory *history; /* or NULL */
    char *path;           /* wins over the history */
    ClewMetric metric;
    guint32 seed;
    GCancellable *cancellable;
    GAsyncQueue *moments; /* ClewLayout; the window shows them at a pace that the eye can follow */
    ClewSlowness *slowness; /* set before the first moment */
} Annealing;

typedef struct {
    ClewMachineMap map;
    Annealing *annealing; /* owns the slowness */
} Scene;

struct _ClewTopologyView {
    ClewPane parent;
    GtkDropDown *metric;
    GtkLabel *findings;
    GtkWidget *keep;
    GtkStack *stack;
    AdwStatusPage *problem;
    ClewPicture *picture;
    char *path;
    guint32 seed;
    Annealing *annealing;
    ClewLayout *layout;
    guint timer;
};

G_DEFINE_FINAL_TYPE(ClewTopologyView, clew_topology_view, CLEW_TYPE_PANE)

static void clear_annealing(gpointer data) {
    Annealing *annealing = data;
    g_clear_pointer(&annealing->history, clew_history_unref);
    g_clear_pointer(&annealing->slowness, clew_slowness_free);
    g_free(annealing->path);
    g_object_unref(annealing->cancellable);
    g_async_queue_unref(annealing->moments);
}

static void unref_annealing(gpointer annealing) {
    g_atomic_rc_box_release_full(annealing, clear_annealing);
}

static void queue_moment(const ClewLayout *layout, gpointer annealing) {
    g_async_queue_push(((Annealing *)annealing)->moments, clew_layout_ref(layout));
}

static void anneal(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                   GCancellable *cancellable) {
    Annealing *annealing = data;
    ClewProgress progress = {.cancellable = cancellable};
    GError *error = NULL;
    g_autoptr(ClewTopology) topology =
        annealing->path ? clew_topology_open(annealing->path, annealing->metric, &progress, &error)
                        : clew_topology_of_history(annealing->history, annealing->metric, &error);
    if (topology)
        annealing->slowness = clew_slowness_find(topology);
    g_autoptr(ClewLayout) layout =
        topology
            ? clew_layout_run(topology, annealing->seed, queue_moment, annealing, &progress, &error)
            : NULL;
    if (!layout) {
        g_task_return_error(task, error);
        return;
    }
    queue_moment(layout, annealing);
    g_task_return_boolean(task, TRUE);
}

static void draw_scene(gconstpointer scene, ClewDrawing *drawing) {
    clew_machine_map_draw(&((const Scene *)scene)->map, drawing);
}

static char *describe_rank(gconstpointer scene, guint32 rank) {
    return clew_machine_map_describe(&((const Scene *)scene)->map, rank);
}

static void clear_scene(gpointer data) {
    Scene *scene = data;
    clew_layout_unref((ClewLayout *)scene->map.layout);
    if (scene->map.tree)
        clew_tree_unref((ClewTree *)scene->map.tree);
    unref_annealing(scene->annealing);
}

static const ClewSceneKind map_kind = {draw_scene, describe_rank, clear_scene, TRUE};

static void show_map(ClewPane *pane) {
    ClewTopologyView *self = CLEW_TOPOLOGY_VIEW(pane);
    if (!self->layout)
        return;
    const ClewTable *table = clew_pane_table(self);
    Scene *scene = g_atomic_rc_box_new0(Scene);
    scene->annealing = g_atomic_rc_box_acquire(self->annealing);
    scene->map = (ClewMachineMap){clew_layout_ref(self->layout), self->annealing->slowness};
    if (table && self->layout->is_final &&
        table->tree->history->n_procs == self->layout->topology->n) {
        guint32 node = clew_pane_selection(self).node;
        scene->map.tree = clew_tree_ref(table->tree);
        scene->map.node = node < table->tree->n_nodes ? node : 0;
    }
    clew_picture_show(self->picture, &map_kind, scene);
}

/* Where the bundle lacks a measurement and the one shown fits it, or else NULL. */
static char *place_in_bundle(ClewTopologyView *self) {
    ClewDocument *document = clew_pane_document(self);
    const ClewTopology *topology = self->layout ? self->layout->topology : NULL;
    if (!document || !self->path || !topology || !g_str_equal(topology->origin, "measurement") ||
        topology->n != clew_pane_history(self)->n_procs ||
        !clew_saved_can_write(clew_document_get_path(document)))
        return NULL;
    g_autofree char *place =
        g_build_filename(clew_document_get_path(document), CLEW_ATTACHED_TOPOLOGY, NULL);
    return g_file_test(place, G_FILE_TEST_EXISTS) ? NULL : g_steal_pointer(&place);
}

static void on_kept(GObject *file, GAsyncResult *result, gpointer data) {
    g_autoptr(ClewDocument) document = data;
    g_autoptr(GError) error = NULL;
    gboolean is_kept = g_file_copy_finish(G_FILE(file), result, &error);
    clew_document_tell(document, is_kept ? "Kept the measurement in the bundle" : error->message);
}

static void on_keep(ClewTopologyView *self) {
    g_autofree char *place = place_in_bundle(self);
    gtk_widget_hide(self->keep);
    if (!place)
        return;
    g_autoptr(GFile) from = g_file_new_for_path(self->path);
    g_autoptr(GFile) to = g_file_new_for_path(place);
    g_file_copy_async(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, G_PRIORITY_DEFAULT, NULL, NULL,
                      NULL, on_kept, g_object_ref(clew_pane_document(self)));
}

static void show_findings(ClewTopologyView *self) {
    const ClewTopology *topology = self->layout->topology;
    g_autoptr(GString) text = g_string_new(NULL);
    clew_slowness_append(text, self->annealing->slowness, topology);
    g_autofree char *file = self->path ? g_filename_display_name(self->path) : NULL;
    g_autofree char *place = place_in_bundle(self);
    gtk_widget_set_visible(self->keep, place != NULL);
    g_string_append_printf(text, "%u ranks, from a %s%s%s.\n", topology->n, topology->origin,
                           file ? " in " : "", file ? file : "");
    clew_topology_append_caveats(text, topology);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->findings), g_strchomp(text->str));
    gtk_label_set_text(self->findings, g_strdelimit(text->str, "\n", ' '));
}

static gboolean show_next_moment(gpointer data) {
    ClewTopologyView *self = data;
    ClewLayout *layout = g_async_queue_try_pop(self->annealing->moments);
    if (!layout)
        return G_SOURCE_CONTINUE;
    gboolean is_first = !self->layout;
    g_clear_pointer(&self->layout, clew_layout_unref);
    self->layout = layout;
    if (is_first)
        show_findings(self);
    show_map(CLEW_PANE(self));
    self->timer = layout->is_final ? 0 : self->timer;
    return !layout->is_final;
}

static void stop(ClewTopologyView *self) {
    if (self->annealing)
        g_cancellable_cancel(self->annealing->cancellable);
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_pointer(&self->annealing, unref_annealing);
    g_clear_pointer(&self->layout, clew_layout_unref);
}

/* The error of a trace without samples speaks of the command line, where this page has a button. */
static char *word_problem(ClewTopologyView *self, const GError *error) {
    if (self->path || !strstr(error->message, "'clew topology measure'"))
        return g_utf8_make_valid(error->message, -1);
    return g_strdup_printf("A map of a run comes from %s messages that found their receiver "
                           "waiting, and this run has none.",
                           self->annealing->metric == CLEW_BY_LATENCY ? "short" : "long");
}

/* A view that stops or goes away cancels first, so any other outcome finds it alive. */
static void on_annealed(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data) {
    g_autoptr(GError) error = NULL;
    if (g_task_propagate_boolean(G_TASK(result), &error) ||
        g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    ClewTopologyView *self = data;
    g_autofree char *valid = word_problem(self, error);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    g_clear_handle_id(&self->timer, g_source_remove);
    adw_status_page_set_description(self->problem, markup);
    gtk_stack_set_visible_child_name(self->stack, "problem");
}

static void start(ClewTopologyView *self) {
    ClewDocument *document = clew_pane_document(self);
    const ClewSnapshot *snapshot = document ? clew_document_get_snapshot(document) : NULL;
    stop(self);
    if (!snapshot && !self->path)
        return;
    self->annealing = g_atomic_rc_box_new0(Annealing);
    *self->annealing = (Annealing){snapshot ? clew_history_ref(snapshot->state->history) : NULL,
                                   g_strdup(self->path),
                                   (ClewMetric)gtk_drop_down_get_selected(self->metric),
                                   self->seed,
                                   g_cancellable_new(),
                                   g_async_queue_new_full((GDestroyNotify)clew_layout_unref)};
    g_autoptr(GTask) task = g_task_new(NULL, self->annealing->cancellable, on_annealed, self);
    g_task_set_task_data(task, g_atomic_rc_box_acquire(self->annealing), unref_annealing);
    g_task_run_in_thread(task, anneal);
    gtk_label_set_text(self->findings, "");
    gtk_widget_hide(self->keep);
    gtk_stack_set_visible_child_name(self->stack, "map");
    self->timer = g_timeout_add(FRAME_MILLISECONDS, show_next_moment, self);
}

/* Nothing is worked out for a view that nobody looks at. */
static void start_when_seen(ClewTopologyView *self) {
    if (!self->annealing && gtk_widget_get_mapped(GTK_WIDGET(self)))
        start(self);
}

static void changed(ClewPane *pane) {
    start_when_seen(CLEW_TOPOLOGY_VIEW(pane));
    show_map(pane);
}

static void on_again(ClewTopologyView *self) {
    self->seed++;
    start(self);
}

void clew_topology_view_open(ClewTopologyView *self, const char *path) {
    g_free(self->path);
    self->path = g_strdup(path);
    start(self);
}

static void on_measure(ClewTopologyView *self) {
    guint n_ranks = clew_pane_document(self) ? clew_pane_history(self)->n_procs : 0;
    g_signal_connect_object(clew_measurer_present(GTK_WIDGET(self), n_ranks), "measured",
                            G_CALLBACK(clew_topology_view_open), self, G_CONNECT_SWAPPED);
}

static void on_open(ClewTopologyView *self) {
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, "Open a Measurement or Matrix",
                     NULL, (ClewChosenFunc)clew_topology_view_open);
}

void clew_topology_view_present(GtkWidget *parent, const char *path) {
    ClewTopologyView *view = g_object_new(CLEW_TYPE_TOPOLOGY_VIEW, NULL);
    g_autofree char *name = g_filename_display_basename(path);
    gtk_window_present(
        g_object_new(GTK_TYPE_WINDOW, "title", name, "name", "topology", "application",
                     g_application_get_default(), "titlebar", adw_header_bar_new(), "transient-for",
                     gtk_widget_get_root(parent), "destroy-with-parent", TRUE, "default-width", 960,
                     "default-height", 620, "child", view, NULL));
    clew_topology_view_open(view, path);
}

static void dispose(GObject *object) {
    ClewTopologyView *self = CLEW_TOPOLOGY_VIEW(object);
    stop(self);
    g_clear_pointer(&self->path, g_free);
    G_OBJECT_CLASS(clew_topology_view_parent_class)->dispose(object);
}

static void clew_topology_view_class_init(ClewTopologyViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = show_map;
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "topology-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, metric);
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, findings);
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, keep);
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, stack);
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, problem);
    gtk_widget_class_bind_template_child(widget_class, ClewTopologyView, picture);
    gtk_widget_class_bind_template_callback(widget_class, start);
    gtk_widget_class_bind_template_callback(widget_class, on_again);
    gtk_widget_class_bind_template_callback(widget_class, on_keep);
    gtk_widget_class_bind_template_callback(widget_class, on_measure);
    gtk_widget_class_bind_template_callback(widget_class, on_open);
}

static void clew_topology_view_init(ClewTopologyView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "map", G_CALLBACK(start_when_seen), NULL);
}
