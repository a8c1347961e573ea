#include "common/command.h"

#include "base/suggestion.h"
#include "common/help.h"
#include "common/output.h"

#include "base/layout.h"
#include <stdlib.h>
#include <string.h>

static gboolean is_program(const ClewCommand *command) {
    return !strchr(command->name, ' ');
}

/* `clew-mpi` runs the commands of `clew`, and shows them as its own. */
static ClewCommand as_shown(const ClewCommand *command) {
    ClewCommand shown = *command;
    if (g_strcmp0(g_get_prgname(), CLEW_SPREAD_PROGRAM) != 0 || is_program(command))
        return shown;
    const char *words = strchr(command->example, ' ');
    g_autofree char *name = g_strconcat(CLEW_SPREAD_PROGRAM " ", clew_command_word(command), NULL);
    g_autofree char *example = g_strdup_printf("mpiexec -n 64 " CLEW_SPREAD_PROGRAM "%.*s",
                                               (int)strcspn(words, "\n"), words);
    shown.name = g_intern_string(name);
    shown.example = g_intern_string(example);
    return shown;
}

/* The command's own, and then those that all have. */
static GArray *list_options(const ClewCommand *command, const GOptionEntry *entries,
                            gboolean *wants_help, gboolean *wants_version) {
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, wants_help, "Print this help", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, wants_version, "Print the version", NULL},
    };
    GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; entries && entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);
    return g_array_append_vals(all, common, is_program(command) ? 2 : 1);
}

gboolean clew_parse_options(const ClewCommand *command, const GOptionEntry *entries, int *argc,
                            char ***argv) {
    gboolean wants_help = FALSE;
    gboolean wants_version = FALSE;
    g_autoptr(GArray) options = list_options(command, entries, &wants_help, &wants_version);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, (const GOptionEntry *)options->data, NULL);
    g_option_context_set_strict_posix(context, command->runs_a_command || command->subcommands);
    if (!g_option_context_parse(context, argc, argv, &error)) {
        clew_refuse_usage(command, "%s", error->message);
        return FALSE;
    }
    ClewCommand shown = as_shown(command);
    if (wants_help)
        clew_print_help(&shown, (const GOptionEntry *)options->data);
    else if (wants_version)
        printf("%s %s\n", command->name, CLEW_VERSION);
    if (wants_help || wants_version)
        exit(clew_finish_output(CLEW_EXIT_FINE));
    if (*argc > 1 && g_str_equal((*argv)[1], "--")) {
        ++*argv;
        --*argc;
    }
    /* Only a trace or a script can come from there, and they are the first two operands. */
    for (int i = 1; i < MIN(*argc, 3) && !command->runs_a_command && !command->subcommands; i++)
        if (g_str_equal((*argv)[i], "-"))
            (*argv)[i] = "/dev/stdin";
    return TRUE;
}

static int run_subcommand(const ClewCommand *group, int argc, char **argv) {
    ClewSuggestion suggestion = {.wanted = argv[0]};
    for (const ClewCommand *const *each = group->subcommands; *each; each++) {
        if (g_str_equal(argv[0], clew_command_word(*each)))
            return clew_run_command(*each, argc, argv);
        clew_suggestion_offer(&suggestion, clew_command_word(*each));
    }
    g_autofree char *hint = clew_suggestion_format(&suggestion);
    g_autofree char *pointer = g_strdup_printf("; see '%s --help'", group->name);
    fprintf(stderr, "%s: unknown command '%s'%s\n", group->name, argv[0], *hint ? hint : pointer);
    return CLEW_EXIT_BAD_INPUT;
}

int clew_run_command(const ClewCommand *command, int argc, char **argv) {
    if (command->run)
        return command->run(argc, argv);
    /* `help WORDS` is `WORDS --help`. */
    if (argc > 1 && g_str_equal(argv[1], "help")) {
        memmove(argv + 1, argv + 2, (gsize)(argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
    if (!clew_parse_options(command, NULL, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc > 1)
        return run_subcommand(command, argc - 1, argv + 1);
    clew_print_subcommands(stderr, command);
    return clew_refuse_usage(command, "name one of these commands");
}

int clew_refuse_usage(const ClewCommand *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ClewCommand shown = as_shown(command);
    fprintf(stderr, "%s: %s\nFor example: %.*s\n", shown.name, message,
            (int)strcspn(shown.example, "\n"), shown.example);
    return CLEW_EXIT_BAD_INPUT;
}
