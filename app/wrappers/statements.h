/* Finds where statements end in preprocessed C or C++ that a compiler accepts. In other text the
 * answer is merely some place within it. */
#pragma once

/* Past blanks and the lines that say where the source was. */
const char *clew_skip_blanks(const char *text);

/* Past the next token, or if that opens a bracket, past the one that closes it. */
const char *clew_skip_group(const char *text);

const char *clew_skip_statement(const char *text);
