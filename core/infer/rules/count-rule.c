#include "infer/rules/count-rule.h"

#include "infer/rules/majority.h"

#include <string.h>

gboolean clew_rank_rule_has(const ClewRankRule *rule, guint32 pid, guint32 n_procs) {
    gint64 amount = clew_amount_value(rule->amount, n_procs);
    gboolean has = rule->kind == CLEW_RANKS_ALL ||
                   (rule->kind == CLEW_RANKS_ONE && pid == amount) ||
                   (rule->kind == CLEW_RANKS_BELOW && pid < amount) ||
                   (rule->kind == CLEW_RANKS_RESIDUE && pid % rule->modulus == amount);
    for (guint i = 0; i < rule->n_listed; i++)
        has |= pid == rule->listed[i];
    return has != rule->is_negated;
}

gboolean clew_rank_rule_equal(const ClewRankRule *a, const ClewRankRule *b) {
    return a->kind == b->kind && a->is_negated == b->is_negated &&
           a->amount.halves == b->amount.halves && a->amount.offset == b->amount.offset &&
           a->modulus == b->modulus && a->n_listed == b->n_listed &&
           memcmp(a->listed, b->listed, sizeof a->listed) == 0;
}

static gboolean fits(const ClewRankRule *rule, const guint8 *wanted, guint32 n_procs,
                     guint32 n_allowed) {
    for (guint32 pid = 0; pid < n_procs; pid++)
        if (wanted[pid] != CLEW_RANK_EITHER &&
            wanted[pid] != clew_rank_rule_has(rule, pid, n_procs) && n_allowed-- == 0)
            return FALSE;
    return TRUE;
}

/* The rules that the first ranks on one side suggest. */
static void add_guesses(GArray *guesses, const guint8 *wanted, guint32 n_procs, gboolean negated) {
    ClewRankRule listed = {CLEW_RANKS_LISTED, negated};
    guint32 last = 0;
    for (guint32 pid = 0; pid < n_procs; pid++) {
        if (wanted[pid] != (negated ? CLEW_RANK_OUT : CLEW_RANK_IN))
            continue;
        if (listed.n_listed < CLEW_MOST_LISTED)
            listed.listed[listed.n_listed++] = pid;
        last = pid;
    }
    guint32 first = listed.listed[0];
    guint32 gap = listed.n_listed > 1 ? listed.listed[1] - first : 0;
    ClewRankRule one = {CLEW_RANKS_ONE, negated, clew_amount_of(first, n_procs)};
    ClewRankRule below = {CLEW_RANKS_BELOW, negated, clew_amount_of(last + 1, n_procs)};
    ClewRankRule residue = {CLEW_RANKS_RESIDUE, negated, {0, gap ? (gint32)(first % gap) : 0}, gap};
    if (listed.n_listed > 0)
        g_array_append_val(guesses, one);
    if (gap > 1 && 2 * gap <= n_procs)
        g_array_append_val(guesses, residue);
    if (listed.n_listed > 1)
        g_array_append_val(g_array_append_val(guesses, below), listed);
}

/* That every rank but one in the middle does something is more likely a bug than a rule. */
static gboolean is_natural(const ClewRankRule *rule) {
    if (rule->kind == CLEW_RANKS_ONE && rule->is_negated)
        return rule->amount.halves == 2 || (!rule->amount.halves && !rule->amount.offset);
    return rule->kind != CLEW_RANKS_LISTED;
}

gboolean clew_rank_rule_fit(ClewRankRule *rule, const guint8 *wanted, guint32 n_procs,
                            gboolean is_tolerant) {
    g_autoptr(GArray) guesses = g_array_new(FALSE, TRUE, sizeof(ClewRankRule));
    guint32 n_in = 0;
    for (guint32 pid = 0; pid < n_procs; pid++)
        n_in += wanted[pid] == CLEW_RANK_IN;
    g_array_set_size(guesses, 1);
    add_guesses(guesses, wanted, n_procs, 2 * n_in > n_procs);
    add_guesses(guesses, wanted, n_procs, 2 * n_in <= n_procs);
    enum { NATURAL, WITH_EXCEPTIONS, EXACT };
    for (int pass = NATURAL; pass <= EXACT; pass++) {
        guint32 n_allowed = pass == WITH_EXCEPTIONS && is_tolerant ? clew_few_ranks_of(n_in) : 0;
        for (guint i = 0; i < guesses->len; i++) {
            *rule = g_array_index(guesses, ClewRankRule, i);
            if ((pass == EXACT || is_natural(rule)) && fits(rule, wanted, n_procs, n_allowed))
                return TRUE;
        }
    }
    *rule = (ClewRankRule){0};
    return FALSE;
}

void clew_rank_rule_append(GString *out, const ClewRankRule *rule) {
    gboolean negated = rule->is_negated;
    if (rule->kind == CLEW_RANKS_ALL)
        return;
    if (rule->kind == CLEW_RANKS_LISTED) {
        g_string_append(out, negated ? "!member(pid, {" : "member(pid, {");
        for (guint i = 0; i < rule->n_listed; i++)
            g_string_append_printf(out, "%s%u", i ? ", " : "", rule->listed[i]);
        g_string_append(out, "})");
        return;
    }
    gboolean is_zero = !rule->amount.halves && !rule->amount.offset;
    if (rule->kind == CLEW_RANKS_RESIDUE)
        g_string_append_printf(out, "pid %% %u %s ", rule->modulus, negated ? "!=" : "==");
    else if (rule->kind == CLEW_RANKS_BELOW)
        g_string_append(out, negated ? "pid >= " : "pid < ");
    else
        g_string_append(out, !negated ? "pid == " : is_zero ? "pid > " : "pid != ");
    clew_amount_append(out, rule->amount);
}

static gboolean fit_per(ClewCountRule *rule, const guint32 *counts, const ClewGrid *grid,
                        gboolean is_tolerant) {
    guint32 n_procs = grid->n_procs;
    g_autofree guint8 *wanted = g_new0(guint8, n_procs);
    ClewMajority times = {0};
    guint32 n_active = 0;
    guint32 n_misfits = 0;
    for (guint32 pid = 0; pid < n_procs; pid++) {
        guint32 n_peers = counts[pid] ? clew_peer_rule_count(&rule->per, grid, pid) : 0;
        if (n_peers > 0)
            clew_majority_vote(&times, counts[pid] / n_peers);
        n_active += counts[pid] > 0;
    }
    rule->times = (guint32)times.value;
    for (guint32 pid = 0; pid < n_procs; pid++) {
        guint64 due = (guint64)rule->times * clew_peer_rule_count(&rule->per, grid, pid);
        n_misfits += counts[pid] > 0 && counts[pid] != due;
        wanted[pid] = due == 0 ? CLEW_RANK_EITHER : counts[pid] > 0;
    }
    return rule->times > 0 && n_misfits <= (is_tolerant ? clew_few_of(n_active) : 0) &&
           clew_rank_rule_fit(&rule->ranks, wanted, n_procs, is_tolerant);
}

ClewCountRule clew_count_rule_fit(const guint32 *counts, const ClewPeerRule *peers,
                                  const ClewGrid *grid, gboolean is_tolerant) {
    ClewPeerRule pers[] = {
        *peers,
        {CLEW_PEER_OTHERS},
        {CLEW_PEER_ANY},
        {CLEW_PEER_CHILDREN, .factor = CLEW_TREE_LOW_BIT},
        {CLEW_PEER_CHILDREN, .factor = CLEW_TREE_HIGH_BIT},
        {CLEW_PEER_CHILDREN, .factor = 2},
    };
    guint32 most = 0;
    for (guint32 pid = 0; pid < grid->n_procs; pid++)
        most = MAX(most, counts[pid]);
    for (int tolerates = FALSE; tolerates <= is_tolerant && most != CLEW_NONE; tolerates++) {
        for (guint i = peers->kind == CLEW_PEER_ANY; i < G_N_ELEMENTS(pers); i++) {
            ClewCountRule rule = {TRUE, .per = pers[i]};
            gboolean is_doubtful = i == 1 && (grid->n_procs < 3 || most != grid->n_procs - 1);
            if (!is_doubtful && fit_per(&rule, counts, grid,
                                        tolerates || (pers[i].kind == peers->kind && is_tolerant)))
                return rule;
        }
    }
    return (ClewCountRule){.times = most};
}

guint32 clew_count_rule_value(const ClewCountRule *rule, const ClewGrid *grid, guint32 pid) {
    if (!clew_rank_rule_has(&rule->ranks, pid, grid->n_procs))
        return 0;
    return rule->times * clew_peer_rule_count(&rule->per, grid, pid);
}

void clew_count_rule_append(GString *out, const ClewCountRule *rule, const ClewGrid *grid,
                            guint *needs) {
    if (!rule->is_known) {
        g_string_append(out, rule->times == 1 ? "?" : "*");
        return;
    }
    g_autoptr(GString) condition = g_string_new(NULL);
    g_autoptr(GString) number = g_string_new(NULL);
    g_autoptr(GString) per = g_string_new(NULL);
    gboolean is_number = clew_peer_rule_gives_several(&rule->per);
    clew_rank_rule_append(condition, &rule->ranks);
    clew_peer_rule_append_count(per, &rule->per, grid, needs);
    /* For a single rank, or for all but the peer itself, the bounds add nothing. */
    if (!is_number && per->len > 0 &&
        (rule->ranks.kind != CLEW_RANKS_ONE || rule->ranks.is_negated) &&
        !g_str_equal(condition->str, per->str))
        g_string_append_printf(condition, "%s%s", condition->len ? " && " : "", per->str);
    if (is_number && rule->times > 1)
        g_string_printf(number, "%u * (%s)", rule->times, per->str);
    else if (is_number)
        g_string_assign(number, per->str);
    else if (rule->times > 1)
        g_string_printf(number, "%u", rule->times);
    if (condition->len > 0 && number->len > 0)
        g_string_append_printf(out, "^(if(%s, %s, 0))", condition->str, number->str);
    else if (condition->len > 0 || is_number)
        g_string_append_printf(out, "^(%s%s)", condition->str, number->str);
    else if (number->len > 0)
        g_string_append_printf(out, "^%s", number->str);
}
