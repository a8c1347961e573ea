/* How every view writes a number: with its unit, and about three digits. */
#pragma once

#include <glib.h>

typedef enum {
    CLEW_UNIT_NONE,             /* "12,345", "0.972" */
    CLEW_UNIT_SECONDS,          /* "38.5 ms" */
    CLEW_UNIT_BYTES,            /* "21.5 MB" */
    CLEW_UNIT_BYTES_PER_SECOND, /* "1.20 GB/s" */
    CLEW_UNIT_PER_SECOND,       /* "4,100 /s" */
    CLEW_UNIT_SHARE,            /* of 1: "97.2%" */
    CLEW_UNIT_INSTANT,          /* a time of the run, which needs more digits: "1.234567 s" */
    CLEW_UNIT_ID,               /* a number that names, as a rank or tag does: "32767" */
    CLEW_UNIT_BITS,             /* a digest or an address: "0x7ffc0a10" */
} ClewUnit;

char *clew_quantity_text(double value, ClewUnit unit);

/* With more digits if it takes them to tell the value from one that is `gap` away. */
char *clew_quantity_text_apart(double value, ClewUnit unit, double gap);

/* For a multiple of `step` on an axis: all the digits that it has, and no zeros after them. */
char *clew_quantity_tick_text(double value, ClewUnit unit, double step);

/* How many bytes of such a text stand before its decimal point, or before where that would be.
 * A column lines its numbers up at that place. */
gsize clew_quantity_whole_length(const char *text);
