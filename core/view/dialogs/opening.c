#include "view/dialogs/opening.h"

#include "formats/bundle/bundle.h"
#include "formats/formats.h"
#include "formats/json-walk.h"
#include "formats/otf2/otf2.h"
#include "formats/storage/folder.h"
#include "formats/storage/manifest.h"
#include "topology/topology.h"

#include <glib/gstdio.h>

enum { HEAD_BYTES = 1 << 18, LEAST_CELLS_OF_LARGE_MATRIX = 80 };

gboolean clew_opening_is_bundle(const char *folder) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(folder);
    return ranks->len > 0 || (g_str_has_suffix(folder, ".clew") && clew_bundle_recognise(folder));
}

/* Whether a line is as long as the rows of a matrix that is too large to be tried here. */
static gboolean has_long_rows(const char *head) {
    guint n_cells = 0;
    for (const char *c = head; *c && n_cells < LEAST_CELLS_OF_LARGE_MATRIX; c++)
        n_cells = *c == '\n' ? 0 : n_cells + (strchr(",;|\t ", *c) && g_ascii_isdigit(c[1]));
    return n_cells == LEAST_CELLS_OF_LARGE_MATRIX;
}

static gboolean is_map(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
    if (!file)
        return FALSE;
    g_autofree char *head = g_malloc0(HEAD_BYTES + 1);
    gsize length = fread(head, 1, HEAD_BYTES, file);
    fclose(file);
    if (clew_file_is_json_object(path))
        return strstr(head, "\"clew-topology\"") != NULL;
    if (length == HEAD_BYTES)
        return has_long_rows(head) && !clew_history_check(path, NULL);
    g_autoptr(ClewTopology) matrix = clew_topology_read_matrix(path, CLEW_BY_LATENCY, NULL);
    return matrix && !clew_history_check(path, NULL);
}

ClewOpening clew_opening_of(const char *path) {
    if (g_str_has_suffix(path, ".ari"))
        return CLEW_OPENS_SCRIPT;
    return is_map(path) ? CLEW_OPENS_MAP : CLEW_OPENS_TRACE;
}

/* Beside traces.otf2 lie traces.def, and a folder traces with the files of the locations. */
static char *find_anchor(const char *path, const char *folder) {
    if (!g_str_has_suffix(path, ".def") && !g_str_has_suffix(path, ".evt"))
        return NULL;
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".def"));
    const char *const stems[] = {stem, folder};
    for (gsize i = 0; i < G_N_ELEMENTS(stems); i++) {
        g_autofree char *anchor = g_strconcat(stems[i], CLEW_OTF2_ENDING, NULL);
        if (clew_otf2_recognise(anchor))
            return g_steal_pointer(&anchor);
    }
    return NULL;
}

/* An export may have been written into a bundle, and is a trace in its own right. */
static gboolean is_own_trace(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return !g_str_equal(name, CLEW_MANIFEST) && !g_str_equal(name, CLEW_ATTACHED_VIEW) &&
           clew_history_check(path, NULL);
}

char *clew_opening_find_trace(const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_strdup(path);
    if (clew_opening_is_bundle(folder) && !is_own_trace(path))
        return g_steal_pointer(&folder);
    char *anchor = find_anchor(whole, folder);
    return anchor ? anchor : g_strdup(path);
}
