#include "accesses/type-maps.h"

#include "stream/table.h"
#include "stream/writer.h"

/* A map with more keeps only its bounds. */
enum { MOST_RUNS = 4096 };

static ClewTable maps; /* by the layout's id */

static bool count_runs(const ClewRuns *runs, void *count) {
    (void)runs;
    return ++*(size_t *)count <= MOST_RUNS;
}

static bool put_runs(const ClewRuns *runs, void *data) {
    uint8_t **out = data;
    *out = clew_put(clew_put_signed(*out, (int64_t)runs->start), (uint64_t)runs->size);
    *out = clew_put_signed(clew_put(*out, (uint64_t)runs->repeats), runs->stride);
    return true;
}

static const ClewLayout *first_element(const ClewLayout *layout) {
    while (layout->n_blocks > 0)
        layout = layout->blocks[0].part;
    return layout;
}

/* Returns its number. */
CLEW_COLD static uint32_t write_map(ClewLayout *layout) {
    static ClewTable written;
    ClewBuffer one = {.count = 1, .layout = layout};
    size_t n_runs = 0;
    clew_walk_buffer(&one, layout->size, count_runs, &n_runs);
    uint8_t *out = clew_writer_begin((4 * n_runs + 5) * CLEW_NUMBER_BYTES);
    if (!out)
        return 0;
    out = clew_put_signed(clew_put(out, (uint64_t)layout->size), layout->extent);
    out = clew_put_signed(clew_put_signed(out, layout->low), layout->high);
    out = clew_put(out, (uint64_t)first_element(layout)->size);
    if (n_runs <= MOST_RUNS)
        clew_walk_buffer(&one, layout->size, put_runs, &out);
    return clew_writer_define(CLEW_RECORD_TYPE_MAP, out, &written);
}

uint32_t clew_type_map(ClewLayout *layout) {
    if (!layout || layout->size == 0)
        return 0;
    ClewEntry *entry = clew_table_get(&maps, layout->id, &maps);
    if (CLEW_RARELY(!entry->is_defined)) {
        entry->number = write_map(layout);
        entry->is_defined = true;
    }
    return entry->number + 1;
}
