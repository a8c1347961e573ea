/* The 3-D halo example, its files and its script. */
#include "building.h"

#define HALO "\"$EXAMPLES/halo\" "

static void assert_script_holds(void) {
    g_autofree char *output = output_of("clew query run.clew \"$EXAMPLES/halo.ari\"");
    assert_contains(output, "Match succeeded.");
    assert_contains(output, "Assertion holds on 4 iteration.");
}

static void test_eight_frames(gconstpointer warmup) {
    g_autofree char *program = g_strdup_printf(HALO "--nx 16 --iters 4 --warmup %d --output p.json",
                                               GPOINTER_TO_INT(warmup));
    g_autoptr(ClewHistory) bundle = record_run(2, program);
    run("clew export run.clew --format frames -o q.json; clew check p.json; clew check q.json");
    g_autoptr(ClewHistory) written = open_trace("p.json");
    g_autoptr(ClewHistory) exported = open_trace("q.json");
    g_autofree char *walls = ask(bundle, "print wall_step(frame)");
    const ClewHistory *const all[] = {bundle, written, exported};
    for (gsize i = 0; i < G_N_ELEMENTS(all); i++) {
        assert_answer(all[i], "print count(frame); print step(iteration); print rss_bytes(frame)",
                      "8 | [0, 1, 2, 3] | nil");
        assert_answer(all[i], "print wall_step(frame)", walls);
        assert_answer(all[i], "with profile foreach communication assert inclusive <= wall_step",
                      "Assertion holds on 8 communication.");
    }
    assert_script_holds();
    /* Two ranks make 4 + warm-up exchanges of 2 * (16 * 16 + 2 * 8 * 16) doubles. */
    g_autofree char *traffic = g_strdup_printf("%d | 16", 2 * (4 + GPOINTER_TO_INT(warmup)) * 8192);
    assert_answer(bundle, "match all = REMAINDER; print sum(bytes(W)); print count(C_barrier)",
                  traffic);
    /* The clock holds the second barrier of a step, and starts after the first. */
    assert_answer(bundle,
                  "match all = REMAINDER wrt {C_barrier}\n"
                  "def barrier(rank, k) = where(map(all, C), pid == rank)[k]\n"
                  "def ended(call) = time(call) + duration(call)\n"
                  "with profile foreach frame assert "
                  "wall_step >= duration(barrier(pid, 2 * step + 1)) * 0.99 && "
                  "(step == 3 || wall_step * 0.99 - 2e-6 <= time(barrier(pid, 2 * step + 2)) - "
                  "ended(barrier(pid, 2 * step)))",
                  "Assertion holds on 8 frame.");
}

static void test_uneven_and_full(void) {
    g_autofree char *output = output_of(
        "clew record -o run.clew --force --yield --timeout 120 -- mpiexec.mpich -n 4 " HALO
        "--nx 9 --ny 8 --nz 3 --halo 2 --iters 4 --full; cut -d' ' -f1,3- halo_placement.txt");
    assert_contains(output, "rank 0: local 4 x 4 x 3, face ghosts 160, full ghosts 400\n");
    assert_contains(output, "rank 3: local 5 x 4 x 3, face ghosts 188, full ghosts 444\n");
    assert_contains(output, "ghost values verified\n");
    assert_contains(output, "rank gpu rx ry rz offnode_faces\n"
                            "0 -1 0 0 0 0\n1 -1 1 0 0 0\n2 -1 0 1 0 0\n3 -1 1 1 0 0\n");
    assert_script_holds();
}

static void test_alone(void) {
    g_autoptr(ClewHistory) history = record_run(1, HALO "--nx 4 --iters 4 --warmup 0");
    assert_answer(history, "match all = REMAINDER; print count(W); print set(peer(W))", "24 | {0}");
    assert_script_holds();
    /* The script does notice bytes that the geometry does not have. */
    g_auto(TestResult) result =
        shell("clew export run.clew -o run.csv; sed -i '0,/,128,/s//,120,/' run.csv;"
              "grep -v profile \"$EXAMPLES/halo.ari\" >bytes.ari; clew query run.csv bytes.ari");
    g_assert_cmpint(result.status, ==, 1);
    assert_contains(result.out, "Assertion failed on 1 of 4 proc");
}

static void test_refusals(void) {
    static const char *const mistakes[][2] = {
        {"--iters", "--iters is unknown, or lacks a value"},
        {"--nx 4x", "--nx is unknown, or lacks a value"},
        {"--nx 2 --halo 3", "thinner than the halo"},
        {"--nx 4 --output absent/p.json", "cannot write absent/p.json"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_auto(TestResult) result =
            shell("timeout 120 mpiexec.mpich -n 1 " HALO "%s", mistakes[i][0]);
        g_assert_cmpint(result.status, !=, 0);
        assert_contains(result.err, mistakes[i][1]);
    }
}

int main(int argc, char **argv) {
    building_init(&argc, &argv);
    g_test_add_data_func("/halo/no-warm-up", GINT_TO_POINTER(0), test_eight_frames);
    g_test_add_data_func("/halo/long-warm-up", GINT_TO_POINTER(7), test_eight_frames);
    g_test_add_func("/halo/uneven-and-full", test_uneven_and_full);
    g_test_add_func("/halo/alone", test_alone);
    g_test_add_func("/halo/refusals", test_refusals);
    return test_run();
}
