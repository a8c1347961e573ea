#include "check/check.h"

#include "check/context.h"
#include "formats/parts/parts.h"

enum {
    IS_ADVICE = 1 << 0,
    NEEDS_THE_END = 1 << 1,   /* or only calls that every part hands on to the next */
    NEEDS_ALL_CALLS = 1 << 2, /* of all ranks, in one process */
};

/* A hang is explained by the mismatches that were found before it. */
static const struct {
    const char *stage;
    void (*run)(ClewCheckContext *context);
    guint traits;
} checks[] = {
    {"Checking arguments", clew_check_rules, NEEDS_THE_END},
    {"Checking buffers", clew_check_buffers, NEEDS_THE_END},
    {"Checking windows and files", clew_check_one_sided, NEEDS_ALL_CALLS},
    {"Checking messages", clew_check_messages},
    {"Checking collectives", clew_check_collectives},
    {"Looking for deadlocks", clew_check_hangs, NEEDS_THE_END},
    {"Comparing stacks", clew_check_divergence, NEEDS_ALL_CALLS},
    {"Comparing stacks", clew_check_partings},
    {"Checking frames", clew_check_profile, NEEDS_THE_END | NEEDS_ALL_CALLS},
    {"Looking for gaps", clew_check_gaps, NEEDS_THE_END},
    {"Following NaN", clew_check_nans, IS_ADVICE | NEEDS_ALL_CALLS},
    {"Trying the run without buffers", clew_check_buffering, IS_ADVICE | NEEDS_ALL_CALLS},
    {"Looking for races", clew_check_races, IS_ADVICE | NEEDS_ALL_CALLS},
    {"Adding up waits", clew_check_waits, IS_ADVICE | NEEDS_ALL_CALLS},
};

typedef struct {
    guint left_out; /* the checks with any of these traits */
    ClewFindingsSoFar so_far;
} Checking;

static Checking begin(guint left_out) {
    return (Checking){
        left_out,
        {clew_drafts_new(), g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)}};
}

static void clear_checking(Checking *checking) {
    clew_drafts_free(checking->so_far.drafts);
    g_hash_table_unref(checking->so_far.derailed);
    g_clear_pointer(&checking->so_far.waits, clew_wait_tally_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checking, clear_checking)

static gboolean run_checks(ClewCheckContext *context, guint left_out, const ClewProgress *progress,
                           GError **error) {
    gsize n_checks = G_N_ELEMENTS(checks);
    for (gsize i = 0; i < n_checks; i++) {
        if (!clew_progress_step(progress, checks[i].stage, (double)i / (double)n_checks, error))
            return FALSE;
        if (!(checks[i].traits & left_out))
            checks[i].run(context);
    }
    return TRUE;
}

static void check_part(gpointer data, const ClewHistory *part) {
    Checking *checking = data;
    g_autoptr(ClewCheckContext) context = clew_check_context_new(part, &checking->so_far);
    context->is_followed = TRUE;
    run_checks(context, checking->left_out | NEEDS_THE_END, NULL, NULL);
    clew_drafts_settle(context->drafts);
}

static void say_what_is_left_out(ClewCheckContext *context) {
    const GPtrArray *drafts = clew_drafts_list(context->drafts);
    for (guint i = 0; i < drafts->len; i++) {
        ClewDraft *draft = drafts->pdata[i];
        draft->is_lower_bound |= draft->finding->kind >= CLEW_FINDING_TYPE_MISMATCH &&
                                 draft->finding->kind <= CLEW_FINDING_COLLECTIVE_MISMATCH;
    }
    ClewDraft *draft =
        clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_INCOMPLETE, {CLEW_NONE}});
    clew_draft_say(draft, "these checks cannot be spread over processes, and were left out: "
                          "one-sided calls and files, NaN, unsafe buffering, races, waits, frames, "
                          "the arguments that make objects, and where ranks first parted");
    clew_draft_say(draft, "`clew check` makes them, also on a part from `clew slice`");
}

static GPtrArray *check_end(Checking *checking, const ClewHistory *history,
                            const ClewProgress *progress, GError **error) {
    g_autoptr(ClewCheckContext) context = clew_check_context_new(history, &checking->so_far);
    if (!run_checks(context, checking->left_out, progress, error))
        return NULL;
    if (checking->left_out & NEEDS_ALL_CALLS)
        say_what_is_left_out(context);
    return clew_drafts_finish(context->drafts);
}

GPtrArray *clew_check(const ClewHistory *history, const ClewProgress *progress, GError **error) {
    g_auto(Checking) checking = begin(0);
    return check_end(&checking, history, progress, error);
}

GPtrArray *clew_check_errors(const ClewHistory *history, const ClewProgress *progress,
                             GError **error) {
    g_auto(Checking) checking = begin(IS_ADVICE);
    return check_end(&checking, history, progress, error);
}

GPtrArray *clew_check_trace(const char *path, ClewCheckWish wish, const ClewProgress *progress,
                            GError **error) {
    g_auto(Checking) checking =
        begin((wish.only_errors ? IS_ADVICE : 0U) | (wish.exchange ? NEEDS_ALL_CALLS : 0U));
    ClewPartsWish parts = {wish.exchange ? NULL : check_part, &checking, wish.exchange, TRUE};
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewHistory) last = clew_trace_read_in_parts(path, &parts, progress, &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return last ? check_end(&checking, last, progress, error) : clew_diagnostics_new();
}
