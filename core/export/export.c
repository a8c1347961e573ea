/* Hands a writer the history that it may show. */
#include "export/export.h"

#include "export/redaction/data.h"
#include "export/redaction/history.h"

gboolean clew_export_history(ClewExportFunc *write, const ClewHistory *history, ClewPrivacy privacy,
                             const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) fields = privacy & CLEW_WITH_DATA ? NULL : clew_fields_without_data(history);
    ClewHistory shown = *history;
    shown.fields = fields ? fields : history->fields;
    if (privacy & CLEW_WITH_COMMAND)
        return write(&shown, path, progress, error);
    g_autoptr(ClewRedactor) redactor = clew_redactor_new(history);
    g_auto(ClewRedactedHistory) redacted = clew_redact_history(redactor, &shown);
    return write(&redacted.history, path, progress, error);
}
