/* The match tree as a compressed diagram. Only the way to the selected node is open. Of a long run
 * of siblings it has the first, the last and the odd ones out, and folds the rest. */
#pragma once

#include "plot/drawing.h"
#include "view/outline/finds.h"
#include "view/outline/places.h"

typedef enum {
    CLEW_BOX_NODE,
    CLEW_BOX_FOLD,   /* siblings; `node` is the first */
    CLEW_BOX_CHAINS, /* under the p-chain `node`, if its chains have several shapes */
    CLEW_BOX_SHAPE,  /* the chains of one shape; `node` stands for them */
} ClewBoxKind;

typedef struct {
    ClewBoxKind kind;
    guint32 node;
    guint32 parent; /* a box, or CLEW_NONE */
    char *label;
    char *value;     /* in the colouring attribute, or NULL */
    char *note;      /* its place in the code, beside the last box of a row; or NULL */
    guint32 n_finds; /* of a search, that it is or hides */
    GArray *classes; /* the shades of the nodes that it stands for, ascending */
    cairo_rectangle_t place;
} ClewBox;

/* What takes a pass over the tree, and so is kept from one diagram to the next. Either may be NULL.
 */
typedef struct {
    ClewPlaces *places;
    ClewIdSet *finds;
} ClewDiagramAids;

typedef struct {
    ClewTable *table;
    const ClewTableColumn *column; /* that colours the boxes, or NULL */
    ClewDiagramAids aids;          /* only while it is made */
    guint32 selected;
    GArray *boxes;
    double width;
    double height;
} ClewDiagram;

void clew_diagram_init(ClewDiagram *diagram, const ClewTable *table, guint32 selected,
                       ClewQuark colours, ClewDiagramAids aids);
void clew_diagram_clear(ClewDiagram *diagram);

static inline ClewBox *clew_diagram_box(const ClewDiagram *diagram, guint i) {
    return &g_array_index(diagram->boxes, ClewBox, i);
}

/* Sizes the boxes for their text, and lays them out. */
void clew_diagram_place(ClewDiagram *diagram);

/* A target's subject is the index of a box. */
void clew_diagram_draw(const ClewDiagram *diagram, ClewDrawing *drawing);
char *clew_diagram_describe(const ClewDiagram *diagram, guint32 box);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewDiagram, clew_diagram_clear)
