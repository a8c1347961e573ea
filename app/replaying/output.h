/* What `clew replay` prints as things happen: text, or a JSON object a line. docs/replay.md
 * describes every key; once released, none may change. */
#pragma once

#include "replay/halting.h"
#include "replay/reports.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    gboolean as_json;
} ClewTeller;

/* The ranks that gave one answer to a debugger's command. */
typedef struct {
    char *text;
    GArray *ranks;
} ClewGdbAnswer;

GArray *clew_answers_new(void);
void clew_answers_add(GArray *answers, const char *text, guint32 rank);

/* `statement` is what `break` printed. */
void clew_tell_breakpoint(const ClewTeller *teller, const char *statement, const GArray *core,
                          const ClewHalting *halting);

/* `mirror` stands for the folder, and is NULL for a replay in place. */
void clew_tell_start(const ClewTeller *teller, char **command, const char *folder,
                     const char *mirror, guint32 n_ranks);
void clew_tell_progress(const ClewTeller *teller, guint n_halted, guint32 n_ranks);

/* `at_end` is for the end of the trace, rather than a breakpoint. */
void clew_tell_halted(const ClewTeller *teller, const ClewReports *reports, gboolean at_end);
void clew_tell_departed(const ClewTeller *teller, const ClewReports *reports, const GArray *ranks);
void clew_tell_stacks(const ClewTeller *teller, const ClewReports *reports, const GArray *ranks);
void clew_tell_answers(const ClewTeller *teller, const char *command, const GArray *answers);
void clew_tell_continued(const ClewTeller *teller);
void clew_tell_finished(const ClewTeller *teller, const char *reason, int status);

/* On standard error, and as an event of this name: "note" or "error". */
void clew_tell(const ClewTeller *teller, const char *event, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Returns CLEW_EXIT_BAD_INPUT. */
int clew_tell_failure(const ClewTeller *teller, const GError *error);
