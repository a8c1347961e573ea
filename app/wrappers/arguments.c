#include "arguments.h"

#include <string.h>

enum { DEEPEST_RESPONSE_FILE = 8 };

typedef struct {
    ClewCompilerArguments *arguments;
    char *expecting;    /* the option whose value comes next, or NULL */
    char *language;     /* -x makes any file a source */
    gboolean is_header; /* ... or a header to precompile */
    int depth;
} Scan;

static gboolean is_among(const char *word, const char *list) {
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    return !strchr(word, ' ') && strstr(list, padded);
}

static gboolean takes_value(const char *word) {
    return is_among(word,
                    " -o -x -I -L -l -D -U -J -B -T -u -e -z -A -MF -MT -MQ -MJ -include "
                    "-imacros -isystem -iquote -idirafter -iprefix -iwithprefix -isysroot "
                    "-iwithprefixbefore -imultilib -include-pch -Xlinker -Xassembler "
                    "-Xpreprocessor -Xclang -mllvm -target -aux-info -dumpbase -dumpdir "
                    "-dumpbase-ext -wrapper -specs -fintrinsic-modules-path --param --sysroot ");
}

static ClewGoal goal_of(const char *word) {
    if (is_among(word, " -E -M -MM -fsyntax-only --version --help --target-help -dumpversion "
                       "-dumpfullversion -dumpmachine -dumpspecs -### -Wl,--version -compile-info "
                       "-compile_info -link-info -link_info ") ||
        g_str_has_prefix(word, "-print-") || g_str_has_prefix(word, "--print-") ||
        g_str_has_prefix(word, "--help=") ||
        strstr(word, "-showme:") == word + strspn(word, "-") - 1)
        return CLEW_GOAL_NO_CODE;
    if (g_str_equal(word, "-S"))
        return CLEW_GOAL_ASSEMBLY;
    if (g_str_equal(word, "-c"))
        return CLEW_GOAL_OBJECTS;
    return g_str_equal(word, "-r") ? CLEW_GOAL_PARTIAL_LINK : CLEW_GOAL_LINK;
}

static void take_value(Scan *scan, const char *option, const char *value) {
    ClewCompilerArguments *arguments = scan->arguments;
    if (g_str_equal(option, "-o")) {
        g_free(arguments->output);
        arguments->output = g_strdup(value);
    } else if (g_str_equal(option, "-x")) {
        g_free(scan->language);
        scan->language = g_str_equal(value, "none") ? NULL : g_strdup(value);
        scan->is_header = g_str_has_suffix(value, "-header");
    } else if (g_str_equal(option, "-l")) {
        arguments->n_inputs++;
    }
}

static ClewRole take_file(Scan *scan, const char *word) {
    ClewCompilerArguments *arguments = scan->arguments;
    const char *ending = strrchr(word, '.');
    g_autofree char *lower = g_ascii_strdown(ending ? ending + 1 : "?", -1);
    gboolean is_header = scan->language ? scan->is_header : is_among(lower, " h hh hpp hxx ");
    arguments->n_inputs++;
    arguments->reads_input |= g_str_equal(word, "-") || g_str_equal(word, "/dev/stdin") ||
                              g_str_has_prefix(word, "/dev/fd/");
    if (is_header)
        arguments->goal = MAX(arguments->goal, CLEW_GOAL_ASSEMBLY); /* it makes no object either */
    if (!is_header && !scan->language &&
        !is_among(lower, " c i cc cp cxx cpp c++ ii f for ftn fpp f77 f90 f95 f03 f08 "))
        return CLEW_ROLE_INPUT;
    g_ptr_array_add(arguments->sources, g_strdup(word));
    return is_header ? CLEW_ROLE_INPUT : CLEW_ROLE_SOURCE;
}

static ClewRole role_of(const char *option) {
    if (g_str_has_prefix(option, "-M") || g_str_has_prefix(option, "-Wp,-M"))
        return CLEW_ROLE_DEPENDENCIES;
    if (is_among(option, " -include -imacros "))
        return CLEW_ROLE_FORCED_INCLUDE;
    if (option[1] == 'o' || goal_of(option) != CLEW_GOAL_LINK)
        return CLEW_ROLE_PRODUCT;
    return option[1] == 'x'   ? CLEW_ROLE_LANGUAGE
           : option[1] == 'l' ? CLEW_ROLE_INPUT
                              : CLEW_ROLE_OPTION;
}

static void clear_word(gpointer word) {
    g_free(((ClewWord *)word)->text);
    g_free(((ClewWord *)word)->language);
}

static void scan_word(Scan *scan, const char *word);

static gboolean scan_response_file(Scan *scan, const char *path) {
    g_autofree char *text = NULL;
    g_auto(GStrv) words = NULL;
    if (scan->depth == DEEPEST_RESPONSE_FILE || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL) ||
        !g_shell_parse_argv(text, NULL, &words, NULL))
        return FALSE;
    scan->depth++;
    for (char **word = words; *word; word++)
        scan_word(scan, *word);
    scan->depth--;
    return TRUE;
}

static void scan_word(Scan *scan, const char *word) {
    if (*word == '@' && scan_response_file(scan, word + 1))
        return;
    g_autofree char *option = g_steal_pointer(&scan->expecting);
    gboolean is_file = !option && (*word != '-' || !word[1]);
    ClewWord parsed = {g_strdup(word), is_file ? CLEW_ROLE_INPUT : role_of(option ? option : word),
                       g_strdup(scan->language)};
    if (option)
        take_value(scan, option, word);
    else if (is_file)
        parsed.role = take_file(scan, word);
    else if (takes_value(word))
        scan->expecting = g_strdup(word);
    else if (strchr("oxl", word[1]) && goal_of(word) == CLEW_GOAL_LINK)
        take_value(scan, (char[]){'-', word[1], '\0'}, word + 2);
    else
        scan->arguments->goal = MAX(scan->arguments->goal, goal_of(word));
    g_array_append_val(scan->arguments->parsed, parsed);
}

void clew_compiler_arguments_read(ClewCompilerArguments *arguments, char **words) {
    *arguments = (ClewCompilerArguments){.words = g_ptr_array_new(),
                                         .parsed = g_array_new(FALSE, FALSE, sizeof(ClewWord)),
                                         .sources = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(arguments->parsed, clear_word);
    Scan scan = {arguments};
    for (; *words; words++) {
        if (!scan.expecting && is_among(*words, " -show --show -showme --showme ")) {
            arguments->shows = TRUE;
            continue;
        }
        g_ptr_array_add(arguments->words, *words);
        scan_word(&scan, *words);
    }
    if (scan.expecting || (arguments->n_inputs == 0 && !arguments->shows))
        arguments->goal = CLEW_GOAL_NO_CODE; /* the compiler has the answer, or the complaint */
    g_free(scan.expecting);
    g_free(scan.language);
}

void clew_compiler_arguments_clear(ClewCompilerArguments *arguments) {
    g_clear_pointer(&arguments->words, g_ptr_array_unref);
    g_clear_pointer(&arguments->parsed, g_array_unref);
    g_clear_pointer(&arguments->sources, g_ptr_array_unref);
    g_clear_pointer(&arguments->output, g_free);
}

char *clew_compiler_arguments_product(const ClewCompilerArguments *arguments, const char *source) {
    if (arguments->output || !source)
        return g_strdup(arguments->output ? arguments->output : "a.out");
    g_autofree char *name = g_path_get_basename(source);
    if (strrchr(name, '.'))
        *strrchr(name, '.') = '\0';
    return g_strconcat(name, ".o", NULL);
}

gboolean clew_compiler_arguments_have(const ClewCompilerArguments *arguments, const char *prefix) {
    for (guint i = 0; i < arguments->parsed->len; i++)
        if (g_str_has_prefix(g_array_index(arguments->parsed, ClewWord, i).text, prefix))
            return TRUE;
    return FALSE;
}
