/* The passes of a timeline that look at every event of the processes in view. */
#include "base/parallel.h"
#include "plot/raster.h"
#include "view/timeline-scene.h"

enum { CELL = 3 /* pixels */, SPARE_CELLS = 5, MOST_RINGS = 16 };
enum { BLOCK = 1024, EVENTS_A_WORKER = 1 << 18, MOST_WORKERS = 8 };

/* The opacity of the emptiest and the fullest cell of a band. */
#define LIGHTEST 0.15
#define DARKEST 0.7

typedef struct {
    guint32 count;
    double weight; /* of the events in it and near it */
    ClewEvent shown;
    ClewEmphasis emphasis;
} Cell;

/* A band is as many processes as it takes to be a few pixels high. */
typedef struct {
    const ClewScene *scene;
    guint32 band;
    double start;  /* the time at which the first cell begins */
    double span;   /* of a cell */
    gsize n_cells; /* of a band */
    Cell *cells;
} Density;

/* NAN where an event has no time. */
static void read_times(const ClewScene *scene, ClewEvent from, guint32 count, double *times) {
    const ClewColumn *column = clew_history_column(scene->history, CLEW_FIELD_TIME);
    gint64 codes[BLOCK];
    if (!scene->timeline->in_seconds) {
        for (guint32 i = 0; i < count; i++)
            times[i] = scene->history->logical[from + i];
        return;
    }
    clew_column_read(column, from, count, codes);
    double unit = column->divisor != 0 ? 1 / column->divisor : 1;
    for (guint32 i = 0; i < count; i++) {
        double time = column->kind == CLEW_REAL ? (ClewValue){.integer = codes[i]}.real
                                                : (double)codes[i] * unit;
        times[i] = codes[i] == CLEW_NIL_CODE ? NAN : time;
    }
}

GArray *clew_scene_list_events(const ClewScene *scene, guint most) {
    GArray *events = clew_ids_new();
    ClewEvent end = scene->history->first[scene->end_pid];
    ClewAxis view = scene->painter.x;
    double times[BLOCK];
    for (ClewEvent from = scene->history->first[scene->first_pid];
         from < end && events->len <= most; from += BLOCK) {
        guint32 count = MIN(BLOCK, end - from);
        read_times(scene, from, count, times);
        for (guint32 i = 0; i < count; i++)
            if (times[i] >= view.low && times[i] <= view.high && events->len <= most)
                clew_ids_add(events, from + i);
    }
    return events;
}

static guint32 first_of_band(const Density *density, guint band) {
    return MIN(density->scene->first_pid + band * density->band, density->scene->end_pid);
}

/* An event's weight is shared between the two nearest cells. Counted in one alone, evenly spaced
 * events would beat against the cells and show as bands.
 * The copies tell the compiler that filling the cells changes nothing else. */
static void fill_band(gpointer data, guint worker G_GNUC_UNUSED, guint band) {
    const Density *density = data;
    ClewScene scene = *density->scene;
    const ClewHistory history = *scene.history;
    Cell *restrict cells = density->cells + band * density->n_cells;
    ClewAxis view = scene.painter.x;
    double start = density->start;
    double scale = 1 / density->span;
    ClewEvent end = history.first[first_of_band(density, band + 1)];
    double times[BLOCK];
    scene.history = &history;
    for (ClewEvent from = history.first[first_of_band(density, band)]; from < end; from += BLOCK) {
        guint32 count = MIN(BLOCK, end - from);
        read_times(density->scene, from, count, times);
        for (guint32 i = 0; i < count; i++) {
            if (!(times[i] >= view.low && times[i] <= view.high))
                continue;
            double place = (times[i] - start) * scale;
            guint32 before = (guint32)(place - 0.5);
            double share = place - 0.5 - before;
            cells[before].weight += 1 - share;
            cells[before + 1].weight += share;
            Cell *cell = &cells[(guint32)place];
            ClewEmphasis emphasis = clew_scene_emphasis(&scene, from + i);
            if (cell->count++ == 0 || emphasis > cell->emphasis)
                *cell = (Cell){cell->count, cell->weight, from + i, emphasis};
        }
    }
}

/* A cell of a few pixels is easily missed, so those that stand out get a ring while they are few.
 */
static void ring_cells(const ClewScene *scene, const GArray *boxes, ClewEmphasis emphasis) {
    for (guint i = 0; boxes->len <= MOST_RINGS && i < boxes->len; i++) {
        const cairo_rectangle_t *box = &g_array_index(boxes, cairo_rectangle_t, i);
        cairo_rectangle(scene->painter.cr, box->x - 4, box->y - 4, box->width + 8, box->height + 8);
    }
    clew_scene_use(scene, emphasis, 1);
    cairo_set_line_width(scene->painter.cr, 2);
    cairo_stroke(scene->painter.cr);
}

/* Evens out what is left of the beat, which alternates from cell to cell. */
static double smoothed_weight(const Density *density, const Cell *cells, gsize i) {
    double before = i > 0 ? cells[i - 1].weight : 0;
    double after = i + 1 < density->n_cells ? cells[i + 1].weight : 0;
    return (before + 2 * cells[i].weight + after) / 4;
}

static double edge_of(const Density *density, gsize cell) {
    const ClewPainter *painter = &density->scene->painter;
    double x = clew_painter_x(painter, density->start + (double)cell * density->span);
    return round(CLAMP(x, painter->area.x - CELL, painter->area.x + painter->area.width + CELL));
}

/* `boxes` goes by emphasis, and gets those of the cells that have one. */
static void paint_band(const Density *density, guint band, const ClewRaster *raster,
                       GArray **boxes) {
    const ClewPainter *painter = &density->scene->painter;
    const Cell *cells = density->cells + band * density->n_cells;
    double pitch = painter->area.height / (painter->y.high - painter->y.low);
    double gap = pitch > 2 * CELL ? round(pitch / 5) : 0;
    double top = round(clew_painter_y(painter, first_of_band(density, band) - 0.5)) + gap;
    double height =
        fmax(round(clew_painter_y(painter, first_of_band(density, band + 1) - 0.5)) - gap - top, 2);
    double most = 0;
    for (gsize i = 0; i < density->n_cells; i++)
        most = fmax(most, smoothed_weight(density, cells, i));
    for (gsize i = 0; i < density->n_cells; i++) {
        ClewEmphasis emphasis = cells[i].emphasis;
        if (cells[i].count == 0)
            continue;
        double left = edge_of(density, i);
        cairo_rectangle_t box = {left, top, edge_of(density, i + 1) - left, height};
        double share = smoothed_weight(density, cells, i) / most;
        double alpha = emphasis == CLEW_TROUBLED ? 1 : LIGHTEST + (DARKEST - LIGHTEST) * share;
        clew_raster_fill(raster, box, clew_scene_colour(density->scene, emphasis),
                         clew_emphasis_alpha(emphasis, alpha));
        clew_painter_add_target(painter, box, cells[i].shown);
        if (emphasis != CLEW_PLAIN)
            g_array_append_val(boxes[emphasis], box);
    }
}

/* In logical time each cell holds the same number of whole ticks. There are spare cells at both
 * ends, for the weight of the outermost events. */
static Density lay_out_cells(const ClewScene *scene) {
    const ClewPainter *painter = &scene->painter;
    double span = CELL * (painter->x.high - painter->x.low) / painter->area.width;
    double start = painter->x.low - span;
    if (!scene->timeline->in_seconds) {
        span = ceil(span);
        start = (floor(painter->x.low / span) - 1) * span - 0.5;
    }
    return (Density){
        .scene = scene,
        .band = (guint32)ceil(CELL * (painter->y.high - painter->y.low) / painter->area.height),
        .start = start,
        .span = span,
        .n_cells = (gsize)(painter->area.width / CELL) + SPARE_CELLS,
    };
}

void clew_scene_paint_density(const ClewScene *scene) {
    const ClewPainter *painter = &scene->painter;
    Density density = lay_out_cells(scene);
    /* Zoomed in beyond the precision of the times, there is nothing to tell cells apart by. */
    if (!isfinite(density.start) || density.start >= painter->x.low)
        return;
    guint n_bands = (scene->end_pid - scene->first_pid + density.band - 1) / density.band;
    g_autofree Cell *cells = density.cells = g_new0(Cell, n_bands * density.n_cells);
    guint n_workers =
        clew_count_workers(MIN(scene->history->n_events / EVENTS_A_WORKER, MOST_WORKERS));
    clew_pipeline_run(&(ClewPipeline){n_bands, n_workers, fill_band, .data = &density}, NULL);

    g_autoptr(GArray) selected = g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_t));
    g_autoptr(GArray) troubled = g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_t));
    ClewRaster raster = clew_raster_begin(painter);
    for (guint band = 0; band < n_bands; band++)
        paint_band(&density, band, &raster, (GArray *[]){NULL, selected, troubled});
    clew_raster_end(&raster, painter);
    ring_cells(scene, selected, CLEW_SELECTED);
    ring_cells(scene, troubled, CLEW_TROUBLED);
}
