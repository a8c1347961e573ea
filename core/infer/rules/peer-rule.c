#include "infer/rules/peer-rule.h"

#include <math.h>
#include <string.h>

ClewAmount clew_amount_of(gint64 value, gint64 n_procs) {
    if (n_procs > 2 && value == n_procs - 1)
        return (ClewAmount){2, -1};
    if (n_procs > 4 && 2 * ABS(value) == n_procs)
        return (ClewAmount){value < 0 ? -1 : 1};
    return (ClewAmount){0, (gint32)value};
}

gint64 clew_amount_value(ClewAmount amount, guint32 n_procs) {
    return amount.halves * (gint64)n_procs / 2 + amount.offset;
}

gboolean clew_peer_rule_equal(const ClewPeerRule *a, const ClewPeerRule *b) {
    return a->kind == b->kind && a->amount.halves == b->amount.halves &&
           a->amount.offset == b->amount.offset && a->factor == b->factor &&
           memcmp(a->move, b->move, sizeof a->move) == 0;
}

static gint64 parent_of(guint32 tree, guint32 pid) {
    if (pid == 0)
        return -1;
    if (tree == CLEW_TREE_LOW_BIT)
        return pid & (pid - 1);
    return tree == CLEW_TREE_HIGH_BIT ? pid - (1U << (g_bit_storage(pid) - 1)) : (pid - 1) / tree;
}

static gint64 child_of(guint32 tree, guint32 pid, guint32 n) {
    if (tree > CLEW_TREE_HIGH_BIT)
        return n < tree ? (gint64)tree * pid + 1 + n : -1;
    guint bit = n + (tree == CLEW_TREE_HIGH_BIT && pid > 0 ? g_bit_storage(pid) : 0);
    return bit < 30 && parent_of(tree, pid + (1U << bit)) == pid ? pid + ((gint64)1 << bit) : -1;
}

static gint64 nth_peer(const ClewPeerRule *rule, const ClewGrid *grid, gint64 pid, guint32 n) {
    gint64 n_procs = grid->n_procs;
    gint64 amount = clew_amount_value(rule->amount, grid->n_procs);
    gint64 side = rule->kind == CLEW_PEER_TRANSPOSE ? (gint64)sqrt((double)n_procs) : 1;
    switch (rule->kind) {
    case CLEW_PEER_FIXED:
        return pid == amount && !rule->factor ? -1 : amount;
    case CLEW_PEER_GRID:
        return grid->n_axes ? clew_grid_move(grid, (guint32)pid, rule->move) : CLEW_NONE;
    case CLEW_PEER_RING:
        return ((pid + amount) % n_procs + n_procs) % n_procs;
    case CLEW_PEER_OFFSET:
        return pid + amount;
    case CLEW_PEER_XOR:
        return pid ^ amount;
    case CLEW_PEER_MIRROR:
        return n_procs - 1 - pid;
    case CLEW_PEER_TRANSPOSE:
        return side * side == n_procs ? pid % side * side + pid / side : -1;
    case CLEW_PEER_LEADER:
        return pid % amount ? pid - pid % amount : -1;
    case CLEW_PEER_PARENT:
        return parent_of(rule->factor, (guint32)pid);
    case CLEW_PEER_AFFINE:
        return (rule->factor * pid + amount) % n_procs;
    case CLEW_PEER_OTHERS:
        return n + (n >= pid);
    case CLEW_PEER_CHILDREN:
        return child_of(rule->factor, (guint32)pid, n);
    case CLEW_PEER_FOLLOWERS:
        return pid % amount == 0 && n + 1 < amount ? pid + n + 1 : -1;
    case CLEW_PEER_ONE_BIT:
        return n < 30 && 1 << n < n_procs ? pid ^ 1 << n : -1;
    default:
        return -1;
    }
}

guint32 clew_peer_rule_nth(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid, guint32 n) {
    gint64 peer = n == 0 || clew_peer_rule_gives_several(rule) ? nth_peer(rule, grid, pid, n) : -1;
    return peer >= 0 && peer < grid->n_procs ? (guint32)peer : CLEW_NONE;
}

guint32 clew_peer_rule_count(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid) {
    if (rule->kind == CLEW_PEER_ANY || rule->kind == CLEW_PEER_OTHERS)
        return rule->kind == CLEW_PEER_ANY ? 1 : grid->n_procs - 1;
    guint32 count = 0;
    while (clew_peer_rule_nth(rule, grid, pid, count) != CLEW_NONE)
        count++;
    return count;
}

gboolean clew_peer_rule_fits(const ClewPeerRule *rule, const ClewGrid *grid, guint32 pid,
                             guint32 peer) {
    if (rule->kind == CLEW_PEER_ANY || peer == CLEW_NONE)
        return rule->kind == CLEW_PEER_ANY;
    gint64 amount = clew_amount_value(rule->amount, grid->n_procs);
    switch (rule->kind) {
    case CLEW_PEER_OTHERS:
        return peer != pid;
    case CLEW_PEER_CHILDREN:
        return parent_of(rule->factor, peer) == pid;
    case CLEW_PEER_FOLLOWERS:
        return peer != pid && peer - peer % amount == pid;
    case CLEW_PEER_ONE_BIT:
        return clew_count_bits(pid ^ peer) == 1;
    default:
        return nth_peer(rule, grid, pid, 0) == peer;
    }
}
