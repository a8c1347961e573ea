#include "base/io/files.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

gboolean clew_fail_on_file(GError **error, const char *path) {
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", path, g_strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    g_remove(path);
    return 0;
}

gboolean clew_remove_tree(const char *path) {
    enum { MOST_OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    int reason = errno;
    gboolean is_gone = g_access(path, F_OK) != 0;
    errno = reason;
    return is_gone;
}

static int compare_names(gconstpointer a, gconstpointer b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *clew_list_folder(const char *path) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

GBytes *clew_file_read(const char *path, guint64 enough, GError **error) {
    FILE *file = fopen(path, "rbe");
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 16];
    for (gsize n = 1; file && n > 0 && text->len <= enough;) {
        n = fread(block, 1, sizeof block, file);
        g_string_append_len(text, block, (gssize)n);
    }
    gboolean is_read = (file && !ferror(file)) || clew_fail_on_file(error, path);
    if (file)
        fclose(file);
    return is_read ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

/* The buffer doubles as it grows, and what is made of the text needs room too. */
static GBytes *read_pipe(const char *path, GError **error) {
    guint64 most = clew_memory_available() / 4;
    g_autoptr(GBytes) bytes = clew_file_read(path, most, error);
    if (!bytes || g_bytes_get_size(bytes) <= most)
        return g_steal_pointer(&bytes);
    g_autofree char *size = g_format_size(most);
    clew_fail(error, CLEW_ERROR_LIMIT,
              "%s: " CLEW_TOO_BIG ": a pipe may bring %s here; save it as a file", path, size);
    return NULL;
}

GBytes *clew_file_load(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return read_pipe(path, error);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

gboolean clew_is_same_file(const char *one, const char *other) {
    GStatBuf a;
    GStatBuf b;
    return g_stat(one, &a) == 0 && g_stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

gboolean clew_file_has_magic(const char *path, gsize offset, const char *magic, gsize size) {
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return FALSE;
    g_autofree char *found = g_malloc(size);
    gboolean has = pread(fd, found, size, (off_t)offset) == (gssize)size;
    close(fd);
    return has && memcmp(found, magic, size) == 0;
}
