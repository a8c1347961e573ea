/* What the overview says of a run: plain sentences, each of which leads to the view that shows it.
 */
#pragma once

#include "infer/infer.h"
#include "view/profile/costs.h"

typedef enum {
    CLEW_MOOD_PLAIN,
    CLEW_MOOD_BUSY,
    CLEW_MOOD_GOOD,
    CLEW_MOOD_UNSURE,
    CLEW_MOOD_WARNING,
    CLEW_MOOD_ERROR,
} ClewMood;

/* Where a remark leads. */
typedef enum {
    CLEW_LEAD_NOWHERE,
    CLEW_LEAD_TIMELINE, /* to `rows` and `call`, as far as it has them */
    CLEW_LEAD_MATRIX,
    CLEW_LEAD_STACKS,
    CLEW_LEAD_PROFILE,  /* by `kind`, to `call` unless that is CLEW_NONE */
    CLEW_LEAD_SHEET,    /* to the first node called `name` in `tree`, or else to `node` */
    CLEW_LEAD_FINDINGS, /* to `finding`, which may be NULL */
} ClewLead;

typedef struct {
    char *text;
    GString *detail;
    ClewMood mood;
    ClewLead lead;
    GArray *rows;
    ClewCostKind kind;
    guint32 call; /* an event in a trace without calls */
    ClewQuark tree;
    ClewQuark name;
    guint32 node;
    const ClewDiagnostic *finding;
} ClewRemark;

/* By its words, or by the call that it leads to. */
gboolean clew_remark_is_found(const ClewRemark *remark, const ClewHistory *history,
                              const ClewSearch *search);

/* How far the checks have got. */
typedef struct {
    GPtrArray *findings; /* ClewDiagnostic so far, or NULL */
    gboolean is_running;
    gboolean is_done;
} ClewChecks;

/* The parts of the ranks' time, which add up to 1, or are all 0 if the trace does not tell. */
typedef enum {
    CLEW_SHARE_PROGRAM,
    CLEW_SHARE_MPI,
    CLEW_SHARE_WAIT,
    CLEW_SHARE_BLOCKED,
    CLEW_SHARE_SETUP,
    CLEW_N_SHARES,
} ClewShareKind;

/* All that takes a pass over the trace. The arrays have ClewRemark. */
typedef struct {
    GPtrArray *size;  /* the ranks, the length and the messages */
    GPtrArray *calls; /* what stands for the pattern where there is no model */
    GPtrArray *ending;
    GPtrArray *time;
    double shares[CLEW_N_SHARES];
} ClewSurvey;

ClewSurvey *clew_survey_new(const ClewHistory *history);
void clew_survey_free(ClewSurvey *survey);

/* These are quick. The first is empty if the model says nothing, and the second's may be NULL. */
GPtrArray *clew_remarks_on_model(const ClewInference *inference);
GPtrArray *clew_remarks_on_findings(const ClewHistory *history, ClewChecks checks,
                                    const ClewInference *inference);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSurvey, clew_survey_free)
