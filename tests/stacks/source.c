/* Finding and reading the program's sources, and what their lines cost. */
#include "source/frames.h"
#include "source/line-costs.h"
#include "source/text.h"
#include "support.h"

#include <glib/gstdio.h>
#include <utime.h>

static void run_script(const char *script) {
    g_auto(TestResult) result = test_spawn((const char *[]){"sh", "-ec", script, NULL}, "");
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpint(result.status, ==, 0);
}

static char *read_text(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = clew_source_text_read(path, &error);
    return text ? g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text))
                : g_strdup(error->message);
}

static void assert_read_as(const char *bytes, gsize size, const char *expected) {
    test_write_bytes("text.c", bytes, size);
    g_autofree char *text = read_text("text.c");
    g_assert_cmpstr(text, ==, expected);
}

#define ASSERT_READ_AS(bytes, expected) assert_read_as(bytes, sizeof(bytes) - 1, expected)

static void test_encodings(void) {
    ASSERT_READ_AS("", "");
    ASSERT_READ_AS("\xef\xbb\xbfint é;\r\n\r\nx\ry\n", "int é;\n\nx\ny");
    ASSERT_READ_AS("caf\xe9", "café");
    ASSERT_READ_AS("\xff\xfex\0\n\0\xe9\0", "x\né");
    ASSERT_READ_AS("x\xe2\x80\xa9y", "x y");
    ASSERT_READ_AS("x\0y", "text.c is not text");
    g_autofree char *endless = g_strnfill(5000, 'x');
    test_write_file("long.c", endless);
    g_autofree char *cut = read_text("long.c");
    g_assert_cmpint(g_utf8_strlen(cut, -1), ==, 1001);
}

static void test_no_files(void) {
    run_script("mkfifo pipe.c; truncate -s 1G huge.c");
    g_autofree char *pipe = read_text("pipe.c");
    g_autofree char *huge = read_text("huge.c");
    g_assert_cmpstr(pipe, ==, "pipe.c is not a regular file");
    g_assert_cmpstr(huge, ==, "huge.c is larger than 16 MB");
}

static ClewStackFrame frame_at(const char *function, const char *site) {
    return clew_frame_of_site(clew_intern(function), clew_intern(site));
}

/* Its text, or else its problem. */
static void assert_opens(ClewSourceFinder *finder, ClewStackFrame frame, const char *part) {
    g_auto(ClewSourceFile) file = clew_source_finder_open(finder, &frame);
    g_autofree char *text = file.text ? read_text(file.path) : g_strdup(file.problem);
    assert_contains(text, part);
}

static void test_namesakes(void) {
    ClewStackFrame frames[] = {frame_at("in_a", "util.c:1"), frame_at("in_b", "util.c:1"),
                               frame_at("main", "main.c:1")};
    g_autoptr(ClewSourcePaths) paths = clew_source_paths_new();
    clew_source_paths_add(paths, &frames[0], "/gone/project/a/util.c");
    clew_source_paths_add(paths, &frames[1], "/gone/project/b/util.c");
    clew_source_paths_add(paths, &frames[2], "/gone/project/main.c");
    run_script("mkdir -p new/a new/b; echo one >new/a/util.c; echo main >new/main.c;"
               "echo stranger >util.c");
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U");
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(history, paths);
    assert_opens(finder, frames[0], "was at /gone/project/a/util.c");
    g_autofree char *found = g_canonicalize_filename("new/a/util.c", NULL);
    g_assert_true(clew_source_finder_learn(finder, &frames[0], found, NULL));

    g_autoptr(ClewSourceFinder) later = clew_source_finder_new(history, paths);
    assert_opens(later, frames[0], "one");
    assert_opens(later, frames[2], "main");
    assert_opens(later, frames[1], "was at /gone/project/b/util.c");
    test_write_file("new/b/util.c", "two");
    assert_opens(later, frames[1], "two");
}

/* As for an installed example, whose checkout is gone. */
static void test_beside_program(void) {
    run_script("mkdir moved; echo 'int main(void) {}' >lone.c; cc -g lone.c -o moved/lone;"
               "mv lone.c moved");
    g_autoptr(ClewSourcePaths) paths = clew_source_paths_new();
    clew_source_paths_add_module(paths, "moved/lone");
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(NULL, paths);
    assert_opens(finder, frame_at("main", "lone.c:1"), "int main");
}

static void test_moved_project(void) {
    run_script("mkdir -p old/src old/build/bin; cd old; echo 'int main(void) {}' >src/deep.c;"
               "cc -g src/deep.c -o build/bin/deep; cd ..; mv old project");
    g_autoptr(ClewSourcePaths) paths = clew_source_paths_new();
    clew_source_paths_add_module(paths, "project/build/bin/deep");
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(NULL, paths);
    assert_opens(finder, frame_at("main", "deep.c:1"), "int main");
}

static void test_rebuilt_program(void) {
    run_script("mkdir far bin; echo 'int main(void) {}' >far/again.c;"
               "cc -g far/again.c -o bin/again");
    g_autoptr(ClewSourcePaths) paths = clew_source_paths_new();
    clew_source_paths_add_module(paths, "bin/again");
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(NULL, paths);
    assert_opens(finder, frame_at("main", "again.c:1"), "int main");
}

static void assert_doubt(ClewSourceFinder *finder, const char *site, const char *expected) {
    ClewStackFrame frame = frame_at("f", site);
    g_auto(ClewSourceFile) file = clew_source_finder_open(finder, &frame);
    g_assert_nonnull(file.text);
    g_assert_cmpstr(file.problem, ==, expected);
}

static void test_doubts(void) {
    test_write_file("old.c", "a\nb\n");
    g_autoptr(ClewHistory) history = test_history("pid,type 0,U");
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(history, NULL);
    assert_doubt(finder, "old.c:2", NULL);
    assert_doubt(finder, "old.c:3", "This file has no line 3, so it is not what ran.");
    g_utime("history.csv", &(struct utimbuf){1000, 1000});
    assert_doubt(finder, "old.c:2",
                 "This file is newer than the recording, so lines may have moved.");
}

static void test_costs(void) {
    g_autoptr(ClewHistory) history = test_history(
        "pid,type,peer,site,time,duration,wait 0,W,1,a/x.c:5,4,1,0 0,W,1,a/x.c:5,9,1,0 "
        "1,R,0,b/x.c:7,1,4,3 1,R,0,b/x.c:7,5,5,4");
    g_autoptr(ClewCosts) costs = clew_costs_new(history, NULL, NULL);
    g_autoptr(GArray) worst = clew_costs_find_worst_site(costs);
    const ClewStackFrame *frame =
        &g_array_index(worst, ClewStackFrame, clew_frames_find_own(worst));
    g_assert_cmpuint(frame->line, ==, 7);
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new(history, NULL);
    g_autoptr(ClewLineCosts) lines = clew_line_costs_new(costs, finder, frame);
    g_assert_null(clew_line_costs_at(lines, 5));
    const ClewTotal *total = clew_line_costs_at(lines, 7);
    g_assert_cmpuint(total->cost.count, ==, 2);
    g_assert_cmpfloat(total->cost.wait, ==, 7e9);
    g_assert_cmpuint(clew_total_peak(total, lines->kind)->call, ==, 3);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/source/encodings", test_encodings);
    g_test_add_func("/source/no-files", test_no_files);
    g_test_add_func("/source/namesakes", test_namesakes);
    g_test_add_func("/source/beside-program", test_beside_program);
    g_test_add_func("/source/moved-project", test_moved_project);
    g_test_add_func("/source/rebuilt-program", test_rebuilt_program);
    g_test_add_func("/source/doubts", test_doubts);
    g_test_add_func("/source/costs", test_costs);
    return test_run();
}
