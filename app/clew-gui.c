/* The window, which `clew open` or the desktop starts. */
#include "application.h"
#include "common/command.h"

#include <locale.h>

static const ClewCommand program = {
    "clew-gui",
    "[TRACE [SCRIPT.ari]]",
    "Explore a trace of an MPI program in a window.",
    "It shows a match as a tree and a spreadsheet, beside plots, a timeline, a communication "
    "matrix and the findings. Without a trace it offers to record a program or an example. A file "
    "in a "
    "bundle stands for the bundle.\n"
    "The manual's page is window.md.",
    "clew-gui run.clew model.ari",
};

static char *uri_of(const char *operand) {
    g_autoptr(GFile) file = g_file_new_for_commandline_arg(operand);
    return g_file_get_uri(file);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "");
    if (!clew_parse_options(&program, NULL, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc > 3)
        return clew_refuse_usage(&program, "name one trace and one script at most");
    if (!gtk_init_check()) {
        g_printerr("clew: there is no display to open a window on; 'clew query' needs none\n");
        return CLEW_EXIT_BAD_INPUT;
    }
    g_autofree char *trace = argc > 1 ? uri_of(argv[1]) : NULL;
    g_autofree char *script = argc > 2 ? uri_of(argv[2]) : NULL;
    g_autoptr(AdwApplication) application = clew_application_new();
    return g_application_run(G_APPLICATION(application), argc,
                             (char *[]){"clew-gui", trace, script, NULL});
}
