/* Frame profiles: reading, asking, checking and writing them. */
#include "asking.h"
#include "formats/formats.h"
#include "formats/json-walk.h"
#include "sheet/extreme.h"

#include <unistd.h>

/* Writes p.json, which is the fixture with the first `old` replaced. */
static void write_profile(const char *old, const char *new) {
    g_autofree char *path = test_source_path("tests/structure/profile.json");
    g_autofree char *text = test_read_file(path);
    g_autoptr(GString) changed = g_string_new(text);
    g_assert_cmpuint(g_string_replace(changed, old, new, 1), ==, 1);
    test_write_file("p.json", changed->str);
}

static ClewHistory *open_changed(const char *old, const char *new) {
    write_profile(old, new);
    return open_trace("p.json");
}

static void assert_is_the_fixture(const ClewHistory *history) {
    assert_answer(history,
                  "print NPROCS; print step(iteration); print pid(frame); print wall_step(frame)",
                  "2 | [7, 8] | [0, 1, 0, 1] | [2, 3, 2.5, 1.5]");
    assert_answer(history, "print rss_bytes(frame); print `cells/s`(frame)", "1024 | [0, 0, 4, 2]");
    assert_answer(history,
                  "print map(frame[1], descendant); print inclusive(map(frame[1], descendant))",
                  "[step[0], fft[0], wait[0]] | [0, 2, 0.5]");
    assert_answer(history, "print map(frame[3], child); print name(map(frame[3], child))",
                  "[`frame`[0], `halo \"x\"`[0]] | [frame, halo \"x\"]");
}

static void test_tree(void) {
    g_autoptr(ClewHistory) history = open_changed("{", "\xef\xbb\xbf\r\n{");
    assert_is_the_fixture(history);
    assert_answer(history, "with profile foreach fft print step + pid + wall_step", "11");
    assert_answer(
        history,
        "with profile foreach frame compute wall_step = wall_step * 2; print max(wall_step(frame))",
        "6");
    g_autoptr(ClewHistory) quoted = open_changed("1024", "\"1024\"");
    assert_is_the_fixture(quoted);
    g_autofree char *hint = test_query_history(history, "print inclusive(frame)");
    assert_contains(hint, "inclusive is defined on regions of profile, not on frame.");
}

/* The regions `step` and `wait` have the names of attributes. */
static void test_names(void) {
    g_autoptr(ClewHistory) history = open_changed("{", "{");
    assert_answer(
        history,
        "print count(where(frame, step >= 8)); print exclusive(step); print inclusive(wait)",
        "2 | 0 | 0.5");
    assert_answer(history,
                  "print count(step); print step[0]; print `wait`; with step foreach fft print pid",
                  "1 | step[0] | wait[0] | 1");
    assert_answer(history, "print `fft",
                  "error: 1:7: this name in backquotes is not closed on its line");
}

static void test_slowest(void) {
    g_autoptr(ClewHistory) history = open_changed("{", "{");
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *shown = test_query(
        session, "with profile foreach iteration compute slowest = max(wall_step(frame))\n"
                 "with profile foreach profile compute worst = max(slowest(iteration))\n"
                 "with profile show slowest(iteration) wrt iteration");
    assert_contains(shown, "2 points, 2 classes.");
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    const ClewTree *tree = clew_state_latest_match(state)->tree;
    const struct {
        guint32 node;
        const char *attribute;
        guint32 pid;
    } cases[] = {{1, "slowest", 1}, {tree->end[1], "slowest", 0}, {0, "worst", 1}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        ClewValue frame = clew_sheet_find_extreme(state->sheet, clew_node(tree, cases[i].node),
                                                  clew_intern(cases[i].attribute));
        g_assert_cmpuint(clew_tree_pid(tree, frame.id), ==, cases[i].pid);
    }
}

static void test_uneven_steps(void) {
    g_autoptr(ClewHistory) repeated = open_changed("2.5, 0, 8.0", "2.5, 0, 7.0");
    assert_answer(repeated, "print step(iteration); print map(iteration, count(frame))",
                  "[7, 7, 8] | [2, 1, 1]");
    g_autoptr(ClewHistory) restarted = open_changed("2.5, 0, 8.0", "2.5, 0, 1.0");
    assert_answer(restarted, "print step(iteration)", "[7, 1, 8]");
    g_autoptr(ClewHistory) stepless = open_changed("\"step\", \"mpi", "\"other\", \"mpi");
    assert_answer(stepless, "print map(iteration, count(frame))", "[2, 2]");
}

static void test_export(void) {
    write_profile("{", "{");
    g_auto(TestResult) result = test_clew("export", "p.json", "--format", "frames", "-o", "q.json");
    g_assert_cmpint(result.status, ==, 0);
    g_autoptr(json_object) written = json_object_from_file("q.json");
    g_assert_cmpint(json_object_get_int(json_object_object_get(written, "schema_version")), ==, 2);
    g_auto(TestResult) checked = test_clew("check", "q.json");
    g_assert_cmpstr(checked.out, ==, "0 errors, 0 warnings, 0 notes.\n");
    g_auto(TestResult) packed = test_clew("export", "q.json", "-o", "q.clewz");
    g_autoptr(ClewHistory) history = open_trace("q.clewz");
    assert_is_the_fixture(history);

    g_auto(TestResult) sheet = test_clew("export", "p.json", "--sheet", "profile", "-o", "p.csv");
    g_autofree char *rows = test_read_file("p.csv");
    assert_contains(rows, "profile/iteration[0]/frame[1],frame,1,1,3,1024,7,1,0,,\n");
    g_auto(TestResult) events = test_clew("export", "p.json", "-o", "events.json");
    assert_contains(events.err, "use --format frames");
    test_write_file("t.csv", "pid,type\n0,U\n");
    g_auto(TestResult) frameless =
        test_clew("export", "t.csv", "--format", "frames", "-o", "t.json");
    assert_contains(frameless.err, "t.csv has no frames");
}

static void test_findings(void) {
    static const char *const cases[][4] = {
        {"3.0, 1024", "3e9, 1024", NULL},
        {"\"run_id\"", "\"id\"", "schema", "needs the text 'run_id'"},
        {"\"total_frames\"", "\"frames\"", "schema", "no count 'total_frames'"},
        {"\"wall_step\"", "\"wall\"", "schema", "lacks 'wall_step'"},
        {", \"wait\"]", "]", "schema", "'wait' is not in 'region_paths'"},
        {"7.0, 1, 0]", "7.0, 1]", "schema", "rank 1 has 4 scalars"},
        {"1024", "\"1024\"", "schema", "is no number"},
        {"\"n_mpi_ranks\": 2", "\"n_mpi_ranks\": 3", "ranks", "Rank 2 is missing"},
        {"\"mpi_rank\": 1", "\"mpi_rank\": 0", "ranks", "Rank 0 is listed again"},
        {"\"mpi_rank\": 1", "\"mpi_rank\": 2", "ranks", "n_mpi_ranks is 2"},
        {"8.0, 1, 2", "8.0, 0, 2", "ranks", "In step 8 of rank 1, the scalar mpi_rank is not 1"},
        {"0, 8.0, 0", "0, 9.0, 0", "steps", "step 8 is missing on rank 0"},
        {"0, 8.0, 0", "0, 7.0, 0", "steps", "Step 7 follows step 7 on rank 0"},
        {"\"n_frames\": 2}", "\"n_frames\": 3}", "counts", "holds 2 frames, but its n_frames is 3"},
        {"\"total_frames\": 4", "\"total_frames\": 5", "counts", "total_frames is 5"},
        {"{\"scalars\": [2.0, 0, 7.0, 0, 0], \"regions\": {}},", "", "counts", "rank 1 has 2"},
        {"[1.5", "[-1.5", "duration", "is negative: -1.5"},
        {"[1.5", "[null", "duration", "no finite number"},
        {"[1.5", "[1e999", "duration", "no finite number"},
        {"\"inclusive\": 2", "\"inclusive\": NaN", "duration", "inclusive of 'fft'"},
        {"\"exclusive\": 0.5", "\"exclusive\": -0.5", "duration", "exclusive of 'wait'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_profile(cases[i][0], cases[i][1]);
        g_auto(TestResult) result = test_clew("check", "p.json");
        g_assert_cmpint(result.status, ==, cases[i][2] != NULL);
        if (!cases[i][2])
            continue;
        g_autofree char *heading = g_strconcat("error: profile-", cases[i][2], NULL);
        assert_contains(result.out, heading);
        assert_contains(result.out, cases[i][3]);
    }
}

static void assert_refused(const char *part) {
    g_autoptr(GError) error = NULL;
    g_assert_null(clew_history_open("p.json", NULL, &error));
    assert_contains(error->message, part);
}

static void test_refusals(void) {
    test_write_file("p.json",
                    "{\"schema_version\": 4, \"kind\": \"perf_summary\", \"metrics\": {}}");
    assert_refused("a summary with no frames");
    test_write_file("p.json", "{\"name\": 1}");
    assert_refused("without a frame profile's schema_version");
    write_profile("\"schema_version\": 3", "\"schema_version\": 1");
    assert_refused("version 1; Clew reads versions 2 and 3");
    write_profile("[2.5, 0,", "[2.5 0,");
    assert_refused("p.json:13: cannot read the JSON");
    g_autoptr(GString) deep = g_string_new("\"regions\": {");
    for (int i = 0; i < 100000; i++)
        g_string_append(deep, "\"a\": {");
    write_profile("\"regions\": {", deep->str);
    assert_refused("nesting too deep");

    write_profile("{", "{");
    g_autofree char *text = test_read_file("p.json");
    for (gsize length = strlen(g_strchomp(text)); length-- > 1;) {
        g_assert_no_errno(truncate("p.json", (off_t)length));
        assert_refused("the file is cut off");
    }
}

enum { N_STEPS = 41, N_WARM_UP_STEPS = 4 };

/* Two ranks, whose steps after the warm-up take the squares of 1 to 74 ms in a scrambled order. */
static void write_long_profile(const char *path) {
    enum { N_TIMED = 2 * (N_STEPS - N_WARM_UP_STEPS), SCRAMBLER = 31 };
    g_autoptr(GString) text = g_string_new(
        "{\"frame_metric_names\": [\"step\", \"mpi_rank\", \"wall_step\"], \"n_mpi_ranks\": 2,\n"
        "\"version_of_the_writer\": \"1.0\", \"ranks\": [");
    for (int rank = 0, n_timed = 0; rank < 2; rank++) {
        g_string_append_printf(text, "%s{\"frames\": [", rank ? ", " : "");
        for (int step = 0; step < N_STEPS; step++) {
            int root = step < N_WARM_UP_STEPS ? 1000 : n_timed++ * SCRAMBLER % N_TIMED + 1;
            g_string_append_printf(text,
                                   "%s\n{\"regions\": {\"fft\": {\"exclusive\": 0.0, "
                                   "\"inclusive\": 0.0}}, \"scalars\": [%d.0, %d.0, %de-3]}",
                                   step ? "," : "", step, rank, root * root);
        }
        g_string_append_printf(text, "], \"mpi_rank\": %d, \"n_frames\": %d}", rank, N_STEPS);
    }
    g_string_append_printf(
        text, "], \"region_paths\": [\"fft\"], \"schema_version\": 2, \"total_frames\": %d}\n",
        2 * N_STEPS);
    test_write_file(path, text->str);
}

static void test_statistics(void) {
    static const struct {
        const char *function;
        double seconds;
    } statistics[] = {{"mean", 1.8625}, {"median", 1.4065}, {"min", 0.001}, {"max", 5.476}};
    write_long_profile("long.json");
    g_autoptr(ClewHistory) history = open_trace("long.json");
    for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++) {
        g_autofree char *formula = g_strdup_printf("%s(wall_step(where(frame, step >= %d)))",
                                                   statistics[i].function, N_WARM_UP_STEPS);
        g_assert_cmpfloat_with_epsilon(ask_number(history, formula), statistics[i].seconds, 1e-12);
    }
    g_auto(TestResult) checked = test_clew("check", "long.json");
    g_assert_cmpstr(checked.out, ==, "0 errors, 0 warnings, 0 notes.\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/profiles/tree", test_tree);
    g_test_add_func("/profiles/names", test_names);
    g_test_add_func("/profiles/slowest", test_slowest);
    g_test_add_func("/profiles/uneven-steps", test_uneven_steps);
    g_test_add_func("/profiles/export", test_export);
    g_test_add_func("/profiles/findings", test_findings);
    g_test_add_func("/profiles/refusals", test_refusals);
    g_test_add_func("/profiles/statistics", test_statistics);
    return test_run();
}
