/* Exports of real runs read back as the same history. */
#include "../../mpi/recording.h"
#include "../histories.h"

static void assert_reads_back(const ClewHistory *history) {
    static const char *const outputs[] = {"run.csv", "run.otf2", "run.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports(BUNDLE, "--with-command", "--with-data", "-o", outputs[i]);
        g_autoptr(ClewHistory) again = open_history(outputs[i]);
        assert_same_history(history, again);
        if (i > 0)
            assert_same_calls(history, again);
    }
    g_free(print_otf2("run.otf2"));
    assert_exports(BUNDLE, "-o", "run.json");
    json_object *trace = json_object_from_file("run.json");
    g_assert_nonnull(trace);
    json_object_put(trace);
}

static void test_program(gconstpointer program) {
    g_autoptr(ClewHistory) history =
        record((Run){.n_ranks = 4, .options = "--yield", .program = program}, 0);
    g_assert_cmpuint(history->n_events, >, 0);
    assert_reads_back(history);
}

static void test_hang(void) {
    Run run = {.n_ranks = 6, .options = "--yield --timeout 4", .program = "endings hang"};
    g_autoptr(ClewHistory) history = record(run, 124);
    g_assert_cmpuint(history->pending->len, >, 0);
    assert_reads_back(history);
}

int main(int argc, char **argv) {
    static const char *const programs[] = {
        "messages modes",        "messages completion-order", "messages communicators",
        "messages inter",        "messages errors",           "messages threads",
        "messages persistent",   "messages freed-wildcard",   "collectives blocking",
        "collectives immediate", "collectives neighbours",    "collectives windows-and-files",
        "collectives marks",
    };
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *name = g_strconcat("/export/recorded/", programs[i], NULL);
        g_test_add_data_func(g_strdelimit(name, " ", '-'), programs[i], test_program);
    }
    g_test_add_func("/export/recorded/hang", test_hang);
    return test_run();
}
