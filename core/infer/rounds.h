/* Cuts a run into one sequence of rounds. In a round, each rank that takes part has a share: its
 * next events of one family. */
#pragma once

#include "infer/families.h"

typedef struct {
    guint32 pid;
    ClewEvent start;
    ClewEvent end;
} ClewShare;

static inline guint32 clew_share_length(const ClewShare *share) {
    return share->end - share->start;
}

typedef struct {
    guint32 family;
    guint32 first; /* its shares */
    guint32 end;
} ClewRound;

typedef struct {
    GArray *rounds;
    GArray *shares;
} ClewRounds;

/* Joins the families that turn out to be interleaved. Fails only if it is cancelled. */
gboolean clew_rounds_cut(ClewRounds *rounds, ClewFamilies *families, const ClewProgress *progress,
                         GError **error);
void clew_rounds_clear(ClewRounds *rounds);

static inline const ClewRound *clew_round_at(const ClewRounds *rounds, guint32 round) {
    return &g_array_index(rounds->rounds, ClewRound, round);
}

static inline const ClewShare *clew_share_at(const ClewRounds *rounds, guint32 share) {
    return &g_array_index(rounds->shares, ClewShare, share);
}
