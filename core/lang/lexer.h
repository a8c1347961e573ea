/* Cuts a script into tokens. A bad token is an error only once the parser gets to it. */
#pragma once

#include "base/value.h"
#include "lang/source.h"

typedef enum {
    CLEW_TOKEN_END,
    CLEW_TOKEN_WORD,
    CLEW_TOKEN_LITERAL,
    CLEW_TOKEN_SYMBOL,
    CLEW_TOKEN_BAD,
    CLEW_TOKEN_UNFINISHED, /* a comment that more text could close */
} ClewTokenKind;

typedef struct {
    ClewTokenKind kind;
    gboolean starts_line;
    guint32 start;
    guint32 end;
    const char *text; /* interned: the word, the symbol, or what is wrong */
    ClewValue value;  /* of a literal */
} ClewToken;

/* An array of ClewToken whose last one is CLEW_TOKEN_END. */
GArray *clew_tokenize(const ClewSource *source);
