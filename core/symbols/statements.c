#include "symbols/statements.h"

#include <string.h>

enum { MOST_LINES = 16, CONTINUATION_COLUMN = 5 };

struct ClewStatements {
    GHashTable *sources; /* a GPtrArray of lines, by path */
};

ClewStatements *clew_statements_new(void) {
    ClewStatements statements = {
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return g_memdup2(&statements, sizeof statements);
}

void clew_statements_free(ClewStatements *statements) {
    g_hash_table_unref(statements->sources);
    g_free(statements);
}

/* Without comments at their ends. */
static GPtrArray *read_lines(const char *path, gboolean is_fortran) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return lines;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *comment = strstr(line, is_fortran ? "!" : "//");
        gsize length = comment ? (gsize)(comment - line) : strlen(line);
        g_ptr_array_add(lines, g_strchomp(g_strndup(line, length)));
    }
    return lines;
}

static gboolean is_fixed_form(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (!g_ascii_strcasecmp(ending, ".f") || !g_ascii_strcasecmp(ending, ".for"));
}

static gboolean continues(const char *line, const char *next, const char *path,
                          gboolean is_fortran) {
    if (!is_fortran)
        return *line && strchr(",(", line[strlen(line) - 1]);
    return g_str_has_suffix(line, "&") ||
           (is_fixed_form(path) && strspn(next, " ") == CONTINUATION_COLUMN);
}

char *clew_statement_at(ClewStatements *statements, const ClewScope *scope, gboolean is_fortran) {
    if (!scope->file)
        return g_strdup("");
    const char *folder = scope->folder && !g_path_is_absolute(scope->file) ? scope->folder : "";
    g_autofree char *path = g_build_filename(folder, scope->file, NULL);
    GPtrArray *source = g_hash_table_lookup(statements->sources, path);
    if (!source)
        g_hash_table_insert(statements->sources, g_strdup(path),
                            source = read_lines(path, is_fortran));
    char **lines = (char **)source->pdata;
    guint first = scope->line - 1;
    if (first >= source->len)
        return g_strdup("");
    while (first > 0 && scope->line - first < MOST_LINES &&
           continues(lines[first - 1], lines[first], path, is_fortran))
        first--;
    GString *text = g_string_new(lines[first]);
    for (guint i = first + 1; i < MIN(source->len, scope->line + MOST_LINES) &&
                              continues(lines[i - 1], lines[i], path, is_fortran);
         i++)
        g_string_append_printf(text, " %s", lines[i]);
    return g_string_free(is_fortran ? g_string_ascii_down(text) : text, FALSE);
}

static gboolean is_in_name(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

gboolean clew_statement_names(const char *statement, const char *name) {
    for (const char *at = statement; *name && (at = strstr(at, name)); at++)
        if ((at == statement || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return TRUE;
    return FALSE;
}

/* Or NULL. */
static char *name_before(const char *statement, const char *parenthesis) {
    const char *end = parenthesis;
    while (end > statement && g_ascii_isspace(end[-1]))
        end--;
    const char *start = end;
    while (start > statement && is_in_name(start[-1]))
        start--;
    return start < end ? g_strndup(start, (gsize)(end - start)) : NULL;
}

/* A keyword or a factor may come before the array. */
char *clew_statement_section(const char *statement) {
    const char *call = strstr(statement, "mpi_i");
    const char *list = call ? strchr(call, '(') : NULL;
    const char *opening = NULL;
    const char *ranges = NULL;
    int depth = 0;
    for (const char *at = list ? list + 1 : ""; *at && (depth > 0 || *at != ','); at++) {
        if (*at == '(' && depth == 0)
            opening = at;
        depth += (*at == '(') - (*at == ')');
        if (*at == ':' && depth == 1 && !ranges)
            ranges = opening;
        if (*at == '%' && depth == 0) /* a component may point anywhere */
            return NULL;
    }
    return ranges ? name_before(statement, ranges) : NULL;
}
