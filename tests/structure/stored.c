/* A bundle with frames and routines opens for ever, and no damage to it does harm. */
#include "asking.h"
#include "formats/formats.h"

#include <glib/gstdio.h>

static ClewHistory *open_stored(void) {
    g_autofree char *path = test_source_path("tests/structure/stored.clew");
    return open_trace(path);
}

static void test_trees(void) {
    g_autoptr(ClewHistory) history = open_stored();
    assert_answer(history, "print step(frame); print residual(frame); print count(`halo swap`)",
                  "[10, 11] | 0.25 | 2");
    assert_answer(history, "with calls foreach work print calls; print count(map(entries, work))",
                  "8 | 8");
    assert_answer(history,
                  "with calls foreach swap print callpath; with calls foreach swap print phase",
                  "main => run_frames => swap | start");
}

static void test_exports_name_what_they_omit(void) {
    g_autofree char *path = test_source_path("tests/structure/stored.clew");
    g_auto(TestResult) table = test_clew("export", path, "-o", "run.csv");
    g_auto(TestResult) perfetto = test_clew("export", path, "-o", "run.json");
    g_auto(TestResult) pack = test_clew("export", path, "-o", "run.clewz");
    g_assert_cmpint(table.status, ==, 0);
    assert_contains(table.err, "clew: run.csv leaves out the trees entries, calls and profile;");
    assert_contains(perfetto.err, "clew: run.json leaves out the trees calls and profile;");
    g_assert_cmpstr(pack.err, ==, "");
}

static void test_beside_matches(void) {
    g_autoptr(ClewHistory) history = open_stored();
    assert_answer(history, "print self; match all = REMAINDER; print self; print count(leaf)",
                  "profile[0] | all[0] | 4");
    assert_answer(history, "match all = REMAINDER; with profile foreach frame print wall_step > 0",
                  "1 | 1");
    /* The script's own names win over the program's. */
    assert_answer(history,
                  "pch step = work: W R onall PROCS; match run = step*; def steps = count(step)\n"
                  "print steps; print routine(work); print set(thread(leaf))",
                  "2 | [swap, swap] | {0}");
    assert_answer(history, "match profile = REMAINDER; print count(leaf)", "4");
}

static void open_damaged(const char *bytes, gsize size) {
    test_write_bytes("copy.clew/rank-0.stream", bytes, size);
    g_autoptr(ClewHistory) history = clew_history_open("copy.clew", NULL, NULL);
    if (!history)
        return;
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewTree *tree = ((const ClewMatch *)state->matches->pdata[i])->tree;
        for (guint32 node = 1; node < tree->n_nodes; node++) {
            g_assert_cmpuint(tree->parent[node], <, node);
            g_assert_cmpuint(tree->end[node - 1], >=, node);
            g_assert_true(tree->parent[node] == node - 1 || tree->end[node - 1] == node);
            g_assert_cmpuint(clew_tree_name(tree, node), !=, 0);
        }
    }
}

static void test_damage(void) {
    g_autofree char *path = test_source_path("tests/structure/stored.clew/rank-0.stream");
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_assert_no_errno(g_mkdir("copy.clew", 0777));
    for (gsize i = 1; i < size; i++) {
        char original = bytes[i];
        if (!original && !bytes[i - 1]) /* within the padding */
            continue;
        open_damaged(bytes, i);
        for (int change = 0; change < 3; change++) {
            bytes[i] = (char)((int[]){original + 1, original - 1, 0xff})[change];
            open_damaged(bytes, size);
        }
        bytes[i] = original;
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/stored/trees", test_trees);
    g_test_add_func("/stored/beside-matches", test_beside_matches);
    g_test_add_func("/stored/damage", test_damage);
    g_test_add_func("/stored/exports", test_exports_name_what_they_omit);
    return test_run();
}
