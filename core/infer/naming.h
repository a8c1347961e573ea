/* Names for the parts of a script. */
#pragma once

#include "infer/model.h"

/* A name like `wish` that the language, the trace and the names in `taken` leave free. It is added
 * to `taken`, a set of interned strings. */
const char *clew_make_name(GHashTable *taken, const ClewHistory *history, const char *wish);

/* "halo_41" or the like, from what it does and its line, or else its routine's or marker's name. */
char *clew_suggest_phase_name(const ClewModel *model, const ClewPhase *phase);

/* "master", "worker" and so on. */
const char *clew_habit_name(const ClewPhase *phase, guint habit);

/* Whether one rank serves the others in a free phase. */
gboolean clew_phase_has_master(const ClewPhase *phase);

/* What the rules for its Writes make of a phase: "halo", "ring", "exchange" and so on. */
const char *clew_phase_pattern(const ClewPhase *phase);
