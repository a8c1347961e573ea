#include "view/excerpt.h"

#include "view/recorded.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { CONTEXT = 2, LONGEST_LINE = 200, LARGEST_FILE = 32 << 20 };

static char *find_in_unit(Dwarf_Die *unit, const char *name) {
    Dwarf_Files *files;
    size_t n_files = 0;
    dwarf_getsrcfiles(unit, &files, &n_files);
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    for (size_t i = 0; i < n_files; i++) {
        const char *path = dwarf_filesrc(files, i, NULL, NULL);
        g_autofree char *base = g_path_get_basename(path ? path : "");
        if (g_str_equal(base, name))
            return g_canonicalize_filename(path, folder && *folder == '/' ? folder : NULL);
    }
    return NULL;
}

static char *find_in_program(const char *program, const char *name) {
    int file = g_file_test(program, G_FILE_TEST_IS_REGULAR)
                   ? g_open(program, O_RDONLY | O_CLOEXEC, 0)
                   : -1;
    if (file < 0)
        return NULL;
    Dwarf *dwarf = dwarf_begin(file, DWARF_C_READ);
    char *path = NULL;
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (dwarf && !path && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        path = find_in_unit(&entry, name);
    dwarf_end(dwarf);
    close(file);
    return path;
}

/* An installed example has its sources with it, and its checkout may be gone. Frees `source`. */
static char *move_beside(char *source, const char *program) {
    g_autofree char *folder = g_path_get_dirname(program);
    char *moved = g_build_filename(folder, strrchr(source, '/'), NULL);
    g_free(source);
    return moved;
}

/* Any word of the recorded command may be the program. */
static char *find_by_manifest(const char *trace, const char *name) {
    g_autoptr(ClewInvocation) recorded = clew_recorded_read(trace);
    char *path = NULL;
    for (gsize i = 0; recorded && recorded->command && recorded->command[i] && !path; i++) {
        g_autofree char *program = g_canonicalize_filename(recorded->command[i], recorded->folder);
        path = find_in_program(program, name);
        if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
            path = move_beside(path, program);
    }
    return path;
}

static ClewExcerpt *read_excerpt(const char *path, guint line) {
    g_autofree char *bytes = NULL;
    GStatBuf status;
    if (!path || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_FILE || !g_file_get_contents(path, &bytes, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
    guint n_lines = g_strv_length(lines);
    if (line > n_lines)
        return NULL;
    guint first = line > CONTEXT ? line - CONTEXT : 1;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint number = first; number <= MIN(line + CONTEXT, n_lines); number++)
        g_string_append_printf(text, "%s%3u %.*s", text->len ? "\n" : "", number, LONGEST_LINE,
                               g_strchomp(lines[number - 1]));
    ClewExcerpt *excerpt = g_new(ClewExcerpt, 1);
    *excerpt =
        (ClewExcerpt){g_path_get_basename(path), g_utf8_make_valid(text->str, -1), line - first};
    return excerpt;
}

ClewExcerpt *clew_excerpt_find(const char *trace, const char *site) {
    const char *colon = strrchr(site, ':');
    guint64 line;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &line, NULL))
        return NULL;
    g_autofree char *file = g_strndup(site, (gsize)(colon - site));
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *built_from = find_by_manifest(trace, name);
    g_autofree char *folder = g_path_get_dirname(trace);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    ClewExcerpt *excerpt = read_excerpt(built_from, (guint)line);
    return excerpt ? excerpt : read_excerpt(beside, (guint)line);
}

void clew_excerpt_free(ClewExcerpt *excerpt) {
    g_free(excerpt->file);
    g_free(excerpt->text);
    g_free(excerpt);
}
