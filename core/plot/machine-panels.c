#include "plot/machine-panels.h"

#include "topology/summary.h"

enum { GAP = 8, INSET = 5, N_PANELS = 3 };

ClewPlace *clew_fit_places(const ClewPlace *places, guint32 n, cairo_rectangle_t box,
                           double *scale) {
    ClewPlace low = places[0];
    ClewPlace high = places[0];
    for (guint32 i = 1; i < n; i++) {
        low = (ClewPlace){fmin(low.x, places[i].x), fmin(low.y, places[i].y)};
        high = (ClewPlace){fmax(high.x, places[i].x), fmax(high.y, places[i].y)};
    }
    double factor = fmin(box.width / (high.x - low.x), box.height / (high.y - low.y));
    factor = isfinite(factor) ? factor : 1;
    ClewPlace *fitted = g_new0(ClewPlace, n);
    for (guint32 i = 0; i < n; i++)
        fitted[i] =
            (ClewPlace){box.x + box.width / 2 + (places[i].x - low.x / 2 - high.x / 2) * factor,
                        box.y + box.height / 2 - (places[i].y - low.y / 2 - high.y / 2) * factor};
    if (scale)
        *scale = factor;
    return fitted;
}

static void paint_start(const ClewPainter *painter, const ClewLayout *layout,
                        cairo_rectangle_t box) {
    guint32 n = layout->topology->n;
    g_autofree ClewPlace *places = clew_fit_places(layout->start, n, box, NULL);
    clew_painter_use(painter, painter->drawing->theme->accent, 0.7);
    for (guint32 i = 0; i < n; i++) {
        cairo_arc(painter->cr, places[i].x, places[i].y, n > 200 ? 1 : 2.5, 0, 2 * G_PI);
        cairo_fill(painter->cr);
    }
}

static void paint_energy(const ClewPainter *painter, const ClewLayout *layout,
                         cairo_rectangle_t box) {
    const GArray *stresses = layout->stresses;
    double highest = G_MINDOUBLE;
    for (guint i = 0; i < stresses->len; i++)
        highest = fmax(highest, g_array_index(stresses, double, i));
    for (guint i = 0; i < stresses->len; i++)
        cairo_line_to(painter->cr,
                      box.x + box.width * i / MAX(stresses->len - 1, CLEW_LAYOUT_MOMENTS - 2),
                      box.y + box.height * (1 - g_array_index(stresses, double, i) / highest));
    clew_painter_use(painter, painter->drawing->theme->accent, 1);
    cairo_set_line_width(painter->cr, 1.5);
    cairo_stroke(painter->cr);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *label =
        g_strconcat("from ", g_ascii_formatd(number, sizeof number, "%.2f", highest), NULL);
    /* In the line of the title, since the curve may run anywhere in its box. */
    clew_painter_use_ink(painter, 0.6);
    clew_painter_text(painter, label, box.x + box.width + INSET, box.y - INSET - 2, 1, 1);
}

/* Pairs that share a cell show the slowest of them. */
static void paint_matrix(const ClewPainter *painter, const ClewLayout *layout,
                         cairo_rectangle_t box) {
    const ClewTopology *topology = layout->topology;
    double side = floor(fmin(box.height, box.width / 2));
    guint32 n_cells = (guint32)CLAMP(side, 1, topology->n);
    g_autofree double *cells = g_new0(double, (gsize)n_cells *n_cells);
    for (guint32 a = 0; a < topology->n; a++) {
        for (guint32 b = 0; b < topology->n; b++) {
            double *cell = &cells[a * n_cells / topology->n * n_cells + b * n_cells / topology->n];
            *cell = clew_topology_distance(topology, a, b) > *cell
                        ? clew_topology_distance(topology, a, b)
                        : *cell;
        }
    }
    for (guint32 row = 0; row < n_cells; row++) {
        for (guint32 column = 0; column < n_cells; column++) {
            double value = cells[row * n_cells + column];
            clew_painter_use(painter, clew_gradient_colour(value / topology->longest), value > 0);
            clew_painter_fill(painter,
                              (cairo_rectangle_t){round(box.x + side * column / n_cells),
                                                  round(box.y + side * row / n_cells),
                                                  ceil(side / n_cells), ceil(side / n_cells)});
        }
    }
    ClewPainter beside = *painter;
    beside.area = (cairo_rectangle_t){box.x, box.y, box.width, side};
    g_autofree char *longest = clew_topology_format(topology, topology->longest);
    clew_painter_scale(&beside, clew_gradient_colour, "0", longest, box.x + side + GAP, box.y);
}

void clew_paint_machine_panels(const ClewPainter *painter, const ClewLayout *layout,
                               cairo_rectangle_t column) {
    static const struct {
        const char *title;
        void (*paint)(const ClewPainter *, const ClewLayout *, cairo_rectangle_t);
    } panels[N_PANELS] = {
        {"Before: random", paint_start}, {"Stress", paint_energy}, {"The matrix", paint_matrix}};
    double height = column.height / N_PANELS;
    for (int i = 0; i < N_PANELS && height > CLEW_LINE + 3 * GAP; i++) {
        cairo_rectangle_t box = {column.x, column.y + i * height + CLEW_LINE, column.width,
                                 height - CLEW_LINE - GAP};
        clew_painter_use_ink(painter, 0.8);
        clew_painter_text(painter, panels[i].title, box.x, box.y - 2, 0, 1);
        clew_painter_use_ink(painter, 0.04);
        clew_painter_fill(painter, box);
        panels[i].paint(painter, layout,
                        (cairo_rectangle_t){box.x + INSET, box.y + INSET, box.width - 2 * INSET,
                                            box.height - 2 * INSET});
    }
}
