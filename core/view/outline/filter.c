#include "view/outline/filter.h"

#include "base/error.h"
#include "tree/node.h"

typedef struct {
    const ClewTableColumn *column;
    const char *relation;
    const char *text;
    ClewValue number; /* nil if the text is none */
} Test;

static gboolean passes(const Test *test, ClewValue value) {
    int order;
    if (clew_value_is_number(value) && test->number.kind != CLEW_NIL) {
        order = clew_value_compare(&value, &test->number);
    } else {
        g_autofree char *text = clew_value_to_string(value);
        order = g_strcmp0(text, test->text);
    }
    if (test->relation[0] == '!')
        return order != 0;
    return strchr(test->relation, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL;
}

static ClewIdSet *keep_passing(const ClewTable *table, const Test *test) {
    const ClewTree *tree = table->tree;
    guint64 *kept = clew_bits_new(tree->n_nodes);
    clew_bits_set(kept, 0);
    for (guint32 node = 0; node < tree->n_nodes;) {
        ClewValue value = clew_table_get(table, test->column, node);
        if (value.kind == CLEW_NIL || !passes(test, value)) {
            node++;
            continue;
        }
        for (guint32 above = node; !clew_bits_get(kept, above); above = tree->parent[above])
            clew_bits_set(kept, above);
        clew_bits_set_range(kept, node, tree->end[node]);
        node = tree->end[node];
    }
    return clew_id_set_new(kept, tree->n_nodes);
}

/* A number as it stands, or as a cell writes it: "5 ms", "2kB". */
static ClewValue parse_quantity(const char *text, ClewUnit unit) {
    static const double sizes[] = {1e-9, 1e-6, 1e-3, 1e-2, 1, 1e3, 1e6, 1e9, 1e12};
    char *symbol;
    double number = g_ascii_strtod(text, &symbol);
    if (symbol == text || !*symbol)
        return clew_value_parse_number(text);
    symbol += strspn(symbol, " ");
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *one = clew_quantity_tick_text(sizes[i], unit, sizes[i]);
        const char *known = one[0] == '1' ? one + 1 + strspn(one + 1, " ") : "";
        if (g_str_equal(symbol, known) || (g_str_equal(symbol, "us") && g_str_equal(known, "µs")))
            return clew_real(sizes[i] < 1 ? number / round(1 / sizes[i]) : number * sizes[i]);
    }
    return clew_nil();
}

ClewIdSet *clew_table_filter(const ClewTable *table, const char *test, GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(\\w+)\\s*(==?|!=|<=?|>=?)\\s*(\\S.*?)\\s*$", test, 0, 0);
    if (g_strv_length(parts) < 4) {
        clew_fail(error, CLEW_ERROR_SCRIPT,
                  "a filter compares a column with a value, as rank >= 4");
        return NULL;
    }
    const ClewTableColumn *column = clew_table_find(table, clew_quark_find(parts[1]));
    if (!column && g_str_equal(parts[1], "rank"))
        column = clew_table_find(table, clew_quark_find("pid"));
    if (!column) {
        clew_fail(error, CLEW_ERROR_SCRIPT, "there is no column '%s'", parts[1]);
        return NULL;
    }
    return keep_passing(
        table, &(Test){column, parts[2], parts[3], parse_quantity(parts[3], column->unit)});
}
