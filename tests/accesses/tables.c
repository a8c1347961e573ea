/* One-sided and file events in scripts, summaries and exports, from tables. */
#include "../formats/histories.h"
#include "modelling/snapping.h"
#include "session/overview.h"
#include "view/matrix.h"
#include "view/search.h"

/* Rank 0 starts an epoch on ranks 1 and 2. Its wait for the later post lies with one of its events.
 */
static const char epoch[] = "pid,type,op,peer,bytes,comm,clew:offset,time,duration,wait\n"
                            "0,O,win_start,1,,win1,,1,0,0\n"
                            "0,O,win_start,2,,win1,,1,3,2\n"
                            "0,O,Put,1,64,win1,-8,5,0,0\n"
                            "0,O,get,2,16,win1,2,6,0,0\n"
                            "0,O,win_complete,1,,win1,,7,0,0\n"
                            "0,O,win_complete,2,,win1,,7,0,0\n"
                            "0,F,write,,100,file1,4096,8,0,0\n"
                            "1,O,win_post,0,,win1,,2,0,0\n"
                            "1,O,win_wait,0,,win1,,3,5,4\n"
                            "2,O,win_post,0,,win1,,3,0,0\n"
                            "2,O,win_wait,0,,win1,,9,0,0\n"
                            "2,F,read,,30,file1,0,10,0,0\n";

static void assert_answers(const char *table, const char *script, const char *expected) {
    g_autoptr(ClewHistory) history = test_open_table(table);
    g_autofree char *output = test_query_history(history, script);
    g_strchomp(output);
    if (!g_str_has_suffix(output, expected))
        g_assert_cmpstr(output, ==, expected);
}

static void test_patterns(void) {
    assert_answers(
        epoch,
        "pch p = O_win_start+ O_put[offset < 0] O_get O_win_complete+ F_write onall {0}\nmatch m = "
        "p\n"
        "print count(O); print offset(F); destinations(m); sources(m); eventtypes(m)",
        "6\n4096\nValues written to 1 process: {1}.\nValues read from 1 process: {2}.\n"
        "0 Writes\n0 Multicasts\n0 Reads\n0 Phase Markers\n6 One-Sided Calls\n1 File Access");
}

static void test_order(void) {
    assert_answers(
        epoch,
        "match all = REMAINDER\n"
        "print precedes(O_win_post[0], O_win_start[0]); print precedes(O_put[0], O_win_wait[0])\n"
        "print precedes(O_win_post[0], O_win_post[1])",
        "1\n1\n0");
}

static void test_own_names(void) {
    static const char plain[] = "pid,type,offset,F_x\n0,U,left,7\n0,U,right,8\n";
    assert_answers(plain,
                   "F = U\nO_1 = F F onall PROCS\nmatch O = O_1\nprint count(F); print count(O_1)",
                   "2\n1");
    assert_answers(plain,
                   "pch p = F: U O: U onall PROCS\nmatch m = p\nprint offset(O); print F_x(F)",
                   "right\n7");
    assert_answers(plain, "def F(x) = x + 1\nset O = {0}\ndef offset = 3\nprint F(offset); print O",
                   "4\n{0}");
    assert_answers(plain, "match m = REMAINDER\nwith m foreach leaf compute F = f_x\nprint F(leaf)",
                   "[7, 8]");
    assert_answers(epoch, "F = O_win_post\npch p = F onall {1, 2}\nmatch m = p\nprint count(F)",
                   "2");
    assert_answers(epoch, "F = O_win_post\nmatch m = REMAINDER\nprint count(F)",
                   "0\n  `F` is no part of the match m; 'with' chooses another match.");
    assert_answers(epoch, "set F = {0}\nmatchchain O+ F on 0\nprint F", "{0}");
    assert_answers(plain, "W = U", "'W' is an event type and cannot be redefined");
}

static void test_totals(void) {
    g_autoptr(ClewHistory) history = test_open_table(epoch);
    g_autofree char *overview = clew_overview_text(history);
    assert_contains(
        overview,
        "Events     10 One-Sided Calls, 2 File Accesses\nWritten    64 bytes\nFetched    16 bytes\n"
        "Files      100 bytes written, 30 bytes read\nUnpaired   none\n");
    g_autofree char *findings = findings_of(history);
    assert_contains(findings, "Late targets cost 2");
    assert_contains(findings, "Late origins cost 4");
}

static void test_matrix(void) {
    static const double expected[CLEW_N_MEASURES][9] = {
        [CLEW_BY_MESSAGES] = {[1] = 1, [6] = 1},
        [CLEW_BY_BYTES] = {[1] = 64, [6] = 16},
        [CLEW_BY_WAIT] = {[1] = 4, [6] = 2},
    };
    g_autoptr(ClewHistory) history = test_open_table(epoch);
    for (ClewMeasure measure = 0; measure < CLEW_N_MEASURES; measure++) {
        ClewMatrix *matrix = clew_matrix_new(&(ClewMatrixQuery){history, measure});
        for (gsize cell = 0; cell < G_N_ELEMENTS(*expected); cell++)
            g_assert_cmpfloat(matrix->cells[cell], ==, expected[measure][cell]);
        clew_matrix_free(matrix);
    }
}

static void test_search(void) {
    g_autoptr(ClewHistory) history = test_open_table(epoch);
    g_autoptr(ClewSearch) search = clew_search_new(history, "file1 rank 2", NULL);
    g_assert_cmpuint(search->rows->count, ==, 1);
    g_assert_true(clew_id_set_has(search->rows, history->n_events - 1));
}

/* A step takes ticks 5k to 5k + 4, and the range lacks the posts of one. */
static void test_snapping(void) {
    g_autoptr(GString) table = g_string_new("pid,type,op,peer\n");
    static const char *const ops[] = {"win_post", "win_start", "put", "win_complete", "win_wait"};
    for (guint i = 0; i < 2 * 4 * 5; i++)
        g_string_append_printf(table, "%u,O,%s,%u\n", i / 20, ops[i % 5], 1 - i / 20);
    g_autoptr(ClewHistory) history = test_open_table(table->str);
    g_autoptr(GArray) events = clew_snap_range(
        history, &(ClewTimeRange){.first_rank = 0, .end_rank = 2, .start = 6, .end = 9});
    g_assert_cmpuint(events->len, ==, 10);
    g_assert_cmpuint(clew_ids_get(events, 0), ==, 5);
}

static void test_exports(void) {
    g_autoptr(ClewHistory) history = test_open_table(epoch);
    static const char *const outputs[] = {"t.csv", "t.otf2"};
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports("history.csv", "-o", outputs[i]);
        g_autoptr(ClewHistory) again = open_history(outputs[i]);
        assert_same_history(history, again);
    }
    g_autofree char *printed = print_otf2("t.otf2");
    g_assert_cmpuint(count_text(printed, "RMA_GROUP_SYNC"), ==, 8);
    g_assert_cmpuint(count_text(printed, "RMA_PUT"), ==, 1);
    g_assert_cmpuint(count_text(printed, "IO_OPERATION_BEGIN"), ==, 2);
    assert_exports("history.csv", "-o", "t.json");
    g_autofree char *json = test_read_file("t.json");
    g_assert_cmpuint(count_text(json, "\"cat\":\"handover\""), ==, 2 * 6);
    assert_exports("history.csv", "--messages", "-o", "m.csv");
    g_autofree char *messages = test_read_file("m.csv");
    assert_contains(messages, ",0,1,,64,win1,put,5,5,,,,,one-sided");
    assert_contains(messages, ",2,0,,16,win1,get,,,6,6,,,one-sided");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/accesses/patterns", test_patterns);
    g_test_add_func("/accesses/order", test_order);
    g_test_add_func("/accesses/own-names", test_own_names);
    g_test_add_func("/accesses/totals", test_totals);
    g_test_add_func("/accesses/matrix", test_matrix);
    g_test_add_func("/accesses/search", test_search);
    g_test_add_func("/accesses/snapping", test_snapping);
    g_test_add_func("/accesses/exports", test_exports);
    return test_run();
}
