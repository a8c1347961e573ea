#include "export/output.h"

#include "base/error.h"
#include "base/files.h"

#include <fcntl.h>
#include <glib/gstdio.h>

enum { BUFFER_BYTES = 1 << 18 };

gboolean clew_output_open(ClewOutput *output, const char *path, const ClewProgress *progress,
                          GError **error) {
    *output = (ClewOutput){g_string_new(NULL), path, realpath(path, NULL), NULL, -1, progress};
    GStatBuf old;
    gboolean exists = g_stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: exists and is not a regular file", path);
    if (exists && g_access(path, W_OK) != 0)
        return clew_fail_on_file(error, path);
    if (!output->target)
        output->target = g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".clew-XXXXXX", NULL);
    output->fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (output->fd < 0)
        return clew_fail_on_file(error, path);
    output->temporary = g_steal_pointer(&temporary);
    if (exists)
        fchmod(output->fd, old.st_mode & 0777);
    return TRUE;
}

static gboolean flush(ClewOutput *output, GError **error) {
    for (gsize done = 0; done < output->buffer->len;) {
        gssize n = write(output->fd, output->buffer->str + done, output->buffer->len - done);
        if (n < 0 && errno != EINTR)
            return clew_fail_on_file(error, output->path);
        done += (gsize)MAX(n, 0);
    }
    g_string_truncate(output->buffer, 0);
    return TRUE;
}

gboolean clew_output_step(ClewOutput *output, guint64 done, guint64 total, GError **error) {
    return output->buffer->len < BUFFER_BYTES ||
           (flush(output, error) &&
            clew_progress_step(output->progress, "Writing", (double)done / (double)total, error));
}

gboolean clew_output_commit(ClewOutput *output, GError **error) {
    if (!flush(output, error) || !clew_progress_step(output->progress, "Writing", 1, error))
        return FALSE;
    if (fsync(output->fd) != 0 || g_rename(output->temporary, output->target) != 0)
        return clew_fail_on_file(error, output->path);
    g_clear_pointer(&output->temporary, g_free);
    return TRUE;
}

void clew_output_clear(ClewOutput *output) {
    if (!output->buffer)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        g_unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->target);
    g_string_free(output->buffer, TRUE);
}
