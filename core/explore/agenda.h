/* The options that wait to be tried, by the stacks that have them. */
#pragma once

#include "explore/trials.h"

typedef struct {
    ClewTrial *trial;
    ClewOption option;
} ClewCandidate;

typedef struct {
    ClewRace race;
    GQueue candidates;
    guint n_weighed;  /* pairs of earlier runs */
    gboolean is_real; /* one of its options has turned out possible */
} ClewTopic;

typedef struct {
    GPtrArray *topics; /* in the order in which they were met */
    GHashTable *by_stack;
    guint most_queued; /* for each */
} ClewAgenda;

ClewAgenda clew_agenda_make(guint most_runs);
void clew_agenda_clear(ClewAgenda *agenda);

/* Returns whether any of the study's options was queued. */
gboolean clew_agenda_add(ClewAgenda *agenda, const ClewStudy *study);

/* Of those with candidates, the one with the fewest runs; or NULL. */
ClewTopic *clew_agenda_next(const ClewAgenda *agenda);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewAgenda, clew_agenda_clear)
