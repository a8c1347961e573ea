/* Shows what core draws. It draws on another thread, so no size of trace holds up the window, and
 * it adds zoom, pan, tooltips and picking, by pointer and by keyboard.
 *
 * Signals: picked (subject), and menu-wanted (subject, x, y). One with lanes also has
 * swept (const cairo_rectangle_t *) for a drag, and marked (subject) for the space bar. */
#pragma once

#include "plot/drawing.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_PICTURE (clew_picture_get_type())

G_DECLARE_FINAL_TYPE(ClewPicture, clew_picture, CLEW, PICTURE, GtkWidget)

/* A scene is a g_atomic_rc_box that does not change. `draw` runs on another thread. */
typedef struct {
    void (*draw)(gconstpointer scene, ClewDrawing *drawing);
    char *(*describe)(gconstpointer scene, guint32 subject);
    GDestroyNotify clear;
    gboolean zooms;
    gboolean has_lanes; /* its axes zoom one at a time, and a drag sweeps out a box */
    /* May be NULL. Completes a scene before its first drawing, on that thread. `earlier` is the one
     * on the screen, or NULL. */
    void (*prepare)(gpointer scene, gconstpointer earlier);
} ClewSceneKind;

/* Takes over the scene, which may be NULL. */
void clew_picture_show(ClewPicture *self, const ClewSceneKind *kind, gpointer scene);

/* The scene on the screen, which is the one that subjects belong to. */
gconstpointer clew_picture_get_scene(ClewPicture *self);

/* How it was drawn, or NULL. */
const ClewDrawing *clew_picture_get_drawing(ClewPicture *self);

void clew_picture_set_zoom(ClewPicture *self, ClewZoom zoom);
void clew_picture_zoom_out(ClewPicture *self);
ClewZoom clew_picture_get_zoom(ClewPicture *self);

/* Where a subject is drawn. Returns FALSE if it is not, or a newer drawing is on its way. */
gboolean clew_picture_locate(ClewPicture *self, guint32 subject, cairo_rectangle_t *box);
gboolean clew_picture_is_current(ClewPicture *self);
