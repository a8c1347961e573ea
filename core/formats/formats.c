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
#include "formats/trace-files.h"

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

static gboolean unpack(ClewTraceFiles *files, const ClewProgress *progress, GError **error) {
    if (g_access(files->path, R_OK) != 0)
        return clew_fail_on_file(error, files->path);
    if (!clew_pack_recognise(files->path))
        return TRUE;
    files->folder = clew_pack_unpack(files->path, progress, error);
    files->unpacked = files->folder ? clew_pack_find_trace(files->folder) : NULL;
    return files->folder != NULL;
}

gboolean clew_trace_files_open(ClewTraceFiles *files, const char *path, gboolean are_shared,
                               const ClewProgress *progress, GError **error) {
    *files = (ClewTraceFiles){path};
    if (are_shared && g_access(path, R_OK) == 0 && !clew_bundle_recognise(path))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: not a bundle's folder; `clew` reads other traces by itself", path);
    if (!unpack(files, progress, error))
        return FALSE;
    const char *trace = files->unpacked ? files->unpacked : path;
    if (!clew_bundle_recognise(trace))
        return TRUE;
    files->bundle = clew_bundle_open(trace, error);
    if (!files->bundle)
        clew_trace_files_name(files, NULL, error);
    return files->bundle != NULL;
}

void clew_trace_files_clear(ClewTraceFiles *files) {
    g_clear_pointer(&files->bundle, clew_bundle_free);
    g_clear_pointer(&files->unpacked, g_free);
    g_clear_pointer(&files->folder, clew_scratch_free);
}

ClewHistory *clew_trace_files_read(const ClewTraceFiles *files, const ClewProgress *progress,
                                   GError **error) {
    if (files->unpacked)
        return read_unpacked(files->unpacked, progress, error);
    return (clew_bundle_recognise(files->path) ? clew_bundle_read_cached
                                               : read_unpacked)(files->path, progress, error);
}

ClewHistory *clew_trace_files_name(const ClewTraceFiles *files, ClewHistory *history,
                                   GError **error) {
    if (files->unpacked && history) {
        g_free(history->path);
        history->path = g_strdup(files->path);
    } else if (files->unpacked && error && *error) {
        GString *message = g_string_new((*error)->message);
        g_string_replace(message, files->unpacked, files->path, 0);
        g_free((*error)->message);
        (*error)->message = g_string_free(message, FALSE);
    }
    return history;
}

ClewHistory *clew_history_open(const char *path, const ClewProgress *progress, GError **error) {
    g_auto(ClewTraceFiles) files = {path};
    g_autoptr(GError) failure = NULL;
    ClewHistory *history =
        unpack(&files, progress, &failure)
            ? clew_trace_files_name(&files, clew_trace_files_read(&files, progress, &failure),
                                    &failure)
            : NULL;
    if (g_error_matches(failure, CLEW_ERROR, CLEW_ERROR_LIMIT) && clew_bundle_recognise(path))
        clew_fail(error, CLEW_ERROR_LIMIT, "%s; `clew slice` cuts out a part", failure->message);
    else if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return history;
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
