/* Each module, on a program whose calls are known. */
#include "building.h"

#include <glib/gstdio.h>

#define MATCH_ALL "match all = REMAINDER;"

/* The modules are chosen when linking, so one object serves all. */
static ClewHistory *record_known(const char *config, int n_ranks, const char *scenario) {
    if (!g_file_test("known.o", G_FILE_TEST_EXISTS))
        run("clew-cc -O2 -fopenmp -c \"$HERE/programs/known.c\"");
    run("CLEW_CONFIG=%s clew-cc -fopenmp known.o -o known", config);
    g_autofree char *program = g_strconcat("./known ", scenario, NULL);
    return record_run(n_ranks, program);
}

static void test_default(void) {
    g_autoptr(ClewHistory) history = record_known("", 2, "steps");
    assert_answer(
        history, MATCH_ALL "print set(routine(U)); print set(routine(W)); print set(callpath(W))",
        "{step} | {swap} | {main => run_steps => step => swap,main => run_steps => swap}");
    assert_answer(history,
                  "pch inner = W[routine == \"swap\"] onall PROCS\n"
                  "match swaps = inner+ END wrt {ANY[routine != \"step\" && type == \"W\"]}\n"
                  "print count(inner)",
                  "4");
    g_assert_null(history->trees);
    g_autofree char *refusal = ask(history, "with calls foreach proc print pid");
    assert_contains(refusal, "CLEW_CONFIG=gcc-mpi-callpath");

    run("mpiexec.mpich -n 1 ./known steps");
    run("CLEW_OUTPUT=linked.clew timeout 120 mpiexec.mpich -n 1 ./known steps");
    g_autoptr(ClewHistory) linked = open_trace("linked.clew");
    assert_answer(linked, MATCH_ALL "print set(routine(leaf))", "{step,swap}");
}

/* The program times each call of `work` from inside it and from outside it. */
static void assert_times_are_bounded(const ClewHistory *history) {
    assert_answer(history,
                  MATCH_ALL "def own(rank) = where(map(all, U), pid == rank)\n"
                            "with calls foreach work assert inclusive >= sum(inside(own(pid))) && "
                            "inclusive <= sum(outside(own(pid))) && exclusive == inclusive",
                  "Assertion holds on 2 work.");
}

static void test_profile(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-profile", 2, "steps");
    assert_answer(history, "with calls foreach thread print name(child)",
                  "[main, prepare, run_steps, step, work, swap, descend] | "
                  "[main, prepare, run_steps, step, work, swap, descend]");
    assert_answer(history, "with calls foreach thread print calls(child)",
                  "[1, 1, 1, 3, 6, 4, 4] | [1, 1, 1, 3, 6, 4, 4]");
    assert_times_are_bounded(history);
    /* A recursive routine's time counts once. */
    assert_answer(
        history,
        "with calls foreach descend assert inclusive == exclusive\n"
        "with calls foreach thread assert abs(sum(exclusive(child)) - inclusive(main)) < 1e-9",
        "Assertion holds on 2 descend. | Assertion holds on 2 thread.");
}

static void test_callpath(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-callpath", 2, "steps");
    assert_answer(history, "with proc[1] foreach swap print callpath; print calls(swap)",
                  "main => run_steps => step => swap | main => run_steps => swap | [3, 1, 3, 1]");
    assert_answer(history, "print calls(descend); print signature(swap[0]); print pid(step)",
                  "[1, 1, 1, 1, 1, 1, 1, 1] | void swap(int *, int) | [0, 1]");
    assert_times_are_bounded(history);
    assert_answer(
        history,
        "with calls foreach step assert abs(inclusive - exclusive - sum(inclusive(child))) < 1e-9",
        "Assertion holds on 2 step.");
    assert_answer(history,
                  "pch last = W R onall PROCS\n"
                  "match m = last END wrt {ANY[callpath == \"main => run_steps => swap\"]}\n"
                  "print set(tag(leaf))",
                  "{2}");

    /* The names outlive the program, and go with the events. */
    g_assert_no_errno(g_unlink("known"));
    run("clew export run.clew -o run.csv; clew export run.clew -o run.otf2;"
        "clew export run.clew -o run.clewz");
    static const char *const copies[] = {"run.clew", "run.csv", "run.otf2", "run.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autoptr(ClewHistory) copy = open_trace(copies[i]);
        assert_answer(copy, MATCH_ALL "print routine(U[0]); print callpath(W[3])",
                      "step | main => run_steps => swap");
    }
}

static void test_trace(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-trace", 1, "steps");
    assert_answer(history, "with entries foreach run_steps print name(child)",
                  "[step, step, step, swap, descend]");
    assert_answer(history,
                  MATCH_ALL
                  "with entries foreach swap assert time <= time(map(all, W)[index]) + 1e-4 && "
                  "time + inclusive + 1e-4 >= time(map(all, W)[index])\n"
                  "with entries foreach work assert inclusive >= inside(map(all, U)[index]) && "
                  "inclusive <= outside(map(all, U)[index])",
                  "Assertion holds on 4 swap. | Assertion holds on 6 work.");
    g_assert_cmpfloat_with_epsilon(ask_number(history, "sum(inclusive(map(entries, step)))"),
                                   ask_number(history, "inclusive(step)"), 1e-9);
    g_autofree char *slices = output_of(
        "clew export run.clew -o run.json; grep -c '\"routine\",\"name\":\"swap\"' run.json");
    g_assert_cmpstr(slices, ==, "4\n");
}

static void test_depth(void) {
    run("clew config make gcc-mpi-callpath-depth --depth 3");
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-callpath-depth", 1, "steps");
    assert_answer(
        history,
        "print name(map(main, descendant)); print inclusive(step) == exclusive(step);" MATCH_ALL
        "print routine(W)",
        "[prepare, run_steps, step, swap, descend] | 1 | [step, step, step, swap]");
}

static void test_throttle(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-callpath", 1, "often");
    assert_answer(history,
                  "print calls(tiny); print throttled(tiny); print timed(tiny) < calls(tiny)",
                  "250000 | 1 | 1");
    assert_answer(history, "print calls(brief); print throttled(brief); print timed(brief)",
                  "100000 | 0 | 100000");
    assert_answer(history, MATCH_ALL "print routine(U)", "tiny");
    /* The space is constant, however many the calls and however deep the recursion. */
    assert_answer(history, "print sum(calls(descend)); print count(descend) < 64", "20000 | 1");
    GStatBuf status;
    g_assert_no_errno(g_stat("run.clew/rank-0.stream", &status));
    g_assert_cmpint(status.st_size, <, 200000);

    g_autoptr(ClewHistory) slow = record_run(1, "./known slowly");
    assert_answer(slow, "print timed(slow); print throttled(slow)", "100500 | 0");
    g_autoptr(ClewHistory) whole = record_run(1, "env CLEW_THROTTLE=0 ./known often");
    assert_answer(whole, "print timed(tiny); print throttled(tiny)", "250000 | 0");
}

static void test_limit_on_paths(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-callpath", 1, "branching");
    assert_answer(history,
                  "def paths = count(go_left) + count(go_right)\n"
                  "print paths > 16000 && paths < 16500; print sum(calls(go_left))",
                  "1 | 524287");
}

static void test_threads(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-trace", 1, "threads");
    assert_answer(history, "print thread(thread); print set(calls(brief)); print calls(run_apart)",
                  "[0, 1, 2, 3] | {1000,2000,3000} | 1");
    assert_answer(
        history,
        MATCH_ALL
        "print set(callpath(U))\n"
        "with all foreach U assert n == calls(where(map(calls, brief), thread == outer(thread)))\n"
        "with entries foreach share assert count(child) == calls(map(calls, brief)[index])",
        "{main => run_threads => share,share} | Assertion holds on 3 U. | "
        "Assertion holds on 3 share.");
    g_assert_cmpuint(history->gaps->len, ==, 0);
    run("clew replay run.clew --timeout 120");
}

static void test_phases(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-phase", 1, "phases");
    assert_answer(history,
                  "print phase(phase); print phase(work); print calls(work); print calls(main)",
                  "[start, assemble, 7] | [assemble, 7] | [2, 4] | [1, 0, 0]");
    assert_answer(history,
                  "with calls foreach phase assert abs(inclusive - inclusive(main)) < 1e-9\n"
                  "with calls foreach work assert inclusive >= calls * 0.001",
                  "Assertion holds on 3 phase. | Assertion holds on 2 work.");
}

static void test_memory(void) {
    enum { BLOCK = 64 << 20, LIMIT = 256 << 20, SLACK = 1 << 20 };
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-memory-headroom", 1, "memory");
    g_assert_cmpfloat_with_epsilon(ask_number(history, "memory(heavy) - memory(light)"), BLOCK,
                                   SLACK);
    g_assert_cmpfloat_with_epsilon(ask_number(history, "headroom(light) - headroom(heavy)"), BLOCK,
                                   SLACK);
    g_assert_cmpfloat(ask_number(history, "headroom(light)"), <, LIMIT);
}

/* A fork, a longjmp and then SIGKILL. */
static void test_bad_ends(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-callpath", 1, "badly");
    assert_answer(history, "print calls(brief); print callpath(work)",
                  "1 | main => run_badly => die => work");
    assert_answer(history, "print inclusive(main) > inclusive(die) && inclusive(die) >= 0.002",
                  "1");
}

/* An instrumented signal handler arrives while the tracer writes a record. */
static void test_interrupted(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-trace", 1, "interrupted");
    assert_answer(history, MATCH_ALL "print count(C); print set(routine(C))",
                  "100000 | {run_interrupted}");
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void test_frames(void) {
    g_autoptr(ClewHistory) history = record_known("gcc-mpi-profile", 2, "frames");
    assert_answer(history,
                  "print self; print step(iteration); print pid(frame); print residual(frame)",
                  "profile[0] | [10, 11] | [0, 1, 0, 1] | [0.25, 0.25]");
    assert_answer(history, "print rss_bytes(frame); with frame[0] foreach frame print descendant",
                  "[4096, 4096] | [solve[0], `halo swap`[0]]");
    assert_answer(
        history,
        "with profile foreach solve assert exclusive >= 0.002 && inclusive <= wall_step && "
        "inclusive(child) >= 0.004 && abs(inclusive - exclusive - inclusive(child)) < 1e-9",
        "Assertion holds on 4 solve.");
    g_autofree char *info = output_of("clew info run.clew");
    assert_contains(info, "4 frames in 2 iterations\n");
    assert_contains(info, "ends of regions that had not begun: 2");
    assert_contains(info, "frames that never ended, left out: 2");
}

int main(int argc, char **argv) {
    building_init(&argc, &argv);
    g_test_add_func("/routines/default", test_default);
    g_test_add_func("/routines/profile", test_profile);
    g_test_add_func("/routines/callpath", test_callpath);
    g_test_add_func("/routines/trace", test_trace);
    g_test_add_func("/routines/depth", test_depth);
    g_test_add_func("/routines/throttle", test_throttle);
    g_test_add_func("/routines/limit-on-paths", test_limit_on_paths);
    g_test_add_func("/routines/threads", test_threads);
    g_test_add_func("/routines/phases", test_phases);
    g_test_add_func("/routines/memory", test_memory);
    g_test_add_func("/routines/bad-ends", test_bad_ends);
    g_test_add_func("/routines/interrupted", test_interrupted);
    g_test_add_func("/routines/frames", test_frames);
    return test_run();
}
