#include "formats/table/chunks.h"

#include "formats/table/links.h"
#include "formats/table/numerals.h"

#include <string.h>

enum { REMEMBERED = 256 };

typedef enum { TAKES_NOTHING, TAKES_TYPE, TAKES_FLAG, TAKES_ID, TAKES_FIELD } Use;

/* A text that has been read before. An op's value also depends on its event's type. */
typedef struct {
    const char *text;
    guint32 length;
    ClewType type;
    ClewValue value;
} Memory;

struct ClewChunkColumn {
    Use use;
    gint64 limit; /* of the integers that stand for themselves */
    gboolean takes_seconds;
    guint8 flag;
    gint64 *codes;
    guint8 *kinds;
    Memory *memories;
};

static ClewChunkColumn new_column(int role) {
    ClewChunkColumn column = {role >= 0 ? TAKES_FIELD : TAKES_NOTHING,
                              role >= 0 ? clew_field_limit(role) : -1,
                              role >= CLEW_FIELD_TIME && role <= CLEW_FIELD_WAIT};
    if (role == CLEW_COLUMN_TYPE)
        column.use = TAKES_TYPE;
    if (role == CLEW_COLUMN_ID)
        column.use = TAKES_ID;
    if (role == CLEW_COLUMN_PENDING || role == CLEW_COLUMN_UNCERTAIN) {
        column.use = TAKES_FLAG;
        column.flag = role == CLEW_COLUMN_PENDING ? CLEW_FLAG_PENDING : CLEW_FLAG_UNCERTAIN;
    }
    column.codes = g_new(gint64, CLEW_CHUNK_ROWS);
    column.kinds = g_new(guint8, CLEW_CHUNK_ROWS);
    column.memories = g_new0(Memory, REMEMBERED);
    return column;
}

void clew_chunk_init(ClewChunk *chunk, const ClewCells *table) {
    *chunk = (ClewChunk){.cells.columns = g_array_copy(table->columns),
                         .flags = g_new(guint8, CLEW_CHUNK_ROWS),
                         .columns = g_new(ClewChunkColumn, table->columns->len)};
    chunk->cells.csv = (ClewCsv){table->csv.path, .delimiter = table->csv.delimiter};
    for (guint i = 0; i < table->columns->len; i++)
        chunk->columns[i] = new_column(clew_cells_column(table, i)->role);
}

void clew_chunk_clear(ClewChunk *chunk) {
    for (guint i = 0; chunk->columns && i < chunk->cells.columns->len; i++) {
        g_free(chunk->columns[i].codes);
        g_free(chunk->columns[i].kinds);
        g_free(chunk->columns[i].memories);
    }
    g_free(chunk->columns);
    g_free(chunk->flags);
    clew_cells_clear(&chunk->cells);
}

ClewCodes clew_chunk_codes(const ClewChunk *chunk, guint index) {
    return (ClewCodes){chunk->columns[index].codes, chunk->columns[index].kinds, chunk->n_rows};
}

static inline void put(const ClewChunkColumn *column, guint32 row, ClewKind kind, gint64 code) {
    column->codes[row] = code;
    column->kinds[row] = (guint8)kind;
}

static gboolean put_value(const ClewChunkColumn *column, guint32 row, ClewValue value) {
    gint64 code = value.kind == CLEW_STRING ? value.string : value.integer;
    put(column, row, value.kind, value.kind == CLEW_NIL ? CLEW_NIL_CODE : code);
    return value.kind == CLEW_NIL || code != CLEW_NIL_CODE;
}

/* The row that is being read. Every line of a chunk ends in '\n', which stops each scan. */
typedef struct {
    ClewChunk *chunk;
    const char *start;
    const char *end;   /* of the chunk */
    gboolean is_split; /* into the cells' own text */
} Line;

static gboolean split(Line *line) {
    ClewCsv *csv = &line->chunk->cells.csv;
    if (line->is_split)
        return TRUE;
    csv->next = line->start;
    csv->end = (const char *)memchr(line->start, '\n', (gsize)(line->end - line->start)) + 1;
    csv->next_line = line->chunk->n_rows + 1;
    return line->is_split = clew_csv_next_row(csv, NULL) && csv->next == csv->end;
}

/* The type may stand in a later column than the op. */
static gboolean read_slowly(Line *line, guint index, ClewValue *value, ClewType *type) {
    ClewCells *cells = &line->chunk->cells;
    return split(line) &&
           clew_table_parse_type(
               clew_cells_text(cells, clew_table_find_column(cells->columns, CLEW_COLUMN_TYPE)),
               type) &&
           clew_cells_read_field(cells, index, *type, G_MAXUINT32, value, NULL);
}

/* `type` is the row's, or CLEW_N_TYPES if it has not come yet. */
static gboolean read_text(Line *line, guint index, const char *text, guint32 length,
                          ClewType type) {
    const ClewChunkColumn *column = &line->chunk->columns[index];
    gboolean is_op = clew_cells_column(&line->chunk->cells, index)->role == CLEW_FIELD_OP;
    guint32 hash = length;
    for (guint32 i = length - MIN(length, 4); i < length; i++)
        hash = hash * 31 + (guint8)text[i];
    Memory *memory = &column->memories[(hash + (guint8)text[length / 2]) % REMEMBERED];
    if (memory->length != length || memcmp(memory->text, text, length) != 0 ||
        (is_op && memory->type != type)) {
        Memory fresh = {text, length};
        if (!read_slowly(line, index, &fresh.value, &fresh.type))
            return FALSE;
        *memory = fresh;
    }
    return put_value(column, line->chunk->n_rows, memory->value);
}

/* Returns the end of the cell, or NULL if a quote in it is not simply around all of it. */
static const char *find_end(const char *c, char delimiter) {
    if (*c == '"') {
        for (c++; *c != '"' && *c != '\n';)
            c++;
        return *c == '"' ? c + 1 : NULL;
    }
    while (*c != delimiter && *c != '\n' && *c != '\r' && *c != '"')
        c++;
    return c;
}

/* As clew_numeral_parse() reads it, once the chunk has shown that its decimal mark is the point.
 * Three digits may be thousands. */
static const char *read_fraction(const Line *line, const ClewChunkColumn *column, const char *text,
                                 const char *c, guint64 digits) {
    guint64 scale = 1;
    if (*c == '.' && line->chunk->cells.numbers.proven_at[0])
        for (c++; (guint8)(*c - '0') < 10; c++, scale *= 10)
            digits = digits * 10 + (guint64)(*c - '0');
    if (c - text > CLEW_MOST_EXACT_DIGITS || (scale == 1000 && *text != '0'))
        return NULL;
    put_value(column, line->chunk->n_rows, clew_real((double)digits / (double)scale));
    return c;
}

static inline gboolean ends_cell(char c, char delimiter) {
    return c == delimiter || c == '\n' || c == '\r';
}

typedef struct {
    ClewType type; /* CLEW_N_TYPES until it has come */
    guint8 flags;
} RowKind;

/* Any cell but an empty one or a plain integer. `c` is past its leading digits. Returns its end, or
 * NULL. */
static const char *read_other(Line *line, guint index, const char *text, const char *c,
                              guint64 digits, RowKind *kind) {
    const ClewChunkColumn *column = &line->chunk->columns[index];
    char delimiter = line->chunk->cells.csv.delimiter;
    if (column->use == TAKES_FLAG && c == text + 1 && digits <= 1) {
        kind->flags |= digits ? column->flag : 0;
        return c;
    }
    if (column->use == TAKES_ID && c > text && c - text <= CLEW_MOST_ID_DIGITS &&
        (*text != '0' || c == text + 1)) {
        put(column, line->chunk->n_rows, CLEW_INT, (gint64)digits);
        return c;
    }
    if (column->takes_seconds && c > text && (c = read_fraction(line, column, text, c, digits)) &&
        ends_cell(*c, delimiter))
        return c;
    if (!(c = find_end(text, delimiter)))
        return NULL;
    if (column->use == TAKES_FIELD)
        return read_text(line, index, text, (guint32)(c - text), kind->type) ? c : NULL;
    if (column->use != TAKES_TYPE)
        return clew_cells_column(&line->chunk->cells, index)->role == CLEW_COLUMN_ROW_NUMBERS &&
                       g_utf8_validate_len(text, (gsize)(c - text), NULL)
                   ? c
                   : NULL;
    return split(line) &&
                   clew_table_parse_type(clew_cells_text(&line->chunk->cells, index), &kind->type)
               ? c
               : NULL;
}

/* Returns the start of the next line, or NULL. */
static inline const char *read_line(Line *line, guint n_columns, char delimiter) {
    static const guint8 types_by_letter[256] = {
        ['W'] = 1 + CLEW_WRITE,      ['R'] = 1 + CLEW_READ,  ['M'] = 1 + CLEW_MULTICAST,
        ['C'] = 1 + CLEW_COLLECTIVE, ['P'] = 1 + CLEW_PHASE, ['U'] = 1 + CLEW_USER,
        ['O'] = 1 + CLEW_ONE_SIDED,  ['F'] = 1 + CLEW_FILE};
    const ClewChunkColumn *column = line->chunk->columns;
    guint32 row = line->chunk->n_rows;
    RowKind kind = {CLEW_N_TYPES};
    const char *c = line->start;
    for (guint index = 0;; column++, c++) {
        const char *text = c;
        guint64 digits = 0;
        for (guint8 digit; (digit = (guint8)(*c - '0')) < 10; c++)
            digits = digits * 10 + digit;
        if (c > text && (gint64)digits <= column->limit && c - text <= CLEW_MOST_EXACT_DIGITS &&
            ends_cell(*c, delimiter))
            put(column, row, CLEW_INT, (gint64)digits);
        else if (ends_cell(*text, delimiter))
            put(column, row, CLEW_NIL, CLEW_NIL_CODE);
        else if (column->use == TAKES_TYPE && types_by_letter[(guint8)*text] &&
                 ends_cell(text[1], delimiter))
            kind.type = types_by_letter[(guint8)*c++] - 1U;
        else if (!(c = read_other(line, index, text, c, digits, &kind)))
            return NULL;
        if (++index == n_columns)
            break;
        if (*c != delimiter)
            return NULL;
    }
    c += *c == '\r';
    line->chunk->flags[row] = kind.flags | (guint8)kind.type;
    return *c == '\n' && kind.type != CLEW_N_TYPES ? c + 1 : NULL;
}

void clew_chunk_read(ClewChunk *chunk, const char *start, const char *end) {
    ClewCells *cells = &chunk->cells;
    guint n_columns = cells->columns->len;
    const guint8 *pid_kinds =
        chunk->columns[clew_table_find_column(cells->columns, CLEW_FIELD_PID)].kinds;
    /* Reading a number can leave a note of its line, which has to be made anew for these lines. */
    cells->numbers = (ClewTableNumbers){0};
    for (guint i = 0; i < n_columns; i++)
        memset(chunk->columns[i].memories, 0, REMEMBERED * sizeof(Memory));
    chunk->start = start;
    for (chunk->n_rows = 0; start < end && chunk->n_rows < CLEW_CHUNK_ROWS; chunk->n_rows++) {
        const char *next = read_line(&(Line){chunk, start, end}, n_columns, cells->csv.delimiter);
        if (!next || pid_kinds[chunk->n_rows] != CLEW_INT)
            break;
        start = next;
    }
    cells->csv.next = start;
}
