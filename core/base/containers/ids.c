#include "base/containers/ids.h"

void clew_ids_sort_unique(GArray *ids) {
    g_array_sort(ids, clew_compare_ids);
    guint n = 0;
    for (guint i = 0; i < ids->len; i++)
        if (n == 0 || clew_ids_get(ids, i) != clew_ids_get(ids, n - 1))
            g_array_index(ids, guint32, n++) = clew_ids_get(ids, i);
    g_array_set_size(ids, n);
}
