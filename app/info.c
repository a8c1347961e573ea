/* clew info */
#include "command.h"
#include "formats/formats.h"
#include "progress-line.h"
#include "session/overview.h"

#include <stdio.h>

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_info_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_info_command, "name one trace");
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_history_open(argv[1], &clew_progress_line, &error);
    clew_progress_line_clear();
    if (!history)
        return clew_print_error(error);
    if (as_json) {
        json_object *overview = clew_overview_json(history);
        clew_print_json(overview, TRUE);
        json_object_put(overview);
    } else {
        g_autofree char *overview = clew_overview_text(history);
        fputs(overview, stdout);
    }
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_info_command = {
    "info", "TRACE", "Say what a trace holds, and what was left unfinished.", "clew info run.clew",
    run,
};
