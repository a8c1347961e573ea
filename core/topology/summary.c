#include "topology/summary.h"

#include "base/text.h"

enum { MOST_LISTED = 8 };

char *clew_topology_format(const ClewTopology *topology, double distance) {
    static const char *const prefixes[] = {"", "m", "µ", "n", "p"};
    gsize prefix = 0;
    for (; *topology->unit && distance > 0 && distance < 1 && prefix + 1 < G_N_ELEMENTS(prefixes);
         prefix++)
        distance *= 1000;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, *topology->unit ? "%.3g" : "%.6g", distance);
    return g_strconcat(digits, *topology->unit ? " " : "", prefixes[prefix], topology->unit, NULL);
}

void clew_topology_append_caveats(GString *out, const ClewTopology *topology) {
    if (topology->doubt)
        g_string_append_printf(out, "%s\n", topology->doubt);
    if (topology->n_missing > 0)
        g_string_append_printf(out, "Left out %u of %u pairs, which have no value.\n",
                               topology->n_missing, topology->n * (topology->n - 1) / 2);
    if (topology->n_asymmetric > 0)
        g_string_append_printf(
            out, "Averaged %u asymmetric pair%s, whose directions differ by up to %.0f%%.\n",
            topology->n_asymmetric, clew_plural(topology->n_asymmetric),
            100 * topology->worst_asymmetry);
}

static const char *name_of(const ClewTopology *topology, guint32 rank) {
    return clew_quark_text(topology->names[rank]);
}

static void append_rest(GString *out, guint count, const char *what) {
    if (count > MOST_LISTED)
        g_string_append_printf(out, "... and %u more slow %s.\n", count - MOST_LISTED, what);
}

static void append_slow_nodes(GString *out, const ClewSlowness *slowness,
                              const ClewTopology *topology) {
    for (guint i = 0; i < MIN(slowness->nodes->len, MOST_LISTED); i++) {
        g_autofree char *name = clew_topology_node_name(topology, clew_ids_get(slowness->nodes, i));
        g_autoptr(GArray) ranks = clew_topology_members(topology, clew_ids_get(slowness->nodes, i));
        g_string_append_printf(out, "Slow node: %s, with ranks ", name);
        clew_append_ids_briefly(out, ranks);
        g_string_append_printf(out, ", at %.1f times the usual.\n",
                               slowness->factors[clew_ids_get(ranks, 0)]);
    }
    append_rest(out, slowness->nodes->len, "nodes");
}

void clew_slowness_append(GString *out, const ClewSlowness *slowness,
                          const ClewTopology *topology) {
    append_slow_nodes(out, slowness, topology);
    guint n_alone = 0;
    for (guint i = 0; i < slowness->ranks->len; i++) {
        guint32 rank = clew_ids_get(slowness->ranks, i);
        if (!clew_ids_contain(slowness->nodes, topology->nodes[rank]) && n_alone++ < MOST_LISTED)
            g_string_append_printf(out, "Slow rank: %s, at %.1f times the usual.\n",
                                   name_of(topology, rank), slowness->factors[rank]);
    }
    append_rest(out, n_alone, "ranks");
    for (guint i = 0; i < MIN(slowness->links->len, MOST_LISTED); i++) {
        const ClewSlowLink *link = &g_array_index(slowness->links, ClewSlowLink, i);
        g_autofree char *distance =
            clew_topology_format(topology, clew_topology_distance(topology, link->a, link->b));
        g_string_append_printf(out, "Slow link: %s to %s, %s, at %.1f times the usual.\n",
                               name_of(topology, link->a), name_of(topology, link->b), distance,
                               link->factor);
    }
    append_rest(out, slowness->links->len, "links");
    if (slowness->ranks->len + slowness->links->len == 0)
        g_string_append(out, "No rank or link is slower than its like.\n");
}

char *clew_layout_text(const ClewLayout *layout, const ClewSlowness *slowness) {
    const ClewTopology *topology = layout->topology;
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "Laid out %u ranks on %u node%s from a %s: stress %.4f, from %.4f at random.\n",
                    topology->n, topology->n_nodes, clew_plural(topology->n_nodes),
                    topology->origin, layout->stress, g_array_index(layout->stresses, double, 0));
    clew_topology_append_caveats(out, topology);
    clew_slowness_append(out, slowness, topology);
    return g_string_free(out, FALSE);
}

static json_object *json_point(const ClewLayout *layout, const ClewSlowness *slowness,
                               guint32 rank) {
    const ClewTopology *topology = layout->topology;
    ClewQuark host = topology->hosts[rank];
    json_object *point = json_object_new_object();
    json_object_object_add(point, "name", json_object_new_string(name_of(topology, rank)));
    json_object_object_add(point, "x", json_object_new_double(layout->places[rank].x));
    json_object_object_add(point, "y", json_object_new_double(layout->places[rank].y));
    json_object_object_add(point, "node", json_object_new_int64(topology->nodes[rank]));
    json_object_object_add(point, "host",
                           host ? json_object_new_string(clew_quark_text(host)) : NULL);
    json_object_object_add(point, "slow",
                           json_object_new_boolean(clew_ids_contain(slowness->ranks, rank)));
    return point;
}

json_object *clew_layout_json(const ClewLayout *layout, const ClewSlowness *slowness) {
    const ClewTopology *topology = layout->topology;
    json_object *points = json_object_new_array();
    for (guint32 rank = 0; rank < topology->n; rank++)
        json_object_array_add(points, json_point(layout, slowness, rank));
    json_object *links = json_object_new_array();
    for (guint i = 0; i < slowness->links->len; i++) {
        json_object *ends = json_object_new_array();
        json_object_array_add(
            ends, json_object_new_int64(g_array_index(slowness->links, ClewSlowLink, i).a));
        json_object_array_add(
            ends, json_object_new_int64(g_array_index(slowness->links, ClewSlowLink, i).b));
        json_object_array_add(links, ends);
    }
    json_object *object = json_object_new_object();
    json_object_object_add(object, "stress", json_object_new_double(layout->stress));
    json_object_object_add(object, "points", points);
    json_object_object_add(object, "slow_links", links);
    json_object_object_add(object, "missing_pairs", json_object_new_int64(topology->n_missing));
    json_object_object_add(object, "asymmetric_pairs",
                           json_object_new_int64(topology->n_asymmetric));
    return object;
}
