#include "naive.h"

enum { MOST_CHILDREN = 256 };

/* Small enough to copy before each part, and copy back if it fails. */
typedef struct {
    Mask available;
    gsize tree_length;
    int n_children; /* of the open node */
    ClewMatchStatus status;
    Mask offenders[2];
} Progress;

typedef struct {
    const Model *model;
    NaiveMatch result;
    GString *tree;
    Progress now;
    Mask *children;
    int depth;
    int most_removed;
    int alone; /* the rank that a FIND is trying, or -1 */
} Search;

static gboolean match(Search *search, const Shape *shape, Mask named);

static gboolean note_failure(Search *search, const char *name, int n_chains) {
    NaiveMatch *result = &search->result;
    int removed = search->model->n_events - (int)clew_count_bits(search->now.available);
    if (removed < search->most_removed ||
        (removed == search->most_removed && n_chains <= result->n_chains))
        return FALSE;
    search->most_removed = removed;
    result->looking_for = name;
    result->n_chains = n_chains;
    g_string_assign(result->tree, search->tree->str);
    for (int i = 0; i < search->depth; i++)
        g_string_append_c(result->tree, ')');
    return FALSE;
}

static void add_child(Search *search, Mask events) {
    g_assert_cmpint(search->now.n_children, <, MOST_CHILDREN);
    search->children[search->now.n_children++] = events;
    search->now.available &= ~events;
}

static gboolean match_pchain(Search *search, const Shape *shape, Mask named) {
    Mask accepted = 0;
    int n_chains = 0;
    gboolean has_all = TRUE;
    g_string_append_printf(search->tree, "%s(", shape->name);
    for (int pid = 0; pid < search->model->n_procs; pid++) {
        if (!(shape->ranks >> pid & 1) || (search->alone >= 0 && pid != search->alone))
            continue;
        gsize length = search->tree->len;
        g_string_append_printf(search->tree, "proc%d(", pid);
        NaiveChain chain =
            naive_match_chain(search->model, shape->parts[0], pid, search->now.available,
                              naive_filter(search->model, shape->filter, named), search->tree);
        search->result.gave_up |= chain.gave_up;
        gboolean keeps =
            chain.matched && !(chain.taken & accepted) && (chain.taken || shape->on_all);
        g_string_truncate(g_string_append_c(search->tree, ')'), keeps ? G_MAXSIZE : length);
        accepted |= keeps ? chain.taken : 0;
        n_chains += keeps && chain.taken;
        has_all &= keeps;
    }
    g_string_append_c(search->tree, ')');
    if (search->alone >= 0) {
        search->now.available &= ~accepted;
        return has_all || !shape->on_all;
    }
    if (!accepted || (shape->on_all && !has_all))
        return note_failure(search, shape->name, n_chains);
    add_child(search, accepted);
    return TRUE;
}

static gboolean take_remainder(Search *search, Mask named) {
    const Model *model = search->model;
    Mask left = search->now.available & named;
    g_string_append(search->tree, "REMAINDER(");
    for (int pid = 0; pid < model->n_procs; pid++) {
        Mask own = left & (BIT(model->first[pid + 1]) - BIT(model->first[pid]));
        if (!own)
            continue;
        g_string_append_printf(search->tree, "proc%d(", pid);
        for (; own; own &= own - 1)
            g_string_append_printf(search->tree, "#%u ", clew_lowest_bit(own));
        g_string_append_c(search->tree, ')');
    }
    g_string_append_c(search->tree, ')');
    add_child(search, left);
    return TRUE;
}

static void check_order(Search *search, Form form) {
    Progress *now = &search->now;
    for (int i = 0; i < now->n_children && form != NAMED; i++) {
        for (int j = i + 1; j < (form == PRECEDES ? MIN(i + 2, now->n_children) : now->n_children);
             j++) {
            ClewRelation relation =
                model_relate(search->model, search->children[i], search->children[j]);
            if (now->status || relation == (form == PRECEDES ? CLEW_PRECEDES : CLEW_PARALLELS))
                continue;
            now->status =
                form == PRECEDES ? CLEW_MATCH_PRECEDES_FAILURE : CLEW_MATCH_PARALLELS_FAILURE;
            now->offenders[0] = search->children[i];
            now->offenders[1] = search->children[j];
        }
    }
}

static gboolean match_node(Search *search, const Shape *shape, Mask named) {
    Mask children[MOST_CHILDREN];
    Mask *siblings = search->children;
    Progress before = search->now;
    g_string_append_printf(search->tree, "%s(", shape->form == NAMED ? shape->name : "group");
    search->children = children;
    search->now.n_children = 0;
    search->depth++;
    gboolean matched =
        match(search, shape->parts[0], naive_filter(search->model, shape->filter, named));
    check_order(search, shape->form);
    search->depth--;
    search->children = siblings;
    search->now.n_children = before.n_children;
    g_string_append_c(search->tree, ')');
    add_child(search, before.available & ~search->now.available);
    return matched;
}

static Progress save(Search *search) {
    search->now.tree_length = search->tree->len;
    return search->now;
}

static void restore(Search *search, Progress progress) {
    search->now = progress;
    g_string_truncate(search->tree, progress.tree_length);
}

static gboolean match_rounds(Search *search, const Shape *shape, Mask named, int least, int most) {
    for (int round = 0; round < most; round++) {
        Progress before = save(search);
        if (!match(search, shape->parts[0], named))
            return round >= least;
        if (search->now.available == before.available) {
            restore(search, before);
            break;
        }
    }
    return TRUE;
}

static gboolean starts_on(Search *search, const Shape *shape, Mask named, int pid) {
    Progress before = save(search);
    int outer = search->alone;
    search->alone = pid;
    gboolean starts = match(search, shape, named) && search->now.available != before.available;
    search->alone = outer;
    restore(search, before);
    return starts;
}

static void skip_on(Search *search, const Shape *shape, Mask named, int pid) {
    Progress before = save(search);
    Mask own = named & (BIT(search->model->first[pid + 1]) - BIT(search->model->first[pid]));
    g_string_append_printf(search->tree, "proc%d(", pid);
    while (!starts_on(search, shape, named, pid)) {
        if (!(own & search->now.available)) {
            restore(search, before);
            return;
        }
        guint32 event = clew_lowest_bit(own & search->now.available);
        g_string_append_printf(search->tree, "#%u ", event);
        search->now.available &= ~BIT(event);
    }
    g_string_append_c(search->tree, ')');
    if (search->now.available == before.available)
        restore(search, before);
}

static gboolean find(Search *search, const Shape *shape, Mask named) {
    Progress before = save(search);
    g_string_append(search->tree, "skipped(");
    for (int pid = 0; pid < search->model->n_procs; pid++)
        if (search->alone < 0 || pid == search->alone)
            skip_on(search, shape, named, pid);
    g_string_append_c(search->tree, ')');
    if (search->now.available == before.available)
        restore(search, before);
    return match(search, shape, named);
}

static gboolean match_form(Search *search, const Shape *shape, Mask named) {
    switch (shape->form) {
    case PCHAIN:
        return match_pchain(search, shape, named);
    case FIND:
        return find(search, shape->parts[0], named);
    case REMAINDER:
        return search->alone >= 0 || take_remainder(search, named);
    case END:
        return search->alone >= 0 || !(search->now.available & named) ||
               note_failure(search, "END", 0);
    case SEQUENCE:
        return match(search, shape->parts[0], named) && match(search, shape->parts[1], named);
    case CHOICE:
        return match(search, shape->parts[0], named) || match(search, shape->parts[1], named);
    case STAR:
    case PLUS:
        return match_rounds(search, shape, named, shape->form == PLUS, G_MAXINT);
    case OPTIONAL:
        return match_rounds(search, shape, named, 0, 1);
    case COUNTED:
        return match_rounds(search, shape, named, shape->count, shape->count);
    default:
        return match_node(search, shape, named);
    }
}

static gboolean match(Search *search, const Shape *shape, Mask named) {
    Progress before = save(search);
    if (match_form(search, shape, named))
        return TRUE;
    restore(search, before);
    return FALSE;
}

NaiveMatch naive_match(const Model *model, const Shape *ptchain) {
    g_autoptr(GString) tree = g_string_new("m(");
    Mask children[MOST_CHILDREN];
    Search search = {
        model, {.tree = g_string_new(NULL)}, tree, {BIT(model->n_events) - 1}, children, 1, -1, -1};
    search.result.status = CLEW_MATCH_SEARCH_FAILURE;
    if (match(&search, ptchain, G_MAXUINT64)) {
        g_string_assign(search.result.tree, g_string_append_c(tree, ')')->str);
        search.result.status = search.now.status;
        memcpy(search.result.offenders, search.now.offenders, sizeof search.now.offenders);
    }
    return search.result;
}
