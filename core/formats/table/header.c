#include "formats/table/header.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/text.h"
#include "formats/table/numerals.h"

#include <string.h>

#define USER_PREFIX "user:"

enum { MOST_COLUMNS = 4096, MOST_TITLE_LINES = 100, LONGEST_HEADER = 1 << 20 };

static const char delimiters[] = ",;\t|";

/* The first name of each role is the one that is written. */
static const struct {
    const char *name;
    int role;
} names[] = {
    {"type", CLEW_COLUMN_TYPE},
    {"id", CLEW_COLUMN_ID},
    {"pending", CLEW_COLUMN_PENDING},
    {"clew:uncertain", CLEW_COLUMN_UNCERTAIN},
    {"clew:neighbours", CLEW_COLUMN_NEIGHBOURS},
    {"clew:facts", CLEW_COLUMN_FACTS},
    {"clew:rows", CLEW_COLUMN_ROWS},
    /* Without the prefix these are the user's own, which no export may leave out. */
    {"clew:offset", CLEW_FIELD_OFFSET},
    {"clew:digest", CLEW_FIELD_DIGEST},
    {"clew:nans", CLEW_FIELD_NANS},
    {"clew:infinities", CLEW_FIELD_INFINITIES},
    {"clew:least", CLEW_FIELD_LEAST},
    {"clew:greatest", CLEW_FIELD_GREATEST},
    {"clew:total", CLEW_FIELD_TOTAL},
    {"clew:address", CLEW_FIELD_ADDRESS},
    {"clew:got_digest", CLEW_FIELD_GOT_DIGEST},
    {"clew:got_nans", CLEW_FIELD_GOT_NANS},
    {"clew:got_infinities", CLEW_FIELD_GOT_INFINITIES},
    {"clew:got_least", CLEW_FIELD_GOT_LEAST},
    {"clew:got_greatest", CLEW_FIELD_GOT_GREATEST},
    {"clew:got_total", CLEW_FIELD_GOT_TOTAL},
    {"clew:got_address", CLEW_FIELD_GOT_ADDRESS},
    {"name", CLEW_FIELD_OP},
    {"pid", CLEW_FIELD_PID},
    {"rank", CLEW_FIELD_PID},
};

char *clew_table_heading(const ClewHistory *history, int role) {
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].role == role)
            return g_strdup(names[i].name);
    const char *name = clew_quark_text(g_array_index(history->fields, ClewFieldColumn, role).name);
    gboolean clashes = role >= CLEW_N_FIELDS && (clew_table_role_of(name) != CLEW_COLUMN_USER ||
                                                 g_str_has_prefix(name, USER_PREFIX));
    return g_strconcat(clashes ? USER_PREFIX : "", name, NULL);
}

const char *clew_table_user_field_name(const char *heading) {
    gboolean has_prefix = g_str_has_prefix(heading, USER_PREFIX) && heading[strlen(USER_PREFIX)];
    return has_prefix ? heading + strlen(USER_PREFIX) : heading;
}

int clew_table_role_of(const char *name) {
    if (!*name)
        return CLEW_COLUMN_UNNAMED;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(name, names[i].name) == 0)
            return names[i].role;
    for (int field = 0; field < CLEW_FIELD_OFFSET; field++)
        if (g_ascii_strcasecmp(name, clew_field_name((ClewField)field)) == 0)
            return field;
    return CLEW_COLUMN_USER;
}

gboolean clew_table_parse_type(const char *text, ClewType *type) {
    static const char *const words[CLEW_N_TYPES][3] = {
        {"send", "write"}, {"recv", "read", "receive"},
        {"multicast"},     {"collective"},
        {"phase"},         {"user"},
        {"one-sided"},     {"file"},
    };
    for (*type = 0; *type < CLEW_N_TYPES; ++*type)
        if ((*text & ~0x20) == CLEW_TYPE_LETTERS[*type] && !text[1])
            return TRUE;
    for (*type = 0; *type < CLEW_N_TYPES; ++*type)
        for (gsize i = 0; i < G_N_ELEMENTS(words[0]) && words[*type][i]; i++)
            if (g_ascii_strcasecmp(text, words[*type][i]) == 0)
                return TRUE;
    return FALSE;
}

guint clew_table_find_column(const GArray *columns, int role) {
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, ClewCsvColumn, i).role == role)
            return i;
    return CLEW_NONE;
}

/* NumPy and gnuplot write their header as a comment. */
static const char *heading(const ClewCsv *csv, guint index) {
    const char *text = clew_csv_cell(csv, index);
    const char *bare = text + strspn(text, "# ");
    return index == 0 && *bare && clew_table_role_of(bare) != CLEW_COLUMN_USER ? bare : text;
}

static guint find_heading(const ClewCsv *csv, const char *name) {
    for (guint i = 0; i < csv->n_cells; i++)
        if (g_ascii_strcasecmp(heading(csv, i), name) == 0)
            return i;
    return CLEW_NONE;
}

static guint find_pid_heading(const ClewCsv *csv) {
    guint index = find_heading(csv, "pid");
    return index != CLEW_NONE ? index : find_heading(csv, "rank");
}

static const char *next_line(const char *c, const char *end) {
    while (c < end && *c != '\n' && *c != '\r')
        c++;
    if (c + 1 < end && c[0] == '\r' && c[1] == '\n')
        c++;
    return c + (c < end);
}

/* Reads the row that starts at a line, within a bound, since a title may open a quote. */
static gboolean read_line(ClewCsv *csv, const char *start, guint64 line) {
    const char *end = csv->end;
    csv->next = start;
    csv->next_line = line;
    csv->end = start + MIN(end - start, LONGEST_HEADER);
    gboolean read = clew_csv_next_row(csv, NULL) && (csv->next < csv->end || csv->end == end);
    csv->end = end;
    return read;
}

/* The line that is most like a header, and what it lacks. */
typedef struct {
    guint64 line;
    const char *missing;
    gboolean has_other;
} Miss;

static gboolean is_header(ClewCsv *csv, const char *start, guint64 line, Miss *miss) {
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        csv->delimiter = *delimiter;
        if (!read_line(csv, start, line))
            continue;
        gboolean has_pid = find_pid_heading(csv) != CLEW_NONE;
        gboolean has_type = find_heading(csv, "type") != CLEW_NONE;
        if (has_pid && has_type)
            return TRUE;
        if (!miss->has_other && (has_pid || has_type))
            *miss = (Miss){csv->line, has_pid ? "type" : "pid", TRUE};
    }
    return FALSE;
}

/* Sorting a sheet can move events above the header, where they would be lost as titles. */
static gboolean check_titles(ClewCsv *csv, const char *start, const char *header, GError **error) {
    guint pid_column = find_pid_heading(csv);
    guint type_column = find_heading(csv, "type");
    guint64 header_line = csv->line;
    guint64 line = 1;
    for (ClewType type; start < header; start = next_line(start, header))
        if (read_line(csv, start, line++) &&
            clew_table_parse_type(clew_csv_cell(csv, type_column), &type) &&
            clew_numeral_parse(clew_csv_cell(csv, pid_column)).value.kind != CLEW_NIL)
            return clew_csv_fail(csv, error,
                                 "an event stands above the header, which is on line "
                                 "%" G_GUINT64_FORMAT,
                                 header_line);
    return read_line(csv, header, line);
}

static gboolean is_blank(const char *c, const char *end) {
    while (c < end && g_ascii_isspace(*c))
        c++;
    return c == end;
}

/* Any file that no other reader knows comes here, so it may be no text at all. */
static gboolean check_encoding(const ClewCsv *csv, guint64 line, const char *start, const char *end,
                               GError **error) {
    g_autoptr(GError) failure = NULL;
    return clew_check_utf8(csv->path, line, start, (gsize)(end - start), &failure) ||
           clew_fail(
               error, CLEW_ERROR_INPUT,
               "%s. If it is no text, it is not a trace: neither a bundle, a packed trace nor "
               "an OTF2 anchor",
               failure->message);
}

static gboolean find_header(ClewCsv *csv, GError **error) {
    const char *first = csv->next;
    const char *start = first;
    Miss miss = {1, "pid", FALSE};
    if (is_blank(first, csv->end))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the file is empty", csv->path);
    for (guint64 line = 1; line <= MOST_TITLE_LINES + 1 && start < csv->end; line++) {
        const char *next = next_line(start, csv->end);
        if (!check_encoding(csv, line, start, next, error))
            return FALSE;
        if (is_header(csv, start, line, &miss))
            return check_titles(csv, first, start, error);
        start = next;
    }
    csv->line = miss.line;
    return clew_csv_fail(csv, error,
                         "not a trace: an event table starts with a header that has a '%s' column",
                         miss.missing);
}

static ClewCsvColumn read_column(const ClewCsv *csv, guint index, guint pid_column,
                                 ClewBuilder *builder) {
    const char *text = heading(csv, index);
    int role = clew_table_role_of(text);
    if (role == CLEW_COLUMN_UNNAMED)
        return (ClewCsvColumn){index == 0 ? CLEW_COLUMN_ROW_NUMBERS : role};
    /* Beside `pid`, a `rank` is the user's own. */
    if (index != pid_column && g_ascii_strcasecmp(text, "rank") == 0 &&
        g_ascii_strcasecmp(heading(csv, pid_column), "pid") == 0)
        role = CLEW_COLUMN_USER;
    ClewQuark name = clew_intern_text(clew_table_user_field_name(clew_csv_unguard(text)), -1);
    return (ClewCsvColumn){
        role == CLEW_COLUMN_USER ? (int)clew_builder_user_field(builder, name) : role, name};
}

GArray *clew_table_read_header(ClewCsv *csv, ClewBuilder *builder, GError **error) {
    if (!find_header(csv, error))
        return NULL;
    /* A spreadsheet may pad its rows to the width of the sheet. */
    while (!*clew_csv_cell(csv, csv->n_cells - 1))
        csv->n_cells--;
    if (csv->n_cells > MOST_COLUMNS) {
        clew_csv_fail(csv, error, "more than the limit of %d columns", MOST_COLUMNS);
        return NULL;
    }
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(ClewCsvColumn));
    guint pid_column = find_pid_heading(csv);
    for (guint i = 0; i < csv->n_cells; i++) {
        ClewCsvColumn column = read_column(csv, i, pid_column, builder);
        if (column.name && clew_table_find_column(columns, column.role) != CLEW_NONE) {
            clew_csv_fail(csv, error, "column '%s' repeats an earlier one",
                          clew_quark_text(column.name));
            return NULL;
        }
        g_array_append_val(columns, column);
    }
    return g_steal_pointer(&columns);
}
