#include "rewriting.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/io/paths.h"
#include "commands.h"
#include "common/command.h"
#include "directives.h"

#include <string.h>

#define LOOP_MARKER "clew-loops"

typedef struct {
    const ClewWrapper *wrapper;
    const ClewWord *word;
    GString *messages;
    char *folder; /* its own */
    char *home;   /* the original's */
    char *latest; /* the original, or the latest copy */
    gboolean is_changed;
} Source;

static void clear_source(Source *source) {
    g_free(source->folder);
    g_free(source->home);
    g_free(source->latest);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, clear_source)

static const ClewWord *word_at(const ClewWrapper *wrapper, guint i) {
    return &g_array_index(wrapper->arguments.parsed, ClewWord, i);
}

static gboolean is_fortran(const ClewWord *source) {
    const char *ending = strrchr(source->text, '.');
    return source->language ? *source->language == 'f' : g_ascii_tolower(ending[1]) == 'f';
}

static gboolean has_openmp(const ClewWrapper *wrapper, const ClewWord *source) {
    return wrapper->config->settings.modules & CLEW_MODULE_OPENMP &&
           clew_compiler_arguments_have(&wrapper->arguments, "-fopenmp") &&
           (!wrapper->selection || clew_selection_takes_file(wrapper->selection, source->text));
}

static gboolean asks_for_loops(const ClewWrapper *wrapper, const ClewWord *source) {
    return wrapper->selection && clew_selection_takes_loops(wrapper->selection, source->text, NULL);
}

static gboolean has_loops(const ClewWrapper *wrapper, const ClewWord *source) {
    g_autofree char *marker = clew_own_path(CLEW_FOLDER_HELPERS, LOOP_MARKER);
    return asks_for_loops(wrapper, source) && !is_fortran(source) &&
           g_file_test(marker, G_FILE_TEST_IS_EXECUTABLE);
}

gboolean clew_wants_rewriting(const ClewWrapper *wrapper) {
    gboolean wants = FALSE;
    for (guint i = 0; i < wrapper->arguments.parsed->len; i++) {
        const ClewWord *word = word_at(wrapper, i);
        if (word->role != CLEW_ROLE_SOURCE)
            continue;
        if (asks_for_loops(wrapper, word) && !has_loops(wrapper, word))
            clew_wrapper_say("warning: 'loops' entries are not applied to %s: %s", word->text,
                             is_fortran(word) ? "they are for C and C++"
                                              : LOOP_MARKER " is not installed; it needs libclang");
        wants |= has_loops(wrapper, word) || has_openmp(wrapper, word);
    }
    return wants && !wrapper->arguments.reads_input;
}

gboolean clew_can_rewrite(const ClewWrapper *wrapper, GError **error) {
    g_autofree char *found = g_find_program_in_path("opari2");
    return found || !(wrapper->config->settings.modules & CLEW_MODULE_OPENMP) ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "the module openmp needs the program opari2; install it");
}

static void add_words(GStrvBuilder *words, const ClewWrapper *wrapper, guint roles) {
    for (guint i = 0; i < wrapper->arguments.parsed->len; i++)
        if (roles & 1U << word_at(wrapper, i)->role)
            g_strv_builder_add(words, word_at(wrapper, i)->text);
}

int clew_check_originals(const ClewWrapper *wrapper) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_words(builder, wrapper, ~(1U << CLEW_ROLE_INPUT));
    g_strv_builder_add_many(builder, "-fsyntax-only", "-Wno-unused-command-line-argument", NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    if (!wrapper->config->is_clang || wrapper->language == CLEW_FORTRAN)
        g_clear_pointer(&words[g_strv_length(words) - 1], g_free);
    g_auto(GStrv) command = clew_compiler_command(wrapper, words);
    return clew_run_stage(wrapper, command, NULL);
}

/* Where a stage is to write. A compiler goes by the name, so each has a folder. */
static char *name_copy(const Source *source, const char *stage) {
    g_autofree char *folder = g_build_filename(source->folder, stage, NULL);
    g_autofree char *name = g_path_get_basename(source->word->text);
    if (!source->wrapper->arguments.shows)
        g_mkdir_with_parents(folder, 0777);
    return g_build_filename(folder, name, NULL);
}

/* Takes `copy`, which the command makes. */
static int run_stage(Source *source, char **command, char *copy) {
    g_autofree char *messages = NULL;
    int status = clew_run_stage(source->wrapper, command, &messages);
    g_string_append(source->messages, messages ? messages : "");
    g_free(source->latest);
    source->latest = copy;
    return status;
}

static void add_language(GStrvBuilder *words, const Source *source) {
    if (source->word->language)
        g_strv_builder_add_many(words, "-x", source->word->language, NULL);
}

/* The marker parses with the options that MPI's wrapper would give the compiler. */
static int mark_loops(Source *source) {
    const ClewWrapper *wrapper = source->wrapper;
    g_autofree char *marker = clew_own_path(CLEW_FOLDER_HELPERS, LOOP_MARKER);
    g_autofree char *copy = name_copy(source, "loops");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, marker, wrapper->options.selection, source->latest, copy,
                            NULL);
    g_auto(GStrv) folders = clew_list_include_options(wrapper);
    if (wrapper->language == CLEW_CXX && !source->word->language)
        g_strv_builder_add(builder, "-xc++");
    add_language(builder, source);
    add_words(builder, wrapper, 1U << CLEW_ROLE_OPTION | 1U << CLEW_ROLE_FORCED_INCLUDE);
    g_strv_builder_addv(builder, (const char **)folders);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    source->is_changed = TRUE;
    return run_stage(source, command, g_steal_pointer(&copy));
}

static gboolean needs_preprocessing(const Source *source) {
    const ClewCompilerArguments *arguments = &source->wrapper->arguments;
    const char *ending = strrchr(source->word->text, '.');
    if (!is_fortran(source->word) || clew_compiler_arguments_have(arguments, "-cpp"))
        return TRUE;
    if (source->word->language)
        return g_str_has_suffix(source->word->language, "cpp-input");
    return (ending[1] == 'F' || g_str_equal(ending, ".fpp")) &&
           !clew_compiler_arguments_have(arguments, "-nocpp");
}

static void add_own_header(GStrvBuilder *words, const char *name) {
    g_autofree char *path = clew_own_path(CLEW_FOLDER_TRACERS, name);
    g_strv_builder_add_many(words, "-include", path, NULL);
}

/* opari2 knows no conditions or macros, and would not see into headers. */
static int preprocess(Source *source) {
    g_autofree char *copy = name_copy(source, "preprocessed");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (source->is_changed) {
        g_strv_builder_add_many(builder, "-iquote", source->home, NULL);
        add_own_header(builder, "clew-constructs.h");
    }
    add_words(builder, source->wrapper, 1U << CLEW_ROLE_OPTION | 1U << CLEW_ROLE_FORCED_INCLUDE);
    if (!is_fortran(source->word) && has_openmp(source->wrapper, source->word))
        add_own_header(builder, "clew-pomp.h");
    add_language(builder, source);
    g_strv_builder_add_many(builder, "-w", "-E", source->latest, "-o", copy, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) command = clew_compiler_command(source->wrapper, words);
    return run_stage(source, command, g_steal_pointer(&copy));
}

static gboolean is_fixed_form(const Source *source) {
    const ClewCompilerArguments *arguments = &source->wrapper->arguments;
    const ClewWord *word = source->word;
    gboolean is_old = word->language
                          ? g_str_has_prefix(word->language, "f77")
                          : !g_regex_match_simple("\\.[fF][09].$", word->text, G_REGEX_RAW, 0);
    return clew_compiler_arguments_have(arguments, "-ffixed-form") ||
           (is_old && !clew_compiler_arguments_have(arguments, "-ffree-form"));
}

static gboolean is_cxx(const Source *source) {
    const ClewWord *word = source->word;
    return word->language
               ? g_str_has_prefix(word->language, "c++")
               : source->wrapper->language == CLEW_CXX ||
                     !(g_str_has_suffix(word->text, ".c") || g_str_has_suffix(word->text, ".i"));
}

static int say_failure(Source *source, const GError *error) {
    g_string_append_printf(source->messages, "%s: %s: %s\n", g_get_prgname(), source->word->text,
                           error->message);
    return CLEW_EXIT_FAILED;
}

/* Atomics, flushes and locks are too short to time. */
static int run_opari(Source *source, gboolean is_preprocessed) {
    gboolean shows = source->wrapper->arguments.shows, has_directives = TRUE;
    gboolean fortran = is_fortran(source->word);
    g_autofree char *input = name_copy(source, "directives");
    g_autoptr(GError) error = NULL;
    if (!shows && !clew_directives_prepare(source->latest, input, fortran, is_preprocessed,
                                           &has_directives, &error))
        return say_failure(source, error);
    if (!has_directives)
        return 0;
    g_autofree char *copy = name_copy(source, "openmp");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "opari2", "--preprocessed",
                            "--disable=omp:atomic,flush,locks,ordered", "--omp-task-untied=keep",
                            "--omp-task-untied=no-warn",
                            fortran          ? "--f90"
                            : is_cxx(source) ? "--c++"
                                             : "--c",
                            NULL);
    if (fortran)
        g_strv_builder_add(builder, is_fixed_form(source) ? "--fix-form" : "--free-form");
    g_strv_builder_add_many(builder, input, copy, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    source->is_changed = TRUE;
    int status = run_stage(source, command, g_steal_pointer(&copy));
    if (status == 0 && !shows && !clew_directives_finish(source->latest, fortran, &error))
        return say_failure(source, error);
    return status;
}

static int rewrite(Source *source) {
    gboolean preprocesses = needs_preprocessing(source);
    int status = has_loops(source->wrapper, source->word) ? mark_loops(source) : 0;
    if (status == 0 && preprocesses)
        status = preprocess(source);
    if (status == 0 && has_openmp(source->wrapper, source->word))
        status = run_opari(source, preprocesses);
    return status;
}

/* Debugging information names the original, and Fortran includes files from beside it. */
static void add_copy(GStrvBuilder *words, const Source *source) {
    g_autofree char *folder = g_path_get_dirname(source->latest);
    g_autofree char *mapping = g_strdup_printf("-fdebug-prefix-map=%s=%s", folder, source->home);
    g_strv_builder_add_many(words, mapping, "-I", source->home, source->latest, NULL);
}

static void make_folder(const ClewWrapper *wrapper, ClewRewriting *rewriting, GError **error) {
    const ClewCompilerArguments *arguments = &wrapper->arguments;
    g_autofree char *product = clew_compiler_arguments_product(
        arguments, arguments->goal == CLEW_GOAL_LINK ? NULL : arguments->sources->pdata[0]);
    rewriting->keeps_folder = wrapper->options.keeps_files || arguments->shows;
    rewriting->folder = rewriting->keeps_folder ? g_strconcat(product, ".clew.sources", NULL)
                                                : g_dir_make_tmp("clew-XXXXXX", error);
}

int clew_rewrite_sources(const ClewWrapper *wrapper, ClewRewriting *rewriting) {
    g_autoptr(GError) error = NULL;
    make_folder(wrapper, rewriting, &error);
    if (error) {
        clew_wrapper_say("%s", error->message);
        return CLEW_EXIT_FAILED;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    GString *messages = g_string_new(NULL);
    gboolean is_changed = FALSE;
    int status = 0;
    for (guint i = 0, n = 0; i < wrapper->arguments.parsed->len && status == 0; i++) {
        const ClewWord *word = word_at(wrapper, i);
        if (word->role == CLEW_ROLE_SOURCE) {
            g_auto(Source) source = {wrapper,
                                     word,
                                     messages,
                                     g_strdup_printf("%s/%u", rewriting->folder, ++n),
                                     g_path_get_dirname(word->text),
                                     g_strdup(word->text)};
            status = rewrite(&source);
            is_changed |= source.is_changed;
            add_copy(words, &source);
        } else if (word->role < CLEW_ROLE_DEPENDENCIES) {
            g_strv_builder_add(words, word->text);
        }
    }
    g_strv_builder_add(words, "-w");
    rewriting->words = is_changed ? g_strv_builder_end(words) : NULL;
    rewriting->messages = g_string_free(messages, FALSE);
    return status;
}

void clew_rewriting_clear(ClewRewriting *rewriting) {
    if (rewriting->folder && !rewriting->keeps_folder)
        clew_remove_tree(rewriting->folder);
    g_free(rewriting->folder);
    g_free(rewriting->messages);
    g_strfreev(rewriting->words);
}
