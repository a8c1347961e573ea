/* The rows of a sheet that are in view, as a flat array, given what is open, sorted, filtered and
 * grouped. A row is a node, or the heading of a group, named by the group's first node. */
#pragma once

#include "view/table.h"

#define CLEW_HEADING ((guint32)1 << 31)

typedef struct {
    ClewTable *table;
    guint64 *open;        /* by node */
    guint64 *open_groups; /* by first node */
    ClewQuark sorted_by;  /* a column, or 0 */
    gboolean descends;
    ClewQuark grouped_by; /* a column, or 0 */
    GRefString *filter;   /* a test such as "lag > 0", or NULL */
    guint32 revealed;     /* a node whose groups the next listing opens, or 0 */

    /* What a listing works out from the choices above. */
    GArray *rows;
    GHashTable *group_sizes; /* by first node */
    GHashTable *orders;      /* by node: its children in order, if they are many */
    ClewIdSet *kept;         /* by the filter, or NULL for all */
    GError *filter_error;
} ClewOutline;

static inline gboolean clew_row_is_heading(guint32 row) {
    return (row & CLEW_HEADING) != 0;
}

static inline guint32 clew_row_node(guint32 row) {
    return row & ~CLEW_HEADING;
}

/* The root starts open, and so does an only child down to the p-chains. */
ClewOutline *clew_outline_new(const ClewTable *table);
ClewOutline *clew_outline_ref(const ClewOutline *outline);
void clew_outline_unref(ClewOutline *outline);

/* Listing may sort millions of nodes, so it is done to a copy of the choices, on any thread. It
 * takes what still holds from `earlier`, a listed outline or NULL. */
ClewOutline *clew_outline_copy(const ClewOutline *outline);
void clew_outline_list(ClewOutline *copy, const ClewOutline *earlier);

gboolean clew_outline_can_open(const ClewOutline *outline, guint32 row);
gboolean clew_outline_is_open(const ClewOutline *outline, guint32 row);
void clew_outline_set_open(ClewOutline *outline, guint32 row, gboolean open);

/* Opens all that hides a node. */
void clew_outline_reveal(ClewOutline *outline, guint32 node);

guint clew_outline_depth(const ClewOutline *outline, guint32 row);

/* "proc[3]", or for a heading "lag = 1 (4 proc)". */
char *clew_outline_label(const ClewOutline *outline, guint32 row);

/* The text of a cell. Column 0 is that of the labels. */
char *clew_outline_cell(const ClewOutline *outline, guint32 row, ClewQuark column);
ClewValue clew_outline_value(const ClewOutline *outline, guint32 row, ClewQuark column);

/* Some rows under a header, as tab-separated text with every value in full. */
char *clew_outline_text(const ClewOutline *outline, const GArray *rows, const GArray *columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOutline, clew_outline_unref)
