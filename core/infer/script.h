/* A model as statements. */
#pragma once

#include "infer/walk.h"
#include "tree/tree.h"

typedef struct ClewScript ClewScript;

/* `walk` is over the model's own run. NULL if that has too many exceptions to write them in. */
ClewScript *clew_script_new(const ClewWalk *walk);
void clew_script_free(ClewScript *script);

/* Takes the tree that it matched as. Returns whether all its parts had their turn, and drops a tail
 * that was not needed. */
gboolean clew_script_confirm(ClewScript *script, const ClewTree *tree);

/* `unordered` is a set of clew_order_key() for the nodes that do not each precede the next. With
 * NULL, the script asserts no order at all. */
char *clew_script_write(const ClewScript *script, const ClewFlatMap *unordered);

/* For all the children of the nodes named `parent`, or with `child` not 0 those so named. */
static inline guint64 clew_order_key(ClewQuark parent, ClewQuark child) {
    return clew_hash_pair(parent, child);
}

/* The quarks of its p-chains and pt-chains, outer ones first. The script owns the array. */
const GArray *clew_script_nodes(const ClewScript *script);

/* The name of the p-chain for the end of an unfinished run, or 0. */
ClewQuark clew_script_tail(const ClewScript *script);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewScript, clew_script_free)
