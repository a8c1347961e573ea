/* Reads a square matrix as spreadsheets save it: with labels above, beside, both or neither. */
#include "base/encoding.h"
#include "base/error.h"
#include "base/files.h"
#include "formats/numerals.h"
#include "formats/table-numbers.h"
#include "topology/topology.h"

#include <string.h>

/* What a first pass over the rows finds. Cells count up to the last one with text. */
typedef struct {
    ClewCsv start; /* only a place: before the first row that is no title */
    guint n_rows;
    guint width; /* the most cells in a row after the first */
    guint first_width;
    gboolean text_above; /* in the first row, after the corner */
    gboolean text_beside;
    gboolean text_corner;
    gboolean empty_corner;
    gboolean numbered_above; /* after an empty corner come numbers that are labels */
} Outline;

static gboolean is_text(const char *cell) {
    return !clew_csv_is_missing(cell) && clew_numeral_parse(cell).value.kind == CLEW_NIL;
}

static guint filled_width(const ClewCsv *csv) {
    guint width = csv->n_cells;
    while (width > 0 && !*clew_csv_cell(csv, width - 1))
        width--;
    return width;
}

static ClewCsv place_of(const ClewCsv *csv) {
    return (ClewCsv){.path = csv->path,
                     .next = csv->next,
                     .end = csv->end,
                     .delimiter = csv->delimiter,
                     .next_line = csv->next_line};
}

/* Commas may be decimal marks, so any other delimiter in the last row wins. */
static char find_delimiter(const char *text, gsize size) {
    while (size > 0 && g_ascii_isspace(text[size - 1]) && text[size - 1] != '\t')
        size--;
    gsize start = size;
    while (start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r')
        start--;
    for (const char *delimiter = "\t;|"; *delimiter; delimiter++)
        if (memchr(text + start, *delimiter, size - start))
            return *delimiter;
    return memchr(text + start, ',', size - start) ? ',' : ' ';
}

static gboolean counts_up(const ClewCsv *csv) {
    double first = g_ascii_strtod(clew_csv_cell(csv, 1), NULL);
    gboolean counts = !*clew_csv_cell(csv, 0) && (first == 0 || first == 1);
    for (guint i = 1; i < filled_width(csv); i++)
        counts = counts && g_ascii_strtod(clew_csv_cell(csv, i), NULL) == first + i - 1;
    return counts && filled_width(csv) > 2;
}

static void outline_first_row(Outline *outline, const ClewCsv *csv) {
    outline->first_width = filled_width(csv);
    outline->text_corner = is_text(clew_csv_cell(csv, 0));
    outline->empty_corner = !*clew_csv_cell(csv, 0) && outline->first_width > 2;
    outline->numbered_above = counts_up(csv);
    guint n_texts = 0;
    for (guint i = 1; i < outline->first_width; i++)
        n_texts += (guint)is_text(clew_csv_cell(csv, i));
    outline->text_above = 2 * n_texts >= outline->first_width;
}

static gboolean make_outline(ClewCsv *csv, Outline *outline, GError **error) {
    GError *failure = NULL;
    guint n_labelled = 0;
    outline->start = place_of(csv);
    while (clew_csv_next_row(csv, &failure)) {
        if (outline->n_rows == 0 && filled_width(csv) == 1 && is_text(clew_csv_cell(csv, 0))) {
            outline->start = place_of(csv);
        } else if (outline->n_rows++ == 0) {
            outline_first_row(outline, csv);
        } else {
            /* A diagonal with values shows that an empty corner is no part of it. */
            outline->numbered_above |= outline->n_rows == 2 && outline->empty_corner &&
                                       !outline->text_above && *clew_csv_cell(csv, 1);
            outline->width = MAX(outline->width, filled_width(csv));
            n_labelled += (guint)is_text(clew_csv_cell(csv, 0));
        }
    }
    outline->text_beside = 2 * n_labelled >= outline->n_rows;
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

typedef struct {
    ClewCsv *csv;
    ClewTopology *topology;
    ClewMetric metric;
    ClewTableNumbers numbers;
    gboolean has_header;
    guint skipped; /* 1 if each row starts with its label */
} Reader;

static ClewQuark read_label(const ClewCsv *csv, guint column) {
    return clew_intern_repaired(clew_csv_unguard(clew_csv_cell(csv, column)));
}

static gboolean check_width(const Reader *reader, guint skipped, GError **error) {
    const ClewCsv *csv = reader->csv;
    guint n = reader->topology->n;
    if (csv->n_cells >= skipped + n && filled_width(csv) <= skipped + n)
        return TRUE;
    return clew_csv_fail(
        csv, error, "this row has %u values, but a square matrix of %u rows needs %u",
        (csv->n_cells < skipped + n ? csv->n_cells : filled_width(csv)) - skipped, n, n);
}

/* R leaves out the corner. */
static gboolean read_header(Reader *reader, GError **error) {
    guint skipped = filled_width(reader->csv) > reader->topology->n ? reader->skipped : 0;
    for (guint32 i = 0; i < reader->topology->n; i++)
        if (read_label(reader->csv, skipped + i))
            reader->topology->names[i] = read_label(reader->csv, skipped + i);
    return check_width(reader, skipped, error);
}

static gboolean read_row_label(Reader *reader, guint32 row, GError **error) {
    ClewQuark label = read_label(reader->csv, 0);
    ClewQuark *name = &reader->topology->names[row];
    if (label && reader->has_header &&
        g_ascii_strcasecmp(clew_quark_text(label), clew_quark_text(*name)) != 0)
        return clew_csv_fail(reader->csv, error,
                             "this row is '%s', but column %u is '%s'; both need one order",
                             clew_quark_text(label), row + 1, clew_quark_text(*name));
    *name = label ? label : *name;
    return TRUE;
}

static gboolean read_row(Reader *reader, guint32 row, GError **error) {
    ClewTopology *topology = reader->topology;
    if (!check_width(reader, reader->skipped, error) ||
        (reader->skipped && !read_row_label(reader, row, error)))
        return FALSE;
    for (guint32 column = 0; column < topology->n; column++) {
        const char *cell = clew_csv_cell(reader->csv, reader->skipped + column);
        if (clew_csv_is_missing(cell) || (row == column && g_str_equal(cell, "-")))
            continue;
        ClewValue value = clew_table_number(&reader->numbers, reader->csv, cell,
                                            topology->names[column], CLEW_CELL_ANY);
        if (value.kind == CLEW_NIL || clew_value_to_real(value) < 0)
            return clew_csv_fail(reader->csv, error, "value %u is '%.40s', which is %s", column + 1,
                                 clew_quark_text(read_label(reader->csv, reader->skipped + column)),
                                 value.kind == CLEW_NIL ? "no number" : "negative");
        clew_topology_set(topology, reader->metric, row, column, clew_value_to_real(value));
    }
    return TRUE;
}

static ClewTopology *read_rows(const Outline *outline, ClewMetric metric, GError **error) {
    g_auto(ClewCsv) csv;
    clew_csv_init(&csv, outline->start.path, outline->start.next,
                  (gsize)(outline->start.end - outline->start.next));
    csv.delimiter = outline->start.delimiter;
    csv.next_line = outline->start.next_line;
    gboolean is_numbered = !outline->text_above && !outline->text_beside &&
                           (outline->text_corner || outline->numbered_above);
    gboolean has_header = outline->text_above || is_numbered || outline->numbered_above;
    guint n = outline->n_rows - (guint)has_header;
    g_autoptr(ClewTopology) topology = clew_topology_new(csv.path, n, "matrix", error);
    if (!topology)
        return NULL;
    gboolean has_labels = outline->text_beside || is_numbered ||
                          (has_header && outline->first_width > n && outline->width >= n);
    Reader reader = {&csv, topology, metric, .has_header = has_header,
                     .skipped = (guint)has_labels};
    if (has_header && !(clew_csv_next_row(&csv, error) && read_header(&reader, error)))
        return NULL;
    for (guint32 row = 0; row < n; row++)
        if (!clew_csv_next_row(&csv, error) || !read_row(&reader, row, error))
            return NULL;
    if (!clew_table_numbers_check(&reader.numbers, csv.path, error) ||
        !clew_topology_finish(topology, csv.path, error))
        return NULL;
    return g_steal_pointer(&topology);
}

ClewTopology *clew_topology_read_matrix(const char *path, ClewMetric metric, GError **error) {
    g_autoptr(GBytes) raw = clew_file_load(path, error);
    if (!raw)
        return NULL;
    g_autoptr(GBytes) text = clew_decode_text(raw);
    gsize size = text ? g_bytes_get_size(text) : 0;
    const char *data = text ? clew_text_data(text) : "";
    g_auto(ClewCsv) csv;
    clew_csv_init(&csv, path, data, size);
    csv.delimiter = find_delimiter(data, size);
    Outline outline = {0};
    if (!make_outline(&csv, &outline, error))
        return NULL;
    if (outline.n_rows >= 2)
        return read_rows(&outline, metric, error);
    clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", path,
              g_bytes_get_size(raw) ? "neither a matrix, a measurement nor a trace"
                                    : "the file is empty");
    return NULL;
}
