#include "base/rank-groups.h"

ClewRankGroups clew_rank_groups_make(void) {
    return (ClewRankGroups){
        g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref)};
}

void clew_rank_groups_clear(ClewRankGroups *groups) {
    g_hash_table_unref(groups->ranks_by_text);
    g_ptr_array_unref(groups->texts);
}

void clew_rank_groups_add(ClewRankGroups *groups, const char *text, guint32 rank) {
    GArray *ranks = g_hash_table_lookup(groups->ranks_by_text, text);
    if (!ranks) {
        char *key = g_strdup(text);
        ranks = clew_ids_new();
        g_ptr_array_add(groups->texts, key);
        g_hash_table_insert(groups->ranks_by_text, key, ranks);
    }
    if (ranks->len == 0 || clew_ids_get(ranks, ranks->len - 1) != rank)
        clew_ids_add(ranks, rank);
}
