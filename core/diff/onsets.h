/* Where each rank's data first differs, and what came just before. */
#pragma once

#include "diff/differences.h"

/* Its events are the bad run's, and CLEW_NONE where there is no such one. */
typedef struct {
    guint32 pid;
    ClewEvent event;
    gboolean is_got;
    gboolean
        is_source;    /* all that the rank had received was the same, and so was what it was sent */
    ClewEvent start;  /* the rank's events before this one came before the buffer */
    guint32 time;     /* orders onsets causally */
    guint32 n_passes; /* its thread's earlier events with its place and peer */
    gboolean shares_place; /* with another thread */
    ClewEvent after;       /* its thread's last pass, or a later event that received */
    ClewEvent noise;       /* the last that received noise */
    ClewEvent race;        /* since that pass: the first receive that timing gave another message */
    ClewEvent race_in_reference; /* what came in its turn there */
} ClewOnset;

/* ClewOnset: one for each rank whose data differs, earliest first. */
GArray *clew_find_onsets(const ClewDifferences *differences);

/* The first event that gave what the good runs agree on and the bad one does not, at a place that
 * is noise only on other ranks or later; or CLEW_NONE. */
ClewEvent clew_find_suspect(const ClewDifferences *differences);
