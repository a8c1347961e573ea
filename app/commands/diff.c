/* clew diff */
#include "infer/diff.h"
#include "commands/commands.h"
#include "common/progress-line.h"
#include "formats/formats.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    ClewDiffOptions options = {0};
    const GOptionEntry entries[] = {
        {"timing", 0, 0, G_OPTION_ARG_NONE, &options.timing,
         "Count it if a rank takes over twice as long for a phase", NULL},
        {"loop-counts", 0, 0, G_OPTION_ARG_NONE, &options.loop_counts,
         "Count it if all ranks go round a loop more or less often", NULL},
        {"wildcard-order", 0, 0, G_OPTION_ARG_NONE, &options.wildcard_order,
         "Count it if wildcard receives match in another order", NULL},
        CLEW_JSON_OPTION(&as_json, "one JSON object"),
        {0},
    };
    if (!clew_parse_options(&clew_diff_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 3)
        return clew_refuse_usage(&clew_diff_command, "name two traces, the good one first");
    clew_print_errors_as_json(as_json);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) good = clew_history_open(argv[1], &clew_progress_line, &error);
    g_autoptr(ClewHistory) bad =
        good ? clew_history_open(argv[2], &clew_progress_line, &error) : NULL;
    g_autoptr(ClewDiff) diff =
        bad ? clew_diff(good, bad, options, &clew_progress_line, &error) : NULL;
    if (!diff)
        return clew_print_error(error);
    if (as_json)
        clew_print_json_result(clew_diff_json(diff, bad));
    else
        clew_print_text_result(clew_diff_text(diff));
    return diff->departures->len > 0 ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE;
}

const ClewCommand clew_diff_command = {
    "clew diff",
    "GOOD BAD",
    "Find where a bad run first departs from the model of a good one.",
    "GOOD and BAD are traces of the same program. The exit status is 1 if BAD departs.\n"
    "The manual's page is infer.md.",
    "clew diff good.clew bad.clew",
    run,
};
