/* It drafts chains from the most exact to the most general, and lets the matcher say which one
 * finds these events again, and others like them. */
#include "modelling/make-pattern.h"

#include "base/text.h"
#include "modelling/chain-draft.h"
#include "modelling/new-names.h"
#include "plot/wording.h"
#include "session/session.h"
#include "view/phrases.h"

enum { READABLE = 24, LONGEST = 200, MOST_CLASSES = 64, INDENT = 4 };

typedef struct {
    ClewDraftDetail detail;
    gboolean by_class; /* ranks that differ get a chain each, in place of one that covers all */
} Way;

static const Way ways[] = {
    {{.by_site = TRUE, .by_tag = TRUE, .has_tags = TRUE, .most_items = READABLE}},
    {{.by_site = TRUE, .most_items = READABLE}},
    {{.has_tags = TRUE, .most_items = LONGEST}},
    {{.most_items = LONGEST}},
    {{.has_tags = TRUE, .most_items = LONGEST}, .by_class = TRUE},
    {{.most_items = LONGEST}, .by_class = TRUE},
};

typedef struct {
    GPtrArray *draft;
    GArray *ranks;
} RankClass;

typedef struct {
    const ClewHistory *history;
    const GArray *events;
    const ClewKindTable *kinds;
    const char *pchain;
    const char *match;
    const ClewProgress *progress;
} Maker;

static void clear_class(gpointer data) {
    g_ptr_array_unref(((RankClass *)data)->draft);
    g_array_unref(((RankClass *)data)->ranks);
}

static gboolean add_rank(GArray *classes, guint32 rank, GPtrArray *draft, Way way) {
    for (guint i = 0; i < classes->len; i++) {
        RankClass *class = &g_array_index(classes, RankClass, i);
        if (!way.by_class || clew_drafts_equal(class->draft, draft, way.detail)) {
            clew_ids_add(class->ranks, rank);
            return clew_draft_merge(class->draft, draft, way.detail);
        }
    }
    RankClass class = {g_ptr_array_ref(draft), clew_ids_new()};
    clew_ids_add(class.ranks, rank);
    return g_array_append_val(classes, class)->len <= MOST_CLASSES;
}

/* Returns NULL if the events are too irregular for this way. */
static GArray *draft_classes(const Maker *maker, Way way) {
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(RankClass));
    g_array_set_clear_func(classes, clear_class);
    const ClewEvent *events = (const ClewEvent *)maker->events->data;
    for (guint from = 0, to = 0; from < maker->events->len; from = to) {
        guint32 rank = clew_history_pid(maker->history, events[from]);
        while (to < maker->events->len && events[to] < maker->history->first[rank + 1])
            to++;
        g_autoptr(GPtrArray) draft =
            clew_draft_chain(maker->history, events + from, to - from, way.detail);
        if (!draft || !add_rank(classes, rank, draft, way))
            return NULL;
    }
    return g_steal_pointer(&classes);
}

static char *write_script(const Maker *maker, const GArray *classes) {
    GString *out = g_string_new(NULL);
    g_autoptr(GArray) ranks = clew_ids_new();
    g_string_printf(out, "pch %s = (\n", maker->pchain);
    for (guint i = 0; i < classes->len; i++) {
        const RankClass *class = &g_array_index(classes, RankClass, i);
        g_array_append_vals(ranks, class->ranks->data, class->ranks->len);
        if (classes->len == 1) {
            clew_draft_append(out, class->draft, maker->kinds, INDENT);
            continue;
        }
        clew_draft_append(g_string_append(out, "    (\n"), class->draft, maker->kinds, 2 * INDENT);
        clew_append_ids(g_string_append(out, "    )^(member(pid, "), class->ranks);
        g_string_append(out, "))\n");
    }
    clew_ids_sort_unique(ranks);
    g_string_append(out, ") onall ");
    if (ranks->len == maker->history->n_procs)
        g_string_append(out, "PROCS");
    else
        clew_append_ids(out, ranks);
    g_string_append_printf(out, "\nmatch %s = (FIND %s)+ REMAINDER\n", maker->match, maker->pchain);
    return g_string_free(out, FALSE);
}

/* Sets the node and the count. Returns the share of the events, of the selection and of that node
 * together, that are in both. */
static double find_selection(const Maker *maker, const ClewTree *tree, ClewMadePattern *made) {
    const ClewIdSet *repeats = clew_tree_named(tree, made->name);
    g_autofree guint32 *shared = g_new0(guint32, repeats->count + 1);
    guint32 most = 0;
    made->n_repeats = repeats->count;
    for (guint i = 0; i < maker->events->len; i++) {
        guint32 leaf = clew_tree_leaf_of(tree, clew_ids_get(maker->events, i));
        guint32 node = leaf == CLEW_NONE ? 0 : clew_tree_branch(tree, 0, leaf);
        if (clew_id_set_has(repeats, node) && ++shared[clew_id_set_rank(repeats, node)] > most) {
            most++;
            made->node = node;
        }
    }
    return (double)most / (maker->events->len + clew_tree_count_leaves(tree, made->node) - most);
}

/* Returns how well it fits, or 0 after an error. */
static double try_script(const Maker *maker, ClewMadePattern *made, GError **error) {
    g_autoptr(ClewSession) session = clew_session_new(maker->history);
    g_autoptr(ClewSource) source = clew_source_new("pattern", made->script);
    ClewRunOptions options = {.files = CLEW_FILES_CONFINED, .progress = maker->progress};
    if (!clew_session_run(session, source, &options, NULL, error))
        return 0;
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    const ClewMatch *match = clew_state_latest_match(state);
    if (match->status != CLEW_MATCH_SUCCEEDED)
        return 0;
    /* One that does not repeat may only be too exact. */
    return find_selection(maker, match->tree, made) * (made->n_repeats > 1 ? 1 : 0.5);
}

static gboolean find_best(const Maker *maker, ClewMadePattern *best, GError **error) {
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double best_fit = 0;
    for (const Way *way = ways; way < ways + G_N_ELEMENTS(ways) && best_fit < 1; way++) {
        g_autoptr(GArray) classes = draft_classes(maker, *way);
        g_autoptr(GError) failure = NULL;
        g_auto(ClewMadePattern) made = {.script = classes ? write_script(maker, classes) : NULL,
                                        .name = clew_intern(maker->pchain)};
        double fit = classes && g_hash_table_add(tried, g_strdup(made.script))
                         ? try_script(maker, &made, &failure)
                         : 0;
        if (failure && !g_error_matches(failure, CLEW_ERROR, CLEW_ERROR_LIMIT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        if (fit > best_fit) {
            best_fit = fit;
            clew_made_pattern_clear(best);
            *best = made;
            made.script = NULL;
        }
    }
    return best_fit > 0 ||
           clew_fail(
               error, CLEW_ERROR_INPUT,
               "These events are too irregular for one pattern. Select fewer, such as one step.");
}

/* Totals for the sheet, and a plot of the last of them. */
static char *write_sheet(const ClewHistory *history, const char *match, const char *pchain) {
    static const ClewReadyMade totals[] = {
        {.name = "total_bytes", .formula = CLEW_TOTAL_BYTES, .needs = CLEW_FIELD_BYTES},
        {.name = "total_wait", .formula = CLEW_TOTAL_WAIT, .needs = CLEW_FIELD_WAIT},
    };
    GString *out = g_string_new(NULL);
    const char *const kinds[] = {pchain, "proc"};
    const char *plotted = NULL;
    for (const ClewReadyMade *total = totals; total < totals + G_N_ELEMENTS(totals); total++) {
        if (clew_history_column(history, total->needs)->length == 0)
            continue;
        g_autoptr(GString) formula = g_string_new(NULL);
        clew_append_formula(formula, total->formula, history);
        for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
            g_string_append_printf(out, "with %s foreach %s compute %s = %s\n", match, kinds[i],
                                   total->name, formula->str);
        plotted = total->name;
    }
    if (plotted)
        g_string_append_printf(out, "with %s show %s(proc) wrt %s as heatmap\n", match, plotted,
                               pchain);
    return g_string_free(out, FALSE);
}

/* Its repeats are sought in the whole run, and it leaves the events to other models. */
gboolean clew_make_pattern(const ClewState *state, const GArray *events, ClewMadePattern *made,
                           const ClewProgress *progress, GError **error) {
    if (events->len == 0)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "There is no message or collective in the range.");
    g_autoptr(ClewKindTable) kinds = clew_kind_table_new(state->history);
    g_autofree char *pchain = clew_find_new_name(state, "pattern");
    g_autofree char *match = clew_find_new_name(state, "repeats");
    if (!find_best(&(Maker){state->history, events, kinds, pchain, match, progress}, made, error))
        return FALSE;
    g_autofree char *core = made->script;
    g_autofree char *sheet = write_sheet(state->history, match, pchain);
    made->script = g_strconcat(state->removers->len ? "restore\n" : "",
                               state->left_cursor || state->right_cursor ? "cursor reset\n" : "",
                               core, sheet, "restore\n", NULL);
    return TRUE;
}

void clew_made_pattern_clear(ClewMadePattern *made) {
    g_clear_pointer(&made->script, g_free);
}
