/* A state with all that a window shows of it worked out, so that showing it is quick. */
#pragma once

#include "plot/figure.h"
#include "view/table.h"
#include "view/transcript.h"

typedef struct {
    ClewState *state;
    GPtrArray *tables;  /* a ClewTable for each match */
    GPtrArray *figures; /* a ClewFigure for each plot */
    GHashTable *closed; /* the statements of the plots that the user has closed */
    ClewTranscript *transcript;
    GPtrArray *offers; /* the names of the ready-made trees that are not made yet */
} ClewSnapshot;

/* Shares what it can with `earlier`, which may be NULL. Takes over the transcript. */
ClewSnapshot *clew_snapshot_new(const ClewState *state, const ClewSnapshot *earlier,
                                ClewTranscript *transcript);
ClewSnapshot *clew_snapshot_ref(const ClewSnapshot *snapshot);
void clew_snapshot_unref(ClewSnapshot *snapshot);

static inline gboolean clew_snapshot_is_closed(const ClewSnapshot *snapshot, const ClewPlot *plot) {
    return g_hash_table_contains(snapshot->closed, plot->statement);
}

/* A copy in which the plot of that statement, or with NULL every plot, is closed or open. Returns
 * NULL if that changes nothing. A plot stays closed until a statement shows it anew. */
ClewSnapshot *clew_snapshot_set_closed(const ClewSnapshot *snapshot, const ClewStatement *statement,
                                       gboolean is_closed);

/* The table of the match with that name, or NULL. */
const ClewTable *clew_snapshot_find_table(const ClewSnapshot *snapshot, ClewQuark name);

/* NULL once the tree has been replaced. */
const ClewTable *clew_snapshot_table_of(const ClewSnapshot *snapshot, const ClewTree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSnapshot, clew_snapshot_unref)
