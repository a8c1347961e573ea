#include "support.h"

#include "formats/formats.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static char *scratch;

void test_init(int *argc, char ***argv) {
    g_test_init(argc, argv, NULL);
    scratch = g_dir_make_tmp("clew test XXXXXX", NULL);
    g_assert_nonnull(scratch);
    g_assert_no_errno(g_chdir(scratch));
    g_setenv("XDG_STATE_HOME", scratch, TRUE);
    g_setenv("XDG_DATA_HOME", scratch, TRUE);
    g_setenv("XDG_CACHE_HOME", scratch, TRUE);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return g_remove(path);
}

int test_run(void) {
    int status = g_test_run();
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return status;
}

char *test_source_path(const char *relative) {
    g_assert_nonnull(g_getenv("CLEW_SOURCE_ROOT"));
    return g_build_filename(g_getenv("CLEW_SOURCE_ROOT"), relative, NULL);
}

char *test_build_path(const char *relative) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

/* In place, since replacing or emptying a file waits for the disk, and some tests do it thousands
 * of times. */
void test_write_bytes(const char *path, const void *bytes, gsize size) {
    int file = g_open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    g_assert_no_errno(file);
    g_assert_cmpint(write(file, bytes, size), ==, (gssize)size);
    g_assert_no_errno(ftruncate(file, (off_t)size));
    g_assert_no_errno(close(file));
}

void test_write_file(const char *path, const char *text) {
    test_write_bytes(path, text, strlen(text));
}

char *test_read_file(const char *path) {
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return text;
}

static char *text_of(GBytes *bytes) {
    gsize size = g_bytes_get_size(bytes);
    return g_strndup(size ? g_bytes_get_data(bytes, NULL) : "", size);
}

TestResult test_spawn(const char *const *argv, const char *input) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "timeout", "--kill-after=10", "300", NULL);
    g_strv_builder_addv(builder, (const char **)argv);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) process =
        g_subprocess_newv((const char *const *)command,
                          G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                              G_SUBPROCESS_FLAGS_STDERR_PIPE,
                          &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) in = g_bytes_new(input, strlen(input));
    g_autoptr(GBytes) out = NULL;
    g_autoptr(GBytes) err = NULL;
    g_subprocess_communicate(process, in, NULL, &out, &err, &error);
    g_assert_no_error(error);
    int status = g_subprocess_get_if_exited(process) ? g_subprocess_get_exit_status(process)
                                                     : 128 + g_subprocess_get_term_sig(process);
    return (TestResult){status, text_of(out), text_of(err)};
}

TestResult test_spawn_clew(const char *const *arguments, const char *input) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, clew);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return test_spawn((const char *const *)command, input);
}

void test_result_clear(TestResult *result) {
    g_free(result->out);
    g_free(result->err);
}

ClewHistory *test_open_table(const char *table) {
    g_autoptr(GError) error = NULL;
    test_write_file("history.csv", table);
    ClewHistory *history = clew_history_open("history.csv", NULL, &error);
    g_assert_no_error(error);
    return history;
}

ClewHistory *test_history(const char *table) {
    g_autofree char *lines = g_strdelimit(g_strdup(table), " ", '\n');
    return test_open_table(lines);
}

static void append_report(const ClewReport *report, gpointer out) {
    g_string_append(out, report->text->str);
}

char *test_query(ClewSession *session, const char *script) {
    GString *out = g_string_new(NULL);
    g_autoptr(ClewSource) source = clew_source_new("test", script);
    g_autoptr(GError) error = NULL;
    if (!clew_session_run(session, source,
                          &(ClewRunOptions){.on_report = append_report, .data = out}, NULL,
                          &error)) {
        const ClewErrorPlace *place = clew_error_get_place(error);
        g_assert_nonnull(place);
        g_string_append_printf(out, "error: %u:%u: %s\n", place->line, place->column,
                               error->message);
    }
    return g_string_free(out, FALSE);
}

char *test_query_history(const ClewHistory *history, const char *script) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    return test_query(session, script);
}

char *test_without_detail(const char *text) {
    g_autoptr(GRegex) detail = g_regex_new("^  .*\n", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(detail, text, -1, 0, "", 0, NULL);
}
