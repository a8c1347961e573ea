/* Runs that end badly, and traces that end before their runs. */
#include "checks.h"
#include "history/attributes.h"
#include "infer/diff.h"
#include "kernels.h"
#include "support.h"

enum { TASK = 1, RESULT = 2, STOP = 9, N_TASKS = 40, NOBODY = -1, DISMISSING_LINE = 11 };

static void add(Program *program, int pid, Call call) {
    g_array_append_val(program->pdata[pid], call);
}

/* The master dismisses its workers in a loop of its own, when all results are in. */
static ClewHistory *run_farm(int n_ranks, int forgotten, Setting setting) {
    g_autoptr(GPtrArray) program = make_program((Design){RING, n_ranks, 0});
    for (int pid = 1; pid < n_ranks; pid++)
        add(program, 0, (Call){'W', pid, TASK, 4, .line = 7});
    for (int n_sent = n_ranks - 1; n_sent < N_TASKS + n_ranks - 1; n_sent++) {
        add(program, 0, (Call){'R', ANY, RESULT, .line = 9});
        if (n_sent < N_TASKS)
            add(program, 0, (Call){'W', LAST_SOURCE, TASK, 4, .line = 10});
    }
    for (int pid = 1; pid < n_ranks; pid++) {
        if (pid != forgotten)
            add(program, 0, (Call){'W', pid, STOP, 0, .line = DISMISSING_LINE});
        for (int i = 0; i <= N_TASKS; i++) {
            add(program, pid, (Call){'R', 0, ANY, .line = 13, .exit_tag = STOP});
            add(program, pid, (Call){'W', 0, RESULT, 4, .line = 16});
        }
    }
    g_autofree char *table = simulate(program, setting, NULL);
    return test_open_table(table);
}

static void assert_blames_master(const GPtrArray *causes, const GPtrArray *consequences,
                                 int forgotten) {
    g_autofree char *text =
        g_strdup_printf("Rank 0 leaves out a send to %d with tag 9, at solver.c:11", forgotten);
    g_assert_cmpuint(causes->len, ==, 1);
    assert_contains(clew_diagnostics_get(causes, 0)->message, text);
    g_assert_cmpuint(consequences->len, ==, 1);
    g_assert_cmpint(clew_diagnostics_get(consequences, 0)->kind, ==, CLEW_DEPARTURE_BLOCKED);
    g_assert_cmpint(clew_diagnostic_rank(consequences->pdata[0]), ==, forgotten);
}

static void check_forgotten_worker(int n_ranks, int forgotten, guint32 seed) {
    g_test_message("%d ranks, without %d, seed %u", n_ranks, forgotten, seed);
    g_autoptr(ClewHistory) bad = run_farm(n_ranks, forgotten, (Setting){TRUE, seed});
    g_autoptr(ClewInference) inference = infer_and_check(bad);
    assert_blames_master(inference->exceptions, inference->consequences, forgotten);
    assert_contains(inference->script, "is blocked in a receive from 0");
    assert_contains(inference->script, "W_9[peer != pid]");
    assert_contains(inference->script, "R_9[peer == 0]");
    assert_contains(inference->script, "master^(pid == 0) worker^(pid > 0)");
    const int good_sizes[] = {n_ranks, 8};
    for (gsize i = 0; i < G_N_ELEMENTS(good_sizes); i++) {
        g_autoptr(ClewHistory) good = run_farm(good_sizes[i], NOBODY, (Setting){TRUE, seed + 1});
        g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
        assert_blames_master(diff->departures, diff->consequences, forgotten);
    }
}

static void test_forgotten_worker(void) {
    for (int n_ranks = 3; n_ranks <= 17; n_ranks++)
        for (int forgotten = 1; forgotten < n_ranks; forgotten++)
            for (guint32 seed = 0; seed < (g_test_thorough() ? 10 : 1); seed++)
                if (g_test_thorough() || forgotten % (n_ranks / 2) == 1 || forgotten == n_ranks - 1)
                    check_forgotten_worker(n_ranks, forgotten, seed);
}

/* One task for each worker, so there is no loop to learn from. */
static void test_skipped_peer(void) {
    for (int n_ranks = 3; n_ranks <= 7; n_ranks++) {
        int skipped = n_ranks == 5 ? 4 : n_ranks / 2;
        g_autoptr(GPtrArray) program = make_program((Design){RING, n_ranks, 0});
        for (int pid = 1; pid < n_ranks; pid++) {
            if (pid != skipped)
                add(program, 0, (Call){'W', pid, TASK, 4, .line = 7});
            add(program, pid, (Call){'R', 0, TASK, .line = 13});
            add(program, pid, (Call){'W', 0, RESULT, 4, .line = 16});
        }
        for (int pid = 1; pid < n_ranks; pid++)
            add(program, 0, (Call){'R', pid, RESULT, .line = 9});
        g_autofree char *table = simulate(program, (Setting){TRUE, 1}, NULL);
        g_autoptr(ClewHistory) history = test_open_table(table);
        g_autoptr(ClewInference) inference = infer_and_check(history);
        g_autofree char *text = g_strdup_printf(
            "below:\n#   Rank 0 leaves out a send to %d with tag 1, at solver.c:7", skipped);
        assert_contains(inference->script, text);
    }
}

/* Keeps about that share of each rank's rows. With `is_partial`, odd ranks keep all of theirs. */
static ClewHistory *run_truncated(Design design, double share, gboolean is_partial, GRand *random) {
    g_autoptr(GPtrArray) program = make_program(design);
    g_autofree char *whole = simulate(program, (Setting){TRUE, 2}, NULL);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(whole), "\n", -1);
    g_autoptr(GString) table = g_string_new(NULL);
    g_autofree char *ending = g_strdup_printf(
        "ending 0..%d exited with status 0 after tracing had stopped", design.n_ranks - 1);
    g_autofree char *processes = g_strdup_printf("processes %d", design.n_ranks);
    const char *facts[] = {processes, ending, "gap 1 ranks on which tracing stopped"};
    g_string_printf(table, "%s,clew:facts\n", rows[0]);
    for (guint first = 1, end = 1, n_kept = 0; rows[first]; first = end) {
        gint64 pid = g_ascii_strtoll(rows[first], NULL, 10);
        while (rows[end] && g_ascii_strtoll(rows[end], NULL, 10) == pid)
            end++;
        guint count = (guint)((end - first) * share * g_rand_double_range(random, 0.8, 1));
        count = is_partial && pid % 2 ? end - first : MAX(count, 2);
        for (guint i = first; i < first + count; i++, n_kept++)
            g_string_append_printf(table, "%s,%s\n", rows[i],
                                   n_kept < G_N_ELEMENTS(facts) ? facts[n_kept] : "");
    }
    return test_open_table(table->str);
}

static void assert_no_departure(const ClewHistory *good, const ClewHistory *bad, const char *note) {
    g_autoptr(ClewDiff) diff =
        clew_diff(good, bad, (ClewDiffOptions){.loop_counts = TRUE}, NULL, NULL);
    g_autofree char *text = clew_diff_text(diff);
    if (!g_str_has_prefix(text, "No departure.") || !strstr(text, note))
        g_error("%s", text);
}

static void test_truncated_traces(void) {
    for (guint32 seed = 0; seed < (g_test_thorough() ? 1000 : 48); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Design design = random_design(random, seed % N_KERNELS);
        g_test_message("seed %u, %s", seed, kernel_names[design.kernel]);
        g_autoptr(ClewHistory) whole = run_design(design, (Setting){TRUE, 1});
        g_autoptr(ClewHistory) truncated =
            run_truncated(design, g_rand_double(random), seed % 3 == 0, random);
        assert_no_departure(whole, truncated, "The trace of the bad run ends early");
        assert_no_departure(truncated, whole, "The trace of the good run ends early");
        g_autoptr(ClewInference) inference = infer_and_check(truncated);
        assert_contains(inference->script, "as far as they were traced");
        g_assert_cmpuint(inference->exceptions->len, ==, 0);
    }
}

static void test_fault_before_the_trace_ends(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(ClewHistory) good = run_design((Design){RING, 6, 30}, (Setting){TRUE, 1});
    g_autoptr(ClewHistory) bad =
        run_truncated((Design){RING, 6, 30, .sizes_vary = TRUE}, 0.5, FALSE, random);
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    g_autofree char *text = clew_diff_text(diff);
    assert_contains(text, "in iteration 1, at solver.c:30\n  A wrong size");
}

/* Every event may be right in a run that hangs in MPI_Finalize, or fails after it. */
static void test_bad_end_without_departure(void) {
    g_autoptr(ClewHistory) good = run_design((Design){RING, 3, 5}, (Setting){TRUE, 1});
    g_autoptr(ClewHistory) bad = run_design((Design){RING, 3, 5}, (Setting){TRUE, 2});
    bad->status = 3;
    assert_no_departure(good, bad, "But the bad run ended with status 3. Try 'clew check' on it.");
    bad->was_stopped = TRUE;
    assert_no_departure(good, bad, "But the bad run did not finish. Try 'clew check' on it.");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/endings/forgotten-worker", test_forgotten_worker);
    g_test_add_func("/endings/skipped-peer", test_skipped_peer);
    g_test_add_func("/endings/fault-before-the-end", test_fault_before_the_trace_ends);
    g_test_add_func("/endings/no-departure", test_bad_end_without_departure);
    g_test_add_func("/endings/truncated", test_truncated_traces);
    return test_run();
}
