/* The part of a node's menu that changes its pattern, and the actions behind it. */
#pragma once

#include "document/document.h"
#include "widgets/menus.h"

/* For the document's selection. */
void clew_refine_menu_fill(GMenu *menu, ClewDocument *document);

/* "win.make-pattern", of the range; and the two that the menu needs. */
void clew_refine_actions_add(GtkApplicationWindow *window, ClewDocument *document);
