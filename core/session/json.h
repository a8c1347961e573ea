/* Results as JSON. docs/query.md describes every key; once released, none may change. */
#pragma once

#include "diagnostics/render.h"
#include "plot/figure.h"
#include "session/session.h"

json_object *clew_json_begin_report(const ClewStatement *statement);
void clew_json_end_report(const ClewReport *report);
json_object *clew_json_error(const GError *error);

json_object *clew_json_value(ClewValue value);
json_object *clew_json_cell(ClewValue anchor, ClewValue value);
json_object *clew_json_nodes(const ClewTree *tree, const GArray *nodes);
json_object *clew_json_type_counts(const guint64 counts[CLEW_N_TYPES]);
json_object *clew_json_match(const ClewMatch *match);
json_object *clew_json_figure(const ClewFigure *figure);
