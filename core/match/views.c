#include "match/views.h"

#include "base/limits.h"
#include "base/memory.h"
#include "match/recall.h"
#include "tree/node.h"

/* A guard is evaluated for a word of 64 events at once, when the first of them is asked for. */
typedef struct {
    guint64 *known; /* by word */
    guint64 *holds; /* by event */
    /* It failed somewhere. That is an error only at an event the match really looks at. */
    gboolean one_by_one;
    ClewRecall *recall; /* or NULL; counts have nothing else */
} Guard;

static void free_guard(gpointer data) {
    Guard *guard = data;
    g_free(guard->known);
    g_free(guard->holds);
    g_clear_pointer(&guard->recall, clew_recall_free);
    g_free(guard);
}

static void free_view(gpointer data) {
    ClewView *view = data;
    g_free(view->named);
    clew_skip_set_clear(&view->visible);
    g_free(view);
}

static ClewView *add_view(ClewViews *views, const ClewView *parent, const ClewPattern *filter,
                          guint64 *named) {
    guint32 n_events = views->history->n_events;
    ClewView *view = g_new(ClewView, 1);
    *view = (ClewView){.parent = parent, .filter = filter, .named = named};
    guint64 *visible = clew_renew_large(guint64, NULL, clew_bits_words(n_events));
    for (gsize i = 0; i < clew_bits_words(n_events); i++)
        visible[i] = parent ? named[i] & parent->visible.levels[0][i] : named[i];
    clew_skip_set_init(&view->visible, visible, n_events);
    g_ptr_array_add(views->all, view);
    return view;
}

void clew_views_init(ClewViews *views, const ClewContext *context, const guint64 *available) {
    views->history = context->history;
    views->eval = clew_eval_new(context);
    views->all = g_ptr_array_new_with_free_func(free_view);
    views->guards = g_hash_table_new_full(NULL, NULL, NULL, free_guard);
    views->fronts =
        g_memdup2(context->history->first, context->history->n_procs * sizeof(ClewEvent));
    gsize size = clew_bits_words(context->history->n_events) * sizeof *available;
    views->whole = add_view(views, NULL, NULL, g_memdup2(available, size));
}

void clew_views_clear(ClewViews *views) {
    g_free(views->fronts);
    g_hash_table_unref(views->guards);
    g_ptr_array_unref(views->all);
    clew_eval_free(views->eval);
}

static guint64 *apply_filter(ClewViews *views, const ClewView *parent, const ClewPattern *filter,
                             GError **error) {
    g_autofree guint64 *named = clew_bits_new(views->history->n_events);
    GError *failure = NULL;
    for (ClewEvent event = 0; event < views->history->n_events && !failure; event++) {
        for (guint i = 0; i < filter->n_parts && clew_bits_get(parent->named, event); i++) {
            if (clew_views_matches(views, filter->parts[i], event, &failure))
                clew_bits_set(named, event);
            if (failure || clew_bits_get(named, event))
                break;
        }
    }
    if (!failure)
        return g_steal_pointer(&named);
    g_propagate_error(error, failure);
    return NULL;
}

const ClewView *clew_views_narrow(ClewViews *views, const ClewView *parent,
                                  const ClewPattern *filter, GError **error) {
    if (!filter)
        return parent;
    for (guint i = 0; i < views->all->len; i++) {
        const ClewView *view = views->all->pdata[i];
        if (view->parent == parent && view->filter == filter)
            return view;
    }
    if (views->all->len > CLEW_MAX_FILTERS) {
        clew_fail(error, CLEW_ERROR_LIMIT,
                  "this match nests filters in more than the limit of %d ways", CLEW_MAX_FILTERS);
        return NULL;
    }
    guint64 *named = apply_filter(views, parent, filter, error);
    return named ? add_view(views, parent, filter, named) : NULL;
}

void clew_views_remove(ClewViews *views, ClewEvent event) {
    for (guint i = 0; i < views->all->len; i++)
        clew_skip_set_remove(&((ClewView *)views->all->pdata[i])->visible, event);
}

void clew_views_put_back(ClewViews *views, ClewEvent event) {
    for (guint i = 0; i < views->all->len; i++) {
        ClewView *view = views->all->pdata[i];
        if (clew_bits_get(view->named, event))
            clew_skip_set_add(&view->visible, event);
    }
}

static gboolean note_truth(ClewValue anchor, ClewValue value, gpointer holds,
                           GError **error G_GNUC_UNUSED) {
    if (clew_value_holds(value))
        clew_bits_set(holds, anchor.id);
    return TRUE;
}

static void learn_word(ClewViews *views, const ClewPattern *pattern, Guard *guard, guint32 word) {
    ClewValue anchors[64];
    guint n = 0;
    for (guint64 bits = views->whole->named[word]; bits; bits &= bits - 1) {
        ClewEvent event = word * 64 + clew_lowest_bit(bits);
        if (clew_event_class_has(&pattern->event, views->history, event))
            anchors[n++] = clew_loose_leaf(views->history, event);
    }
    guard->one_by_one =
        !clew_eval_each(views->eval, pattern->expr, anchors, n, note_truth, guard->holds, NULL);
    clew_bits_set(guard->known, word);
}

static Guard *guard_of(ClewViews *views, const ClewExpr *expr) {
    Guard *guard = g_hash_table_lookup(views->guards, expr);
    if (!guard) {
        guard = g_new0(Guard, 1);
        guard->recall = clew_recall_new(views->history, expr);
        g_hash_table_insert(views->guards, (gpointer)expr, guard);
    }
    return guard;
}

static gboolean holds_at(ClewViews *views, const ClewExpr *expr, ClewEvent event, GError **error) {
    ClewValue value;
    return clew_eval_one(views->eval, expr, clew_loose_leaf(views->history, event), &value,
                         error) &&
           clew_value_holds(value);
}

guint32 *clew_views_recall_count(ClewViews *views, const ClewExpr *expr, guint32 pid) {
    ClewRecall *recall = expr->kind == CLEW_EXPR_CONSTANT ? NULL : guard_of(views, expr)->recall;
    return recall ? clew_recall_find(recall, pid, CLEW_NONE) : NULL;
}

gboolean clew_views_test_guard(ClewViews *views, const ClewPattern *pattern, ClewEvent event,
                               GError **error) {
    Guard *guard = pattern->expr->reads_labels ? NULL : guard_of(views, pattern->expr);
    guint32 *known =
        guard && guard->recall
            ? clew_recall_find(guard->recall, clew_history_pid(views->history, event), event)
            : NULL;
    if (known && *known == CLEW_NONE) {
        GError *failure = NULL;
        gboolean holds = holds_at(views, pattern->expr, event, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            return FALSE;
        }
        *known = holds ? 1 : 0;
    }
    if (known)
        return *known == 1;
    if (guard && !guard->known) {
        guard->known = clew_bits_new(clew_bits_words(views->history->n_events));
        guard->holds = clew_bits_new(views->history->n_events);
    }
    if (guard && !guard->one_by_one && !clew_bits_get(guard->known, event / 64))
        learn_word(views, pattern, guard, event / 64);
    if (guard && !guard->one_by_one)
        return clew_bits_get(guard->holds, event);
    return holds_at(views, pattern->expr, event, error);
}
