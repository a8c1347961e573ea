/* Slices, parts and joined streams, of runs whose every time is known. */
#include "base/io/files.h"
#include "check/check.h"
#include "formats/bundle/bundle.h"
#include "formats/formats.h"
#include "formats/parts/slice.h"
#include "history/dropped.h"
#include "profile/profile.h"
#include "support.h"
#include "workloads.h"

#include <glib/gstdio.h>

#define RUN "run.clew"
#define PART "part.clew"

static void write_run(Workload workload) {
    clew_remove_tree(RUN);
    workload_write_bundle(workload, RUN);
}

static ClewHistory *slice(const char *trace, ClewSliceWish wish) {
    g_autoptr(GError) error = NULL;
    wish.replaces = TRUE;
    clew_slice(trace, &wish, PART, NULL, &error);
    g_assert_no_error(error);
    ClewHistory *part = clew_history_open(PART, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(GPtrArray) findings = clew_check(part, NULL, NULL);
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_NOTE), ==, findings->len);
    return part;
}

static gboolean is_kept_from_before(const ClewHistory *part, ClewEvent event) {
    return clew_history_abridgement_at(part, clew_history_pid(part, event),
                                       clew_history_timing_call(part, event)) != NULL;
}

static void assert_reads_have_sends(const ClewHistory *part) {
    for (ClewEvent event = 0; event < part->n_events; event++)
        if (clew_history_type(part, event) == CLEW_READ && !is_kept_from_before(part, event))
            g_assert_cmpuint(part->link[event], !=, CLEW_NONE);
}

static guint count_entries(const ClewHistory *history, double from, double to) {
    guint count = 0;
    for (ClewCall call = 0; call < history->calls.count; call++) {
        double entry = (double)clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call) / 1e9;
        count += entry >= from && entry < to;
    }
    return count;
}

static void test_stretches(void) {
    write_run((Workload){WORKLOAD_HALO, 5, 3000, .is_sealed = TRUE});
    g_autoptr(ClewHistory) whole = clew_history_open(RUN, NULL, NULL);
    for (int i = 0; i < 12; i++) {
        double from = 0.0123456 + 0.0457891 * i;
        double to = from + 0.0100007;
        g_autoptr(ClewHistory) part = slice(RUN, (ClewSliceWish){from, to});
        guint n_within = count_entries(whole, from, to);
        assert_reads_have_sends(part);
        g_assert_cmpuint(count_entries(part, from, to), ==, n_within);
        g_assert_cmpuint(part->calls.count, <, n_within + 5 * 6);
    }
    g_autoptr(ClewHistory) end = slice(RUN, (ClewSliceWish){-INFINITY, INFINITY, 0.004});
    g_assert_cmpuint(end->n_events, >=, 5 * 100);
    g_assert_cmpuint(end->n_events, <, 5 * 106);
    g_assert_cmpint(end->processes[4].fate, ==, CLEW_FATE_FINISHED);
}

/* By time alone, the even ranks would receive what the odd ones have not yet sent. */
static void test_clocks_that_differ(void) {
    write_run((Workload){WORKLOAD_HALO, 4, 300, .clock_error = 3000000});
    for (int i = 0; i < 8; i++) {
        g_autoptr(ClewHistory) part = slice(RUN, (ClewSliceWish){-INFINITY, 0.02 + 0.00003 * i});
        assert_reads_have_sends(part);
        for (guint32 pid = 0; pid < 4; pid++)
            g_assert_cmpint(
                ABS((int)(part->first[pid + 1] - part->first[pid]) - (int)part->first[1]), <=, 5);
        g_assert_cmpuint(part->n_events, >, 4 * 400);
    }
}

static void test_some_ranks(void) {
    g_autoptr(GArray) ranks = g_array_append_vals(clew_ids_new(), (guint32[]){1, 2}, 2);
    write_run((Workload){WORKLOAD_HALO, 5, 100});
    g_autoptr(ClewHistory) part = slice(RUN, (ClewSliceWish){0.005, INFINITY, .ranks = ranks});
    g_assert_cmpuint(part->n_procs, ==, 5);
    g_assert_cmpuint(part->first[1], ==, 0);
    g_assert_cmpuint(part->first[3], ==, part->n_events);
    g_assert_cmpuint(part->n_events, >, 700);
    g_assert_nonnull(
        clew_diagnostics_find(part->gaps, "ranks that this part of the run leaves out"));
}

static void test_version_1(void) {
    g_autofree char *old = test_source_path("tests/releases/0.1.0/good.clewz");
    g_autoptr(ClewHistory) whole = clew_history_open(old, NULL, NULL);
    double middle = clew_history_seconds(whole, CLEW_FIELD_TIME, whole->first[1] / 2);
    g_autoptr(ClewHistory) part = slice(old, (ClewSliceWish){middle, INFINITY});
    assert_reads_have_sends(part);
    g_assert_cmpuint(count_entries(part, middle + 1e-9, INFINITY), ==,
                     count_entries(whole, middle + 1e-9, INFINITY));
    g_assert_cmpuint(part->n_events, <, whole->n_events);
}

static void assert_refused(const char *part, const char *const *arguments) {
    g_auto(TestResult) result = test_spawn_clew(arguments, "");
    g_assert_cmpint(result.status, ==, 2);
    assert_contains(result.err, part);
}

#define ASSERT_REFUSED(part, ...) assert_refused(part, (const char *[]){"slice", __VA_ARGS__, NULL})

static void test_refusals(void) {
    write_run((Workload){WORKLOAD_HALO, 3, 10});
    test_write_file("table.csv", "pid,type\n0,P\n");
    g_assert_no_errno(g_mkdir("work", 0777));
    test_write_file("work/thesis.txt", "text");
    ASSERT_REFUSED("say what to cut out", RUN, "-o", "new.clew");
    ASSERT_REFUSED("had ended before", RUN, "-o", "new.clew", "--from", "5");
    ASSERT_REFUSED("no stream of rank 3", RUN, "-o", "new.clew", "--ranks", "0-3");
    ASSERT_REFUSED("no finding 'crash'", RUN, "-o", "new.clew", "--finding", "crash");
    ASSERT_REFUSED("can be sliced", "table.csv", "-o", "new.clew", "--to", "1");
    ASSERT_REFUSED("would replace the trace", RUN, "-o", "run.clew/", "--force", "--to", "1");
    ASSERT_REFUSED("it exists", RUN, "-o", "work", "--to", "1");
    ASSERT_REFUSED("not a bundle", RUN, "-o", "work", "--force", "--to", "1");
    g_assert_true(g_file_test("work/thesis.txt", G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test("new.clew", G_FILE_TEST_EXISTS));
}

static void test_joined(void) {
    Workload workload = {WORKLOAD_HALO, 100, 200, .has_fault = TRUE};
    write_run(workload);
    g_auto(TestResult) apart = test_clew("check", RUN);
    g_auto(TestResult) gathered = test_clew("gather", RUN);
    g_autoptr(GPtrArray) names = clew_list_folder(RUN);
    g_auto(TestResult) joined = test_clew("check", RUN);
    g_auto(TestResult) packed = test_clew("export", RUN, "-o", "run.clewz");
    g_auto(TestResult) unpacked = test_clew("check", "run.clewz");
    g_assert_cmpuint(names->len, ==, 2);
    assert_contains(apart.out, "Rank 66: MPI_MAX");
    g_assert_cmpstr(joined.out, ==, apart.out);
    assert_contains(unpacked.out, "Rank 66: MPI_MAX");
}

/* Its waits are known exactly, and the notes on them add up over the parts. */
static void test_waits_in_parts(void) {
    write_run((Workload){WORKLOAD_HALO, 6, 2000});
    g_autoptr(ClewProfile) whole = clew_profile_trace(RUN, 0.1, 0.2, NULL, NULL, NULL);
    g_setenv("CLEW_PART_SIZE", "100K", TRUE);
    g_autoptr(ClewProfile) parts = clew_profile_trace(RUN, 0.1, 0.2, NULL, NULL, NULL);
    g_unsetenv("CLEW_PART_SIZE");
    g_assert_cmpuint(parts->history->n_events, <, whole->history->n_events / 5);
    ClewCost sums[2] = {0};
    for (guint i = 0; i < whole->cells->len + parts->cells->len; i++) {
        gboolean is_part = i >= whole->cells->len;
        const ClewProfileCell *cell =
            is_part ? parts->cells->pdata[i - whole->cells->len] : whole->cells->pdata[i];
        clew_cost_add(&sums[is_part], cell->cost);
    }
    g_assert_cmpuint(sums[1].count, ==, sums[0].count);
    g_assert_cmpfloat(sums[1].time, ==, sums[0].time);
    g_assert_cmpfloat(sums[0].wait, >, 0);
    g_assert_cmpfloat_with_epsilon(sums[1].wait, sums[0].wait, sums[0].wait / 100);
}

/* A bit is flipped, or the end is cut off. */
static void test_damage(gconstpointer is_sealed) {
    write_run((Workload){WORKLOAD_HALO, 3, 300, .is_sealed = is_sealed != NULL});
    g_autoptr(GBytes) sound = clew_file_read(RUN "/rank-1.stream", G_MAXINT, NULL);
    gsize size = g_bytes_get_size(sound);
    g_setenv("CLEW_PART_SIZE", "20K", TRUE);
    for (gsize i = 0, at = sizeof(ClewStreamHeader); at < size; at += 1 + at / 24, i++) {
        g_autofree guint8 *bytes = g_memdup2(g_bytes_get_data(sound, NULL), size);
        bytes[at] ^= (guint8)(1 << i % 8);
        test_write_bytes(RUN "/rank-1.stream", bytes, i % 4 ? size : at);
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) findings = clew_check_trace(RUN, (ClewCheckWish){0}, NULL, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(findings->len, >, 0);
        g_autoptr(ClewProfile) profile =
            clew_profile_trace(RUN, -INFINITY, INFINITY, NULL, NULL, NULL);
        if (is_sealed)
            g_assert_nonnull(clew_diagnostics_find(
                profile->history->gaps, "streams that were changed or cut after the run"));
        clew_slice(RUN, &(ClewSliceWish){0.01, 0.05, .replaces = TRUE}, PART, NULL, NULL);
    }
    g_unsetenv("CLEW_PART_SIZE");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/slices/stretches", test_stretches);
    g_test_add_func("/slices/clocks-that-differ", test_clocks_that_differ);
    g_test_add_func("/slices/some-ranks", test_some_ranks);
    g_test_add_func("/slices/version-1", test_version_1);
    g_test_add_func("/slices/refusals", test_refusals);
    g_test_add_func("/slices/joined", test_joined);
    g_test_add_func("/slices/waits-in-parts", test_waits_in_parts);
    g_test_add_data_func("/slices/damage/plain", NULL, test_damage);
    g_test_add_data_func("/slices/damage/compressed", "", test_damage);
    return test_run();
}
