/* clew export */
#include "export/export.h"
#include "base/error.h"
#include "base/io/files.h"
#include "commands/commands.h"
#include "common/interruption.h"
#include "common/progress-line.h"
#include "export/redaction/data.h"
#include "formats/formats.h"
#include "formats/frames/profile.h"
#include "session/offered-trees.h"
#include "session/session.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *trace;
    char *output;
    char *format;
    char *script;
    char *sheet;
    gboolean wants_messages;
    gboolean keeps_command;
    gboolean keeps_data;
    gboolean forces;
    ClewProgress progress;
} Request;

typedef struct {
    const char *format;
    const char *ending;    /* the first target with an ending is the one that it implies */
    ClewExportFunc *write; /* NULL for the pack, which takes the trace's files */
} Target;

static const Target targets[] = {
    {"csv", ".csv", clew_export_events},
    {"perfetto", ".json", clew_export_trace_events},
    {"frames", ".json", clew_export_frames},
    {"otf2", ".otf2", clew_export_otf2},
    {"pack", ".clewz", NULL},
};

static void clear_request(Request *request) {
    g_free(request->output);
    g_free(request->format);
    g_free(request->script);
    g_free(request->sheet);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

static ClewPrivacy privacy_of(const Request *request) {
    return (request->keeps_command ? CLEW_WITH_COMMAND : 0) |
           (request->keeps_data ? CLEW_WITH_DATA : 0);
}

static ClewSource *load_script(const Request *request, const ClewHistory *history, GError **error) {
    if (request->script)
        return clew_source_load(request->script, error);
    g_autoptr(GBytes) saved = clew_trace_read_attachment(request->trace, CLEW_ATTACHED_SESSION);
    if (saved)
        return clew_source_from_text(CLEW_ATTACHED_SESSION, g_bytes_get_data(saved, NULL), error);
    if (clew_history_find_tree(history, request->sheet) || clew_offered_tree_find(request->sheet))
        return clew_source_new(CLEW_ATTACHED_SESSION, "");
    clew_fail(error, CLEW_ERROR_INPUT,
              "%s: no session is saved with it, so name the script that makes '%s' with --script",
              request->trace, request->sheet);
    return NULL;
}

static gboolean refuse_match(const ClewState *state, const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewMatch *match = state->matches->pdata[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               clew_quark_text(clew_tree_name(match->tree, 0)));
    }
    return clew_fail(error, CLEW_ERROR_INPUT, "the script has no match named '%s'; it has %s", name,
                     names->len ? names->str : "none");
}

static gboolean export_sheet(const Request *request, const ClewHistory *history, GError **error) {
    g_autoptr(ClewSource) source = load_script(request, history, error);
    g_autoptr(ClewSession) session = clew_session_new(history);
    ClewRunOptions options = {.files = request->script ? CLEW_FILES_TRUSTED : CLEW_FILES_CONFINED,
                              .progress = &request->progress};
    if (!source || !clew_session_run(session, source, &options, NULL, error))
        return FALSE;
    g_autoptr(ClewState) published = clew_session_dup_state(session);
    g_autoptr(ClewState) state = clew_state_copy(published);
    clew_state_add_if_named(state, clew_intern(request->sheet));
    const ClewMatch *match = clew_state_find_match(state, clew_intern(request->sheet));
    if (!match)
        return refuse_match(state, request->sheet, error);
    if (match->status != CLEW_MATCH_SUCCEEDED)
        fprintf(stderr, "clew: the match '%s' ended in a %s; its sheet is what had matched\n",
                request->sheet, clew_match_status_name(match->status));
    g_autofree char *withheld =
        request->keeps_data ? NULL : clew_export_list_withheld(state->sheet, match->tree);
    if (withheld)
        fprintf(stderr,
                "clew: %s leaves out what is computed from your data (%s); --with-data keeps it\n",
                request->output, withheld);
    return clew_export_sheet(state->sheet, match->tree, privacy_of(request), request->output,
                             &request->progress, error);
}

/* A pack that is written over itself loses nothing, so it must not seem to. */
static gboolean check_data_may_stay(const Request *request, GError **error) {
    if (request->keeps_data || !clew_is_same_file(request->trace, request->output))
        return TRUE;
    g_autoptr(ClewHistory) history = clew_history_open(request->trace, &request->progress, error);
    return history && (!clew_history_has_data(history) ||
                       clew_fail(error, CLEW_ERROR_INPUT,
                                 "%s: the output would replace the trace; name another, or keep "
                                 "its digests and values with --with-data",
                                 request->trace));
}

/* A damaged bundle is worth packing, so only its beginning is checked. */
static gboolean export_pack(const Request *request, GError **error) {
    g_autoptr(ClewSource) source = NULL;
    if (request->script && !(source = clew_source_load(request->script, error)))
        return FALSE;
    g_autoptr(GBytes) session = source ? g_bytes_new(source->text, source->length) : NULL;
    return clew_history_check(request->trace, error) && check_data_may_stay(request, error) &&
           clew_export_pack(request->trace, session, NULL, privacy_of(request), request->output,
                            &request->progress, error);
}

static gboolean write_target(const Request *request, const Target *target, GError **error) {
    if (!target->write)
        return export_pack(request, error);
    g_autoptr(ClewHistory) history = clew_history_open(request->trace, &request->progress, error);
    if (!history)
        return FALSE;
    if (request->sheet)
        return export_sheet(request, history, error);
    if (g_str_equal(history->format, CLEW_PROFILE_FORMAT) && target->write != clew_export_frames)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s has no events to write; use --format frames, or --sheet for a tree",
                         request->trace);
    ClewExportFunc *write = request->wants_messages ? clew_export_messages : target->write;
    if (request->forces && write == clew_export_otf2)
        write = clew_export_otf2_by_force;
    if (!clew_export_history(write, history, privacy_of(request), request->output,
                             &request->progress, error))
        return FALSE;
    g_autofree char *omitted = clew_export_describe_omissions(history, write);
    clew_progress_line_clear();
    if (omitted)
        fprintf(stderr,
                "clew: %s leaves out %s; a .clewz file keeps all, and --sheet TREE writes one\n",
                request->output, omitted);
    return TRUE;
}

static const Target *find_target(const Request *request) {
    const char *wanted = request->format ? request->format : strrchr(request->output, '.');
    for (gsize i = 0; wanted && i < G_N_ELEMENTS(targets); i++)
        if (g_ascii_strcasecmp(wanted, request->format ? targets[i].format : targets[i].ending) ==
            0)
            return &targets[i];
    return NULL;
}

static const char *find_misuse(const Request *request, const Target *target) {
    if (!target && request->format && request->output)
        return "--format takes csv, perfetto, frames, otf2 or pack";
    if (!target)
        return "name the output with -o, ending in .csv, .json, .otf2 or .clewz";
    if (request->format && target->write == clew_export_otf2 &&
        !g_str_has_suffix(request->output, target->ending))
        return "the anchor of an OTF2 archive has to end in .otf2";
    if (request->sheet && request->wants_messages)
        return "choose either --messages or --sheet";
    if ((request->sheet || request->wants_messages) && target->write != clew_export_events)
        return "--messages and --sheet write a .csv file";
    if (request->script && !request->sheet && target->write)
        return "--script goes with --sheet or with a .clewz file";
    if (!clew_is_same_file(request->trace, request->output))
        return NULL;
    if (target->write)
        return "the output would replace the trace";
    return request->keeps_command ? NULL
                                  : "the output would replace the trace; name another, or keep all "
                                    "with --with-command";
}

static int run(int argc, char **argv) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_auto(Request) request = {.progress = clew_interruptible_progress(cancellable)};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
         "An event table (.csv), Perfetto's trace events (.json), an OTF2 archive (.otf2), or the "
         "trace packed with its session (.clewz)",
         "OUT"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &request.format,
         "In place of what the ending implies; frames is a frame profile",
         "csv|perfetto|frames|otf2|pack"},
        {"messages", 0, 0, G_OPTION_ARG_NONE, &request.wants_messages,
         "Write a row for each message in place of each event", NULL},
        {"sheet", 0, 0, G_OPTION_ARG_FILENAME, &request.sheet,
         "Write the sheet of this match or ready-made tree", "MATCH"},
        {"script", 0, 0, G_OPTION_ARG_FILENAME, &request.script,
         "Use or pack this in place of the saved session", "SCRIPT.ari"},
        {"with-command", 0, 0, G_OPTION_ARG_NONE, &request.keeps_command,
         "Keep the command line, host names and paths, as a replay needs", NULL},
        {"with-data", 0, 0, G_OPTION_ARG_NONE, &request.keeps_data,
         "Keep the digests, values and addresses of buffers", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &request.forces,
         "Replace an OTF2 archive that another tool wrote", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_export_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_export_command, "name one trace");
    request.trace = argv[1];
    const Target *target = request.output ? find_target(&request) : NULL;
    const char *misuse = find_misuse(&request, target);
    if (misuse || !target)
        return clew_refuse_usage(&clew_export_command, "%s", misuse);
    /* An interrupted export ends by its own error path, which removes what it has written. */
    clew_put_off_ending();
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (write_target(&request, target, &error))
        return CLEW_EXIT_FINE;
    clew_end_if_asked();
    return clew_print_error(error);
}

const ClewCommand clew_export_command = {
    "clew export",
    "TRACE -o OUT",
    "Write a trace for a spreadsheet, another viewer or a bug report.",
    "The ending of OUT chooses the format.\n"
    "The command line, host names, folders and the digests and values of buffers are left out.\n"
    "The manual's page is formats.md.",
    "clew export run.clew -o run.clewz",
    run,
};
