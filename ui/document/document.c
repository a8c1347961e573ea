#include "document/document-private.h"

#include "base/text.h"

enum { MOST_UNDO_STEPS = 100, LONGEST_REPORT = 20000 };

G_DEFINE_FINAL_TYPE(ClewDocument, clew_document, G_TYPE_OBJECT)

ClewWorker *clew_document_get_worker(ClewDocument *self) {
    return self->worker;
}

const char *clew_document_get_path(ClewDocument *self) {
    return self->path;
}

const ClewSnapshot *clew_document_get_snapshot(ClewDocument *self) {
    return self->snapshots->len ? self->snapshots->pdata[self->current] : NULL;
}

const ClewTable *clew_document_get_table(ClewDocument *self) {
    return self->match ? clew_snapshot_find_table(clew_document_get_snapshot(self), self->match)
                       : NULL;
}

ClewSelection clew_document_get_selection(ClewDocument *self) {
    return self->selection;
}

void clew_document_select(ClewDocument *self, guint32 node, GQuark attribute) {
    const ClewTable *table = clew_document_get_table(self);
    if (!table || node >= table->tree->n_nodes)
        return;
    self->selection = (ClewSelection){node, attribute};
    self->loose_event = CLEW_NONE;
    g_signal_emit_by_name(self, "selected");
}

void clew_document_select_event(ClewDocument *self, ClewEvent row) {
    const ClewTable *table = clew_document_get_table(self);
    gboolean is_event = row < clew_document_get_snapshot(self)->state->history->n_events;
    guint32 leaf = table && is_event ? clew_tree_leaf_of(table->tree, row) : CLEW_NONE;
    self->loose_event = leaf == CLEW_NONE ? row : CLEW_NONE;
    self->selection = (ClewSelection){leaf == CLEW_NONE ? 0 : leaf};
    g_signal_emit_by_name(self, "selected");
}

ClewEvent clew_document_get_event(ClewDocument *self) {
    const ClewTable *table = clew_document_get_table(self);
    if (table && clew_tree_is_leaf(table->tree, self->selection.node))
        return table->tree->subject[self->selection.node];
    return self->loose_event;
}

void clew_document_point_out(ClewDocument *self, GArray *rows) {
    if (rows->len == 0)
        return;
    g_signal_emit_by_name(self, "pointed-out", rows);
    clew_document_select_event(self, clew_ids_get(rows, 0));
}

void clew_document_show_match(ClewDocument *self, GQuark name) {
    if (name == self->match || !clew_snapshot_find_table(clew_document_get_snapshot(self), name))
        return;
    self->match = name;
    self->selection = (ClewSelection){0};
    g_signal_emit_by_name(self, "changed");
}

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

void clew_document_hand_back(ClewDocument *self, const char *text) {
    g_signal_emit_by_name(self, "handed-back", text);
}

void clew_document_halt_at(ClewDocument *self, GArray *cut) {
    g_signal_emit_by_name(self, "halted", cut);
}

void clew_document_report(ClewDocument *self, const char *text, ClewTone tone) {
    g_signal_emit_by_name(self, "reported", text, tone);
}

void clew_document_tell(ClewDocument *self, const char *message) {
    g_signal_emit_by_name(self, "told", message);
}

void clew_document_report_error(ClewDocument *self, const GError *error) {
    g_autofree char *text = clew_error_format(error);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    clew_document_report(self, valid, CLEW_TONE_ERROR);
    clew_document_tell(self, message);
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

static void finalize(GObject *object) {
    ClewDocument *self = CLEW_DOCUMENT(object);
    g_object_unref(self->worker);
    g_ptr_array_unref(self->snapshots);
    g_clear_pointer(&self->session, clew_session_free);
    g_clear_pointer(&self->named_script, clew_source_unref);
    clew_saved_clear(&self->saved);
    g_free(self->recovered);
    g_free(self->clean_script);
    g_free(self->save_path);
    g_clear_pointer(&self->inference, clew_inference_free);
    g_clear_pointer(&self->inferred_match, clew_match_unref);
    g_free(self->path);
    G_OBJECT_CLASS(clew_document_parent_class)->finalize(object);
}

static void add_signal(const char *name, guint n_params, GType first, GType second) {
    g_signal_new(name, CLEW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 n_params, first, second);
}

static void clew_document_class_init(ClewDocumentClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    add_signal("opened", 0, 0, 0);
    add_signal("started", 0, 0, 0);
    add_signal("halted", 1, G_TYPE_POINTER, 0);
    add_signal("inferred", 0, 0, 0);
    add_signal("compared", 2, G_TYPE_POINTER, G_TYPE_STRING);
    add_signal("changed", 0, 0, 0);
    add_signal("selected", 0, 0, 0);
    add_signal("pointed-out", 1, G_TYPE_POINTER, 0);
    add_signal("told", 1, G_TYPE_STRING, 0);
    add_signal("reported", 2, G_TYPE_STRING, G_TYPE_UINT);
    add_signal("saving", 1, G_TYPE_POINTER, 0);
    add_signal("restoring", 1, G_TYPE_POINTER, 0);
    add_signal("handed-back", 1, G_TYPE_STRING, 0);
}

static void clew_document_init(ClewDocument *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->loose_event = CLEW_NONE;
    self->snapshots = g_ptr_array_new_with_free_func((GDestroyNotify)clew_snapshot_unref);
}
