#include "topology/matrix-shape.h"

#include "base/error.h"
#include "formats/table/numerals.h"

#include <string.h>

/* What a pass over the rows finds. */
typedef struct {
    guint n_rows;
    guint first_width;
    guint width;                      /* the most of any later row */
    ClewLabels row, column;           /* the first of each */
    ClewLabels row_rest, column_rest; /* the same, after the corner */
    ClewLabels second_row_rest;
    gboolean has_text_corner, has_empty_corner;
    gboolean has_ids_above;
    double corner, second_diagonal; /* NaN for no number */
} Outline;

static double number_in(const char *cell) {
    ClewValue value = clew_numeral_parse(cell).value;
    return value.kind == CLEW_NIL ? (double)NAN : clew_value_to_real(value);
}

static gboolean is_text(const char *cell) {
    return !clew_csv_is_missing(cell) && !g_str_equal(cell, "-") && isnan(number_in(cell));
}

static void add_label(ClewLabels *labels, const char *cell) {
    double number = number_in(cell + (*cell == 'V' || *cell == 'X'));
    if (labels->n == 0)
        *labels = (ClewLabels){.first = number == 1, .counts = TRUE};
    labels->counts &= number == labels->first + labels->n++;
    labels->n_texts += (guint)is_text(cell);
}

static ClewLabels labels_in_row(const ClewCsv *csv, guint from) {
    ClewLabels labels = {0};
    for (guint i = from, width = clew_matrix_width(csv); i < width; i++)
        add_label(&labels, clew_csv_cell(csv, i));
    return labels;
}

/* A stray word among numbers is a faulty value. */
static gboolean are_names(ClewLabels labels) {
    return 2 * labels.n_texts > labels.n;
}

static gboolean count_alike(ClewLabels one, ClewLabels other) {
    return one.counts && other.counts && one.first == other.first && one.n == other.n;
}

/* Whether the cells after the corner are whole numbers, of which no two are the same. */
static gboolean are_ids(const ClewCsv *csv) {
    g_autoptr(GArray) ids = clew_ids_new();
    for (guint i = 1, width = clew_matrix_width(csv); i < width; i++) {
        double number = number_in(clew_csv_cell(csv, i));
        if (number != floor(number) || number < 0 || number > G_MAXUINT32)
            return FALSE;
        clew_ids_add(ids, (guint32)number);
    }
    guint n = ids->len;
    clew_ids_sort_unique(ids);
    return n > 1 && ids->len == n;
}

static void add_row(Outline *outline, const ClewCsv *csv) {
    const char *first = clew_csv_cell(csv, 0);
    add_label(&outline->column, first);
    if (outline->n_rows++ == 0) {
        outline->first_width = clew_matrix_width(csv);
        outline->row = labels_in_row(csv, 0);
        outline->row_rest = labels_in_row(csv, 1);
        outline->has_text_corner = is_text(first);
        outline->has_empty_corner = !*first;
        outline->has_ids_above = are_ids(csv);
        outline->corner = number_in(first);
        return;
    }
    if (outline->n_rows == 2) {
        outline->second_row_rest = labels_in_row(csv, 1);
        outline->second_diagonal = number_in(clew_csv_cell(csv, 1));
    }
    outline->width = MAX(outline->width, clew_matrix_width(csv));
    add_label(&outline->column_rest, first);
}

/* Words that are too few to be a header, even one without a corner. */
static gboolean is_title(const ClewMatrixRows *rows) {
    ClewLabels cells = labels_in_row(&rows->csv, 0);
    if (cells.n == 0 || cells.n_texts < cells.n)
        return FALSE;
    g_auto(ClewMatrixRows) next = clew_matrix_rows_from(rows);
    return cells.n == 1 ||
           (clew_matrix_next_row(&next, NULL) && cells.n + 1 < clew_matrix_width(&next.csv));
}

static gboolean make_outline(ClewMatrixRows *start, Outline *outline, GError **error) {
    g_auto(ClewMatrixRows) rows = clew_matrix_rows_from(start);
    GError *failure = NULL;
    while (clew_matrix_next_row(&rows, &failure)) {
        if (outline->n_rows > 0 || !is_title(&rows)) {
            add_row(outline, &rows.csv);
        } else {
            start->csv.next = rows.csv.next;
            start->csv.next_line = rows.csv.next_line;
        }
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static gboolean is_extreme(const ClewCsv *csv, guint from, guint column, ClewMetric metric) {
    double own = number_in(clew_csv_cell(csv, column));
    gboolean has_less = FALSE;
    gboolean has_more = FALSE;
    for (guint i = from; own > 0 && i < csv->n_cells; i++) {
        double other = number_in(clew_csv_cell(csv, i));
        has_less |= other < own;
        has_more |= other > own;
    }
    return !has_less || (metric == CLEW_BY_BANDWIDTH && !has_more);
}

/* In most rows, since a measured diagonal is noisy. */
static gboolean has_diagonal(const ClewMatrixShape *shape, ClewMetric metric, guint n_above,
                             guint n_beside) {
    g_auto(ClewMatrixRows) rows = clew_matrix_rows_from(&shape->start);
    int votes = 0;
    for (guint row = 0; clew_matrix_next_row(&rows, NULL); row++)
        if (row >= n_above)
            votes += is_extreme(&rows.csv, n_beside, row - n_above + n_beside, metric) ? 1 : -1;
    return votes > 0;
}

static gboolean set_labels(ClewMatrixShape *shape, gboolean above, gboolean beside) {
    shape->has_header = above;
    shape->has_row_labels = beside;
    return TRUE;
}

static gboolean has_labels_under_names(const Outline *outline, ClewMetric metric,
                                       const ClewMatrixShape *shape) {
    guint n = outline->n_rows - 1;
    return are_names(outline->column_rest) || outline->has_empty_corner || outline->width > n ||
           (outline->first_width > n && outline->width == n) ||
           (n > 2 && outline->column_rest.counts && !has_diagonal(shape, metric, 1, 0));
}

/* Returns whether words, or a corner that is no part of the diagonal, show the labels. */
static gboolean find_marked_labels(const Outline *outline, ClewMetric metric,
                                   ClewMatrixShape *shape) {
    guint n = outline->n_rows - 1;
    gboolean has_corner = outline->first_width == n + 1;
    if (are_names(outline->row_rest))
        return set_labels(shape, TRUE, has_labels_under_names(outline, metric, shape));
    if (are_names(outline->column_rest))
        return set_labels(shape,
                          has_corner ? outline->row_rest.counts || outline->has_empty_corner
                                     : outline->row.counts,
                          TRUE);
    gboolean marks_header =
        outline->has_empty_corner && (outline->row_rest.counts || !isnan(outline->second_diagonal));
    return (outline->has_text_corner || marks_header) && outline->has_ids_above &&
           set_labels(shape, TRUE, TRUE);
}

static gboolean refuse(const ClewMatrixShape *shape, const char *reason, GError **error) {
    g_auto(ClewMatrixRows) rows = clew_matrix_rows_from(&shape->start);
    clew_matrix_next_row(&rows, NULL);
    return clew_csv_fail(&rows.csv, error, "%s", reason);
}

/* The first row and column both count up after the corner, so it is square with or without them.
 * As values, labels from 0 would put two ranks no distance apart. Those from 1 are likely values if
 * they are only two, or if the next row counts up too, as for ranks in a line. */
static gboolean weigh_corner(const Outline *outline, ClewMatrixShape *shape, GError **error) {
    gboolean is_like_diagonal = (outline->corner == 0) == (outline->second_diagonal == 0) &&
                                !isnan(outline->corner) == !isnan(outline->second_diagonal);
    if (outline->row_rest.first == 0 || !is_like_diagonal)
        return set_labels(shape, TRUE, TRUE);
    shape->doubt = "Took the first row and column for values, though they count up like labels. If "
                   "they are labels, empty the corner.";
    return outline->n_rows == 3 || outline->second_row_rest.counts ||
           refuse(
               shape,
               "the matrix is ambiguous: its first row and column count up from 1, and may be "
               "labels or values. Empty the corner if they are labels, or else add a row of names",
               error);
}

static gboolean count_from_zero(ClewLabels labels) {
    return labels.counts && labels.first == 0 && labels.n > 2;
}

/* A labelled matrix that has lost a row or column may be square again. */
static gboolean has_stray_labels(const Outline *outline, ClewMetric metric,
                                 const ClewMatrixShape *shape) {
    guint n = outline->n_rows;
    gboolean counts = outline->column.counts || (outline->row.counts && outline->row.n == n) ||
                      (outline->row_rest.counts && outline->row_rest.n == n - 1);
    return count_from_zero(outline->row_rest) || count_from_zero(outline->column_rest) ||
           (n > 2 && counts && !has_diagonal(shape, metric, 0, 0));
}

/* Among numbers alone, labels are what counts up and is too much for a square. */
static gboolean find_counting_labels(const Outline *outline, ClewMetric metric,
                                     ClewMatrixShape *shape, GError **error) {
    guint n = outline->n_rows;
    guint width = MAX(outline->width, outline->first_width);
    if (n > 2 && count_alike(outline->row_rest, outline->column_rest))
        return weigh_corner(outline, shape, error);
    if (n > 2 && count_alike(outline->row, outline->column_rest) && width == n &&
        has_diagonal(shape, metric, 1, 1))
        return set_labels(shape, TRUE, TRUE);
    if (n > 2 && outline->row.counts && outline->row.n == n - 1 && width == n - 1)
        return set_labels(shape, has_diagonal(shape, metric, 1, 0), FALSE);
    if (outline->column.counts && width == n + 1)
        return set_labels(shape, FALSE, has_diagonal(shape, metric, 0, 1));
    return width > n || !has_stray_labels(outline, metric, shape) ||
           refuse(shape,
                  "the matrix is ambiguous: its first row or column counts up like labels, but "
                  "the rest does not fit them. Is a row or column missing or out of order? If not, "
                  "add a row of names",
                  error);
}

gboolean clew_matrix_find_shape(const ClewMatrixRows *text, ClewMetric metric,
                                ClewMatrixShape *shape, GError **error) {
    Outline outline = {0};
    *shape = (ClewMatrixShape){*text};
    if (!make_outline(&shape->start, &outline, error))
        return FALSE;
    if (outline.n_rows < 2)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", text->csv.path,
                         text->csv.next < text->csv.end
                             ? "neither a matrix, a measurement nor a trace"
                             : "the file is empty");
    if (!find_marked_labels(&outline, metric, shape) &&
        !find_counting_labels(&outline, metric, shape, error))
        return FALSE;
    shape->n = outline.n_rows - (guint)shape->has_header;
    if (shape->has_header)
        shape->above = outline.first_width > shape->n ? outline.row_rest : outline.row;
    if (shape->has_row_labels)
        shape->beside = shape->has_header ? outline.column_rest : outline.column;
    return TRUE;
}
