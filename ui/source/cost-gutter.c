#include "source/cost-gutter.h"

#include "base/units.h"

enum { GAP = 6 };

struct _ClewCostGutter {
    GtkSourceGutterRenderer parent;
    ClewLineCosts *costs;
    ClewQuark file;
    ClewSearch *search;
    int count_width;
};

G_DEFINE_FINAL_TYPE(ClewCostGutter, clew_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static const ClewTotal *total_at(const ClewCostGutter *self, guint line) {
    return self->costs ? clew_line_costs_at(self->costs, line) : NULL;
}

static PangoLayout *lay_out_count(ClewCostGutter *self, guint64 count) {
    g_autofree char *number = clew_quantity_text((double)count, CLEW_UNIT_NONE);
    g_autofree char *text = g_strconcat(number, "×", NULL);
    return gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
}

static PangoLayout *lay_out_time(ClewCostGutter *self, double nanoseconds) {
    g_autofree char *text = clew_nanoseconds_text(nanoseconds);
    return gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
}

static int width_of(PangoLayout *layout) {
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

/* The widest time has three digits and a point. */
static void fit_columns(ClewCostGutter *self) {
    g_autoptr(GList) totals = self->costs ? g_hash_table_get_values(self->costs->totals) : NULL;
    guint64 most = 0;
    for (const GList *each = totals; each; each = each->next)
        most = MAX(most, ((const ClewTotal *)each->data)->cost.count);
    g_autoptr(PangoLayout) count = lay_out_count(self, most);
    g_autoptr(PangoLayout) time = lay_out_time(self, 88.8e6);
    self->count_width = GAP + width_of(count);
    int time_width = totals && self->costs->most > 0 ? GAP + width_of(time) : 0;
    gtk_widget_set_size_request(GTK_WIDGET(self),
                                totals ? self->count_width + time_width + GAP : GAP, -1);
}

void clew_cost_gutter_show(ClewCostGutter *self, ClewLineCosts *costs, ClewQuark file) {
    g_clear_pointer(&self->costs, clew_line_costs_free);
    self->costs = costs;
    self->file = file;
    fit_columns(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

const ClewLineCosts *clew_cost_gutter_get_costs(ClewCostGutter *self) {
    return self->costs;
}

void clew_cost_gutter_mark(ClewCostGutter *self, const ClewSearch *search) {
    g_clear_pointer(&self->search, clew_search_unref);
    self->search = search ? clew_search_ref(search) : NULL;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* A search for the file's name alone does not find each of its lines. */
static gboolean is_found(const ClewCostGutter *self, guint line) {
    if (!self->search || !self->file)
        return FALSE;
    g_autofree char *place = g_strdup_printf("%s:%u", clew_quark_text(self->file), line);
    g_autofree char *file = g_strconcat(clew_quark_text(self->file), ":", NULL);
    return (total_at(self, line) && total_at(self, line)->is_found) ||
           (clew_search_finds(self->search, place, NULL) &&
            !clew_search_finds(self->search, file, NULL));
}

static void draw_text(ClewCostGutter *self, GtkSnapshot *snapshot, PangoLayout *layout, int right,
                      const graphene_rect_t *row) {
    GdkRGBA colour;
    int height;
    pango_layout_get_pixel_size(layout, NULL, &height);
    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(self)), &colour);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(
        snapshot, &GRAPHENE_POINT_INIT((float)(right - width_of(layout)),
                                       row->origin.y + (row->size.height - (float)height) / 2));
    gtk_snapshot_append_layout(snapshot, layout, &colour);
    gtk_snapshot_restore(snapshot);
}

static void snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                          GtkSourceGutterLines *lines, guint index) {
    static const GdkRGBA found = {0.96F, 0.76F, 0.07F, 0.45F};
    static const GdkRGBA heat = {0.88F, 0.11F, 0.14F, 0.28F};
    ClewCostGutter *self = CLEW_COST_GUTTER(renderer);
    const ClewTotal *total = total_at(self, index + 1);
    int width = gtk_widget_get_width(GTK_WIDGET(self));
    int top;
    int height;
    gtk_source_gutter_lines_get_line_yrange(
        lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &top, &height);
    graphene_rect_t row = GRAPHENE_RECT_INIT(0, (float)top, (float)width, (float)height);
    if (is_found(self, index + 1))
        gtk_snapshot_append_color(snapshot, &found, &row);
    if (!total)
        return;
    g_autoptr(PangoLayout) count = lay_out_count(self, total->cost.count);
    draw_text(self, snapshot, count, self->count_width, &row);
    double amount = clew_cost_of(total->cost, self->costs->kind);
    if (amount <= 0)
        return;
    graphene_rect_t bar = row;
    bar.size.width =
        (float)((width - self->count_width - 2 * GAP / 3.0) * amount / self->costs->most);
    bar.origin.x = (float)width - bar.size.width;
    gtk_snapshot_append_color(snapshot, &heat, &bar);
    g_autoptr(PangoLayout) time = lay_out_time(self, amount);
    draw_text(self, snapshot, time, width - GAP / 2, &row);
}

static guint line_at(ClewCostGutter *self, int y) {
    GtkTextView *view =
        GTK_TEXT_VIEW(gtk_source_gutter_renderer_get_view(GTK_SOURCE_GUTTER_RENDERER(self)));
    GtkTextIter place;
    int top;
    int height;
    gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_LEFT, 0, y, NULL, &y);
    gtk_text_view_get_line_at_y(view, &place, y, NULL);
    gtk_text_view_get_line_yrange(view, &place, &top, &height);
    return y < top + height ? (guint)gtk_text_iter_get_line(&place) + 1 : 0;
}

void clew_cost_gutter_choose(ClewCostGutter *self, guint line) {
    if (total_at(self, line) &&
        clew_total_peak(total_at(self, line), self->costs->kind)->call != CLEW_NONE)
        g_signal_emit_by_name(self, "chosen", line,
                              clew_total_peak(total_at(self, line), self->costs->kind));
}

static void on_pressed(ClewCostGutter *self, int n_presses G_GNUC_UNUSED, double x G_GNUC_UNUSED,
                       double y, GtkGesture *click) {
    gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
    clew_cost_gutter_choose(self, line_at(self, (int)y));
}

static void on_motion(ClewCostGutter *self, double x G_GNUC_UNUSED, double y) {
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                    total_at(self, line_at(self, (int)y)) ? "pointer" : "default");
}

static gboolean query_tooltip(GtkWidget *widget, int x G_GNUC_UNUSED, int y,
                              gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip) {
    ClewCostGutter *self = CLEW_COST_GUTTER(widget);
    const ClewTotal *total = total_at(self, line_at(self, y));
    g_autofree char *text = total ? clew_line_costs_describe(self->costs, total) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_COST_GUTTER(object)->costs, clew_line_costs_free);
    g_clear_pointer(&CLEW_COST_GUTTER(object)->search, clew_search_unref);
    G_OBJECT_CLASS(clew_cost_gutter_parent_class)->finalize(object);
}

static void clew_cost_gutter_class_init(ClewCostGutterClass *class) {
    GtkSourceGutterRendererClass *renderer_class = GTK_SOURCE_GUTTER_RENDERER_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
    renderer_class->snapshot_line = snapshot_line;
    g_signal_new("chosen", CLEW_TYPE_COST_GUTTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_POINTER);
}

static void clew_cost_gutter_init(ClewCostGutter *self) {
    GtkGesture *click = gtk_gesture_click_new();
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
    gtk_widget_add_css_class(GTK_WIDGET(self), "line-costs");
}
