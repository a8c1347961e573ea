#include "session/json.h"

#include "tree/node.h"

json_object *clew_json_begin_report(const ClewStatement *statement) {
    json_object *object = json_object_new_object();
    guint line;
    guint column;
    clew_span_locate(statement->span, &line, &column);
    clew_json_add_text(object, "kind", clew_statement_kind_name(statement->kind));
    clew_json_add_text(object, "file", statement->span.source->name);
    clew_json_add_int(object, "line", line);
    if (statement->name.text)
        clew_json_add_text(object, "name", clew_word_text(statement->name));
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
    clew_json_add_text(report->json, "statement", report->source);
    json_object_object_add(report->json, "ok", json_object_new_boolean(!report->failed));
    json_object_object_add(report->json, "output", output);
    json_object_object_add(report->json, "detail", detail);
}

json_object *clew_json_error(const GError *error) {
    const ClewErrorPlace *place = clew_error_get_place(error);
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "kind", "error");
    if (place) {
        clew_json_add_text(object, "file", place->file);
        clew_json_add_int(object, "line", place->line);
        clew_json_add_int(object, "column", place->column);
    }
    json_object_object_add(object, "ok", json_object_new_boolean(FALSE));
    clew_json_add_text(object, "message", error->message);
    return object;
}

static json_object *json_node(ClewValue node) {
    json_object *object = json_object_new_object();
    g_autofree char *name = clew_value_to_string(node);
    clew_json_add_text(object, "node", name);
    if (node.kind != CLEW_NODE)
        return object;
    g_autoptr(GString) path = g_string_new(NULL);
    clew_node_append_path(path, node.tree, node.id);
    clew_json_add_text(object, "path", path->str);
    if (clew_tree_pid(node.tree, node.id) != CLEW_NONE)
        clew_json_add_int(object, "pid", clew_tree_pid(node.tree, node.id));
    return object;
}

json_object *clew_json_value(ClewValue value) {
    if (clew_value_has_items(value)) {
        json_object *array = json_object_new_array();
        for (guint32 i = 0; i < value.count; i++)
            json_object_array_add(array, clew_json_value(value.items[i]));
        return array;
    }
    return clew_value_is_node(value) ? json_node(value) : clew_json_scalar(value);
}

json_object *clew_json_cell(ClewValue anchor, ClewValue value) {
    json_object *cell = anchor.kind == CLEW_NIL ? json_object_new_object() : json_node(anchor);
    json_object_object_add(cell, "value", clew_json_value(value));
    return cell;
}

json_object *clew_json_nodes(const ClewTree *tree, const GArray *nodes) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < nodes->len; i++)
        json_object_array_add(array, json_node(clew_node(tree, clew_ids_get(nodes, i))));
    return array;
}

json_object *clew_json_type_counts(const guint64 counts[CLEW_N_TYPES]) {
    json_object *object = json_object_new_object();
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        clew_json_add_int(object, clew_quark_text(clew_type_name(type)), (gint64)counts[type]);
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
        clew_json_add_text(pair, "relation", clew_relation_name(offence->relation));
        json_object_object_add(pair, "second", json_node(clew_node(tree, offence->second)));
        json_object_array_add(offences, pair);
    }
    for (guint i = 0; i < match->witness->len; i++)
        json_object_array_add(witness,
                              clew_json_event(tree->history, clew_ids_get(match->witness, i)));
    clew_json_add_text(object, "status", clew_match_status_name(match->status));
    clew_json_add_int(object, "events", clew_tree_count_leaves(tree, 0));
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
        clew_json_add_int(object, "x", point->x);
        json_object_object_add(object, "y",
                               clew_json_value(shows_rows ? clew_int(point->row) : value));
        clew_json_add_int(object, "class", figure->places[point->class]);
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
        clew_json_add_int(entry, "count", plot->counts[class]);
        json_object_array_add(classes, entry);
    }
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "title", plot->title);
    clew_json_add_text(object, "style", clew_plot_style_name(figure->style));
    json_object_object_add(object, "classes", classes);
    json_object_object_add(object, "points", json_points(figure));
    return object;
}
