/* Gives each event of a run its twin in a reference run with as many ranks.
 *
 * A channel is what one rank gives at one place with one envelope. The k-th event of a channel is
 * the twin of the k-th, and a Read follows its sender. So neither the order in which a rank
 * receives nor the length of a loop upsets the rest. */
#pragma once

#include "base/progress.h"
#include "diff/places.h"

typedef struct {
    const ClewHistory *run;
    const ClewHistory *reference;
    ClewDataPlaces *places;
    const ClewDataPlaces *reference_places;
    guint32 *matches; /* by place of the run: that of the reference, or CLEW_NONE */
    ClewEvent *twins; /* by event of the run, or CLEW_NONE */
    guint64 *is_twin; /* by event of the reference */
} ClewAlignment;

/* Fails only if it is cancelled. Both runs must outlive it. */
ClewAlignment *clew_alignment_new(const ClewHistory *run, const ClewDataPlaces *reference,
                                  const ClewProgress *progress, GError **error);
void clew_alignment_free(ClewAlignment *alignment);

/* The place of one of the run's events, as the reference numbers it; or CLEW_NONE. */
static inline guint32 clew_alignment_place(const ClewAlignment *alignment, ClewEvent event) {
    guint32 own = alignment->places->of_event[event];
    return own == CLEW_NONE ? CLEW_NONE : alignment->matches[own];
}

/* Whether timing had a say in what a Read got: by a wildcard; or by that or by a wait or test. */
gboolean clew_read_is_wildcard(const ClewHistory *history, ClewEvent event);
gboolean clew_event_races(const ClewHistory *history, ClewEvent event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewAlignment, clew_alignment_free)
