/* Records programs that know the truth about their messages and collectives, under both MPIs. */
#include "recording.h"

#include <glib/gstdio.h>

enum { SOME = -1 };

typedef struct {
    const char *program;
    gint64 n_certain; /* messages, of which every one is checked */
    const char *statements;
    const char *expected;
    const char *overview;
    gboolean needs_mpi_4;
} Case;

#define ON_0(leaves) "where(" leaves ", pid == 0)"

static const Case cases[] = {
    {"messages modes", 40, "print call(" ON_0("W") "); print capacity(" ON_0("R") ")",
     "[MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend, MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend, "
     "MPI_Sendrecv, MPI_Sendrecv_replace]\n[4, 4, 4, 4, 4, 4, 4, 4, 32, 4]"},
    {"messages wildcards", 15,
     "print set(peer(R)); print set(tag(R)); print set(wildcard(R)); print set(bytes(R))",
     "{1..3}\n{1..7}\n{1}\n{4}"},
    {"messages completion-order", 960, "print count(set(call(R)))", "6"},
    {"messages communicators", 27, "print count(set(comm(W))); print count(C)", "10\n0"},
    {"messages inter", 8, "print pid(M); print pid(partner(M)); print count(partner(C[0]))",
     "0\n[1, 3]\n3"},
    {"messages phantoms", 4},
    {"messages persistent", 12, "print set(call(W))", "{MPI_Startall}"},
    {"messages probes", 12, "print call(" ON_0("R") ")",
     "[MPI_Recv, MPI_Request_get_status, MPI_Mrecv]"},
    {"messages errors", 8, .overview = "calls that returned an error: 20"},
    {"messages threads", 1800, "print set(thread(R))", "{1..3}"},
    {"messages racing-threads", SOME, "print count(R)", "180"},
    {"messages freed-wildcard", 4, .overview = "Uncertain  12 events"},
    {"messages wildcard-isendrecv", 0, .overview = "Uncertain  8 events", TRUE},
    {"messages mpi-4", 24, "print bytes(" ON_0("R") ")", "[4, 4, 4, 8, 4, 8]", NULL, TRUE},
    {"collectives blocking", 0,
     "print op(where(leaf, pid == 1)); print bytes(where(leaf, pid == 1)); print bytes(" ON_0(
         "R") ")\n"
              "print set(map(C, count(partner(self)))); print set(peer(leaf))",
     "[barrier, bcast, scatter, scatterv, gather, gatherv, allgather, allgatherv, alltoall, "
     "alltoallv, alltoallw, reduce, allreduce, scan, exscan, reduce_scatter, "
     "reduce_scatter_block]\n"
     "[12, 8, 40, 8, 8, 8, 8, 8, 16, 16, 20, 24, 4, 4, 40, 8]\n[12, 8, 4]\n{3}\n{1}"},
    {"collectives immediate", 0,
     "print op(partner(" ON_0("C") ")); print set(posted(C)); print pid(partner(M))",
     "[allreduce, allreduce, allreduce, barrier, barrier, barrier]\n{0}\n[0, 1, 3]"},
    {"collectives neighbours", 0,
     "print pid(where(P, op == \"line\" && precedes(self, outer(C[0]))))\n"
     "print pid(where(P, op == \"ring\" && precedes(self, outer(C[1]))))",
     "[0, 1]\n[0, 3]"},
    {"collectives windows-and-files", 0, "print op(" ON_0("leaf") "); print set(comm(C))",
     "[win_fence, put, win_fence, win_lock_shared, get, win_unlock, write, file_write_at_all, "
     "file_sync, barrier, read]\n{file1,win1,world}"},
    {"collectives marks", 0,
     "print tag(" ON_0("P") "); print op(" ON_0(
         "P") "); print level(U); print set(error(U))\n"
              "print set(state(U)); print bytes(M); print set(datatype(M))",
     "3\nsolve\n[0, -1, -2, -3]\n{0.25}\n{warm}\n[40, 12]\n{derived}"},
    {"collectives large-marks", 0, "print set(a(U)); print sizeof(text(U))", "{1}\n3"},
    {"collectives persistent", 0, "print op(" ON_0("C") "); print count(partner(C))",
     "[allreduce, barrier, allreduce, barrier, allgatherv]\n60", NULL, TRUE},
    {"collectives session", 0, "print pid(partner(C[0]))", "[1, 2, 3]", "MPI sessions", TRUE},
};

static void check(const Case *test, const char *mpi, const char *options) {
    g_autoptr(ClewHistory) history = record((Run){mpi, 4, options, test->program}, 0);
    int n_certain = (int)check_pairing(history);
    if (test->n_certain != SOME)
        g_assert_cmpint(n_certain, ==, test->n_certain);
    if (test->statements)
        assert_prints(history, test->statements, test->expected);
    if (test->overview)
        assert_overview_has(history, test->overview);
    else
        g_assert_cmpuint(history->gaps->len, ==, 0);
    assert_overview_has(history, "Unpaired   none");
    g_assert_cmpuint(history->pending->len, ==, 0);
    if (!g_str_equal(test->program, "messages errors"))
        assert_check_finds_no_error(history);
}

static void test_mpich(gconstpointer test) {
    check(test, NULL, "");
}

static void test_yielding(gconstpointer test) {
    check(test, NULL, "--yield");
}

static void test_open_mpi(gconstpointer test) {
    check(test, "openmpi", "");
}

static void test_polling_is_folded(void) {
    g_autoptr(ClewHistory) history = record((Run){NULL, 2, "", "messages polling"}, 0);
    GStatBuf stream;
    g_assert_cmpuint(check_pairing(history), ==, 2);
    g_assert_no_errno(g_stat(BUNDLE "/rank-0.stream", &stream));
    g_assert_cmpint(stream.st_size, <, 4000);
}

static void add_case(const char *group, const Case *test, GTestDataFunc function) {
    g_autofree char *path = g_strdup_printf("/pairing/%s/%s", group, test->program);
    g_test_add_data_func(g_strdelimit(path, " ", '/'), test, function);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_case("mpich", &cases[i], test_mpich);
        add_case("yielding", &cases[i], test_yielding);
        if (g_getenv("CLEW_TEST_OPEN_MPI") && !cases[i].needs_mpi_4)
            add_case("openmpi", &cases[i], test_open_mpi);
    }
    g_test_add_func("/pairing/polling", test_polling_is_folded);
    return test_run();
}
