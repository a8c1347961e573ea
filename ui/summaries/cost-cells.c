#include "summaries/cost-cells.h"

#include "widgets/toolkit.h"
#include "widgets/wrapping.h"

/* A location wraps, rather than ask for more room than this. */
enum { NARROWEST_NAME = 12 };

static GtkWidget *new_line(gboolean is_name) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", is_name ? 0.0 : 1.0, NULL);
    if (is_name)
        g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "width-chars",
                     NARROWEST_NAME, "max-width-chars", NARROWEST_NAME, NULL);
    return label;
}

/* Setting a tooltip's text would ask the display where the pointer is, for every cell. */
static gboolean query_tooltip(GObject *box, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED,
                              gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip) {
    const char *tip = g_object_get_data(box, "tip");
    gtk_tooltip_set_text(tooltip, tip);
    return tip != NULL;
}

static void set_up(gpointer column, GtkListItem *item) {
    gboolean is_name = GPOINTER_TO_UINT(column) == CLEW_ORDER_NAME;
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand",
                                  TRUE, "has-tooltip", TRUE, NULL);
    g_signal_connect(box, "query-tooltip", G_CALLBACK(query_tooltip), NULL);
    GtkWidget *detail = new_line(is_name);
    gtk_widget_add_css_class(detail, "cost-detail");
    gtk_box_append(GTK_BOX(box), new_line(is_name));
    gtk_box_append(GTK_BOX(box), detail);
    gtk_list_item_set_child(item, is_name ? g_object_new(GTK_TYPE_TREE_EXPANDER, "child", box, NULL)
                                          : box);
}

static int width_of(GtkWidget *label, const char *text) {
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(label, text);
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

/* Leaves as much room after the number as makes its decimal point line up with the others. */
static void align_decimals(GtkWidget *label, const char *text, ClewProfileOrder column) {
    int widest = width_of(label, column == CLEW_ORDER_BYTES ? ".00 MB" : ".00 ms");
    int own = width_of(label, text + clew_quantity_whole_length(text));
    gtk_widget_set_margin_end(label, MAX(widest - own, 0));
}

static void set_line(GtkWidget *label, const char *text) {
    gboolean wraps = gtk_label_get_wrap(GTK_LABEL(label));
    g_autofree char *markup = wraps ? clew_markup_keeping_places(text) : NULL;
    if (wraps)
        gtk_label_set_markup(GTK_LABEL(label), markup);
    else
        gtk_label_set_text(GTK_LABEL(label), text);
    gtk_widget_set_visible(label, text != NULL);
}

static ClewCostText text_of(const ClewCostRow *row, ClewProfileOrder column) {
    if (row->index != CLEW_NONE)
        return clew_cost_table_text(row->table, row->index, column);
    return (ClewCostText){column == CLEW_ORDER_NAME ? g_strdup_printf("%'u more…", row->n_more)
                                                    : NULL};
}

static void bind(gpointer data, GtkListItem *item) {
    ClewProfileOrder column = GPOINTER_TO_UINT(data);
    GtkTreeListRow *line = gtk_list_item_get_item(item);
    g_autoptr(ClewCostRow) row = gtk_tree_list_row_get_item(line);
    g_auto(ClewCostText) text = text_of(row, column);
    GtkWidget *box = gtk_list_item_get_child(item);
    if (column == CLEW_ORDER_NAME) {
        gtk_tree_expander_set_list_row(GTK_TREE_EXPANDER(box), line);
        box = gtk_tree_expander_get_child(GTK_TREE_EXPANDER(box));
        clew_widget_set_class(box, "cost-found",
                              row->index != CLEW_NONE &&
                                  clew_cost_table_row(row->table, row->index)->total.is_found);
    }
    GtkWidget *label = gtk_widget_get_first_child(box);
    set_line(label, text.text);
    set_line(gtk_widget_get_last_child(box), text.detail);
    g_object_set_data_full(G_OBJECT(box), "tip", g_steal_pointer(&text.tip), g_free);
    if (text.text && column != CLEW_ORDER_NAME && column != CLEW_ORDER_COUNT &&
        column != CLEW_ORDER_MOST)
        align_decimals(label, text.text, column);
}

static void unbind(gpointer column, GtkListItem *item) {
    if (GPOINTER_TO_UINT(column) == CLEW_ORDER_NAME)
        gtk_tree_expander_set_list_row(GTK_TREE_EXPANDER(gtk_list_item_get_child(item)), NULL);
}

GtkListItemFactory *clew_cost_cells_new(ClewProfileOrder column) {
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up), GUINT_TO_POINTER(column));
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind), GUINT_TO_POINTER(column));
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(unbind), GUINT_TO_POINTER(column));
    return factory;
}
