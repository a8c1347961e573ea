/* When a match's steps and phases ran. It is immutable. */
#pragma once

#include "timeline/bars.h"
#include "tree/tree.h"

/* Two levels of named pt-chains, and the p-chains. */
enum { CLEW_MOST_BAND_ROWS = 3 };

typedef struct {
    ClewInterval interval;
    guint32 node;
} ClewBand;

typedef struct {
    guint n_rows;
    /* ClewBand, in order. Where ranks are in two at once, those meet in the middle. */
    GArray *rows[CLEW_MOST_BAND_ROWS];
    guint32 *name_numbers; /* by the tree's kinds: the same for the same name, to colour by */
} ClewBands;

ClewBands *clew_bands_new(const ClewBars *bars, const ClewTree *tree);
ClewBands *clew_bands_ref(const ClewBands *bands);
void clew_bands_unref(ClewBands *bands);

/* The index of the first that is not over before `time`, or the row's length. */
guint clew_bands_seek(const GArray *row, double time);

/* NULL if the node has none. */
const ClewBand *clew_bands_find(const ClewBands *bands, guint32 node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewBands, clew_bands_unref)
