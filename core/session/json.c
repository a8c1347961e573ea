#include "session/json.h"

#include "tree/node.h"

static void add_text(json_object *object, const char *key, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_object_add(object, key, json_object_new_string(valid));
}

static void add_int(json_object *object, const char *key, gint64 integer) {
    json_object_object_add(object, key, json_object_new_int64(integer));
}

json_object *clew_json_begin_report(const ClewStatement *statement) {
    json_object *object = json_object_new_object();
    guint line;
    guint column;
    clew_span_locate(statement->span, &line, &column);
    add_text(object, "kind", clew_statement_kind_name(statement->kind));
    add_text(object, "file", statement->span.source->name);
    add_int(object, "line", line);
    if (statement->name.text)
        add_text(object, "name", clew_word_text(statement->name));
    return object;
}

void clew_json_end_report(const ClewReport *report) {
    json_object *output = json_object_new_array();
    json_object *detail = json_object_new_array();
    g_auto(GStrv) lines = g_strsplit(report->text->str, "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++) {
        gboolean is_detail = g_str_has_prefix(*line, "  ");
        json_object_array_add(is_detail ? detail : output,
                              json_object_new_string(is_detail ? *line + 2 : *line));
    }
    add_text(report->json, "statement", report->source);
    json_object_object_add(report->json, "ok", json_object_new_boolean(!report->failed));
    json_object_object_add(report->json, "output", output);
    json_object_object_add(report->json, "detail", detail);
}

json_object *clew_json_error(const GError *error) {
    const ClewErrorPlace *place = clew_error_get_place(error);
    json_object *object = json_object_new_object();
    add_text(object, "kind", "error");
    if (place) {
        add_text(object, "file", place->file);
        add_int(object, "line", place->line);
        add_int(object, "column", place->column);
    }
    json_object_object_add(object, "ok", json_object_new_boolean(FALSE));
    add_text(object, "message", error->message);
    return object;
}

static json_object *json_node(ClewValue node) {
    json_object *object = json_object_new_object();
    g_autofree char *name = clew_value_to_string(node);
    add_text(object, "node", name);
    if (node.kind != CLEW_NODE)
        return object;
    g_autoptr(GString) path = g_string_new(NULL);
    clew_node_append_path(path, node.tree, node.id);
    add_text(object, "path", path->str);
    if (clew_tree_pid(node.tree, node.id) != CLEW_NONE)
        add_int(object, "pid", clew_tree_pid(node.tree, node.id));
    return object;
}

/* With the fewest digits that read back as the same number. */
static json_object *json_real(double real) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", real);
    if (g_ascii_strtod(digits, NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    return json_object_new_double_s(real, digits);
}

json_object *clew_json_value(ClewValue value) {
    if (clew_value_has_items(value)) {
        json_object *array = json_object_new_array();
        for (guint32 i = 0; i < value.count; i++)
            json_object_array_add(array, clew_json_value(value.items[i]));
        return array;
    }
    if (clew_value_is_node(value))
        return json_node(value);
    if (value.kind == CLEW_STRING)
        return json_object_new_string(clew_quark_text(value.string));
    if (value.kind == CLEW_INT)
        return json_object_new_int64(value.integer);
    return value.kind == CLEW_REAL ? json_real(value.real) : NULL;
}

json_object *clew_json_cell(ClewValue anchor, ClewValue value) {
    json_object *cell = anchor.kind == CLEW_NIL ? json_object_new_object() : json_node(anchor);
    json_object_object_add(cell, "value", clew_json_value(value));
    return cell;
}

json_object *clew_json_ids(const GArray *ids) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < ids->len; i++)
        json_object_array_add(array, json_object_new_int64(clew_ids_get(ids, i)));
    return array;
}

json_object *clew_json_nodes(const ClewTree *tree, const GArray *nodes) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < nodes->len; i++)
        json_object_array_add(array, json_node(clew_node(tree, clew_ids_get(nodes, i))));
    return array;
}

json_object *clew_json_event(const ClewHistory *history, ClewEvent row) {
    static const ClewField fields[] = {CLEW_FIELD_PID, CLEW_FIELD_OP,   CLEW_FIELD_PEER,
                                       CLEW_FIELD_TAG, CLEW_FIELD_CALL, CLEW_FIELD_SITE};
    json_object *object = json_object_new_object();
    add_text(object, "type", clew_quark_text(clew_type_name(clew_history_type(history, row))));
    if (row < history->n_events)
        add_int(object, "position", row - history->first[clew_history_pid(history, row)]);
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_object_add(object, clew_field_name(fields[i]),
                               clew_json_value(clew_history_get(history, fields[i], row)));
    return object;
}

json_object *clew_json_type_counts(const guint64 counts[CLEW_N_TYPES]) {
    json_object *object = json_object_new_object();
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        add_int(object, clew_quark_text(clew_type_name(type)), (gint64)counts[type]);
    return object;
}

json_object *clew_json_match(const ClewMatch *match) {
    const ClewTree *tree = match->tree;
    json_object *object = json_object_new_object();
    json_object *offences = json_object_new_array();
    json_object *witness = json_object_new_array();
    for (guint i = 0; i < match->offences->len; i++) {
        const ClewOffence *offence = &g_array_index(match->offences, ClewOffence, i);
        json_object *pair = json_object_new_object();
        json_object_object_add(pair, "first", json_node(clew_node(tree, offence->first)));
        add_text(pair, "relation", clew_relation_name(offence->relation));
        json_object_object_add(pair, "second", json_node(clew_node(tree, offence->second)));
        json_object_array_add(offences, pair);
    }
    for (guint i = 0; i < match->witness->len; i++)
        json_object_array_add(witness,
                              clew_json_event(tree->history, clew_ids_get(match->witness, i)));
    add_text(object, "status", clew_match_status_name(match->status));
    add_int(object, "events", clew_tree_count_leaves(tree, 0));
    json_object_object_add(object, "offences", offences);
    json_object_object_add(object, "witness", witness);
    return object;
}

static json_object *json_points(const ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    gboolean shows_rows =
        figure->style == CLEW_PLOT_HEATMAP || (figure->style == CLEW_PLOT_SCATTER && !plot->y_is_z);
    json_object *points = json_object_new_array();
    for (guint i = 0; i < plot->points->len; i++) {
        const ClewPoint *point = clew_plot_point(plot, i);
        ClewValue value = clew_classes_value(plot->classes, point->class);
        json_object *object = clew_json_cell(clew_node(plot->nodes.tree, point->node), value);
        add_int(object, "x", point->x);
        json_object_object_add(object, "y",
                               clew_json_value(shows_rows ? clew_int(point->row) : value));
        add_int(object, "class", figure->places[point->class]);
        json_object_array_add(points, object);
    }
    return points;
}

json_object *clew_json_figure(const ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    json_object *classes = json_object_new_array();
    for (guint i = 0; i < plot->present->len; i++) {
        guint32 class = clew_ids_get(plot->present, i);
        json_object *entry = clew_json_cell(clew_nil(), clew_classes_value(plot->classes, class));
        add_int(entry, "count", plot->counts[class]);
        json_object_array_add(classes, entry);
    }
    json_object *object = json_object_new_object();
    add_text(object, "title", plot->title);
    add_text(object, "style", clew_plot_style_name(figure->style));
    json_object_object_add(object, "classes", classes);
    json_object_object_add(object, "points", json_points(figure));
    return object;
}
