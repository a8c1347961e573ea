#include "buffers/layout.h"

#include "hints.h"
#include "stream/table.h"

#include <stdlib.h>

ClewLayout *clew_layout_begin(size_t n_blocks) {
    ClewLayout *layout = malloc(sizeof *layout + n_blocks * sizeof(ClewBlock));
    if (layout)
        *layout = (ClewLayout){.references = 1, .is_dense = true, .is_ordered = true};
    return layout;
}

ClewLayout *clew_layout_of_elements(ClewElement element, int64_t size) {
    ClewLayout *layout = clew_layout_begin(0);
    if (!layout)
        return NULL;
    layout->id = clew_hash_word(element + 1, (uint64_t)size);
    layout->size = layout->high = size;
    layout->element = element;
    layout->has_floats = element >= CLEW_ELEMENT_FLOAT;
    return clew_layout_finish(layout, size);
}

typedef struct {
    int64_t size;
    int64_t low;
    int64_t high;
} Bounds;

static bool repeat(Bounds *bounds, int64_t times, int64_t stride) {
    int64_t reach;
    if (__builtin_mul_overflow(times - 1, stride, &reach))
        return false;
    int64_t *end = reach < 0 ? &bounds->low : &bounds->high;
    return !__builtin_add_overflow(*end, reach, end) &&
           !__builtin_mul_overflow(bounds->size, times, &bounds->size);
}

/* The differences of bounds have to fit too. */
static bool find_bounds(ClewBlock block, Bounds *bounds) {
    const ClewLayout *part = block.part;
    bounds->size = part->size;
    return !__builtin_add_overflow(block.offset, part->low, &bounds->low) &&
           !__builtin_add_overflow(block.offset, part->high, &bounds->high) &&
           repeat(bounds, block.length, part->extent) &&
           repeat(bounds, block.repeats, block.stride) && bounds->low > INT64_MIN / 4 &&
           bounds->high < INT64_MAX / 4;
}

static void describe_order(ClewLayout *layout, ClewBlock block, Bounds bounds) {
    const ClewLayout *part = block.part;
    bool is_first = layout->n_blocks == 0;
    int64_t width = (block.length - 1) * part->extent + part->high - part->low;
    layout->element =
        is_first || layout->element == part->element ? part->element : CLEW_ELEMENT_MIXED;
    layout->is_ordered &= clew_copies_are_ordered(part, block.length) &&
                          (block.repeats == 1 || block.stride >= width) &&
                          (is_first || bounds.low >= layout->high);
    layout->low = is_first || bounds.low < layout->low ? bounds.low : layout->low;
    layout->high = is_first || bounds.high > layout->high ? bounds.high : layout->high;
}

ClewLayout *clew_layout_add(ClewLayout *layout, ClewBlock block) {
    if (!layout || block.length == 0 || block.repeats == 0 || (block.part && block.part->size == 0))
        return layout;
    Bounds bounds;
    if (!block.part || block.length < 0 || block.repeats < 0 || !find_bounds(block, &bounds) ||
        __builtin_add_overflow(layout->size, bounds.size, &layout->size)) {
        clew_layout_free(layout);
        return NULL;
    }
    describe_order(layout, block, bounds);
    const int64_t words[] = {block.offset, block.repeats, block.stride, block.length,
                             (int64_t)block.part->id};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        layout->id = clew_hash_word(layout->id + 1, (uint64_t)words[i]);
    layout->has_floats |= block.part->has_floats;
    clew_layout_ref(block.part);
    layout->blocks[layout->n_blocks++] = block;
    return layout;
}

ClewLayout *clew_layout_finish(ClewLayout *layout, int64_t extent) {
    if (!layout)
        return NULL;
    layout->extent = extent;
    layout->id = clew_hash_word(layout->id + 1, (uint64_t)extent);
    layout->is_dense = layout->is_ordered && layout->element != CLEW_ELEMENT_MIXED &&
                       layout->size == layout->high - layout->low;
    return layout;
}

CLEW_APART void clew_layout_free(ClewLayout *layout) {
    for (size_t i = 0; i < layout->n_blocks; i++)
        clew_layout_unref(layout->blocks[i].part);
    free(layout);
}

int64_t clew_layout_locate(const ClewLayout *layout, int64_t before) {
    for (const ClewBlock *block = layout->blocks; block < layout->blocks + layout->n_blocks;
         block++) {
        const ClewLayout *part = block->part;
        int64_t copy = before / part->size;
        if (copy < block->repeats * block->length)
            return block->offset + copy / block->length * block->stride +
                   copy % block->length * part->extent +
                   clew_layout_locate(part, before % part->size);
        before -= block->repeats * block->length * part->size;
    }
    return before;
}

typedef struct {
    int64_t left; /* bytes; 0 also once the visitor has had enough */
    ClewRunsFunc visit;
    void *data;
} Walk;

static void visit_runs(Walk *walk, ClewRuns runs) {
    int64_t size = runs.size * runs.repeats;
    if (size <= walk->left) {
        walk->left = walk->visit(&runs, walk->data) ? walk->left - size : 0;
        return;
    }
    runs.repeats = walk->left / runs.size;
    if (runs.repeats > 0)
        visit_runs(walk, runs);
    if (walk->left > 0)
        visit_runs(walk, (ClewRuns){runs.start + (uintptr_t)(runs.repeats * runs.stride),
                                    walk->left, 1, 0, runs.element});
}

static void walk_block(Walk *walk, uintptr_t base, const ClewBlock *block) {
    const ClewLayout *part = block->part;
    base += (uintptr_t)block->offset;
    if (clew_copies_are_dense(part, block->length)) {
        visit_runs(walk, (ClewRuns){base + (uintptr_t)part->low, block->length * part->size,
                                    block->repeats, block->stride, part->element});
        return;
    }
    for (int64_t i = 0; i < block->repeats && walk->left > 0; i++) {
        uintptr_t start = base + (uintptr_t)(i * block->stride);
        if (part->is_dense) {
            visit_runs(walk, (ClewRuns){start + (uintptr_t)part->low, part->size, block->length,
                                        part->extent, part->element});
            continue;
        }
        for (int64_t copy = 0; copy < block->length && walk->left > 0; copy++)
            for (size_t k = 0; k < part->n_blocks && walk->left > 0; k++)
                walk_block(walk, start + (uintptr_t)(copy * part->extent), &part->blocks[k]);
    }
}

void clew_walk_buffer(const ClewBuffer *buffer, int64_t size, ClewRunsFunc visit, void *data) {
    walk_block(&(Walk){size, visit, data}, buffer->base,
               &(ClewBlock){0, 1, 0, buffer->count, buffer->layout});
}
