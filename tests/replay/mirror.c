/* A replay leaves the files under its folder as they were, and nothing of its own behind. */
#include "replaying.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#define BREAK "-e 'match all = REMAINDER; break before where(R, pid == 0)[0]'"
#define WITHOUT_MOUNTS "SLURM_JOB_ID=1"
/* So the ranks seem to have run on another host. */
#define ELSEWHERE "unshare --map-root-user --uts sh -c 'hostname login && exec \"$0\" \"$@\"'"

static char *top;

static const char *const files = "mkdir -p sub/deep gone ../outside/results\n"
                                 "for name in log old doomed sub/deep/out gone/a by-argument \\\n"
                                 "  by-option by-variable by-alias by-script linked absolute \\\n"
                                 "  ../input ../outside/results/out ../outside/single\n"
                                 "do echo recorded > $name; done\n"
                                 "yes recorded | head -c 3000000 | tee large > ../outside/large\n"
                                 "ln -s linked relative-link\n"
                                 "ln -s \"$PWD/absolute\" sub/absolute-link\n"
                                 "ln -s ../outside/results ../outside/single .\n"
                                 "ln -s ../outside/large large-link\n"
                                 "ln -s ../outside/new dangling\n"
                                 "ln -s loop loop\n"
                                 "ln -s run ../alias\n";

/* Only a replay does these. Each is checked, so the mirror has to behave as the folder would. */
static const char *const deeds =
    "set -e\n"
    "test -n \"$CLEW_REPLAY\" || exit 0\n"
    "change() { grep -q recorded \"$1\"; echo replayed >> \"$1\"; grep -q replayed \"$1\"; }\n"
    "for name in log sub/deep/out large large-link relative-link sub/absolute-link results/out \\\n"
    "  single \"$1\" \"${2#--out=}\" \"$3\" \"$RESULT\"\n"
    "do change \"$name\"; done\n"
    "grep -l replayed linked absolute by-argument by-option by-alias by-variable | wc -l >&2\n"
    "grep -q recorded ../input\n"
    "mv old new; mv sub moved; rm -r doomed gone; echo new > dangling; : > large\n"
    "mkdir locked; touch locked/in; chmod 0 locked\n"
    "echo done all >&2\n";

static void shell(const char *command) {
    g_auto(TestResult) result = run_shell("%s", command);
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpint(result.status, ==, 0);
}

static char *describe_files(void) {
    g_auto(TestResult) result =
        run_shell("cd .. && find . -mindepth 1 \\( -type d -printf '%%p %%m\\n' \\) -o "
                  "-printf '%%p %%m %%T@ %%l\\n' -type f -exec cksum {} + | sort");
    assert_contains(result.out, "./run/log");
    return g_steal_pointer(&result.out);
}

static void assert_files_are(const char *expected) {
    g_autofree char *now = describe_files();
    g_assert_cmpstr(now, ==, expected);
}

/* Moves into a new folder, records `script` before a run there, and describes the files. The
 * temporary folder is among them. */
static char *record_script(const char *script) {
    g_autofree char *place = g_build_filename(top, "case XXXXXX", NULL);
    g_assert_no_errno(g_chdir(g_mkdtemp(place)));
    g_autofree char *temporary = g_build_filename(place, "tmp", NULL);
    g_autofree char *result = g_build_filename(place, "run", "by-variable", NULL);
    g_assert_no_errno(g_mkdir("tmp", 0777));
    g_assert_no_errno(g_mkdir("run", 0777));
    g_assert_no_errno(g_chdir("run"));
    g_setenv("TMPDIR", temporary, TRUE);
    g_setenv("RESULT", result, TRUE);
    shell(files);
    test_write_file("script", script);
    g_autofree char *run = launch_image();
    g_autofree char *launch =
        g_strconcat("sh -c 'sh script \"$@\" && shift 3 && exec \"$@\"' - \"$PWD/by-argument\" "
                    "\"--out=$PWD/by-option\" \"$PWD/../alias/by-alias\" ",
                    run, NULL);
    g_free(record_launch(launch, "--yield", 0));
    return describe_files();
}

static gboolean skip_without_namespaces(void) {
    g_auto(TestResult) result = run_shell("unshare --map-root-user --mount --uts true");
    if (result.status != 0)
        g_test_skip("this system gives users no namespaces");
    return result.status != 0;
}

static void assert_spares(const char *before, const char *prefix, const char *arguments) {
    g_auto(TestResult) result = replay(prefix, arguments, 0);
    assert_contains(result.err, "6\ndone all\n");
    assert_contains(result.err, "is dropped");
    assert_files_are(before);
}

static void test_deeds(gconstpointer prefix) {
    g_autofree char *before = record_script(deeds);
    assert_spares(before, prefix, "");
    assert_spares(before, prefix, BREAK);
}

static void test_in_place(void) {
    g_free(record_script("test -z \"$CLEW_REPLAY\" || echo replayed >> log"));
    g_auto(TestResult) result = replay("", "--in-place", 0);
    g_autofree char *log = test_read_file("log");
    g_assert_cmpstr(log, ==, "recorded\nreplayed\n");
    g_assert_null(strstr(result.err, "mirror"));
}

static void test_given_command_elsewhere(void) {
    g_autofree char *before = record_script("");
    g_autofree char *run = launch_image();
    g_autofree char *clew = test_build_path("app/clew");
    g_auto(TestResult) result =
        run_shell("cd ../outside && " WITHOUT_MOUNTS " '%s' replay ../run/" BUNDLE " --timeout 120 "
                  "-- sh -c 'rm single ../run/log \"$0\" && exec \"$@\"' \"$OLDPWD/old\" %s",
                  clew, run);
    g_assert_cmpint(result.status, ==, 0);
    assert_files_are(before);
}

static void test_killed(void) {
    g_autofree char *before =
        record_script("test -z \"$CLEW_REPLAY\" || { : > log; kill -KILL $(cat ../../pid); }");
    g_auto(TestResult) result =
        replay("sh -c 'echo $$ > ../../pid && exec \"$0\" \"$@\"'", "", 128 + SIGKILL);
    shell("timeout 60 sh -c 'while ls -A ../tmp | grep -q clew; do sleep 0.1; done'");
    assert_files_are(before);
}

static void test_path_in_script(void) {
    if (skip_without_namespaces())
        return;
    g_autofree char *before = record_script("test -n \"$CLEW_REPLAY\" || { pwd > home; exit; }\n"
                                            "cd \"$(cat home)\" && rm by-script");
    g_auto(TestResult) covered = replay("", "", 0);
    assert_files_are(before);
    g_auto(TestResult) scratch_within = replay("TMPDIR=\"$PWD\"", BREAK, 0);
    assert_files_are(before);
    g_auto(TestResult) stopped = replay(WITHOUT_MOUNTS, "", 2);
    assert_contains(stopped.err, "a process starts in the recorded folder itself");
    assert_files_are(before);
}

static void test_other_hosts(void) {
    if (skip_without_namespaces())
        return;
    g_autofree char *before = record_script(deeds);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *beside = g_strconcat(here, "/.clew-", NULL);
    assert_spares(before, ELSEWHERE, BREAK);
    g_auto(TestResult) result = replay(ELSEWHERE, "--json", 0);
    g_autoptr(json_object) start = find_event(result.out, "start");
    g_assert_true(g_str_has_prefix(text_at(start, "mirror"), beside));
}

/* The folder and the temporary one share a disk on which the input fits only once. */
static void test_small_disk(void) {
    if (skip_without_namespaces())
        return;
    g_free(record_script(""));
    const char *script = "mount -t tmpfs -o size=40m none gone && cp -r " BUNDLE " gone && cd gone "
                         "&& head -c 30000000 /dev/zero > input && truncate -s 1T sparse && "
                         "TMPDIR=$PWD exec env \"$@\"";
    g_autofree char *run = launch_image();
    g_autofree char *command =
        g_strconcat("-- sh -c 'cmp -n 30000000 input sparse && exec \"$@\"' - ", run, NULL);
    g_autofree char *small =
        g_strdup_printf("unshare --map-root-user --mount sh -c '%s' -", script);
    g_autofree char *plain = g_strconcat(small, " " WITHOUT_MOUNTS, NULL);
    g_auto(TestResult) viewed = replay(small, command, 0);
    g_auto(TestResult) refused = replay(plain, command, 2);
    assert_contains(refused.err, "more than half of the");
    assert_contains(refused.err, "Nothing was run. With --in-place");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    top = g_get_current_dir();
    g_test_add_data_func("/mirror/deeds", "", test_deeds);
    g_test_add_data_func("/mirror/deeds-without-mounts", WITHOUT_MOUNTS, test_deeds);
    g_test_add_func("/mirror/in-place", test_in_place);
    g_test_add_func("/mirror/given-command-elsewhere", test_given_command_elsewhere);
    g_test_add_func("/mirror/killed", test_killed);
    g_test_add_func("/mirror/path-in-script", test_path_in_script);
    g_test_add_func("/mirror/other-hosts", test_other_hosts);
    g_test_add_func("/mirror/small-disk", test_small_disk);
    return test_run();
}
