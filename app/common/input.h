/* The traces and scripts that commands are given. */
#pragma once

#include "common/command.h"
#include "history/history.h"
#include "lang/source.h"

#define CLEW_STATEMENTS_OPTION(statements)                                                         \
    {                                                                                              \
        "execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, statements,                                \
            "Run these in place of a script", "STATEMENTS"                                         \
    }

/* For a command that takes one trace and --json. Both return NULL after printing the fault. */
const char *clew_parse_only_operand(const ClewCommand *command, int argc, char **argv,
                                    gboolean *as_json);
ClewHistory *clew_open_only_operand(const ClewCommand *command, int argc, char **argv,
                                    gboolean *as_json);

/* The statements of -e if there are any, and otherwise the file. */
ClewSource *clew_load_script(const char *path, char **statements, GError **error);
