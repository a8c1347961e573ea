/* Places the boxes of a diagram, and paints them. */
#include "plot/painter.h"
#include "view/diagram.h"
#include "view/stripes.h"

enum { RADIUS = 6, BAR = 6, PADDING = 9, TEXT_GAP = 8, NARROWEST = 44 };
enum { MARGIN = 16, HEIGHT = 28, ROW_GAP = 8, OFFENCE_GAP = 16, COLUMN_GAP = 22 };

static const ClewColour found_colour = {0.96, 0.76, 0.07};

static double width_after_gap(const ClewPainter *painter, const char *text) {
    return text ? TEXT_GAP + clew_painter_text_width(painter, text) : 0;
}

static double measure_text(const ClewPainter *painter, const ClewBox *box) {
    return ceil(clew_painter_text_width(painter, box->label) +
                width_after_gap(painter, box->value));
}

/* A first child stands level with its parent, and every other box starts a row. */
static void place_boxes(ClewDiagram *diagram, const ClewPainter *painter) {
    double y = MARGIN;
    double gap = ROW_GAP;
    for (guint i = 0; i < diagram->boxes->len; i++) {
        ClewBox *box = clew_diagram_box(diagram, i);
        const ClewBox *parent = i ? clew_diagram_box(diagram, box->parent) : NULL;
        if (parent && box->parent != i - 1) {
            y += HEIGHT + gap;
            gap = ROW_GAP;
        }
        if (box->kind == CLEW_BOX_NODE && clew_table_offends(diagram->table, box->node))
            gap = ROW_GAP + OFFENCE_GAP;
        double x = parent ? parent->place.x + parent->place.width + COLUMN_GAP : MARGIN;
        double width = fmax(measure_text(painter, box) + 2 * PADDING, NARROWEST);
        box->place = (cairo_rectangle_t){x, y, width, HEIGHT};
        diagram->width =
            fmax(diagram->width, x + width + width_after_gap(painter, box->note) + MARGIN);
    }
    diagram->height = y + HEIGHT + MARGIN;
}

void clew_diagram_place(ClewDiagram *diagram) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 1, 1);
    ClewDrawing drawing = {.cr = cairo_create(surface), .theme = &clew_light_theme};
    ClewPainter painter = clew_painter_begin(&drawing);
    place_boxes(diagram, &painter);
    clew_painter_clear(&painter);
    cairo_destroy(drawing.cr);
    cairo_surface_destroy(surface);
}

static void trace_box(cairo_t *cr, const cairo_rectangle_t *box, double radius) {
    double left = box->x + radius + 0.5;
    double right = box->x + box->width - radius - 0.5;
    double top = box->y + radius + 0.5;
    double bottom = box->y + box->height - radius - 0.5;
    cairo_new_sub_path(cr);
    cairo_arc(cr, right, top, radius, -G_PI_2, 0);
    cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
    cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(cr, left, top, radius, G_PI, 3 * G_PI_2);
    cairo_close_path(cr);
}

/* A box of one class is tinted all over. */
static void paint_classes(const ClewDiagram *diagram, const ClewPainter *painter,
                          const ClewBox *box) {
    const cairo_rectangle_t *place = &box->place;
    g_autoptr(GArray) stripes = clew_stripes_new(box->classes, place->width);
    for (guint i = 0; i < stripes->len; i++) {
        const ClewStripe *stripe = &g_array_index(stripes, ClewStripe, i);
        ClewColour colour = clew_shade_colour(diagram->column->classes, stripe->shade);
        if (stripes->len == 1) {
            clew_painter_use(painter, colour, 0.22);
            cairo_paint(painter->cr);
        }
        double left = round(place->x + stripe->start);
        double right = round(place->x + stripe->start + stripe->width);
        clew_painter_use(painter, colour, 1);
        clew_painter_fill(
            painter, (cairo_rectangle_t){left, place->y + place->height - BAR, right - left, BAR});
    }
}

static void paint_text(const ClewPainter *painter, const ClewBox *box) {
    const cairo_rectangle_t *place = &box->place;
    double left = round(place->x + (place->width - measure_text(painter, box)) / 2);
    double middle = place->y + (place->height - (box->classes->len ? BAR - 2 : 0)) / 2;
    clew_painter_use_ink(painter, 1);
    clew_painter_text(painter, box->label, left, middle, 0, 0.5);
    clew_painter_use_ink(painter, 0.7);
    if (box->value)
        clew_painter_text(painter, box->value, left + measure_text(painter, box), middle, 1, 0.5);
    clew_painter_use_ink(painter, 0.6);
    if (box->note)
        clew_painter_text(painter, box->note, place->x + place->width + TEXT_GAP,
                          place->y + place->height / 2, 0, 0.5);
}

static void paint_box(const ClewDiagram *diagram, const ClewPainter *painter, const ClewBox *box) {
    cairo_t *cr = painter->cr;
    const cairo_rectangle_t *place = &box->place;
    double radius = box->kind == CLEW_BOX_CHAINS ? 0 : RADIUS;
    if (box->n_finds > 0) {
        trace_box(
            cr,
            &(cairo_rectangle_t){place->x - 1, place->y - 1, place->width + 2, place->height + 2},
            radius + 1);
        clew_painter_use(painter, found_colour, 1);
        cairo_set_line_width(cr, 4);
        cairo_stroke(cr);
    }
    cairo_save(cr);
    trace_box(cr, place, radius);
    cairo_clip(cr);
    clew_painter_use_ink(painter, 0.04);
    cairo_paint(cr);
    paint_classes(diagram, painter, box);
    cairo_restore(cr);

    gboolean is_selected = box->node == diagram->selected && box->kind != CLEW_BOX_CHAINS;
    const ClewTheme *theme = painter->drawing->theme;
    trace_box(cr, place, radius);
    clew_painter_use(painter, is_selected ? theme->accent : theme->ink, is_selected ? 1 : 0.4);
    cairo_set_line_width(cr, is_selected ? 2.5 : 1);
    cairo_set_dash(cr, (double[]){3}, box->kind == CLEW_BOX_FOLD, 0);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
    paint_text(painter, box);
}

static void paint_edge(const ClewPainter *painter, const cairo_rectangle_t *from,
                       const cairo_rectangle_t *to) {
    double middle = round((from->x + from->width + to->x) / 2) + 0.5;
    double y = to->y + to->height / 2 + 0.5;
    cairo_move_to(painter->cr, from->x + from->width, from->y + from->height / 2 + 0.5);
    cairo_line_to(painter->cr, middle, from->y + from->height / 2 + 0.5);
    cairo_line_to(painter->cr, middle, y);
    cairo_line_to(painter->cr, to->x, y);
}

static const cairo_rectangle_t *place_of(const ClewDiagram *diagram, guint32 node) {
    for (guint i = 0; i < diagram->boxes->len; i++)
        if (clew_diagram_box(diagram, i)->kind == CLEW_BOX_NODE &&
            clew_diagram_box(diagram, i)->node == node)
            return &clew_diagram_box(diagram, i)->place;
    return NULL;
}

static void paint_offence(const ClewDiagram *diagram, const ClewPainter *painter,
                          const ClewOffence *offence) {
    const cairo_rectangle_t *first = place_of(diagram, offence->first);
    const cairo_rectangle_t *second = place_of(diagram, offence->second);
    if (!first || !second)
        return;
    double top = first->y + first->height;
    clew_painter_use(painter, painter->drawing->theme->alarm, 1);
    clew_painter_fill(painter, (cairo_rectangle_t){first->x + 8, top, 3, second->y - top});
    clew_painter_text(painter, clew_relation_name(offence->relation), first->x + 16, top + 4, 0, 0);
}

void clew_diagram_draw(const ClewDiagram *diagram, ClewDrawing *drawing) {
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    for (guint i = 1; i < diagram->boxes->len; i++) {
        const ClewBox *box = clew_diagram_box(diagram, i);
        paint_edge(&painter, &clew_diagram_box(diagram, box->parent)->place, &box->place);
    }
    clew_painter_use_ink(&painter, 0.35);
    cairo_set_line_width(painter.cr, 1);
    cairo_stroke(painter.cr);
    const GArray *offences = diagram->table->match->offences;
    for (guint i = 0; offences && i < offences->len; i++)
        paint_offence(diagram, &painter, &g_array_index(offences, ClewOffence, i));
    for (guint i = 0; i < diagram->boxes->len; i++) {
        paint_box(diagram, &painter, clew_diagram_box(diagram, i));
        clew_painter_add_target(&painter, clew_diagram_box(diagram, i)->place, i);
    }
}
