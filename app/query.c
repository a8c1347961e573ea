/* clew query */
#include "command.h"
#include "formats/formats.h"
#include "progress-line.h"
#include "prompt.h"
#include "session/json.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    gboolean as_json;
    gboolean in_colour;
    int status;
} Output;

static const char *colour_of(const ClewReport *report, const char *line) {
    ClewStatementKind kind = report->statement->kind;
    gboolean is_verdict = kind == CLEW_STATEMENT_MATCH || kind == CLEW_STATEMENT_MATCHCHAIN ||
                          kind == CLEW_STATEMENT_ASSERT;
    if (!is_verdict || line != report->text->str)
        return NULL;
    return report->failed ? "\033[1;31m" : "\033[32m";
}

static void print_report(const ClewReport *report, gpointer data) {
    Output *output = data;
    const char *text = report->text->str;
    clew_progress_line_clear();
    output->status = MAX(output->status, report->failed ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE);
    if (output->as_json) {
        clew_print_json(report->json, FALSE);
    } else if (output->in_colour && colour_of(report, text)) {
        int first_line = (int)strcspn(text, "\n");
        printf("%s%.*s\033[0m%s", colour_of(report, text), first_line, text, text + first_line);
    } else {
        fputs(text, stdout);
    }
    fflush(stdout);
}

static void print_error(const GError *error, gpointer data) {
    Output *output = data;
    clew_progress_line_clear();
    if (output->as_json) {
        json_object *object = clew_json_error(error);
        clew_print_json(object, FALSE);
        json_object_put(object);
    }
    output->status = clew_print_error(error);
}

static ClewSource *load_script(const char *path, char **statements, GError **error) {
    if (!statements)
        return clew_source_load(path, error);
    g_autofree char *text = g_strjoinv("\n", statements);
    return clew_source_new("-e", text);
}

static int query(const char *trace, const char *script, char **statements, Output *output) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSource) source =
        script || statements ? load_script(script, statements, &error) : NULL;
    g_autoptr(ClewHistory) history =
        error ? NULL : clew_history_open(trace, &clew_progress_line, &error);
    clew_progress_line_clear();
    if (!history) {
        print_error(error, output);
        return output->status;
    }
    g_autoptr(ClewSession) session = clew_session_new(history);
    ClewRunOptions options = {.progress = &clew_progress_line,
                              .wants_json = output->as_json,
                              .on_report = print_report,
                              .data = output};
    if (!source) {
        options.on_error = print_error;
        clew_prompt_run(session, options);
        /* Slips at a terminal were seen and dealt with; piped statements are a script. */
        return isatty(STDIN_FILENO) ? CLEW_EXIT_FINE : output->status;
    }
    if (!clew_session_run(session, source, &options, NULL, &error))
        print_error(error, output);
    return output->status;
}

static int run(int argc, char **argv) {
    g_auto(GStrv) statements = NULL;
    Output output = {.in_colour = isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR")};
    const GOptionEntry entries[] = {
        {"execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &statements,
         "Run these in place of a script", "STATEMENTS"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &output.as_json, "Print a JSON object for each statement",
         NULL},
        {0},
    };
    if (!clew_parse_options(&clew_query_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc < 2 || argc > (statements ? 2 : 3))
        return clew_refuse_usage(&clew_query_command,
                                 "name one trace, and then a script or -e, or neither");
    return query(argv[1], argc > 2 ? argv[2] : NULL, statements, &output);
}

const ClewCommand clew_query_command = {
    "query",
    "TRACE [SCRIPT.ari]",
    "Match patterns and compute over a trace; without a script, at a prompt.",
    "clew query run.clew -e 'pch step = W R onall PROCS; match run = < step* > END'",
    run,
};
