#include "spreadsheet/cell-text.h"

enum { INDENT = 16 };

int clew_cell_text_start(const ClewOutline *outline, guint32 row) {
    return CLEW_CELL_PADDING / 2 + INDENT * (int)clew_outline_depth(outline, row) +
           CLEW_CELL_EXPANDER;
}

/* Takes over the attribute, which may be NULL. */
static PangoLayout *lay_out(GtkWidget *widget, const char *text, int length, PangoAttribute *look) {
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    if (look)
        pango_attr_list_insert(attributes, look);
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_text(layout, text, length);
    return layout;
}

PangoLayout *clew_cell_lay_out(GtkWidget *widget, const char *text, int length, gboolean is_bold) {
    return lay_out(widget, text, length, is_bold ? pango_attr_weight_new(PANGO_WEIGHT_BOLD) : NULL);
}

PangoLayout *clew_cell_lay_out_note(GtkWidget *widget, const char *text) {
    return lay_out(widget, text, -1, pango_attr_scale_new(PANGO_SCALE_SMALL));
}

PangoLayout *clew_cell_lay_out_finds(GtkWidget *widget, const ClewOutline *outline, guint32 row) {
    guint32 count = clew_outline_count_finds(outline, row);
    if (count == 0 || !clew_outline_can_open(outline, row) || clew_outline_is_open(outline, row))
        return NULL;
    g_autofree char *text = clew_quantity_text(count, CLEW_UNIT_NONE);
    return clew_cell_lay_out_note(widget, text);
}

int clew_layout_width(PangoLayout *layout) {
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

int clew_layout_position(PangoLayout *layout, gsize index) {
    PangoRectangle place;
    pango_layout_index_to_pos(layout, (int)index, &place);
    return PANGO_PIXELS(place.x);
}

int clew_cell_measure_title(GtkWidget *widget, const char *title) {
    g_autoptr(PangoLayout) layout =
        lay_out(widget, title, -1, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
    return (int)(clew_layout_width(layout) * 0.9);
}

int clew_cell_measure_values(const ClewCellContext *context, GtkWidget *widget,
                             const ClewOutlineColumn *column) {
    const ClewOutline *outline = context->outline;
    ClewCellTail *tail = g_new0(ClewCellTail, 1);
    int whole = 0;
    int other = 0;
    for (guint i = 0; i < column->widest->len; i++) {
        guint32 row = clew_ids_get(column->widest, i);
        g_autofree char *text = clew_outline_cell(outline, row, column->name);
        g_autoptr(PangoLayout) layout = clew_cell_lay_out(widget, text, -1, FALSE);
        gsize point;
        gsize unit;
        if (!clew_value_is_number(clew_outline_value(outline, row, column->name)) ||
            !clew_cell_split(text, &point, &unit)) {
            other = MAX(other, clew_layout_width(layout));
            continue;
        }
        int point_x = clew_layout_position(layout, point);
        int unit_x = clew_layout_position(layout, unit);
        whole = MAX(whole, point_x);
        tail->fraction = MAX(tail->fraction, unit_x - point_x);
        tail->unit = MAX(tail->unit, clew_layout_width(layout) - unit_x);
    }
    g_hash_table_insert(context->tails, GUINT_TO_POINTER(column->name), tail);
    return MAX(other, whole + tail->fraction + tail->unit) + 2 * CLEW_CELL_PADDING +
           CLEW_CELL_STRIPE + 2;
}

static int measure_note(GtkWidget *widget, const ClewOutline *outline, guint32 row) {
    g_autofree char *note = clew_outline_note(outline, row, FALSE);
    g_autoptr(PangoLayout) layout = note ? clew_cell_lay_out_note(widget, note) : NULL;
    return layout ? CLEW_CELL_GAP + clew_layout_width(layout) : 0;
}

ClewLabelWidths clew_cell_measure_labels(const ClewOutline *outline, GtkWidget *widget) {
    enum { FINDS = 44 };
    const GArray *rows = g_array_index(outline->columns, ClewOutlineColumn, 0).widest;
    ClewLabelWidths widths = {0};
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = clew_ids_get(rows, i);
        g_autofree char *text = clew_outline_label(outline, row);
        g_autoptr(PangoLayout) label =
            clew_cell_lay_out(widget, text, -1, clew_outline_group_at(outline, row) != NULL);
        int bare = clew_cell_text_start(outline, row) + clew_layout_width(label) +
                   2 * CLEW_CELL_PADDING + (outline->finds ? FINDS : 0);
        widths.bare = MAX(widths.bare, bare);
        widths.full = MAX(widths.full, bare + measure_note(widget, outline, row));
    }
    return widths;
}
