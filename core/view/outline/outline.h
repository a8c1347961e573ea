/* The rows and columns of a sheet that are in view, given what is open, sorted, filtered and
 * grouped. A row is a node, or the heading of a group. */
#pragma once

#include "view/outline/finds.h"
#include "view/outline/pivot.h"
#include "view/outline/places.h"

#define CLEW_HEADING ((guint32)1 << 31)

/* A column in view, with the rows whose cells need the most room. */
typedef struct {
    ClewQuark name; /* 0 for that of the labels */
    GArray *widest;
} ClewOutlineColumn;

typedef struct {
    ClewTable *table;
    guint64 *open;                        /* by node */
    guint64 *open_groups[CLEW_MOST_KEYS]; /* for each depth, by first member */
    ClewQuark sorted_by;                  /* a column, or 0 */
    gboolean descends;
    ClewGrouping grouping;
    GRefString *filter; /* a test such as "lag > 0", or NULL */
    GArray *shown;      /* the columns that the user has asked for */
    GArray *hidden;     /* and has put away; the others show if they have something to say */
    ClewSearch *search; /* or NULL */
    guint32 selected;   /* a node that is listed whatever the filter and the groups hold */
    gboolean reveals;   /* the next listing opens all that hides it */

    /* What a listing works out from the choices above. */
    GArray *rows;
    GArray *columns; /* ClewOutlineColumn */
    GArray *rules;   /* ClewTotalRule, by column of the table */
    ClewPlaces *places;
    ClewIdSet *kept; /* by the filter, or NULL for all */
    GError *filter_error;
    ClewPivot *pivot;       /* or NULL */
    ClewIdSet *finds;       /* or NULL */
    GArray *finds_by_group; /* or NULL */
    GHashTable *orders;     /* by row: those below it in order, if they are many */
} ClewOutline;

static inline gboolean clew_row_is_heading(guint32 row) {
    return (row & CLEW_HEADING) != 0;
}

/* The root starts open, and so does an only child down to the p-chains. */
ClewOutline *clew_outline_new(const ClewTable *table);
ClewOutline *clew_outline_ref(const ClewOutline *outline);
void clew_outline_unref(ClewOutline *outline);

/* Takes over the grouping's nodes, and closes all groups. */
void clew_outline_group(ClewOutline *outline, ClewGrouping grouping);
void clew_outline_show_column(ClewOutline *outline, ClewQuark name, gboolean shows);

/* Opens or closes a row of `listed`. */
void clew_outline_set_open(ClewOutline *outline, const ClewOutline *listed, guint32 row,
                           gboolean open);

/* Listing may sort millions of nodes, so it is done to a copy of the choices, on any thread. It
 * takes what still holds from `earlier`, a listed outline or NULL. */
ClewOutline *clew_outline_copy(const ClewOutline *outline);
void clew_outline_list(ClewOutline *copy, const ClewOutline *earlier);

/* The rest ask a listed outline about its rows. */

/* The group of a heading, or for the root of a grouped sheet that of all; else NULL. */
const ClewGroup *clew_outline_group_at(const ClewOutline *outline, guint32 row);
gboolean clew_outline_can_open(const ClewOutline *outline, guint32 row);
gboolean clew_outline_is_open(const ClewOutline *outline, guint32 row);
guint clew_outline_depth(const ClewOutline *outline, guint32 row);

/* The row that it is listed under, or CLEW_NONE. */
guint32 clew_outline_parent(const ClewOutline *outline, guint32 row);

/* The node's row, or else the closed one that hides it. */
guint32 clew_outline_row_for(const ClewOutline *outline, guint32 node);

/* Whether the filter or the groups leave the node out, so that only being selected lists it. */
gboolean clew_outline_leaves_out(const ClewOutline *outline, guint32 row);

/* The finds of the search that are the row's node, or that the row hides while it is closed. */
guint32 clew_outline_count_finds(const ClewOutline *outline, guint32 row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOutline, clew_outline_unref)
