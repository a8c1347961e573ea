/* What the keys do in a picture. */
#include "widgets/picture-private.h"

static void zoom_by(GtkWidget *widget, const char *action, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    double factor = pow(CLEW_ZOOM_STEP, g_variant_get_int32(steps));
    gboolean is_for_y = g_str_equal(action, "picture.zoom-y");
    ClewZoom zoom = self->zoom;
    if (g_variant_get_int32(steps) == 0)
        zoom = CLEW_ZOOMED_OUT;
    else if (!clew_picture_can_zoom(self))
        return;
    else
        zoom = (ClewZoom){
            clew_range_zoom(zoom.x, is_for_y ? 1 : factor, 0.5),
            clew_range_zoom(zoom.y, is_for_y || !self->kind->has_lanes ? factor : 1, 0.5)};
    clew_picture_set_zoom(self, zoom);
}

static void pan_by(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    int dx;
    int dy;
    g_variant_get(steps, "(ii)", &dx, &dy);
    clew_picture_set_zoom(self, (ClewZoom){clew_range_pan(self->zoom.x, dx * CLEW_PAN_STEP),
                                           clew_range_pan(self->zoom.y, dy * CLEW_PAN_STEP)});
}

/* In the next lane up or down that has any. Without one, it stays. */
static guint nearest_across_lanes(const GArray *targets, guint index, int dy) {
    const cairo_rectangle_t *from = &g_array_index(targets, ClewTarget, index).box;
    double x = from->x + from->width / 2;
    double least = INFINITY;
    for (guint i = 0; i < targets->len; i++) {
        const cairo_rectangle_t *box = &g_array_index(targets, ClewTarget, i).box;
        double ahead = (box->y + box->height / 2 - from->y - from->height / 2) * dy;
        double aside = fmax(fmax(box->x - x, x - box->x - box->width), 0);
        double distance = round(ahead) * G_MAXUINT16 + aside;
        if (ahead > from->height / 2 && distance < least) {
            least = distance;
            index = i;
        }
    }
    return index;
}

static void move_focus(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *steps) {
    ClewPicture *self = CLEW_PICTURE(widget);
    const GArray *targets = self->shown ? self->shown->drawing.targets : NULL;
    if (!targets || targets->len == 0)
        return;
    int dx;
    int dy;
    g_variant_get(steps, "(ii)", &dx, &dy);
    guint index = clew_picture_index_of(targets, self->focused);
    if (index == CLEW_NONE) {
        index = 0;
    } else if (dy != 0 && self->shown->kind->has_lanes) {
        index = nearest_across_lanes(targets, index, dy);
    } else {
        /* A subject may have several targets, and only its first is found again. */
        for (guint n_tried = 0; n_tried < targets->len; n_tried++) {
            index = (index + targets->len + (guint)(dx + dy)) % targets->len;
            if (clew_picture_index_of(targets, g_array_index(targets, ClewTarget, index).subject) ==
                index)
                break;
        }
    }
    self->focused = g_array_index(targets, ClewTarget, index).subject;
    g_autofree char *text = self->shown->kind->describe(self->shown->scene, self->focused);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
    gtk_widget_queue_draw(widget);
}

static gboolean pass_on_focused(GtkWidget *widget, GVariant *signal, gpointer data G_GNUC_UNUSED) {
    ClewPicture *self = CLEW_PICTURE(widget);
    if (clew_picture_locate(self, self->focused, &(cairo_rectangle_t){0}))
        g_signal_emit_by_name(self, g_variant_get_string(signal, NULL), self->focused);
    return TRUE;
}

static gboolean ask_for_menu(GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED,
                             gpointer data G_GNUC_UNUSED) {
    ClewPicture *self = CLEW_PICTURE(widget);
    cairo_rectangle_t box;
    if (clew_picture_locate(self, self->focused, &box))
        g_signal_emit_by_name(self, "menu-wanted", self->focused, box.x, box.y + box.height);
    return TRUE;
}

void clew_picture_add_keys(GtkWidgetClass *class) {
    gtk_widget_class_install_action(class, "picture.zoom", "i", zoom_by);
    gtk_widget_class_install_action(class, "picture.zoom-y", "i", zoom_by);
    gtk_widget_class_install_action(class, "picture.pan", "(ii)", pan_by);
    gtk_widget_class_install_action(class, "picture.next", "(ii)", move_focus);
    gtk_widget_class_add_binding_action(class, GDK_KEY_plus, 0, "picture.zoom", "i", 1);
    gtk_widget_class_add_binding_action(class, GDK_KEY_minus, 0, "picture.zoom", "i", -1);
    gtk_widget_class_add_binding_action(class, GDK_KEY_0, 0, "picture.zoom", "i", 0);
    gtk_widget_class_add_binding_action(class, GDK_KEY_Up, GDK_CONTROL_MASK, "picture.zoom-y", "i",
                                        1);
    gtk_widget_class_add_binding_action(class, GDK_KEY_Down, GDK_CONTROL_MASK, "picture.zoom-y",
                                        "i", -1);
    gtk_widget_class_add_binding(class, GDK_KEY_Return, 0, pass_on_focused, "s", "picked");
    gtk_widget_class_add_binding(class, GDK_KEY_space, 0, pass_on_focused, "s", "marked");
    gtk_widget_class_add_binding(class, GDK_KEY_Menu, 0, ask_for_menu, NULL);
    gtk_widget_class_add_binding(class, GDK_KEY_F10, GDK_SHIFT_MASK, ask_for_menu, NULL);
    static const struct {
        guint key;
        int dx;
        int dy;
    } arrows[] = {
        {GDK_KEY_Left, -1, 0}, {GDK_KEY_Right, 1, 0}, {GDK_KEY_Up, 0, -1}, {GDK_KEY_Down, 0, 1}};
    for (guint i = 0; i < G_N_ELEMENTS(arrows); i++) {
        gtk_widget_class_add_binding_action(class, arrows[i].key, 0, "picture.next", "(ii)",
                                            arrows[i].dx, arrows[i].dy);
        gtk_widget_class_add_binding_action(class, arrows[i].key, GDK_SHIFT_MASK, "picture.pan",
                                            "(ii)", arrows[i].dx, arrows[i].dy);
    }
}
