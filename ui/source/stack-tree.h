/* The tree of merged stacks. Emits "chosen" (ClewStackRow) when the user selects a row. */
#pragma once

#include "stacks/outline.h"
#include "view/search.h"

#include <adwaita.h>

#define CLEW_TYPE_STACK_TREE (clew_stack_tree_get_type())
G_DECLARE_FINAL_TYPE(ClewStackTree, clew_stack_tree, CLEW, STACK_TREE, AdwBin)

/* The outline has to last until another is shown, or NULL. */
void clew_stack_tree_show(ClewStackTree *self, const ClewStackOutline *outline);

/* Opens the way to a row, scrolls to it and selects it. NULL selects none. */
void clew_stack_tree_select(ClewStackTree *self, const ClewStackRow *row);
const ClewStackRow *clew_stack_tree_get_selected(ClewStackTree *self);

/* `search` may be NULL. */
void clew_stack_tree_mark(ClewStackTree *self, const ClewSearch *search);
