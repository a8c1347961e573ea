/* A match's sheet as the window first shows it, opened down to its computed values while that
 * leaves it short. */
#include "report/page.h"
#include "view/outline/cells.h"

enum { MOST_ROWS = 300, MOST_COLUMNS = 16, MOST_LEVELS = 8 };

static gboolean has_values_below(const ClewTable *table, guint32 node) {
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        if (clew_table_column_is_computed(column) &&
            clew_id_set_next(column->holders, node + 1) < table->tree->end[node])
            return TRUE;
    }
    return FALSE;
}

/* Or some number above the most. */
static guint count_children(const ClewTree *tree, guint32 node) {
    guint n = 0;
    for (guint32 child = node + 1; child < tree->end[node] && n <= MOST_ROWS;
         child = tree->end[child])
        n++;
    return n;
}

static gboolean open_level(ClewOutline *outline, const ClewOutline *listed) {
    guint n_rows = listed->rows->len;
    for (guint i = 0; i < listed->rows->len; i++) {
        guint32 row = clew_ids_get(listed->rows, i);
        if (clew_row_is_heading(row) || !clew_outline_can_open(listed, row) ||
            clew_outline_is_open(listed, row) || !has_values_below(listed->table, row))
            continue;
        guint n_more = count_children(listed->table->tree, row);
        if (n_rows + n_more > MOST_ROWS)
            break;
        clew_outline_set_open(outline, listed, row, TRUE);
        n_rows += n_more;
    }
    return n_rows > listed->rows->len;
}

static ClewOutline *list_rows(const ClewTable *table) {
    g_autoptr(ClewOutline) outline = clew_outline_new(table);
    for (guint level = 0;; level++) {
        g_autoptr(ClewOutline) listed = clew_outline_copy(outline);
        clew_outline_list(listed, NULL);
        if (level == MOST_LEVELS || !open_level(outline, listed))
            return g_steal_pointer(&listed);
    }
}

/* Texts are redacted as values, before a cell cuts them short. */
static char *write_cell(const ClewPage *page, const ClewOutline *outline, guint32 row,
                        ClewQuark name) {
    g_auto(ClewArena) arena = {0};
    ClewValue value = clew_outline_value(outline, row, name);
    const ClewTableColumn *column = clew_table_find(outline->table, name);
    return page->redactor && column && (value.kind == CLEW_STRING || clew_value_has_items(value))
               ? clew_cell_text(clew_redact_items(page->redactor, value, &arena), column->unit)
               : clew_outline_cell(outline, row, name);
}

static void add_cell(ClewPage *page, const ClewOutline *outline, guint32 row, ClewQuark name) {
    const ClewTableColumn *column = clew_table_find(outline->table, name);
    g_autofree char *text = write_cell(page, outline, row, name);
    guint32 shade = column && column->classes && text && *text
                        ? clew_table_shade(outline->table, column, row)
                        : CLEW_NONE;
    g_string_append(page->html, "<td>");
    clew_page_add_briefly(page, NULL, text);
    if (shade != CLEW_NONE) {
        ClewColour colour = clew_shade_colour(column->classes, shade);
        g_string_append_printf(page->html, "<i style=\"background:#%02x%02x%02x\"></i>",
                               (guint)(255 * colour.red), (guint)(255 * colour.green),
                               (guint)(255 * colour.blue));
    }
    g_string_append(page->html, "</td>");
}

static void add_row(ClewPage *page, const ClewOutline *outline, guint32 row, const GArray *names) {
    g_autofree char *label = clew_outline_label(outline, row);
    g_autofree char *tag = g_strdup_printf("td class=\"words\" style=\"padding-left:%u.5em\"",
                                           clew_outline_depth(outline, row));
    g_string_append(page->html, "<tr>");
    clew_page_add_briefly(page, tag, label);
    for (guint i = 0; i < names->len; i++)
        add_cell(page, outline, row, clew_ids_get(names, i));
    g_string_append(page->html, "</tr>\n");
}

void clew_report_sheet(ClewPage *page, const ClewMatch *match) {
    g_autoptr(ClewTable) table = clew_table_new(match, page->wish->state->sheet, NULL);
    g_autoptr(ClewOutline) outline = list_rows(table);
    g_autoptr(GArray) names = clew_ids_new();
    g_autoptr(GString) withheld = g_string_new(NULL);
    g_string_append(page->html, "<div class=\"table\"><table><tr><th class=\"words\">node</th>");
    for (guint i = 0; i < outline->columns->len && names->len < MOST_COLUMNS; i++) {
        ClewQuark name = g_array_index(outline->columns, ClewOutlineColumn, i).name;
        if (name && clew_page_withholds(page, name)) {
            g_string_append(withheld, withheld->len ? ", " : "Left out, since they show data: ");
            g_string_append(withheld, clew_quark_text(name));
        } else if (name) {
            clew_ids_add(names, name);
            clew_page_add_briefly(page, "th", clew_column_title(table, name));
        }
    }
    g_string_append(page->html, "</tr>\n");
    guint i = 0;
    for (; i < MIN(outline->rows->len, MOST_ROWS) && clew_page_has_room(page); i++)
        add_row(page, outline, clew_ids_get(outline->rows, i), names);
    g_string_append(page->html, "</table></div>\n");
    clew_page_add_remainder(page, outline->rows->len - i, "row");
    if (withheld->len > 0)
        clew_page_add_briefly(page, "p class=\"dim\"", g_string_append_c(withheld, '.')->str);
}
