#include "wrapper.h"

#include "base/error.h"
#include "commands.h"
#include "common/command.h"
#include "common/shell.h"
#include "marking.h"
#include "usage.h"

#include <glib/gstdio.h>
#include <locale.h>
#include <stdio.h>

static void clear_wrapper(ClewWrapper *wrapper) {
    g_clear_pointer(&wrapper->config, clew_config_free);
    g_clear_pointer(&wrapper->selection, clew_selection_free);
    clew_wrapper_options_clear(&wrapper->options);
    clew_compiler_arguments_clear(&wrapper->arguments);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewWrapper, clear_wrapper)

static gboolean find_program(const ClewConfig *config, guint which, GError **error) {
    g_autofree char *found = g_find_program_in_path(config->programs[which]);
    return found || clew_fail(error, CLEW_ERROR_INPUT,
                              "there is no program %s; install it, or name another with `clew "
                              "config make %s --%s PROGRAM`",
                              config->programs[which], config->name, clew_program_keys[which]);
}

static gboolean read_settings(ClewWrapper *wrapper, GError **error) {
    wrapper->config = clew_config_open(clew_config_chosen_name(), error);
    if (!wrapper->config || !find_program(wrapper->config, wrapper->language, error) ||
        !find_program(wrapper->config, CLEW_N_LANGUAGES + wrapper->language, error) ||
        !clew_wrapper_options_parse(&wrapper->options, g_getenv("CLEW_OPTIONS"), error))
        return FALSE;
    const char *path = wrapper->options.selection;
    if (!path || wrapper->arguments.goal == CLEW_GOAL_NO_CODE)
        return TRUE;
    wrapper->selection = clew_selection_load(path, error);
    if (!wrapper->selection)
        g_prefix_error(error, "selection file ");
    else if (wrapper->selection->instrument_line)
        clew_wrapper_say("warning: %s:%u: INSTRUMENT_SECTION is not applied: compiler hooks reach "
                         "only whole routines",
                         path, wrapper->selection->instrument_line);
    return wrapper->selection != NULL;
}

/* A build system must not take what a failed stage has left for finished. */
static void remove_products(const ClewCompilerArguments *arguments) {
    gboolean links = arguments->goal == CLEW_GOAL_LINK;
    for (guint i = 0; i < (links ? 1 : arguments->sources->len); i++) {
        g_autofree char *product =
            clew_compiler_arguments_product(arguments, links ? NULL : arguments->sources->pdata[i]);
        if (g_file_test(product, G_FILE_TEST_IS_REGULAR))
            g_unlink(product);
    }
}

static int run_plain(const ClewWrapper *wrapper) {
    g_auto(GStrv) command = clew_plain_command(wrapper);
    return clew_run_stage(wrapper, command, NULL);
}

/* If this fails too, the source is at fault, and the user sees just what a plain build says. */
static int fall_back(const ClewWrapper *wrapper, const char *messages) {
    const ClewCompilerArguments *arguments = &wrapper->arguments;
    int status = run_plain(wrapper);
    if (status != 0)
        return status;
    gboolean is_of_source = arguments->goal != CLEW_GOAL_LINK && arguments->sources->len > 0;
    g_autofree char *product = clew_compiler_arguments_product(
        arguments, is_of_source ? arguments->sources->pdata[0] : NULL);
    fputs(messages ? messages : "", stderr);
    clew_wrapper_say("warning: instrumenting failed as above, so %s is a plain build; "
                     "CLEW_OPTIONS=--no-fallback makes this an error",
                     product);
    return 0;
}

static int instrument(const ClewWrapper *wrapper) {
    g_auto(GStrv) command = clew_instrumenting_command(wrapper);
    g_autoptr(GError) error = NULL;
    g_autofree char *messages = NULL;
    gboolean may_fall_back = clew_may_fall_back(wrapper);
    int status = clew_run_stage(wrapper, command, may_fall_back ? &messages : NULL);
    if (status != 0 && status < CLEW_SIGNAL_STATUS && may_fall_back)
        return fall_back(wrapper, messages);
    fputs(messages ? messages : "", stderr);
    if (status != 0 || clew_mark_products(wrapper, &error))
        return status;
    clew_wrapper_say("%s", error->message);
    remove_products(&wrapper->arguments);
    return may_fall_back ? fall_back(wrapper, NULL) : CLEW_EXIT_FAILED;
}

int clew_wrap_compiler(ClewLanguage language, char **words) {
    g_auto(ClewWrapper) wrapper = {language};
    g_autoptr(GError) error = NULL;
    setlocale(LC_CTYPE, "");
    g_set_prgname(clew_wrapper_name(language));
    if (*words && !words[1] && g_str_equal(*words, "--help"))
        return clew_wrapper_print_help(language);
    clew_compiler_arguments_read(&wrapper.arguments, words);
    if (!read_settings(&wrapper, &error)) {
        clew_wrapper_say("%s", error->message);
        return CLEW_EXIT_BAD_INPUT;
    }
    if (wrapper.arguments.goal != CLEW_GOAL_NO_CODE)
        return instrument(&wrapper);
    wrapper.options.is_verbose = FALSE; /* build systems read both outputs of these */
    return run_plain(&wrapper);
}
