/* Strings as numbers, which last as long as the process. Any thread may use them.
 *
 * GLib's quarks leak their whole table each time it grows by 2,048, which comes to 2 GB for the
 * million different texts that a trace may hold. */
#pragma once

#include <glib.h>

/* They count up from 1. 0 stands for NULL, in both directions. */
typedef guint32 ClewQuark;

ClewQuark clew_intern(const char *text);
const char *clew_quark_text(ClewQuark quark);

/* 0 for a text that was never interned. */
ClewQuark clew_quark_find(const char *text);

/* Equal texts give the same pointer. */
static inline const char *clew_intern_string(const char *text) {
    return clew_quark_text(clew_intern(text));
}
