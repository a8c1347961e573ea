/* What the document's files share. */
#pragma once

#include "document/document.h"
#include "session/session.h"
#include "view/saved.h"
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

    ClewInference *inference;  /* or NULL */
    ClewMatch *inferred_match; /* or NULL */
    gboolean has_saved_view;
    gboolean is_closed;

    ClewSource *named_script; /* this and the next two wait for the start */
    ClewSaved saved;
    char *recovered;
    char *clean_script; /* the log as it can be had again from disk; NULL until the start */
};

void clew_document_run_source(ClewDocument *self, const ClewSource *source, ClewFilePolicy files,
                              ClewRanFunc ran, gpointer data);
void clew_document_report_error(ClewDocument *self, const GError *error);

/* The ClewRanFunc of the first script. */
void clew_document_finish_start(gpointer self, const GError *error, guint32 stopped_at);
