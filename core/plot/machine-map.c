#include "plot/machine-map.h"

#include "plot/machine-panels.h"
#include "topology/summary.h"

enum {
    PADDING = 34,
    HULL = 11,
    MANY_LINES = 200,
    MOST_LINES = 3000,
    LABEL_HEIGHT = 14,
    MOST_LABELLED = 256,
    SAVED_WIDTH = 900,
    SAVED_HEIGHT = 540
};

typedef struct {
    const ClewMachineMap *map;
    const ClewTopology *topology;
    ClewPainter *painter;
    ClewPlace *places; /* in pixels */
    double scale;
    GArray *labels; /* cairo_rectangle_t: those drawn so far */
} Scene;

static ClewColour colour_of(const Scene *scene, gboolean is_slow) {
    const ClewTheme *theme = scene->painter->drawing->theme;
    return is_slow ? theme->alarm : theme->accent;
}

static void place_ranks(Scene *scene) {
    cairo_rectangle_t area = scene->painter->area;
    ClewZoom zoom = scene->painter->drawing->zoom;
    double magnification = 1 / sqrt(zoom.x.size * zoom.y.size);
    cairo_rectangle_t box = {0, 0, fmax(area.width - 3 * PADDING, 1) * magnification,
                             fmax(area.height - 2 * PADDING, 1) * magnification};
    box.x = area.x + (0.5 - zoom.x.start) / zoom.x.size * area.width - box.width / 2;
    box.y = area.y + (0.5 - zoom.y.start) / zoom.y.size * area.height - box.height / 2;
    scene->places =
        clew_fit_places(scene->map->layout->places, scene->topology->n, box, &scene->scale);
}

/* Leaves out a label that would cover another. */
static void add_label(const Scene *scene, const char *text, double x, double y) {
    cairo_rectangle_t box = {x, y - LABEL_HEIGHT / 2.0,
                             clew_painter_text_width(scene->painter, text), LABEL_HEIGHT};
    const cairo_rectangle_t *area = &scene->painter->area;
    if (x < area->x + area->width)
        box.x = fmin(x, area->x + area->width - box.width);
    for (guint i = 0; i < scene->labels->len; i++) {
        const cairo_rectangle_t *other = &g_array_index(scene->labels, cairo_rectangle_t, i);
        if (box.x < other->x + other->width && other->x < box.x + box.width &&
            fabs(box.y - other->y) < box.height)
            return;
    }
    g_array_append_val(scene->labels, box);
    clew_painter_text(scene->painter, text, box.x, y, 0, 0.5);
}

/* Two rack units, each with its light. */
static void paint_server(cairo_t *cr, double x, double y) {
    cairo_set_line_width(cr, 1);
    for (int unit = 0; unit < 2; unit++) {
        cairo_rectangle(cr, round(x) + 0.5, round(y) - 5.5 + 6 * unit, 13, 4);
        cairo_rectangle(cr, round(x) + 10.5, round(y) - 3.5 + 6 * unit, 1, 0);
    }
    cairo_stroke(cr);
}

static void paint_node(const Scene *scene, guint32 node) {
    cairo_t *cr = scene->painter->cr;
    g_autoptr(GArray) ranks = clew_topology_members(scene->topology, node);
    ClewPlace low = scene->places[clew_ids_get(ranks, 0)];
    ClewPlace high = low;
    for (guint i = 0; i < ranks->len; i++) {
        ClewPlace place = scene->places[clew_ids_get(ranks, i)];
        low = (ClewPlace){fmin(low.x, place.x), fmin(low.y, place.y)};
        high = (ClewPlace){fmax(high.x, place.x), fmax(high.y, place.y)};
    }
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(cr, corner % 3 ? low.x : high.x, corner < 2 ? high.y : low.y, HULL,
                  corner * G_PI / 2, (corner + 1) * G_PI / 2);
    gboolean is_slow = clew_ids_contain(scene->map->slowness->nodes, node);
    clew_painter_use(scene->painter, colour_of(scene, is_slow), 0.13);
    cairo_fill(cr);
    g_autofree char *name = clew_topology_node_name(scene->topology, node);
    g_autofree char *label = g_strconcat(name, is_slow ? ", slow" : "", NULL);
    clew_painter_use(scene->painter,
                     is_slow ? colour_of(scene, TRUE) : scene->painter->drawing->theme->ink, 0.9);
    paint_server(cr, low.x - HULL, low.y - HULL - 9);
    add_label(scene, label, low.x - HULL + 18, low.y - HULL - 9);
}

static void stroke_link(const Scene *scene, guint32 a, guint32 b, double width) {
    cairo_t *cr = scene->painter->cr;
    cairo_set_line_width(cr, width);
    cairo_move_to(cr, scene->places[a].x, scene->places[a].y);
    cairo_line_to(cr, scene->places[b].x, scene->places[b].y);
    cairo_stroke(cr);
}

/* Counts the messages between each pair of ranks, at the lower rank times n plus the higher. One
 * with both ends in the node counts at its Read alone. */
static guint32 *count_traffic(const ClewTree *tree, guint32 node, guint32 *busiest) {
    const ClewHistory *history = tree->history;
    guint32 *counts = g_new0(guint32, (gsize)history->n_procs * history->n_procs);
    for (guint32 leaf = node; leaf < tree->end[node]; leaf++) {
        ClewEvent event = tree->subject[leaf];
        if (!clew_tree_is_leaf(tree, leaf) || clew_history_type(history, event) > CLEW_READ)
            continue;
        ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, event);
        ClewEvent other = clew_history_other_end(history, event);
        guint32 read = other >= history->n_events || clew_history_type(history, event) == CLEW_READ
                           ? CLEW_NONE
                           : clew_tree_leaf_of(tree, other);
        if (peer.kind != CLEW_INT || (read >= node && read < tree->end[node]))
            continue;
        gsize pid = clew_history_pid(history, event);
        guint32 *count = &counts[MIN(pid, (gsize)peer.integer) * history->n_procs +
                                 MAX(pid, (gsize)peer.integer)];
        ++*count;
        *busiest = MAX(*busiest, *count);
    }
    return counts;
}

static void paint_traffic(const Scene *scene) {
    guint32 n = scene->topology->n;
    guint32 busiest = 1;
    g_autofree guint32 *counts = count_traffic(scene->map->tree, scene->map->node, &busiest);
    gsize n_lines = 0;
    for (gsize pair = 0; pair < (gsize)n * n; pair++)
        n_lines += counts[pair] > 0;
    clew_painter_use_ink(scene->painter, n_lines > MANY_LINES ? 0.12 : 0.4);
    /* Beyond some thousands the lines are a solid block, and an even sample looks the same. */
    for (gsize pair = 0, line = 0; pair < (gsize)n * n; pair++)
        if (counts[pair] > 0 && line++ % (n_lines / MOST_LINES + 1) == 0)
            stroke_link(scene, (guint32)(pair / n), (guint32)(pair % n),
                        0.7 + 1.8 * counts[pair] / busiest);
}

static void paint_slow_links(const Scene *scene) {
    const GArray *links = scene->map->slowness->links;
    clew_painter_use(scene->painter, colour_of(scene, TRUE), 0.8);
    cairo_set_dash(scene->painter->cr, (double[]){6, 4}, 2, 0);
    for (guint i = 0; i < MIN(links->len, MOST_LABELLED); i++)
        stroke_link(scene, g_array_index(links, ClewSlowLink, i).a,
                    g_array_index(links, ClewSlowLink, i).b, 1.8);
    cairo_set_dash(scene->painter->cr, NULL, 0, 0);
}

/* A slow rank is a square, so that it differs by more than its colour. */
static void paint_rank(const Scene *scene, guint32 rank, gboolean is_slow) {
    ClewPlace place = scene->places[rank];
    double radius = scene->topology->n > MOST_LABELLED ? 2.5 : 4;
    cairo_rectangle_t box = {place.x - radius, place.y - radius, 2 * radius, 2 * radius};
    clew_painter_use(scene->painter, colour_of(scene, is_slow), 1);
    if (is_slow)
        cairo_rectangle(scene->painter->cr, box.x, box.y, box.width, box.height);
    else
        cairo_arc(scene->painter->cr, place.x, place.y, radius, 0, 2 * G_PI);
    cairo_fill(scene->painter->cr);
    clew_painter_add_target(scene->painter, box, rank);
    if (scene->topology->n <= MOST_LABELLED)
        g_array_append_val(scene->labels, ((cairo_rectangle_t){box.x, place.y - LABEL_HEIGHT / 2.0,
                                                               box.width, LABEL_HEIGHT}));
}

static void paint_ranks(const Scene *scene) {
    const ClewTopology *topology = scene->topology;
    const GArray *slow = scene->map->slowness->ranks;
    for (guint32 rank = 0; rank < topology->n; rank++)
        if (!clew_ids_contain(slow, rank))
            paint_rank(scene, rank, FALSE);
    for (guint i = 0; i < slow->len; i++)
        paint_rank(scene, clew_ids_get(slow, i), TRUE);
    clew_painter_use_ink(scene->painter, 0.8);
    for (guint32 rank = 0; topology->n <= MOST_LABELLED && rank < topology->n; rank++)
        add_label(scene, clew_quark_text(topology->names[rank]), scene->places[rank].x + 6,
                  scene->places[rank].y);
}

static void paint_ruler(const Scene *scene) {
    const cairo_rectangle_t *area = &scene->painter->area;
    double length = clew_axis_step(&(ClewAxis){.high = 60 / scene->scale}, 1);
    g_autofree char *label = clew_topology_format(scene->topology, length);
    double y = area->y + area->height - 6;
    clew_painter_use_ink(scene->painter, 0.7);
    clew_painter_fill(scene->painter, (cairo_rectangle_t){area->x, y, length * scene->scale, 1.5});
    clew_painter_text(scene->painter, label, area->x + length * scene->scale + 6, y, 0, 0.5);
}

static void paint_map(const ClewMachineMap *map, ClewPainter *painter) {
    const ClewTopology *topology = map->layout->topology;
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_t));
    Scene scene = {map, topology, painter, NULL, 1, labels};
    place_ranks(&scene);
    clew_painter_clip(painter);
    gboolean has_nodes = topology->hosts[0] || topology->n_nodes > 1;
    for (guint32 node = 0; has_nodes && node < topology->n_nodes; node++)
        paint_node(&scene, node);
    if (map->tree)
        paint_traffic(&scene);
    paint_slow_links(&scene);
    paint_ranks(&scene);
    paint_ruler(&scene);
    cairo_restore(painter->cr);
    g_free(scene.places);
}

void clew_machine_map_draw(const ClewMachineMap *map, ClewDrawing *drawing) {
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    double column = CLAMP(drawing->width / 4, 150, 230);
    double top = CLEW_MARGIN + CLEW_LINE;
    char title[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *heading =
        g_strconcat(map->layout->is_final ? "After annealing" : "Annealing", ": stress ",
                    g_ascii_formatd(title, sizeof title, "%.4f", map->layout->stress), NULL);
    clew_painter_use_font(&painter, "Sans Bold 13px");
    clew_painter_use_ink(&painter, 1);
    clew_painter_text(&painter, heading, CLEW_MARGIN, CLEW_MARGIN, 0, 0.1);
    clew_painter_use_font(&painter, NULL);
    drawing->area = painter.area = (cairo_rectangle_t){
        CLEW_MARGIN, top, drawing->width - column - 3 * CLEW_MARGIN, drawing->height - top - 6};
    if (painter.area.width < 1 || painter.area.height < 1)
        return;
    paint_map(map, &painter);
    clew_paint_machine_panels(&painter, map->layout,
                              (cairo_rectangle_t){drawing->width - column - CLEW_MARGIN,
                                                  CLEW_MARGIN, column,
                                                  drawing->height - CLEW_MARGIN});
}

static void draw_untyped(gconstpointer map, ClewDrawing *drawing) {
    clew_machine_map_draw(map, drawing);
}

gboolean clew_machine_map_save(const ClewMachineMap *map, const char *path, GError **error) {
    return clew_drawing_save(draw_untyped, map, SAVED_WIDTH, SAVED_HEIGHT, path, error);
}

char *clew_machine_map_describe(const ClewMachineMap *map, guint32 rank) {
    const ClewTopology *topology = map->layout->topology;
    g_autofree char *node = clew_topology_node_name(topology, topology->nodes[rank]);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, on %s", clew_quark_text(topology->names[rank]), node);
    if (clew_ids_contain(map->slowness->ranks, rank))
        g_string_append_printf(text, "\nSlow: %.1f times the usual", map->slowness->factors[rank]);
    return g_string_free(text, FALSE);
}
