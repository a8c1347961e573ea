#include "replay/reports.h"

#include "base/rank-groups.h"
#include "base/text.h"
#include "history/functions.h"
#include "replay/signature.h"

#include <string.h>

enum { MOST_WHEREABOUTS = 10 };

ClewReports *clew_reports_new(const ClewPlan *plan, const char *folder) {
    ClewReports *reports = g_new(ClewReports, 1);
    *reports = (ClewReports){plan, folder, clew_modules_new(),
                             g_new0(ClewLiveRank, plan->history->n_procs)};
    return reports;
}

void clew_reports_free(ClewReports *reports) {
    for (guint32 rank = 0; rank < reports->plan->history->n_procs; rank++)
        g_clear_pointer(&reports->ranks[rank].stack, g_array_unref);
    g_hash_table_unref(reports->modules);
    g_free(reports->ranks);
    g_free(reports);
}

static void clean(char *text, gsize size) {
    text[size - 1] = '\0';
    for (; *text; text++)
        if (!g_ascii_isgraph(*text))
            *text = '?';
}

static gboolean load(const ClewReports *reports, guint32 rank, ClewRankReport *report,
                     char **stack) {
    g_autofree char *path = g_strdup_printf("%s/" CLEW_REPORT_FILE, reports->folder, rank);
    g_autofree char *data = NULL;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, NULL) || size < sizeof *report)
        return FALSE;
    memcpy(report, data, sizeof *report);
    clean(report->call, sizeof report->call);
    clean(report->host, sizeof report->host);
    if (stack)
        *stack = g_strdup(data + sizeof *report);
    return TRUE;
}

/* A report is complete once its state has changed, so only the reading after that counts. */
static gboolean update_rank(ClewReports *reports, guint32 rank) {
    ClewLiveRank *live = &reports->ranks[rank];
    ClewRankReport report;
    g_autofree char *stack = NULL;
    if (!load(reports, rank, &report, NULL) || memcmp(&report, &live->report, sizeof report) == 0)
        return FALSE;
    if ((report.state > CLEW_REPLAY_RUNNING || report.signal) &&
        load(reports, rank, &report, &stack)) {
        g_clear_pointer(&live->stack, g_array_unref);
        live->stack = clew_modules_read_stack(reports->modules, stack);
    }
    live->report = report;
    return TRUE;
}

gboolean clew_reports_update(ClewReports *reports) {
    gboolean has_changed = FALSE;
    for (guint32 rank = 0; rank < reports->plan->history->n_procs; rank++)
        has_changed |= update_rank(reports, rank);
    return has_changed;
}

GArray *clew_reports_list(const ClewReports *reports, ClewReplayState state) {
    GArray *ranks = clew_ids_new();
    for (guint32 rank = 0; rank < reports->plan->history->n_procs; rank++)
        if (reports->ranks[rank].report.state == state)
            clew_ids_add(ranks, rank);
    return ranks;
}

GArray *clew_reports_list_behind(const ClewReports *reports) {
    GArray *ranks = clew_ids_new();
    for (guint32 rank = 0; rank < reports->plan->history->n_procs; rank++)
        if (reports->ranks[rank].report.step < reports->plan->ranks[rank].n_owed)
            clew_ids_add(ranks, rank);
    return ranks;
}

char *clew_live_rank_site(const ClewLiveRank *rank) {
    if (!rank->stack || rank->stack->len == 0)
        return NULL;
    GString *out = g_string_new(NULL);
    clew_append_frame_place(out, &g_array_index(rank->stack, ClewLiveFrame, 0));
    return g_string_free(out, FALSE);
}

char *clew_live_rank_occasion(const ClewLiveRank *rank) {
    const char *signal = sigabbrev_np((int)rank->report.signal);
    if (rank->report.occasion == CLEW_AT_SIGNAL)
        return g_strconcat("SIG", signal, NULL);
    return g_strdup(rank->report.occasion == CLEW_AT_EXIT ? "exit" : rank->report.call);
}

static void append_step(const ClewPlan *plan, const ClewPlanStep *step, gboolean in_full,
                        GString *out) {
    const char *call = clew_plan_call(plan, step);
    const char *comm = clew_quark_text(step->signature.comm);
    in_full = in_full && !(step->flags & CLEW_STEP_NAME_ONLY);
    clew_append_call(out, call ? call : "the end of the trace",
                     in_full ? &step->signature : &(ClewSignature){0});
    if (in_full && comm && !g_str_equal(comm, "world"))
        g_string_append_printf(out, " on %s", comm);
    if (step->place)
        g_string_append_printf(out, " at %s", clew_quark_text(step->place));
}

static void append_found(const ClewLiveRank *live, GString *out) {
    g_autofree char *occasion = clew_live_rank_occasion(live);
    g_autofree char *site = clew_live_rank_site(live);
    clew_append_call(out, occasion, &live->report.found);
    if (site)
        g_string_append_printf(out, " at %s", site);
    ClewObjectKind kind = clew_function_of_call(clew_quark_find(live->report.call))->object;
    if (live->report.occasion == CLEW_AT_OTHER_COMM)
        g_string_append_printf(out, ", on another %s",
                               kind == CLEW_OBJECT_WINDOW ? "window"
                               : kind == CLEW_OBJECT_FILE ? "file"
                                                          : "communicator");
    if (live->report.occasion == CLEW_AT_OTHER_REQUEST)
        g_string_append(out, ", with other requests");
}

void clew_reports_append_departure(const ClewReports *reports, guint32 rank, GString *out) {
    const ClewRankPlan *own = &reports->plan->ranks[rank];
    const ClewLiveRank *live = &reports->ranks[rank];
    if (live->report.occasion == CLEW_AT_OTHER_WORLD) {
        g_string_append_printf(out, "Rank %u departs from the trace in %s.\n  recorded: ", rank,
                               live->report.call);
        clew_append_count(out, reports->plan->history->n_procs, "rank");
        g_string_append(out, "\n  now:      ");
        clew_append_count(out, (guint64)live->report.found.size, "rank");
    } else {
        guint32 step = MIN(live->report.step, own->steps->len - 1);
        g_string_append_printf(
            out, "Rank %u departs from the trace at its call %u.\n  recorded: ", rank, step + 1);
        append_step(reports->plan, clew_plan_step(own, step), TRUE, out);
        g_string_append(out, "\n  now:      ");
        append_found(live, out);
    }
    g_string_append_c(out, '\n');
}

static char *describe_whereabouts(const ClewReports *reports, guint32 rank) {
    const ClewRankPlan *own = &reports->plan->ranks[rank];
    const ClewRankReport *report = &reports->ranks[rank].report;
    if (report->state == CLEW_REPLAY_ABSENT)
        return g_strdup("not through MPI_Init");
    if (report->step >= own->steps->len)
        return g_strdup("beyond the trace");
    GString *out = g_string_new("in or before ");
    append_step(reports->plan, clew_plan_step(own, report->step), FALSE, out);
    return g_string_free(out, FALSE);
}

void clew_reports_append_whereabouts(const ClewReports *reports, const GArray *ranks,
                                     GString *out) {
    g_auto(ClewRankGroups) places = clew_rank_groups_make();
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *place = describe_whereabouts(reports, clew_ids_get(ranks, i));
        clew_rank_groups_add(&places, place, clew_ids_get(ranks, i));
    }
    for (guint i = 0; i < MIN(places.texts->len, MOST_WHEREABOUTS); i++) {
        g_string_append(out, "  ");
        clew_append_ids_briefly(out, clew_rank_groups_ranks(&places, i));
        g_string_append_printf(out, ": %s\n", clew_rank_groups_text(&places, i));
    }
}
