/* Arrays with a row for each event or node, and how much room there is for them. */
#pragma once

#include <glib.h>

/* As g_realloc_n(), but asks for huge pages: large arrays are walked with long strides. */
gpointer clew_resize_large(gpointer array, gsize count, gsize size);

#define clew_renew_large(Type, array, count) ((Type *)clew_resize_large(array, count, sizeof(Type)))

/* The bytes that the process can still get, by the machine's, its cgroup's and its own limits. */
guint64 clew_memory_available(void);

/* Fails unless `needed` bytes are available, so that work ends before the kernel ends the process.
 * The message goes on with what is left. */
gboolean clew_check_memory(guint64 needed, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#define CLEW_TOO_BIG "too big for this machine's memory"

/* Compiles a loop for the widest vector units too, and picks when the program starts. Clang 14
 * cannot link a call to such a function from another file. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define CLEW_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define CLEW_VECTORISED
#endif
