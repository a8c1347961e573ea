/* Whether one rank's call is sure to have begun before another's, whatever MPI buffers.
 *
 * This is order between calls, where the history's is between events. So it has the posting of a
 * receive, probes, the return of a synchronous send, and the calls that make objects. In doubt it
 * says yes: after one-sided calls, after a message of unknown origin, and once its ration is spent.
 */
#pragma once

#include "check/context.h"

typedef struct ClewPasts ClewPasts;

ClewPasts *clew_pasts_new(const ClewHistory *history);
void clew_pasts_free(ClewPasts *pasts);

/* Chooses the later call. A rank's calls have to come together, and in their order. */
void clew_pasts_move_to(ClewPasts *pasts, guint32 pid, ClewCall call);

/* The first looks only at the rank's own messages and latest collectives, and may miss an order. */
gboolean clew_pasts_plainly_has(ClewPasts *pasts, guint32 pid, ClewCall call);
gboolean clew_pasts_may_have(ClewPasts *pasts, guint32 pid, ClewCall call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPasts, clew_pasts_free)
