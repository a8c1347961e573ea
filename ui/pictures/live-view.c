#include "pictures/live-view.h"

#include "document/worker.h"
#include "pictures/timeline-scene.h"
#include "timeline/framing.h"
#include "view/glimpse.h"
#include "widgets/toolkit.h"

/* Looking takes at most a fifth of the time, since the run may share the machine. */
enum { LEAST_PAUSE_MILLISECONDS = 500, MOST_PAUSE_MILLISECONDS = 10000, PAUSE_FACTOR = 4 };

/* It goes back and forth between the view and its worker. */
typedef struct {
    ClewLiveView *view;
    ClewFollower *follower;
    ClewGlimpse *glimpse;
    gint64 cost; /* microseconds */
} Look;

struct _ClewLiveView {
    AdwBin parent;
    GtkLabel *summary;
    GtkLabel *places;
    GtkLabel *findings;
    ClewPicture *picture;
    char *bundle;
    ClewWorker *worker;
    ClewFollower *follower; /* NULL while a look has it */
    guint timer;
    ClewZoom zoom; /* that it has chosen itself */
};

G_DEFINE_FINAL_TYPE(ClewLiveView, clew_live_view, ADW_TYPE_BIN)

static void start_look(gpointer self);

static void take_glimpse(gpointer data, const ClewProgress *progress) {
    Look *look = data;
    gint64 start = g_get_monotonic_time();
    look->glimpse = clew_glimpse_take(look->follower, progress, NULL);
    look->cost = g_get_monotonic_time() - start;
}

static void set_text(GtkLabel *label, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    if (!g_str_equal(valid, gtk_label_get_text(label)))
        gtk_label_set_text(label, valid);
    gtk_widget_set_visible(GTK_WIDGET(label), text != NULL);
}

/* A zoom that the user has chosen stays. */
static void show_glimpse(ClewLiveView *self, const ClewGlimpse *glimpse) {
    ClewClock clock = clew_clock_make(glimpse->state->history, TRUE);
    ClewTimeline timeline = clew_timeline_plain(glimpse->state, &clock);
    ClewRange shown = clew_picture_get_zoom(self->picture).x;
    set_text(self->summary, glimpse->summary);
    set_text(self->places, glimpse->places);
    set_text(self->findings, glimpse->findings);
    clew_picture_show(self->picture, &clew_timeline_scene, clew_timeline_new(&timeline));
    if (shown.size == 1 || (shown.start == self->zoom.x.start && shown.size == self->zoom.x.size)) {
        clew_picture_set_zoom(self->picture, clew_timeline_first_zoom(&clock));
        self->zoom = clew_picture_get_zoom(self->picture);
    }
}

static void finish_look(gpointer data) {
    Look *look = data;
    ClewLiveView *self = look->view;
    gint64 pause = PAUSE_FACTOR * look->cost / G_TIME_SPAN_MILLISECOND;
    self->follower = g_steal_pointer(&look->follower);
    self->timer = g_timeout_add_once(
        (guint)CLAMP(pause, LEAST_PAUSE_MILLISECONDS, MOST_PAUSE_MILLISECONDS), start_look, self);
    if (!look->glimpse)
        return;
    show_glimpse(self, look->glimpse);
    if (!look->glimpse->is_running)
        g_signal_emit_by_name(self, "ended");
}

static void free_look(gpointer data) {
    Look *look = data;
    g_clear_pointer(&look->glimpse, clew_glimpse_free);
    g_clear_pointer(&look->follower, clew_follower_free);
    g_free(look);
}

static void start_look(gpointer data) {
    static const ClewJobKind kind = {NULL, take_glimpse, finish_look, free_look};
    ClewLiveView *self = data;
    self->timer = 0;
    clew_worker_add(self->worker, &kind,
                    g_memdup2(&(Look){self, g_steal_pointer(&self->follower)}, sizeof(Look)));
}

void clew_live_view_follow(ClewLiveView *self, const char *bundle) {
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->follower, clew_follower_free);
    g_clear_pointer(&self->bundle, g_free);
    if (!bundle)
        return;
    self->bundle = g_strdup(bundle);
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->follower = clew_follower_new(bundle, CLEW_GLIMPSE_BYTES);
    set_text(self->summary, "Waiting for the ranks to start…");
    set_text(self->places, NULL);
    set_text(self->findings, NULL);
    clew_picture_show(self->picture, &clew_timeline_scene, NULL);
    start_look(self);
}

const char *clew_live_view_get_bundle(ClewLiveView *self) {
    return self->bundle;
}

static void dispose(GObject *object) {
    clew_live_view_follow(CLEW_LIVE_VIEW(object), NULL);
    G_OBJECT_CLASS(clew_live_view_parent_class)->dispose(object);
}

static void clew_live_view_class_init(ClewLiveViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_signal_new("ended", CLEW_TYPE_LIVE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "live-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewLiveView, summary);
    gtk_widget_class_bind_template_child(widget_class, ClewLiveView, places);
    gtk_widget_class_bind_template_child(widget_class, ClewLiveView, findings);
    gtk_widget_class_bind_template_child(widget_class, ClewLiveView, picture);
}

static void clew_live_view_init(ClewLiveView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
