/* Who a rank's peers are, as a formula. */
#pragma once

#include "infer/rules/grid.h"

/* A number that may follow the size of the run: halves × NPROCS / 2 + offset. */
typedef struct {
    gint32 halves;
    gint32 offset;
} ClewAmount;

/* In the order in which equally good rules are preferred. */
typedef enum {
    CLEW_PEER_ANY,
    CLEW_PEER_FIXED, /* with a `factor`, also for that rank itself */
    CLEW_PEER_GRID,
    CLEW_PEER_RING,
    CLEW_PEER_OFFSET,
    CLEW_PEER_XOR,
    CLEW_PEER_MIRROR,
    CLEW_PEER_TRANSPOSE,
    CLEW_PEER_LEADER, /* the first of each `amount` ranks */
    CLEW_PEER_PARENT,
    CLEW_PEER_AFFINE, /* (factor × pid + amount) % NPROCS */
    /* These give several peers. */
    CLEW_PEER_OTHERS,
    CLEW_PEER_CHILDREN,
    CLEW_PEER_FOLLOWERS,
    CLEW_PEER_ONE_BIT,
    CLEW_N_PEER_KINDS,
} ClewPeerKind;

/* The `factor` of a tree: how many children a node of a heap has, or one of these. */
enum { CLEW_TREE_LOW_BIT, CLEW_TREE_HIGH_BIT, CLEW_WIDEST_TREE = 4 };

typedef struct {
    ClewPeerKind kind;
    ClewAmount amount;
    guint32 factor;
    gint8 move[CLEW_MOST_AXES];
} ClewPeerRule;

/* The functions that formulas need, as bits. A tree's are at its factor. */
enum {
    CLEW_NEEDS_PARENT = 1 << 0,
    CLEW_NEEDS_CHILDREN = 1 << 5,
    CLEW_NEEDS_GRID = 1 << 10,
    CLEW_NEEDS_ONE_BIT = 1 << 11,
};

/* Takes the last rank and the middle one for what they are. */
ClewAmount clew_amount_of(gint64 value, gint64 n_procs);
gint64 clew_amount_value(ClewAmount amount, guint32 n_procs);
void clew_amount_append(GString *out, ClewAmount amount);

static inline gboolean clew_peer_rule_gives_several(const ClewPeerRule *rule) {
    return rule->kind >= CLEW_PEER_OTHERS;
}

gboolean clew_peer_rule_equal(const ClewPeerRule *a, const ClewPeerRule *b);

/* `grid` also gives the number of ranks. CLEW_PEER_ANY counts as one peer. */
guint32 clew_peer_rule_count(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid);
gboolean clew_peer_rule_fits(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid,
                             guint32 peer);

/* Several peers come in rank order, or by their bit. CLEW_NONE if there is no such peer. */
guint32 clew_peer_rule_nth(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid, guint32 n);

/* "(pid + 1) % NPROCS", or for several peers "a child". These add to `needs`. */
void clew_peer_rule_append(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                           guint *needs);
void clew_peer_rule_append_guard(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                                 guint *needs);

/* Nothing if every rank has one peer. */
void clew_peer_rule_append_count(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                                 guint *needs);

void clew_append_definitions(GString *out, const ClewGrid *grid, guint needs);
