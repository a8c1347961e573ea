#include "buffers/address-space.h"

#include "buffers/settings.h"
#include "hints.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ORDINARY, PROTECTED, DEVICE } Kind;

typedef struct {
    uintptr_t start;
    uintptr_t end;
    Kind kind;
} Region;

static Region *regions; /* ascending; neighbours of one kind are one */
static size_t n_regions;
static size_t capacity;
static bool has_accelerator;
static Region recent[2]; /* ordinary ones */

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_device(const char *path) {
    return starts_with(path, "/dmabuf") ||
           (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/") &&
            !starts_with(path, "/dev/zero") && !starts_with(path, "/dev/hugepages/"));
}

static bool add_region(Region region) {
    Region *last = n_regions ? &regions[n_regions - 1] : NULL;
    if (last && last->end >= region.start && last->kind == region.kind) {
        last->end = region.end;
        return true;
    }
    if (n_regions == capacity) {
        Region *more = realloc(regions, (2 * capacity + 64) * sizeof *more);
        if (!more)
            return false;
        regions = more;
        capacity = 2 * capacity + 64;
    }
    regions[n_regions++] = region;
    return true;
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static bool read_line(char *line) {
    Region region = {strtoull(line, &line, 16)};
    region.end = strtoull(line + 1, &line, 16);
    const char *path = strchrnul(line, '/');
    region.kind = is_device(path) ? DEVICE : line[1] == 'r' ? ORDINARY : PROTECTED;
    has_accelerator |= starts_with(path, "/dev/nvidia") || starts_with(path, "/dev/kfd") ||
                       starts_with(path, "/dev/dri/");
    return add_region(region);
}

/* Returns whether the list is now fresh and whole. */
CLEW_COLD static bool read_regions(void) {
    int programs_errno = errno;
    uint64_t began = clew_begin_slow_work();
    FILE *maps = began ? fopen("/proc/thread-self/maps", "re") : NULL;
    bool is_whole = maps;
    if (maps) {
        char *line = NULL;
        size_t size = 0;
        clew_forget_address_space();
        while (is_whole && getline(&line, &size, maps) > 0)
            is_whole = read_line(line);
        is_whole &= feof(maps) != 0;
        free(line);
        fclose(maps);
    }
    if (began)
        clew_end_slow_work(began);
    errno = programs_errno;
    return is_whole;
}

void clew_forget_address_space(void) {
    n_regions = 0;
    recent[0] = recent[1] = (Region){0};
}

static int compare_address(const void *key, const void *element) {
    uintptr_t address = *(const uintptr_t *)key;
    const Region *region = element;
    return address < region->start ? -1 : address >= region->end;
}

static const Region *region_at(uintptr_t address) {
    return n_regions ? bsearch(&address, regions, n_regions, sizeof *regions, compare_address)
                     : NULL;
}

CLEW_APART static bool is_listed_as_ordinary(uintptr_t low, uintptr_t high) {
    const Region *region = region_at(low);
    if (!region || region->kind != ORDINARY || high > region->end)
        return false;
    recent[1] = recent[0];
    recent[0] = *region;
    return true;
}

CLEW_HOT bool is_ordinary(uintptr_t low, uintptr_t high) {
    return (low >= recent[0].start && high <= recent[0].end) ||
           (low >= recent[1].start && high <= recent[1].end) || is_listed_as_ordinary(low, high);
}

/* Protected memory that the data runs into is a guard page. Where the data starts in it, it may be
 * an accelerator's. */
static bool check_runs(const ClewRuns *runs, void *data) {
    ClewReach *reach = data;
    for (int64_t i = 0; i < runs->repeats; i++) {
        uintptr_t start = runs->start + (uintptr_t)(i * runs->stride);
        if (is_ordinary(start, start + (uintptr_t)runs->size)) {
            reach->n_readable += runs->size;
            continue;
        }
        const Region *region = region_at(start);
        if (region && region->kind == ORDINARY) {
            reach->n_readable += (int64_t)(region->end - start);
            region = region_at(region->end);
        }
        bool is_guard =
            region && region->kind == PROTECTED && reach->n_readable > 0 && !has_accelerator;
        reach->access = !region || is_guard ? CLEW_ACCESS_UNMAPPED : CLEW_ACCESS_CLOSED;
        return false;
    }
    return true;
}

static ClewReach walk(const ClewBuffer *buffer, int64_t size) {
    ClewReach reach = {CLEW_ACCESS_READABLE};
    clew_walk_buffer(buffer, size, check_runs, &reach);
    return reach;
}

/* Without time for a new list, the handler for faults has to do. */
CLEW_COLD static ClewReach look_closely(const ClewBuffer *buffer, int64_t size) {
    ClewReach reach = walk(buffer, size);
    if (reach.access == CLEW_ACCESS_READABLE)
        return reach;
    if (read_regions())
        return walk(buffer, size);
    bool is_new = reach.access == CLEW_ACCESS_UNMAPPED && n_regions > 0 && !has_accelerator;
    return (ClewReach){is_new ? CLEW_ACCESS_READABLE : CLEW_ACCESS_CLOSED};
}

ClewReach clew_find_reach(const ClewBuffer *buffer, int64_t size) {
    if (CLEW_USUALLY(is_ordinary(buffer->low, buffer->high)))
        return (ClewReach){CLEW_ACCESS_READABLE, size};
    return look_closely(buffer, size);
}
