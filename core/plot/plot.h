/* The points of `show ATTR(Y) wrt Z`. A plot is immutable, and can be drawn in any style. */
#pragma once

#include "plot/palette.h"

typedef enum {
    CLEW_PLOT_SCATTER,
    CLEW_PLOT_LINE,
    CLEW_PLOT_BAR,
    CLEW_PLOT_HEATMAP,
    CLEW_PLOT_HISTOGRAM,
    CLEW_N_PLOT_STYLES,
} ClewPlotStyle;

typedef struct {
    guint32 node;
    guint32 x;   /* the index of its Z */
    guint32 row; /* its pid, else its position within its Z */
    guint32 class;
} ClewPoint;

/* The nodes that a plot is about. */
typedef struct {
    const ClewTree *tree;
    const ClewIdSet *ys;
    const ClewIdSet *all_ys; /* also those outside X */
    const ClewIdSet *zs;
    gboolean ys_are_children; /* of X, whatever their names */
    gboolean zs_are_parents;  /* of the Y */
} ClewPlotNodes;

typedef struct {
    ClewStatement *statement; /* the show */
    ClewPlotNodes nodes;
    char *title;
    GArray *points; /* in depth-first order */
    /* Those of the whole attribute, so that plots of parts of it agree on colours. */
    ClewClasses *classes;
    ClewScale scale;
    ClewUnit unit;
    double least; /* of its points, if they are numbers */
    double most;
    guint32 *counts; /* by class: its points here */
    GArray *present; /* the classes that have any, ascending */
    guint32 holder;  /* the node that it keeps to, or CLEW_NONE if it has every Y of the tree */
    gboolean y_is_z;
    gboolean rows_are_pids;
    gboolean ys_are_ranks; /* procs or frames */
    gboolean ranks_repeat; /* some rank has several points */
    gboolean adds_up;      /* the attribute is a sum or a count */
} ClewPlot;

/* `hints` may be NULL. */
ClewPlot *clew_plot_new(const ClewContext *context, const ClewStatement *statement,
                        ClewPlotNodes nodes, GPtrArray *hints, GError **error);
ClewPlot *clew_plot_ref(const ClewPlot *plot);
void clew_plot_unref(ClewPlot *plot);

static inline const ClewPoint *clew_plot_point(const ClewPlot *plot, guint i) {
    return &g_array_index(plot->points, ClewPoint, i);
}

ClewColour clew_plot_colour(const ClewPlot *plot, guint32 class);

/* Whether its classes lie on a gradient, and are too many to be told apart there. */
gboolean clew_plot_is_continuous(const ClewPlot *plot);

/* The index of the point at or above a node, or CLEW_NONE. */
guint32 clew_plot_find_point(const ClewPlot *plot, guint32 node);

/* Adds every value that an attribute is computed or stored with, and returns their scale, so that
 * all views agree on colours. `classes` may be NULL. */
ClewScale clew_plot_survey(ClewClasses *classes, const ClewSheet *sheet, const ClewTree *tree,
                           ClewQuark name);

ClewPlotStyle clew_plot_default_style(const ClewPlot *plot);

/* As in scripts, and as in menus. */
const char *clew_plot_style_name(ClewPlotStyle style);
const char *clew_plot_style_title(ClewPlotStyle style);
gboolean clew_plot_style_parse(const char *name, ClewPlotStyle *style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPlot, clew_plot_unref)
