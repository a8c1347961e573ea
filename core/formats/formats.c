#include "formats/formats.h"

#include "base/error.h"
#include "formats/bundle.h"
#include "formats/table.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
    gboolean (*recognise)(const char *path);
    ClewHistory *(*read)(const char *path, const ClewProgress *progress, GError **error);
} Format;

/* Any text might be a table, so that reader comes last and says what such a file lacks. */
static const Format formats[] = {
    {clew_bundle_recognise, clew_bundle_read},
    {clew_table_recognise, clew_table_read},
};

ClewHistory *clew_history_open(const char *path, const ClewProgress *progress, GError **error) {
    if (g_access(path, R_OK) != 0) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognise(path))
            return formats[i].read(path, progress, error);
    clew_fail(error, CLEW_ERROR_INPUT,
              "%s: not a trace: this folder holds nothing that `clew record` wrote", path);
    return NULL;
}

gboolean clew_history_check(const char *path, GError **error) {
    g_autoptr(GCancellable) at_once = g_cancellable_new();
    g_autoptr(GError) failure = NULL;
    g_cancellable_cancel(at_once);
    g_autoptr(ClewHistory) history =
        clew_history_open(path, &(ClewProgress){.cancellable = at_once}, &failure);
    if (history || g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}
