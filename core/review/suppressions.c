#include "review/suppressions.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "sheet/names.h"
#include "symbols/routine-names.h"

#include <string.h>

G_STATIC_ASSERT(CLEW_GAP < 64);

typedef struct {
    const char *path;
    char **lines;
    guint number; /* of the line at hand, from 1 */
} Reader;

static void clear_pattern(gpointer pattern) {
    g_clear_pointer(&((ClewFramePattern *)pattern)->name, g_pattern_spec_free);
}

static void free_suppression(gpointer data) {
    ClewSuppression *suppression = data;
    g_free(suppression->name);
    g_free(suppression->file);
    g_array_unref(suppression->frames);
    g_free(suppression);
}

GPtrArray *clew_suppressions_new(void) {
    return g_ptr_array_new_with_free_func(free_suppression);
}

/* The next line that is neither empty nor a comment, or NULL. */
static char *next_line(Reader *reader) {
    while (reader->lines[reader->number]) {
        char *line = g_strstrip(reader->lines[reader->number++]);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

static gboolean refuse(const Reader *reader, const char *reason, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "%s:%u: %s", reader->path, reader->number, reason);
}

static gboolean read_kinds(const Reader *reader, const char *list, guint64 *kinds, GError **error) {
    g_auto(GStrv) patterns = g_strsplit(list, ",", -1);
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        guint64 own = 0;
        for (ClewDiagnosticKind kind = CLEW_FINDING_OUTSIDE_MPI; kind < CLEW_GAP; kind++) {
            g_ptr_array_add(names, (char *)clew_diagnostic_kind_name(kind));
            if (g_pattern_match_simple(g_strstrip(*pattern), clew_diagnostic_kind_name(kind)))
                own |= (guint64)1 << kind;
        }
        if (own == 0) {
            g_autofree char *hint = clew_suggest_among(names, clew_intern(*pattern));
            g_autofree char *reason =
                g_strdup_printf("no kind of finding is called '%s'%s", *pattern, hint);
            return refuse(reader, reason, error);
        }
        *kinds |= own;
    }
    return *kinds != 0 || refuse(reader, "a kind of finding has to follow 'Clew:'", error);
}

static gboolean read_source(const Reader *reader, char *name, ClewFramePattern *pattern,
                            GError **error) {
    if (strchr(name, '/'))
        return refuse(reader, "src: takes a file's name without its folder", error);
    pattern->test = CLEW_FRAME_SOURCE;
    pattern->line = clew_line_of_site(name);
    if (pattern->line > 0)
        *strrchr(name, ':') = '\0';
    pattern->name = g_pattern_spec_new(name);
    return TRUE;
}

/* Valgrind has taught its users to write the linker's names for C++. */
static gboolean read_frame(const Reader *reader, char *line, ClewFramePattern *pattern,
                           GError **error) {
    char *name = strchr(line, ':') ? g_strchug(strchr(line, ':') + 1) : NULL;
    if (g_str_equal(line, "..."))
        return TRUE;
    if (name && *name && g_str_has_prefix(line, "src:"))
        return read_source(reader, name, pattern, error);
    if (!name || !*name || !(g_str_has_prefix(line, "fun:") || g_str_has_prefix(line, "obj:")))
        return refuse(reader, "expected fun:ROUTINE, src:FILE, obj:LIBRARY, ... or }", error);
    g_autofree char *plain =
        g_str_has_prefix(line, "fun:_Z") ? clew_name_symbol(name, FALSE) : g_strdup(name);
    pattern->test = *line == 'f' ? CLEW_FRAME_FUNCTION : CLEW_FRAME_MODULE;
    pattern->name = g_pattern_spec_new(plain);
    return TRUE;
}

static gboolean is_for_valgrind(const char *line) {
    static const char *const tools[] = {"memcheck:", "memcheck,", "helgrind:", "helgrind,", "drd:"};
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_ascii_strncasecmp(line, tools[i], strlen(tools[i])) == 0)
            return TRUE;
    return FALSE;
}

/* Leaves `kinds` empty for another tool's. */
static gboolean read_body(Reader *reader, ClewSuppression *entry, GError **error) {
    char *line = next_line(reader);
    if (!line || g_str_equal(line, "}") ||
        (g_ascii_strncasecmp(line, "clew:", 5) != 0 && !is_for_valgrind(line)))
        return refuse(reader,
                      "expected Clew:KIND, such as Clew:leaked-object, after the entry's name",
                      error);
    if (!is_for_valgrind(line) && !read_kinds(reader, line + 5, &entry->kinds, error))
        return FALSE;
    while ((line = next_line(reader)) && !g_str_equal(line, "}") && !g_str_equal(line, "{")) {
        ClewFramePattern pattern = {CLEW_FRAME_ANY_NUMBER};
        if (entry->kinds && !read_frame(reader, line, &pattern, error))
            return FALSE;
        g_array_append_val(entry->frames, pattern);
    }
    reader->number = g_strcmp0(line, "}") == 0 ? reader->number : entry->line;
    return g_strcmp0(line, "}") == 0 || refuse(reader, "this entry has no closing }", error);
}

gboolean clew_suppressions_read(GPtrArray *suppressions, const char *path, GError **error) {
    g_autofree char *text = clew_read_typed_file(path, "a file of suppressions", error);
    if (!text)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    Reader reader = {path, lines};
    for (const char *line; (line = next_line(&reader));) {
        if (!g_str_equal(line, "{"))
            return refuse(&reader, "an entry begins with { on a line of its own", error);
        ClewSuppression *entry = g_new(ClewSuppression, 1);
        *entry = (ClewSuppression){.file = g_strdup(path),
                                   .line = reader.number,
                                   .frames = g_array_new(FALSE, FALSE, sizeof(ClewFramePattern))};
        entry->name = g_strdup(next_line(&reader));
        g_array_set_clear_func(entry->frames, clear_pattern);
        g_ptr_array_add(suppressions, entry);
        if (!read_body(&reader, entry, error))
            return FALSE;
        if (entry->kinds == 0)
            g_ptr_array_remove_index(suppressions, suppressions->len - 1);
    }
    return TRUE;
}
