/* Reads a square matrix as spreadsheets, R and Python save it. */
#include "base/io/encoding.h"
#include "base/text.h"
#include "formats/table/numbers.h"
#include "topology/matrix-shape.h"

typedef struct {
    const ClewMatrixShape *shape;
    const ClewCsv *csv;
    ClewTopology *topology;
    ClewMetric metric;
    ClewTableNumbers numbers;
    guint skipped; /* 1 if each row starts with its label */
} Reader;

static ClewQuark read_text(const ClewCsv *csv, guint column) {
    return clew_intern_text(clew_csv_unguard(clew_csv_cell(csv, column)), -1);
}

/* NumPy writes the label 1 as 1.000000000000000000e+00. */
static ClewQuark read_label(const ClewCsv *csv, guint column, ClewLabels labels, guint32 rank) {
    if (!labels.counts || labels.n_texts > 0)
        return read_text(csv, column);
    g_autofree char *number = g_strdup_printf("%u", labels.first + rank);
    return clew_intern(number);
}

static gboolean check_width(const Reader *reader, guint skipped, GError **error) {
    const ClewCsv *csv = reader->csv;
    guint n = reader->topology->n;
    guint width = clew_matrix_width(csv);
    if (csv->n_cells >= skipped + n && width <= skipped + n)
        return TRUE;
    return clew_csv_fail(csv, error,
                         "this row has %u values, but a square matrix of %u rows needs %u",
                         (csv->n_cells < skipped + n ? csv->n_cells : width) - skipped, n, n);
}

/* R leaves out the corner, and calls columns that have no names V1, V2 and so on. */
static gboolean read_header(Reader *reader, GError **error) {
    ClewLabels labels = reader->shape->above;
    guint skipped = clew_matrix_width(reader->csv) > reader->topology->n ? reader->skipped : 0;
    gboolean are_nameless = labels.counts && labels.n_texts > 0;
    for (guint32 i = 0; i < reader->topology->n && !are_nameless; i++) {
        ClewQuark label = read_label(reader->csv, skipped + i, labels, i);
        reader->topology->names[i] = label ? label : reader->topology->names[i];
    }
    return check_width(reader, skipped, error);
}

/* Labels that only count agree with any names, and give way to them. */
static gboolean read_row_label(Reader *reader, guint32 row, GError **error) {
    const ClewMatrixShape *shape = reader->shape;
    ClewQuark label = read_label(reader->csv, 0, shape->beside, row);
    ClewQuark *name = &reader->topology->names[row];
    if (!label || (shape->has_header && shape->beside.counts && shape->beside.n_texts == 0))
        return TRUE;
    if (shape->has_header && !(shape->above.counts && shape->beside.n_texts > 0) &&
        g_ascii_strcasecmp(clew_quark_text(label), clew_quark_text(*name)) != 0)
        return clew_csv_fail(reader->csv, error,
                             "this row is '%s', but column %u is '%s'; both need one order",
                             clew_quark_text(label), row + 1, clew_quark_text(*name));
    *name = label;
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
                                 clew_quark_text(read_text(reader->csv, reader->skipped + column)),
                                 value.kind == CLEW_NIL ? "no number" : "negative");
        clew_topology_set(topology, reader->metric, row, column, clew_value_to_real(value));
    }
    return TRUE;
}

static ClewTopology *read_rows(const ClewMatrixRows *text, ClewMetric metric, GError **error) {
    const char *path = text->csv.path;
    ClewMatrixShape shape;
    if (!clew_matrix_find_shape(text, metric, &shape, error))
        return NULL;
    g_autoptr(ClewTopology) topology = clew_topology_new(path, shape.n, "matrix", error);
    if (!topology)
        return NULL;
    topology->doubt = shape.doubt;
    g_auto(ClewMatrixRows) rows = clew_matrix_rows_from(&shape.start);
    Reader reader = {&shape, &rows.csv, topology, metric, .skipped = (guint)shape.has_row_labels};
    if (shape.has_header && !(clew_matrix_next_row(&rows, error) && read_header(&reader, error)))
        return NULL;
    for (guint32 row = 0; row < shape.n; row++)
        if (!clew_matrix_next_row(&rows, error) || !read_row(&reader, row, error))
            return NULL;
    if (!clew_table_numbers_check(&reader.numbers, path, error) ||
        !clew_topology_finish(topology, path, error))
        return NULL;
    return g_steal_pointer(&topology);
}

/* Two blanks in a row stand around an empty cell, unless that leaves no square. */
ClewTopology *clew_topology_read_matrix(const char *path, ClewMetric metric, GError **error) {
    g_autoptr(GBytes) bytes = clew_load_text(path, error);
    if (!bytes)
        return NULL;
    ClewMatrixRows text = clew_matrix_rows_of(path, bytes);
    ClewTopology *topology = text.csv.delimiter == ' ' ? read_rows(&text, metric, NULL) : NULL;
    text.is_aligned = text.csv.delimiter == ' ';
    return topology ? topology : read_rows(&text, metric, error);
}
