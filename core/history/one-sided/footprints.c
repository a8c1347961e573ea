#include "history/one-sided/footprints.h"

ClewTypeMaps clew_type_maps_new(void) {
    return (ClewTypeMaps){g_array_new(FALSE, FALSE, sizeof(ClewTypeMap)),
                          g_array_new(FALSE, FALSE, sizeof(ClewByteRuns))};
}

void clew_type_maps_clear(ClewTypeMaps *maps) {
    g_array_unref(maps->maps);
    g_array_unref(maps->runs);
}

static gboolean is_near(gint64 offset) {
    return offset > -CLEW_FARTHEST_BYTE && offset < CLEW_FARTHEST_BYTE;
}

static gboolean multiply(gint64 a, gint64 b, gint64 *product) {
    return !__builtin_mul_overflow(a, b, product) && is_near(*product);
}

static gboolean add_up(const GArray *runs, gint64 *total) {
    for (guint i = 0; i < runs->len; i++) {
        ClewByteRuns run = g_array_index(runs, ClewByteRuns, i);
        gint64 size, reach;
        if (run.size <= 0 || run.repeats <= 0 || !is_near(run.start) ||
            !multiply(run.size, run.repeats, &size) ||
            !multiply(run.repeats - 1, run.stride, &reach) || !is_near(*total += size))
            return FALSE;
    }
    return TRUE;
}

guint32 clew_type_maps_add(ClewTypeMaps *maps, ClewTypeMap map, const GArray *runs) {
    gint64 total = 0;
    if (map.size <= 0 || !is_near(map.size) || !is_near(map.extent) || !is_near(map.low) ||
        !is_near(map.high) || !add_up(runs, &total) || (runs->len > 0 && total != map.size))
        return 0;
    map.first_run = maps->runs->len;
    map.n_runs = runs->len;
    g_array_append_vals(maps->runs, runs->data, runs->len);
    return g_array_append_val(maps->maps, map)->len;
}

static const ClewTypeMap *map_of(const ClewTypeMaps *maps, const ClewFootprint *footprint) {
    return footprint->type_map ? &g_array_index(maps->maps, ClewTypeMap, footprint->type_map - 1)
                               : NULL;
}

/* Gives how far the last copy lies from the first. */
static gboolean is_sound(const ClewTypeMap *map, const ClewFootprint *footprint, gint64 *reach) {
    *reach = 0;
    return is_near(footprint->origin) && footprint->size > 0 && is_near(footprint->size) &&
           (!map ||
            (footprint->skipped >= 0 && footprint->skipped < map->size &&
             multiply((footprint->skipped + footprint->size - 1) / map->size, map->extent, reach)));
}

gboolean clew_footprint_bounds(const ClewTypeMaps *maps, const ClewFootprint *footprint,
                               ClewByteRange *bounds) {
    const ClewTypeMap *map = map_of(maps, footprint);
    gint64 reach;
    if (!is_sound(map, footprint, &reach))
        return FALSE;
    *bounds =
        (ClewByteRange){footprint->origin + (map ? map->low + MIN(reach, 0) : 0),
                        footprint->origin + (map ? map->high + MAX(reach, 0) : footprint->size)};
    return TRUE;
}

typedef struct {
    GArray *ranges;
    guint first;    /* that this walk has added */
    guint n_steps;  /* that it may still take */
    gint64 skipped; /* these two count down */
    gint64 left;
} Walk;

static void add_range(Walk *walk, ClewByteRange range) {
    GArray *ranges = walk->ranges;
    ClewByteRange *last =
        ranges->len > walk->first ? &g_array_index(ranges, ClewByteRange, ranges->len - 1) : NULL;
    if (last && last->end == range.start)
        last->end = range.end;
    else
        g_array_append_val(ranges, range);
    walk->left -= range.end - range.start;
    walk->n_steps--;
}

static void walk_runs(Walk *walk, gint64 origin, ClewByteRuns runs) {
    gint64 first = MIN(walk->skipped / runs.size, runs.repeats);
    walk->skipped -= first * runs.size;
    for (gint64 i = first; i < runs.repeats && walk->left > 0 && walk->n_steps > 0; i++) {
        gint64 start = origin + runs.start + i * runs.stride + walk->skipped;
        add_range(walk, (ClewByteRange){start, start + MIN(runs.size - walk->skipped, walk->left)});
        walk->skipped = 0;
    }
}

static gboolean walk_footprint(const ClewTypeMaps *maps, const ClewFootprint *footprint,
                               Walk *walk) {
    const ClewTypeMap *map = map_of(maps, footprint);
    gint64 reach;
    if (!is_sound(map, footprint, &reach) || (map && map->n_runs == 0) || walk->n_steps == 0)
        return FALSE;
    const ClewByteRuns *runs =
        map ? &g_array_index(maps->runs, ClewByteRuns, map->first_run) : NULL;
    if (!map || (map->n_runs == 1 && runs->repeats == 1 && map->extent == map->size)) {
        gint64 start = footprint->origin + (map ? runs->start + walk->skipped : 0);
        add_range(walk, (ClewByteRange){start, start + walk->left});
    }
    for (gint64 origin = footprint->origin; map && walk->left > 0 && walk->n_steps > 0;
         origin += map->extent)
        for (guint32 i = 0; i < map->n_runs && walk->left > 0 && walk->n_steps > 0; i++)
            walk_runs(walk, origin, runs[i]);
    return walk->left == 0;
}

gboolean clew_footprint_list(const ClewTypeMaps *maps, const ClewFootprint *footprint, guint most,
                             GArray *ranges) {
    Walk walk = {ranges, ranges->len, most, footprint->skipped, footprint->size};
    if (walk_footprint(maps, footprint, &walk))
        return TRUE;
    g_array_set_size(ranges, walk.first);
    return FALSE;
}

gint64 clew_footprint_lead(const ClewTypeMaps *maps, const ClewFootprint *footprint) {
    if (!footprint->type_map)
        return 0;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(ClewByteRange));
    ClewFootprint first = {0, 1, footprint->skipped, footprint->type_map};
    return clew_footprint_list(maps, &first, 1, ranges)
               ? g_array_index(ranges, ClewByteRange, 0).start
               : 0;
}
