#include "replay/mirror.h"

#include "base/error.h"
#include "base/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { LARGE_BYTES = 1 << 20, BLOCK_BYTES = 512 };

/* What may stand next to a path in an option, a list or a line for a shell. */
#define DELIMITERS " \t\n\"'`=:,;&|<>()@"

/* Programs are copied, since they find their libraries, and gdb finds them, by their real path. */
gboolean clew_original_is_large(const ClewOriginal *file) {
    return S_ISREG(file->status.st_mode) && file->status.st_size > LARGE_BYTES &&
           !clew_file_has_magic(file->path, 0, "\177ELF", 4);
}

static guint64 size_of(const ClewOriginal *file) {
    return (guint64)file->status.st_blocks * BLOCK_BYTES;
}

guint64 clew_mirror_estimate(const ClewOriginals *originals, gboolean has_views) {
    guint64 size = 0;
    for (guint i = 0; i < originals->files->len; i++) {
        const ClewOriginal *file = &g_array_index(originals->files, ClewOriginal, i);
        size += has_views && clew_original_is_large(file) ? 0 : size_of(file);
    }
    return size;
}

static char *mirrored(const ClewMirror *mirror, const char *path) {
    return g_strconcat(mirror->path, path, NULL);
}

/* Blocks are shared where the file system can do that, and holes stay holes. */
static gboolean copy_bytes(int from, int to, off_t size) {
    if (ioctl(to, FICLONE, from) == 0)
        return TRUE;
    for (off_t at = 0; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
        off_t end = lseek(from, at, SEEK_HOLE);
        if (end < 0 || lseek(to, at, SEEK_SET) < 0)
            return FALSE;
        for (gssize n = 1; at < end && n > 0;)
            if ((n = sendfile(to, from, &at, (gsize)(end - at))) < 0)
                return FALSE;
    }
    return errno == ENXIO && ftruncate(to, size) == 0;
}

/* What Clew may not read, or what has gone since the survey, the program could not read either. */
static gboolean copy_file(const ClewOriginal *file, const char *copy) {
    const struct stat *status = &file->status;
    int from = open(file->path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno == EACCES || errno == ENOENT;
    int to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    mode_t mode = (status->st_mode & ACCESSPERMS) | S_IRUSR;
    gboolean is_copied = to >= 0 && copy_bytes(from, to, status->st_size) &&
                         fchmod(to, mode | (access(file->path, W_OK) == 0 ? S_IWUSR : 0)) == 0 &&
                         futimens(to, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    is_copied = to >= 0 && close(to) == 0 && is_copied;
    close(from);
    return is_copied;
}

static char *find_in_view(const ClewMirror *mirror, const ClewOriginal *file) {
    g_autofree char *top = g_strndup(file->path, file->top_length);
    const char *view = g_hash_table_lookup(mirror->views, top);
    if (!view || !clew_original_is_large(file))
        return NULL;
    g_autofree char *path = g_strconcat(view, file->path + file->top_length, NULL);
    struct stat status;
    gboolean is_there = stat(path, &status) == 0 && status.st_size == file->status.st_size;
    return is_there ? g_steal_pointer(&path) : NULL;
}

guint64 clew_mirror_size(const ClewMirror *mirror) {
    const GArray *files = mirror->originals->files;
    guint64 size = 0;
    for (guint i = 0; i < files->len; i++) {
        const ClewOriginal *file = &g_array_index(files, ClewOriginal, i);
        g_autofree char *in_view = find_in_view(mirror, file);
        size += in_view ? 0 : size_of(file);
    }
    return size;
}

static gboolean is_mirrored(const ClewMirror *mirror, const char *path) {
    const GPtrArray *roots = mirror->originals->roots;
    for (guint i = 0; i < roots->len; i++)
        if (clew_path_is_within(path, roots->pdata[i]) ||
            clew_path_is_within(roots->pdata[i], path))
            return TRUE;
    return FALSE;
}

/* A link to a name beside it stays as it is, and so follows its folder and that name. */
static char *retarget(const ClewMirror *mirror, const ClewOriginal *link) {
    g_autofree char *text = g_file_read_link(link->path, NULL);
    if (text && !strchr(text, '/') && !g_str_equal(text, ".."))
        return g_steal_pointer(&text);
    if (link->target)
        return is_mirrored(mirror, link->target) ? mirrored(mirror, link->target)
                                                 : g_strdup(link->target);
    return text && g_path_is_absolute(text) ? clew_mirror_redirect(mirror, text)
                                            : g_steal_pointer(&text);
}

/* Sockets and devices hold nothing, and are of use only as themselves. */
static gboolean add_file(const ClewMirror *mirror, const ClewOriginal *file, const char *copy) {
    mode_t mode = file->status.st_mode;
    if (S_ISDIR(mode))
        return g_mkdir_with_parents(copy, (int)((mode & ACCESSPERMS) | S_IRWXU)) == 0;
    if (S_ISFIFO(mode))
        return mkfifo(copy, mode & ACCESSPERMS) == 0;
    g_autofree char *target = S_ISLNK(mode)   ? retarget(mirror, file)
                              : S_ISREG(mode) ? find_in_view(mirror, file)
                                              : g_strdup(file->path);
    return target ? symlink(target, copy) == 0 : copy_file(file, copy);
}

/* Makes the folders above a root. */
static gboolean add_parents(const ClewMirror *mirror, const char *root, GHashTable *parents) {
    g_autofree char *parent = g_path_get_dirname(root);
    g_autofree char *copy = mirrored(mirror, parent);
    while (g_hash_table_add(parents, g_strdup(parent))) {
        char *slash = strrchr(parent, '/');
        slash[slash == parent] = '\0';
    }
    return g_mkdir_with_parents(copy, 0700) == 0;
}

static gboolean link_neighbours(const ClewMirror *mirror, const char *parent) {
    g_autoptr(GPtrArray) names = clew_list_folder(parent);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(parent, names->pdata[i], NULL);
        g_autofree char *copy = mirrored(mirror, path);
        g_autofree char *end =
            g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? clew_resolve_path(path) : NULL;
        g_autofree char *target =
            end && is_mirrored(mirror, end) ? mirrored(mirror, end) : g_strdup(path);
        if (!is_mirrored(mirror, path) && symlink(target, copy) != 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean surround_roots(const ClewMirror *mirror) {
    const GPtrArray *roots = mirror->originals->roots;
    g_autoptr(GHashTable) parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < roots->len; i++)
        if (!add_parents(mirror, roots->pdata[i], parents))
            return FALSE;
    g_autofree gpointer *each = g_hash_table_get_keys_as_array(parents, NULL);
    for (guint i = 0; each[i]; i++)
        if (!link_neighbours(mirror, each[i]))
            return FALSE;
    return TRUE;
}

/* The files come in the order of the survey, in which a root may precede one that holds it. */
gboolean clew_mirror_fill(const ClewMirror *mirror, const ClewProgress *progress, GError **error) {
    const GArray *files = mirror->originals->files;
    if (!surround_roots(mirror))
        return clew_fail_on_file(error, mirror->path);
    for (guint i = 0; i < files->len; i++) {
        const ClewOriginal *file = &g_array_index(files, ClewOriginal, i);
        g_autofree char *copy = mirrored(mirror, file->path);
        g_autofree char *parent = g_path_get_dirname(copy);
        if (g_mkdir_with_parents(parent, 0700) != 0 || !add_file(mirror, file, copy))
            return clew_fail(error, CLEW_ERROR_INPUT, "cannot copy %s into %s: %s", file->path,
                             mirror->path, g_strerror(errno));
        if (!clew_progress_step(progress, "Copying the folder", (double)i / files->len, error))
            return FALSE;
    }
    return TRUE;
}

/* After a delimiter, or joined to a short option, as in -o/tmp/out. */
static gboolean begins_path(const char *text, const char *at) {
    const char *start = at;
    while (start > text && !strchr(DELIMITERS, start[-1]))
        start--;
    return *at == '/' && (start == at || (*start == '-' && strchr(start, '/') == at));
}

/* A name may have delimiters in it, so this takes the longest that exists. `slash` comes before the
 * name. Returns its end, or NULL. */
static const char *find_name_end(const char *path, const char *slash) {
    const char *last = strchrnul(slash + 1, '/');
    for (const char *end = MIN(last, slash + 1 + NAME_MAX); end >= slash + 1; end--) {
        g_autofree char *prefix =
            end == last || strchr(DELIMITERS, *end) ? g_strndup(path, (gsize)(end - path)) : NULL;
        if (prefix && faccessat(AT_FDCWD, prefix, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            return end;
    }
    return NULL;
}

/* Appends as much of the path as it takes to tell where it leads. Returns the rest. */
static const char *redirect_path(const ClewMirror *mirror, const char *path, GString *out) {
    const char *end = path;
    for (const char *next; *end == '/' && (next = find_name_end(path, end));) {
        end = next;
        g_autofree char *prefix = g_strndup(path, (gsize)(end - path));
        g_autofree char *real = clew_resolve_path(prefix);
        if (real && clew_originals_root_of(mirror->originals, real)) {
            g_string_append_printf(out, "%s%s", mirror->path, real);
            return end;
        }
    }
    end = MAX(end, path + 1);
    g_string_append_len(out, path, end - path);
    return end;
}

char *clew_mirror_redirect(const ClewMirror *mirror, const char *text) {
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        if (*at == '/' && begins_path(text, at))
            at = redirect_path(mirror, at, out);
        else
            g_string_append_c(out, *at++);
    }
    return g_string_free(out, FALSE);
}
