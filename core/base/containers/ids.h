/* Lists of 32-bit ids: events, nodes or ranks. */
#pragma once

#include <glib.h>

/* No event, node or other id. */
#define CLEW_NONE G_MAXUINT32

static inline GArray *clew_ids_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(guint32));
}

static inline void clew_ids_add(GArray *ids, guint32 id) {
    g_array_append_val(ids, id);
}

static inline guint32 clew_ids_get(const GArray *ids, gsize i) {
    return g_array_index(ids, guint32, i);
}

static inline gboolean clew_ids_contain(const GArray *ids, guint32 id) {
    for (guint i = 0; i < ids->len; i++)
        if (clew_ids_get(ids, i) == id)
            return TRUE;
    return FALSE;
}

#define CLEW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int clew_compare_ids(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

void clew_ids_sort_unique(GArray *ids);
