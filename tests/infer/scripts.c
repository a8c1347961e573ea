/* What `clew infer` makes of simulated runs, and of odd and random tables. */
#include "checks.h"
#include "infer/diff.h"
#include "kernels.h"
#include "support.h"

static char *infer_design(Design design, gboolean has_sites) {
    g_autoptr(ClewHistory) history = run_design(design, (Setting){has_sites, 1});
    g_autoptr(ClewInference) inference = infer_and_check(history);
    if (inference->exceptions->len > 0 || strstr(inference->script, "irregular") ||
        strstr(inference->script, "no rule") || count_statements(inference->script) > 25)
        g_error("%s is regular, but its script is\n%s", kernel_names[design.kernel],
                inference->script);
    return g_steal_pointer(&inference->script);
}

static guint count_lines(const char *script) {
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    guint count = 0;
    for (guint i = 0; lines[i]; i++)
        count += lines[i][0] && lines[i][0] != '#';
    return count;
}

static void test_longer_runs(void) {
    for (guint32 seed = 0; seed < (g_test_thorough() ? 4000 : 96); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Design design = random_design(random, seed % N_KERNELS);
        gboolean has_sites = g_rand_boolean(random);
        g_autofree char *script = infer_design(design, has_sites);
        design.n_iterations += g_rand_int_range(random, 1, 40);
        g_autoptr(ClewHistory) longer = run_design(design, (Setting){has_sites, 2});
        assert_script_matches(script, longer);
    }
}

static void assert_same_length(Design a, Design b, gboolean has_sites) {
    g_autofree char *first = infer_design(a, has_sites);
    g_autofree char *second = infer_design(b, has_sites);
    if (count_statements(first) != count_statements(second) ||
        count_lines(first) != count_lines(second))
        g_error("these differ in length:\n%s\n%s", first, second);
}

static void test_same_length_for_more_iterations(void) {
    for (Kernel kernel = 0; kernel < N_KERNELS; kernel++) {
        Design design = {kernel,           kernel == HALO_3D ? 8 : 4,     10, .has_set_up = TRUE,
                         .check_every = 5, .tagging = kernel % N_TAGGINGS};
        Design longer = design;
        longer.n_iterations = kernel == RING ? 10000 : 300;
        assert_same_length(design, longer, kernel % 2 == 1);
    }
}

static void test_same_length_for_more_ranks(void) {
    for (guint style = 0; style < (g_test_thorough() ? 48 : 1); style++) {
        for (Kernel kernel = 0; kernel < N_KERNELS; kernel++) {
            guint bits = (style * 11 + kernel * 5) % 48;
            Design design = {kernel,
                             8,
                             5,
                             bits % 2 == 1,
                             bits / 2 % 2 == 1,
                             .tagging = bits / 16,
                             .check_every = (int)(bits >> 2 & 1)};
            Design larger = design;
            larger.n_ranks = 512;
            assert_same_length(design, larger, bits / 8 % 2 == 1);
        }
    }
}

static void test_text(void) {
    g_autofree char *script = infer_design((Design){HALO_2D, 12, 20, .has_set_up = TRUE,
                                                    .tagging = TAG_BY_DIRECTION, .check_every = 5},
                                           TRUE);
    g_assert_cmpstr(
        script, ==,
        "# Inferred from 1444 events on 12 ranks.\n"
        "# Ranks that behave alike: corner {0,3,8,11}; edge {1,2,4,7,9,10}; interior {5,6}.\n"
        "\n"
        "def NX = 4\n"
        "def NY = NPROCS / NX  # 3 in this run\n"
        "def x(rank) = rank % NX\n"
        "def y(rank) = floor(rank / NX)\n"
        "def neighbour(dx, dy) = (x(pid) + dx) + (y(pid) + dy) * NX\n"
        "\n"
        "pch bcast_10 = (M_bcast[pid == 0] + R_bcast[peer == 0]) onall PROCS  # solver.c:10, 8 "
        "bytes\n"
        "pch barrier_12 = C_barrier onall PROCS  # solver.c:12, 8 bytes\n"
        "pch halo_30 = (\n"
        "    W_1[peer == neighbour(-1, 0)]^(x(pid) > 0)      # solver.c:30, 256 bytes\n"
        "    W_2[peer == neighbour(1, 0)]^(x(pid) < NX - 1)  # solver.c:30, 256 bytes\n"
        "    W_3[peer == neighbour(0, -1)]^(y(pid) > 0)      # solver.c:30, 512 bytes\n"
        "    W_4[peer == neighbour(0, 1)]^(y(pid) < NY - 1)  # solver.c:30, 512 bytes\n"
        "    R_2[peer == neighbour(-1, 0)]^(x(pid) > 0)      # solver.c:33\n"
        "    R_1[peer == neighbour(1, 0)]^(x(pid) < NX - 1)  # solver.c:33\n"
        "    R_4[peer == neighbour(0, -1)]^(y(pid) > 0)      # solver.c:33\n"
        "    R_3[peer == neighbour(0, 1)]^(y(pid) < NY - 1)  # solver.c:33\n"
        ") onall PROCS\n"
        "pch allreduce_60 = C_allreduce onall PROCS  # solver.c:60, 8 bytes\n"
        "pch allgather_70 = C_allgather onall PROCS  # solver.c:70, 8 bytes\n"
        "\n"
        "# allreduce_60: once in every 5\n"
        "ptch step = < halo_30 allreduce_60? >\n"
        "# step: 20 times\n"
        "match run = < bcast_10 barrier_12 step+ allgather_70 > END\n");
}

static void test_exception(void) {
    g_autoptr(GPtrArray) program = make_program((Design){STENCIL, 16, 60});
    g_array_index((GArray *)program->pdata[13], Call, 4 * 41 + 1).peer = 5;
    g_autofree char *table = simulate(program, (Setting){FALSE, 1}, NULL);
    g_autoptr(ClewHistory) history = test_open_table(table);
    g_autoptr(ClewInference) inference = infer_and_check(history);
    g_assert_cmpuint(inference->exceptions->len, ==, 1);
    const ClewDiagnostic *exception = inference->exceptions->pdata[0];
    g_assert_cmpstr(
        exception->message, ==,
        "Rank 13 sends to 5 in iteration 41; every other rank and iteration sends to pid + 1.");
    g_assert_cmpuint(clew_ids_get(exception->events, 0), ==, history->first[13] + 4 * 41 + 1);
    assert_contains(inference->script, exception->message);
    /* The script of a sound run stops there, however often it has seen the right peer before. */
    g_autofree char *strict = infer_design((Design){STENCIL, 16, 5}, FALSE);
    g_autofree char *out = test_query_history(history, strict);
    assert_contains(out, "stopped after 41 rounds");
}

static char *infer_table(const char *table) {
    g_autoptr(ClewHistory) history = test_open_table(table);
    g_autoptr(ClewInference) inference = infer_and_check(history);
    return g_steal_pointer(&inference->script);
}

/* Each rank has a loop of its own, and nothing orders the two. */
static void test_order_only_where_it_holds(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,name\n");
    for (int i = 0; i < 5; i++)
        g_string_append(table, "0,U,,a\n1,U,,b\n");
    g_autofree char *apart = infer_table(table->str);
    assert_contains(apart, "match run = < a+ > < b+ > END");
}

/* Without sites or tags, only its shape tells the scatter from the halo. */
static void test_set_up_with_the_same_tag(void) {
    g_autoptr(GPtrArray) program = make_program((Design){STENCIL, 8, 20});
    for (int pid = 7; pid > 0; pid--) {
        g_array_prepend_vals(program->pdata[0], &(Call){'W', pid, 0, 800}, 1);
        g_array_prepend_vals(program->pdata[pid], &(Call){'R', 0}, 1);
    }
    g_autofree char *table = simulate(program, (Setting){0}, NULL);
    g_autofree char *script = infer_table(table);
    assert_contains(script, "# halo: 20 times\nmatch run = < scatter halo+ > END");
}

/* Rank 0 sends the token off before the loop, and keeps it in the last round. */
static void test_primed_ring(void) {
    for (int n_ranks = 2; n_ranks <= 5; n_ranks++) {
        g_autoptr(GString) table = g_string_new("pid,type,peer,site\n0,W,1,ring.c:5\n");
        for (int i = 0; i < 12 * n_ranks; i++) {
            int pid = i % n_ranks;
            g_string_append_printf(table, "%d,R,%d,ring.c:7\n", pid, (pid + n_ranks - 1) % n_ranks);
            if (i != 11 * n_ranks)
                g_string_append_printf(table, "%d,W,%d,ring.c:9\n", pid, (pid + 1) % n_ranks);
        }
        g_autofree char *script = infer_table(table->str);
        assert_contains(script, ": 12 times");
        g_assert_null(strstr(script, "xception"));
    }
}

static void test_one_answer_makes_a_farm(void) {
    g_autofree char *script = infer_table("pid,type,peer,tag,wildcard,site\n"
                                          "0,W,1,1,0,a:1\n0,W,2,1,0,a:1\n0,R,2,2,1,a:2\n"
                                          "0,W,2,1,0,a:3\n0,R,1,2,1,a:2\n0,R,2,2,1,a:2\n"
                                          "1,R,0,1,0,a:5\n1,W,0,2,0,a:6\n"
                                          "2,R,0,1,0,a:5\n2,W,0,2,0,a:6\n"
                                          "2,R,0,1,0,a:5\n2,W,0,2,0,a:6\n");
    assert_contains(script, "W_1[peer == peer(request)]");
}

static void test_exchange_across_a_collective(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,name\n");
    for (int i = 0; i < 4 * 6; i++)
        g_string_append_printf(table, "%d,W,%d,\n%d,C,,allreduce\n%d,R,%d,\n", i % 4, (i + 1) % 4,
                               i % 4, i % 4, (i + 3) % 4);
    g_autofree char *script = infer_table(table->str);
    assert_contains(script, "ptch step = < ring allreduce receive >\n# step: 6 times");
}

/* The middle of a long run is skipped when the script is tried, unless something happens there. */
static void test_middle_of_a_long_run(void) {
    for (int has_barrier = FALSE; has_barrier <= TRUE; has_barrier++) {
        g_autoptr(GPtrArray) program = make_program((Design){RING, 8, 4000});
        for (guint pid = 0; has_barrier && pid < program->len; pid++)
            g_array_insert_vals(program->pdata[pid], 4000, &(Call){'C', ANY, ANY, 0, "barrier"}, 1);
        g_array_index((GArray *)program->pdata[5], Call, 3000).bytes = has_barrier ? 256 : 8;
        g_autofree char *table = simulate(program, (Setting){0}, NULL);
        g_autofree char *script = infer_table(table);
        assert_contains(script, has_barrier ? "ptch step = < ring barrier? >"
                                            : "Rank 5 sends 8 bytes to 6 in iteration 1500");
    }
}

static void test_small_runs(void) {
    static const char *const cases[][2] = {

        {"pid,type,peer,pending\n0,R,1,1\n1,R,0,1\n", "Rank 0 is blocked in a receive from 1."},
        {"pid,type,peer,pending\n0,R,1,1\n", "match run = END"},
        {"pid,type,name\n0,C,barrier\n0,C,barrier\n", "match run = < barrier+ > END"},
        {"pid,type,peer\n0,W,0\n0,R,0\n0,W,0\n0,R,0\n", "W[peer == pid]"},
        {"pid,type\n0,W\n3,R\n2,M\n1,C\n1,P\n1,U\n", "END"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = infer_table(cases[i][0]);
        assert_contains(script, cases[i][1]);
    }
}

static void test_hostile_names(void) {
    static const char *const names[] = {
        "match",
        "END",
        "W_1",
        "proc",
        "run",
        "sum",
        "x",
        "onall",
        "7",
        "-3",
        "p2p",
        "größe",
        "_",
        "step",
        "a b (* c",
        "*) # ;",
        "say \"\"hi\"\" \\",
        "“quoted”",
        "two\nlines",
        "user",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GString) table = g_string_new("pid,type,peer,tag,name,site,user\n");
        const char *name = names[i];
        for (int row = 0; row < 8; row++)
            g_string_append_printf(
                table,
                "%d,P,,,\"%s\",\"%s\",1\n%d,%c,%d,\"%s\",,\"%s:1\"\n%d,C,,,\"%s\",\"%s+0x1\"\n",
                row % 2, name, name, row % 2, "WR"[row % 2], 1 - row % 2, name, name, row % 2, name,
                name);
        g_autofree char *script = infer_table(table->str);
        if (strstr(script, "irregular") || !strstr(script, ": 4 times") ||
            !strstr(script, "peer == 1"))
            g_error("%s", script);
    }
}

/* Stretches of random events, each repeated a few times. */
static char *make_random_table(GRand *random) {
    GString *table = g_string_new("pid,type,peer,tag,bytes,name,wildcard,site,pending\n");
    int n_ranks = g_rand_int_range(random, 1, 10);
    int variety = g_rand_int_range(random, 1, 5) * g_rand_int_range(random, 1, 12);
    for (int n_stretches = g_rand_int_range(random, 1, 6); n_stretches > 0; n_stretches--) {
        g_autoptr(GString) rows = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 1, 30); n > 0; n--) {
            int a = g_rand_int_range(random, 0, n_ranks);
            int b = g_rand_int_range(random, 0, n_ranks);
            int label = g_rand_int_range(random, 0, variety);
            int kind = g_rand_int_range(random, 0, 12);
            for (int pid = 0; kind < 2 && pid < n_ranks; pid++)
                g_string_append_printf(rows, "%d,C,,,8,%s,,c.c:%d,\n", pid,
                                       kind ? "barrier" : "allreduce", label);
            if (kind == 2)
                g_string_append_printf(rows, "%d,%c,,,,m%d,,,\n", a, "PU"[b % 2], label);
            if (kind > 2)
                g_string_append_printf(rows, "%d,W,%d,%d,%d,,,w.c:%d,\n%d,R,%d,%d,%d,,%d,,\n", a, b,
                                       label, n, label % 3, b, a, label, n, kind == 3);
        }
        for (int n = g_rand_int_range(random, 1, 8); n > 0; n--)
            g_string_append(table, rows->str);
    }
    for (int pid = 0; pid < n_ranks && variety % 3 == 0; pid += 2)
        g_string_append_printf(table, "%d,R,0,0,,,,,1\n", pid);
    return g_string_free(table, FALSE);
}

static void test_random_tables(void) {
    g_autoptr(ClewHistory) previous = NULL;
    for (guint32 seed = 0; seed < (g_test_thorough() ? 5000 : 80); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *table = make_random_table(random);
        g_autoptr(ClewHistory) history = test_open_table(table);
        g_autoptr(ClewInference) inference = infer_and_check(history);
        g_autoptr(ClewDiff) same = clew_diff(history, history, (ClewDiffOptions){0}, NULL, NULL);
        g_assert_cmpuint(same->departures->len, ==, 0);
        g_autoptr(ClewDiff) other =
            clew_diff(previous ? previous : history, history, (ClewDiffOptions){0}, NULL, NULL);
        g_assert_true(other->departures->len > 0 || other->consequences->len == 0);
        g_clear_pointer(&previous, clew_history_unref);
        previous = g_steal_pointer(&history);
    }
}

static void test_sheet(void) {
    g_autoptr(ClewHistory) history = test_open_table(
        "pid,type,peer,bytes,wait\n0,W,1,8,0\n1,R,0,8,0.5\n0,W,1,24,0\n1,R,0,24,0.25\n");
    g_autoptr(ClewInference) inference = infer_and_check(history);
    g_autofree char *script =
        g_strconcat(inference->script, inference->sheet,
                    "print total_bytes; print total_bytes(send); print total_wait(proc)", NULL);
    g_autofree char *out = test_query_history(history, script);
    assert_contains(out, "total_wait(proc) wrt parent: 4 points");
    assert_contains(out, "\n32\n[8, 24]\n[0, 0.5, 0, 0.25]\n");
}

typedef struct {
    GCancellable *cancellable;
    guint n_left;
} Countdown;

static void count_down(const char *stage G_GNUC_UNUSED, double fraction G_GNUC_UNUSED,
                       gpointer data) {
    Countdown *countdown = data;
    if (countdown->n_left-- == 0)
        g_cancellable_cancel(countdown->cancellable);
}

/* Cancels at the first report of progress, then at the second, and so on until it gets through. */
static void test_cancelling(void) {
    g_autoptr(ClewHistory) history =
        run_design((Design){HALO_2D, 6, 3, .check_every = 1}, (Setting){0});
    g_autoptr(ClewHistory) larger =
        run_design((Design){HALO_2D, 9, 3, .check_every = 1}, (Setting){0});
    for (int compares = FALSE; compares <= TRUE; compares++) {
        guint n_cancelled = 0;
        for (gboolean is_done = FALSE; !is_done;) {
            g_autoptr(GCancellable) cancellable = g_cancellable_new();
            ClewProgress progress = {cancellable, count_down,
                                     &(Countdown){cancellable, n_cancelled}};
            g_autoptr(GError) error = NULL;
            g_autoptr(ClewInference) inference =
                compares ? NULL : clew_infer(history, &progress, &error);
            g_autoptr(ClewDiff) diff =
                compares ? clew_diff(history, larger, (ClewDiffOptions){0}, &progress, &error)
                         : NULL;
            is_done = inference || diff;
            g_assert_true(is_done ? !error
                                  : g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
            n_cancelled += !is_done;
        }
        g_assert_cmpuint(n_cancelled, >, 3);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/scripts/text", test_text);
    g_test_add_func("/scripts/exception", test_exception);
    g_test_add_func("/scripts/order", test_order_only_where_it_holds);
    g_test_add_func("/scripts/set-up", test_set_up_with_the_same_tag);
    g_test_add_func("/scripts/primed-ring", test_primed_ring);
    g_test_add_func("/scripts/one-answer", test_one_answer_makes_a_farm);
    g_test_add_func("/scripts/across-a-collective", test_exchange_across_a_collective);
    g_test_add_func("/scripts/long", test_middle_of_a_long_run);
    g_test_add_func("/scripts/small", test_small_runs);
    g_test_add_func("/scripts/hostile-names", test_hostile_names);
    g_test_add_func("/scripts/sheet", test_sheet);
    g_test_add_func("/scripts/cancelling", test_cancelling);
    g_test_add_func("/scripts/random", test_random_tables);
    g_test_add_func("/scripts/longer-runs", test_longer_runs);
    g_test_add_func("/scripts/more-iterations", test_same_length_for_more_iterations);
    g_test_add_func("/scripts/more-ranks", test_same_length_for_more_ranks);
    return test_run();
}
