/* Chooses what goes into a pack, for each kind of trace. */
#include "export/export.h"
#include "export/own-files.h"
#include "export/redaction/bundle.h"
#include "export/redaction/data.h"
#include "export/redaction/history.h"
#include "export/redaction/json.h"
#include "export/redaction/session.h"
#include "formats/bundle/bundle.h"
#include "formats/formats.h"
#include "formats/frames/profile.h"
#include "formats/otf2/otf2.h"
#include "formats/pack/pack-format.h"
#include "formats/pack/pack.h"
#include "formats/storage/folder.h"

typedef struct {
    const char *trace;
    const char *path;
    const ClewProgress *progress;
    ClewPrivacy privacy;
    ClewScratch *unpacked; /* or NULL */
    char *source;          /* the trace, or what it unpacked to */
    GArray *files;         /* ClewOwnFile */
    GBytes *session;
    GBytes *view;
    ClewScratch *drafts;
    ClewRedactor *redactor;     /* NULL if the session is packed as it is */
    ClewRedactedBundle *bundle; /* stands in for the files, or is NULL */
} Contents;

static void clear_contents(Contents *contents) {
    g_clear_pointer(&contents->bundle, clew_redacted_bundle_free);
    g_clear_pointer(&contents->redactor, clew_redactor_free);
    g_clear_pointer(&contents->drafts, clew_scratch_free);
    g_clear_pointer(&contents->view, g_bytes_unref);
    g_clear_pointer(&contents->session, g_bytes_unref);
    g_clear_pointer(&contents->files, g_array_unref);
    g_clear_pointer(&contents->unpacked, clew_scratch_free);
    g_free(contents->source);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contents, clear_contents)

static gboolean list_files(Contents *contents, const char *trace, GError **error) {
    g_clear_pointer(&contents->files, g_array_unref);
    contents->files = clew_list_own_files(trace, error);
    return contents->files != NULL;
}

static gboolean find_files(Contents *contents, GError **error) {
    if (!clew_pack_recognise(contents->trace))
        contents->source = g_strdup(contents->trace);
    else if ((contents->unpacked = clew_pack_unpack(contents->trace, contents->progress, error)))
        contents->source = clew_pack_find_trace(contents->unpacked);
    return contents->source && list_files(contents, contents->source, error);
}

/* A table or another tool's archive may hold anything anywhere, so just what Clew reads of it is
 * written anew. */
static gboolean rewrite_trace(Contents *contents, GError **error) {
    g_autoptr(ClewHistory) history = clew_history_open(contents->source, contents->progress, error);
    if (!history)
        return FALSE;
    gboolean is_archive = clew_otf2_recognise(contents->source);
    g_autofree char *draft = g_build_filename(
        contents->drafts, is_archive ? CLEW_PACKED_ARCHIVE CLEW_OTF2_ENDING : CLEW_PACK_SINGLE_FILE,
        NULL);
    contents->redactor = contents->privacy & CLEW_WITH_COMMAND ? NULL : clew_redactor_new(history);
    gboolean is_written =
        g_str_equal(history->format, CLEW_PROFILE_FORMAT)
            ? clew_redact_profile(contents->source, draft, error)
            : clew_export_history(is_archive ? clew_export_otf2 : clew_export_events, history,
                                  contents->privacy, draft, contents->progress, error);
    return is_written && list_files(contents, draft, error);
}

static gboolean redact_trace(Contents *contents, GError **error) {
    g_autofree char *beside = g_path_get_dirname(contents->path);
    contents->drafts = clew_scratch_new(beside, error);
    if (!contents->drafts)
        return FALSE;
    if (!clew_bundle_recognise(contents->source))
        return rewrite_trace(contents, error);
    contents->redactor = contents->privacy & CLEW_WITH_COMMAND ? NULL : clew_redactor_new(NULL);
    contents->bundle = clew_redact_bundle(
        contents->redactor, (contents->privacy & CLEW_WITH_DATA) != 0, contents->source,
        contents->files, contents->drafts, contents->progress, error);
    return contents->bundle != NULL;
}

/* A pack that is saved over itself may be the only copy, so its trace loses nothing. If that has
 * nothing private, the session brings nothing in. */
static gboolean match_trace(Contents *contents, GError **error) {
    g_autoptr(ClewHistory) history = clew_history_open(contents->trace, contents->progress, error);
    if (!history)
        return FALSE;
    g_autoptr(ClewRedactor) redactor = clew_redactor_new(history);
    g_auto(ClewRedactedHistory) redacted = clew_redact_history(redactor, history);
    if (!redacted.differs)
        contents->redactor = g_steal_pointer(&redactor);
    return TRUE;
}

static gboolean add_work(const Contents *contents, ClewPacker *packer, GError **error) {
    const ClewRedactor *redactor = contents->redactor;
    g_autoptr(GBytes) session = redactor ? clew_redact_script(redactor, contents->session) : NULL;
    g_autoptr(GBytes) view = redactor ? clew_redact_view(redactor, contents->view) : NULL;
    return clew_packer_add_bytes(packer, CLEW_ATTACHED_SESSION,
                                 redactor ? session : contents->session, error) &&
           clew_packer_add_bytes(packer, CLEW_ATTACHED_VIEW, redactor ? view : contents->view,
                                 error);
}

static gboolean add_trace(const Contents *contents, ClewPacker *packer, GError **error) {
    if (contents->bundle)
        return clew_redacted_bundle_pack(contents->bundle, packer, error);
    for (guint i = 0; i < contents->files->len; i++) {
        const ClewOwnFile *file = &g_array_index(contents->files, ClewOwnFile, i);
        if (!clew_packer_add_file(packer, file->name, file->path, error))
            return FALSE;
    }
    return TRUE;
}

/* The work comes first, so that it is read without unpacking the rest. */
static gboolean write_pack(const Contents *contents, GError **error) {
    guint64 size = 0;
    for (guint i = 0; i < contents->files->len; i++)
        size += CLEW_TAR_BLOCK + g_array_index(contents->files, ClewOwnFile, i).size;
    g_autoptr(ClewPacker) packer = clew_packer_new(contents->path, size, contents->progress, error);
    return packer && add_work(contents, packer, error) && add_trace(contents, packer, error) &&
           clew_packer_commit(packer, error);
}

static gboolean has_data(const Contents *contents) {
    if (!clew_bundle_recognise(contents->source)) {
        g_autoptr(ClewHistory) history =
            clew_history_open(contents->source, contents->progress, NULL);
        return history && clew_history_has_data(history);
    }
    g_autoptr(ClewBundle) bundle = clew_bundle_open(contents->source, NULL);
    for (guint i = 0; bundle && i < bundle->ranks->len; i++) {
        g_auto(ClewRecords) records = {0};
        if (clew_bundle_open_stream(bundle, clew_ids_get(bundle->ranks, i), &records, NULL) &&
            clew_stream_has_data(&records))
            return TRUE;
    }
    return FALSE;
}

/* A stream that is being written, or is joined with others, has to be read and written anew. */
static gboolean can_be_copied(const Contents *contents) {
    for (guint i = 0; i < contents->files->len; i++)
        if (!g_array_index(contents->files, ClewOwnFile, i).path)
            return FALSE;
    return !clew_bundle_is_live(contents->source);
}

static gboolean fill_pack(Contents *contents, GError **error) {
    if (!find_files(contents, error))
        return FALSE;
    gboolean keeps_command = (contents->privacy & CLEW_WITH_COMMAND) != 0;
    if (clew_is_same_file(contents->trace, contents->path))
        return (keeps_command || match_trace(contents, error)) && write_pack(contents, error);
    gboolean is_unchanged = keeps_command &&
                            (contents->privacy & CLEW_WITH_DATA || !has_data(contents)) &&
                            can_be_copied(contents);
    return (is_unchanged || redact_trace(contents, error)) && write_pack(contents, error);
}

/* Errors name the user's files, since the hidden ones are gone by the time they are read. */
static void unhide(GError *error, const char *hidden, const char *name) {
    if (!error || !hidden)
        return;
    GString *message = g_string_new(error->message);
    g_string_replace(message, hidden, name, 0);
    g_free(error->message);
    error->message = g_string_free(message, FALSE);
}

static GBytes *choose_work(const char *trace, const char *name, GBytes *given) {
    return given ? g_bytes_ref(given) : clew_trace_read_attachment(trace, name);
}

gboolean clew_export_pack(const char *trace, GBytes *session, GBytes *view, ClewPrivacy privacy,
                          const char *path, const ClewProgress *progress, GError **error) {
    g_auto(Contents) contents = {trace,
                                 path,
                                 progress,
                                 privacy,
                                 .session = choose_work(trace, CLEW_ATTACHED_SESSION, session),
                                 .view = choose_work(trace, CLEW_ATTACHED_VIEW, view)};
    if (fill_pack(&contents, error))
        return TRUE;
    unhide(error ? *error : NULL, contents.unpacked, trace);
    unhide(error ? *error : NULL, contents.drafts, path);
    return FALSE;
}
