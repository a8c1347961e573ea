/* Something that is wrong with a run or its trace, whoever found it: a check, a comparison with a
 * model, or a reader. diagnostics/render.h puts it into text and JSON. */
#pragma once

#include "base/containers/ids.h"
#include "base/stacks.h"

typedef enum { CLEW_SEVERITY_ERROR, CLEW_SEVERITY_WARNING, CLEW_SEVERITY_NOTE } ClewSeverity;

typedef enum {
    /* Where a run does not do what a model expects. The first five leave an event similar to the
     * expected one, each more so than the one before. */
    CLEW_DEPARTURE_PEER,
    CLEW_DEPARTURE_TAG,
    CLEW_DEPARTURE_SIZE,
    CLEW_DEPARTURE_COMM,
    CLEW_DEPARTURE_REDUCTION,
    CLEW_DEPARTURE_OTHER, /* another kind of event in the place of the expected one */
    CLEW_DEPARTURE_MISSING,
    CLEW_DEPARTURE_EXTRA,
    CLEW_DEPARTURE_SWAPPED,
    CLEW_DEPARTURE_BLOCKED,  /* in the right call, which never returned */
    CLEW_DEPARTURE_STOPPED,  /* its events end too soon */
    CLEW_DEPARTURE_WILDCARD, /* this and the next two count only on request */
    CLEW_DEPARTURE_TIMING,
    CLEW_DEPARTURE_COUNT, /* all ranks agree in it, so it names none */
    CLEW_DEPARTURE_DATA,  /* the event is the expected one, but its buffer holds something else */

    /* What the checks find, in the order of a report, which puts causes before what they cause. */
    CLEW_FINDING_OUTSIDE_MPI,
    CLEW_FINDING_THREAD_LEVEL,
    CLEW_FINDING_INVALID_ARGUMENT,
    CLEW_FINDING_BUFFER_SIZE,
    CLEW_FINDING_BUFFER_LIFETIME,
    CLEW_FINDING_BUFFER_OVERLAP,
    CLEW_FINDING_BUFFER_MODIFIED,
    CLEW_FINDING_ONE_SIDED_EPOCH,
    CLEW_FINDING_ONE_SIDED_RACE,
    CLEW_FINDING_TYPE_MISMATCH,
    CLEW_FINDING_TRUNCATION,
    CLEW_FINDING_COLLECTIVE_MISMATCH,
    CLEW_FINDING_CRASH,
    CLEW_FINDING_DEADLOCK,
    CLEW_FINDING_LEAKED_REQUEST,
    CLEW_FINDING_UNREAD_MESSAGE,
    CLEW_FINDING_PROFILE_SCHEMA,
    CLEW_FINDING_PROFILE_RANKS,
    CLEW_FINDING_PROFILE_STEPS,
    CLEW_FINDING_PROFILE_COUNTS,
    CLEW_FINDING_PROFILE_DURATION,
    CLEW_FINDING_SCRIPT,
    CLEW_FINDING_LEAKED_OBJECT,
    CLEW_FINDING_FILE_RACE,
    CLEW_FINDING_NOT_A_NUMBER,
    CLEW_FINDING_STALL,
    CLEW_FINDING_UNSAFE_BUFFERING,
    CLEW_FINDING_INCOMPLETE,
    CLEW_FINDING_MESSAGE_RACE,
    CLEW_FINDING_WAIT,

    /* What the trace lacks or Clew could not use, so that nobody blames the program. The message is
     * the reason, such as "calls left out". */
    CLEW_GAP,
} ClewDiagnosticKind;

typedef struct {
    GArray *ranks;
    ClewQuark call;           /* that it made; 0 if it is where a thread was */
    GArray *frames;           /* ClewStackFrame, innermost first */
    gboolean is_further_case; /* one that was folded into the finding came by this stack */
} ClewRankStack;

typedef struct {
    ClewDiagnosticKind kind;
    ClewSeverity severity; /* its kind's, but a note where it only follows from another */
    char *message;         /* plain text, not markup */
    guint64 count;         /* of the like cases that it stands for */
    GArray *ranks;         /* the culprits, the others that took part, then the victims */
    GArray *sites;         /* quarks */
    GArray *events;        /* rows of the history, pending calls too; the first case comes first */
    GArray *stacks;        /* ClewRankStack; the chief culprit's comes first */
    gboolean is_certain_hang;
    gint64 moment; /* nanoseconds by which its first case was complete; G_MAXINT64 for the end */

    /* Where a model of the run tells. */
    ClewQuark location; /* its site with the callers that tell it from others, or 0 */
    GArray *iterations; /* of each loop around it, outermost first */
    guint32 overall;   /* the inner loop's iteration counted through all outer ones, or CLEW_NONE */
    char *phase;       /* "iteration 41", "the set-up"; NULL if the run has only one */
    char *expected;    /* "a send to 14 (pid + 1)"; NULL if the rank should have ended */
    char *found;       /* "a send to 5" */
    char *explanation; /* sentences that go on from the message, each on a line; or NULL */
} ClewDiagnostic;

/* `pid` may be CLEW_NONE, and `message` NULL for now. */
ClewDiagnostic *clew_diagnostic_new(ClewDiagnosticKind kind, guint32 pid, const char *message,
                                    guint64 count);
void clew_diagnostic_free(ClewDiagnostic *diagnostic);

/* "deadlock" for scripts, "Deadlock" for a heading. */
const char *clew_diagnostic_kind_name(ClewDiagnosticKind kind);
const char *clew_diagnostic_name(const ClewDiagnostic *diagnostic);
const char *clew_diagnostic_title(const ClewDiagnostic *diagnostic);
const char *clew_severity_name(ClewSeverity severity);

/* The chief culprit, or CLEW_NONE; and the line to look at, or 0. */
guint32 clew_diagnostic_rank(const ClewDiagnostic *diagnostic);
ClewQuark clew_diagnostic_site(const ClewDiagnostic *diagnostic);

/* Takes over `ranks`. */
ClewRankStack *clew_diagnostic_add_stack(ClewDiagnostic *diagnostic, ClewQuark call,
                                         const ClewStacks *stacks, ClewStack stack, GArray *ranks);

/* An array that owns its diagnostics. */
GPtrArray *clew_diagnostics_new(void);
guint clew_diagnostics_count(const GPtrArray *diagnostics, ClewSeverity severity);

static inline ClewDiagnostic *clew_diagnostics_get(const GPtrArray *diagnostics, guint i) {
    return diagnostics->pdata[i];
}

/* The first with that message, or NULL. */
ClewDiagnostic *clew_diagnostics_find(const GPtrArray *diagnostics, const char *message);
