/* Each ready-made pattern matches a run of its kind, and no run in which one message goes astray.
 */
#include "support.h"

enum { N_STEPS = 3 };

typedef struct Run Run;

struct Run {
    const char *name;
    const char *script;
    void (*play)(GString *table, const Run *run, int pid, int step);
    int n_procs;
    int extents[3];
    gboolean periodic;
};

static void add(GString *table, int pid, char type, int peer) {
    g_string_append_printf(table, " %d,%c,%d,,", pid, type, peer);
}

static void play_ring(GString *table, const Run *run, int pid, int step G_GNUC_UNUSED) {
    for (int turn = 0; turn < 2; turn++) {
        if ((pid == 0) == (turn == 0))
            add(table, pid, 'W', (pid + 1) % run->n_procs);
        else
            add(table, pid, 'R', (pid + run->n_procs - 1) % run->n_procs);
    }
}

static void add_neighbours(GString *table, const Run *run, int pid, char type, int side) {
    for (int axis = 0, stride = 1; axis < 3 && run->extents[axis]; stride *= run->extents[axis++]) {
        int length = run->extents[axis];
        int place = pid / stride % length;
        if (run->periodic || (place + side >= 0 && place + side < length))
            add(table, pid, type, pid + stride * ((place + side + length) % length - place));
    }
}

static void play_halo(GString *table, const Run *run, int pid, int step) {
    int side = (pid + step) % 2 ? 1 : -1;
    add_neighbours(table, run, pid, 'W', side);
    add_neighbours(table, run, pid, 'W', -side);
    add_neighbours(table, run, pid, 'R', -side);
    add_neighbours(table, run, pid, 'R', side);
    g_string_append_printf(table, " %d,C,,allreduce,", pid);
}

static void play_wavefront(GString *table, const Run *run, int pid, int step G_GNUC_UNUSED) {
    add_neighbours(table, run, pid, 'R', -1);
    add_neighbours(table, run, pid, 'W', 1);
}

static void play_butterfly(GString *table, const Run *run, int pid, int step G_GNUC_UNUSED) {
    for (int bit = 1; bit < run->n_procs; bit *= 2) {
        add(table, pid, pid & bit ? 'R' : 'W', pid ^ bit);
        add(table, pid, pid & bit ? 'W' : 'R', pid ^ bit);
    }
}

static void play_tree(GString *table, const Run *run, int pid, int step G_GNUC_UNUSED) {
    int bit = 1;
    for (; !(pid & bit) && bit < run->n_procs; bit *= 2)
        if (pid + bit < run->n_procs)
            add(table, pid, 'R', pid + bit);
    if (pid > 0)
        add(table, pid, 'W', pid - bit);
}

static void play_workers(GString *table, const Run *run, int pid, int step) {
    gboolean dismisses = step == N_STEPS - 1;
    for (int worker = 1; pid == 0 && worker < run->n_procs; worker++) {
        if (step > 0)
            add(table, 0, 'R', worker);
        add(table, 0, 'W', worker);
    }
    if (pid > 0)
        add(table, pid, 'R', 0);
    if (pid > 0 && !dismisses)
        add(table, pid, 'W', 0);
}

static void play_broadcasts(GString *table, const Run *run, int pid, int step) {
    int width = run->extents[0];
    int roots[] = {pid - pid % width + step % width, pid % width + step % run->extents[1] * width};
    for (int axis = 0; axis < 2; axis++)
        g_string_append_printf(table, " %d,%c,%d,bcast,s%d-%d-%d", pid,
                               pid == roots[axis] ? 'M' : 'R', roots[axis], step, axis,
                               roots[axis]);
}

#define HALO(file, settings) settings "; include \"" file "\"; match run = halo"

static const Run runs[] = {
    {"ring", "include \"ring\"; match run = ring", play_ring, 5},
    {"halo1d", HALO("halo1d", "def PERIODIC = 0"), play_halo, 5, {5}},
    {"halo1d-periodic", HALO("halo1d.ari", "def PERIODIC = 1"), play_halo, 5, {5}, TRUE},
    {"halo2d", HALO("halo2d", "def NX = 4; def PERIODIC = 0"), play_halo, 12, {4, 3}},
    {"halo2d-periodic", HALO("halo2d", "def NX = 3; def PERIODIC = 1"), play_halo, 6, {3, 2}, TRUE},
    {"halo3d",
     HALO("halo3d", "def NX = 3; def NY = 2; def PERIODIC = 0"),
     play_halo,
     18,
     {3, 2, 3}},
    {"halo3d-periodic",
     HALO("halo3d", "def NX = 3; def NY = 1; def PERIODIC = 1"),
     play_halo,
     6,
     {3, 1, 2},
     TRUE},
    {"butterfly",
     "include \"butterfly\"; match run = butterfly; with run foreach sweep assert "
     "uses_each_bit_once",
     play_butterfly, 8},
    {"tree-reduction",
     "include \"tree-reduction\"; match run = tree_reduction; with run foreach reduction assert "
     "closed(self)",
     play_tree, 11},
    {"wavefront",
     "def NX = 3; include \"wavefront\"; match run = wavefront",
     play_wavefront,
     12,
     {3, 4}},
    {"master-workers", "include \"master-workers\"; match run = master_workers", play_workers, 4},
    {"grid-broadcast",
     "def NX = 3; include \"grid-broadcast\"; match run = grid_broadcast",
     play_broadcasts,
     6,
     {3, 2}},
};

static gboolean is_accepted(const Run *run, GStrv rows) {
    g_autofree char *table = g_strjoinv(" ", rows);
    g_autoptr(ClewHistory) history = test_history(table);
    g_autofree char *output = test_query_history(history, run->script);
    return g_str_has_prefix(output, "Match succeeded.") && !strstr(output, "failed") &&
           !strstr(output, "error");
}

static void test_pattern(gconstpointer data) {
    const Run *run = data;
    g_autoptr(GString) table = g_string_new("pid,type,peer,name,id");
    for (int pid = 0; pid < run->n_procs; pid++)
        for (int step = 0; step < N_STEPS; step++)
            run->play(table, run, pid, step);
    g_auto(GStrv) rows = g_strsplit(table->str, " ", -1);
    g_assert_true(is_accepted(run, rows));
    for (char **row = rows + 1; *row; row++) {
        char *type = strchr(*row, ',') + 1;
        char original = *type;
        if (original != 'R')
            continue;
        *type = 'U'; /* the message is never read */
        g_assert_false(is_accepted(run, rows));
        *type = original;
    }
}

static void test_missing_setting(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U");
    g_auto(TestResult) result = test_clew("query", "history.csv", "-e", "include \"halo2d\"");
    assert_contains(result.err, "unknown name 'NX'");
    assert_contains(result.err, "def NX = 4");
    g_autofree char *misspelt = test_query_history(history, "include \"buterfly\"");
    assert_contains(misspelt, "did you mean 'butterfly.ari'?");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *path = g_strconcat("/patterns/", runs[i].name, NULL);
        g_test_add_data_func(path, &runs[i], test_pattern);
    }
    g_test_add_func("/patterns/missing-setting", test_missing_setting);
    return test_run();
}
