#include "headroom.h"

#include "small-file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX

enum { TEXT_BYTES = 4096 };

typedef struct {
    const char *line; /* what its line in /proc/self/cgroup has before the path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *caches[2]; /* the lines of memory.stat for what the kernel would give back */
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"\n0::",
     "/sys/fs/cgroup",
     "/memory.max",
     "/memory.current",
     {"\ninactive_file ", "\nactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "/memory.limit_in_bytes",
     "/memory.usage_in_bytes",
     {"\ntotal_inactive_file ", "\ntotal_active_file "}},
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t left_of(uint64_t limit, uint64_t used) {
    return limit - least(used, limit);
}

/* Returns what follows `label`, or NULL. A line end is put before the text. */
static char *read_after(const char *folder, const char *name, const char *label,
                        char text[TEXT_BYTES]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, name);
    text[0] = '\n';
    clew_read_small_file(path, text + 1, TEXT_BYTES - 1);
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
        uint64_t used = read_number(folder, hierarchy->usage, "\n", 0);
        for (size_t i = 0; i < sizeof hierarchy->caches / sizeof *hierarchy->caches; i++)
            used = left_of(used, read_number(folder, "/memory.stat", hierarchy->caches[i], 0));
        headroom = least(headroom, left_of(limit, used));
    }
    return headroom;
}

uint64_t clew_system_headroom(const char *root, bool counts_swap) {
    uint64_t kilobytes = read_number(root, "/proc/meminfo", "\nMemAvailable:", UNLIMITED >> 12);
    if (counts_swap)
        kilobytes += read_number(root, "/proc/meminfo", "\nSwapFree:", 0);
    uint64_t headroom = kilobytes * 1024;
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

uint64_t clew_process_headroom(void) {
    enum { SIZE_FIELD = 0, DATA_FIELD = 5 };
    return least(headroom_within(RLIMIT_AS, SIZE_FIELD), headroom_within(RLIMIT_DATA, DATA_FIELD));
}
