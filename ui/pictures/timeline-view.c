#include "pictures/timeline-view.h"

#include "view/timeline.h"
#include "widgets/node-menu.h"
#include "widgets/picture.h"

struct _ClewTimelineView {
    ClewPane parent;
    ClewPicture *picture;
    GtkToggleButton *seconds_button;
    GArray *pointed_out; /* rows, or NULL */
    GArray *halted_at;   /* a cut, or NULL */
};

G_DEFINE_FINAL_TYPE(ClewTimelineView, clew_timeline_view, CLEW_TYPE_PANE)

static void draw(gconstpointer timeline, ClewDrawing *drawing) {
    clew_timeline_draw(timeline, drawing);
}

static char *describe(gconstpointer timeline, guint32 row) {
    return clew_timeline_describe(timeline, row);
}

static void clear(gpointer data) {
    ClewTimeline *timeline = data;
    clew_state_unref(timeline->state);
    g_clear_pointer(&timeline->table, clew_table_unref);
    g_clear_pointer(&timeline->pointed_out, g_array_unref);
    g_clear_pointer(&timeline->halted_at, g_array_unref);
}

/* It holds no references. */
static ClewTimeline current_timeline(ClewTimelineView *self) {
    return (ClewTimeline){clew_pane_snapshot(self)->state,
                          (ClewTable *)clew_pane_table(self),
                          clew_pane_selection(self).node,
                          gtk_toggle_button_get_active(self->seconds_button),
                          clew_document_get_event(clew_pane_document(self)),
                          self->pointed_out,
                          self->halted_at};
}

static void update(ClewPane *pane) {
    static const ClewSceneKind kind = {draw, describe, clear, TRUE, TRUE};
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(pane);
    ClewTimeline timeline = current_timeline(self);
    clew_state_ref(timeline.state);
    if (timeline.table)
        clew_table_ref(timeline.table);
    if (timeline.pointed_out)
        g_array_ref(timeline.pointed_out);
    if (timeline.halted_at)
        g_array_ref(timeline.halted_at);
    gtk_widget_set_sensitive(GTK_WIDGET(self->seconds_button),
                             clew_history_column(timeline.state->history, CLEW_FIELD_TIME)->length >
                                 0);
    clew_picture_show(self->picture, &kind, g_atomic_rc_box_dup(sizeof timeline, &timeline));
}

static void on_pointed_out(ClewTimelineView *self, GArray *rows) {
    g_clear_pointer(&self->pointed_out, g_array_unref);
    self->pointed_out = g_array_ref(rows);
    ClewTimeline timeline = current_timeline(self);
    clew_picture_set_zoom(self->picture, clew_timeline_frame(&timeline, rows));
}

static void on_halted(ClewTimelineView *self, GArray *cut) {
    g_clear_pointer(&self->halted_at, g_array_unref);
    self->halted_at = cut ? g_array_ref(cut) : NULL;
    update(CLEW_PANE(self));
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "halted", G_CALLBACK(on_halted));
    clew_pane_answer(pane, "pointed-out", G_CALLBACK(on_pointed_out));
}

/* Rows stay pointed out while the selection moves among single events. */
static void selected(ClewPane *pane) {
    if (clew_document_get_event(clew_pane_document(pane)) == CLEW_NONE)
        g_clear_pointer(&CLEW_TIMELINE_VIEW(pane)->pointed_out, g_array_unref);
    update(pane);
}

static void on_find_selection(ClewTimelineView *self) {
    enum { SAMPLES = 1000 };
    ClewTimeline timeline = current_timeline(self);
    g_autoptr(GArray) rows = clew_ids_new();
    if (timeline.ringed != CLEW_NONE) {
        clew_ids_add(rows, timeline.ringed);
    } else if (timeline.table) {
        const ClewTree *tree = timeline.table->tree;
        guint32 first = clew_id_set_rank(clew_tree_leaves(tree), timeline.selected);
        guint64 count = clew_tree_count_leaves(tree, timeline.selected);
        for (guint64 i = 0, n = MIN(count, SAMPLES); i < n; i++)
            clew_ids_add(rows, tree->subject[clew_id_set_nth(clew_tree_leaves(tree),
                                                             first + (guint32)(count * i / n))]);
    }
    clew_picture_set_zoom(self->picture, clew_timeline_frame(&timeline, rows));
}

static void on_clock_changed(ClewTimelineView *self) {
    clew_picture_zoom_out(self->picture);
    update(CLEW_PANE(self));
}

static void on_picked(ClewTimelineView *self, ClewEvent row) {
    clew_document_select_event(clew_pane_document(self), row);
}

static void on_menu_wanted(ClewTimelineView *self, ClewEvent row, double x, double y) {
    on_picked(self, row);
    if (clew_pane_selection(self).node != 0)
        clew_node_menu_pop_up(self, GTK_WIDGET(self->picture), x, y);
}

static void on_swept(ClewTimelineView *self, const cairo_rectangle_t *box) {
    ClewTimeRange range = clew_timeline_range_at(clew_picture_get_scene(self->picture),
                                                 clew_picture_get_drawing(self->picture), *box);
    clew_document_set_range(clew_pane_document(self), &range);
}

static void save(ClewPane *pane, json_object *view) {
    clew_member_set_flag(view, "real_time",
                         gtk_toggle_button_get_active(CLEW_TIMELINE_VIEW(pane)->seconds_button));
    clew_member_set_zoom(view, "timeline_zoom",
                         clew_picture_get_zoom(CLEW_TIMELINE_VIEW(pane)->picture));
}

static void restore(ClewPane *pane, json_object *view) {
    gtk_toggle_button_set_active(CLEW_TIMELINE_VIEW(pane)->seconds_button,
                                 clew_member_flag(view, "real_time", FALSE));
    clew_picture_set_zoom(CLEW_TIMELINE_VIEW(pane)->picture,
                          clew_member_zoom(view, "timeline_zoom"));
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_TIMELINE_VIEW(object)->pointed_out, g_array_unref);
    g_clear_pointer(&CLEW_TIMELINE_VIEW(object)->halted_at, g_array_unref);
    G_OBJECT_CLASS(clew_timeline_view_parent_class)->finalize(object);
}

static void clew_timeline_view_class_init(ClewTimelineViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->changed = update;
    CLEW_PANE_CLASS(class)->selected = selected;
    CLEW_PANE_CLASS(class)->attached = attached;
    G_OBJECT_CLASS(class)->finalize = finalize;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_PICTURE);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "timeline-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, picture);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, seconds_button);
    gtk_widget_class_bind_template_callback(widget_class, clew_picture_zoom_out);
    gtk_widget_class_bind_template_callback(widget_class, on_find_selection);
    gtk_widget_class_bind_template_callback(widget_class, on_clock_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_menu_wanted);
    gtk_widget_class_bind_template_callback(widget_class, on_swept);
}

static void clew_timeline_view_init(ClewTimelineView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
