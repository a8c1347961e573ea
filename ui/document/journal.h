/* What the console is to say of one run of statements. It is written on the worker's thread. */
#pragma once

#include "document/document.h"
#include "session/session.h"

typedef enum {
    CLEW_LOG_ALL,     /* the user wrote them: each statement, and what it said */
    CLEW_LOG_ANSWERS, /* a click did: one line, and what failed or was asked for */
    CLEW_LOG_ONE_LINE,
} ClewLogLevel;

typedef struct ClewJournal ClewJournal;

/* `heading` is the one line, or NULL for the last statement. */
ClewJournal *clew_journal_new(ClewLogLevel level, const char *heading);
void clew_journal_free(ClewJournal *journal);

/* Passes over the statements that led to this state, whose answers have been seen. */
void clew_journal_skip(ClewJournal *journal, const ClewState *state);
void clew_journal_add(ClewJournal *journal, const ClewReport *report);
void clew_journal_publish(const ClewJournal *journal, ClewDocument *document);
