/* A place is where a program gives data: a send or a collective with its whole stack, on any rank.
 * In a trace without sites it is a kind of event with its tag. */
#pragma once

#include "history/locations.h"
#include "history/one-sided/direction.h"

typedef struct {
    guint64 kind;      /* of its events */
    guint64 routines;  /* that, and the names on its stack, which stay when lines move */
    guint64 lines;     /* that, and the lines */
    ClewEvent example; /* its event with the lowest logical time */
} ClewDataPlace;

typedef struct {
    const ClewHistory *history;
    guint32 *of_event; /* a Read has that of its sender; CLEW_NONE without one, and for a marker */
    GArray *all;       /* ClewDataPlace */
} ClewDataPlaces;

ClewDataPlaces *clew_data_places_new(const ClewHistory *history);
void clew_data_places_free(ClewDataPlaces *places);

/* For each place: the same one in another run, whose lines may have moved; or CLEW_NONE. */
guint32 *clew_data_places_match(const ClewDataPlaces *places, const ClewDataPlaces *other);

static inline const ClewDataPlace *clew_data_place_at(const ClewDataPlaces *places, guint32 i) {
    return &g_array_index(places->all, ClewDataPlace, i);
}

/* An access that reads counts too, since no other event stands for its data. What an atomic fetches
 * is a matter of timing. */
static inline gboolean clew_event_gives(const ClewHistory *history, ClewEvent event) {
    ClewType type = clew_history_type(history, event);
    if (type == CLEW_ONE_SIDED)
        return clew_history_op(history, event)->reads != clew_history_op(history, event)->writes;
    return type == CLEW_WRITE || type == CLEW_MULTICAST || type == CLEW_COLLECTIVE ||
           type == CLEW_FILE;
}

/* The Write or Multicast that a Read got, or CLEW_NONE. */
static inline ClewEvent clew_event_sender(const ClewHistory *history, ClewEvent read) {
    const ClewInstance *instance = clew_history_instance(history, read);
    return instance ? instance->root : history->link[read];
}

/* The end of those events of its rank that came before it was started. */
static inline ClewEvent clew_event_start(const ClewHistory *history, guint32 pid, ClewEvent event) {
    gint64 posted = clew_history_code(history, CLEW_FIELD_POSTED, event);
    return posted == CLEW_NIL_CODE ? event : MIN(event, history->first[pid] + (guint32)posted);
}

/* Of the call that was handed the buffer, which need not be the one that completed the event. */
ClewCallSite clew_event_start_site(const ClewHistory *history, ClewEvent event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewDataPlaces, clew_data_places_free)
