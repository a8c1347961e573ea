/* Makes the trees that a trace holds into trees like a match's. */
#pragma once

#include "tree/tree.h"

ClewTree *clew_tree_new_ready_made(const ClewHistory *history, const ClewStoredTree *stored);
