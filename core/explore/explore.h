/* Makes the races of a good run fall otherwise, until a run fails or all orders are tried.
 *
 * Each new run is the replay of an earlier one as far as that does not depend on one choice, then
 * another outcome of the choice, and then whatever comes. It is not made if some run has begun so
 * already. So no order comes twice, and from any run each other order is a few steps away. */
#pragma once

#include "explore/changes.h"
#include "explore/data.h"
#include "lang/source.h"

#define CLEW_SYNCHRONY_WORDS "no send is buffered and every collective synchronises"

typedef enum {
    CLEW_VERDICT_PASSES,
    CLEW_VERDICT_FAILS,
    /* These say nothing about the program. */
    CLEW_VERDICT_NOT_FORCED, /* this MPI, or an order that the trace does not show, prevents it */
    CLEW_VERDICT_DEPARTS,    /* the program did not repeat its calls */
    CLEW_VERDICT_TOO_SLOW,
    CLEW_N_VERDICTS,
} ClewVerdict;

/* How a guided run ended. The exploration frees the members. */
typedef struct {
    char *bundle;
    char *output; /* the end of what it printed */
    int status;
    GArray *steps;     /* of the guide, that each rank got to */
    char *departure;   /* in words, or NULL */
    gboolean is_stuck; /* it was ended because it did not get through its guide */
    gboolean had_ample_time;
} ClewLaunchEnd;

typedef struct {
    guint most_runs;
    gboolean (*launch)(const ClewPlan *guide, ClewLaunchEnd *end, gpointer data, GError **error);
    /* After each run. Those that confirm or reduce a result have the number 0. */
    void (*tell)(guint number, const char *change, ClewVerdict verdict, gpointer data);
    gpointer data;
    const ClewProgress *progress;
    const ClewSource *script; /* whose failures are errors too, or NULL */
} ClewExploreWish;

/* The choices that one stack makes, on any rank. */
typedef struct {
    ClewCallSite from;
    GArray *ranks;
    guint n_runs;
    guint n_unforced; /* options that were given up */
    guint64 n_left;   /* options that are known and untried */
    ClewDataEffect effect;
} ClewRace;

typedef struct {
    char *bundle;
    char *output;
    int status;
    gboolean was_stopped;
    GPtrArray *errors;
    gboolean synchronises;
    GArray *changes;  /* ClewChange */
    guint n_untested; /* further changes, which may or may not matter */
} ClewFailure;

typedef struct {
    guint n_runs[CLEW_N_VERDICTS];
    guint n_orders; /* with the recorded one */
    GArray *races;  /* ClewRace */
    gboolean has_synchronised;
    gboolean is_whole; /* the recording has all its calls */
    gboolean was_interrupted;
    guint n_known_errors; /* of the recording, which do not count */
    int recorded_status;
    char *departure;      /* the first, or NULL */
    ClewFailure *failure; /* or NULL */
} ClewExploration;

/* Takes over `recording`. */
ClewExploration *clew_explore(ClewRun *recording, const ClewExploreWish *wish, GError **error);
void clew_exploration_free(ClewExploration *exploration);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewExploration, clew_exploration_free)
