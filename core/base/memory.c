#include "base/memory.h"

#include "base/error.h"
#include "headroom.h"

#include <sys/mman.h>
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
