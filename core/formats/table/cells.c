#include "formats/table/cells.h"

#include "base/limits.h"
#include "base/text.h"
#include "history/details/contents.h"
#include "history/functions.h"

#include <string.h>

void clew_cells_clear(ClewCells *cells) {
    clew_csv_clear(&cells->csv);
    g_clear_pointer(&cells->columns, g_array_unref);
}

gboolean clew_cells_refuse(const ClewCells *cells, guint index, const char *expected,
                           GError **error) {
    g_autoptr(GString) found = g_string_new(clew_cells_text(cells, index));
    clew_shorten(found, 0, 40);
    return clew_csv_fail(&cells->csv, error, "%s is '%s', but must be %s",
                         clew_quark_text(clew_cells_column(cells, index)->name),
                         found->len ? clew_quark_text(clew_intern_text(found->str, -1)) : "",
                         expected);
}

static ClewValue read_number(ClewCells *cells, guint index, ClewCellKind kind) {
    const char *text = clew_cells_text(cells, index);
    /* In a column for numbers, a spreadsheet's apostrophe cannot mean text. */
    text += kind != CLEW_CELL_ANY && *text == '\'';
    return clew_table_number(&cells->numbers, &cells->csv, text,
                             clew_cells_column(cells, index)->name, kind);
}

gboolean clew_cells_read_whole(ClewCells *cells, guint index, gint64 max, gint64 *whole,
                               GError **error) {
    ClewValue value = read_number(cells, index, CLEW_CELL_WHOLE);
    if (clew_value_to_int(value, whole) && *whole >= 0 && *whole <= max)
        return TRUE;
    g_autofree char *expected = g_strdup_printf("a whole number from 0 to %" G_GINT64_FORMAT, max);
    return clew_cells_refuse(cells, index, expected, error);
}

gboolean clew_cells_read_truth(ClewCells *cells, guint index, gint64 *truth, GError **error) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (gsize i = 0; g_ascii_isalpha(*clew_cells_text(cells, index)) && i < G_N_ELEMENTS(words);
         i++) {
        *truth = (gint64)(i % 2);
        if (g_ascii_strcasecmp(clew_cells_text(cells, index), words[i]) == 0)
            return TRUE;
    }
    return clew_cells_read_whole(cells, index, 1, truth, error);
}

static ClewValue read_text(const ClewCells *cells, guint index) {
    ClewCsvColumn *column = clew_cells_column(cells, index);
    const char *text = clew_csv_unguard(clew_cells_text(cells, index));
    if (!column->last_text || strcmp(text, clew_quark_text(column->last_text)) != 0)
        column->last_text = clew_intern_text(text, -1);
    return clew_string(column->last_text);
}

/* "Barrier" is MPI's barrier, but a phase or user event is named by the user. */
static ClewValue read_op(const ClewCells *cells, guint index, ClewType type) {
    ClewValue text = read_text(cells, index);
    const char *op =
        !clew_type_is_mark(type) && type != CLEW_FILE ? clew_function_of_op(text.string)->op : NULL;
    return op && !g_str_equal(op, clew_quark_text(text.string)) ? clew_string(clew_intern(op))
                                                                : text;
}

static ClewValue read_number_or_text(ClewCells *cells, guint index) {
    ClewValue value = read_number(cells, index, CLEW_CELL_ANY);
    gint64 whole;
    if (value.kind == CLEW_NIL)
        return read_text(cells, index);
    return clew_value_to_int(value, &whole) ? clew_int(whole) : value;
}

/* The two communicators that every run has are the same in any letter case. */
static ClewValue read_comm(ClewCells *cells, guint index) {
    static const char *const names[] = {"world", "self"};
    const char *text = clew_cells_text(cells, index);
    for (gsize i = 0; g_ascii_isupper(*text) && i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(text, names[i]) == 0)
            return clew_string(clew_intern(names[i]));
    return read_number_or_text(cells, index);
}

static gboolean read_seconds(ClewCells *cells, guint index, ClewValue *value, GError **error) {
    *value = read_number(cells, index, CLEW_CELL_SECONDS);
    if (value->kind == CLEW_NIL)
        return clew_cells_refuse(cells, index, "a number of seconds", error);
    *value = clew_real(clew_value_to_real(*value));
    return TRUE;
}

/* Hexadecimal, since a spreadsheet would round so long a number. */
static gboolean read_bits(ClewCells *cells, guint index, gint64 *bits, GError **error) {
    const char *text = clew_csv_unguard(clew_cells_text(cells, index));
    guint64 number;
    if (g_ascii_strncasecmp(text, "0x", 2) != 0)
        return clew_cells_read_whole(cells, index, G_MAXINT64, bits, error);
    if (!g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &number, NULL))
        return clew_cells_refuse(cells, index, "at most 16 hexadecimal digits after 0x", error);
    *bits = MAX((gint64)number, CLEW_NIL_CODE + 1);
    return TRUE;
}

/* A faulty program may give a negative one. */
static gboolean read_offset(ClewCells *cells, guint index, gint64 *offset, GError **error) {
    return (clew_value_to_int(read_number(cells, index, CLEW_CELL_WHOLE), offset) &&
            *offset != CLEW_NIL_CODE) ||
           clew_cells_refuse(cells, index, "a whole number", error);
}

static gboolean read_contents(ClewCells *cells, guint index, guint field, ClewValue *value,
                              GError **error) {
    if (clew_field_is_bits(field))
        return read_bits(cells, index, &value->integer, error);
    if (!clew_field_is_value(field))
        return clew_cells_read_whole(cells, index, G_MAXINT64, &value->integer, error);
    *value = read_number(cells, index, CLEW_CELL_ANY);
    if (value->kind == CLEW_NIL)
        return clew_cells_refuse(cells, index, "a number", error);
    *value = clew_real(clew_value_to_real(*value));
    return TRUE;
}

gint64 clew_field_limit(int field) {
    if (clew_field_is_value((guint)field))
        return -1;
    switch (field) {
    case CLEW_FIELD_PID:
    case CLEW_FIELD_PEER:
        return CLEW_MAX_PROCESSES - 1;
    case CLEW_FIELD_WILDCARD:
        return 1;
    case CLEW_FIELD_TIME:
    case CLEW_FIELD_DURATION:
    case CLEW_FIELD_WAIT:
    case CLEW_FIELD_OP:
    case CLEW_FIELD_CALL:
    case CLEW_FIELD_SITE:
        return -1;
    default:
        return G_MAXINT64;
    }
}

gboolean clew_cells_read_field(ClewCells *cells, guint index, ClewType type, guint32 position,
                               ClewValue *value, GError **error) {
    int field = clew_cells_column(cells, index)->role;
    const char *text = clew_cells_text(cells, index);
    gboolean is_missing = field < CLEW_N_FIELDS ? clew_csv_is_missing(text) : !*text;
    *value = is_missing ? clew_nil() : clew_int(0);
    if (is_missing)
        return TRUE;
    if (clew_field_is_contents(field))
        return read_contents(cells, index, (guint)field, value, error);
    switch (field) {
    case CLEW_FIELD_PID:
    case CLEW_FIELD_PEER:
    case CLEW_FIELD_BYTES:
    case CLEW_FIELD_CAPACITY:
        return clew_cells_read_whole(cells, index, clew_field_limit(field), &value->integer, error);
    case CLEW_FIELD_OFFSET:
        return read_offset(cells, index, &value->integer, error);
    case CLEW_FIELD_POSTED:
        return clew_cells_read_whole(cells, index, position, &value->integer, error);
    case CLEW_FIELD_WILDCARD:
        return clew_cells_read_truth(cells, index, &value->integer, error);
    case CLEW_FIELD_TIME:
    case CLEW_FIELD_DURATION:
    case CLEW_FIELD_WAIT:
        return read_seconds(cells, index, value, error);
    case CLEW_FIELD_OP:
        *value = read_op(cells, index, type);
        return TRUE;
    case CLEW_FIELD_COMM:
        *value = read_comm(cells, index);
        return TRUE;
    case CLEW_FIELD_CALL:
    case CLEW_FIELD_SITE:
        *value = read_text(cells, index);
        return TRUE;
    default:
        *value = read_number_or_text(cells, index);
        return TRUE;
    }
}
