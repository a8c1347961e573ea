/* clew diff */
#include "commands/commands.h"
#include "common/progress-line.h"
#include "diff/comparison.h"
#include "formats/formats.h"

static int compare(const char *const *paths, guint n_goods, ClewComparisonOptions options,
                   gboolean as_json) {
    clew_print_errors_as_json(as_json);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) goods = clew_open_runs(paths, n_goods, &clew_progress_line, &error);
    g_autoptr(ClewHistory) bad =
        goods ? clew_history_open(paths[n_goods], &clew_progress_line, &error) : NULL;
    g_autoptr(ClewComparison) comparison =
        bad ? clew_compare_runs(goods, bad, options, &clew_progress_line, &error) : NULL;
    if (!comparison)
        return clew_print_error(error);
    if (as_json)
        clew_print_json_result(clew_comparison_json(comparison, bad));
    else
        clew_print_text_result(clew_diff_text(comparison->diff));
    return comparison->diff->departures->len > 0 ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE;
}

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    ClewComparisonOptions options = {0};
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_NONE, &options.data,
         "Count other data even with only one good run", NULL},
        {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &options.tolerance,
         "Let data pass within this relative error, as 1e-12", "ERROR"},
        {"with-data", 0, 0, G_OPTION_ARG_NONE, &options.shows_data,
         "Show the digests and values that differ", NULL},
        {"timing", 0, 0, G_OPTION_ARG_NONE, &options.structure.timing,
         "Count it if a rank takes over twice as long for a phase", NULL},
        {"loop-counts", 0, 0, G_OPTION_ARG_NONE, &options.structure.loop_counts,
         "Count it if all ranks go round a loop more or less often", NULL},
        {"wildcard-order", 0, 0, G_OPTION_ARG_NONE, &options.structure.wildcard_order,
         "Count it if wildcard receives match in another order", NULL},
        CLEW_JSON_OPTION(&as_json, "one JSON object"),
        {0},
    };
    if (!clew_parse_options(&clew_diff_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc < 3)
        return clew_refuse_usage(&clew_diff_command, "name two traces or more, the bad one last");
    if (!(options.tolerance >= 0 && options.tolerance < 1))
        return clew_refuse_usage(
            &clew_diff_command,
            "--tolerance takes a relative error from 0 to below 1, such as 1e-12");
    return compare((const char *const *)argv + 1, (guint)argc - 2, options, as_json);
}

const ClewCommand clew_diff_command = {
    "clew diff",
    "GOOD... BAD",
    "Find where a bad run first departs from good ones, in its calls or its data.",
    "GOOD and BAD are traces of the same program. The exit status is 1 if BAD departs.\n"
    "Data that differs among the good runs is ignored, so give two. --tolerance needs runs that "
    "were recorded with --values. The manual's page is infer.md.",
    "clew diff good1.clew good2.clew bad.clew",
    run,
};
