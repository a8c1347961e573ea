/* What all ranks do otherwise: a changed program departs once, and another length not at all. */
#include "checks.h"
#include "infer/diff.h"
#include "kernels.h"
#include "support.h"

static const Design halo = {HALO_2D, 12, 28, .has_set_up = TRUE, .check_every = 1};

static ClewHistory *run_program(const Program *program) {
    g_autofree char *table = simulate(program, (Setting){TRUE, 2}, NULL);
    return test_open_table(table);
}

static char *compare(const Program *good, const Program *bad, ClewDiffOptions options,
                     guint n_departures) {
    g_autoptr(ClewHistory) first = run_program(good);
    g_autoptr(ClewHistory) second = run_program(bad);
    g_autoptr(ClewDiff) diff = clew_diff(first, second, options, NULL, NULL);
    char *text = clew_diff_text(diff);
    if (diff->departures->len != n_departures)
        g_error("expected %u departures in\n%s", n_departures, text);
    return text;
}

/* After the calls from a line: in one iteration, or with ANY in each. */
static void insert_after(Program *program, int line, int iteration, Call call) {
    for (guint pid = 0; pid < program->len; pid++) {
        GArray *calls = program->pdata[pid];
        for (guint i = calls->len; i-- > 0;) {
            Call own = g_array_index(calls, Call, i);
            if (own.line == line && (iteration == ANY || own.iteration == iteration))
                g_array_insert_val(calls, i + 1, call);
        }
    }
}

/* From the given iteration on; on one rank, or with ANY on all. */
static void remove_line(Program *program, int line, int iteration, int rank) {
    for (guint pid = 0; pid < program->len; pid++) {
        GArray *calls = program->pdata[pid];
        for (guint i = calls->len; i-- > 0 && (rank == ANY || rank == (int)pid);)
            if (g_array_index(calls, Call, i).line == line &&
                g_array_index(calls, Call, i).iteration >= iteration)
                g_array_remove_index(calls, i);
    }
}

static const Call barrier = {'C', ANY, ANY, 0, "barrier", 62};

static void test_extra_barrier(void) {
    for (int iteration = ANY; iteration <= 9; iteration += 10) {
        g_autoptr(GPtrArray) good = make_program(halo);
        g_autoptr(GPtrArray) bad = make_program(halo);
        insert_after(bad, 60, iteration, barrier);
        g_autofree char *text = compare(good, bad, (ClewDiffOptions){0}, 1);
        assert_contains(text, "First departure: ranks {0..11}, in iteration ");
        assert_contains(text, iteration == ANY
                                  ? "at solver.c:62\n  An event too many, here and 27 more times."
                                  : "at solver.c:62\n  An event too many.");
        g_assert_null(strstr(text, "Consequences"));
    }
}

static void test_call_missing_on_all_ranks(void) {
    static const int lines[][2] = {{60, 0}, {12, OUTSIDE_LOOP}, {70, OUTSIDE_LOOP}, {62, 0}};
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GPtrArray) good = make_program(halo);
        g_autoptr(GPtrArray) bad = make_program(halo);
        g_autofree char *place =
            g_strdup_printf("at solver.c:%d\n  An event is missing", lines[i][0]);
        insert_after(good, 60, lines[i][0] == 62 ? 9 : 99, barrier);
        remove_line(bad, lines[i][0], lines[i][1], ANY);
        g_autofree char *text = compare(good, bad, (ClewDiffOptions){0}, 1);
        assert_contains(text, "First departure: ranks {0..11}");
        assert_contains(text, place);
    }
}

static void test_skipped_collective(void) {
    g_autoptr(GPtrArray) good = make_program(halo);
    g_autoptr(GPtrArray) bad = make_program(halo);
    remove_line(bad, 60, 9, 7);
    g_autofree char *text = compare(good, bad, (ClewDiffOptions){0}, 1);
    assert_contains(
        text, "First departure: rank 7, in iteration 9, at solver.c:60\n  An event is missing.");
}

/* The short run has its check only once, so that seems to come after its loop. */
static void test_check_within_a_longer_run(void) {
    Design design = {HALO_2D, 6, 10, .has_set_up = TRUE, .check_every = 10};
    g_autoptr(GPtrArray) good = make_program(design);
    design.n_iterations = 30;
    g_autoptr(GPtrArray) longer = make_program(design);
    g_autofree char *text = compare(good, longer, (ClewDiffOptions){0}, 0);
    assert_contains(text, "The main loop has 10 iterations in the good run and 30 in the bad one.");
}

/* A solver that has converged leaves its loop in the middle. */
static void test_early_exit(void) {
    for (int has_set_up = FALSE; has_set_up <= TRUE; has_set_up++) {
        Design design = {HALO_2D, 6, 30, .has_set_up = has_set_up, .check_every = 1};
        g_autoptr(GPtrArray) good = make_program(design);
        design.n_iterations = 4;
        g_autoptr(GPtrArray) bad = make_program(design);
        remove_line(bad, 60, 3, ANY);
        g_autofree char *quiet = compare(good, bad, (ClewDiffOptions){0}, 0);
        g_autofree char *strict = compare(good, bad, (ClewDiffOptions){.loop_counts = TRUE}, 1);
        assert_contains(quiet,
                        "The main loop has 30 iterations in the good run and 4 in the bad one.");
        assert_contains(strict, "Expected  30 iterations\n  Found     4 iterations");
    }
}

static void test_far_shorter_farm(void) {
    g_autoptr(GPtrArray) good = make_program((Design){FARM, 5, 30});
    g_autoptr(GPtrArray) bad = make_program((Design){FARM, 5, 3});
    g_autofree char *text = compare(good, bad, (ClewDiffOptions){0}, 0);
    assert_contains(text, "The program has 488 events in the good run and 56 in the bad one.");
}

/* No formula gives these neighbours. In iteration 6, rank 5 may send to another. */
static Program *make_mesh(gboolean goes_wrong) {
    static const int edges[][2] = {{0, 3}, {0, 7}, {1, 2}, {1, 5}, {1, 6},
                                   {2, 7}, {3, 5}, {4, 6}, {4, 0}};
    Program *program = make_program((Design){RING, 8, 0});
    for (int step = 0; step < 12 * 2 * 2 * (int)G_N_ELEMENTS(edges); step++) {
        int end = step % (2 * (int)G_N_ELEMENTS(edges));
        int pass = step / (2 * (int)G_N_ELEMENTS(edges));
        int pid = edges[end / 2][end % 2];
        Call call = {"WR"[pass % 2], edges[end / 2][1 - end % 2], 0, 64, .line = 30 + pass % 2};
        call.peer = goes_wrong && pass == 2 * 6 && pid == 5 && call.peer == 3 ? 2 : call.peer;
        g_array_append_val(program->pdata[pid], call);
    }
    return program;
}

static void test_same_neighbours(void) {
    g_autoptr(GPtrArray) good = make_mesh(FALSE);
    g_autoptr(GPtrArray) bad = make_mesh(TRUE);
    g_autoptr(ClewHistory) sound = run_program(good);
    g_autoptr(ClewHistory) faulty = run_program(bad);
    g_autoptr(ClewInference) model = infer_and_check(sound);
    g_autoptr(ClewInference) inference = infer_and_check(faulty);
    assert_contains(model->script, "the same peers in every round");
    assert_contains(model->script, ": 12 times");
    g_assert_cmpuint(model->exceptions->len, ==, 0);
    g_assert_cmpuint(inference->exceptions->len, ==, 1);
    assert_contains(clew_diagnostics_get(inference->exceptions, 0)->message,
                    "Rank 5 sends to 2 in iteration 6, at solver.c:30; expected a send to 3");
}

/* Both ends make room for the odd size, so the program means it. */
static void test_size_that_is_meant(void) {
    for (int is_meant = FALSE; is_meant <= TRUE; is_meant++) {
        g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,capacity\n");
        for (int i = 0; i < 4 * 10; i++) {
            int size = i == 4 * 6 + 1 ? 8 : 64;
            g_string_append_printf(table, "%d,W,%d,%d,\n%d,R,%d,%d,%d\n", i % 4, i % 4 ^ 1, size,
                                   i % 4, i % 4 ^ 1, i == 4 * 6 ? 8 : 64,
                                   i == 4 * 6 && is_meant ? 8 : 64);
        }
        g_autoptr(ClewHistory) history = test_open_table(table->str);
        g_autoptr(ClewInference) inference = infer_and_check(history);
        g_assert_cmpuint(inference->exceptions->len, ==, is_meant ? 0 : 1);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/changes/extra-barrier", test_extra_barrier);
    g_test_add_func("/changes/missing-on-all", test_call_missing_on_all_ranks);
    g_test_add_func("/changes/skipped-collective", test_skipped_collective);
    g_test_add_func("/changes/longer-run", test_check_within_a_longer_run);
    g_test_add_func("/changes/early-exit", test_early_exit);
    g_test_add_func("/changes/shorter-farm", test_far_shorter_farm);
    g_test_add_func("/changes/same-neighbours", test_same_neighbours);
    g_test_add_func("/changes/meant-size", test_size_that_is_meant);
    return test_run();
}
