/* No text reaches a terminal as control characters, and commands are quoted as a shell reads them.
 */
#include "base/quoting.h"
#include "support.h"

#include <json.h>

/* ESC, BEL, DEL, the one-byte CSI, and two overrides of direction. */
#define CONTROLS "\033\a\177\302\233\342\200\256\342\201\246"
#define SPELLED "\\u001b\\u0007\\u007f\\u009b\\u202e\\u2066"

static void write_trace(void) {
    test_write_file("t.csv", "pid,type,op\n0,U,a" CONTROLS "b\n");
}

static void test_script(void) {
    write_trace();
    g_auto(TestResult) result =
        test_clew("query", "t.csv", "-e", "match all = REMAINDER; print \"é" CONTROLS "\"", "-e",
                  "print unknown # " CONTROLS);
    assert_contains(result.out, "é" SPELLED "\n");
    assert_contains(result.err, "unknown");
    g_assert_null(strpbrk(result.err, "\033\a\177\233\256\246"));
}

static void test_trace(void) {
    write_trace();
    g_auto(TestResult) result =
        test_clew("query", "t.csv", "-e", "match all = REMAINDER; with all foreach U print op");
    assert_contains(result.out, "a      b");
}

static void test_json_keeps_its_values(void) {
    write_trace();
    g_auto(TestResult) result = test_clew("query", "t.csv", "--json", "-e",
                                          "match all = REMAINDER; print \"" CONTROLS "\"");
    assert_contains(result.out, SPELLED);
    json_object *report = json_tokener_parse(strchr(result.out, '\n'));
    json_object *output = json_object_array_get_idx(json_object_object_get(report, "output"), 0);
    g_assert_cmpstr(json_object_get_string(output), ==, CONTROLS);
    json_object_put(report);
}

static void test_file_name(void) {
    g_auto(TestResult) result = test_clew("info", CONTROLS "\r\233\342.csv");
    assert_contains(result.err, SPELLED "\\u000d\uFFFD\uFFFD.csv");
}

/* Five bytes, so that the ends of the buffers fall at every place within a character. */
static void test_long_text(void) {
    g_autoptr(GString) script = g_string_new("match all = REMAINDER; print \"");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 20000; i++) {
        g_string_append(script, "€\302\233");
        g_string_append(expected, "€\\u009b");
    }
    write_trace();
    test_write_file("long.ari", g_string_append_c(script, '"')->str);
    g_auto(TestResult) result = test_clew("query", "t.csv", "long.ari");
    g_assert_nonnull(strstr(result.out, expected->str));
}

static void test_quoting(void) {
    char *command[] = {"printf", "[%s]", "",  "a b",  "it's",           "{a,b}",
                       "~",      "$x",   "é", "\377", "'\\\n" CONTROLS, NULL};
    g_autofree char *line = clew_quote_command(command);
    g_assert_null(strpbrk(line, "\n\033\a\177\233\256\377"));
    g_auto(TestResult) result = test_spawn((const char *[]){"bash", "-c", line, NULL}, "");
    g_assert_cmpstr(result.out, ==, "[][a b][it's][{a,b}][~][$x][é][\377]['\\\n" CONTROLS "]");
    g_autofree char *no_assignment = clew_quote_command((char *[]){"a=b", "c=d", NULL});
    g_assert_cmpstr(no_assignment, ==, "'a=b' c=d");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/terminal/script", test_script);
    g_test_add_func("/terminal/trace", test_trace);
    g_test_add_func("/terminal/json-keeps-its-values", test_json_keeps_its_values);
    g_test_add_func("/terminal/file-name", test_file_name);
    g_test_add_func("/terminal/long-text", test_long_text);
    g_test_add_func("/terminal/quoting", test_quoting);
    return test_run();
}
