#include "formats/table.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/csv.h"
#include "formats/table-links.h"

#include <string.h>

/* Columns that are no field of the history. */
enum { ROLE_TYPE = -1, ROLE_ID = -2, ROLE_PENDING = -3, ROLE_UNNAMED = -4 };
enum { ROWS_PER_PROGRESS_STEP = 1 << 16, SNIFFED_BYTES = 4096 };

typedef struct {
    int role; /* a field, or one of the above */
    GQuark name;
    GQuark last_text; /* rows repeat themselves, and this spares interning */
} Column;

typedef struct {
    ClewCsv *csv;
    ClewBuilder *builder;
    ClewTableLinks *links;
    GArray *columns;
    GArray *positions; /* by process: its events so far */
    guint pid_column, type_column, id_column, pending_column;
} Table;

gboolean clew_table_recognise(const char *path) {
    return !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static int role_of(Table *table, GQuark name) {
    static const struct {
        const char *name;
        int role;
    } specials[] = {
        {"type", ROLE_TYPE}, {"id", ROLE_ID}, {"pending", ROLE_PENDING}, {"name", CLEW_FIELD_OP}};
    if (!name)
        return ROLE_UNNAMED;
    for (gsize i = 0; i < G_N_ELEMENTS(specials); i++)
        if (g_ascii_strcasecmp(g_quark_to_string(name), specials[i].name) == 0)
            return specials[i].role;
    for (int field = 0; field < CLEW_N_FIELDS; field++)
        if (g_ascii_strcasecmp(g_quark_to_string(name), clew_field_name((ClewField)field)) == 0)
            return field;
    return (int)clew_builder_user_field(table->builder, name);
}

static guint find_column(const Table *table, int role) {
    for (guint i = 0; i < table->columns->len; i++)
        if (g_array_index(table->columns, Column, i).role == role)
            return i;
    return CLEW_NONE;
}

static gboolean read_header(Table *table, GError **error) {
    enum { MOST_COLUMNS = 4096 };
    GQuark repeated = 0;
    for (guint i = 0; i < MIN(table->csv->n_cells, MOST_COLUMNS); i++) {
        Column column = {.name = clew_intern_text(clew_csv_cell(table->csv, i), -1)};
        column.role = role_of(table, column.name);
        if (column.name && find_column(table, column.role) != CLEW_NONE)
            repeated = column.name;
        g_array_append_val(table->columns, column);
    }
    table->pid_column = find_column(table, CLEW_FIELD_PID);
    table->type_column = find_column(table, ROLE_TYPE);
    table->id_column = find_column(table, ROLE_ID);
    table->pending_column = find_column(table, ROLE_PENDING);
    if (table->pid_column == CLEW_NONE || table->type_column == CLEW_NONE)
        return clew_csv_fail(table->csv, error,
                             "not a trace: an event table starts with a header that has a '%s' "
                             "column",
                             table->pid_column == CLEW_NONE ? "pid" : "type");
    if (table->csv->n_cells > MOST_COLUMNS)
        return clew_csv_fail(table->csv, error, "more than the limit of %d columns", MOST_COLUMNS);
    return !repeated || clew_csv_fail(table->csv, error, "column '%s' repeats an earlier one",
                                      g_quark_to_string(repeated));
}

static gboolean refuse_cell(const Table *table, guint index, const char *expected, GError **error) {
    g_autofree char *valid = g_utf8_make_valid(clew_csv_cell(table->csv, index), -1);
    g_autoptr(GString) found = g_string_new(valid);
    clew_shorten(found, 0, 40);
    return clew_csv_fail(table->csv, error, "%s is '%s', but must be %s",
                         g_quark_to_string(g_array_index(table->columns, Column, index).name),
                         found->str, expected);
}

static gboolean read_whole(const Table *table, guint index, gint64 max, gint64 *whole,
                           GError **error) {
    ClewValue value = clew_value_parse_number(clew_csv_cell(table->csv, index));
    if (clew_value_to_int(value, whole) && *whole >= 0 && *whole <= max)
        return TRUE;
    g_autofree char *expected = g_strdup_printf("a whole number from 0 to %" G_GINT64_FORMAT, max);
    return refuse_cell(table, index, expected, error);
}

static ClewValue read_text(Column *column, const char *text) {
    if (!column->last_text || strcmp(text, g_quark_to_string(column->last_text)) != 0)
        column->last_text = clew_intern_text(text, -1);
    return clew_string(column->last_text);
}

static ClewValue read_number_or_text(Column *column, const char *text) {
    ClewValue value = clew_value_parse_number(text);
    gint64 whole;
    if (value.kind == CLEW_NIL)
        return read_text(column, text);
    return clew_value_to_int(value, &whole) ? clew_int(whole) : value;
}

/* The largest value of a field that counts, or -1 for the other fields. */
static gint64 largest_whole(int field, guint32 position) {
    switch (field) {
    case CLEW_FIELD_PEER:
        return CLEW_MAX_PROCESSES - 1;
    case CLEW_FIELD_POSTED:
        return position;
    case CLEW_FIELD_WILDCARD:
        return 1;
    case CLEW_FIELD_BYTES:
    case CLEW_FIELD_CAPACITY:
        return G_MAXINT64;
    default:
        return -1;
    }
}

static gboolean read_field(Table *table, guint index, guint32 row, guint32 position,
                           GError **error) {
    Column *column = &g_array_index(table->columns, Column, index);
    const char *text = clew_csv_cell(table->csv, index);
    int field = column->role;
    ClewValue value = clew_int(0);
    if (largest_whole(field, position) >= 0) {
        if (!read_whole(table, index, largest_whole(field, position), &value.integer, error))
            return FALSE;
    } else if (field >= CLEW_FIELD_TIME && field <= CLEW_FIELD_WAIT) {
        value = clew_value_parse_number(text);
        if (value.kind == CLEW_NIL)
            return refuse_cell(table, index, "a number of seconds", error);
        value = clew_real(clew_value_to_real(value));
    } else if (field == CLEW_FIELD_OP || field == CLEW_FIELD_CALL || field == CLEW_FIELD_SITE) {
        value = read_text(column, text);
    } else {
        value = read_number_or_text(column, text);
    }
    if (field == CLEW_FIELD_PEER)
        clew_builder_process(table->builder, (guint32)value.integer);
    clew_builder_set(table->builder, (guint)field, row, value);
    return TRUE;
}

static gboolean read_fields(Table *table, guint32 row, guint32 position, GError **error) {
    for (guint i = 0; i < table->csv->n_cells; i++) {
        if (!*clew_csv_cell(table->csv, i) || i == table->pid_column)
            continue;
        int role =
            i < table->columns->len ? g_array_index(table->columns, Column, i).role : ROLE_UNNAMED;
        if (role == ROLE_UNNAMED)
            return clew_csv_fail(table->csv, error, "cell %u has text but its column has no name",
                                 i + 1);
        if (role >= 0 && !read_field(table, i, row, position, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_type(const Table *table, ClewType *type, GError **error) {
    const char *text = clew_csv_cell(table->csv, table->type_column);
    for (*type = 0; *type < CLEW_N_TYPES; ++*type)
        if (g_ascii_toupper(*text) == CLEW_TYPE_LETTERS[*type] && !text[1])
            return TRUE;
    return refuse_cell(table, table->type_column, "one of W, R, M, C, P and U", error);
}

static gboolean read_row(Table *table, GError **error) {
    gint64 pid = 0;
    gint64 pending = 0;
    ClewType type;
    if (!read_whole(table, table->pid_column, CLEW_MAX_PROCESSES - 1, &pid, error) ||
        !read_type(table, &type, error))
        return FALSE;
    if (*clew_csv_cell(table->csv, table->pending_column) &&
        !read_whole(table, table->pending_column, 1, &pending, error))
        return FALSE;
    guint32 row = clew_builder_add(table->builder, (guint32)pid, type, error);
    if (row == CLEW_NONE)
        return FALSE;
    if (pid >= table->positions->len)
        g_array_set_size(table->positions, (guint)pid + 1);
    guint32 *position = &g_array_index(table->positions, guint32, pid);
    if (!read_fields(table, row, *position, error))
        return FALSE;
    if (pending)
        clew_builder_add_flags(table->builder, row, CLEW_FLAG_PENDING);
    if (pending && type != CLEW_WRITE && type != CLEW_MULTICAST)
        return TRUE;
    ++*position;
    const char *id = clew_csv_cell(table->csv, table->id_column);
    const char *fault = clew_table_links_add(table->links, row, id);
    return !fault || clew_csv_fail(table->csv, error, "id '%.40s' %s", id, fault);
}

static gboolean read_rows(Table *table, const ClewProgress *progress, GError **error) {
    ClewCsv *csv = table->csv;
    double size = (double)(csv->end - csv->next);
    GError *failure = NULL;
    guint64 n_rows = 0;
    for (; clew_csv_next_row(csv, &failure); n_rows++) {
        if (!(n_rows == 0 ? read_header(table, error) : read_row(table, error)))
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
    return n_rows > 1 || clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", csv->path,
                                   n_rows ? "the table has no events" : "the file is empty");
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

ClewHistory *clew_table_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(GBytes) bytes = load_file(path, error);
    if (!bytes)
        return NULL;
    gsize size = g_bytes_get_size(bytes);
    const char *data = size ? g_bytes_get_data(bytes, NULL) : "";
    if (memchr(data, '\0', MIN(size, SNIFFED_BYTES))) {
        clew_fail(error, CLEW_ERROR_INPUT,
                  "%s: not a trace: neither a bundle nor an event table in UTF-8", path);
        return NULL;
    }
    g_auto(ClewCsv) csv;
    clew_csv_init(&csv, path, data, size);
    g_autoptr(ClewBuilder) builder = clew_builder_new(path, "event table");
    g_autoptr(ClewTableLinks) links = clew_table_links_new(builder);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_autoptr(GArray) positions = g_array_new(FALSE, TRUE, sizeof(guint32));
    Table table = {.csv = &csv,
                   .builder = builder,
                   .links = links,
                   .columns = columns,
                   .positions = positions};
    if (!read_rows(&table, progress, error))
        return NULL;
    clew_table_links_finish(links);
    return clew_builder_finish(builder, CLEW_CYCLES_REFUSE, progress, error);
}
