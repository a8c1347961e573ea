/* A reader's usual fault is to let data through that contradicts itself, which shows only later. */
#include "harness.h"
#include "support.h"

#include "check/check.h"
#include "export/export.h"
#include "infer/infer.h"
#include "session/overview.h"

/* One cell can ask for a million processes, and then every input like it would take seconds. */
enum { MOST_PROCESSES = 2000 };

static void check_links(const ClewHistory *history) {
    g_assert_cmpuint(history->first[history->n_procs], ==, history->n_events);
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        g_assert_cmpuint(clew_history_pid(history, row), <, history->n_procs);
        g_assert_cmpint(clew_history_code(history, CLEW_FIELD_PEER, row), <, history->n_procs);
    }
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewEvent other = clew_history_other_end(history, event);
        g_assert_true(clew_history_runs_on(history, event, clew_history_pid(history, event)));
        if (other == CLEW_NONE)
            continue;
        g_assert_cmpuint(other, <, history->n_events);
        g_assert_cmpuint(history->link[other], ==, event);
        if (clew_history_type(history, event) == CLEW_READ)
            g_assert_cmpuint(history->logical[other], <, history->logical[event]);
    }
    for (guint32 slot = 0; slot < history->n_slots; slot++)
        g_assert_cmpuint(history->link[history->members[slot]], ==, slot);
}

static void diagnose(const ClewHistory *history) {
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    g_assert_nonnull(findings);
    for (guint i = 0; i < findings->len; i++)
        g_free(clew_diagnostic_text(findings->pdata[i]));
    json_object_put(clew_diagnostics_json(findings));
}

/* Each may fail, since a trace need not have the tree or the events that it speaks of. */
static void query(const ClewHistory *history) {
    static const char *const scripts[] = {
        "print name(descendant); print sum(inclusive(descendant))",
        "pch hop = ((W + M) @ R + ANY)* onsome PROCS; match run = < hop* END >; restore",
        "match all = REMAINDER; print partner(leaf); print duration(proc); print wait(leaf)",
        "print after(leaf(last)); print before(leaf(first)); print site(pending)",
    };
    g_autoptr(ClewSession) session = clew_session_new(history);
    for (gsize i = 0; i < G_N_ELEMENTS(scripts); i++)
        g_free(test_query(session, scripts[i]));
}

/* They take far longer than the rest, so one history in eight gets them. */
static void infer_and_export(const ClewHistory *history) {
    if (history->n_rows % 8 != 2)
        return;
    g_autoptr(ClewInference) inference = clew_infer(history, NULL, NULL);
    g_assert_nonnull(inference);
    g_assert_true(clew_export_events(history, "export.csv", NULL, NULL));
    g_assert_true(clew_export_trace_events(history, "export.json", NULL, NULL));
}

void exercise_history(const ClewHistory *history) {
    check_links(history);
    if (history->n_procs > MOST_PROCESSES)
        return;
    g_free(clew_overview_text(history));
    json_object_put(clew_overview_json(history, clew_count_events(history)));
    diagnose(history);
    query(history);
    infer_and_export(history);
}
