/* The steps that can be undone: running statements, rewriting the script, and closing plots. */
#include "base/text.h"
#include "document/document-private.h"
#include "view/script/counterparts.h"

enum { MOST_UNDO_STEPS = 100 };

/* Statements to run, or else a step to undo or redo. */
typedef struct {
    ClewDocument *document;
    ClewSource *source;
    gboolean rewrites; /* the statements take the place of all before them */
    ClewQuark refined; /* the match after which statements may fail, or 0 */
    int direction;
    ClewRunOptions options;
    ClewTable *table; /* keeps the tree of the selection in the options */
    ClewJournal *journal;
    ClewRanFunc ran;
    gpointer data;

    ClewSnapshot *before;
    ClewQuark match;
    ClewSelection selection;

    ClewSnapshot *after;
    ClewTranscript *transcript;
    guint32 counterpart; /* of the selected node, or CLEW_NONE if that is not looked for */
    gboolean has_refined;
    guint n_passed_over;
    GError *error;
    GError *keeping_error;
    guint32 stopped_at;
} Change;

static ClewQuark latest_name(const ClewSnapshot *snapshot) {
    const ClewMatch *latest = clew_state_latest_match(snapshot->state);
    return latest ? clew_tree_name(latest->tree, 0) : 0;
}

/* A new match comes to the front. After a rewrite all are new, so one has to have a new name. */
static gboolean has_new_match(const Change *change) {
    if (change->counterpart != CLEW_NONE)
        return !clew_snapshot_find_table(change->before, latest_name(change->after));
    return clew_state_latest_match(change->after->state) !=
           clew_state_latest_match(change->before->state);
}

static void follow_change(ClewDocument *self, const Change *change) {
    const ClewTable *old_table = clew_snapshot_find_table(change->before, self->match);
    if (has_new_match(change) || !clew_document_get_table(self))
        self->match = latest_name(change->after);
    const ClewTable *table = clew_document_get_table(self);
    gboolean is_new_tree = !table || !old_table || table->tree != old_table->tree;
    gboolean keeps_place =
        is_new_tree && change->counterpart != CLEW_NONE && self->match == change->match;
    if (is_new_tree)
        self->selection = (ClewSelection){0};
    g_signal_emit_by_name(self, "changed");
    if (keeps_place && change->counterpart != 0)
        clew_document_select(self, change->counterpart, change->selection.attribute);
}

static void on_report(const ClewReport *report, gpointer data) {
    Change *change = data;
    clew_transcript_add(change->transcript, report);
    clew_journal_add(change->journal, report);
    change->has_refined |= report->statement->kind == CLEW_STATEMENT_MATCH &&
                           report->statement->name.text == change->refined;
    if (!change->rewrites && change->options.files == CLEW_FILES_TRUSTED &&
        report->statement->span.source == change->source)
        clew_provenance_trust(change->document->provenance, report->statement);
}

/* A refined match may lack the nodes that a formula or plot was about. */
static void pass_over(const GError *error, gpointer data) {
    Change *change = data;
    clew_transcript_pass_over(change->transcript, change->stopped_at);
    change->n_passed_over++;
    if (!change->has_refined && !change->error)
        change->error = g_error_copy(error);
}

static ClewFileRights rights_of(const ClewStatement *statement, gpointer change) {
    return clew_provenance_rights(((Change *)change)->document->provenance, statement);
}

static void prepare_change(gpointer data) {
    Change *change = data;
    ClewDocument *self = change->document;
    change->before = clew_snapshot_ref(clew_document_get_snapshot(self));
    change->match = self->match;
    change->selection = self->selection;
    if (change->source)
        return;
    if (!clew_document_can_step(self, change->direction))
        change->direction = 0;
    change->after =
        clew_snapshot_ref(self->snapshots->pdata[(int)self->current + change->direction]);
}

static void keep_unsaved(Change *change) {
    const ClewDocument *self = change->document;
    const char *script = change->after->transcript->script->str;
    if (g_strcmp0(script, self->clean_script) == 0)
        clew_unsaved_discard(self->path);
    else if (self->clean_script)
        clew_unsaved_write(self->path, script, &change->keeping_error);
}

static ClewState *run_source(Change *change, ClewSession *session, const ClewTranscript *earlier) {
    change->transcript = clew_transcript_new(earlier);
    clew_transcript_begin(change->transcript, change->source);
    g_autoptr(GError) error = NULL;
    if (clew_session_run(session, change->source, &change->options, &change->stopped_at, &error))
        change->stopped_at = change->source->length;
    else if (!change->error)
        change->error = g_steal_pointer(&error);
    clew_transcript_end(change->transcript, change->stopped_at);
    return clew_session_dup_state(session);
}

static ClewSnapshot *add_statements(Change *change) {
    const ClewDocument *self = change->document;
    g_autoptr(ClewState) state = run_source(change, self->session, change->before->transcript);
    if (change->options.files == CLEW_FILES_CONFINED)
        clew_provenance_distrust(self->provenance, change->source->text, change->stopped_at);
    if (state->script->len == change->before->state->script->len)
        return clew_snapshot_ref(change->before);
    return clew_snapshot_new(state, change->before, g_steal_pointer(&change->transcript));
}

/* A session of its own leaves the document's as it was after an error. */
static ClewSnapshot *rewrite(Change *change) {
    g_autoptr(ClewSession) session = clew_session_new(change->before->state->history);
    clew_journal_skip(change->journal, change->before->state);
    g_autoptr(ClewState) state = run_source(change, session, NULL);
    if (change->error)
        return clew_snapshot_ref(change->before);
    ClewSnapshot *after = clew_snapshot_new(state, NULL, g_steal_pointer(&change->transcript));
    clew_counterparts_close(after, change->before);
    return after;
}

/* A rewrite, and undoing or redoing one, puts a new tree in place of the one that is shown. */
static void find_counterpart(Change *change) {
    const ClewTable *old = clew_snapshot_find_table(change->before, change->match);
    const ClewTable *new = clew_snapshot_find_table(change->after, change->match);
    if (old && new && old->tree != new->tree && (change->rewrites || !change->source))
        change->counterpart = clew_counterpart_node(new->tree, old->tree, change->selection.node);
}

static void make_change(gpointer data, const ClewProgress *progress) {
    Change *change = data;
    change->options.progress = progress;
    if (change->source)
        change->after = change->rewrites ? rewrite(change) : add_statements(change);
    clew_session_set_state(change->document->session, change->after->state);
    find_counterpart(change);
    keep_unsaved(change);
}

static void add_undo_step(ClewDocument *self, const ClewSnapshot *snapshot) {
    g_ptr_array_set_size(self->snapshots, (int)self->current + 1);
    if (self->snapshots->len > MOST_UNDO_STEPS)
        g_ptr_array_remove_index(self->snapshots, 0);
    self->current = self->snapshots->len;
    g_ptr_array_add(self->snapshots, clew_snapshot_ref(snapshot));
}

static void tell_of_passed_over(const Change *change) {
    g_autoptr(GString) news = g_string_new("Commented out ");
    clew_append_count(news, change->n_passed_over, "statement");
    clew_document_tell(change->document,
                       g_string_append(news, " that the match no longer has nodes for")->str);
}

static void finish_change(gpointer data) {
    Change *change = data;
    ClewDocument *self = change->document;
    if (change->journal && !(change->rewrites && change->error))
        clew_journal_publish(change->journal, self);
    if (change->after != change->before) {
        if (change->source)
            add_undo_step(self, change->after);
        if (change->rewrites)
            clew_document_follow_inference(self, change->before);
        self->current = (guint)((int)self->current + change->direction);
        follow_change(self, change);
    }
    if (change->n_passed_over > 0 && !change->error)
        tell_of_passed_over(change);
    if (change->keeping_error)
        clew_document_report_error(self, change->keeping_error);
    if (change->ran)
        change->ran(change->data, change->error, change->stopped_at);
    else if (change->error)
        clew_document_report_error(self, change->error);
}

static void free_change(gpointer data) {
    Change *change = data;
    /* It may have kept its statements after the user had given them up. */
    if (change->document->is_closed && change->document->clean_script)
        clew_unsaved_discard(change->document->path);
    g_clear_error(&change->error);
    g_clear_error(&change->keeping_error);
    g_clear_pointer(&change->transcript, clew_transcript_free);
    g_clear_pointer(&change->journal, clew_journal_free);
    g_clear_pointer(&change->before, clew_snapshot_unref);
    g_clear_pointer(&change->after, clew_snapshot_unref);
    g_clear_pointer(&change->table, clew_table_unref);
    g_clear_pointer(&change->source, clew_source_unref);
    g_object_unref(change->document);
    g_free(change);
}

static void queue_change(ClewDocument *self, Change *change) {
    static const ClewJobKind kind = {prepare_change, make_change, finish_change, free_change};
    change->document = g_object_ref(self);
    change->counterpart = CLEW_NONE;
    clew_worker_add(self->worker, &kind, change);
}

static Change *new_run(const ClewSource *source, ClewJournal *journal, ClewRanFunc ran,
                       gpointer data) {
    Change *change = g_new0(Change, 1);
    *change =
        (Change){.source = clew_source_ref(source), .journal = journal, .ran = ran, .data = data};
    change->options = (ClewRunOptions){.on_report = on_report, .data = change};
    return change;
}

void clew_document_run_source(ClewDocument *self, const ClewSource *source, ClewFilePolicy files,
                              ClewJournal *journal, ClewRanFunc ran, gpointer data) {
    Change *change = new_run(source, journal, ran, data);
    change->options.files = files;
    if (clew_document_get_table(self)) {
        change->table = clew_table_ref(clew_document_get_table(self));
        change->options.selection = clew_node(change->table->tree, self->selection.node);
    }
    queue_change(self, change);
}

void clew_document_run(ClewDocument *self, const char *text, ClewRanFunc ran, gpointer data) {
    g_autoptr(ClewSource) source = clew_source_new("prompt", text);
    clew_document_run_source(self, source, CLEW_FILES_TRUSTED,
                             clew_journal_new(CLEW_LOG_ANSWERS, NULL), ran, data);
}

void clew_document_run_typed(ClewDocument *self, const char *text, ClewRanFunc ran, gpointer data) {
    g_autoptr(ClewSource) source = clew_source_new("prompt", text);
    clew_document_run_source(self, source, CLEW_FILES_TRUSTED, clew_journal_new(CLEW_LOG_ALL, NULL),
                             ran, data);
}

static Change *new_rewrite(const char *script, ClewRanFunc ran, gpointer data) {
    g_autoptr(ClewSource) source = clew_source_new(CLEW_SCRIPT_NAME, script);
    Change *change =
        new_run(source, clew_journal_new(CLEW_LOG_ANSWERS, "Ran the changed script."), ran, data);
    change->rewrites = TRUE;
    change->options.rights_of = rights_of;
    return change;
}

void clew_document_rewrite(ClewDocument *self, const char *script, ClewRanFunc ran, gpointer data) {
    queue_change(self, new_rewrite(script, ran, data));
}

void clew_document_run_refined(ClewDocument *self, const char *script, ClewQuark match) {
    Change *change = new_rewrite(script, NULL, NULL);
    change->refined = match;
    change->options.on_error = pass_over;
    queue_change(self, change);
}

typedef struct {
    ClewDocument *document;
    ClewStatement *plot; /* or NULL */
    gboolean is_closed;
    gboolean is_step;
} Closing;

static void finish_closing(gpointer data) {
    const Closing *job = data;
    g_autoptr(ClewSnapshot) after = clew_snapshot_set_closed(
        clew_document_get_snapshot(job->document), job->plot, job->is_closed);
    if (!after)
        return;
    ClewDocument *self = job->document;
    if (job->is_step) {
        add_undo_step(self, after);
    } else {
        clew_snapshot_unref(self->snapshots->pdata[self->current]);
        self->snapshots->pdata[self->current] = g_steal_pointer(&after);
    }
    g_signal_emit_by_name(job->document, "changed");
}

static void free_closing(gpointer data) {
    Closing *job = data;
    g_clear_pointer(&job->plot, clew_statement_unref);
    g_object_unref(job->document);
    g_free(job);
}

/* It is a job so that it takes its turn among the other steps. */
void clew_document_set_plot_closed(ClewDocument *self, const ClewPlot *plot, gboolean is_closed) {
    static const ClewJobKind kind = {.finish = finish_closing, .free = free_closing};
    Closing job = {g_object_ref(self), plot ? clew_statement_ref(plot->statement) : NULL, is_closed,
                   !self->is_restoring};
    clew_worker_add_quick(self->worker, &kind, g_memdup2(&job, sizeof job));
}

gboolean clew_document_can_step(ClewDocument *self, int direction) {
    return direction < 0 ? self->current > 0 : self->current + 1 < self->snapshots->len;
}

void clew_document_step(ClewDocument *self, int direction) {
    Change *change = g_new0(Change, 1);
    change->direction = direction;
    queue_change(self, change);
}
