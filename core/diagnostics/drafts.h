/* Collects findings, and folds like cases into one. The first case gives the words. */
#pragma once

#include "base/diagnostic.h"
#include "base/rank-groups.h"
#include "diagnostics/words.h"

/* Cases fold when all of this agrees. Each check has its own use for the marks, mostly locations.
 */
typedef struct {
    ClewDiagnosticKind kind;
    guint32 marks[3];
} ClewLikeness;

typedef enum { CLEW_CULPRIT, CLEW_WITNESS, CLEW_VICTIM, CLEW_N_BLAMES } ClewBlame;

typedef struct {
    ClewStack stack;
    ClewQuark call; /* or 0 */
    GArray *ranks;
    gboolean is_further_case;
} ClewDraftStack;

typedef struct {
    ClewDiagnostic *finding;
    ClewWords *words;
    GString *message;
    GArray *ranks[CLEW_N_BLAMES];
    GHashTable *blames;      /* by rank, plus 1 */
    GArray *victims;         /* a pending call of each */
    GArray *stacks;          /* ClewDraftStack */
    ClewRankGroups calls;    /* those to be listed */
    gboolean hides_count;    /* the further cases are listed as victims */
    gboolean is_lower_bound; /* the check may have passed over some cases */
    gboolean has_cause;      /* its first stack is that of an earlier cause */
    gboolean begins_case;    /* the next stack is the first of a further case */
    gboolean is_settled;     /* an earlier part of the run has opened it */
} ClewDraft;

typedef struct ClewDrafts ClewDrafts;

ClewDrafts *clew_drafts_new(void);
void clew_drafts_free(ClewDrafts *drafts);

/* Counts one more case. */
ClewDraft *clew_drafts_open(ClewDrafts *drafts, ClewLikeness likeness);

/* ClewDraft, as they were opened for this history. */
const GPtrArray *clew_drafts_list(const ClewDrafts *drafts);

/* The first gives them a history. The second frees them from it, where a later part of the run
 * follows; its cases then only add to their counts and ranks. */
void clew_drafts_resume(ClewDrafts *drafts, ClewWords *words);
void clew_drafts_settle(ClewDrafts *drafts);

/* The diagnostics, by kind. */
GPtrArray *clew_drafts_finish(ClewDrafts *drafts);

static inline gboolean clew_draft_is_new(const ClewDraft *draft) {
    return draft->finding->count == 1;
}

/* Adds a sentence, with its capital and its full stop. */
void clew_draft_say(ClewDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* CLEW_N_BLAMES for a rank that has no part in it. */
ClewBlame clew_draft_blame(const ClewDraft *draft, guint32 pid);

/* A rank keeps its gravest blame. */
void clew_draft_add_rank(ClewDraft *draft, guint32 pid, ClewBlame blame);

/* Adds its site, and its stack as one of that rank. */
void clew_draft_add_site(ClewDraft *draft, guint32 pid, ClewCallSite from);

/* The same for where a thread was, in MPI or not. */
void clew_draft_add_thread(ClewDraft *draft, const ClewThreadStack *thread);

/* Makes a rank the chief culprit, and an earlier call the line to look at. */
void clew_draft_set_cause(ClewDraft *draft, guint32 pid, ClewEvent row);

/* Only lists it among the events. */
void clew_draft_add_row(ClewDraft *draft, ClewEvent row);

/* Adds its rank and site too. */
void clew_draft_add_event(ClewDraft *draft, ClewEvent row, ClewBlame blame);

/* For cases that fold whatever their lines: blames the row's rank and adds its site. A finding that
 * gets several such calls lists them. */
void clew_draft_add_call(ClewDraft *draft, ClewEvent row);

/* A rank, the site of its last call, and its pending call or else its last event. */
void clew_draft_add_exit_state(ClewDraft *draft, guint32 pid, ClewBlame blame);

/* Cases with several locations are alike when their lowest and highest are. */
ClewLikeness clew_likeness_of_no_sites(ClewDiagnosticKind kind);
void clew_likeness_add_site(ClewLikeness *likeness, ClewQuark location);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewDrafts, clew_drafts_free)
