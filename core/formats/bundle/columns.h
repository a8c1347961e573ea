/* Turns a rank's operations and calls into the values of the history's columns. */
#pragma once

#include "formats/bundle/reader.h"

/* The fields, and then the details. */
enum { CLEW_N_ROW_COLUMNS = CLEW_N_FIELDS + CLEW_N_DETAILS };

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
    guint32 first_turns; /* among the history's dropped ones */
} ClewRankRows;

/* `column` is a field, or a detail after them. */
ClewColumn *clew_row_column(ClewHistory *history, guint column);

void clew_pack_row_columns(ClewHistory *history);

static inline guint8 clew_row_flags(const ClewOperationKind *kind) {
    return kind->is_idle ? (kind->flags & CLEW_FLAG_OPEN) | CLEW_COLLECTIVE
                         : kind->flags & (guint8)~CLEW_FLAG_IN_INSTANCE;
}

/* Appends a row for each of the operations to the CLEW_N_ROW_COLUMNS `columns`, from `first` on. */
void clew_add_row_columns(const ClewRankRows *rank, const guint32 *operations, guint32 count,
                          ClewColumn *const *columns, guint32 first);

void clew_add_call_columns(const ClewRankRows *rank);
