#include "export/literals.h"

#include <json.h>
#include <math.h>

void clew_append_integer(GString *out, gint64 integer) {
    clew_append_decimal(out, integer, 0);
}

void clew_append_decimal(GString *out, gint64 scaled, guint decimals) {
    char digits[48];
    char *start = digits + sizeof digits;
    guint64 rest = scaled < 0 ? -(guint64)scaled : (guint64)scaled;
    for (; decimals > 0 && rest % 10 == 0; decimals--)
        rest /= 10;
    for (guint n = 0; rest > 0 || n <= decimals; n++, rest /= 10) {
        if (n == decimals && n > 0)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (scaled < 0)
        *--start = '-';
    g_string_append_len(out, start, digits + sizeof digits - start);
}

void clew_append_real(GString *out, double real) {
    /* Division rounds as reading does, so this test is exact. Every recorded time passes it. */
    double nanos = round(real * 1e9);
    if (fabs(nanos) < 0x1p53 && nanos / 1e9 == real) {
        clew_append_decimal(out, (gint64)nanos, 9);
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", real);
    if (g_ascii_strtod(digits, NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    g_string_append(out, digits);
}

void clew_append_json_string(GString *out, const char *text) {
    json_object *string = json_object_new_string(text);
    g_string_append(out, json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(string);
}

void clew_append_bits(GString *out, gint64 bits) {
    char text[] = "0x0123456789abcdef";
    guint64 rest = (guint64)bits;
    for (gsize i = sizeof text - 2; i >= 2; i--, rest >>= 4)
        text[i] = "0123456789abcdef"[rest & 15];
    g_string_append(out, text);
}
