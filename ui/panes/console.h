/* The prompt, with what statements have said and the script that they make up. It folds down to
 * the prompt, and answers to the pages "output" and "script". */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_CONSOLE (clew_console_get_type())

G_DECLARE_FINAL_TYPE(ClewConsole, clew_console, CLEW, CONSOLE, ClewPane)

void clew_console_focus_prompt(ClewConsole *self);

/* Its height, and whether the user likes it open, for the next window. */
void clew_console_remember(ClewConsole *self, GKeyFile *state);
void clew_console_recall(ClewConsole *self, GKeyFile *state);
