/* Events and pending calls in words. */
#pragma once

#include "history/history.h"

/* "W", or with `suffixed` "W_7": by its tag, else its op. */
void clew_describe_type(GString *out, const ClewHistory *history, ClewEvent row, gboolean suffixed);

/* "W_7 at halo.c:41". It leaves out what differs among ranks, so that like cases read alike. */
void clew_describe_kind(GString *out, const ClewHistory *history, ClewEvent row);

/* "W_7 to 3 on process 2 (event 5, halo.c:41)". */
void clew_describe_event(GString *out, const ClewHistory *history, ClewEvent row);

/* "MPI_Recv at halo.c:42", or "a pending R_7" where the trace names no call. */
void clew_describe_pending(GString *out, const ClewHistory *history, ClewEvent row);
