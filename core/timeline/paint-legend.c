/* What the colours of a timeline mean, in at most two lines above it. */
#include "timeline/scene.h"

enum { MOST_LINES = 2, TOP = 6, SWATCH = 10, GAP = 5, SPACE = 14, RAMP = 96, ROOM_FOR_MORE = 70 };

typedef enum { FILLED, OUTLINED, STROKED, DASHED } Shape;

typedef struct {
    const ClewScene *scene;
    double x;
    guint line;
} Pen;

static double middle_of(const Pen *pen) {
    return TOP + (pen->line + 0.5) * CLEW_LINE;
}

static void write_text(Pen *pen, const char *text, double space) {
    const ClewPainter *painter = &pen->scene->painter;
    clew_painter_use_ink(painter, 0.85);
    clew_painter_text(painter, text, pen->x, middle_of(pen), 0, 0.5);
    pen->x += clew_painter_text_width(painter, text) + space;
}

static void paint_sample(const Pen *pen, Shape shape) {
    cairo_t *cr = pen->scene->painter.cr;
    cairo_rectangle_t box = {round(pen->x), round(middle_of(pen) - SWATCH / 2.0), SWATCH, SWATCH};
    if (shape == FILLED) {
        clew_painter_fill(&pen->scene->painter, box);
    } else if (shape == OUTLINED) {
        clew_scene_outline(pen->scene, box, -2, 2);
    } else {
        cairo_set_dash(cr, (double[]){3}, shape == DASHED, 0);
        cairo_set_line_width(cr, 2);
        cairo_move_to(cr, box.x + SWATCH / 2.0, box.y - 1);
        cairo_rel_line_to(cr, 0, SWATCH + 2);
        cairo_stroke(cr);
        cairo_set_dash(cr, NULL, 0, 0);
    }
}

/* Returns FALSE if there is no room for it. */
static gboolean add_entry(Pen *pen, Shape shape, ClewColour colour, const char *label) {
    const ClewPainter *painter = &pen->scene->painter;
    double end = pen->x + SWATCH + GAP + clew_painter_text_width(painter, label) + CLEW_MARGIN;
    gboolean is_last_line = pen->line + 1 == MOST_LINES;
    if (end + (is_last_line ? ROOM_FOR_MORE : 0) > painter->drawing->width) {
        if (is_last_line)
            return FALSE;
        *pen = (Pen){pen->scene, CLEW_MARGIN, pen->line + 1};
    }
    clew_painter_use(painter, colour, 1);
    paint_sample(pen, shape);
    pen->x += SWATCH + GAP;
    write_text(pen, label, SPACE);
    return TRUE;
}

static void add_ramp(Pen *pen, const ClewRampEnd *ends) {
    const ClewPainter *painter = &pen->scene->painter;
    write_text(pen, clew_quark_text(ends[0].label), GAP);
    for (guint i = 0; i < RAMP; i++) {
        clew_painter_use(
            painter,
            clew_gradient_colour(ends[0].fraction +
                                 (ends[1].fraction - ends[0].fraction) * i / (RAMP - 1)),
            1);
        clew_painter_fill(painter,
                          (cairo_rectangle_t){round(pen->x) + i,
                                              round(middle_of(pen) - SWATCH / 2.0), 1, SWATCH});
    }
    pen->x += RAMP + GAP;
    write_text(pen, clew_quark_text(ends[1].label), SPACE);
}

static void add_marks(Pen *pen) {
    const ClewScene *scene = pen->scene;
    const ClewTimeline *timeline = scene->timeline;
    const GArray *witness = timeline->table ? timeline->table->match->witness : NULL;
    if (scene->bars->troubled->count > 0)
        add_entry(pen, OUTLINED, scene->theme->alarm, "pending or unmatched");
    if (witness && witness->len > 1)
        add_entry(pen, STROKED, scene->theme->alarm, "witness");
    if (timeline->state->left_cursor || timeline->state->right_cursor)
        add_entry(pen, STROKED, scene->theme->ink, "cursor");
    if (timeline->halted_at)
        add_entry(pen, STROKED, CLEW_HALT_COLOUR, "halted here");
    else if (timeline->state->breakpoint)
        add_entry(pen, DASHED, scene->theme->ink, "breakpoint");
}

ClewLegendEnd clew_scene_paint_legend(const ClewScene *scene) {
    const ClewColouring *colouring = scene->timeline->indexes.colouring;
    Pen pen = {scene, CLEW_MARGIN};
    guint n_left_out = 0;
    add_marks(&pen);
    if (colouring->by == CLEW_COLOUR_BY_WAITING)
        write_text(&pen, "Waited:", SPACE);
    if (colouring->ends[0].label)
        add_ramp(&pen, colouring->ends);
    for (guint tone = 0; tone < colouring->palette->len; tone++) {
        const ClewSwatch *swatch = clew_colouring_swatch(colouring, tone);
        if (swatch->label && swatch->count > 0)
            n_left_out += n_left_out > 0 ||
                          !add_entry(&pen, FILLED, swatch->colour, clew_quark_text(swatch->label));
    }
    g_autofree char *more = g_strdup_printf("%u more", n_left_out);
    if (n_left_out > 0)
        write_text(&pen, more, SPACE);
    return (ClewLegendEnd){pen.x, middle_of(&pen), TOP + (pen.line + 1.0) * CLEW_LINE};
}
