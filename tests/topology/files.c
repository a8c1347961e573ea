/* Matrices, measurements and traces as input to `clew topology layout`. */
#include "support.h"
#include "topology/topology.h"

static ClewTopology *open_text(const char *text, ClewMetric metric, GError **error) {
    test_write_file("m.csv", text);
    return clew_topology_open("m.csv", metric, NULL, error);
}

static void test_forms_of_one_matrix(void) {
    static const char *const forms[][2] = {
        {"0,3,4.5\n3,0,5\n4.5,5,0\n", "2"},
        {",3,4.5\n3,,5\n4.5,5,\n", "2"},
        {",3,4.5\n3,0,5\n4.5,5,0\n", "2"},
        {"0,,\n3,0,\n4.5,5,0", "2"},
        {"host,a,b,c\na,0,3,4.5\nb,3,0,5\nc,4.5,5,0\n", "c"},
        {",a,b,c\na,-,3,4.5\nb,NA,-,5\nc,4.5,5,-\n", "c"},
        {"\"a\",\"b\",\"c\"\n\"a\",0,3,4.5\n\"b\",3,0,5\n\"c\",4.5,5,0\n", "c"},
        {"host,A,B,C\na,0,3,4.5\nb,3,0,5\nc,4.5,5,0\n", "c"},
        {"a,b,c\n0,3,4.5\n3,0,5\n4.5,5,0\n", "c"},
        {"a,0,3,4.5\nb,3,0,5\nc,4.5,5,0\n", "c"},
        {",1,2,3\n1,0,3,4.5\n2,3,0,5\n3,4.5,5,0\n", "3"},
        {",4,5,6\n4,0,3,4.5\n5,3,0,5\n6,4.5,5,0\n", "6"},
        {"rank,7,8,9\n7,0,3,4.5\n8,3,0,5\n9,4.5,5,0\n", "9"},
        {"\xef\xbb\xbfLatencies;;;\r\n\r\n;a;b;c\r\na;0;3;4,5\r\nb;3;0;5\r\nc;4,5;5;0\r\n;;;\r\n",
         "c"},
        {"0\t3\t4.5\t\n3\t0\t5\t\n4.5\t5\t0\t\n", "2"},
        {"0 3 4.5\n3 0 5\n4.5 5 0\n", "2"},
        {"0,1,2\n0,3,4.5\n3,0,5\n4.5,5,0\n", "2"},
        {"1,2,3\n0.1,3,4.5\n3,0.2,5\n4.5,5,0.1\n", "3"},
        {"0,0,3,4.5\n1,3,0,5\n2,4.5,5,0\n", "2"},
        {"0,0,1,2\n0,0,3,4.5\n1,3,0,5\n2,4.5,5,0\n", "2"},
        {"0.0e+00 0.0e+00 1.0e+00 2.0e+00\n0.0e+00 0 3 4.5\n1.0e+00 3 0 5\n2.0e+00 4.5 5 0\n", "2"},
        {"nan,1,2,3\n1,0,3,4.5\n2,3,0,5\n3,4.5,5,0\n", "3"},
        {"0,1,2\n0,0,3,4.5\n1,3,0,5\n2,4.5,5,0\n", "2"},
        {",V1,V2,V3\n1,0,3,4.5\n2,3,0,5\n3,4.5,5,0\n", "2"},
        {"\"V1\" \"V2\" \"V3\"\n\"1\" 0 3 4.5\n\"2\" 3 0 5\n\"3\" 4.5 5 0\n", "2"},
        {",a,b,c\n0,0,3,4.5\n1,3,0,5\n2,4.5,5,0\n", "c"},
        {",0,1,2\na,0,3,4.5\nb,3,0,5\nc,4.5,5,0\n", "c"},
        {"# latency, in us\n 0.0   3.0   4.5\n 3.0   0.0   5.0\n 4.5   5.0   0.0\n# by me, today\n",
         "2"},
        {"Latency, in us\na,0,3,4.5\nb,3,0,5\nc,4.5,5,0\n", "c"},
        {"0,2,4.5\n4,0,5\n4.5,5,0\n", "2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("form %" G_GSIZE_FORMAT, i);
        g_autoptr(ClewTopology) topology = open_text(forms[i][0], CLEW_BY_LATENCY, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(topology->n, ==, 3);
        g_assert_cmpstr(clew_quark_text(topology->names[2]), ==, forms[i][1]);
        g_assert_cmpfloat(clew_topology_distance(topology, 1, 0), ==, 3);
        g_assert_cmpfloat(clew_topology_distance(topology, 0, 2), ==, 4.5);
        g_assert_cmpfloat(clew_topology_distance(topology, 2, 1), ==, 5);
    }
}

static void test_refusals(void) {
    static const char *const faults[][2] = {
        {"0,3,4\n3,0\n4,5,0\n",
         "m.csv:2: this row has 2 values, but a square matrix of 3 rows needs 3"},
        {"0,3,4\n3,0,5,6\n4,5,0\n", "m.csv:2: this row has 4 values"},
        {"0,3,4\n3,0,5\n", "m.csv:1: this row has 3 values"},
        {"0,3,4\n\n3,0,-5\n4,5,0\n", "m.csv:3: value 3 is '-5', which is negative"},
        {"0,3,4\n3,0,5\n4,far,0\n", "m.csv:3: value 2 is 'far', which is no number"},
        {",a,b\nb,0,1\na,1,0\n", "m.csv:2: this row is 'b', but column 1 is 'a'"},
        {",V1,V2\n2,1,0\n1,0,1\n", "m.csv:2: this row is '2', but column 1 is"},
        {"0,1,2,3\n1,0,7,8\n2,7,0,9\n3,8,9,0\n", "m.csv:1: the matrix is ambiguous"},
        /* Cut off after a row, with labels and without. */
        {"0,1,2\n0,3,4\n3,0,5\n", "m.csv:1: the matrix is ambiguous"},
        {"0,1,2,3\n1,0,1,2\n2,1,0,1\n", "m.csv:1: this row has 4 values"},
        {"0,0,1,2\n0,0,3,4\n1,3,0,5\n", "m.csv:1: this row has 4 values"},
        /* Without the last column, and with a fault in the corner. */
        {",V1,V2\n1,0,3\n2,3,0\n3,4,5\n", "m.csv:2: this row has 2 values"},
        {"rank,a,b\n1,0,3\n2,3,0\n3,4,5\n", "m.csv:2: this row has 2 values"},
        {"0,0,1,\n0,0,3,\n1,3,0,\n2,4,5,\n", "m.csv:1: the matrix is ambiguous"},
        {"#DIV/0!,3,3\n3,0,5\n3,5,0\n", "m.csv:1: value 1 is '#DIV/0!', which is no number"},
        {"0,\n,0\n", "no pair of ranks has a value"},
        {"", "the file is empty"},
        {"{\"kind\": \"clew-topology\", \"ver", "m.csv:1: the file is cut off"},
        {"{\"kind\": \"clew-topology\", \"version\": 2}", "a newer Clew"},
        {"{\"kind\": \"clew-topology\", \"ranks\": [1, {}], \"latency\": [[null, 1], [\"x\", "
         "null]]}",
         "row 1 of 'latency'"},
        {"pid,type,peer\n0,W,1\n1,R,0\n", "nothing to estimate from"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        test_write_file("m.csv", faults[i][0]);
        g_auto(TestResult) result = test_clew("topology", "layout", "m.csv");
        assert_contains(result.err, faults[i][1]);
        g_assert_cmpint(result.status, ==, 2);
    }
}

static void test_small_matrices(void) {
    static const struct {
        const char *text;
        guint32 n;
        gboolean is_doubted;
    } rows[] = {
        {"0,1\n1,0\n", 2},
        {"0,1\n0,1\n1,0\n", 2},
        {"0,0,1\n1,1,0\n", 2},
        {"0,0,1\n0,0,1\n1,1,0\n", 2},
        {"0,1,2\n1,0,3\n2,3,0\n", 3, TRUE},
        {"0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", 4, TRUE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(ClewTopology) topology = open_text(rows[i].text, CLEW_BY_LATENCY, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(topology->n, ==, rows[i].n);
        g_assert_cmpfloat(clew_topology_distance(topology, 0, 1), ==, 1);
        g_assert_cmpint(topology->doubt != NULL, ==, rows[i].is_doubted);
    }
}

static double coordinate(json_object *layout, int point, const char *axis) {
    json_object *value = NULL;
    g_assert_cmpint(json_pointer_getf(layout, &value, "/points/%d/%s", point, axis), ==, 0);
    return json_object_get_double(value);
}

static void test_json_by_bandwidth(void) {
    test_write_file("m.csv", "0,0.25,\n0.25,0,0.1\n,0.5,0\n");
    g_auto(TestResult) result =
        test_clew("topology", "layout", "m.csv", "--json", "--by", "bandwidth");
    json_object *layout = json_tokener_parse(result.out);
    for (int i = 0; i < 2; i++)
        g_assert_cmpfloat_with_epsilon(
            hypot(coordinate(layout, i, "x") - coordinate(layout, i + 1, "x"),
                  coordinate(layout, i, "y") - coordinate(layout, i + 1, "y")),
            i ? 6 : 4, 1e-3);
    json_object_put(layout);
    assert_contains(result.err, "Left out 1 of 3 pairs");
    assert_contains(result.err,
                    "Averaged 1 asymmetric pair, whose directions differ by up to 133%.");
}

/* Of four messages, one is too large and one came before its receive. */
static void test_estimate(void) {
    g_autoptr(ClewHistory) history =
        test_history("pid,type,peer,bytes,time,duration "
                     "0,W,1,8,1,0 0,W,1,9999,3,0 0,W,1,8,10,0 0,R,1,8,20,2 "
                     "1,R,0,8,0,1.5 1,R,0,9999,2,7 1,R,0,8,15,1 1,W,0,8,21,0 2,U,,,,");
    g_autofree char *output = test_query_history(
        history, "print latency(0, 1); print latency(2, 0); print latency(0, 3)");
    g_assert_cmpstr(output, ==,
                    "0.75\nnil\nerror: 1:49: 3 is no rank of this run, which has 0 to 2\n");
}

/* A line of six ranks on one host, in which the link after rank `last` is ten times slower. */
static guint32 count_nodes_with_gap_after(guint last) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,time,duration,clew:facts\n");
    for (guint rank = 0; rank < 5; rank++)
        g_string_append_printf(table, "%u,W,%u,8,%u,0,%s\n%u,R,%u,8,%u,%u,\n", rank, rank + 1,
                               100 * rank + 1, rank ? "" : "host 0..5 box", rank + 1, rank,
                               100 * rank, rank == last ? 11 : 2);
    test_write_file("line.csv", table->str);
    g_autoptr(ClewTopology) topology = clew_topology_open("line.csv", CLEW_BY_LATENCY, NULL, NULL);
    return topology->n_nodes;
}

static void test_nodes_on_one_host(void) {
    g_assert_cmpuint(count_nodes_with_gap_after(2), ==, 2);
    g_assert_cmpuint(count_nodes_with_gap_after(3), ==, 1);
}

static void test_map_file(void) {
    test_write_file("m.csv", "name,<a>,b&\n<a>,0,1\nb&,1,0\n");
    g_auto(TestResult) result = test_clew("topology", "layout", "m.csv", "-o", "map.svg");
    g_assert_true(
        g_str_has_prefix(result.out, "Laid out 2 ranks on 1 node from a matrix: stress 0.0000"));
    g_autofree char *picture = test_read_file("map.svg");
    assert_contains(picture, "</svg>");
    g_assert_null(strstr(picture, "<a>"));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/topology/files/forms", test_forms_of_one_matrix);
    g_test_add_func("/topology/files/small", test_small_matrices);
    g_test_add_func("/topology/files/refusals", test_refusals);
    g_test_add_func("/topology/files/json-by-bandwidth", test_json_by_bandwidth);
    g_test_add_func("/topology/files/one-host", test_nodes_on_one_host);
    g_test_add_func("/topology/files/estimate", test_estimate);
    g_test_add_func("/topology/files/map", test_map_file);
    return test_run();
}
