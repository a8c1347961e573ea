/* Merges the ranks' strings into one sequence of rounds. In a round, each rank that takes part has
 * a share: its next events of one family. */
#pragma once

#include "infer/model/families.h"

/* Positions on one rank. */
typedef struct {
    guint32 pid;
    guint32 start;
    guint32 end;
} ClewShare;

typedef struct {
    guint32 family;
    guint32 first; /* its shares, by rank */
    guint32 end;
} ClewRound;

typedef struct {
    GArray *rounds;
    GArray *shares;
} ClewRounds;

/* Fails only if it is cancelled. */
gboolean clew_rounds_merge(ClewRounds *rounds, const ClewSpelling *spelling, ClewKinship *kin,
                           const ClewProgress *progress, GError **error);
void clew_rounds_clear(ClewRounds *rounds);

/* NULL if the rank has no part in the round. */
const ClewShare *clew_find_share(const ClewRounds *rounds, guint32 round, guint32 pid);

static inline const ClewRound *clew_round_at(const ClewRounds *rounds, guint32 round) {
    return &g_array_index(rounds->rounds, ClewRound, round);
}

static inline const ClewShare *clew_share_at(const ClewRounds *rounds, guint32 share) {
    return &g_array_index(rounds->shares, ClewShare, share);
}

static inline guint32 clew_share_length(const ClewShare *share) {
    return share->end - share->start;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `share` is a name to declare */
#define CLEW_FOREACH_SHARE(share, all, round)                                                      \
    for (const ClewShare *share = clew_share_at(all, clew_round_at(all, round)->first),            \
                         *share##_end = clew_share_at(all, clew_round_at(all, round)->end);        \
         (share) < share##_end; (share)++)
/* NOLINTEND(bugprone-macro-parentheses) */
