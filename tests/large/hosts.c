/* One run on two hosts, from recording to gdb. Each host has its own name, clock and disk. */
#include "answers.h"

#define AS_ROOT "unshare --user --map-root-user"

/* Hydra's fork launcher starts a proxy for each address, and this starts each rank. */
static const char on_host[] =
    "#!/bin/sh\n"
    "host=node$((PMI_RANK / 2))\n"
    "exec unshare --uts --mount --time --monotonic $((PMI_RANK / 2 * 1000)) --fork --kill-child "
    "sh -c 'hostname $0 && mount --bind \"$SHARED/$0\" \"$SHARED/disk\" && exec \"$@\"' $host "
    "\"$@\"\n";

static const char remote_shell[] = "#!/bin/sh\n"
                                   "echo \"$1\" >>\"$SHARED/reached\"\n"
                                   "exec sh -c \"$2\"\n";

#define LAUNCH                                                                                     \
    "mpiexec.mpich -launcher fork -iface lo -hosts 127.0.0.1,127.0.0.2 -genv UCX_NET_DEVICES lo "  \
    "-ppn 2 -n 4 \"$SHARED/on-host\" "

static TestResult run_on_cluster(const char *words) {
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *program = program_path("../large/mpich-marathon");
    TestResult result = run_shell(
        "export SHARED=\"$PWD\" && CLEW=%s && PROGRAM=%s && " AS_ROOT " %s", clew, program, words);
    g_test_message("%s\n%s%s", words, result.out, result.err);
    return result;
}

static gboolean set_up_cluster(void) {
    if (skip_without(AS_ROOT " --uts --mount --time --monotonic 1000 --fork"))
        return FALSE;
    test_write_file("on-host", on_host);
    test_write_file("remote-shell", remote_shell);
    g_auto(TestResult) made =
        run_shell("chmod +x on-host remote-shell && mkdir -p disk node0 node1");
    remove_bundle();
    return TRUE;
}

/* Ranks that are killed leave their streams on their hosts' own disks. */
static void test_gathering(void) {
    if (!set_up_cluster())
        return;
    g_auto(TestResult) recorded = run_on_cluster("\"$CLEW\" record -o " BUNDLE
                                                 " --scratch disk --yield --timeout 120 -- " LAUNCH
                                                 "\"$PROGRAM\" crashes 60");
    assert_contains(recorded.err, "still on other nodes");
    for (int host = 0; host < 2; host++) {
        g_autofree char *gather =
            g_strdup_printf("env PMI_RANK=%d ./on-host \"$CLEW\" gather " BUNDLE, 2 * host);
        g_auto(TestResult) gathered = run_on_cluster(gather);
        g_assert_cmpint(gathered.status, ==, 0);
    }
    g_auto(TestResult) spread = run_on_cluster(LAUNCH "\"$CLEW-mpi\" check " BUNDLE);
    g_autofree char *line = marathon_line("crash");
    assert_contains(spread.out, line);
    g_assert_null(strstr(spread.out, "clew gather"));
}

static void test_check_and_replay(void) {
    if (!set_up_cluster())
        return;
    g_auto(TestResult) recorded =
        run_on_cluster("\"$CLEW\" record -o " BUNDLE
                       " --scratch disk --yield --timeout 120 -- " LAUNCH "\"$PROGRAM\" errs 60");
    g_assert_cmpint(recorded.status, ==, 0);
    assert_contains(recorded.err, "recorded 4 ranks");
    g_auto(TestResult) alone = run_clew("", "check --json " BUNDLE);
    g_auto(TestResult) spread = run_on_cluster(LAUNCH "\"$CLEW-mpi\" check --json " BUNDLE);
    g_autofree char *expected = list_faults(alone.out);
    g_autofree char *found = list_faults(spread.out);
    assert_contains(expected, "type-mismatch: Rank 3 receives MPI_INT");
    g_assert_cmpstr(found, ==, expected);

    g_auto(TestResult) replayed = run_on_cluster(
        "env CLEW_REMOTE_SHELL=\"'$SHARED/remote-shell'\" \"$CLEW\" replay " BUNDLE
        " --timeout 120 -e 'match all = REMAINDER; break before where(R, pid == 3)[20]' --gdb=3 "
        "--gdb-command 'print size * 100 + rank' </dev/null");
    assert_contains(replayed.out, "{3}: $1 = 403\n");
    g_autofree char *reached = test_read_file("reached");
    g_assert_cmpstr(reached, ==, "node1\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/hosts/gathering", test_gathering);
    g_test_add_func("/hosts/check-and-replay", test_check_and_replay);
    return test_run();
}
