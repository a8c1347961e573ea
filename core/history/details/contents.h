/* What was in the buffers that a row gave and got. An event table has these fields as the columns
 * clew:digest, clew:nans, clew:got_digest and so on. */
#pragma once

#include "history/history.h"

enum { CLEW_N_CONTENTS_FIELDS = CLEW_FIELD_GOT_DIGEST - CLEW_FIELD_DIGEST };

/* The integers are CLEW_NIL_CODE and the reals NaN where the trace does not say. */
typedef struct {
    gint64 digest;
    gint64 nans; /* these two only of data with floating-point elements */
    gint64 infinities;
    double least; /* these three only where they are finite */
    double greatest;
    double total;
    gint64 address;
} ClewContents;

/* Of a Write, a Multicast, a Collective, or an access that writes. */
ClewContents clew_history_gave(const ClewHistory *history, ClewEvent row);

/* Of a Read, a Collective, an access that reads, or a Multicast whose root gets a share too. */
ClewContents clew_history_got(const ClewHistory *history, ClewEvent row);

/* One member of those, which is quicker. `field` is from CLEW_FIELD_DIGEST to CLEW_FIELD_ADDRESS.
 * A real comes as its bits. */
static inline gint64 clew_history_gave_code(const ClewHistory *history, ClewField field,
                                            ClewEvent row) {
    return clew_history_type(history, row) == CLEW_READ ? CLEW_NIL_CODE
                                                        : clew_history_code(history, field, row);
}

static inline gint64 clew_history_got_code(const ClewHistory *history, ClewField field,
                                           ClewEvent row) {
    gboolean is_read = clew_history_type(history, row) == CLEW_READ;
    return clew_history_code(history, is_read ? field : field + CLEW_N_CONTENTS_FIELDS, row);
}

/* Whether there is NaN in what a row gave or got. */
static inline gboolean clew_history_holds_nan(const ClewHistory *history, ClewEvent row) {
    return clew_history_code(history, CLEW_FIELD_NANS, row) > 0 ||
           clew_history_code(history, CLEW_FIELD_GOT_NANS, row) > 0;
}

static inline gboolean clew_field_is_contents(gint64 field) {
    return field >= CLEW_FIELD_DIGEST && field < CLEW_N_FIELDS;
}

/* These have everyday names, such as total, so they give way to anything that a script or a trace
 * calls so. */
static inline gboolean clew_field_gives_way(gint64 field) {
    return field == CLEW_FIELD_OFFSET || clew_field_is_contents(field);
}

/* CLEW_FIELD_TOTAL for CLEW_FIELD_GOT_TOTAL, and so on. Any other field stays as it is. */
static inline guint clew_field_without_side(guint field) {
    return field >= CLEW_FIELD_GOT_DIGEST && field < CLEW_N_FIELDS ? field - CLEW_N_CONTENTS_FIELDS
                                                                   : field;
}

static inline gboolean clew_field_is_value(guint field) {
    field = clew_field_without_side(field);
    return field >= CLEW_FIELD_LEAST && field <= CLEW_FIELD_TOTAL;
}

/* Whether people read it in hexadecimal. */
static inline gboolean clew_field_is_bits(guint field) {
    field = clew_field_without_side(field);
    return field == CLEW_FIELD_DIGEST || field == CLEW_FIELD_ADDRESS;
}

/* Whether exports leave it out unless they are asked for the user's data. */
static inline gboolean clew_field_is_user_data(guint field) {
    return clew_field_is_value(field) || clew_field_is_bits(field);
}

/* Whether any row has the field, on either side. */
gboolean clew_history_has_contents(const ClewHistory *history, ClewField field);
