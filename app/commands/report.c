/* clew report */
#include "report/report.h"
#include "base/io/files.h"
#include "commands/commands.h"
#include "common/interruption.h"
#include "common/progress-line.h"
#include "formats/formats.h"
#include "session/session.h"

#include <signal.h>

/* Above this, a model would take longer than all the rest. */
enum { MOST_MODELLED_EVENTS = 20000000 };

typedef struct {
    const char *trace;
    const char *script;
    const char *output;
    ClewPrivacy privacy;
    ClewProgress progress;
} Request;

static void transcribe(const ClewReport *report, gpointer transcript) {
    clew_transcript_add(transcript, report);
}

/* As in the window: the saved session, or else the inferred model. */
static ClewSource *choose_script(const Request *request, const ClewInference *inference,
                                 GError **error) {
    g_autoptr(GBytes) saved = clew_trace_read_attachment(request->trace, CLEW_ATTACHED_SESSION);
    if (saved)
        return clew_source_from_text(CLEW_ATTACHED_SESSION, g_bytes_get_data(saved, NULL), error);
    g_autofree char *model =
        inference ? g_strconcat(inference->script, inference->sheet, NULL) : NULL;
    return clew_source_new("model", model ? model : "");
}

static gboolean write_report(const Request *request, GError **error) {
    const ClewProgress *progress = &request->progress;
    g_autoptr(ClewSource) script =
        request->script ? clew_source_load(request->script, error) : NULL;
    g_autoptr(ClewHistory) history =
        *error ? NULL : clew_history_open(request->trace, progress, error);
    if (!history)
        return FALSE;
    g_autoptr(ClewInference) inference =
        history->n_events > 0 && history->n_events <= MOST_MODELLED_EVENTS
            ? clew_infer(history, progress, error)
            : NULL;
    if (*error || (!script && !(script = choose_script(request, inference, error))))
        return FALSE;
    g_autoptr(ClewTranscript) transcript = clew_transcript_new(NULL);
    g_autoptr(ClewSession) session = clew_session_new(history);
    ClewRunOptions options = {.files = request->script ? CLEW_FILES_TRUSTED : CLEW_FILES_CONFINED,
                              .progress = progress,
                              .on_report = transcribe,
                              .data = transcript};
    clew_transcript_begin(transcript, script);
    if (!clew_session_run(session, script, &options, NULL, error))
        return FALSE;
    clew_transcript_end(transcript, script->length);
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    ClewReportWish wish = {state, transcript, inference, request->privacy};
    return clew_report_write(&wish, request->output, progress, error);
}

static int check_and_write(const Request *request) {
    if (!g_regex_match_simple("\\.html?$", request->output, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return clew_refuse_usage(&clew_report_command, "the output's name has to end in .html");
    if (clew_is_same_file(request->output, request->trace) ||
        (request->script && clew_is_same_file(request->output, request->script)))
        return clew_refuse_usage(&clew_report_command, "the output would replace an input");
    /* An interrupted report ends by its own error path, which removes what it has written. */
    clew_put_off_ending();
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (write_report(request, &error))
        return CLEW_EXIT_FINE;
    clew_end_if_asked();
    return clew_print_error(error);
}

static int run(int argc, char **argv) {
    g_autofree char *output = NULL;
    gboolean keeps_source = FALSE;
    gboolean keeps_command = FALSE;
    gboolean keeps_data = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The page to write", "OUT.html"},
        {"with-source", 0, 0, G_OPTION_ARG_NONE, &keeps_source,
         "Show the source lines round each finding", NULL},
        {"with-command", 0, 0, G_OPTION_ARG_NONE, &keeps_command,
         "Keep the command line, host names and paths", NULL},
        {"with-data", 0, 0, G_OPTION_ARG_NONE, &keeps_data,
         "Keep the digests and values of buffers, and what exceptions say", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_report_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc < 2 || argc > 3)
        return clew_refuse_usage(&clew_report_command, "name one trace, and at most one script");
    if (!output)
        return clew_refuse_usage(&clew_report_command, "name the page to write with -o");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    ClewPrivacy privacy = (keeps_source ? CLEW_WITH_SOURCE : 0) |
                          (keeps_command ? CLEW_WITH_COMMAND : 0) |
                          (keeps_data ? CLEW_WITH_DATA : 0);
    return check_and_write(&(Request){argv[1], argc > 2 ? argv[2] : NULL, output, privacy,
                                      clew_interruptible_progress(cancellable)});
}

const ClewCommand clew_report_command = {
    "clew report",
    "TRACE [SCRIPT.ari] -o OUT.html",
    "Write a run up as one page, for someone without Clew.",
    "The page has the overview, the findings with their stacks and timelines, the merged stacks, "
    "the profile, and the script's plots and sheets. Without a script it takes the saved session, "
    "or else the inferred model. It needs no network, and stays under 5 MB.\n"
    "Source lines, the command, host names, folders and data are left out.\n"
    "The manual's page is report.md.",
    "clew report run.clew model.ari -o report.html",
    run,
};
