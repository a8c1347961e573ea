/* Remembers what a guard or count came to, if it depends on nothing but the rank, the peer and the
 * tag. A rule such as `peer == neighbour(-1, 0)` is then worked out once for each rank. */
#pragma once

#include "lang/ast.h"

typedef struct ClewRecall ClewRecall;

/* NULL if the formula reads anything else. */
ClewRecall *clew_recall_new(const ClewHistory *history, const ClewExpr *expr);
void clew_recall_free(ClewRecall *recall);

/* The place of the result, which holds CLEW_NONE if that is not known. `event` is CLEW_NONE for a
 * count. Returns NULL once it has turned out that the values hardly recur. */
guint32 *clew_recall_find(ClewRecall *recall, guint32 pid, ClewEvent event);
