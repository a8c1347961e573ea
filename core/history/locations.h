/* Where calls were made, in the words that tell each from the others.
 *
 * A location is "parallel.c:99, from halo.c:270, from step.c:148": the site, and its callers as far
 * out as another call from that line has come by another way. Where a line has only one stack, or
 * the trace has none, it is the site. Cases with one location are alike. */
#pragma once

#include "history/history.h"

/* Fills in the site, the routine and the call path. */
ClewCallSite clew_call_site_of_stack(const ClewStacks *stacks, ClewQuark call, ClewStack stack);

/* "main => solve" and "swap" give "main => solve => swap". `path` may be 0. */
ClewQuark clew_extend_callpath(ClewQuark path, ClewQuark routine);

/* Gives every call site its location. */
void clew_history_locate_calls(ClewHistory *history);

/* The call that a row's fields tell of, or CLEW_NONE. */
ClewCall clew_history_call_of(const ClewHistory *history, ClewEvent row);

/* The rank that made a call. */
guint32 clew_history_rank_of_call(const ClewHistory *history, ClewCall call);

/* A row that a call started or ended, or CLEW_NONE. */
ClewEvent clew_history_row_of_call(const ClewHistory *history, ClewCall call);

/* That of the call which a row's fields tell of. Without calls, it is made from the fields. */
ClewCallSite clew_history_call_site(const ClewHistory *history, ClewEvent row);

static inline ClewQuark clew_history_location(const ClewHistory *history, ClewEvent row) {
    return clew_history_call_site(history, row).location;
}

/* Of the last call that a process entered. All is 0 if the trace does not say. */
ClewCallSite clew_history_last_call_site(const ClewHistory *history, guint32 pid);

/* Whether a routine, or a place such as "halo.c:41", is anywhere on the stack of a row's call. */
gboolean clew_history_is_within(const ClewHistory *history, ClewEvent row, ClewQuark routine);

/* The stacks that a process's threads had at its end. */
const ClewThreadStack *clew_history_threads_of(const ClewHistory *history, guint32 pid, guint *n);
