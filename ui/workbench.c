#include "workbench.h"

#include "panes/console.h"
#include "panes/findings-view.h"
#include "panes/replay-view.h"
#include "panes/search-bar.h"
#include "panes/selection-tabs.h"
#include "panes/verdict-bar.h"
#include "pictures/canvas.h"
#include "pictures/diagram-view.h"
#include "pictures/matrix-view.h"
#include "pictures/timeline-view.h"
#include "pictures/topology-view.h"
#include "source/stacks-view.h"
#include "spreadsheet/formula-bar.h"
#include "spreadsheet/sheet-view.h"
#include "summaries/overview-page.h"
#include "summaries/profile-view.h"
#include "widgets/focus.h"

enum { LARGEST_POSITION = 10000 };

struct _ClewWorkbench {
    ClewPane parent;
    ClewSearchBar *search_bar;
    GtkPaned *across;
    GtkPaned *left;
    GtkPaned *right;
    GtkWidget *match_bars;
    GtkWidget *formula_place;
    ClewFormulaBar *formula_bar;
    AdwViewStack *views;
    GtkStack *sheet_stack;
    GtkStack *side;
    GtkWidget *side_switcher;
    ClewFindingsView *findings;
    ClewConsole *console;
    AdwBin *dock;
    GtkWidget *canvas;
    GtkWindow *canvas_window; /* NULL while it is docked */
    guint n_statements;
};

G_DEFINE_FINAL_TYPE(ClewWorkbench, clew_workbench, CLEW_TYPE_PANE)

AdwViewStack *clew_workbench_get_views(ClewWorkbench *self) {
    return self->views;
}

GAction *clew_workbench_new_search_action(ClewWorkbench *self) {
    return clew_search_bar_new_action(self->search_bar);
}

static gboolean shows(ClewWorkbench *self, const char *name) {
    return g_strcmp0(adw_view_stack_get_visible_child_name(self->views), name) == 0;
}

/* The bars belong to the views of a match, and the overview has the whole width. */
static void arrange(ClewWorkbench *self) {
    if (!self->match_bars || !self->right)
        return;
    const ClewTable *table = clew_pane_table(self);
    gboolean shows_match = shows(self, "sheet") || shows(self, "diagram");
    gboolean shows_evidence = shows(self, "timeline") && table && table->match->evidence->len > 0;
    gtk_widget_set_visible(self->match_bars, shows_match || shows_evidence);
    gtk_widget_set_visible(self->formula_place, shows_match);
    gtk_widget_set_visible(GTK_WIDGET(self->right), !shows(self, "overview"));
}

static void leave_overview(ClewWorkbench *self, const char *name) {
    if (shows(self, "overview"))
        adw_view_stack_set_visible_child_name(self->views, name);
}

void clew_workbench_start_formula(ClewWorkbench *self) {
    if (!gtk_widget_get_visible(self->formula_place))
        adw_view_stack_set_visible_child_name(self->views, "sheet");
    clew_formula_bar_start_new(self->formula_bar);
}

void clew_workbench_focus_prompt(ClewWorkbench *self) {
    clew_console_focus_prompt(self->console);
}

/* Returns the page, or NULL if there is none of that name in view. */
static GtkWidget *show_page(ClewWorkbench *self, const char *name) {
    GtkWidget *view = name ? adw_view_stack_get_child_by_name(self->views, name) : NULL;
    GtkWidget *side = name ? gtk_stack_get_child_by_name(self->side, name) : NULL;
    if (view)
        adw_view_stack_set_visible_child(self->views, view);
    else if (side && gtk_widget_get_visible(side))
        gtk_stack_set_visible_child(self->side, side);
    return view ? view : side;
}

static GtkWidget *present_page(ClewWorkbench *self, const char *name) {
    if (gtk_stack_get_child_by_name(self->side, name))
        leave_overview(self, g_str_equal(name, "canvas") ? "sheet" : "timeline");
    return show_page(self, name);
}

void clew_workbench_focus_page(ClewWorkbench *self, const char *name) {
    GtkWidget *page = present_page(self, name);
    if (page)
        clew_focus_page(page);
}

static void on_plot_raised(ClewWorkbench *self) {
    show_page(self, "canvas");
}

static void on_replay_wanted(ClewWorkbench *self) {
    present_page(self, "replay");
}

static void on_findings_wanted(ClewWorkbench *self) {
    show_page(self, "findings");
}

static void on_findings_counted(ClewWorkbench *self, guint count) {
    g_autofree char *title = count ? g_strdup_printf("Findings (%u)", count) : g_strdup("Findings");
    g_object_set(gtk_stack_get_page(self->side, GTK_WIDGET(self->findings)), "title", title,
                 "needs-attention", count > 0, NULL);
}

static void on_page_wanted(ClewWorkbench *self, const char *name) {
    present_page(self, name);
}

static void on_searched(ClewWorkbench *self) {
    if (clew_document_get_search(clew_pane_document(self)))
        leave_overview(self, clew_pane_history(self)->n_events > 0 ? "timeline" : "sheet");
}

static void on_compared(ClewWorkbench *self) {
    present_page(self, "findings");
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "page-wanted", G_CALLBACK(on_page_wanted));
    clew_pane_answer(pane, "searched", G_CALLBACK(on_searched));
    clew_pane_answer(pane, "compared", G_CALLBACK(on_compared));
}

/* What a statement of the user's has made is not on the overview. */
static void changed(ClewPane *pane) {
    ClewWorkbench *self = CLEW_WORKBENCH(pane);
    const ClewState *state = clew_pane_snapshot(pane)->state;
    if (state->script->len != self->n_statements &&
        clew_document_is_modified(clew_pane_document(pane)))
        leave_overview(self, "sheet");
    self->n_statements = state->script->len;
    arrange(self);
    gtk_stack_set_visible_child_name(self->sheet_stack, clew_pane_table(pane) ? "sheet" : "empty");
}

void clew_workbench_dock_canvas(ClewWorkbench *self) {
    if (!self->canvas_window)
        return;
    g_autoptr(GtkWidget) canvas = g_object_ref(self->canvas);
    gtk_window_set_focus(self->canvas_window, NULL);
    gtk_window_set_child(self->canvas_window, NULL);
    adw_bin_set_child(self->dock, canvas);
    gtk_widget_show(GTK_WIDGET(self->dock));
    show_page(self, "canvas");
    clew_canvas_set_tiled(CLEW_CANVAS(canvas), FALSE);
    g_clear_pointer(&self->canvas_window, gtk_window_destroy);
}

static gboolean on_canvas_closing(ClewWorkbench *self) {
    clew_workbench_dock_canvas(self);
    return GDK_EVENT_STOP;
}

static void toggle_canvas(ClewWorkbench *self) {
    if (self->canvas_window) {
        clew_workbench_dock_canvas(self);
        return;
    }
    GtkRoot *owner = gtk_widget_get_root(GTK_WIDGET(self));
    g_autoptr(GtkWidget) canvas = g_object_ref(self->canvas);
    clew_workbench_focus_prompt(self);
    adw_bin_set_child(self->dock, NULL);
    gtk_widget_hide(GTK_WIDGET(self->dock));
    clew_canvas_set_tiled(CLEW_CANVAS(canvas), TRUE);
    self->canvas_window = g_object_new(GTK_TYPE_WINDOW, "title", "Drawing Canvas", "name", "canvas",
                                       "application", g_application_get_default(), "transient-for",
                                       owner, "default-width", 900, "default-height", 600,
                                       "titlebar", adw_header_bar_new(), "child", canvas, NULL);
    gtk_widget_insert_action_group(GTK_WIDGET(self->canvas_window), "win", G_ACTION_GROUP(owner));
    g_signal_connect_swapped(self->canvas_window, "close-request", G_CALLBACK(on_canvas_closing),
                             self);
    clew_focus_guard(self->canvas_window);
    gtk_window_present(self->canvas_window);
}

static void save(ClewPane *pane, json_object *view) {
    ClewWorkbench *self = CLEW_WORKBENCH(pane);
    clew_member_set_text(view, "page", adw_view_stack_get_visible_child_name(self->views));
    clew_member_set_text(view, "side_page", gtk_stack_get_visible_child_name(self->side));
    clew_member_set_int(view, "left_width", gtk_paned_get_position(self->across));
    clew_member_set_int(view, "views_height", gtk_paned_get_position(self->left));
    clew_member_set_int(view, "canvas_height", gtk_paned_get_position(self->right));
    clew_member_set_flag(view, "canvas_detached", self->canvas_window != NULL);
}

static void restore_position(GtkPaned *paned, json_object *view, const char *key) {
    gtk_paned_set_position(
        paned, (int)clew_member_int(view, key, 1, LARGEST_POSITION, gtk_paned_get_position(paned)));
}

static void restore(ClewPane *pane, json_object *view) {
    ClewWorkbench *self = CLEW_WORKBENCH(pane);
    show_page(self, clew_member_text(view, "page"));
    show_page(self, clew_member_text(view, "side_page"));
    restore_position(self->across, view, "left_width");
    restore_position(self->left, view, "views_height");
    restore_position(self->right, view, "canvas_height");
    if (clew_member_flag(view, "canvas_detached", FALSE) && !self->canvas_window)
        toggle_canvas(self);
}

static void clew_workbench_class_init(ClewWorkbenchClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_CANVAS);
    g_type_ensure(CLEW_TYPE_CONSOLE);
    g_type_ensure(CLEW_TYPE_FINDINGS_VIEW);
    g_type_ensure(CLEW_TYPE_FORMULA_BAR);
    g_type_ensure(CLEW_TYPE_DIAGRAM_VIEW);
    g_type_ensure(CLEW_TYPE_MATRIX_VIEW);
    g_type_ensure(CLEW_TYPE_OVERVIEW_PAGE);
    g_type_ensure(CLEW_TYPE_PROFILE_VIEW);
    g_type_ensure(CLEW_TYPE_REPLAY_VIEW);
    g_type_ensure(CLEW_TYPE_SEARCH_BAR);
    g_type_ensure(CLEW_TYPE_SELECTION_TABS);
    g_type_ensure(CLEW_TYPE_SHEET_VIEW);
    g_type_ensure(CLEW_TYPE_STACKS_VIEW);
    g_type_ensure(CLEW_TYPE_TIMELINE_VIEW);
    g_type_ensure(CLEW_TYPE_TOPOLOGY_VIEW);
    g_type_ensure(CLEW_TYPE_VERDICT_BAR);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "workbench.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, search_bar);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, across);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, left);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, right);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, formula_bar);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, match_bars);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, formula_place);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, views);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, sheet_stack);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, console);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, side);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, side_switcher);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, findings);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, dock);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, canvas);
    gtk_widget_class_bind_template_callback(widget_class, clew_findings_view_show_exception);
    gtk_widget_class_bind_template_callback(widget_class, on_findings_counted);
    gtk_widget_class_bind_template_callback(widget_class, on_findings_wanted);
    gtk_widget_class_bind_template_callback(widget_class, on_replay_wanted);
    gtk_widget_class_bind_template_callback(widget_class, arrange);
    gtk_widget_class_bind_template_callback(widget_class, toggle_canvas);
    gtk_widget_class_bind_template_callback(widget_class, on_plot_raised);
}

static void clew_workbench_init(ClewWorkbench *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    arrange(self);
    g_object_set(gtk_widget_get_layout_manager(self->side_switcher), "homogeneous", FALSE, NULL);
    /* A switcher would keep the tab of a page that has hidden itself. */
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->side)); page;
         page = gtk_widget_get_next_sibling(page))
        g_object_bind_property(page, "visible", gtk_stack_get_page(self->side, page), "visible",
                               G_BINDING_SYNC_CREATE);
}
