#include "widgets/picture.h"

#include "document/worker.h"

#include <adwaita.h>

#define ZOOM_STEP 1.4
#define PAN_STEP 0.15

enum { DRAG_THRESHOLD = 5, LARGEST_SIDE = 16000, FOCUS_MARGIN = 4, MOST_WHEEL_STEPS = 3 };

/* One drawing of a scene, in a g_rc_box. */
typedef struct {
    ClewPicture *picture;
    const ClewSceneKind *kind;
    gpointer scene;
    ClewDrawing drawing;
    int scale;
    GdkTexture *texture;
} Frame;

struct _ClewPicture {
    GtkWidget parent;
    const ClewSceneKind *kind;
    gpointer scene;
    ClewZoom zoom;
    Frame *shown;
    gboolean is_stale;
    ClewWorker *worker;
    graphene_point_t pointer;
    ClewZoom zoom_at_press;
    gboolean has_dragged;
    guint32 focused; /* the subject that the keyboard is on */
};

G_DEFINE_FINAL_TYPE(ClewPicture, clew_picture, GTK_TYPE_WIDGET)

static guint picked, menu_wanted;

static void clear_frame(gpointer data) {
    Frame *frame = data;
    g_clear_object(&frame->texture);
    g_array_unref(frame->drawing.targets);
    g_atomic_rc_box_release_full(frame->scene, frame->kind->clear);
}

static void unref_frame(gpointer frame) {
    g_rc_box_release_full(frame, clear_frame);
}

static void draw_frame(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Frame *frame = data;
    int width = MIN((int)frame->drawing.width * frame->scale, LARGEST_SIDE);
    int height = MIN((int)frame->drawing.height * frame->scale, LARGEST_SIDE);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    cairo_surface_set_device_scale(surface, width / frame->drawing.width,
                                   height / frame->drawing.height);
    frame->drawing.cr = cairo_create(surface);
    frame->kind->draw(frame->scene, &frame->drawing);
    cairo_destroy(frame->drawing.cr);
    cairo_surface_flush(surface);
    gsize stride = (gsize)cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) pixels =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * (gsize)height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    frame->texture = gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, pixels, stride);
}

static void show_frame(gpointer frame) {
    ClewPicture *self = ((Frame *)frame)->picture;
    g_clear_pointer(&self->shown, unref_frame);
    self->shown = g_rc_box_acquire(frame);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Only one is drawn at a time, so that a burst of changes ends in a single drawing. */
static void start_frame(ClewPicture *self) {
    static const ClewJobKind job = {NULL, draw_frame, show_frame, unref_frame};
    GtkWidget *widget = GTK_WIDGET(self);
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    Frame *frame = g_rc_box_new0(Frame);
    frame->picture = self;
    frame->kind = self->kind;
    frame->scene = g_atomic_rc_box_acquire(self->scene);
    frame->scale = gtk_widget_get_scale_factor(widget);
    frame->drawing = (ClewDrawing){
        .theme = is_dark ? &clew_dark_theme : &clew_light_theme,
        .width = MAX(gtk_widget_get_width(widget), 1),
        .height = MAX(gtk_widget_get_height(widget), 1),
        .zoom = self->zoom,
        .targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget)),
    };
    self->is_stale = FALSE;
    clew_worker_add(self->worker, &job, frame);
}

static void invalidate(ClewPicture *self) {
    self->is_stale = TRUE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static guint index_of(const GArray *targets, guint32 subject) {
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, ClewTarget, i).subject == subject)
            return i;
    return CLEW_NONE;
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    ClewPicture *self = CLEW_PICTURE(widget);
    if (self->scene && self->is_stale && !clew_worker_is_busy(self->worker))
        start_frame(self);
    if (!self->scene || !self->shown)
        return;
    const ClewDrawing *drawing = &self->shown->drawing;
    gtk_snapshot_append_texture(
        snapshot, self->shown->texture,
        &GRAPHENE_RECT_INIT(0, 0, (float)drawing->width, (float)drawing->height));
    cairo_rectangle_t box;
    if (gtk_widget_has_visible_focus(widget) && clew_picture_locate(self, self->focused, &box))
        gtk_snapshot_render_focus(snapshot, gtk_widget_get_style_context(widget),
                                  box.x - FOCUS_MARGIN, box.y - FOCUS_MARGIN,
                                  box.width + 2 * FOCUS_MARGIN, box.height + 2 * FOCUS_MARGIN);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED) {
    ClewPicture *self = CLEW_PICTURE(widget);
    if (!self->shown || clew_worker_is_busy(self->worker) || self->shown->drawing.width != width ||
        self->shown->drawing.height != height)
        invalidate(self);
}

void clew_picture_show(ClewPicture *self, const ClewSceneKind *kind, gpointer scene) {
    if (self->scene)
        g_atomic_rc_box_release_full(self->scene, self->kind->clear);
    self->kind = kind;
    self->scene = scene;
    invalidate(self);
}

gconstpointer clew_picture_get_scene(ClewPicture *self) {
    return self->shown ? self->shown->scene : NULL;
}

void clew_picture_set_zoom(ClewPicture *self, ClewZoom zoom) {
    self->zoom = zoom;
    invalidate(self);
}

void clew_picture_zoom_out(ClewPicture *self) {
    clew_picture_set_zoom(self, CLEW_ZOOMED_OUT);
}

ClewZoom clew_picture_get_zoom(ClewPicture *self) {
    return self->zoom;
}

gboolean clew_picture_is_current(ClewPicture *self) {
    return !self->scene || (!self->is_stale && !clew_worker_is_busy(self->worker));
}

gboolean clew_picture_locate(ClewPicture *self, guint32 subject, cairo_rectangle_t *box) {
    if (!self->shown || !clew_picture_is_current(self))
        return FALSE;
    guint index = index_of(self->shown->drawing.targets, subject);
    if (index != CLEW_NONE)
        *box = g_array_index(self->shown->drawing.targets, ClewTarget, index).box;
    return index != CLEW_NONE;
}

static const ClewTarget *target_at(ClewPicture *self, double x, double y) {
    return self->scene && self->shown ? clew_targets_find(self->shown->drawing.targets, x, y)
                                      : NULL;
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard G_GNUC_UNUSED,
                              GtkTooltip *tooltip) {
    ClewPicture *self = CLEW_PICTURE(widget);
    const ClewTarget *target = target_at(self, x, y);
    if (!target)
        return FALSE;
    g_autofree char *text = self->shown->kind->describe(self->shown->scene, target->subject);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static gboolean can_zoom(const ClewPicture *self) {
    return self->scene && self->kind->zooms && self->shown && self->shown->drawing.area.width > 0;
}

static void on_motion(ClewPicture *self, double x, double y) {
    self->pointer = GRAPHENE_POINT_INIT((float)x, (float)y);
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), target_at(self, x, y) ? "pointer" : NULL);
}

/* Over an axis, the wheel zooms just that one. */
static gboolean on_scroll(ClewPicture *self, double dx G_GNUC_UNUSED, double dy) {
    if (!can_zoom(self))
        return FALSE;
    const cairo_rectangle_t *area = &self->shown->drawing.area;
    double across = (self->pointer.x - area->x) / area->width;
    double down = (self->pointer.y - area->y) / area->height;
    double factor = pow(ZOOM_STEP, -CLAMP(dy, -MOST_WHEEL_STEPS, MOST_WHEEL_STEPS));
    if (across >= 0)
        self->zoom.x = clew_range_zoom(self->zoom.x, factor, fmin(across, 1));
    if (down <= 1)
        self->zoom.y = clew_range_zoom(self->zoom.y, factor, fmax(down, 0));
    invalidate(self);
    return TRUE;
}

static void on_press(ClewPicture *self) {
    self->zoom_at_press = self->zoom;
    self->has_dragged = FALSE;
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_drag(ClewPicture *self, double dx, double dy) {
    self->has_dragged |= hypot(dx, dy) > DRAG_THRESHOLD;
    if (!self->has_dragged || !can_zoom(self))
        return;
    const cairo_rectangle_t *area = &self->shown->drawing.area;
    clew_picture_set_zoom(self,
                          (ClewZoom){clew_range_pan(self->zoom_at_press.x, -dx / area->width),
                                     clew_range_pan(self->zoom_at_press.y, -dy / area->height)});
}

static void on_release(ClewPicture *self, double dx G_GNUC_UNUSED, double dy G_GNUC_UNUSED,
                       GtkGestureDrag *gesture) {
    double x;
    double y;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    const ClewTarget *target = self->has_dragged ? NULL : target_at(self, x, y);
    if (!target)
        return;
    self->focused = target->subject;
    if (gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) == GDK_BUTTON_SECONDARY)
        g_signal_emit(self, menu_wanted, 0, self->focused, x, y);
    else
        g_signal_emit(self, picked, 0, self->focused);
}

static void zoom_by(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    double factor = pow(ZOOM_STEP, g_variant_get_int32(steps));
    if (g_variant_get_int32(steps) == 0)
        clew_picture_set_zoom(self, CLEW_ZOOMED_OUT);
    else if (can_zoom(self))
        clew_picture_set_zoom(self, (ClewZoom){clew_range_zoom(self->zoom.x, factor, 0.5),
                                               clew_range_zoom(self->zoom.y, factor, 0.5)});
}

static void pan_by(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    int dx;
    int dy;
    g_variant_get(steps, "(ii)", &dx, &dy);
    clew_picture_set_zoom(self, (ClewZoom){clew_range_pan(self->zoom.x, dx * PAN_STEP),
                                           clew_range_pan(self->zoom.y, dy * PAN_STEP)});
}

static void move_focus(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    const GArray *targets = self->shown ? self->shown->drawing.targets : NULL;
    if (!targets || targets->len == 0)
        return;
    guint index = index_of(targets, self->focused);
    index = index == CLEW_NONE ? 0 : index + targets->len + (guint)g_variant_get_int32(steps);
    self->focused = g_array_index(targets, ClewTarget, index % targets->len).subject;
    g_autofree char *text = self->shown->kind->describe(self->shown->scene, self->focused);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
    gtk_widget_queue_draw(widget);
}

static gboolean pick_focused(GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED,
                             gpointer data G_GNUC_UNUSED) {
    ClewPicture *self = CLEW_PICTURE(widget);
    if (clew_picture_locate(self, self->focused, &(cairo_rectangle_t){0}))
        g_signal_emit(self, picked, 0, self->focused);
    return TRUE;
}

static gboolean ask_for_menu(GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED,
                             gpointer data G_GNUC_UNUSED) {
    ClewPicture *self = CLEW_PICTURE(widget);
    cairo_rectangle_t box;
    if (clew_picture_locate(self, self->focused, &box))
        g_signal_emit(self, menu_wanted, 0, self->focused, box.x, box.y + box.height);
    return TRUE;
}

static void finalize(GObject *object) {
    ClewPicture *self = CLEW_PICTURE(object);
    clew_worker_dismiss(self->worker);
    g_clear_pointer(&self->shown, unref_frame);
    if (self->scene)
        g_atomic_rc_box_release_full(self->scene, self->kind->clear);
    G_OBJECT_CLASS(clew_picture_parent_class)->finalize(object);
}

static void add_keys(GtkWidgetClass *class) {
    gtk_widget_class_install_action(class, "picture.zoom", "i", zoom_by);
    gtk_widget_class_install_action(class, "picture.pan", "(ii)", pan_by);
    gtk_widget_class_install_action(class, "picture.next", "i", move_focus);
    gtk_widget_class_add_binding_action(class, GDK_KEY_plus, 0, "picture.zoom", "i", 1);
    gtk_widget_class_add_binding_action(class, GDK_KEY_minus, 0, "picture.zoom", "i", -1);
    gtk_widget_class_add_binding_action(class, GDK_KEY_0, 0, "picture.zoom", "i", 0);
    gtk_widget_class_add_binding(class, GDK_KEY_Return, 0, pick_focused, NULL);
    gtk_widget_class_add_binding(class, GDK_KEY_Menu, 0, ask_for_menu, NULL);
    gtk_widget_class_add_binding(class, GDK_KEY_F10, GDK_SHIFT_MASK, ask_for_menu, NULL);
    static const struct {
        guint key;
        int dx;
        int dy;
    } arrows[] = {
        {GDK_KEY_Left, -1, 0}, {GDK_KEY_Right, 1, 0}, {GDK_KEY_Up, 0, -1}, {GDK_KEY_Down, 0, 1}};
    for (guint i = 0; i < G_N_ELEMENTS(arrows); i++) {
        gtk_widget_class_add_binding_action(class, arrows[i].key, 0, "picture.next", "i",
                                            arrows[i].dx + arrows[i].dy);
        gtk_widget_class_add_binding_action(class, arrows[i].key, GDK_SHIFT_MASK, "picture.pan",
                                            "(ii)", arrows[i].dx, arrows[i].dy);
    }
}

static void clew_picture_class_init(ClewPictureClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->snapshot = snapshot;
    widget_class->size_allocate = size_allocate;
    widget_class->query_tooltip = query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "drawing");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    add_keys(widget_class);
    picked = g_signal_new("picked", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                          G_TYPE_NONE, 1, G_TYPE_UINT);
    menu_wanted = g_signal_new("menu-wanted", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void clew_picture_init(ClewPicture *self) {
    GtkWidget *widget = GTK_WIDGET(self);
    self->zoom = CLEW_ZOOMED_OUT;
    self->focused = CLEW_NONE;
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "hexpand", TRUE, "vexpand", TRUE,
                 "overflow", GTK_OVERFLOW_HIDDEN, NULL);

    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    gtk_widget_add_controller(widget, motion);
    GtkEventController *scroll =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
    gtk_widget_add_controller(widget, scroll);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_press), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_release), self);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(drag));

    g_signal_connect_swapped(self, "notify::scale-factor", G_CALLBACK(invalidate), self);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(invalidate),
                            self, G_CONNECT_SWAPPED);
}
