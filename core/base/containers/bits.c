#include "base/containers/bits.h"

GArray *clew_bits_list(const guint64 *bits, guint32 limit) {
    GArray *ids = clew_ids_new();
    for (guint32 id = 0; id < limit; id++)
        if (clew_bits_get(bits, id))
            clew_ids_add(ids, id);
    return ids;
}
