/* Compares the matcher with the naive one, on seeded random histories and patterns. */
#include "naive.h"

static guint32 n_seeds(void) {
    return g_test_thorough() ? 300000 : 4000;
}

static void append_tree(GString *out, const ClewTree *tree, guint32 node) {
    const ClewNodeKind *kind = clew_tree_kind(tree, node);
    g_string_append(out, kind->name ? clew_quark_text(kind->name) : "");
    if (kind->role == CLEW_ROLE_LEAF) {
        g_string_append_printf(out, "#%u ", tree->subject[node]);
        return;
    }
    if (kind->role == CLEW_ROLE_PROC)
        g_string_append_printf(out, "%u", tree->subject[node]);
    g_string_append_c(out, '(');
    CLEW_FOREACH_CHILD (child, tree, node)
        append_tree(out, tree, child);
    g_string_append_c(out, ')');
}

static void expect(gboolean agrees, const Model *model, const char *script, const char *got,
                   const char *expected) {
    if (!agrees)
        g_error("On %s\n%s\ngave     %s\nexpected %s", model->table, script, got, expected);
}

static char *run_and_print_tree(ClewSession *session, const char *script, char **feedback) {
    *feedback = test_query(session, script);
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    GString *tree = g_string_new(NULL);
    if (clew_state_latest_match(state))
        append_tree(tree, clew_state_latest_match(state)->tree, 0);
    return g_string_free(tree, FALSE);
}

/* Returns whether the chain matched. */
static gboolean compare_chain(const Model *model, const char *definitions, const Shape *chain,
                              int pid) {
    g_autoptr(GString) expected = g_string_new(NULL);
    g_string_printf(expected, "m(p(proc%d(", pid);
    NaiveChain naive = naive_match_chain(model, chain, pid, G_MAXUINT64, G_MAXUINT64, expected);
    if (naive.gave_up)
        return FALSE;
    g_autofree char *script =
        g_strdup_printf("%smatchchain %s on %d\np = %s onall {%d}\nmatch m = p", definitions,
                        chain->name, pid, chain->name, pid);
    g_autoptr(ClewSession) session = clew_session_new(model->history);
    g_autofree char *feedback = NULL;
    g_autofree char *tree = run_and_print_tree(session, script, &feedback);
    g_autofree char *verdict =
        naive.matched ? g_strdup("Match succeeded.\n")
                      : g_strdup_printf("Match failed: Chain failure.\n%s\n", naive.verdict);
    expect(g_str_has_prefix(feedback, verdict), model, script, feedback, verdict);
    g_string_append(expected, ")))");
    expect(g_str_equal(tree, naive.matched ? expected->str : "m(p())"), model, script, tree,
           expected->str);
    return naive.taken != 0;
}

static void test_chains(void) {
    guint n_matches = 0;
    for (guint32 seed = 0; seed < n_seeds(); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Model) model = model_new(rand, 22);
        g_autoptr(GString) definitions = g_string_new(NULL);
        Shaper shaper = {rand, model->n_procs, definitions};
        const Shape *chain = shape_chain(&shaper);
        for (int pid = 0; pid < model->n_procs; pid++)
            n_matches += (guint)compare_chain(model, definitions->str, chain, pid);
        clew_arena_clear(&shaper.arena);
    }
    g_assert_cmpuint(n_matches, >, n_seeds() / 2);
}

static void compare_offenders(ClewSession *session, const NaiveMatch *naive) {
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    const ClewMatch *match = clew_state_latest_match(state);
    g_assert_cmpint(match->status, ==, naive->status);
    for (guint i = 0; i < 2 && match->offences->len > 0; i++) {
        const ClewOffence *offence = &g_array_index(match->offences, ClewOffence, 0);
        g_autoptr(GArray) events = clew_ids_new();
        clew_tree_add_events(match->tree, i ? offence->second : offence->first, events);
        g_assert_cmphex(mask_of_events(events), ==, naive->offenders[i]);
    }
}

static void compare_match(const Model *model, const char *script, const NaiveMatch *naive) {
    g_autoptr(ClewSession) session = clew_session_new(model->history);
    g_autofree char *feedback = NULL;
    g_autofree char *tree = run_and_print_tree(session, script, &feedback);
    expect(g_str_equal(tree, naive->tree->str), model, script, *tree ? tree : feedback,
           naive->tree->str);
    compare_offenders(session, naive);
    if (naive->status != CLEW_MATCH_SEARCH_FAILURE)
        return;
    g_autofree char *lines =
        g_strdup_printf("Looking for %s.\nFound %d chain", naive->looking_for, naive->n_chains);
    expect(strstr(feedback, lines) != NULL, model, script, feedback, lines);
}

static void test_ptchains(void) {
    guint seen[CLEW_MATCH_CHAIN_FAILURE] = {0};
    for (guint32 seed = 0; seed < n_seeds(); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Model) model = model_new(rand, 20);
        g_autoptr(GString) script = g_string_new(NULL);
        Shaper shaper = {rand, model->n_procs, script};
        const Shape *ptchain = shape_ptchain(&shaper);
        g_string_append_printf(script, "match m = %s", ptchain->name);
        NaiveMatch naive = naive_match(model, ptchain);
        if (!naive.gave_up) {
            compare_match(model, script->str, &naive);
            seen[naive.status]++;
        }
        g_string_free(naive.tree, TRUE);
        clew_arena_clear(&shaper.arena);
    }
    for (gsize status = 0; status < G_N_ELEMENTS(seen); status++)
        g_assert_cmpuint(seen[status], >, n_seeds() / 200);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/matcher/chains", test_chains);
    g_test_add_func("/matcher/pt-chains", test_ptchains);
    return test_run();
}
