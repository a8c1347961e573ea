/* What a node's menu does to the script. */
#include "modelling/refine.h"

#include "support.h"

#define STEP "pch step = W R onall PROCS\npch sum_up = C_allreduce onall PROCS\n"

/* Two ranks: three times two exchanges and a sum. The second sum comes from another line. */
static ClewHistory *steps(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,name,site ");
    for (guint rank = 0; rank < 2; rank++) {
        for (guint round = 0; round < 3; round++) {
            for (guint i = 0; i < 2; i++)
                g_string_append_printf(table, "%u,W,%u,,a.c:1 %u,R,%u,,a.c:2 ", rank, !rank, rank,
                                       !rank);
            g_string_append_printf(table, "%u,C,,allreduce,a.c:%d ", rank, round == 1 ? 9 : 3);
        }
    }
    return test_history(table->str);
}

static void note(const ClewReport *report, gpointer transcript) {
    clew_transcript_add(transcript, report);
}

static ClewSnapshot *run_script(const ClewHistory *history, const char *script) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewSource) source = clew_source_new("script", script);
    ClewTranscript *transcript = clew_transcript_new(NULL);
    g_autoptr(GError) error = NULL;
    clew_transcript_begin(transcript, source);
    clew_session_run(session, source, &(ClewRunOptions){.on_report = note, .data = transcript},
                     NULL, &error);
    if (error)
        g_error("%s, in:\n%s", error->message, script);
    clew_transcript_end(transcript, source->length);
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    return clew_snapshot_new(state, NULL, transcript);
}

static ClewRefined subject(const ClewSnapshot *snapshot, const char *name, guint32 index) {
    const ClewMatch *match = clew_state_latest_match(snapshot->state);
    guint32 node = clew_id_set_nth(clew_tree_named(match->tree, clew_intern(name)), index);
    g_assert_cmpuint(node, !=, CLEW_NONE);
    return (ClewRefined){snapshot, match, node, CLEW_NONE};
}

/* The new script, and then its match's status; or the error. */
static char *refine(const char *script, const char *name, guint32 index, ClewRefinement how) {
    g_autoptr(ClewHistory) history = steps();
    g_autoptr(ClewSnapshot) snapshot = run_script(history, script);
    g_autoptr(GError) error = NULL;
    ClewRefined refined = subject(snapshot, name, index);
    g_autofree char *changed = clew_refine(&refined, &how, &error);
    if (!changed)
        return g_strdup(error->message);
    g_autoptr(ClewSnapshot) after = run_script(history, changed);
    return g_strconcat(changed,
                       clew_match_status_name(clew_state_latest_match(after->state)->status), NULL);
}

#define assert_refines(script, name, index, kind, number, text, expected)                          \
    G_STMT_START {                                                                                 \
        g_autofree char *result = refine(                                                          \
            script, name, index, (ClewRefinement){CLEW_REFINE_##kind, number, (char *)(text)});    \
        g_assert_cmpstr(result, ==, expected);                                                     \
    }                                                                                              \
    G_STMT_END

static void test_name(void) {
    assert_refines(
        "# no step yet\n" STEP "# a step, or a step_2\nmatch run = (step+ sum_up)+\n"
        "with run foreach step compute n = eq(name, \"step\")\n",
        "proc", 0, NAME, 0, "halo",
        "# no step yet\npch halo = W R onall PROCS\npch sum_up = C_allreduce onall PROCS\n"
        "# a halo, or a step_2\nmatch run = (halo+ sum_up)+\n"
        "with run foreach halo compute n = eq(name, \"step\")\nsucceeded");
    assert_refines("pch p = W R+ onall PROCS; match run = p\n", "R", 0, NAME, 0, "in",
                   "pch p = W (in: R)+ onall PROCS; match run = p\nsucceeded");
    assert_refines("pch p = out: W R[count(out)] onall PROCS; match run = p\n", "out", 1, NAME, 0,
                   "o", "pch p = o: W R[count(o)] onall PROCS; match run = p\nsucceeded");
    assert_refines(STEP "# all\nmatch run = { step+ sum_up }+\n", "group", 1, NAME, 0, "round",
                   STEP "ptch round = { step+ sum_up }\n# all\nmatch run = round+\nsucceeded");
}

static void test_bad_names(void) {
    static const char *const taken[] = {"sum_up", "Bytes", "W_3", "proc", "onall"};
    for (guint i = 0; i < G_N_ELEMENTS(taken); i++) {
        g_autofree char *message = g_strdup_printf("“%s” already means something else.", taken[i]);
        assert_refines(STEP "match run = step\n", "step", 0, NAME, 0, taken[i], message);
    }
    static const char *const malformed[] = {"", "a b", "3d", "a; include \"x\"", "a#", "`a`"};
    for (guint i = 0; i < G_N_ELEMENTS(malformed); i++)
        assert_refines(STEP "match run = step\n", "step", 0, NAME, 0, malformed[i],
                       "A name is one word of letters, digits and _, and starts with no digit.");
}

static void test_split(void) {
    assert_refines(
        "pch p = (\n    W  # out\n    (R W) R  # in\n) onall PROCS wrt {W, R}\nmatch run = p+\n",
        "W", 1, SPLIT, 1, NULL,
        "pch p_a = (\n    W  # out\n) onall PROCS wrt {W, R}\n"
        "pch p_b = (\n    (R W) R  # in\n) onall PROCS wrt {W, R}\n"
        "ptch p = p_a p_b\nmatch run = p+\nsucceeded");
    assert_refines("p = ((W R)^2) onall {0, 1}; match run = p\n", "p", 0, ROUNDS, 0, NULL,
                   "pch p_round = W R onall {0, 1}\nptch p = p_round^2; match run = p\nsucceeded");
    assert_refines("pch p = (W R)* onall PROCS\nmatch run = p\n", "p", 0, ROUNDS, 0, NULL,
                   "pch p_round = W R onsome PROCS\nptch p = p_round+\nmatch run = p\nsucceeded");
}

static void test_repeat(void) {
    assert_refines(STEP "ptch round = step (step) sum_up\nmatch run = round^3 step* END\n", "step",
                   0, REPEAT, 0, NULL,
                   STEP "ptch step_loop = step+\nptch round = step_loop sum_up\n"
                        "match run = round^3 step_loop? END\nsucceeded");
    assert_refines(STEP "match run = (FIND step)+\n", "W", 0, REPEAT, 0, NULL,
                   STEP "ptch step_loop = step+\nmatch run = (FIND step_loop)+\nsucceeded");
}

static void test_order(void) {
    assert_refines(STEP "match run = (FIND step)+ REMAINDER\n", "step", 0, ORDER,
                   CLEW_BRACKET_PRECEDES, NULL,
                   STEP "match run = < (FIND step)+ > REMAINDER\nsucceeded");
    assert_refines(STEP "match run = <(step+)> sum_up\n", "step", 0, ORDER, CLEW_BRACKET_PARALLELS,
                   NULL, STEP "match run = |[(step+)]| sum_up\nparallels failure");
    assert_refines(STEP "match run = |[ step+ ]|\n", "run", 0, ORDER, CLEW_BRACKET_PLAIN, NULL,
                   STEP "match run = { step+ }\nsucceeded");
}

static void test_ignore(void) {
    assert_refines(STEP "match run = (step+ sum_up)+ END\n", "sum_up", 1, IGNORE, 0, NULL,
                   STEP "match ignored = REMAINDER wrt {C_allreduce[site == \"a.c:9\"]}\n"
                        "match run = (step+ sum_up?)+ END\nsucceeded");
    assert_refines("pch p = (out: W R)+ C+ onall PROCS\nmatch run = p+ END\n", "out", 0, IGNORE, 0,
                   NULL,
                   "pch p = ((out: W)? R)+ C+ onall PROCS\nmatch ignored = REMAINDER wrt {W}\n"
                   "match run = p+ END\nsucceeded");
}

/* The event that a match stumbles over is not in its tree. */
static void test_ignore_stray(void) {
    enum { FIRST_SUM = 4 };
    g_autoptr(ClewHistory) history = steps();
    g_autoptr(ClewSnapshot) snapshot = run_script(history, STEP "match run = step^4\n");
    ClewRefined refined = {snapshot, clew_state_latest_match(snapshot->state), 0, FIRST_SUM};
    g_assert_cmpint(refined.match->status, ==, CLEW_MATCH_SEARCH_FAILURE);
    g_autofree char *script = clew_refine(&refined, &(ClewRefinement){CLEW_REFINE_IGNORE}, NULL);
    g_autoptr(ClewSnapshot) after = run_script(history, script);
    g_assert_cmpint(clew_state_latest_match(after->state)->status, ==, CLEW_MATCH_SUCCEEDED);
}

static void test_included(void) {
    assert_refines("include \"ring\"\nmatch run = ring\n", "ring_step", 0, NAME, 0, "mine",
                   "That cannot be done to the selected node.");
}

static void refine_everywhere(const ClewHistory *history, const char *script, guint depth) {
    g_autoptr(ClewSnapshot) snapshot = run_script(history, script);
    const ClewMatch *match = clew_state_latest_match(snapshot->state);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *name = g_strdup_printf("name%u", depth);
    for (guint32 node = 0; depth > 0 && node < match->tree->n_nodes; node++) {
        ClewRefined refined = {snapshot, match, node, CLEW_NONE};
        g_autoptr(GArray) offers = clew_list_refinements(&refined);
        for (guint i = 0; i < offers->len; i++) {
            ClewRefinement how = g_array_index(offers, ClewRefinement, i);
            how.text = name;
            char *changed = clew_refine(&refined, &how, NULL);
            g_assert_nonnull(changed);
            g_assert_cmpstr(changed, !=, script);
            if (g_hash_table_add(seen, changed))
                refine_everywhere(history, changed, depth - 1);
        }
    }
}

/* Any two refinements in a row give a script that runs. */
static void test_every_offer(void) {
    g_autoptr(ClewHistory) history = steps();
    refine_everywhere(history,
                      "ch both = (W|R)\npch p = (both+ (* c *) (out:W + R)?) onall PROCS; "
                      "pch q = (last_one: (C_allreduce)) onsome {0,1}\n"
                      "pch r = (W R)^2 onall PROCS\n"
                      "ptch t = <(p)q>\nmatch run = t(FIND (r))+ REMAINDER # end\n",
                      2);
}

typedef struct {
    ClewTranscript *transcript;
    guint32 at;
} Lenient;

static void note_lenient(const ClewReport *report, gpointer run) {
    clew_transcript_add(((Lenient *)run)->transcript, report);
}

static void pass_over(const GError *error G_GNUC_UNUSED, gpointer data) {
    const Lenient *run = data;
    clew_transcript_pass_over(run->transcript, run->at);
}

static void test_passing_over(void) {
    g_autoptr(ClewHistory) history = steps();
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewSource) source = clew_source_new(
        "script", "print 1; print gone; print 2\nprint (gone +\n  1)  # why\n\n# next\nprint gone");
    Lenient run = {clew_transcript_new(NULL)};
    ClewRunOptions options = {.on_report = note_lenient, .on_error = pass_over, .data = &run};
    clew_transcript_begin(run.transcript, source);
    g_assert_true(clew_session_run(session, source, &options, &run.at, NULL));
    clew_transcript_end(run.transcript, source->length);
    g_assert_cmpstr(run.transcript->script->str, ==,
                    "print 1; # print gone; \nprint 2\n# print (gone +\n#   1)  # why\n\n# next\n# "
                    "print gone\n");
    clew_transcript_free(run.transcript);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/refine/name", test_name);
    g_test_add_func("/refine/bad-names", test_bad_names);
    g_test_add_func("/refine/split", test_split);
    g_test_add_func("/refine/repeat", test_repeat);
    g_test_add_func("/refine/order", test_order);
    g_test_add_func("/refine/ignore", test_ignore);
    g_test_add_func("/refine/ignore-stray", test_ignore_stray);
    g_test_add_func("/refine/included", test_included);
    g_test_add_func("/refine/every-offer", test_every_offer);
    g_test_add_func("/refine/passing-over", test_passing_over);
    return test_run();
}
