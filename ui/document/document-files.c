/* Opening, saving and closing a document. */
#include "base/io/draft.h"
#include "base/io/files.h"
#include "document/document-private.h"
#include "formats/formats.h"
#include "history/endings.h"
#include "report/report.h"
#include "review/review.h"
#include "view/figure-export.h"
#include "view/phrases.h"

typedef struct {
    ClewDocument *document;
    char *path;
    char *script_path;
    ClewRanFunc done;
    gpointer data;

    ClewFigure *figure;
    ClewAlarms alarms;
    ClewTable *table;
    ClewExportFunc *write;
    ClewFindingsForm form;
    const ClewInference *inference;
    ClewPrivacy privacy;
    ClewHistory *history;
    ClewSession *session;
    ClewSnapshot *snapshot;
    ClewSource *script;
    ClewSaved saved;
    char *recovered;
    GError *error;
} FileJob;

static FileJob *new_job(ClewDocument *self, const char *path) {
    FileJob *job = g_new0(FileJob, 1);
    job->document = g_object_ref(self);
    job->path = g_canonicalize_filename(path, NULL);
    job->privacy = self->privacy;
    return job;
}

static void free_job(gpointer data) {
    FileJob *job = data;
    g_clear_error(&job->error);
    g_free(job->recovered);
    clew_saved_clear(&job->saved);
    g_clear_pointer(&job->script, clew_source_unref);
    g_clear_pointer(&job->history, clew_history_unref);
    g_clear_pointer(&job->snapshot, clew_snapshot_unref);
    g_clear_pointer(&job->session, clew_session_free);
    clew_alarms_clear(&job->alarms);
    g_clear_pointer(&job->figure, clew_figure_unref);
    g_clear_pointer(&job->table, clew_table_unref);
    g_free(job->script_path);
    g_free(job->path);
    g_object_unref(job->document);
    g_free(job);
}

static void read_files(gpointer data, const ClewProgress *progress) {
    FileJob *job = data;
    if (job->script_path)
        job->script = clew_source_load(job->script_path, &job->error);
    if (!job->error)
        job->history = clew_history_open(job->path, progress, &job->error);
    if (job->history)
        job->saved = clew_saved_read(job->path);
    if (job->history && clew_saved_check(&job->saved, job->path, &job->error)) {
        job->recovered = clew_unsaved_read(job->path);
        job->session = clew_session_new(job->history);
        g_autoptr(ClewState) state = clew_session_dup_state(job->session);
        job->snapshot = clew_snapshot_new(state, NULL, clew_transcript_new(NULL));
    }
}

static void finish_opening(gpointer data) {
    FileJob *job = data;
    ClewDocument *self = job->document;
    if (job->error) {
        clew_document_report_error(self, job->error);
        return;
    }
    self->path = g_steal_pointer(&job->path);
    self->session = g_steal_pointer(&job->session);
    self->named_script = g_steal_pointer(&job->script);
    self->recovered = g_steal_pointer(&job->recovered);
    self->saved = job->saved;
    job->saved = (ClewSaved){0};
    self->has_saved_view = self->saved.view && !self->named_script;
    g_ptr_array_add(self->snapshots, clew_snapshot_ref(job->snapshot));
    const ClewMatch *ready_made = clew_state_latest_match(job->snapshot->state);
    self->match = ready_made ? clew_tree_name(ready_made->tree, 0) : 0;
    g_signal_emit_by_name(self, "changed");
    g_signal_emit_by_name(self, "opened");
}

void clew_document_open(ClewDocument *self, const char *path, const char *script) {
    static const ClewJobKind kind = {NULL, read_files, finish_opening, free_job};
    FileJob *job = new_job(self, path);
    job->script_path = g_strdup(script);
    clew_worker_add(self->worker, &kind, job);
}

gboolean clew_document_can_recover(ClewDocument *self) {
    return self->recovered != NULL;
}

static void restore_view(ClewDocument *self, json_object *view) {
    const char *draft = clew_member_text(view, "draft");
    if (draft) {
        clew_provenance_distrust(self->provenance, draft, strlen(draft));
        self->draft = g_utf8_make_valid(draft, -1);
        self->clean_draft = g_strdup(self->draft);
    }
    clew_document_show_match(self, clew_quark_find(clew_member_text(view, "match")));
    self->is_restoring = TRUE;
    g_signal_emit_by_name(self, "restoring", view);
    self->is_restoring = FALSE;
    clew_document_select(self, (guint32)clew_member_int(view, "node", 0, G_MAXINT32, 0),
                         clew_quark_find(clew_member_text(view, "attribute")));
}

/* What did not run goes to the prompt, which is saved with the views, so none of it is lost. */
void clew_document_finish_start(gpointer data, const GError *error, guint32 stopped_at) {
    ClewDocument *self = data;
    g_autoptr(ClewSource) script = g_steal_pointer(&self->named_script);
    g_ptr_array_remove_range(self->snapshots, 0, self->current);
    self->current = 0;
    self->clean_script = self->recovered
                             ? g_strdup(self->saved.script ? self->saved.script : "")
                             : g_strdup(clew_document_get_snapshot(self)->transcript->script->str);
    g_signal_emit_by_name(self, "changed");
    if (self->saved.view)
        restore_view(self, self->saved.view);
    if (error)
        clew_document_report_error(self, error);
    if (error && script)
        clew_document_hand_back(self, script->text + stopped_at);
    clew_saved_clear(&self->saved);
    g_clear_pointer(&self->recovered, g_free);
    g_signal_emit_by_name(self, "started");
}

gboolean clew_document_has_saved_view(ClewDocument *self) {
    return self->has_saved_view;
}

gboolean clew_document_is_fresh(ClewDocument *self) {
    return self->is_fresh;
}

void clew_document_start(ClewDocument *self, gboolean recovers) {
    gboolean runs_named = self->named_script && !recovers;
    if (!recovers) {
        g_clear_pointer(&self->recovered, g_free);
        clew_unsaved_discard(self->path);
    }
    const ClewHistory *history = clew_document_get_snapshot(self)->state->history;
    self->is_fresh = !runs_named && !recovers && !self->saved.script;
    clew_document_show_page(self, clew_run_broke_off(history) ? "stacks"
                                  : self->is_fresh            ? "overview"
                                                              : "sheet");
    if (runs_named) {
        clew_saved_clear(&self->saved);
    } else if (!recovers && !self->saved.script && history->n_events > 0) {
        clew_document_infer(self);
        return;
    } else {
        const char *text = recovers ? self->recovered : self->saved.script;
        g_clear_pointer(&self->named_script, clew_source_unref);
        self->named_script =
            clew_source_new("session.ari", text ? text : clew_phrase_first_look(history));
    }
    /* Recovered work may have begun as a stranger's script, so it is trusted no further. */
    clew_document_run_source(
        self, self->named_script, runs_named ? CLEW_FILES_TRUSTED : CLEW_FILES_CONFINED,
        runs_named ? clew_journal_new(CLEW_LOG_ALL, NULL)
                   : clew_journal_new(CLEW_LOG_ANSWERS, "Ran the statements under Script."),
        clew_document_finish_start, self);
}

gboolean clew_document_is_modified(ClewDocument *self) {
    return self->clean_script &&
           (!g_str_equal(clew_document_get_snapshot(self)->transcript->script->str,
                         self->clean_script) ||
            g_strcmp0(self->draft, self->clean_draft) != 0);
}

void clew_document_set_draft(ClewDocument *self, const char *draft) {
    gboolean was_modified = clew_document_is_modified(self);
    g_autofree char *old = self->draft;
    self->draft = g_strdup(draft);
    if (clew_document_is_modified(self) != was_modified)
        g_signal_emit_by_name(self, "modified-changed");
}

const char *clew_document_get_draft(ClewDocument *self) {
    return self->draft;
}

const char *clew_document_get_save_path(ClewDocument *self) {
    return clew_saved_can_write(self->path) ? self->path : self->save_path;
}

void clew_document_set_privacy(ClewDocument *self, ClewPrivacy privacy) {
    self->privacy = privacy;
}

static void gather_work(gpointer data) {
    FileJob *job = data;
    ClewDocument *self = job->document;
    json_object *view = json_object_new_object();
    job->history = clew_history_ref(clew_document_get_snapshot(self)->state->history);
    job->saved = (ClewSaved){g_strdup(clew_document_get_snapshot(self)->transcript->script->str),
                             view, job->privacy, job->history};
    clew_member_set_text(view, "match", clew_quark_text(self->match));
    clew_member_set_text(view, "draft", self->draft);
    clew_member_set_int(view, "node", self->selection.node);
    clew_member_set_text(view, "attribute", clew_quark_text(self->selection.attribute));
    g_signal_emit_by_name(self, "saving", view);
}

/* A script alone leaves the work unsaved, and so does a pack of a bundle that can be written to. */
static gboolean is_side_copy(const FileJob *job) {
    return g_str_has_suffix(job->path, ".ari") || (!g_file_test(job->path, G_FILE_TEST_IS_DIR) &&
                                                   clew_saved_can_write(job->document->path));
}

static void write_files(gpointer data, const ClewProgress *progress) {
    FileJob *job = data;
    const char *trace = job->document->path;
    if (clew_saved_write_as(&job->saved, trace, job->path, progress, &job->error) &&
        !is_side_copy(job))
        clew_unsaved_discard(trace);
}

/* A new folder is a working copy, and holds what a pack or a script leaves out. */
static char *describe_save(const FileJob *job) {
    g_autofree char *name = g_filename_display_basename(job->path);
    gboolean is_folder = g_file_test(job->path, G_FILE_TEST_IS_DIR);
    if (is_folder && !g_str_equal(job->path, job->document->path))
        return g_strdup("Saved with the command, hosts and paths, which Export leaves out");
    if (is_side_copy(job))
        return g_strconcat("Wrote ", name,
                           job->privacy & CLEW_WITH_COMMAND ? NULL : ", without hosts and paths",
                           NULL);
    return g_strdup(clew_member_text(job->saved.view, "draft")
                        ? "Saved, with the edits to the script that have not been run"
                        : "Saved");
}

static void finish_saving(gpointer data) {
    FileJob *job = data;
    ClewDocument *self = job->document;
    g_autofree char *news = job->error ? NULL : describe_save(job);
    if (news)
        clew_document_tell(self, news);
    if (job->error) {
        clew_document_report_error(self, job->error);
    } else if (!is_side_copy(job)) {
        char **place = g_file_test(job->path, G_FILE_TEST_IS_DIR) ? &self->path : &self->save_path;
        g_free(*place);
        *place = g_steal_pointer(&job->path);
        g_free(self->clean_draft);
        self->clean_draft = g_strdup(clew_member_text(job->saved.view, "draft"));
        g_free(self->clean_script);
        self->clean_script = g_steal_pointer(&job->saved.script);
        g_signal_emit_by_name(self, "changed");
    }
    job->done(job->data, job->error, 0);
}

void clew_document_save(ClewDocument *self, const char *path, ClewRanFunc saved, gpointer data) {
    static const ClewJobKind kind = {gather_work, write_files, finish_saving, free_job};
    FileJob *job = new_job(self, path);
    job->done = saved;
    job->data = data;
    clew_worker_add(self->worker, &kind, job);
}

static void write_figure(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    FileJob *job = data;
    clew_figure_export(job->figure, job->alarms.marks, job->privacy, job->path, &job->error);
}

static void finish_export(gpointer data) {
    const FileJob *job = data;
    g_autofree char *name = g_filename_display_basename(job->path);
    g_autofree char *omitted =
        job->write ? clew_export_describe_omissions(job->history, job->write) : NULL;
    g_autofree char *report =
        g_strconcat("Wrote ", name, omitted ? ", without " : NULL, omitted, NULL);
    if (job->error)
        clew_document_report_error(job->document, job->error);
    else
        clew_document_tell(job->document, report);
}

void clew_document_export_figure(ClewDocument *self, const ClewFigure *figure, const char *path) {
    static const ClewJobKind kind = {NULL, write_figure, finish_export, free_job};
    FileJob *job = new_job(self, path);
    job->figure = clew_figure_ref(figure);
    clew_document_find_alarms(self, figure, &job->alarms);
    clew_worker_add(self->worker, &kind, job);
}

static gboolean would_replace_trace(FileJob *job) {
    return clew_is_same_file(job->path, job->document->path) &&
           !clew_fail(&job->error, CLEW_ERROR_INPUT, "the export would replace the trace");
}

static void write_export(gpointer data, const ClewProgress *progress) {
    FileJob *job = data;
    if (would_replace_trace(job))
        return;
    if (job->write)
        clew_export_history(job->write, job->history, job->privacy, job->path, progress,
                            &job->error);
    else if (job->table)
        clew_export_sheet(job->table->sheet, job->table->tree, job->privacy, job->path, progress,
                          &job->error);
    else
        clew_fail(&job->error, CLEW_ERROR_INPUT, "there is no sheet until there is a match");
}

void clew_document_export(ClewDocument *self, ClewExportFunc *write, const char *path) {
    static const ClewJobKind kind = {NULL, write_export, finish_export, free_job};
    const ClewTable *table = clew_document_get_table(self);
    FileJob *job = new_job(self, path);
    job->write = write;
    job->history = clew_history_ref(clew_document_get_snapshot(self)->state->history);
    job->table = table ? clew_table_ref(table) : NULL;
    clew_worker_add(self->worker, &kind, job);
}

/* No other job can replace it before this one is done. */
static void borrow_inference(gpointer data) {
    FileJob *job = data;
    job->inference = job->document->inference;
}

static void write_report(gpointer data, const ClewProgress *progress) {
    FileJob *job = data;
    ClewReportWish wish = {job->snapshot->state, job->snapshot->transcript, job->inference,
                           job->privacy};
    if (!would_replace_trace(job))
        clew_report_write(&wish, job->path, progress, &job->error);
}

static void write_findings(gpointer data, const ClewProgress *progress) {
    FileJob *job = data;
    const ClewHistory *history = job->snapshot->state->history;
    g_autoptr(GPtrArray) findings =
        would_replace_trace(job) ? NULL : clew_check(history, progress, &job->error);
    if (!findings)
        return;
    json_object *log = job->form == CLEW_FORM_OF_SARIF
                           ? clew_review_as_sarif(&(ClewReview){history->path, findings})
                           : NULL;
    g_autofree char *text =
        log ? g_strdup(json_object_to_json_string_ext(log, JSON_C_TO_STRING_PRETTY))
            : clew_suppressions_for(findings, CLEW_SEVERITY_WARNING, &(guint){0});
    json_object_put(log);
    clew_file_write(job->path, text, strlen(text), &job->error);
}

void clew_document_export_findings(ClewDocument *self, ClewFindingsForm form, const char *path) {
    static const ClewJobKind report = {borrow_inference, write_report, finish_export, free_job};
    static const ClewJobKind findings = {NULL, write_findings, finish_export, free_job};
    FileJob *job = new_job(self, path);
    job->snapshot = clew_snapshot_ref(clew_document_get_snapshot(self));
    job->form = form;
    clew_worker_add(self->worker, form == CLEW_FORM_OF_REPORT ? &report : &findings, job);
}

void clew_document_run_file(ClewDocument *self, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSource) script = clew_source_load(path, &error);
    if (script)
        clew_document_run_source(self, script, CLEW_FILES_TRUSTED,
                                 clew_journal_new(CLEW_LOG_ALL, NULL), NULL, NULL);
    else
        clew_document_report_error(self, error);
}

void clew_document_close(ClewDocument *self) {
    self->is_closed = TRUE;
    clew_worker_stop(self->worker);
    if (clew_document_is_modified(self))
        clew_unsaved_discard(self->path);
}
