/* An open trace: its session, what can be undone, and the selection that all views share.
 *
 * Signals:
 *   opened ()                   the trace is read, and clew_document_start() may be called
 *   started ()                  the first script has run
 *   inferred ()
 *   compared (ClewComparison, paths)  with the good runs at those paths
 *   checked (ClewChecks)        the checks have started, got further or stopped
 *   finding-wanted (finding)    the ClewDiagnostic to show among the findings, or NULL for none
 *   finding-chosen (kind)       a finding or departure of that kind has been selected
 *   costs-wanted (ClewCostKind) the profile should rank the calls by it
 *   halted (GArray)             a replay stands at this cut; NULL once it no longer does
 *   changed ()                  the snapshot, the table, the path or what is unsaved
 *   modified-changed ()         the draft alone has made it modified, or no longer so
 *   selected ()
 *   ranged ()                   the selected range of time and ranks
 *   searched ()
 *   page-wanted (name)
 *   source-wanted (GArray)      ClewStackFrame, innermost first
 *   pointed-out (GArray)        rows of the history for the timeline to go to
 *   reported (text, ClewTone)   a statement, or what it had to say
 *   told (message)              news, or an error that no caller asked to be told of
 *   saving (json_object)        views add their state to it
 *   restoring (json_object)     and take it back
 *   handed-back (text)          statements that are left for the prompt
 */
#pragma once

#include "diff/comparison.h"
#include "document/worker.h"
#include "export/export.h"
#include "history/time-range.h"
#include "infer/infer.h"
#include "modelling/refine.h"
#include "view/plot-marks.h"
#include "view/search.h"
#include "view/snapshot.h"

/* What errors call the text of clew_document_rewrite(). */
#define CLEW_SCRIPT_NAME "script"

#define CLEW_TYPE_DOCUMENT (clew_document_get_type())

G_DECLARE_FINAL_TYPE(ClewDocument, clew_document, CLEW, DOCUMENT, GObject)

typedef enum {
    CLEW_TONE_STATEMENT,
    CLEW_TONE_RESULT,
    CLEW_TONE_FAILURE,
    CLEW_TONE_ERROR,
} ClewTone;

typedef struct {
    guint32 node;        /* of the table's tree */
    ClewQuark attribute; /* or 0 for the node as a whole */
} ClewSelection;

/* `error` is NULL if all statements ran; otherwise the one at `stopped_at` did not. */
typedef void (*ClewRanFunc)(gpointer data, const GError *error, guint32 stopped_at);

ClewWorker *clew_document_get_worker(ClewDocument *self);

/* These are NULL until a trace is open, and the table until there is a match. */
const char *clew_document_get_path(ClewDocument *self);
const ClewSnapshot *clew_document_get_snapshot(ClewDocument *self);
const ClewTable *clew_document_get_table(ClewDocument *self);

void clew_document_show_match(ClewDocument *self, ClewQuark name);
ClewSelection clew_document_get_selection(ClewDocument *self);
void clew_document_select(ClewDocument *self, guint32 node, ClewQuark attribute);

/* Any row of the history can be selected, even a pending call. The event is CLEW_NONE while the
 * selection is a node above the leaves. */
void clew_document_select_event(ClewDocument *self, ClewEvent row);
ClewEvent clew_document_get_event(ClewDocument *self);

/* So can a call, and with it one of its rows if it has any. The call is that of the selected event
 * otherwise, or CLEW_NONE. */
void clew_document_select_call(ClewDocument *self, ClewCall call);
ClewCall clew_document_get_call(ClewDocument *self);

/* Each is NULL while there is none. */
void clew_document_set_range(ClewDocument *self, const ClewTimeRange *range);
const ClewTimeRange *clew_document_get_range(ClewDocument *self);
void clew_document_set_search(ClewDocument *self, const ClewSearch *search);
const ClewSearch *clew_document_get_search(ClewDocument *self);

/* Marks rows of the history on the timeline, and selects the first. Pointing them out also brings
 * the timeline to the front. */
void clew_document_mark(ClewDocument *self, GArray *rows);
void clew_document_point_out(ClewDocument *self, GArray *rows);

/* Runs the user's statements as one step to undo. `ran` may be NULL. The console gets one line of
 * those that a click has made, and all of those that were typed. */
void clew_document_run(ClewDocument *self, const char *text, ClewRanFunc ran, gpointer data);
void clew_document_run_typed(ClewDocument *self, const char *text, ClewRanFunc ran, gpointer data);
void clew_document_run_file(ClewDocument *self, const char *path);

/* Runs a whole script from the empty state in place of the present one, as one step to undo. After
 * an error nothing has changed. The shown match, the selection and closed plots stay if they can.
 */
void clew_document_rewrite(ClewDocument *self, const char *script, ClewRanFunc ran, gpointer data);

/* The script with the user's edits that have not been run, or NULL. It is saved with the work. */
void clew_document_set_draft(ClewDocument *self, const char *draft);
const char *clew_document_get_draft(ClewDocument *self);

/* These pass something on to the other panes, each by one of the signals above. */
void clew_document_show_page(ClewDocument *self, const char *name);
void clew_document_show_source(ClewDocument *self, GArray *frames);
void clew_document_hand_back(ClewDocument *self, const char *text);
void clew_document_halt_at(ClewDocument *self, GArray *cut);
void clew_document_report(ClewDocument *self, const char *text, ClewTone tone);
void clew_document_tell(ClewDocument *self, const char *message);

/* Closes or reopens a plot, or with NULL all of them, as one step to undo. */
void clew_document_set_plot_closed(ClewDocument *self, const ClewPlot *plot, gboolean is_closed);

/* Undoes with -1, and redoes with 1. */
gboolean clew_document_can_step(ClewDocument *self, int direction);
void clew_document_step(ClewDocument *self, int direction);

/* `script` is the path of one to run in place of the saved one, or NULL. */
void clew_document_open(ClewDocument *self, const char *path, const char *script);

/* Whether work that was never saved is left from an earlier time. */
gboolean clew_document_can_recover(ClewDocument *self);

/* Runs the first script: that work if `recovers`, else the one named, else the saved one, else an
 * inferred one. */
void clew_document_start(ClewDocument *self, gboolean recovers);
gboolean clew_document_has_saved_view(ClewDocument *self);

/* Whether it started with neither a script nor saved work. */
gboolean clew_document_is_fresh(ClewDocument *self);

/* Writes a model of the run, and runs it as one step to undo. The inference is NULL until then. */
void clew_document_infer(ClewDocument *self);
const ClewInference *clew_document_get_inference(ClewDocument *self);
gboolean clew_document_shows_inference(ClewDocument *self);

/* Initialises `alarms` with the marks of a figure that hold an exception. */
void clew_document_find_alarms(ClewDocument *self, const ClewFigure *figure, ClewAlarms *alarms);

/* Makes a pattern of the range, or of the selected node's events, and shows its repeats. */
void clew_document_make_pattern(ClewDocument *self, gboolean of_node);

/* These are about the selection, and need a table. A refinement is one step to undo. */
GArray *clew_document_list_refinements(ClewDocument *self);
void clew_document_refine(ClewDocument *self, ClewRefinement refinement);

/* If the tree is only on offer, a statement makes it and plots it, as one step to undo. */
void clew_document_show_tree(ClewDocument *self, const char *name);

void clew_document_compare(ClewDocument *self, const char *const *good_paths,
                           ClewComparisonOptions options);

gboolean clew_document_is_modified(ClewDocument *self);

/* Where Save goes without asking, or NULL. */
const char *clew_document_get_save_path(ClewDocument *self);

/* For the packs and exports from now on. */
void clew_document_set_privacy(ClewDocument *self, ClewPrivacy privacy);

/* As clew_saved_write_as() does. */
void clew_document_save(ClewDocument *self, const char *path, ClewRanFunc saved, gpointer data);

void clew_document_export_figure(ClewDocument *self, const ClewFigure *figure, const char *path);

/* `write` is NULL for the sheet that is shown. */
void clew_document_export(ClewDocument *self, ClewExportFunc *write, const char *path);

typedef enum {
    CLEW_FORM_OF_REPORT,
    CLEW_FORM_OF_SARIF,
    CLEW_FORM_OF_SUPPRESSIONS
} ClewFindingsForm;

void clew_document_export_findings(ClewDocument *self, ClewFindingsForm form, const char *path);

/* Gives up what is unsaved. No signal or callback comes after it. */
void clew_document_close(ClewDocument *self);
