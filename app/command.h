/* The subcommands of `clew`, and what they share. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

#include <json.h>

enum { CLEW_EXIT_FINE = 0, CLEW_EXIT_FAILED = 1, CLEW_EXIT_BAD_INPUT = 2 };

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *example;
    int (*run)(int argc, char **argv);
    gboolean runs_a_command; /* the options after its first operand are that command's */
} ClewCommand;

extern const ClewCommand clew_record_command;
extern const ClewCommand clew_gather_command;
extern const ClewCommand clew_info_command;
extern const ClewCommand clew_query_command;
extern const ClewCommand clew_open_command;
extern const ClewCommand clew_check_command;
extern const ClewCommand clew_replay_command;
extern const ClewCommand clew_infer_command;
extern const ClewCommand clew_diff_command;
extern const ClewCommand clew_config_command;
extern const ClewCommand clew_export_command;
extern const ClewCommand clew_topology_command;

/* Leaves the operands in argv[1..]. On a fault it has printed the message. */
gboolean clew_parse_options(const ClewCommand *command, const GOptionEntry *entries, int *argc,
                            char ***argv);

/* These print to standard error and return CLEW_EXIT_BAD_INPUT. */
int clew_refuse_usage(const ClewCommand *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
int clew_print_error(const GError *error);

/* On one line, or indented. */
void clew_print_json(json_object *object, gboolean pretty);
