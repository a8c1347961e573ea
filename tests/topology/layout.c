/* The annealing and the flags, on machines whose truth is known. */
#include "machines.h"
#include "support.h"
#include "topology/summary.h"

static double drawn(const ClewLayout *layout, guint32 a, guint32 b) {
    return hypot(layout->places[a].x - layout->places[b].x,
                 layout->places[a].y - layout->places[b].y);
}

static double stress_of(const ClewLayout *layout) {
    double misses = 0;
    double squares = 0;
    for (guint32 a = 0; a < layout->topology->n; a++) {
        for (guint32 b = 0; b < a; b++) {
            double wanted = clew_topology_distance(layout->topology, a, b);
            misses += isnan(wanted) ? 0 : pow(drawn(layout, a, b) - wanted, 2);
            squares += isnan(wanted) ? 0 : wanted * wanted;
        }
    }
    return sqrt(misses / squares);
}

static ClewLayout *lay_out(const ClewTopology *topology, guint32 seed) {
    ClewLayout *layout = clew_layout_run(topology, seed, NULL, NULL, NULL, NULL);
    g_assert_cmpfloat_with_epsilon(layout->stress, stress_of(layout), 1e-5);
    return layout;
}

/* In the picture itself, ranks of one node are all nearer than any two of different nodes. */
static void assert_clusters(const ClewLayout *layout, guint32 n_nodes) {
    double widest_within = 0;
    double nearest_between = INFINITY;
    for (guint32 a = 0; a < layout->topology->n; a++) {
        for (guint32 b = 0; b < a; b++) {
            if (a % n_nodes == b % n_nodes)
                widest_within = fmax(widest_within, drawn(layout, a, b));
            else
                nearest_between = fmin(nearest_between, drawn(layout, a, b));
        }
    }
    g_assert_cmpfloat(widest_within * 1.5, <, nearest_between);
    g_assert_cmpuint(layout->topology->n_nodes, ==, n_nodes);
}

static const guint32 shapes[][2] = {{4, 2}, {3, 6}, {4, 5}};

static void test_clusters(void) {
    for (guint32 i = 0; i < 3 * G_N_ELEMENTS(shapes); i++) {
        const guint32 *shape = shapes[i % G_N_ELEMENTS(shapes)];
        g_autoptr(ClewTopology) topology = make_machine(shape[0], shape[1], CLEW_NONE, i);
        g_autoptr(ClewLayout) layout = lay_out(topology, i);
        g_autoptr(ClewSlowness) slowness = clew_slowness_find(topology);
        assert_clusters(layout, shape[0]);
        g_assert_cmpuint(slowness->ranks->len + slowness->links->len, ==, 0);
    }
}

static void test_slow_node(void) {
    for (guint32 i = 0; i < 10 * G_N_ELEMENTS(shapes); i++) {
        const guint32 *shape = shapes[i % G_N_ELEMENTS(shapes)];
        guint32 planted = i / 3 % shape[0];
        g_autoptr(ClewTopology) topology = make_machine(shape[0], shape[1], planted, i);
        g_autoptr(ClewSlowness) slowness = clew_slowness_find(topology);
        g_assert_cmpuint(slowness->nodes->len, ==, 1);
        g_assert_cmpuint(clew_ids_get(slowness->nodes, 0), ==, planted);
        g_assert_cmpuint(slowness->ranks->len, ==, shape[1]);
        g_assert_cmpuint(slowness->links->len, ==, 0);
    }
}

static void test_slow_link(void) {
    g_autoptr(ClewTopology) topology = make_machine(4, 5, CLEW_NONE, 1);
    topology->distances[2 * topology->n + 7] = topology->distances[7 * topology->n + 2] = 50e-6;
    topology->unit = "s";
    g_autoptr(ClewSlowness) slowness = clew_slowness_find(topology);
    g_autoptr(GString) text = g_string_new(NULL);
    clew_slowness_append(text, slowness, topology);
    g_assert_true(g_regex_match_simple("^Slow link: 2 to 7, 50 µs, at [45].\\d times the usual.\n$",
                                       text->str, 0, 0));
}

/* Points that do lie in a plane can be placed exactly, even with a third of the pairs missing. */
static void test_plane_is_recovered(void) {
    enum { N = 30 };
    g_autoptr(GRand) rand = g_rand_new_with_seed(7);
    g_autoptr(ClewTopology) topology = clew_topology_new("plane", N, "matrix", NULL);
    ClewPlace truth[N];
    for (guint32 a = 0; a < N; a++) {
        truth[a] = (ClewPlace){g_rand_double(rand), g_rand_double(rand)};
        for (guint32 b = 0; b < a; b++)
            if (g_rand_int_range(rand, 0, 3))
                clew_topology_set(topology, CLEW_BY_LATENCY, a, b,
                                  hypot(truth[a].x - truth[b].x, truth[a].y - truth[b].y));
    }
    g_assert_true(clew_topology_finish(topology, "plane", NULL));
    g_autoptr(ClewLayout) layout = lay_out(topology, 1);
    g_autoptr(ClewLayout) again = lay_out(topology, 1);
    g_autoptr(ClewLayout) other = lay_out(topology, 2);
    g_assert_cmpfloat(fmax(layout->stress, other->stress), <, 1e-3);
    for (guint32 a = 0; a < N; a++)
        g_assert_cmpfloat(layout->places[a].x, ==, again->places[a].x);
    g_assert_cmpfloat(layout->places[0].x, !=, other->places[0].x);
}

/* Roads wind, so their lengths fit no plane. The towns' own places, at the best scale, are then a
 * layout that annealing has to equal from every start. */
static void test_roads(void) {
    enum { N = 21 };
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    g_autoptr(ClewTopology) topology = clew_topology_new("roads", N, "matrix", NULL);
    ClewPlace towns[N];
    double squared_lines = 0;
    double squared_roads = 0;
    double products = 0;
    for (guint32 a = 0; a < N; a++) {
        towns[a] =
            (ClewPlace){g_rand_double_range(rand, 0, 3000), g_rand_double_range(rand, 0, 2000)};
        for (guint32 b = 0; b < a; b++) {
            double line = hypot(towns[a].x - towns[b].x, towns[a].y - towns[b].y);
            double road = line * g_rand_double_range(rand, 1, 1.4);
            clew_topology_set(topology, CLEW_BY_LATENCY, a, b, road);
            squared_lines += line * line;
            squared_roads += road * road;
            products += line * road;
        }
    }
    g_assert_true(clew_topology_finish(topology, "roads", NULL));
    double stress_of_towns = sqrt(1 - products * products / (squared_lines * squared_roads));
    for (guint32 seed = 0; seed < (g_test_thorough() ? 300 : 10); seed++) {
        g_autoptr(ClewLayout) layout = lay_out(topology, seed);
        g_assert_cmpfloat(layout->stress, >, 0.01);
        g_assert_cmpfloat(layout->stress, <=, stress_of_towns);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/topology/clusters", test_clusters);
    g_test_add_func("/topology/slow-node", test_slow_node);
    g_test_add_func("/topology/slow-link", test_slow_link);
    g_test_add_func("/topology/plane", test_plane_is_recovered);
    g_test_add_func("/topology/roads", test_roads);
    return test_run();
}
