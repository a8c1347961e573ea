#include "shapes.h"

static int pick(Shaper *shaper, int n) {
    return g_rand_int_range(shaper->rand, 0, n);
}

static Shape *new_shape(Shaper *shaper, Form form, Shape *part) {
    Shape shape = {.form = form, .parts = {part}, .n_parts = part != NULL};
    return clew_arena_copy(&shaper->arena, &shape, sizeof shape);
}

static void print(const Shape *shape, GString *out);

static void print_parts(const Shape *shape, const char *open, const char *between,
                        const char *close, GString *out) {
    g_string_append(out, open);
    for (int i = 0; i < shape->n_parts; i++)
        print(shape->parts[i], g_string_append(out, i ? between : ""));
    g_string_append(out, close);
}

static void print(const Shape *shape, GString *out) {
    static const char *const guards[] = {"", "[peer > pid]", "[peer == peer(q)]"};
    static const char *const around[][3] = {
        [FOLLOW] = {"@", "", ""},
        [SHUFFLE] = {"(", " | ", ")"},
        [RETURN] = {"<: ", "", " :>"},
        [LAZY] = {"((", "", ")*?)"},
        [SEQUENCE] = {"(", " ", ")"},
        [CHOICE] = {"(", " + ", ")"},
        [STAR] = {"((", "", ")*)"},
        [PLUS] = {"((", "", ")+)"},
        [OPTIONAL] = {"((", "", ")?)"},
        [PRECEDES] = {"(< ", "", " >)"},
        [PARALLELS] = {"(|[ ", "", " ]|)"},
        [FIND] = {"(FIND (", "", "))"},
        [REMAINDER] = {"REMAINDER", "", ""},
        [END] = {"END", "", ""},
    };
    if (shape->form == EVENT || shape->form == NAMED || shape->form == PCHAIN) {
        g_string_append_printf(out, "%s%s", shape->name, guards[shape->guard]);
    } else if (shape->form == LABEL) {
        g_string_append_printf(out, "(%s: ", shape->name);
        print_parts(shape, "", "", ")", out);
    } else if (shape->form == COUNTED) {
        print_parts(shape, "((", "", ")^", out);
        g_string_append_printf(out, shape->count < 0 ? "(pid %% 2))" : "%d)", shape->count);
    } else {
        print_parts(shape, around[shape->form][0], around[shape->form][1], around[shape->form][2],
                    out);
    }
}

static Shape *define(Shaper *shaper, Form form, Shape *body, gboolean may_filter) {
    Shape *shape = new_shape(shaper, form, body);
    GString *out = shaper->definitions;
    g_snprintf(shape->name, sizeof shape->name, "n%d", shaper->n_names++);
    g_string_append_printf(out, "%s = ", shape->name);
    print(body, out);
    if (form == PCHAIN) {
        shape->on_all = !pick(shaper, 3);
        shape->ranks = pick(shaper, 2)
                           ? G_MAXUINT
                           : 1U << pick(shaper, shaper->n_procs) | 1U << pick(shaper, 2);
        g_string_append(out, shape->on_all ? " onall {nil" : " onsome {nil");
        for (int pid = 0; pid < shaper->n_procs; pid++)
            if (shape->ranks >> pid & 1)
                g_string_append_printf(out, ", %d", pid);
        g_string_append_c(out, '}');
    }
    if (may_filter && !pick(shaper, 4)) {
        shape->filter = (const char *[]){"WR", "WM", "RUC"}[pick(shaper, 3)];
        for (const char *type = shape->filter; *type; type++)
            g_string_append_printf(out, "%s%c", type == shape->filter ? " wrt {" : ", ", *type);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, '\n');
    return shape;
}

static Shape *event(Shaper *shaper, const char *name) {
    static const char *const names[] = {"W",   "W",   "W",   "R",     "R", "R", "ANY", "ANY",
                                        "ANY", "W_1", "R_2", "R_p2p", "M", "C", "U_x"};
    Shape *shape = new_shape(shaper, EVENT, NULL);
    g_strlcpy(shape->name, name ? name : names[pick(shaper, G_N_ELEMENTS(names))],
              sizeof shape->name);
    if (!pick(shaper, 6))
        shape->guard = shaper->knows_q && pick(shaper, 3) ? PEER_IS_THAT_OF_Q : PEER_IS_HIGHER;
    return shape;
}

static Shape *repeat(Shaper *shaper, Form form, Shape *body, int lowest_count) {
    Shape *shape = new_shape(shaper, form, body);
    shape->count = g_rand_int_range(shaper->rand, lowest_count, 3);
    return shape;
}

static Shape *chain(Shaper *shaper, int depth, gboolean in_shuffle);

static Shape *chain_parts(Shaper *shaper, Form form, int depth, gboolean in_shuffle) {
    Shape *shape = new_shape(shaper, form, NULL);
    if (form == SEQUENCE && !in_shuffle && pick(shaper, 2)) {
        shape->parts[shape->n_parts++] = pick(shaper, 4)
                                             ? event(shaper, pick(shaper, 4) ? "W" : "M")
                                             : chain(shaper, depth - 1, FALSE);
        shape->parts[shape->n_parts++] = new_shape(shaper, FOLLOW, NULL);
    }
    for (int i = 0; i < 2; i++)
        shape->parts[shape->n_parts++] = chain(shaper, depth - 1, in_shuffle || form == SHUFFLE);
    return shape;
}

static Shape *named_chain(Shaper *shaper, int depth, gboolean in_shuffle) {
    gboolean knew_q = shaper->knows_q;
    shaper->knows_q = FALSE;
    Shape *shape = define(shaper, NAMED, chain(shaper, depth, in_shuffle), !in_shuffle);
    shaper->knows_q |= knew_q;
    return shape;
}

static Shape *chain(Shaper *shaper, int depth, gboolean in_shuffle) {
    static const Form forms[] = {EVENT, LABEL,    LABEL,    SHUFFLE,  RETURN,   LAZY,
                                 NAMED, SEQUENCE, SEQUENCE, SEQUENCE, SEQUENCE, CHOICE,
                                 STAR,  PLUS,     OPTIONAL, COUNTED};
    Form form = depth > 0 ? forms[pick(shaper, G_N_ELEMENTS(forms))] : EVENT;
    if (form == EVENT)
        return event(shaper, NULL);
    if (form == NAMED)
        return named_chain(shaper, depth - 1, in_shuffle);
    if (form == SHUFFLE || form == SEQUENCE || form == CHOICE)
        return chain_parts(shaper, form, depth, in_shuffle);
    shaper->knows_q |= form == LABEL;
    Shape *shape = repeat(shaper, form, chain(shaper, depth - 1, in_shuffle), -1);
    g_strlcpy(shape->name, "q", sizeof shape->name);
    return shape;
}

Shape *shape_chain(Shaper *shaper) {
    return named_chain(shaper, 2 + pick(shaper, 3), FALSE);
}

static Shape *ptchain(Shaper *shaper, int depth) {
    static const Form forms[] = {NAMED,    SEQUENCE,  SEQUENCE, SEQUENCE, CHOICE,    STAR,
                                 STAR,     PLUS,      OPTIONAL, COUNTED,  PCHAIN,    PRECEDES,
                                 PRECEDES, PARALLELS, FIND,     FIND,     REMAINDER, END};
    Form form = depth > 0 ? forms[pick(shaper, G_N_ELEMENTS(forms))] : PCHAIN;
    shaper->knows_q = FALSE;
    if (form == PCHAIN)
        return define(shaper, PCHAIN, chain(shaper, pick(shaper, 3), FALSE), TRUE);
    if (form == REMAINDER || form == END)
        return new_shape(shaper, form, NULL);
    if (form == NAMED)
        return define(shaper, NAMED, ptchain(shaper, depth - 1), TRUE);
    Shape *shape = repeat(shaper, form, ptchain(shaper, depth - 1), 0);
    if (form == SEQUENCE || form == CHOICE)
        shape->parts[shape->n_parts++] = ptchain(shaper, depth - 1);
    return shape;
}

/* Left to chance, few brackets would hold two nodes. */
Shape *shape_ptchain(Shaper *shaper) {
    Shape *body = ptchain(shaper, 2 + pick(shaper, 2));
    if (pick(shaper, 2))
        body = new_shape(shaper, pick(shaper, 2) ? PRECEDES : PARALLELS,
                         new_shape(shaper, STAR, body));
    return define(shaper, NAMED, body, TRUE);
}
