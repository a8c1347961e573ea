/* The stacks of recorded calls, and what the checks, the profile and the exports make of them. */
#include "../mpi/recording.h"

#include "check/check.h"
#include "formats/formats.h"
#include "formats/json-walk.h"
#include "history/locations.h"

static ClewHistory *record_program(int n_ranks, const char *options, const char *program,
                                   int status) {
    return record((Run){NULL, n_ranks, options, program, "../stacks"}, status);
}

/* "layers.c:41", of the line that ends in a comment with this word. */
static const char *line_of(const char *word) {
    g_autofree char *path = test_source_path("tests/stacks/programs/layers.c");
    g_autofree char *source = test_read_file(path);
    g_autofree char *mark = g_strdup_printf("/* %s */\n", word);
    const char *found = strstr(source, mark);
    guint line = 1;
    g_assert_nonnull(found);
    for (const char *at = source; at < found; at++)
        line += *at == '\n';
    g_autofree char *place = g_strdup_printf("layers.c:%u", line);
    return clew_intern_string(place);
}

#define assert_says(text, ...)                                                                     \
    G_STMT_START {                                                                                 \
        g_autofree char *expected = g_strdup_printf(__VA_ARGS__);                                  \
        assert_contains(text, expected);                                                           \
    }                                                                                              \
    G_STMT_END

static char *path_of_way(gint64 way, gboolean is_first_thread) {
    static const char *const names[] = {NULL, "plain", "inlined", "growing", "aligned"};
    GString *path = g_string_new("meet");
    for (; way > 0; way /= (gint64)G_N_ELEMENTS(names))
        g_string_prepend(g_string_prepend(path, " => "), names[(gsize)way % G_N_ELEMENTS(names)]);
    return g_string_free(g_string_prepend(path, is_first_thread ? "main => walk => " : "walk => "),
                         FALSE);
}

static void test_every_way(gconstpointer program) {
    g_autoptr(ClewHistory) history = record_program(1, NULL, program, 0);
    g_assert_cmpuint(history->n_events, ==, 2 * 4000 * (g_str_has_suffix(program, "4") ? 4 : 1));
    for (ClewEvent event = 0; event < history->n_events; event++) {
        g_autofree char *expected =
            path_of_way(clew_history_code(history, CLEW_FIELD_TAG, event),
                        clew_history_code(history, CLEW_FIELD_THREAD, event) == 0);
        g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_CALLPATH, event), ==, expected);
    }
}

static void test_deep(void) {
    g_autoptr(ClewHistory) history = record_program(1, NULL, "walk deep 5000", 0);
    g_autoptr(GArray) frames =
        clew_stack_frames(history->stacks, clew_history_call_site(history, 0).stack);
    g_assert_cmpuint(frames->len, ==, 256);
    g_assert_true(g_str_has_suffix(clew_history_text(history, CLEW_FIELD_CALLPATH, 0),
                                   "sink => sink => meet"));
}

static void test_too_many(void) {
    g_autoptr(ClewHistory) history = record_program(1, NULL, "walk wide 18", 0);
    ClewEvent last = history->n_events - 1;
    g_assert_cmpuint(history->n_events, ==, 2 << 18);
    g_assert_cmpuint(history->calls.sites->len, <, 1 << 17);
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_ROUTINE, 100000), ==, "meet");
    g_assert_null(clew_history_text(history, CLEW_FIELD_ROUTINE, last));
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_SITE, last), ==,
                    clew_history_text(history, CLEW_FIELD_SITE, 0));
}

static void assert_has_stacks_of_layers(const ClewHistory *history) {
    assert_prints(history, "print set(callpath(W))", "{main => step => exchange => shift}");
    assert_prints(history, "print set(routine(C))", "{total}");
    assert_prints(history, "print sum(within(\"exchange\", leaf))", "96");
    g_autofree char *guarded = test_query_history(
        history,
        "pch p = ANY+ onall PROCS wrt {ANY[within(\"report\")]}\nmatch m = p\nprint count(leaf)");
    g_assert_true(g_str_has_suffix(guarded, "\n2\n"));
    g_autofree char *location = g_strdup_printf(", from %s", line_of("left"));
    g_assert_true(g_str_has_suffix(clew_quark_text(clew_history_location(history, 3)), location));
    g_autoptr(GArray) frames =
        clew_stack_frames(history->stacks, clew_history_call_site(history, 3).stack);
    g_assert_cmpuint(frames->len, ==, 4);
    g_assert_cmpstr(clew_quark_text(g_array_index(frames, ClewStackFrame, 2).place), ==,
                    line_of("exchange"));
}

static void test_attributes(void) {
    g_autoptr(ClewHistory) history = record_program(2, NULL, "layers", 0);
    assert_has_stacks_of_layers(history);
    assert_check_finds_no_error(history);
    g_auto(TestResult) text = test_clew("profile", BUNDLE, "--by", "site");
    assert_says(text.out, "%s, from %s ", line_of("total"), line_of("usual"));
    static const char *const exports[] = {"run.otf2", "run.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(exports); i++) {
        g_auto(TestResult) result = test_clew("export", BUNDLE, "-o", exports[i]);
        g_assert_cmpstr(result.err, ==, "");
        g_autoptr(ClewHistory) again = clew_history_open(exports[i], NULL, NULL);
        assert_has_stacks_of_layers(again);
    }
}

static void test_light(void) {
    g_autoptr(ClewHistory) history = record_program(2, "--light", "layers", 0);
    g_assert_cmpuint(history->stacks->frames->len, ==, 1);
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_SITE, 0), ==, line_of("total"));
    g_assert_null(clew_history_text(history, CLEW_FIELD_ROUTINE, 0));
}

static json_object *member(json_object *object, const char *key, gsize index) {
    return json_object_array_get_idx(json_object_object_get(object, key), index);
}

/* The first finding has to be of that kind, to blame the last rank, and to have the line in its
 * first stack. Returns what `clew record` said. */
static char *record_fault(int n_ranks, const char *options, const char *fault, const char *kind) {
    g_autofree char *program = g_strconcat("layers ", fault, NULL);
    g_autofree char *command = record_command((Run){NULL, n_ranks, options, program, "../stacks"});
    g_auto(TestResult) run = run_shell("%s", command);
    g_auto(TestResult) check = test_clew("check", BUNDLE, "--json");
    g_autoptr(json_object) report = json_tokener_parse(check.out);
    json_object *finding = member(report, "findings", 0);
    json_object *stack = member(finding, "stacks", 0);
    g_test_message("%s", run.err);
    g_assert_cmpstr(json_object_get_string(json_object_object_get(finding, "kind")), ==, kind);
    g_assert_cmpint(json_object_get_int(member(finding, "ranks", 0)), ==, n_ranks - 1);
    g_assert_cmpint(json_object_get_int(member(stack, "ranks", 0)), ==,
                    g_str_equal(fault, "skipped") ? 0 : n_ranks - 1);
    assert_says(json_object_to_json_string_ext(stack, JSON_C_TO_STRING_PLAIN),
                "{\"function\":\"step\",\"file\":\"layers.c\",\"line\":%s,",
                strchr(line_of(fault), ':') + 1);
    return g_steal_pointer(&run.err);
}

#define HANGING "--yield --stop-on-deadlock"

static void test_branch(void) {
    for (int n_ranks = 2; n_ranks <= 4; n_ranks += 2) {
        g_autofree char *said = record_fault(n_ranks, HANGING, "branch", "deadlock");
        assert_says(said, "Rank %d waits in MPI_Allreduce at %s, from %s for", n_ranks - 1,
                    line_of("total"), line_of("branch"));
        assert_says(said, "The stacks part in step: rank %d at %s; rank", n_ranks - 1,
                    line_of("branch"));
        assert_says(said, "    step at %s\n    main at %s\n", line_of("branch"), line_of("step"));
    }
}

/* The extra call completes, and the run hangs in calls that are right. */
static void test_paired(void) {
    for (int n_ranks = 2; n_ranks <= 4; n_ranks += 2) {
        g_autofree char *said = record_fault(n_ranks, HANGING, "paired", "deadlock");
        assert_says(said, "rank %d fell out of step, with a call that", n_ranks - 1);
        assert_says(said, "did not make: MPI_Allreduce at %s, from %s.", line_of("total"),
                    line_of("paired"));
    }
}

static void test_skipped(void) {
    g_autofree char *said = record_fault(4, HANGING, "skipped", "deadlock");
    assert_says(said, "by leaving out a call that ranks {0..2} made: MPI_Allreduce at %s, from %s.",
                line_of("total"), line_of("skipped"));
}

static void test_crash(void) {
    g_autofree char *said = record_fault(2, "--yield", "crash", "crash");
    assert_says(said, "    step at %s\n    main at %s\n", line_of("crash"), line_of("step"));
}

static void test_stall(void) {
    g_autofree char *said = record_fault(3, "--yield --timeout 5", "spin", "stall");
    assert_contains(said, "The others wait for rank 2.");
    assert_contains(said, "Blocked behind that: rank 0 in MPI_Sendrecv");
    assert_says(said, "Rank 2 is outside MPI, in step at %s, after", line_of("spin"));
}

/* It is stopped in a pause that is less than ten times as long as the one before. */
static void test_no_stall(void) {
    g_autoptr(ClewHistory) history =
        record_program(2, "--yield --timeout 4", "layers leisurely", 124);
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_WARNING), ==, 0);
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR), ==, 0);
}

static void test_slow_stretch(void) {
    g_autoptr(ClewHistory) history = record_program(2, "--yield", "layers slow", 0);
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, "Rank 1 spends ");
    assert_says(check.out, "after MPI_Allreduce at %s, from %s and before MPI_Sendrecv at",
                line_of("total"), line_of("usual"));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/calls/every-way/optimised", "walk 1", test_every_way);
    g_test_add_data_func("/calls/every-way/with-frame-pointers", "walk-unoptimised 1",
                         test_every_way);
    g_test_add_data_func("/calls/every-way/threads", "walk 4", test_every_way);
    g_test_add_func("/calls/deep", test_deep);
    g_test_add_func("/calls/too-many", test_too_many);
    g_test_add_func("/calls/light", test_light);
    g_test_add_func("/calls/branch", test_branch);
    g_test_add_func("/calls/paired", test_paired);
    g_test_add_func("/calls/skipped", test_skipped);
    g_test_add_func("/calls/no-stall", test_no_stall);
    g_test_add_func("/calls/slow-stretch", test_slow_stretch);
    g_test_add_func("/calls/stall", test_stall);
    g_test_add_func("/calls/crash", test_crash);
    g_test_add_func("/calls/attributes", test_attributes);
    return test_run();
}
