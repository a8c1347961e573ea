#include "common/help.h"

#include <string.h>

enum { WIDTH = 80, GAP = 2, OPTION_COLUMN = 26, COMMAND_COLUMN = 12 };

const char *clew_command_word(const ClewCommand *command) {
    return strrchr(command->name, ' ') + 1;
}

/* The line so far has `column` characters, and the text starts each line at `indent`. */
static void print_wrapped(FILE *out, const char *text, int column, int indent) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (column > indent && column + 1 + (int)strlen(*word) > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%s", column > indent ? 1 : indent - column, "", *word);
    }
    fputc('\n', out);
}

static void print_row(FILE *out, const char *term, const char *text, int indent) {
    int column = fprintf(out, "  %s", term);
    if (column + GAP > indent) {
        fputc('\n', out);
        column = 0;
    }
    print_wrapped(out, text, column, indent);
}

void clew_print_subcommands(FILE *out, const ClewCommand *group) {
    fputs("Commands:\n", out);
    for (const ClewCommand *const *each = group->subcommands; *each; each++)
        print_row(out, clew_command_word(*each), (*each)->summary, COMMAND_COLUMN);
    fputc('\n', out);
}

static void print_option(const GOptionEntry *option) {
    g_autoptr(GString) term = g_string_new(NULL);
    if (option->short_name)
        g_string_append_printf(term, "-%c, ", option->short_name);
    g_string_append_printf(term, "--%s", option->long_name);
    if (option->arg_description)
        g_string_append_printf(term, "=%s", option->arg_description);
    print_row(stdout, term->str, option->description, OPTION_COLUMN);
}

static void print_paragraphs(const char *text) {
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        print_wrapped(stdout, *paragraph, 0, 0);
        putchar('\n');
    }
}

void clew_print_help(const ClewCommand *command, const GOptionEntry *options) {
    printf("Usage: %s [OPTIONS] %s\n\n", command->name, command->operands);
    print_paragraphs(command->summary);
    print_paragraphs(command->details);
    if (command->subcommands)
        clew_print_subcommands(stdout, command);
    puts("Options:");
    for (; options->long_name; options++)
        if (!(options->flags & G_OPTION_FLAG_HIDDEN))
            print_option(options);
    puts("\nExample:");
    g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("  %s\n", *line);
}
