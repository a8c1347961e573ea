#include "formats/formats.h"

#include "base/error.h"
#include "base/limits.h"
#include "formats/bundle/bundle.h"
#include "formats/cache/index-cache.h"
#include "formats/frames/profile.h"
#include "formats/json-walk.h"
#include "formats/otf2/otf2.h"
#include "formats/pack/pack.h"
#include "formats/table/table.h"

#include <glib/gstdio.h>

typedef struct {
    gboolean (*recognise)(const char *path);
    ClewHistory *(*read)(const char *path, const ClewProgress *progress, GError **error);
} Format;

/* Any text might be a table, and any JSON a profile; those readers say what such a file lacks. */
static const Format formats[] = {
    {clew_bundle_recognise, clew_bundle_read},
    {clew_otf2_recognise, clew_otf2_read},
    {clew_file_is_json_object, clew_profile_read},
    {clew_table_recognise, clew_table_read},
};

static ClewHistory *read_unpacked(const char *path, const ClewProgress *progress, GError **error) {
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognise(path))
            return formats[i].read(path, progress, error);
    clew_fail(error, CLEW_ERROR_INPUT,
              "%s: not a trace: this folder holds nothing that `clew record` wrote, and no OTF2 "
              "archive",
              path);
    return NULL;
}

/* The history and its errors name the pack, since the folder is gone by the time they are read. */
static ClewHistory *read_packed(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewScratch) folder = clew_pack_unpack(path, progress, error);
    if (!folder)
        return NULL;
    g_autofree char *trace = clew_pack_find_trace(folder);
    g_autoptr(GError) failure = NULL;
    ClewHistory *history = read_unpacked(trace, progress, &failure);
    if (history) {
        g_free(history->path);
        history->path = g_strdup(path);
        return history;
    }
    g_autoptr(GString) message = g_string_new(failure->message);
    g_string_replace(message, trace, path, 0);
    g_set_error_literal(error, failure->domain, failure->code, message->str);
    return NULL;
}

ClewHistory *clew_history_open(const char *path, const ClewProgress *progress, GError **error) {
    if (g_access(path, R_OK) != 0) {
        clew_fail_on_file(error, path);
        return NULL;
    }
    if (clew_bundle_recognise(path))
        return clew_bundle_read_cached(path, progress, error);
    return (clew_pack_recognise(path) ? read_packed : read_unpacked)(path, progress, error);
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

GBytes *clew_trace_read_attachment(const char *path, const char *name) {
    if (clew_pack_recognise(path))
        return clew_pack_read_file(path, name, CLEW_MAX_SCRIPT_BYTES);
    g_autofree char *file = g_build_filename(path, name, NULL);
    GStatBuf status;
    char *data;
    gsize size;
    if (g_lstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > CLEW_MAX_SCRIPT_BYTES || !g_file_get_contents(file, &data, &size, NULL))
        return NULL;
    return g_bytes_new_take(data, size);
}
