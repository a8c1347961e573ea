#include "view/filter.h"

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

ClewIdSet *clew_table_filter(const ClewTable *table, const char *test, GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(\\w+)\\s*(==?|!=|<=?|>=?)\\s*(\\S.*?)\\s*$", test, 0, 0);
    if (g_strv_length(parts) < 4) {
        clew_fail(error, CLEW_ERROR_SCRIPT, "a filter compares a column with a value, as pid >= 4");
        return NULL;
    }
    const ClewTableColumn *column = clew_table_find(table, clew_quark_find(parts[1]));
    if (!column) {
        clew_fail(error, CLEW_ERROR_SCRIPT, "there is no column '%s'", parts[1]);
        return NULL;
    }
    return keep_passing(table,
                        &(Test){column, parts[2], parts[3], clew_value_parse_number(parts[3])});
}
