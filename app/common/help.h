/* What --help prints. GLib's own help neither wraps its lines nor suits an ASCII terminal.
 * data/man/page.awk and data/completion.bash read this layout. */
#pragma once

#include "common/command.h"

#include <stdio.h>

void clew_print_help(const ClewCommand *command, const GOptionEntry *options);
void clew_print_subcommands(FILE *out, const ClewCommand *group);

/* The last word of a subcommand's name. */
const char *clew_command_word(const ClewCommand *command);
