#include "panes/replay-view.h"

#include "base/quoting.h"
#include "base/text.h"
#include "document/replayer.h"
#include "panes/rank-list.h"
#include "view/recorded.h"

typedef enum { IDLE, RUNNING, HALTED, DEPARTED } Phase;

struct _ClewReplayView {
    ClewPane parent;
    GtkStack *stack;
    GtkLabel *goal;
    GtkLabel *command;
    GtkEditable *own_command; /* for a bundle without one */
    GtkLabel *folder;
    GtkLabel *warning;
    GtkCheckButton *in_place;
    GtkLabel *outcome;
    ClewRankList *ranks;
    GtkSpinner *spinner;
    GtkLabel *status;
    GtkEditable *question;
    GtkWidget *run_button;
    GtkWidget *continue_button;
    GtkWidget *end_button;
    ClewInvocation *recorded; /* or NULL */
    GArray *breakpoint;       /* as it was last seen, or NULL */
    gboolean has_started;

    ClewReplayer *replayer; /* NULL while idle */
    GArray *cut;            /* that it is heading for or stands at, or NULL */
    GArray *core;
    gboolean has_explained; /* how it ended */
};

G_DEFINE_FINAL_TYPE(ClewReplayView, clew_replay_view, CLEW_TYPE_PANE)

static void enter(ClewReplayView *self, Phase phase, const char *status) {
    gboolean stands = phase == HALTED || phase == DEPARTED;
    gtk_stack_set_visible_child_name(self->stack, stands ? "ranks" : "plan");
    gtk_label_set_text(self->status, status);
    gtk_widget_set_visible(GTK_WIDGET(self->status), !stands);
    gtk_widget_set_visible(GTK_WIDGET(self->question), stands);
    gtk_widget_set_visible(GTK_WIDGET(self->spinner), phase == RUNNING);
    gtk_widget_set_visible(self->run_button, phase == IDLE);
    gtk_widget_set_sensitive(GTK_WIDGET(self->own_command), phase == IDLE);
    gtk_widget_set_sensitive(GTK_WIDGET(self->in_place), phase == IDLE);
    gtk_widget_set_visible(self->continue_button, phase == HALTED);
    gtk_widget_set_visible(self->end_button, phase != IDLE);
    if (!stands)
        clew_rank_list_show(self->ranks, NULL, NULL);
    clew_document_halt_at(clew_pane_document(self), phase == HALTED ? self->cut : NULL);
}

static void explain(ClewReplayView *self, const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text ? text : ""));
    gtk_label_set_text(self->outcome, trimmed);
    gtk_widget_set_visible(GTK_WIDGET(self->outcome), *trimmed != '\0');
}

/* The event that a halted rank is about to make, or else its pending call or its last event. */
static void add_next_event(ClewReplayView *self, guint32 rank, GArray *rows) {
    const ClewHistory *history = clew_pane_history(self);
    if (rank >= history->n_procs)
        return;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, rank, &n_pending);
    guint32 n_events = history->first[rank + 1] - history->first[rank];
    guint32 kept = self->cut ? clew_ids_get(self->cut, rank) : n_events;
    if (kept >= n_events && n_pending > 0)
        clew_ids_add(rows, *pending);
    else if (n_events > 0)
        clew_ids_add(rows, history->first[rank] + MIN(kept, n_events - 1));
}

static void on_rank_chosen(ClewReplayView *self, guint32 rank, GArray *frames) {
    g_autoptr(GArray) rows = clew_ids_new();
    add_next_event(self, rank, rows);
    clew_document_point_out(clew_pane_document(self), rows);
    if (frames->len > 0)
        clew_document_show_source(clew_pane_document(self), frames);
}

static void on_breakpoint(ClewReplayView *self, json_object *event) {
    const ClewHistory *history = clew_pane_history(self);
    g_autoptr(GArray) cut = clew_member_ids(event, "cut");
    g_autoptr(GArray) extended = clew_member_ids(event, "extended");
    gboolean fits = cut->len == history->n_procs && !self->cut;
    for (guint32 rank = 0; fits && rank < cut->len; rank++)
        fits = clew_ids_get(cut, rank) <= history->first[rank + 1] - history->first[rank];
    if (!fits)
        return;
    self->cut = g_steal_pointer(&cut);
    self->core = clew_member_ids(event, "core");
    const char *message = clew_member_text(event, "message");
    if (extended->len > 0 && message)
        explain(self, strchr(message, '\n') ? strchr(message, '\n') + 1 : message);
}

static void on_progress(ClewReplayView *self, json_object *event) {
    g_autofree char *text = g_strdup_printf("%d of %u ranks have halted",
                                            (int)clew_member_int(event, "halted", 0, G_MAXINT, 0),
                                            clew_pane_history(self)->n_procs);
    gtk_label_set_text(self->status, text);
}

static void on_halted(ClewReplayView *self, json_object *event) {
    g_autoptr(GArray) rows = clew_ids_new();
    guint n_shown = self->core ? self->core->len : clew_pane_history(self)->n_procs;
    for (guint i = 0; i < n_shown; i++)
        add_next_event(self, self->core ? clew_ids_get(self->core, i) : i, rows);
    enter(self, HALTED, "");
    clew_document_report(clew_pane_document(self),
                         self->cut ? "All ranks have halted at the breakpoint."
                                   : "All ranks have halted where the trace ends.",
                         CLEW_TONE_RESULT);
    clew_rank_list_show(self->ranks, json_object_object_get(event, "ranks"), self->core);
    clew_document_point_out(clew_pane_document(self), rows);
}

static void on_trouble(ClewReplayView *self, json_object *event) {
    self->has_explained = TRUE;
    explain(self, clew_member_text(event, "message"));
}

static void on_departed(ClewReplayView *self, json_object *event) {
    on_trouble(self, event);
    enter(self, DEPARTED, "");
    clew_rank_list_show(self->ranks, json_object_object_get(event, "ranks"), NULL);
}

static void on_answers(ClewReplayView *self, json_object *event) {
    json_object *answers = json_object_object_get(event, "answers");
    g_autoptr(GString) text = g_string_new(NULL);
    const char *asked = clew_member_text(event, "command");
    g_string_printf(text, "(gdb) %s", asked ? asked : "");
    for (gsize i = 0; i < clew_array_length(answers); i++) {
        json_object *answer = json_object_array_get_idx(answers, i);
        g_autoptr(GArray) ranks = clew_member_ids(answer, "ranks");
        const char *said = clew_member_text(answer, "text");
        clew_append_ids(g_string_append_c(text, '\n'), ranks);
        g_string_append_printf(text, ": %s", said ? said : "");
    }
    explain(self, text->str);
    clew_document_report(clew_pane_document(self), text->str, CLEW_TONE_RESULT);
}

static void on_finished(ClewReplayView *self, json_object *event) {
    g_autofree char *text = g_strdup_printf("The program exited with status %d.",
                                            (int)clew_member_int(event, "status", 0, G_MAXINT, 0));
    if (!self->has_explained)
        explain(self, g_strcmp0(clew_member_text(event, "reason"), "exited") == 0
                          ? text
                          : "The replay was ended.");
    self->has_explained = TRUE;
}

static void on_event(ClewReplayView *self, json_object *event) {
    static const struct {
        const char *name;
        void (*handle)(ClewReplayView *self, json_object *event);
    } handlers[] = {{"breakpoint", on_breakpoint}, {"progress", on_progress}, {"halted", on_halted},
                    {"departed", on_departed},     {"gdb", on_answers},       {"error", on_trouble},
                    {"finished", on_finished}};
    for (guint i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (g_strcmp0(clew_member_text(event, "event"), handlers[i].name) == 0)
            handlers[i].handle(self, event);
}

static void on_output(ClewReplayView *self, const char *line) {
    clew_document_report(clew_pane_document(self), line, CLEW_TONE_RESULT);
}

static void forget_run(ClewReplayView *self) {
    g_clear_object(&self->replayer);
    g_clear_pointer(&self->cut, g_array_unref);
    g_clear_pointer(&self->core, g_array_unref);
}

static void on_ended(ClewReplayView *self) {
    if (!self->has_explained)
        explain(self, "The replay stopped unexpectedly. Output has what it said.");
    forget_run(self);
    enter(self, IDLE, "");
}

/* A typed command is split as a shell would split it, but no shell runs it. */
static ClewReplayer *start(ClewReplayView *self, GError **error) {
    const ClewSnapshot *snapshot = clew_pane_snapshot(self);
    g_auto(GStrv) typed = NULL;
    if (!self->recorded->command &&
        !g_shell_parse_argv(gtk_editable_get_text(self->own_command), NULL, &typed, error)) {
        g_prefix_error(error, "Type the command to run. ");
        return NULL;
    }
    return clew_replayer_new(clew_document_get_path(clew_pane_document(self)),
                             typed ? typed : self->recorded->command, self->recorded->folder,
                             snapshot->state->breakpoint ? snapshot->transcript->recipe->str : NULL,
                             gtk_check_button_get_active(self->in_place), error);
}

static void on_run(ClewReplayView *self) {
    g_autoptr(GError) error = NULL;
    self->replayer = start(self, &error);
    self->has_explained = FALSE;
    explain(self, error ? error->message : NULL);
    if (!self->replayer)
        return;
    g_signal_connect_swapped(self->replayer, "event", G_CALLBACK(on_event), self);
    g_signal_connect_swapped(self->replayer, "output", G_CALLBACK(on_output), self);
    g_signal_connect_swapped(self->replayer, "ended", G_CALLBACK(on_ended), self);
    enter(self, RUNNING, "Starting…");
    gtk_widget_grab_focus(self->end_button);
}

static void on_continue(ClewReplayView *self) {
    self->has_explained = FALSE;
    explain(self, NULL);
    clew_replayer_send(self->replayer, "continue");
    enter(self, RUNNING, "Running on…");
}

static void on_end(ClewReplayView *self) {
    clew_replayer_end(self->replayer);
    enter(self, RUNNING, "Ending…");
}

static void on_question(ClewReplayView *self) {
    g_autofree char *command = g_strconcat("gdb ", gtk_editable_get_text(self->question), NULL);
    explain(self, "Asking gdb…");
    clew_replayer_send(self->replayer, command);
}

static void changed(ClewPane *pane) {
    ClewReplayView *self = CLEW_REPLAY_VIEW(pane);
    const ClewSnapshot *snapshot = clew_pane_snapshot(self);
    GArray *cut = snapshot->state->breakpoint;
    g_autoptr(GArray) old = self->breakpoint;
    self->breakpoint = cut ? g_array_ref(cut) : NULL;
    gtk_label_set_text(self->goal, cut ? snapshot->transcript->breakpoint->str
                                       : "No breakpoint. Set one in a node's menu.");
    if (cut && cut != old && self->has_started && self->recorded)
        g_signal_emit_by_name(self, "wanted");
}

static void show_invocation(ClewReplayView *self, const ClewInvocation *recorded) {
    g_autofree char *command = recorded->command ? clew_quote_command(recorded->command) : NULL;
    g_autofree char *folder = clew_quote_word(recorded->folder);
    g_autofree char *place = g_strconcat("in ", folder, NULL);
    gtk_label_set_text(self->command, command ? command : "");
    gtk_label_set_text(self->folder, place);
    gtk_label_set_text(self->warning,
                       command ? "Nothing shows that you recorded this command. Read it first."
                               : "This trace does not say how its run was launched.");
    gtk_widget_set_visible(GTK_WIDGET(self->warning), !recorded->is_own);
    gtk_widget_set_visible(GTK_WIDGET(self->command), command != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->own_command), command == NULL);
}

static void on_opened(ClewReplayView *self) {
    const char *trace = clew_document_get_path(clew_pane_document(self));
    self->recorded = clew_recorded_read(trace);
    if (!self->recorded)
        return;
    if (!self->recorded->folder)
        self->recorded->folder = g_path_get_dirname(trace);
    show_invocation(self, self->recorded);
    gtk_widget_show(GTK_WIDGET(self));
    enter(self, IDLE, "");
}

static void on_started(ClewReplayView *self) {
    self->has_started = TRUE;
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "opened", G_CALLBACK(on_opened));
    clew_pane_answer(pane, "started", G_CALLBACK(on_started));
}

static void dispose(GObject *object) {
    ClewReplayView *self = CLEW_REPLAY_VIEW(object);
    forget_run(self);
    g_clear_pointer(&self->recorded, clew_invocation_free);
    g_clear_pointer(&self->breakpoint, g_array_unref);
    G_OBJECT_CLASS(clew_replay_view_parent_class)->dispose(object);
}

static void clew_replay_view_class_init(ClewReplayViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->changed = changed;
    g_type_ensure(CLEW_TYPE_RANK_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "replay-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, stack);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, goal);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, command);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, folder);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, own_command);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, warning);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, in_place);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, outcome);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, ranks);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, status);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, question);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, run_button);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, continue_button);
    gtk_widget_class_bind_template_child(widget_class, ClewReplayView, end_button);
    gtk_widget_class_bind_template_callback(widget_class, on_run);
    gtk_widget_class_bind_template_callback(widget_class, on_continue);
    gtk_widget_class_bind_template_callback(widget_class, on_end);
    gtk_widget_class_bind_template_callback(widget_class, on_question);
    gtk_widget_class_bind_template_callback(widget_class, on_rank_chosen);
    g_signal_new("wanted", CLEW_TYPE_REPLAY_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void clew_replay_view_init(ClewReplayView *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
