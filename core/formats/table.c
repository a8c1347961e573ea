#include "formats/table.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/collective-ops.h"
#include "formats/encoding.h"
#include "formats/facts.h"
#include "formats/table-header.h"
#include "formats/table-links.h"
#include "formats/table-numbers.h"

#include <string.h>

enum { ROWS_PER_PROGRESS_STEP = 1 << 16 };

typedef struct {
    ClewCsv csv;
    ClewBuilder *builder;
    ClewTableLinks *links;
    ClewTableNumbers numbers;
    ClewFacts facts;
    GArray *columns;   /* ClewTableColumn */
    GArray *positions; /* by process: its events so far */
    guint pid_column, type_column, id_column, facts_column;
} Table;

/* The row being read. */
typedef struct {
    guint32 row;
    guint32 position;
    ClewType type;
} Event;

static void clear_table(Table *table) {
    clew_csv_clear(&table->csv);
    clew_table_links_free(table->links);
    clew_builder_free(table->builder);
    clew_facts_clear(&table->facts);
    g_clear_pointer(&table->columns, g_array_unref);
    g_array_unref(table->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, clear_table)

gboolean clew_table_recognise(const char *path) {
    return !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static ClewTableColumn *column_at(const Table *table, guint index) {
    return &g_array_index(table->columns, ClewTableColumn, index);
}

static const char *cell_at(const Table *table, guint index) {
    return clew_csv_cell(&table->csv, index);
}

static gboolean refuse_cell(const Table *table, guint index, const char *expected, GError **error) {
    g_autofree char *valid = clew_repair_text(cell_at(table, index), strlen(cell_at(table, index)));
    g_autoptr(GString) found = g_string_new(valid);
    clew_shorten(found, 0, 40);
    return clew_csv_fail(&table->csv, error, "%s is '%s', but must be %s",
                         g_quark_to_string(column_at(table, index)->name),
                         *valid ? g_quark_to_string(clew_intern_text(found->str, -1)) : "",
                         expected);
}

static ClewValue read_number(Table *table, guint index, ClewCellKind kind) {
    const char *text = cell_at(table, index);
    /* In a column for numbers, a spreadsheet's apostrophe cannot mean text. */
    text += kind != CLEW_CELL_ANY && *text == '\'';
    return clew_table_number(&table->numbers, &table->csv, text, column_at(table, index)->name,
                             kind);
}

static gboolean read_whole(Table *table, guint index, gint64 max, gint64 *whole, GError **error) {
    ClewValue value = read_number(table, index, CLEW_CELL_WHOLE);
    if (clew_value_to_int(value, whole) && *whole >= 0 && *whole <= max)
        return TRUE;
    g_autofree char *expected = g_strdup_printf("a whole number from 0 to %" G_GINT64_FORMAT, max);
    return refuse_cell(table, index, expected, error);
}

static gboolean read_truth(Table *table, guint index, gint64 *truth, GError **error) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (gsize i = 0; g_ascii_isalpha(*cell_at(table, index)) && i < G_N_ELEMENTS(words); i++) {
        *truth = (gint64)(i % 2);
        if (g_ascii_strcasecmp(cell_at(table, index), words[i]) == 0)
            return TRUE;
    }
    return read_whole(table, index, 1, truth, error);
}

static ClewValue read_text(const Table *table, guint index) {
    ClewTableColumn *column = column_at(table, index);
    const char *text = clew_csv_unguard(cell_at(table, index));
    if (!column->last_text || strcmp(text, g_quark_to_string(column->last_text)) != 0) {
        g_autofree char *valid = clew_repair_text(text, strlen(text));
        column->last_text = clew_intern_text(valid, -1);
    }
    return clew_string(column->last_text);
}

/* "Barrier" is MPI's barrier, but a phase or user event is named by the user. */
static ClewValue read_op(const Table *table, guint index, ClewType type) {
    int known = type < CLEW_PHASE ? clew_collective_op_find(cell_at(table, index)) : -1;
    if (known < 0)
        return read_text(table, index);
    return clew_string(g_quark_from_static_string(clew_collective_op_name((guint)known)));
}

static ClewValue read_number_or_text(Table *table, guint index) {
    ClewValue value = read_number(table, index, CLEW_CELL_ANY);
    gint64 whole;
    if (value.kind == CLEW_NIL)
        return read_text(table, index);
    return clew_value_to_int(value, &whole) ? clew_int(whole) : value;
}

/* The two communicators that every run has are the same in any letter case. */
static ClewValue read_comm(Table *table, guint index) {
    static const char *const names[] = {"world", "self"};
    const char *text = cell_at(table, index);
    for (gsize i = 0; g_ascii_isupper(*text) && i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(text, names[i]) == 0)
            return clew_string(g_quark_from_static_string(names[i]));
    return read_number_or_text(table, index);
}

static gboolean read_seconds(Table *table, guint index, ClewValue *value, GError **error) {
    *value = read_number(table, index, CLEW_CELL_SECONDS);
    if (value->kind == CLEW_NIL)
        return refuse_cell(table, index, "a number of seconds", error);
    *value = clew_real(clew_value_to_real(*value));
    return TRUE;
}

static gboolean read_value(Table *table, guint index, const Event *event, ClewValue *value,
                           GError **error) {
    switch (column_at(table, index)->role) {
    case CLEW_FIELD_PEER:
        return read_whole(table, index, CLEW_MAX_PROCESSES - 1, &value->integer, error);
    case CLEW_FIELD_POSTED:
        return read_whole(table, index, event->position, &value->integer, error);
    case CLEW_FIELD_BYTES:
    case CLEW_FIELD_CAPACITY:
        return read_whole(table, index, G_MAXINT64, &value->integer, error);
    case CLEW_FIELD_WILDCARD:
        return read_truth(table, index, &value->integer, error);
    case CLEW_FIELD_TIME:
    case CLEW_FIELD_DURATION:
    case CLEW_FIELD_WAIT:
        return read_seconds(table, index, value, error);
    case CLEW_FIELD_OP:
        *value = read_op(table, index, event->type);
        return TRUE;
    case CLEW_FIELD_COMM:
        *value = read_comm(table, index);
        return TRUE;
    case CLEW_FIELD_CALL:
    case CLEW_FIELD_SITE:
        *value = read_text(table, index);
        return TRUE;
    default:
        *value = read_number_or_text(table, index);
        return TRUE;
    }
}

static gboolean read_field(Table *table, guint index, const Event *event, GError **error) {
    int field = column_at(table, index)->role;
    ClewValue value = clew_int(0);
    if (!read_value(table, index, event, &value, error))
        return FALSE;
    if (field == CLEW_FIELD_PEER)
        clew_builder_process(table->builder, (guint32)value.integer);
    clew_builder_set(table->builder, (guint)field, event->row, value);
    return TRUE;
}

static gboolean read_flag(Table *table, guint index, guint32 row, guint8 flag, GError **error) {
    gint64 truth = 0;
    if (!read_truth(table, index, &truth, error))
        return FALSE;
    clew_builder_add_flags(table->builder, row, truth ? flag : 0);
    return TRUE;
}

static gboolean read_neighbours(Table *table, guint index, guint32 row, GError **error) {
    g_autoptr(GArray) ranks = clew_ids_new();
    if (!clew_parse_rank_set(cell_at(table, index), ranks))
        return refuse_cell(table, index, "a set of ranks such as {0,4..6}", error);
    for (guint i = 0; i < ranks->len; i++)
        clew_builder_add_neighbour(table->builder, row, clew_ids_get(ranks, i));
    return TRUE;
}

static gboolean read_cell(Table *table, guint index, const Event *event, GError **error) {
    int role = index < table->columns->len ? column_at(table, index)->role : CLEW_COLUMN_UNNAMED;
    if (role < CLEW_N_FIELDS && clew_csv_is_missing(cell_at(table, index)))
        return TRUE;
    switch (role) {
    case CLEW_COLUMN_UNNAMED:
        return clew_csv_fail(&table->csv, error, "cell %u has text but its column has no name%s",
                             index + 1,
                             table->csv.delimiter == ',' && index >= table->columns->len
                                 ? "; a cell with a comma needs quotes"
                                 : "");
    case CLEW_COLUMN_PENDING:
        return read_flag(table, index, event->row, CLEW_FLAG_PENDING, error);
    case CLEW_COLUMN_UNCERTAIN:
        return read_flag(table, index, event->row, CLEW_FLAG_UNCERTAIN, error);
    case CLEW_COLUMN_NEIGHBOURS:
        return read_neighbours(table, index, event->row, error);
    default:
        return role <= CLEW_FIELD_PID || read_field(table, index, event, error);
    }
}

static gboolean link_event(Table *table, guint32 row, GError **error) {
    const char *id = cell_at(table, table->id_column);
    const char *fault = clew_table_links_add(table->links, row, clew_csv_is_missing(id) ? "" : id);
    return !fault ||
           clew_csv_fail(&table->csv, error, "id '%s' %s",
                         g_quark_to_string(clew_intern_text(id, (gssize)strnlen(id, 40))), fault);
}

static gboolean read_event(Table *table, GError **error) {
    gint64 pid = 0;
    Event event;
    if (!read_whole(table, table->pid_column, CLEW_MAX_PROCESSES - 1, &pid, error))
        return FALSE;
    if (!clew_table_parse_type(cell_at(table, table->type_column), &event.type))
        return refuse_cell(table, table->type_column, "one of W, R, M, C, P and U", error);
    event.row = clew_builder_add(table->builder, (guint32)pid, event.type, error);
    if (event.row == CLEW_NONE)
        return FALSE;
    if (pid >= table->positions->len)
        g_array_set_size(table->positions, (guint)pid + 1);
    event.position = clew_ids_get(table->positions, (gsize)pid);
    for (guint i = 0; i < table->csv.n_cells; i++)
        if (*cell_at(table, i) && !read_cell(table, i, &event, error))
            return FALSE;
    gboolean is_pending = clew_builder_peek(table->builder)->flags[event.row] & CLEW_FLAG_PENDING;
    if (is_pending && event.type != CLEW_WRITE && event.type != CLEW_MULTICAST)
        return TRUE;
    g_array_index(table->positions, guint32, pid)++;
    return link_event(table, event.row, error);
}

/* Files that were joined repeat their header. With other columns, it is refused as an event. */
static gboolean repeats_header(const Table *table) {
    for (guint i = 0; i < MAX(table->columns->len, table->csv.n_cells); i++) {
        GQuark name = i < table->columns->len ? column_at(table, i)->name : 0;
        if (g_ascii_strcasecmp(cell_at(table, i), name ? g_quark_to_string(name) : "") != 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean has_text_only_in(const Table *table, guint index) {
    for (guint i = 0; i < table->csv.n_cells; i++)
        if (i != index && *cell_at(table, i))
            return FALSE;
    return TRUE;
}

/* In the first column, an event's own text may start with '#'. */
static gboolean is_comment(const Table *table) {
    ClewType type;
    const char *text = cell_at(table, 0);
    return (*text == '#' && !clew_table_parse_type(cell_at(table, table->type_column), &type) &&
            !clew_csv_is_missing(text)) ||
           (g_str_equal(text, "\x1a") && table->csv.next == table->csv.end);
}

static gboolean read_row(Table *table, GError **error) {
    const char *fact = cell_at(table, table->facts_column);
    if (*fact && !repeats_header(table) &&
        !clew_facts_read(&table->facts, table->builder, clew_csv_unguard(fact)))
        return refuse_cell(table, table->facts_column, "a fact as `clew export` writes it", error);
    if (!g_ascii_isdigit(*cell_at(table, table->pid_column)) &&
        (has_text_only_in(table, table->facts_column) || is_comment(table) ||
         repeats_header(table)))
        return TRUE;
    return read_event(table, error);
}

static gboolean read_rows(Table *table, const ClewProgress *progress, GError **error) {
    ClewCsv *csv = &table->csv;
    double size = (double)(csv->end - csv->next);
    GError *failure = NULL;
    for (guint64 n_rows = 0; clew_csv_next_row(csv, &failure); n_rows++) {
        if (!read_row(table, error))
            return FALSE;
        if (n_rows % ROWS_PER_PROGRESS_STEP == 0 &&
            !clew_progress_step(progress, "Reading events",
                                1 - (double)(csv->end - csv->next) / size, error))
            return FALSE;
    }
    if (failure) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    if (clew_builder_count_processes(table->builder) == 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the table has no events", csv->path);
    return clew_table_numbers_check(&table->numbers, csv->path, error);
}

static ClewHistory *read_table(Table *table, const ClewProgress *progress, GError **error) {
    table->columns = clew_table_read_header(&table->csv, table->builder, error);
    if (!table->columns)
        return NULL;
    table->pid_column = clew_table_find_column(table->columns, CLEW_FIELD_PID);
    table->type_column = clew_table_find_column(table->columns, CLEW_COLUMN_TYPE);
    table->id_column = clew_table_find_column(table->columns, CLEW_COLUMN_ID);
    table->facts_column = clew_table_find_column(table->columns, CLEW_COLUMN_FACTS);
    if (!read_rows(table, progress, error))
        return NULL;
    clew_table_links_finish(table->links);
    ClewHistory *history = clew_builder_finish(
        table->builder, table->facts.breaks_cycles ? CLEW_CYCLES_BREAK : CLEW_CYCLES_REFUSE,
        progress, error);
    if (history)
        clew_facts_restore_gaps(&table->facts, history);
    return history;
}

/* A pipe cannot be mapped. */
static GBytes *load_file(const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        return file ? g_mapped_file_get_bytes(file) : NULL;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, error);
}

static void refuse_binary(const char *path, GBytes *bytes, GError **error) {
    gboolean is_zip =
        g_bytes_get_size(bytes) > 2 && !memcmp(g_bytes_get_data(bytes, NULL), "PK", 2);
    clew_fail(error, CLEW_ERROR_INPUT, "%s: not a trace: %s", path,
              is_zip ? "it is a workbook or a zip file; save the sheet as CSV, or unzip it"
                     : "neither a bundle, a packed trace, an OTF2 anchor nor an event table");
}

ClewHistory *clew_table_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(GBytes) bytes = load_file(path, error);
    if (!bytes)
        return NULL;
    g_autoptr(GBytes) text = clew_decode_text(bytes);
    if (!text) {
        refuse_binary(path, bytes, error);
        return NULL;
    }
    gsize size = g_bytes_get_size(text);
    g_auto(Table) table = {.builder = clew_builder_new(path, "event table"),
                           .positions = g_array_new(FALSE, TRUE, sizeof(guint32))};
    table.links = clew_table_links_new(table.builder);
    clew_csv_init(&table.csv, path, size ? g_bytes_get_data(text, NULL) : "", size);
    return read_table(&table, progress, error);
}
