/* Numbers and strings as exports write them. */
#pragma once

#include <glib.h>

/* Faster than printf, for what is written millions of times. */
void clew_append_integer(GString *out, gint64 integer);

/* `scaled` / 10^`decimals`, exactly and without trailing zeros. */
void clew_append_decimal(GString *out, gint64 scaled, guint decimals);

/* "0x" and sixteen digits, for what a reader's reals would round. */
void clew_append_bits(GString *out, gint64 bits);

/* Short digits that read back as the same real. */
void clew_append_real(GString *out, double real);

/* In quotes. */
void clew_append_json_string(GString *out, const char *text);
