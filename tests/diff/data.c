/* The first wrong message, in tables of a simulated ring. */
#include "base/containers/hash.h"
#include "diff/comparison.h"
#include "support.h"

enum { N_RANKS = 6, N_STEPS = 12, BAD_RANK = 3, BAD_STEP = 7 };

#define HEADER                                                                                     \
    "pid,type,peer,tag,name,site,wildcard,thread,clew:digest,clew:got_digest,clew:total\n"

/* In each step a rank sends its value to the right, receives, and then all reduce a timer. */
typedef struct {
    int seed;     /* of the timers */
    double error; /* that BAD_RANK makes in BAD_STEP */
    int extra_steps;
    int moved_lines;
    int other_rank;   /* that errs in the same step, unless 0 */
    int wrong_tag_at; /* the step in which rank 0 sends with another tag, unless 0 */
    int noise_at;     /* the step in which all add their seed, unless 0 */
} Ring;

static gint64 digest_of(double value) {
    return (gint64)(clew_hash_mix(0, (guint64)clew_real(value).integer) >> 2);
}

static void add_message(GString *table, int pid, char type, int peer, int tag, int line,
                        double value) {
    g_string_append_printf(table, "%d,%c,%d,%d,,ring.c:%d,,,%" G_GINT64_FORMAT ",,%.17g\n", pid,
                           type, peer, tag, line, digest_of(value), value);
}

static void add_reduction(GString *table, int pid, int line, double gave, double got) {
    g_string_append_printf(
        table, "%d,C,,,allreduce,ring.c:%d,,,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT ",%.17g\n",
        pid, line, digest_of(gave), digest_of(got), gave);
}

static void add_step(GString *table, Ring ring, int step, double *values) {
    double sent[N_RANKS];
    for (int pid = 0; pid < N_RANKS; pid++) {
        gboolean errs = pid == BAD_RANK || (pid > 0 && pid == ring.other_rank);
        sent[pid] = values[pid] + (errs && step == BAD_STEP ? ring.error : 0);
        sent[pid] += step > 0 && step == ring.noise_at ? ring.seed : 0;
    }
    for (int pid = 0; pid < N_RANKS; pid++) {
        int left = (pid + N_RANKS - 1) % N_RANKS;
        int tag = step > 0 && step == ring.wrong_tag_at ? 9 : 0;
        add_message(table, pid, 'W', (pid + 1) % N_RANKS, pid == 0 ? tag : 0, 10 + ring.moved_lines,
                    sent[pid]);
        add_message(table, pid, 'R', left, left == 0 ? tag : 0, 11 + ring.moved_lines, sent[left]);
        add_reduction(table, pid, 12 + ring.moved_lines, ring.seed + pid + step, ring.seed + step);
        values[pid] = (sent[pid] + sent[left]) / 2 + 1;
    }
}

static ClewHistory *run_ring(Ring ring) {
    g_autoptr(GString) table = g_string_new(HEADER);
    double values[N_RANKS] = {1, 2, 3, 5, 8, 13};
    for (int step = 0; step < N_STEPS + ring.extra_steps; step++)
        add_step(table, ring, step, values);
    for (int pid = 0; pid < N_RANKS; pid++)
        add_reduction(table, pid, 13 + ring.moved_lines, values[pid], values[0]);
    return test_open_table(table->str);
}

/* Takes over the runs. `second` may be NULL. */
static ClewComparison *compare(ClewHistory *first, ClewHistory *second, ClewHistory *bad,
                               ClewComparisonOptions options) {
    g_autoptr(GPtrArray) goods = g_ptr_array_new_with_free_func((GDestroyNotify)clew_history_unref);
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(goods, first);
    if (second)
        g_ptr_array_add(goods, second);
    ClewComparison *comparison = clew_compare_runs(goods, bad, options, NULL, &error);
    g_assert_no_error(error);
    clew_history_unref(bad);
    return comparison;
}

static ClewComparison *compare_ring(Ring bad, ClewComparisonOptions options) {
    return compare(run_ring((Ring){100}), run_ring((Ring){200}), run_ring(bad), options);
}

static void assert_says(const ClewComparison *comparison, const char *part) {
    g_autofree char *text = clew_diff_text(comparison->diff);
    assert_contains(text, part);
}

static void assert_planted(const ClewComparison *comparison, const char *site) {
    g_assert_cmpuint(comparison->diff->departures->len, ==, 1);
    const ClewDiagnostic *first = comparison->diff->departures->pdata[0];
    g_assert_cmpstr(clew_diagnostic_name(first), ==, "data");
    g_assert_cmpuint(clew_diagnostic_rank(first), ==, BAD_RANK);
    g_assert_cmpuint(clew_ids_get(first->iterations, 0), ==, BAD_STEP);
    g_assert_cmpstr(clew_quark_text(clew_diagnostic_site(first)), ==, site);
}

static void test_source(void) {
    g_autoptr(ClewComparison) comparison =
        compare_ring((Ring){300, 1e-9}, (ClewComparisonOptions){0});
    assert_planted(comparison, "ring.c:10");
    assert_says(comparison, "between the allreduce at ring.c:12 and the send at ring.c:10");
    assert_says(comparison, "Rank 4 receives other data from 3 in iteration 7, at ring.c:11.");
    assert_says(comparison, "Rank 5 receives other data from 4 in iteration 8");
    assert_says(comparison, "differ in their data there: the allreduce at ring.c:12.");
}

/* Each line takes the number of the next. */
static void test_moved_lines(void) {
    g_autoptr(ClewComparison) comparison =
        compare_ring((Ring){300, 1e-9, .moved_lines = 1}, (ClewComparisonOptions){0});
    assert_planted(comparison, "ring.c:11");
}

static void test_quiet(void) {
    for (int extra = -4; extra <= 4; extra += 4) {
        g_autoptr(ClewComparison) comparison =
            compare_ring((Ring){300, .extra_steps = extra}, (ClewComparisonOptions){0});
        g_assert_cmpuint(comparison->diff->departures->len, ==, 0);
        g_assert_cmpuint(comparison->n_compared, >, 0);
    }
}

static void test_good_runs_of_other_lengths(void) {
    g_autoptr(ClewComparison) comparison =
        compare(run_ring((Ring){100, .extra_steps = -8}), run_ring((Ring){200, .extra_steps = 3}),
                run_ring((Ring){300, 1e-9}), (ClewComparisonOptions){0});
    assert_planted(comparison, "ring.c:10");
}

static void test_structure_follows(void) {
    g_autoptr(ClewComparison) longer =
        compare_ring((Ring){300, 1e-9, .extra_steps = 2}, (ClewComparisonOptions){0});
    g_autoptr(ClewComparison) tagged =
        compare_ring((Ring){300, 1e-9, .wrong_tag_at = 9}, (ClewComparisonOptions){0});
    assert_planted(longer, "ring.c:10");
    assert_says(longer, "Consequences:\n  The main loop has 12 iterations in the good run and 14");
    assert_planted(tagged, "ring.c:10");
    assert_says(tagged, "Rank 0 sends to 1 with tag 9 in iteration 9");
}

static void test_structure_comes_first(void) {
    g_autoptr(ClewComparison) comparison =
        compare_ring((Ring){300, 1e-9, .wrong_tag_at = 3}, (ClewComparisonOptions){0});
    g_assert_cmpuint(comparison->diff->departures->len, ==, 1);
    assert_says(comparison,
                "First departure: rank 0, in iteration 3, at ring.c:10\n  A wrong tag.");
}

/* The good runs differ at that place, but only later. */
static void test_suspect(void) {
    g_autoptr(ClewComparison) comparison =
        compare(run_ring((Ring){100}), run_ring((Ring){200, .noise_at = 10}),
                run_ring((Ring){300, 1e-9}), (ClewComparisonOptions){0});
    g_assert_cmpuint(comparison->diff->departures->len, ==, 0);
    assert_says(comparison, "Among what is ignored, rank 3 gives other data to the send at "
                            "ring.c:10, as its event 21.");
}

static void test_two_sources(void) {
    g_autoptr(ClewComparison) comparison =
        compare_ring((Ring){300, 1e-9, .other_rank = 5}, (ClewComparisonOptions){0});
    g_assert_cmpuint(comparison->diff->departures->len, ==, 2);
    assert_says(comparison,
                "do not follow from it:\n  Rank 5 sends other data to 0 in iteration 7");
}

static void test_one_good_run(void) {
    g_autoptr(ClewComparison) noted = compare(
        run_ring((Ring){100}), NULL, run_ring((Ring){100, 1e-9}), (ClewComparisonOptions){0});
    g_autoptr(ClewComparison) counted =
        compare(run_ring((Ring){100}), NULL, run_ring((Ring){100, 1e-9}),
                (ClewComparisonOptions){.data = TRUE});
    g_assert_cmpuint(noted->diff->departures->len + noted->diff->consequences->len, ==, 0);
    assert_says(noted, "first differs here: Rank 3 sends other data to 4 in iteration 7");
    assert_planted(counted, "ring.c:10");
}

static void test_tolerance(void) {
    g_autoptr(ClewComparison) loose =
        compare_ring((Ring){300, 1e-9}, (ClewComparisonOptions){.tolerance = 1e-8});
    g_autoptr(ClewComparison) tight =
        compare_ring((Ring){300, 1e-9}, (ClewComparisonOptions){.tolerance = 1e-12});
    g_assert_cmpuint(loose->diff->departures->len, ==, 0);
    assert_planted(tight, "ring.c:10");
}

/* Rank 0 hears from 1 and 2, in either order, and sends `digest` to 1. */
static ClewHistory *run_race(int first, int digest) {
    g_autofree char *table =
        g_strdup_printf(HEADER "1,W,0,0,,a.c:1,,,1,,\n2,W,0,0,,a.c:1,,,2,,\n0,R,%d,0,,a.c:2,1,,%d,,"
                               "\n0,R,%d,0,,a.c:2,1,,%d,,\n"
                               "0,W,1,0,,a.c:3,,,%d,,\n1,R,0,0,,a.c:4,,,%d,,\n",
                        first, first, 3 - first, 3 - first, digest, digest);
    return test_open_table(table);
}

static void test_race(void) {
    ClewComparisonOptions options = {.data = TRUE};
    g_autoptr(ClewComparison) harmless = compare(run_race(1, 7), NULL, run_race(2, 7), options);
    g_autoptr(ClewComparison) raced = compare(run_race(1, 7), NULL, run_race(2, 8), options);
    g_autoptr(ClewComparison) computed = compare(run_race(1, 7), NULL, run_race(1, 8), options);
    g_assert_cmpuint(harmless->diff->departures->len + harmless->differing->count, ==, 0);
    assert_says(raced, "A race came just before: the receive at a.c:2 matched, by a wildcard, a "
                       "message from 2, and in the good run one from 1.");
    assert_says(computed, "No race went another way");
}

static ClewHistory *run_reduction(double result) {
    g_autoptr(GString) table = g_string_new(HEADER);
    for (int pid = 0; pid < 2; pid++) {
        add_reduction(table, pid, 5, pid, result);
        add_reduction(table, pid, 6, result, 2 * result);
    }
    return test_open_table(table->str);
}

static void test_reduction(void) {
    ClewComparisonOptions options = {0};
    g_autoptr(ClewComparison) found =
        compare(run_reduction(1), run_reduction(1), run_reduction(2), options);
    g_autoptr(ClewComparison) usual =
        compare(run_reduction(1), run_reduction(3), run_reduction(2), options);
    g_assert_cmpuint(found->diff->departures->len, ==, 1);
    assert_says(found, "First departure: ranks {0,1}, at ring.c:5");
    assert_says(found, "so the order of the reduction differs");
    g_assert_cmpuint(usual->diff->departures->len, ==, 0);
}

/* Rank 1 twice answers what rank 0 sends, and then rank 0 sends its result. */
static ClewHistory *run_farm(int first_task, int first_answer, int second_task, int result) {
    g_autoptr(GString) table = g_string_new(HEADER);
    const int values[] = {first_task, first_answer, second_task, second_task + 1, result};
    for (int i = 0; i < 5; i++) {
        add_message(table, i % 2, 'W', 1 - i % 2, 0, i == 4 ? 9 : i % 2, values[i]);
        add_message(table, 1 - i % 2, 'R', i % 2, 0, 5, values[i]);
    }
    return test_open_table(table->str);
}

/* The good runs agree on the first task by chance. */
static void test_what_noise_feeds(void) {
    ClewComparisonOptions options = {0};
    g_autoptr(ClewComparison) fed =
        compare(run_farm(1, 2, 10, 7), run_farm(1, 2, 20, 7), run_farm(3, 4, 30, 7), options);
    g_autoptr(ClewComparison) later =
        compare(run_farm(1, 2, 10, 7), run_farm(1, 2, 20, 7), run_farm(3, 4, 30, 8), options);
    g_assert_cmpuint(fed->diff->departures->len + fed->differing->count, ==, 0);
    assert_says(later, "First departure: rank 0");
    assert_says(later, "All that rank 0 had received was the same, apart from");
}

/* Two threads send on one channel. */
static ClewHistory *run_threads(int first, int second) {
    g_autofree char *table =
        g_strdup_printf(HEADER "0,W,1,0,,a.c:1,,0,%d,,\n0,W,1,0,,a.c:1,,1,%d,,\n1,R,0,0,,a.c:2,,0,%"
                               "d,,\n1,R,0,0,,a.c:2,,0,%d,,\n",
                        first, second, first, second);
    return test_open_table(table);
}

static void test_threads(void) {
    ClewComparisonOptions options = {.data = TRUE};
    g_autoptr(ClewComparison) swapped =
        compare(run_threads(1, 2), NULL, run_threads(2, 1), options);
    g_autoptr(ClewComparison) wrong = compare(run_threads(1, 2), NULL, run_threads(2, 3), options);
    g_assert_cmpuint(swapped->differing->count, ==, 0);
    g_assert_cmpuint(wrong->diff->departures->len, ==, 1);
    g_assert_cmpuint(clew_ids_get(clew_diagnostics_get(wrong->diff->departures, 0)->events, 0), ==,
                     1);
}

static void test_command(void) {
    test_write_file("plain.csv", "pid,type,peer\n0,W,1\n1,R,0\n");
    test_write_file("good.csv", "pid,type,peer,clew:digest\n0,W,1,0xabc\n1,R,0,0xabc\n");
    test_write_file("bad.csv", "pid,type,peer,clew:digest\n0,W,1,0xdef\n1,R,0,0xdef\n");
    g_auto(TestResult) plain = test_clew("diff", "plain.csv", "bad.csv");
    g_auto(TestResult) hidden = test_clew("diff", "--json", "good.csv", "good.csv", "bad.csv");
    g_auto(TestResult) shown = test_clew("diff", "--data", "--with-data", "good.csv", "bad.csv");
    g_auto(TestResult) valueless = test_clew("diff", "--tolerance", "1e-9", "good.csv", "bad.csv");
    g_auto(TestResult) negative = test_clew("diff", "--tolerance=-1", "good.csv", "bad.csv");
    g_assert_cmpstr(plain.out, ==,
                    "No departure.\nData was not compared: the good run has no digests.\n");
    g_assert_cmpint(hidden.status, ==, 1);
    assert_contains(hidden.out, "\"computation\"");
    g_assert_null(strstr(hidden.out, "0def"));
    assert_contains(shown.out, "digest 0000000000000def");
    g_assert_cmpint(valueless.status, ==, 2);
    assert_contains(valueless.err, "good.csv has no values");
    g_assert_cmpint(negative.status, ==, 2);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/data/source", test_source);
    g_test_add_func("/data/moved-lines", test_moved_lines);
    g_test_add_func("/data/quiet", test_quiet);
    g_test_add_func("/data/good-runs-of-other-lengths", test_good_runs_of_other_lengths);
    g_test_add_func("/data/structure-follows", test_structure_follows);
    g_test_add_func("/data/structure-comes-first", test_structure_comes_first);
    g_test_add_func("/data/suspect", test_suspect);
    g_test_add_func("/data/two-sources", test_two_sources);
    g_test_add_func("/data/one-good-run", test_one_good_run);
    g_test_add_func("/data/tolerance", test_tolerance);
    g_test_add_func("/data/race", test_race);
    g_test_add_func("/data/reduction", test_reduction);
    g_test_add_func("/data/what-noise-feeds", test_what_noise_feeds);
    g_test_add_func("/data/threads", test_threads);
    g_test_add_func("/data/command", test_command);
    return test_run();
}
