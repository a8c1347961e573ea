#include "topology/matrix-rows.h"

#include "base/io/encoding.h"

#include <string.h>

/* Commas may be decimal marks, so any other delimiter in the last row wins. */
static char find_delimiter(const char *text, gsize size) {
    gsize start = size;
    do {
        for (size = start; size > 0 && g_ascii_isspace(text[size - 1]) && text[size - 1] != '\t';)
            size--;
        for (start = size; start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r';)
            start--;
    } while (start > 0 && text[start] == '#');
    for (const char *delimiter = "\t;|,"; *delimiter; delimiter++)
        if (memchr(text + start, *delimiter, size - start))
            return *delimiter;
    return ' ';
}

ClewMatrixRows clew_matrix_rows_of(const char *path, GBytes *text) {
    const char *data = clew_text_data(text);
    gsize size = g_bytes_get_size(text);
    return (ClewMatrixRows){{path, data, data + size, find_delimiter(data, size), .next_line = 1}};
}

ClewMatrixRows clew_matrix_rows_from(const ClewMatrixRows *place) {
    ClewMatrixRows rows = {.is_aligned = place->is_aligned};
    const ClewCsv *csv = &place->csv;
    clew_csv_init(&rows.csv, csv->path, csv->next, (gsize)(csv->end - csv->next));
    rows.csv.delimiter = csv->delimiter;
    rows.csv.next_line = csv->next_line;
    return rows;
}

void clew_matrix_rows_clear(ClewMatrixRows *rows) {
    clew_csv_clear(&rows->csv);
}

guint clew_matrix_width(const ClewCsv *csv) {
    guint width = csv->n_cells;
    while (width > 0 && !*clew_csv_cell(csv, width - 1))
        width--;
    return width;
}

static void drop_empty_cells(ClewCsv *csv) {
    guint n_kept = 0;
    for (guint i = 0; i < csv->n_cells; i++)
        if (*clew_csv_cell(csv, i))
            csv->starts[n_kept++] = csv->starts[i];
    csv->n_cells = n_kept;
}

gboolean clew_matrix_next_row(ClewMatrixRows *rows, GError **error) {
    ClewCsv *csv = &rows->csv;
    while (clew_csv_next_row(csv, error)) {
        if (rows->is_aligned)
            drop_empty_cells(csv);
        const char *first = clew_csv_cell(csv, 0);
        if (*first == '#' && (csv->delimiter == ' ' || clew_matrix_width(csv) == 1))
            continue;
        /* NumPy writes a header as a comment. */
        if (g_str_has_prefix(first, "# "))
            csv->starts[0] += strlen("# ");
        return TRUE;
    }
    return FALSE;
}
