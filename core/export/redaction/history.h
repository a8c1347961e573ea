/* A history as it may be shown to others. */
#pragma once

#include "export/redaction/redactor.h"

/* It borrows all that is unchanged from the original, and cannot be referenced. */
typedef struct {
    ClewHistory history;
    gboolean differs;
    GPtrArray *own_columns; /* ClewColumn */
} ClewRedactedHistory;

ClewRedactedHistory clew_redact_history(ClewRedactor *redactor, const ClewHistory *original);
void clew_redacted_history_clear(ClewRedactedHistory *redacted);

/* A value of one of the history's fields. */
ClewValue clew_redact_field(ClewRedactor *redactor, guint field, ClewValue value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRedactedHistory, clew_redacted_history_clear)
