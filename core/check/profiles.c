/* Validates a frame profile: its schema, its ranks and steps, its counts and its durations.
 * How long anything took is never a fault. */
#include "check/context.h"
#include "formats/frames/frames.h"
#include "formats/frames/profile.h"

enum { MOST_SENTENCES = 3 };

typedef struct {
    ClewCheckContext *context;
    const ClewStoredTree *tree;
    const ClewStoredAttribute *step;
    const ClewStoredAttribute *rank;
    const ClewStoredAttribute *wall;
    const ClewStoredAttribute *times[2];
} Validation;

/* Returns the draft if the case is among the first few, which are put into words. */
static ClewDraft *add_case(const Validation *validation, ClewDiagnosticKind kind, guint32 pid) {
    ClewDraft *draft = clew_drafts_open(validation->context->drafts, (ClewLikeness){kind});
    if (pid != CLEW_NONE)
        clew_draft_add_rank(draft, pid, CLEW_CULPRIT);
    return draft->finding->count <= MOST_SENTENCES ? draft : NULL;
}

static void report_flaws(const Validation *validation) {
    for (guint i = 0; i < validation->tree->flaws->len; i++) {
        const ClewDiagnostic *flaw = validation->tree->flaws->pdata[i];
        ClewDraft *draft = add_case(validation, flaw->kind, clew_diagnostic_rank(flaw));
        if (draft)
            clew_draft_say(draft, "%s", flaw->message);
    }
}

static const ClewStoredAttribute *require_scalar(const Validation *validation, const char *name) {
    const ClewStoredAttribute *scalar = clew_stored_find(validation->tree, clew_intern(name));
    ClewDraft *draft = scalar ? NULL : add_case(validation, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE);
    if (draft)
        clew_draft_say(draft, "the list 'frame_metric_names' lacks '%s'", name);
    return scalar;
}

static const char *describe_step(const Validation *validation, guint32 iteration) {
    ClewValue step = clew_stored_get(validation->tree, validation->step, iteration);
    return clew_words_format(&validation->context->words, "step %.15g",
                             step.kind == CLEW_NIL
                                 ? clew_stored_node(validation->tree, iteration)->row
                                 : clew_value_to_real(step));
}

static void check_duration(const Validation *validation, const ClewStoredAttribute *attribute,
                           guint32 node, guint32 iteration) {
    ClewValue seconds = clew_stored_get(validation->tree, attribute, node);
    if (!attribute || (seconds.kind != CLEW_NIL && clew_value_to_real(seconds) >= 0))
        return;
    const ClewStoredNode *holder = clew_stored_node(validation->tree, node);
    ClewDraft *draft = add_case(validation, CLEW_FINDING_PROFILE_DURATION, holder->pid);
    if (!draft)
        return;
    clew_draft_say(draft, "in %s of rank %u, the %s of '%s' is %s",
                   describe_step(validation, iteration), holder->pid,
                   clew_quark_text(attribute->name), clew_quark_text(holder->name),
                   seconds.kind == CLEW_NIL ? "no finite number"
                                            : clew_words_format(draft->words, "negative: %g",
                                                                clew_value_to_real(seconds)));
}

static void check_frame(const Validation *validation, guint32 frame, guint32 iteration) {
    guint32 pid = clew_stored_node(validation->tree, frame)->pid;
    ClewValue rank = clew_stored_get(validation->tree, validation->rank, frame);
    ClewDraft *draft;
    if (validation->rank && !clew_value_equal(&rank, (ClewValue[]){clew_int(pid)}) &&
        (draft = add_case(validation, CLEW_FINDING_PROFILE_RANKS, pid)))
        clew_draft_say(draft, "in %s of rank %u, the scalar mpi_rank is not %u",
                       describe_step(validation, iteration), pid, pid);
    if (validation->step &&
        clew_stored_get(validation->tree, validation->step, frame).kind == CLEW_NIL &&
        (draft = add_case(validation, CLEW_FINDING_PROFILE_STEPS, pid)))
        clew_draft_say(draft, "a frame of rank %u has no finite step", pid);
    check_duration(validation, validation->wall, frame, iteration);
}

/* `present` and `expected` are ascending. */
static void check_attendance(const Validation *validation, guint32 iteration, const GArray *present,
                             const GArray *expected) {
    if (present->len == expected->len)
        return;
    ClewDraft *draft = add_case(validation, CLEW_FINDING_PROFILE_STEPS, CLEW_NONE);
    if (!draft)
        return;
    g_autoptr(GArray) absent = clew_ids_new();
    for (guint i = 0, next = 0; i < expected->len; i++) {
        if (next < present->len && clew_ids_get(present, next) == clew_ids_get(expected, i))
            next++;
        else
            clew_ids_add(absent, clew_ids_get(expected, i));
    }
    gboolean is_extra = present->len < absent->len;
    const GArray *odd = is_extra ? present : absent;
    clew_draft_say(draft, "a frame of %s is %s %s", describe_step(validation, iteration),
                   is_extra ? "only on" : "missing on", clew_words_ranks(draft->words, odd));
    for (guint i = 0; i < odd->len; i++)
        clew_draft_add_rank(draft, clew_ids_get(odd, i), CLEW_CULPRIT);
}

/* Returns the ranks that have frames. */
static GArray *check_counts(const Validation *validation) {
    const ClewStoredTree *tree = validation->tree;
    guint32 n_procs = validation->context->history->n_procs;
    g_autofree guint32 *counts = g_new0(guint32, n_procs);
    guint32 fullest = 0;
    for (guint32 id = 0; id < tree->nodes->len; id++) {
        const ClewStoredNode *node = clew_stored_node(tree, id);
        if (node->tier == CLEW_TIER_RANK && ++counts[node->pid] > counts[fullest])
            fullest = node->pid;
    }
    GArray *ranks = clew_ids_new();
    for (guint32 pid = 0; pid < n_procs; pid++) {
        ClewDraft *draft = counts[pid] == counts[fullest]
                               ? NULL
                               : add_case(validation, CLEW_FINDING_PROFILE_COUNTS, pid);
        if (draft)
            clew_draft_say(draft, "rank %u has %s, but rank %u has %u", pid,
                           clew_words_count(draft->words, counts[pid], "frame"), fullest,
                           counts[fullest]);
        if (counts[pid] > 0)
            clew_ids_add(ranks, pid);
    }
    return ranks;
}

/* Returns the node after it. */
static guint32 check_iteration(const Validation *validation, guint32 iteration,
                               const GArray *ranks) {
    const ClewStoredTree *tree = validation->tree;
    g_autoptr(GArray) present = clew_ids_new();
    guint32 id = iteration + 1;
    for (; id < tree->nodes->len && clew_stored_node(tree, id)->parent != 0; id++) {
        if (clew_stored_node(tree, id)->tier == CLEW_TIER_RANK) {
            clew_ids_add(present, clew_stored_node(tree, id)->pid);
            check_frame(validation, id, iteration);
            continue;
        }
        for (gsize i = 0; i < G_N_ELEMENTS(validation->times); i++)
            check_duration(validation, validation->times[i], id, iteration);
    }
    check_attendance(validation, iteration, present, ranks);
    return id;
}

/* A program is free to give its ranks different frames, so a bundle's are not held to this. */
void clew_check_profile(ClewCheckContext *context) {
    const ClewStoredTree *tree = clew_history_find_tree(context->history, CLEW_PROFILE_TREE);
    if (!tree || !g_str_equal(context->history->format, CLEW_PROFILE_FORMAT))
        return;
    Validation validation = {context, tree,
                             .rank = clew_stored_find(tree, clew_intern(CLEW_RANK_SCALAR)),
                             .times = {clew_stored_find(tree, clew_intern("inclusive")),
                                       clew_stored_find(tree, clew_intern("exclusive"))}};
    report_flaws(&validation);
    validation.step = require_scalar(&validation, CLEW_STEP_SCALAR);
    validation.wall = require_scalar(&validation, CLEW_WALL_SCALAR);
    g_autoptr(GArray) ranks = check_counts(&validation);
    for (guint32 iteration = 1; iteration < tree->nodes->len;)
        iteration = check_iteration(&validation, iteration, ranks);
}
