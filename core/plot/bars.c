/* Lays out the bars of a bar chart and of a histogram. */
#include "plot/figure.h"

enum { MOST_NAMED_PARTS = 14 };

#define BAR_WIDTH 0.8

/* The bars at one place on the axis. */
typedef struct {
    guint32 count;
    guint32 n_placed;
    double total;
} Slot;

static ClewMark stand(ClewMark mark, double base) {
    mark.height = fabs(mark.y - base);
    mark.y = base / 2 + mark.y / 2;
    return mark;
}

/* The parts of a rank's total stand on each other. All others that share a place stand side by
 * side. */
static void place_bars(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    guint32 n_slots = 0;
    for (guint i = 0; i < plot->points->len; i++)
        n_slots = MAX(n_slots, clew_figure_x_of(figure, i) + 1);
    g_autofree Slot *slots = g_new0(Slot, n_slots + 1);
    for (guint i = 0; i < plot->points->len; i++)
        slots[clew_figure_x_of(figure, i)].count++;
    for (guint i = 0; i < plot->points->len; i++) {
        Slot *slot = &slots[clew_figure_x_of(figure, i)];
        ClewMark bar = clew_figure_point_mark(figure, i);
        double base = plot->classes->numeric ? slot->total : -1;
        bar.width = BAR_WIDTH;
        if (figure->is_stacked) {
            bar.y = slot->total += bar.y;
        } else {
            bar.width /= slot->count;
            bar.x += (slot->n_placed++ + 0.5) * bar.width - BAR_WIDTH / 2;
        }
        bar = stand(bar, base);
        g_array_append_val(figure->bars, bar);
    }
}

static void make_bins(ClewFigure *figure) {
    const GArray *present = figure->plot->present;
    double low = clew_figure_height(figure, clew_ids_get(present, 0));
    double width =
        clew_figure_height(figure, clew_ids_get(present, present->len - 1)) / CLEW_N_BINS -
        low / CLEW_N_BINS;
    for (guint i = 0; i < present->len; i++) {
        guint32 class = clew_ids_get(present, i);
        double bin =
            fmin(floor((clew_figure_height(figure, class) - low) / width), CLEW_N_BINS - 1);
        ClewMark bar = {low + (bin + 0.5) * width, 0, width * 0.92, 0, class, 0, CLEW_NONE};
        GArray *bars = figure->bars;
        if (bars->len == 0 || g_array_index(bars, ClewMark, bars->len - 1).x < bar.x)
            g_array_append_val(bars, bar);
        ClewMark *last = &g_array_index(bars, ClewMark, bars->len - 1);
        last->height += figure->plot->counts[class];
        last->y = last->height / 2;
    }
}

static void make_histogram(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    figure->x.names_classes = !plot->classes->numeric || plot->present->len <= CLEW_N_BINS;
    if (!figure->x.names_classes) {
        make_bins(figure);
        return;
    }
    for (guint i = 0; i < plot->present->len; i++) {
        guint32 class = clew_ids_get(plot->present, i);
        guint32 count = plot->counts[class];
        ClewMark bar = stand((ClewMark){i, count, BAR_WIDTH, 0, class, count, CLEW_NONE}, 0);
        g_array_append_val(figure->bars, bar);
    }
}

void clew_figure_make_bars(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    figure->bars = g_array_new(FALSE, FALSE, sizeof(ClewMark));
    if (figure->style == CLEW_PLOT_HISTOGRAM) {
        make_histogram(figure);
        return;
    }
    figure->is_stacked = figure->across == CLEW_ACROSS_RANKS && plot->y_is_z && plot->adds_up &&
                         plot->ranks_repeat && plot->classes->numeric && plot->least >= 0;
    place_bars(figure);
}

/* Names need a line each. The parts of a long run are too many for that, and are read as a series.
 */
gboolean clew_figure_suits_sideways(const ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    return figure->style == CLEW_PLOT_BAR && figure->across == CLEW_ACROSS_POINTS &&
           (plot->points->len <= MOST_NAMED_PARTS || !plot->nodes.ys_are_children ||
            plot->nodes.tree->stored);
}

void clew_figure_turn(ClewFigure *figure) {
    ClewAxis along = figure->x;
    figure->x = figure->y;
    figure->y = along;
    figure->y.title = "";
    figure->y.names_points = figure->y_runs_down = figure->is_sideways = TRUE;
    for (guint i = 0; i < figure->bars->len; i++) {
        ClewMark *bar = &g_array_index(figure->bars, ClewMark, i);
        *bar = (ClewMark){bar->y,     bar->x,      bar->height, bar->width,
                          bar->class, bar->weight, bar->point};
    }
}
