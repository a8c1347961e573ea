#include "pictures/range-bar.h"

#include "timeline/totals.h"

struct _ClewRangeBar {
    ClewPane parent;
    GtkStack *pages;
    GtkLabel *extent;
    GtkLabel *totals;
    GtkWidget *cursors_button;
    ClewWorker *worker;
    guint n_ranges; /* so far, which tells a stale sum */
};

G_DEFINE_FINAL_TYPE(ClewRangeBar, clew_range_bar, CLEW_TYPE_PANE)

typedef struct {
    ClewRangeBar *bar;
    guint number;
    ClewHistory *history; /* NULL if it was stale before it began */
    ClewTimeRange range;
    ClewRangeTotals totals;
} Sum;

static void prepare_sum(gpointer data) {
    Sum *sum = data;
    if (sum->number == sum->bar->n_ranges)
        sum->history = clew_history_ref(clew_pane_history(sum->bar));
}

static void add_up(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Sum *sum = data;
    if (sum->history)
        sum->totals = clew_range_totals(sum->history, &sum->range);
}

static void show_sum(gpointer data) {
    const Sum *sum = data;
    if (sum->number != sum->bar->n_ranges)
        return;
    g_autofree char *extent = clew_range_extent_text(&sum->range, &sum->totals);
    g_autofree char *totals = clew_range_totals_text(&sum->totals);
    gtk_label_set_text(sum->bar->extent, extent);
    gtk_label_set_text(sum->bar->totals, totals);
    gtk_widget_set_sensitive(sum->bar->cursors_button, sum->totals.n_events > 0);
}

static void free_sum(gpointer data) {
    g_clear_pointer(&((Sum *)data)->history, clew_history_unref);
    g_free(data);
}

static void on_ranged(ClewRangeBar *self) {
    static const ClewJobKind job = {prepare_sum, add_up, show_sum, free_sum};
    const ClewTimeRange *range = clew_document_get_range(clew_pane_document(self));
    self->n_ranges++;
    gtk_stack_set_visible_child_name(self->pages, range ? "range" : "hint");
    if (!range)
        return;
    g_autofree char *extent = clew_range_extent_text(range, NULL);
    gtk_label_set_text(self->extent, extent);
    gtk_label_set_text(self->totals, "Adding up…");
    clew_worker_add(self->worker, &job,
                    g_memdup2(&(Sum){self, self->n_ranges, NULL, *range}, sizeof(Sum)));
}

static void on_set_cursors(ClewRangeBar *self) {
    ClewDocument *document = clew_pane_document(self);
    g_autofree char *statement =
        clew_range_cursor_statement(clew_pane_history(self), clew_document_get_range(document));
    clew_document_run(document, statement, NULL, NULL);
}

static void on_profile(ClewRangeBar *self) {
    clew_document_show_page(clew_pane_document(self), "profile");
}

static void on_clear(ClewRangeBar *self) {
    clew_document_set_range(clew_pane_document(self), NULL);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "ranged", G_CALLBACK(on_ranged));
}

static void dispose(GObject *object) {
    g_clear_pointer(&CLEW_RANGE_BAR(object)->worker, clew_worker_dismiss);
    G_OBJECT_CLASS(clew_range_bar_parent_class)->dispose(object);
}

static void clew_range_bar_class_init(ClewRangeBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->attached = attached;
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "range-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewRangeBar, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewRangeBar, extent);
    gtk_widget_class_bind_template_child(widget_class, ClewRangeBar, totals);
    gtk_widget_class_bind_template_child(widget_class, ClewRangeBar, cursors_button);
    gtk_widget_class_bind_template_callback(widget_class, on_set_cursors);
    gtk_widget_class_bind_template_callback(widget_class, on_profile);
    gtk_widget_class_bind_template_callback(widget_class, on_clear);
}

static void clew_range_bar_init(ClewRangeBar *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
}
