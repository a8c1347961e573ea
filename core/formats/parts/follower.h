/* Follows a bundle while it is being recorded. Each look reads only what is new, and gives the
 * run's latest calls; the earlier ones are known as at a gap. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

typedef struct ClewFollower ClewFollower;

/* It keeps about so many bytes of records, for all ranks together. */
ClewFollower *clew_follower_new(const char *bundle, guint64 most_kept);
void clew_follower_free(ClewFollower *follower);

ClewHistory *clew_follower_look(ClewFollower *follower, const ClewProgress *progress,
                                GError **error);

/* Whether every rank has finished a block since this was last asked. It reads no records. */
gboolean clew_follower_sees_all_busy(ClewFollower *follower);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewFollower, clew_follower_free)
