#include "view/glimpse.h"

#include "base/rank-groups.h"
#include "base/text.h"
#include "base/units.h"
#include "check/check.h"
#include "formats/bundle/bundle.h"
#include "history/describe.h"
#include "history/dropped.h"

enum { MOST_PLACES = 6, MOST_FINDINGS = 3 };

static char *summarise(const ClewHistory *history) {
    guint64 n_calls = history->calls.count;
    CLEW_FOREACH_DROPPED(ClewAbridgement, gap, history, abridgements)
    n_calls += gap->n_calls;
    g_autofree char *ranks = clew_quantity_text(history->n_procs, CLEW_UNIT_NONE);
    g_autofree char *calls = clew_quantity_text((double)n_calls, CLEW_UNIT_NONE);
    return g_strdup_printf("%s rank%s, %s call%s so far", ranks, clew_plural(history->n_procs),
                           calls, clew_plural(n_calls));
}

static char *describe_places(const ClewHistory *history) {
    g_auto(ClewRankGroups) groups = clew_rank_groups_make();
    g_autoptr(GString) place = g_string_new(NULL);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        const ClewProcess *process = &history->processes[pid];
        const ClewEvent *pending = clew_history_pending_of(history, pid, &(guint){0});
        if (process->fate != CLEW_FATE_RUNNING)
            g_string_assign(place,
                            process->ending ? clew_quark_text(process->ending) : "not begun");
        else if (pending)
            clew_describe_call(g_string_assign(place, "in "), history, *pending);
        else
            g_string_assign(place, "outside MPI");
        clew_rank_groups_add(&groups, place->str, pid);
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(groups.texts->len, MOST_PLACES); i++) {
        clew_describe_ranks(g_string_append(text, i ? "\n" : ""), "Rank",
                            clew_rank_groups_ranks(&groups, i));
        g_string_append_printf(text, ": %s", clew_rank_groups_text(&groups, i));
    }
    if (groups.texts->len > MOST_PLACES)
        g_string_append_printf(text, "\n… and %u more", groups.texts->len - MOST_PLACES);
    return g_string_free(text, FALSE);
}

static char *describe_errors(const GPtrArray *findings) {
    GString *text = g_string_new(NULL);
    for (guint i = 0, n_said = 0; i < findings->len && n_said < MOST_FINDINGS; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (finding->severity == CLEW_SEVERITY_ERROR)
            g_string_append_printf(text, "%s%s: %s", n_said++ ? "\n" : "",
                                   clew_diagnostic_title(finding), finding->message);
    }
    return g_string_free(text, text->len == 0);
}

ClewGlimpse *clew_glimpse_take(ClewFollower *follower, const ClewProgress *progress,
                               GError **error) {
    g_autoptr(ClewHistory) history = clew_follower_look(follower, progress, error);
    g_autoptr(GPtrArray) findings = history ? clew_check_errors(history, progress, error) : NULL;
    if (!findings)
        return NULL;
    ClewGlimpse glimpse = {clew_state_new(history),
                           clew_diagnostics_find(history->gaps, CLEW_GAP_OF_LIVE_RANKS) != NULL,
                           summarise(history), describe_places(history), describe_errors(findings)};
    return g_memdup2(&glimpse, sizeof glimpse);
}

void clew_glimpse_free(ClewGlimpse *glimpse) {
    clew_state_unref(glimpse->state);
    g_free(glimpse->summary);
    g_free(glimpse->places);
    g_free(glimpse->findings);
    g_free(glimpse);
}
