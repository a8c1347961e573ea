#include "base/units.h"

#include <math.h>
#include <string.h>

enum { DIGITS = 3, MOST_DIGITS = 15, MOST_DECIMALS = 12, MOST_MULTIPLES = 7 };

typedef struct {
    double size;
    const char *symbol;
} Multiple;

/* Ascending, up to one without a symbol. */
static const Multiple multiples[][MOST_MULTIPLES] = {
    [CLEW_UNIT_NONE] = {{1, ""}},
    [CLEW_UNIT_SECONDS] = {{1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}},
    [CLEW_UNIT_BYTES] =
        {{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}, {1e12, " TB"}, {1e15, " PB"}},
    [CLEW_UNIT_BYTES_PER_SECOND] =
        {{1, " B/s"}, {1e3, " kB/s"}, {1e6, " MB/s"}, {1e9, " GB/s"}, {1e12, " TB/s"}},
    [CLEW_UNIT_PER_SECOND] = {{1, " /s"}},
    [CLEW_UNIT_SHARE] = {{0.01, "%"}},
    [CLEW_UNIT_INSTANT] = {{1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}},
    [CLEW_UNIT_ID] = {{1, ""}},
    [CLEW_UNIT_BITS] = {{1, ""}},
};

/* What rounds to 1,000 of one multiple is 1 of the next. */
static const Multiple *choose_multiple(double value, ClewUnit unit) {
    const Multiple *multiple = multiples[unit];
    double size = value == 0 ? 1 : fabs(value);
    while (multiple[1].symbol && size >= multiple[1].size * 0.9995)
        multiple++;
    return multiple;
}

static int magnitude_of(double number) {
    return number == 0 ? 0 : (int)floor(log10(fmin(fabs(number) / 0.9995, G_MAXDOUBLE)));
}

static void group_thousands(GString *text) {
    gsize first = text->str[0] == '-';
    for (gsize end = first + strspn(text->str + first, "0123456789"); end > first + 3; end -= 3)
        g_string_insert_c(text, (gssize)end - 3, ',');
}

static GString *write_digits(double number, int decimals, gboolean keeps_zeros) {
    char format[16];
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    int magnitude = magnitude_of(number);
    if (magnitude > MOST_DIGITS || magnitude < DIGITS - MOST_DECIMALS)
        return g_string_new(g_ascii_formatd(digits, sizeof digits, "%.3g", number));
    decimals = MIN(decimals, MIN(MOST_DECIMALS, MOST_DIGITS - 1 - magnitude));
    g_snprintf(format, sizeof format, "%%.%df", MAX(decimals, 0));
    GString *text = g_string_new(g_ascii_formatd(digits, sizeof digits, format, number + 0.0));
    while (!keeps_zeros && strchr(text->str, '.') && strchr("0.", text->str[text->len - 1]))
        g_string_truncate(text, text->len - 1);
    return text;
}

static char *write_quantity(double value, ClewUnit unit, double gap, gboolean is_round) {
    if (!isfinite(value))
        return g_strdup("");
    const Multiple *multiple = choose_multiple(value, unit);
    double number = value / multiple->size;
    int decimals = DIGITS - 1 - magnitude_of(number);
    if (isnormal(gap))
        decimals = MAX(decimals, -magnitude_of(gap / multiple->size));
    gboolean is_count = unit == CLEW_UNIT_BYTES && multiple->size == 1;
    GString *text =
        write_digits(number, decimals, !is_round && !is_count && value != 0 && *multiple->symbol);
    if (unit != CLEW_UNIT_ID)
        group_thousands(text);
    return g_string_free(g_string_append(text, multiple->symbol), FALSE);
}

char *clew_quantity_text(double value, ClewUnit unit) {
    gboolean is_instant = unit == CLEW_UNIT_INSTANT;
    return write_quantity(value, unit, is_instant ? 1e-6 : 0, is_instant);
}

char *clew_quantity_text_apart(double value, ClewUnit unit, double gap) {
    return write_quantity(value, unit, gap, FALSE);
}

char *clew_quantity_tick_text(double value, ClewUnit unit, double step) {
    return write_quantity(value, unit, step, TRUE);
}

gsize clew_quantity_whole_length(const char *text) {
    return strspn(text, "-0123456789,");
}
