/* What exports say in place of host names and private folders. Each redact-*.c applies it to one
 * kind of data, so that writers know nothing of it. */
#pragma once

#include "base/containers/arena.h"
#include "history/history.h"

typedef struct ClewRedactor ClewRedactor;

/* It knows the hosts of `history`, which may be NULL. */
ClewRedactor *clew_redactor_new(const ClewHistory *history);
void clew_redactor_free(ClewRedactor *redactor);

/* node0, node1 and so on, in the order of first asking. 0 stays 0. */
ClewQuark clew_redact_host(ClewRedactor *redactor, ClewQuark host);

/* The text with just the file's name for each absolute path in it, and for a `path:line`. */
char *clew_redact_paths(const char *text);

/* The same, and with the known hosts replaced where they stand as words. */
char *clew_redact_text(const ClewRedactor *redactor, const char *text);

/* These two remember their answers. The first is for the names of calls, routines and the like,
 * which may be spelled as a host is, and so lose only paths. */
ClewQuark clew_redact_name(ClewRedactor *redactor, ClewQuark name);
ClewValue clew_redact_value(ClewRedactor *redactor, ClewValue value);

/* The same for a value that may be a list. */
ClewValue clew_redact_items(ClewRedactor *redactor, ClewValue value, ClewArena *arena);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRedactor, clew_redactor_free)
