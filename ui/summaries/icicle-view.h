/* The icicle graph. A click picks a frame, and a second one zooms in on it.
 *
 * Signals: picked (const ClewIcicleFrame *). */
#pragma once

#include "view/profile/icicle.h"
#include "widgets/toolkit.h"

#define CLEW_TYPE_ICICLE_VIEW (clew_icicle_view_get_type())
G_DECLARE_FINAL_TYPE(ClewIcicleView, clew_icicle_view, CLEW, ICICLE_VIEW, AdwBin)

/* The scene of its picture. */
typedef struct {
    ClewIcicle *icicle;
    ClewIcicleLook look;
} ClewIcicleScene;

/* It stays zoomed in on the same frame, as far as the graph has that. */
void clew_icicle_view_show(ClewIcicleView *self, const ClewIcicle *icicle, ClewCostKind kind);

/* Selects the frame of a call. */
void clew_icicle_view_follow(ClewIcicleView *self, guint32 call);
void clew_icicle_view_zoom_out(ClewIcicleView *self);
