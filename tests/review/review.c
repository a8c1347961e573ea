/* `clew record --check`, suppressions, and the formats for editors and code scanning. */
#include "replaying.h"

#include <glib/gstdio.h>

#define LEAK "{\nentry\nClew:leaked-request\n"

static TestResult run_flawed(const char *scenario, const char *options, int status) {
    g_autofree char *program = g_strconcat("flawed ", scenario, NULL);
    g_autofree char *command = record_command((Run){NULL, 2, options, program, "../review"});
    TestResult result = run_shell("%s", command);
    if (result.status != status)
        g_printerr("%s", result.err);
    g_assert_cmpint(result.status, ==, status);
    return result;
}

static void assert_says(const char *scenario, const char *options, int status, const char *part) {
    g_auto(TestResult) result = run_flawed(scenario, options, status);
    assert_contains(result.err, part);
}

static void test_status(void) {
    assert_says("sound", "--check", 0, "0 errors");
    assert_says("leak", "", 0, "recorded 2 ranks");
    assert_says("leak", "--check", 1, "error: leaked-request");
    assert_says("hangs", "--check", 1, "error: deadlock");
    assert_says("fails", "--check", 7, "0 errors");
    assert_says("unsafe", "--check", 0, "warning: unsafe-buffering");
    assert_says("unsafe", "--fail-on warning", 1, "warning: unsafe-buffering");
    g_auto(TestResult) unrecorded = run_clew("", "record --check -- true", 2);
}

static void test_discarding(void) {
    assert_says("sound", "--discard-passing", 0, "0 errors");
    g_assert_false(g_file_test(BUNDLE, G_FILE_TEST_EXISTS));
    assert_says("fails", "--discard-passing", 7, "0 errors");
    g_assert_true(g_file_test(BUNDLE, G_FILE_TEST_EXISTS));
}

static void test_script(void) {
    test_write_file("model.ari", "pch step = C_barrier onall PROCS\nmatch run = < step > END\n");
    assert_says("sound", "--script model.ari", 0, "0 errors");
    assert_says("unsafe", "--script model.ari", 1, "error: script");
    assert_says("unsafe", "--script model.ari --format gcc", 1, "\nmodel.ari:2: error: ");
    assert_says("sound", "--script missing.ari", 2, "missing.ari");
    g_assert_false(g_file_test(BUNDLE, G_FILE_TEST_EXISTS));
    test_write_file("model.ari", "match run = nonsense\n");
    assert_says("leak", "--script model.ari", 2, "error: leaked-request");
}

static void assert_silences(const char *entries, int status, const char *part) {
    test_write_file("known.supp", entries);
    g_auto(TestResult) result = run_clew("", "check " BUNDLE " --suppress known.supp", status);
    assert_contains(status == 2 ? result.err : result.out, part);
}

static void test_entries(void) {
    assert_says("twice", "--check", 1, "2 errors");
    assert_silences(LEAK "}\n", 0, "'entry' silenced 2 findings");
    assert_silences(LEAK "obj:*/libvendor.so\n}\n", 1, "1 error,");
    assert_silences(LEAK "...\nobj:libvendor*\nfun:leaks_t?ice\n}\n", 1, "1 silenced");
    assert_silences(LEAK "fun:MPI_Ibarrier\nfun:leak\n}\n", 1, "1 silenced");
    assert_silences(LEAK "fun:leak\n...\nfun:main\n}\n", 1, "1 silenced");
    assert_silences(LEAK "...\nsrc:scenario.h\n}\n", 0, "2 silenced");
    assert_silences(LEAK "fun:leak\nfun:main\n}\n", 1,
                    "known.supp:1: The entry 'entry' matched nothing.");
    assert_silences(LEAK "src:flawed.c:1\n}\n", 1, "0 silenced");
    assert_silences(LEAK "fun:main\n}\n", 1, "would with a line ...");
    assert_silences("{\nentry\nClew:deadlock,crash\n}\n", 1, "0 silenced");
    assert_silences(
        "\xef\xbb\xbf# both\r\n{\r\n libc\r\n Memcheck:Leak\r\n match-leak-kinds: all\r\n}\r\n"
        "{\r\n ours \r\n\tClew:leaked-*\r\n}",
        0, "known.supp:7: The entry 'ours' silenced 2");
    assert_silences("{\nentry\nClew:leaked-reqest\n}\n", 2, "did you mean 'leaked-request'");
    assert_silences("{\nClew:deadlock\nfun:main\n}\n", 2, "known.supp:3: expected Clew:KIND");
    assert_silences(LEAK "leak\n}\n", 2, "known.supp:4: expected fun:");
    assert_silences("\n" LEAK LEAK "}\n", 2, "known.supp:2: this entry has no closing }");
}

static void test_folded_cases(void) {
    assert_says("together", "--check", 1, "1 error,");
    assert_silences(LEAK "obj:libvendor.so\n}\n", 1, "only some cases of a finding");
    assert_silences(LEAK "obj:libvendor.so\n}\n" LEAK "fun:leak\n}\n", 0, "1 silenced");
}

static void test_writing(void) {
    const char *options = "--suppress new.supp --write-suppressions new.supp";
    assert_says("leak", options, 1, "added 1 entry");
    assert_says("together", options, 1, "added 2 entries");
    assert_says("together", "--write-suppressions new.supp", 1, "added 0 entries");
    assert_says("leak", "--light --write-suppressions new.supp", 1, "added 1 entry");
    assert_says("leak", "--light --suppress new.supp", 0, "1 silenced");
    assert_says("together", options, 0, "1 silenced");
    assert_says("leak", options, 0, "1 silenced");
    g_auto(TestResult) result = run_clew("", "check --json --suppress new.supp " BUNDLE, 0);
    g_autoptr(json_object) object = json_tokener_parse(result.out);
    g_assert_cmpstr(text_at(object, "silenced"), ==, "1");
    assert_contains(text_at(object, "suppressions"), "\"matched\": false");
}

static const char *point_at(json_object *log, const char *pointer) {
    json_object *found = NULL;
    json_pointer_getf(log, &found, "/runs/0/%s", pointer);
    return json_object_get_string(found);
}

static void test_formats(void) {
    g_autofree char *root = test_source_path(".");
    g_autofree char *here = g_get_current_dir();
    g_autofree char *bundle = g_build_filename(here, BUNDLE, NULL);
    g_autofree char *leak = marked_line("../../review/programs/flawed.c", "leak");
    g_autofree char *caller = marked_line("../../review/programs/flawed.c", "caller");
    g_autofree char *lines =
        g_strdup_printf("^tests/review/programs/flawed.c%s: error: Rank 0 .* \\[leaked-request\\]\n"
                        "tests/review/programs/flawed.c%s: note: called from leaks_twice$",
                        strchr(leak, ':'), strchr(caller, ':'));
    assert_says("twice", "--check", 1, "2 errors");
    g_assert_cmpint(g_chdir(root), ==, 0);
    g_auto(TestResult) gcc = test_clew("check", bundle, "--format=gcc");
    g_auto(TestResult) sarif = test_clew("check", bundle, "--format=sarif");
    g_assert_cmpint(g_chdir(here), ==, 0);
    if (!g_regex_match_simple(lines, gcc.out, G_REGEX_MULTILINE, 0))
        g_assert_cmpstr(gcc.out, ==, lines);
    g_autoptr(json_object) log = json_tokener_parse(sarif.out);
    g_assert_cmpint(sarif.status, ==, 1);
    g_assert_cmpstr(text_at(log, "version"), ==, "2.1.0");
    g_assert_cmpstr(point_at(log, "tool/driver/rules/0/id"), ==, "leaked-request");
    g_assert_cmpstr(point_at(log, "results/1/ruleIndex"), ==, "0");
    g_assert_cmpstr(point_at(log, "results/1/level"), ==, "error");
    assert_contains(point_at(log, "results/1/message/text"), "ranks {{0,1}}");
    g_assert_cmpstr(point_at(log, "results/1/locations/0/physicalLocation/artifactLocation/uri"),
                    ==, "tests/review/programs/flawed.c");
    g_assert_cmpstr(
        point_at(log, "results/1/stacks/0/frames/2/location/physicalLocation/region/startLine"), ==,
        strchr(caller, ':') + 1);
    g_assert_cmpstr(point_at(log, "results/0/stacks/0/frames/1/module"), ==, "libvendor.so");
}

/* What needs a real run; report.c has the rest. */
static void test_report(void) {
    assert_says("hangs secret-argument", "--check", 1, "deadlock");
    g_auto(TestResult) plain = run_clew("", "report " BUNDLE " -o plain.html", 0);
    g_auto(TestResult) full =
        run_clew("", "report " BUNDLE " -o full.html --with-source --with-command", 0);
    g_autofree char *brief = test_read_file("plain.html");
    g_autofree char *whole = test_read_file("full.html");
    g_autofree char *build = test_build_path("tests");
    const char *const private[] = {"secret-argument", "MPI_STATUS_IGNORE", build};
    assert_contains(brief, "The stack of MPI_Recv on ranks {0,1}:\n  hangs at flawed.c:");
    assert_contains(brief, "2 ranks in 1 class");
    for (gsize i = 0; i < G_N_ELEMENTS(private); i++) {
        g_assert_null(strstr(brief, private[i]));
        assert_contains(whole, private[i]);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/review/status", test_status);
    g_test_add_func("/review/discarding", test_discarding);
    g_test_add_func("/review/script", test_script);
    g_test_add_func("/review/suppressions/entries", test_entries);
    g_test_add_func("/review/suppressions/folded-cases", test_folded_cases);
    g_test_add_func("/review/suppressions/writing", test_writing);
    g_test_add_func("/review/formats", test_formats);
    g_test_add_func("/review/report", test_report);
    return test_run();
}
