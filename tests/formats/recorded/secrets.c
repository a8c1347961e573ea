/* Secrets that are planted in a real run reach no export. */
#include "../../mpi/recording.h"
#include "../histories.h"

#include <glib/gstdio.h>

#define RUN "SECRET folder/run.clew"

static void record_secrets(const char *program) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *folder = test_build_path("tests/formats/recorded");
    g_auto(TestResult) result = run_shell(
        "rm -rf SECRET*; mkdir -p 'SECRET folder/SECRET-bin' && cd 'SECRET folder' && "
        "cp '%s/%s' SECRET-bin/ring && '%s' record --timeout 120 -o run.clew -- mpiexec.mpich "
        "-genv KEY SECRET-value -n 3 \"$PWD/SECRET-bin/ring\" --password=SECRET-word",
        folder, program, clew);
    g_assert_cmpint(result.status, ==, 0);
    test_write_file(RUN "/session.ari",
                    "match run = REMAINDER # as in /home/SECRET/notes.txt\n"
                    "with run foreach proc compute at = host(pid)\n"
                    "with run foreach run compute all = set(host(pid(proc)))\n");
}

static char *ask(const char *trace) {
    g_autoptr(ClewHistory) history = open_history(trace);
    g_autofree char *sites = list_field(history, "site");
    g_autofree char *partners = list_partners(history);
    return g_strdup_printf("%s, %s, %u gaps", sites, partners, history->gaps->len);
}

static void assert_redacted_copy(const char *copy, const char *answers) {
    g_autoptr(ClewHistory) history = open_history(copy);
    g_autofree char *hosts =
        test_query_history(history, "print host(0); print host(1); print host(2)");
    g_autofree char *found = ask(copy);
    g_assert_cmpstr(history->command, ==, "ring");
    g_assert_cmpstr(hosts, ==, "node0\nnode1\nnode0\n");
    g_assert_cmpstr(found, ==, answers);
    assert_secret(copy, FALSE);
}

static void test_every_export(gconstpointer program) {
    static const char *const readable[] = {"out.csv", "out.otf2", "out.clewz"};
    record_secrets(program);
    g_autofree char *answers = ask(RUN);
    assert_contains(answers, "secretive.c:");
    for (gsize i = 0; i < G_N_ELEMENTS(readable); i++) {
        assert_exports(RUN, "-o", readable[i]);
        assert_redacted_copy(readable[i], answers);
        g_autofree char *whole = g_strconcat("whole-", readable[i], NULL);
        assert_exports(RUN, "--with-command", "-o", whole);
        assert_secret(whole, TRUE);
        for (gsize j = 0; j < G_N_ELEMENTS(readable); j++) {
            assert_exports(whole, "-o", readable[j]);
            assert_redacted_copy(readable[j], answers);
        }
    }
    assert_exports(RUN, "-o", "out.json");
    assert_secret("out.json", FALSE);
    assert_exports(RUN, "--messages", "-o", "out.csv");
    assert_secret("out.csv", FALSE);
    assert_exports(RUN, "--sheet", "run", "-o", "out.csv");
    assert_secret("out.csv", FALSE);
    assert_exports(RUN, "--sheet", "run", "--with-command", "-o", "out.csv");
    assert_secret("out.csv", TRUE);
}

/* The lines are then in no manifest, and the pack will not know where the program lies. */
static void test_without_manifest(gconstpointer program) {
    record_secrets(program);
    g_autofree char *answers = ask(RUN);
    g_assert_no_errno(g_remove(RUN "/manifest.json"));
    assert_exports(RUN, "-o", "out.clewz");
    assert_exports("out.clewz", "-o", "again.clewz");
    assert_redacted_copy("again.clewz", answers);
}

/* The cut falls into each of the records that hold secrets in turn. */
static void test_cut_stream(void) {
    record_secrets("secretive");
    g_autofree char *data = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(RUN "/rank-1.stream", &data, &size, NULL));
    for (gsize cut = 0; cut < size; cut += 23) {
        test_write_bytes(RUN "/rank-1.stream", data, cut);
        assert_exports(RUN, "-o", "out.clewz");
        assert_secret("out.clewz", FALSE);
        g_autofree char *expected = ask(RUN);
        g_autofree char *found = ask("out.clewz");
        g_assert_cmpstr(found, ==, expected);
        g_autoptr(ClewHistory) history = open_history("out.clewz");
        g_assert_cmpuint(count_gaps(history, "changed or cut"), ==, 1);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/secrets/every-export", "secretive", test_every_export);
    g_test_add_data_func("/secrets/no-build-id", "secretive-no-id", test_every_export);
    g_test_add_data_func("/secrets/no-manifest", "secretive", test_without_manifest);
    g_test_add_data_func("/secrets/neither", "secretive-no-id", test_without_manifest);
    g_test_add_func("/secrets/cut-stream", test_cut_stream);
    return test_run();
}
