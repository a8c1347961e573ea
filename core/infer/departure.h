/* A place where a run does not do what a model expects. */
#pragma once

#include "history/history.h"

#include <json.h>

/* The order matters. The first five leave an event similar to the expected one, each more so than
 * the one before, and those from CLEW_DEPARTURE_WILDCARD on count only on request. */
typedef enum {
    CLEW_DEPARTURE_PEER,
    CLEW_DEPARTURE_TAG,
    CLEW_DEPARTURE_SIZE,
    CLEW_DEPARTURE_COMM,
    CLEW_DEPARTURE_REDUCTION,
    CLEW_DEPARTURE_OTHER, /* another kind of event in the place of the expected one */
    CLEW_DEPARTURE_MISSING,
    CLEW_DEPARTURE_EXTRA,
    CLEW_DEPARTURE_SWAPPED,
    CLEW_DEPARTURE_BLOCKED, /* in the right call, which never returned */
    CLEW_DEPARTURE_STOPPED, /* its events end too soon */
    CLEW_DEPARTURE_WILDCARD,
    CLEW_DEPARTURE_TIMING,
    CLEW_DEPARTURE_COUNT,
} ClewDepartureKind;

typedef struct {
    ClewDepartureKind kind;
    guint32 pid; /* CLEW_NONE for CLEW_DEPARTURE_COUNT, in which all ranks agree */
    /* The event or pending call that was found. If the rank has no more, its last event, or
     * CLEW_NONE. */
    ClewEvent event;
    ClewEvent reference; /* an event of the modelled run like the expected one, or CLEW_NONE */
    gboolean is_end_due; /* nothing more was expected of the rank */
    guint32 iteration;   /* of the outermost loop, from 0; CLEW_NONE outside loops */
    GArray *iterations;  /* of each loop around it, outermost first */
    guint32 overall;   /* the inner loop's iteration counted through all outer ones, or CLEW_NONE */
    guint32 n_repeats; /* how often it happens again on that rank */
    ClewQuark site;    /* the line to look at, or 0 */
    /* Plain text, not markup. */
    char *place;    /* "iteration 41", "the set-up" */
    char *expected; /* "a send to 14 (pid + 1)" */
    char *found;    /* "a send to 5" */
    char *text;     /* all of it as one sentence */
} ClewDeparture;

void clew_departure_free(ClewDeparture *departure);

/* "peer" for programs, "A wrong peer" for people. */
const char *clew_departure_kind_name(ClewDepartureKind kind);
const char *clew_departure_kind_headline(ClewDepartureKind kind);

/* An array of objects. `history` is the one that the events are in. */
json_object *clew_departures_json(const GPtrArray *departures, const ClewHistory *history);
