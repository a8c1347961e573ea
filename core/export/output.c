#include "export/output.h"

enum { BUFFER_BYTES = 1 << 18 };

gboolean clew_output_open(ClewOutput *output, const char *path, const ClewProgress *progress,
                          GError **error) {
    *output = (ClewOutput){g_string_new(NULL), .progress = progress};
    return clew_draft_begin(&output->draft, path, error);
}

static gboolean flush(ClewOutput *output, GError **error) {
    gboolean is_written =
        clew_draft_write(&output->draft, output->buffer->str, output->buffer->len, error);
    g_string_truncate(output->buffer, 0);
    return is_written;
}

gboolean clew_output_step(ClewOutput *output, guint64 done, guint64 total, GError **error) {
    return output->buffer->len < BUFFER_BYTES ||
           (flush(output, error) &&
            clew_progress_step(output->progress, "Writing", (double)done / (double)total, error));
}

gboolean clew_output_rewind(ClewOutput *output, GError **error) {
    return flush(output, error) && clew_draft_rewind(&output->draft, error);
}

gboolean clew_output_commit(ClewOutput *output, GError **error) {
    return flush(output, error) && clew_progress_step(output->progress, "Writing", 1, error) &&
           clew_draft_commit(&output->draft, error);
}

void clew_output_clear(ClewOutput *output) {
    clew_draft_clear(&output->draft);
    if (output->buffer)
        g_string_free(output->buffer, TRUE);
}
