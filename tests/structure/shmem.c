/* OpenSHMEM programs, recorded as they are. Each is a body of main(), from line 10 on. */
#include "base/io/files.h"
#include "building.h"

#define HEAD                                                                                       \
    "#include <mpi.h>\n#include <shmem.h>\n"                                                       \
    "static long cell, flag, lock, sum, sync[SHMEM_REDUCE_SYNC_SIZE], "                            \
    "work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];\n"                                                       \
    "int main(void) {\n%s\nshmem_init();\nint me = shmem_my_pe();\nlong own = me, *heap = "        \
    "shmem_malloc(64);\n\n"
#define RECORD                                                                                     \
    "clew record -o run.clew --force --stop-on-deadlock --timeout 120 -- oshrun -n 2 "             \
    "\"$PLAIN/program\""

typedef struct {
    const char *name, *body;
    const char *finding, *detail; /* NULL for a correct program */
    const char *compiler, *start;
} Program;

#define WATCHED "CLEW_CONFIG=gcc-shmem-access clew-cc"

static const Program programs[] = {
    {"put-and-barrier",
     "shmem_long_p(heap, 1, !me); shmem_barrier_all(); own = shmem_long_g(heap, me);"},
    {"two-puts", "shmem_long_put(heap, &own, 1, 0);", "one-sided-race",
     "shmem_put at program.c:10"},
    {"two-cells", "shmem_long_put(heap + me, &own, 1, 0);"},
    {"atomics", "shmem_long_atomic_add(&cell, 1, 0); shmem_long_atomic_fetch_inc(&cell, 0);"},
    {"locked", "shmem_set_lock(&lock); shmem_long_p(&cell, me, 0); shmem_clear_lock(&lock);"},
    {"flag",
     "if (me) { shmem_long_p(&cell, 1, 0); shmem_fence(); shmem_long_p(&flag, 1, 0); }\n"
     "else { shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1); own = cell; }",
     .compiler = WATCHED},
    {"flag-without-fence",
     "if (me) { shmem_long_p(&cell, 1, 0); shmem_long_p(&flag, 1, 0); }\n"
     "else { shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1); own = cell; }",
     "one-sided-race", "a load at program.c:11", WATCHED},
    {"early-use", "shmem_long_get_nbi(&own, &cell, 1, !me);\nsum = own; shmem_quiet();",
     "one-sided-race", "program.c:11", WATCHED},
    {"reduction",
     "for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++) sync[i] = SHMEM_SYNC_VALUE;\ncell = 2; "
     "shmem_barrier_all();"
     "shmem_long_sum_to_all(&sum, &cell, 1, 0, 0, 2, work, sync); if (sum != 4) return 1;"},
    {"never-set", "if (me) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);\nshmem_barrier_all();",
     "deadlock", "shmem_wait_until at program.c:10"},
    {"lock-kept",
     "if (me) shmem_set_lock(&lock); shmem_barrier_all();\nif (!me) "
     "shmem_set_lock(&lock);\nshmem_barrier_all();",
     "deadlock", "shmem_set_lock at program.c:11"},
    {"ordered-by-mpi",
     "if (me) { shmem_long_p(&cell, 1, 0); shmem_quiet(); }\nMPI_Barrier(MPI_COMM_WORLD); if (!me) "
     "shmem_long_p(&cell, 2, 0);",
     .start = "MPI_Init(0, 0);"},
    {"exit", "if (me) shmem_global_exit(3);\nshmem_barrier_all();", "",
     "called shmem_global_exit with code 3 at program.c:10"},
};

static gboolean build(const Program *program) {
    if (!g_getenv("CLEW_TEST_OPEN_MPI")) {
        g_test_skip("Open MPI is not installed");
        return FALSE;
    }
    if (skips_without("oshcc oshrun"))
        return FALSE;
    g_autofree char *source =
        g_strdup_printf(HEAD "%s\nshmem_barrier_all(); shmem_finalize();\n}\n",
                        program->start ? program->start : "", program->body);
    test_write_file("program.c", source);
    run("%s -g program.c -o \"$PLAIN/program\"", program->compiler ? program->compiler : "oshcc");
    return TRUE;
}

static void test_program(gconstpointer data) {
    const Program *program = data;
    if (!build(program))
        return;
    g_auto(TestResult) recording = shell(RECORD);
    g_auto(TestResult) result = shell("clew check run.clew");
    if (!program->finding) {
        g_assert_cmpint(recording.status, ==, 0);
        assert_contains(result.out, "0 errors, 0 warnings");
        return;
    }
    g_autofree char *heading = g_strconcat("error: ", program->finding, NULL);
    assert_contains(result.out, heading);
    assert_contains(result.out, program->detail);
    assert_contains(result.out, "1 error,");
}

static void test_events(void) {
    if (!build(&(Program){.body = "shmem_long_put(heap, &own, 1, !me); shmem_barrier_all();",
                          .compiler = "CLEW_CONFIG=gcc-shmem-profile clew-cc"}))
        return;
    run(RECORD "; clew export run.clew -o run.otf2 --force");
    g_autoptr(ClewHistory) history = open_trace("run.clew");
    g_autoptr(ClewHistory) exported = open_trace("run.otf2");
    const char *puts = "pch swap = O_put onall PROCS; match all = swap wrt {O_put}; print "
                       "peer(leaf); print bytes(leaf)";
    assert_answer(history, "print calls(main)", "[1, 1]");
    assert_answer(history, puts, "[1, 0] | [8, 8]");
    assert_answer(exported, puts, "[1, 0] | [8, 8]");
}

int main(int argc, char **argv) {
    /* Open MPI 4.1 crashes in shmem_finalize with its patcher of memory functions. */
    static const char *const settings[][2] = {
        {"OMPI_MCA_memory", "^patcher"},
        {"UCX_TLS", "sm,self"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    };
    building_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        g_setenv(settings[i][0], settings[i][1], TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *path = g_strconcat("/shmem/", programs[i].name, NULL);
        g_test_add_data_func(path, &programs[i], test_program);
    }
    g_test_add_func("/shmem/events", test_events);
    /* It also misses the static data of a program with a blank in its path. */
    g_autofree char *plain = g_dir_make_tmp("clew-XXXXXX", NULL);
    g_setenv("PLAIN", plain, TRUE);
    int status = test_run();
    clew_remove_tree(plain);
    return status;
}
