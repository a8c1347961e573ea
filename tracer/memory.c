#include "memory.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX

/* Reading the system's files takes tens of microseconds, and little changes within this. */
enum { FRESH_NANOSECONDS = 1000000, TEXT_BYTES = 4096 };

typedef struct {
    const char *line; /* what its line in /proc/self/cgroup has before the path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *cache; /* the line of memory.stat for what the kernel would give back */
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"\n0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "\ninactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "\ntotal_inactive_file "},
};

uint64_t clew_heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t left_of(uint64_t limit, uint64_t used) {
    return limit - least(used, limit);
}

/* Returns what follows `label`, or NULL. A line end is put before the text. */
static char *read_after(const char *folder, const char *name, const char *label,
                        char text[TEXT_BYTES]) {
    snprintf(text, TEXT_BYTES, "%s%s", folder, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    ssize_t length = read(file, text + 1, TEXT_BYTES - 2);
    close(file);
    text[0] = '\n';
    text[length < 0 ? 1 : length + 1] = '\0';
    char *found = strstr(text, label);
    return found ? found + strlen(label) : NULL;
}

static uint64_t read_number(const char *folder, const char *name, const char *label,
                            uint64_t otherwise) {
    char text[TEXT_BYTES];
    const char *start = read_after(folder, name, label, text);
    char *end = NULL;
    uint64_t number = start ? strtoull(start, &end, 10) : 0;
    return end == start ? otherwise : number;
}

/* A job's limit is often on a cgroup above its own. */
static uint64_t cgroup_headroom(const char *root, const Hierarchy *hierarchy) {
    char text[TEXT_BYTES];
    char folder[PATH_MAX];
    const char *path = read_after(root, "/proc/self/cgroup", hierarchy->line, text);
    if (!path)
        return UNLIMITED;
    snprintf(folder, sizeof folder, "%s%s%.*s", root, hierarchy->mount, (int)strcspn(path, "\n"),
             path);
    const char *top = folder + strlen(root) + strlen(hierarchy->mount);
    uint64_t headroom = UNLIMITED;
    for (char *end = folder + strlen(folder); end && end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        uint64_t limit = read_number(folder, hierarchy->limit, "\n", UNLIMITED);
        if (limit >= INT64_MAX / 2) /* the first version's way of saying none */
            continue;
        uint64_t used = left_of(read_number(folder, hierarchy->usage, "\n", 0),
                                read_number(folder, "/memory.stat", hierarchy->cache, 0));
        headroom = least(headroom, left_of(limit, used));
    }
    return headroom;
}

uint64_t clew_system_headroom(const char *root) {
    uint64_t headroom =
        read_number(root, "/proc/meminfo", "\nMemAvailable:", UNLIMITED / 1024) * 1024;
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++)
        headroom = least(headroom, cgroup_headroom(root, &hierarchies[i]));
    return headroom;
}

/* `field` counts the numbers of /proc/self/statm from 0. */
static uint64_t headroom_within(__rlimit_resource_t resource, int field) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UNLIMITED;
    char text[TEXT_BYTES];
    char *next = read_after("", "/proc/self/statm", "\n", text);
    uint64_t pages = 0;
    for (int i = 0; next && i <= field; i++)
        pages = strtoull(next, &next, 10);
    return left_of(limit.rlim_cur, pages * (uint64_t)sysconf(_SC_PAGESIZE));
}

uint64_t clew_headroom(uint64_t now) {
    enum { SIZE_FIELD = 0, DATA_FIELD = 5 };
    static __thread uint64_t of_system;
    static __thread uint64_t fresh_until;
    if (now >= fresh_until) {
        of_system = clew_system_headroom("");
        fresh_until = now + FRESH_NANOSECONDS;
    }
    return least(of_system, least(headroom_within(RLIMIT_AS, SIZE_FIELD),
                                  headroom_within(RLIMIT_DATA, DATA_FIELD)));
}
