/* Waiting counts in whichever call it happens. */
#include "../mpi/recording.h"

#include "profile/profile.h"

static void test_late_partner(gconstpointer call) {
    g_autofree char *program = g_strconcat("sleeper ", call, NULL);
    g_autofree char *command = record_command((Run){NULL, 2, "--yield", program, "../profile"});
    g_auto(TestResult) run = run_shell("%s", command);
    g_assert_cmpint(run.status, ==, 0);
    char *rest;
    g_autofree char *site =
        g_strdup_printf("sleeper.c:%d", (int)g_ascii_strtoll(run.out, &rest, 10));
    double measured = g_ascii_strtod(rest, NULL);

    g_autoptr(ClewHistory) history = open_bundle();
    g_autoptr(ClewProfile) profile = clew_profile_new(history);
    ClewCost cost = {0};
    double total = 0;
    for (guint i = 0; i < profile->ranks[0].cells->len; i++) {
        const ClewProfileCell *cell = profile->ranks[0].cells->pdata[i];
        total += cell->cost.time;
        if (cell->keys[CLEW_BY_CALL] == clew_intern(call))
            clew_cost_add(&cost, cell->cost);
    }
    g_assert_cmpuint(cost.count, ==, 1);
    g_assert_cmpfloat(cost.wait / 1e9, >, 0.5);
    g_assert_cmpfloat(cost.wait, <=, cost.time);
    g_assert_cmpfloat(cost.time / 1e9, <=, measured * 1.01);
    g_assert_cmpfloat(total, <=, profile->ranks[0].run_time);

    double durations = 0;
    for (ClewEvent event = 0; event < history->first[1]; event++)
        durations += clew_history_seconds(history, CLEW_FIELD_DURATION, event);
    g_assert_cmpfloat(durations, <=, total / 1e9);

    g_auto(TestResult) check = test_clew("check", BUNDLE);
    g_autofree char *place = g_strdup_printf("1 wait in %s at %s.", (const char *)call, site);
    assert_contains(check.out, place);
    assert_contains(check.out, " s, on rank 1 (");
}

int main(int argc, char **argv) {
    static const char *const calls[] = {"MPI_Wait",     "MPI_Send",       "MPI_Probe",
                                        "MPI_Sendrecv", "MPI_Comm_split", "MPI_File_write_at_all"};
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *path = g_strconcat("/profile/late-partner/", calls[i], NULL);
        g_test_add_data_func(path, calls[i], test_late_partner);
    }
    return test_run();
}
