#include "spreadsheet/cell.h"

#include "plot/palette.h"
#include "spreadsheet/rows.h"
#include "view/stripes.h"

enum { INDENT = 16, PADDING = 7, EXPANDER = 18, NAME_START = EXPANDER + 2, STRIPE = 3, BAR = 7 };

struct _ClewCell {
    GtkWidget parent;
    const ClewCellContext *context;
    guint32 row;
    ClewQuark column;
    gboolean is_clipped;
};

G_DEFINE_FINAL_TYPE(ClewCell, clew_cell, GTK_TYPE_WIDGET)

static GdkRGBA look_up_colour(ClewCell *self, const char *name) {
    GdkRGBA colour = {0};
    gtk_style_context_lookup_color(gtk_widget_get_style_context(GTK_WIDGET(self)), name, &colour);
    return colour;
}

static GdkRGBA to_rgba(ClewColour colour, float alpha) {
    return (GdkRGBA){(float)colour.red, (float)colour.green, (float)colour.blue, alpha};
}

static void draw_tint(ClewCell *self, GtkSnapshot *snapshot, const graphene_rect_t *bounds) {
    const ClewTableColumn *column = clew_table_find(self->context->outline->table, self->column);
    if (!column->classes)
        return;
    ClewColour colour =
        clew_shade_colour(column->classes, clew_table_shade(self->context->outline->table, column,
                                                            clew_row_node(self->row)));
    GdkRGBA tint = to_rgba(colour, 0.24F);
    float height = bounds->size.height - 1;
    gtk_snapshot_append_color(snapshot, &tint,
                              &GRAPHENE_RECT_INIT(0, 0, bounds->size.width, height));
    tint.alpha = 1;
    gtk_snapshot_append_color(snapshot, &tint, &GRAPHENE_RECT_INIT(0, 0, STRIPE, height));
}

/* A closed row without a value shows the classes that it hides. */
static void draw_hidden_classes(ClewCell *self, GtkSnapshot *snapshot,
                                const graphene_rect_t *bounds) {
    const ClewOutline *outline = self->context->outline;
    const ClewTableColumn *column = clew_table_find(outline->table, self->column);
    if (!column || !column->classes || clew_row_is_heading(self->row) ||
        clew_outline_is_open(outline, self->row))
        return;
    g_autoptr(GArray) classes = clew_table_shades_below(outline->table, column, self->row);
    g_autoptr(GArray) stripes = clew_stripes_new(classes, bounds->size.width - 2 * PADDING);
    float top = roundf((bounds->size.height - BAR) / 2);
    for (guint i = 0; i < stripes->len; i++) {
        const ClewStripe *stripe = &g_array_index(stripes, ClewStripe, i);
        GdkRGBA colour = to_rgba(clew_shade_colour(column->classes, stripe->shade), 0.8F);
        float left = (float)round(PADDING + stripe->start);
        float right = (float)round(PADDING + stripe->start + stripe->width);
        gtk_snapshot_append_color(snapshot, &colour,
                                  &GRAPHENE_RECT_INIT(left, top, right - left, BAR));
    }
}

static void draw_expander(GtkSnapshot *snapshot, const GdkRGBA *ink, float x, float y,
                          gboolean is_open) {
    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(x - 8, y - 8, 16, 16));
    cairo_translate(cr, x, y);
    cairo_rotate(cr, is_open ? G_PI / 2 : 0);
    cairo_move_to(cr, -2, -4);
    cairo_line_to(cr, 2, 0);
    cairo_line_to(cr, -2, 4);
    cairo_set_line_width(cr, 1.6);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    gdk_cairo_set_source_rgba(cr, ink);
    cairo_stroke(cr);
    cairo_destroy(cr);
}

static int indent_of(const ClewCell *self) {
    return clew_cell_text_start(self->context->outline, self->row) - NAME_START;
}

int clew_cell_text_start(const ClewOutline *outline, guint32 row) {
    return PADDING / 2 + INDENT * (int)clew_outline_depth(outline, row) + NAME_START;
}

static void draw_text(ClewCell *self, GtkSnapshot *snapshot, const GdkRGBA *ink, int left,
                      gboolean is_number) {
    GtkWidget *widget = GTK_WIDGET(self);
    g_autofree char *text = clew_outline_cell(self->context->outline, self->row, self->column);
    g_autofree char *label = self->column
                                 ? g_strdup_printf("%s: %s", clew_quark_text(self->column), text)
                                 : g_strdup(text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    self->is_clipped = FALSE;
    if (!*text)
        return;
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    pango_layout_set_width(layout,
                           MAX(gtk_widget_get_width(widget) - left - PADDING, 0) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_alignment(layout, is_number ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
    int height;
    pango_layout_get_pixel_size(layout, NULL, &height);
    self->is_clipped = pango_layout_is_ellipsized(layout);
    int top = (gtk_widget_get_height(widget) - height) / 2;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT((float)left, (float)top));
    gtk_snapshot_append_layout(snapshot, layout, ink);
    gtk_snapshot_restore(snapshot);
}

static void draw_name(ClewCell *self, GtkSnapshot *snapshot, GdkRGBA ink, float height) {
    const ClewOutline *outline = self->context->outline;
    int indent = indent_of(self);
    if (clew_outline_can_open(outline, self->row))
        draw_expander(snapshot, &ink, (float)indent + EXPANDER / 2.0F, height / 2,
                      clew_outline_is_open(outline, self->row));
    if (clew_table_offends(outline->table, self->row))
        ink = look_up_colour(self, "error_color");
    draw_text(self, snapshot, &ink, indent + NAME_START, FALSE);
}

static void draw_frame(ClewCell *self, GtkSnapshot *snapshot, const graphene_rect_t *bounds) {
    GdkRGBA accent = look_up_colour(self, "accent_color");
    GskRoundedRect frame;
    gsk_rounded_rect_init_from_rect(&frame, bounds, 2);
    gtk_snapshot_append_border(snapshot, &frame, (float[]){2, 2, 2, 2},
                               (GdkRGBA[]){accent, accent, accent, accent});
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    ClewCell *self = CLEW_CELL(widget);
    const ClewCellContext *context = self->context;
    if (!context->outline || clew_row_node(self->row) >= context->outline->table->tree->n_nodes)
        return;
    graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, 0, (float)gtk_widget_get_width(widget),
                                                (float)gtk_widget_get_height(widget));
    GdkRGBA ink;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &ink);
    if (!self->column) {
        draw_name(self, snapshot, ink, bounds.size.height);
        return;
    }
    ClewValue value = clew_outline_value(context->outline, self->row, self->column);
    if (value.kind == CLEW_NIL)
        draw_hidden_classes(self, snapshot, &bounds);
    else
        draw_tint(self, snapshot, &bounds);
    draw_text(self, snapshot, &ink, PADDING + STRIPE, clew_value_is_number(value));
    if (self->row == context->row && self->column == context->column)
        draw_frame(self, snapshot, &bounds);
}

guint32 clew_cell_get_row(ClewCell *self) {
    return self->row;
}

ClewQuark clew_cell_get_column(ClewCell *self) {
    return self->column;
}

gboolean clew_cell_has_expander_at(ClewCell *self, double x) {
    return !self->column && clew_outline_can_open(self->context->outline, self->row) &&
           x >= indent_of(self) - PADDING && x < indent_of(self) + NAME_START;
}

void clew_cell_refresh_all(GtkWidget *widget) {
    if (CLEW_IS_CELL(widget))
        gtk_widget_queue_draw(widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        clew_cell_refresh_all(child);
}

static gboolean query_tooltip(GtkWidget *widget, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED,
                              gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip) {
    const ClewCell *self = CLEW_CELL(widget);
    if (!self->is_clipped || !self->context->outline)
        return FALSE;
    g_autofree char *text = clew_outline_cell(self->context->outline, self->row, self->column);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void set_up(GObject *factory, GtkListItem *item, gpointer context) {
    ClewCell *self = g_object_new(CLEW_TYPE_CELL, "has-tooltip", TRUE, NULL);
    self->context = context;
    self->column = GPOINTER_TO_UINT(g_object_get_data(factory, "column"));
    gtk_list_item_set_child(item, GTK_WIDGET(self));
}

static void bind(GObject *factory G_GNUC_UNUSED, GtkListItem *item) {
    GtkWidget *cell = gtk_list_item_get_child(item);
    CLEW_CELL(cell)->row = clew_row_of_item(gtk_list_item_get_item(item));
    gtk_widget_queue_draw(cell);
}

GtkListItemFactory *clew_cell_factory_new(const ClewCellContext *context, ClewQuark column) {
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", GUINT_TO_POINTER(column));
    g_signal_connect(factory, "setup", G_CALLBACK(set_up), (gpointer)context);
    g_signal_connect(factory, "bind", G_CALLBACK(bind), NULL);
    return factory;
}

static void clew_cell_class_init(ClewCellClass *class) {
    GTK_WIDGET_CLASS(class)->snapshot = snapshot;
    GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_LABEL);
}

static void clew_cell_init(ClewCell *self G_GNUC_UNUSED) {
}
