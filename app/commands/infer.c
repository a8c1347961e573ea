/* clew infer */
#include "infer/infer.h"
#include "commands/commands.h"
#include "common/input.h"
#include "common/progress-line.h"

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    g_autoptr(ClewHistory) history =
        clew_open_only_operand(&clew_infer_command, argc, argv, &as_json);
    if (!history)
        return CLEW_EXIT_BAD_INPUT;
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewInference) inference = clew_infer(history, &clew_progress_line, &error);
    if (!inference)
        return clew_print_error(error);
    if (as_json)
        clew_print_json_result(clew_inference_json(inference, history));
    else
        clew_print_text_result(g_strdup(inference->script));
    return CLEW_EXIT_FINE;
}

const ClewCommand clew_infer_command = {
    "clew infer",
    "TRACE",
    "Write a script that models a run, and list its exceptions.",
    "The script goes to standard output, ready for `clew query`.\n"
    "The manual's page is infer.md.",
    "clew infer run.clew > run.ari",
    run,
};
