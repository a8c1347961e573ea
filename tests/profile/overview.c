/* The overview's sentences. */
#include "check/check.h"
#include "formats/formats.h"
#include "overview/remarks.h"
#include "support.h"

static void append_remarks(GString *out, const GPtrArray *remarks) {
    for (guint i = 0; i < remarks->len; i++) {
        const ClewRemark *remark = remarks->pdata[i];
        g_string_append_printf(out, "%s.%s%s\n", remark->text, remark->detail->len ? " " : "",
                               remark->detail->str);
    }
}

/* All that the page says once its work is done, a line for each remark. Takes over the history. */
static char *overview_of(ClewHistory *history) {
    g_autoptr(ClewSurvey) survey = clew_survey_new(history);
    g_autoptr(ClewInference) inference = history->n_events ? clew_infer(history, NULL, NULL) : NULL;
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    g_autoptr(GPtrArray) model = inference ? clew_remarks_on_model(inference) : g_ptr_array_new();
    g_autoptr(GPtrArray) worst =
        clew_remarks_on_findings(history, (ClewChecks){findings, .is_done = TRUE}, inference);
    const GPtrArray *parts[] = {survey->size, model->len ? model : survey->calls, survey->ending,
                                worst, survey->time};
    GString *out = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        append_remarks(out, parts[i]);
    clew_history_unref(history);
    g_test_message("%s", out->str);
    return g_string_free(out, FALSE);
}

/* Four barriers, then six steps of a ring and an allreduce, to which rank 2 comes late. */
static ClewHistory *open_ring(void) {
    enum { RANKS = 5, LATE = 2 };
    GString *table = g_string_new("pid,type,peer,bytes,name,call,time,duration,wait,site\n");
    for (int pid = 0; pid < RANKS; pid++) {
        for (int i = 0; i < 4; i++)
            g_string_append_printf(table, "%d,C,,,barrier,MPI_Barrier,%d,0,0,a.c:1\n", pid, i);
        for (int now = 10; now < 70; now += 10)
            g_string_append_printf(table,
                                   "%d,W,%d,1000,,MPI_Bsend,%d,0,0,a.c:2\n"
                                   "%d,R,%d,1000,,MPI_Recv,%d,1,0,a.c:3\n"
                                   "%d,C,,8,allreduce,MPI_Allreduce,%d,%s,a.c:4\n",
                                   pid, (pid + 1) % RANKS, now, pid, (pid + RANKS - 1) % RANKS, now,
                                   pid, now + (pid == LATE ? 9 : 5), pid == LATE ? "1,0" : "5,4");
    }
    g_autofree char *text = g_string_free(table, FALSE);
    return test_open_table(text);
}

static void test_timed_loop(void) {
    g_autofree char *text = overview_of(open_ring());
    g_assert_cmpstr(
        text, ==,
        "5 ranks ran for 70.0 s. The trace holds 110 events.\n"
        "The program sent 30 messages, 30.0 kB in all. Each rank sends to 1 other.\n"
        "The main loop runs 6 times. Each iteration has a shift around a ring, then an allreduce.\n"
        "The trace does not say how the run ended.\n"
        "The checks found no errors.\n"
        "MPI took 44.6% of the time. That is 156 s of 350 s, summed over the ranks.\n"
        "The most time and waiting went into MPI_Allreduce at a.c:4. It took 126 s, 80.8% of the "
        "time in MPI. Ranks waited there for 96.0 s in all, and rank 0 the most, for 24.0 s.\n"
        "Rank 2 was waited for the most. 96.0 s was spent waiting for rank 2, 100% of all waiting. "
        "It came up to 4.00 s late to MPI_Allreduce at a.c:4.\n");
}

static void test_bare_table(void) {
    g_autofree char *text = overview_of(test_history("pid,type,peer 0,W,1 1,R,0"));
    g_assert_cmpstr(text, ==,
                    "The run has 2 ranks. The trace holds 2 events.\n"
                    "The program sent 1 message. 1 rank sends to 1 other.\n"
                    "The run consists of point-to-point messages.\n"
                    "The trace does not say how the run ended.\n"
                    "The checks found no errors.\n"
                    "The trace has no times of MPI calls.\n");
}

static void test_even_waiting(void) {
    g_autofree char *text = overview_of(test_history(
        "pid,type,peer,time,duration,wait 0,R,1,0,2,1 0,W,1,3,0,0 1,W,0,1,0,0 1,R,0,2,1.5,1"));
    assert_contains(text, "No one rank holds up the others.");
}

static void test_race_is_named(void) {
    g_autofree char *text =
        overview_of(test_history("pid,type,peer,wildcard 0,R,1,1 0,R,2,1 1,W,0, 2,W,0,"));
    assert_contains(text, "The checks found no errors. They note a message race. Rank 0");
}

static void test_one_rank(void) {
    g_autofree char *text = overview_of(
        test_history("pid,type,peer 0,W,0 0,R,0 0,W,0 0,R,0 0,W,0 0,R,0 0,W,0 0,R,0 0,W,0 0,R,0"));
    assert_contains(text, "The run has 1 rank.");
    assert_contains(text, "messages from a rank to itself");
}

static void test_deadlock(void) {
    g_autofree char *text = overview_of(
        test_history("pid,type,peer,pending,site 0,R,1,1,a.c:2 1,R,0,1,a.c:2 2,W,3,,a.c:3 3,U,,,"));
    assert_contains(text,
                    "The run did not finish. Ranks 0 and 1 had not got past a receive at a.c:2.");
    assert_contains(text, "Deadlock at a.c:2. Ranks {0,1} wait for each other.");
    assert_contains(text, "There is 1 more finding.");
}

static void test_aborted_bundle(void) {
    g_autofree char *path = test_source_path("tests/bundles/version-2.clew");
    g_autofree char *text = overview_of(clew_history_open(path, NULL, NULL));
    assert_contains(text, "The run broke off on rank 1. Rank 1: called MPI_Abort with code 3 at "
                          "endings.c:141. Rank 0: cut off without a record.");
    assert_contains(text, "The costliest call is MPI_Sendrecv at endings.c:139.");
    g_assert_null(strstr(text, "waiting"));
}

static void test_frame_profile(void) {
    test_write_file(
        "frames.json",
        "{\"schema_version\": 2, \"n_mpi_ranks\": 1, \"total_frames\": 2, \"frame_metric_names\": "
        "[\"step\", \"wall_step\"], \"region_paths\": [\"<b>\"], \"ranks\": [{\"mpi_rank\": 0, "
        "\"n_frames\": 2, \"frames\": [{\"scalars\": [0, 1], \"regions\": {}}, {\"scalars\": [1, "
        "3], "
        "\"regions\": {\"<b>\": {\"inclusive\": 2, \"exclusive\": 2}}}]}]}");
    g_autofree char *text = overview_of(clew_history_open("frames.json", NULL, NULL));
    g_assert_cmpstr(text, ==,
                    "1 rank measured 2 iterations. The profile holds 2 frames and 1 region.\n"
                    "The trace does not say how the run ended.\n"
                    "The checks found no errors.\n"
                    "The slowest frame is that of rank 0 in iteration 1. It took 3.00 s, and the "
                    "mean frame 2.00 s.\n"
                    "The costliest region is <b>. It took 2.00 s in all, without the regions "
                    "within it. Its longest turn was 2.00 s, on rank 0.\n");
}

static void test_unfinished_checks(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U");
    g_autoptr(GPtrArray) running =
        clew_remarks_on_findings(history, (ClewChecks){.is_running = TRUE}, NULL);
    g_autoptr(GPtrArray) stopped = clew_remarks_on_findings(history, (ClewChecks){0}, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    append_remarks(text, running);
    append_remarks(text, stopped);
    g_assert_cmpstr(text->str, ==,
                    "The checks are still running.\nThe checks were stopped before their end.\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/overview/timed-loop", test_timed_loop);
    g_test_add_func("/overview/bare-table", test_bare_table);
    g_test_add_func("/overview/even-waiting", test_even_waiting);
    g_test_add_func("/overview/race", test_race_is_named);
    g_test_add_func("/overview/one-rank", test_one_rank);
    g_test_add_func("/overview/deadlock", test_deadlock);
    g_test_add_func("/overview/aborted-bundle", test_aborted_bundle);
    g_test_add_func("/overview/frame-profile", test_frame_profile);
    g_test_add_func("/overview/unfinished-checks", test_unfinished_checks);
    return test_run();
}
