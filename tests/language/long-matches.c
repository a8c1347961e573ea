/* Matches over millions of events. None of this is timed: the sizes are such that a quadratic
 * search would never end. */
#include "support.h"

#include "history/builder.h"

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
    g_autoptr(GString) alike = g_string_new("matchchain (ANY) U on 0");
    for (int i = 0; i < 60; i++)
        g_string_insert(alike, strlen("matchchain ("), "ANY | ");
    assert_prints(history, alike->str, "Expecting a U but encountered an R.");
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
    g_test_add_func("/long-matches/ten-million", test_ten_million);
    g_test_add_func("/long-matches/linear-failures", test_linear_failures);
    g_test_add_func("/long-matches/ordinary-shapes", test_ordinary_shapes);
    g_test_add_func("/long-matches/cancelling", test_cancelling_changes_nothing);
    return test_run();
}
