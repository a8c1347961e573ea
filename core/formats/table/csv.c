#include "formats/table/csv.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "formats/table/numerals.h"

#include <string.h>

enum { FIRST_CAPACITY = 256 };

void clew_csv_init(ClewCsv *csv, const char *path, const char *data, gsize size) {
    *csv = (ClewCsv){.path = path,
                     .next = data,
                     .end = data + size,
                     .delimiter = ',',
                     .next_line = 1,
                     .text = g_malloc(FIRST_CAPACITY),
                     .text_capacity = FIRST_CAPACITY};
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

/* Besides ASCII's: the no-break space, its narrow form, the zero-width space, and the byte-order
 * mark that joining files leaves. */
static const char *const wide_blanks[] = {"\u00a0", "\u202f", "\u200b", "\ufeff"};

/* The length of the blank at one end of some text, or 0. */
static inline gsize blank_at(const char *start, const char *end, gboolean at_end) {
    if (start == end)
        return 0;
    guchar c = (guchar)(at_end ? end[-1] : *start);
    if (c < 0x80)
        return c <= ' ' && g_ascii_isspace(c);
    for (gsize i = 0; i < G_N_ELEMENTS(wide_blanks); i++) {
        gsize n = strlen(wide_blanks[i]);
        if ((gsize)(end - start) >= n && memcmp(at_end ? end - n : start, wide_blanks[i], n) == 0)
            return n;
    }
    return 0;
}

static inline void put(ClewCsv *csv, gsize *length, char c) {
    if (G_UNLIKELY(*length == csv->text_capacity)) {
        csv->text_capacity = csv->text_capacity * 2 + FIRST_CAPACITY;
        csv->text = g_realloc(csv->text, csv->text_capacity);
    }
    csv->text[(*length)++] = c;
}

static inline gboolean at_cell_end(const ClewCsv *csv) {
    if (csv->next == csv->end)
        return TRUE;
    char c = *csv->next;
    return c == csv->delimiter || ((guchar)c <= '\r' && (c == '\n' || c == '\r' || c == '\0'));
}

static inline void skip_blanks(ClewCsv *csv) {
    for (gsize n; (n = blank_at(csv->next, csv->end, FALSE)) && !at_cell_end(csv);)
        csv->next += n;
}

static gboolean read_quoted(ClewCsv *csv, gsize *length, GError **error) {
    for (csv->next++;; csv->next++) {
        if (csv->next == csv->end || !*csv->next)
            return clew_csv_fail(csv, error, "a quote opened in this row is never closed");
        if (*csv->next == '"' && (++csv->next == csv->end || *csv->next != '"'))
            break;
        csv->next_line += *csv->next == '\n';
        /* A line break in a cell is the same on every system. */
        if (*csv->next != '\r' || csv->next + 1 == csv->end || csv->next[1] != '\n')
            put(csv, length, *csv->next);
    }
    skip_blanks(csv);
    return at_cell_end(csv) || clew_csv_fail(csv, error, "text follows a closing quote");
}

static inline void trim(ClewCsv *csv, gsize *start, gsize *length) {
    for (gsize n; (n = blank_at(csv->text + *start, csv->text + *length, FALSE));)
        *start += n;
    for (gsize n; (n = blank_at(csv->text + *start, csv->text + *length, TRUE));)
        *length -= n;
}

/* Most cells are printable ASCII without blanks, and need no other look. */
static inline gboolean read_plain(ClewCsv *csv, gsize *length) {
    const char *c = csv->next;
    const char *limit = c + MIN((gsize)(csv->end - c), csv->text_capacity - *length);
    char *out = csv->text + *length;
    for (char delimiter = csv->delimiter; c<limit && * c> '"' && *c <= '~' && *c != delimiter;)
        *out++ = *c++;
    if (c == limit || (*c != csv->delimiter && *c != '\n' && *c != '\r'))
        return FALSE;
    *length += (gsize)(c - csv->next);
    csv->next = c;
    return TRUE;
}

static gboolean read_other(ClewCsv *csv, gsize *start, gsize *length, GError **error) {
    skip_blanks(csv);
    gboolean is_quoted = csv->next < csv->end && *csv->next == '"';
    if (is_quoted && !read_quoted(csv, length, error))
        return FALSE;
    while (!at_cell_end(csv))
        put(csv, length, *csv->next++);
    if (*length > *start && !(is_quoted && csv->text[*start] == '\''))
        trim(csv, start, length);
    return TRUE;
}

static gboolean read_cell(ClewCsv *csv, gsize *length, gboolean *has_text, GError **error) {
    if (csv->n_cells == csv->starts_capacity) {
        csv->starts_capacity = csv->starts_capacity * 2 + 16;
        csv->starts = g_renew(gsize, csv->starts, csv->starts_capacity);
    }
    gsize start = *length;
    if (!read_plain(csv, length) && !read_other(csv, &start, length, error))
        return FALSE;
    *has_text |= *length > start;
    csv->starts[csv->n_cells++] = start;
    put(csv, length, '\0');
    return TRUE;
}

static gboolean skip(ClewCsv *csv, char c) {
    gboolean present = csv->next < csv->end && *csv->next == c;
    csv->next += present;
    return present;
}

gboolean clew_csv_next_row(ClewCsv *csv, GError **error) {
    gboolean has_text = FALSE;
    while (!has_text && csv->next < csv->end) {
        const char *start = csv->next;
        gsize length = 0;
        csv->n_cells = 0;
        csv->line = csv->next_line++;
        do {
            if (!read_cell(csv, &length, &has_text, error))
                return FALSE;
        } while (skip(csv, csv->delimiter));
        if (!clew_check_utf8(csv->path, csv->line, start, (gsize)(csv->next - start), error))
            return FALSE;
        if (skip(csv, '\0'))
            return clew_csv_fail(csv, error, "the row holds a NUL byte, so the file is damaged");
        skip(csv, '\r');
        skip(csv, '\n');
    }
    return has_text;
}

gboolean clew_csv_is_missing(const char *text) {
    static const char *const words[] = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", NULL};
    if (*text != 'N' && *text != 'n' && *text != '#')
        return !*text;
    return g_strv_contains(words, text);
}

gboolean clew_csv_needs_guard(const char *text) {
    const char *end = text + strlen(text);
    if (blank_at(text, end, TRUE))
        return TRUE;
    text += strspn(text, "'");
    return *text && (strchr("=+-@", *text) || blank_at(text, end, FALSE) ||
                     clew_csv_is_missing(text) || clew_numeral_parse(text).value.kind != CLEW_NIL);
}
