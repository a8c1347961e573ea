/* The statements that clicks stand for. */
#pragma once

#include "view/table.h"

/* An attribute that a menu offers. */
typedef struct {
    const char *title;
    const char *name;
    const char *formula;
    guint needs; /* the ClewField that the trace must have */
} ClewReadyMade;

/* Each goes up to one without a title. A plot of a built-in attribute has no formula. */
extern const ClewReadyMade clew_ready_made[];
extern const ClewReadyMade clew_ready_plots[];

/* "with run foreach step ", for all nodes of the kind of `node`. */
char *clew_phrase_foreach(const ClewTree *tree, guint32 node);

/* Computes the largest value that a stored column has below such nodes. NULL if it has none. */
char *clew_phrase_largest(const ClewTable *table, const ClewTableColumn *column, guint32 node);

/* What to show first of a trace that has no events to model. */
const char *clew_phrase_first_look(const ClewHistory *history);

/* The same for the nodes that a formula is computed on. */
char *clew_phrase_foreach_of(const ClewFormula *formula);

/* Plots a column on all nodes of the kind of `node`. */
char *clew_phrase_show(const ClewTree *tree, guint32 node, ClewQuark attribute);

/* The same for one of clew_ready_plots, which it computes first if need be. */
char *clew_phrase_ready_plot(const ClewTable *table, guint32 node, const ClewReadyMade *row);

/* The show that made a plot, without a style. It tells a plot from all others. */
char *clew_phrase_plot(const ClewPlot *plot);

/* `words`, such as "break before", and then the node. */
char *clew_phrase_at(const char *words, const ClewTree *tree, guint32 node);
