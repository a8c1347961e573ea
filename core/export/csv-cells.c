#include "export/csv-cells.h"

#include "export/literals.h"
#include "formats/table/csv.h"
#include "history/details/contents.h"
#include "tree/node.h"

#include <string.h>

static void append_text(GString *out, const char *text) {
    gboolean is_guarded = clew_csv_needs_guard(text);
    /* Where a spreadsheet splits at semicolons, a formula could start after one. */
    if (!is_guarded && !strpbrk(text, ",;\"\t\r\n")) {
        g_string_append(out, text);
        return;
    }
    g_string_append(out, is_guarded ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

void clew_csv_add_text(GString *out, const char *text) {
    if (text)
        append_text(out, text);
    g_string_append_c(out, ',');
}

void clew_csv_add_value(GString *out, ClewValue value) {
    if (value.kind == CLEW_INT) {
        clew_append_integer(out, value.integer);
    } else if (value.kind == CLEW_REAL) {
        clew_append_real(out, value.real);
    } else if (value.kind == CLEW_STRING) {
        append_text(out, clew_quark_text(value.string));
    } else if (value.kind != CLEW_NIL) {
        g_autofree char *text = clew_value_to_string(value);
        append_text(out, text);
    }
    g_string_append_c(out, ',');
}

void clew_csv_add_field(GString *out, int field, ClewValue value) {
    gboolean is_bits = value.kind == CLEW_INT && clew_field_is_bits((guint)field);
    if (is_bits)
        clew_append_bits(out, value.integer);
    clew_csv_add_value(out, is_bits ? clew_nil() : value);
}

void clew_csv_end_row(GString *out) {
    out->str[out->len - 1] = '\n';
}
