/* clew profile */
#include "profile/profile.h"
#include "commands/commands.h"
#include "common/progress-line.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    g_autofree char *keys = NULL;
    g_autofree char *order = NULL;
    double start = -INFINITY;
    double end = INFINITY;
    const GOptionEntry entries[] = {
        {"by", 0, 0, G_OPTION_ARG_STRING, &keys,
         "Make a row for each call, site, routine, rank or comm, or for each combination of "
         "several; the default is call,site",
         "KEY,..."},
        {"sort", 0, 0, G_OPTION_ARG_STRING, &order,
         "Sort by seconds, wait, count, bytes, most or name; the default is seconds", "COLUMN"},
        {"from", 0, 0, G_OPTION_ARG_DOUBLE, &start, "Leave out the time before this", "SECONDS"},
        {"to", 0, 0, G_OPTION_ARG_DOUBLE, &end, "Leave out the time after this", "SECONDS"},
        CLEW_JSON_OPTION(&as_json, "one JSON object"),
        {0},
    };
    if (!clew_parse_options(&clew_profile_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_profile_command, "name one trace");
    g_autoptr(GError) error = NULL;
    ClewGrouping grouping;
    if (!clew_grouping_parse(keys ? keys : "call,site", &grouping, &error))
        return clew_refuse_usage(&clew_profile_command, "--by: %s", error->message);
    if (order && !clew_grouping_parse_order(order, &grouping, &error))
        return clew_refuse_usage(&clew_profile_command, "--sort: %s", error->message);
    if (!(start < end))
        return clew_refuse_usage(&clew_profile_command, "--from has to lie before --to");
    if (clew_program_exchange && (isfinite(start) || isfinite(end)))
        return clew_refuse_usage(&clew_profile_command,
                                 "for a stretch of time, make a slice and profile that");
    clew_print_errors_as_json(as_json);
    g_autoptr(ClewProfile) profile =
        clew_profile_trace(argv[1], start, end, clew_program_exchange, &clew_progress_line, &error);
    if (!profile)
        return error ? clew_print_error(error) : CLEW_EXIT_FINE;
    if (as_json)
        clew_print_json_result(clew_profile_json(profile, &grouping));
    else
        clew_print_text_result(clew_profile_text(profile, &grouping));
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_profile_command = {
    "clew profile",
    "TRACE",
    "Say how much of a run went into MPI, and where.",
    "Each row has its calls' count, seconds, wait and bytes, summed over the ranks, and the least, "
    "mean and most seconds of a rank. The costliest comes first. Scripts have the same numbers in "
    "the tree " CLEW_MPI_PROFILE_TREE ".\n"
    "The manual's page is profile.md.",
    "clew profile run.clew --by call,rank",
    run,
};
