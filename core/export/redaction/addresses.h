/* Finds the addresses that a stream has for dynamic windows, outside its data records. */
#pragma once

#include "formats/stream/records.h"

typedef struct {
    GByteArray *roles;   /* by site */
    GHashTable *dynamic; /* the numbers of those windows */
} ClewAddressFinder;

ClewAddressFinder clew_address_finder_new(void);
void clew_address_finder_clear(ClewAddressFinder *finder);

/* Give it all records in order. Returns where in the body a signed address starts, or NULL. */
const guint8 *clew_find_address(const ClewAddressFinder *finder, ClewRecord type, ClewBytes body);

/* All are moved by one secret distance, so that the checks find what they found before. */
gint64 clew_disguise_address(gint64 address);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewAddressFinder, clew_address_finder_clear)
