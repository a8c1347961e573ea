/* Tries the ways to factor the number of ranks. The best explains the most links by moves to a
 * neighbour that nearly every rank makes. */
#include "infer/rules/grid.h"

/* A move is -1, 0 or 1 on each of four axes, so it is a number in balanced ternary. */
enum { N_MOVES = 3 * 3 * 3 * 3, NO_MOVE = N_MOVES / 2 };

static guint32 place_on_axis(const ClewGrid *grid, guint32 pid, guint axis) {
    for (guint i = 0; i < axis; i++)
        pid /= grid->length[i];
    return pid % grid->length[axis];
}

guint32 clew_grid_move(const ClewGrid *grid, guint32 pid, const gint8 *move) {
    guint32 peer = 0;
    for (guint32 axis = 0, stride = 1; axis < grid->n_axes; stride *= grid->length[axis++]) {
        gint32 length = (gint32)grid->length[axis];
        gint32 place = (gint32)(pid % grid->length[axis]) + move[axis];
        if (!grid->wraps[axis] && (place < 0 || place >= length))
            return CLEW_NONE;
        peer += stride * (guint32)((place + 2 * length) % length);
        pid /= grid->length[axis];
    }
    return peer;
}

/* Returns the axes on which the shortest way wraps round, as bits, or -1 if it is too long. */
static int find_move(const ClewGrid *grid, guint32 pid, guint32 peer, int reach, gint8 *move) {
    int wrapped = 0;
    for (guint axis = 0; axis < grid->n_axes; axis++) {
        gint32 length = (gint32)grid->length[axis];
        gint32 step = (gint32)(peer % grid->length[axis]) - (gint32)(pid % grid->length[axis]);
        if (grid->wraps[axis] && 2 * ABS(step) > length) {
            step += step < 0 ? length : -length;
            wrapped |= 1 << axis;
        }
        if (ABS(step) > reach)
            return -1;
        move[axis] = (gint8)step;
        pid /= grid->length[axis];
        peer /= grid->length[axis];
    }
    return wrapped;
}

gboolean clew_grid_move_between(const ClewGrid *grid, guint32 pid, guint32 peer, gint8 *move) {
    return find_move(grid, pid, peer, 2, move) >= 0;
}

guint clew_grid_count_edges(const ClewGrid *grid, guint32 pid) {
    guint n_edges = 0;
    for (guint axis = 0; axis < grid->n_axes; axis++) {
        guint32 place = place_on_axis(grid, pid, axis);
        n_edges += !grid->wraps[axis] && (place == 0 || place + 1 == grid->length[axis]);
    }
    return n_edges;
}

typedef struct {
    gint8 move[CLEW_MOST_AXES];
    guint32 n_inner;
    guint32 n_messages; /* on those links */
    guint32 n_wrapped[CLEW_MOST_AXES];
    guint32 n_outer;
} Usage;

static void count_moves(const ClewGrid *torus, const GArray *links, Usage *usages) {
    for (guint i = 0; i < links->len; i++) {
        const ClewLink *link = &g_array_index(links, ClewLink, i);
        gint8 move[CLEW_MOST_AXES] = {0};
        int wrapped = find_move(torus, link->pid, link->peer, 1, move);
        if (wrapped < 0 || link->pid == link->peer)
            continue;
        Usage *usage = &usages[NO_MOVE + move[0] + 3 * move[1] + 9 * move[2] + 27 * move[3]];
        usage->n_inner += !wrapped;
        usage->n_messages += wrapped ? 0 : link->count;
        usage->n_outer += wrapped != 0;
        for (guint axis = 0; axis < CLEW_MOST_AXES; axis++) {
            usage->move[axis] = move[axis];
            usage->n_wrapped[axis] += wrapped >> axis & 1;
        }
    }
}

static gboolean is_most(guint64 part, guint64 whole) {
    return 4 * part > 3 * whole;
}

/* On an axis of two, a ring and a line have the same links. The other axes decide, or else whether
 * each link is used twice. */
static void settle_short_axes(ClewGrid *grid, gboolean links_are_doubled) {
    gboolean wraps = links_are_doubled;
    for (guint axis = 0; axis < grid->n_axes; axis++)
        wraps = grid->length[axis] > 2 ? grid->wraps[axis] : wraps;
    for (guint axis = 0; axis < grid->n_axes; axis++)
        grid->wraps[axis] = grid->length[axis] > 2 ? grid->wraps[axis] : wraps;
}

/* Returns how many links the grid explains, and finds out where it wraps. */
static guint32 try_grid(ClewGrid *grid, const GArray *links) {
    ClewGrid torus = *grid;
    Usage usages[N_MOVES] = {0};
    guint32 n_explained = 0;
    guint used = grid->n_axes == 2 && grid->length[0] > 2 ? 2 : 0; /* rows that keep apart */
    gboolean doubled = TRUE;
    for (guint axis = 0; axis < grid->n_axes; axis++)
        torus.wraps[axis] = TRUE;
    count_moves(&torus, links, usages);
    for (const Usage *usage = usages; usage < usages + N_MOVES; usage++) {
        guint32 n_possible = 1;
        for (guint axis = 0; axis < grid->n_axes; axis++)
            n_possible *= grid->length[axis] - (usage->move[axis] != 0);
        if (!is_most(usage->n_inner, n_possible))
            continue;
        gboolean wraps = FALSE;
        for (guint axis = 0; axis < grid->n_axes; axis++) {
            used |= (guint)(usage->move[axis] != 0) << axis;
            grid->wraps[axis] |= 2 * usage->n_wrapped[axis] > grid->n_procs / grid->length[axis];
            wraps |= grid->wraps[axis] && usage->move[axis];
        }
        n_explained += usage->n_inner + (wraps ? usage->n_outer : 0);
        doubled &= usage->n_messages % (2 * usage->n_inner) == 0;
    }
    settle_short_axes(grid, doubled);
    return used + 1 == 1U << grid->n_axes ? n_explained : 0;
}

static guint32 count_neighbours(const ClewGrid *grid, const GArray *links) {
    guint32 count = 0;
    for (guint i = 0; i < links->len; i++) {
        const ClewLink *link = &g_array_index(links, ClewLink, i);
        gint8 move[CLEW_MOST_AXES] = {0};
        /* A move along one axis is better evidence than a diagonal one. */
        if (find_move(grid, link->pid, link->peer, 1, move) >= 0)
            count += ABS(move[0]) + ABS(move[1]) + ABS(move[2]) + ABS(move[3]) == 1 ? 2 : 1;
    }
    return count;
}

typedef struct {
    const GArray *links;
    const guint32 *n_at_distance; /* NULL when resizing */
    guint n_axes;
    ClewGrid best;
    guint32 score;
    GArray *ties; /* all grids with that score, when resizing */
} Search;

/* `stride` is the product of the grid's lengths so far. */
static void add_axis(Search *search, ClewGrid grid, guint32 stride) {
    guint32 rest = grid.n_procs / stride;
    if (++grid.n_axes < search->n_axes) {
        /* An axis of one has no links to be found by, but a known axis may shrink to that. */
        guint32 shortest = search->ties ? 1 : 2;
        for (guint32 length = shortest; length <= rest / shortest; length++) {
            grid.length[grid.n_axes - 1] = length;
            if (rest % length == 0 && (search->n_axes == 2 || !search->n_at_distance ||
                                       search->n_at_distance[stride * length] >= grid.n_procs / 4))
                add_axis(search, grid, stride * length);
        }
        return;
    }
    grid.length[grid.n_axes - 1] = rest;
    guint32 score = search->n_at_distance ? try_grid(&grid, search->links)
                                          : 1 + count_neighbours(&grid, search->links);
    if (search->ties && score >= search->score)
        g_array_append_val(
            g_array_set_size(search->ties, score > search->score ? 0 : search->ties->len), grid);
    if (score > search->score) {
        search->best = grid;
        search->score = score;
    }
}

ClewGrid clew_grid_find(guint32 n_procs, const GArray *links) {
    ClewGrid none = {n_procs};
    if (n_procs < 4)
        return none;
    g_autofree guint32 *n_at_distance = g_new0(guint32, n_procs);
    Search search = {links, n_at_distance, .best = none};
    for (guint i = 0; i < links->len; i++) {
        const ClewLink *link = &g_array_index(links, ClewLink, i);
        n_at_distance[MAX(link->pid, link->peer) - MIN(link->pid, link->peer)]++;
    }
    for (search.n_axes = 1; search.n_axes <= CLEW_MOST_AXES; search.n_axes++)
        add_axis(&search, none, 1);
    return search.best.n_axes > 1 && search.score >= links->len / 3 ? search.best : none;
}

/* Each axis of one adds to it, and more so if it is an early one. */
static guint flatness_of(const ClewGrid *grid) {
    guint flatness = 0;
    for (guint axis = 0; axis < grid->n_axes; axis++)
        flatness = 2 * flatness + (grid->length[axis] == 1);
    return flatness;
}

static int compare_flatness(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(flatness_of(a), flatness_of(b));
}

GArray *clew_grid_resize(const ClewGrid *grid, guint32 n_procs, const GArray *links) {
    Search search = {links, NULL, grid->n_axes,
                     .ties = g_array_new(FALSE, FALSE, sizeof(ClewGrid))};
    ClewGrid start = *grid;
    start.n_procs = n_procs;
    start.n_axes = 0;
    if (grid->n_axes > 0 && n_procs > 0)
        add_axis(&search, start, 1);
    else
        g_array_append_val(search.ties, start);
    g_array_sort(search.ties, compare_flatness);
    return search.ties;
}
