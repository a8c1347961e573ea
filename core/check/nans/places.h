/* Tells a new NaN from one that a place has always carried.
 *
 * A place is one rank's call with its whole stack and its peer, so that a wrapper's callers and a
 * loop's neighbours each have their own past. A pass is one buffer that goes through it. */
#pragma once

#include "history/history.h"

/* A row's buffer: twice the row, plus 1 for the one that it got. */
typedef guint32 ClewBuffer;

static inline ClewBuffer clew_given_buffer(ClewEvent row) {
    return 2 * row;
}

static inline ClewBuffer clew_got_buffer(ClewEvent row) {
    return 2 * row + 1;
}

static inline ClewEvent clew_buffer_row(ClewBuffer buffer) {
    return buffer / 2;
}

static inline gboolean clew_buffer_is_got(ClewBuffer buffer) {
    return buffer % 2 != 0;
}

typedef enum {
    CLEW_NAN_NONE,
    CLEW_NAN_USUAL, /* as many as the place has had from its start */
    CLEW_NAN_FIRST, /* the first of those, which may yet prove to be no fill value */
    CLEW_NAN_STRAY, /* they come and go there */
    CLEW_NAN_NEW,
} ClewNanKind;

/* The first pass of a place with NaN, or with more than usual. */
typedef struct {
    ClewBuffer buffer;
    ClewNanKind kind;
    guint32 n_earlier;  /* passes */
    guint32 iteration;  /* the same, where one of them was made in each */
    ClewEvent previous; /* these two may be CLEW_NONE */
    ClewEvent repeat;   /* the next with NaN */
    gboolean has_fill;  /* so those passes had NaN too */
    gboolean
        is_static; /* they come early and become no more, as what a first step leaves in memory */
} ClewNanOnset;

typedef struct {
    guint8 *kinds;      /* ClewNanKind, by ClewBuffer */
    GHashTable *onsets; /* ClewNanOnset, by ClewBuffer */
} ClewNanPlaces;

/* NULL if no row holds NaN. */
ClewNanPlaces *clew_nan_places_new(const ClewHistory *history);
void clew_nan_places_free(ClewNanPlaces *places);

/* Or NULL. */
static inline const ClewNanOnset *clew_nan_onset(const ClewNanPlaces *places, ClewBuffer buffer) {
    return g_hash_table_lookup(places->onsets, GUINT_TO_POINTER(buffer));
}

/* CLEW_NIL_CODE where the trace does not say. `field` is one of a given buffer. */
gint64 clew_buffer_code(const ClewHistory *history, ClewField field, ClewBuffer buffer);

/* A number for the call which was handed the row's buffer, with its stack. */
guint32 clew_start_site(const ClewHistory *history, ClewEvent row);

gboolean clew_is_reduction(const ClewHistory *history, ClewEvent row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewNanPlaces, clew_nan_places_free)
