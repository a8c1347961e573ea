#include "formats/csv.h"

#include "base/error.h"

#include <string.h>

void clew_csv_init(ClewCsv *csv, const char *path, const char *data, gsize size) {
    static const char byte_order_mark[3] = "\xef\xbb\xbf";
    *csv = (ClewCsv){.path = path, .next = data, .end = data + size, .next_line = 1};
    if (size >= sizeof byte_order_mark && !memcmp(data, byte_order_mark, sizeof byte_order_mark))
        csv->next += sizeof byte_order_mark;
}

void clew_csv_clear(ClewCsv *csv) {
    g_free(csv->text);
    g_free(csv->starts);
}

gboolean clew_csv_fail(const ClewCsv *csv, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return clew_fail(error, CLEW_ERROR_INPUT, "%s:%" G_GUINT64_FORMAT ": %s", csv->path, csv->line,
                     message);
}

static inline void put(ClewCsv *csv, gsize *length, char c) {
    if (G_UNLIKELY(*length == csv->text_capacity)) {
        csv->text_capacity = csv->text_capacity * 2 + 256;
        csv->text = g_realloc(csv->text, csv->text_capacity);
    }
    csv->text[(*length)++] = c;
}

static inline gboolean at_cell_end(const ClewCsv *csv) {
    return csv->next == csv->end || *csv->next == ',' || *csv->next == '\n' || *csv->next == '\r';
}

static inline void skip_blanks(ClewCsv *csv) {
    while (csv->next < csv->end && (*csv->next == ' ' || *csv->next == '\t'))
        csv->next++;
}

static gboolean read_quoted(ClewCsv *csv, gsize *length, GError **error) {
    for (csv->next++;; csv->next++) {
        if (csv->next == csv->end)
            return clew_csv_fail(csv, error, "a quote opened in this row is never closed");
        if (*csv->next == '"' && (++csv->next == csv->end || *csv->next != '"'))
            break;
        csv->next_line += *csv->next == '\n';
        put(csv, length, *csv->next);
    }
    skip_blanks(csv);
    return at_cell_end(csv) || clew_csv_fail(csv, error, "text follows a closing quote");
}

static gboolean read_cell(ClewCsv *csv, gsize *length, GError **error) {
    if (csv->n_cells == csv->starts_capacity) {
        csv->starts_capacity = csv->starts_capacity * 2 + 16;
        csv->starts = g_renew(gsize, csv->starts, csv->starts_capacity);
    }
    gsize start = csv->starts[csv->n_cells++] = *length;
    skip_blanks(csv);
    if (csv->next < csv->end && *csv->next == '"') {
        if (!read_quoted(csv, length, error))
            return FALSE;
    } else {
        while (!at_cell_end(csv))
            put(csv, length, *csv->next++);
        while (*length > start && g_ascii_isspace(csv->text[*length - 1]))
            --*length;
    }
    put(csv, length, '\0');
    return TRUE;
}

static gboolean skip(ClewCsv *csv, char c) {
    gboolean present = csv->next < csv->end && *csv->next == c;
    csv->next += present;
    return present;
}

gboolean clew_csv_next_row(ClewCsv *csv, GError **error) {
    while (csv->next < csv->end) {
        gsize length = 0;
        csv->n_cells = 0;
        csv->line = csv->next_line++;
        do {
            if (!read_cell(csv, &length, error))
                return FALSE;
        } while (skip(csv, ','));
        skip(csv, '\r');
        skip(csv, '\n');
        if (length > csv->n_cells)
            return TRUE;
    }
    return FALSE;
}
