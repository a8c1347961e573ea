/* One statement being run; private to this folder. */
#pragma once

#include "session/session.h"
#include "sheet/eval.h"

typedef struct {
    const ClewRunOptions *options;
    ClewState *draft;
    ClewStatement *statement;
    ClewScope scope;
    ClewReport report;
    guint include_depth;
    guint *n_includes;
    GError **error;
} ClewRun;

/* The nodes of `with X foreach Y`. */
typedef struct {
    const ClewTree *tree;
    ClewIdSet *nodes;
    const ClewIdSet *named; /* every Y of the tree, which numbers them */
} ClewAnchors;

static inline ClewContext clew_run_context(const ClewRun *run) {
    return (ClewContext){run->draft->history, run->draft->sheet, run->options->progress};
}

/* Adds to the report's JSON, if there is one. `make` is evaluated only then. */
#define clew_run_add_json(run, key, make)                                                          \
    ((run)->report.json ? (void)json_object_object_add((run)->report.json, key, make) : (void)0)

/* Returns the empty array that it has added, or NULL if the report has no JSON. */
json_object *clew_run_add_json_array(ClewRun *run, const char *key);

void clew_run_add_hints(ClewRun *run, const GPtrArray *hints);
void clew_run_add_eval_hints(ClewRun *run, const ClewEval *eval);

/* Binds a formula and evaluates it at the root of the latest match. The statement owns the value.
 */
gboolean clew_run_evaluate(ClewRun *run, ClewExpr *expr, ClewValue *value);

/* Finds X of `with X` and makes its tree the scope's. */
ClewIdSet *clew_run_find_scope(ClewRun *run);

/* The nodes of the scope's tree that a word names, or NULL with an error. */
const ClewIdSet *clew_run_find_named(ClewRun *run, ClewWord word);
gboolean clew_run_find_anchors(ClewRun *run, ClewAnchors *anchors);
void clew_anchors_clear(ClewAnchors *anchors);

/* Makes the plots of those attributes anew, or with `drops` closes them. */
gboolean clew_run_update_plots(ClewRun *run, const GArray *attributes, gboolean drops);

/* The first adds the offered trees that the statement names. The second takes one out of the
 * scope if the script has since given its name to nodes of its own. */
void clew_run_offer_trees(ClewRun *run);
void clew_run_yield_trees(ClewRun *run);

/* Runs the statements of an included file on the same draft. */
gboolean clew_run_source(ClewRun *run, const ClewSource *source);

gboolean clew_run_set(ClewRun *run);
gboolean clew_run_tag(ClewRun *run);
gboolean clew_run_pattern(ClewRun *run);
gboolean clew_run_def(ClewRun *run);
gboolean clew_run_include(ClewRun *run);
gboolean clew_run_match(ClewRun *run);
gboolean clew_run_matchchain(ClewRun *run);
gboolean clew_run_restore(ClewRun *run);
gboolean clew_run_cursor(ClewRun *run);
gboolean clew_run_break(ClewRun *run);
gboolean clew_run_compute(ClewRun *run);
gboolean clew_run_drop(ClewRun *run);
gboolean clew_run_print(ClewRun *run);
gboolean clew_run_assert(ClewRun *run);
gboolean clew_run_show(ClewRun *run);
gboolean clew_run_partition(ClewRun *run);
gboolean clew_run_view(ClewRun *run);
gboolean clew_run_summary(ClewRun *run);
gboolean clew_run_help(ClewRun *run);

/* Drops a set, tag or function of the statement's name, which would hide its match or attribute. */
void clew_run_claim_name(ClewRun *run);

/* Checks that a value is a rank, and makes it an integer. */
gboolean clew_run_check_rank(ClewRun *run, ClewValue *value, ClewSpan span);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewAnchors, clew_anchors_clear)
