/* Real runs that outgrow their size limit, and runs that are asked while they go on. */
#include "answers.h"

#include "formats/bundle/bundle.h"
#include "formats/parts/follower.h"
#include "history/dropped.h"

#include <glib/gstdio.h>

#define LIMITED "--max-size 400K"

static void assert_dropped(const ClewHistory *history) {
    g_assert_nonnull(clew_diagnostics_find(history->gaps, CLEW_GAP_IN_THE_MIDDLE));
    g_assert_cmpuint(assert_pairs_fit(history), >, 1000);
}

static void assert_fault_names(const char *kind, const char *mark) {
    g_auto(TestResult) check = run_clew("", "check --json " BUNDLE);
    g_autofree char *faults = list_faults(check.out);
    g_autofree char *line = marathon_line(mark);
    g_assert_true(g_str_has_prefix(faults, kind));
    g_assert_cmpstr(strchr(faults, '\n'), ==, "\n");
    assert_contains(faults, line);
}

static void test_totals(void) {
    g_autoptr(ClewHistory) whole = record(marathon(2, "", "finishes 40000"), 0);
    g_auto(TestResult) all = run_clew("", "profile --json " BUNDLE);
    g_autoptr(ClewHistory) ends = record(marathon(2, LIMITED, "finishes 40000"), 0);
    g_auto(TestResult) some = run_clew("", "profile --json " BUNDLE);
    g_auto(TestResult) check = run_clew("", "check --json " BUNDLE);
    g_auto(TestResult) size = run_shell("cat " BUNDLE "/*.stream | wc -c");
    g_autofree char *faults = list_faults(check.out);
    assert_dropped(ends);
    g_assert_cmpuint(ends->n_events, <, whole->n_events / 2);
    g_assert_cmpint(g_ascii_strtoll(size.out, NULL, 10), <=, 400 << 10);
    g_assert_cmpstr(faults, ==, "");
    assert_same_counts(all, some);
    assert_overview_has(ends, "{0,1}: finished\n");
    assert_overview_has(ends, "Unpaired   none");
}

static void assert_model_is_quiet(const char *command) {
    g_auto(TestResult) result = run_clew("", command);
    g_test_message("%s", result.out);
    g_assert_cmpint(result.status, ==, 0);
    g_assert_null(strstr(result.out, "Exceptions"));
}

static void test_models(void) {
    g_autoptr(ClewHistory) whole = record(marathon(2, "", "finishes 9000"), 0);
    g_assert_no_errno(g_rename(BUNDLE, "whole.clew"));
    g_autoptr(ClewHistory) ends = record(marathon(2, "--max-size 200K", "finishes 9000"), 0);
    assert_dropped(ends);
    assert_model_is_quiet("diff --data whole.clew " BUNDLE);
    assert_model_is_quiet("diff --data " BUNDLE " whole.clew");
    assert_model_is_quiet("infer " BUNDLE);
    g_auto(TestResult) sliced = run_clew("", "slice whole.clew -o part.clew --last 0.002");
    g_auto(TestResult) refused = run_clew("", "diff whole.clew part.clew");
    assert_contains(refused.err, "part.clew: it begins in the middle of a run");
    assert_model_is_quiet("infer part.clew");
}

static void test_compression(void) {
    g_autoptr(ClewHistory) history = record(marathon(2, "--light", "finishes 40000"), 0);
    g_auto(TestResult) size = run_shell("cat " BUNDLE "/*.stream | wc -c");
    g_assert_cmpint(g_ascii_strtoll(size.out, NULL, 10), <=, 4 * (gint64)history->calls.count);
}

/* The receive that it waits for was posted within the gap, on a communicator made there. */
static void test_deadlock(void) {
    g_autoptr(ClewHistory) history =
        record(marathon(2, LIMITED " --stop-on-deadlock", "deadlocks 40000"), 1);
    assert_dropped(history);
    assert_fault_names("deadlock", "stuck");
    assert_overview_has(history, "{0,1}: MPI_Wait at marathon.c:");
}

static void test_crash(void) {
    g_autofree char *command = record_command(marathon(2, LIMITED, "crashes 40000"));
    g_auto(TestResult) result = run_shell("%s", command);
    g_autoptr(ClewHistory) history = open_bundle();
    assert_dropped(history);
    assert_fault_names("crash", "crash");
}

/* Whether the silence is far longer than any earlier one can have been. */
static gboolean has_stalled(void) {
    g_autoptr(ClewHistory) history = open_bundle();
    const ClewCalls *calls = &history->calls;
    ClewExitState exit = clew_history_exit_state(history, 0);
    gint64 longest = G_TIME_SPAN_SECOND * 100;
    CLEW_FOREACH_DROPPED(ClewAbridgement, gap, history, abridgements)
    longest = MAX(longest, gap->longest_pause);
    for (ClewCall call = 1; call < calls->first[1]; call++)
        if (!clew_history_abridgement_at(history, 0, call))
            longest = MAX(longest, clew_call_code(calls, CLEW_CALLS_ENTRY, call) -
                                       clew_call_code(calls, CLEW_CALLS_ENTRY, call - 1));
    return exit.seen_until - exit.active_until > 15 * longest;
}

static void test_stall(void) {
    g_autofree char *command = record_command(marathon(2, LIMITED, "stalls 40000"));
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    g_autofree char *line = marathon_line("stall");
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell("test -e ready-0 -a -e ready-1");
    while (!has_stalled())
        g_usleep(G_TIME_SPAN_SECOND / 10);
    g_auto(TestResult) stacks = run_clew("CLEW_PART_SIZE=50K", "stacks " BUNDLE);
    assert_contains(stacks.out, line);
    g_subprocess_send_signal(process, SIGTERM);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    assert_fault_names("stall", "stall");
}

static guint64 count_calls(const ClewHistory *history) {
    guint64 count = history->calls.count;
    CLEW_FOREACH_DROPPED(ClewAbridgement, gap, history, abridgements)
    count += gap->n_calls;
    return count;
}

/* The ranks overtake a follower that is slow, and sealing replaces their files. */
static void test_follower(void) {
    enum { KEPT = 1 << 16, ENOUGH = 400000 };
    g_autofree char *command = record_command(marathon(2, LIMITED, "finishes 0"));
    g_autoptr(GSubprocess) process = start_shell(command);
    g_autoptr(ClewFollower) follower = clew_follower_new(BUNDLE, KEPT);
    await_shell("test -s " BUNDLE "/rank-0.stream -a -s " BUNDLE "/rank-1.stream");
    for (guint64 n_calls = 0; n_calls < ENOUGH;) {
        g_autoptr(ClewHistory) look = clew_follower_look(follower, NULL, NULL);
        if (!look)
            continue;
        g_assert_nonnull(clew_diagnostics_find(look->gaps, CLEW_GAP_OF_LIVE_RANKS));
        g_assert_cmpuint(count_calls(look), >=, n_calls);
        g_assert_cmpuint(look->calls.count, <, KEPT / 4);
        assert_pairs_fit(look);
        assert_check_finds_no_error(look);
        n_calls = count_calls(look);
    }
    g_auto(TestResult) so_far = run_clew("CLEW_PART_SIZE=50K", "profile --json " BUNDLE);
    g_assert_cmpfloat(sum_column(so_far.out, "count"), >=, ENOUGH);
    test_write_file("go", "");
    finish_shell(process, 0);
    g_autoptr(ClewHistory) last = clew_follower_look(follower, NULL, NULL);
    g_autoptr(ClewHistory) whole = open_bundle();
    g_assert_cmpuint(count_calls(last), ==, count_calls(whole));
    assert_overview_has(last, "{0,1}: finished\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/ends/totals", test_totals);
    g_test_add_func("/ends/models", test_models);
    g_test_add_func("/ends/compression", test_compression);
    g_test_add_func("/ends/deadlock", test_deadlock);
    g_test_add_func("/ends/crash", test_crash);
    g_test_add_func("/ends/stall", test_stall);
    g_test_add_func("/ends/follower", test_follower);
    return test_run();
}
