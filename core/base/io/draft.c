#include "base/io/draft.h"

#include "base/error.h"

#include <glib/gstdio.h>

/* GIO's errors name no file, or the hidden one. */
static gboolean blame(const ClewDraft *draft, GError *cause, GError **error) {
    clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", draft->name, cause->message);
    g_error_free(cause);
    return FALSE;
}

gboolean clew_draft_begin(ClewDraft *draft, const char *path, GError **error) {
    *draft = (ClewDraft){path, realpath(path, NULL)};
    GStatBuf old;
    gboolean exists = g_stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: exists and is not a regular file", path);
    if (!draft->target)
        draft->target = g_strdup(path);
    g_autofree char *parent = g_path_get_dirname(draft->target);
    if ((exists && g_access(path, W_OK) != 0) || g_access(parent, W_OK) != 0)
        return clew_fail_on_file(error, path);
    draft->folder = clew_scratch_new(parent, error);
    if (!draft->folder)
        return FALSE;
    draft->path = g_build_filename(draft->folder, "draft", NULL);
    /* With a file to replace, GIO syncs the new one and gives it the same mode. */
    if (!g_file_set_contents(draft->path, "", 0, error))
        return FALSE;
    if (exists)
        g_chmod(draft->path, (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
    return TRUE;
}

gboolean clew_draft_write(ClewDraft *draft, gconstpointer data, gsize size, GError **error) {
    GError *cause = NULL;
    if (!draft->stream) {
        g_autoptr(GFile) file = g_vfs_get_file_for_path(g_vfs_get_local(), draft->path);
        draft->stream = g_file_replace(file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, &cause);
    }
    if (draft->stream)
        g_output_stream_write_all(G_OUTPUT_STREAM(draft->stream), data, size, NULL, NULL, &cause);
    return !cause || blame(draft, cause, error);
}

gboolean clew_draft_rewind(ClewDraft *draft, GError **error) {
    GError *cause = NULL;
    return !draft->stream ||
           g_seekable_seek(G_SEEKABLE(draft->stream), 0, G_SEEK_SET, NULL, &cause) ||
           blame(draft, cause, error);
}

gboolean clew_draft_commit(ClewDraft *draft, GError **error) {
    GError *cause = NULL;
    if (draft->stream && !g_output_stream_close(G_OUTPUT_STREAM(draft->stream), NULL, &cause))
        return blame(draft, cause, error);
    return g_rename(draft->path, draft->target) == 0 || clew_fail_on_file(error, draft->name);
}

void clew_draft_clear(ClewDraft *draft) {
    g_clear_object(&draft->stream);
    g_clear_pointer(&draft->folder, clew_scratch_free);
    g_clear_pointer(&draft->path, g_free);
    g_clear_pointer(&draft->target, g_free);
}

gboolean clew_file_write(const char *path, gconstpointer data, gsize size, GError **error) {
    g_auto(ClewDraft) draft = {0};
    return clew_draft_begin(&draft, path, error) && clew_draft_write(&draft, data, size, error) &&
           clew_draft_commit(&draft, error);
}
