#include "base/memory.h"

#include "base/error.h"
#include "headroom.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, ROOM_FOR_MALLOC = 64 };

/* The kernel aligns a mapping of whole huge pages, also when it moves, and so need split none. */
gpointer clew_resize_large(gpointer array, gsize count, gsize size) {
    gsize bytes;
    if (!g_size_checked_mul(&bytes, count, size) || bytes < HUGE_PAGE || bytes > G_MAXSSIZE)
        return g_realloc_n(array, count, size);
    bytes = (bytes + ROOM_FOR_MALLOC + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - ROOM_FOR_MALLOC;
    char *resized = g_realloc(array, bytes);
    gsize into_page = (guintptr)resized % (gsize)getpagesize();
    madvise(resized - into_page, into_page + bytes, MADV_HUGEPAGE);
    return resized;
}

guint64 clew_memory_available(void) {
    guint64 of_system = clew_system_headroom("", TRUE);
    guint64 of_process = clew_process_headroom();
    return MIN(of_system, of_process);
}

gboolean clew_check_memory(guint64 needed, GError **error, const char *format, ...) {
    guint64 available = clew_memory_available();
    if (available >= needed)
        return TRUE;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *size = g_format_size(available);
    return clew_fail(error, CLEW_ERROR_LIMIT, "%s, only %s is left", what, size);
}
