/* Each kind of rule offers the few of its rules that the links suggest. The kind whose rules cost
 * least wins: a rule is cheap if every rank that could follow it does. */
#include "infer/rules/peer-fit.h"

#include "base/containers/hash.h"
#include "infer/rules/majority.h"

/* On fewer ranks, some multiple of the rank fits any permutation by chance. */
enum { FEWEST_AFFINE_RANKS = 8, SPARE_GUESSES = 16 };

enum { EXACT_COST = 2, PARTIAL_COST = 3, MOST_GUESSES = 128, NO_FIT = G_MAXINT };

/* Beyond MANY_LINKS, a guess has to fit one of a sample before it gets a pass over them all. */
enum { MANY_LINKS = 1024, SAMPLED_LINKS = 509 };

typedef struct {
    const ClewPeerSearch *search;
    const GArray *links;
    guint32 *n_left; /* by link: its messages that no rule has taken */
    GArray *rules;
    guint cost;
} Cover;

static guint most_rules(ClewPeerKind kind, const ClewGrid *grid) {
    enum { MOST_XOR_MASKS = 6, MOST_OFFSETS = 8 };
    /* A grid that is two ranks wide has the same links as a hypercube. */
    if (kind == CLEW_PEER_XOR && grid->n_axes == 0)
        return MOST_XOR_MASKS;
    if (kind == CLEW_PEER_GRID)
        return 3 * 3 * 3 - 1; /* faces, edges and corners in three dimensions */
    if (kind == CLEW_PEER_RING || kind == CLEW_PEER_OFFSET)
        return MOST_OFFSETS;
    return kind == CLEW_PEER_FIXED ? 2 : 1;
}

static gboolean is_among(const GArray *rules, const ClewPeerRule *rule) {
    for (guint i = 0; rules && i < rules->len; i++)
        if (clew_peer_rule_equal(&g_array_index(rules, ClewPeerRule, i), rule))
            return TRUE;
    return FALSE;
}

static void add_guess(GArray *guesses, ClewPeerRule rule) {
    if (guesses->len < MOST_GUESSES && !is_among(guesses, &rule))
        g_array_append_val(guesses, rule);
}

/* Round an axis of two, both ways lead to the same neighbour. A shift down reads from above. */
static void add_moves(GArray *guesses, const ClewPeerSearch *search, ClewPeerRule rule,
                      guint axis) {
    const ClewGrid *grid = search->grid;
    if (axis == grid->n_axes) {
        add_guess(guesses, rule);
        return;
    }
    gboolean is_ambiguous =
        grid->wraps[axis] && 2 * ABS(rule.move[axis]) == (int)grid->length[axis];
    rule.move[axis] =
        (gint8)(is_ambiguous ? (search->reads ? 1 : -1) * ABS(rule.move[axis]) : rule.move[axis]);
    add_moves(guesses, search, rule, axis + 1);
    rule.move[axis] = (gint8)-rule.move[axis];
    if (is_ambiguous)
        add_moves(guesses, search, rule, axis + 1);
}

static void guess_from_link(GArray *guesses, ClewPeerKind kind, const ClewPeerSearch *search,
                            const ClewLink *link, const ClewLink *next) {
    gint64 n_procs = search->grid->n_procs;
    gint64 distance = (gint64)link->peer - link->pid;
    gint64 ahead = (distance + n_procs) % n_procs;
    ClewPeerRule rule = {kind};
    if (kind == CLEW_PEER_GRID) {
        if (search->grid->n_axes && distance != 0 &&
            clew_grid_move_between(search->grid, link->pid, link->peer, rule.move))
            add_moves(guesses, search, rule, 0);
        return;
    }
    if (kind == CLEW_PEER_FIXED) {
        rule.amount = 2 * link->peer == n_procs ? (ClewAmount){0, (gint32)link->peer}
                                                : clew_amount_of(link->peer, n_procs);
    } else if (kind == CLEW_PEER_RING && 2 * ahead == n_procs && n_procs <= 4) {
        add_guess(guesses, (ClewPeerRule){kind, {0, (gint32)(search->reads ? -ahead : ahead)}});
        rule.amount.offset = (gint32)(search->reads ? ahead : -ahead);
    } else if (kind == CLEW_PEER_RING) {
        rule.amount = clew_amount_of(2 * ahead > n_procs ? ahead - n_procs : ahead, n_procs);
    } else if (kind == CLEW_PEER_OFFSET) {
        rule.amount = 2 * ABS(distance) == n_procs ? clew_amount_of(distance, n_procs)
                                                   : (ClewAmount){0, (gint32)distance};
    } else if (kind == CLEW_PEER_XOR) {
        rule.amount.offset = (gint32)(link->pid ^ link->peer);
    } else if (kind == CLEW_PEER_LEADER || kind == CLEW_PEER_FOLLOWERS) {
        rule.amount.offset = (gint32)MAX(3, ABS(distance) + 1);
    } else if (next && next->pid == link->pid + 1 && n_procs >= FEWEST_AFFINE_RANKS) {
        rule.factor = (guint32)(((gint64)next->peer - link->peer + n_procs) % n_procs);
        rule.amount.offset = (gint32)((link->peer + (n_procs - rule.factor) * link->pid) % n_procs);
    }
    if (kind == CLEW_PEER_AFFINE ? rule.factor > 1 : distance != 0 || kind == CLEW_PEER_RING)
        add_guess(guesses, rule);
}

static GArray *make_guesses(ClewPeerKind kind, const ClewPeerSearch *search, const GArray *links) {
    GArray *guesses = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    guint32 n_procs = search->grid->n_procs;
    if (kind == CLEW_PEER_PARENT || kind == CLEW_PEER_CHILDREN) {
        for (guint tree = 0; tree <= CLEW_WIDEST_TREE; tree++)
            add_guess(guesses, (ClewPeerRule){kind, .factor = tree});
    } else if (kind == CLEW_PEER_ONE_BIT) {
        if (search->is_pairwise && n_procs >= 4 && clew_count_bits(n_procs) == 1)
            add_guess(guesses, (ClewPeerRule){kind});
    } else if (kind == CLEW_PEER_OTHERS) {
        if (n_procs > 3 || links->len == 2)
            add_guess(guesses, (ClewPeerRule){kind});
    } else if (kind == CLEW_PEER_MIRROR || kind == CLEW_PEER_TRANSPOSE) {
        add_guess(guesses, (ClewPeerRule){kind});
    } else {
        const ClewLink *all = &g_array_index(links, ClewLink, 0);
        guint most =
            kind == CLEW_PEER_GRID ? MOST_GUESSES : SPARE_GUESSES + most_rules(kind, search->grid);
        for (guint i = 0; i < links->len && guesses->len < most; i++)
            guess_from_link(guesses, kind, search, &all[i],
                            i + 1 < links->len ? &all[i + 1] : NULL);
    }
    return guesses;
}

static gboolean takes(const Cover *cover, const ClewPeerRule *rule, guint i) {
    const ClewLink *link = &g_array_index(cover->links, ClewLink, i);
    return cover->n_left[i] > 0 &&
           clew_peer_rule_fits(rule, cover->search->grid, link->pid, link->peer);
}

/* How many links the rule would take, and how many it has. A rule for several peers is only held
 * to the ranks that use it. */
static guint32 count_hits(const Cover *cover, const ClewPeerRule *rule, guint64 *n_possible) {
    const ClewGrid *grid = cover->search->grid;
    gboolean gives_several = clew_peer_rule_gives_several(rule);
    guint32 n_hits = 0;
    guint32 last = CLEW_NONE;
    *n_possible = 0;
    for (guint i = 0; i < cover->links->len; i++) {
        guint32 pid = g_array_index(cover->links, ClewLink, i).pid;
        if (!takes(cover, rule, i))
            continue;
        n_hits++;
        *n_possible += gives_several && pid != last ? clew_peer_rule_count(rule, grid, pid) : 0;
        last = pid;
    }
    for (guint32 pid = 0; !gives_several && n_hits > 0 && pid < grid->n_procs; pid++)
        *n_possible += clew_peer_rule_count(rule, grid, pid);
    return n_hits;
}

static void try_rule(Cover *cover, const ClewPeerRule *rule, guint n_wanted) {
    guint64 n_possible;
    guint32 n_hits = count_hits(cover, rule, &n_possible);
    gboolean is_exact = n_hits == n_possible;
    gboolean is_enough = clew_peer_rule_gives_several(rule)
                             ? n_hits >= n_possible - clew_few_of(n_possible + 4)
                             : 3 * (guint64)n_hits >= n_possible && (n_hits > 1 || is_exact);
    if (rule->kind == CLEW_PEER_FIXED)
        is_enough |= n_hits >= cover->links->len / 2;
    if (rule->kind == CLEW_PEER_OFFSET)
        is_enough = (is_enough && (n_hits > 1 || cover->search->grid->n_procs <= 3)) ||
                    (n_hits > 1 && n_hits >= cover->links->len / 2);
    if (n_hits == 0 || n_hits < n_wanted || !is_enough)
        return;
    for (guint i = 0; i < cover->links->len; i++)
        cover->n_left[i] -= takes(cover, rule, i) ? 1 : 0;
    g_array_append_val(cover->rules, *rule);
    cover->cost += is_exact ? EXACT_COST : PARTIAL_COST;
}

static guint count_unexplained(const Cover *cover) {
    guint count = 0;
    for (guint i = 0; i < cover->links->len; i++)
        count += cover->n_left[i] == g_array_index(cover->links, ClewLink, i).count;
    return count;
}

static void drop_hopeless_guesses(const Cover *cover, GArray *guesses) {
    for (guint i = guesses->len; i-- > 0;) {
        gboolean is_hit = FALSE;
        for (guint j = 0; j < SAMPLED_LINKS && !is_hit; j++)
            is_hit = takes(cover, &g_array_index(guesses, ClewPeerRule, i),
                           (guint)(clew_hash_mix(0, j) % cover->links->len));
        if (!is_hit)
            g_array_remove_index(guesses, i);
    }
}

static void add_rules(Cover *cover, ClewPeerKind kind) {
    g_autoptr(GArray) guesses = make_guesses(kind, cover->search, cover->links);
    guint most = cover->rules->len + most_rules(kind, cover->search->grid);
    guint n_wanted = 0;
    if (cover->links->len > MANY_LINKS)
        drop_hopeless_guesses(cover, guesses);
    for (guint i = 0; most_rules(kind, cover->search->grid) == 1 && i < guesses->len; i++)
        n_wanted = MAX(n_wanted,
                       count_hits(cover, &g_array_index(guesses, ClewPeerRule, i), &(guint64){0}));
    for (int is_used = FALSE; is_used <= TRUE; is_used++) {
        for (guint i = 0; i < guesses->len && cover->rules->len < most; i++) {
            const ClewPeerRule *rule = &g_array_index(guesses, ClewPeerRule, i);
            if (is_among(cover->search->used, rule) == is_used)
                try_rule(cover, rule, n_wanted);
        }
    }
}

/* A tree's links lead up and down, and any pattern may come with reports to one rank. */
static ClewPeerKind companion_of(ClewPeerKind kind) {
    if (kind == CLEW_PEER_CHILDREN || kind == CLEW_PEER_FOLLOWERS)
        return kind == CLEW_PEER_CHILDREN ? CLEW_PEER_PARENT : CLEW_PEER_LEADER;
    return kind == CLEW_PEER_FIXED ? CLEW_PEER_ANY : CLEW_PEER_FIXED;
}

/* A tree or a set of groups in which all links meet at one rank is just that rank and the others,
 * and fits only by the chance of who is missing. */
static gboolean is_flat_hierarchy(const GArray *links, ClewPeerKind kind) {
    gboolean leads_up = kind == CLEW_PEER_PARENT || kind == CLEW_PEER_LEADER;
    const ClewLink *all = &g_array_index(links, ClewLink, 0);
    if (!leads_up && kind != CLEW_PEER_CHILDREN && kind != CLEW_PEER_FOLLOWERS)
        return FALSE;
    for (guint i = 1; i < links->len; i++)
        if (leads_up ? all[i].peer != all[0].peer : all[i].pid != all[0].pid)
            return FALSE;
    return TRUE;
}

static guint cost_of(Cover *cover, ClewPeerKind kind) {
    guint n_links = cover->links->len;
    guint n_allowed = cover->search->is_tolerant ? clew_few_ranks_of(n_links) : 0;
    if (is_flat_hierarchy(cover->links, kind))
        return NO_FIT;
    for (guint i = 0; i < n_links; i++)
        cover->n_left[i] = g_array_index(cover->links, ClewLink, i).count;
    add_rules(cover, kind);
    /* Round an axis of one, a rank is its own neighbour. */
    if (kind == CLEW_PEER_GRID && cover->rules->len > 0)
        try_rule(cover, &(ClewPeerRule){CLEW_PEER_RING}, cover->search->grid->n_procs);
    if (cover->rules->len > 0 && count_unexplained(cover) > MIN(n_allowed, 1) &&
        companion_of(kind) != CLEW_PEER_ANY)
        add_rules(cover, companion_of(kind));
    guint n_unexplained = count_unexplained(cover);
    return n_unexplained > n_allowed ? NO_FIT : cover->cost + 2 * n_unexplained;
}

GArray *clew_fit_peers(const GArray *links, const ClewPeerSearch *search) {
    GArray *best = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    g_autofree guint32 *n_left = g_new0(guint32, links->len + 1);
    guint best_cost = NO_FIT;
    for (ClewPeerKind kind = CLEW_PEER_FIXED; kind < CLEW_N_PEER_KINDS && best_cost > EXACT_COST;
         kind++) {
        g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
        guint cost = cost_of(&(Cover){search, links, n_left, rules}, kind);
        if (cost < best_cost) {
            g_array_append_vals(g_array_set_size(best, 0), rules->data, rules->len);
            best_cost = cost;
        }
    }
    return best;
}
