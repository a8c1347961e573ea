/* Finds the header of an event table and says what its columns mean. */
#pragma once

#include "formats/table/csv.h"
#include "history/builder.h"

/* What a column holds, if not a field of the history. */
enum {
    CLEW_COLUMN_TYPE = -1,
    CLEW_COLUMN_ID = -2,
    CLEW_COLUMN_PENDING = -3,
    CLEW_COLUMN_UNCERTAIN = -4,
    CLEW_COLUMN_NEIGHBOURS = -5,
    CLEW_COLUMN_FACTS = -6,
    CLEW_COLUMN_ROWS = -7,
    CLEW_COLUMN_UNNAMED = -8,
    CLEW_COLUMN_ROW_NUMBERS = -9, /* a first column without a name, as R and pandas write */
    CLEW_COLUMN_USER = -10,       /* until the field has its number */
};

typedef struct {
    int role; /* a field, or one of the above */
    ClewQuark name;
    ClewQuark last_text; /* rows repeat themselves, and this spares interning */
} ClewCsvColumn;

/* Skips titles, sets the delimiter and reads the header. Returns an array of ClewCsvColumn. */
GArray *clew_table_read_header(ClewCsv *csv, ClewBuilder *builder, GError **error);

/* Returns CLEW_NONE if there is no such column. */
guint clew_table_find_column(const GArray *columns, int role);

int clew_table_role_of(const char *name);

/* What an export calls a column. A user field named like another column gets a prefix. */
char *clew_table_heading(const ClewHistory *history, int role);
const char *clew_table_user_field_name(const char *heading);

/* Takes a letter or a word such as "send", in any case. */
gboolean clew_table_parse_type(const char *text, ClewType *type);
