/* A match's tree as a spreadsheet: a column for each attribute. It is immutable. */
#pragma once

#include "session/state.h"
#include "sheet/dimensions.h"

/* Its values are computed, or stored in a ready-made tree, or a field of the events. */
typedef struct {
    ClewQuark name;
    GPtrArray *formulas; /* ClewFormula; empty unless it is computed */
    const ClewStoredAttribute *stored;
    guint field;
    ClewUnit unit;

    /* NULL for a field. */
    ClewIdSet *holders; /* the nodes that may have a value */
    ClewClasses *classes;
    ClewScale scale;
    GArray *rarities; /* some nodes of its rarest classes */
} ClewTableColumn;

typedef struct {
    ClewMatch *match;
    const ClewTree *tree;
    ClewSheet *sheet;
    GArray *columns; /* the computed ones, then the stored ones, then the fields */
} ClewTable;

/* Takes the classes of unchanged columns from `earlier`, which may be NULL. */
ClewTable *clew_table_new(const ClewMatch *match, const ClewSheet *sheet, const ClewTable *earlier);
ClewTable *clew_table_ref(const ClewTable *table);
void clew_table_unref(ClewTable *table);

static inline const ClewTableColumn *clew_table_column(const ClewTable *table, guint i) {
    return &g_array_index(table->columns, ClewTableColumn, i);
}

static inline gboolean clew_table_column_is_computed(const ClewTableColumn *column) {
    return column->formulas->len > 0;
}

/* These return NULL if there is none. */
const ClewTableColumn *clew_table_find(const ClewTable *table, ClewQuark name);
const ClewFormula *clew_table_formula(const ClewTableColumn *column, guint32 node);

/* A node's own value; one that it only inherits is nil here. */
ClewValue clew_table_get(const ClewTable *table, const ClewTableColumn *column, guint32 node);

/* The node itself or the ancestor whose computed or stored value it inherits, or CLEW_NONE. */
guint32 clew_table_holder(const ClewTable *table, const ClewTableColumn *column, guint32 node);

/* The shade of its class in a computed or stored column, or CLEW_NONE. */
guint32 clew_table_shade(const ClewTable *table, const ClewTableColumn *column, guint32 node);

/* The shades of the nodes below one, ascending. Of many it has a sample, with the rarities. */
GArray *clew_table_shades_below(const ClewTable *table, const ClewTableColumn *column,
                                guint32 node);

/* Whether the node is out of the order that a bracket asserts. */
gboolean clew_table_offends(const ClewTable *table, guint32 node);

/* A value as a cell shows it: short, with its unit, and empty for nil. */
char *clew_cell_text(ClewValue value, ClewUnit unit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTable, clew_table_unref)
