#include "instrumentation/selection.h"

#include "base/error.h"
#include "base/io/encoding.h"

#include <string.h>

static const char *const list_names[CLEW_N_LISTS] = {
    "EXCLUDE_LIST", "INCLUDE_LIST", "FILE_EXCLUDE_LIST", "FILE_INCLUDE_LIST", "INSTRUMENT_SECTION",
};

typedef struct {
    char *text;
    gboolean is_signature;
    char *file; /* that a `loops` entry is limited to, or NULL */
} Pattern;

static void free_pattern(gpointer pattern) {
    g_free(((Pattern *)pattern)->text);
    g_free(((Pattern *)pattern)->file);
    g_free(pattern);
}

void clew_selection_free(ClewSelectionFile *selection) {
    for (ClewList list = 0; list < CLEW_N_LISTS; list++)
        g_ptr_array_unref(selection->lists[list]);
    g_ptr_array_unref(selection->remarks);
    g_free(selection->text);
    g_free(selection);
}

static gboolean is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

/* g_string_replace() moves the rest of the text for each one that it finds. */
static char *replace_all(const char *text, const char *old, const char *new) {
    g_auto(GStrv) parts = g_strsplit(text, old, -1);
    return g_strjoinv(new, parts);
}

/* Tools differ in blanks, in where const stands and in writing struct, so these do not count. */
static char *normalise(const char *text) {
    static const char *const ignored[] = {"const", "struct", "class", "enum", "restrict", NULL};
    g_autoptr(GString) out = g_string_new(NULL);
    for (gsize n; *text; text += n) {
        for (n = 1; is_word_byte(*text) && is_word_byte(text[n]);)
            n++;
        g_autofree char *part = g_strndup(text, n);
        if (!g_ascii_isspace(*part) && !g_strv_contains(ignored, part))
            g_string_append(out, part);
    }
    return replace_all(out->str, "(void)", "()");
}

/* TAU's tools write a C routine as "int solve(int) C [{solver.c} {12,1}-{30,1}]". */
static Pattern routine_pattern(char *line) {
    char *place = strstr(line, " [{");
    if (place)
        *place = '\0';
    if (g_str_has_suffix(g_strchomp(line), " C"))
        line[strlen(line) - strlen(" C")] = '\0';
    gboolean is_signature = strpbrk(g_strchomp(line), "( \t") != NULL;
    return (Pattern){is_signature ? normalise(line) : g_strdup(line), is_signature};
}

static void add_pattern(ClewSelectionFile *selection, ClewList list, char *line) {
    char *closer = *line == '"' ? strrchr(line + 1, '"') : NULL;
    if (closer) {
        *closer = '\0';
        line++;
    }
    Pattern pattern = list <= CLEW_LIST_INCLUDE ? routine_pattern(line) : (Pattern){g_strdup(line)};
    g_ptr_array_add(selection->lists[list], g_memdup2(&pattern, sizeof pattern));
}

/* Reads ` key = "value"`, or a value without quotes or blanks. Returns what follows, or NULL. */
static char *read_field(char *text, char **key, char **value) {
    char *equals = strchr(text, '=');
    if (!equals)
        return NULL;
    *equals = '\0';
    *key = g_strstrip(text);
    *value = g_strchug(equals + 1);
    gboolean is_quoted = **value == '"';
    char *end = is_quoted ? strchr(++*value, '"') : *value + strcspn(*value, " \t");
    if (end && *end)
        *end++ = '\0';
    return end;
}

/* As in: loops file="solver.c" routine="#sweep#" */
static gboolean add_entry(ClewSelectionFile *selection, const char *place, char *line,
                          GError **error) {
    int length = (int)strcspn(line, " \t=");
    if (length != strlen("loops") || g_ascii_strncasecmp(line, "loops", strlen("loops")) != 0) {
        g_ptr_array_add(
            selection->remarks,
            g_strdup_printf("%s: the entry '%.*s' is not applied; only 'loops' entries are", place,
                            MIN(length, 60), line));
        return TRUE;
    }
    char *file = NULL, *routine = NULL, *key, *value;
    for (line += length; *g_strchug(line);) {
        if (!(line = read_field(line, &key, &value)))
            break;
        if (g_str_equal(key, "file"))
            file = value;
        else if (g_str_equal(key, "routine"))
            routine = value;
        else if (!g_str_equal(key, "level"))
            return clew_fail(error, CLEW_ERROR_INPUT, "%s: a 'loops' entry has no '%.60s'", place,
                             key);
        else if (!g_str_equal(value, "1"))
            g_ptr_array_add(
                selection->remarks,
                g_strdup_printf("%s: 'level' is not applied; only outer loops are measured",
                                place));
    }
    if (!line || !routine)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: expected loops routine=\"NAME\", perhaps with file=\"NAME\"", place);
    Pattern pattern = routine_pattern(routine);
    pattern.file = g_strdup(file);
    g_ptr_array_add(selection->lists[CLEW_LIST_INSTRUMENT], g_memdup2(&pattern, sizeof pattern));
    return TRUE;
}

/* Returns CLEW_N_LISTS unless the line is `prefix` and the name of a list. */
static ClewList list_after(const char *line, const char *prefix) {
    ClewList list = g_str_has_prefix(line, prefix) ? 0 : CLEW_N_LISTS;
    while (list < CLEW_N_LISTS && !g_str_equal(line + strlen(prefix), list_names[list]))
        list++;
    return list;
}

static gboolean read_lines(ClewSelectionFile *selection, const char *name, char **lines,
                           GError **error) {
    ClewList open = CLEW_N_LISTS;
    guint opened_at = 0;
    for (guint number = 1; lines[number - 1]; number++) {
        char *line = g_strstrip(lines[number - 1]);
        ClewList begun = list_after(line, "BEGIN_");
        ClewList ended = list_after(line, "END_");
        if (!*line || *line == '#')
            continue;
        if (open == CLEW_N_LISTS && begun == CLEW_N_LISTS)
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "%s:%u: '%.60s' is in no list; one starts with a line such as "
                             "BEGIN_EXCLUDE_LIST",
                             name, number, line);
        if (open == CLEW_N_LISTS) {
            open = begun;
            opened_at = number;
        } else if (ended == open) {
            open = CLEW_N_LISTS;
        } else if (begun != CLEW_N_LISTS || ended != CLEW_N_LISTS) {
            break;
        } else if (open == CLEW_LIST_INSTRUMENT) {
            g_autofree char *place = g_strdup_printf("%s:%u", name, number);
            if (!add_entry(selection, place, line, error))
                return FALSE;
        } else {
            add_pattern(selection, open, line);
        }
    }
    return open == CLEW_N_LISTS ||
           clew_fail(error, CLEW_ERROR_INPUT, "%s:%u: BEGIN_%s has no END_%s", name, opened_at,
                     list_names[open], list_names[open]);
}

ClewSelectionFile *clew_selection_parse(const char *name, const char *text, GError **error) {
    g_autoptr(ClewSelectionFile) selection = g_new0(ClewSelectionFile, 1);
    selection->text = g_strdup(text);
    selection->remarks = g_ptr_array_new_with_free_func(g_free);
    for (ClewList list = 0; list < CLEW_N_LISTS; list++)
        selection->lists[list] = g_ptr_array_new_with_free_func(free_pattern);
    g_autofree char *plain = replace_all(text, "\u00a0", " "); /* as pasted from a web page */
    g_auto(GStrv) lines = g_strsplit(plain, strchr(text, '\n') ? "\n" : "\r", -1);
    return read_lines(selection, name, lines, error) ? g_steal_pointer(&selection) : NULL;
}

ClewSelectionFile *clew_selection_load(const char *path, GError **error) {
    /* Every compilation reads it anew, so a pipe would not do. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: a selection is a plain file", path);
        return NULL;
    }
    g_autofree char *text = clew_read_typed_file(path, "a selection", error);
    return text ? clew_selection_parse(path, text, error) : NULL;
}

/* `any` stands for any text and '?' for one character. GLib's patterns would take the '*' of a
 * pointer for a wildcard. */
static gboolean matches(const char *pattern, const char *text, char any, gboolean folds_case) {
    const char *after_any = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == any) {
            after_any = ++pattern;
            retry = text;
        } else if (*pattern == '?') {
            pattern++;
            text = g_utf8_find_next_char(text, NULL);
        } else if (folds_case ? g_ascii_tolower(*pattern) == g_ascii_tolower(*text)
                              : *pattern == *text) {
            pattern++;
            text++;
        } else if (after_any) {
            pattern = after_any;
            text = ++retry;
        } else {
            return FALSE;
        }
    }
    while (*pattern == any)
        pattern++;
    return !*pattern;
}

/* A pattern may leave out any of the leading folders, but without a slash it means the name. */
static gboolean matches_file(const char *pattern, const char *path) {
    pattern += g_str_has_prefix(pattern, "./") ? 2 : 0;
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if ((strchr(pattern, '/') || !strchr(tail, '/')) && matches(pattern, tail, '*', FALSE))
            return TRUE;
    return FALSE;
}

static gboolean lists_file(const GPtrArray *list, const char *path) {
    for (guint i = 0; i < list->len; i++)
        if (matches_file(((const Pattern *)list->pdata[i])->text, path))
            return TRUE;
    return FALSE;
}

gboolean clew_selection_takes_file(const ClewSelectionFile *selection, const char *path) {
    const GPtrArray *included = selection->lists[CLEW_LIST_FILE_INCLUDE];
    return !lists_file(selection->lists[CLEW_LIST_FILE_EXCLUDE], path) &&
           (included->len == 0 || lists_file(included, path));
}

/* The name, without its templates' arguments, and then without each scope in turn. */
static GPtrArray *list_names_of(const ClewSymbol *symbol) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) plain = g_string_new(NULL);
    const char *c = symbol->name;
    for (int depth = 0; *c && !g_str_has_prefix(c, "operator"); c++) {
        depth += *c == '<';
        if (depth == 0)
            g_string_append_c(plain, *c);
        depth -= *c == '>';
    }
    g_string_append(plain, c);
    g_ptr_array_add(names, g_strdup(symbol->name));
    for (const char *tail = plain->str; tail;
         tail = strstr(tail, "::") ? strstr(tail, "::") + 2 : NULL)
        g_ptr_array_add(names, g_strdup(tail));
    return names;
}

/* With and without the result, and with the types as the linker and as the source names them. */
static GPtrArray *list_signatures_of(const ClewSymbol *symbol) {
    GPtrArray *signatures = g_ptr_array_new_with_free_func(g_free);
    const char *declared = symbol->declared ? symbol->declared : symbol->signature;
    const char *const forms[] = {declared, symbol->signature};
    g_autofree char *call = g_strconcat(symbol->name, "(", NULL);
    const char *declared_name = strstr(declared, call);
    g_autofree char *result =
        g_strndup(declared, declared_name ? (gsize)(declared_name - declared) : 0);
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *from_name = strstr(forms[i], call) ? strstr(forms[i], call) : forms[i];
        g_autofree char *with_result = g_strconcat(result, from_name, NULL);
        g_ptr_array_add(signatures, normalise(forms[i]));
        g_ptr_array_add(signatures, normalise(from_name));
        g_ptr_array_add(signatures, normalise(with_result));
    }
    return signatures;
}

static gboolean lists_routine(const GPtrArray *list, const ClewSymbol *symbol) {
    if (list->len == 0)
        return FALSE;
    g_autoptr(GPtrArray) names = list_names_of(symbol);
    g_autoptr(GPtrArray) signatures = list_signatures_of(symbol);
    for (guint i = 0; i < list->len; i++) {
        const Pattern *pattern = list->pdata[i];
        const GPtrArray *texts = pattern->is_signature ? signatures : names;
        for (guint k = 0; k < texts->len; k++)
            if (matches(pattern->text, texts->pdata[k], '#', symbol->is_fortran))
                return TRUE;
    }
    return FALSE;
}

gboolean clew_selection_takes_routine(const ClewSelectionFile *selection,
                                      const ClewSymbol *symbol) {
    const GPtrArray *included = selection->lists[CLEW_LIST_INCLUDE];
    return (!symbol->unit || clew_selection_takes_file(selection, symbol->unit)) &&
           !lists_file(selection->lists[CLEW_LIST_FILE_EXCLUDE], symbol->file) &&
           !lists_routine(selection->lists[CLEW_LIST_EXCLUDE], symbol) &&
           (included->len == 0 || lists_routine(included, symbol));
}

gboolean clew_selection_takes_loops(const ClewSelectionFile *selection, const char *path,
                                    const ClewSymbol *symbol) {
    const GPtrArray *entries = selection->lists[CLEW_LIST_INSTRUMENT];
    g_autoptr(GPtrArray) of_file = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        Pattern *entry = entries->pdata[i];
        if (!entry->file || matches_file(entry->file, path))
            g_ptr_array_add(of_file, entry);
    }
    return clew_selection_takes_file(selection, path) &&
           (symbol ? lists_routine(of_file, symbol) : of_file->len > 0);
}
