/* The sets of bytes that accesses touch, and which of them overlap. A regular program has few, so
 * its bytes are compared once and not for every access. */
#pragma once

#include "history/history.h"

typedef struct {
    ClewFootprint footprint;
    guint32 object; /* a window's name, or the identity of a file */
    guint32 rank;   /* that has the memory; CLEW_NONE for a file */
} ClewRegion;

/* Where a region first meets another. */
typedef struct {
    guint32 other;
    guint32 shift; /* the low bits of the distance between the stretches that meet */
} ClewOverlap;

typedef struct ClewRegions ClewRegions;

ClewRegions *clew_regions_new(const ClewTypeMaps *maps);
void clew_regions_free(ClewRegions *regions);

/* Returns its number. */
guint32 clew_regions_add(ClewRegions *regions, const ClewRegion *region);
guint32 clew_regions_count(const ClewRegions *regions);
const ClewRegion *clew_region_at(const ClewRegions *regions, guint32 number);

/* Once all are there. Returns FALSE if some were too many or too intricate to compare. */
gboolean clew_regions_compare(ClewRegions *regions);

/* The other regions that share a byte with it. */
const ClewOverlap *clew_region_overlaps(const ClewRegions *regions, guint32 number, guint *n);

/* The first stretch of bytes that the two share. */
ClewByteRange clew_regions_meet(const ClewRegions *regions, guint32 a, guint32 b);
