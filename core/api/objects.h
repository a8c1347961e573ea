/* What lies behind the public handles; private to this folder. */
#pragma once

#include "api/libclew.h"
#include "session/session.h"
#include "sheet/eval.h"

struct LibclewSession {
    ClewSession *session;
    unsigned flags;
    GCancellable *cancellable;
};

struct LibclewTree {
    ClewState *state; /* holds the tree and its formulas as they were */
    const ClewTree *tree;
    ClewEval *eval;
    GHashTable *formulas; /* from text to ClewStatement, so that a walk parses each once */
    ClewValue value;      /* the latest */
};

/* Hands the outcome to the caller's `error`, which may be NULL. Returns whether all went well. */
bool clew_hand_over(const GError *failure, char **error);

/* A LibclewValue is never defined: a pointer to one is a pointer to a ClewValue. */
static inline const LibclewValue *clew_value_publish(const ClewValue *value) {
    return (const LibclewValue *)value;
}
