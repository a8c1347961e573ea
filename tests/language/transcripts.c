/* Runs the transcripts in the manual and in tests/language/transcripts, detail lines included.
 *
 * A block fenced as csv is a trace and starts a session. In one fenced as clew, lines that start
 * with "? " or "> " are typed, and the rest is what they have to print. */
#include "support.h"

#include "sheet/builtins.h"

static void check_transcript(ClewSession *session, const char *block, const char *path) {
    g_autoptr(GRegex) exchange =
        g_regex_new("^\\? (.*\n(?:> .*\n)*)((?:(?!\\? ).*\n)*)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) continuation = g_regex_new("^> ", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_assert_true(g_str_has_prefix(block, "? "));
    for (g_regex_match(exchange, block, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *typed = g_match_info_fetch(match, 1);
        g_autofree char *expected = g_match_info_fetch(match, 2);
        g_autofree char *script = g_regex_replace_literal(continuation, typed, -1, 0, "", 0, NULL);
        g_autofree char *got = test_query(session, script);
        if (!g_str_equal(got, expected)) {
            g_printerr("In %s:\n? %sprints\n%sin place of\n%s\n", path, typed, got, expected);
            g_test_fail();
        }
    }
}

static ClewSession *open_session(const char *table) {
    g_autoptr(ClewHistory) history = test_open_table(table);
    return clew_session_new(history);
}

static GMatchInfo *find_blocks(const char *text) {
    g_autoptr(GRegex) fence =
        g_regex_new("^```(csv|clew)\n(.*?)^```$", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    GMatchInfo *match;
    g_assert_true(g_regex_match(fence, text, 0, &match));
    return match;
}

static void test_transcripts(gconstpointer path) {
    g_autofree char *text = test_read_file(path);
    g_autoptr(ClewSession) session = NULL;
    g_autoptr(GMatchInfo) blocks = find_blocks(text);
    for (; g_match_info_matches(blocks); g_match_info_next(blocks, NULL)) {
        g_autofree char *kind = g_match_info_fetch(blocks, 1);
        g_autofree char *body = g_match_info_fetch(blocks, 2);
        if (g_str_equal(kind, "clew")) {
            check_transcript(session, body, path);
            continue;
        }
        g_clear_pointer(&session, clew_session_free);
        session = open_session(body);
    }
}

static char *in_table_cell(const char *text) {
    GString *cell = g_string_new(text);
    g_string_replace(cell, "|", "\\|", 0);
    return g_string_free(cell, FALSE);
}

static void test_definitions_before_an_error_stay(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(ClewState) before = clew_session_dup_state(session);
    g_free(test_query(session, "set far = {7}"));
    g_autoptr(ClewState) unchanged = clew_session_dup_state(session);
    g_assert_true(unchanged == before);
    g_free(test_query(session, "def a = 1; def b = a + 1; set far = {7}; def c = 3"));
    g_autoptr(ClewState) after = clew_session_dup_state(session);
    g_autofree char *said = test_query(session, "print b");
    g_assert_cmpstr(said, ==, "2\n");
    g_assert_cmpuint(g_hash_table_size(after->definitions), ==, 2);
    g_assert_cmpuint(after->script->len, ==, 2);
    g_assert_cmpuint(g_hash_table_size(before->definitions), ==, 0);
}

/* Each example gives its result on the manual's first trace, and the manual lists just these. */
static void test_builtins(void) {
    g_autofree char *path = test_source_path("docs/language.md");
    g_autofree char *manual = test_read_file(path);
    g_autoptr(GMatchInfo) blocks = find_blocks(manual);
    g_autofree char *ring = g_match_info_fetch(blocks, 2);
    g_autoptr(ClewSession) session = open_session(ring);
    g_free(test_query(session,
                      "pch step = send: W receive: R onall PROCS; match run = < step* END >"));
    for (const ClewBuiltinGroup *group = clew_builtin_groups; group->title; group++) {
        for (const ClewBuiltin *builtin = group->rows; builtin->name; builtin++) {
            g_autofree char *script = g_strconcat("print ", builtin->example, NULL);
            g_autofree char *output = test_query(session, script);
            g_autofree char *result = test_without_detail(output);
            g_assert_cmpstr(g_strchomp(result), ==, builtin->result);
            g_autofree char *signature = in_table_cell(builtin->signature);
            g_autofree char *row =
                g_strdup_printf("| `%s` | %s | `%s` | `%s` |\n", signature, builtin->help,
                                builtin->example, builtin->result);
            if (!strstr(manual, row)) {
                g_printerr("docs/language.md lacks, under %s: %s", group->title, row);
                g_test_fail();
            }
        }
    }
}

static void add_transcripts(const char *name, char *path) {
    g_autofree char *test = g_strconcat("/transcripts/", name, NULL);
    g_test_add_data_func_full(test, path, test_transcripts, g_free);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    g_autofree char *folder = test_source_path("tests/language/transcripts");
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(dir));)
        add_transcripts(name, g_build_filename(folder, name, NULL));
    add_transcripts("manual", test_source_path("docs/language.md"));
    g_test_add_func("/transcripts/definitions", test_definitions_before_an_error_stay);
    g_test_add_func("/transcripts/builtins", test_builtins);
    return test_run();
}
