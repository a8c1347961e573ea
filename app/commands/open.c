/* clew open. The window is another program, so that `clew` itself needs no GTK. */
#include "base/error.h"
#include "base/io/paths.h"
#include "commands/commands.h"
#include "formats/formats.h"
#include "lang/source.h"
#include "view/dialogs/opening.h"

#include <errno.h>
#include <unistd.h>

/* A file that is plainly unusable is reported here, where the user typed its name. */
static gboolean check_files(int argc, char **argv, GError **error) {
    g_autofree char *trace = argc > 1 ? clew_opening_find_trace(argv[1]) : NULL;
    gboolean is_trace = argc > 2 || (trace && clew_opening_of(argv[1]) != CLEW_OPENS_MAP);
    if (is_trace && !clew_history_check(trace, error))
        return FALSE;
    g_autoptr(ClewSource) script = argc > 2 ? clew_source_load(argv[2], error) : NULL;
    return argc <= 2 || script;
}

static int run(int argc, char **argv) {
    if (!clew_parse_options(&clew_open_command, NULL, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc > 3)
        return clew_refuse_usage(&clew_open_command, "name one trace and one script at most");
    g_autoptr(GError) error = NULL;
    if (!check_files(argc, argv, &error))
        return clew_print_error(error);
    g_autofree char *program = clew_own_path(CLEW_FOLDER_PROGRAMS, "clew-gui");
    if (!g_file_test(program, G_FILE_TEST_EXISTS)) {
        fputs("clew: this Clew was built without its window, or its package clew-gui is not "
              "installed; 'clew query' and 'clew report' need none\n",
              stderr);
        return CLEW_EXIT_BAD_INPUT;
    }
    execv(program,
          (char *[]){program, "--", argc > 1 ? argv[1] : NULL, argc > 2 ? argv[2] : NULL, NULL});
    clew_fail(&error, CLEW_ERROR_INPUT, "cannot start %s: %s; 'clew query' works without a window",
              program, g_strerror(errno));
    return clew_print_error(error);
}

const ClewCommand clew_open_command = {
    "clew open",
    "[TRACE [SCRIPT.ari]]",
    "Explore a trace in a window.",
    "It checks the files and then starts clew-gui. Without a trace, the window offers to record a "
    "program or an example.\n"
    "The manual's page is window.md.",
    "clew open run.clew model.ari",
    run,
};
