#include "pictures/canvas.h"

#include "base/text.h"
#include "pictures/plot-view.h"
#include "plot/wording.h"
#include "tree/label.h"
#include "view/phrases.h"
#include "widgets/dialogs.h"
#include "widgets/menus.h"

enum { MOST_TILES = 4 };

typedef struct Tab {
    ClewCanvas *canvas;
    ClewPlotView *view;
    GtkWidget *handle; /* its box among the tabs */
    GtkWidget *button;
    GtkWidget *close_button;
    gboolean is_closed; /* in the snapshot */
    gboolean is_in_snapshot;
    guint64 raised_at;
    struct Tab *from; /* the plot that was drilled down from to it, or NULL */
    guint64 drill;    /* the same for those that one click opened; 0 if it stands by itself */
} Tab;

struct _ClewCanvas {
    ClewPane parent;
    GtkStack *stack;
    GtkGrid *grid;
    GtkBox *handles;
    GtkScrolledWindow *strip;
    GtkToggleButton *tile_button;
    GtkMenuButton *style_button;
    GMenu *styles;
    GSimpleActionGroup *actions;
    GPtrArray *tabs;
    Tab *front;    /* or NULL */
    guint64 clock; /* counts raisings */
    Tab *drilled;  /* while the statements of a click in it run */
};

G_DEFINE_FINAL_TYPE(ClewCanvas, clew_canvas, CLEW_TYPE_PANE)

const ClewFigure *clew_canvas_get_figure(ClewCanvas *self) {
    return self->front ? clew_plot_view_get_figure(self->front->view) : NULL;
}

void clew_canvas_set_tiled(ClewCanvas *self, gboolean is_tiled) {
    gtk_toggle_button_set_active(self->tile_button, is_tiled);
}

static GSimpleAction *find_action(ClewCanvas *self, const char *name) {
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name));
}

static Tab *find_tab(ClewCanvas *self, const char *key) {
    for (guint i = 0; i < self->tabs->len; i++)
        if (g_strcmp0(clew_plot_view_get_key(((Tab *)self->tabs->pdata[i])->view), key) == 0)
            return self->tabs->pdata[i];
    return NULL;
}

/* How many open plots have come to the front after a time on the canvas's clock. */
static guint count_raised_since(const ClewCanvas *self, guint64 time) {
    guint n_later = 0;
    for (guint i = 0; i < self->tabs->len; i++) {
        const Tab *other = self->tabs->pdata[i];
        n_later += !other->is_closed && other->raised_at > time;
    }
    return n_later;
}

/* A plot that was drilled down to has a tab only while it is in front, so those do not pile up. */
static gboolean has_handle(const Tab *tab) {
    const Tab *front = tab->canvas->front;
    return !tab->is_closed && (!tab->drill || !tab->from || (front && front->drill == tab->drill));
}

static const ClewPlot *plot_of(const Tab *tab) {
    return clew_plot_view_get_figure(tab->view)->plot;
}

static gboolean has_rival(const Tab *tab, gboolean in_quantity) {
    for (guint i = 0; i < tab->canvas->tabs->len; i++) {
        const Tab *other = tab->canvas->tabs->pdata[i];
        if (other != tab && has_handle(other) && other->drill == tab->drill &&
            (!in_quantity || plot_of(other)->statement->expr->name.text ==
                                 plot_of(tab)->statement->expr->name.text))
            return TRUE;
    }
    return FALSE;
}

/* As little as tells it from the others: "wait", "wait by step" or "› rank 3". */
static void label_handle(const Tab *tab) {
    enum { SHORTEST = 5, LONGEST = 24 };
    const ClewPlot *plot = plot_of(tab);
    const char *quantity = clew_plot_quantity(plot);
    quantity += g_str_has_prefix(quantity, "total ") ? strlen("total ") : 0;
    gboolean is_drilled = tab->drill && tab->from;
    g_autofree char *place =
        plot->holder == CLEW_NONE ? NULL : clew_node_label(plot->nodes.tree, plot->holder);
    g_autoptr(GString) label = g_string_new(is_drilled ? "› " : "");
    if (is_drilled && place && !has_rival(tab, FALSE))
        g_string_append(label, place);
    else if (place)
        g_string_append_printf(label, "%s in %s", quantity, place);
    else if (has_rival(tab, TRUE))
        g_string_append_printf(label, "%s by %s", quantity, clew_plot_z_noun(plot));
    else
        g_string_append(label, quantity);
    clew_shorten(label, 0, LONGEST);
    gtk_button_set_label(GTK_BUTTON(tab->button), label->str);
    /* The tabs behind give up their room before the strip has to scroll. */
    gboolean shrinks = tab != tab->canvas->front;
    g_object_set(gtk_button_get_child(GTK_BUTTON(tab->button)), "ellipsize",
                 shrinks ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "width-chars",
                 shrinks ? (int)MIN(label->len, SHORTEST) : -1, NULL);
}

/* Returns how many plots are open. */
static guint place_plots(ClewCanvas *self) {
    gboolean is_tiled = gtk_toggle_button_get_active(self->tile_button);
    guint n_open = count_raised_since(self, 0);
    int n_columns = is_tiled && n_open > 2 ? 2 : 1;
    int place = 0;
    self->front = NULL;
    for (guint i = 0; i < self->tabs->len; i++) {
        Tab *tab = self->tabs->pdata[i];
        GtkWidget *view = GTK_WIDGET(tab->view);
        guint n_later = tab->is_closed ? G_MAXUINT : count_raised_since(self, tab->raised_at);
        gboolean shows = n_later < (is_tiled ? MOST_TILES : 1);
        g_object_set(gtk_layout_manager_get_layout_child(
                         gtk_widget_get_layout_manager(GTK_WIDGET(self->grid)), view),
                     "column", place % n_columns, "row", place / n_columns, NULL);
        place += shows;
        gtk_widget_set_visible(view, shows);
        clew_widget_set_class(view, "front", is_tiled && n_open > 1 && n_later == 0);
        clew_widget_set_class(tab->handle, "front", n_later == 0);
        gtk_widget_set_visible(tab->close_button, n_later == 0);
        self->front = n_later == 0 ? tab : self->front;
    }
    return n_open;
}

static gboolean scroll_to_front(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                                gpointer data G_GNUC_UNUSED) {
    ClewCanvas *self = CLEW_CANVAS(widget);
    graphene_rect_t box;
    if (self->front && gtk_widget_get_width(self->front->close_button) == 0 &&
        gtk_widget_get_mapped(widget))
        return G_SOURCE_CONTINUE;
    if (self->front &&
        gtk_widget_compute_bounds(self->front->handle, GTK_WIDGET(self->handles), &box))
        gtk_adjustment_clamp_page(gtk_scrolled_window_get_hadjustment(self->strip), box.origin.x,
                                  box.origin.x + box.size.width);
    return G_SOURCE_REMOVE;
}

static void arrange(ClewCanvas *self) {
    guint n_open = place_plots(self);
    for (guint i = 0; i < self->tabs->len; i++) {
        const Tab *tab = self->tabs->pdata[i];
        gtk_widget_set_visible(tab->handle, has_handle(tab));
        label_handle(tab);
    }
    const ClewFigure *figure = clew_canvas_get_figure(self);
    ClewPlotStyle style = figure ? figure->style : CLEW_PLOT_SCATTER;
    g_simple_action_set_state(find_action(self, "style"),
                              g_variant_new_string(clew_plot_style_name(style)));
    g_simple_action_set_enabled(find_action(self, "back"), self->front && self->front->from);
    g_simple_action_set_enabled(find_action(self, "reopen"), n_open < self->tabs->len);
    gtk_menu_button_set_label(self->style_button, clew_plot_style_title(style));
    gtk_widget_set_sensitive(GTK_WIDGET(self->tile_button), n_open > 1);
    gtk_stack_set_visible_child_name(self->stack, figure ? "plot" : "empty");
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_front, NULL, NULL);
}

static void set_closed(const Tab *tab, gboolean is_closed) {
    clew_document_set_plot_closed(clew_pane_document(tab->canvas),
                                  clew_plot_view_get_figure(tab->view)->plot, is_closed);
}

static void raise_tab(Tab *tab) {
    tab->raised_at = ++tab->canvas->clock;
    if (tab->is_closed)
        set_closed(tab, FALSE);
    arrange(tab->canvas);
}

static void close_tab(Tab *tab) {
    set_closed(tab, TRUE);
    if (tab->canvas->front)
        gtk_widget_grab_focus(tab->canvas->front->button);
}

static void finish_drilling(gpointer self, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    CLEW_CANVAS(self)->drilled = NULL;
    if (error)
        clew_document_tell(clew_pane_document(self), error->message);
}

static void drill_down(Tab *tab, const char *statements) {
    if (tab->canvas->drilled)
        return;
    tab->canvas->drilled = tab;
    clew_document_run(clew_pane_document(tab->canvas), statements, finish_drilling, tab->canvas);
}

/* A trail never leads in a circle. */
static void link_tab(Tab *tab, Tab *from, guint64 drill) {
    for (const Tab *step = from; step; step = step->from)
        if (step == tab)
            return;
    tab->from = from;
    tab->drill = drill;
    if (drill)
        gtk_box_reorder_child_after(tab->canvas->handles, tab->handle, from->handle);
}

static void add_handle(Tab *tab, const ClewPlot *plot) {
    g_autofree char *heading = clew_plot_heading(plot);
    tab->handle =
        g_object_new(GTK_TYPE_BOX, "css-classes", (const char *[]){"plot-tab", NULL}, NULL);
    tab->button = g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "tooltip-text", heading, NULL);
    tab->close_button =
        g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                     "name", "close_plot", "tooltip-text", "Close Plot", NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(tab->close_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Close Plot", -1);
    gtk_box_append(GTK_BOX(tab->handle), tab->button);
    gtk_box_append(GTK_BOX(tab->handle), tab->close_button);
    gtk_box_append(tab->canvas->handles, tab->handle);
    g_signal_connect_swapped(tab->button, "clicked", G_CALLBACK(raise_tab), tab);
    g_signal_connect_swapped(tab->close_button, "clicked", G_CALLBACK(close_tab), tab);
}

static Tab *add_tab(ClewCanvas *self, const ClewPlot *plot, const char *key) {
    Tab *tab = g_new0(Tab, 1);
    *tab = (Tab){self, clew_plot_view_new(clew_pane_document(self), key)};
    g_ptr_array_add(self->tabs, tab);
    add_handle(tab, plot);
    gtk_grid_attach(self->grid, GTK_WIDGET(tab->view), 0, 0, 1, 1);
    g_signal_connect_swapped(tab->view, "touched", G_CALLBACK(raise_tab), tab);
    g_signal_connect_swapped(tab->view, "drilled", G_CALLBACK(drill_down), tab);
    return tab;
}

/* A plot that has just been shown or reopened comes to the front; one that was recomputed does not.
 */
static void follow_figure(ClewCanvas *self, const ClewFigure *figure) {
    g_autofree char *key = clew_phrase_plot(figure->plot);
    Tab *tab = find_tab(self, key);
    if (!tab)
        tab = add_tab(self, figure->plot, key);
    const ClewFigure *old = clew_plot_view_get_figure(tab->view);
    gboolean is_closed = clew_snapshot_is_closed(clew_pane_snapshot(self), figure->plot);
    if (!is_closed && (!old || old->plot->statement != figure->plot->statement || tab->is_closed)) {
        if (self->drilled)
            link_tab(tab, self->drilled, !old || tab->drill ? self->drilled->raised_at : 0);
        tab->raised_at = ++self->clock;
    }
    tab->is_closed = is_closed;
    tab->is_in_snapshot = TRUE;
    clew_plot_view_set_figure(tab->view, figure);
}

static void remove_tab(ClewCanvas *self, guint index) {
    Tab *tab = self->tabs->pdata[index];
    for (guint i = 0; i < self->tabs->len; i++)
        if (((Tab *)self->tabs->pdata[i])->from == tab)
            ((Tab *)self->tabs->pdata[i])->from = tab->from;
    if (self->drilled == tab)
        self->drilled = NULL;
    gtk_grid_remove(self->grid, GTK_WIDGET(tab->view));
    gtk_box_remove(self->handles, tab->handle);
    g_ptr_array_remove_index(self->tabs, index);
}

static void changed(ClewPane *pane) {
    ClewCanvas *self = CLEW_CANVAS(pane);
    const GPtrArray *figures = clew_pane_snapshot(self)->figures;
    guint64 before = self->clock;
    for (guint i = 0; i < figures->len; i++)
        follow_figure(self, figures->pdata[i]);
    for (guint i = self->tabs->len; i-- > 0;) {
        Tab *tab = self->tabs->pdata[i];
        if (tab->is_in_snapshot)
            tab->is_in_snapshot = FALSE;
        else
            remove_tab(self, i);
    }
    arrange(self);
    if (self->clock > before)
        g_signal_emit_by_name(self, "raised");
}

static void go_back(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                    gpointer data) {
    raise_tab(CLEW_CANVAS(data)->front->from);
}

static void restyle(GSimpleAction *action, GVariant *style, gpointer data) {
    ClewCanvas *self = data;
    g_autoptr(GVariant) present = g_action_get_state(G_ACTION(action));
    if (g_variant_equal(style, present))
        return;
    g_autofree char *show = g_strconcat(clew_plot_view_get_key(self->front->view), " as ",
                                        g_variant_get_string(style, NULL), NULL);
    clew_document_run(clew_pane_document(self), show, NULL, NULL);
}

static void fit(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                gpointer self) {
    clew_picture_zoom_out(clew_plot_view_get_picture(CLEW_CANVAS(self)->front->view));
}

static void reopen(GSimpleAction *action G_GNUC_UNUSED, GVariant *nothing G_GNUC_UNUSED,
                   gpointer self) {
    clew_document_set_plot_closed(clew_pane_document(self), NULL, FALSE);
}

static void export_to(gpointer self, const char *path) {
    if (clew_canvas_get_figure(self))
        clew_document_export_figure(clew_pane_document(self), clew_canvas_get_figure(self), path);
}

static void export(GSimpleAction *action G_GNUC_UNUSED, GVariant *ending, gpointer self) {
    g_autofree char *name =
        g_strconcat(clew_word_text(clew_canvas_get_figure(self)->plot->statement->expr->name), ".",
                    g_variant_get_string(ending, NULL), NULL);
    clew_choose_file(self, GTK_FILE_CHOOSER_ACTION_SAVE, "Export Plot", name, export_to);
}

static void save(ClewPane *pane, json_object *view) {
    ClewCanvas *self = CLEW_CANVAS(pane);
    json_object *plots = json_object_new_object();
    for (guint i = 0; i < self->tabs->len; i++) {
        const Tab *tab = self->tabs->pdata[i];
        json_object *plot = json_object_new_object();
        clew_member_set_flag(plot, "closed", tab->is_closed);
        clew_member_set_text(
            plot, "from", tab->from && tab->drill ? clew_plot_view_get_key(tab->from->view) : NULL);
        clew_member_set_zoom(plot, "zoom",
                             clew_picture_get_zoom(clew_plot_view_get_picture(tab->view)));
        json_object_object_add(plots, clew_plot_view_get_key(tab->view), plot);
    }
    json_object_object_add(view, "plots", plots);
    clew_member_set_text(view, "plot",
                         self->front ? clew_plot_view_get_key(self->front->view) : NULL);
    clew_member_set_flag(view, "plots_tiled", gtk_toggle_button_get_active(self->tile_button));
}

static void restore(ClewPane *pane, json_object *view) {
    ClewCanvas *self = CLEW_CANVAS(pane);
    for (guint i = 0; i < self->tabs->len; i++) {
        Tab *tab = self->tabs->pdata[i];
        json_object *plot = json_object_object_get(json_object_object_get(view, "plots"),
                                                   clew_plot_view_get_key(tab->view));
        if (clew_member_flag(plot, "closed", FALSE))
            set_closed(tab, TRUE);
        Tab *from = find_tab(self, clew_member_text(plot, "from"));
        if (from)
            link_tab(tab, from, ++self->clock);
        clew_picture_set_zoom(clew_plot_view_get_picture(tab->view),
                              clew_member_zoom(plot, "zoom"));
    }
    Tab *front = find_tab(self, clew_member_text(view, "plot"));
    if (front)
        front->raised_at = ++self->clock;
    clew_canvas_set_tiled(self, clew_member_flag(view, "plots_tiled", FALSE));
    arrange(self);
}

/* In GTK 4.8, buttons lose sight of their actions when they move to another window. */
static void root(GtkWidget *widget) {
    GTK_WIDGET_CLASS(clew_canvas_parent_class)->root(widget);
    gtk_widget_insert_action_group(widget, "canvas", NULL);
    gtk_widget_insert_action_group(widget, "canvas", G_ACTION_GROUP(CLEW_CANVAS(widget)->actions));
}

static void finalize(GObject *object) {
    ClewCanvas *self = CLEW_CANVAS(object);
    g_object_unref(self->actions);
    g_ptr_array_unref(self->tabs);
    G_OBJECT_CLASS(clew_canvas_parent_class)->finalize(object);
}

static void clew_canvas_class_init(ClewCanvasClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->root = root;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "canvas.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, stack);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, grid);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, handles);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, strip);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, tile_button);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, style_button);
    gtk_widget_class_bind_template_child(widget_class, ClewCanvas, styles);
    gtk_widget_class_bind_template_callback(widget_class, arrange);
    g_signal_new("raised", CLEW_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
}

static void clew_canvas_init(ClewCanvas *self) {
    static const GActionEntry entries[] = {
        {"style", restyle, "s", "'scatter'"},
        {"export", export, "s"},
        {"back", go_back},
        {"fit", fit},
        {"reopen", reopen},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->tabs = g_ptr_array_new_with_free_func(g_free);
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "canvas", G_ACTION_GROUP(self->actions));

    for (ClewPlotStyle style = 0; style < CLEW_N_PLOT_STYLES; style++)
        clew_menu_add(self->styles, clew_plot_style_title(style), "canvas.style",
                      clew_plot_style_name(style));
}
