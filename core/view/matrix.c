#include "view/matrix.h"

#include "history/one-sided/direction.h"
#include "plot/painter.h"

enum { LONGEST_SIDE = 256, MOST_UNTRIMMED = 64, FEW_CELLS = 64 };

static const struct {
    const char *title;
    ClewUnit unit;
    const char *lack;
} measures[CLEW_N_MEASURES] = {
    {"messages", CLEW_UNIT_NONE, "No message goes from one rank to another here."},
    {"bytes", CLEW_UNIT_BYTES, "No bytes go from one rank to another here."},
    {"wait", CLEW_UNIT_SECONDS, "No rank waits for a message or an epoch here."},
};

static double amount_of(const ClewHistory *history, ClewEvent row, ClewMeasure measure) {
    if (measure == CLEW_BY_MESSAGES)
        return 1;
    ClewValue value = clew_history_get(
        history, measure == CLEW_BY_BYTES ? CLEW_FIELD_BYTES : CLEW_FIELD_WAIT, row);
    return clew_value_is_number(value) ? clew_value_to_real(value) : 0;
}

static gboolean is_in_range(const ClewMatrixQuery *query, ClewEvent row) {
    return !query->range || clew_time_range_holds(query->range, query->history, row);
}

static gboolean is_inside(const ClewMatrixQuery *query, ClewEvent row) {
    if (row == CLEW_NONE || !is_in_range(query, row))
        return FALSE;
    const ClewTree *tree = query->table ? query->table->tree : NULL;
    guint32 leaf = tree ? clew_tree_leaf_of(tree, row) : 0;
    return !tree || (leaf >= query->node && leaf < tree->end[query->node]);
}

/* The other rank of a message's end, a remote access or a handover; else CLEW_NONE. */
static guint32 peer_of(const ClewHistory *history, ClewEvent row) {
    ClewEvent giver = clew_history_last_handover(history, row);
    if (giver != CLEW_NONE)
        return clew_history_pid(history, giver);
    if (clew_history_type(history, row) > CLEW_READ)
        return clew_history_target(history, row);
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
    return peer >= 0 && peer < history->n_procs ? (guint32)peer : CLEW_NONE;
}

static gboolean goes_to_peer(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) == CLEW_WRITE ||
           clew_history_direction(history, row) == CLEW_OUTWARD;
}

static guint32 cell_between(const ClewMatrix *matrix, gboolean is_write, guint32 pid,
                            guint32 peer) {
    guint32 here = (pid - matrix->first) / matrix->bin;
    guint32 there = (peer - matrix->first) / matrix->bin;
    return is_write ? here * matrix->side + there : there * matrix->side + here;
}

guint32 clew_matrix_cell_of(const ClewMatrix *matrix, const ClewHistory *history, ClewEvent row) {
    guint32 peer = row == CLEW_NONE ? CLEW_NONE : peer_of(history, row);
    if (peer == CLEW_NONE)
        return CLEW_NONE;
    guint32 pid = clew_history_pid(history, row);
    if (MIN(pid, peer) < matrix->first || MAX(pid, peer) >= matrix->first + matrix->n_procs)
        return CLEW_NONE;
    return cell_between(matrix, goes_to_peer(history, row), pid, peer);
}

typedef void (*MessageFunc)(ClewMatrix *matrix, const ClewMatrixQuery *query, ClewEvent row,
                            guint32 pid, guint32 peer);

/* For each end of a message that is inside. */
static void visit_ends(ClewMatrix *matrix, const ClewMatrixQuery *query, MessageFunc visit) {
    const ClewHistory *history = query->history;
    const ClewTree *tree = query->table ? query->table->tree : NULL;
    guint32 end = tree ? tree->end[query->node] : history->n_events;
    for (guint32 i = tree ? query->node : 0; i < end; i++) {
        if (tree && !clew_tree_is_leaf(tree, i))
            continue;
        ClewEvent row = tree ? tree->subject[i] : i;
        guint32 peer = peer_of(history, row);
        if (peer != CLEW_NONE && is_in_range(query, row))
            visit(matrix, query, row, clew_history_pid(history, row), peer);
    }
}

static void add_amount(ClewMatrix *matrix, const ClewHistory *history, guint32 cell,
                       ClewEvent row) {
    double amount = amount_of(history, row, matrix->measure);
    if (matrix->cells[cell] == 0 ||
        amount > amount_of(history, matrix->heaviest[cell], matrix->measure))
        matrix->heaviest[cell] = row;
    matrix->cells[cell] += amount;
}

/* A message counts once, at its Write if that is inside; but both its ends can wait. A handover
 * only waits. */
static void add_end(ClewMatrix *matrix, const ClewMatrixQuery *query, ClewEvent row, guint32 pid,
                    guint32 peer) {
    const ClewHistory *history = query->history;
    if (matrix->measure != CLEW_BY_WAIT && clew_history_last_handover(history, row) != CLEW_NONE)
        return;
    gboolean is_write = goes_to_peer(history, row);
    guint32 cell = cell_between(matrix, is_write, pid, peer);
    if (query->search && clew_id_set_has(query->search->rows, row))
        clew_bits_set(matrix->found, cell);
    if (is_write || matrix->measure == CLEW_BY_WAIT ||
        !is_inside(query, clew_history_other_end(history, row)))
        add_amount(matrix, history, cell, row);
}

static void widen(ClewMatrix *matrix, const ClewMatrixQuery *query G_GNUC_UNUSED,
                  ClewEvent row G_GNUC_UNUSED, guint32 pid, guint32 peer) {
    guint32 end = MAX(MAX(pid, peer) + 1, matrix->n_procs ? matrix->first + matrix->n_procs : 0);
    matrix->first = MIN(MIN(pid, peer), matrix->n_procs ? matrix->first : G_MAXUINT32);
    matrix->n_procs = end - matrix->first;
}

/* That of a column of the sheet that measures the same and reaches as far, or NULL. */
static const ClewScale *find_shared_scale(const ClewMatrix *matrix, const ClewMatrixQuery *query) {
    const ClewScale *scale = NULL;
    for (guint i = 0; query->table && i < query->table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(query->table, i);
        if (column->classes && clew_classes_use_gradient(column->classes) &&
            matrix->measure != CLEW_BY_MESSAGES && column->unit == measures[matrix->measure].unit &&
            column->scale.high >= matrix->most && (!scale || column->name == query->column))
            scale = &column->scale;
    }
    return scale;
}

static void choose_scale(ClewMatrix *matrix, const ClewMatrixQuery *query) {
    ClewScaleSurvey survey = CLEW_EMPTY_SURVEY;
    for (guint32 cell = 0; cell < matrix->side * matrix->side; cell++)
        if (matrix->cells[cell] > 0)
            clew_scale_survey_add(&survey, clew_real(matrix->cells[cell]), TRUE);
    matrix->n_filled = survey.n_parts;
    matrix->least = survey.least;
    matrix->most = survey.most;
    const ClewScale *shared = find_shared_scale(matrix, query);
    matrix->scale = shared ? *shared : clew_scale_fit(&survey, measures[matrix->measure].unit);
}

ClewMatrix *clew_matrix_new(const ClewMatrixQuery *query) {
    ClewMatrix *matrix = g_new0(ClewMatrix, 1);
    matrix->measure = query->measure;
    if ((query->range || query->table) && query->history->n_procs > MOST_UNTRIMMED)
        visit_ends(matrix, query, widen);
    if (matrix->n_procs == 0)
        matrix->n_procs = MAX(query->history->n_procs, 1);
    matrix->bin = (matrix->n_procs - 1) / LONGEST_SIDE + 1;
    matrix->side = (matrix->n_procs - 1) / matrix->bin + 1;
    matrix->cells = g_new0(double, (gsize)matrix->side * matrix->side);
    matrix->heaviest = g_new0(ClewEvent, (gsize)matrix->side * matrix->side);
    matrix->found = query->search ? clew_bits_new((gsize)matrix->side * matrix->side) : NULL;
    visit_ends(matrix, query, add_end);
    choose_scale(matrix, query);
    return matrix;
}

void clew_matrix_free(ClewMatrix *matrix) {
    g_free(matrix->found);
    g_free(matrix->heaviest);
    g_free(matrix->cells);
    g_free(matrix);
}

ClewColour clew_matrix_colour(const ClewMatrix *matrix, guint32 cell) {
    return clew_scale_colour(&matrix->scale, matrix->cells[cell]);
}

static void paint_amount(const ClewMatrix *matrix, const ClewPainter *painter, guint32 cell,
                         cairo_rectangle_t box, ClewColour colour) {
    g_autofree char *amount =
        clew_quantity_text(matrix->cells[cell], measures[matrix->measure].unit);
    gboolean is_light = 0.3 * colour.red + 0.6 * colour.green + 0.1 * colour.blue > 0.5;
    clew_painter_use(painter, (is_light ? &clew_light_theme : &clew_dark_theme)->ink, 1);
    if (clew_painter_text_width(painter, amount) + 4 <= box.width)
        clew_painter_text(painter, amount, box.x + box.width / 2, box.y + box.height / 2, 0.5, 0.5);
}

/* Two lines, since either alone is lost on one end of the gradient. */
static void frame_cell(const ClewPainter *painter, cairo_rectangle_t box) {
    cairo_rectangle(painter->cr, box.x, box.y, box.width, box.height);
    clew_painter_use(painter, painter->drawing->theme->background, 1);
    cairo_set_line_width(painter->cr, 5);
    cairo_stroke_preserve(painter->cr);
    clew_painter_use_ink(painter, 1);
    cairo_set_line_width(painter->cr, 2);
    cairo_stroke(painter->cr);
}

static void paint_cells(const ClewMatrix *matrix, guint32 selected, const ClewPainter *painter) {
    cairo_rectangle_t framed = {0};
    double least_size = matrix->n_filled <= FEW_CELLS ? 8 : 2;
    const cairo_rectangle_t *area = &painter->area;
    double width = matrix->bin * area->width / (painter->x.high - painter->x.low);
    double height = matrix->bin * area->height / (painter->y.high - painter->y.low);
    gboolean has_gaps = fmin(width, height) > 9;
    gboolean has_amounts = width > (matrix->measure == CLEW_BY_MESSAGES ? 36 : 58);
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
        if (has_gaps)
            box = (cairo_rectangle_t){box.x, box.y, box.width - 1, box.height - 1};
        ClewColour colour = clew_matrix_colour(matrix, cell);
        gboolean is_dimmed = matrix->found && !clew_bits_get(matrix->found, cell);
        clew_painter_use(painter, is_dimmed ? clew_painter_dim(painter, colour) : colour, 1);
        clew_painter_fill(painter, box);
        if (has_amounts && !is_dimmed && box.height >= CLEW_LINE)
            paint_amount(matrix, painter, cell, box, colour);
        clew_painter_add_target(painter, box, cell);
        framed = cell == selected ? box : framed;
    }
    if (framed.width > 0)
        frame_cell(painter, framed);
}

void clew_matrix_draw(const ClewMatrix *matrix, guint32 selected, ClewDrawing *drawing) {
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    const char *title = measures[matrix->measure].title;
    if (matrix->n_filled == 0) {
        clew_painter_use_ink(&painter, 0.7);
        clew_painter_text(&painter, measures[matrix->measure].lack, drawing->width / 2,
                          drawing->height / 2, 0.5, 0.5);
        return;
    }
    ClewKey key = {matrix->scale, measures[matrix->measure].unit, matrix->least, matrix->most};
    double legend = fmax(clew_painter_text_width(&painter, title), clew_key_width(&painter, key));
    painter.x = painter.y =
        (ClewAxis){"receiving rank", matrix->first - 0.5, matrix->first + matrix->n_procs - 0.5,
                   TRUE, .unit = CLEW_UNIT_ID};
    painter.y.title = "sending rank";
    painter.y_runs_down = TRUE;
    if (!clew_painter_add_axes(&painter, CLEW_MARGIN, legend + 2 * CLEW_MARGIN))
        return;
    double x = painter.area.x + painter.area.width + CLEW_MARGIN;
    clew_painter_text(&painter, title, x, CLEW_MARGIN, 0, 0);
    clew_paint_key(&painter, key, x, CLEW_MARGIN + CLEW_LINE + 4);
    clew_painter_clip(&painter);
    paint_cells(matrix, selected, &painter);
    cairo_restore(painter.cr);
}

static void append_ranks(GString *text, const ClewMatrix *matrix, guint32 index) {
    guint32 first = matrix->first + index * matrix->bin;
    guint32 last = MIN(first + matrix->bin, matrix->first + matrix->n_procs) - 1;
    if (last > first)
        g_string_append_printf(text, "ranks %u–%u", first, last);
    else
        g_string_append_printf(text, "rank %u", first);
}

char *clew_matrix_describe(const ClewMatrix *matrix, guint32 cell) {
    GString *text = g_string_new("From ");
    append_ranks(text, matrix, cell / matrix->side);
    append_ranks(g_string_append(text, " to "), matrix, cell % matrix->side);
    g_autofree char *amount =
        clew_quantity_text(matrix->cells[cell], measures[matrix->measure].unit);
    g_string_append_printf(text, "\n%s: %s", measures[matrix->measure].title, amount);
    return g_string_free(text, FALSE);
}
