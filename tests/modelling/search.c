/* What a search finds. */
#include "view/search.h"

#include "base/text.h"
#include "formats/formats.h"
#include "history/locations.h"
#include "support.h"

static void assert_finds(const ClewHistory *history, const char *text, const char *expected) {
    g_autoptr(ClewSearch) search = clew_search_new(history, text, NULL);
    g_autoptr(GArray) rows = clew_bits_list(search->rows->bits, search->rows->limit);
    g_autoptr(GString) found = g_string_new(NULL);
    clew_append_ids(found, rows);
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_terms(void) {
    g_autoptr(ClewHistory) history = test_open_table("pid,type,peer,tag,call,site,callpath\n"
                                                     "0,W,1,7,MPI_Send,halo.c:27,main => Swap\n"
                                                     "0,W,1,1,MPI_Isend,halo.c:270,main => op()\n"
                                                     "1,R,0,7,MPI_Recv,main.c:7,main\n"
                                                     "1,R,0,1,MPI_Wait,main.c:1,main\n");
    static const char *const cases[][2] = {
        {"send", "{0,1}"},   {"SWAP", "{0}"},         {"halo.c:27", "{0}"},    {"line 270", "{1}"},
        {"rank 1", "{2,3}"}, {"tag=7", "{0,2}"},      {"1", "{1..3}"},         {"op()", "{1}"},
        {"m.i", "{}"},       {"rank 1 tag 7", "{2}"}, {" main  recv ", "{2}"}, {"rank", "{}"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_finds(history, cases[i][0], cases[i][1]);
}

/* Calls are found whether or not they make an event, and lead back to their rows. */
static void test_calls(void) {
    g_autofree char *path = test_source_path("tests/bundles/version-2.clew");
    g_autoptr(ClewHistory) history = clew_history_open(path, NULL, NULL);
    g_autoptr(ClewSearch) search = clew_search_new(history, "rank 1 mpi_init", NULL);
    g_assert_cmpuint(search->rows->count, ==, 0);
    g_assert_cmpuint(search->calls->count, ==, 1);
    ClewCall call = clew_id_set_nth(search->calls, 0);
    g_assert_cmpuint(clew_history_rank_of_call(history, call), ==, 1);
    g_assert_cmpuint(clew_history_row_of_call(history, call), ==, CLEW_NONE);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewCall start = clew_history_start_call(history, event);
        ClewEvent row = clew_history_row_of_call(history, start);
        g_assert_cmpuint(clew_history_start_call(history, row), ==, start);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/search/terms", test_terms);
    g_test_add_func("/search/calls", test_calls);
    return test_run();
}
