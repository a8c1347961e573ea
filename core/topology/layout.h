/* Places the ranks in the plane so that drawn distances match a topology. */
#pragma once

#include "topology/topology.h"

typedef struct {
    double x;
    double y;
} ClewPlace;

/* The annealing at one moment, in the topology's units. Immutable. */
typedef struct {
    ClewTopology *topology;
    ClewPlace *start; /* random */
    ClewPlace *places;
    GArray *stresses; /* doubles: how it went, from the start to now */
    double stress;
    gboolean is_final;
} ClewLayout;

enum { CLEW_LAYOUT_MOMENTS = 112 };

/* Called on the working thread, at most CLEW_LAYOUT_MOMENTS times. */
typedef void (*ClewLayoutFunc)(const ClewLayout *so_far, gpointer data);

/* A seed repeats its result. `watch` may be NULL. */
ClewLayout *clew_layout_run(const ClewTopology *topology, guint32 seed, ClewLayoutFunc watch,
                            gpointer data, const ClewProgress *progress, GError **error);
ClewLayout *clew_layout_ref(const ClewLayout *layout);
void clew_layout_unref(ClewLayout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewLayout, clew_layout_unref)
