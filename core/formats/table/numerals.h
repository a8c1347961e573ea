/* Numbers as spreadsheets write them in any country: 0.5, 0,5, 1,048,576 or 1 024,5. */
#pragma once

#include "base/value.h"

/* Any whole number of so many digits is exact as a double. */
enum { CLEW_MOST_EXACT_DIGITS = 15 };

typedef struct {
    ClewValue value; /* nil if the text is no number */
    char mark;       /* the decimal mark that the text shows or implies, or 0 */
    /* If not 0, the mark may as well separate thousands, as in 1,024, and this is the value then.
     */
    gint64 as_thousands;
} ClewNumeral;

ClewNumeral clew_numeral_parse(const char *text);

static inline char clew_other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}
