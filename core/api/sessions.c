/* Opening a trace and running statements. */
#include "api/objects.h"
#include "base/layout.h"
#include "formats/formats.h"

const char *libclew_version(void) {
    return CLEW_VERSION;
}

/* GLib allocates with malloc(), so the caller's free() fits. */
bool clew_hand_over(const GError *failure, char **error) {
    if (error)
        *error = failure ? clew_error_format(failure) : NULL;
    return !failure;
}

LibclewSession *libclew_open(const char *path, unsigned flags, char **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewHistory) history = NULL;
    unsigned unknown = flags & ~(unsigned)(LIBCLEW_JSON | LIBCLEW_CONFINED);
    if (unknown)
        clew_fail(&failure, CLEW_ERROR_INPUT, "libclew %s does not know the flags %#x",
                  CLEW_VERSION, unknown);
    else
        history = clew_history_open(path, NULL, &failure);
    if (!clew_hand_over(failure, error))
        return NULL;
    LibclewSession *session = g_new(LibclewSession, 1);
    *session = (LibclewSession){clew_session_new(history), flags, g_cancellable_new()};
    return session;
}

void libclew_close(LibclewSession *session) {
    if (!session)
        return;
    clew_session_free(session->session);
    g_object_unref(session->cancellable);
    g_free(session);
}

typedef struct {
    GString *text; /* NULL if nobody wants it */
    gboolean failed;
} Outcome;

static void note_report(const ClewReport *report, gpointer data) {
    Outcome *outcome = data;
    outcome->failed |= report->failed;
    if (report->json)
        g_string_append_printf(
            outcome->text, "%s\n",
            json_object_to_json_string_ext(report->json, JSON_C_TO_STRING_NOSLASHESCAPE));
    else if (outcome->text)
        g_string_append(outcome->text, report->text->str);
}

/* `source` is NULL if it could not be read, and `failure` then says why. */
static LibclewStatus run(LibclewSession *session, const ClewSource *source, GError **failure,
                         char **output, char **error) {
    Outcome outcome = {output ? g_string_new(NULL) : NULL};
    ClewRunOptions options = {
        .files = session->flags & LIBCLEW_CONFINED ? CLEW_FILES_CONFINED : CLEW_FILES_TRUSTED,
        .wants_json = output && session->flags & LIBCLEW_JSON,
        .progress = &(ClewProgress){.cancellable = session->cancellable},
        .on_report = note_report,
        .data = &outcome,
    };
    g_cancellable_reset(session->cancellable);
    if (source)
        clew_session_run(session->session, source, &options, NULL, failure);
    if (output)
        *output = g_string_free(outcome.text, FALSE);
    if (!clew_hand_over(*failure, error))
        return LIBCLEW_ERROR;
    return outcome.failed ? LIBCLEW_FAILED : LIBCLEW_FINE;
}

LibclewStatus libclew_run(LibclewSession *session, const char *statements, char **output,
                          char **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewSource) source = clew_source_from_text("statements", statements, &failure);
    return run(session, source, &failure, output, error);
}

LibclewStatus libclew_run_file(LibclewSession *session, const char *path, char **output,
                               char **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewSource) source = clew_source_load(path, &failure);
    return run(session, source, &failure, output, error);
}

void libclew_cancel(LibclewSession *session) {
    g_cancellable_cancel(session->cancellable);
}
