#include "widgets/picture-private.h"

#include <adwaita.h>

enum { LARGEST_SIDE = 16000, FOCUS_MARGIN = 4 };

G_DEFINE_FINAL_TYPE(ClewPicture, clew_picture, GTK_TYPE_WIDGET)

static void forget_earlier(ClewPictureFrame *frame) {
    if (frame->earlier)
        g_atomic_rc_box_release_full(g_steal_pointer(&frame->earlier), frame->kind->clear);
}

static void clear_frame(gpointer data) {
    ClewPictureFrame *frame = data;
    g_clear_object(&frame->texture);
    g_array_unref(frame->drawing.targets);
    forget_earlier(frame);
    g_atomic_rc_box_release_full(frame->scene, frame->kind->clear);
}

static void unref_frame(gpointer frame) {
    g_rc_box_release_full(frame, clear_frame);
}

static void draw_frame(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    ClewPictureFrame *frame = data;
    int width = MIN((int)frame->drawing.width * frame->scale, LARGEST_SIDE);
    int height = MIN((int)frame->drawing.height * frame->scale, LARGEST_SIDE);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    cairo_surface_set_device_scale(surface, width / frame->drawing.width,
                                   height / frame->drawing.height);
    frame->drawing.cr = cairo_create(surface);
    if (frame->kind->prepare && frame->earlier != frame->scene)
        frame->kind->prepare(frame->scene, frame->earlier);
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
    ClewPicture *self = ((ClewPictureFrame *)frame)->picture;
    g_clear_pointer(&self->shown, unref_frame);
    self->shown = g_rc_box_acquire(frame);
    forget_earlier(frame);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Only one is drawn at a time, so that a burst of changes ends in a single drawing. */
static void start_frame(ClewPicture *self) {
    static const ClewJobKind job = {NULL, draw_frame, show_frame, unref_frame};
    GtkWidget *widget = GTK_WIDGET(self);
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    ClewPictureFrame *frame = g_rc_box_new0(ClewPictureFrame);
    frame->picture = self;
    frame->kind = self->kind;
    frame->scene = g_atomic_rc_box_acquire(self->scene);
    if (self->shown && self->shown->kind == self->kind)
        frame->earlier = g_atomic_rc_box_acquire(self->shown->scene);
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

guint clew_picture_index_of(const GArray *targets, guint32 subject) {
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, ClewTarget, i).subject == subject)
            return i;
    return CLEW_NONE;
}

static void snapshot_sweep(const ClewPicture *self, GtkSnapshot *snapshot) {
    ClewColour accent = self->shown->drawing.theme->accent;
    GdkRGBA edge = {(float)accent.red, (float)accent.green, (float)accent.blue, 1};
    GdkRGBA wash = {edge.red, edge.green, edge.blue, 0.2F};
    GskRoundedRect box = GSK_ROUNDED_RECT_INIT((float)self->sweep.x, (float)self->sweep.y,
                                               (float)self->sweep.width, (float)self->sweep.height);
    gtk_snapshot_append_color(snapshot, &wash, &box.bounds);
    gtk_snapshot_append_border(snapshot, &box, (float[]){1, 1, 1, 1},
                               (GdkRGBA[]){edge, edge, edge, edge});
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
    if (self->drag == CLEW_DRAG_SWEEPS)
        snapshot_sweep(self, snapshot);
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

const ClewDrawing *clew_picture_get_drawing(ClewPicture *self) {
    return self->shown ? &self->shown->drawing : NULL;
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
    guint index = clew_picture_index_of(self->shown->drawing.targets, subject);
    if (index != CLEW_NONE)
        *box = g_array_index(self->shown->drawing.targets, ClewTarget, index).box;
    return index != CLEW_NONE;
}

const ClewTarget *clew_picture_target_at(ClewPicture *self, double x, double y) {
    return self->scene && self->shown ? clew_targets_find(self->shown->drawing.targets, x, y)
                                      : NULL;
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard G_GNUC_UNUSED,
                              GtkTooltip *tooltip) {
    ClewPicture *self = CLEW_PICTURE(widget);
    const ClewTarget *target = clew_picture_target_at(self, x, y);
    if (!target)
        return FALSE;
    g_autofree char *text = self->shown->kind->describe(self->shown->scene, target->subject);
    gtk_tooltip_set_text(tooltip, text);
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

static void clew_picture_class_init(ClewPictureClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget_class->snapshot = snapshot;
    widget_class->size_allocate = size_allocate;
    widget_class->query_tooltip = query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "drawing");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    clew_picture_add_keys(widget_class);
    g_signal_new("picked", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_UINT);
    g_signal_new("swept", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_POINTER);
    g_signal_new("marked", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_UINT);
    g_signal_new("menu-wanted", CLEW_TYPE_PICTURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void clew_picture_init(ClewPicture *self) {
    self->zoom = CLEW_ZOOMED_OUT;
    self->focused = CLEW_NONE;
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "hexpand", TRUE, "vexpand", TRUE,
                 "overflow", GTK_OVERFLOW_HIDDEN, NULL);

    clew_picture_follow_pointer(self);
    g_signal_connect_swapped(self, "notify::scale-factor", G_CALLBACK(invalidate), self);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(invalidate),
                            self, G_CONNECT_SWAPPED);
}
