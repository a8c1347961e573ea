/* A replay runs no command that the user has not chosen. */
#include "formats/storage/manifest.h"
#include "replaying.h"

#include <glib/gstdio.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#define STRANGER "XDG_STATE_HOME=\"$PWD/stranger\""
#define RAN "the command ran\n"

static char *launch(void) {
    g_autofree char *run = launch_image();
    return g_strconcat("sh -c 'echo the command ran; exec \"$@\"' - ", run, NULL);
}

static void record_here(const char *options) {
    g_autofree char *command = launch();
    g_free(record_launch(command, options, 0));
}

/* NULL removes the key. */
static void set_key(const char *key, const char *json) {
    g_autoptr(json_object) manifest = clew_manifest_load(BUNDLE, NULL, NULL);
    json_object_object_del(manifest, key);
    if (json)
        json_object_object_add(manifest, key, json_tokener_parse(json));
    g_assert_true(clew_manifest_save(manifest, BUNDLE, NULL));
}

static void assert_runs(const char *prefix, const char *arguments) {
    g_auto(TestResult) result = replay(prefix, arguments, 0);
    assert_contains(result.out, RAN);
}

static void assert_refuses(const char *prefix, const char *arguments, const char *reason) {
    g_auto(TestResult) result = replay(prefix, arguments, 2);
    assert_contains(result.err, reason);
    g_assert_null(strstr(result.out, RAN));
    g_assert_null(strstr(result.err, RAN));
}

static void test_stranger(void) {
    g_autofree char *command = launch();
    g_autofree char *given = g_strconcat("-- ", command, NULL);
    record_here("");
    assert_runs("", "");
    assert_refuses(STRANGER, "", "sh -c 'echo the command ran; exec");
    assert_refuses("echo y | " STRANGER, "--json", "Add --yes");
    assert_runs(STRANGER, "--yes");
    assert_runs(STRANGER, given);
}

static void test_changed(void) {
    static const char *const changes[][2] = {{"command", "[\"echo\", \"the command ran\"]"},
                                             {"folder", "\"/\""},
                                             {"mpi", "\"mpich\""},
                                             {"signature", "\"\""},
                                             {"signature", NULL}};
    record_here("");
    g_autofree char *whole = test_read_file(BUNDLE "/" CLEW_MANIFEST);
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        test_write_file(BUNDLE "/" CLEW_MANIFEST, whole);
        set_key(changes[i][0], changes[i][1]);
        assert_refuses("", "", "Add --yes");
    }
}

static void test_key_that_others_can_read(void) {
    record_here("");
    g_assert_no_errno(g_chmod("clew/key", 0644));
    assert_refuses("", "", "Add --yes");
    record_here("");
    assert_runs("", "");
}

static void test_without_home(void) {
    g_autofree char *state = g_strdup(g_getenv("XDG_STATE_HOME"));
    g_setenv("XDG_STATE_HOME", "/dev/null/none", TRUE);
    record_here("");
    g_setenv("XDG_STATE_HOME", state, TRUE);
    assert_refuses("", "", "Add --yes");
}

static void test_without_command(void) {
    record_here("");
    set_key("command", NULL);
    set_key("folder", NULL);
    assert_refuses("", "--yes", "needs -- COMMAND");
    g_assert_no_errno(g_remove(BUNDLE "/" CLEW_MANIFEST));
    assert_refuses("", "--yes", "needs -- COMMAND");
}

/* Returns all that the terminal shows. */
static char *answer(const char *keys, int expected) {
    g_autofree char *clew = test_build_path("app/clew");
    GString *shown = g_string_new(NULL);
    int terminal;
    pid_t pid = forkpty(&terminal, NULL, NULL, NULL);
    if (pid == 0) {
        execl(clew, clew, "replay", BUNDLE, "--timeout", "120", NULL);
        _exit(127);
    }
    for (char byte; read(terminal, &byte, 1) == 1;)
        if (g_str_has_suffix(g_string_append_c(shown, byte)->str, "Run it? [y/N] "))
            g_assert_cmpint(write(terminal, keys, strlen(keys)), >, 0);
    int status;
    g_assert_cmpint(waitpid(pid, &status, 0), ==, pid);
    g_assert_cmpint(WEXITSTATUS(status), ==, expected);
    close(terminal);
    return g_string_free(shown, FALSE);
}

static void test_terminal(void) {
    static const char *const refusals[] = {"\n", "n\n", "yesterday\n", "\x04"};
    record_here("");
    set_key("signature", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autofree char *shown = answer(refusals[i], 2);
        assert_contains(shown, "  sh -c 'echo the command ran; exec");
        assert_contains(shown, "nothing was run");
    }
    g_autofree char *shown = answer("y\n", 0);
    assert_contains(shown, "the command ran\r\n");
}

static void test_mpi_is_remembered(void) {
    if (skip_without_mpi("openmpi"))
        return;
    record_here("");
    set_key("mpi", "\"openmpi\"");
    g_auto(TestResult) read = replay("", "-- printenv LD_PRELOAD", 2);
    assert_contains(read.out, "libclew-openmpi.so");
    set_key("mpi", "\"../../planted\"");
    g_auto(TestResult) ignored = replay("", "-- printenv LD_PRELOAD", 2);
    assert_contains(ignored.out, "libclew-mpich.so");
    record_here("--mpi mpich");
    g_autoptr(json_object) manifest = clew_manifest_load(BUNDLE, NULL, NULL);
    g_assert_cmpstr(text_at(manifest, "mpi"), ==, "mpich");
    assert_runs("", "");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/consent/stranger", test_stranger);
    g_test_add_func("/consent/changed", test_changed);
    g_test_add_func("/consent/key-that-others-can-read", test_key_that_others_can_read);
    g_test_add_func("/consent/without-home", test_without_home);
    g_test_add_func("/consent/without-command", test_without_command);
    g_test_add_func("/consent/terminal", test_terminal);
    g_test_add_func("/consent/mpi-is-remembered", test_mpi_is_remembered);
    return test_run();
}
