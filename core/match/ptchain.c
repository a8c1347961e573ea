/* Composes p-chains in time. It never backtracks into what matched. */
#include "match/matcher.h"

/* Where a part puts its nodes, and what it sees. */
typedef struct {
    guint32 parent;
    const ClewView *view;
} Place;

/* How far the search was, to go back to when a part fails. */
typedef struct {
    guint32 n_nodes;
    guint n_claims;
    guint32 n_removed;
    guint32 n_remainder;
} Mark;

static gboolean search(ClewMatcher *matcher, const ClewPattern *pattern, Place place);

static Mark mark_of(const ClewMatcher *matcher) {
    return (Mark){matcher->builder.tree->n_nodes, matcher->claims->len, matcher->n_removed,
                  matcher->n_remainder};
}

static void go_back(ClewMatcher *matcher, Mark mark) {
    ClewTree *tree = matcher->builder.tree;
    ClewSetback *setback = &matcher->setback;
    for (; setback->n_shared > mark.n_nodes; setback->n_shared--) {
        guint32 node = setback->n_shared - 1;
        ClewLostNode lost = {tree->kind[node], tree->parent[node], tree->subject[node]};
        g_array_append_val(setback->lost, lost);
    }
    clew_matcher_put_back(matcher, mark.n_nodes);
    tree->n_nodes = mark.n_nodes;
    matcher->n_remainder = mark.n_remainder;
    g_array_set_size(matcher->claims, mark.n_claims);
}

static gboolean note_setback(ClewMatcher *matcher, ClewPChain *pchain, guint32 n_chains,
                             Place place) {
    const ClewSetback *best = &matcher->setback;
    if (best->happened && (matcher->n_removed < best->n_removed ||
                           (matcher->n_removed == best->n_removed && n_chains <= best->n_chains)))
        return FALSE;
    matcher->setback = (ClewSetback){
        .happened = TRUE,
        .pchain = pchain,
        .view = place.view,
        .n_removed = matcher->n_removed,
        .n_chains = n_chains,
        .parent = place.parent,
        .outermost = matcher->outermost,
        .innermost = matcher->innermost,
        .n_shared = matcher->builder.tree->n_nodes,
        .lost = g_array_set_size(best->lost, 0),
    };
    return FALSE;
}

void clew_matcher_revisit_setback(ClewMatcher *matcher, gboolean rebuild_tree) {
    const ClewSetback *setback = &matcher->setback;
    ClewTree *tree = matcher->builder.tree;
    guint32 n_nodes = tree->n_nodes;
    clew_matcher_put_back(matcher, setback->n_shared);
    for (guint i = setback->lost->len; i-- > 0;) {
        const ClewLostNode *lost = &g_array_index(setback->lost, ClewLostNode, i);
        clew_tree_builder_add(&matcher->builder, lost->kind, lost->parent, lost->subject);
    }
    clew_matcher_remove(matcher, n_nodes);
    if (!rebuild_tree)
        tree->n_nodes = n_nodes;
}

static guint32 add_node(ClewMatcher *matcher, ClewQuark name, ClewRole role, guint32 parent) {
    ClewTreeBuilder *builder = &matcher->builder;
    return clew_tree_builder_add(builder, clew_tree_builder_kind(builder, name, role), parent,
                                 CLEW_NONE);
}

static guint32 add_own_node(ClewMatcher *matcher, const char *name, ClewRole role,
                            const ClewPattern *origin, guint32 parent) {
    ClewTreeBuilder *builder = &matcher->builder;
    guint16 kind =
        clew_tree_builder_own_kind(builder, (ClewNodeKind){clew_intern(name), role, origin});
    return clew_tree_builder_add(builder, kind, parent, CLEW_NONE);
}

static gboolean search_pchain(ClewMatcher *matcher, const ClewStatement *definition, Place place) {
    ClewPChain *pchain = clew_matcher_pchain(matcher, definition, place.view);
    guint32 first = matcher->builder.tree->n_nodes;
    if (matcher->alone != CLEW_NONE) {
        gboolean matched = clew_matcher_attempt_alone(matcher, pchain, place.parent);
        clew_matcher_remove(matcher, first);
        return matched;
    }
    ClewAttempt attempt = clew_matcher_attempt(matcher, pchain, place.parent, NULL, NULL);
    if (attempt.succeeded) {
        clew_matcher_remove(matcher, first);
        return TRUE;
    }
    matcher->builder.tree->n_nodes = first;
    return note_setback(matcher, pchain, attempt.n_chains, place);
}

static gboolean take_remainder(ClewMatcher *matcher, Place place) {
    ClewTreeBuilder *builder = &matcher->builder;
    const ClewSkipSet *visible = &place.view->visible;
    guint32 node = add_node(matcher, clew_intern("REMAINDER"), CLEW_ROLE_PCHAIN, place.parent);
    guint16 leaf_kind = clew_tree_builder_kind(builder, 0, CLEW_ROLE_LEAF);
    guint32 proc = CLEW_NONE;
    for (ClewEvent event = clew_skip_set_next(visible, 0); event != CLEW_NONE;
         event = clew_skip_set_next(visible, event + 1)) {
        guint32 pid = clew_history_pid(matcher->context->history, event);
        if (proc == CLEW_NONE || builder->tree->subject[proc] != pid)
            proc = clew_tree_builder_add(builder, matcher->proc_kind, node, pid);
        clew_tree_builder_add(builder, leaf_kind, proc, event);
        matcher->n_remainder++;
    }
    clew_matcher_remove(matcher, node);
    return TRUE;
}

/* Whether the pattern would take an event of a rank, if there were no other ranks. */
static gboolean starts_on(ClewMatcher *matcher, const ClewPattern *pattern, Place place,
                          guint32 pid) {
    Mark mark = mark_of(matcher);
    guint32 outer = matcher->alone;
    matcher->alone = pid;
    gboolean starts = search(matcher, pattern, place) && matcher->n_removed > mark.n_removed;
    matcher->alone = outer;
    go_back(matcher, mark);
    return starts;
}

/* Takes a rank's events up to where the pattern starts, or none if it starts nowhere. */
static void skip_on(ClewMatcher *matcher, const ClewPattern *pattern, Place place, guint32 pid) {
    ClewTreeBuilder *builder = &matcher->builder;
    Mark mark = mark_of(matcher);
    guint16 leaf_kind = clew_tree_builder_kind(builder, 0, CLEW_ROLE_LEAF);
    place.parent = clew_tree_builder_add(builder, matcher->proc_kind, place.parent, pid);
    matcher->has_part &= matcher->alone != CLEW_NONE;
    for (ClewEvent event = matcher->views.fronts[pid]; !starts_on(matcher, pattern, place, pid);) {
        event = clew_view_next(place.view, matcher->context->history, pid, event);
        if (event == CLEW_NONE || !matcher->has_part || matcher->error) {
            go_back(matcher, mark);
            return;
        }
        clew_matcher_remove(matcher,
                            clew_tree_builder_add(builder, leaf_kind, place.parent, event));
    }
    if (matcher->n_removed == mark.n_removed)
        go_back(matcher, mark);
}

static gboolean search_find(ClewMatcher *matcher, const ClewPattern *find, Place place) {
    Mark mark = mark_of(matcher);
    Place skipped = {add_own_node(matcher, "skipped", CLEW_ROLE_PCHAIN, find, place.parent),
                     place.view};
    if (matcher->alone != CLEW_NONE)
        skip_on(matcher, find->parts[0], skipped, matcher->alone);
    else
        for (guint32 pid = 0; pid < matcher->context->history->n_procs; pid++)
            skip_on(matcher, find->parts[0], skipped, pid);
    if (matcher->n_removed == mark.n_removed)
        go_back(matcher, mark);
    return search(matcher, find->parts[0], place);
}

static gboolean search_bracket(ClewMatcher *matcher, const ClewPattern *bracket, Place place) {
    if (!search(matcher, bracket->parts[0], place))
        return FALSE;
    ClewOrderClaim claim = {bracket->bracket, place.parent};
    if (claim.bracket != CLEW_BRACKET_PLAIN)
        g_array_append_val(matcher->claims, claim);
    return TRUE;
}

static gboolean is_whole_bracket(const ClewPattern *body) {
    return body->kind == CLEW_PATTERN_BRACKET && !body->in_parentheses;
}

/* A bracket that is the whole of a definition shares the definition's node. */
static gboolean search_body(ClewMatcher *matcher, const ClewStatement *statement, Place place) {
    place.view = clew_views_narrow(&matcher->views, place.view, statement->filter, &matcher->error);
    if (is_whole_bracket(statement->pattern))
        return search_bracket(matcher, statement->pattern, place);
    return search(matcher, statement->pattern, place);
}

static gboolean repeat_bounds(ClewMatcher *matcher, const ClewPattern *pattern, guint32 *least,
                              guint32 *most) {
    *least = pattern->repeat == CLEW_REPEAT_PLUS;
    *most = pattern->repeat == CLEW_REPEAT_OPTIONAL ? 1 : G_MAXUINT32;
    if (pattern->repeat != CLEW_REPEAT_COUNTED)
        return TRUE;
    clew_eval_set_place(matcher->views.eval, (ClewChainPlace){.pid = CLEW_NONE});
    if (!clew_eval_count(matcher->views.eval, pattern->expr, least, &matcher->error))
        return FALSE;
    *most = *least;
    return TRUE;
}

static gboolean search_rounds(ClewMatcher *matcher, const ClewPattern *pattern, Place place,
                              gboolean is_outermost) {
    guint32 least;
    guint32 most;
    if (!repeat_bounds(matcher, pattern, &least, &most))
        return FALSE;
    for (guint32 rounds = 0; rounds < most; rounds++) {
        if (pattern->repeat != CLEW_REPEAT_OPTIONAL) {
            matcher->innermost = (ClewLoop){pattern, rounds};
            matcher->outermost = is_outermost ? matcher->innermost : matcher->outermost;
        }
        Mark mark = mark_of(matcher);
        if (!search(matcher, pattern->parts[0], place))
            return rounds >= least;
        if (matcher->n_removed == mark.n_removed) {
            go_back(matcher, mark);
            break;
        }
    }
    return TRUE;
}

static gboolean search_repeat(ClewMatcher *matcher, const ClewPattern *pattern, Place place) {
    ClewLoop outermost = matcher->outermost;
    ClewLoop innermost = matcher->innermost;
    gboolean matched = search_rounds(matcher, pattern, place, !outermost.pattern);
    matcher->outermost = outermost;
    matcher->innermost = innermost;
    return matched;
}

/* A sequence goes on while its parts match, and a choice until one does. */
static gboolean search_parts(ClewMatcher *matcher, const ClewPattern *pattern, Place place) {
    gboolean goes_on = pattern->kind == CLEW_PATTERN_SEQUENCE;
    for (guint i = 0; i < pattern->n_parts; i++)
        if (search(matcher, pattern->parts[i], place) != goes_on)
            return !goes_on;
    return goes_on;
}

static gboolean search_part(ClewMatcher *matcher, const ClewPattern *pattern, Place place) {
    const ClewStatement *definition = pattern->definition;
    switch (pattern->kind) {
    case CLEW_PATTERN_NAMED:
        if (definition->kind == CLEW_STATEMENT_PCHAIN)
            return search_pchain(matcher, definition, place);
        place.parent = add_node(matcher, definition->name.text, CLEW_ROLE_GROUP, place.parent);
        return search_body(matcher, definition, place);
    case CLEW_PATTERN_BRACKET:
        place.parent = add_own_node(matcher, "group", CLEW_ROLE_GROUP, pattern, place.parent);
        return search_bracket(matcher, pattern, place);
    case CLEW_PATTERN_REPEAT:
        return search_repeat(matcher, pattern, place);
    case CLEW_PATTERN_FIND:
        return search_find(matcher, pattern, place);
    case CLEW_PATTERN_REMAINDER:
        return matcher->alone != CLEW_NONE || take_remainder(matcher, place);
    case CLEW_PATTERN_END:
        return matcher->alone != CLEW_NONE ||
               clew_skip_set_next(&place.view->visible, 0) == CLEW_NONE ||
               note_setback(matcher, NULL, 0, place);
    default:
        return search_parts(matcher, pattern, place);
    }
}

static gboolean search(ClewMatcher *matcher, const ClewPattern *pattern, Place place) {
    if (matcher->error)
        return FALSE;
    Mark mark = mark_of(matcher);
    if (search_part(matcher, pattern, place) && !matcher->error)
        return TRUE;
    go_back(matcher, mark);
    return FALSE;
}

/* Makes every view and program beforehand, so that the tree knows all the pattern's names. */
static void prepare(ClewMatcher *matcher, const ClewPattern *pattern, const ClewView *view) {
    const ClewStatement *definition = pattern->definition;
    if (matcher->error)
        return;
    if (definition && definition->kind == CLEW_STATEMENT_PCHAIN) {
        clew_matcher_pchain(matcher, definition, view);
    } else if (definition) {
        clew_tree_builder_kind(&matcher->builder, definition->name.text, CLEW_ROLE_GROUP);
        prepare(matcher, definition->pattern,
                clew_views_narrow(&matcher->views, view, definition->filter, &matcher->error));
    }
    for (guint i = 0; i < pattern->n_parts; i++)
        prepare(matcher, pattern->parts[i], view);
}

gboolean clew_matcher_search(ClewMatcher *matcher, const ClewStatement *statement) {
    const ClewView *whole = matcher->views.whole;
    prepare(matcher, statement->pattern,
            clew_views_narrow(&matcher->views, whole, statement->filter, &matcher->error));
    return !matcher->error && search_body(matcher, statement, (Place){0, whole});
}
