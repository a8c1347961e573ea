/* What the document's files share. */
#pragma once

#include "document/document.h"
#include "document/journal.h"
#include "view/saved.h"
#include "view/script/provenance.h"
#include "view/unsaved.h"

struct _ClewDocument {
    GObject parent;
    ClewWorker *worker;
    char *path;
    char *save_path; /* the file that the work was last saved as, or NULL */
    ClewPrivacy privacy;
    ClewSession *session;
    GPtrArray *snapshots; /* those after the current one can be redone */
    guint current;
    ClewQuark match; /* whose table is shown */
    ClewSelection selection;
    ClewEvent loose_event; /* selected although the tree lacks it, or CLEW_NONE */
    ClewCall call;         /* that was itself selected, or CLEW_NONE */
    ClewTimeRange *range;
    ClewSearch *search;

    ClewProvenance *provenance; /* only for the worker's jobs */
    char *draft;
    char *clean_draft;

    ClewInference *inference;    /* or NULL */
    GPtrArray *inferred_matches; /* ClewMatch: its own, and those of running it again */
    gboolean is_restoring;       /* a saved view, which is no step to undo */
    guint32 made_node;           /* to select once a pattern that was just made has matched */
    gboolean has_saved_view;
    gboolean is_fresh;
    gboolean is_closed;

    ClewSource *named_script; /* this and the next two wait for the start */
    ClewSaved saved;
    char *recovered;
    char *clean_script; /* the log as it can be had again from disk; NULL until the start */
};

/* Takes over the journal. */
void clew_document_run_source(ClewDocument *self, const ClewSource *source, ClewFilePolicy files,
                              ClewJournal *journal, ClewRanFunc ran, gpointer data);

/* Notes if the rewritten script of the present snapshot has made the inferred match again. */
void clew_document_follow_inference(ClewDocument *self, const ClewSnapshot *old);
void clew_document_report_error(ClewDocument *self, const GError *error);

/* The ClewRanFunc of the first script. */
void clew_document_finish_start(gpointer self, const GError *error, guint32 stopped_at);

/* As clew_document_rewrite(), but what fails after that match is kept as a comment. */
void clew_document_run_refined(ClewDocument *self, const char *script, ClewQuark match);
