#include "wrapper.h"

#include "base/error.h"
#include "commands.h"
#include "common/command.h"
#include "common/shell.h"
#include "marking.h"
#include "usage.h"

#include "rewriting.h"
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
    for (guint i = 0; wrapper->selection && i < wrapper->selection->remarks->len; i++)
        clew_wrapper_say("warning: %s", (const char *)wrapper->selection->remarks->pdata[i]);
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

static int mark(const ClewWrapper *wrapper) {
    g_autoptr(GError) error = NULL;
    if (clew_mark_products(wrapper, &error))
        return 0;
    clew_wrapper_say("%s", error->message);
    remove_products(&wrapper->arguments);
    return clew_may_fall_back(wrapper) ? fall_back(wrapper, NULL) : CLEW_EXIT_FAILED;
}

static int instrument(const ClewWrapper *wrapper) {
    g_auto(GStrv) command = clew_instrumenting_command(wrapper, NULL);
    g_autofree char *messages = NULL;
    gboolean may_fall_back = clew_may_fall_back(wrapper);
    int status = clew_run_stage(wrapper, command, may_fall_back ? &messages : NULL);
    if (status != 0 && status < CLEW_SIGNAL_STATUS && may_fall_back)
        return fall_back(wrapper, messages);
    fputs(messages ? messages : "", stderr);
    return status == 0 ? mark(wrapper) : status;
}

/* The routines are still worth having. If that fails too, the copies were not at fault. */
static int fall_back_on_routines(const ClewWrapper *wrapper, const char *messages) {
    g_auto(GStrv) command = clew_instrumenting_command(wrapper, NULL);
    g_autofree char *repeated = NULL;
    if (clew_run_stage(wrapper, command, &repeated) != 0)
        return fall_back(wrapper, repeated);
    fputs(messages, stderr);
    clew_wrapper_say("warning: rewriting failed as above, so %s%s no nodes for loops or OpenMP; "
                     "CLEW_OPTIONS=--no-fallback makes this an error",
                     (const char *)wrapper->arguments.sources->pdata[0],
                     wrapper->arguments.sources->len > 1 ? " and the other sources get" : " gets");
    return mark(wrapper);
}

static int rewrite_and_instrument(const ClewWrapper *wrapper) {
    g_auto(ClewRewriting) rewriting = {0};
    g_autofree char *said = NULL;
    int status = clew_rewrite_sources(wrapper, &rewriting);
    if (status == 0 && !rewriting.words)
        return instrument(wrapper);
    int verdict = status < CLEW_SIGNAL_STATUS ? clew_check_originals(wrapper) : 0;
    if (verdict != 0)
        return verdict;
    g_auto(GStrv) command = clew_instrumenting_command(wrapper, rewriting.words);
    if (status == 0)
        status = clew_run_stage(wrapper, command, &said);
    g_autofree char *messages =
        g_strconcat(rewriting.messages ? rewriting.messages : "", said, NULL);
    if (status != 0 && status < CLEW_SIGNAL_STATUS && clew_may_fall_back(wrapper))
        return fall_back_on_routines(wrapper, messages);
    fputs(messages, stderr);
    return status == 0 ? mark(wrapper) : status;
}

int clew_wrap_compiler(ClewLanguage language, char **words) {
    g_auto(ClewWrapper) wrapper = {language};
    g_autoptr(GError) error = NULL;
    setlocale(LC_CTYPE, "");
    g_set_prgname(clew_wrapper_name(language));
    if (*words && !words[1] && g_str_equal(*words, "--help"))
        return clew_wrapper_print_help(language);
    clew_compiler_arguments_read(&wrapper.arguments, words);
    gboolean is_ready = read_settings(&wrapper, &error);
    gboolean rewrites =
        is_ready && wrapper.arguments.goal != CLEW_GOAL_NO_CODE && clew_wants_rewriting(&wrapper);
    if (!is_ready || (rewrites && !clew_can_rewrite(&wrapper, &error))) {
        clew_wrapper_say("%s", error->message);
        return CLEW_EXIT_BAD_INPUT;
    }
    if (wrapper.arguments.goal != CLEW_GOAL_NO_CODE)
        return rewrites ? rewrite_and_instrument(&wrapper) : instrument(&wrapper);
    wrapper.options.is_verbose = FALSE; /* build systems read both outputs of these */
    return run_plain(&wrapper);
}
