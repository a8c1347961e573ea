#include "check/check.h"

#include "check/context.h"

/* A hang is explained by the mismatches that were found before it. */
static const struct {
    const char *stage;
    void (*run)(ClewCheckContext *context);
    gboolean is_advice;
} checks[] = {
    {"Checking arguments", clew_check_rules},
    {"Checking buffers", clew_check_buffers},
    {"Checking windows and files", clew_check_one_sided},
    {"Checking messages", clew_check_messages},
    {"Checking collectives", clew_check_collectives},
    {"Looking for deadlocks", clew_check_hangs},
    {"Comparing stacks", clew_check_divergence},
    {"Comparing stacks", clew_check_partings},
    {"Checking frames", clew_check_profile},
    {"Looking for gaps", clew_check_gaps},
    {"Following NaN", clew_check_nans, TRUE},
    {"Trying the run without buffers", clew_check_buffering, TRUE},
    {"Looking for races", clew_check_races, TRUE},
    {"Adding up waits", clew_check_waits, TRUE},
};

static GPtrArray *run_checks(const ClewHistory *history, gboolean with_advice,
                             const ClewProgress *progress, GError **error) {
    g_autoptr(ClewCheckContext) context = clew_check_context_new(history);
    gsize n_checks = G_N_ELEMENTS(checks);
    for (gsize i = 0; i < n_checks; i++) {
        if (!clew_progress_step(progress, checks[i].stage, (double)i / (double)n_checks, error))
            return NULL;
        if (with_advice || !checks[i].is_advice)
            checks[i].run(context);
    }
    return clew_drafts_finish(context->drafts);
}

GPtrArray *clew_check(const ClewHistory *history, const ClewProgress *progress, GError **error) {
    return run_checks(history, TRUE, progress, error);
}

GPtrArray *clew_check_errors(const ClewHistory *history, const ClewProgress *progress,
                             GError **error) {
    return run_checks(history, FALSE, progress, error);
}
