/* clew check */
#include "check/check.h"
#include "base/text.h"
#include "commands/commands.h"
#include "common/input.h"
#include "common/progress-line.h"

static void print_tally(const GPtrArray *findings) {
    g_autoptr(GString) tally = g_string_new(NULL);
    for (ClewSeverity severity = CLEW_SEVERITY_ERROR; severity <= CLEW_SEVERITY_NOTE; severity++)
        clew_append_count(g_string_append(tally, tally->len ? ", " : ""),
                          clew_diagnostics_count(findings, severity), clew_severity_name(severity));
    printf("%s%s.\n", findings->len ? "\n" : "", tally->str);
}

static int run(int argc, char **argv) {
    gboolean as_json = FALSE;
    const char *path = clew_parse_only_operand(&clew_check_command, argc, argv, &as_json);
    if (!path)
        return CLEW_EXIT_BAD_INPUT;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) findings = clew_check_trace(
        path, (ClewCheckWish){.exchange = clew_program_exchange}, &clew_progress_line, &error);
    if (!findings)
        return clew_print_error(error);
    if (as_json) {
        clew_print_json_result(clew_diagnostics_json(findings));
    } else {
        clew_print_findings(stdout, findings);
        print_tally(findings);
    }
    return clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR) ? CLEW_EXIT_FAILED
                                                                 : CLEW_EXIT_FINE;
}

const ClewCommand clew_check_command = {
    "clew check",
    "TRACE",
    "Look for deadlocks, crashes, mismatches, races and waiting.",
    "It needs no model of the program. Each finding is an error, a warning or a note. The exit "
    "status is 1 if there is an error.\n"
    "The manual's page is check.md.",
    "clew check run.clew",
    run,
};
