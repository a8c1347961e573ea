/* Rules for peers as formulas of the language. */
#include "infer/rules/peer-rule.h"

/* By the tree's factor. */
static const char *const tree_names[] = {"tree", "halving", "binary", "ternary", "quad"};

void clew_amount_append(GString *out, ClewAmount amount) {
    if (amount.halves != 0)
        g_string_append(out, ABS(amount.halves) == 2 ? "NPROCS" : "NPROCS / 2");
    if (amount.halves == 0)
        g_string_append_printf(out, "%d", ABS(amount.offset));
    else if (amount.offset != 0)
        g_string_append_printf(out, " %c %d", amount.offset < 0 ? '-' : '+', ABS(amount.offset));
}

/* Writes the format with the size of the amount for each '#'. */
static void append_with(GString *out, const char *format, ClewAmount amount) {
    for (const char *c = format; *c; c++) {
        gboolean is_bound = c > format + 1 && c[-2] == '%' && amount.halves;
        if (*c != '#') {
            g_string_append_c(out, *c);
            continue;
        }
        g_string_append(out, is_bound ? "(" : "");
        clew_amount_append(out, amount);
        g_string_append(out, is_bound ? ")" : "");
    }
}

static gboolean goes_down(const ClewPeerRule *rule, const ClewGrid *grid) {
    return clew_amount_value(rule->amount, grid->n_procs) < 0;
}

static const char *format_of(const ClewPeerRule *rule, const ClewGrid *grid) {
    static const char *const formats[CLEW_N_PEER_KINDS] = {
        [CLEW_PEER_ANY] = "any rank",
        [CLEW_PEER_FIXED] = "#",
        [CLEW_PEER_RING] = "(pid + #) % NPROCS",
        [CLEW_PEER_OFFSET] = "pid + #",
        [CLEW_PEER_XOR] = "xor(pid, #)",
        [CLEW_PEER_MIRROR] = "NPROCS - 1 - pid",
        [CLEW_PEER_TRANSPOSE] = "pid % sqrt(NPROCS) * sqrt(NPROCS) + floor(pid / sqrt(NPROCS))",
        [CLEW_PEER_LEADER] = "pid - pid % #",
        [CLEW_PEER_OTHERS] = "each other rank",
        [CLEW_PEER_CHILDREN] = "each child in the tree",
        [CLEW_PEER_FOLLOWERS] = "each other rank in its group of #",
        [CLEW_PEER_ONE_BIT] = "each rank that differs in one bit",
    };
    if (goes_down(rule, grid))
        return rule->kind == CLEW_PEER_RING ? "(pid - #) % NPROCS" : "pid - #";
    return rule->kind == CLEW_PEER_RING && !rule->amount.halves && !rule->amount.offset
               ? "pid"
               : formats[rule->kind];
}

void clew_peer_rule_append(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                           guint *needs) {
    if (rule->kind == CLEW_PEER_GRID) {
        for (guint axis = 0; axis < grid->n_axes; axis++)
            g_string_append_printf(out, "%s%d", axis ? ", " : "neighbour(", rule->move[axis]);
        g_string_append_c(out, ')');
        *needs |= CLEW_NEEDS_GRID;
    } else if (rule->kind == CLEW_PEER_PARENT) {
        g_string_append_printf(out, "%s_parent(pid)", tree_names[rule->factor]);
        *needs |= (guint)CLEW_NEEDS_PARENT << rule->factor;
    } else if (rule->kind == CLEW_PEER_AFFINE) {
        g_string_append_printf(out, "(%u * pid", rule->factor);
        append_with(out, rule->amount.offset ? " + #) % NPROCS" : ") % NPROCS", rule->amount);
    } else {
        append_with(out, format_of(rule, grid), rule->amount);
    }
}

void clew_peer_rule_append_guard(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                                 guint *needs) {
    if (rule->kind == CLEW_PEER_OTHERS) {
        g_string_append(out, "peer != pid");
    } else if (rule->kind == CLEW_PEER_CHILDREN) {
        g_string_append_printf(out, "%s_parent(peer) == pid", tree_names[rule->factor]);
        *needs |= (guint)CLEW_NEEDS_PARENT << rule->factor;
    } else if (rule->kind == CLEW_PEER_FOLLOWERS) {
        append_with(out, "peer - peer % # == pid", rule->amount);
    } else if (rule->kind == CLEW_PEER_ONE_BIT) {
        g_string_append(out, "one_bit_apart(peer, pid)");
        *needs |= CLEW_NEEDS_ONE_BIT;
    } else if (rule->kind != CLEW_PEER_ANY) {
        g_string_append(out, "peer == ");
        clew_peer_rule_append(out, rule, grid, needs);
    }
}

static void append_grid_bounds(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                               guint *needs) {
    const char *joint = "";
    for (guint axis = 0; axis < grid->n_axes; axis++) {
        char name = CLEW_AXIS_NAMES[axis];
        int step = (int)rule->move[axis];
        if (grid->wraps[axis] || step == 0)
            continue;
        if (step < 0)
            g_string_append_printf(out, "%s%c(pid) > %d", joint, name, -step - 1);
        else
            g_string_append_printf(out, "%s%c(pid) < N%c - %d", joint, name, g_ascii_toupper(name),
                                   step);
        joint = " && ";
        *needs |= CLEW_NEEDS_GRID;
    }
}

static const char *count_format_of(const ClewPeerRule *rule, const ClewGrid *grid) {
    gint64 amount = clew_amount_value(rule->amount, grid->n_procs);
    switch (rule->kind) {
    case CLEW_PEER_FIXED:
        return rule->factor ? "" : amount == 0 ? "pid > 0" : "pid != #";
    case CLEW_PEER_OFFSET:
        if (rule->amount.halves > 0)
            return "pid < #";
        return amount == -1 ? "pid > 0" : amount < 0 ? "pid >= #" : "pid < NPROCS - #";
    case CLEW_PEER_XOR:
        return grid->n_procs % (1U << g_bit_storage((gulong)amount)) ? "xor(pid, #) < NPROCS" : "";
    case CLEW_PEER_LEADER:
        return "pid % # > 0";
    case CLEW_PEER_PARENT:
        return "pid > 0";
    case CLEW_PEER_OTHERS:
        return "NPROCS - 1";
    case CLEW_PEER_FOLLOWERS:
        return "(pid % # == 0) * (min(#, NPROCS - pid) - 1)";
    case CLEW_PEER_ONE_BIT:
        return "log2(NPROCS)";
    default:
        return "";
    }
}

void clew_peer_rule_append_count(GString *out, const ClewPeerRule *rule, const ClewGrid *grid,
                                 guint *needs) {
    if (rule->kind == CLEW_PEER_GRID) {
        append_grid_bounds(out, rule, grid, needs);
    } else if (rule->kind == CLEW_PEER_CHILDREN) {
        g_string_append_printf(out, "%s_children(pid%s)", tree_names[rule->factor],
                               rule->factor <= CLEW_TREE_HIGH_BIT ? ", 1" : "");
        *needs |= (guint)(CLEW_NEEDS_PARENT | CLEW_NEEDS_CHILDREN) << rule->factor;
    } else {
        append_with(out, count_format_of(rule, grid), rule->amount);
    }
}

/* "NX", "NX * NY" and so on. */
static void append_stride(GString *out, guint axis, const char *opener, const char *closer) {
    g_string_append(out, axis > 1 ? opener : "");
    for (guint i = 0; i < axis; i++)
        g_string_append_printf(out, "%sN%c", i ? " * " : "", g_ascii_toupper(CLEW_AXIS_NAMES[i]));
    g_string_append(out, axis > 1 ? closer : "");
}

static void append_neighbour(GString *out, const ClewGrid *grid) {
    for (guint axis = 0; axis < grid->n_axes; axis++)
        g_string_append_printf(out, "%sd%c", axis ? ", " : "def neighbour(", CLEW_AXIS_NAMES[axis]);
    g_string_append(out, ") =");
    for (guint axis = 0; axis < grid->n_axes; axis++) {
        char name = CLEW_AXIS_NAMES[axis];
        g_string_append(out, axis == 0 ? " " : axis == 2 ? " +\n    " : " + ");
        if (grid->wraps[axis])
            g_string_append_printf(out, "(%c(pid) + d%c) %% N%c", name, name,
                                   g_ascii_toupper(name));
        else
            g_string_append_printf(out, "(%c(pid) + d%c)", name, name);
        g_string_append(out, axis ? " * " : "");
        append_stride(out, axis, "", "");
    }
    g_string_append_c(out, '\n');
}

static void append_grid(GString *out, const ClewGrid *grid) {
    guint last = grid->n_axes - 1;
    for (guint axis = 0; axis <= last; axis++) {
        g_string_append_printf(out, "def N%c = ", g_ascii_toupper(CLEW_AXIS_NAMES[axis]));
        if (axis < last) {
            g_string_append_printf(out, "%u", grid->length[axis]);
        } else {
            g_string_append(out, "NPROCS / ");
            append_stride(out, axis, "(", ")");
            g_string_append_printf(out, "  # %u in this run", grid->length[axis]);
        }
        g_string_append_c(out, '\n');
    }
    g_string_append(out, "def x(rank) = rank % NX\n");
    for (guint axis = 1; axis <= last; axis++) {
        g_string_append_printf(out, "def %c(rank) = floor(rank / ", CLEW_AXIS_NAMES[axis]);
        append_stride(out, axis, "(", ")");
        g_string_append_c(out, ')');
        if (axis < last)
            g_string_append_printf(out, " %% N%c", g_ascii_toupper(CLEW_AXIS_NAMES[axis]));
        g_string_append_c(out, '\n');
    }
    append_neighbour(out, grid);
}

static void append_tree(GString *out, guint tree, gboolean with_children) {
    const char *name = tree_names[tree];
    g_string_append_printf(out, "def %s_parent(rank) = ", name);
    if (tree == CLEW_TREE_LOW_BIT)
        g_string_append(out, "rank - (xor(rank, rank - 1) + 1) / 2  # without its lowest bit\n");
    else if (tree == CLEW_TREE_HIGH_BIT)
        g_string_append(out, "rank - pow(2, floor(log2(rank)))  # without its highest bit\n");
    else
        g_string_append_printf(out, "floor((rank - 1) / %u)\n", tree);
    if (with_children && tree > CLEW_TREE_HIGH_BIT)
        g_string_append_printf(out,
                               "def %s_children(rank) = max(0, min(%u, NPROCS - 1 - %u * rank))\n",
                               name, tree, tree);
    else if (with_children)
        g_string_append_printf(out,
                               "def %s_children(rank, gap) = if(rank + gap < NPROCS,\n"
                               "    (%s_parent(rank + gap) == rank) + %s_children(rank, 2 * gap), "
                               "0)\n",
                               name, name, name);
}

void clew_append_definitions(GString *out, const ClewGrid *grid, guint needs) {
    if (needs & CLEW_NEEDS_GRID)
        append_grid(out, grid);
    for (guint tree = 0; tree <= CLEW_WIDEST_TREE; tree++)
        if (needs & CLEW_NEEDS_PARENT << tree)
            append_tree(out, tree, (needs & CLEW_NEEDS_CHILDREN << tree) != 0);
    if (needs & CLEW_NEEDS_ONE_BIT)
        g_string_append(out,
                        "def one_bit_apart(a, b) = log2(xor(a, b)) == floor(log2(xor(a, b)))\n");
}
