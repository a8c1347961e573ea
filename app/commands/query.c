/* clew query */
#include "commands/commands.h"
#include "common/input.h"
#include "common/progress-line.h"
#include "common/terminal.h"
#include "formats/formats.h"
#include "prompt/prompt.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    gboolean as_json;
    gboolean in_colour;
    int status;
} Output;

static const char *colour_of(const ClewReport *report) {
    ClewStatementKind kind = report->statement->kind;
    gboolean is_verdict = kind == CLEW_STATEMENT_MATCH || kind == CLEW_STATEMENT_MATCHCHAIN ||
                          kind == CLEW_STATEMENT_ASSERT;
    if (!is_verdict)
        return NULL;
    return report->failed ? "\033[1;31m" : "\033[32m";
}

static void print_report(const ClewReport *report, gpointer data) {
    Output *output = data;
    const char *text = report->text->str;
    clew_progress_line_clear();
    output->status = MAX(output->status, report->failed ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE);
    if (output->as_json)
        clew_print_json_line(report->json);
    else
        clew_terminal_print_coloured(stdout, output->in_colour ? colour_of(report) : NULL, text,
                                     strcspn(text, "\n"));
    fflush(stdout);
}

static void print_error(const GError *error, gpointer data) {
    Output *output = data;
    output->status = clew_print_error(error);
}

static int query(const char *trace, const char *script, char **statements, Output *output) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSource) source =
        script || statements ? clew_load_script(script, statements, &error) : NULL;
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
    Output output = {.in_colour = clew_wants_colour(stdout)};
    const GOptionEntry entries[] = {
        CLEW_STATEMENTS_OPTION(&statements),
        CLEW_JSON_OPTION(&output.as_json, "a JSON object for each statement"),
        {0},
    };
    if (!clew_parse_options(&clew_query_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc < 2 || argc > (statements ? 2 : 3))
        return clew_refuse_usage(&clew_query_command,
                                 "name one trace, and then a script or -e, or neither");
    if (argc > 2 && g_str_has_suffix(argv[1], ".ari") && !g_str_has_suffix(argv[2], ".ari"))
        return clew_refuse_usage(&clew_query_command, "the trace comes first, and then the script");
    clew_print_errors_as_json(output.as_json);
    return query(argv[1], argc > 2 ? argv[2] : NULL, statements, &output);
}

const ClewCommand clew_query_command = {
    "clew query",
    "TRACE [SCRIPT.ari]",
    "Match patterns against a trace, and compute over the matches.",
    "Without a script or -e it reads statements at a prompt, where `help` lists them. The exit "
    "status is 1 if a match or an assertion fails.\n"
    "The manual's pages are language.md and query.md.",
    "clew query run.clew -e 'pch s = W R onall PROCS; match run = < s* > END'\n"
    "clew query run.clew model.ari --json",
    run,
};
