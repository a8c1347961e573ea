#include "source/source-view.h"

#include "history/locations.h"
#include "source/frame-bar.h"
#include "source/frames.h"
#include "source/listing.h"
#include "stacks/folding.h"
#include "widgets/dialogs.h"

enum { PROP_PLACE = 1, PROP_PATH, N_PROPERTIES };

typedef struct {
    const ClewTree *tree; /* only to compare */
    guint32 node;
    ClewEvent row;
    ClewCall call;
} Subject;

struct _ClewSourceView {
    ClewPane parent;
    GtkLabel *warning;
    GtkStack *pages;
    GtkLabel *heading;
    GtkLabel *explanation;
    GtkWidget *locate_button;
    ClewListing *listing;
    ClewFrameBar *frame_bar;

    Subject subject; /* the selection that it last followed */
    GArray *frames;  /* or NULL */
    guint current;
    char *path;
    ClewStackFrame sought; /* whose file the user is asked for */
    char *answer;          /* that the finder has yet to learn */
    gboolean has_moved;    /* to a frame that is not shown yet */
    gboolean centres;

    /* Each worker has one job at most. What is out of date waits for it, and for being in sight. */
    ClewWorker *reader;
    ClewSourceFinder *finder; /* only the reader uses it */
    gboolean is_file_stale;
    ClewWorker *counter;
    ClewCosts *costs;
    gboolean are_costs_stale;
};

G_DEFINE_FINAL_TYPE(ClewSourceView, clew_source_view, CLEW_TYPE_PANE)

static GParamSpec *properties[N_PROPERTIES];

static void catch_up(ClewSourceView *self);

static ClewStackFrame current_frame(const ClewSourceView *self) {
    return self->frames && self->current < self->frames->len
               ? g_array_index(self->frames, ClewStackFrame, self->current)
               : (ClewStackFrame){0};
}

static void set_path(ClewSourceView *self, const char *path) {
    g_free(self->path);
    self->path = path ? g_filename_display_name(path) : NULL;
    g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_PATH]);
}

static void say(ClewSourceView *self, const char *heading, const char *explanation, gboolean asks) {
    gtk_label_set_text(self->heading, heading);
    gtk_label_set_text(self->explanation, explanation);
    gtk_widget_set_visible(self->locate_button, asks);
    gtk_widget_hide(GTK_WIDGET(self->warning));
    gtk_stack_set_visible_child_name(self->pages, "message");
}

static void say_why_no_line(ClewSourceView *self, const ClewStackFrame *frame) {
    const char *reason = "The trace does not say where in the program this is.";
    if (frame->place && frame->owner == CLEW_CODE_PROGRAM)
        reason = "The program has no debug information here. Build it with -g, and record again.";
    else if (frame->place && self->frames->len > 1)
        reason = "This frame is in a library. Its callers lead to your own code.";
    set_path(self, NULL);
    say(self, "No Source Line", reason, FALSE);
}

static void go_to_frame(ClewSourceView *self, guint index) {
    self->current = index;
    self->has_moved = self->centres = self->is_file_stale = TRUE;
    ClewStackFrame frame = current_frame(self);
    clew_frame_bar_show(self->frame_bar, self->frames, index);
    gtk_widget_set_visible(GTK_WIDGET(self->frame_bar), self->frames->len > 0);
    g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_PLACE]);
    if (!frame.file)
        say_why_no_line(self, &frame);
    catch_up(self);
}

static void start_at_own_code(ClewSourceView *self, GArray *frames) {
    g_clear_pointer(&self->frames, g_array_unref);
    self->frames = g_array_ref(frames);
    go_to_frame(self, clew_frames_find_own(frames));
}

void clew_source_view_show(ClewSourceView *self, const GArray *frames) {
    g_autoptr(GArray) lined = clew_frames_with_lines(frames);
    if (self->frames && lined->len > 0 && lined->len < self->frames->len &&
        clew_frames_end_with(self->frames, lined))
        go_to_frame(self, self->frames->len - lined->len);
    else
        start_at_own_code(self, lined);
}

typedef struct {
    ClewSourceView *view; /* stops its workers before it goes */
    ClewSourceFinder *finder;
    ClewCosts *costs;
    ClewStackFrame frame;
    ClewStackFrame sought;
    char *answer;
    ClewSourceFile file;
    ClewLineCosts *lines;
} Reading;

static void read_file(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Reading *job = data;
    g_autoptr(GError) error = NULL;
    if (job->answer)
        clew_source_finder_learn(job->finder, &job->sought, job->answer, &error);
    job->file = clew_source_finder_open(job->finder, &job->frame);
    if (error) {
        g_free(job->file.problem);
        job->file.problem = g_strdup(error->message);
    }
    if (job->file.text && job->costs)
        job->lines = clew_line_costs_new(job->costs, job->finder, &job->frame);
}

static void show_file(gpointer data) {
    Reading *job = data;
    ClewSourceView *self = job->view;
    const ClewSourceFile *file = &job->file;
    if (self->is_file_stale)
        return;
    set_path(self, file->path ? file->path : file->origin);
    if (!file->text) {
        g_autofree char *heading = g_strdup_printf(file->path ? "Cannot Show %s" : "Where Is %s?",
                                                   clew_quark_text(job->frame.file));
        say(self, heading, file->problem, TRUE);
        return;
    }
    gtk_label_set_text(self->warning, file->problem ? file->problem : "");
    gtk_widget_set_visible(GTK_WIDGET(self->warning), file->problem != NULL);
    gtk_stack_set_visible_child_name(self->pages, "listing");
    clew_listing_show(self->listing, file->text, file->path);
    clew_cost_gutter_show(clew_listing_get_gutter(self->listing), g_steal_pointer(&job->lines),
                          job->frame.file);
    if (self->has_moved)
        clew_listing_go_to(self->listing, job->frame.line, self->centres);
    self->has_moved = FALSE;
}

static void free_reading(gpointer data) {
    Reading *job = data;
    g_clear_pointer(&job->lines, clew_line_costs_free);
    g_clear_pointer(&job->costs, clew_costs_unref);
    clew_source_finder_unref(job->finder);
    clew_source_file_clear(&job->file);
    g_free(job->answer);
    g_free(job);
}

static void start_reading(ClewSourceView *self) {
    static const ClewJobKind kind = {NULL, read_file, show_file, free_reading};
    Reading job = {self,
                   clew_source_finder_ref(self->finder),
                   self->costs ? clew_costs_ref(self->costs) : NULL,
                   current_frame(self),
                   self->sought,
                   g_steal_pointer(&self->answer)};
    self->is_file_stale = FALSE;
    clew_worker_add(self->reader, &kind, g_memdup2(&job, sizeof job));
}

typedef struct {
    ClewSourceView *view;
    ClewHistory *history;
    ClewTimeRange *range;
    ClewSearch *search;
    ClewCosts *costs;
    GArray *worst;
} Counting;

static void count(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Counting *job = data;
    job->costs = clew_costs_new(job->history, job->range, job->search);
    job->worst = clew_costs_find_worst_site(job->costs);
}

/* Until something is selected, the line that waited the most is the one to see. */
static void show_costs(gpointer data) {
    const Counting *job = data;
    ClewSourceView *self = job->view;
    g_clear_pointer(&self->costs, clew_costs_unref);
    self->costs = clew_costs_ref(job->costs);
    self->is_file_stale = TRUE;
    if (!self->frames && job->worst)
        clew_source_view_show(self, job->worst);
    else if (!self->frames && !job->range)
        say(self, "No Source Lines", "The trace does not say where its calls were made.", FALSE);
}

static void free_counting(gpointer data) {
    Counting *job = data;
    g_clear_pointer(&job->costs, clew_costs_unref);
    g_clear_pointer(&job->search, clew_search_unref);
    clew_history_unref(job->history);
    g_clear_pointer(&job->worst, g_array_unref);
    g_free(job->range);
    g_free(job);
}

static void start_counting(ClewSourceView *self) {
    static const ClewJobKind kind = {NULL, count, show_costs, free_counting};
    const ClewTimeRange *range = clew_document_get_range(clew_pane_document(self));
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    Counting job = {self, clew_history_ref(clew_pane_history(self)),
                    g_memdup2(range, sizeof *range), search ? clew_search_ref(search) : NULL};
    self->are_costs_stale = FALSE;
    clew_worker_add(self->counter, &kind, g_memdup2(&job, sizeof job));
}

static void catch_up(ClewSourceView *self) {
    if (!self->finder || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    if (self->is_file_stale && current_frame(self).file && !clew_worker_is_busy(self->reader))
        start_reading(self);
    if (self->are_costs_stale && !clew_worker_is_busy(self->counter))
        start_counting(self);
}

void clew_source_view_set_paths(ClewSourceView *self, const ClewSourcePaths *paths) {
    g_clear_pointer(&self->finder, clew_source_finder_unref);
    self->finder = clew_source_finder_new(NULL, paths);
}

static void on_located(gpointer view, const char *path) {
    ClewSourceView *self = view;
    g_free(self->answer);
    self->answer = g_strdup(path);
    go_to_frame(self, self->current);
}

static void on_locate(ClewSourceView *self) {
    self->sought = current_frame(self);
    g_autofree char *title = g_strdup_printf("Where Is %s?", clew_quark_text(self->sought.file));
    clew_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, title, NULL, on_located);
}

static void update(ClewPane *pane) {
    ClewSourceView *self = CLEW_SOURCE_VIEW(pane);
    ClewDocument *document = clew_pane_document(self);
    const ClewTable *table = clew_pane_table(self);
    if (!self->finder) {
        self->finder = clew_source_finder_new(clew_pane_history(self), NULL);
        self->are_costs_stale = TRUE;
        catch_up(self);
    }
    Subject now = {table ? table->tree : NULL, clew_pane_selection(self).node,
                   clew_document_get_event(document), clew_document_get_call(document)};
    Subject old = self->subject;
    self->subject = now;
    if (now.call != CLEW_NONE || now.row != CLEW_NONE
            ? now.call == old.call && now.row == old.row
            : now.node == 0 || (now.node == old.node && now.tree == old.tree))
        return;
    g_autoptr(GArray) frames = now.call != CLEW_NONE || now.row != CLEW_NONE
                                   ? clew_frames_of_call(clew_pane_history(self), now.call, now.row)
                                   : clew_frames_of_node(table, now.node);
    start_at_own_code(self, frames);
}

/* The view stays at the line, whichever of the call's frames that is. */
static void on_line_chosen(ClewSourceView *self, guint line, const ClewPeak *peak) {
    ClewQuark file = current_frame(self).file;
    self->subject = (Subject){.row = CLEW_NONE, .call = CLEW_NONE};
    if (clew_pane_history(self)->calls.count)
        clew_document_select_call(clew_pane_document(self), peak->call);
    else
        clew_document_select_event(clew_pane_document(self), peak->call);
    for (guint i = 0; i < self->frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(self->frames, ClewStackFrame, i);
        if (frame->file == file && frame->line == line) {
            go_to_frame(self, i);
            self->centres = FALSE;
            return;
        }
    }
}

static void on_ranged(ClewSourceView *self) {
    self->are_costs_stale = TRUE;
    catch_up(self);
}

static void on_searched(ClewSourceView *self) {
    clew_listing_mark(self->listing, clew_document_get_search(clew_pane_document(self)));
    on_ranged(self);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "source-wanted", G_CALLBACK(clew_source_view_show));
    clew_pane_answer(pane, "ranged", G_CALLBACK(on_ranged));
    clew_pane_answer(pane, "searched", G_CALLBACK(on_searched));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
    const ClewSourceView *self = CLEW_SOURCE_VIEW(object);
    ClewStackFrame frame = current_frame(self);
    if (id == PROP_PATH)
        g_value_set_string(value, self->path);
    else
        g_value_take_string(
            value, frame.file ? g_strdup_printf("%s:%u", clew_quark_text(frame.file), frame.line)
                              : g_strdup(""));
}

static void dismiss(ClewSourceView *self, ClewWorker **worker) {
    if (*worker)
        g_signal_handlers_disconnect_by_data(*worker, self);
    g_clear_pointer(worker, clew_worker_dismiss);
}

static void dispose(GObject *object) {
    ClewSourceView *self = CLEW_SOURCE_VIEW(object);
    dismiss(self, &self->reader);
    dismiss(self, &self->counter);
    g_clear_pointer(&self->finder, clew_source_finder_unref);
    g_clear_pointer(&self->costs, clew_costs_unref);
    g_clear_pointer(&self->frames, g_array_unref);
    g_clear_pointer(&self->path, g_free);
    g_clear_pointer(&self->answer, g_free);
    G_OBJECT_CLASS(clew_source_view_parent_class)->dispose(object);
}

static void clew_source_view_class_init(ClewSourceViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->get_property = get_property;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->update = update;
    properties[PROP_PLACE] = g_param_spec_string("place", NULL, NULL, "", G_PARAM_READABLE);
    properties[PROP_PATH] = g_param_spec_string("path", NULL, NULL, NULL, G_PARAM_READABLE);
    g_object_class_install_properties(G_OBJECT_CLASS(class), N_PROPERTIES, properties);
    g_type_ensure(CLEW_TYPE_FRAME_BAR);
    g_type_ensure(CLEW_TYPE_LISTING);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "source-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, warning);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, heading);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, explanation);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, locate_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, listing);
    gtk_widget_class_bind_template_child(widget_class, ClewSourceView, frame_bar);
    gtk_widget_class_bind_template_callback(widget_class, catch_up);
    gtk_widget_class_bind_template_callback(widget_class, go_to_frame);
    gtk_widget_class_bind_template_callback(widget_class, on_locate);
}

static void clew_source_view_init(ClewSourceView *self) {
    self->subject = (Subject){.row = CLEW_NONE, .call = CLEW_NONE};
    self->reader = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->counter = g_object_new(CLEW_TYPE_WORKER, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->reader, "busy-changed", G_CALLBACK(catch_up), self);
    g_signal_connect_swapped(self->counter, "busy-changed", G_CALLBACK(catch_up), self);
    g_signal_connect_swapped(clew_listing_get_gutter(self->listing), "chosen",
                             G_CALLBACK(on_line_chosen), self);
}
