#include "formats/table/numbers.h"

#include "base/error.h"
#include "formats/table/numerals.h"

#include <string.h>

static void doubt(ClewDoubt doubts[2], char mark, const ClewCsv *csv, ClewQuark column,
                  const char *text) {
    if (!doubts[mark == ','].line)
        doubts[mark == ','] = (ClewDoubt){csv->line, column, clew_intern(text)};
}

/* The mark that goes with the delimiter, or 0 if either does. */
static char usual_mark(const ClewCsv *csv) {
    if (csv->delimiter == ',' || csv->delimiter == ';')
        return csv->delimiter == ',' ? '.' : ',';
    return '\0';
}

static ClewValue read_doubtful(ClewTableNumbers *numbers, const ClewCsv *csv, const char *text,
                               ClewQuark column, ClewCellKind kind, ClewNumeral numeral) {
    char mark = numeral.mark;
    gboolean is_usual = mark == usual_mark(csv);
    gboolean is_round = numeral.as_thousands % 1000 == 0;
    /* No count is 1.024, nor 1.000 with a mark that is foreign to the file. */
    if (kind == CLEW_CELL_WHOLE && !is_usual && (!is_round || csv->delimiter == ',')) {
        doubt(numbers->unless_denied, clew_other_mark(mark), csv, column, text);
        return clew_int(numeral.as_thousands);
    }
    gboolean is_likely = kind == CLEW_CELL_SECONDS || is_usual;
    doubt(is_likely ? numbers->unless_denied : numbers->needs_proof, mark, csv, column, text);
    return numeral.value;
}

/* Outside the columns for numbers, 10.100.200.101 is a host. */
static gboolean is_address(const char *text) {
    guint n_points = 0;
    for (; *text; text++)
        n_points += *text == '.';
    return n_points == 3;
}

ClewValue clew_table_number(ClewTableNumbers *numbers, const ClewCsv *csv, const char *text,
                            ClewQuark column, ClewCellKind kind) {
    ClewNumeral numeral = clew_numeral_parse(text);
    if (!numeral.mark)
        return numeral.value;
    if (numeral.as_thousands)
        return read_doubtful(numbers, csv, text, column, kind, numeral);
    if (kind == CLEW_CELL_ANY && is_address(text))
        return clew_nil();
    /* Beside decimal points, 1,2 is more likely a list. */
    if (kind == CLEW_CELL_ANY && numeral.mark == ',' && usual_mark(csv) != ',')
        doubt(numbers->unless_denied, ',', csv, column, text);
    if (!numbers->proven_at[numeral.mark == ','])
        numbers->proven_at[numeral.mark == ','] = csv->line;
    return numeral.value;
}

static void merge_doubt(ClewDoubt *own, ClewDoubt later, guint64 line_before) {
    if (!own->line && later.line)
        *own = (ClewDoubt){line_before + later.line, later.column, later.text};
}

void clew_table_numbers_merge(ClewTableNumbers *numbers, const ClewTableNumbers *later,
                              guint64 line_before) {
    for (int comma = 0; comma < 2; comma++) {
        if (!numbers->proven_at[comma] && later->proven_at[comma])
            numbers->proven_at[comma] = line_before + later->proven_at[comma];
        merge_doubt(&numbers->unless_denied[comma], later->unless_denied[comma], line_before);
        merge_doubt(&numbers->needs_proof[comma], later->needs_proof[comma], line_before);
    }
}

static gboolean refuse(const ClewDoubt *doubt, const char *path, const char *cause,
                       GError **error) {
    return clew_fail(
        error, CLEW_ERROR_INPUT,
        "%s:%" G_GUINT64_FORMAT ": %s is '%s', which is ambiguous: %s. Use one decimal "
        "mark and no thousands separators, and put an apostrophe before text",
        path, doubt->line, clew_quark_text(doubt->column), clew_quark_text(doubt->text), cause);
}

gboolean clew_table_numbers_check(const ClewTableNumbers *numbers, const char *path,
                                  GError **error) {
    for (int comma = 0; comma < 2; comma++) {
        const ClewDoubt *unproven = &numbers->needs_proof[comma];
        const ClewDoubt *denied = unproven->line ? unproven : &numbers->unless_denied[comma];
        if (denied->line && numbers->proven_at[!comma]) {
            g_autofree char *cause =
                g_strdup_printf("on line %" G_GUINT64_FORMAT " the decimal mark is a %s",
                                numbers->proven_at[!comma], comma ? "point" : "comma");
            return refuse(denied, path, cause, error);
        }
        if (unproven->line && !numbers->proven_at[comma])
            return refuse(unproven, path, "the mark may stand before decimals or thousands", error);
    }
    return TRUE;
}
