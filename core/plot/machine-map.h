/* Draws a layout: the map, and beside it the random start, the energy curve and the matrix.
 * A target's subject is a rank. */
#pragma once

#include "plot/drawing.h"
#include "topology/layout.h"
#include "topology/slow.h"
#include "tree/tree.h"

typedef struct {
    const ClewLayout *layout;
    const ClewSlowness *slowness;
    const ClewTree *tree; /* with as many processes as the map, or NULL */
    guint32 node;         /* whose messages are drawn as lines */
} ClewMachineMap;

void clew_machine_map_draw(const ClewMachineMap *map, ClewDrawing *drawing);
gboolean clew_machine_map_save(const ClewMachineMap *map, const char *path, GError **error);

/* For a tooltip. */
char *clew_machine_map_describe(const ClewMachineMap *map, guint32 rank);
