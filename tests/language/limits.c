/* Input past each stated limit is refused by name, and large input within them works. None of this
 * is timed: where cost matters, the sizes are such that a quadratic search would never end. */
#include "support.h"

#include "history/builder.h"

static char *repeated(const char *text, guint times) {
    GString *out = g_string_new(NULL);
    while (times-- > 0)
        g_string_append(out, text);
    return g_string_free(out, FALSE);
}

static void assert_refused(const char *script, const char *message) {
    g_autoptr(ClewHistory) history = test_history("pid,type,peer 0,W,1 1,R,0");
    g_autofree char *output = test_query_history(history, script);
    assert_contains(output, "error: ");
    assert_contains(output, message);
}

static void test_nesting(void) {
    static const char *const forms[][3] = {
        {"print ", "(", "limit of 200"},      {"print ", "abs(", "limit of 200"},
        {"print ", "{", "limit of 200"},      {"print 1", "[1", "limit of 200"},
        {"c = ", "(", "limit of 200"},        {"c = ", "<: ", "limit of 200"},
        {"match m = ", "< ", "limit of 200"}, {"print 1", " + 1", "limit of 1000"},
        {"c = W", "? ", "limit of 1000"},     {"c = W", " W", "limit of 50000"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *many = repeated(forms[i][1], 100000);
        g_autofree char *script = g_strconcat(forms[i][0], many, NULL);
        assert_refused(script, forms[i][2]);
    }
}

static void test_definitions_written_out(void) {
    static const char *const forms[][3] = {
        {"c = W\n", "c = c c\n", "limit of 50000"},
        {"c = W\n", "c = c\n", "limit of 1000"},
        {"def f(x) = x\n", "def f(x) = f(x)\n", "limit of 1000"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *many = repeated(forms[i][1], 1100);
        g_autofree char *script = g_strconcat(forms[i][0], many, NULL);
        assert_refused(script, forms[i][2]);
    }
}

static void test_counts_and_sets(void) {
    assert_refused("matchchain W^100000001 on 0", "limit of 100000000");
    assert_refused("print {0..4194304}", "limit of 4194304");
    assert_refused("print {-9223372036854775807..9223372036854775807}", "limit of 4194304");
    assert_refused("print 9223372036854775808", "too large");
}

static void test_recursion(void) {
    assert_refused("def f(n) = f(n + 1); print f(0)", "limit of 200 deep");
    assert_refused("def f(n) = if(n, f(n - 1) + f(n - 1), 1); print f(90)",
                   "limit of 1000000 calls");
    test_write_file("self.ari", "include \"self.ari\"");
    assert_refused("include \"self.ari\"", "limit of 16");
    for (int level = 0; level < 12; level++) {
        g_autofree char *name = g_strdup_printf("tree%d.ari", level);
        g_autofree char *line = g_strdup_printf("include \"tree%d.ari\"\n", level + 1);
        g_autofree char *text = repeated(line, level < 11 ? 10 : 0);
        test_write_file(name, text);
    }
    assert_refused("include \"tree0.ari\"", "limit of 1000");
}

static void test_step_limit(void) {
    assert_refused("matchchain ((U?)^100000000)^100000000 on 0", "step limit");
}

static void test_process_numbers(void) {
    test_write_file("far.csv", "pid,type,peer\n0,W,1048576\n");
    g_auto(TestResult) result = test_clew("info", "far.csv");
    assert_contains(result.err,
                    "far.csv:2: peer is '1048576', but must be a whole number from 0 to 1048575");
    g_assert_cmpint(result.status, ==, 2);
}

/* Process 0 goes through `types` again and again; process 1 reads what it writes. */
static ClewHistory *long_history(const char *types, guint32 n_events) {
    g_autoptr(ClewBuilder) builder = clew_builder_new("long", "test");
    for (guint32 i = 0; i < n_events; i++) {
        char letter = types[i % strlen(types)];
        clew_builder_add(builder, 0, (ClewType)strcspn(CLEW_TYPE_LETTERS, (char[]){letter, '\0'}),
                         NULL);
    }
    for (guint32 i = 0; i < n_events; i++)
        if (types[i % strlen(types)] == 'W')
            clew_builder_link(builder, i, clew_builder_add(builder, 1, CLEW_READ, NULL));
    return clew_builder_finish(builder, CLEW_CYCLES_REFUSE, NULL, NULL);
}

static void assert_prints(const ClewHistory *history, const char *script, const char *part) {
    g_autofree char *output = test_query_history(history, script);
    assert_contains(output, part);
}

static void test_ten_million(void) {
    g_autoptr(ClewHistory) history = long_history("U", 10000000);
    assert_prints(history, "p = U* U onall {0}; match m = p END; print leaf(last)",
                  "\nU[9999999]\n");
}

static void test_linear_failures(void) {
    static const char failure[] = "Expecting a W but encountered the Right Cursor.";
    g_autoptr(ClewHistory) history = long_history("WWWR", 1000000);
    assert_prints(history, "matchchain (W+ R?)+ U on 0", failure);
    assert_prints(history, "matchchain ((W + R)*)* (W* R*)* U on 0", failure);
    assert_prints(history, "matchchain (W^2 + W + R)* U on 0", failure);
}

static void test_ordinary_shapes(void) {
    g_autoptr(ClewHistory) history = long_history("WR", 400000);
    assert_prints(history, "matchchain (W* | R*) U on 0",
                  "Expecting a U but encountered the Right Cursor.");
    assert_prints(history, "matchchain (W | R)* on 0", "Match succeeded.");
    assert_prints(history, "matchchain <: W @ R :>* on 0 wrt {W}", "using 2 processes");
    assert_prints(history, "matchchain (q: W R[pid == pid(q)])* U on 0", "Chain failure");
    g_autofree char *operands = repeated("ANY | ", 60);
    g_autofree char *alike = g_strconcat("matchchain (", operands, "ANY) U on 0", NULL);
    assert_prints(history, alike, "Expecting a U but encountered an R.");
}

static void cancel_while_matching(const char *stage, double fraction G_GNUC_UNUSED,
                                  gpointer cancellable) {
    if (g_str_equal(stage, "Matching"))
        g_cancellable_cancel(cancellable);
}

static void test_cancelling_changes_nothing(void) {
    g_autoptr(ClewHistory) history = long_history("U", 200000);
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewSource) source = clew_source_new("test", "p = U onall {0}; match m = p*");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    ClewRunOptions options = {.progress =
                                  &(ClewProgress){cancellable, cancel_while_matching, cancellable}};
    g_assert_false(clew_session_run(session, source, &options, NULL, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_autofree char *output = test_query(session, "match m = p*; print count(p)");
    assert_contains(output, "\n200000\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/limits/nesting", test_nesting);
    g_test_add_func("/limits/definitions-written-out", test_definitions_written_out);
    g_test_add_func("/limits/counts-and-sets", test_counts_and_sets);
    g_test_add_func("/limits/recursion", test_recursion);
    g_test_add_func("/limits/steps", test_step_limit);
    g_test_add_func("/limits/process-numbers", test_process_numbers);
    g_test_add_func("/limits/ten-million", test_ten_million);
    g_test_add_func("/limits/linear-failures", test_linear_failures);
    g_test_add_func("/limits/ordinary-shapes", test_ordinary_shapes);
    g_test_add_func("/limits/cancelling", test_cancelling_changes_nothing);
    return test_run();
}
