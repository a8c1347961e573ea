/* Events, calls, places and sets of ranks in words. */
#pragma once

#include "history/history.h"

/* "W", or with `suffixed` "W_7": by its tag, else its op. */
void clew_describe_type(GString *out, const ClewHistory *history, ClewEvent row, gboolean suffixed);

/* "W_7 at halo.c:41". It leaves out what differs among ranks, so that like cases read alike. */
void clew_describe_kind(GString *out, const ClewHistory *history, ClewEvent row);

/* " to 3", " from 3" or " for 3", of a message's end or an O; else nothing. */
void clew_describe_peer(GString *out, const ClewHistory *history, ClewEvent row);

/* "W_7 to 3 on rank 2 (event 5, halo.c:41)". */
void clew_describe_event(GString *out, const ClewHistory *history, ClewEvent row);

/* "MPI_Recv at halo.c:42"; "barrier" or "a receive" where the trace names no call. */
void clew_describe_call(GString *out, const ClewHistory *history, ClewEvent row);

/* `lead` and "halo.c:42", or nothing for 0. */
void clew_describe_site(GString *out, const char *lead, ClewQuark site);

/* With the noun "rank": "rank 3", or "ranks {0..3}" from ids in any order. */
void clew_describe_ranks(GString *out, const char *noun, const GArray *ranks);
