/* From a dragged range to a pattern and its repeats. */
#include "modelling/make-pattern.h"

#include "modelling/snapping.h"
#include "support.h"

#define HEADER "pid,type,peer,tag,name,time,site,callpath\n"

enum { RANKS = 4, STEPS = 6, STEP_TIME = 100 };

typedef struct {
    GString *table;
    guint rank;
    double time;
} Run;

/* Every message goes through one wrapper, so only the call path tells them apart. */
static void add(Run *run, char type, int peer, int tag, const char *caller) {
    g_string_append_printf(run->table, "%u,%c,%d,%d,,%g,wrap.c:1,main => %s => swap\n", run->rank,
                           type, peer, tag, run->time++, caller);
}

static void add_sum(Run *run) {
    g_string_append_printf(run->table, "%u,C,,,allreduce,%g,wrap.c:2,main => sum\n", run->rank,
                           run->time++);
}

static void add_exchange(Run *run, int tag, const char *caller) {
    add(run, 'W', (int)(run->rank + 1) % RANKS, tag, caller);
    add(run, 'R', (int)(run->rank + RANKS - 1) % RANKS, tag, caller);
}

typedef void (*StepFunc)(Run *run, guint step);

/* Each rank starts a step a little later than the one before it. */
static ClewHistory *simulate(StepFunc write_step) {
    g_autoptr(GString) table = g_string_new(HEADER);
    for (guint rank = 0; rank < RANKS; rank++)
        for (guint step = 0; step < STEPS; step++)
            write_step(&(Run){table, rank, step * STEP_TIME + rank * 0.3}, step);
    return test_open_table(table->str);
}

static ClewTimeRange range_of(double start, double end) {
    return (ClewTimeRange){TRUE, start, end, 0, RANKS};
}

/* Returns the script, and then what `question` prints after it. */
static char *make(const ClewHistory *history, ClewTimeRange range, const char *question) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    g_autoptr(GArray) events = clew_snap_range(history, &range);
    g_auto(ClewMadePattern) made = {0};
    g_autoptr(GError) error = NULL;
    if (!clew_make_pattern(state, events, &made, NULL, &error))
        return g_strdup(error->message);
    g_autofree char *said = test_query(session, made.script);
    assert_contains(said, "Match succeeded");
    g_autoptr(ClewState) after = clew_session_dup_state(session);
    g_autofree char *answer = test_query(session, question);
    return g_strdup_printf("%sselected %u of %u\n%s", made.script,
                           clew_tree_index(clew_state_latest_match(after)->tree, made.node),
                           made.n_repeats, answer);
}

/* Other exchanges and sums come between the steps, and not after every one. */
static void halo_step(Run *run, guint step) {
    for (int axis = 0; axis < 3; axis++)
        add_exchange(run, 0, "halo");
    if (step % 2 == 0) {
        add_exchange(run, 0, "balance");
        add_sum(run);
    }
}

static void test_repeats(void) {
    g_autoptr(ClewHistory) history = simulate(halo_step);
    g_autofree char *made = make(history, range_of(290, 350),
                                 "print map(pattern, time); print map(skipped, count(leaf))");
    g_assert_cmpstr(made, ==,
                    "pch pattern = (\n"
                    "    (\n"
                    "        W_0[within(\"halo\")]\n"
                    "        R_0[within(\"halo\")]\n"
                    "    )^3\n"
                    ") onall PROCS\n"
                    "match repeats = (FIND pattern)+ REMAINDER\n"
                    "restore\n"
                    "selected 3 of 6\n"
                    "[0, 100, 200, 300, 400, 500]\n"
                    "[12, 12, 12]\n");
}

/* A range that takes in the first sends of what follows, or misses the last receives. */
static void test_ragged_edges(void) {
    g_autoptr(ClewHistory) history = simulate(halo_step);
    static const double edges[][2] = {{199, 206.4}, {199, 205.4}, {200.4, 205.9}, {105.5, 205.9}};
    for (guint i = 0; i < G_N_ELEMENTS(edges); i++) {
        ClewTimeRange range = range_of(edges[i][0], edges[i][1]);
        g_autoptr(GArray) raw = clew_time_range_events(&range, history);
        g_autoptr(GArray) events = clew_snap_range(history, &range);
        g_assert_cmpuint(raw->len, !=, RANKS * 6);
        g_assert_cmpuint(events->len, ==, RANKS * 6);
        g_assert_cmpfloat(clew_row_time(history, clew_ids_get(events, 0), TRUE), ==, 200);
    }
}

/* Pairs of ranks exchange three times a step, and the second pair is behind. */
static void paired_step(Run *run, guint step G_GNUC_UNUSED) {
    run->time += run->rank < 2 ? 0 : 1.5;
    for (int i = 0; i < 6; i++)
        add(run, i % 2 ? 'R' : 'W', (int)(run->rank ^ 1), 0, "halo");
}

/* No message crosses this range's edges, but they leave the pairs at different places. */
static void test_same_place(void) {
    g_autoptr(ClewHistory) history = simulate(paired_step);
    g_autofree char *made = make(history, range_of(190, 205.7), "");
    assert_contains(made, ")^3\n) onall PROCS");
    assert_contains(made, "selected 2 of 6");
}

static void test_between_collectives(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,name,time,duration ");
    for (guint rank = 0; rank < RANKS; rank++)
        for (guint time = 0; time < STEPS * STEP_TIME; time += STEP_TIME)
            g_string_append_printf(table, "%u,W,%u,,%u,1 %u,R,%u,,%u,1 %u,C,,barrier,%u,90 ", rank,
                                   rank ^ 1, time, rank, rank ^ 1, time + 2, rank, time + 5);
    g_autoptr(ClewHistory) history = test_history(table->str);
    g_autofree char *made = make(history, range_of(150, 250), "");
    assert_contains(made, "(\n    W\n    R\n    C_barrier\n)");
    assert_contains(made, "selected 2 of 6");
}

static void summing_step(Run *run, guint step G_GNUC_UNUSED) {
    for (int i = 0; i < 10; i++)
        add_exchange(run, 0, "halo");
    add_sum(run);
}

/* No message crosses these edges, but they take in a bit of the step before or after. */
static void test_more_than_a_step(void) {
    g_autoptr(ClewHistory) history = simulate(summing_step);
    static const double edges[][2] = {{190, 304}, {190, 305.95}, {119.95, 303.95}, {417.95, 600}};
    for (guint i = 0; i < G_N_ELEMENTS(edges); i++) {
        g_autofree char *made = make(history, range_of(edges[i][0], edges[i][1]), "");
        assert_contains(made, "    )^10\n    C_allreduce\n) onall PROCS");
        assert_contains(made, " of 6\n");
    }
    ClewTimeRange two_steps = range_of(190, 390);
    g_autoptr(GArray) events = clew_snap_range(history, &two_steps);
    g_assert_cmpuint(events->len, ==, RANKS * 2 * 21);
}

static void test_half_of_each_message(void) {
    g_autoptr(ClewHistory) history = simulate(halo_step);
    ClewTimeRange range = range_of(99, 100.95);
    g_autoptr(GArray) events = clew_snap_range(history, &range);
    g_assert_cmpuint(events->len, ==, RANKS);
}

static void counting_step(Run *run, guint step) {
    add_exchange(run, (int)step, "halo");
}

static void test_tags_that_count(void) {
    g_autoptr(ClewHistory) history = simulate(counting_step);
    g_autofree char *made = make(history, range_of(190, 250), "");
    assert_contains(made, "(\n    W\n    R\n)");
    assert_contains(made, "selected 2 of 6");
}

/* The ranks at the ends of a line have one neighbour. */
static void line_step(Run *run, guint step G_GNUC_UNUSED) {
    for (const char *type = "WR"; *type; type++)
        for (int peer = (int)run->rank - 1; peer <= (int)run->rank + 1; peer += 2)
            if (peer >= 0 && peer < RANKS)
                add(run, *type, peer, 5, "halo");
}

static void test_ranks_that_differ(void) {
    g_autoptr(ClewHistory) history = simulate(line_step);
    g_autofree char *made = make(history, range_of(90, 150), "print all(closed(pattern))");
    assert_contains(made, "(\n    W_5+\n    R_5+\n)");
    assert_contains(made, "selected 1 of 6\n1\n");
}

/* One chain for all would let the master run on into its next step. */
static void master_step(Run *run, guint step G_GNUC_UNUSED) {
    for (const char *type = run->rank ? "RW" : "WR"; *type; type++)
        for (int other = 1; other < (run->rank ? 2 : RANKS); other++)
            add(run, *type, run->rank ? 0 : other, 1, "work");
}

static void test_master_and_workers(void) {
    g_autoptr(ClewHistory) history = simulate(master_step);
    g_autofree char *made = make(history, range_of(390, 450), "print all(closed(pattern))");
    assert_contains(made, ")^(member(pid, {1..3}))");
    assert_contains(made, "selected 4 of 6\n1\n");
}

static void test_some_ranks(void) {
    g_autoptr(ClewHistory) history = simulate(halo_step);
    g_autofree char *made = make(history, (ClewTimeRange){TRUE, 90, 150, 1, 3}, "");
    assert_contains(made, "onall {1,2}\n");
    assert_contains(made, "selected 1 of 6");
}

static void test_names_stay_text(void) {
    g_autoptr(ClewHistory) history =
        test_open_table("pid,type,name,time,site\n0,U,\"a \"\"b\"\" \\\",1,\"x\"\".c:1\"\n"
                        "0,U,\"a \"\"b\"\" \\\",2,y.c:1\n0,U,\"a \"\"b\"\" \\\",3,\"x\"\".c:1\"\n");
    g_autofree char *made = make(history, (ClewTimeRange){TRUE, 2.5, 4, 0, 1}, "");
    assert_contains(made, "U[op == \"a \\\"b\\\" \\\\\" && site == \"x\\\".c:1\"]");
    assert_contains(made, "selected 1 of 2");
}

static void random_step(Run *run, guint step) {
    g_autoptr(GRand) random = g_rand_new_with_seed(step);
    for (int i = 0; i < 90; i++) {
        g_autofree char *caller = g_strdup_printf("f%d", g_rand_int_range(random, 0, 1000));
        add(run, 'W', 0, 0, caller);
    }
}

static void test_refusals(void) {
    g_autoptr(ClewHistory) history = simulate(random_step);
    g_autofree char *nothing = make(history, range_of(95, 96), "");
    assert_contains(nothing, "no message or collective");
    g_autofree char *irregular = make(history, range_of(0, 600), "");
    assert_contains(irregular, "too irregular");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/make-pattern/repeats", test_repeats);
    g_test_add_func("/make-pattern/ragged-edges", test_ragged_edges);
    g_test_add_func("/make-pattern/same-place", test_same_place);
    g_test_add_func("/make-pattern/between-collectives", test_between_collectives);
    g_test_add_func("/make-pattern/more-than-a-step", test_more_than_a_step);
    g_test_add_func("/make-pattern/half-of-each-message", test_half_of_each_message);
    g_test_add_func("/make-pattern/tags-that-count", test_tags_that_count);
    g_test_add_func("/make-pattern/ranks-that-differ", test_ranks_that_differ);
    g_test_add_func("/make-pattern/master-and-workers", test_master_and_workers);
    g_test_add_func("/make-pattern/some-ranks", test_some_ranks);
    g_test_add_func("/make-pattern/names-stay-text", test_names_stay_text);
    g_test_add_func("/make-pattern/refusals", test_refusals);
    return test_run();
}
