#include "workbench.h"

#include "panes/console.h"
#include "panes/findings-view.h"
#include "panes/inspector.h"
#include "panes/replay-view.h"
#include "pictures/canvas.h"
#include "pictures/diagram-view.h"
#include "pictures/matrix-view.h"
#include "pictures/timeline-view.h"
#include "pictures/topology-view.h"
#include "spreadsheet/formula-bar.h"
#include "spreadsheet/sheet-view.h"
#include "widgets/focus.h"

enum { LARGEST_POSITION = 10000 };

struct _ClewWorkbench {
    ClewPane parent;
    GtkPaned *across;
    GtkPaned *left;
    GtkPaned *right;
    GtkWidget *verdict_bar;
    GtkImage *verdict_icon;
    GtkLabel *verdict;
    GtkWidget *why_button;
    GtkDropDown *matches;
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
    gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(ClewWorkbench, clew_workbench, CLEW_TYPE_PANE)

AdwViewStack *clew_workbench_get_views(ClewWorkbench *self) {
    return self->views;
}

void clew_workbench_start_formula(ClewWorkbench *self) {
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

void clew_workbench_focus_page(ClewWorkbench *self, const char *name) {
    GtkWidget *page = show_page(self, name);
    if (page)
        clew_focus_page(page);
}

static void on_plot_raised(ClewWorkbench *self) {
    show_page(self, "canvas");
}

static void on_replay_wanted(ClewWorkbench *self) {
    show_page(self, "replay");
}

static void on_findings_wanted(ClewWorkbench *self) {
    show_page(self, "findings");
}

static void on_findings_counted(ClewWorkbench *self, guint count) {
    g_autofree char *title = count ? g_strdup_printf("Findings (%u)", count) : g_strdup("Findings");
    g_object_set(gtk_stack_get_page(self->side, GTK_WIDGET(self->findings)), "title", title,
                 "needs-attention", count > 0, NULL);
}

static void on_pointed_out(ClewWorkbench *self) {
    show_page(self, "timeline");
}

static void attached(ClewPane *pane) {
    g_signal_connect_object(clew_pane_document(pane), "pointed-out", G_CALLBACK(on_pointed_out),
                            pane, G_CONNECT_SWAPPED);
}

static void list_matches(ClewWorkbench *self, const ClewTable *shown) {
    const GPtrArray *tables = clew_document_get_snapshot(clew_pane_document(self))->tables;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint index = 0;
    for (guint i = 0; i < tables->len; i++) {
        const ClewTable *table = tables->pdata[i];
        g_ptr_array_add(names, (gpointer)g_quark_to_string(clew_tree_name(table->tree, 0)));
        index = table == shown ? i : index;
    }
    self->is_filling = TRUE;
    clew_drop_down_fill(self->matches, names, index);
    self->is_filling = FALSE;
    gtk_widget_set_visible(GTK_WIDGET(self->matches), tables->len > 1);
}

/* The first exception to the inferred model, if that is what is shown and it has any. */
static const ClewDeparture *find_exception(ClewWorkbench *self) {
    ClewDocument *document = clew_pane_document(self);
    if (!clew_document_shows_inference(document) ||
        clew_pane_table(self)->match->status != CLEW_MATCH_SUCCEEDED)
        return NULL;
    const GPtrArray *exceptions = clew_document_get_inference(document)->exceptions;
    return exceptions->len ? exceptions->pdata[0] : NULL;
}

static char *word_verdict(ClewWorkbench *self, const ClewMatch *match) {
    if (match->tree->stored)
        return g_strdup(
            "This tree came with the trace. It takes formulas and plots as a match does.");
    if (find_exception(self))
        return g_strconcat("An exception to the inferred model: ", find_exception(self)->text,
                           NULL);
    if (match->status == CLEW_MATCH_SUCCEEDED &&
        clew_document_shows_inference(clew_pane_document(self)))
        return g_strdup(
            "Clew inferred this model, and found no exception to it. It stands under Script.");
    g_auto(GStrv) lines = g_strsplit(match->feedback->str, "\n", 3);
    return g_strjoin(" ", lines[0], lines[1], NULL);
}

static void show_verdict(ClewWorkbench *self, const ClewMatch *match) {
    const char *look = find_exception(self) ? "warning" : "success";
    look = match->status == CLEW_MATCH_SUCCEEDED ? look : "error";
    gboolean is_fine = g_str_equal(look, "success");
    g_autofree char *text = word_verdict(self, match);
    g_autofree char *class = g_strconcat(look, "-verdict", NULL);
    gtk_label_set_text(self->verdict, text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->verdict),
                                find_exception(self) ? text : match->feedback->str);
    gtk_image_set_from_icon_name(self->verdict_icon,
                                 is_fine ? "emblem-ok-symbolic" : "dialog-warning-symbolic");
    gtk_widget_set_css_classes(GTK_WIDGET(self->verdict_icon), (const char *[]){look, NULL});
    gtk_widget_set_css_classes(self->verdict_bar, (const char *[]){"verdict", class, NULL});
    gtk_widget_set_visible(self->why_button, !is_fine);
}

static void changed(ClewPane *pane) {
    ClewWorkbench *self = CLEW_WORKBENCH(pane);
    const ClewTable *table = clew_pane_table(self);
    gtk_stack_set_visible_child_name(self->sheet_stack, table ? "sheet" : "empty");
    gtk_widget_set_visible(self->verdict_bar, table != NULL);
    if (table) {
        show_verdict(self, table->match);
        list_matches(self, table);
    }
}

static void on_match_chosen(ClewWorkbench *self) {
    GtkStringObject *name = gtk_drop_down_get_selected_item(self->matches);
    if (name && !self->is_filling)
        clew_document_show_match(clew_pane_document(self),
                                 g_quark_try_string(gtk_string_object_get_string(name)));
}

/* A witness ends at the event that came too late. */
static void on_why(ClewWorkbench *self) {
    const ClewTable *table = clew_pane_table(self);
    if (find_exception(self)) {
        clew_findings_view_show_exception(self->findings);
        return;
    }
    const GArray *witness = table->match->witness;
    g_autoptr(GArray) backwards = clew_ids_new();
    for (guint i = witness ? witness->len : 0; i-- > 0;)
        clew_ids_add(backwards, clew_ids_get(witness, i));
    clew_document_point_out(clew_pane_document(self), backwards);
    g_signal_emit_by_name(clew_pane_document(self), "reported", table->match->feedback->str,
                          CLEW_TONE_FAILURE);
    show_page(self, "timeline");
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
    self->canvas_window = g_object_new(GTK_TYPE_WINDOW, "title", "Drawing Canvas", "transient-for",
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
    clew_view_set_text(view, "page", adw_view_stack_get_visible_child_name(self->views));
    clew_view_set_text(view, "side_page", gtk_stack_get_visible_child_name(self->side));
    clew_view_set_int(view, "left_width", gtk_paned_get_position(self->across));
    clew_view_set_int(view, "views_height", gtk_paned_get_position(self->left));
    clew_view_set_int(view, "canvas_height", gtk_paned_get_position(self->right));
    clew_view_set_int(view, "canvas_detached", self->canvas_window != NULL);
}

static void restore_position(GtkPaned *paned, json_object *view, const char *key) {
    gtk_paned_set_position(paned, (int)clew_view_get_int(view, key, 1, LARGEST_POSITION,
                                                         gtk_paned_get_position(paned)));
}

static void restore(ClewPane *pane, json_object *view) {
    ClewWorkbench *self = CLEW_WORKBENCH(pane);
    show_page(self, clew_view_get_text(view, "page"));
    show_page(self, clew_view_get_text(view, "side_page"));
    restore_position(self->across, view, "left_width");
    restore_position(self->left, view, "views_height");
    restore_position(self->right, view, "canvas_height");
    if (clew_view_get_int(view, "canvas_detached", 0, 1, 0) && !self->canvas_window)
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
    g_type_ensure(CLEW_TYPE_INSPECTOR);
    g_type_ensure(CLEW_TYPE_MATRIX_VIEW);
    g_type_ensure(CLEW_TYPE_REPLAY_VIEW);
    g_type_ensure(CLEW_TYPE_SHEET_VIEW);
    g_type_ensure(CLEW_TYPE_TIMELINE_VIEW);
    g_type_ensure(CLEW_TYPE_TOPOLOGY_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "workbench.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, across);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, left);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, right);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, verdict_bar);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, verdict_icon);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, verdict);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, why_button);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, matches);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, formula_bar);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, views);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, sheet_stack);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, console);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, side);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, side_switcher);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, findings);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, dock);
    gtk_widget_class_bind_template_child(widget_class, ClewWorkbench, canvas);
    gtk_widget_class_bind_template_callback(widget_class, on_why);
    gtk_widget_class_bind_template_callback(widget_class, on_findings_counted);
    gtk_widget_class_bind_template_callback(widget_class, on_findings_wanted);
    gtk_widget_class_bind_template_callback(widget_class, on_replay_wanted);
    gtk_widget_class_bind_template_callback(widget_class, toggle_canvas);
    gtk_widget_class_bind_template_callback(widget_class, on_plot_raised);
    gtk_widget_class_bind_template_callback(widget_class, on_match_chosen);
}

static void clew_workbench_init(ClewWorkbench *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    g_object_set(gtk_widget_get_layout_manager(self->side_switcher), "homogeneous", FALSE, NULL);
    /* A switcher would keep the tab of a page that has hidden itself. */
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->side)); page;
         page = gtk_widget_get_next_sibling(page))
        g_object_bind_property(page, "visible", gtk_stack_get_page(self->side, page), "visible",
                               G_BINDING_SYNC_CREATE);
}
