#include "widgets/progress-bar.h"

#include "widgets/toolkit.h"

enum { MILLISECONDS_BETWEEN_LOOKS = 250 };

struct _ClewProgressBar {
    AdwBin parent;
    GtkLabel *stage;
    GtkProgressBar *bar;
    ClewWorker *worker;
    guint timer;
};

G_DEFINE_FINAL_TYPE(ClewProgressBar, clew_progress_bar, ADW_TYPE_BIN)

static gboolean look(gpointer data) {
    ClewProgressBar *self = data;
    double fraction;
    gtk_label_set_text(self->stage, clew_worker_get_progress(self->worker, &fraction));
    if (fraction < 0)
        gtk_progress_bar_pulse(self->bar);
    else
        gtk_progress_bar_set_fraction(self->bar, fraction);
    gtk_widget_show(GTK_WIDGET(self));
    return G_SOURCE_CONTINUE;
}

static void on_busy_changed(ClewProgressBar *self) {
    g_clear_handle_id(&self->timer, g_source_remove);
    gtk_widget_hide(GTK_WIDGET(self));
    if (clew_worker_is_busy(self->worker))
        self->timer = g_timeout_add(MILLISECONDS_BETWEEN_LOOKS, look, self);
}

static void on_cancel(ClewProgressBar *self) {
    clew_worker_cancel(self->worker);
}

void clew_progress_bar_watch(ClewProgressBar *self, ClewWorker *worker) {
    self->worker = worker;
    g_signal_connect_object(worker, "busy-changed", G_CALLBACK(on_busy_changed), self,
                            G_CONNECT_SWAPPED);
}

static void dispose(GObject *object) {
    g_clear_handle_id(&CLEW_PROGRESS_BAR(object)->timer, g_source_remove);
    G_OBJECT_CLASS(clew_progress_bar_parent_class)->dispose(object);
}

static void clew_progress_bar_class_init(ClewProgressBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "progress-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewProgressBar, stage);
    gtk_widget_class_bind_template_child(widget_class, ClewProgressBar, bar);
    gtk_widget_class_bind_template_callback(widget_class, on_cancel);
}

static void clew_progress_bar_init(ClewProgressBar *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
