#include "source/stack-tree.h"

#include "plot/palette.h"
#include "widgets/toolkit.h"

enum { STRIP_WIDTH = 64, STRIP_HEIGHT = 12 };

struct _ClewStackTree {
    AdwBin parent;
    GtkWidget *list;
    GtkSingleSelection *selection;
    const ClewStackOutline *outline;
    ClewSearch *search;
    GHashTable *bound; /* the GtkListItems that show a row */
    gboolean is_selecting;
};

G_DEFINE_FINAL_TYPE(ClewStackTree, clew_stack_tree, ADW_TYPE_BIN)

static const ClewStackRow *row_of(GtkTreeListRow *node) {
    g_autoptr(GObject) holder = node ? gtk_tree_list_row_get_item(node) : NULL;
    return holder ? g_object_get_data(holder, "row") : NULL;
}

static GListModel *hold_rows(const GPtrArray *rows) {
    g_autoptr(GPtrArray) holders = g_ptr_array_new_full(rows->len, g_object_unref);
    for (guint i = 0; i < rows->len; i++) {
        g_ptr_array_add(holders, g_object_new(G_TYPE_OBJECT, NULL));
        g_object_set_data(holders->pdata[i], "row", rows->pdata[i]);
    }
    GListStore *store = g_list_store_new(G_TYPE_OBJECT);
    g_list_store_splice(store, 0, 0, holders->pdata, holders->len);
    return G_LIST_MODEL(store);
}

static GListModel *hold_children(gpointer holder, gpointer data G_GNUC_UNUSED) {
    const ClewStackRow *row = g_object_get_data(holder, "row");
    return row->children ? hold_rows(row->children) : NULL;
}

/* Rank 0 is at the left. */
static void draw_strip(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data) {
    const ClewStackTree *self = data;
    const ClewStackRow *row = g_object_get_data(G_OBJECT(area), "row");
    guint n_cells = row && row->strip ? self->outline->n_strip_cells : 0;
    int gap = n_cells <= CLEW_MOST_STRIP_CELLS / 2;
    for (guint cell = 0; cell < n_cells; cell++) {
        int left = (int)cell * width / (int)n_cells;
        int right = (int)(cell + 1) * width / (int)n_cells;
        if (row->strip[cell] == CLEW_NONE) {
            cairo_set_source_rgba(cairo, 0.5, 0.5, 0.5, 0.18);
        } else {
            ClewColour colour = clew_shade_colour(&(ClewClasses){0}, row->strip[cell]);
            cairo_set_source_rgb(cairo, colour.red, colour.green, colour.blue);
        }
        cairo_rectangle(cairo, left, 0, right - left - gap, height);
        cairo_fill(cairo);
    }
}

static gboolean tell_if_cut(GtkLabel *label, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED,
                            gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip) {
    gtk_tooltip_set_text(tooltip, gtk_label_get_text(label));
    return pango_layout_is_ellipsized(gtk_label_get_layout(label));
}

static GtkWidget *new_label(void) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_MIDDLE, "has-tooltip", TRUE, NULL);
    g_signal_connect(label, "query-tooltip", G_CALLBACK(tell_if_cut), NULL);
    return label;
}

static void on_selected(ClewStackTree *self) {
    if (!self->is_selecting && clew_stack_tree_get_selected(self))
        g_signal_emit_by_name(self, "chosen", clew_stack_tree_get_selected(self));
}

/* Source may have moved on since the row was selected. */
static void on_released(GtkGesture *click, int n_presses G_GNUC_UNUSED, double x G_GNUC_UNUSED,
                        double y G_GNUC_UNUSED, GtkListItem *item) {
    GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(click));
    if (gtk_list_item_get_selected(item))
        on_selected(CLEW_STACK_TREE(gtk_widget_get_ancestor(widget, CLEW_TYPE_STACK_TREE)));
}

static void set_up_item(ClewStackTree *self, GtkListItem *item) {
    GtkBox *box = g_object_new(GTK_TYPE_BOX, "spacing", 10, NULL);
    GtkWidget *strip = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", STRIP_WIDTH,
                                    "content-height", STRIP_HEIGHT, "valign", GTK_ALIGN_CENTER,
                                    "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(strip), draw_strip, self, NULL);
    gtk_box_append(box, strip);
    gtk_box_append(box, new_label());
    gtk_box_append(box, new_label());
    gtk_widget_add_css_class(gtk_widget_get_last_child(GTK_WIDGET(box)), "dim-label");
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect(click, "released", G_CALLBACK(on_released), item);
    gtk_widget_add_controller(GTK_WIDGET(box), GTK_EVENT_CONTROLLER(click));
    gtk_list_item_set_child(item, g_object_new(GTK_TYPE_TREE_EXPANDER, "child", box, NULL));
}

/* A fold answers for all that it hides. */
static gboolean is_found(const ClewSearch *search, const ClewStackRow *row, gboolean is_folded) {
    is_folded |= row->kind == CLEW_STACK_ROW_FOLD;
    if (clew_search_finds(search, row->names, row->ranks))
        return TRUE;
    for (guint i = 0; is_folded && row->children && i < row->children->len; i++) {
        const ClewStackRow *child = row->children->pdata[i];
        if (child->kind != CLEW_STACK_ROW_FRAME && is_found(search, child, TRUE))
            return TRUE;
    }
    return FALSE;
}

static void mark_item(gpointer item, gpointer value G_GNUC_UNUSED, gpointer data) {
    const ClewStackTree *self = data;
    const ClewStackRow *row = row_of(gtk_list_item_get_item(item));
    clew_widget_set_class(
        gtk_tree_expander_get_child(GTK_TREE_EXPANDER(gtk_list_item_get_child(item))),
        "stack-found", self->search && is_found(self->search, row, FALSE));
}

static gboolean is_own_code(const ClewStackTree *self, const ClewStackRow *row) {
    return clew_stack_top(self->outline->merged->sample->stacks, row->stack)->owner ==
           CLEW_CODE_PROGRAM;
}

static void bind_item(ClewStackTree *self, GtkListItem *item) {
    GtkTreeExpander *expander = GTK_TREE_EXPANDER(gtk_list_item_get_child(item));
    GtkWidget *strip = gtk_widget_get_first_child(gtk_tree_expander_get_child(expander));
    GtkWidget *title = gtk_widget_get_next_sibling(strip);
    const ClewStackRow *row = row_of(gtk_list_item_get_item(item));
    gboolean is_of_ranks = row->kind == CLEW_STACK_ROW_BRANCH || row->kind == CLEW_STACK_ROW_NOTE;
    gtk_tree_expander_set_list_row(expander, gtk_list_item_get_item(item));
    g_object_set_data(G_OBJECT(strip), "row", (gpointer)row);
    gtk_widget_set_visible(strip, row->strip != NULL);
    gtk_widget_queue_draw(strip);
    gtk_label_set_text(GTK_LABEL(title), row->title);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_next_sibling(title)), row->detail);
    clew_widget_set_class(title, "heading", is_of_ranks);
    clew_widget_set_class(title, "dim-label",
                          row->kind == CLEW_STACK_ROW_FOLD ||
                              (!is_of_ranks && !is_own_code(self, row)));
    g_hash_table_add(self->bound, item);
    mark_item(item, NULL, self);
}

static void unbind_item(ClewStackTree *self, GtkListItem *item) {
    gtk_tree_expander_set_list_row(GTK_TREE_EXPANDER(gtk_list_item_get_child(item)), NULL);
    g_hash_table_remove(self->bound, item);
}

void clew_stack_tree_mark(ClewStackTree *self, const ClewSearch *search) {
    g_clear_pointer(&self->search, clew_search_unref);
    self->search = search ? clew_search_ref(search) : NULL;
    g_hash_table_foreach(self->bound, mark_item, self);
}

static GtkTreeListRow *open_way_to(GtkTreeListModel *model, const ClewStackRow *row) {
    if (!row->parent)
        return gtk_tree_list_model_get_child_row(model, row->index);
    g_autoptr(GtkTreeListRow) parent = open_way_to(model, row->parent);
    gtk_tree_list_row_set_expanded(parent, TRUE);
    return gtk_tree_list_row_get_child_row(parent, row->index);
}

static void open_rows(GtkTreeListModel *model, const GPtrArray *rows) {
    for (guint i = 0; i < rows->len; i++) {
        const ClewStackRow *row = rows->pdata[i];
        if (!row->is_open || !row->children)
            continue;
        g_autoptr(GtkTreeListRow) node = open_way_to(model, row);
        gtk_tree_list_row_set_expanded(node, TRUE);
        open_rows(model, row->children);
    }
}

void clew_stack_tree_show(ClewStackTree *self, const ClewStackOutline *outline) {
    gtk_single_selection_set_model(self->selection, NULL);
    self->outline = outline;
    if (!outline)
        return;
    g_autoptr(GtkTreeListModel) model =
        gtk_tree_list_model_new(hold_rows(outline->rows), FALSE, FALSE, hold_children, NULL, NULL);
    open_rows(model, outline->rows);
    gtk_single_selection_set_model(self->selection, G_LIST_MODEL(model));
}

void clew_stack_tree_select(ClewStackTree *self, const ClewStackRow *row) {
    g_autoptr(GtkTreeListRow) node =
        row ? open_way_to(GTK_TREE_LIST_MODEL(gtk_single_selection_get_model(self->selection)), row)
            : NULL;
    guint position = node ? gtk_tree_list_row_get_position(node) : GTK_INVALID_LIST_POSITION;
    self->is_selecting = TRUE;
    gtk_single_selection_set_selected(self->selection, position);
    self->is_selecting = FALSE;
    if (node)
        gtk_widget_activate_action(self->list, "list.scroll-to-item", "u", position);
}

const ClewStackRow *clew_stack_tree_get_selected(ClewStackTree *self) {
    return row_of(gtk_single_selection_get_selected_item(self->selection));
}

static void on_activated(ClewStackTree *self, guint position) {
    g_autoptr(GtkTreeListRow) node = g_list_model_get_item(G_LIST_MODEL(self->selection), position);
    gtk_tree_list_row_set_expanded(node, !gtk_tree_list_row_get_expanded(node));
    on_selected(self);
}

static void finalize(GObject *object) {
    ClewStackTree *self = CLEW_STACK_TREE(object);
    g_clear_pointer(&self->search, clew_search_unref);
    g_hash_table_unref(self->bound);
    G_OBJECT_CLASS(clew_stack_tree_parent_class)->finalize(object);
}

static void clew_stack_tree_class_init(ClewStackTreeClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "stack-tree.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewStackTree, list);
    gtk_widget_class_bind_template_child(widget_class, ClewStackTree, selection);
    gtk_widget_class_bind_template_callback(widget_class, set_up_item);
    gtk_widget_class_bind_template_callback(widget_class, bind_item);
    gtk_widget_class_bind_template_callback(widget_class, unbind_item);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    g_signal_new("chosen", CLEW_TYPE_STACK_TREE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void clew_stack_tree_init(ClewStackTree *self) {
    self->bound = g_hash_table_new(NULL, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
}
