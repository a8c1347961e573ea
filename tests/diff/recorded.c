/* The first wrong message in real runs of the example `diffusion`. */
#include "support.h"

/* `fault` may be NULL. */
static void record(const char *bundle, const char *option, const char *fault) {
    g_autofree char *program = test_build_path("data/examples/diffusion");
    g_auto(TestResult) result = test_clew("record", "-o", bundle, option, "--yield", "--timeout",
                                          "120", "--", "mpiexec.mpich", "-n", "4", program, fault);
    g_assert_cmpint(result.status, ==, 0);
}

static void test_wrong_value(void) {
    record("good1.clew", "--values", NULL);
    record("good2.clew", "--values", NULL);
    record("again.clew", "--force", NULL);
    record("light.clew", "--light", "--bug");
    record("bad.clew", "--values", "--bug");
    g_auto(TestResult) bad = test_clew("diff", "good1.clew", "good2.clew", "bad.clew");
    g_auto(TestResult) again = test_clew("diff", "good1.clew", "good2.clew", "again.clew");
    g_auto(TestResult) light = test_clew("diff", "good1.clew", "good2.clew", "light.clew");
    g_auto(TestResult) loose =
        test_clew("diff", "--tolerance=1e-4", "good1.clew", "good2.clew", "bad.clew");
    g_assert_cmpint(bad.status, ==, 1);
    assert_contains(bad.out, "First departure: rank 2, in iteration 11, at diffusion.c:15\n");
    assert_contains(bad.out,
                    "between MPI_Allreduce at diffusion.c:58 and MPI_Isend at diffusion.c:15");
    assert_contains(bad.out, "    main at diffusion.c:56\n");
    g_assert_cmpint(again.status, ==, 0);
    assert_contains(again.out, "differ in their data there: MPI_Allreduce at diffusion.c:62.");
    g_assert_cmpstr(light.out, ==,
                    "No departure.\nData was not compared: the bad run has no digests.\n");
    g_assert_cmpint(loose.status, ==, 0);
}

static void test_other_faults(void) {
    g_autofree char *script = test_source_path("data/examples/diffusion.ari");
    record("nan.clew", "--force", "--nan");
    record("reuse.clew", "--force", "--reuse");
    g_auto(TestResult) nan = test_clew("check", "nan.clew");
    g_auto(TestResult) reuse = test_clew("check", "reuse.clew");
    g_auto(TestResult) failed = test_clew("query", "nan.clew", script);
    g_auto(TestResult) passed = test_clew("query", "reuse.clew", script);
    assert_contains(nan.out, "warning: not-a-number");
    assert_contains(reuse.out, "error: buffer-modified");
    g_assert_cmpint(failed.status, ==, 1);
    g_assert_cmpint(passed.status, ==, 0);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/recorded/wrong-value", test_wrong_value);
    g_test_add_func("/recorded/other-faults", test_other_faults);
    return test_run();
}
