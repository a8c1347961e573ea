/* The phrases that findings share. Each lives as long as the ClewWords. */
#pragma once

#include "history/locations.h"

typedef struct {
    const ClewHistory *history;
    GPtrArray *texts;
} ClewWords;

const char *clew_words_format(ClewWords *words, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "rank 3", or "ranks {0..3}" from ids in any order. */
const char *clew_words_ranks(ClewWords *words, const GArray *ranks);

/* "MPI_Recv at halo.c:42"; "a receive" where the trace names no call. */
const char *clew_words_call(ClewWords *words, ClewEvent row);

/* The same for a call site that names its call. */
const char *clew_words_call_site(ClewWords *words, ClewCallSite from);

/* "solve at heat.c:51": the site of a stack. */
const char *clew_words_site(ClewWords *words, ClewStack stack);

/* To follow an operation's name: " in MPI_Barrier at halo.c:42", as far as the trace tells. */
const char *clew_words_within(ClewWords *words, ClewEvent row);

/* The last call that a process entered, or "the start of MPI". */
const char *clew_words_last_call(ClewWords *words, guint32 pid);

/* " at halo.c:42", or nothing for 0. */
const char *clew_words_at(ClewWords *words, ClewQuark site);

/* "tag 7" or "any tag". NULL where a table gives none. */
const char *clew_words_tag(ClewWords *words, ClewEvent row);

/* " with tag 7 on comm2", as far as it tells one message from another. */
const char *clew_words_envelope(ClewWords *words, ClewEvent row);

/* " on comm2 (ranks {4..7})", or nothing for the world. */
const char *clew_words_on(ClewWords *words, ClewEvent row);

/* "3 bytes", "1 message". */
const char *clew_words_count(ClewWords *words, guint64 count, const char *noun);

/* "1.25 s" or "40 ms". */
const char *clew_words_duration(ClewWords *words, double seconds);

/* "MPI_Finalize", or the call that ends OpenSHMEM. */
const char *clew_words_finalize(const ClewHistory *history);
