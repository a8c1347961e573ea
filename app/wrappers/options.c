#include "options.h"

#include "base/error.h"

#include <string.h>

typedef enum { VERBOSE, QUIET, KEEP, FALLBACK, NO_FALLBACK, SELECT, N_OPTIONS } Option;

/* Clew's name, then TAU's. */
static const char *const names[N_OPTIONS][2] = {
    {"verbose", "optVerbose"}, {"quiet", "optQuiet"},          {"keep", "optKeepFiles"},
    {"fallback", "optRevert"}, {"no-fallback", "optNoRevert"}, {"select", "optTauSelectFile"},
};

static Option find_option(const char *word) {
    word += strspn(word, "-");
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    Option option = 0;
    while (option < N_OPTIONS && !g_str_equal(name, names[option][0]) &&
           !g_str_equal(name, names[option][1]))
        option++;
    return option;
}

gboolean clew_wrapper_options_parse(ClewWrapperOptions *options, const char *text, GError **error) {
    *options = (ClewWrapperOptions){.falls_back = TRUE};
    g_auto(GStrv) words = NULL;
    if (!text || !text[strspn(text, " \t\n")])
        return TRUE;
    if (!g_shell_parse_argv(text, NULL, &words, error)) {
        g_prefix_error(error, "CLEW_OPTIONS: ");
        return FALSE;
    }
    for (char **word = words; *word; word++) {
        Option option = find_option(*word);
        const char *equals = strchr(*word, '=');
        if (option == N_OPTIONS || (option == SELECT ? !equals && !word[1] : equals != NULL))
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "CLEW_OPTIONS: cannot use '%s'; there are --verbose, --quiet, --keep, "
                             "--select=FILE, --fallback and --no-fallback",
                             *word);
        if (option == SELECT) {
            g_free(options->selection);
            options->selection = g_strdup(equals ? equals + 1 : *++word);
        } else if (option == KEEP) {
            options->keeps_files = TRUE;
        } else if (option == VERBOSE || option == QUIET) {
            options->is_verbose = option == VERBOSE;
        } else {
            options->falls_back = option == FALLBACK;
        }
    }
    return TRUE;
}

void clew_wrapper_options_clear(ClewWrapperOptions *options) {
    g_clear_pointer(&options->selection, g_free);
}
