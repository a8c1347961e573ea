/* What exports leave out, for traces that need no run. recorded/secrets.c has the others. */
#include "base/io/files.h"
#include "export/export.h"
#include "export/redaction/redactor.h"
#include "formats/formats.h"
#include "formats/stream/records.h"
#include "histories.h"

#include <glib/gstdio.h>

static void shell(const char *command) {
    g_auto(TestResult) result = test_spawn((const char *[]){"sh", "-ec", command, NULL}, "");
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpint(result.status, ==, 0);
}

static void copy_bundle(const char *original) {
    g_autofree char *path = test_source_path(original);
    clew_remove_tree("run.clew");
    g_auto(TestResult) result =
        test_spawn((const char *[]){"cp", "-r", path, "run.clew", NULL}, "");
    g_assert_cmpint(result.status, ==, 0);
}

static void assert_members(const char *pack, const char *expected) {
    g_auto(TestResult) tar = test_spawn((const char *[]){"tar", "--zstd", "-tf", pack, NULL}, "");
    g_assert_cmpstr(g_strdelimit(g_strchomp(tar.out), "\n", ' '), ==, expected);
}

static void assert_pack_refused(const char *trace, const char *reason) {
    static const char *const options[] = {"--format=pack", "--with-command"};
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(TestResult) result = test_clew("export", trace, options[i], "-o", "no.clewz");
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, reason);
        g_assert_false(g_file_test("no.clewz", G_FILE_TEST_EXISTS));
    }
}

static void test_paths(void) {
    static const char *const rows[][2] = {
        {"/home/a b/c (old)/x.c:3", "x.c:3"},
        {"../home/x.c:3", "x.c:3"},
        {"src/x.c:3", "x.c:3"},
        {"C:\\Users\\a\\x.c", "x.c"},
        {"killed at /home/John Doe/x.c:3 in MPI_Finalize", "killed at x.c:3 in MPI_Finalize"},
        {"read /home/o'neil/run (2)/N=1,2/in.dat", "read in.dat"},
        {"cp ~/a/b /c/d --to=/e/f -I/g/h", "cp b d --to=f h"},
        {"f(lambda at /a/b.cpp:1:2) => g", "f(lambda at b.cpp:1:2) => g"},
        {"run/`/a/b`/proc[0]/W[1]", "run/`b`/proc[0]/W[1]"},
        {"gradient/evolve/fft", "gradient/evolve/fft"},
        {"operator/(a, b) => operator/", "operator/(a, b) => operator/"},
        {"1 / 2 / 3", "1 / 2 / 3"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *redacted = clew_redact_paths(rows[i][0]);
        g_assert_cmpstr(redacted, ==, rows[i][1]);
    }
}

static void test_program_of_a_table(void) {
    static const char *const rows[][2] = {
        {"mpiexec.mpich -genv KEY SECRET -n 4 /SECRET/app SECRET", "app"},
        {"env KEY=SECRET timeout 5 srun --account=SECRET -n4 './my app' SECRET", "my app"},
        {"mpiexec -genv KEY=SECRET ./time_step SECRET", "time_step"},
        {"/SECRET/app -p SECRET", "app"},
        {"mpirun --unheard-of SECRET app", NULL},
        {"/home/SECRET Doe/app", NULL},
        {"mpiexec 'SECRET", NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *table = g_strconcat("pid,type,clew:facts\n0,U,command ", rows[i][0], NULL);
        test_write_file("t.csv", table);
        assert_exports("t.csv", "-o", "out.csv");
        g_autoptr(ClewHistory) history = open_history("out.csv");
        g_assert_cmpstr(history->command, ==, rows[i][1]);
    }
}

static const char table[] =
    "# made on SECRET\npid,type,peer,site,file,where,clew:facts\n"
    "0,W,1,/SECRET/a.c:3,/SECRET/in.dat,on SECRET.,host 0 SECRET.example\n"
    "1,R,0,/SECRET/a.c:4,7,SECRET2,host 1 SECRET2\n1,U,,,,,ending 1 killed at /SECRET/a.c:9\n";

static void test_table(void) {
    static const char *const outputs[] = {"out.json", "out.csv", "out.otf2", "out.clewz"};
    test_write_file("t.csv", table);
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports("t.csv", "-o", outputs[i], "--with-command");
        assert_secret(outputs[i], TRUE);
        assert_exports("t.csv", "-o", outputs[i]);
        assert_secret(outputs[i], FALSE);
    }
    g_autoptr(ClewHistory) history = open_history("out.clewz");
    g_autofree char *answers =
        test_query_history(history, "match m = REMAINDER; print site(W); print file(W); print "
                                    "where(W); print file(R); print where(R)");
    assert_contains(answers, "a.c:3\nin.dat\non node0.\n7\nnode1\n");
    assert_exports("t.csv", "--messages", "-o", "out.csv");
    assert_secret("out.csv", FALSE);
}

static void test_session(void) {
    static const char script[] =
        "# see /SECRET/notes\nmatch m = REMAINDER\n"
        "print 8 /2 /2; print site(W) == \"/SECRET/a.c:3\"; print host(1) == \"SECRET2\"\n"
        "with m show pid(proc) wrt m to \"SECRET/p.svg\"\n";
    static const char view[] =
        "{\"prompt\": \"include \\\"SECRET/x\\\"\", \"filter\": \"SECRET2\"}";
    g_autoptr(GBytes) session = g_bytes_new_static(script, strlen(script));
    g_autoptr(GBytes) layout = g_bytes_new_static(view, strlen(view));
    test_write_file("t.csv", table);
    g_assert_true(clew_export_pack("t.csv", session, layout, CLEW_REDACTED, "t.clewz", NULL, NULL));
    assert_secret("t.clewz", FALSE);
    g_autoptr(GBytes) packed = clew_trace_read_attachment("t.clewz", CLEW_ATTACHED_SESSION);
    g_assert_cmpstr(g_bytes_get_data(packed, NULL), ==,
                    "# see notes\nmatch m = REMAINDER\n"
                    "print 8 /2 /2; print site(W) == \"a.c:3\"; print host(1) == \"node1\"\n"
                    "with m show pid(proc) wrt m to \"p.svg\"\n");
    /* Saving over a pack brings no secret in, and takes none out. */
    g_assert_true(clew_export_pack("t.clewz", NULL, NULL, CLEW_REDACTED, "t.clewz", NULL, NULL));
    g_autoptr(GBytes) more = g_bytes_new_static("# /SECRET/x", strlen("# /SECRET/x"));
    g_assert_true(clew_export_pack("t.clewz", more, NULL, CLEW_REDACTED, "t.clewz", NULL, NULL));
    assert_secret("t.clewz", FALSE);
    assert_exports("t.csv", "--with-command", "-o", "t.clewz");
    g_assert_true(clew_export_pack("t.clewz", NULL, NULL, CLEW_REDACTED, "t.clewz", NULL, NULL));
    assert_secret("t.clewz", TRUE);
}

static void test_profile(void) {
    test_write_file(
        "p.json",
        "{\"schema_version\": 3, \"run_id\": \"SECRET\", \"metadata\": {\"argv\": \"SECRET\"},"
        "\"cwd\": \"SECRET\", \"n_mpi_ranks\": 2, \"total_frames\": 5, \"region_paths\": [],"
        "\"frame_metric_names\": [\"step\", \"wall_step\"], \"ranks\": [{\"mpi_rank\": 0,"
        "\"host\": \"SECRET\", \"n_frames\": 1, \"frames\": [{\"scalars\": [1, 0.1], \"file\": "
        "\"SECRET\", \"regions\": {\"a\": {\"inclusive\": -1, \"exclusive\": NaN}}}]}]}");
    assert_exports("p.json", "-o", "p.clewz");
    assert_secret("p.clewz", FALSE);
    g_auto(TestResult) original = test_clew("check", "p.json");
    g_auto(TestResult) packed = test_clew("check", "p.clewz");
    g_assert_cmpint(original.status, ==, 1);
    g_assert_cmpstr(packed.out, ==, original.out);
    assert_exports("p.json", "--format", "frames", "-o", "q.json");
    assert_secret("q.json", FALSE);
}

static void test_own_files_of_a_bundle(void) {
    copy_bundle("tests/structure/stored.clew");
    shell("echo SECRET >outside; cd run.clew; mkdir sub; for name in notes trace sub/rank-1.stream "
          "rank-01.stream session.ari~; do echo SECRET >$name; done; ln -s ../outside link;"
          "ln -s ../outside session.ari; echo {} >view.json");
    assert_exports("run.clew", "--with-command", "-o", "whole.clewz");
    assert_members("whole.clewz", "view.json manifest.json rank-0.stream");
    shell("sed -i '1a \"later\": \"SECRET\", \"mpi\": \"mpich\",' run.clew/manifest.json");
    test_write_file("run.clew/topology.json",
                    "{\"kind\": \"clew-topology\", \"ranks\": [{\"host\": \"SECRET\"}]}");
    assert_exports("run.clew", "-o", "run.clewz");
    assert_members("run.clewz", "view.json manifest.json rank-0.stream topology.json");
    assert_secret("run.clewz", FALSE);
    g_autoptr(GBytes) bytes = clew_trace_read_attachment("run.clewz", "manifest.json");
    const char *manifest = g_bytes_get_data(bytes, NULL);
    assert_contains(manifest, "\"mpi\"");
    g_assert_true(!strstr(manifest, "\"command\"") && !strstr(manifest, "\"folder\""));
}

static void test_links_in_a_bundle(void) {
    copy_bundle("tests/structure/stored.clew");
    shell("mv run.clew/rank-0.stream clew-rank-0-abcdef; cp clew-rank-0-abcdef other.stream;"
          "ln -s \"$PWD/clew-rank-0-abcdef\" run.clew/rank-0.stream");
    assert_exports("run.clew", "-o", "run.clewz");
    assert_members("run.clewz", "manifest.json rank-0.stream");
    shell("ln -s \"$PWD/other.stream\" run.clew/rank-1.stream");
    assert_pack_refused("run.clew", "rank-1.stream: is a link");
    shell("ln -sf \"$PWD/clew-rank-1-abcdef\" run.clew/rank-1.stream");
    assert_pack_refused("run.clew", "run `clew gather` there");
    shell("echo SECRET >clew-rank-1-abcdef");
    assert_pack_refused("run.clew", "rank-1.stream: is a link");
    shell(
        "rm run.clew/rank-1.stream; mv run.clew/manifest.json .; ln -s ../manifest.json run.clew");
    assert_pack_refused("run.clew", "manifest.json: is a link");
}

static void test_own_files_of_an_archive(void) {
    test_write_file("t.csv", "pid,type\n0,U\n");
    assert_exports("t.csv", "-o", "a.otf2");
    shell("echo SECRET >a/notes; mkdir a/sub; echo SECRET >a/sub/0.evt");
    assert_exports("a.otf2", "--with-command", "-o", "a.clewz");
    assert_members("a.clewz", "traces.otf2 traces.def traces/0.def traces/0.evt");
    shell("ln -s notes a/7.evt");
    assert_pack_refused("a.otf2", "7.evt: is a link");
    shell("mv a b; ln -s b a");
    assert_pack_refused("a.otf2", "a: is a link");
}

static void test_tallies(void) {
    copy_bundle("tests/structure/stored.clew");
    assert_exports("run.clew", "-o", "run.clewz");
    assert_exports("run.clew", "--sheet", "calls", "-o", "before.csv");
    assert_exports("run.clewz", "--sheet", "calls", "-o", "after.csv");
    shell("cmp before.csv after.csv");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/privacy/paths", test_paths);
    g_test_add_func("/privacy/program-of-a-table", test_program_of_a_table);
    g_test_add_func("/privacy/table", test_table);
    g_test_add_func("/privacy/session", test_session);
    g_test_add_func("/privacy/profile", test_profile);
    g_test_add_func("/privacy/own-files-of-a-bundle", test_own_files_of_a_bundle);
    g_test_add_func("/privacy/links-in-a-bundle", test_links_in_a_bundle);
    g_test_add_func("/privacy/own-files-of-an-archive", test_own_files_of_an_archive);
    g_test_add_func("/privacy/tallies", test_tallies);
    return test_run();
}
