#include "symbols/source-paths.h"

#include "symbols/owners.h"

struct ClewSourcePaths {
    GHashTable *lists; /* of paths, by the key of a frame or of a name */
    GPtrArray *modules;
};

ClewSourcePaths *clew_source_paths_new(void) {
    ClewSourcePaths *paths = g_atomic_rc_box_new(ClewSourcePaths);
    paths->lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    paths->modules = g_ptr_array_new_with_free_func(g_free);
    return paths;
}

static void clear_paths(gpointer data) {
    ClewSourcePaths *paths = data;
    g_hash_table_unref(paths->lists);
    g_ptr_array_unref(paths->modules);
}

ClewSourcePaths *clew_source_paths_ref(const ClewSourcePaths *paths) {
    return g_atomic_rc_box_acquire((ClewSourcePaths *)paths);
}

void clew_source_paths_unref(ClewSourcePaths *paths) {
    g_atomic_rc_box_release_full(paths, clear_paths);
}

static char *key_of(const ClewStackFrame *frame) {
    return g_strdup_printf("%u:%u:%u", frame->file, frame->line, frame->function);
}

/* A trace may name any number of paths, and a user can choose among only a few. */
static void add_once(GPtrArray *list, const char *path) {
    enum { LONGEST_LIST = 1000 };
    if (list->len < LONGEST_LIST &&
        !g_ptr_array_find_with_equal_func(list, path, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(path));
}

static void add_to_list(ClewSourcePaths *paths, const ClewStackFrame *frame, const char *path) {
    g_autofree char *key = key_of(frame);
    GPtrArray *list = g_hash_table_lookup(paths->lists, key);
    if (!list)
        g_hash_table_insert(paths->lists, g_steal_pointer(&key),
                            list = g_ptr_array_new_with_free_func(g_free));
    add_once(list, path);
}

void clew_source_paths_add(ClewSourcePaths *paths, const ClewStackFrame *frame, const char *path) {
    if (!paths || !path || !frame->file)
        return;
    add_to_list(paths, frame, path);
    add_to_list(paths, &(ClewStackFrame){.file = frame->file}, path);
}

void clew_source_paths_add_module(ClewSourcePaths *paths, const char *path) {
    if (paths && path && clew_owner_of_module(path) != CLEW_CODE_RUNTIME)
        add_once(paths->modules, path);
}

const GPtrArray *clew_source_paths_of_frame(const ClewSourcePaths *paths,
                                            const ClewStackFrame *frame) {
    g_autofree char *key = key_of(frame);
    return g_hash_table_lookup(paths->lists, key);
}

const GPtrArray *clew_source_paths_of_name(const ClewSourcePaths *paths, ClewQuark name) {
    return clew_source_paths_of_frame(paths, &(ClewStackFrame){.file = name});
}

const GPtrArray *clew_source_paths_modules(const ClewSourcePaths *paths) {
    return paths->modules;
}
