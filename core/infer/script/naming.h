/* Names for the parts of a script. */
#pragma once

#include "infer/rules/patterns.h"

/* A name like `wish` that the language, the trace and the names in `taken` leave free. It is added
 * to `taken`, a set of interned strings. */
const char *clew_make_name(GHashTable *taken, const ClewHistory *history, const char *wish);

/* Without its parameters and namespaces, and without its class if that makes it long. */
char *clew_routine_name(ClewQuark routine);

/* For phases that make one p-chain: its marker's name, else `routine` if that is not 0, else that
 * of a routine which only it calls, else "halo_41" or the like, from what it does and its line. */
char *clew_suggest_name(const ClewModel *model, const GArray *letters, ClewQuark routine);

/* What the rules for their Writes make of some phases: "halo", "ring", "exchange" and so on. */
const char *clew_name_pattern(const ClewModel *model, const GArray *letters);
