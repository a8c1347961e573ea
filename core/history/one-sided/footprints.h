/* Which bytes of a window or file an access touches. */
#pragma once

#include "history/calls.h"

/* Offsets and sizes beyond this count as unknown, so that sums of a few cannot overflow. */
#define CLEW_FARTHEST_BYTE ((gint64)1 << 60)

/* `repeats` stretches of `size` bytes, `stride` bytes apart. */
typedef struct {
    gint64 start;
    gint64 size;
    gint64 repeats;
    gint64 stride;
} ClewByteRuns;

/* The bytes that one copy of a datatype names, in its order. */
typedef struct {
    gint64 size;
    gint64 extent;
    gint64 low;
    gint64 high;
    guint64 element_size; /* of its first */
    guint32 first_run;
    guint32 n_runs; /* 0 if only its bounds are known */
} ClewTypeMap;

typedef struct {
    GArray *maps;
    GArray *runs;
} ClewTypeMaps;

/* Copies of a map follow each other from `origin` on. The footprint is `size` bytes of their data,
 * after the first `skipped`. */
typedef struct {
    gint64 origin;
    gint64 size;
    gint64 skipped;
    guint64 type_map; /* a number + 1, or 0 for bytes without gaps */
} ClewFootprint;

/* What a rank does to its own part of a window: a load or a store of an instrumented program, or
 * the use of a buffer there by an MPI call. */
typedef struct {
    ClewFootprint footprint;
    guint32 pid;
    ClewQuark window;
    ClewCall start;  /* that started the operation, or the last before the load or store */
    ClewCall end;    /* that completed it, as far as a request tells; else CLEW_NONE */
    ClewStack stack; /* of a load or store */
    guint8 is_buffer;
    guint8 writes;
} ClewLocalAccess;

/* Puts calls, and what lies between them, in one order. */
static inline guint64 clew_call_position(ClewCall call) {
    return 2 * (guint64)call;
}

static inline guint64 clew_local_position(const ClewLocalAccess *access) {
    return clew_call_position(access->start) + !access->is_buffer;
}

typedef struct {
    gint64 start;
    gint64 end;
} ClewByteRange;

ClewTypeMaps clew_type_maps_new(void);
void clew_type_maps_clear(ClewTypeMaps *maps);

/* Returns its number + 1, or 0 if it makes no sense. `runs` has ClewByteRuns. */
guint32 clew_type_maps_add(ClewTypeMaps *maps, ClewTypeMap map, const GArray *runs);

/* These return FALSE where the answer is not known. The second appends ClewByteRange, in the
 * datatype's order, and gives up beyond `most` of them. */
gboolean clew_footprint_bounds(const ClewTypeMaps *maps, const ClewFootprint *footprint,
                               ClewByteRange *bounds);
gboolean clew_footprint_list(const ClewTypeMaps *maps, const ClewFootprint *footprint, guint most,
                             GArray *ranges);

/* How far its first byte lies from its origin, or 0 if that is not known. */
gint64 clew_footprint_lead(const ClewTypeMaps *maps, const ClewFootprint *footprint);
