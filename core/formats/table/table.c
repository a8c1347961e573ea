#include "formats/table/table.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/io/files.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/facts.h"
#include "formats/losses.h"
#include "formats/table/chunks.h"
#include "formats/table/epochs.h"
#include "formats/table/links.h"
#include "formats/table/tally.h"

#include <string.h>

/* Few rows are shorter than 8 bytes, so a chunk seldom has more than it can hold. */
enum { CHUNK_BYTES = 8 * CLEW_CHUNK_ROWS, MOST_WORKERS = 4, MOST_CHUNKED_COLUMNS = 100 };

typedef struct {
    ClewCells cells;
    ClewBuilder *builder;
    ClewTableLinks *links;
    ClewFacts facts;
    ClewRowTally tally;
    GError *late_post; /* a fault in `posted` that missing rows would explain */
    GArray *positions; /* by process: its events so far, if there is a column `posted` */
    guint pid_column, type_column, id_column, facts_column;
    const char *body; /* after the header */
    ClewChunk chunks[MOST_WORKERS];
    const ClewProgress *progress;
} Table;

/* The row being read. */
typedef struct {
    guint32 row;
    guint32 position;
    ClewType type;
} Event;

static void clear_table(Table *table) {
    clew_cells_clear(&table->cells);
    for (guint i = 0; i < MOST_WORKERS; i++)
        clew_chunk_clear(&table->chunks[i]);
    clew_table_links_free(table->links);
    clew_builder_free(table->builder);
    clew_facts_clear(&table->facts);
    g_clear_error(&table->late_post);
    g_array_unref(table->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, clear_table)

gboolean clew_table_recognise(const char *path) {
    return !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static const char *cell_at(const Table *table, guint index) {
    return clew_cells_text(&table->cells, index);
}

static gboolean read_field(Table *table, guint index, const Event *event, GError **error) {
    int field = clew_cells_column(&table->cells, index)->role;
    ClewValue value;
    if (!clew_cells_read_field(&table->cells, index, event->type, event->position, &value, error))
        return FALSE;
    if (field == CLEW_FIELD_PEER)
        clew_builder_process(table->builder, (guint32)value.integer);
    clew_builder_set(table->builder, (guint)field, event->row, value);
    return TRUE;
}

static gboolean read_posted(Table *table, guint index, const Event *event, GError **error) {
    if (table->tally.column == CLEW_NONE)
        return read_field(table, index, event, error);
    read_field(table, index, event, table->late_post ? NULL : &table->late_post);
    return TRUE;
}

static gboolean read_flag(Table *table, guint index, guint32 row, guint8 flag, GError **error) {
    gint64 truth = 0;
    if (!clew_cells_read_truth(&table->cells, index, &truth, error))
        return FALSE;
    clew_builder_add_flags(table->builder, row, truth ? flag : 0);
    return TRUE;
}

static gboolean refuse_ranks(const Table *table, guint index, const char *expected,
                             GError **error) {
    if (clew_rank_budget_holds(&table->facts.budget))
        return clew_cells_refuse(&table->cells, index, expected, error);
    return clew_csv_fail(&table->cells.csv, error, CLEW_TOO_MANY_RANKS);
}

static gboolean read_neighbours(Table *table, guint index, guint32 row, GError **error) {
    return clew_facts_read_neighbours(&table->facts, table->builder, row, cell_at(table, index)) ||
           refuse_ranks(table, index, "a set of ranks such as {0,4..6}", error);
}

static gboolean read_cell(Table *table, guint index, const Event *event, GError **error) {
    int role = index < table->cells.columns->len ? clew_cells_column(&table->cells, index)->role
                                                 : CLEW_COLUMN_UNNAMED;
    if (role < CLEW_N_FIELDS && clew_csv_is_missing(cell_at(table, index)))
        return TRUE;
    switch (role) {
    case CLEW_COLUMN_UNNAMED:
        return clew_csv_fail(&table->cells.csv, error,
                             "cell %u has text but its column has no name%s", index + 1,
                             table->cells.csv.delimiter == ',' && index >= table->cells.columns->len
                                 ? "; a cell with a comma needs quotes"
                                 : "");
    case CLEW_COLUMN_PENDING:
        return read_flag(table, index, event->row, CLEW_FLAG_PENDING, error);
    case CLEW_COLUMN_UNCERTAIN:
        return read_flag(table, index, event->row, CLEW_FLAG_UNCERTAIN, error);
    case CLEW_COLUMN_NEIGHBOURS:
        return read_neighbours(table, index, event->row, error);
    case CLEW_FIELD_POSTED:
        return read_posted(table, index, event, error);
    default:
        return role <= CLEW_FIELD_PID || read_field(table, index, event, error);
    }
}

static gboolean refuse_id(const Table *table, const char *id, const char *fault, GError **error) {
    return clew_csv_fail(&table->cells.csv, error, "id '%s' %s",
                         clew_quark_text(clew_intern_text(id, (gssize)strnlen(id, 40))), fault);
}

static gboolean link_event(Table *table, guint32 row, GError **error) {
    const char *id = cell_at(table, table->id_column);
    const char *fault = clew_table_links_add(table->links, row, clew_csv_is_missing(id) ? "" : id);
    return !fault || refuse_id(table, id, fault, error);
}

static guint32 *position_of(const Table *table, gint64 pid) {
    if (pid >= table->positions->len)
        g_array_set_size(table->positions, (guint)pid + 1);
    return &g_array_index(table->positions, guint32, pid);
}

static gboolean is_event(guint8 flags) {
    ClewType type = flags & CLEW_FLAG_TYPE;
    return !(flags & CLEW_FLAG_PENDING) || type == CLEW_WRITE || type == CLEW_MULTICAST;
}

static gboolean read_event(Table *table, GError **error) {
    gint64 pid = 0;
    Event event;
    if (!clew_cells_read_whole(&table->cells, table->pid_column, CLEW_MAX_PROCESSES - 1, &pid,
                               error))
        return FALSE;
    if (!clew_table_parse_type(cell_at(table, table->type_column), &event.type))
        return clew_cells_refuse(&table->cells, table->type_column,
                                 "one of W, R, M, C, P, U, O and F", error);
    event.row = clew_builder_add(table->builder, (guint32)pid, event.type, error);
    if (event.row == CLEW_NONE)
        return FALSE;
    event.position = *position_of(table, pid);
    for (guint i = 0; i < table->cells.csv.n_cells; i++)
        if (*cell_at(table, i) && !read_cell(table, i, &event, error))
            return FALSE;
    if (!is_event(clew_builder_peek(table->builder)->flags[event.row]))
        return TRUE;
    ++*position_of(table, pid);
    return link_event(table, event.row, error);
}

/* Files that were joined repeat their header. With other columns, it is refused as an event. */
static gboolean repeats_header(const Table *table) {
    for (guint i = 0; i < MAX(table->cells.columns->len, table->cells.csv.n_cells); i++) {
        ClewQuark name =
            i < table->cells.columns->len ? clew_cells_column(&table->cells, i)->name : 0;
        if (g_ascii_strcasecmp(cell_at(table, i), name ? clew_quark_text(name) : "") != 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean holds_only_facts(const Table *table) {
    for (guint i = 0; i < table->cells.csv.n_cells; i++)
        if (i != table->facts_column && i != table->tally.column && *cell_at(table, i))
            return FALSE;
    return TRUE;
}

/* In the first column, an event's own text may start with '#'. */
static gboolean is_comment(const Table *table) {
    ClewType type;
    const char *text = cell_at(table, 0);
    return (*text == '#' && !clew_table_parse_type(cell_at(table, table->type_column), &type) &&
            !clew_csv_is_missing(text)) ||
           (g_str_equal(text, "\x1a") && table->cells.csv.next == table->cells.csv.end);
}

static gboolean read_facts(Table *table, GError **error) {
    const char *fact = cell_at(table, table->facts_column);
    if (*fact && !clew_facts_read(&table->facts, table->builder, clew_csv_unguard(fact)))
        return refuse_ranks(table, table->facts_column, "a fact as `clew export` writes it", error);
    return !*cell_at(table, table->tally.column) ||
           clew_tally_read(&table->tally, &table->cells, error);
}

static gboolean read_row(Table *table, GError **error) {
    gboolean has_pid = g_ascii_isdigit(*cell_at(table, table->pid_column));
    if (!has_pid && repeats_header(table))
        return TRUE;
    if (!read_facts(table, error))
        return FALSE;
    if (!has_pid && holds_only_facts(table)) {
        table->tally.n_fact_rows++;
        return TRUE;
    }
    return (!has_pid && is_comment(table)) || read_event(table, error);
}

static gboolean read_rows_before(Table *table, const char *end, GError **error) {
    while (table->cells.csv.next < end) {
        g_autoptr(GError) failure = NULL;
        gboolean has_row = clew_csv_next_row(&table->cells.csv, &failure);
        if (clew_tally_breaks_off(&table->tally, &table->cells))
            return TRUE;
        if (failure) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        if (has_row && !read_row(table, error))
            return FALSE;
    }
    return TRUE;
}

static const gint64 *codes_of(const ClewChunk *chunk, int role) {
    guint index = clew_table_find_column(chunk->cells.columns, role);
    return index == CLEW_NONE ? NULL : clew_chunk_codes(chunk, index).codes;
}

/* Counts the chunk's events by process. Returns how many rows come before one that was posted too
 * late. */
static guint32 count_positions(const Table *table, const ClewChunk *chunk) {
    const gint64 *pids = codes_of(chunk, CLEW_FIELD_PID);
    const gint64 *posted = codes_of(chunk, CLEW_FIELD_POSTED);
    for (guint32 i = 0; posted && i < chunk->n_rows; i++) {
        guint32 *position = position_of(table, pids[i]);
        if (posted[i] > *position)
            return i;
        *position += (guint32)is_event(chunk->flags[i]);
    }
    return chunk->n_rows;
}

static gboolean link_chunk(Table *table, const ClewChunk *chunk, guint32 first, GError **error) {
    const gint64 *ids = codes_of(chunk, CLEW_COLUMN_ID);
    for (guint32 i = 0; i < chunk->n_rows; i++) {
        guint32 id = ids && ids[i] != CLEW_NIL_CODE ? (guint32)ids[i] : CLEW_NONE;
        const char *fault = is_event(chunk->flags[i])
                                ? clew_table_links_add_numbered(table->links, first + i, id)
                                : NULL;
        if (fault) {
            g_autofree char *text = g_strdup_printf("%u", id);
            table->cells.csv.line = table->cells.csv.next_line + i;
            return refuse_id(table, text, fault, error);
        }
    }
    return TRUE;
}

static gboolean take_chunk(Table *table, ClewChunk *chunk, GError **error) {
    ClewCsv *csv = &table->cells.csv;
    guint32 n_sound = count_positions(table, chunk);
    if (n_sound == 0)
        return TRUE;
    if (n_sound < chunk->n_rows) {
        chunk->cells.csv.next = chunk->start;
        for (chunk->n_rows = 0; chunk->n_rows < n_sound; chunk->n_rows++)
            chunk->cells.csv.next = (const char *)rawmemchr(chunk->cells.csv.next, '\n') + 1;
    }
    guint32 first = clew_builder_add_rows(table->builder, chunk->flags, chunk->n_rows, error);
    if (first == CLEW_NONE)
        return FALSE;
    for (guint i = 0; i < table->cells.columns->len; i++)
        if (clew_cells_column(&table->cells, i)->role >= 0)
            clew_builder_set_rows(table->builder, (guint)clew_cells_column(&table->cells, i)->role,
                                  first, clew_chunk_codes(chunk, i));
    if (!link_chunk(table, chunk, first, error))
        return FALSE;
    clew_table_numbers_merge(&table->cells.numbers, &chunk->cells.numbers, csv->next_line - 1);
    csv->next = chunk->cells.csv.next;
    csv->next_line += chunk->n_rows;
    return TRUE;
}

/* The start of the line that holds the chunk's first byte, if that is not far back. */
static const char *start_of_chunk(const Table *table, gsize item) {
    gsize offset = MIN(item * CHUNK_BYTES, (gsize)(table->cells.csv.end - table->body));
    gsize reach = MIN(offset, CHUNK_BYTES);
    const char *line_end = memrchr(table->body + offset - reach, '\n', reach);
    return line_end ? line_end + 1 : offset ? NULL : table->body;
}

static void prepare_chunk(gpointer data, guint worker, guint item) {
    Table *table = data;
    ClewChunk *chunk = &table->chunks[worker];
    const char *start = start_of_chunk(table, item);
    const char *end = start_of_chunk(table, (gsize)item + 1);
    if (!start || !end || !chunk->columns) {
        chunk->n_rows = 0;
        return;
    }
    clew_chunk_read(chunk, start, end);
}

/* A chunk is of no use if it began within a quoted cell. What it left is read row by row. */
static gboolean commit_chunk(gpointer data, guint worker, guint item, GError **error) {
    Table *table = data;
    ClewChunk *chunk = &table->chunks[worker];
    const ClewCsv *csv = &table->cells.csv;
    const char *end = start_of_chunk(table, (gsize)item + 1);
    double size = (double)(csv->end - table->body);
    if (chunk->n_rows > 0 && chunk->start == csv->next && !take_chunk(table, chunk, error))
        return FALSE;
    return read_rows_before(table, end ? end : table->body + (gsize)item * CHUNK_BYTES, error) &&
           clew_progress_step(table->progress, "Reading events",
                              (double)(csv->next - table->body) / MAX(size, 1), error);
}

static gboolean read_rows(Table *table, GError **error) {
    const ClewCsv *csv = &table->cells.csv;
    table->body = csv->next;
    guint n_chunks = (guint)((csv->end - csv->next) / CHUNK_BYTES + 1);
    ClewPipeline pipeline = {n_chunks, clew_count_workers(MIN(n_chunks, MOST_WORKERS)),
                             prepare_chunk, commit_chunk, table};
    for (guint i = 0; i < pipeline.n_workers && table->cells.columns->len <= MOST_CHUNKED_COLUMNS;
         i++)
        clew_chunk_init(&table->chunks[i], &table->cells);
    if (!clew_pipeline_run(&pipeline, error) || !read_rows_before(table, csv->end, error))
        return FALSE;
    if (clew_builder_count_processes(table->builder) == 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the table has no events%s", csv->path,
                         table->tally.column == CLEW_NONE ? ""
                                                          : "; it is an export that was cut off");
    return clew_table_numbers_check(&table->cells.numbers, csv->path, error);
}

/* Any rank's rows may be the missing ones, since the table may have been sorted or filtered. */
static gboolean note_missing_rows(Table *table, GError **error) {
    guint64 count =
        clew_tally_count_missing(&table->tally, table->builder, table->facts.gaps != NULL);
    if (count > 0) {
        clew_builder_add_gap(table->builder, "rows cut off or deleted since the export, at least",
                             count);
        clew_note_losses(table->builder, NULL);
        table->facts.breaks_cycles = TRUE;
    } else if (table->late_post) {
        g_propagate_error(error, g_steal_pointer(&table->late_post));
        return FALSE;
    }
    return TRUE;
}

static ClewHistory *read_table(Table *table, GError **error) {
    table->cells.columns = clew_table_read_header(&table->cells.csv, table->builder, error);
    if (!table->cells.columns)
        return NULL;
    table->pid_column = clew_table_find_column(table->cells.columns, CLEW_FIELD_PID);
    table->type_column = clew_table_find_column(table->cells.columns, CLEW_COLUMN_TYPE);
    table->id_column = clew_table_find_column(table->cells.columns, CLEW_COLUMN_ID);
    table->facts_column = clew_table_find_column(table->cells.columns, CLEW_COLUMN_FACTS);
    clew_tally_init(&table->tally, table->cells.columns);
    if (!read_rows(table, error))
        return NULL;
    clew_table_links_finish(table->links);
    if (!note_missing_rows(table, error))
        return NULL;
    ClewHistory *history = clew_builder_finish(
        table->builder, table->facts.breaks_cycles ? CLEW_CYCLES_BREAK : CLEW_CYCLES_REFUSE,
        table->progress, error);
    if (!history)
        return NULL;
    clew_facts_restore_gaps(&table->facts, history);
    clew_table_add_handovers(history);
    return history;
}

static gboolean is_zip(GBytes *bytes) {
    static const char magic[] = "PK\3\4";
    return g_bytes_get_size(bytes) >= strlen(magic) &&
           memcmp(clew_text_data(bytes), magic, strlen(magic)) == 0;
}

ClewHistory *clew_table_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(GBytes) bytes = clew_file_load(path, error);
    if (!bytes)
        return NULL;
    if (is_zip(bytes)) {
        clew_fail(
            error, CLEW_ERROR_INPUT,
            "%s: not a trace: it is a workbook or a zip file; save the sheet as CSV, or unzip it",
            path);
        return NULL;
    }
    /* Checking the encoding here would take a pass of its own. Rows do it as they are split. */
    g_autoptr(GBytes) text = clew_text_without_mark(bytes);
    g_auto(Table) table = {.builder = clew_builder_new(path, "event table"),
                           .facts.budget.n_bytes = g_bytes_get_size(text),
                           .progress = progress,
                           .positions = g_array_new(FALSE, TRUE, sizeof(guint32))};
    table.links = clew_table_links_new(table.builder);
    clew_csv_init(&table.cells.csv, path, clew_text_data(text), g_bytes_get_size(text));
    return read_table(&table, error);
}
