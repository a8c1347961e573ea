/* `clew stacks` on files: folding, the order of the tree, merging hosts, and the ready-made tree.
 */
#include "stacks/survey.h"
#include "support.h"

#include <glib/gstdio.h>

/* Frames are outermost first: name:line for the program's, and a bare name for the runtime's. */
static void append_class(GString *json, const char *ranks, const char *thread, const char *frames) {
    g_auto(GStrv) names = g_strsplit(frames, " ", -1);
    g_string_append_printf(json, "%s{\"ranks\": [%s], \"thread\": \"%s\", \"frames\": [",
                           json->len ? ",\n" : "", ranks, thread);
    for (guint i = g_strv_length(names); i-- > 0;) {
        char *line = strchr(names[i], ':');
        if (line)
            *line++ = '\0';
        g_string_append_printf(json, "{\"function\": \"%s\", ", names[i]);
        if (line)
            g_string_append_printf(json, "\"file\": \"a.c\", \"line\": %s, \"place\": \"a.c:%s\", ",
                                   line, line);
        g_string_append_printf(json, "\"owner\": \"%s\"}%s", line ? "program" : "runtime",
                               i ? ", " : "]}");
    }
}

static void write_classes(const char *path, GString *classes) {
    g_autofree char *text = g_strdup_printf(
        "{\"format\": \"clew-stacks\", \"version\": 1, \"stacks\": [\n%s]}\n", classes->str);
    test_write_file(path, text);
    g_string_truncate(classes, 0);
}

static void write_hosts(void) {
    g_autoptr(GString) json = g_string_new(NULL);
    append_class(json, "0, 1", "main", "_start main:9 step:20 pmpi_barrier_f08_ PMPI_Barrier poll");
    append_class(json, "2", "main", "_start main:9 step:20 MPI_BARRIER sched_yield");
    append_class(json, "0, 1, 2", "other", "start_thread epoll_wait");
    write_classes("a.json", json);
    append_class(json, "3", "main", "_start main:9 step:18 walk:4 walk:4 walk:4 sleep nanosleep");
    append_class(json, "4, 5", "main", "_start main:12 PMPI_Allreduce reduce add:2");
    append_class(json, "3, 3", "other", "start_thread work:30");
    write_classes("b.json", json);
}

static const char merged[] = "6 ranks in 3 classes, the smallest first.\n"
                             "\n"
                             "6 ranks {0..5}\n"
                             "├─ 4 ranks {0..3}\n"
                             "│  main at a.c:9\n"
                             "│  ├─ 1 rank {3}\n"
                             "│  │  step at a.c:18\n"
                             "│  │  walk at a.c:4, 3 times\n"
                             "│  │  sleep\n"
                             "│  └─ 3 ranks {0..2}\n"
                             "│     step at a.c:20\n"
                             "│     MPI_Barrier\n"
                             "└─ 2 ranks {4,5}\n"
                             "   main at a.c:12\n"
                             "   MPI_Allreduce\n"
                             "   add at a.c:2\n"
                             "\n"
                             "Other threads of 1 rank {3}\n"
                             "work at a.c:30\n";

static void test_hosts(void) {
    write_hosts();
    g_auto(TestResult) text = test_clew("stacks", "b.json", "a.json");
    g_assert_cmpstr(text.out, ==, merged);
    g_auto(TestResult) json = test_clew("stacks", "--json", "a.json", "b.json");
    g_auto(TestResult) again =
        test_spawn_clew((const char *[]){"stacks", "/dev/stdin", NULL}, json.out);
    g_assert_cmpstr(again.out, ==, merged);
    g_auto(TestResult) all = test_clew("stacks", "--all", "a.json", "b.json");
    assert_contains(all.out, "6 ranks in 4 classes");
    assert_contains(all.out, "epoll_wait");
}

static void test_fault(void) {
    g_autoptr(GString) json = g_string_new(NULL);
    append_class(json, "0", "main", "main:3 MPI_Recv poll");
    append_class(json, "1, 2", "faulted", "main:5 __assert_fail abort");
    write_classes("a.json", json);
    g_auto(TestResult) result = test_clew("stacks", "a.json");
    assert_contains(result.out, "├─ 2 ranks {1,2}, ended here\n│  main at a.c:5\n"
                                "│  __assert_fail\n│  abort\n└─ 1 rank {0}\n");
}

static void test_many_ranks(void) {
    g_autoptr(GString) json = g_string_new(NULL);
    for (int rank = 0; rank < 10000; rank++) {
        g_autofree char *ranks = g_strdup_printf("%d", rank);
        g_autofree char *frames = g_strdup_printf("main:1 force:%d", rank % 2 ? rank % 400 : 500);
        append_class(json, ranks, "main", rank == 7777 ? "main:1 stuck:2" : frames);
    }
    write_classes("a.json", json);
    g_auto(TestResult) result = test_clew("stacks", "a.json");
    assert_contains(result.out, "main at a.c:1\n├─ 1 rank {7777}\n│  stuck at a.c:2\n");
    assert_contains(result.out, "├─ 195 more branches with 4875 ranks {");
    assert_contains(result.out, "└─ 5000 ranks {0,2,4,");
    g_assert_cmpuint(strlen(result.out), <, 2000);
}

#define HEAD "{\"format\": \"clew-stacks\", \"version\": 1,\n"
#define CLASS(ranks, frames)                                                                       \
    HEAD "\"stacks\": [{\"ranks\": " ranks ", \"thread\": \"main\", \"frames\": " frames "}]}"

static void test_bad_files(void) {
    static const char *const cases[][2] = {
        {"", "bad.json: the file is empty"},
        {"{\"findings\": []}", "bad.json: this is not what `clew stacks --json` writes"},
        {"{\"ok\": false, \"message\": \"no process\"}", "that wrote this failed: no process"},
        {"{\"format\": \"clew-stacks\", \"version\": 2}", "have version 2"},
        {HEAD "\"stacks\": [{\"ranks\"", "bad.json:2: the file is cut off"},
        {HEAD "\"stacks\": 3}", "a list belongs here"},
        {HEAD "\"stacks\": [null]}", "has no list 'ranks'"},
        {CLASS("[-1]", "[]"), "a rank is a whole number from 0 to 1048575, not -1"},
        {CLASS("[2]", "[]"), "rank 2 is in a.json too"},
        {CLASS("[9]", "[]"), "a stack has a list of 1 to 16384 'frames'"},
        {CLASS("[9]", "[7]"), "'owner' has to be program, system or runtime"},
        {CLASS("[9]", "[{\"owner\": \"system\", \"function\": 1}]"), "'function' is a text"},
        {CLASS("[9]", "[{\"owner\": \"system\", \"file\": \"a.c\"}]"), "as its 'line'"},
    };
    write_hosts();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write_file("bad.json", cases[i][0]);
        g_auto(TestResult) result = test_clew("stacks", "a.json", "bad.json");
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

static void test_table(void) {
    g_autoptr(ClewHistory) history = test_history(
        "pid,type,peer,call,site,pending 0,R,3,MPI_Recv,a.c:5,1 1,R,3,MPI_Recv,a.c:5,1 "
        "2,R,3,MPI_Recv,a.c:8,1 3,U,,,,");
    g_auto(TestResult) result = test_clew("stacks", "history.csv");
    assert_contains(result.out, "├─ 1 rank {2}\n│  a.c:8\n│  MPI_Recv\n└─ 2 ranks {0,1}\n");
    assert_contains(result.out, "\n1 rank {3}: in no call at the end\n");
    g_autofree char *answers = test_query_history(
        history,
        "with stacks foreach proc compute n = 1\nprint class(proc)\nprint ranks(MPI_Recv)\n"
        "print site(proc[2])\nprint call(proc[2])");
    g_assert_cmpstr(answers, ==, "[2, 2, 1]\n[2, 2, 1]\na.c:8\nMPI_Recv\n");
}

static void test_finished(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type,peer 0,W,1 1,R,0");
    g_auto(TestResult) result = test_clew("stacks", "history.csv");
    assert_contains(result.out, "No rank has a stack.");
    g_autofree char *answer = test_query_history(history, "with stacks foreach proc compute n = 1");
    assert_contains(answer, "no rank of this trace was stopped");
}

static void append_rows(GString *out, const GPtrArray *rows, int depth) {
    for (guint i = 0; i < rows->len; i++) {
        const ClewStackRow *row = rows->pdata[i];
        g_string_append_printf(out, "%*s%s|%s\n", depth, "", row->title, row->detail);
        if (row->is_open && row->children)
            append_rows(out, row->children, depth + 1);
    }
}

static void test_outline(void) {
    g_autoptr(GString) json = g_string_new(NULL);
    for (int rank = 0; rank < 20; rank++) {
        g_autofree char *ranks = g_strdup_printf("%d", rank);
        g_autofree char *frames =
            g_strdup_printf("main:1 a:2 b:3 c:4 d:5 e:6 f:7 f:7 f:7 g:8 h:9 i:10 j:11 k:%d%s",
                            100 + rank, rank == 9 ? "" : " MPI_Recv");
        append_class(json, ranks, "main", frames);
    }
    g_mkdir("hosts", 0700);
    write_classes("hosts/one.json", json);
    g_autoptr(ClewStackSurvey) survey =
        clew_stack_survey_take(&(ClewStackOrigin){.folder = (char *)"hosts"}, NULL, NULL);
    const ClewStackOutline *outline = survey->outlines[FALSE];
    g_autoptr(GString) text = g_string_new(NULL);
    append_rows(text, outline->rows, 0);
    assert_contains(text->str, "20 ranks {0..19}|split 20 ways\n main|a.c:1\n a|a.c:2\n"
                               " 3 more frames|\n e|a.c:6\n f, 3 times|a.c:7\n");
    assert_contains(text->str, " 14 more branches|with 14 ranks {4..17}\n"
                               " Rank 18|in MPI_Recv at a.c:118\n  k|a.c:118\n  MPI_Recv|\n");
    g_assert_cmpstr(clew_stack_outline_find_suspect(outline)->title, ==, "Rank 9");
    g_assert_cmpuint(((const ClewStackRow *)outline->rows->pdata[0])->strip[9], ==, 9);
}

static void test_suspect(void) {
    g_autoptr(GString) json = g_string_new(NULL);
    append_class(json, "0, 1", "main", "main:9 MPI_Finalize");
    append_class(json, "2, 3", "main", "main:4 MPI_Recv");
    g_mkdir("halves", 0700);
    write_classes("halves/one.json", json);
    g_autoptr(ClewStackSurvey) survey =
        clew_stack_survey_take(&(ClewStackOrigin){.folder = (char *)"halves"}, NULL, NULL);
    const ClewStackOutline *outline = survey->outlines[FALSE];
    g_assert_true(clew_stack_outline_find_suspect(outline) ==
                  clew_stack_outline_find_rank(outline, 2));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/merging/hosts", test_hosts);
    g_test_add_func("/merging/fault", test_fault);
    g_test_add_func("/merging/many-ranks", test_many_ranks);
    g_test_add_func("/merging/bad-files", test_bad_files);
    g_test_add_func("/merging/table", test_table);
    g_test_add_func("/merging/finished", test_finished);
    g_test_add_func("/merging/outline", test_outline);
    g_test_add_func("/merging/suspect", test_suspect);
    return test_run();
}
