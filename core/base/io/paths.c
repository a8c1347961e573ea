#include "base/io/paths.h"

#include "base/layout.h"

#include <glib/gstdio.h>
#include <string.h>

#define OWN_LIBRARIES CLEW_LIBDIR "/clew"

typedef struct {
    char *root; /* the prefix, or the build folder */
    gboolean is_build;
} Home;

/* The file that holds this code: a program, or libclew in someone else's. The kernel gives it with
 * links resolved, where dladdr() would repeat a name that may be relative to a folder since left.
 */
static char *find_module(void) {
    g_autofree char *maps = NULL;
    if (!g_file_get_contents("/proc/self/maps", &maps, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    guint64 here = (guintptr)find_module;
    for (char **line = lines; *line; line++) {
        char *dash;
        guint64 start = g_ascii_strtoull(*line, &dash, 16);
        if (*dash == '-' && start <= here && here < g_ascii_strtoull(dash + 1, NULL, 16))
            return g_strdup(strchr(dash, '/'));
    }
    return NULL;
}

/* By identity and not by name, since lib64 is often a link to lib. */
static gboolean leads_to(const char *root, const char *relative, const char *folder) {
    g_autofree char *path = g_build_filename(root, relative, NULL);
    GStatBuf one;
    GStatBuf other;
    return g_stat(path, &one) == 0 && g_stat(folder, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static gboolean is_build_folder(const char *root) {
    g_autofree char *sign = g_build_filename(root, "core", "base", "layout.h", NULL);
    return g_file_test(sign, G_FILE_TEST_EXISTS);
}

/* A module that was copied out of its place falls back on the prefix that it was built for. */
static gpointer find_home(gpointer unused G_GNUC_UNUSED) {
    static Home home = {CLEW_PREFIX};
    g_autofree char *module = find_module();
    g_autofree char *folder = g_path_get_dirname(module ? module : "/");
    g_autofree char *root = g_strdup(folder);
    for (char *slash; (slash = strrchr(root, '/'));) {
        *slash = '\0';
        const char *above = *root ? root : "/";
        gboolean is_prefix =
            leads_to(above, CLEW_BINDIR, folder) || leads_to(above, CLEW_LIBDIR, folder);
        if (is_prefix || is_build_folder(above)) {
            home = (Home){g_strdup(above), !is_prefix};
            break;
        }
    }
    return &home;
}

char *clew_own_path(ClewFolder folder, const char *name) {
    static const struct {
        const char *built;
        const char *installed; /* absolute only if it was configured to lie outside the prefix */
    } places[] = {
        [CLEW_FOLDER_PROGRAMS] = {"app", CLEW_BINDIR},
        [CLEW_FOLDER_HELPERS] = {"app", OWN_LIBRARIES},
        [CLEW_FOLDER_TRACERS] = {"tracer", OWN_LIBRARIES},
        [CLEW_FOLDER_HEADERS] = {"tracer", CLEW_INCLUDEDIR "/clew"},
        [CLEW_FOLDER_PATTERNS] = {"data/patterns", CLEW_DATADIR "/clew/patterns"},
        [CLEW_FOLDER_EXAMPLES] = {"data/examples", OWN_LIBRARIES "/examples"},
    };
    static GOnce once = G_ONCE_INIT;
    const Home *home = g_once(&once, find_home, NULL);
    const char *place = home->is_build ? places[folder].built : places[folder].installed;
    return g_build_filename(g_path_is_absolute(place) ? "/" : home->root, place, name, NULL);
}

static gboolean has_tracer(const char *mpi) {
    g_autofree char *name = g_strdup_printf("libclew-%s.so", mpi);
    g_autofree char *path = clew_own_path(CLEW_FOLDER_TRACERS, name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

const char *clew_usual_mpi(void) {
    return has_tracer(CLEW_FIRST_MPI) || !has_tracer("openmpi") ? CLEW_FIRST_MPI : "openmpi";
}
