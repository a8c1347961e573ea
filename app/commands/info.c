/* clew info */
#include "commands/commands.h"
#include "common/input.h"
#include "common/progress-line.h"
#include "session/overview.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    const char *path = clew_parse_only_operand(&clew_info_command, argc, argv, &as_json);
    if (!path)
        return CLEW_EXIT_BAD_INPUT;
    ClewEventTotals totals;
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history =
        clew_count_events_of_trace(path, &totals, &clew_progress_line, &error);
    if (!history)
        return clew_print_error(error);
    if (as_json)
        clew_print_json_result(clew_overview_json(history, totals));
    else
        clew_print_text_result(clew_overview_text_with(history, totals));
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_info_command = {
    "clew info",
    "TRACE",
    "Say what a trace holds, and what was left unfinished.",
    "TRACE is a bundle, a packed trace, an OTF2 archive, an event table or a frame profile. It "
    "counts ranks and events, and lists how the ranks ended, the calls that never returned and "
    "what the trace lacks.\n"
    "The manual's page is query.md.",
    "clew info run.clew",
    run,
};
