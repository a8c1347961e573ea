#include "base/paths.h"

char *clew_own_path(ClewFolder folder, const char *name) {
    static const char *const folders[] = {
        [CLEW_FOLDER_PROGRAMS] = "app",
        [CLEW_FOLDER_TRACERS] = "tracer",
        [CLEW_FOLDER_PATTERNS] = "data/patterns",
        [CLEW_FOLDER_EXAMPLES] = "data/examples",
    };
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : ".");
    g_autofree char *root = g_path_get_dirname(beside);
    return g_build_filename(root, folders[folder], name, NULL);
}
