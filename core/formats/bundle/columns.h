/* Turns a rank's operations and calls into the values of the history's columns. */
#pragma once

#include "formats/bundle/reader.h"

/* The fields, and then the details. */
enum { CLEW_N_ROW_COLUMNS = CLEW_N_FIELDS + CLEW_N_DETAILS, CLEW_ROWS_A_BLOCK = 256 };

typedef struct ClewAttributeIndex ClewAttributeIndex;

/* Numbers each ClewAttributes as it is added to `sets`. */
ClewAttributeIndex *clew_attribute_index_new(GArray *sets);
void clew_attribute_index_free(ClewAttributeIndex *index);

/* A rank, and where its rows begin. */
typedef struct {
    const ClewRankReader *reader;
    ClewAttributeIndex *attributes;
    ClewEvent first_event;
    ClewCall first_call;
} ClewRankRows;

typedef struct {
    guint32 count;
    guint32 filled; /* a bit for each column that is not all nil */
    guint8 flags[CLEW_ROWS_A_BLOCK];
    /* The padding keeps the columns from sharing their sets of the processor's cache. */
    gint64 codes[CLEW_N_ROW_COLUMNS][CLEW_ROWS_A_BLOCK + 8];
} ClewRowBlock;

/* Takes as many of the operations as a block holds. */
void clew_describe_rows(const ClewRankRows *rank, const guint32 *operations, guint32 count,
                        ClewRowBlock *block);
void clew_block_append(const ClewRowBlock *block, guint index, ClewColumn *column, guint32 first);

void clew_add_call_columns(const ClewRankRows *rank);
