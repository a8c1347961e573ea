/* clew slice */
#include "formats/parts/slice.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "check/check.h"
#include "commands/commands.h"
#include "common/interruption.h"
#include "common/progress-line.h"
#include "common/ranks.h"

#include <math.h>
#include <signal.h>

typedef struct {
    char *output;
    char *ranks;
    char *finding;
    double last;
    ClewSliceWish wish;
} Request;

static void clear_request(Request *request) {
    g_free(request->output);
    g_free(request->ranks);
    g_free(request->finding);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

/* By its place in the list, or the first of a kind. */
static const ClewDiagnostic *choose_finding(const GPtrArray *findings, const char *choice) {
    guint64 number = 0;
    g_ascii_string_to_unsigned(choice, 10, 1, G_MAXUINT, &number, NULL);
    for (guint i = 0; i < findings->len; i++)
        if (i + 1 == number || g_str_equal(choice, clew_diagnostic_name(findings->pdata[i])))
            return findings->pdata[i];
    return NULL;
}

static gboolean end_at_finding(Request *request, const char *trace, const ClewProgress *progress,
                               GError **error) {
    ClewExchange *exchange = clew_program_exchange;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GPtrArray) findings =
        clew_check_trace(trace, (ClewCheckWish){.exchange = exchange}, progress, error);
    if (!findings)
        return FALSE;
    const ClewDiagnostic *finding = choose_finding(findings, request->finding);
    if (finding)
        g_array_append_vals(ends, &(double){clew_slice_end_for(finding)}, 1);
    else if (!exchange || exchange->index == 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: it has no finding '%s' among its %u", trace,
                         request->finding, findings->len);
    if (exchange && !clew_exchange_share(exchange, ends, error))
        return FALSE;
    request->wish.to = g_array_index(ends, double, 0);
    request->wish.is_small = isnan(request->last) && isinf(request->wish.from);
    return request->wish.from < request->wish.to ||
           clew_fail(error, CLEW_ERROR_INPUT, "%s: that finding comes before --from", trace);
}

static const char *find_misuse(const Request *request) {
    const ClewSliceWish *wish = &request->wish;
    if (!request->output)
        return "name the new bundle with -o";
    if (!(wish->from < wish->to))
        return "--from has to lie before --to";
    if (request->last <= 0)
        return "--last takes a number of seconds above 0";
    if (request->last > 0 && isfinite(wish->from))
        return "choose either --from or --last";
    if (request->finding && isfinite(wish->to))
        return "choose either --to or --finding";
    if (isinf(wish->from) && isinf(wish->to) && isnan(request->last) && !request->finding &&
        !request->ranks)
        return "say what to cut out, with --from, --to, --last, --finding or --ranks";
    return request->ranks && !wish->ranks && !g_str_equal(request->ranks, "all")
               ? "--ranks takes a list such as 0,4-7"
               : NULL;
}

static int slice(Request *request, const char *trace) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    ClewProgress progress = clew_interruptible_progress(cancellable);
    g_autoptr(GError) error = NULL;
    request->wish.length = request->last > 0 ? request->last : 0;
    request->wish.exchange = clew_program_exchange;
    /* An interrupted slice ends by its own error path, which removes what it has written. */
    clew_put_off_ending();
    signal(SIGXFSZ, SIG_IGN);
    if ((!request->finding || end_at_finding(request, trace, &progress, &error)) &&
        clew_slice(trace, &request->wish, request->output, &progress, &error)) {
        clew_progress_line_clear();
        return CLEW_EXIT_FINE;
    }
    clew_end_if_asked();
    return clew_print_error(error);
}

static int run(int argc, char **argv) {
    g_auto(Request) request = {.last = NAN, .wish = {-INFINITY, INFINITY}};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, "The new bundle", "PART.clew"},
        {"from", 0, 0, G_OPTION_ARG_DOUBLE, &request.wish.from, "Begin at this time", "SECONDS"},
        {"to", 0, 0, G_OPTION_ARG_DOUBLE, &request.wish.to, "End at this time", "SECONDS"},
        {"last", 0, 0, G_OPTION_ARG_DOUBLE, &request.last,
         "Begin so long before the end, or before the run's last call", "SECONDS"},
        {"finding", 0, 0, G_OPTION_ARG_STRING, &request.finding,
         "End with this finding of `clew check`: its place in the list, or a kind such as deadlock",
         "FINDING"},
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &request.ranks, "Take only these, such as 0,4-7",
         "RANKS"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &request.wish.replaces, "Replace a bundle of that name",
         NULL},
        {0},
    };
    if (!clew_parse_options(&clew_slice_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    g_autoptr(GArray) ranks = request.ranks && !g_str_equal(request.ranks, "all")
                                  ? clew_parse_ranks(request.ranks, CLEW_MAX_PROCESSES)
                                  : NULL;
    request.wish.ranks = ranks;
    const char *misuse = argc != 2 ? "name one trace" : find_misuse(&request);
    return misuse ? clew_refuse_usage(&clew_slice_command, "%s", misuse) : slice(&request, argv[1]);
}

const ClewCommand clew_slice_command = {
    "clew slice",
    "TRACE -o PART.clew",
    "Cut a stretch of a run out, as a bundle of its own.",
    "TRACE is a bundle of any size, which may be packed or still growing. The part keeps the run's "
    "times, and holds no receive without its send. With --finding alone it begins as early as "
    "opens quickly.\n"
    "The manual's page is large-runs.md.",
    "clew slice run.clew -o end.clew --last 10\n"
    "clew slice run.clew -o cause.clew --finding 1",
    run,
};
