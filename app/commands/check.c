/* clew check */
#include "commands/commands.h"
#include "common/reviewing.h"

static int run(int argc, char **argv) {
    g_auto(ClewReviewOptions) options = {0};
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        CLEW_REVIEW_OPTIONS(options, "text|gcc|sarif|json"),
        CLEW_JSON_OPTION(&as_json, "one JSON object"),
        {0},
    };
    if (!clew_parse_options(&clew_check_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_check_command, "name one trace");
    if (as_json && options.format_name && !g_str_equal(options.format_name, "json"))
        return clew_refuse_usage(&clew_check_command, "choose between --json and --format");
    if (as_json && !options.format_name)
        options.format_name = g_strdup("json");
    return clew_review_options_check(&options, &clew_check_command)
               ? clew_review_trace(argv[1], &options, stdout)
               : CLEW_EXIT_BAD_INPUT;
}

const ClewCommand clew_check_command = {
    "clew check",
    "TRACE",
    "Look for deadlocks, crashes, mismatches, races and waiting.",
    "It needs no model of the program. Each finding is an error, a warning or a note. The exit "
    "status is 1 if there is an error.\n"
    "The manual's pages are check.md and ci.md.",
    "clew check run.clew\n"
    "clew check run.clew --format sarif --suppress known.supp",
    run,
};
