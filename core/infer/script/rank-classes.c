#include "infer/script/rank-classes.h"

#include "infer/rules/patterns.h"

static void free_class(gpointer data) {
    ClewRankClass *class = data;
    g_free(class->name);
    g_array_unref(class->ranks);
    g_free(class);
}

static const char *place_on_grid(const ClewGrid *grid, guint32 pid) {
    guint n_open = 0;
    guint n_edges = clew_grid_count_edges(grid, pid);
    for (guint axis = 0; axis < grid->n_axes; axis++)
        n_open += !grid->wraps[axis];
    if (n_edges == 0)
        return n_open ? "interior" : NULL;
    return n_edges == grid->n_axes ? "corner" : n_edges + 1 == grid->n_axes ? "edge" : "face";
}

/* What sets a rank apart in one term, or NULL. */
static const char *role_in(const ClewModel *model, const ClewTerm *term, guint32 pid) {
    const ClewGrid *grid = &model->grid;
    const ClewRankRule *ranks = &term->count.ranks;
    ClewPeerRule children = {CLEW_PEER_CHILDREN, .factor = term->peers.factor};
    if (term->peers.kind == CLEW_PEER_GRID && place_on_grid(grid, pid))
        return place_on_grid(grid, pid);
    if (term->peers.kind == CLEW_PEER_PARENT)
        return pid == 0 ? "root" : clew_peer_rule_count(&children, grid, pid) ? "inner" : "leaf";
    if (term->peers.kind == CLEW_PEER_OFFSET && ranks->kind == CLEW_RANKS_ALL)
        return pid == 0 ? "first" : pid + 1 == grid->n_procs ? "last" : "interior";
    if (ranks->kind == CLEW_RANKS_RESIDUE && ranks->modulus == 2)
        return pid % 2 ? "odd" : "even";
    if (ranks->kind == CLEW_RANKS_ONE && grid->n_procs > 2 &&
        clew_type_names_peer(term->key.type) &&
        clew_amount_value(ranks->amount, grid->n_procs) % (grid->n_procs - 1) == 0)
        return pid == clew_amount_value(ranks->amount, grid->n_procs) ? "leader" : "follower";
    return NULL;
}

static const char *role_of(const ClewModel *model, const ClewPhase *phase, guint32 pid) {
    const ClewRoundPattern *pattern = clew_pattern_of(phase, pid, model->grid.n_procs);
    if (phase->patterns->len > 1)
        return pattern->serves ? "master" : "worker";
    for (guint i = 0; i < pattern->terms->len; i++)
        if (role_in(model, clew_term_at(pattern, i), pid))
            return role_in(model, clew_term_at(pattern, i), pid);
    return NULL;
}

static ClewRankClass *open_class(GPtrArray *classes, const char *name) {
    for (guint i = 0; i < classes->len; i++)
        if (g_str_equal(((const ClewRankClass *)classes->pdata[i])->name, name))
            return classes->pdata[i];
    ClewRankClass *class = g_new(ClewRankClass, 1);
    *class = (ClewRankClass){g_strdup(name), clew_ids_new()};
    g_ptr_array_add(classes, class);
    return class;
}

/* The classes are those of the busiest phase that has any. */
GPtrArray *clew_list_rank_classes(const ClewModel *model) {
    GPtrArray *classes = g_ptr_array_new_with_free_func(free_class);
    const ClewPhase *busiest = NULL;
    for (guint i = 0; i < model->phases->len; i++) {
        const ClewPhase *phase = clew_phase(model, i);
        if (role_of(model, phase, 0) &&
            (!busiest || phase->patterns->len > 1 ||
             (busiest->patterns->len == 1 && phase->rounds->len > busiest->rounds->len)))
            busiest = phase;
    }
    for (guint32 pid = 0; pid < model->history->n_procs; pid++) {
        const char *role = busiest ? role_of(model, busiest, pid) : "all";
        clew_ids_add(open_class(classes, role ? role : "other")->ranks, pid);
    }
    return classes;
}
