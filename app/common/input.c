#include "common/input.h"

#include "common/output.h"
#include "common/progress-line.h"
#include "formats/formats.h"

const char *clew_parse_only_operand(const ClewCommand *command, int argc, char **argv,
                                    gboolean *as_json) {
    const GOptionEntry entries[] = {CLEW_JSON_OPTION(as_json, "one JSON object"), {0}};
    if (!clew_parse_options(command, entries, &argc, &argv))
        return NULL;
    if (argc != 2) {
        clew_refuse_usage(command, "name one trace");
        return NULL;
    }
    clew_print_errors_as_json(*as_json);
    return argv[1];
}

ClewHistory *clew_open_only_operand(const ClewCommand *command, int argc, char **argv,
                                    gboolean *as_json) {
    const char *path = clew_parse_only_operand(command, argc, argv, as_json);
    g_autoptr(GError) error = NULL;
    ClewHistory *history = path ? clew_history_open(path, &clew_progress_line, &error) : NULL;
    if (error)
        clew_print_error(error);
    return history;
}

ClewSource *clew_load_script(const char *path, char **statements, GError **error) {
    if (!statements)
        return clew_source_load(path, error);
    g_autofree char *text = g_strjoinv("\n", statements);
    return clew_source_from_text("-e", text, error);
}
