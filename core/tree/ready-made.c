#include "tree/ready-made.h"

#include "history/event-class.h"
#include "tree/tree-builder.h"

/* Kinds have 16 bits. The nodes of any further names share one. */
enum { MOST_KINDS = 65000 };

typedef struct {
    ClewTreeBuilder builder;
    ClewQuark tier_names[CLEW_N_TIERS];
    GHashTable *timed_kinds; /* from a region's or routine's name to its kind + 1 */
} Planter;

/* A region named `frame` is no frame, and a routine named `W` no Write. */
static ClewQuark name_in_scripts(const Planter *planter, ClewQuark name) {
    const char *text = clew_quark_text(name);
    gboolean is_taken = clew_event_class_is_reserved(text);
    for (ClewTier tier = 0; tier < CLEW_TIER_TIMED; tier++)
        is_taken |= planter->tier_names[tier] == name;
    return is_taken || clew_name_needs_quotes(text) ? clew_quote_name(name) : name;
}

static guint16 kind_of(Planter *planter, const ClewStoredNode *node) {
    ClewTreeBuilder *builder = &planter->builder;
    if (node->tier == CLEW_TIER_ITERATION)
        return clew_tree_builder_kind(builder, node->name, CLEW_ROLE_PCHAIN);
    if (node->tier == CLEW_TIER_RANK)
        return clew_tree_builder_kind(builder, node->name, CLEW_ROLE_PROC);
    if (node->tier != CLEW_TIER_TIMED)
        return clew_tree_builder_kind(builder, node->name, CLEW_ROLE_CHAIN);
    gpointer key = GUINT_TO_POINTER(node->name);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(planter->timed_kinds, key));
    if (known)
        return (guint16)(known - 1);
    ClewQuark name = builder->tree->kinds->len < MOST_KINDS ? name_in_scripts(planter, node->name)
                                                            : clew_intern("`...`");
    guint16 kind = clew_tree_builder_kind(builder, name, CLEW_ROLE_CHAIN);
    g_hash_table_insert(planter->timed_kinds, key, GUINT_TO_POINTER(kind + 1U));
    return kind;
}

ClewTree *clew_tree_new_ready_made(const ClewHistory *history, const ClewStoredTree *stored) {
    g_autoptr(GHashTable) timed_kinds = g_hash_table_new(NULL, NULL);
    g_autofree guint32 *counts = g_new0(guint32, G_MAXUINT16);
    Planter planter = {.timed_kinds = timed_kinds};
    for (guint32 node = 0; node < stored->nodes->len; node++)
        planter.tier_names[clew_stored_node(stored, node)->tier] =
            clew_stored_node(stored, node)->name;
    clew_tree_builder_init(&planter.builder, history, planter.tier_names[CLEW_TIER_ROOT]);
    guint32 *indexes = g_new0(guint32, stored->nodes->len);
    for (guint32 id = 1; id < stored->nodes->len; id++) {
        const ClewStoredNode *node = clew_stored_node(stored, id);
        guint16 kind = kind_of(&planter, node);
        clew_tree_builder_add(&planter.builder, kind, node->parent, node->pid);
        indexes[id] = counts[kind]++;
    }
    ClewTree *tree = clew_tree_builder_finish(&planter.builder);
    clew_tree_builder_clear(&planter.builder);
    tree->stored = stored;
    tree->stored_indexes = indexes;
    return tree;
}
