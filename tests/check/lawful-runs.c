/* Correct programs draw neither an error nor a warning. */
#include "../mpi/recording.h"

static void test_lawful(gconstpointer scenario) {
    g_autofree char *program = g_strconcat("lawful ", scenario, NULL);
    g_autoptr(ClewHistory) history = record((Run){NULL, 4, "--yield", program, "../check"}, 0);
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, "0 errors, 0 warnings");
}

int main(int argc, char **argv) {
    static const char *const scenarios[] = {"threads-without-events",
                                            "overlapping-file-collectives", "waits-in-turn"};
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *path = g_strconcat("/check/lawful/", scenarios[i], NULL);
        g_test_add_data_func(path, scenarios[i], test_lawful);
    }
    return test_run();
}
