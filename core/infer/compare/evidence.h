/* What the run itself says, beside the model. A fault shows as a hang, a lost message or one odd
 * call. Lapses that are none of these show only that the model knew too little. */
#pragma once

#include "infer/compare/expect.h"
#include "infer/compare/walk.h"

/* Drops such lapses, and adds those that need no model: members of a collective that disagree, and
 * ranks that wait or stop. */
void clew_weigh_evidence(ClewWalk *walk, const ClewExpecter *expecter);

/* The rank's first wildcard that got another message than in the modelled run, or CLEW_NONE.
 * `twin` gets that position there. */
guint32 clew_find_first_race(const ClewWalk *walk, guint32 pid, guint32 *twin);

/* For a wrong size: whether that is the size of a receive's own buffer. */
gboolean clew_has_odd_capacity(const ClewWalk *walk, const ClewLapse *lapse);

/* Whether a lapse is only that a rank does not get on. */
static inline gboolean clew_lapse_is_ending(const ClewLapse *lapse) {
    return lapse->kind == CLEW_DEPARTURE_BLOCKED || lapse->kind == CLEW_DEPARTURE_STOPPED;
}
