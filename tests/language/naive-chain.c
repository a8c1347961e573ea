#include "naive.h"

enum { MOST_STEPS = 30000 };

typedef struct {
    int pid;
    int position;
    gboolean arrived;
    Mask taken;
    int q; /* the event last taken under that label, or -1 */
    gsize tree_length;
} State;

typedef struct {
    Mask named;
    gboolean under_q;
} Scope;

typedef enum { REST, CLOSE, AFTER_ROUND, MORE_COPIES, KEEP_FIRST } Task;

/* What is left to do once a part has matched. */
typedef struct Then {
    Task task;
    const Shape *shape;
    Scope scope;
    int number;
    Mask mask;
    State *result;
    const struct Then *next;
} Then;

typedef struct {
    const Model *model;
    Mask available;
    GString *tree;
    NaiveChain outcome;
    int most_taken;
    int in_shuffles;
    int steps;
} Search;

static gboolean match(Search *search, const Shape *shape, Scope scope, State state,
                      const Then *then);
static gboolean resume(Search *search, State state, const Then *then);

Mask naive_filter(const Model *model, const char *types, Mask named) {
    for (int event = 0; types && event < model->n_events; event++)
        if (!strchr(types, model->events[event].type))
            named &= ~BIT(event);
    return named;
}

static State write_tree(Search *search, State state, const char *a, const char *b) {
    g_string_append(g_string_append(g_string_truncate(search->tree, state.tree_length), a), b);
    state.tree_length = search->tree->len;
    return state;
}

static gboolean mismatch(Search *search, State state, const char *expected) {
    if (!search->in_shuffles && (int)clew_count_bits(state.taken) > search->most_taken) {
        search->most_taken = (int)clew_count_bits(state.taken);
        g_snprintf(search->outcome.verdict, sizeof search->outcome.verdict, "Expecting %s.",
                   expected);
    }
    return FALSE;
}

static int next_event(const Search *search, Scope scope, State state) {
    Mask visible = search->available & (scope.named | (state.arrived ? BIT(state.position) : 0));
    for (int event = state.position; event < search->model->first[state.pid + 1]; event++)
        if (visible & ~state.taken & BIT(event))
            return event;
    return -1;
}

static gboolean fits(const Search *search, const Shape *shape, State state,
                     const ModelEvent *event) {
    const char *suffix = strchr(shape->name, '_');
    if (!g_str_equal(shape->name, "ANY") && *shape->name != event->type)
        return FALSE;
    if (suffix && (suffix[1] == 'p' ? event->in_multicast
                                    : event->tag != suffix[1] - '0' && !(event->type == 'U')))
        return FALSE;
    if (shape->guard == PEER_IS_THAT_OF_Q)
        return state.q >= 0 && event->peer >= 0 &&
               event->peer == search->model->events[state.q].peer;
    return shape->guard == NO_GUARD || event->peer > event->pid;
}

static const char *article(char type) {
    return strchr("RM", type) ? "an " : "a ";
}

static gboolean refuse_event(Search *search, const Shape *shape, State state,
                             const ModelEvent *found) {
    g_autoptr(GString) text =
        g_string_new(*shape->name == 'A' ? "any event" : article(*shape->name));
    g_string_append_printf(text, "%s but encountered ", *shape->name == 'A' ? "" : shape->name);
    if (!found)
        return mismatch(search, state, g_string_append(text, "the Right Cursor")->str);
    g_string_append_printf(text, "%s%c", article(found->type), found->type);
    if (strchr(shape->name, '_') && *shape->name == found->type && found->op)
        g_string_append_printf(text, "_%s", found->op);
    else if (strchr(shape->name, '_') && *shape->name == found->type)
        g_string_append_printf(text, "_%d", found->tag);
    return mismatch(search, state, text->str);
}

static gboolean take(Search *search, const Shape *shape, const char *label, Scope scope,
                     State state, const Then *then) {
    int event = next_event(search, scope, state);
    if (event < 0 || !fits(search, shape, state, &search->model->events[event]))
        return refuse_event(search, shape, state, event < 0 ? NULL : &search->model->events[event]);
    char number[16];
    g_snprintf(number, sizeof number, "#%d ", event);
    state = write_tree(search, state, label, number);
    return resume(search,
                  (State){state.pid, event + 1, FALSE, state.taken | BIT(event),
                          scope.under_q ? event : state.q, state.tree_length},
                  then);
}

static gboolean rest(Search *search, const Shape *sequence, int index, Scope scope, State state,
                     const Then *then);

static gboolean follow(Search *search, const Shape *sequence, int index, Scope scope, State state,
                       const Then *then) {
    const Model *model = search->model;
    int sent = state.position - 1;
    if (state.arrived || sent < model->first[state.pid] || !(state.taken & BIT(sent)) ||
        !strchr("WM", model->events[sent].type))
        return mismatch(search, state, "a message to follow");
    Mask receivers = model_receivers(model, sent);
    if (!receivers)
        return mismatch(search, state, "a receiver but the message was never read");
    for (; receivers; receivers &= receivers - 1) {
        int read = (int)clew_lowest_bit(receivers);
        if (!(search->available & ~state.taken & BIT(read)))
            return mismatch(search, state, "a receiver but its Read is not available");
        State there = {model->events[read].pid, read, TRUE, state.taken, state.q,
                       state.tree_length};
        if (model->events[sent].type == 'W')
            return rest(search, sequence, index + 1, scope, there, then);
        if (!rest(search, sequence, index + 1, scope, there, &(Then){KEEP_FIRST, .result = &there}))
            return FALSE;
        state = (State){state.pid, state.position, FALSE, there.taken, there.q, there.tree_length};
    }
    return resume(search, state, then);
}

static gboolean rest(Search *search, const Shape *sequence, int index, Scope scope, State state,
                     const Then *then) {
    if (index == sequence->n_parts)
        return resume(search, state, then);
    if (sequence->parts[index]->form == FOLLOW)
        return follow(search, sequence, index, scope, state, then);
    return match(search, sequence->parts[index], scope, state,
                 &(Then){REST, sequence, scope, index + 1, .next = then});
}

static gboolean star(Search *search, const Shape *shape, Scope scope, State state,
                     const Then *then) {
    Then after_round = {AFTER_ROUND, shape, scope, TRUE, state.taken, .next = then};
    if (shape->form == LAZY)
        return resume(search, state, then) ||
               match(search, shape->parts[0], scope, state, &after_round);
    return match(search, shape->parts[0], scope, state, &after_round) ||
           resume(search, state, then);
}

static gboolean resume(Search *search, State state, const Then *then) {
    switch (then->task) {
    case REST:
        return rest(search, then->shape, then->number, then->scope, state, then->next);
    case CLOSE:
        return resume(search, write_tree(search, state, ")", ""), then->next);
    case AFTER_ROUND:
        return !(then->number && state.taken == then->mask) &&
               star(search, then->shape, then->scope, state, then->next);
    case MORE_COPIES:
        if (then->number == 0)
            return resume(search, state, then->next);
        return match(
            search, then->shape, then->scope, state,
            &(Then){MORE_COPIES, then->shape, then->scope, then->number - 1, .next = then->next});
    default:
        *then->result = state;
        return (state.taken & then->mask) == then->mask;
    }
}

/* Bit i of `deal`, from the top, gives the run's i-th event to the second operand. */
static gboolean try_deal(Search *search, const Shape *shape, Scope scope, const guint8 *run,
                         int length, int deal, State *state) {
    State done = *state;
    for (int operand = 0; operand < 2; operand++) {
        Scope share = {0, scope.under_q};
        for (int i = 0; i < length; i++)
            share.named |= (deal >> (length - 1 - i) & 1) == operand ? BIT(run[i]) : 0;
        State start = {state->pid, state->position, FALSE, done.taken, done.q, done.tree_length};
        search->in_shuffles++;
        gboolean matched = match(search, shape->parts[operand], share, start,
                                 &(Then){KEEP_FIRST, .mask = share.named, .result = &done});
        search->in_shuffles--;
        if (!matched)
            return FALSE;
    }
    *state = (State){state->pid,
                     length ? run[length - 1] + 1 : state->position,
                     state->arrived && !length,
                     done.taken,
                     done.q,
                     done.tree_length};
    return TRUE;
}

static gboolean shuffle(Search *search, const Shape *shape, Scope scope, State state,
                        const Then *then) {
    guint8 run[MODEL_MOST_EVENTS] = {0};
    int length = 0;
    State ahead = state;
    for (int event; (event = next_event(search, scope, ahead)) >= 0; ahead.arrived = FALSE) {
        run[length++] = (guint8)event;
        ahead.position = event + 1;
    }
    gboolean has_split = FALSE;
    for (; length >= 0; length--) {
        State after = state;
        int deal = 0;
        while (deal < 1 << length && !search->outcome.gave_up &&
               !try_deal(search, shape, scope, run, length, deal, &after))
            deal++;
        has_split |= deal < 1 << length;
        if (deal < 1 << length && !search->outcome.gave_up && resume(search, after, then))
            return TRUE;
    }
    return !has_split && mismatch(search, state, "an interleaving");
}

static gboolean match(Search *search, const Shape *shape, Scope scope, State state,
                      const Then *then) {
    const Shape *part = shape->parts[0];
    State end;
    search->outcome.gave_up |= ++search->steps > MOST_STEPS;
    if (search->outcome.gave_up)
        return FALSE;
    switch (shape->form) {
    case EVENT:
        return take(search, shape, "", scope, state, then);
    case LABEL:
    case NAMED:
        scope = (Scope){naive_filter(search->model, shape->filter, scope.named),
                        scope.under_q || shape->form == LABEL};
        if (shape->form == LABEL && part->form == EVENT)
            return take(search, part, shape->name, scope, state, then);
        return match(search, part, scope, write_tree(search, state, shape->name, "("),
                     &(Then){CLOSE, .next = then});
    case SHUFFLE:
        return shuffle(search, shape, scope, state, then);
    case RETURN:
        return match(search, part, scope, state, &(Then){KEEP_FIRST, .result = &end}) &&
               resume(search,
                      (State){state.pid, state.position, state.arrived, end.taken, end.q,
                              end.tree_length},
                      then);
    case SEQUENCE:
        return rest(search, shape, 0, scope, state, then);
    case CHOICE:
        return match(search, part, scope, state, then) ||
               match(search, shape->parts[1], scope, state, then);
    case OPTIONAL:
        return match(search, part, scope, state, then) || resume(search, state, then);
    case PLUS:
        return match(search, part, scope, state,
                     &(Then){AFTER_ROUND, shape, scope, FALSE, .next = then});
    case COUNTED:
        return resume(search, state,
                      &(Then){MORE_COPIES, part, scope,
                              shape->count < 0 ? state.pid % 2 : shape->count, .next = then});
    default:
        return star(search, shape, scope, state, then);
    }
}

NaiveChain naive_match_chain(const Model *model, const Shape *chain, int pid, Mask available,
                             Mask named, GString *tree) {
    Search search = {model, available, tree, .most_taken = -1};
    State start = {pid, model->first[pid], FALSE, 0, -1, tree->len};
    State end = start;
    search.outcome.matched =
        match(&search, chain, (Scope){named}, start, &(Then){KEEP_FIRST, .result = &end});
    search.outcome.taken = search.outcome.matched ? end.taken : 0;
    g_string_truncate(tree, search.outcome.matched ? end.tree_length : start.tree_length);
    return search.outcome;
}
