/* What real runs had in their buffers, and the NaN in one. */
#include "../mpi/recording.h"
#include "formats/json-walk.h"
#include "history/details/contents.h"

static void test_spread(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 4, "--yield", "nans spreads", "../check"}, 0);
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, "warning: not-a-number\n  In iteration 5, rank 2 sent 1 NaN to rank "
                               "3 in MPI_Sendrecv at nans.c:");
    assert_contains(check.out, "spread to 3 ranks in all");
    assert_contains(check.out, "spread at nans.c:");
    assert_contains(check.out, "as a fill value would be");
    assert_contains(check.out, "0 errors, 1 warning,");
    g_auto(TestResult) json = test_clew("check", BUNDLE, "--json");
    g_autoptr(json_object) report = json_tokener_parse(json.out);
    json_object *first = json_object_array_get_idx(json_object_object_get(report, "findings"), 0);
    g_assert_cmpint(json_object_get_int(json_object_object_get(first, "iteration")), ==, 5);
    g_auto(TestResult) packed = test_clew("export", BUNDLE, "-o", "run.clewz");
    g_auto(TestResult) again = test_clew("check", "run.clewz");
    g_assert_cmpstr(again.out, ==, check.out);
}

static void test_through(gconstpointer data) {
    const char *const *expected = data;
    g_autoptr(ClewHistory) history = record((Run){NULL, 4, "--yield", expected[0], "../check"}, 0);
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    while (*++expected)
        assert_contains(check.out, *expected);
    assert_contains(check.out, "0 errors, 1 warning,");
    g_assert_null(strstr(check.out, "independently"));
}

static void test_each_call(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 2, "--yield --values", "nans calls", "../check"}, 0);
    g_assert_cmpuint(history->n_events, ==, 2 * 2 * 109);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) != CLEW_WRITE)
            continue;
        ClewContents sent = clew_history_gave(history, event);
        ClewContents received = clew_history_got(history, history->link[event]);
        double tag = (double)clew_history_integer(history, CLEW_FIELD_TAG, event);
        g_assert_cmpfloat(sent.total, ==, tag);
        g_assert_cmpint(received.address, !=, CLEW_NIL_CODE);
        if (g_str_equal(clew_history_text(history, CLEW_FIELD_CALL, event), "MPI_Isendrecv"))
            continue; /* MPICH does not say how much came */
        g_assert_cmpfloat(received.total, ==, tag);
        g_assert_cmpint(sent.digest, ==, received.digest);
    }
}

int main(int argc, char **argv) {
    static const char *const put[] = {"nans put", "rank 2 sent 1 NaN to rank 3 in MPI_Put",
                                      "It reached rank 3 in MPI_Put", "spread to 3 ranks in all",
                                      NULL};
    static const char *const get[] = {"nans get", "rank 3 got 1 NaN from rank 2 in MPI_Get",
                                      "It lay in the window of rank 2", "in all: ranks {0,1}",
                                      NULL};
    static const char *const file[] = {"nans file", "rank 2 gave 1 NaN in MPI_File_write_at",
                                       "It reached rank 3 in MPI_File_read_at",
                                       "spread to 3 ranks in all", NULL};
    test_init(&argc, &argv);
    g_test_add_data_func("/check/nan-runs/put", put, test_through);
    g_test_add_data_func("/check/nan-runs/get", get, test_through);
    g_test_add_data_func("/check/nan-runs/file", file, test_through);
    g_test_add_func("/check/nan-runs/spread", test_spread);
    g_test_add_func("/check/nan-runs/each-call", test_each_call);
    return test_run();
}
