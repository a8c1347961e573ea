/* How numbers are written, and which unit a formula has. */
#include "sheet/dimensions.h"
#include "support.h"
#include "tree/node.h"

static void assert_text(char *text, const char *expected) {
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

static void test_text(void) {
    static const struct {
        double value;
        ClewUnit unit;
        const char *text;
    } cases[] = {
        {0.03849, CLEW_UNIT_SECONDS, "38.5 ms"},
        {0.038, CLEW_UNIT_SECONDS, "38.0 ms"},
        {0.99996, CLEW_UNIT_SECONDS, "1.00 s"},
        {0.099996, CLEW_UNIT_SECONDS, "100 ms"},
        {-8.77e-5, CLEW_UNIT_SECONDS, "-87.7 µs"},
        {0, CLEW_UNIT_SECONDS, "0 s"},
        {7200.4, CLEW_UNIT_SECONDS, "7,200 s"},
        {8, CLEW_UNIT_BYTES, "8 B"},
        {100, CLEW_UNIT_BYTES, "100 B"},
        {21504000, CLEW_UNIT_BYTES, "21.5 MB"},
        {1.2e9, CLEW_UNIT_BYTES_PER_SECOND, "1.20 GB/s"},
        {0.9724, CLEW_UNIT_SHARE, "97.2%"},
        {1.2345671, CLEW_UNIT_INSTANT, "1.234567 s"},
        {0.0123456, CLEW_UNIT_INSTANT, "12.346 ms"},
        {32767, CLEW_UNIT_ID, "32767"},
        {-123456, CLEW_UNIT_NONE, "-123,456"},
        {1000, CLEW_UNIT_NONE, "1,000"},
        {0.25, CLEW_UNIT_NONE, "0.25"},
        {8.77e-5, CLEW_UNIT_NONE, "0.0000877"},
        {2e-12, CLEW_UNIT_NONE, "2e-12"},
        {1e300, CLEW_UNIT_SECONDS, "1e+300 s"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text(clew_quantity_text(cases[i].value, cases[i].unit), cases[i].text);
    assert_text(clew_quantity_text_apart(16392, CLEW_UNIT_BYTES, 8), "16.392 kB");
    assert_text(clew_quantity_tick_text(0.002, CLEW_UNIT_SECONDS, 0.001), "2 ms");
    assert_text(clew_quantity_tick_text(1.00002, CLEW_UNIT_INSTANT, 2e-5), "1.00002 s");
    g_assert_cmpuint(clew_quantity_whole_length("-1,234.5 s"), ==, 6);
    g_assert_cmpuint(clew_quantity_whole_length("100 ms"), ==, 3);
}

static ClewUnit unit_after(const char *script, const char *tree, const char *name) {
    g_autoptr(ClewHistory) history = test_history("pid,type,peer,bytes,time,duration,wait,heat "
                                                  "0,W,1,8,0,1,0.5,3 1,R,0,8,0.5,1,0,4");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *all = g_strconcat("pch step = ANY onall PROCS\n"
                                       "match run = step\n"
                                       "def ratio(a, b) = a / b\n"
                                       "def power(n) = if(n == 0, 1, power(n - 1) * duration)\n"
                                       "with run foreach proc compute lost = wait(leaf)\n"
                                       "with run foreach step compute kilo = 1000\n",
                                       script, NULL);
    g_autofree char *said = test_query(session, all);
    g_assert_null(strstr(said, "error:"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    return clew_sheet_unit(state->sheet, clew_state_find_match(state, clew_intern(tree))->tree,
                           clew_intern(name));
}

static void test_formulas(void) {
    static const char *const formulas[][12] = {
        [CLEW_UNIT_SECONDS] = {"sum(wait(leaf))", "max(lost(proc), 0.001)", "stddev(time(leaf))",
                               "abs(time(R) - time(W))", "if(bytes(W) > 8, duration, nil)",
                               "mean(map(proc, duration - lost))", "sum(lost(proc)) / count(proc)",
                               "(duration + wait(W)) / 2", "first(wait(where(leaf, peer == 0)))"},
        [CLEW_UNIT_BYTES] = {"sum(bytes(W)) + sum(bytes(R))", "bytes(leaf)[0] * NPROCS",
                             "-median(bytes(leaf))"},
        [CLEW_UNIT_BYTES_PER_SECOND] = {"ratio(sum(bytes(W)), duration)"},
        [CLEW_UNIT_PER_SECOND] = {"count(W) / duration"},
        [CLEW_UNIT_INSTANT] = {"time + duration", "min(time(leaf))"},
        [CLEW_UNIT_ID] = {"(peer(W) + 1) % NPROCS"},
        [CLEW_UNIT_NONE] = {"duration * 1000", "bytes(W) / 8", "duration * 10 * 10 * 10",
                            "duration * kilo", "bytes(W) / (8 * count(W))", "wait(W) / duration",
                            "duration + bytes(W)", "duration * heat(W)", "power(2)",
                            "duration * pow(10, 3)", "duration > 1"},
    };
    for (ClewUnit unit = 0; unit < G_N_ELEMENTS(formulas); unit++) {
        for (const char *const *formula = formulas[unit]; *formula; formula++) {
            g_autofree char *script =
                g_strconcat("with run foreach step compute x = ", *formula, NULL);
            if (unit_after(script, "run", "x") != unit)
                g_test_fail_printf("%s has another unit", *formula);
        }
    }
}

static void test_columns(void) {
    g_assert_cmpint(unit_after("with run foreach step compute total = sum(bytes(W))\n"
                               "with run foreach step compute x = total",
                               "run", "x"),
                    ==, CLEW_UNIT_BYTES);
    g_assert_cmpint(unit_after("with run foreach step compute x = first(digest(W))", "run", "x"),
                    ==, CLEW_UNIT_BITS);
    g_autofree char *digest = clew_value_label(clew_int(-2), CLEW_UNIT_BITS, 40);
    g_assert_cmpstr(digest, ==, "0xfffffffffffffffe");
    g_assert_cmpint(
        unit_after("with run foreach step compute lost = sum(lost(proc))", "run", "lost"), ==,
        CLEW_UNIT_SECONDS);
    g_assert_cmpint(unit_after("with run foreach step compute lost = bytes(W)", "run", "lost"), ==,
                    CLEW_UNIT_NONE);
    g_assert_cmpint(unit_after("with run foreach step compute bytes = count(W)", "run", "bytes"),
                    ==, CLEW_UNIT_NONE);
    g_assert_cmpint(
        unit_after("with run foreach step compute bytes = sum(bytes(W))", "run", "bytes"), ==,
        CLEW_UNIT_BYTES);
    g_assert_cmpint(
        unit_after("with mpi_profile foreach proc compute x = seconds / calls", "mpi_profile", "x"),
        ==, CLEW_UNIT_SECONDS);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/units/text", test_text);
    g_test_add_func("/units/formulas", test_formulas);
    g_test_add_func("/units/columns", test_columns);
    return test_run();
}
