/* clew query and clew info as scripts see them: exit status, messages, JSON and files. */
#include "support.h"

#include <glib/gstdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

static const char table[] =
    "pid,type,peer,bytes,note\n0,W,1,8,<b>&\"\n0,R,1,4,\n1,R,0,8,\n1,W,0,4,\n";

static void assert_refused(TestResult result, const char *message) {
    g_assert_cmpint(result.status, ==, 2);
    g_assert_cmpstr(result.out, ==, "");
    assert_contains(result.err, message);
    test_result_clear(&result);
}

static void test_unusable_traces(void) {
    static const char *const traces[][2] = {
        {"missing.clew", "clew: missing.clew: No such file or directory\n"},
        {"empty.csv", "clew: empty.csv: the file is empty\n"},
        {"letter.txt", "not a trace"},
        {"folder", "not a trace"},
        {"/bin/sh", "not a trace"},
    };
    test_write_file("empty.csv", "");
    test_write_file("letter.txt", "Dear colleague,\nthe run hangs.\n");
    g_mkdir("folder", 0777);
    for (gsize i = 0; i < G_N_ELEMENTS(traces); i++) {
        g_auto(TestResult) result = test_clew("info", traces[i][0]);
        g_assert_cmpstr(strchr(result.err, '\n'), ==, "\n");
        assert_refused(test_clew("info", traces[i][0]), traces[i][1]);
        assert_refused(test_clew("query", traces[i][0], "-e", "print 1"), traces[i][1]);
        assert_refused(test_clew("open", traces[i][0]), traces[i][1]);
    }
}

static void test_bad_usage(void) {
    assert_refused(test_clew("qeury"), "did you mean 'query'?");
    assert_refused(test_clew("query"), "name one trace");
    assert_refused(test_clew("query", "--jsn", "t.csv"), "--jsn");
    assert_refused(test_clew("query", "t.csv", "missing.ari"), "missing.ari: No such file");
    assert_refused(test_clew("query", "t.csv", "/dev/zero"), "at most 16 MiB");
}

static void test_error_points_at_typo(void) {
    test_write_file("typo.ari", "print 1\n\tprint \"é\" == NPROC\nprint 2\n");
    g_auto(TestResult) result = test_clew("query", "t.csv", "typo.ari");
    g_assert_cmpstr(result.out, ==, "1\n");
    g_assert_cmpstr(result.err, ==,
                    "typo.ari:2:15: unknown name 'NPROC'; did you mean 'NPROCS'?\n"
                    "     print \"é\" == NPROC\n"
                    "                  ^^^^^\n");
    g_assert_cmpint(result.status, ==, 2);
}

static void test_include_is_beside_script(void) {
    g_mkdir("models", 0777);
    test_write_file("models/main.ari", "include \"part.ari\"\nassert answer == 41\nprint answer");
    test_write_file("models/part.ari", "def answer = 42");
    g_auto(TestResult) result = test_clew("query", "t.csv", "models/main.ari");
    g_assert_cmpstr(result.out, ==, "Assertion failed.\n  answer = 42\n42\n");
    g_assert_cmpint(result.status, ==, 1);
}

static void assert_json(const char *line, const char *pointer, const char *expected) {
    g_autoptr(json_object) object = json_tokener_parse(line);
    json_object *found = NULL;
    g_assert_cmpint(json_pointer_get(object, pointer, &found), ==, 0);
    g_assert_cmpstr(json_object_to_json_string_ext(found, JSON_C_TO_STRING_NOSLASHESCAPE), ==,
                    expected);
}

static void test_json(void) {
    g_auto(TestResult) result = test_clew("query", "--json", "t.csv", "-e",
                                          "p = ANY onall PROCS\nmatch m = |[ p p ]|", "-e",
                                          "with m show bytes(leaf) wrt p; with m foreach proc "
                                          "assert pid; print note(W); print 0.1 + oops");
    g_auto(GStrv) lines = g_strsplit(result.out, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 7);
    assert_json(lines[0], "/kind", "\"p-chain\"");
    assert_json(lines[1], "/line", "2");
    assert_json(lines[1], "/ok", "false");
    assert_json(lines[1], "/match/status", "\"parallels failure\"");
    assert_json(lines[1], "/match/offences/0/second/path", "\"m/p[1]\"");
    assert_json(lines[1], "/match/witness/1/position", "1");
    assert_json(lines[2], "/plot/points/3",
                "{\"node\":\"W[1]\",\"path\":\"m/p[1]/proc[3]/"
                "W[1]\",\"pid\":1,\"value\":4,\"x\":1,\"y\":1,\"class\":0}");
    assert_json(lines[3], "/output", "[\"Assertion failed on 2 of 4 proc: {0,2}.\"]");
    assert_json(lines[3], "/failures/1/path", "\"m/p[1]/proc[2]\"");
    assert_json(lines[4], "/values/0/value", "\"<b>&\\\"\"");
    assert_json(lines[5], "/message", "\"unknown name 'oops'\"");
    g_assert_cmpint(result.status, ==, 2);
}

static void test_info(void) {
    test_write_file("hung.csv", "pid,type,peer,bytes,pending\n0,W,1,8,\n1,R,2,,1\n");
    g_auto(TestResult) text = test_clew("info", "hung.csv");
    assert_contains(text.out,
                    "Ranks      3\nEvents     1 Write\nWritten    8 bytes\nUnpaired   1 Write\n"
                    "Pending    {1}: a receive\n");
    g_auto(TestResult) json = test_clew("info", "hung.csv", "--json");
    assert_json(json.out, "/counts/W", "1");
    assert_json(json.out, "/pending/0/peer", "2");
}

static void test_plot_files(void) {
    static const char *const kinds[][2] = {{"png", "\x89PNG"}, {"svg", "<?xml"}, {"pdf", "%PDF"}};
    g_autoptr(GHashTable) pictures =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint i = 0; i < CLEW_N_PLOT_STYLES * G_N_ELEMENTS(kinds); i++) {
        const char *const *kind = kinds[i % G_N_ELEMENTS(kinds)];
        g_autofree char *name = g_strdup_printf("plot %u.%s", i, kind[0]);
        g_autofree char *script =
            g_strdup_printf("match m = REMAINDER; with m show bytes(leaf) wrt proc as %s to \"%s\"",
                            clew_plot_style_name(i / G_N_ELEMENTS(kinds)), name);
        g_auto(TestResult) result = test_clew("query", "t.csv", "-e", script);
        g_assert_cmpint(result.status, ==, 0);
        char *contents;
        gsize size;
        g_assert_true(g_file_get_contents(name, &contents, &size, NULL));
        g_assert_true(g_str_has_prefix(contents, kind[1]));
        g_assert_true(g_hash_table_add(pictures, g_bytes_new_take(contents, size)));
    }
}

static void test_plot_file_faults(void) {
    static const char *const faults[][2] = {{"nowhere/p.png", "cannot write nowhere/p.png"},
                                            {"p.gif", ".png, .svg or .pdf"}};
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *script = g_strdup_printf(
            "match m = REMAINDER; with m show bytes(W) wrt W to \"%s\"", faults[i][0]);
        g_auto(TestResult) result = test_clew("query", "t.csv", "-e", script);
        assert_contains(result.err, faults[i][1]);
        g_assert_cmpint(result.status, ==, 2);
        g_assert_false(g_file_test(faults[i][0], G_FILE_TEST_EXISTS));
    }
}

static void test_confined_script(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type,bytes 0,U,1");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(GError) error = NULL;
    test_write_file("private.ari", "print 1");
    g_autoptr(ClewSource) source = clew_source_new(
        "saved",
        "include \"ring\"; match m = REMAINDER; with m show bytes(U) wrt U to \"planted.png\"\n"
        "include \"private.ari\"");
    g_assert_false(clew_session_run(session, source,
                                    &(ClewRunOptions){.files = CLEW_FILES_CONFINED}, NULL, &error));
    g_assert_cmpuint(clew_error_get_place(error)->line, ==, 2);
    g_assert_false(g_file_test("planted.png", G_FILE_TEST_EXISTS));
}

static void test_select_is_logged_as_its_node(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U 1,U");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_free(test_query(session, "match m = REMAINDER"));
    g_autoptr(ClewState) matched = clew_session_dup_state(session);
    const ClewTree *tree = clew_state_latest_match(matched)->tree;
    g_autoptr(ClewSource) source =
        clew_source_new("window", "with select foreach U compute a = pid(select)");
    g_assert_true(clew_session_run(session, source,
                                   &(ClewRunOptions){.selection = clew_node(tree, 4)}, NULL, NULL));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    g_autofree char *again = g_strdup_printf("%s\n%s\nprint a(U)", (char *)state->script->pdata[0],
                                             (char *)state->script->pdata[1]);
    g_autofree char *output = test_query_history(history, again);
    g_assert_true(g_str_has_suffix(output, "processes.\n1\n"));
}

static void test_every_command_gives_errors_as_json(void) {
    static const char *const commands[][5] = {
        {"info", "--json", "gone.csv"},
        {"check", "--json", "gone.csv"},
        {"infer", "--json", "gone.csv"},
        {"diff", "--json", "t.csv", "gone.csv"},
        {"topology", "layout", "--json", "gone.csv"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(TestResult) result = test_spawn_clew(commands[i], "");
        g_assert_cmpint(result.status, ==, 2);
        g_assert_true(g_str_has_prefix(result.out, "{\"kind\":\"error\""));
        assert_contains(result.err, "gone.csv");
    }
}

static void test_operands(void) {
    g_auto(TestResult) piped = test_spawn_clew(
        (const char *const[]){"query", "-", "-e", "print NPROCS", NULL}, "pid,type\n6,U\n");
    g_assert_cmpstr(piped.out, ==, "7\n");
    g_auto(TestResult) swapped = test_clew("query", "model.ari", "t.csv");
    assert_contains(swapped.err, "the trace comes first");
    g_auto(TestResult) days = test_clew("record", "--timeout", "1d", "true");
    assert_contains(days.err, "--timeout takes 0 to 2147483 seconds, as in 90, 5m or 2h");
    g_auto(TestResult) hours = test_clew("record", "--timeout", "597h", "true");
    assert_contains(hours.err, "--timeout takes");
    g_auto(TestResult) minutes = test_clew("record", "--timeout", "597m", "true");
    g_assert_null(strstr(minutes.err, "--timeout takes"));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    test_write_file("t.csv", table);
    g_test_add_func("/query/unusable-traces", test_unusable_traces);
    g_test_add_func("/query/bad-usage", test_bad_usage);
    g_test_add_func("/query/typo", test_error_points_at_typo);
    g_test_add_func("/query/include", test_include_is_beside_script);
    g_test_add_func("/query/json", test_json);
    g_test_add_func("/query/json-errors", test_every_command_gives_errors_as_json);
    g_test_add_func("/query/operands", test_operands);
    g_test_add_func("/query/info", test_info);
    g_test_add_func("/query/plot-files", test_plot_files);
    g_test_add_func("/query/plot-file-faults", test_plot_file_faults);
    g_test_add_func("/query/confined-script", test_confined_script);
    g_test_add_func("/query/select", test_select_is_logged_as_its_node);
    return test_run();
}
