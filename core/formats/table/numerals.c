#include "formats/table/numerals.h"

#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"

enum { LONGEST_NUMERAL = 64 };

/* The length of the separator if `text` starts with one and a group of three digits, else 0. */
static gsize separator_at(const char *text) {
    static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (gsize i = 0; i < G_N_ELEMENTS(separators); i++)
        if (g_str_has_prefix(text, separators[i]))
            return strspn(text + strlen(separators[i]), DIGITS) == 3 ? strlen(separators[i]) : 0;
    return 0;
}

/* Copies the whole part without its separators, which must all be the same. Returns the rest. */
static const char *copy_groups(const char *text, char **out, char *separator, guint *n_groups) {
    gsize n = strspn(text, DIGITS);
    gboolean may_group = n >= 1 && n <= 3 && *text != '0';
    *out = mempcpy(*out, text, n);
    text += n;
    *separator = *text;
    for (; may_group && *text == *separator && (n = separator_at(text)); ++*n_groups) {
        *out = mempcpy(*out, text + n, 3);
        text += n + 3;
    }
    return text;
}

static ClewNumeral parse_local(const char *text) {
    char plain[LONGEST_NUMERAL + 1];
    char *out = plain;
    char separator;
    guint n_groups = 0;
    if (*text == '-' || g_str_has_prefix(text, MINUS_SIGN))
        *out++ = '-';
    text += g_str_has_prefix(text, MINUS_SIGN) ? strlen(MINUS_SIGN) : *text == '-' || *text == '+';
    if (!g_ascii_isdigit(*text) && *text != '.' && *text != ',')
        return (ClewNumeral){0};
    const char *rest = copy_groups(text, &out, &separator, &n_groups);
    gboolean by_mark = n_groups > 0 && (separator == '.' || separator == ',');
    ClewNumeral numeral = {0};
    strcpy(out, rest); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): it only shrinks */
    if (by_mark && n_groups == 1 && (!*rest || g_ascii_tolower(*rest) == 'e')) {
        numeral.as_thousands = *rest ? 0 : clew_value_parse_number(plain).integer;
        memmove(out - 2, out - 3, strlen(out - 3) + 1);
        out[-3] = '.';
        numeral.mark = separator;
    } else if (*rest == '.' || *rest == ',') {
        if (by_mark && *rest == separator)
            return numeral;
        numeral.mark = *rest;
        *out = '.';
    } else if (by_mark) {
        numeral.mark = clew_other_mark(separator);
    }
    numeral.value = clew_value_parse_number(plain);
    return numeral.value.kind == CLEW_NIL ? (ClewNumeral){0} : numeral;
}

/* Takes the forms of nearly every cell, 12 and 0.125. With so few digits, both operands of the
 * division are exact, and it rounds as strtod does. */
static gboolean parse_plain(const char *text, ClewNumeral *numeral) {
    guint64 digits = 0;
    guint64 scale = 1;
    const char *c = text;
    for (; *c >= '0' && *c <= '9'; c++)
        digits = digits * 10 + (guint64)(*c - '0');
    if (c == text || (*c && *c != '.') || c - text > CLEW_MOST_EXACT_DIGITS)
        return FALSE;
    if (!*c) {
        *numeral = (ClewNumeral){clew_int((gint64)digits)};
        return TRUE;
    }
    for (c++; *c >= '0' && *c <= '9'; c++, scale *= 10)
        digits = digits * 10 + (guint64)(*c - '0');
    if (*c || c - text > CLEW_MOST_EXACT_DIGITS + 1 || (scale == 1000 && *text != '0'))
        return FALSE;
    *numeral = (ClewNumeral){clew_real((double)digits / (double)scale), '.'};
    return TRUE;
}

ClewNumeral clew_numeral_parse(const char *text) {
    ClewNumeral numeral = {0};
    if (parse_plain(text, &numeral) || g_ascii_isalpha(*text))
        return numeral;
    if (strnlen(text, LONGEST_NUMERAL + 1) > LONGEST_NUMERAL)
        return (ClewNumeral){clew_value_parse_number(text)};
    return parse_local(text);
}
