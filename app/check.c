/* clew check */
#include "check/check.h"
#include "command.h"
#include "diagnosis.h"
#include "formats/formats.h"
#include "progress-line.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_check_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_check_command, "name one trace");
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_history_open(argv[1], &clew_progress_line, &error);
    g_autoptr(GPtrArray) findings =
        history ? clew_check(history, &clew_progress_line, &error) : NULL;
    clew_progress_line_clear();
    if (!findings)
        return clew_print_error(error);
    if (as_json) {
        json_object *report = clew_findings_json(findings);
        clew_print_json(report, TRUE);
        json_object_put(report);
    } else {
        clew_print_findings(stdout, findings);
        clew_print_tally(stdout, findings);
    }
    return clew_findings_count(findings, CLEW_SEVERITY_ERROR) ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE;
}

const ClewCommand clew_check_command = {
    "check",
    "TRACE",
    "Look for deadlocks, crashes, mismatches, races and waiting.",
    "clew check run.clew",
    run,
};
