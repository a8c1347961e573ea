/* The rows of a sheet that are in view, as a flat array, given what is open, sorted, filtered and
 * grouped. A row is a node, or the heading of a group, named by the group's first node. */
#pragma once

#include "view/table.h"

#define CLEW_HEADING ((guint32)1 << 31)

typedef struct {
    ClewTable *table;
    guint64 *open;        /* by node */
    guint64 *open_groups; /* by first node */
    GQuark sorted_by;     /* a column, or 0 */
    gboolean descends;
    GQuark grouped_by;       /* a column, or 0 */
    ClewIdSet *kept;         /* by a filter, or NULL for all */
    GHashTable *group_sizes; /* by first node, as of the latest listing */
} ClewOutline;

static inline gboolean clew_row_is_heading(guint32 row) {
    return (row & CLEW_HEADING) != 0;
}

static inline guint32 clew_row_node(guint32 row) {
    return row & ~CLEW_HEADING;
}

/* The root starts open, and so does an only child down to the p-chains. */
ClewOutline *clew_outline_new(const ClewTable *table);
void clew_outline_free(ClewOutline *outline);

GArray *clew_outline_list_rows(ClewOutline *outline);

gboolean clew_outline_can_open(const ClewOutline *outline, guint32 row);
gboolean clew_outline_is_open(const ClewOutline *outline, guint32 row);
void clew_outline_set_open(ClewOutline *outline, guint32 row, gboolean open);

/* Opens all that hides a node. Returns whether there was any. */
gboolean clew_outline_reveal(ClewOutline *outline, guint32 node);

guint clew_outline_depth(const ClewOutline *outline, guint32 row);

/* "proc[3]", or for a heading "lag = 1 (4 proc)". */
char *clew_outline_label(const ClewOutline *outline, guint32 row);

/* The nodes that pass a test such as "lag > 0", with all above and below them. */
ClewIdSet *clew_table_filter(const ClewTable *table, const char *test, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOutline, clew_outline_free)
