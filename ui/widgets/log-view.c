/* A text view learns its height bit by bit, even in the middle of a frame, when GTK 4.8 can no
 * longer lay out a scrollbar. So the bar has an adjustment of its own, updated between frames. */
#include "widgets/log-view.h"

#include "widgets/code.h"
#include "widgets/toolkit.h"

enum { MOST_LINES = 5000 };

struct _ClewLogView {
    AdwBin parent;
    GtkSourceView *view;
    GtkWidget *scrollbar;
    GtkAdjustment *text_extent;
    GtkAdjustment *bar_extent;
    guint update;
    gboolean follows_end;
    gboolean is_syncing; /* the bar, which must not then stop a scroll that is under way */
};

G_DEFINE_FINAL_TYPE(ClewLogView, clew_log_view, ADW_TYPE_BIN)

GtkTextView *clew_log_view_get_view(ClewLogView *self) {
    return GTK_TEXT_VIEW(self->view);
}

GtkTextBuffer *clew_log_view_get_buffer(ClewLogView *self) {
    return gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view));
}

void clew_log_view_append(ClewLogView *self, const char *line, const char *tag) {
    GtkTextBuffer *buffer = clew_log_view_get_buffer(self);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    GtkTextIter start;
    GtkTextIter end;
    self->follows_end = TRUE;
    gtk_text_buffer_get_end_iter(buffer, &end);
    if (!gtk_text_iter_is_start(&end))
        gtk_text_buffer_insert(buffer, &end, "\n", 1);
    gtk_text_buffer_insert_with_tags_by_name(buffer, &end, valid, -1, tag, NULL);
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_get_iter_at_line(buffer, &end,
                                     MAX(gtk_text_buffer_get_line_count(buffer) - MOST_LINES, 0));
    gtk_text_buffer_delete(buffer, &start, &end);
}

static gboolean update_bar(gpointer data) {
    ClewLogView *self = data;
    double upper = gtk_adjustment_get_upper(self->text_extent);
    double page = gtk_adjustment_get_page_size(self->text_extent);
    if (self->follows_end && upper != gtk_adjustment_get_upper(self->bar_extent))
        gtk_adjustment_set_value(self->text_extent, upper - page);
    self->is_syncing = TRUE;
    gtk_adjustment_configure(self->bar_extent, gtk_adjustment_get_value(self->text_extent), 0,
                             upper, page / 10, page, page);
    self->is_syncing = FALSE;
    self->update = 0;
    gtk_widget_set_opacity(self->scrollbar, upper > page);
    return G_SOURCE_REMOVE;
}

static void on_text_moved(ClewLogView *self) {
    if (!self->update)
        self->update = g_idle_add_full(G_PRIORITY_DEFAULT, update_bar, self, NULL);
}

static void on_bar_moved(ClewLogView *self) {
    if (!self->is_syncing)
        gtk_adjustment_set_value(self->text_extent, gtk_adjustment_get_value(self->bar_extent));
}

static void dispose(GObject *object) {
    G_OBJECT_CLASS(clew_log_view_parent_class)->dispose(object);
    g_clear_handle_id(&CLEW_LOG_VIEW(object)->update, g_source_remove);
}

static void clew_log_view_class_init(ClewLogViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "log-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewLogView, view);
    gtk_widget_class_bind_template_child(widget_class, ClewLogView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, ClewLogView, text_extent);
    gtk_widget_class_bind_template_child(widget_class, ClewLogView, bar_extent);
    gtk_widget_class_bind_template_callback(widget_class, on_text_moved);
    gtk_widget_class_bind_template_callback(widget_class, on_bar_moved);
}

static void clew_log_view_init(ClewLogView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_text_buffer_set_enable_undo(clew_log_view_get_buffer(self), FALSE);
    clew_code_highlight(self->view, NULL);
}
