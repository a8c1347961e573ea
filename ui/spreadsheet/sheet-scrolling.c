/* Keeping the current row in view, and the labels in place. GTK cannot pin a column, so the view
 * never moves sideways: a scrollbar of our own leaves out the columns after the labels, one by one.
 */
#include "spreadsheet/sheet-private.h"

enum { FRAMES_TO_SETTLE = 2, PIXELS_A_COLUMN = 60 };

static void scroll_to_row(ClewSheetView *self) {
    if (clew_rows_get_selected(self->rows) != CLEW_NONE)
        gtk_widget_activate_action(clew_sheet_view_get_list(self), "list.scroll-to-item", "u",
                                   clew_rows_get_selected(self->rows));
}

/* The arrow keys go on from the row that has the focus. */
static void focus_row(ClewSheetView *self) {
    GtkWidget *list = clew_sheet_view_get_list(self);
    if (!(gtk_widget_get_state_flags(list) & GTK_STATE_FLAG_FOCUS_WITHIN))
        return;
    GtkWidget *focus = gtk_widget_get_focus_child(list);
    if (focus && gtk_widget_get_state_flags(focus) & GTK_STATE_FLAG_SELECTED)
        return;
    for (GtkWidget *row = gtk_widget_get_first_child(list); row;
         row = gtk_widget_get_next_sibling(row))
        if (gtk_widget_get_state_flags(row) & GTK_STATE_FLAG_SELECTED && gtk_widget_grab_focus(row))
            return;
}

static gboolean settle(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                       gpointer data G_GNUC_UNUSED) {
    ClewSheetView *self = CLEW_SHEET_VIEW(widget);
    if (--self->frames_to_settle > 0)
        return G_SOURCE_CONTINUE;
    if (gtk_widget_get_mapped(widget)) {
        scroll_to_row(self);
        focus_row(self);
    }
    return G_SOURCE_REMOVE;
}

/* A list knows where its rows lie only after it has laid them out. */
void clew_sheet_scroll_to_current(ClewSheetView *self) {
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    scroll_to_row(self);
    if (self->frames_to_settle == 0)
        gtk_widget_add_tick_callback(GTK_WIDGET(self), settle, NULL, NULL);
    self->frames_to_settle = FRAMES_TO_SETTLE;
}

void clew_sheet_scroll_within(ClewSheetView *self, guint n_rows) {
    GtkAdjustment *extent = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    double n_now = g_list_model_get_n_items(G_LIST_MODEL(self->rows));
    if (gtk_adjustment_get_value(extent) * n_now > gtk_adjustment_get_upper(extent) * n_rows)
        gtk_adjustment_set_value(extent, 0);
}

static GtkAdjustment *get_extent(ClewSheetView *self) {
    return gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view));
}

static int width_at(ClewSheetView *self, guint position) {
    return gtk_column_view_column_get_fixed_width(clew_sheet_column_at(self, position));
}

/* How many columns have to go for the one at `last` to show whole. */
static guint count_to_skip(ClewSheetView *self, guint last) {
    double room = gtk_adjustment_get_page_size(get_extent(self));
    if (room == 0 || last == 0)
        return 0;
    guint first = last;
    room -= width_at(self, 0) + width_at(self, last);
    for (; first > 1 && room >= width_at(self, first - 1); first--)
        room -= width_at(self, first - 1);
    return first - 1;
}

static void skip_columns(ClewSheetView *self) {
    double n_skipped =
        round(gtk_adjustment_get_value(gtk_scrollbar_get_adjustment(self->sideways)));
    for (guint i = 1; clew_sheet_column_at(self, i); i++)
        gtk_column_view_column_set_visible(clew_sheet_column_at(self, i), i > n_skipped);
}

static void update_now(ClewSheetView *self) {
    GtkAdjustment *skipped = gtk_scrollbar_get_adjustment(self->sideways);
    guint last = 0;
    while (clew_sheet_column_at(self, last + 1))
        last++;
    guint most = count_to_skip(self, last);
    gtk_adjustment_configure(skipped, MIN(gtk_adjustment_get_value(skipped), most), 0, last, 1, 1,
                             last - most);
    gtk_widget_set_visible(GTK_WIDGET(self->sideways), most > 0);
    skip_columns(self);
}

static gboolean update_later(gpointer data) {
    ClewSheetView *self = data;
    self->sideways_update = 0;
    update_now(self);
    return G_SOURCE_REMOVE;
}

/* It may be asked for during a layout, when no column may come or go. */
void clew_sheet_scrolling_update(ClewSheetView *self) {
    if (!self->sideways_update)
        self->sideways_update = g_idle_add(update_later, self);
}

void clew_sheet_scroll_to_column(ClewSheetView *self, ClewQuark name) {
    GtkAdjustment *skipped = gtk_scrollbar_get_adjustment(self->sideways);
    guint position = clew_sheet_column_position(self, name);
    if (position == 0 || position == CLEW_NONE)
        return;
    update_now(self);
    gtk_adjustment_set_value(skipped, CLAMP(gtk_adjustment_get_value(skipped),
                                            count_to_skip(self, position), position - 1));
}

static gboolean on_scrolled(ClewSheetView *self, double dx, double dy,
                            GtkEventControllerScroll *wheel) {
    GtkAdjustment *skipped = gtk_scrollbar_get_adjustment(self->sideways);
    guint shift =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(wheel)) & GDK_SHIFT_MASK;
    if (!shift && fabs(dx) <= fabs(dy))
        return GDK_EVENT_PROPAGATE;
    double distance = fabs(dx) > fabs(dy) ? dx : dy;
    if (gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_SURFACE)
        distance /= PIXELS_A_COLUMN;
    gtk_adjustment_set_value(skipped, gtk_adjustment_get_value(skipped) + distance);
    return GDK_EVENT_STOP;
}

static void stay_put(GtkAdjustment *extent) {
    gtk_adjustment_set_value(extent, 0);
}

void clew_sheet_scrolling_init(ClewSheetView *self) {
    GtkEventController *wheel =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    gtk_event_controller_set_propagation_phase(wheel, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(wheel, "scroll", G_CALLBACK(on_scrolled), self);
    gtk_widget_add_controller(GTK_WIDGET(self), wheel);
    g_signal_connect(get_extent(self), "value-changed", G_CALLBACK(stay_put), NULL);
    g_signal_connect_object(get_extent(self), "changed", G_CALLBACK(clew_sheet_scrolling_update),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_scrollbar_get_adjustment(self->sideways), "value-changed",
                            G_CALLBACK(skip_columns), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(clew_sheet_scroll_to_current), NULL);
}
