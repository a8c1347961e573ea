#include "pictures/timeline-view.h"

#include "base/text.h"
#include "history/details/contents.h"
#include "pictures/range-bar.h"
#include "pictures/timeline-scene.h"
#include "timeline/framing.h"
#include "widgets/node-menu.h"

enum { LONGEST_CHOICE = 20, MOST_UNFOLDED = 64 };

/* The colourings that come before the attributes in the drop-down, by ClewColourBy. */
static const struct {
    const char *title;
    const char *saved;
} colourings[] = {{"Kind of Call", "kind"},
                  {"Routine", "routine"},
                  {"Waiting", "waiting"},
                  {"NaN", "nan"},
                  {"Data That Differs", "difference"}};

struct _ClewTimelineView {
    ClewPane parent;
    ClewPicture *picture;
    GtkToggleButton *logical_button;
    GtkToggleButton *seconds_button;
    GtkToggleButton *messages_button;
    GtkToggleButton *path_button;
    GtkDropDown *bar_colours;
    ClewClock clock;
    ClewColourBy colour_by;
    ClewQuark attribute;
    ClewColourBy
        finding_colours;  /* that the selected finding has put in their place, or else KIND */
    GArray *offered;      /* ClewColourBy: the first choices in the drop-down */
    GArray *attributes;   /* the others */
    ClewIdSet *differing; /* from the latest comparison, or NULL */
    gboolean is_updating;
    GArray *unfolded;       /* ranks, ascending */
    GArray *pointed_out;    /* rows, or NULL */
    GArray *halted_at;      /* a cut, or NULL */
    ClewTimeRange revealed; /* where the selection lay */
};

G_DEFINE_FINAL_TYPE(ClewTimelineView, clew_timeline_view, CLEW_TYPE_PANE)

static const ClewTimeline *shown_timeline(ClewTimelineView *self) {
    return clew_picture_get_scene(self->picture);
}

static void set_clock(ClewTimelineView *self, gboolean in_seconds) {
    self->clock = clew_clock_make(clew_pane_history(self), in_seconds);
    clew_picture_set_zoom(self->picture, clew_timeline_first_zoom(&self->clock));
    gtk_toggle_button_set_active(
        self->clock.in_seconds ? self->seconds_button : self->logical_button, TRUE);
    gtk_widget_set_sensitive(GTK_WIDGET(self->seconds_button),
                             clew_history_has_times(self->clock.history));
    gtk_widget_set_sensitive(GTK_WIDGET(self->path_button), self->clock.in_seconds);
}

static ClewColourBy shown_colours(ClewTimelineView *self) {
    ClewColourBy by =
        self->finding_colours == CLEW_COLOUR_BY_KIND ? self->colour_by : self->finding_colours;
    gboolean is_there = by == CLEW_COLOUR_BY_ATTRIBUTE
                            ? clew_ids_contain(self->attributes, self->attribute)
                            : clew_ids_contain(self->offered, by);
    return is_there ? by : CLEW_COLOUR_BY_KIND;
}

/* It holds no references, and borrows the bars that are on the screen. */
static ClewTimeline current_timeline(ClewTimelineView *self) {
    ClewDocument *document = clew_pane_document(self);
    if (self->clock.history != clew_pane_history(self))
        set_clock(self, TRUE);
    ClewTimeline timeline = clew_timeline_plain(clew_pane_snapshot(self)->state, &self->clock);
    timeline.table = (ClewTable *)clew_pane_table(self);
    timeline.colour_by = shown_colours(self);
    timeline.attribute = timeline.colour_by == CLEW_COLOUR_BY_ATTRIBUTE ? self->attribute : 0;
    timeline.differing = self->differing;
    timeline.shows_messages = gtk_toggle_button_get_active(self->messages_button);
    timeline.shows_path = gtk_toggle_button_get_active(self->path_button);
    timeline.unfolded = self->unfolded;
    timeline.node = clew_pane_selection(self).node;
    timeline.event = clew_document_get_event(document);
    timeline.call = clew_document_get_call(document);
    timeline.pointed_out = self->pointed_out;
    timeline.halted_at = self->halted_at;
    timeline.search = (ClewSearch *)clew_document_get_search(document);
    if (clew_document_get_range(document))
        timeline.range = *clew_document_get_range(document);
    if (shown_timeline(self))
        timeline.indexes.bars = shown_timeline(self)->indexes.bars;
    return timeline;
}

static void redraw(ClewTimelineView *self) {
    ClewTimeline timeline = current_timeline(self);
    clew_picture_show(self->picture, &clew_timeline_scene, clew_timeline_new(&timeline));
}

static gboolean is_offered(ClewTimelineView *self, ClewColourBy by) {
    if (by == CLEW_COLOUR_BY_NAN)
        return clew_history_has_contents(clew_pane_history(self), CLEW_FIELD_NANS);
    return by != CLEW_COLOUR_BY_DIFFERENCE || self->differing;
}

/* An attribute that is undone stays chosen, for when it comes back. */
static void changed(ClewPane *pane) {
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(pane);
    g_array_unref(self->attributes);
    self->attributes =
        clew_list_colouring_attributes(clew_pane_history(self), clew_pane_table(self));
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    guint chosen = 0;
    g_array_set_size(self->offered, 0);
    for (ClewColourBy by = 0; by < G_N_ELEMENTS(colourings); by++) {
        if (!is_offered(self, by))
            continue;
        clew_ids_add(self->offered, by);
        chosen = by == shown_colours(self) ? titles->len : chosen;
        g_ptr_array_add(titles, g_strdup(colourings[by].title));
    }
    for (guint i = 0; i < self->attributes->len; i++) {
        GString *title = g_string_new(clew_quark_text(clew_ids_get(self->attributes, i)));
        clew_shorten(title, 0, LONGEST_CHOICE);
        if (shown_colours(self) == CLEW_COLOUR_BY_ATTRIBUTE &&
            clew_ids_get(self->attributes, i) == self->attribute)
            chosen = titles->len;
        g_ptr_array_add(titles, g_string_free(title, FALSE));
    }
    self->is_updating = TRUE;
    clew_drop_down_fill(self->bar_colours, titles, chosen);
    self->is_updating = FALSE;
    redraw(self);
}

static void on_colours_chosen(ClewTimelineView *self) {
    guint chosen = gtk_drop_down_get_selected(self->bar_colours);
    if (self->is_updating || chosen == GTK_INVALID_LIST_POSITION)
        return;
    guint n_offered = self->offered->len;
    self->finding_colours = CLEW_COLOUR_BY_KIND;
    self->colour_by =
        chosen < n_offered ? clew_ids_get(self->offered, chosen) : CLEW_COLOUR_BY_ATTRIBUTE;
    self->attribute = chosen < n_offered ? 0 : clew_ids_get(self->attributes, chosen - n_offered);
    redraw(self);
}

/* A finding of another kind brings the user's own colours back. */
static void on_finding_chosen(ClewTimelineView *self, ClewDiagnosticKind kind) {
    self->finding_colours = kind == CLEW_FINDING_NOT_A_NUMBER ? CLEW_COLOUR_BY_NAN
                            : kind == CLEW_DEPARTURE_DATA     ? CLEW_COLOUR_BY_DIFFERENCE
                                                              : CLEW_COLOUR_BY_KIND;
    changed(CLEW_PANE(self));
}

static void on_compared(ClewTimelineView *self, const ClewComparison *comparison) {
    g_clear_pointer(&self->differing, clew_id_set_unref);
    self->differing = comparison->differing ? clew_id_set_ref(comparison->differing) : NULL;
    changed(CLEW_PANE(self));
}

static void on_pointed_out(ClewTimelineView *self, GArray *rows) {
    g_clear_pointer(&self->pointed_out, g_array_unref);
    self->pointed_out = g_array_ref(rows);
    ClewTimeline timeline = current_timeline(self);
    ClewTimeRange range = clew_timeline_range_of_rows(&timeline, rows);
    clew_picture_set_zoom(self->picture, clew_timeline_frame(&timeline, &range));
}

static void on_halted(ClewTimelineView *self, GArray *cut) {
    g_clear_pointer(&self->halted_at, g_array_unref);
    self->halted_at = cut ? g_array_ref(cut) : NULL;
    redraw(self);
}

/* Rows stay pointed out while the selection moves among single events. */
static void selected(ClewPane *pane) {
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(pane);
    if (clew_document_get_event(clew_pane_document(pane)) == CLEW_NONE)
        g_clear_pointer(&self->pointed_out, g_array_unref);
    ClewTimeline timeline = current_timeline(self);
    ClewTimeRange range = clew_timeline_range_of_selection(&timeline);
    gboolean has_moved = range.start != self->revealed.start || range.end != self->revealed.end ||
                         range.first_rank != self->revealed.first_rank;
    gboolean is_root =
        timeline.node == 0 && timeline.event == CLEW_NONE && timeline.call == CLEW_NONE;
    self->revealed = range;
    if (has_moved && !is_root)
        clew_picture_set_zoom(
            self->picture,
            clew_timeline_reveal(&timeline, clew_picture_get_zoom(self->picture), &range));
    redraw(self);
}

static void on_find_selection(ClewTimelineView *self) {
    ClewTimeline timeline = current_timeline(self);
    ClewTimeRange range = clew_timeline_range_of_selection(&timeline);
    clew_picture_set_zoom(self->picture, clew_timeline_frame(&timeline, &range));
}

/* A range on one clock is no box on the other. */
static void on_clock_chosen(ClewTimelineView *self) {
    gboolean in_seconds = gtk_toggle_button_get_active(self->seconds_button);
    if (in_seconds == self->clock.in_seconds)
        return;
    set_clock(self, in_seconds);
    clew_document_set_range(clew_pane_document(self), NULL);
    redraw(self);
}

static void toggle_rank(ClewTimelineView *self, guint32 rank) {
    g_autoptr(GArray) old = g_steal_pointer(&self->unfolded);
    self->unfolded = clew_ids_new();
    for (guint i = 0; i < old->len; i++)
        if (clew_ids_get(old, i) != rank)
            clew_ids_add(self->unfolded, clew_ids_get(old, i));
    if (self->unfolded->len == old->len)
        clew_ids_add(self->unfolded, rank);
    clew_ids_sort_unique(self->unfolded);
    ClewRankLanes before = clew_timeline_lanes(shown_timeline(self));
    ClewRankLanes after = before;
    before.unfolded = old;
    after.unfolded = self->unfolded;
    const ClewDrawing *drawing = clew_picture_get_drawing(self->picture);
    ClewZoom zoom = clew_picture_get_zoom(self->picture);
    zoom.y =
        clew_timeline_refold(&before, &after, rank, zoom.y, drawing->x_rail.y - drawing->area.y);
    clew_picture_set_zoom(self->picture, zoom);
    redraw(self);
}

static void on_picked(ClewTimelineView *self, guint32 subject) {
    ClewDocument *document = clew_pane_document(self);
    const ClewTimeline *shown = shown_timeline(self);
    ClewPart part = clew_timeline_part(shown, subject);
    if (part.kind == CLEW_PART_ROW) {
        clew_document_select_event(document, part.id);
    } else if (part.kind == CLEW_PART_CALL) {
        clew_document_select_call(document, part.id);
    } else if (part.kind == CLEW_PART_RANK) {
        toggle_rank(self, part.id);
    } else if (part.kind == CLEW_PART_FRAME) {
        g_autoptr(GArray) frames = clew_stack_frames(shown->state->history->stacks, part.id);
        clew_document_show_source(document, frames);
    } else if (clew_pane_table(self) && clew_pane_table(self)->tree == shown->table->tree) {
        clew_document_select(document, part.id, 0);
    }
}

static void on_menu_wanted(ClewTimelineView *self, guint32 subject, double x, double y) {
    ClewPartKind kind = clew_timeline_part(shown_timeline(self), subject).kind;
    if (kind == CLEW_PART_RANK || kind == CLEW_PART_FRAME)
        return;
    on_picked(self, subject);
    if (clew_pane_selection(self).node != 0)
        clew_node_menu_pop_up(self, GTK_WIDGET(self->picture), x, y);
}

static void on_swept(ClewTimelineView *self, const cairo_rectangle_t *box) {
    ClewTimeRange range =
        clew_timeline_range_at(shown_timeline(self), clew_picture_get_drawing(self->picture), *box);
    clew_document_set_range(clew_pane_document(self), &range);
}

static void on_marked(ClewTimelineView *self, guint32 subject) {
    const ClewTimeline *shown = shown_timeline(self);
    ClewTimeRange range = clew_timeline_range_of_part(shown, clew_timeline_part(shown, subject));
    if (range.first_rank == range.end_rank)
        return;
    if (clew_document_get_range(clew_pane_document(self)))
        clew_time_range_widen(&range, clew_document_get_range(clew_pane_document(self)));
    clew_document_set_range(clew_pane_document(self), &range);
}

static void zoom_to_range(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                          GVariant *parameter G_GNUC_UNUSED) {
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(widget);
    ClewTimeline timeline = current_timeline(self);
    if (clew_document_get_range(clew_pane_document(self)))
        clew_picture_set_zoom(self->picture, clew_timeline_fit(&timeline, &timeline.range));
}

/* Without a range, the key is left to close the search. */
static gboolean clear_range(GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED,
                            gpointer data G_GNUC_UNUSED) {
    gboolean has_range = clew_document_get_range(clew_pane_document(widget)) != NULL;
    clew_document_set_range(clew_pane_document(widget), NULL);
    return has_range;
}

static void save(ClewPane *pane, json_object *view) {
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(pane);
    json_object *timeline = json_object_new_object();
    json_object *unfolded = json_object_new_array();
    for (guint i = 0; i < self->unfolded->len; i++)
        json_object_array_add(unfolded, json_object_new_int64(clew_ids_get(self->unfolded, i)));
    json_object_object_add(timeline, "unfolded", unfolded);
    if (self->colour_by == CLEW_COLOUR_BY_ATTRIBUTE)
        clew_member_set_text(timeline, "attribute", clew_quark_text(self->attribute));
    else
        clew_member_set_text(timeline, "colours", colourings[self->colour_by].saved);
    clew_member_set_flag(timeline, "messages", gtk_toggle_button_get_active(self->messages_button));
    clew_member_set_flag(timeline, "critical_path",
                         gtk_toggle_button_get_active(self->path_button));
    clew_member_set_zoom(timeline, "zoom", clew_picture_get_zoom(self->picture));
    clew_member_set_flag(view, "real_time", self->clock.in_seconds);
    json_object_object_add(view, "timeline", timeline);
}

static void restore_colours(ClewTimelineView *self, json_object *timeline) {
    const char *attribute = clew_member_text(timeline, "attribute");
    self->attribute = attribute ? clew_intern(attribute) : 0;
    self->colour_by = attribute ? CLEW_COLOUR_BY_ATTRIBUTE : CLEW_COLOUR_BY_KIND;
    for (ClewColourBy by = 0; !attribute && by < G_N_ELEMENTS(colourings); by++)
        if (g_strcmp0(clew_member_text(timeline, "colours"), colourings[by].saved) == 0)
            self->colour_by = by;
}

/* It runs after the other panes', since a selection that they restore would move the view.
 * "timeline_zoom" is a part of the events' span, where the axis now takes in every call. */
static void restore(ClewTimelineView *self, json_object *view) {
    json_object *timeline = json_object_object_get(view, "timeline");
    g_autoptr(GArray) ranks = clew_member_ids(timeline, "unfolded");
    set_clock(self, clew_member_flag(view, "real_time", TRUE));
    clew_ids_sort_unique(ranks);
    g_array_set_size(self->unfolded, 0);
    for (guint i = 0; i < MIN(ranks->len, MOST_UNFOLDED); i++)
        if (clew_ids_get(ranks, i) < self->clock.history->n_procs)
            clew_ids_add(self->unfolded, clew_ids_get(ranks, i));
    restore_colours(self, timeline);
    gtk_toggle_button_set_active(self->messages_button,
                                 clew_member_flag(timeline, "messages", TRUE));
    gtk_toggle_button_set_active(self->path_button,
                                 clew_member_flag(timeline, "critical_path", FALSE));
    ClewZoom zoom = clew_member_zoom(view, "timeline_zoom");
    zoom.x = clew_timeline_rebase(&self->clock, zoom.x);
    clew_picture_set_zoom(self->picture, timeline ? clew_member_zoom(timeline, "zoom") : zoom);
    changed(CLEW_PANE(self));
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "halted", G_CALLBACK(on_halted));
    clew_pane_answer(pane, "pointed-out", G_CALLBACK(on_pointed_out));
    clew_pane_answer(pane, "compared", G_CALLBACK(on_compared));
    clew_pane_answer(pane, "finding-chosen", G_CALLBACK(on_finding_chosen));
    clew_pane_answer(pane, "ranged", G_CALLBACK(redraw));
    clew_pane_answer(pane, "searched", G_CALLBACK(redraw));
    g_signal_connect_object(clew_pane_document(pane), "restoring", G_CALLBACK(restore), pane,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void finalize(GObject *object) {
    ClewTimelineView *self = CLEW_TIMELINE_VIEW(object);
    g_array_unref(self->offered);
    g_array_unref(self->attributes);
    g_clear_pointer(&self->differing, clew_id_set_unref);
    g_array_unref(self->unfolded);
    g_clear_pointer(&self->pointed_out, g_array_unref);
    g_clear_pointer(&self->halted_at, g_array_unref);
    G_OBJECT_CLASS(clew_timeline_view_parent_class)->finalize(object);
}

static void clew_timeline_view_class_init(ClewTimelineViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = selected;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->save = save;
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_type_ensure(CLEW_TYPE_PICTURE);
    g_type_ensure(CLEW_TYPE_RANGE_BAR);
    gtk_widget_class_install_action(widget_class, "timeline.zoom-to-range", NULL, zoom_to_range);
    gtk_widget_class_add_binding(widget_class, GDK_KEY_Escape, 0, clear_range, NULL);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "timeline-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, picture);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, logical_button);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, seconds_button);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, messages_button);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, path_button);
    gtk_widget_class_bind_template_child(widget_class, ClewTimelineView, bar_colours);
    gtk_widget_class_bind_template_callback(widget_class, clew_picture_zoom_out);
    gtk_widget_class_bind_template_callback(widget_class, redraw);
    gtk_widget_class_bind_template_callback(widget_class, on_find_selection);
    gtk_widget_class_bind_template_callback(widget_class, on_clock_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_colours_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_menu_wanted);
    gtk_widget_class_bind_template_callback(widget_class, on_swept);
    gtk_widget_class_bind_template_callback(widget_class, on_marked);
}

static void clew_timeline_view_init(ClewTimelineView *self) {
    self->offered = clew_ids_new();
    self->attributes = clew_ids_new();
    self->unfolded = clew_ids_new();
    gtk_widget_init_template(GTK_WIDGET(self));
}
