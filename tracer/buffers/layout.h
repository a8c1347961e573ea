/* Where the data of a datatype lies. It is a tree, so a vector of any length takes one block. Hold
 * the lock to count references. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    CLEW_ELEMENT_BYTE, /* no number */
    CLEW_ELEMENT_INT8,
    CLEW_ELEMENT_INT16,
    CLEW_ELEMENT_INT32,
    CLEW_ELEMENT_INT64,
    CLEW_ELEMENT_UINT8,
    CLEW_ELEMENT_UINT16,
    CLEW_ELEMENT_UINT32,
    CLEW_ELEMENT_UINT64,
    CLEW_ELEMENT_FLOAT,
    CLEW_ELEMENT_DOUBLE,
    CLEW_ELEMENT_LONG_DOUBLE,
    CLEW_ELEMENT_MIXED,
} ClewElement;

typedef struct ClewLayout ClewLayout;

/* `repeats` times, `stride` bytes apart, `length` copies of the part. */
typedef struct {
    int64_t offset;
    int64_t repeats;
    int64_t stride;
    int64_t length;
    ClewLayout *part;
} ClewBlock;

struct ClewLayout {
    uint64_t references;
    uint64_t id; /* a hash of all the rest */
    int64_t size;
    int64_t extent;
    int64_t low; /* the bounds of its data */
    int64_t high;
    ClewElement element;
    bool has_floats;
    bool is_dense;   /* one run of one element */
    bool is_ordered; /* its bytes ascend, so none comes twice */
    size_t n_blocks;
    ClewBlock blocks[];
};

/* What returns a layout here gives NULL without memory, for a part that is NULL, and on overflow.
 */
ClewLayout *clew_layout_of_elements(ClewElement element, int64_t size);

/* Add at most so many blocks, and then finish it. Both take NULL, and pass it on. */
ClewLayout *clew_layout_begin(size_t n_blocks);
ClewLayout *clew_layout_add(ClewLayout *layout, ClewBlock block);
ClewLayout *clew_layout_finish(ClewLayout *layout, int64_t extent);

void clew_layout_free(ClewLayout *layout);

static inline ClewLayout *clew_layout_ref(ClewLayout *layout) {
    layout->references++;
    return layout;
}

static inline void clew_layout_unref(ClewLayout *layout) {
    if (layout && --layout->references == 0)
        clew_layout_free(layout);
}

/* Copies of a layout in the program's memory. Without a layout there is none. */
typedef struct {
    uintptr_t base;
    int64_t count;
    ClewLayout *layout;
    int64_t size;
    uintptr_t low;
    uintptr_t high;
} ClewBuffer;

/* It takes no reference. An empty one has no layout. */
static inline ClewBuffer clew_buffer(uintptr_t base, int64_t count, ClewLayout *layout) {
    int64_t size;
    int64_t reach;
    if (!layout || count <= 0 || __builtin_mul_overflow(count, layout->size, &size) || size == 0 ||
        __builtin_mul_overflow(count - 1, layout->extent, &reach))
        return (ClewBuffer){0};
    ClewBuffer buffer = {base,
                         count,
                         layout,
                         size,
                         base + (uintptr_t)layout->low + (uintptr_t)(reach < 0 ? reach : 0),
                         base + (uintptr_t)layout->high + (uintptr_t)(reach > 0 ? reach : 0)};
    return buffer.low < buffer.high ? buffer : (ClewBuffer){0};
}

static inline ClewBuffer clew_hold_buffer(ClewBuffer buffer) {
    if (buffer.layout)
        clew_layout_ref(buffer.layout);
    return buffer;
}

static inline bool clew_copies_are_dense(const ClewLayout *layout, int64_t count) {
    return layout->is_dense && (count == 1 || layout->extent == layout->size);
}

static inline bool clew_copies_are_ordered(const ClewLayout *layout, int64_t count) {
    return layout->is_ordered && (count == 1 || layout->extent >= layout->high - layout->low);
}

/* Where the byte lies that has so many bytes of data before it, which are fewer than its size. */
int64_t clew_layout_locate(const ClewLayout *layout, int64_t before);

/* `repeats` stretches of one element, `stride` bytes apart. */
typedef struct {
    uintptr_t start;
    int64_t size;
    int64_t repeats;
    int64_t stride;
    ClewElement element;
} ClewRuns;

/* Returns whether to go on. */
typedef bool (*ClewRunsFunc)(const ClewRuns *runs, void *data);

/* Visits the first `size` bytes of data, in the datatype's order. */
void clew_walk_buffer(const ClewBuffer *buffer, int64_t size, ClewRunsFunc visit, void *data);
