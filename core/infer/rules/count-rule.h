/* Which ranks do something, and how often, as a formula. */
#pragma once

#include "infer/rules/peer-rule.h"

enum { CLEW_MOST_LISTED = 4 };

typedef enum {
    CLEW_RANKS_ALL,
    CLEW_RANKS_ONE,
    CLEW_RANKS_BELOW,
    CLEW_RANKS_RESIDUE, /* pid % modulus == amount */
    CLEW_RANKS_LISTED,
} ClewRanksKind;

/* A zeroed rule holds all ranks. */
typedef struct {
    ClewRanksKind kind;
    gboolean is_negated;
    ClewAmount amount;
    guint32 modulus;
    guint32 n_listed;
    guint32 listed[CLEW_MOST_LISTED];
} ClewRankRule;

/* What a rule should say of a rank. */
enum { CLEW_RANK_OUT, CLEW_RANK_IN, CLEW_RANK_EITHER };

/* `wanted` has one of those for each rank. With `is_tolerant`, a few ranks may be exceptions.
 */
gboolean clew_rank_rule_fit(ClewRankRule *rule, const guint8 *wanted, guint32 n_procs,
                            gboolean is_tolerant);
gboolean clew_rank_rule_has(const ClewRankRule *rule, guint32 pid, guint32 n_procs);
gboolean clew_rank_rule_equal(const ClewRankRule *a, const ClewRankRule *b);

/* A condition on `pid`, or nothing for all ranks. */
void clew_rank_rule_append(GString *out, const ClewRankRule *rule);

/* On each of `ranks`, `times` for each peer that `per` gives. */
typedef struct {
    gboolean is_known;
    guint32 times; /* if it is not known, the most that was seen */
    ClewPeerRule per;
    ClewRankRule ranks;
} ClewCountRule;

/* `counts` is by rank, with CLEW_NONE where it varies. `peers` is the first rule to try. */
ClewCountRule clew_count_rule_fit(const guint32 *counts, const ClewPeerRule *peers,
                                  const ClewGrid *grid, gboolean is_tolerant);
guint32 clew_count_rule_value(const ClewCountRule *rule, const ClewGrid *grid, guint32 pid);

/* "^2", "^(pid > 0)", "*" or nothing. It adds to `needs`. */
void clew_count_rule_append(GString *out, const ClewCountRule *rule, const ClewGrid *grid,
                            guint *needs);
