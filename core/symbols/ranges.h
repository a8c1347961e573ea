/* Ranges of addresses that may lie within each other, and the innermost one at an address. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct {
    guint64 start, end;
    guint32 item;   /* what the range belongs to; of equal ranges, the highest is innermost */
    guint32 around; /* private */
} ClewAddressRange;

GArray *clew_address_ranges_new(void);

/* Adds the code of an entry of the debugging information. Returns FALSE if it has none. */
gboolean clew_address_ranges_add_entry(GArray *ranges, Dwarf_Die *die, guint32 item);

/* Comes after the last range is added, and before the first search. */
void clew_address_ranges_sort(GArray *ranges);

const ClewAddressRange *clew_address_ranges_find(const GArray *ranges, guint64 address);
