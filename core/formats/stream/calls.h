/* Follows each thread's calls, and through them the life of each request. */
#pragma once

#include "formats/stream/stream.h"

ClewOpenCalls *clew_calls_new(void);
void clew_calls_free(ClewOpenCalls *calls);

/* These read what follows a record's time. */
void clew_calls_enter(ClewStream *stream, ClewBytes *body);
void clew_calls_leave(ClewStream *stream, ClewBytes *body);
void clew_calls_miss(ClewStream *stream, ClewBytes *body);

/* At the end of a stream: the calls that never returned become pending, and with
 * `may_poll` the polls that a thread was repeating in vain. */
void clew_calls_hang(ClewStream *stream, gboolean may_poll);

/* Enters the requests that are left over in the ledger. All steps must have been flushed. */
void clew_calls_list_open(const ClewStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOpenCalls, clew_calls_free)
