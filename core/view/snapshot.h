/* A state with all that a window shows of it worked out, so that showing it is quick. */
#pragma once

#include "plot/figure.h"
#include "view/table.h"
#include "view/transcript.h"

typedef struct {
    ClewState *state;
    GPtrArray *tables;  /* a ClewTable for each match */
    GPtrArray *figures; /* a ClewFigure for each plot */
    ClewTranscript *transcript;
} ClewSnapshot;

/* Shares what it can with `earlier`, which may be NULL. Takes over the transcript. */
ClewSnapshot *clew_snapshot_new(const ClewState *state, const ClewSnapshot *earlier,
                                ClewTranscript *transcript);
ClewSnapshot *clew_snapshot_ref(const ClewSnapshot *snapshot);
void clew_snapshot_unref(ClewSnapshot *snapshot);

/* The table of the match with that name, or NULL. */
const ClewTable *clew_snapshot_find_table(const ClewSnapshot *snapshot, GQuark name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSnapshot, clew_snapshot_unref)
