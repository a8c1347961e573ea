#include "directives.h"

#include "base/error.h"
#include "statements.h"

#define PRAGMA "^([ \\t]*#[ \\t]*pragma[ \\t]+)"
#define SENTINEL "^([ \\t]*!|[c*])\\$"
#define HIDDEN "      continue ! clew_hidden"

/* opari2 knows OpenMP 3. It takes newer directives that begin like an older one for that. */
#define NEWER                                                                                      \
    "((end\\s*)?(parallel\\s*)?((for|do)\\s*simd|master\\s*taskloop|masked|loop)\\b|(end\\s*)?"    \
    "parallel\\s*master\\b|(taskwait|ordered)\\s+depend)"

/* It adds barriers and calls, which would undo a cancellation and cannot run on a device. */
#define UNFIT "(cancel|target|teams|declare\\s*target|metadirective)"

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static gboolean has(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = compile(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

static void replace(char **text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = compile(pattern);
    g_autofree char *old = *text;
    *text = g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

static gboolean convert_name(const GMatchInfo *match, GString *text, gpointer escapes) {
    g_autofree char *start = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *path = *name == '<' ? g_strdup(name) : g_canonicalize_filename(name, NULL);
    g_autofree char *other =
        escapes ? g_uri_escape_string(path, "/<>", TRUE) : g_uri_unescape_string(name, NULL);
    g_string_append_printf(text, "%s%s\"", start, other ? other : name);
    return FALSE;
}

/* opari2 ends a file's name at its first blank, and would look for it beside the copy. So it gets
 * whole paths, as in a URI. */
static void convert_names(char **text, gboolean escapes) {
    g_autoptr(GRegex) regex = compile("^(#(?:line)? \\d+ \")(.*)\"");
    g_autofree char *old = *text;
    *text =
        g_regex_replace_eval(regex, old, -1, 0, 0, convert_name, GINT_TO_POINTER(escapes), NULL);
}

typedef struct {
    gsize offset;
    char brace;
} Brace;

static int compare_braces(gconstpointer a, gconstpointer b) {
    return (((const Brace *)a)->offset > ((const Brace *)b)->offset) -
           (((const Brace *)a)->offset < ((const Brace *)b)->offset);
}

/* Without braces, opari2 takes all to the end of a line for a directive's statement or a loop's
 * body. A macro may have put more there. */
static void add_braces(char **text) {
    g_autofree char *old = *text;
    g_autoptr(GRegex) regex = compile(
        PRAGMA "omp[ \\t]+(?:(?:parallel[ \\t]+)?(for)|parallel|single|master|critical|task)\\b.*");
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GArray) braces = g_array_new(FALSE, FALSE, sizeof(Brace));
    for (g_regex_match(regex, old, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        gboolean is_loop = g_match_info_get_match_count(match) > 2;
        const char *start = is_loop ? clew_skip_group(clew_skip_group(old + end)) : old + end;
        const char *first = clew_skip_blanks(start);
        if (*first == '{' || (*first == '#' && !is_loop))
            continue;
        Brace pair[] = {{(gsize)((is_loop ? start : first) - old), '{'},
                        {(gsize)(clew_skip_statement(start) - old), '}'}};
        g_array_append_vals(braces, pair, 2);
    }
    g_array_sort(braces, compare_braces);
    GString *braced = g_string_new(NULL);
    gsize done = 0;
    for (guint i = 0; i < braces->len; done = g_array_index(braces, Brace, i++).offset) {
        const Brace *brace = &g_array_index(braces, Brace, i);
        g_string_append_c(g_string_append_len(braced, old + done, (gssize)(brace->offset - done)),
                          brace->brace);
    }
    *text = g_string_free(g_string_append(braced, old + done), FALSE);
}

static void prepare_c(char **text) {
    replace(text, PRAGMA "omp(?=[ \\t]+" NEWER ")", "\\1clew_hidden");
    add_braces(text);
    replace(text, "^void POMP2_Taskwait_end\\(.*;$",
            "\\0\\n___POMP2_INCLUDE___"); /* the regions go there */
}

/* Each line of a directive becomes a statement, since opari2 ends a loop only at the next one. */
static void hide_newer_fortran(char **text) {
    const char *continued =
        "^(" HIDDEN ".*(&[ \\t\\r]*\\n(?=[ \\t]*!\\$omp)|\\n(?=[c*!]\\$omp[^ 0\\t])))";
    replace(text, SENTINEL "omp[ \\t]+" NEWER, HIDDEN "\\0");
    while (has(*text, continued))
        replace(text, continued, "\\1" HIDDEN);
}

gboolean clew_directives_prepare(const char *source, const char *copy, gboolean is_fortran,
                                 gboolean is_preprocessed, gboolean *has_directives,
                                 GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(source, &text, NULL, error))
        return FALSE;
    *has_directives = has(text, is_fortran ? SENTINEL "omp" : PRAGMA "omp\\b");
    if (has(text, is_fortran ? SENTINEL "omp[ \\t]+" UNFIT : PRAGMA "omp[ \\t]+" UNFIT))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "opari2 cannot rewrite a source that cancels constructs or uses devices");
    if (is_fortran)
        hide_newer_fortran(&text);
    else
        prepare_c(&text);
    g_autofree char *name = g_strescape(source, NULL);
    g_autofree char *whole =
        is_preprocessed ? g_steal_pointer(&text) : g_strdup_printf("# 1 \"%s\"\n%s", name, text);
    convert_names(&whole, TRUE);
    return g_file_set_contents(copy, whole, -1, error);
}

/* A contained procedure would otherwise take the function for a variable of its host. */
static gboolean mend_declarations(const char *rewritten, GError **error) {
    g_autofree char *path = g_strconcat(rewritten, ".opari.inc", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return FALSE;
    replace(&text, " :: pomp2_lib_get_max_threads", ", external\\0");
    return g_file_set_contents(path, text, -1, error);
}

gboolean clew_directives_finish(const char *rewritten, gboolean is_fortran, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(rewritten, &text, NULL, error))
        return FALSE;
    convert_names(&text, FALSE);
    if (is_fortran) {
        replace(&text, "^" HIDDEN, "");
        replace(&text, "^#line ", "# "); /* which needs no preprocessor */
    } else {
        replace(&text, PRAGMA "clew_hidden", "\\1omp");
        /* The source need not include omp.h. */
        replace(&text, "(pomp2_num_threads = )omp_get_max_threads", "\\1POMP2_Lib_get_max_threads");
    }
    return g_file_set_contents(rewritten, text, -1, error) &&
           (!is_fortran || mend_declarations(rewritten, error));
}
