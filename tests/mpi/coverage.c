/* Every call that the tracer wraps, what it stores of them, and the ways a program can reach MPI.
 */
#include "recording.h"

#include "history/attributes.h"

typedef struct {
    GHashTable *calls;
    GString *misses; /* of rank 0 */
} Seen;

static Seen see_bundle(void) {
    Seen seen = {g_hash_table_new(NULL, NULL), g_string_new(NULL)};
    g_autoptr(ClewHistory) history = open_bundle();
    for (ClewCall call = 0; call < history->calls.count; call++) {
        ClewQuark name = clew_call_site(&history->calls, call)->call;
        gint64 misses = clew_call_code(&history->calls, CLEW_CALLS_MISSES, call);
        if (misses == CLEW_NIL_CODE)
            g_hash_table_add(seen.calls, GUINT_TO_POINTER(name));
        else if (call < history->calls.first[1])
            g_string_append_printf(seen.misses, "%s %" G_GINT64_FORMAT "\n", clew_quark_text(name),
                                   misses);
    }
    return seen;
}

static void clear_seen(Seen *seen) {
    g_hash_table_unref(seen->calls);
    g_string_free(seen->misses, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Seen, clear_seen)

/* The wrappers that only check their arguments have no row in the table of functions. */
static void assert_every_wrapper_is_seen(void) {
    /* Other tests begin or end with these. */
    static const char *const elsewhere[] = {"MPI_Init", "MPI_Session_init", "MPI_Session_finalize",
                                            "MPI_Abort", NULL};
    g_auto(Seen) seen = see_bundle();
    g_autofree char *tracer = program_path("../../tracer/libclew-mpich.so");
    g_auto(TestResult) symbols =
        run_shell("nm -D --defined-only %s | grep -o ' MPI_[A-Z][a-z_]*$' | tr -d ' '", tracer);
    g_auto(GStrv) names = g_strsplit(symbols.out, "\n", -1);
    g_autoptr(GString) unseen = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (!g_strv_contains(elsewhere, *name) && clew_function_of_call(clew_intern(*name))->name &&
            !g_hash_table_contains(seen.calls, GUINT_TO_POINTER(clew_intern(*name))))
            g_string_append_printf(unseen, " %s", *name);
    g_assert_cmpuint(g_strv_length(names), >, 300);
    g_assert_cmpstr(unseen->str, ==, "");
}

/* All six forms of each collective must read alike, so each gives one line. */
static void assert_collectives(const ClewHistory *history) {
    g_autoptr(GString) found = g_string_new(NULL);
    for (ClewEvent event = history->first[1]; event < history->n_events; event++) {
        const ClewAttributes *attributes = clew_history_attributes(history, event);
        const char *reduction = clew_reduction_name(attributes->reduction);
        if (!clew_history_instance(history, event))
            continue;
        g_autofree char *line = g_strdup_printf(
            " %s:%d:%d%s%s;", clew_history_text(history, CLEW_FIELD_OP, event),
            (int)MAX(clew_history_code(history, CLEW_FIELD_BYTES, event), -1),
            (int)attributes->received_bytes, reduction ? ":" : "", reduction ? reduction : "");
        if (!strstr(found->str, line))
            g_string_append(found, line);
    }
    g_assert_cmpstr(
        found->str, ==,
        " barrier:-1:-1; bcast:12:12; scatter:8:8; scatterv:12:8; gather:8:8; "
        "gatherv:8:12; allgather:16:16; allgatherv:8:12; alltoall:24:24;"
        " alltoallv:16:12; alltoallw:16:12; reduce:20:20:MPI_MAX; "
        "allreduce:24:24:MPI_SUM; scan:28:28:MPI_BXOR; exscan:32:32:MPI_MIN;"
        " reduce_scatter_block:36:36:MPI_BOR; reduce_scatter:12:8:MPI_BAND; "
        "neighbor_allgather:8:8; neighbor_allgatherv:4:8;"
        " neighbor_alltoall:16:16; neighbor_alltoallv:8:8; neighbor_alltoallw:8:8; "
        "win_fence:-1:-1; file_set_size:-1:-1; file_preallocate:-1:-1; file_set_info:-1:-1; "
        "file_set_atomicity:-1:-1; file_set_view:-1:-1; file_write_all:-1:-1; "
        "file_write_ordered:-1:-1; file_write_at_all:-1:-1; file_write_all_begin:-1:-1; "
        "file_write_ordered_begin:-1:-1; file_write_at_all_begin:-1:-1; file_sync:-1:-1; "
        "file_seek_shared:-1:-1; file_read_all:-1:-1; file_read_ordered:-1:-1; "
        "file_read_at_all:-1:-1; file_read_all_begin:-1:-1; file_read_ordered_begin:-1:-1; "
        "file_read_at_all_begin:-1:-1;");
}

static void test_every_call(gconstpointer options) {
    Run run = {NULL, 2, options, "every-call all"};
    g_autofree char *launch = launch_command(run);
    g_autofree char *command = record_command(run);
    g_auto(TestResult) untraced = run_shell("timeout 120 %s", launch);
    g_auto(TestResult) traced = run_shell("%s", command);
    g_assert_cmpint(traced.status, ==, 0);
    assert_contains(untraced.out, "\nFile_delete ");
    g_assert_cmpstr(traced.out, ==, untraced.out);
    g_autoptr(ClewHistory) history = open_bundle();
    assert_every_wrapper_is_seen();
    assert_collectives(history);
    assert_check_finds_no_error(history);
    assert_overview_has(history, "Unpaired   none\nEnded ");
    assert_overview_has(
        history, "calls for connections to other jobs, whose ordering Clew does not model: 6");
    assert_overview_has(history,
                        "calls for spawned processes, whose ordering Clew does not model: 4");
    assert_prints(history, "print all(map(W, bytes == bytes(partner(self))))", "1");
}

static void test_poll_counts(void) {
    g_autoptr(ClewHistory) history = record((Run){NULL, 2, "", "messages polling"}, 0);
    g_auto(Seen) seen = see_bundle();
    g_assert_true(
        g_str_has_prefix(seen.misses->str, "MPI_Test 20000\nMPI_Test 20000\nMPI_Iprobe 20000\n"));
}

static void test_cancelled_sends(gconstpointer mpi) {
    g_autoptr(ClewHistory) history = record((Run){mpi, 2, "", "cancelling sends"}, 0);
    g_assert_cmpuint(check_pairing(history), ==, 2);
    assert_prints(history, "print call(W)", "[MPI_Isend, MPI_Isend]");
    assert_check_finds_no_error(history);
}

/* Debian's MPICH cannot spawn. The children must not be taken for ranks 0 and 1 of the run. */
static void test_spawn_for_real(void) {
    g_autoptr(ClewHistory) history = record((Run){"openmpi", 2, "", "collectives spawn"}, 0);
    assert_overview_has(history,
                        "calls for spawned processes, whose ordering Clew does not model: 2");
    assert_prints(history, "print op(leaf)", "[parent, parent]");
    assert_check_finds_no_error(history);
}

static void test_late_loading(gconstpointer mpi) {
    const char *name = mpi ? mpi : "mpich";
    g_autofree char *relative = g_strdup_printf("lib%s-module.so", name);
    g_autofree char *module = program_path(relative);
    g_autofree char *program = g_strdup_printf("late %s wildcards", module);
    g_autoptr(ClewHistory) history = record((Run){mpi, 4, "", program}, 0);
    assert_prints(history, "print count(partner(R))", "15");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/coverage/every-call/plain", "", test_every_call);
    g_test_add_data_func("/coverage/every-call/yielding", "--yield", test_every_call);
    g_test_add_func("/coverage/poll-counts", test_poll_counts);
    g_test_add_data_func("/coverage/cancelled-sends/mpich", NULL, test_cancelled_sends);
    g_test_add_data_func("/coverage/late-loading/mpich", NULL, test_late_loading);
    if (g_getenv("CLEW_TEST_OPEN_MPI")) {
        g_test_add_data_func("/coverage/cancelled-sends/openmpi", "openmpi", test_cancelled_sends);
        g_test_add_data_func("/coverage/late-loading/openmpi", "openmpi", test_late_loading);
        g_test_add_func("/coverage/spawn", test_spawn_for_real);
    }
    return test_run();
}
