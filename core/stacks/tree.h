/* The stacks that a trace ends with as a ready-made tree: ranks, their threads, and their frames.
 */
#pragma once

#include "history/stored-tree.h"

#define CLEW_STACKS_TREE "stacks"

ClewStoredTree *clew_stacks_tree(const ClewHistory *history);
