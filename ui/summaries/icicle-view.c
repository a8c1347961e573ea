#include "summaries/icicle-view.h"

#include "widgets/picture.h"

/* The room that it asks for, in pixels; a deeper graph scrolls. */
enum { LOWEST = 70, HIGHEST = 190 };

struct _ClewIcicleView {
    AdwBin parent;
    ClewPicture *picture;
    ClewIcicle *icicle;
    ClewIcicleLook look;
    guint32 picked; /* by the user, while it stays selected; else CLEW_NONE */
};

G_DEFINE_FINAL_TYPE(ClewIcicleView, clew_icicle_view, ADW_TYPE_BIN)

static void draw(gconstpointer data, ClewDrawing *drawing) {
    const ClewIcicleScene *scene = data;
    clew_icicle_draw(scene->icicle, scene->look, drawing);
}

static char *describe(gconstpointer data, guint32 frame) {
    const ClewIcicleScene *scene = data;
    return clew_icicle_describe(scene->icicle, scene->look, frame);
}

static void clear(gpointer scene) {
    clew_icicle_unref(((ClewIcicleScene *)scene)->icicle);
}

static void redraw(ClewIcicleView *self) {
    static const ClewSceneKind kind = {draw, describe, clear};
    ClewIcicleScene scene = {clew_icicle_ref(self->icicle), self->look};
    gtk_widget_set_size_request(GTK_WIDGET(self->picture), -1,
                                clew_icicle_least_height(self->icicle, self->look));
    clew_picture_show(self->picture, &kind, g_atomic_rc_box_dup(sizeof scene, &scene));
}

void clew_icicle_view_show(ClewIcicleView *self, const ClewIcicle *icicle, ClewCostKind kind) {
    g_autoptr(ClewIcicle) earlier = self->icicle;
    guint32 zoomed = earlier ? clew_icicle_carry_over(icicle, earlier, self->look.zoomed) : 0;
    self->icicle = clew_icicle_ref(icicle);
    self->look = (ClewIcicleLook){kind, zoomed, CLEW_NONE};
    self->picked = CLEW_NONE;
    int height = clew_icicle_least_height(icicle, (ClewIcicleLook){CLEW_COST_TIME});
    gtk_widget_set_size_request(GTK_WIDGET(self), -1, CLAMP(height, LOWEST, HIGHEST));
    redraw(self);
}

static const ClewTotal *total_of(ClewIcicleView *self, guint32 frame) {
    return &clew_icicle_frame(self->icicle, frame)->total;
}

void clew_icicle_view_follow(ClewIcicleView *self, guint32 call) {
    if (!self->icicle ||
        (self->picked != CLEW_NONE &&
         clew_total_peak(total_of(self, self->picked), self->look.kind)->call == call))
        return;
    self->picked = CLEW_NONE;
    self->look.selected = clew_icicle_find(self->icicle, call);
    redraw(self);
}

void clew_icicle_view_zoom_out(ClewIcicleView *self) {
    self->look.zoomed = 0;
    if (self->icicle)
        redraw(self);
}

static void on_picked(ClewIcicleView *self, guint32 frame) {
    const ClewIcicleScene *scene = clew_picture_get_scene(self->picture);
    if (scene->icicle != self->icicle || total_of(self, frame)->cost.count == 0)
        return;
    if (frame == self->picked || clew_icicle_frame(self->icicle, frame)->depth <
                                     clew_icicle_frame(self->icicle, self->look.zoomed)->depth)
        self->look.zoomed = frame;
    self->look.selected = self->picked = frame;
    redraw(self);
    g_signal_emit_by_name(self, "picked", clew_icicle_frame(self->icicle, frame));
}

static void finalize(GObject *object) {
    g_clear_pointer(&CLEW_ICICLE_VIEW(object)->icicle, clew_icicle_unref);
    G_OBJECT_CLASS(clew_icicle_view_parent_class)->finalize(object);
}

static void clew_icicle_view_class_init(ClewIcicleViewClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("picked", CLEW_TYPE_ICICLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void clew_icicle_view_init(ClewIcicleView *self) {
    self->picture = g_object_new(CLEW_TYPE_PICTURE, NULL);
    self->picked = CLEW_NONE;
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->picture), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Time in MPI by stack", -1);
    g_signal_connect_swapped(self->picture, "picked", G_CALLBACK(on_picked), self);
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", self->picture, "scroll-to-focus", FALSE, NULL);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport,
                                                  "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
