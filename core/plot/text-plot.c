/* A figure in characters, with a symbol for each class in place of its colour. */
#include "plot/draw.h"
#include "plot/wording.h"
#include "tree/node.h"

#include <string.h>

enum { MOST_COLUMNS = 60, MOST_ROWS = 8, WIDEST_SPACING = 4 };

static const char symbols[] = "ox+*#@%&";
static const char shades[] = ".:-=+*#@";
#define N_SYMBOLS ((guint)sizeof symbols - 1)

typedef struct {
    const ClewFigure *figure;
    GArray *listed; /* the classes that have a symbol of their own */
    ClewAxis y;     /* from the middle of the first row to that of the last */
    double x_low;
    double x_high;
    int n_columns;
    int n_rows;
    char cells[MOST_ROWS][MOST_COLUMNS + 1];
    guint32 weights[MOST_ROWS][MOST_COLUMNS];
} Grid;

/* Text has the language's names and numbers, without units. */
static char *tick_label(const ClewFigure *figure, const ClewAxis *axis, double value) {
    enum { LONGEST = 14 };
    if (!axis->names_classes) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        const char *format = value == floor(value) ? "%.12g" : "%.6g";
        return g_strdup(g_ascii_formatd(digits, sizeof digits, format, value + 0.0));
    }
    const ClewPlot *plot = figure->plot;
    GString *label = g_string_new(NULL);
    if (value >= 0 && value < plot->present->len)
        clew_value_append_briefly(
            label, clew_classes_value(plot->classes, clew_ids_get(plot->present, (gsize)value)),
            LONGEST);
    return g_string_free(label, FALSE);
}

static const char *title_of(const ClewFigure *figure, const ClewAxis *axis) {
    const ClewStatement *show = figure->plot->statement;
    if (axis->title == clew_plot_quantity(figure->plot))
        return clew_word_text(show->expr->name);
    return axis->title == clew_plot_z_noun(figure->plot) ? clew_word_text(show->wrt) : axis->title;
}

static int cell_along(double value, double low, double high, int n_cells) {
    double fraction = (value - low) / (high - low);
    return fraction > 0 ? (int)round(fmin(fraction, 1) * (n_cells - 1)) : 0;
}

static char symbol_of(const Grid *grid, guint32 class) {
    const ClewPlot *plot = grid->figure->plot;
    const ClewClasses *classes = plot->classes;
    if (clew_plot_is_continuous(plot))
        return shades[cell_along(clew_value_to_real(clew_classes_value(classes, class)),
                                 plot->least, plot->most, N_SYMBOLS)];
    for (guint i = 0; i < grid->listed->len; i++)
        if (clew_ids_get(grid->listed, i) == class)
            return symbols[i];
    return '.';
}

static void size_grid(Grid *grid) {
    const ClewAxis *x = &grid->figure->x;
    const ClewAxis *y = &grid->y;
    const ClewFigure *figure = grid->figure;
    gboolean side_by_side = figure->style == CLEW_PLOT_BAR && !figure->is_stacked &&
                            (!figure->plot->y_is_z ||
                             (figure->across == CLEW_ACROSS_RANKS && figure->plot->ranks_repeat));
    gboolean on_steps = x->is_whole && !side_by_side;
    grid->x_low = on_steps ? ceil(x->low) : x->low;
    grid->x_high = on_steps ? floor(x->high) : x->high;
    double steps = grid->x_high - grid->x_low;
    grid->n_columns = MOST_COLUMNS;
    if (on_steps && steps < MOST_COLUMNS)
        grid->n_columns =
            (int)steps * (int)fmin((MOST_COLUMNS - 1) / fmax(steps, 1), WIDEST_SPACING) + 1;
    grid->n_rows =
        y->is_whole || y->high == y->low ? (int)fmin(y->high - y->low + 1, MOST_ROWS) : MOST_ROWS;
    for (int row = 0; row < grid->n_rows; row++)
        memset(grid->cells[row], ' ', (gsize)grid->n_columns);
}

static void place_mark(Grid *grid, ClewMark mark) {
    const ClewAxis *y = &grid->y;
    double reach = grid->figure->bars ? mark.height / 2 : 0;
    int column = cell_along(mark.x, grid->x_low, grid->x_high, grid->n_columns);
    int last = cell_along(mark.y + reach, y->low, y->high, grid->n_rows);
    for (int row = cell_along(mark.y - reach, y->low, y->high, grid->n_rows); row <= last; row++) {
        if (grid->cells[row][column] == ' ' || mark.weight < grid->weights[row][column]) {
            grid->cells[row][column] = symbol_of(grid, mark.class);
            grid->weights[row][column] = mark.weight;
        }
    }
}

static void append_grid(Grid *grid, GString *out) {
    const ClewFigure *figure = grid->figure;
    gboolean runs_down = figure->y_runs_down;
    g_autofree char *top = tick_label(figure, &grid->y, runs_down ? grid->y.low : grid->y.high);
    g_autofree char *bottom = tick_label(figure, &grid->y, runs_down ? grid->y.high : grid->y.low);
    int margin = (int)MAX(strlen(top), strlen(bottom));
    g_string_append_printf(out, "  %s\n", title_of(figure, &figure->y));
    for (int line = 0; line < grid->n_rows; line++) {
        char *cells = g_strchomp(grid->cells[runs_down ? line : grid->n_rows - 1 - line]);
        const char *label = line == grid->n_rows - 1 ? bottom : "";
        g_string_append_printf(out, "  %*s |%s%s\n", margin, line == 0 ? top : label,
                               *cells ? " " : "", cells);
    }
    g_autofree char *rule = g_strnfill((gsize)grid->n_columns + 1, '-');
    g_autofree char *first =
        tick_label(figure, &figure->x, figure->x.is_whole ? ceil(grid->x_low) : grid->x_low);
    g_autofree char *last =
        tick_label(figure, &figure->x, figure->x.is_whole ? floor(grid->x_high) : grid->x_high);
    g_string_append_printf(out, "  %*s +%s %s\n  %*s   %s", margin, "", rule,
                           title_of(figure, &figure->x), margin, "", first);
    if (!g_str_equal(first, last))
        g_string_append_printf(out, " %*s", MAX(grid->n_columns - (int)strlen(first) - 1, 0), last);
    g_string_append_c(out, '\n');
}

static void append_legend(const Grid *grid, GString *out) {
    const ClewPlot *plot = grid->figure->plot;
    const ClewClasses *classes = plot->classes;
    if (clew_plot_is_continuous(plot)) {
        g_string_append_printf(out, "  %s from %.6g to %.6g\n", shades, plot->least, plot->most);
        return;
    }
    for (guint i = 0; i < grid->listed->len; i++) {
        guint32 class = clew_ids_get(grid->listed, i);
        g_string_append_printf(out, "%s%c = ", i ? ", " : "  ", symbols[i]);
        clew_value_append_briefly(out, clew_classes_value(classes, class), 24);
        g_string_append_printf(out, " (%u)", plot->counts[class]);
    }
    g_string_append(out, grid->listed->len < plot->present->len ? ", . = others\n" : "\n");
}

/* The grid is too coarse to read a rank from, so the few points of a rare class are named. */
static void append_rare_points(const Grid *grid, GString *out) {
    enum { MOST_NAMED = 4, POINTS_PER_RARE_ONE = 16 };
    const ClewFigure *figure = grid->figure;
    const ClewPlot *plot = figure->plot;
    guint most = MIN(MOST_NAMED, figure->n_marks / POINTS_PER_RARE_ONE);
    guint n_named = 0;
    for (guint i = 0; i < figure->n_marks && n_named < MOST_NAMED; i++) {
        ClewMark mark = clew_figure_mark(figure, i);
        if (mark.point == CLEW_NONE || plot->counts[mark.class] > most)
            continue;
        guint32 node = clew_plot_point(plot, mark.point)->node;
        mark = clew_figure_point_mark(figure, mark.point);
        g_autofree char *x = tick_label(figure, &figure->x, mark.x);
        g_autofree char *y = tick_label(figure, &figure->y, mark.y);
        g_string_append_printf(out, "  %c is at %s %s, %s %s: ", symbol_of(grid, mark.class),
                               title_of(figure, &figure->x), x, title_of(figure, &figure->y), y);
        clew_value_append(out, clew_node(plot->nodes.tree, node));
        g_string_append_c(out, '\n');
        n_named++;
    }
}

void clew_figure_append_text(const ClewFigure *figure, GString *out) {
    if (figure->n_marks == 0)
        return;
    g_autoptr(ClewFigure) upright =
        figure->is_sideways ? clew_figure_new_upright(figure->plot, figure->style) : NULL;
    figure = upright ? upright : figure;
    g_autoptr(GArray) listed = clew_plot_legend_classes(figure->plot, N_SYMBOLS);
    Grid grid = {.figure = figure, .listed = listed, .y = figure->y};
    if (figure->style == CLEW_PLOT_HEATMAP) {
        grid.y.low += 0.5;
        grid.y.high -= 0.5;
    }
    size_grid(&grid);
    for (guint i = 0; i < figure->n_marks; i++)
        place_mark(&grid, clew_figure_mark(figure, i));
    append_grid(&grid, out);
    append_legend(&grid, out);
    if (!clew_plot_is_continuous(figure->plot))
        append_rare_points(&grid, out);
}
