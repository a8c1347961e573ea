/* A plot laid out in one style: marks between two axes, in the units of the data.
 * The cairo and text renderers both draw from it, so they agree. */
#pragma once

#include "plot/plot.h"

/* The most bars of a histogram. */
enum { CLEW_N_BINS = 24 };

typedef struct {
    const char *title;
    double low;
    double high;
    gboolean is_whole;      /* ticks only at whole numbers */
    gboolean names_classes; /* position k stands for the plot's k-th present class */
    gboolean names_points;  /* or for its k-th point */
    ClewUnit unit;
} ClewAxis;

/* A box by its middle. A dot has no height. */
typedef struct {
    double x;
    double y;
    double width;
    double height;
    guint32 class;
    guint32 weight; /* how common it is: where marks collide, the rarest shows */
    guint32 point;  /* its index, or CLEW_NONE for a histogram's bar */
} ClewMark;

/* What gives a point its place along the plot. */
typedef enum {
    CLEW_ACROSS_ZS,     /* the index of its Z */
    CLEW_ACROSS_RANKS,  /* its rank, where Z is a proc */
    CLEW_ACROSS_POINTS, /* its own order, among the events or children of one node */
} ClewAcross;

typedef struct {
    ClewPlot *plot;
    ClewPlotStyle style;
    ClewAcross across;
    gboolean is_stacked;
    gboolean is_sideways; /* bars that lie, each beside its name */
    gboolean y_runs_down;
    ClewAxis x;
    ClewAxis y;
    guint n_marks;
    guint32 *places;  /* by class: its place among the present ones */
    guint32 *weights; /* by class, as in its marks */
    GArray *bars;     /* ClewMark, in the styles that have bars */
} ClewFigure;

ClewFigure *clew_figure_new(const ClewPlot *plot, ClewPlotStyle style);

/* The same, but never sideways. */
ClewFigure *clew_figure_new_upright(const ClewPlot *plot, ClewPlotStyle style);
ClewFigure *clew_figure_ref(const ClewFigure *figure);
void clew_figure_unref(ClewFigure *figure);

static inline gboolean clew_figure_plots_values(const ClewFigure *figure) {
    return figure->style == CLEW_PLOT_LINE || figure->style == CLEW_PLOT_BAR ||
           (figure->style == CLEW_PLOT_SCATTER && figure->plot->y_is_z);
}

/* A value that is no number stands at its class's place. */
static inline double clew_figure_height(const ClewFigure *figure, guint32 class) {
    const ClewClasses *classes = figure->plot->classes;
    return classes->numeric ? clew_value_to_real(clew_classes_value(classes, class))
                            : figure->places[class];
}

static inline guint32 clew_figure_x_of(const ClewFigure *figure, guint i) {
    const ClewPoint *point = clew_plot_point(figure->plot, i);
    if (figure->across == CLEW_ACROSS_ZS)
        return point->x;
    return figure->across == CLEW_ACROSS_RANKS ? point->row : i;
}

static inline ClewMark clew_figure_point_mark(const ClewFigure *figure, guint i) {
    const ClewPlot *plot = figure->plot;
    const ClewPoint *point = clew_plot_point(plot, i);
    double y =
        clew_figure_plots_values(figure) ? clew_figure_height(figure, point->class) : point->row;
    return (ClewMark){
        clew_figure_x_of(figure, i),   y, 1, figure->style == CLEW_PLOT_HEATMAP, point->class,
        figure->weights[point->class], i};
}

static inline ClewMark clew_figure_mark(const ClewFigure *figure, guint i) {
    return figure->bars ? g_array_index(figure->bars, ClewMark, i)
                        : clew_figure_point_mark(figure, i);
}

/* The index of the mark that stands for a point. */
guint clew_figure_mark_of(const ClewFigure *figure, guint point);

/* A present class's value, with the digits that tell it from the next. */
char *clew_figure_class_label(const ClewFigure *figure, guint32 class);

/* A few lines for a tooltip. */
char *clew_figure_describe_mark(const ClewFigure *figure, guint i);

/* The distance between round ticks, for at most about `most` of them. */
double clew_axis_step(const ClewAxis *axis, double most);

/* `figure` may be NULL for an axis that names no classes. */
char *clew_figure_tick_label(const ClewFigure *figure, const ClewAxis *axis, double value);

/* The present classes worth a place in a legend, ascending: all, or else the rarest and the most
 * common. */
GArray *clew_plot_legend_classes(const ClewPlot *plot, guint most);

/* Steps of making a figure. */
void clew_figure_make_bars(ClewFigure *figure);
gboolean clew_figure_suits_sideways(const ClewFigure *figure);
void clew_figure_turn(ClewFigure *figure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewFigure, clew_figure_unref)
