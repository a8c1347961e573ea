/* The prompt, with what statements have said and the script that they make up. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_CONSOLE (clew_console_get_type())

G_DECLARE_FINAL_TYPE(ClewConsole, clew_console, CLEW, CONSOLE, ClewPane)

void clew_console_focus_prompt(ClewConsole *self);
