/* What a check of a run found, and how it is printed. */
#pragma once

#include <glib.h>
#include <json.h>

typedef enum { CLEW_SEVERITY_ERROR, CLEW_SEVERITY_WARNING, CLEW_SEVERITY_NOTE } ClewSeverity;

/* In the order of a report, which puts causes before what they cause. */
typedef enum {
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
    CLEW_FINDING_UNSAFE_BUFFERING,
    CLEW_FINDING_INCOMPLETE,
    CLEW_FINDING_MESSAGE_RACE,
    CLEW_FINDING_WAIT,
    CLEW_N_FINDING_KINDS,
} ClewDiagnosticKind;

typedef struct {
    ClewDiagnosticKind kind;
    char *message; /* plain sentences */
    GArray *ranks; /* the culprits, the others that took part, then the victims */
    guint n_culprits;
    GArray *sites;  /* quarks */
    GArray *events; /* rows of the history, pending calls too; the first case comes first */
    guint64 count;  /* of the like cases that it stands for */
    gboolean is_certain_hang;
} ClewDiagnostic;

void clew_diagnostic_free(ClewDiagnostic *finding);

/* "deadlock" for scripts, "Deadlock" for a heading. */
const char *clew_diagnostic_name(const ClewDiagnostic *finding);
const char *clew_diagnostic_title(const ClewDiagnostic *finding);
ClewSeverity clew_diagnostic_severity(const ClewDiagnostic *finding);
const char *clew_severity_name(ClewSeverity severity);

/* These take an array of ClewDiagnostic. */
guint clew_diagnostics_count(const GPtrArray *findings, ClewSeverity severity);
json_object *clew_diagnostics_json(const GPtrArray *findings);

/* A heading, and the message indented under it. */
char *clew_diagnostic_text(const ClewDiagnostic *finding);
