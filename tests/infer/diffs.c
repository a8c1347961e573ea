/* `clew diff` between sizes, with its options, and at the command line. */
#include "checks.h"
#include "infer/diff.h"
#include "kernels.h"
#include "support.h"

#define NO_DATA "Data was not compared: the bad run has no digests.\n"

static void save(const char *path, const Program *program, guint32 seed) {
    g_autofree char *table = simulate(program, (Setting){TRUE, seed}, NULL);
    test_write_file(path, table);
}

static void save_design(const char *path, Design design, guint32 seed) {
    g_autoptr(GPtrArray) program = make_program(design);
    save(path, program, seed);
}

/* Gives the last send of a rank in an iteration a peer that is far away. */
static gboolean misdirect(Program *program, guint pid, int iteration) {
    GArray *calls = program->pdata[pid];
    for (guint i = calls->len; i-- > 0;) {
        Call *call = &g_array_index(calls, Call, i);
        if (call->type == 'W' && call->iteration == iteration) {
            call->peer = (call->peer + 11) % (int)program->len;
            return TRUE;
        }
    }
    return FALSE;
}

static void test_other_rank_counts(void) {
    static const int sizes[][2] = {{16, 32}, {32, 16}, {8, 64}};
    for (guint32 seed = 0; seed < (g_test_thorough() ? 2400 : 96); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Design design = random_design(random, seed % N_KERNELS);
        gboolean has_sites = g_rand_boolean(random);
        design.n_ranks = sizes[seed % 3][0];
        g_autoptr(ClewHistory) good = run_design(design, (Setting){has_sites, 1});
        design.n_ranks = sizes[seed % 3][1];
        g_autoptr(ClewHistory) sound = run_design(design, (Setting){has_sites, 2});
        g_autoptr(ClewDiff) none = clew_diff(good, sound, (ClewDiffOptions){0}, NULL, NULL);
        g_autoptr(GPtrArray) program = make_program(design);
        g_assert_true(misdirect(program, 9, 0));
        g_autofree char *table = simulate(program, (Setting){has_sites, 3}, NULL);
        g_autoptr(ClewHistory) bad = test_open_table(table);
        g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
        const ClewDiagnostic *first = diff->departures->len ? diff->departures->pdata[0] : NULL;
        if (none->departures->len > 0 || !first || clew_diagnostic_rank(first) != 9 ||
            first_iteration(first) != 0) {
            g_autofree char *text = clew_diff_text(none->departures->len > 0 ? none : diff);
            g_test_message("seed %u, %s: %s", seed, kernel_names[design.kernel], text);
            g_test_fail();
        }
    }
}

/* Prime numbers make flat grids, and two or three ranks fit many rules. */
static void test_awkward_rank_counts(void) {
    static const int sizes[] = {2, 3, 5, 6, 7, 12};
    enum { N_SIZES = G_N_ELEMENTS(sizes) };
    for (guint32 seed = 0; seed < (g_test_thorough() ? 400 : 2 * N_KERNELS); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Design design = random_design(random, seed % N_KERNELS);
        ClewHistory *runs[N_SIZES];
        if (design.kernel == BUTTERFLY)
            continue;
        for (guint i = 0; i < N_SIZES; i++) {
            design.n_ranks = sizes[i];
            runs[i] = run_design(design, (Setting){TRUE, i});
        }
        for (guint i = 0; i < N_SIZES * N_SIZES; i++) {
            g_autoptr(ClewDiff) diff =
                clew_diff(runs[i / N_SIZES], runs[i % N_SIZES], (ClewDiffOptions){0}, NULL, NULL);
            if (diff->departures->len == 0)
                continue;
            g_test_message("seed %u, %s from %d to %d ranks: %s", seed, kernel_names[design.kernel],
                           sizes[i / N_SIZES], sizes[i % N_SIZES],
                           clew_diagnostics_get(diff->departures, 0)->message);
            g_test_fail();
        }
        for (guint i = 0; i < N_SIZES; i++)
            clew_history_unref(runs[i]);
    }
}

static ClewHistory *permutation_on(int n_ranks) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,tag\n");
    for (int pid = 0; pid < n_ranks; pid++)
        g_string_append_printf(table, "%d,W,%d,0\n", pid, (5 * pid + 3) % n_ranks);
    for (int pid = 0; pid < n_ranks; pid++)
        g_string_append_printf(table, "%d,R,%d,0\n", (5 * pid + 3) % n_ranks, pid);
    return test_open_table(table->str);
}

static char *compare_and_free(ClewHistory *good, ClewHistory *bad) {
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    char *text = clew_diff_text(diff);
    clew_history_unref(good);
    clew_history_unref(bad);
    return text;
}

static void test_names_only_a_grid_in_use(void) {
    Setting setting = {TRUE, 1};
    g_autofree char *without = compare_and_free(permutation_on(8), permutation_on(16));
    g_autofree char *with = compare_and_free(run_design((Design){HALO_2D, 16, 5}, setting),
                                             run_design((Design){HALO_2D, 64, 5}, setting));
    g_autofree char *flat = compare_and_free(run_design((Design){HALO_2D, 12, 5}, setting),
                                             run_design((Design){HALO_2D, 7, 5}, setting));
    assert_contains(
        flat,
        "No departure.\nThe good run has 12 ranks and the bad one 7, taken as a grid of 7 x 1");
    assert_contains(without, "The good run has 8 ranks and the bad one 16, so it");
    assert_contains(with, "the bad one 64, taken as a grid of 8 x 8, so it");
}

static void test_report(void) {
    Design design = {RING, 16, 50, .check_every = 1};
    g_autoptr(GPtrArray) program = make_program(design);
    save("good.csv", program, 1);
    g_array_index((GArray *)program->pdata[13], Call, 3 * 41).peer = 5;
    save("bad.csv", program, 2);
    g_auto(TestResult) result = test_clew("diff", "good.csv", "bad.csv");
    g_assert_cmpint(result.status, ==, 1);
    g_assert_cmpstr(
        result.out, ==,
        "First departure: rank 13, in iteration 41, at solver.c:30\n"
        "  A wrong peer.\n"
        "  Expected  a send to 14, which is (pid + 1) % NPROCS\n"
        "  Found     a send to 5\n"
        "\n"
        "Consequences:\n"
        "  Rank 14 is blocked in a receive from 13 with tag 0 in iteration 41, at solver.c:31.\n"
        "  Ranks {0..13,15} are blocked in an allreduce in iteration 41, at solver.c:60.\n"
        "\n" NO_DATA);
    g_auto(TestResult) as_json = test_clew("diff", "--json", "good.csv", "bad.csv");
    json_object *object = json_tokener_parse(as_json.out);
    json_object *first = json_object_array_get_idx(json_object_object_get(object, "departures"), 0);
    json_object_object_del(first, "text");
    g_assert_cmpint(as_json.status, ==, 1);
    g_assert_cmpstr(
        json_object_to_json_string_ext(first, JSON_C_TO_STRING_PLAIN), ==,
        "{\"kind\":\"peer\",\"rank\":13,\"iteration\":41,\"iterations\":[41],\"overall\":null,"
        "\"site\":\"solver.c:30\",\"repeats\":0,\"event\":{\"type\":\"W\",\"position\":123,"
        "\"pid\":13,\"op\":null,\"peer\":5,\"tag\":0,\"call\":null,\"site\":\"solver.c:30\"},"
        "\"expected\":\"a send to 14, which is (pid + 1) % NPROCS\",\"found\":\"a send to 5\","
        "\"stacks\":[]}");
    g_assert_cmpuint(json_object_array_length(json_object_object_get(object, "consequences")), ==,
                     16);
    json_object_put(object);
}

/* Neither of two faults at the same time can have caused the other. */
static void test_independent_faults(void) {
    g_autoptr(GPtrArray) program = make_program((Design){RING, 16, 10});
    save("good.csv", program, 1);
    g_array_index((GArray *)program->pdata[2], Call, 2 * 5).bytes = 8;
    g_array_index((GArray *)program->pdata[10], Call, 2 * 4).bytes = 8;
    save("bad.csv", program, 2);
    g_auto(TestResult) result = test_clew("diff", "good.csv", "bad.csv");
    assert_contains(result.out, "First departure: rank 10, in iteration 4");
    assert_contains(result.out,
                    "which do not follow from it:\n  Rank 2 sends 8 bytes to 3 in iteration 5");
    assert_contains(result.out, "Consequences:\n  Rank 11 receives 8 bytes from 10 in iteration 4");
}

/* Phases in no order leave the model little to say, so the runs are compared event by event. */
static void test_irregular_runs(void) {
    static const char *const names[] = {"barrier", "allreduce", "allgather", "alltoall"};
    g_autoptr(GPtrArray) program = make_program((Design){RING, 4, 0});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        Call call = {
            'C', ANY, ANY, g_rand_int_range(random, 1, 99), names[g_rand_int_range(random, 0, 4)],
            1};
        for (guint pid = 0; pid < program->len; pid++)
            g_array_append_val(program->pdata[pid], call);
    }
    save("good.csv", program, 1);
    g_array_index((GArray *)program->pdata[2], Call, 150).bytes = 100;
    save("bad.csv", program, 2);
    g_auto(TestResult) result = test_clew("diff", "good.csv", "bad.csv");
    assert_contains(result.out,
                    "First departure: rank 2, in its event 150, at solver.c:1\n  A wrong size.");
}

static void test_moved_lines(void) {
    Design design = {HALO_2D, 9, 12, .has_set_up = TRUE, .check_every = 1};
    g_autoptr(GPtrArray) program = make_program(design);
    save("good.csv", program, 1);
    for (guint pid = 0; pid < program->len; pid++)
        for (guint i = 0; i < ((GArray *)program->pdata[pid])->len; i++)
            g_array_index((GArray *)program->pdata[pid], Call, i).line += 3;
    save("bad.csv", program, 2);
    g_auto(TestResult) result = test_clew("diff", "good.csv", "bad.csv");
    g_assert_cmpstr(result.out, ==, "No departure.\n" NO_DATA);
}

static void test_loop_counts(void) {
    save_design("good.csv", (Design){RING, 4, 50, .check_every = 1}, 1);
    save_design("bad.csv", (Design){RING, 4, 3, .check_every = 1}, 2);
    g_auto(TestResult) plain = test_clew("diff", "good.csv", "bad.csv");
    g_auto(TestResult) same = test_clew("diff", "--loop-counts", "good.csv", "good.csv");
    g_auto(TestResult) strict = test_clew("diff", "--loop-counts", "good.csv", "bad.csv");
    g_assert_cmpint(plain.status, ==, 0);
    g_assert_cmpstr(plain.out, ==,
                    "No departure.\nThe main loop has 50 iterations in the good run and 3 in the "
                    "bad one.\n" NO_DATA);
    g_assert_cmpint(same.status, ==, 0);
    g_assert_cmpint(strict.status, ==, 1);
    g_assert_cmpstr(strict.out, ==,
                    "First departure: all ranks, in iteration 3\n"
                    "  A loop has another number of rounds.\n"
                    "  Expected  50 iterations\n"
                    "  Found     3 iterations\n\n" NO_DATA);

    save_design("good.csv", (Design){RING, 4, 30, .check_every = 5}, 1);
    save_design("bad.csv", (Design){RING, 4, 30, .check_every = 6}, 2);
    g_auto(TestResult) within = test_clew("diff", "--loop-counts", "--json", "good.csv", "bad.csv");
    g_assert_cmpint(within.status, ==, 1);
    assert_contains(within.out, "In iteration 5 all ranks take another path");
}

static void test_wildcard_order(void) {
    save_design("good.csv", (Design){FARM, 5, 10}, 1);
    save_design("bad.csv", (Design){FARM, 5, 10}, 2);
    save_design("larger.csv", (Design){FARM, 6, 10}, 2);
    g_auto(TestResult) plain = test_clew("diff", "good.csv", "bad.csv");
    g_auto(TestResult) same = test_clew("diff", "--wildcard-order", "good.csv", "good.csv");
    g_auto(TestResult) strict = test_clew("diff", "--wildcard-order", "good.csv", "bad.csv");
    g_auto(TestResult) refused = test_clew("diff", "--wildcard-order", "good.csv", "larger.csv");
    g_assert_cmpint(plain.status, ==, 0);
    g_assert_cmpint(same.status, ==, 0);
    g_assert_cmpint(strict.status, ==, 1);
    assert_contains(strict.out, "First departure: rank 0, in iteration ");
    assert_contains(strict.out, "at solver.c:25\n  A wildcard receive gets another message.");
    g_assert_cmpint(refused.status, ==, 2);
    assert_contains(refused.err, "good.csv has 5 and larger.csv has 6");
}

/* Rank 1 computes for `delay` more in iteration 2, and the others wait for it. */
static void save_timed(const char *path, double delay) {
    g_autoptr(GString) table = g_string_new("pid,type,name,time,duration,wait\n");
    for (int pid = 0; pid < 3; pid++) {
        for (int i = 0; i < 5; i++) {
            double wait = i == 2 && pid != 1 ? delay : 0;
            g_string_append_printf(table, "%d,C,barrier,%.0f,%.0f,%.0f\n", pid,
                                   i + (i >= 2 ? delay : 0) - wait, wait, wait);
        }
    }
    test_write_file(path, table->str);
}

static void test_timing(void) {
    save_timed("good.csv", 0);
    save_timed("bad.csv", 5);
    save_design("untimed.csv", (Design){RING, 3, 5}, 1);
    g_auto(TestResult) plain = test_clew("diff", "good.csv", "bad.csv");
    g_auto(TestResult) timed = test_clew("diff", "--timing", "good.csv", "bad.csv");
    g_auto(TestResult) refused = test_clew("diff", "--timing", "good.csv", "untimed.csv");
    g_assert_cmpint(plain.status, ==, 0);
    g_assert_cmpint(timed.status, ==, 1);
    g_assert_cmpstr(
        timed.out, ==,
        "First departure: rank 1, in iteration 2\n  Too slow.\n"
        "  Expected  at most about 1 s\n  Found     6 s, apart from waiting\n\n" NO_DATA);
    g_assert_cmpint(refused.status, ==, 2);
    g_assert_cmpstr(refused.err, ==, "clew: untimed.csv has no times to compare\n");
}

static ClewHistory *barriers_with_fact(const char *fact) {
    g_autoptr(GString) table = g_string_new("pid,type,name,clew:facts\n");
    for (int i = 0; i < 2 * 5; i++)
        g_string_append_printf(table, "%d,C,barrier,%s\n", i % 2, i == 0 ? fact : "");
    return test_open_table(table->str);
}

/* The fate says whether a rank broke off, whatever the words for its ending. */
static void test_fates(void) {
    g_autofree char *died =
        compare_and_free(barriers_with_fact(""), barriers_with_fact("fate 1 died"));
    g_autofree char *finished =
        compare_and_free(barriers_with_fact(""), barriers_with_fact("fate 1 finished"));
    assert_contains(died, "First departure: rank 1, in iteration 4\n  The rank ends too soon.");
    g_assert_cmpstr(finished, ==, "No departure.\n");
}

/* Broadcasts from each rank in turn. In round 5, `odd_rank` names the root of the round before. */
static ClewHistory *rotating_roots(int n_ranks, int odd_rank) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,name,id\n");
    for (int i = 0; i < 12 * n_ranks; i++) {
        int round = i / n_ranks;
        int pid = i % n_ranks;
        g_string_append_printf(table, "%d,%c,%d,bcast,b%d\n", pid,
                               pid == round % n_ranks ? 'M' : 'R',
                               (round - (pid == odd_rank && round == 5)) % n_ranks, round);
    }
    return test_open_table(table->str);
}

static void test_wrong_root(void) {
    for (int n_good_ranks = 4; n_good_ranks <= 5; n_good_ranks++) {
        g_autofree char *text =
            compare_and_free(rotating_roots(n_good_ranks, -1), rotating_roots(4, 3));
        assert_contains(text, "First departure: rank 3, in iteration 5\n  A wrong peer.\n"
                              "  Expected  a bcast with root 1\n  Found     a bcast with root 0\n");
    }
    g_autoptr(ClewHistory) bad = rotating_roots(4, 3);
    g_autoptr(ClewInference) inference = infer_and_check(bad);
    assert_contains(inference->script, "Rank 3 takes part in a bcast with root 0 in iteration 5");
}

/* The rules of a line say nothing of a second axis, but a fault on it still shows. */
static void test_outgrown_rules(void) {
    g_autoptr(GPtrArray) program = make_program((Design){HALO_2D, 12, 20});
    g_assert_true(misdirect(program, 5, 9));
    g_autofree char *table = simulate(program, (Setting){TRUE, 2}, NULL);
    g_autofree char *text = compare_and_free(
        run_design((Design){HALO_2D, 5, 20}, (Setting){TRUE, 1}), test_open_table(table));
    assert_contains(text,
                    "First departure: rank 5, in iteration 9, at solver.c:30\n  A wrong peer.");
    assert_contains(text, "The good run has 5 ranks and does not show the rules for 12");
}

static void test_command_line(void) {
    save_design("good.csv", (Design){FARM, 4, 3}, 1);
    g_auto(TestResult) script = test_clew("infer", "good.csv");
    test_write_file("good.ari", script.out);
    g_auto(TestResult) query = test_clew("query", "good.csv", "good.ari");
    g_auto(TestResult) as_json = test_clew("infer", "--json", "good.csv");
    g_auto(TestResult) no_trace = test_clew("infer");
    g_auto(TestResult) one_trace = test_clew("diff", "good.csv");
    g_auto(TestResult) absent = test_clew("diff", "good.csv", "absent.csv");
    json_object *object = json_tokener_parse(as_json.out);
    g_assert_cmpint(script.status + query.status + as_json.status, ==, 0);
    g_assert_cmpstr(json_object_get_string(json_object_object_get(object, "script")), ==,
                    script.out);
    g_assert_cmpstr(
        json_object_to_json_string_ext(json_object_object_get(object, "classes"),
                                       JSON_C_TO_STRING_PLAIN),
        ==, "[{\"name\":\"master\",\"ranks\":[0]},{\"name\":\"worker\",\"ranks\":[1,2,3]}]");
    json_object_put(object);
    g_assert_cmpint(no_trace.status, ==, 2);
    g_assert_cmpint(one_trace.status, ==, 2);
    g_assert_cmpint(absent.status, ==, 2);
    assert_contains(absent.err, "absent.csv");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/diffs/grid", test_names_only_a_grid_in_use);
    g_test_add_func("/diffs/report", test_report);
    g_test_add_func("/diffs/independent-faults", test_independent_faults);
    g_test_add_func("/diffs/irregular-runs", test_irregular_runs);
    g_test_add_func("/diffs/moved-lines", test_moved_lines);
    g_test_add_func("/diffs/wildcard-order", test_wildcard_order);
    g_test_add_func("/diffs/fates", test_fates);
    g_test_add_func("/diffs/loop-counts", test_loop_counts);
    g_test_add_func("/diffs/timing", test_timing);
    g_test_add_func("/diffs/command-line", test_command_line);
    g_test_add_func("/diffs/other-rank-counts", test_other_rank_counts);
    g_test_add_func("/diffs/awkward-rank-counts", test_awkward_rank_counts);
    g_test_add_func("/diffs/outgrown-rules", test_outgrown_rules);
    g_test_add_func("/diffs/wrong-root", test_wrong_root);
    return test_run();
}
