/* Real measurements. Nodes are simulated on loopback: TCP between them, shared memory within. */
#include "support.h"
#include "topology/layout.h"

#include <glib/gstdio.h>

/* Each node gets another kind of shared memory, which leaves only TCP between them. */
static const char choose_transports[] = "[ $PMI_RANK -lt 2 ] && memory=posix || memory=sysv; "
                                        "UCX_TLS=self,$memory,tcp UCX_NET_DEVICES=lo exec \"$@\"";

static double drawn(const ClewLayout *layout, guint32 a, guint32 b) {
    return hypot(layout->places[a].x - layout->places[b].x,
                 layout->places[a].y - layout->places[b].y);
}

static void test_simulated_nodes(void) {
    g_auto(TestResult) result =
        test_clew("topology", "measure", "-o", "nodes.json", "--layout", "--", "mpiexec.mpich",
                  "-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1,127.0.0.2", "-ppn", "2",
                  "-n", "4", "sh", "-c", choose_transports, "sh");
    g_assert_cmpint(result.status, ==, 0);
    assert_contains(result.out, "Laid out 4 ranks on 2 nodes from a measurement");
    g_assert_cmpint(strstr(result.err, "more ranks than its") != NULL, ==,
                    sysconf(_SC_NPROCESSORS_ONLN) < 4);
    g_autoptr(ClewTopology) topology =
        clew_topology_open("nodes.json", CLEW_BY_LATENCY, NULL, NULL);
    for (guint32 rank = 0; rank < 4; rank++)
        g_assert_cmpuint(topology->nodes[rank], ==, rank / 2);
    g_assert_cmpuint(topology->n_missing, ==, 0);
    g_assert_cmpstr(clew_quark_text(topology->hosts[3]), ==, g_get_host_name());
    g_autoptr(ClewLayout) layout = clew_layout_run(topology, 0, NULL, NULL, NULL, NULL);
    double across =
        (drawn(layout, 0, 2) + drawn(layout, 0, 3) + drawn(layout, 1, 2) + drawn(layout, 1, 3)) / 4;
    g_assert_cmpfloat(fmax(drawn(layout, 0, 1), drawn(layout, 2, 3)), <, across);
    g_autoptr(ClewTopology) by_bandwidth =
        clew_topology_open("nodes.json", CLEW_BY_BANDWIDTH, NULL, NULL);
    g_assert_cmpuint(by_bandwidth->n_missing, ==, 0);
}

static void test_measurement_in_a_bundle(void) {
    g_autofree char *program = test_build_path("data/examples/image");
    g_auto(TestResult) recorded = test_clew("record", "-o", "run.clew", "--timeout", "120", "--",
                                            "mpiexec.mpich", "-n", "2", program);
    g_auto(TestResult) measured =
        test_clew("topology", "measure", "-o", "run.clew/" CLEW_ATTACHED_TOPOLOGY, "--",
                  "mpiexec.mpich", "-n", "2");
    g_autoptr(ClewTopology) topology =
        clew_topology_open("run.clew/" CLEW_ATTACHED_TOPOLOGY, CLEW_BY_LATENCY, NULL, NULL);
    g_autofree char *expected =
        g_strdup_printf("%.15g\n%s\n", clew_topology_distance(topology, 0, 1), g_get_host_name());
    g_auto(TestResult) result =
        test_clew("query", "run.clew", "-e", "print latency(0, 1); print host(1)");
    g_assert_cmpstr(result.out, ==, expected);
}

static void test_failure_keeps_old_file(void) {
    g_mkdir("kept", 0777);
    test_write_file("kept/old.json", "precious");
    g_auto(TestResult) result =
        test_clew("topology", "measure", "-o", "kept/old.json", "--", "mpiexec.mpich", "-n", "1");
    assert_contains(result.err, "nothing was measured");
    g_assert_cmpint(result.status, ==, 2);
    g_autofree char *text = test_read_file("kept/old.json");
    g_assert_cmpstr(text, ==, "precious");
    g_remove("kept/old.json");
    g_assert_no_errno(g_rmdir("kept"));
}

static void test_open_mpi(void) {
    g_auto(TestResult) result =
        test_clew("topology", "measure", "-o", "open.json", "--", "mpiexec.openmpi",
                  "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca",
                  "oob_tcp_if_include", "lo", "-n", "2");
    assert_contains(result.err, "measured 2 ranks on 1 node");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/topology/probe/simulated-nodes", test_simulated_nodes);
    g_test_add_func("/topology/probe/in-a-bundle", test_measurement_in_a_bundle);
    g_test_add_func("/topology/probe/failure", test_failure_keeps_old_file);
    if (g_getenv("CLEW_TEST_OPEN_MPI"))
        g_test_add_func("/topology/probe/open-mpi", test_open_mpi);
    return test_run();
}
