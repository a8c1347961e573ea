/* A script while it is made: script.c lays it out, script-phases.c writes a p-chain for each phase,
 * and script-loops.c the pt-chains and the match that put them together. */
#pragma once

#include "infer/script.h"

struct ClewScript {
    const ClewModel *model;
    GHashTable *taken; /* names */
    const char *names[CLEW_MOST_LETTERS];
    /* By phase: the one that is written at the start of its p-chain, or CLEW_NONE. */
    guint32 prefix_of[CLEW_MOST_LETTERS];
    guint64 prefixes;       /* those phases, which have no p-chain of their own */
    GHashTable *loop_names; /* by ClewForm */
    const char *tail;       /* the name of what an unfinished run ends in, or NULL */
    GString *pchains;
    guint needs; /* the functions that `pchains` calls */
    GArray *nodes;
};

/* A free name like `wish`. */
const char *clew_script_take_name(ClewScript *script, const char *wish);

/* FALSE for a phase that is a prefix of another. */
gboolean clew_script_is_written(const ClewScript *script, const ClewForm *form);

/* The part that is all that a loop or option holds, if that is a phase; else NULL. */
const ClewForm *clew_script_only_phase(const ClewScript *script, const ClewForm *form);

/* Names the phases of a form and adds them to `pchains`. FALSE if one has too many exceptions. */
gboolean clew_script_write_phases(ClewScript *script, const ClewWalk *walk, const ClewForm *form);
