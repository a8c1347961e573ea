/* The statements that have led to a state, as text. */
#pragma once

#include "session/session.h"

typedef struct {
    GString *script;     /* as it was written, comments and all */
    GString *recipe;     /* what it takes to reach the same cut: it includes and writes no file */
    GString *breakpoint; /* the latest, as "Breakpoint before step[2]" */
    GString *failures;   /* the assertions that did not hold, a line for each */
    GHashTable *places;  /* from a pattern's or match's statement to its offset in the script */
    const ClewSource *source; /* that is running */
    guint32 copied;           /* bytes of it */
    gboolean is_passing_over; /* the statement that follows those */
} ClewTranscript;

/* Goes on from `earlier`, which may be NULL. */
ClewTranscript *clew_transcript_new(const ClewTranscript *earlier);
void clew_transcript_free(ClewTranscript *transcript);

/* Takes the reports of running a source, up to the byte where it stopped. */
void clew_transcript_begin(ClewTranscript *transcript, const ClewSource *source);
void clew_transcript_add(ClewTranscript *transcript, const ClewReport *report);

/* The statement at that byte has failed, and the run goes on. It is kept as a comment. */
void clew_transcript_pass_over(ClewTranscript *transcript, guint32 start);
void clew_transcript_end(ClewTranscript *transcript, guint32 stopped_at);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTranscript, clew_transcript_free)
