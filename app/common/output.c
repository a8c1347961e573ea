#include "common/output.h"

#include "base/error.h"
#include "check/check.h"
#include "common/command.h"
#include "common/progress-line.h"
#include "common/terminal.h"
#include "session/json.h"

#include <string.h>
#include <unistd.h>

ClewExchange *clew_program_exchange;

static gboolean errors_are_json;

void clew_print_errors_as_json(gboolean as_json) {
    errors_are_json = as_json;
}

int clew_print_error(const GError *own) {
    g_autoptr(GError) error = g_error_copy(own);
    if (clew_program_exchange)
        clew_exchange_give_up(clew_program_exchange, &error);
    if (errors_are_json) {
        json_object *object = clew_json_error(error);
        clew_print_json_line(object);
        json_object_put(object);
    }
    g_autofree char *text = clew_error_format(error);
    clew_progress_line_clear();
    fflush(stdout);
    fprintf(stderr, "%s%s\n", clew_error_get_place(error) ? "" : "clew: ", text);
    return CLEW_EXIT_BAD_INPUT;
}

static void print_json(json_object *object, int flags) {
    clew_progress_line_clear();
    puts(json_object_to_json_string_ext(object, flags | JSON_C_TO_STRING_NOSLASHESCAPE));
}

void clew_print_json_line(json_object *object) {
    print_json(object, JSON_C_TO_STRING_PLAIN);
}

void clew_print_json_result(json_object *result) {
    print_json(result, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
    json_object_put(result);
}

void clew_print_text_result(char *result) {
    clew_progress_line_clear();
    fputs(result, stdout);
    g_free(result);
}

void clew_print_findings(FILE *out, const GPtrArray *findings) {
    static const char *const colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
    clew_progress_line_clear();
    for (guint i = 0; i < findings->len; i++) {
        g_autofree char *text = clew_diagnostic_text(findings->pdata[i]);
        const char *colour = colours[clew_diagnostics_get(findings, i)->severity];
        clew_terminal_print_coloured(out, clew_wants_colour(out) ? colour : NULL, text,
                                     strcspn(text, " "));
    }
}

gboolean clew_wants_colour(FILE *out) {
    return isatty(fileno(out)) && !g_getenv("NO_COLOR");
}

int clew_finish_output(int status) {
    clew_progress_line_clear();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("clew: cannot write the output");
    return CLEW_EXIT_BAD_INPUT;
}
