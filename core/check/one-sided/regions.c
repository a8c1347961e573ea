#include "check/one-sided/regions.h"

#include "base/containers/hash.h"

#include <string.h>

/* Beyond one for each region, these bound the time and memory that comparing takes. */
enum { MOST_STRETCHES = 1 << 23, MOST_STRETCHES_OF_ONE = 1 << 20, MOST_MEETINGS = 1 << 24 };

/* The slots in a cache line. */
enum { NEIGHBOURS = 8 };

typedef struct {
    guint32 region;
    ClewOverlap overlap;
} Meeting;

/* GHashTable would need a block for each key. */
typedef struct {
    guint32 hash;
    guint32 number; /* + 1, or 0 in a free slot */
} Slot;

struct ClewRegions {
    const ClewTypeMaps *maps;
    GArray *all;
    Slot *slots;
    gsize n_slots;
    guint32 *first_overlap; /* by region, and their count at the end */
    ClewOverlap *overlaps;
};

ClewRegions *clew_regions_new(const ClewTypeMaps *maps) {
    ClewRegions *regions = g_new(ClewRegions, 1);
    *regions =
        (ClewRegions){maps, g_array_new(FALSE, FALSE, sizeof(ClewRegion)), g_new0(Slot, 16), 16};
    return regions;
}

void clew_regions_free(ClewRegions *regions) {
    g_array_unref(regions->all);
    g_free(regions->slots);
    g_free(regions->first_overlap);
    g_free(regions->overlaps);
    g_free(regions);
}

guint32 clew_regions_count(const ClewRegions *regions) {
    return regions->all->len;
}

const ClewRegion *clew_region_at(const ClewRegions *regions, guint32 number) {
    return &g_array_index(regions->all, ClewRegion, number);
}

static guint64 memory_of(const ClewRegion *region) {
    return (guint64)region->object << 32 | region->rank;
}

/* Neighbouring places get neighbouring slots, since a program mostly goes from one to the next. */
static guint32 hash_region(const ClewRegion *region) {
    const ClewFootprint *own = &region->footprint;
    guint shift = g_bit_storage((gulong)own->size) - 1;
    guint64 within = ((guint64)own->origin >> shift) % NEIGHBOURS;
    guint64 hash = clew_hash_mix(memory_of(region), (guint64)own->origin - (within << shift));
    hash = clew_hash_mix(hash + (guint64)own->skipped, (guint64)own->size + (own->type_map << 32));
    return (guint32)(hash * NEIGHBOURS + within);
}

/* Without a region, the first free one. */
static Slot *find_slot(const ClewRegions *regions, guint32 hash, const ClewRegion *region) {
    for (gsize i = hash;; i += NEIGHBOURS + 1) {
        Slot *slot = &regions->slots[i & (regions->n_slots - 1)];
        if (!slot->number ||
            (region && slot->hash == hash &&
             memcmp(clew_region_at(regions, slot->number - 1), region, sizeof *region) == 0))
            return slot;
    }
}

static void grow(ClewRegions *regions) {
    g_autofree Slot *old = regions->slots;
    gsize n_old = regions->n_slots;
    regions->n_slots *= 4;
    regions->slots = g_new0(Slot, regions->n_slots);
    for (gsize i = 0; i < n_old; i++)
        if (old[i].number)
            *find_slot(regions, old[i].hash, NULL) = old[i];
}

guint32 clew_regions_add(ClewRegions *regions, const ClewRegion *region) {
    if (regions->all->len >= regions->n_slots / 2)
        grow(regions);
    guint32 hash = hash_region(region);
    Slot *slot = find_slot(regions, hash, region);
    if (!slot->number)
        *slot = (Slot){hash, g_array_append_vals(regions->all, region, 1)->len};
    return slot->number - 1;
}

typedef struct {
    ClewByteRange bytes;
    guint32 region;
} Stretch;

static int compare_stretches(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Stretch *)a)->bytes.start, ((const Stretch *)b)->bytes.start);
}

static void free_stretches(gpointer stretches) {
    g_array_unref(stretches);
}

/* An array of Stretch for each memory. */
static GHashTable *list_stretches(const ClewRegions *regions, gboolean *is_whole) {
    GHashTable *memories =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_stretches);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(ClewByteRange));
    guint n_left = MOST_STRETCHES;
    for (guint32 i = 0; i < regions->all->len; i++) {
        const ClewRegion *region = clew_region_at(regions, i);
        guint64 memory = clew_hash_mix(0, memory_of(region));
        GArray *stretches = g_hash_table_lookup(memories, &memory);
        if (!stretches)
            g_hash_table_insert(memories, g_memdup2(&memory, sizeof memory),
                                stretches = g_array_new(FALSE, FALSE, sizeof(Stretch)));
        guint most = MIN(n_left, MOST_STRETCHES_OF_ONE) + 1;
        g_array_set_size(ranges, 0);
        gboolean is_listed = clew_footprint_list(regions->maps, &region->footprint, most, ranges);
        *is_whole &= is_listed;
        n_left -= is_listed ? ranges->len - 1 : most - 1;
        for (guint k = 0; k < ranges->len; k++)
            g_array_append_vals(stretches, &(Stretch){g_array_index(ranges, ClewByteRange, k), i},
                                1);
    }
    return memories;
}

/* `latest` has, by region, the last one that it was seen to meet, which spares most repeats. */
static void sweep(GArray *stretches, guint32 *latest, GArray *meetings, guint *n_left) {
    g_array_sort(stretches, compare_stretches);
    const Stretch *all = (const Stretch *)stretches->data;
    for (guint i = 0; i < stretches->len; i++) {
        for (guint k = i + 1; k < stretches->len && all[k].bytes.start < all[i].bytes.end; k++) {
            guint32 a = all[i].region;
            guint32 b = all[k].region;
            guint32 shift = (guint32)(all[k].bytes.start - all[i].bytes.start);
            if (*n_left == 0)
                return;
            --*n_left;
            if (a == b || latest[a] == b + 1)
                continue;
            latest[a] = b + 1;
            g_array_append_vals(meetings, (Meeting[]){{a, {b, shift}}, {b, {a, shift}}}, 2);
        }
    }
}

static int compare_meetings(gconstpointer a, gconstpointer b) {
    const Meeting *x = a;
    const Meeting *y = b;
    return CLEW_COMPARE((guint64)x->region << 32 | x->overlap.other,
                        (guint64)y->region << 32 | y->overlap.other);
}

static void keep_meetings(ClewRegions *regions, GArray *meetings) {
    g_array_sort(meetings, compare_meetings);
    const Meeting *all = (const Meeting *)meetings->data;
    regions->first_overlap = g_new0(guint32, regions->all->len + 1);
    regions->overlaps = g_new(ClewOverlap, meetings->len + 1);
    for (guint i = 0, n_kept = 0; i < meetings->len; i++) {
        if (i > 0 && compare_meetings(&all[i - 1], &all[i]) == 0)
            continue;
        regions->overlaps[n_kept++] = all[i].overlap;
        regions->first_overlap[all[i].region + 1]++;
    }
    for (guint32 i = 0; i < regions->all->len; i++)
        regions->first_overlap[i + 1] += regions->first_overlap[i];
}

gboolean clew_regions_compare(ClewRegions *regions) {
    gboolean is_whole = TRUE;
    g_clear_pointer(&regions->slots, g_free);
    g_autoptr(GHashTable) memories = list_stretches(regions, &is_whole);
    g_autoptr(GArray) meetings = g_array_new(FALSE, FALSE, sizeof(Meeting));
    g_autofree guint32 *latest = g_new0(guint32, regions->all->len + 1);
    guint n_left = MOST_MEETINGS;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, memories);
    for (gpointer stretches; g_hash_table_iter_next(&iterator, NULL, &stretches);)
        sweep(stretches, latest, meetings, &n_left);
    keep_meetings(regions, meetings);
    return is_whole && n_left > 0;
}

const ClewOverlap *clew_region_overlaps(const ClewRegions *regions, guint32 number, guint *n) {
    *n = regions->first_overlap[number + 1] - regions->first_overlap[number];
    return regions->overlaps + regions->first_overlap[number];
}

static int compare_ranges(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewByteRange *)a)->start, ((const ClewByteRange *)b)->start);
}

static GArray *list_sorted(const ClewRegions *regions, guint32 number) {
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(ClewByteRange));
    clew_footprint_list(regions->maps, &clew_region_at(regions, number)->footprint,
                        MOST_STRETCHES_OF_ONE + 1, ranges);
    g_array_sort(ranges, compare_ranges);
    return ranges;
}

ClewByteRange clew_regions_meet(const ClewRegions *regions, guint32 a, guint32 b) {
    g_autoptr(GArray) of_a = list_sorted(regions, a);
    g_autoptr(GArray) of_b = list_sorted(regions, b);
    for (guint i = 0, k = 0; i < of_a->len && k < of_b->len;) {
        ClewByteRange x = g_array_index(of_a, ClewByteRange, i);
        ClewByteRange y = g_array_index(of_b, ClewByteRange, k);
        if (MAX(x.start, y.start) < MIN(x.end, y.end))
            return (ClewByteRange){MAX(x.start, y.start), MIN(x.end, y.end)};
        *(x.end < y.end ? &i : &k) += 1;
    }
    return (ClewByteRange){0};
}
