#include "infer/script/verify.h"

#include "infer/script/abridge.h"
#include "session/session.h"

typedef struct {
    const ClewModel *model;
    const ClewScript *script;
    const ClewTree *tree;
    ClewOrder *order;
    ClewFlatMap *unordered;
    const ClewProgress *progress;
    GError **error;
    gboolean is_mistaken; /* some p-chain has taken the events of another phase */
} Survey;

static gboolean is_known(const Survey *survey, guint64 key) {
    return clew_flat_map_get(survey->unordered, key) != CLEW_NONE;
}

/* A loop that stops early leaves its events to the tail, which then has most of the whole rounds.
 */
static gboolean is_mistaken(const Survey *survey, guint32 node, const GArray *events) {
    const ClewModel *model = survey->model;
    const ClewSpelling *spelling = model->spelling;
    ClewQuark name = clew_tree_name(survey->tree, node);
    if (name == survey->script->tail && model->n_whole > 0) {
        const ClewShare *share = clew_share_at(
            &model->rounds, clew_round_at(&model->rounds, (model->n_whole - 1) / 2)->first);
        return model->main_loop && model->main_loop->tally.n_rounds > 2 &&
               clew_ids_contain(events, spelling->rows[share->start]);
    }
    guint32 position = spelling->positions[clew_ids_get(events, 0)];
    if (name == survey->script->tail || clew_tree_role(survey->tree, node) == CLEW_ROLE_GROUP ||
        position == CLEW_NONE)
        return FALSE;
    guint32 family = clew_family_at(spelling, model->kin, position);
    return clew_flat_map_get(&survey->script->families, clew_hash_pair(name, family)) == CLEW_NONE;
}

/* The script's tail stands outside the brackets. */
static gboolean survey_children(Survey *survey, guint32 parent) {
    const ClewTree *tree = survey->tree;
    ClewQuark name = clew_tree_name(tree, parent);
    g_autoptr(GArray) earlier = clew_ids_new();
    g_autoptr(GArray) later = clew_ids_new();
    ClewQuark previous = 0;
    CLEW_FOREACH_CHILD (child, tree, parent) {
        ClewQuark own = clew_tree_name(tree, child);
        guint64 key = clew_order_key(name, own == previous ? own : 0);
        if (!clew_progress_step(survey->progress, "Checking order", (double)child / tree->n_nodes,
                                survey->error))
            return FALSE;
        g_array_append_vals(g_array_set_size(earlier, 0), later->data, later->len);
        clew_tree_add_events(tree, child, g_array_set_size(later, 0));
        survey->is_mistaken |= is_mistaken(survey, child, later);
        if (previous && own != survey->script->tail && !is_known(survey, key) &&
            clew_order_relate(survey->order, earlier, later) != CLEW_PRECEDES) {
            clew_flat_map_at(survey->unordered, key, 0);
            clew_flat_map_at(survey->unordered, clew_order_key(name, 0), 0);
        }
        previous = own;
        if (clew_tree_role(tree, child) == CLEW_ROLE_GROUP && !survey_children(survey, child))
            return FALSE;
    }
    return TRUE;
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

static void keep_named_nodes(GArray *nodes, const ClewTree *tree) {
    for (guint i = nodes->len; i-- > 0;) {
        guint32 node = clew_id_set_next(clew_tree_named(tree, clew_ids_get(nodes, i)), 0);
        if (node == CLEW_NONE || clew_tree_role(tree, node) > CLEW_ROLE_PCHAIN)
            g_array_remove_index(nodes, i);
    }
}

static ClewScript *try_script(ClewScriptOptions options, const guint64 *available,
                              const ClewProgress *progress, GError **error) {
    const ClewHistory *history = options.model->history;
    g_autoptr(ClewScript) draft = clew_script_new(&options);
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewMatch) match = run_script(draft->text, history, available, progress, &failure);
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&failure));
    if (!match || match->status != CLEW_MATCH_SUCCEEDED)
        return NULL;
    g_autoptr(ClewOrder) order = clew_order_new(history);
    g_auto(ClewFlatMap) unordered = {0};
    Survey survey = {options.model, draft, match->tree, order, &unordered, progress, error};
    if (!survey_children(&survey, 0) || (survey.is_mistaken && !options.is_guarded))
        return NULL;
    options.unordered = &unordered;
    ClewScript *script = clew_script_new(&options);
    keep_named_nodes(script->nodes, match->tree);
    return script;
}

ClewScript *clew_verified_script(const ClewModel *model, const GArray *odd_shares,
                                 const ClewProgress *progress, GError **error) {
    g_autofree guint64 *available =
        odd_shares && odd_shares->len > 0 ? NULL : clew_abridge_model(model);
    GError *failure = NULL;
    ClewScript *script = NULL;
    for (int is_guarded = FALSE; is_guarded <= TRUE && !script && !failure; is_guarded++)
        script = try_script((ClewScriptOptions){model, odd_shares, is_guarded}, available, progress,
                            &failure);
    if (failure)
        g_propagate_error(error, failure);
    return script;
}
