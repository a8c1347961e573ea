#include "plot/thinning.h"

#include "base/parallel.h"

enum { MARKS_A_WORKER = 1 << 18, MOST_WORKERS = 8 };

typedef struct {
    guint64 precedence;
    guint32 mark; /* plus 1; 0 in an empty cell */
} Occupant;

/* Each part of the marks has a grid of its own. */
typedef struct {
    const ClewPainter *painter;
    double cell;
    guint32 n_columns;
    guint32 n_rows;
    guint n_parts;
    Occupant *grids[MOST_WORKERS];
} Thinning;

/* What a search finds comes first. Of two that are equally rare, the larger is what one looks for.
 */
static inline guint64 precedence_of(const ClewMark *mark, gboolean is_dimmed) {
    return (guint64)!is_dimmed << 63 | (guint64)(~mark->weight & G_MAXINT32) << 32 | mark->class;
}

static inline void contest(Occupant *occupant, Occupant rival) {
    if (!occupant->mark || rival.precedence > occupant->precedence)
        *occupant = rival;
}

static inline guint32 cell_at(double place, guint32 n_cells) {
    return place > 0 ? (guint32)MIN(place, n_cells - 1) : 0;
}

/* The copies tell the compiler that filling the grid changes nothing else. */
static void fill_grid(gpointer data, guint worker G_GNUC_UNUSED, guint part) {
    const Thinning thinning = *(const Thinning *)data;
    const ClewFigure figure = *thinning.painter->figure;
    const ClewPlotOverlay overlay = *thinning.painter->overlay;
    ClewPainter painter = *thinning.painter;
    Occupant *restrict grid = thinning.grids[part];
    double across = painter.area.width / (painter.x.high - painter.x.low) / thinning.cell;
    double down = painter.area.height / (painter.y.high - painter.y.low) / thinning.cell;
    guint end = (guint)((guint64)figure.n_marks * (part + 1) / thinning.n_parts);
    painter.figure = &figure;
    for (guint i = (guint)((guint64)figure.n_marks * part / thinning.n_parts); i < end; i++) {
        ClewMark mark = clew_figure_mark(&figure, i);
        if (!clew_mark_is_in_view(&painter, &mark))
            continue;
        guint32 row = cell_at((painter.y.high - mark.y) * down, thinning.n_rows);
        guint32 column = cell_at((mark.x - painter.x.low) * across, thinning.n_columns);
        contest(&grid[(gsize)row * thinning.n_columns + column],
                (Occupant){precedence_of(&mark, clew_overlay_dims(&overlay, i)), i + 1});
    }
}

static int compare_common_first(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Occupant *)a)->precedence, ((const Occupant *)b)->precedence);
}

GArray *clew_thin_out(const ClewPainter *painter, double cell) {
    Thinning thinning = {
        painter, cell, (guint32)(painter->area.width / cell) + 1,
        (guint32)(painter->area.height / cell) + 1,
        clew_count_workers(MIN(painter->figure->n_marks / MARKS_A_WORKER, MOST_WORKERS))};
    gsize n_cells = (gsize)thinning.n_columns * thinning.n_rows;
    g_autofree Occupant *grids = g_new0(Occupant, n_cells * thinning.n_parts);
    for (guint part = 0; part < thinning.n_parts; part++)
        thinning.grids[part] = grids + part * n_cells;
    clew_pipeline_run(
        &(ClewPipeline){thinning.n_parts, thinning.n_parts, fill_grid, .data = &thinning}, NULL);
    g_autoptr(GArray) winners = g_array_new(FALSE, FALSE, sizeof(Occupant));
    for (gsize i = 0; i < n_cells; i++) {
        for (guint part = 1; part < thinning.n_parts; part++)
            if (thinning.grids[part][i].mark)
                contest(&grids[i], thinning.grids[part][i]);
        if (grids[i].mark)
            g_array_append_val(winners, grids[i]);
    }
    g_array_sort(winners, compare_common_first);
    GArray *marks = g_array_sized_new(FALSE, FALSE, sizeof(ClewMark), winners->len);
    for (guint i = 0; i < winners->len; i++) {
        ClewMark mark =
            clew_figure_mark(painter->figure, g_array_index(winners, Occupant, i).mark - 1);
        mark.point = g_array_index(winners, Occupant, i).mark - 1;
        g_array_append_val(marks, mark);
    }
    return marks;
}
