/* What the files of a picture share. */
#pragma once

#include "document/worker.h"
#include "widgets/picture.h"

#define CLEW_ZOOM_STEP 1.4
#define CLEW_PAN_STEP 0.15

/* One drawing of a scene, in a g_rc_box. */
typedef struct {
    ClewPicture *picture;
    const ClewSceneKind *kind;
    gpointer scene;
    gpointer earlier; /* the scene that was shown when this was begun, or NULL */
    ClewDrawing drawing;
    int scale;
    GdkTexture *texture;
} ClewPictureFrame;

typedef enum {
    CLEW_DRAG_NONE, /* so far it is a click */
    CLEW_DRAG_PANS,
    CLEW_DRAG_SWEEPS,
    CLEW_DRAG_SLIDES_X, /* on a rail */
    CLEW_DRAG_SLIDES_Y,
} ClewDrag;

struct _ClewPicture {
    GtkWidget parent;
    const ClewSceneKind *kind;
    gpointer scene;
    ClewZoom zoom;
    ClewPictureFrame *shown;
    gboolean is_stale;
    ClewWorker *worker;
    graphene_point_t pointer;
    graphene_point_t press;
    ClewZoom zoom_at_press;
    ClewDrag drag;
    cairo_rectangle_t sweep;
    guint32 focused; /* the subject that the keyboard is on */
};

static inline gboolean clew_picture_can_zoom(const ClewPicture *self) {
    return self->scene && self->kind->zooms && self->shown && self->shown->drawing.area.width > 0;
}

const ClewTarget *clew_picture_target_at(ClewPicture *self, double x, double y);

/* CLEW_NONE if no target has that subject. */
guint clew_picture_index_of(const GArray *targets, guint32 subject);

void clew_picture_follow_pointer(ClewPicture *self);
void clew_picture_add_keys(GtkWidgetClass *class);
