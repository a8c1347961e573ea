#include "spreadsheet/cell.h"

#include "plot/palette.h"
#include "spreadsheet/cell-text.h"
#include "spreadsheet/rows.h"
#include "view/stripes.h"

enum { BAR = 7 };

#define DIM 0.62F

struct _ClewCell {
    GtkWidget parent;
    const ClewCellContext *context;
    guint position;
    guint32 row; /* as it was last looked up */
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
    if (!column || !column->classes || clew_outline_group_at(self->context->outline, self->row) ||
        !clew_id_set_has(column->holders, self->row))
        return;
    ClewColour colour = clew_shade_colour(
        column->classes, clew_table_shade(self->context->outline->table, column, self->row));
    GdkRGBA tint = to_rgba(colour, 0.24F);
    float height = bounds->size.height - 1;
    gtk_snapshot_append_color(snapshot, &tint,
                              &GRAPHENE_RECT_INIT(0, 0, bounds->size.width, height));
    tint.alpha = 1;
    gtk_snapshot_append_color(snapshot, &tint, &GRAPHENE_RECT_INIT(0, 0, CLEW_CELL_STRIPE, height));
}

/* A group's total, against those of the others. */
static void draw_share(ClewCell *self, GtkSnapshot *snapshot, const graphene_rect_t *bounds) {
    double share = clew_outline_share(self->context->outline, self->row, self->column);
    GdkRGBA colour = look_up_colour(self, "view_fg_color");
    colour.alpha = 0.14F;
    float width = (float)round(share * (bounds->size.width - 2));
    if (width > 0)
        gtk_snapshot_append_color(snapshot, &colour,
                                  &GRAPHENE_RECT_INIT(1, 3, width, bounds->size.height - 6));
}

/* A closed row without a value shows the classes that it hides. */
static void draw_hidden_classes(ClewCell *self, GtkSnapshot *snapshot,
                                const graphene_rect_t *bounds) {
    const ClewOutline *outline = self->context->outline;
    const ClewTableColumn *column = clew_table_find(outline->table, self->column);
    if (!column || !column->classes || clew_outline_group_at(outline, self->row) ||
        clew_outline_is_open(outline, self->row))
        return;
    g_autoptr(GArray) classes = clew_table_shades_below(outline->table, column, self->row);
    g_autoptr(GArray) stripes =
        clew_stripes_new(classes, bounds->size.width - 2 * CLEW_CELL_PADDING);
    float top = roundf((bounds->size.height - BAR) / 2);
    for (guint i = 0; i < stripes->len; i++) {
        const ClewStripe *stripe = &g_array_index(stripes, ClewStripe, i);
        GdkRGBA colour = to_rgba(clew_shade_colour(column->classes, stripe->shade), 0.8F);
        float left = (float)round(CLEW_CELL_PADDING + stripe->start);
        float right = (float)round(CLEW_CELL_PADDING + stripe->start + stripe->width);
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

static void draw_layout(ClewCell *self, GtkSnapshot *snapshot, PangoLayout *layout, int left,
                        const GdkRGBA *ink) {
    int height;
    pango_layout_get_pixel_size(layout, NULL, &height);
    int top = (gtk_widget_get_height(GTK_WIDGET(self)) - height) / 2;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT((float)left, (float)top));
    gtk_snapshot_append_layout(snapshot, layout, ink);
    gtk_snapshot_restore(snapshot);
}

static void confine(ClewCell *self, PangoLayout *layout, int width) {
    if (clew_layout_width(layout) <= width)
        return;
    pango_layout_set_width(layout, MAX(width, 0) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    self->is_clipped = TRUE;
}

/* With its decimal point and its unit under those of the others. Fails if it has no room so. */
static gboolean draw_number(ClewCell *self, GtkSnapshot *snapshot, const char *text,
                            const GdkRGBA *ink) {
    GtkWidget *widget = GTK_WIDGET(self);
    const ClewCellTail *tail =
        g_hash_table_lookup(self->context->tails, GUINT_TO_POINTER(self->column));
    gsize point;
    gsize unit;
    if (!tail || !clew_cell_split(text, &point, &unit))
        return FALSE;
    g_autoptr(PangoLayout) digits = clew_cell_lay_out(widget, text, (int)unit, FALSE);
    g_autoptr(PangoLayout) symbol = clew_cell_lay_out(widget, text + unit, -1, FALSE);
    int unit_x = gtk_widget_get_width(widget) - CLEW_CELL_PADDING -
                 MAX(tail->unit, clew_layout_width(symbol));
    int left = MIN(unit_x - tail->fraction - clew_layout_position(digits, point),
                   unit_x - clew_layout_width(digits));
    if (left < CLEW_CELL_STRIPE)
        return FALSE;
    draw_layout(self, snapshot, digits, left, ink);
    draw_layout(self, snapshot, symbol, unit_x, ink);
    return TRUE;
}

static void draw_value(ClewCell *self, GtkSnapshot *snapshot, const GdkRGBA *ink, ClewValue value) {
    enum { LEFT = CLEW_CELL_PADDING + CLEW_CELL_STRIPE };
    const ClewOutline *outline = self->context->outline;
    g_autofree char *text = clew_outline_cell(outline, self->row, self->column);
    g_autofree char *label =
        g_strdup_printf("%s: %s", clew_column_title(outline->table, self->column), text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    if (!*text || (clew_value_is_number(value) && draw_number(self, snapshot, text, ink)))
        return;
    g_autoptr(PangoLayout) layout = clew_cell_lay_out(GTK_WIDGET(self), text, -1, FALSE);
    confine(self, layout, gtk_widget_get_width(GTK_WIDGET(self)) - LEFT - CLEW_CELL_PADDING);
    draw_layout(self, snapshot, layout, LEFT, ink);
}

static void draw_highlight(ClewCell *self, GtkSnapshot *snapshot, int left, int width) {
    GdkRGBA colour = look_up_colour(self, "yellow_3");
    float height = (float)gtk_widget_get_height(GTK_WIDGET(self)) - 4;
    GskRoundedRect box;
    colour.alpha = 0.45F;
    gsk_rounded_rect_init_from_rect(
        &box, &GRAPHENE_RECT_INIT((float)left - 4, 2, (float)width + 8, height), 5);
    gtk_snapshot_push_rounded_clip(snapshot, &box);
    gtk_snapshot_append_color(snapshot, &colour, &box.bounds);
    gtk_snapshot_pop(snapshot);
}

/* A note that has no room is left to the tooltip. */
static void draw_note(ClewCell *self, GtkSnapshot *snapshot, GdkRGBA ink, int left, int right) {
    ink.alpha *= DIM;
    for (gboolean is_brief = FALSE; is_brief <= TRUE; is_brief++) {
        g_autofree char *note = clew_outline_note(self->context->outline, self->row, is_brief);
        if (!note)
            return;
        g_autoptr(PangoLayout) layout = clew_cell_lay_out_note(GTK_WIDGET(self), note);
        if (left + clew_layout_width(layout) <= right) {
            draw_layout(self, snapshot, layout, left, &ink);
            return;
        }
        self->is_clipped = TRUE;
    }
}

static void draw_name(ClewCell *self, GtkSnapshot *snapshot, GdkRGBA ink, float height) {
    GtkWidget *widget = GTK_WIDGET(self);
    const ClewOutline *outline = self->context->outline;
    int left = clew_cell_text_start(outline, self->row);
    int right = gtk_widget_get_width(widget) - CLEW_CELL_PADDING;
    if (clew_outline_can_open(outline, self->row))
        draw_expander(snapshot, &ink, (float)left - CLEW_CELL_EXPANDER / 2.0F - 1, height / 2,
                      clew_outline_is_open(outline, self->row));
    g_autoptr(PangoLayout) finds = clew_cell_lay_out_finds(widget, outline, self->row);
    if (finds) {
        right -= clew_layout_width(finds);
        draw_highlight(self, snapshot, right, clew_layout_width(finds));
        draw_layout(self, snapshot, finds, right, &ink);
        right -= CLEW_CELL_GAP;
    }
    g_autofree char *text = clew_outline_label(outline, self->row);
    g_autoptr(PangoLayout) label =
        clew_cell_lay_out(widget, text, -1, clew_outline_group_at(outline, self->row) != NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
    confine(self, label, right - left);
    if (!finds && clew_outline_count_finds(outline, self->row) > 0)
        draw_highlight(self, snapshot, left, clew_layout_width(label));
    draw_note(self, snapshot, ink, left + clew_layout_width(label) + CLEW_CELL_GAP, right);
    if (clew_table_offends(outline->table, self->row))
        ink = look_up_colour(self, "error_color");
    draw_layout(self, snapshot, label, left, &ink);
}

static void draw_frame(ClewCell *self, GtkSnapshot *snapshot, const graphene_rect_t *bounds) {
    GdkRGBA accent = look_up_colour(self, "accent_color");
    GskRoundedRect frame;
    gsk_rounded_rect_init_from_rect(&frame, bounds, 2);
    gtk_snapshot_append_border(snapshot, &frame, (float[]){2, 2, 2, 2},
                               (GdkRGBA[]){accent, accent, accent, accent});
}

static gboolean look_up_row(ClewCell *self) {
    const GArray *rows = self->context->outline ? self->context->outline->rows : NULL;
    self->row = rows && self->position < rows->len ? clew_ids_get(rows, self->position) : CLEW_NONE;
    return self->row != CLEW_NONE;
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    ClewCell *self = CLEW_CELL(widget);
    const ClewCellContext *context = self->context;
    self->is_clipped = FALSE;
    if (!look_up_row(self))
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
    else if (clew_row_is_heading(self->row))
        draw_share(self, snapshot, &bounds);
    else
        draw_tint(self, snapshot, &bounds);
    draw_value(self, snapshot, &ink, value);
    if (self->row == context->row && self->column == context->column)
        draw_frame(self, snapshot, &bounds);
}

guint32 clew_cell_get_row(ClewCell *self) {
    look_up_row(self);
    return self->row;
}

ClewQuark clew_cell_get_column(ClewCell *self) {
    return self->column;
}

gboolean clew_cell_has_expander_at(ClewCell *self, double x) {
    if (self->column || !look_up_row(self) ||
        !clew_outline_can_open(self->context->outline, self->row))
        return FALSE;
    int start = clew_cell_text_start(self->context->outline, self->row);
    return x >= start - CLEW_CELL_EXPANDER - CLEW_CELL_PADDING && x < start;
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
    ClewCell *self = CLEW_CELL(widget);
    if (!self->is_clipped || !look_up_row(self))
        return FALSE;
    const ClewOutline *outline = self->context->outline;
    g_autofree char *said = self->column ? clew_outline_cell(outline, self->row, self->column)
                                         : clew_outline_label(outline, self->row);
    g_autofree char *note = self->column ? NULL : clew_outline_note(outline, self->row, FALSE);
    g_autofree char *text = g_strjoin("\n", said, note, NULL);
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
    CLEW_CELL(cell)->position = clew_position_of_item(gtk_list_item_get_item(item));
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
