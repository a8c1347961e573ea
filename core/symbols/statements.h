/* What the text of a call says where the debugging information does not. */
#pragma once

#include "symbols/scopes.h"

typedef struct ClewStatements ClewStatements;

ClewStatements *clew_statements_new(void);
void clew_statements_free(ClewStatements *statements);

/* The statement at a scope's line, with Fortran in lower case. It is empty without the source. */
char *clew_statement_at(ClewStatements *statements, const ClewScope *scope, gboolean is_fortran);

gboolean clew_statement_names(const char *statement, const char *name);

/* The array of which Fortran gives a section as the buffer of an immediate MPI call, or NULL. */
char *clew_statement_section(const char *statement);
