/* Tells a rank that is blocked from one that the end of the trace caught passing through a call. */
#pragma once

#include "check/hangs/blocked.h"

/* Whether it has made a call so lately that it counts as on its way. */
gboolean clew_rank_is_moving(const ClewHistory *history, guint32 pid);

/* Whether its loop of polls does other work in between. */
gboolean clew_rank_polls_slowly(const ClewHistory *history, guint32 pid);

/* Whether a thread that is in no call may make one. */
gboolean clew_rank_has_free_thread(const ClewHistory *history, guint32 pid);

/* Whether a rank that has not ended could go on by itself, whatever its pending calls. */
gboolean clew_rank_is_at_large(const ClewHistory *history, guint32 pid);

/* Releases the blocks that have not been held for long enough to count. */
void clew_release_the_unsettled(const ClewBlockage *blockage);

/* Makes the graph `lasting`. Call it before anything is released for being explained. */
void clew_find_lasting_blocks(ClewBlockage *blockage);

/* Whether it is so surely blocked that the run may be ended for it. */
gboolean clew_block_is_certain(const ClewBlockage *blockage, guint32 node);

/* From its last record to its end. Negative if unknown. */
double clew_seconds_silent(const ClewHistory *history, guint32 pid);

/* The seconds after which any message that the trace lacks would have arrived. */
double clew_untraced_threshold(const ClewCheckContext *context);
