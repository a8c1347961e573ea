/* Turns a cut of events into a place among its calls that every rank can reach at once. */
#pragma once

#include "replay/plan.h"

typedef struct {
    ClewQuark call;
    ClewQuark place; /* or 0 */
} ClewObstacle;

typedef struct {
    GArray *cut;       /* as it has become: the events done on each process */
    GArray *extended;  /* the ranks that have to go beyond the cut that was asked for */
    GArray *obstacles; /* ClewObstacle: the calls that make them */
} ClewHalting;

/* Sets each rank's `halt`, and the detours on the way there, once for a plan. `cut` is the events
 * kept on each process, or NULL for all. */
ClewHalting *clew_plan_halt_at(ClewPlan *plan, const GArray *cut);
void clew_halting_free(ClewHalting *halting);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewHalting, clew_halting_free)
