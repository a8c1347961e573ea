/* The search behind every question of history/order/order.h; private to this folder.
 *
 * What an event reaches on a process is a suffix of it (a prefix, going back), so a search keeps
 * one frontier for each process. It scans each newly reached stretch once, breadth first.
 *
 * Both directions share the code through keys: an event's key is its id times the direction, so
 * the search always moves towards higher keys. */
#pragma once

#include "history/order/order.h"

enum { FORWARD = 1, BACKWARD = -1 };

#define UNREACHED G_MAXINT64
#define NO_GOAL G_MININT64

typedef struct {
    gint64 start; /* keys start..stop-1 are to be scanned */
    gint64 stop;
    ClewEvent via;  /* where the edge that led here leaves from */
    guint32 parent; /* the stretch that holds `via`; CLEW_NONE if that is a seed */
} Stretch;

typedef struct {
    gint64 frontier; /* the lowest key reached */
    gint64 goal;     /* reaching this key or a lower one ends the search */
    gint64 seed;     /* the lowest key among the starting events */
} Process;

struct ClewOrder {
    const ClewHistory *history;
    Process *processes;
    guint32 *group_marks; /* by group of an instance: the slot that last spread, or CLEW_NONE */
    GArray *touched_processes;
    GArray *touched_groups;
    GArray *goal_processes;
    GArray *stretches;
    gint64 direction;
    gint64 horizon;  /* events whose logical time, as a key, is higher cannot reach the goal */
    guint32 current; /* the stretch being scanned */
    gboolean found;  /* the last stretch starts at or before a goal */
};

static inline Process *process_of(const ClewOrder *order, ClewEvent event) {
    return &order->processes[clew_history_pid(order->history, event)];
}

/* Goals stay until they are cleared, and set how far a search has to look. */
void clew_order_clear_goals(ClewOrder *order, gint64 direction);
void clew_order_add_goals(ClewOrder *order, const GArray *goals);

/* Returns whether a seed reaches a goal. The frontiers and stretches stay until the next search. */
gboolean clew_order_search(ClewOrder *order, const GArray *seeds);
