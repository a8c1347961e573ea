/* Keeps text from steering a terminal, whatever prints it and wherever it comes from. A pipe or a
 * file is treated alike, since it may be shown on one later. */
#pragma once

#include <stdio.h>

/* A stream to `descriptor` that writes control characters but for newline and tab as \u001b does.
 * That is JSON's spelling, so JSON keeps its values. Bytes that are no UTF-8 become U+FFFD. */
FILE *clew_terminal_open(int descriptor);

/* Makes stdout and stderr such streams. */
void clew_terminal_guard(void);

/* The only way past the guard, for Clew's own colours and cursor movements. */
void clew_terminal_control(FILE *out, const char *sequence);

/* The first `length` bytes of the text are in the colour, if `colour` is not NULL. */
void clew_terminal_print_coloured(FILE *out, const char *colour, const char *text, size_t length);
