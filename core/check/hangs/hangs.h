/* The parts of clew_check_hangs(). */
#pragma once

#include "check/hangs/blocked.h"

/* Each of these reports what it finds, releases the ranks behind it, and returns whether it found
 * any. */
gboolean clew_report_deaths(ClewBlockage *blockage);
gboolean clew_report_deadlocks(ClewBlockage *blockage);
gboolean clew_report_cycles(ClewBlockage *blockage);

/* Makes the finding of a death that of a deadlock, if the dead and their victims wait in MPI. */
void clew_note_lingering(const ClewBlockage *blockage, ClewDraft *draft, const GArray *dead);

/* `cycle` has the nodes of its blocks, in order. */
void clew_report_cycle(ClewBlockage *blockage, const GArray *cycle);

/* Tells of an unread message that seems meant for a blocked receive. Returns whether there is one.
 */
gboolean clew_say_near_miss(ClewBlockage *blockage, ClewDraft *draft, ClewEvent receive);

/* For a run with no death or deadlock: warns if it was stopped after a long standstill.
 * Returns whether it was. */
gboolean clew_report_stall(ClewCheckContext *context);

/* The thread that tells most about what a rank was doing at its end, or NULL. */
const ClewThreadStack *clew_find_telling_thread(const ClewHistory *history, guint32 pid);

/* "outside MPI, in solve at heat.c:51, after MPI_Send at heat.c:40", as far as it is known. */
const char *clew_describe_outside(ClewWords *words, guint32 pid);

/* For a run with no death or deadlock: where its ranks stand, if any has not finished. */
void clew_report_unfinished(ClewCheckContext *context, gboolean has_stalled);

/* For a run with no death or deadlock: the rank most likely to have been killed first, or
 * CLEW_NONE.
 */
guint32 clew_find_killed_rank(const ClewBlockage *blockage);
void clew_report_killed_rank(ClewBlockage *blockage, guint32 pid);
