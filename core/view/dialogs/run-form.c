#include "view/dialogs/run-form.h"

#include "base/error.h"
#include "base/io/paths.h"
#include "base/quoting.h"

#include <string.h>

char *clew_usual_launcher(void) {
    g_autofree char *name = g_strconcat("mpiexec.", clew_usual_mpi(), NULL);
    g_autofree char *own = g_find_program_in_path(name);
    return g_strconcat(own ? name : "mpiexec",
                       g_str_equal(clew_usual_mpi(), "openmpi") ? " --oversubscribe" : NULL, NULL);
}

static char *resolve(const char *path, const char *folder) {
    gboolean is_home = path[0] == '~' && (path[1] == '/' || !path[1]);
    g_autofree char *expanded = g_strconcat(is_home ? g_get_home_dir() : "", path + is_home, NULL);
    return g_canonicalize_filename(expanded, folder);
}

char *clew_run_form_folder(const ClewRunForm *form) {
    return resolve(form->texts[CLEW_RUN_FOLDER], NULL);
}

char *clew_run_form_bundle(const ClewRunForm *form) {
    g_autofree char *folder = clew_run_form_folder(form);
    return resolve(form->texts[CLEW_RUN_BUNDLE], folder);
}

static GStrv split(const char *text, const char *what, GError **error) {
    g_autoptr(GError) failure = NULL;
    GStrv words = NULL;
    if (g_shell_parse_argv(text, NULL, &words, &failure))
        return words;
    if (failure->code == G_SHELL_ERROR_EMPTY_STRING)
        clew_fail(error, CLEW_ERROR_INPUT, "Name the %s to run.", what);
    else
        clew_fail(error, CLEW_ERROR_INPUT, "The %s's line ends within quotes, or after a \\.",
                  what);
    return NULL;
}

/* A bare name that is not on the PATH may be in the folder, where not every launcher looks. */
static gboolean find_program(char **word, const char *folder, GError **error) {
    gboolean is_bare = !strchr(*word, '/');
    g_autofree char *on_path = is_bare ? g_find_program_in_path(*word) : NULL;
    g_autofree char *path = resolve(*word, folder);
    if (on_path)
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return is_bare ? clew_fail(error, CLEW_ERROR_INPUT,
                                   "There is no program “%s” in %s or on the PATH.", *word, folder)
                       : clew_fail(error, CLEW_ERROR_INPUT, "There is no program %s.", path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s is a folder, not a program.", path);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s is not executable.", path);
    if (is_bare || **word == '~') {
        g_free(*word);
        *word = g_steal_pointer(&path);
    }
    return TRUE;
}

/* The value of the first of these options, given as `-n 4` or `--ntasks=4`; or NULL. */
static const char *find_option(char *const *words, const char *const *names) {
    for (; *words; words++) {
        const char *equals = strchr(*words, '=');
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        if (g_strv_contains(names, name))
            return equals ? equals + 1 : words[1];
    }
    return NULL;
}

static const char *find_count(char *const *launcher) {
    return find_option(launcher, (const char *[]){"-n", "-np", "--np", "--ntasks", NULL});
}

GStrv clew_launcher_split(const char *text, int ranks, const char *folder, GError **error) {
    g_auto(GStrv) words = split(text, "launcher", error);
    if (!words || !find_program(words, folder, error))
        return NULL;
    g_autofree char *count = g_strdup_printf("%d", ranks);
    g_autoptr(GStrvBuilder) launcher = g_strv_builder_new();
    g_strv_builder_add_many(launcher, *words, find_count(words) ? NULL : "-n", count, NULL);
    g_strv_builder_addv(launcher, (const char **)words + 1);
    return g_strv_builder_end(launcher);
}

static GStrv split_program(const char *text, char *const *launcher, const char *folder,
                           GError **error) {
    static const char *const launchers[] = {"mpiexec", "mpirun", "srun", "aprun", "jsrun", NULL};
    g_auto(GStrv) words = split(text, "program", error);
    if (!words)
        return NULL;
    g_autofree char *name = g_path_get_basename(*words);
    if (g_strv_contains(launchers, g_strdelimit(name, ".", '\0'))) {
        clew_fail(error, CLEW_ERROR_INPUT,
                  "Begin with your program: %s and its options belong under Launcher.", name);
        return NULL;
    }
    const char *own = find_option(launcher, (const char *[]){"-wdir", "--wdir", "--chdir", NULL});
    g_autofree char *place = resolve(own ? own : ".", folder);
    return find_program(words, place, error) ? g_steal_pointer(&words) : NULL;
}

static gboolean check_bundle(const ClewRunForm *form, GError **error) {
    g_autofree char *path = clew_run_form_bundle(form);
    g_autofree char *parent = g_path_get_dirname(path);
    if (!*form->texts[CLEW_RUN_BUNDLE])
        return clew_fail(error, CLEW_ERROR_INPUT, "Name the bundle to make.");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s exists already. Name a new bundle.", path);
    return g_file_test(parent, G_FILE_TEST_IS_DIR) ||
           clew_fail(error, CLEW_ERROR_INPUT, "There is no folder %s for the bundle.", parent);
}

static GStrv join_arguments(const ClewRunForm *form, GStrv launcher, GStrv program) {
    g_autofree char *timeout = g_strdup_printf("--timeout=%d", form->timeout);
    g_autofree char *bundle = clew_run_form_bundle(form);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "record", "-o", bundle, timeout, "--stop-on-deadlock", NULL);
    if (g_ascii_strtoll(find_count(launcher), NULL, 10) > g_get_num_processors())
        g_strv_builder_add(arguments, "--yield");
    if (!form->has_stacks)
        g_strv_builder_add(arguments, "--light");
    g_strv_builder_add(arguments, "--");
    g_strv_builder_addv(arguments, (const char **)launcher);
    g_strv_builder_addv(arguments, (const char **)program);
    return g_strv_builder_end(arguments);
}

GStrv clew_run_form_arguments(const ClewRunForm *form, ClewRunField *wrong, GError **error) {
    g_autofree char *folder = clew_run_form_folder(form);
    *wrong = CLEW_RUN_FOLDER;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        clew_fail(error, CLEW_ERROR_INPUT, "There is no folder %s to work in.", folder);
        return NULL;
    }
    *wrong = CLEW_RUN_LAUNCHER;
    g_auto(GStrv) launcher =
        clew_launcher_split(form->texts[CLEW_RUN_LAUNCHER], form->ranks, folder, error);
    if (!launcher)
        return NULL;
    *wrong = CLEW_RUN_PROGRAM;
    g_auto(GStrv) program = split_program(form->texts[CLEW_RUN_PROGRAM], launcher, folder, error);
    if (!program)
        return NULL;
    *wrong = CLEW_RUN_BUNDLE;
    return check_bundle(form, error) ? join_arguments(form, launcher, program) : NULL;
}

char *clew_command_with_program(const char *command, const char *program) {
    g_autofree char *plain = clew_quote_word(program);
    g_autofree char *quoted =
        g_str_equal(plain, program) ? g_strdup(plain) : g_shell_quote(program);
    const char *rest = command + strspn(command, " ");
    for (char quote = 0; *rest && (quote || *rest != ' '); rest++) {
        if (*rest == '\\' && quote != '\'' && rest[1])
            rest++;
        else if (*rest == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *rest))
            quote = *rest;
    }
    return g_strconcat(quoted, rest, NULL);
}
