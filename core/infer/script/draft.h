/* A script while it is written: p-chains.c makes a p-chain of each phase, and script.c the
 * pt-chains and the match that put them together. */
#pragma once

#include "infer/script/script.h"

typedef struct {
    ClewScript *script;
    const ClewScriptOptions *options;
    const ClewModel *model;
    GHashTable *taken;   /* names */
    GHashTable *defined; /* names, by the wish and the text that they were made for */
    GHashTable *rivals;  /* by letter of the form, as a ClewChainWriter has them */
    GString *pchains;
    GString *ptchains;
    guint needs; /* the functions that `pchains` calls */
} ClewScriptDraft;

/* The name for a definition. A routine that does the same for several callers has just one, and
 * `is_new` says whether it has yet to be written. */
const char *clew_name_definition(ClewScriptDraft *draft, const char *wish, const char *text,
                                 gboolean *is_new);

/* Whether a form is not written, since it first comes where the run falls apart. */
gboolean clew_is_ragged(const ClewModel *model, const ClewForm *form);

/* How many parts from `first` on make one p-chain; 0 if that one is no phase. */
guint clew_count_pchain_parts(const ClewScriptDraft *draft, const ClewForm *form, guint first);

/* Defines it, and returns its name. `routine` is one that does just that, or 0. */
const char *clew_write_pchain(ClewScriptDraft *draft, const ClewForm *form, guint first,
                              guint count, ClewQuark routine);
