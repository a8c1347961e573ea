#include "symbols/ranges.h"

#include "base/containers/ids.h"

GArray *clew_address_ranges_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(ClewAddressRange));
}

gboolean clew_address_ranges_add_entry(GArray *ranges, Dwarf_Die *die, guint32 item) {
    guint before = ranges->len;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    /* A linker moves the code that it discards to address 0 or 1. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            g_array_append_vals(ranges, &(ClewAddressRange){start, end, item}, 1);
    return ranges->len > before;
}

static int outermost_first(gconstpointer first, gconstpointer second) {
    const ClewAddressRange *a = first;
    const ClewAddressRange *b = second;
    if (a->start != b->start)
        return CLEW_COMPARE(a->start, b->start);
    return a->end != b->end ? CLEW_COMPARE(b->end, a->end) : CLEW_COMPARE(a->item, b->item);
}

/* Goes outwards from a range that starts at or before the address. */
static guint32 first_to_reach(const GArray *ranges, guint32 from, guint64 address) {
    while (from != CLEW_NONE && g_array_index(ranges, ClewAddressRange, from).end <= address)
        from = g_array_index(ranges, ClewAddressRange, from).around;
    return from;
}

void clew_address_ranges_sort(GArray *ranges) {
    g_array_sort(ranges, outermost_first);
    for (guint i = 0; i < ranges->len; i++) {
        ClewAddressRange *range = &g_array_index(ranges, ClewAddressRange, i);
        range->around = first_to_reach(ranges, i > 0 ? i - 1 : CLEW_NONE, range->start);
    }
}

const ClewAddressRange *clew_address_ranges_find(const GArray *ranges, guint64 address) {
    guint low = 0;
    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, ClewAddressRange, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    guint32 found = first_to_reach(ranges, low > 0 ? low - 1 : CLEW_NONE, address);
    return found != CLEW_NONE ? &g_array_index(ranges, ClewAddressRange, found) : NULL;
}
