/* Compares formulas that were edited in random order with the same ones computed from nothing. */
#include "model.h"

enum { N_SEEDS = 150, N_EDITS = 20, N_ATTRIBUTES = 4, N_KINDS = 3 };

static const char prelude[] = "step = ANY ANY? onsome PROCS; match run = step*\n";
static const char *const kinds[N_KINDS] = {"step", "proc", "leaf"};

/* It reads only attributes with lower numbers, so that there is an order to compute them in. */
static char *random_formula(GRand *rand, int attribute, int kind) {
    static const char *const selectors[] = {"self", "parent", "child",     "left",
                                            "proc", "step",   "partner(W)"};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "with run foreach %s compute a%d = index * %d", kinds[kind], attribute,
                    g_rand_int_range(rand, 1, 9));
    for (int read = 0; read < attribute; read++)
        if (g_rand_boolean(rand))
            g_string_append_printf(text, " + sum(a%d(%s))", read,
                                   selectors[g_rand_int_range(rand, 0, G_N_ELEMENTS(selectors))]);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

static char *print_everything(ClewSession *session) {
    return test_query(
        session,
        "with run foreach step print map(descendant, a0); with run foreach step print a1(child)\n"
        "print a2(descendant); print a3(descendant); with run show a3(leaf) wrt step");
}

static char *compute_afresh(const Model *model, char *formulas[N_ATTRIBUTES][N_KINDS]) {
    g_autoptr(ClewSession) session = clew_session_new(model->history);
    g_free(test_query(session, prelude));
    for (int attribute = 0; attribute < N_ATTRIBUTES; attribute++)
        for (int kind = 0; kind < N_KINDS; kind++)
            g_free(test_query(session, formulas[attribute][kind] ? formulas[attribute][kind] : ""));
    return print_everything(session);
}

static void edit(ClewSession *session, GRand *rand, int attribute,
                 char *formulas[N_ATTRIBUTES][N_KINDS]) {
    int kind = g_rand_int_range(rand, 0, N_KINDS);
    g_free(formulas[attribute][kind]);
    formulas[attribute][kind] = random_formula(rand, attribute, kind);
    g_autofree char *output = test_query(session, formulas[attribute][kind]);
    g_assert_null(strstr(output, "error"));
}

static void test_live_equals_fresh(void) {
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Model) model = model_new(rand, 25);
        g_autoptr(ClewSession) session = clew_session_new(model->history);
        char *formulas[N_ATTRIBUTES][N_KINDS] = {0};
        g_free(test_query(session, prelude));
        for (int attribute = 0; attribute < N_ATTRIBUTES; attribute++)
            edit(session, rand, attribute, formulas);
        for (int i = 0; i < N_EDITS; i++) {
            edit(session, rand, g_rand_int_range(rand, 0, N_ATTRIBUTES), formulas);
            g_autofree char *refused =
                test_query(session, "with run foreach proc compute a0 = a0 + a1");
            assert_contains(refused, "cycle");
            g_autofree char *live = print_everything(session);
            g_autofree char *fresh = compute_afresh(model, formulas);
            g_assert_null(strstr(live, "error"));
            g_assert_cmpstr(live, ==, fresh);
        }
        for (int i = 0; i < N_ATTRIBUTES * N_KINDS; i++)
            g_free(formulas[i / N_KINDS][i % N_KINDS]);
    }
}

static void test_open_plot_follows(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U 1,U 2,U");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_free(test_query(session, "match m = REMAINDER; with m foreach proc compute a = 0\n"
                               "with m foreach proc compute b = a + 1; with m show b(proc) wrt m\n"
                               "with m show b(proc) wrt m as bar"));
    g_autoptr(ClewState) before = clew_session_dup_state(session);
    g_free(test_query(session, "with m foreach proc compute a = pid"));
    g_autoptr(ClewState) after = clew_session_dup_state(session);
    g_assert_cmpuint(after->plots->len, ==, 1);
    g_assert_cmpint(g_array_index(after->plots, ClewShownPlot, 0).style, ==, CLEW_PLOT_BAR);
    g_assert_cmpuint(g_array_index(after->plots, ClewShownPlot, 0).plot->present->len, ==, 3);
    g_assert_cmpuint(g_array_index(before->plots, ClewShownPlot, 0).plot->present->len, ==, 1);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/live/equals-fresh", test_live_equals_fresh);
    g_test_add_func("/live/open-plot-follows", test_open_plot_follows);
    return test_run();
}
