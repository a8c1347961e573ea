/* clew stacks */
#include "commands/commands.h"
#include "common/progress-line.h"
#include "stacks/json.h"
#include "stacks/sources.h"
#include "stacks/text.h"
#include "stacks/tree.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    gboolean shows_all = FALSE;
    g_autofree char *launcher = NULL;
    const GOptionEntry entries[] = {
        {"pid", 'p', 0, G_OPTION_ARG_STRING, &launcher,
         "Attach to the ranks that this process has started on this host, and leave them running",
         "PID"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &shows_all,
         "Show the frames and threads of MPI and other runtimes, and cut nothing short", NULL},
        CLEW_JSON_OPTION(&as_json, "one JSON object, which this command can merge with others"),
        {0},
    };
    if (!clew_parse_options(&clew_stacks_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if ((launcher != NULL) == (argc > 1))
        return clew_refuse_usage(&clew_stacks_command,
                                 "name either a trace, or files from --json, or a --pid");
    if (launcher && clew_program_exchange)
        return clew_refuse_usage(&clew_stacks_command, "--pid is for `clew stacks`, on each host");
    guint64 pid = 0;
    if (launcher && !g_ascii_string_to_unsigned(launcher, 10, 1, G_MAXINT, &pid, NULL))
        return clew_refuse_usage(&clew_stacks_command, "--pid takes one process id, not '%s'",
                                 launcher);
    clew_print_errors_as_json(as_json);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewStackSample) sample =
        launcher ? clew_stack_sample_attach((int)pid, &clew_progress_line, &error)
                 : clew_stack_sample_open((const char *const *)argv + 1, clew_program_exchange,
                                          &clew_progress_line, &error);
    if (!sample)
        return error ? clew_print_error(error) : CLEW_EXIT_FINE;
    g_autoptr(ClewMergedStacks) merged = clew_stacks_merge(sample, shows_all);
    if (as_json)
        clew_print_json_result(clew_merged_stacks_json(merged));
    else
        clew_print_text_result(clew_merged_stacks_text(merged, shows_all));
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_stacks_command = {
    "clew stacks",
    "[TRACE | FILE...]",
    "Show where every rank is, as one tree of stacks.",
    "Ranks with the same stack are a class, and the smallest comes first. A trace gives the stacks "
    "that its run ended with; if that still runs, its ranks are asked. Scripts have the same in "
    "the "
    "tree " CLEW_STACKS_TREE ".\n"
    "With --pid the job need not have been recorded. For one on several hosts, run this on each "
    "with --json, and then name the files to merge them.\n"
    "The manual's page is stacks.md.",
    "clew stacks run.clew\n"
    "clew stacks --pid 4711",
    run,
};
