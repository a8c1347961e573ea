/* All the views of an open trace, under the verdict of the match that they show. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_WORKBENCH (clew_workbench_get_type())

G_DECLARE_FINAL_TYPE(ClewWorkbench, clew_workbench, CLEW, WORKBENCH, ClewPane)

AdwViewStack *clew_workbench_get_views(ClewWorkbench *self);
GAction *clew_workbench_new_search_action(ClewWorkbench *self);
void clew_workbench_start_formula(ClewWorkbench *self);
void clew_workbench_focus_prompt(ClewWorkbench *self);
void clew_workbench_focus_page(ClewWorkbench *self, const char *name);
void clew_workbench_dock_canvas(ClewWorkbench *self);
