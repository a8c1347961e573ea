/* The one way of writing a command as text. A shell takes it back as the same words. A command may
 * come from a stranger's bundle, so nothing in a word can hide or disguise it. */
#pragma once

#include <glib.h>

char *clew_quote_word(const char *word);
char *clew_quote_command(char *const *command);
