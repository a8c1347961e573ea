/* A model as statements. */
#pragma once

#include "infer/compare/walk.h"

typedef struct {
    const ClewModel *model;
    const GArray *odd_shares; /* that it has to let through, or NULL */
    /* Whatever begins a loop or option says where it is made, so that it takes nothing else. */
    gboolean is_guarded;
    /* A set of clew_order_key() for the nodes that do not each precede the next. With NULL, the
     * script asserts no order at all. */
    const ClewFlatMap *unordered;
} ClewScriptOptions;

typedef struct {
    char *text;
    GArray *nodes;        /* the quarks of its p-chains and pt-chains */
    ClewFlatMap families; /* a set of clew_hash_pair() of each p-chain and its families */
    ClewQuark main_loop;  /* the name of its iterations, or 0 */
    ClewQuark tail;       /* the p-chain for the end of an unfinished run, or 0 */
} ClewScript;

ClewScript *clew_script_new(const ClewScriptOptions *options);
void clew_script_free(ClewScript *script);

/* For all the children of the nodes named `parent`, or with `child` not 0 those so named. */
static inline guint64 clew_order_key(ClewQuark parent, ClewQuark child) {
    return clew_hash_pair(parent, child);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewScript, clew_script_free)
