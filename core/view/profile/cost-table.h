/* The rows of a profile as a window shows them. A table is immutable. */
#pragma once

#include "view/profile/costs.h"

typedef struct {
    ClewCosts *costs;
    ClewGrouping grouping;
    GPtrArray *rows;  /* ClewProfileRow */
    guint n_shown;    /* the first so many; nobody scrolls further */
    double all_time;  /* of all calls */
    GArray *laggards; /* ClewDelay by row, or NULL if they are found on demand */
    gboolean is_part; /* of a row of another table */
} ClewCostTable;

/* Any of these may be NULL. */
typedef struct {
    char *text;
    char *detail; /* for a second line */
    char *tip;
} ClewCostText;

ClewCostTable *clew_cost_table_new(const ClewCosts *costs, const ClewGrouping *grouping);
ClewCostTable *clew_cost_table_ref(const ClewCostTable *table);
void clew_cost_table_unref(ClewCostTable *table);

static inline const ClewProfileRow *clew_cost_table_row(const ClewCostTable *table, guint row) {
    return table->rows->pdata[row];
}

/* How much went into MPI, and what the trace or the table lacks. */
char *clew_cost_table_describe(const ClewCostTable *table);

/* As `clew profile` prints it. */
char *clew_cost_table_write(const ClewCostTable *table, gboolean as_json);

/* A row opens into its ranks, or if it is of one rank into its call sites. */
gboolean clew_cost_table_can_open(const ClewCostTable *table);
ClewCostTable *clew_cost_table_open(const ClewCostTable *table, guint row);

/* A column goes by the order that sorts it. */
gboolean clew_cost_table_has_column(const ClewCostTable *table, ClewProfileOrder column);
ClewCostText clew_cost_table_text(const ClewCostTable *table, guint row, ClewProfileOrder column);
void clew_cost_text_clear(ClewCostText *text);

/* The row that holds a call, or in a trace without calls an event; else CLEW_NONE. */
guint clew_cost_table_find(const ClewCostTable *table, guint32 call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCostTable, clew_cost_table_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewCostText, clew_cost_text_clear)
