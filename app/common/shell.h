/* Commands and their endings, as a shell would show them. */
#pragma once

#include <glib.h>

/* A process that a signal ended has this status plus the signal's number. */
enum { CLEW_SIGNAL_STATUS = 128 };

int clew_shell_status(int wait_status);

/* A command may come from a stranger's bundle, so nothing in a word can hide or disguise it. */
void clew_append_shell_word(GString *out, const char *word);
char *clew_shell_line(char **command);
