/* Reads a script one statement at a time, since each may define names that the next one uses. */
#pragma once

#include "lang/ast.h"

typedef struct ClewParser ClewParser;

ClewParser *clew_parser_new(const ClewSource *source);
void clew_parser_free(ClewParser *parser);

/* Whether another statement follows. */
gboolean clew_parser_has_more(ClewParser *parser);

/* Where the next statement starts. */
guint32 clew_parser_offset(const ClewParser *parser);

/* Names of patterns are looked up in `definitions`; names in formulas are left unbound. After an
 * error, the parser stands at what is likely the next statement. */
ClewStatement *clew_parser_next(ClewParser *parser, GHashTable *definitions, GError **error);

/* Reads a source that holds one formula and nothing else, as a print statement. */
ClewStatement *clew_parse_lone_formula(const ClewSource *source, GHashTable *definitions,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewParser, clew_parser_free)
