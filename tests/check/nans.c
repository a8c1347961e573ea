/* not-a-number, on event tables. */
#include "check/check.h"
#include "support.h"

#define HEADER                                                                                     \
    "pid,type,peer,tag,name,bytes,call,site,clew:nans,clew:got_nans,clew:infinities,clew:address," \
    "pending\n"

static void add_message(GString *table, int from, int to, const char *site, int nans) {
    g_string_append_printf(table, "%d,W,%d,0,,800,MPI_Send,%s,%d,,,,\n", from, to, site, nans);
    g_string_append_printf(table, "%d,R,%d,0,,800,MPI_Recv,%s0,%d,,,,\n", to, from, site, nans);
}

/* `givers` has a digit for each rank. */
static void add_sum(GString *table, const char *site, const char *givers) {
    for (int pid = 0; givers[pid]; pid++)
        g_string_append_printf(table, "%d,C,,,allreduce,8,MPI_Allreduce,%s,%c,%d,,,\n", pid, site,
                               givers[pid], strchr(givers, '1') != NULL);
}

/* A message from 0 to 1 for each digit. */
static GString *series(const char *counts) {
    GString *table = g_string_new(HEADER);
    for (; *counts; counts++)
        add_message(table, 0, 1, "a.c:1", *counts - '0');
    return table;
}

/* Frees the table. Each finding is SEVERITY RANKS: MESSAGE. */
static char *check(GString *table) {
    g_autofree char *text = g_string_free(table, FALSE);
    g_autoptr(ClewHistory) history = test_open_table(text);
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (finding->kind != CLEW_FINDING_NOT_A_NUMBER)
            continue;
        g_string_append(out, clew_severity_name(finding->severity));
        for (guint k = 0; k < finding->ranks->len; k++)
            g_string_append_printf(out, " %u", clew_ids_get(finding->ranks, k));
        g_string_append_printf(out, ": %s\n", finding->message);
    }
    return g_string_free(out, FALSE);
}

/* `expected` is a pattern in which * stands for any text within one finding. */
static void assert_finds(GString *table, const char *expected) {
    g_autofree char *found = check(table);
    g_auto(GStrv) lines = g_strsplit(found, "\n", 0);
    g_auto(GStrv) patterns = g_strsplit(expected, "\n", 0);
    gboolean fits = g_strv_length(lines) == g_strv_length(patterns);
    for (guint i = 0; fits && lines[i]; i++)
        fits = g_pattern_match_simple(patterns[i], lines[i]);
    if (!fits)
        g_assert_cmpstr(found, ==, expected);
}

#define FILL "note 0: *from the start*\n"
#define STRAY "note 0*: *unused part*\n"

static void test_series(void) {
    static const char *const cases[][2] = {
        {"00000", ""},
        {"00010", "warning 0 1: In iteration 3, rank 0 sent 1 NaN to rank 1 in MPI_Send at a.c:1. "
                  "The 3 times before, that call had carried numbers. Rank 0 had received no NaN, "
                  "so it made this one itself. It reached rank 1 in MPI_Recv at a.c:10.\n"},
        {"001248", "warning 0 1: In iteration 2,*\n"},
        {"5", FILL},
        {"55555", FILL},
        {"53728", FILL},
        {"005005005", FILL},
        {"555566", "warning 0 1: In iteration 4, rank 0 sent 6 NaN*usual fill values*\n" FILL},
        {"005005005015", "warning 0 1: In iteration 3, rank 0 sent 1 NaN*\n" FILL},
        {"0020000310", STRAY},
        {"2200202", STRAY},
        {"020202200", STRAY},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_finds(series(cases[i][0]), cases[i][1]);
}

/* Each rank of a ring that has a NaN passes it on in the next step. A rank makes one in the step
 * that its digit says. */
static GString *ring(const char *steps, int n_steps) {
    int n = (int)strlen(steps);
    GString *table = g_string_new(HEADER);
    g_autofree int *has = g_new0(int, (gsize)n);
    for (int step = 0; step < n_steps; step++) {
        for (int pid = 0; pid < n; pid++) {
            has[pid] |= steps[pid] - '0' == step;
            g_string_append_printf(table, "%d,W,%d,%d,,80,MPI_Send,r.c:1,%d,,,,\n", pid,
                                   (pid + 1) % n, step, has[pid]);
        }
        g_autofree int *had = g_memdup2(has, (gsize)n * sizeof *has);
        for (int pid = 0; pid < n; pid++) {
            int from = (pid + n - 1) % n;
            g_string_append_printf(table, "%d,R,%d,%d,,80,MPI_Recv,r.c:2,%d,,,,\n", pid, from, step,
                                   had[from]);
            has[pid] |= had[from];
        }
    }
    return table;
}

static void test_sources(void) {
    assert_finds(ring("--3-", 9), "warning 2 3 0 1: In iteration 3, rank 2 sent *It reached rank 3 "
                                  "in MPI_Recv at r.c:2, and spread to 3 ranks in all*\n");
    assert_finds(ring("-33-3-", 9),
                 "warning 1 2 4 *Ranks {2,4} independently made one in the same iteration*\n");
    assert_finds(ring("2----4--", 9), "warning 0 1 2 3 4: In iteration 2,*\n"
                                      "warning 5 6 7: In iteration 4,*\n");
    assert_finds(ring("25------", 9), "warning 0 *\n");
}

/* Rank 0's first two counts are equal by chance, as rank 2 shows from the same line. */
static void test_uneven_fill(void) {
    static const char *const cases[][2] = {{"a.c:1", "note 0*unused part*\nnote *\n"},
                                           {"b.c:1", "warning 0 1:*\nnote *\n"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GString *table = series("556");
        for (const char *count = "6575"; *count; count++)
            add_message(table, 2, 3, cases[i][0], *count - '0');
        assert_finds(table, cases[i][1]);
    }
}

static void test_fill_in_only_sum(void) {
    GString *table = series("555");
    add_sum(table, "sum.c:1", "01");
    assert_finds(table, "warning 1 0: *may stem from the NaN that rank 1 had received*\n" FILL);
}

static void test_many_sources(void) {
    GString *table = g_string_new(HEADER);
    for (int pair = 0; pair < 20; pair++)
        for (int step = 0; step <= pair + 1; step++)
            add_message(table, 2 * pair, 2 * pair + 1, "a.c:1", step > pair);
    assert_finds(table, "warning 0 1:*\n*\n*\n*\n*\n*\n*\nwarning 14 16 18*then or later*\n");
}

static void test_place_without_past(void) {
    GString *table = g_string_new(HEADER);
    for (int step = 0; step < 4; step++) {
        if (step == 2)
            add_message(table, 2, 1, "rare.c:1", 3);
        add_sum(table, "sum.c:1", step < 2 ? "000" : step == 2 ? "010" : "111");
    }
    add_message(table, 1, 0, "output.c:1", 100);
    assert_finds(table, "warning 2 1 0: Rank 2 sent 3 NaN to rank 1 in MPI_Send at rare.c:1.*It "
                        "first entered a reduction on rank 1, in MPI_Allreduce at sum.c:1.\n");
}

static void test_others_take_no_blame(void) {
    static const char *const others[] = {"55555555", "02001000"};
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
        GString *table = g_string_new(HEADER);
        for (int step = 0; step < 8; step++) {
            add_message(table, 0, 1, "a.c:1", others[i][step] - '0');
            add_sum(table, "sum.c:1", step < 5 ? "00" : step == 5 ? "01" : "11");
        }
        assert_finds(table, "warning 1 0: In iteration 5, rank 1 gave 1 NaN*had received NaN, last "
                            "in MPI_Recv at a.c:10, but*\nnote 0: *\n");
    }
}

static void test_nan_among_slack(void) {
    GString *table = g_string_new(HEADER);
    for (int step = 0; step < 6; step++) {
        add_message(table, 0, 1, "a.c:1", "020311"[step] - '0');
        add_sum(table, "sum.c:1", step < 4 ? "00" : step == 4 ? "01" : "11");
    }
    assert_finds(table, "warning 1 0: *Rank 1 made it, or took it from what rank 0 had just sent "
                        "in MPI_Send at a.c:1*\n" STRAY);
}

static void test_tags(void) {
    for (int has_sums = 0; has_sums < 2; has_sums++) {
        GString *table = g_string_new(HEADER);
        for (int i = 0; i < 8; i++) {
            g_string_append_printf(table,
                                   "0,W,1,%d,,80,,a.c:1,%d,,,,\n1,R,0,%d,,80,,a.c:2,%d,,,,\n",
                                   i % 2, i == 7, i % 2, i == 7);
            if (has_sums)
                add_sum(table, "sum.c:1", "00");
        }
        assert_finds(table, has_sums ? "warning 0 1: In iteration 7,*\n"
                                     : "warning 0 1: In iteration 3,*\n");
    }
}

static void test_unused(void) {
    GString *table = series("003333");
    add_sum(table, "sum.c:1", "00");
    assert_finds(table, STRAY);
    table = series("003333");
    add_sum(table, "sum.c:1", "01");
    assert_finds(table, "warning 0 1: In iteration 2,*\n");
    table = series("001000");
    add_sum(table, "sum.c:1", "00");
    assert_finds(table, "warning 0 1: In iteration 2,*\n");
    table = series("0000111");
    add_sum(table, "sum.c:1", "00");
    assert_finds(table, "warning 0 1: In iteration 4,*\n");
    table = series("0020000310");
    for (int step = 0; step < 5; step++)
        add_message(table, 2, 3, "a.c:1", step == 3);
    assert_finds(table, STRAY);
}

static void test_different_arrays(void) {
    GString *table = g_string_new(HEADER);
    for (int i = 0; i < 3; i++)
        g_string_append_printf(table, "0,W,1,0,,80,,a.c:1,%d,,,0x%x,\n1,R,0,0,,80,,a.c:2,%d,,,,\n",
                               i == 2, 4096 * (i + 1), i == 2);
    assert_finds(table, FILL);
}

static void test_reductions(void) {
    GString *table = g_string_new(HEADER);
    add_sum(table, "norm.c:1", "0010");
    assert_finds(table, "warning 2 0 1 3: Rank 2 gave 1 NaN in MPI_Allreduce at norm.c:1.*\n");
    table = g_string_new(HEADER);
    add_sum(table, "sum.c:1", "000");
    for (int pid = 0; pid < 3; pid++)
        g_string_append_printf(table, "%d,C,,,allreduce,8,MPI_Allreduce,sum.c:1,0,1,%d,,\n", pid,
                               pid > 0);
    assert_finds(table,
                 "warning 1 2 0: *No rank gave it a NaN, but ranks {1,2} gave infinities*\n");
    table = g_string_new(HEADER);
    add_sum(table, "sum.c:1", "00");
    g_string_append(table, "1,C,,,allreduce,8,MPI_Allreduce,sum.c:1,1,,,,1\n");
    assert_finds(table, "warning 1: In iteration 1,*It reached no other rank.\n");
}

static void test_untyped_sender(void) {
    GString *table = g_string_new(HEADER);
    for (int step = 0; step < 3; step++)
        g_string_append_printf(
            table, "1,W,0,0,,80,MPI_Send,a.c:1,,,,,\n0,R,1,0,,80,,a.c:2,%d,,,,\n", step == 2);
    assert_finds(table, "warning 1 0: In iteration 2, rank 0 got 1 NaN from rank 1*It came from "
                        "MPI_Send at a.c:1*\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/check/nans/series", test_series);
    g_test_add_func("/check/nans/sources", test_sources);
    g_test_add_func("/check/nans/many-sources", test_many_sources);
    g_test_add_func("/check/nans/uneven-fill", test_uneven_fill);
    g_test_add_func("/check/nans/fill-in-only-sum", test_fill_in_only_sum);
    g_test_add_func("/check/nans/place-without-past", test_place_without_past);
    g_test_add_func("/check/nans/others-take-no-blame", test_others_take_no_blame);
    g_test_add_func("/check/nans/among-slack", test_nan_among_slack);
    g_test_add_func("/check/nans/tags", test_tags);
    g_test_add_func("/check/nans/unused", test_unused);
    g_test_add_func("/check/nans/different-arrays", test_different_arrays);
    g_test_add_func("/check/nans/reductions", test_reductions);
    g_test_add_func("/check/nans/untyped-sender", test_untyped_sender);
    return test_run();
}
