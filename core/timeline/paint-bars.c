/* The lanes of calls. Each is cut into cells of a pixel or two, and a bar is a run of cells. */
#include "base/parallel.h"
#include "plot/raster.h"
#include "timeline/scene.h"
#include "tree/label.h"

/* In pixels. Thinner lanes share their cells. */
enum { THINNEST = 2, LEAST_BAR = 3, LEAST_PARTED_BAR = 5, LEAST_LABELLED_BAR = 20, UNDERLINE = 3 };

enum { MOST_RINGS = 16, ROWS_A_WORKER = 4, MOST_WORKERS = 8 };

/* How much of its colour a bar keeps beside the finds of a search, and beside the selection. */
#define UNFOUND 0.16
#define UNSELECTED 0.45

/* The share of the cells that a rare tone may be expected to take over. */
#define MOST_COVERED 0.1

typedef enum { FOUND, SELECTED, TROUBLED, RARE, N_LAYERS } Layer;

typedef struct {
    cairo_rectangle_t box;
    guint32 bar;
    ClewColour colour;
} Run;

typedef struct {
    ClewStrip strip;
    double top;
    double height;
    GArray *runs;
    GArray *marks[N_LAYERS]; /* Run */
} Row;

typedef struct {
    const ClewScene *scene;
    GArray *rows;
    guint cell_width;
    gboolean is_roomy;
    const ClewSummary *summary; /* or NULL */
    double commonest_on_top;    /* the count of a tone's bars */
    ClewRaster raster;
} Lanes;

typedef struct {
    ClewTimeCell *cells;
    guint32 *layers[N_LAYERS];
} Cells;

static cairo_rectangle_t box_of_cells(const Lanes *lanes, const Row *row, guint first, guint end) {
    return (cairo_rectangle_t){lanes->scene->painter.area.x + first * lanes->cell_width, row->top,
                               (end - first) * lanes->cell_width, row->height};
}

static double width_of(const ClewScene *scene, guint32 bar) {
    return scene->bars->lengths[bar] / clew_interval_length(scene->view) *
           scene->painter.area.width;
}

static ClewColour dim(const Lanes *lanes, const Cells *cells, guint i, ClewColour colour) {
    const ClewTimelineIndexes *indexes = &lanes->scene->timeline->indexes;
    ClewColour ground = lanes->scene->theme->background;
    if (indexes->found)
        return clew_colour_mix(ground, colour, cells->layers[FOUND][i] == CLEW_NONE ? UNFOUND : 1);
    if (indexes->selected && cells->layers[SELECTED][i] == CLEW_NONE)
        return clew_colour_mix(ground, colour, UNSELECTED);
    return colour;
}

/* A find takes its cell. So does a rare bar where there is no room for it above the others. */
static void put_on_top(const Lanes *lanes, Cells *cells, guint i) {
    const ClewColouring *colouring = lanes->scene->timeline->indexes.colouring;
    guint32 *rare = &cells->layers[RARE][i];
    guint32 bar = cells->layers[FOUND][i];
    if (*rare != CLEW_NONE &&
        (bar != CLEW_NONE || (cells->cells[i].bar != CLEW_NONE &&
                              clew_bar_swatch(colouring, *rare)->family ==
                                  clew_colouring_swatch(colouring, cells->cells[i].tone)->family)))
        *rare = CLEW_NONE;
    if (*rare != CLEW_NONE && !lanes->is_roomy)
        bar = *rare;
    if (bar != CLEW_NONE)
        cells->cells[i] = (ClewTimeCell){bar, colouring->tones[bar], G_MAXUINT8};
}

static void paint_runs(const Lanes *lanes, Row *row, const Cells *cells) {
    const ClewTimeCell *all = cells->cells;
    guint n_cells = row->strip.n_cells;
    for (guint first = 0, end; first < n_cells; first = end) {
        for (end = first + 1; end < n_cells && all[end].bar == all[first].bar;)
            end++;
        if (all[first].bar == CLEW_NONE)
            continue;
        guint middle = (first + end) / 2;
        while ((end - first) * lanes->cell_width < LEAST_BAR && end < n_cells &&
               all[end].bar == CLEW_NONE)
            end++;
        Run run = {box_of_cells(lanes, row, first, end), all[first].bar,
                   dim(lanes, cells, middle, clew_scene_cell_colour(lanes->scene, all[middle]))};
        g_array_append_val(row->runs, run);
        if (lanes->is_roomy && end < n_cells && all[end].bar != CLEW_NONE &&
            fmin(run.box.width, width_of(lanes->scene, run.bar)) >= LEAST_PARTED_BAR)
            run.box.width--;
        clew_raster_fill(&lanes->raster, run.box, run.colour, 1);
    }
}

/* Neighbours join, but each troubled or rare bar stays one of its own. */
static void list_marks(const Lanes *lanes, Row *row, const Cells *cells, Layer layer) {
    const ClewColouring *colouring = lanes->scene->timeline->indexes.colouring;
    const guint32 *bars = cells->layers[layer];
    for (guint first = 0, end; first < row->strip.n_cells; first = end) {
        for (end = first + 1;
             end < row->strip.n_cells &&
             (layer >= TROUBLED ? bars[end] == bars[first]
                                : (bars[end] == CLEW_NONE) == (bars[first] == CLEW_NONE));)
            end++;
        if (bars[first] == CLEW_NONE)
            continue;
        Run mark = {box_of_cells(lanes, row, first, end), bars[first],
                    dim(lanes, cells, first, clew_bar_swatch(colouring, bars[first])->colour)};
        mark.box.width = fmax(mark.box.width, LEAST_BAR);
        g_array_append_val(row->marks[layer], mark);
    }
}

static void fill_border(const ClewRaster *raster, cairo_rectangle_t box, ClewColour colour) {
    enum { WIDTH = 2 };
    const cairo_rectangle_t sides[] = {{box.x, box.y, box.width, WIDTH},
                                       {box.x, box.y + box.height - WIDTH, box.width, WIDTH},
                                       {box.x, box.y, WIDTH, box.height},
                                       {box.x + box.width - WIDTH, box.y, WIDTH, box.height}};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        clew_raster_fill(raster, sides[i], colour, 1);
}

/* In a thin lane only the start of a troubled bar is red, so that its own colour still tells. */
static void paint_marks(const Lanes *lanes, const Row *row) {
    ClewColour alarm = lanes->scene->theme->alarm;
    for (guint i = 0; lanes->is_roomy && i < row->marks[RARE]->len; i++) {
        Run *mark = &g_array_index(row->marks[RARE], Run, i);
        mark->box.height = round(mark->box.height * 0.45);
        clew_raster_fill(&lanes->raster, mark->box, mark->colour, 1);
    }
    for (guint i = 0; i < row->marks[TROUBLED]->len; i++) {
        cairo_rectangle_t *box = &g_array_index(row->marks[TROUBLED], Run, i).box;
        if (!lanes->is_roomy)
            box->width = LEAST_BAR + 1;
        fill_border(&lanes->raster, *box, alarm);
    }
}

static void paint_row(gpointer data, guint worker G_GNUC_UNUSED, guint index) {
    const Lanes *lanes = data;
    const ClewTimelineIndexes *indexes = &lanes->scene->timeline->indexes;
    const ClewIdSet *sets[] = {indexes->found, indexes->selected, indexes->bars->troubled};
    Row *row = &g_array_index(lanes->rows, Row, index);
    gsize n_cells = row->strip.n_cells;
    g_autofree ClewTimeCell *blended = g_new(ClewTimeCell, n_cells);
    g_autofree guint32 *bars = g_new(guint32, N_LAYERS * n_cells);
    Cells cells = {blended};
    clew_strip_blend(&row->strip, lanes->summary, blended);
    if (lanes->is_roomy)
        clew_strip_add_slivers(&row->strip, blended);
    for (Layer layer = 0; layer < N_LAYERS; layer++) {
        cells.layers[layer] = bars + layer * n_cells;
        if (layer == RARE)
            clew_strip_find_rare(&row->strip, lanes->is_roomy ? INFINITY : lanes->commonest_on_top,
                                 cells.layers[layer]);
        else
            clew_strip_find(&row->strip, sets[layer], cells.layers[layer]);
    }
    for (guint i = 0; i < n_cells; i++)
        put_on_top(lanes, &cells, i);
    paint_runs(lanes, row, &cells);
    for (Layer layer = 0; layer < N_LAYERS; layer++)
        list_marks(lanes, row, &cells, layer);
    paint_marks(lanes, row);
}

static void add_row(Lanes *lanes, ClewStrip strip, double top, double height) {
    Row row = {strip, top, height, g_array_new(FALSE, FALSE, sizeof(Run))};
    for (Layer layer = 0; layer < N_LAYERS; layer++)
        row.marks[layer] = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_append_val(lanes->rows, row);
}

static void clear_row(gpointer data) {
    Row *row = data;
    g_array_unref(row->runs);
    for (Layer layer = 0; layer < N_LAYERS; layer++)
        g_array_unref(row->marks[layer]);
}

static void list_shared_rows(Lanes *lanes, ClewStrip strip) {
    const ClewScene *scene = lanes->scene;
    const cairo_rectangle_t *area = &scene->painter.area;
    guint n_rows = (guint)ceil(area->height / THINNEST);
    for (guint i = 0; i < n_rows; i++) {
        double lane = scene->painter.y.low + i * THINNEST / scene->pitch;
        strip.first_rank = i ? clew_lane_at(&scene->lanes, (guint32)lane).rank : scene->first_rank;
        strip.end_rank =
            i + 1 == n_rows
                ? scene->end_rank
                : clew_lane_at(&scene->lanes, (guint32)(lane + THINNEST / scene->pitch)).rank;
        strip.end_rank = MAX(strip.end_rank, strip.first_rank + 1);
        add_row(lanes, strip, area->y + i * THINNEST, THINNEST);
    }
}

static void list_own_rows(Lanes *lanes, ClewStrip strip) {
    const ClewScene *scene = lanes->scene;
    const ClewPainter *painter = &scene->painter;
    for (guint32 number = scene->first_lane; number < scene->end_lane; number++) {
        ClewLane lane = clew_lane_at(&scene->lanes, number);
        cairo_rectangle_t box = clew_scene_box(scene, scene->view, number);
        if (lane.frame != CLEW_NONE)
            continue;
        if (lane.track != CLEW_NONE || !lanes->is_roomy) {
            box.y = round(clew_painter_y(painter, number));
            box.height = round(clew_painter_y(painter, number + 1)) - box.y - lanes->is_roomy;
        }
        strip.first_rank = lane.rank;
        strip.end_rank = lane.rank + 1;
        strip.track = lane.track;
        add_row(lanes, strip, box.y, box.height);
        clew_painter_use_ink(painter, 0.05);
        if (lanes->is_roomy)
            clew_painter_fill(painter, box);
    }
}

static guint64 count_bars_in_view(const ClewScene *scene) {
    const guint32 *first_track = scene->bars->first_track;
    guint32 n_tracks = first_track[scene->end_rank] - first_track[scene->first_rank];
    guint32 stride = n_tracks / 4096 + 1;
    guint64 count = 0;
    for (guint32 i = 0; i < n_tracks; i += stride) {
        ClewTrack part =
            clew_bars_within(scene->bars, first_track[scene->first_rank] + i, scene->view);
        count += (guint64)(part.end - part.first) * stride;
    }
    return count;
}

static char *label_of(const ClewScene *scene, guint32 bar, double room) {
    const ClewColouring *colouring = scene->timeline->indexes.colouring;
    ClewCallSite site = clew_bar_site(scene->bars, bar);
    if (colouring->by == CLEW_COLOUR_BY_ROUTINE && site.routine)
        return g_strdup(clew_quark_text(site.routine));
    g_autofree char *name = clew_clock_shows_calls(&scene->bars->clock)
                                ? g_strdup(clew_quark_text(site.call))
                                : clew_event_label(scene->history, clew_bar_id(scene->bars, bar));
    const char *brief = g_str_has_prefix(name, "MPI_") ? name + strlen("MPI_") : name;
    g_autofree char *line = site.site ? g_path_get_basename(clew_quark_text(site.site)) : NULL;
    g_autofree char *placed = line ? g_strconcat(brief, " at ", line, NULL) : NULL;
    if (placed && room > 4 * LEAST_LABELLED_BAR &&
        clew_painter_text_width(&scene->painter, placed) < room - CLEW_MARGIN)
        return g_steal_pointer(&placed);
    return g_strdup(brief);
}

static void annotate_row(const Lanes *lanes, const Row *row) {
    const ClewScene *scene = lanes->scene;
    for (guint i = 0; i < row->runs->len; i++) {
        const Run *run = &g_array_index(row->runs, Run, i);
        clew_scene_add_target(scene, run->box, clew_scene_part_of_bar(scene, run->bar));
        if (row->height < CLEW_LEAST_LABELLED_LANE - 2 || run->box.width < LEAST_LABELLED_BAR)
            continue;
        g_autofree char *label = label_of(scene, run->bar, run->box.width);
        clew_scene_label(scene, label, run->box, run->colour);
    }
    for (guint i = 0;
         lanes->is_roomy && row->strip.track == CLEW_NONE && i < row->marks[SELECTED]->len; i++) {
        cairo_rectangle_t box = g_array_index(row->marks[SELECTED], Run, i).box;
        cairo_rectangle(scene->painter.cr, box.x, box.y + box.height + 1, box.width,
                        fmin(UNDERLINE, floor(scene->pitch - box.height - 1)));
    }
    clew_painter_use(&scene->painter, scene->theme->accent, 1);
    cairo_fill(scene->painter.cr);
}

/* A few pixels are easily missed, so marks get a ring while they are few. */
static void ring_marks(const Lanes *lanes, Layer layer, ClewColour colour) {
    guint count = 0;
    for (guint i = 0; i < lanes->rows->len; i++)
        count += g_array_index(lanes->rows, Row, i).marks[layer]->len;
    clew_painter_use(&lanes->scene->painter, colour, 1);
    for (guint i = 0; i < lanes->rows->len; i++) {
        const GArray *marks = g_array_index(lanes->rows, Row, i).marks[layer];
        for (guint k = 0; k < marks->len; k++) {
            const Run *mark = &g_array_index(marks, Run, k);
            gboolean is_small = mark->box.width < 2 * LEAST_BAR;
            if (layer >= TROUBLED && is_small)
                clew_scene_add_target(lanes->scene, mark->box,
                                      clew_scene_part_of_bar(lanes->scene, mark->bar));
            if (layer == RARE)
                clew_painter_use(&lanes->scene->painter, mark->colour, 1);
            if (count <= MOST_RINGS &&
                (!lanes->is_roomy || (is_small && layer != RARE && layer != SELECTED)))
                clew_scene_outline(lanes->scene, mark->box, 3, 2);
        }
    }
}

void clew_scene_paint_bars(const ClewScene *scene) {
    const ClewTimelineIndexes *indexes = &scene->timeline->indexes;
    const ClewPainter *painter = &scene->painter;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_array_set_clear_func(rows, clear_row);
    gboolean is_roomy = scene->pitch >= CLEW_LEAST_ROOMY_LANE;
    guint64 n_bars = count_bars_in_view(scene);
    Lanes lanes = {scene, rows, is_roomy ? 1 : THINNEST, is_roomy,
                   n_bars > CLEW_MOST_BARS_VISITED ? indexes->summary : NULL};
    ClewStrip strip = {indexes->colouring, .track = CLEW_NONE};
    g_autofree double *edges =
        clew_scene_cut_cells(scene->view, painter->area.width, lanes.cell_width, &strip.n_cells);
    strip.edges = edges;
    (scene->pitch < THINNEST ? list_shared_rows : list_own_rows)(&lanes, strip);
    lanes.commonest_on_top =
        MOST_COVERED * rows->len * strip.n_cells * scene->bars->count / (double)MAX(n_bars, 1);
    lanes.raster = clew_raster_begin(painter);
    clew_pipeline_run(
        &(ClewPipeline){rows->len, clew_count_workers(MIN(rows->len / ROWS_A_WORKER, MOST_WORKERS)),
                        paint_row, .data = &lanes},
        NULL);
    clew_raster_end(&lanes.raster, painter);

    clew_painter_use_font(painter, "Sans 11px");
    for (guint i = 0; i < rows->len; i++)
        annotate_row(&lanes, &g_array_index(rows, Row, i));
    for (guint32 lane = scene->first_lane; scene->pitch >= THINNEST && lane < scene->end_lane;
         lane++)
        clew_scene_paint_frames(scene, lane);
    clew_painter_use_font(painter, NULL);
    ring_marks(&lanes, RARE, scene->theme->ink);
    ring_marks(&lanes, FOUND, CLEW_HALO_COLOUR);
    ring_marks(&lanes, SELECTED, scene->theme->accent);
    ring_marks(&lanes, TROUBLED, scene->theme->alarm);
}
