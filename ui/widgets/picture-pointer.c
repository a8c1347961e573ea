/* What the wheel and the buttons do in a picture. */
#include "widgets/picture-private.h"

enum { DRAG_THRESHOLD = 5, MOST_WHEEL_STEPS = 3 };

static gboolean is_within(const cairo_rectangle_t *box, graphene_point_t point) {
    return point.x >= box->x && point.x < box->x + box->width && point.y >= box->y &&
           point.y < box->y + box->height;
}

static void on_motion(ClewPicture *self, double x, double y) {
    self->pointer = GRAPHENE_POINT_INIT((float)x, (float)y);
    const char *cursor = clew_picture_target_at(self, x, y) ? "pointer" : NULL;
    if (self->shown && is_within(&self->shown->drawing.x_rail, self->pointer))
        cursor = "ew-resize";
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), cursor);
}

/* Over an axis, the wheel zooms just that one. Lanes zoom only so, or with Ctrl, and they scroll
 * with Shift or over their rail. */
static gboolean on_scroll(ClewPicture *self, double dx, double dy, GtkEventController *wheel) {
    if (!clew_picture_can_zoom(self))
        return FALSE;
    const ClewDrawing *drawing = &self->shown->drawing;
    GdkModifierType keys = gtk_event_controller_get_current_event_state(wheel);
    double across = (self->pointer.x - drawing->area.x) / drawing->area.width;
    double down = (self->pointer.y - drawing->area.y) / drawing->area.height;
    double factor = pow(CLEW_ZOOM_STEP, -CLAMP(dy, -MOST_WHEEL_STEPS, MOST_WHEEL_STEPS));
    gboolean has_lanes = self->kind->has_lanes;
    gboolean zooms_y = has_lanes ? across < 0 || keys & GDK_CONTROL_MASK : down <= 1;
    ClewZoom zoom = self->zoom;
    if (has_lanes && (keys & GDK_SHIFT_MASK || is_within(&drawing->y_rail, self->pointer))) {
        zoom.y = clew_range_pan(zoom.y, (dx + dy) * CLEW_PAN_STEP);
    } else if (fabs(dx) > fabs(dy)) {
        zoom.x = clew_range_pan(zoom.x, dx * CLEW_PAN_STEP);
    } else {
        if (has_lanes ? !zooms_y : across >= 0)
            zoom.x = clew_range_zoom(zoom.x, factor, fmin(across, 1));
        if (zooms_y)
            zoom.y = clew_range_zoom(zoom.y, factor, CLAMP(down, 0, 1));
    }
    clew_picture_set_zoom(self, zoom);
    return TRUE;
}

/* A press beside the part in view brings that part there. */
static ClewRange grab_rail(ClewRange range, double place) {
    if (place >= range.start && place <= range.start + range.size)
        return range;
    return clew_range_pan((ClewRange){place - range.size / 2, range.size}, 0);
}

static void on_press(ClewPicture *self, double x, double y) {
    self->press = GRAPHENE_POINT_INIT((float)x, (float)y);
    self->drag = CLEW_DRAG_NONE;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    const ClewDrawing *drawing = clew_picture_can_zoom(self) ? &self->shown->drawing : NULL;
    ClewZoom zoom = self->zoom;
    if (drawing && is_within(&drawing->x_rail, self->press)) {
        self->drag = CLEW_DRAG_SLIDES_X;
        zoom.x = grab_rail(zoom.x, (x - drawing->x_rail.x) / drawing->x_rail.width);
    } else if (drawing && is_within(&drawing->y_rail, self->press)) {
        self->drag = CLEW_DRAG_SLIDES_Y;
        zoom.y = grab_rail(zoom.y, (y - drawing->y_rail.y) / drawing->y_rail.height);
    }
    if (self->drag != CLEW_DRAG_NONE)
        clew_picture_set_zoom(self, zoom);
    self->zoom_at_press = zoom;
}

/* With all in view there is nothing to move, so the drag picks the part to show. */
static ClewRange slide(ClewRange range, double from, double distance) {
    if (range.size < 1 || distance == 0)
        return clew_range_pan(range, distance / range.size);
    double to = CLAMP(from + distance, 0, 1);
    return clew_range_zoom((ClewRange){fmin(from, to), fabs(to - from)}, 1, 0);
}

/* One that begins above the lanes, or stays below them, takes in all of them. */
static cairo_rectangle_t box_of_sweep(const ClewPicture *self, double dx, double dy) {
    const cairo_rectangle_t *area = &self->shown->drawing.area;
    gboolean takes_all =
        self->press.y < area->y || self->press.y + fmin(dy, 0) > area->y + area->height;
    double left = CLAMP(self->press.x + fmin(dx, 0), area->x, area->x + area->width);
    double right = CLAMP(self->press.x + fmax(dx, 0), area->x, area->x + area->width);
    double top = CLAMP(self->press.y + fmin(dy, 0), area->y, area->y + area->height);
    double bottom = CLAMP(self->press.y + fmax(dy, 0), area->y, area->y + area->height);
    return takes_all ? (cairo_rectangle_t){left, 0, right - left, self->shown->drawing.height}
                     : (cairo_rectangle_t){left, top, right - left, bottom - top};
}

static ClewDrag choose_drag(const ClewPicture *self, GtkGestureSingle *gesture) {
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    gboolean is_plain = gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_PRIMARY &&
                        !(keys & (GDK_SHIFT_MASK | GDK_CONTROL_MASK));
    return clew_picture_can_zoom(self) && self->kind->has_lanes && is_plain ? CLEW_DRAG_SWEEPS
                                                                            : CLEW_DRAG_PANS;
}

static void on_drag(ClewPicture *self, double dx, double dy, GtkGestureSingle *gesture) {
    if (self->drag == CLEW_DRAG_NONE && hypot(dx, dy) > DRAG_THRESHOLD)
        self->drag = choose_drag(self, gesture);
    if (self->drag == CLEW_DRAG_NONE || !clew_picture_can_zoom(self))
        return;
    const ClewDrawing *drawing = &self->shown->drawing;
    ClewZoom zoom = self->zoom_at_press;
    if (self->drag == CLEW_DRAG_SWEEPS) {
        self->sweep = box_of_sweep(self, dx, dy);
        gtk_widget_queue_draw(GTK_WIDGET(self));
        return;
    }
    if (self->drag == CLEW_DRAG_SLIDES_X)
        zoom.x = slide(zoom.x, (self->press.x - drawing->x_rail.x) / drawing->x_rail.width,
                       dx / drawing->x_rail.width);
    else if (self->drag == CLEW_DRAG_SLIDES_Y)
        zoom.y = clew_range_pan(zoom.y, dy / drawing->area.height / zoom.y.size);
    else
        zoom = (ClewZoom){clew_range_pan(zoom.x, -dx / drawing->area.width),
                          clew_range_pan(zoom.y, -dy / drawing->area.height)};
    clew_picture_set_zoom(self, zoom);
}

static void on_release(ClewPicture *self, double dx, double dy, GtkGestureSingle *gesture) {
    on_drag(self, dx, dy, gesture);
    ClewDrag drag = self->drag;
    self->drag = CLEW_DRAG_NONE;
    if (drag == CLEW_DRAG_SWEEPS && self->sweep.width > 0)
        g_signal_emit_by_name(self, "swept", &self->sweep);
    double x = self->press.x;
    double y = self->press.y;
    const ClewTarget *target = drag == CLEW_DRAG_NONE ? clew_picture_target_at(self, x, y) : NULL;
    if (!target)
        return;
    self->focused = target->subject;
    if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
        g_signal_emit_by_name(self, "menu-wanted", self->focused, x, y);
    else
        g_signal_emit_by_name(self, "picked", self->focused);
}

void clew_picture_follow_pointer(ClewPicture *self) {
    GtkWidget *widget = GTK_WIDGET(self);
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    gtk_widget_add_controller(widget, motion);
    GtkEventController *scroll =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
    gtk_widget_add_controller(widget, scroll);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_press), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_release), self);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(drag));
}
