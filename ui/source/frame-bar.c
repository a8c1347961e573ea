#include "source/frame-bar.h"

#include "base/text.h"
#include "source/frames.h"
#include "stacks/folding.h"
#include "stacks/text.h"
#include "widgets/toolkit.h"

/* Of a deep stack, the frames around the current one have buttons. */
enum { REACH = 12, LONGEST_NAME = 24, WHEEL_STEP = 40 };

struct _ClewFrameBar {
    AdwBin parent;
    GtkScrolledWindow *scroller;
    GtkBox *crumbs;
    GtkWidget *caller_button;
    GtkWidget *callee_button;
    GtkWidget *current_crumb;
    GArray *frames;
    guint current;
    guint first; /* that has a button */
};

G_DEFINE_FINAL_TYPE(ClewFrameBar, clew_frame_bar, ADW_TYPE_BIN)

static guint index_of(GtkWidget *crumb) {
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(crumb), "index"));
}

static void on_crumb(ClewFrameBar *self, GtkWidget *crumb) {
    g_signal_emit_by_name(self, "chosen", index_of(crumb));
}

static void add_crumb(ClewFrameBar *self, guint index) {
    const ClewStackFrame *frame = &g_array_index(self->frames, ClewStackFrame, index);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) tip = g_string_new(NULL);
    clew_append_routine_briefly(name, clew_frame_title(frame));
    clew_shorten(name, 0, LONGEST_NAME);
    clew_append_routine_briefly(tip, clew_frame_title(frame));
    if (frame->function && frame->place && frame->place != frame->function)
        g_string_append_printf(tip, " at %s", clew_quark_text(frame->place));
    GtkWidget *crumb = g_object_new(GTK_TYPE_BUTTON, "label", name->str, "tooltip-text", tip->str,
                                    "has-frame", FALSE, NULL);
    clew_widget_set_class(crumb, "dim-label", frame->owner != CLEW_CODE_PROGRAM);
    g_object_set_data(G_OBJECT(crumb), "index", GUINT_TO_POINTER(index));
    g_signal_connect_swapped(crumb, "clicked", G_CALLBACK(on_crumb), self);
    gtk_box_prepend(self->crumbs, crumb);
    if (index + 1 < self->frames->len)
        gtk_box_prepend(self->crumbs, gtk_label_new("›"));
}

static void fill(ClewFrameBar *self) {
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self->crumbs)));)
        gtk_box_remove(self->crumbs, child);
    for (guint i = self->first; i < MIN(self->frames->len, self->first + 2 * REACH); i++)
        add_crumb(self, i);
}

/* The caller is kept in sight too, since that is where the user goes next. */
static void scroll_to_current(ClewFrameBar *self) {
    GtkAdjustment *view = gtk_scrolled_window_get_hadjustment(self->scroller);
    graphene_rect_t box;
    if (!self->current_crumb ||
        !gtk_widget_compute_bounds(self->current_crumb, GTK_WIDGET(self->crumbs), &box))
        return;
    double margin = MAX(gtk_adjustment_get_page_size(view) - box.size.width, 0) / 3;
    gtk_adjustment_clamp_page(view, box.origin.x - margin, box.origin.x + box.size.width + margin);
}

static gboolean on_laid_out(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                            gpointer data G_GNUC_UNUSED) {
    ClewFrameBar *self = CLEW_FRAME_BAR(widget);
    if (gtk_widget_get_mapped(widget) && self->current_crumb &&
        gtk_widget_get_width(self->current_crumb) == 0)
        return G_SOURCE_CONTINUE;
    scroll_to_current(self);
    return G_SOURCE_REMOVE;
}

static void scroll_soon(ClewFrameBar *self) {
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        gtk_widget_add_tick_callback(GTK_WIDGET(self), on_laid_out, NULL, NULL);
}

void clew_frame_bar_show(ClewFrameBar *self, GArray *frames, guint current) {
    g_autoptr(GArray) earlier = self->frames;
    guint first = frames->len > 2 * REACH && current > REACH ? current - REACH : 0;
    gboolean is_new = frames != earlier || first != self->first;
    gboolean has_focus = gtk_widget_get_focus_child(GTK_WIDGET(self->crumbs)) != NULL;
    self->frames = g_array_ref(frames);
    self->current = current;
    self->first = first;
    self->current_crumb = NULL;
    if (is_new)
        fill(self);
    for (GtkWidget *crumb = gtk_widget_get_first_child(GTK_WIDGET(self->crumbs)); crumb;
         crumb = gtk_widget_get_next_sibling(crumb)) {
        gboolean is_current = GTK_IS_BUTTON(crumb) && index_of(crumb) == current;
        clew_widget_set_class(crumb, "current", is_current);
        self->current_crumb = is_current ? crumb : self->current_crumb;
    }
    if (has_focus && self->current_crumb)
        gtk_widget_grab_focus(self->current_crumb);
    gtk_widget_set_sensitive(self->caller_button,
                             clew_frames_step(frames, current, 1) != CLEW_NONE);
    gtk_widget_set_sensitive(self->callee_button,
                             clew_frames_step(frames, current, -1) != CLEW_NONE);
    scroll_soon(self);
}

static void step(ClewFrameBar *self, int direction) {
    guint next =
        self->frames ? clew_frames_step(self->frames, self->current, direction) : CLEW_NONE;
    if (next != CLEW_NONE)
        g_signal_emit_by_name(self, "chosen", next);
}

static void on_caller(ClewFrameBar *self) {
    step(self, 1);
}

static void on_callee(ClewFrameBar *self) {
    step(self, -1);
}

static void on_step(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *direction) {
    step(CLEW_FRAME_BAR(widget), g_variant_get_int32(direction));
}

static gboolean on_wheel(ClewFrameBar *self, double across G_GNUC_UNUSED, double down) {
    GtkAdjustment *view = gtk_scrolled_window_get_hadjustment(self->scroller);
    gtk_adjustment_set_value(view, gtk_adjustment_get_value(view) + down * WHEEL_STEP);
    return down != 0;
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_FRAME_BAR(object)->frames, g_array_unref);
    G_OBJECT_CLASS(clew_frame_bar_parent_class)->finalize(object);
}

static void clew_frame_bar_class_init(ClewFrameBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "frame-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewFrameBar, scroller);
    gtk_widget_class_bind_template_child(widget_class, ClewFrameBar, crumbs);
    gtk_widget_class_bind_template_child(widget_class, ClewFrameBar, caller_button);
    gtk_widget_class_bind_template_child(widget_class, ClewFrameBar, callee_button);
    gtk_widget_class_bind_template_callback(widget_class, on_caller);
    gtk_widget_class_bind_template_callback(widget_class, on_callee);
    gtk_widget_class_bind_template_callback(widget_class, on_wheel);
    gtk_widget_class_install_action(widget_class, "frames.step", "i", on_step);
    g_signal_new("chosen", CLEW_TYPE_FRAME_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_UINT);
}

static void clew_frame_bar_init(ClewFrameBar *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "map", G_CALLBACK(scroll_soon), NULL);
}
