#include "replay/originals.h"

#include "base/io/files.h"
#include "formats/storage/manifest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gboolean clew_path_is_within(const char *path, const char *folder) {
    gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

/* A loop of links fails with ELOOP, so this ends. */
char *clew_resolve_path(const char *path) {
    char *real = realpath(path, NULL);
    if (real || errno != ENOENT)
        return real;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *folder = realpath(parent, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *text = g_file_read_link(path, NULL);
    if (!folder || !text)
        return folder ? g_build_filename(folder, name, NULL) : NULL;
    g_autofree char *next = g_build_filename(g_path_is_absolute(text) ? "/" : folder, text, NULL);
    return clew_resolve_path(next);
}

const char *clew_originals_root_of(const ClewOriginals *originals, const char *path) {
    for (guint i = 0; i < originals->roots->len; i++)
        if (clew_path_is_within(path, originals->roots->pdata[i]))
            return originals->roots->pdata[i];
    return NULL;
}

/* Devices hold no results, and neither does the system's software, though root may write to it. */
static gboolean is_at_risk(const char *path) {
    static const char *const systems[] = {"/dev", "/etc", "/proc", "/sys", "/usr"};
    struct stat status;
    if (stat(path, &status) == 0 &&
        (access(path, W_OK) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(systems); i++)
        if (clew_path_is_within(path, systems[i]) || clew_path_is_within(systems[i], path))
            return FALSE;
    return TRUE;
}

static gboolean is_clews(const char *folder, const char *name) {
    return g_pattern_match_simple(".clew-*", name) ||
           (g_str_has_suffix(name, ".clew") && clew_manifest_exists(folder));
}

/* What lies in a root has been listed already. */
static void list_tree(ClewOriginals *originals, const char *path, const ClewOriginal *parent) {
    ClewOriginal file = {0};
    if (clew_originals_root_of(originals, path) || lstat(path, &file.status) != 0)
        return;
    gboolean is_folder = S_ISDIR(file.status.st_mode);
    file.path = g_strdup(path);
    if (parent && parent->status.st_dev == file.status.st_dev)
        file.top_length = parent->top_length;
    else
        file.top_length = is_folder ? strlen(path) : (gsize)(strrchr(path, '/') - path);
    file.target = S_ISLNK(file.status.st_mode) ? clew_resolve_path(path) : NULL;
    g_array_append_val(originals->files, file);
    g_autoptr(GPtrArray) names = is_folder ? clew_list_folder(path) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        if (!is_clews(child, names->pdata[i]))
            list_tree(originals, child, &file);
    }
}

static void add_root(ClewOriginals *originals, const char *path) {
    if (clew_originals_root_of(originals, path))
        return;
    list_tree(originals, path, NULL);
    for (guint i = originals->roots->len; i-- > 0;)
        if (clew_path_is_within(originals->roots->pdata[i], path))
            g_ptr_array_remove_index(originals->roots, i);
    g_ptr_array_add(originals->roots, g_strdup(path));
}

static void clear_original(gpointer original) {
    g_free(((ClewOriginal *)original)->path);
    g_free(((ClewOriginal *)original)->target);
}

/* A link up to a parent would take in all that lies beside the folder. */
ClewOriginals *clew_originals_survey(const char *folder, const char *recorded) {
    ClewOriginals *originals = g_new(ClewOriginals, 1);
    *originals = (ClewOriginals){g_ptr_array_new_with_free_func(g_free),
                                 g_array_new(FALSE, FALSE, sizeof(ClewOriginal))};
    g_array_set_clear_func(originals->files, clear_original);
    add_root(originals, folder);
    if (recorded && is_at_risk(recorded))
        add_root(originals, recorded);
    for (guint i = 0; i < originals->files->len; i++) {
        const char *target = g_array_index(originals->files, ClewOriginal, i).target;
        if (target && !clew_path_is_within(folder, target) && is_at_risk(target))
            add_root(originals, target);
    }
    return originals;
}

void clew_originals_free(ClewOriginals *originals) {
    g_ptr_array_unref(originals->roots);
    g_array_unref(originals->files);
    g_free(originals);
}
