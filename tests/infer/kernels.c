#include "kernels.h"

#include "support.h"

enum { TASK = 1, RESULT = 2, STOP = 3 };

const char *const kernel_names[N_KERNELS] = {"stencil",   "halo2d", "halo3d", "ring",
                                             "butterfly", "farm",   "tree",   "wavefront"};

typedef struct {
    Design design;
    GArray *calls;
    int pid;
    int iteration;
} Author;

static Call *add(const Author *author, Call call) {
    call.iteration = author->iteration;
    g_array_append_val(author->calls, call);
    return &g_array_index(author->calls, Call, author->calls->len - 1);
}

static void add_collective(const Author *author, char type, const char *name, int line) {
    add(author, (Call){type, type == 'M' ? 0 : ANY, ANY, type == 'P' ? ANY : 8, name, line});
}

/* A peer below 0 is MPI_PROC_NULL. */
static void add_message(const Author *author, char type, int peer, int direction, int line) {
    const Design *design = &author->design;
    int tags[] = {0, direction + 1, author->iteration};
    int bytes = 256 * (1 + direction / 2) + (design->sizes_vary ? 8 * (author->iteration % 7) : 0);
    if (peer >= 0)
        add(author, (Call){type, type == 'R' && design->has_wildcards ? ANY : peer,
                           tags[design->tagging], bytes, .line = line});
}

/* As even as can be, the longest axis first. */
static void factor(int n_ranks, int n_axes, int *lengths) {
    for (int axis = n_axes - 1; axis >= 0; axis--) {
        lengths[axis] = 1;
        for (int length = 1; length * (axis > 0 ? length : 1) * (axis > 1 ? length : 1) <= n_ranks;
             length++)
            lengths[axis] = n_ranks % length == 0 ? length : lengths[axis];
        n_ranks /= lengths[axis];
    }
}

/* Directions 0 and 1 lead down and up the first axis, and so on. */
static int neighbour(const Author *author, int n_axes, int direction) {
    int lengths[3];
    int stride = 1;
    factor(author->design.n_ranks, n_axes, lengths);
    for (int axis = 0; axis < direction / 2; axis++)
        stride *= lengths[axis];
    int length = lengths[direction / 2];
    int place = author->pid / stride % length;
    int next = place + (direction % 2 ? 1 : -1);
    if (!author->design.is_periodic && (next < 0 || next == length))
        return -1;
    return author->pid + stride * ((next + length) % length - place);
}

static void write_halo(const Author *author, int n_axes) {
    gboolean is_blocking = author->design.is_blocking;
    for (int direction = 0; direction < 2 * n_axes; direction++) {
        int line = is_blocking ? 30 + 2 * direction : 30;
        add_message(author, 'W', neighbour(author, n_axes, direction), direction, line);
        if (is_blocking)
            add_message(author, 'R', neighbour(author, n_axes, direction ^ 1), direction, line);
    }
    guint first = author->calls->len;
    for (int direction = 0; !is_blocking && direction < 2 * n_axes; direction++)
        add_message(author, 'R', neighbour(author, n_axes, direction), direction ^ 1, 33);
    for (guint i = first; i + 1 < author->calls->len; i++)
        g_array_index(author->calls, Call, i).waits_with_next = TRUE;
}

static void write_ring(const Author *author) {
    int n_ranks = author->design.n_ranks;
    gboolean sends_first = !author->design.is_blocking || author->pid == 0;
    if (sends_first)
        add_message(author, 'W', (author->pid + 1) % n_ranks, 0, 30);
    add_message(author, 'R', (author->pid + n_ranks - 1) % n_ranks, 0, sends_first ? 31 : 33);
    if (!sends_first)
        add_message(author, 'W', (author->pid + 1) % n_ranks, 0, 34);
}

static void write_butterfly(const Author *author) {
    for (int bit = 0; 1 << bit < author->design.n_ranks; bit++) {
        add_message(author, 'W', author->pid ^ 1 << bit, bit, 30);
        add_message(author, 'R', author->pid ^ 1 << bit, bit, 30);
    }
}

static void write_tree(const Author *author) {
    for (int bit = 0; 1 << bit < author->design.n_ranks; bit++) {
        if (author->pid & 1 << bit) {
            add_message(author, 'W', author->pid - (1 << bit), bit, 30);
            return;
        }
        if (author->pid + (1 << bit) < author->design.n_ranks)
            add_message(author, 'R', author->pid + (1 << bit), bit, 34);
    }
}

static void write_wavefront(Author author) {
    author.design.is_periodic = FALSE;
    add_message(&author, 'R', neighbour(&author, 2, 0), 0, 30);
    add_message(&author, 'R', neighbour(&author, 2, 2), 2, 31);
    add_message(&author, 'W', neighbour(&author, 2, 1), 0, 34);
    add_message(&author, 'W', neighbour(&author, 2, 3), 2, 35);
}

/* An iteration of the master is a result, and one of a worker is a task. */
static void write_farm(Author *author) {
    int n_workers = author->design.n_ranks - 1;
    int n_tasks = n_workers * author->design.n_iterations;
    for (author->iteration = 0; author->pid == 0 && author->iteration < n_workers;
         author->iteration++)
        add(author, (Call){'W', author->iteration + 1, TASK, 64, .line = 22});
    for (author->iteration = 0; author->iteration < n_tasks + (author->pid > 0);
         author->iteration++) {
        if (author->pid > 0) {
            add(author, (Call){'R', 0, ANY, .line = 41, .exit_tag = STOP});
            add(author, (Call){'W', 0, RESULT, 512, .line = 45});
            continue;
        }
        gboolean has_more = author->iteration + n_workers < n_tasks;
        add(author, (Call){'R', ANY, RESULT, .line = 25});
        add(author, (Call){'W', LAST_SOURCE, has_more ? TASK : STOP, has_more ? 64 : 0,
                           .line = has_more ? 27 : 29});
    }
}

static void write_iteration(const Author *author) {
    const Design *design = &author->design;
    if (design->has_markers)
        add_collective(author, 'P', "exchange", 28);
    if (design->kernel <= HALO_3D)
        write_halo(author, (int)design->kernel + 1);
    else if (design->kernel == RING)
        write_ring(author);
    else if (design->kernel == BUTTERFLY)
        write_butterfly(author);
    else if (design->kernel == TREE)
        write_tree(author);
    else
        write_wavefront(*author);
    if (design->check_every == 0 || (author->iteration + 1) % design->check_every != 0)
        return;
    if (design->has_markers)
        add_collective(author, 'P', "converge", 59);
    add_collective(author, 'C', "allreduce", 60);
}

Program *make_program(Design design) {
    Program *program = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int pid = 0; pid < design.n_ranks; pid++) {
        Author author = {design, g_array_new(FALSE, FALSE, sizeof(Call)), pid, OUTSIDE_LOOP};
        g_ptr_array_add(program, author.calls);
        if (design.has_set_up) {
            add_collective(&author, 'M', "bcast", 10);
            add_collective(&author, 'C', "barrier", 12);
        }
        if (design.kernel == FARM)
            write_farm(&author);
        for (author.iteration = 0; design.kernel != FARM && author.iteration < design.n_iterations;
             author.iteration++)
            write_iteration(&author);
        author.iteration = OUTSIDE_LOOP;
        if (design.has_set_up)
            add_collective(&author, 'C', "allgather", 70);
    }
    return program;
}

Design random_design(GRand *random, Kernel kernel) {
    static const int sizes[][6] = {
        [STENCIL] = {3, 4, 7, 8, 16, 24},    [HALO_2D] = {4, 6, 9, 12, 16, 20},
        [HALO_3D] = {8, 12, 18, 24, 27, 36}, [RING] = {2, 4, 5, 8, 16, 21},
        [BUTTERFLY] = {4, 8, 8, 16, 16, 32}, [FARM] = {3, 4, 5, 8, 9, 16},
        [TREE] = {4, 7, 8, 12, 16, 21},      [WAVEFRONT] = {4, 6, 9, 12, 16, 20},
    };
    static const int checks[] = {0, 1, 1, 3, 5};
    Design design = {kernel};
    design.n_ranks = sizes[kernel][g_rand_int_range(random, 0, 6)];
    design.n_iterations = g_rand_int_range(random, 11, 31);
    design.is_periodic = g_rand_boolean(random);
    design.is_blocking = g_rand_boolean(random);
    design.has_set_up = g_rand_boolean(random);
    design.has_markers = g_rand_int_range(random, 0, 5) == 0;
    design.sizes_vary = g_rand_int_range(random, 0, 4) == 0;
    design.tagging = (Tagging)g_rand_int_range(random, 0, N_TAGGINGS);
    design.check_every = checks[g_rand_int_range(random, 0, G_N_ELEMENTS(checks))];
    /* Elsewhere a wildcard would be a bug. */
    design.has_wildcards =
        g_rand_int_range(random, 0, 4) == 0 &&
        (design.tagging == TAG_BY_DIRECTION ||
         (design.tagging == TAG_BY_ITERATION && kernel <= HALO_3D && !design.is_blocking));
    return design;
}

ClewHistory *run_design(Design design, Setting setting) {
    g_autoptr(GPtrArray) program = make_program(design);
    g_autofree char *table = simulate(program, setting, NULL);
    return test_open_table(table);
}
