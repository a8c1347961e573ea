#include "infer/verify.h"

#include "infer/abridge.h"
#include "session/session.h"

typedef struct {
    const ClewTree *tree;
    ClewOrder *order;
    ClewFlatMap *unordered;
    const ClewProgress *progress;
    GError **error;
} Survey;

static gboolean is_known(const Survey *survey, guint64 key) {
    return clew_flat_map_get(survey->unordered, key) != CLEW_NONE;
}

/* The script's tail stands outside the brackets. */
static gboolean survey_children(const Survey *survey, guint32 parent, guint32 tail) {
    const ClewTree *tree = survey->tree;
    ClewQuark name = clew_tree_name(tree, parent);
    g_autoptr(GArray) earlier = clew_ids_new();
    g_autoptr(GArray) later = clew_ids_new();
    ClewQuark previous = 0;
    CLEW_FOREACH_CHILD (child, tree, parent) {
        ClewQuark own = clew_tree_name(tree, child);
        guint64 key = clew_order_key(name, own == previous ? own : 0);
        if (child == tail)
            break;
        if (!clew_progress_step(survey->progress, "Checking order", (double)child / tree->n_nodes,
                                survey->error))
            return FALSE;
        g_array_append_vals(g_array_set_size(earlier, 0), later->data, later->len);
        clew_tree_add_events(tree, child, g_array_set_size(later, 0));
        if (previous && !is_known(survey, key) &&
            clew_order_relate(survey->order, earlier, later) != CLEW_PRECEDES) {
            clew_flat_map_at(survey->unordered, key, 0);
            clew_flat_map_at(survey->unordered, clew_order_key(name, 0), 0);
        }
        previous = own;
        if (clew_tree_role(tree, child) == CLEW_ROLE_GROUP && !survey_children(survey, child, tail))
            return FALSE;
    }
    return TRUE;
}

static guint32 find_tail(const ClewTree *tree, ClewQuark name) {
    CLEW_FOREACH_CHILD (child, tree, 0) {
        if (clew_tree_name(tree, child) == name)
            return child;
    }
    return CLEW_NONE;
}

static void keep_statement(const ClewReport *report, gpointer data) {
    ClewStatement **last = data;
    g_clear_pointer(last, clew_statement_unref);
    *last = clew_statement_ref(report->statement);
}

/* The session reads the script with all events hidden, and then its match is run on `available`. */
static ClewMatch *run_script(const char *text, const ClewHistory *history, const guint64 *available,
                             const ClewProgress *progress, GError **error) {
    g_autoptr(ClewSource) source = clew_source_new("inferred", text);
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewState) state = clew_state_new(history);
    g_autoptr(ClewStatement) last = NULL;
    ClewRunOptions options = {CLEW_FILES_CONFINED, .progress = progress,
                              .on_report = keep_statement, .data = &last};
    state->right_cursor =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), history->n_procs);
    clew_session_set_state(session, state);
    if (!clew_session_run(session, source, &options, NULL, error))
        return NULL;
    g_autofree guint64 *all = available ? NULL : clew_bits_new(history->n_events);
    if (all)
        clew_bits_set_range(all, 0, history->n_events);
    return clew_match_run(&(ClewContext){history, state->sheet, progress}, last,
                          available ? available : all, error);
}

char *clew_script_verify(ClewScript *script, const ClewModel *model, const ClewProgress *progress,
                         GError **error) {
    g_autofree char *text = clew_script_write(script, NULL);
    g_autofree guint64 *available = clew_abridge(model);
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewMatch) match = run_script(text, model->history, available, progress, &failure);
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&failure));
    if (!match || match->status != CLEW_MATCH_SUCCEEDED ||
        !clew_script_confirm(script, match->tree))
        return NULL;
    g_autoptr(ClewOrder) order = clew_order_new(model->history);
    g_auto(ClewFlatMap) unordered = {0};
    if (!survey_children(&(Survey){match->tree, order, &unordered, progress, error}, 0,
                         find_tail(match->tree, clew_script_tail(script))))
        return NULL;
    return clew_script_write(script, &unordered);
}
