#include "plot/wording.h"

#include "history/event-class.h"
#include "tree/label.h"

static const char *ready_made_words(const ClewPlot *plot) {
    static const struct {
        const char *name;
        const char *words;
        gboolean is_computed;
    } known[] = {
        {"total_wait", "total wait", TRUE},
        {"total_bytes", "total bytes", TRUE},
        {"total_events", "events", TRUE},
        {"bytes", "bytes"},
        {"wait", "wait"},
        {"duration", "duration"},
        {"time", "start time"},
        {"shape", "shape"},
        {"type", "type"},
        {"pid", "rank"},
        {"peer", "peer"},
        {"tag", "tag"},
        {"calls", "calls"},
        {"class", "place in the code"},
        {"seconds", "time in MPI"},
        {"share", "share of time in MPI"},
        {"inclusive", "inclusive time"},
        {"exclusive", "exclusive time"},
        {"wall_step", "step time"},
    };
    const ClewExpr *attribute = plot->statement->expr;
    /* A mark's field or a frame's scalar may have any of these names. */
    gboolean is_programs =
        clew_history_find_user_field(plot->nodes.tree->history, attribute->name.text) !=
            CLEW_NONE ||
        (plot->nodes.tree->stored && plot->unit == CLEW_UNIT_NONE &&
         clew_tree_name(plot->nodes.tree, 0) == clew_quark_find(CLEW_PROFILE_TREE));
    for (gsize i = 0; i < G_N_ELEMENTS(known) && !is_programs; i++)
        if (g_str_equal(known[i].name, clew_word_text(attribute->name)) &&
            known[i].is_computed == attribute->is_computed)
            return known[i].words;
    return NULL;
}

void clew_append_formula(GString *out, const char *formula, const ClewHistory *history) {
    g_string_append(out, formula);
    for (ClewType type = CLEW_ONE_SIDED; type <= CLEW_FILE; type++)
        if (g_str_equal(formula, CLEW_TOTAL_BYTES) && clew_history_has_type(history, type))
            g_string_append_printf(out, " + sum(bytes(%c))", CLEW_TYPE_LETTERS[type]);
}

const char *clew_plot_quantity(const ClewPlot *plot) {
    const char *words = ready_made_words(plot);
    return words ? words : clew_word_text(plot->statement->expr->name);
}

static const char *noun_of(ClewWord word) {
    const char *name = clew_word_text(word);
    gboolean is_any = g_ascii_strcasecmp(name, "leaf") == 0 || g_ascii_strcasecmp(name, "ANY") == 0;
    if (is_any)
        return "event";
    return g_str_equal(name, "proc") ? "rank's part" : name;
}

static const char *noun_of_children(const ClewPlot *plot) {
    const ClewTree *tree = plot->nodes.tree;
    const char *root = clew_quark_text(clew_tree_name(tree, 0));
    switch (tree->stored ? clew_stored_node(tree->stored, clew_id_set_next(plot->nodes.ys, 0))->tier
                         : CLEW_TIER_ROOT) {
    case CLEW_TIER_THREAD:
        return "thread";
    case CLEW_TIER_PHASE:
        return "phase";
    case CLEW_TIER_CALLSITE:
        return "call site";
    case CLEW_TIER_TIMED:
        if (g_str_equal(root, CLEW_MPI_PROFILE_TREE))
            return "function";
        return g_str_equal(root, CLEW_PROFILE_TREE) ? "region" : "routine";
    default:
        return "part";
    }
}

const char *clew_plot_z_noun(const ClewPlot *plot) {
    if (plot->nodes.zs_are_parents && plot->ys_are_ranks && !plot->nodes.tree->stored)
        return "phase";
    return plot->nodes.ys_are_children && plot->y_is_z ? noun_of_children(plot)
                                                       : noun_of(plot->statement->wrt);
}

char *clew_plot_subject(const ClewPlot *plot) {
    GString *text = g_string_new(clew_plot_quantity(plot));
    if (ready_made_words(plot))
        text->str[0] = g_ascii_toupper(text->str[0]);
    if (plot->ys_are_ranks)
        g_string_append(text, " by rank");
    else
        g_string_append_printf(text, " of %s %s", plot->nodes.all_ys->count == 1 ? "the" : "each",
                               plot->y_is_z ? clew_plot_z_noun(plot)
                                            : noun_of(plot->statement->each));
    if (!plot->y_is_z)
        g_string_append_printf(text, " %s %s", plot->ys_are_ranks ? "and" : "by",
                               clew_plot_z_noun(plot));
    return g_string_free(text, FALSE);
}

char *clew_plot_place(const ClewPlot *plot) {
    return plot->holder == CLEW_NONE ? NULL : clew_node_path_label(plot->nodes.tree, plot->holder);
}

char *clew_plot_heading(const ClewPlot *plot) {
    g_autofree char *subject = clew_plot_subject(plot);
    g_autofree char *place = clew_plot_place(plot);
    return g_strconcat(subject, place ? " in " : NULL, place, NULL);
}
