#include "command.h"

#include "base/error.h"
#include "progress-line.h"

#include <stdio.h>

gboolean clew_parse_options(const ClewCommand *command, const GOptionEntry *entries, int *argc,
                            char ***argv) {
    g_autofree char *program = g_strconcat("clew ", command->name, NULL);
    g_autofree char *example = g_strdup_printf("Example:\n  %s\n", command->example);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autoptr(GError) error = NULL;
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_strict_posix(context, command->runs_a_command);
    if (!g_option_context_parse(context, argc, argv, &error)) {
        clew_refuse_usage(command, "%s", error->message);
        return FALSE;
    }
    if (*argc > 1 && g_str_equal((*argv)[1], "--")) {
        ++*argv;
        --*argc;
    }
    return TRUE;
}

int clew_refuse_usage(const ClewCommand *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "clew %s: %s\nFor example: %s\n", command->name, message, command->example);
    return CLEW_EXIT_BAD_INPUT;
}

int clew_print_error(const GError *error) {
    g_autofree char *text = clew_error_format(error);
    clew_progress_line_clear();
    fflush(stdout);
    fprintf(stderr, "%s%s\n", clew_error_get_place(error) ? "" : "clew: ", text);
    return CLEW_EXIT_BAD_INPUT;
}

void clew_print_json(json_object *object, gboolean pretty) {
    int flags = JSON_C_TO_STRING_NOSLASHESCAPE;
    if (pretty)
        flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
    puts(json_object_to_json_string_ext(object, flags));
}
