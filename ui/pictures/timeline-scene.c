#include "pictures/timeline-scene.h"

#include "timeline/timeline.h"

static void prepare(gpointer timeline, gconstpointer earlier) {
    clew_timeline_prepare(timeline, earlier);
}

static void draw(gconstpointer timeline, ClewDrawing *drawing) {
    clew_timeline_draw(timeline, drawing);
}

static char *describe(gconstpointer timeline, guint32 subject) {
    return clew_timeline_describe(timeline, subject);
}

const ClewSceneKind clew_timeline_scene = {draw, describe, (GDestroyNotify)clew_timeline_clear,
                                           TRUE, TRUE,     prepare};
