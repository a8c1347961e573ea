/* Ranks by something that is said of them, such as where they wait, in order of appearance. */
#pragma once

#include "base/containers/bits.h"

typedef struct {
    GPtrArray *texts;
    GHashTable *ranks_by_text;
} ClewRankGroups;

ClewRankGroups clew_rank_groups_make(void);
void clew_rank_groups_clear(ClewRankGroups *groups);

/* A rank that is added to a group twice in a row is in it once. */
void clew_rank_groups_add(ClewRankGroups *groups, const char *text, guint32 rank);

static inline const char *clew_rank_groups_text(const ClewRankGroups *groups, guint i) {
    return groups->texts->pdata[i];
}

static inline const GArray *clew_rank_groups_ranks(const ClewRankGroups *groups, guint i) {
    return g_hash_table_lookup(groups->ranks_by_text, groups->texts->pdata[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRankGroups, clew_rank_groups_clear)
