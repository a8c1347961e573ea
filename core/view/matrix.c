#include "view/matrix.h"

#include "plot/painter.h"

enum { LONGEST_SIDE = 256, LEGEND = 110, MOST_UNTRIMMED = 64, FEW_CELLS = 64 };

static const char *const units[CLEW_N_MEASURES] = {"messages", "bytes", "seconds waited"};

static double amount_of(const ClewHistory *history, ClewEvent row, ClewMeasure measure) {
    if (measure == CLEW_BY_MESSAGES)
        return 1;
    ClewValue value = clew_history_get(
        history, measure == CLEW_BY_BYTES ? CLEW_FIELD_BYTES : CLEW_FIELD_WAIT, row);
    return clew_value_is_number(value) ? clew_value_to_real(value) : 0;
}

/* A message counts once, at its Write if that is inside; but both its ends can wait. */
static void add_event(ClewMatrix *matrix, const ClewHistory *history, ClewEvent row,
                      gboolean other_is_inside) {
    ClewType type = clew_history_type(history, row);
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
    if (type > CLEW_READ || peer < 0 || peer >= history->n_procs ||
        (type == CLEW_READ && other_is_inside && matrix->measure != CLEW_BY_WAIT))
        return;
    guint32 here = (clew_history_pid(history, row) - matrix->first) / matrix->bin;
    guint32 there = ((guint32)peer - matrix->first) / matrix->bin;
    matrix->cells[type == CLEW_WRITE ? here * matrix->side + there : there * matrix->side + here] +=
        amount_of(history, row, matrix->measure);
}

static void trim(ClewMatrix *matrix, const ClewTree *tree, guint32 node) {
    const ClewHistory *history = tree->history;
    gint64 low = history->n_procs;
    gint64 high = -1;
    for (guint32 leaf = node; leaf < tree->end[node]; leaf++) {
        if (!clew_tree_is_leaf(tree, leaf))
            continue;
        gint64 pid = clew_history_pid(history, tree->subject[leaf]);
        gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, tree->subject[leaf]);
        peer = peer >= 0 && peer < history->n_procs ? peer : pid;
        low = MIN(low, MIN(pid, peer));
        high = MAX(high, MAX(pid, peer));
    }
    if (low <= high) {
        matrix->first = (guint32)low;
        matrix->n_procs = (guint32)(high - low + 1);
    }
}

ClewMatrix *clew_matrix_new(const ClewHistory *history, const ClewTree *tree, guint32 node,
                            ClewMeasure measure) {
    ClewMatrix *matrix = g_new0(ClewMatrix, 1);
    *matrix = (ClewMatrix){measure, 0, MAX(history->n_procs, 1)};
    if (tree && history->n_procs > MOST_UNTRIMMED)
        trim(matrix, tree, node);
    matrix->bin = (matrix->n_procs - 1) / LONGEST_SIDE + 1;
    matrix->side = (matrix->n_procs - 1) / matrix->bin + 1;
    matrix->cells = g_new0(double, (gsize)matrix->side * matrix->side);
    for (ClewEvent row = 0; !tree && row < history->n_events; row++)
        add_event(matrix, history, row, clew_history_other_end(history, row) != CLEW_NONE);
    for (guint32 leaf = node; tree && leaf < tree->end[node]; leaf++) {
        if (!clew_tree_is_leaf(tree, leaf))
            continue;
        ClewEvent other = clew_history_other_end(history, tree->subject[leaf]);
        guint32 holder = other == CLEW_NONE ? CLEW_NONE : clew_tree_leaf_of(tree, other);
        add_event(matrix, history, tree->subject[leaf], holder >= node && holder < tree->end[node]);
    }
    return matrix;
}

void clew_matrix_free(ClewMatrix *matrix) {
    g_free(matrix->cells);
    g_free(matrix);
}

static ClewColour darkening(double fraction) {
    return clew_gradient_colour(0.9 * (1 - fraction));
}

/* The most stands out the most from the background. */
static ClewRamp choose_ramp(const ClewPainter *painter) {
    return painter->drawing->theme == &clew_dark_theme ? clew_gradient_colour : darkening;
}

static void paint_cells(const ClewMatrix *matrix, const ClewPainter *painter, double most,
                        double least_size) {
    const cairo_rectangle_t *area = &painter->area;
    for (guint32 cell = 0; cell < matrix->side * matrix->side; cell++) {
        if (matrix->cells[cell] <= 0)
            continue;
        guint32 from = matrix->first + cell / matrix->side * matrix->bin;
        guint32 to = matrix->first + cell % matrix->side * matrix->bin;
        double left = fmax(round(clew_painter_x(painter, to - 0.5)), area->x - 2);
        double top = fmax(round(clew_painter_y(painter, from - 0.5)), area->y - 2);
        double right =
            fmin(round(clew_painter_x(painter, to + matrix->bin - 0.5)), area->x + area->width);
        double bottom =
            fmin(round(clew_painter_y(painter, from + matrix->bin - 0.5)), area->y + area->height);
        if (right < left || bottom < top)
            continue;
        cairo_rectangle_t box = {fmin(left, right - least_size / 2),
                                 fmin(top, bottom - least_size / 2), fmax(right - left, least_size),
                                 fmax(bottom - top, least_size)};
        clew_painter_use(painter, choose_ramp(painter)(matrix->cells[cell] / most), 1);
        clew_painter_fill(painter, box);
        clew_painter_add_target(painter, box, cell);
    }
}

void clew_matrix_draw(const ClewMatrix *matrix, ClewDrawing *drawing) {
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    double most = 0;
    guint n_filled = 0;
    for (guint32 cell = 0; cell < matrix->side * matrix->side; cell++) {
        most = fmax(most, matrix->cells[cell]);
        n_filled += matrix->cells[cell] > 0;
    }
    painter.x =
        (ClewAxis){"receiver", matrix->first - 0.5, matrix->first + matrix->n_procs - 0.5, TRUE};
    painter.y =
        (ClewAxis){"sender", matrix->first - 0.5, matrix->first + matrix->n_procs - 0.5, TRUE};
    painter.y_runs_down = TRUE;
    if (!clew_painter_add_axes(&painter, CLEW_MARGIN, LEGEND + CLEW_MARGIN))
        return;
    double x = painter.area.x + painter.area.width + CLEW_MARGIN;
    g_autofree char *high = g_strdup_printf("%.6g", most);
    clew_painter_text(&painter, most > 0 ? units[matrix->measure] : "none here", x, CLEW_MARGIN, 0,
                      0);
    if (most > 0)
        clew_painter_scale(&painter, choose_ramp(&painter), "0", high, x,
                           CLEW_MARGIN + CLEW_LINE + 4);
    clew_painter_clip(&painter);
    paint_cells(matrix, &painter, most, n_filled <= FEW_CELLS ? 8 : 2);
    cairo_restore(painter.cr);
}

static void append_ranks(GString *text, const ClewMatrix *matrix, guint32 index) {
    guint32 first = matrix->first + index * matrix->bin;
    guint32 last = MIN(first + matrix->bin, matrix->first + matrix->n_procs) - 1;
    g_string_append_printf(text, "%u", first);
    if (last > first)
        g_string_append_printf(text, "..%u", last);
}

char *clew_matrix_describe(const ClewMatrix *matrix, guint32 cell) {
    GString *text = g_string_new("From ");
    append_ranks(text, matrix, cell / matrix->side);
    append_ranks(g_string_append(text, " to "), matrix, cell % matrix->side);
    g_string_append_printf(text, "\n%s: %.12g", units[matrix->measure], matrix->cells[cell]);
    return g_string_free(text, FALSE);
}
