/* A plot in plain words. */
#pragma once

#include "plot/plot.h"

/* The totals that the window and an inferred model offer, as `compute` takes them. A message's
 * bytes count once, where they are sent. */
#define CLEW_TOTAL_BYTES "sum(bytes(W)) + sum(bytes(M)) + sum(bytes(C))"
#define CLEW_TOTAL_WAIT "sum(wait(leaf))"

/* Appends a formula. The total of bytes also takes in a run's accesses, if it has any. */
void clew_append_formula(GString *out, const char *formula, const ClewHistory *history);

/* "total wait" for a ready-made attribute. The user's own keep their names. */
const char *clew_plot_quantity(const ClewPlot *plot);

/* What one Z is called: "step", "event" or "phase". */
const char *clew_plot_z_noun(const ClewPlot *plot);

/* "Total wait by rank". */
char *clew_plot_subject(const ClewPlot *plot);

/* "step[2] › rank 3", or NULL for a plot of the whole tree. */
char *clew_plot_place(const ClewPlot *plot);

/* Both: "Total wait by rank in step[2]". */
char *clew_plot_heading(const ClewPlot *plot);
