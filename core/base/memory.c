#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LEAST_HUGE_BYTES = 4 << 20 };

gpointer clew_resize_large(gpointer array, gsize count, gsize size) {
    char *resized = g_realloc_n(array, count, size);
    if (count * size >= LEAST_HUGE_BYTES) {
        gsize into_page = (guintptr)resized % (gsize)getpagesize();
        madvise(resized - into_page, into_page + count * size, MADV_HUGEPAGE);
    }
    return resized;
}

/* The number after `key` in a small file, or `otherwise`. */
static guint64 read_number(const char *path, const char *key, guint64 otherwise) {
    g_autofree char *text = NULL;
    const char *place = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    char *end;
    guint64 number = place ? g_ascii_strtoull(place + strlen(key), &end, 10) : 0;
    return place && end > place + strlen(key) ? number : otherwise;
}

static guint64 room_under(guint64 limit, guint64 used) {
    return limit - MIN(limit, used);
}

/* A batch system sets the limit on some ancestor. Cached files make way, so they do not count. */
static guint64 room_in_cgroup(void) {
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? strstr(text, "0::/") : NULL;
    guint64 room = G_MAXUINT64;
    g_autofree char *group = line ? g_strndup(line + 3, strcspn(line + 3, "\n")) : NULL;
    for (char *end = group ? group + strlen(group) : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *limit = g_strconcat("/sys/fs/cgroup", group, "/memory.max", NULL);
        g_autofree char *use = g_strconcat("/sys/fs/cgroup", group, "/memory.stat", NULL);
        room = MIN(room,
                   room_under(read_number(limit, "", G_MAXUINT64), read_number(use, "anon ", 0)));
    }
    return room;
}

guint64 clew_memory_available(void) {
    guint64 kilobytes = read_number("/proc/meminfo", "MemAvailable:", G_MAXUINT64 >> 12) +
                        read_number("/proc/meminfo", "SwapFree:", 0);
    guint64 room = MIN(kilobytes << 10, room_in_cgroup());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        room = MIN(
            room, room_under(limit.rlim_cur, read_number("/proc/self/status", "VmSize:", 0) << 10));
    return room;
}
