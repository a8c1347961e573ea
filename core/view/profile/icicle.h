/* The time in MPI by stack, as an icicle graph: callers above what they call, and each as wide as
 * its cost. It is immutable. */
#pragma once

#include "plot/drawing.h"
#include "view/profile/costs.h"

/* A routine or MPI function, as it was called by one chain of lines. */
typedef struct {
    guint32 caller; /* CLEW_NONE for frame 0, which is all of them */
    ClewQuark name;
    ClewQuark place; /* that called it, or 0 */
    ClewStack from;  /* the stack up to that place, if the trace has one */
    gboolean is_call;
    guint depth;
    GArray *callees; /* by line, so that they stay put from one range to the next */
    ClewTotal total;
} ClewIcicleFrame;

typedef struct {
    ClewCosts *costs;
    GPtrArray *frames;
} ClewIcicle;

/* How one is looked at. */
typedef struct {
    ClewCostKind kind;
    guint32 zoomed;   /* the frame that has the whole width */
    guint32 selected; /* or CLEW_NONE */
} ClewIcicleLook;

ClewIcicle *clew_icicle_new(const ClewCosts *costs);
ClewIcicle *clew_icicle_ref(const ClewIcicle *icicle);
void clew_icicle_unref(ClewIcicle *icicle);

static inline const ClewIcicleFrame *clew_icicle_frame(const ClewIcicle *icicle, guint32 frame) {
    return icicle->frames->pdata[frame];
}

/* The frame of a call, or in a trace without calls of an event; else CLEW_NONE. */
guint32 clew_icicle_find(const ClewIcicle *icicle, guint32 call);

/* The frame that is the same as one of another graph, or else the nearest caller that is. */
guint32 clew_icicle_carry_over(const ClewIcicle *icicle, const ClewIcicle *other, guint32 frame);

/* A target's subject is a frame. */
void clew_icicle_draw(const ClewIcicle *icicle, ClewIcicleLook look, ClewDrawing *drawing);
int clew_icicle_least_height(const ClewIcicle *icicle, ClewIcicleLook look);
char *clew_icicle_describe(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewIcicle, clew_icicle_unref)
