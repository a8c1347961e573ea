#include "plot/machine-map.h"

#include "history/one-sided/direction.h"
#include "plot/label-room.h"
#include "plot/machine-panels.h"
#include "topology/summary.h"

enum {
    PADDING = 34,
    HULL = 11,
    MANY_LINES = 200,
    MOST_LINES = 3000,
    LABEL_HEIGHT = 14,
    SERVER_WIDTH = 18,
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
    ClewLabelRoom *room;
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

/* Takes room beside the subject and clears it of lines. Returns FALSE if there is none. */
static gboolean clear_room(const Scene *scene, cairo_rectangle_t subject, cairo_rectangle_t *box) {
    if (!clew_label_room_place(scene->room, subject, box))
        return FALSE;
    clew_painter_use(scene->painter, scene->painter->drawing->theme->background, 0.75);
    clew_painter_fill(scene->painter, *box);
    return TRUE;
}

static void use_label_colour(const Scene *scene, gboolean is_slow) {
    const ClewTheme *theme = scene->painter->drawing->theme;
    clew_painter_use(scene->painter, is_slow ? theme->alarm : theme->ink, 0.9);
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

/* The box around the middles of its ranks. */
static cairo_rectangle_t extent_of(const Scene *scene, guint32 node) {
    g_autoptr(GArray) ranks = clew_topology_members(scene->topology, node);
    ClewPlace low = scene->places[clew_ids_get(ranks, 0)];
    ClewPlace high = low;
    for (guint i = 0; i < ranks->len; i++) {
        ClewPlace place = scene->places[clew_ids_get(ranks, i)];
        low = (ClewPlace){fmin(low.x, place.x), fmin(low.y, place.y)};
        high = (ClewPlace){fmax(high.x, place.x), fmax(high.y, place.y)};
    }
    return (cairo_rectangle_t){low.x, low.y, high.x - low.x, high.y - low.y};
}

static void paint_node(const Scene *scene, guint32 node) {
    cairo_t *cr = scene->painter->cr;
    cairo_rectangle_t box = extent_of(scene, node);
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(cr, corner % 3 ? box.x : box.x + box.width,
                  corner < 2 ? box.y + box.height : box.y, HULL, corner * G_PI / 2,
                  (corner + 1) * G_PI / 2);
    gboolean is_slow = clew_ids_contain(scene->map->slowness->nodes, node);
    clew_painter_use(scene->painter, colour_of(scene, is_slow), 0.13);
    cairo_fill(cr);
}

static void label_node(const Scene *scene, guint32 node, gboolean is_slow) {
    cairo_rectangle_t ranks = extent_of(scene, node);
    cairo_rectangle_t hull = {ranks.x - HULL, ranks.y - HULL, ranks.width + 2 * HULL,
                              ranks.height + 2 * HULL};
    g_autofree char *name = clew_topology_node_name(scene->topology, node);
    g_autofree char *label = g_strconcat(name, is_slow ? ", slow" : "", NULL);
    cairo_rectangle_t box = {0, 0, SERVER_WIDTH + clew_painter_text_width(scene->painter, label),
                             LABEL_HEIGHT};
    if (!clear_room(scene, hull, &box))
        return;
    use_label_colour(scene, is_slow);
    paint_server(scene->painter->cr, box.x, box.y + box.height / 2);
    clew_painter_text(scene->painter, label, box.x + SERVER_WIDTH, box.y + box.height / 2, 0, 0.5);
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
        if (!clew_tree_is_leaf(tree, leaf) || (clew_history_type(history, event) > CLEW_READ &&
                                               !clew_history_is_remote_access(history, event)))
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

static cairo_rectangle_t box_of(const Scene *scene, guint32 rank) {
    ClewPlace place = scene->places[rank];
    double radius = scene->topology->n > MOST_LABELLED ? 2.5 : 4;
    return (cairo_rectangle_t){place.x - radius, place.y - radius, 2 * radius, 2 * radius};
}

/* A slow rank is a square, so that it differs by more than its colour. */
static void paint_rank(const Scene *scene, guint32 rank, gboolean is_slow) {
    ClewPlace place = scene->places[rank];
    cairo_rectangle_t box = box_of(scene, rank);
    clew_painter_use(scene->painter, colour_of(scene, is_slow), 1);
    if (is_slow)
        cairo_rectangle(scene->painter->cr, box.x, box.y, box.width, box.height);
    else
        cairo_arc(scene->painter->cr, place.x, place.y, box.width / 2, 0, 2 * G_PI);
    cairo_fill(scene->painter->cr);
    clew_painter_add_target(scene->painter, box, rank);
    clew_label_room_take(scene->room, box);
}

static void label_rank(const Scene *scene, guint32 rank, gboolean is_slow) {
    const char *name = clew_quark_text(scene->topology->names[rank]);
    cairo_rectangle_t box = {0, 0, clew_painter_text_width(scene->painter, name), LABEL_HEIGHT};
    if (!clear_room(scene, box_of(scene, rank), &box))
        return;
    use_label_colour(scene, is_slow);
    clew_painter_text(scene->painter, name, box.x, box.y + box.height / 2, 0, 0.5);
}

/* The slow ones have the first choice of room, and the rest have none if they are very many. */
static void label_all(const Scene *scene, guint32 n, const GArray *slow,
                      void (*label)(const Scene *, guint32, gboolean)) {
    for (guint i = 0; i < MIN(slow->len, MOST_LABELLED); i++)
        label(scene, clew_ids_get(slow, i), TRUE);
    for (guint32 id = 0; n <= MOST_LABELLED && id < n; id++)
        if (!clew_ids_contain(slow, id))
            label(scene, id, FALSE);
}

static void paint_ranks(const Scene *scene) {
    const ClewTopology *topology = scene->topology;
    const GArray *slow = scene->map->slowness->ranks;
    for (guint32 rank = 0; rank < topology->n; rank++)
        if (!clew_ids_contain(slow, rank))
            paint_rank(scene, rank, FALSE);
    for (guint i = 0; i < slow->len; i++)
        paint_rank(scene, clew_ids_get(slow, i), TRUE);
}

static void paint_ruler(const Scene *scene) {
    const cairo_rectangle_t *area = &scene->painter->area;
    double length = clew_axis_step(&(ClewAxis){.high = 60 / scene->scale}, 1);
    g_autofree char *label = clew_topology_format(scene->topology, length);
    double y = area->y + area->height - LABEL_HEIGHT / 2.0;
    clew_painter_use_ink(scene->painter, 0.7);
    clew_painter_fill(scene->painter, (cairo_rectangle_t){area->x, y, length * scene->scale, 1.5});
    clew_painter_text(scene->painter, label, area->x + length * scene->scale + 6, y, 0, 0.5);
    double width = length * scene->scale + 6 + clew_painter_text_width(scene->painter, label);
    clew_label_room_take(scene->room,
                         (cairo_rectangle_t){area->x, y - LABEL_HEIGHT / 2.0, width, LABEL_HEIGHT});
}

static void paint_map(const ClewMachineMap *map, ClewPainter *painter) {
    const ClewTopology *topology = map->layout->topology;
    g_auto(ClewLabelRoom) room = clew_label_room_new(painter->area);
    Scene scene = {map, topology, painter, NULL, 1, &room};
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
    if (has_nodes)
        label_all(&scene, topology->n_nodes, map->slowness->nodes, label_node);
    label_all(&scene, topology->n, map->slowness->ranks, label_rank);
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
