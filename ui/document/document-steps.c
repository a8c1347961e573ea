/* The steps that can be undone: running statements, and closing plots. */
#include "base/text.h"
#include "document/document-private.h"

enum { MOST_UNDO_STEPS = 100, LONGEST_REPORT = 20000 };

/* A new match comes to the front, and the selection lasts as long as its tree. */
static void follow_change(ClewDocument *self, const ClewSnapshot *old) {
    const ClewSnapshot *snapshot = clew_document_get_snapshot(self);
    const ClewMatch *latest = clew_state_latest_match(snapshot->state);
    const ClewTable *old_table = clew_snapshot_find_table(old, self->match);
    if (latest != clew_state_latest_match(old->state) || !clew_document_get_table(self))
        self->match = latest ? clew_tree_name(latest->tree, 0) : 0;
    const ClewTable *table = clew_document_get_table(self);
    if (!table || !old_table || table->tree != old_table->tree)
        self->selection = (ClewSelection){0};
    g_signal_emit_by_name(self, "changed");
}

/* Statements to run, or else a step to undo or redo. */
typedef struct {
    ClewDocument *document;
    ClewSource *source;
    int direction;
    ClewRunOptions options;
    ClewTable *table; /* keeps the selection's tree */
    ClewRanFunc ran;
    gpointer data;

    ClewSnapshot *before;
    ClewSnapshot *after;
    ClewTranscript *transcript;
    GPtrArray *reports;
    GArray *tones;
    GError *error;
    GError *keeping_error;
    guint32 stopped_at;
} Change;

static void add_report(Change *change, const char *text, ClewTone tone) {
    GString *shown = g_string_new(text);
    clew_shorten(shown, 0, LONGEST_REPORT);
    g_ptr_array_add(change->reports, g_string_free(shown, FALSE));
    clew_ids_add(change->tones, tone);
}

static void on_report(const ClewReport *report, gpointer change) {
    /* The canvas has the picture that the rest of a plot's report draws in characters. */
    if (report->statement->kind == CLEW_STATEMENT_SHOW && !report->statement->file.text)
        g_string_truncate(report->text, strcspn(report->text->str, "\n"));
    clew_transcript_add(((Change *)change)->transcript, report);
    add_report(change, report->source, CLEW_TONE_STATEMENT);
    if (report->text->len > 0)
        add_report(change, report->text->str,
                   report->failed ? CLEW_TONE_FAILURE : CLEW_TONE_RESULT);
}

static void prepare_change(gpointer data) {
    Change *change = data;
    ClewDocument *self = change->document;
    change->before = clew_snapshot_ref(clew_document_get_snapshot(self));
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

static void make_change(gpointer data, const ClewProgress *progress) {
    Change *change = data;
    ClewSession *session = change->document->session;
    if (change->source) {
        change->options.progress = progress;
        change->transcript = clew_transcript_new(change->before->transcript);
        clew_transcript_begin(change->transcript, change->source);
        clew_session_run(session, change->source, &change->options, &change->stopped_at,
                         &change->error);
        g_autoptr(ClewState) state = clew_session_dup_state(session);
        clew_transcript_end(change->transcript,
                            change->error ? change->stopped_at : (guint32)change->source->length);
        change->after =
            state->script->len == change->before->state->script->len
                ? clew_snapshot_ref(change->before)
                : clew_snapshot_new(state, change->before, g_steal_pointer(&change->transcript));
    } else {
        clew_session_set_state(session, change->after->state);
    }
    keep_unsaved(change);
}

static void add_undo_step(ClewDocument *self, const ClewSnapshot *snapshot) {
    g_ptr_array_set_size(self->snapshots, (int)self->current + 1);
    if (self->snapshots->len > MOST_UNDO_STEPS)
        g_ptr_array_remove_index(self->snapshots, 0);
    self->current = self->snapshots->len;
    g_ptr_array_add(self->snapshots, clew_snapshot_ref(snapshot));
}

static void finish_change(gpointer data) {
    Change *change = data;
    ClewDocument *self = change->document;
    for (guint i = 0; i < change->reports->len; i++)
        clew_document_report(self, change->reports->pdata[i], clew_ids_get(change->tones, i));
    if (change->after != change->before) {
        if (change->source)
            add_undo_step(self, change->after);
        self->current = (guint)((int)self->current + change->direction);
        follow_change(self, change->before);
    }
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
    g_array_unref(change->tones);
    g_clear_pointer(&change->transcript, clew_transcript_free);
    g_ptr_array_unref(change->reports);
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
    change->reports = g_ptr_array_new_with_free_func(g_free);
    change->tones = clew_ids_new();

    clew_worker_add(self->worker, &kind, change);
}

void clew_document_run_source(ClewDocument *self, const ClewSource *source, ClewFilePolicy files,
                              ClewRanFunc ran, gpointer data) {
    Change *change = g_new0(Change, 1);
    *change = (Change){.source = clew_source_ref(source), .ran = ran, .data = data};
    change->options = (ClewRunOptions){.files = files, .on_report = on_report, .data = change};
    if (clew_document_get_table(self)) {
        change->table = clew_table_ref(clew_document_get_table(self));
        change->options.selection = clew_node(change->table->tree, self->selection.node);
    }
    queue_change(self, change);
}

void clew_document_run(ClewDocument *self, const char *text, ClewRanFunc ran, gpointer data) {
    g_autoptr(ClewSource) source = clew_source_new("prompt", text);
    clew_document_run_source(self, source, CLEW_FILES_TRUSTED, ran, data);
}

typedef struct {
    ClewDocument *document;
    ClewStatement *plot; /* or NULL */
    gboolean is_closed;
} Closing;

static void finish_closing(gpointer data) {
    const Closing *job = data;
    g_autoptr(ClewSnapshot) after = clew_snapshot_set_closed(
        clew_document_get_snapshot(job->document), job->plot, job->is_closed);
    if (!after)
        return;
    add_undo_step(job->document, after);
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
    Closing job = {g_object_ref(self), plot ? clew_statement_ref(plot->statement) : NULL,
                   is_closed};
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
