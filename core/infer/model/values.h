/* How the tags, roots and sizes of a regular phase go from round to round. */
#pragma once

#include "infer/model/model.h"

typedef enum {
    CLEW_VALUE_LABEL, /* a message's tag, or a collective's root and reduction */
    CLEW_VALUE_SIZE,
    CLEW_VALUE_CAPACITY,
    CLEW_VALUE_START, /* of a request: where it was started among the calls around it */
    CLEW_N_VALUES,
} ClewValueField;

typedef enum {
    CLEW_VALUE_CONSTANT, /* as at the same place of the typical round */
    CLEW_VALUE_SHIFTING, /* that, plus an amount that all ranks share in a round */
    CLEW_VALUE_FREE,
} ClewValueRule;

/* May choose another typical round. */
void clew_fit_values(ClewModel *model, guint32 letter);

ClewValueRule clew_value_rule(const ClewModel *model, guint32 letter, guint32 symbol,
                              ClewValueField field);

/* Unsigned, so that differences wrap. */
guint64 clew_value_at(const ClewSpelling *spelling, guint32 position, ClewValueField field);
