/* A racy program behaves as it did, and one that has changed is stopped. */
#include "replaying.h"

#include <glib/gstdio.h>
#include <string.h>

#define CHANGEABLE ((Run){NULL, 2, NULL, "races changeable"})

static char *fingerprint(void) {
    g_auto(TestResult) result = run_shell("ls -A . " BUNDLE " && cksum " BUNDLE "/*");
    return g_steal_pointer(&result.out);
}

static void test_every_way(gconstpointer mpi) {
    if (skip_without_mpi(mpi))
        return;
    Run run = {mpi, 4, NULL, "races every-way"};
    g_autofree char *recorded = record_own(run, 0);
    g_autofree char *before = fingerprint();
    assert_contains(recorded, "way 12:");
    g_auto(TestResult) reversed = replay("REVERSE=1", "", 0);
    g_assert_cmpstr(reversed.out, ==, recorded);
    g_autofree char *after = fingerprint();
    g_assert_cmpstr(after, ==, before);

    run.program = "races-rebuilt every-way";
    g_autofree char *launch = own_launch_command(run);
    g_autofree char *arguments = g_strconcat("--yield -- ", launch, NULL);
    g_auto(TestResult) rebuilt = replay("REVERSE=1", arguments, 0);
    g_assert_cmpstr(rebuilt.out, ==, recorded);
    assert_contains(rebuilt.err, "saying ");
}

/* Without this, the other tests would pass for a program that has no race. */
static void test_delays_matter(void) {
    g_autofree char *launch = own_launch_command((Run){NULL, 4, NULL, "races every-way"});
    g_autofree char *reversed = g_strconcat("env REVERSE=1 ", launch, NULL);
    g_autofree char *first = record_launch(launch, "--yield", 0);
    g_autofree char *second = record_launch(reversed, "--yield", 0);
    g_assert_cmpstr(first, !=, second);
}

static void test_threads(void) {
    g_autofree char *recorded = record_own((Run){NULL, 4, NULL, "races threads"}, 0);
    g_auto(TestResult) result = replay("REVERSE=1", "--yield", 0);
    g_assert_cmpuint(strlen(recorded), ==, strlen("123 321\n"));
    g_assert_cmpstr(result.out, ==, recorded);
}

static void test_fortran(gconstpointer data) {
    const Run *run = data;
    g_autofree char *path =
        g_strdup_printf("tests/replay/%s-%s", run->mpi ? run->mpi : "mpich", run->program);
    g_autofree char *program = test_build_path(path);
    if (!g_file_test(program, G_FILE_TEST_EXISTS)) {
        g_test_skip("this MPI's Fortran compiler is not installed");
        return;
    }
    g_autofree char *recorded = record_own(*run, 0);
    assert_contains(recorded, "first ");
    g_auto(TestResult) result =
        replay("REVERSE=1",
               "--yield -e 'match all = REMAINDER; break before R[2]' --continue "
               "--gdb-command 'print round'",
               0);
    assert_contains(result.out, "race.F90:");
    assert_contains(result.out, "before MPI_Waitany\n");
    assert_contains(result.out, "{0}: $1 = 2\n");
    assert_contains(result.out, recorded);
}

static void test_departures(void) {
    static const char *const cases[][3] = {
        {"tag", "call 4.\n  recorded: MPI_Send of 4 bytes to 0 with tag 1 at races.c:",
         "now:      MPI_Send of 4 bytes to 0 with tag 5 at races.c:"},
        {"size", "call 4.", "now:      MPI_Send of 0 bytes to 0 with tag 1"},
        {"comm", "call 4.", ", on another communicator\n"},
        {"call", "call 5.\n  recorded: MPI_Send ", "now:      MPI_Ssend "},
        {"request", "call 6.\n  recorded: MPI_Wait on 1 request", ", with other requests\n"},
        {"root", "call 8.\n  recorded: MPI_Bcast with root 0", "now:      MPI_Bcast with root 1"},
        {"exit", "call 8.", "now:      exit at races.c:"},
        {"crash", "call 8.", "now:      SIGFPE at races.c:"},
        {"poll", "call 9.\n  recorded: MPI_Finalize", "now:      MPI_Iprobe from 0 with tag 9"},
    };
    g_free(record_own(CHANGEABLE, 0));
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *change = g_strconcat("DEPART=", cases[i][0], NULL);
        g_autofree char *start =
            g_strconcat("Rank 1 departs from the trace at its ", cases[i][1], NULL);
        g_auto(TestResult) result = replay(change, "", 1);
        assert_contains(result.out, start);
        assert_contains(result.out, cases[i][2]);
    }
}

static void test_departure_in_gdb(void) {
    g_free(record_own(CHANGEABLE, 0));
    g_auto(TestResult) result =
        replay("echo continue | DEPART=tag", "--json --gdb-command 'print rank'", 1);
    assert_contains(result.out, "\"answers\":[{\"ranks\":[1],\"text\":\"$1 = 1\"}]");
    assert_contains(result.out, "{\"event\":\"error\",\"message\":\"only ranks that have halted");
    assert_contains(result.out, "{\"event\":\"finished\",\"reason\":\"departed\",\"status\":1}\n");
    assert_all_gone(result.out, "departed");

    g_autofree char *launch = own_launch_command((Run){NULL, 3, NULL, "races changeable"});
    g_autofree char *arguments = g_strconcat("-- ", launch, NULL);
    g_auto(TestResult) larger = replay("", arguments, 1);
    assert_contains(larger.out, "in MPI_Init_thread.\n  recorded: 2 ranks\n  now:      3 ranks\n");
}

static void test_timeout(void) {
    g_free(record_own(CHANGEABLE, 0));
    g_auto(TestResult) result = replay("DEPART=sleep", "--timeout 1", 124);
    assert_contains(result.err, "these ranks had not got to their places:\n");
}

static void test_capped_trace(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 2, "--yield --max-size 100K", "endings long"}, 0);
    g_auto(TestResult) result = replay("", "--yield", 0);
    assert_contains(result.err, "the trace stops before the run did");
    g_assert_cmpstr(result.out, ==, "done\n");
}

static void test_folder_and_input(void) {
    g_assert_cmpint(g_mkdir("over there", 0777), ==, 0);
    g_autofree char *launch = own_launch_command((Run){NULL, 2, NULL, "races echo"});
    g_autofree char *clew = test_build_path("app/clew");
    g_auto(TestResult) recorded = run_shell(
        "cd 'over there' && '%s' record --timeout 120 -o ../far.clew -- %s 'a\033[2Kb' && "
        "'%s' export ../far.clew --with-command -o ../far.clewz",
        clew, launch, clew);
    g_assert_cmpint(recorded.status, ==, 0);
    g_auto(TestResult) packed = test_spawn_clew(
        (const char *[]){"replay", "far.clewz", "--timeout", "120", NULL}, "hello\n");
    g_assert_cmpstr(packed.out, ==, "hello in over there\n");
    assert_contains(packed.err, "/over there': mpiexec.mpich -n 2 ");
    assert_contains(packed.err, " echo $'a\\033[2Kb'\n");

    test_write_file("input", "written\n");
    g_auto(TestResult) driven =
        test_clew("replay", "far.clew", "--timeout", "120", "--json", "--input", "input");
    assert_contains(driven.err, "written in over there\n");
    json_object_put(find_event(driven.out, "start"));

    g_assert_cmpint(g_rmdir("over there"), ==, 0);
    g_auto(TestResult) homeless = test_clew("replay", "far.clew");
    g_assert_cmpint(homeless.status, ==, 2);
    assert_contains(homeless.err, "/over there' is not here; give a command after --");
}

static void test_refusals(void) {
    static const char *const cases[][2] = {
        {"-e 'match all = REMAINDER'", "-e: sets no breakpoint"},
        {"-e 'break before nothing'", "-e:1:14: "},
        {"--script absent.ari", "absent.ari"},
        {"--gdb=2", "--gdb takes core, all, or ranks from 0 to 1"},
        {"--input absent", "absent: No such file"},
        {"--timeout -1", "--timeout takes"},
        {"-- true", "nothing was replayed"},
        {"-- ./absent", "./absent"},
    };
    g_free(record_own(CHANGEABLE, 0));
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(TestResult) result = replay("", cases[i][0], 2);
        assert_contains(result.err, cases[i][1]);
    }
    test_write_file("events.csv", "pid,type\n0,P\n");
    g_auto(TestResult) table = test_clew("replay", "events.csv");
    g_assert_cmpint(table.status, ==, 2);
    assert_contains(table.err, "events.csv: only a bundle from `clew record` can be replayed");
}

int main(int argc, char **argv) {
    static const Run fortran[] = {
        {NULL, 3, NULL, "race-0"},
        {NULL, 3, NULL, "race-2"},
        {"openmpi", 3, NULL, "race-1"},
    };
    test_init(&argc, &argv);
    g_test_add_data_func("/forcing/every-way/mpich", NULL, test_every_way);
    g_test_add_data_func("/forcing/every-way/openmpi", "openmpi", test_every_way);
    g_test_add_func("/forcing/delays-matter", test_delays_matter);
    g_test_add_func("/forcing/threads", test_threads);
    g_test_add_data_func("/forcing/fortran/mpif.h", &fortran[0], test_fortran);
    g_test_add_data_func("/forcing/fortran/mpi_f08", &fortran[1], test_fortran);
    g_test_add_data_func("/forcing/fortran/openmpi", &fortran[2], test_fortran);
    g_test_add_func("/forcing/departures", test_departures);
    g_test_add_func("/forcing/departure-in-gdb", test_departure_in_gdb);
    g_test_add_func("/forcing/timeout", test_timeout);
    g_test_add_func("/forcing/capped-trace", test_capped_trace);
    g_test_add_func("/forcing/folder-and-input", test_folder_and_input);
    g_test_add_func("/forcing/refusals", test_refusals);
    return test_run();
}
