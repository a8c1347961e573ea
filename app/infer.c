/* clew infer */
#include "infer/infer.h"
#include "command.h"
#include "formats/formats.h"
#include "progress-line.h"

#include <stdio.h>

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_infer_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_infer_command, "name one trace");
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_history_open(argv[1], &clew_progress_line, &error);
    g_autoptr(ClewInference) inference =
        history ? clew_infer(history, &clew_progress_line, &error) : NULL;
    clew_progress_line_clear();
    if (!inference)
        return clew_print_error(error);
    if (as_json) {
        json_object *object = clew_inference_json(inference, history);
        clew_print_json(object, TRUE);
        json_object_put(object);
    } else {
        fputs(inference->script, stdout);
    }
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_infer_command = {
    "infer",
    "TRACE",
    "Write a script that models a run, and list the exceptions to its rules.",
    "clew infer run.clew > run.ari",
    run,
};
