/* Bars in the colours of an attribute's classes, as the sheet and the plots have them. */
#include "timeline/colouring.h"
#include "tree/node.h"

enum { NO_VALUE, FIRST_SHADE };
enum { MOST_SHADES = CLEW_MOST_TONES - FIRST_SHADE, LONGEST_LABEL = 28 };

static ClewQuark name_of_field(const ClewHistory *history, guint field) {
    return field < CLEW_N_FIELDS ? clew_intern(clew_field_name(field))
                                 : g_array_index(history->fields, ClewFieldColumn, field).name;
}

/* The timeline shows the others already, or they differ for every event. */
static gboolean is_offered(const ClewHistory *history, guint field) {
    static const guint left_out = 1 << CLEW_FIELD_PID | 1 << CLEW_FIELD_TIME |
                                  1 << CLEW_FIELD_WAIT | 1 << CLEW_FIELD_POSTED |
                                  1 << CLEW_FIELD_ROUTINE;
    return clew_history_column(history, field)->length > 0 &&
           (field >= CLEW_N_FIELDS || !(left_out >> field & 1));
}

const ClewTableColumn *clew_colouring_column(const ClewTable *table, ClewQuark attribute) {
    const ClewTableColumn *column =
        table && !table->tree->stored ? clew_table_find(table, attribute) : NULL;
    return column && clew_table_column_is_computed(column) ? column : NULL;
}

GArray *clew_list_colouring_attributes(const ClewHistory *history, const ClewTable *table) {
    GArray *names = clew_ids_new();
    for (guint i = 0; table && !table->tree->stored && i < table->columns->len; i++)
        if (clew_table_column_is_computed(clew_table_column(table, i)))
            clew_ids_add(names, clew_table_column(table, i)->name);
    for (guint field = 0; field < history->fields->len; field++)
        if (is_offered(history, field) &&
            !clew_colouring_column(table, name_of_field(history, field)))
            clew_ids_add(names, name_of_field(history, field));
    return names;
}

static ClewQuark label_of(ClewValue value, ClewUnit unit) {
    g_autofree char *text = clew_value_label(value, unit, LONGEST_LABEL);
    return clew_intern(text);
}

static void add_shades(ClewColouring *colouring, const ClewClasses *classes, ClewUnit unit) {
    gboolean is_gradient = clew_classes_use_gradient(classes);
    guint count = is_gradient ? CLEW_N_GRADIENT_SHADES : MIN(classes->values->len, MOST_SHADES);
    for (guint shade = 0; shade < count; shade++) {
        guint16 tone = clew_colouring_add(colouring, clew_shade_colour(classes, shade), NULL);
        ClewSwatch *swatch = &g_array_index(colouring->palette, ClewSwatch, tone);
        if (is_gradient)
            swatch->family = (guint16)(tone - shade % CLEW_SHADES_IN_STRETCH);
        else
            swatch->label = label_of(clew_classes_value(classes, shade), unit);
    }
}

static void name_ends(ClewColouring *colouring, const ClewScaleSurvey *shown,
                      const ClewScale *scale, ClewUnit unit) {
    const double values[] = {shown->least, shown->most};
    for (gsize i = 0; shown->least <= shown->most && i < G_N_ELEMENTS(values); i++)
        colouring->ends[i] = (ClewRampEnd){label_of(clew_real(values[i]), unit),
                                           clew_scale_fraction(scale, values[i])};
}

static guint16 tone_of_shade(guint32 shade) {
    return shade == CLEW_NONE ? NO_VALUE : (guint16)(FIRST_SHADE + MIN(shade, MOST_SHADES - 1));
}

/* An event has the value of the nearest node that has one, from its own leaf upwards. */
static void colour_by_column(ClewColouring *colouring, const ClewTable *table,
                             const ClewTableColumn *column, guint16 *of_row) {
    const ClewTree *tree = table->tree;
    ClewScaleSurvey shown = CLEW_EMPTY_SURVEY;
    guint32 holder = CLEW_NONE;
    guint32 shaded = CLEW_NONE;
    guint16 tone = NO_VALUE;
    add_shades(colouring, column->classes, column->unit);
    for (guint32 node = 0; node < tree->n_nodes; node++) {
        while (holder != CLEW_NONE && node >= tree->end[holder])
            holder = clew_table_holder(table, column, tree->parent[holder]);
        holder = clew_id_set_has(column->holders, node) ? node : holder;
        if (holder == CLEW_NONE || !clew_tree_is_leaf(tree, node))
            continue;
        if (holder != shaded) {
            tone = tone_of_shade(clew_table_shade(table, column, shaded = holder));
            clew_scale_survey_add(&shown, clew_table_get(table, column, holder), FALSE);
        }
        of_row[tree->subject[node]] = tone;
    }
    if (clew_classes_use_gradient(column->classes))
        name_ends(colouring, &shown, &column->scale, column->unit);
}

/* Once numbers are too many for a colour each, only the survey needs them. */
static ClewClasses *classify(const ClewHistory *history, guint field, ClewScaleSurvey *survey) {
    ClewClasses *classes = clew_classes_new();
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        ClewValue value = clew_history_get(history, field, row);
        gboolean is_full =
            classes->values->len >= (classes->numeric ? CLEW_N_GRADIENT_SHADES : MOST_SHADES);
        clew_scale_survey_add(survey, value, TRUE);
        if (!is_full)
            clew_classes_add(classes, value);
    }
    g_free(clew_classes_sort(classes));
    return classes;
}

static void colour_by_field(ClewColouring *colouring, guint field, guint16 *of_row) {
    const ClewHistory *history = colouring->bars->clock.history;
    ClewScaleSurvey survey = CLEW_EMPTY_SURVEY;
    g_autoptr(ClewClasses) classes = classify(history, field, &survey);
    gboolean is_gradient = clew_classes_use_gradient(classes);
    ClewUnit unit = clew_field_unit(field);
    ClewScale scale = clew_scale_fit(&survey, unit);
    add_shades(colouring, classes, unit);
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        ClewValue value = clew_history_get(history, field, row);
        if (is_gradient && clew_value_is_number(value))
            of_row[row] = tone_of_shade(clew_scale_shade(&scale, clew_value_to_real(value)));
        else if (!is_gradient && value.kind != CLEW_NIL)
            of_row[row] = tone_of_shade(clew_classes_find(classes, value));
    }
    if (is_gradient)
        name_ends(colouring, &survey, &scale, unit);
}

/* A call that starts or ends several events takes the rarest of their tones. */
static void pass_to_bars(ClewColouring *colouring, const guint16 *of_row) {
    const ClewHistory *history = colouring->bars->clock.history;
    g_autofree guint32 *counts = g_new0(guint32, CLEW_MOST_TONES);
    for (ClewEvent row = 0; row < history->n_rows; row++)
        counts[of_row[row]]++;
    counts[NO_VALUE] = G_MAXUINT32;
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        guint32 ends[2];
        if (of_row[row] == NO_VALUE)
            continue;
        clew_bars_of_row(colouring->bars, row, ends);
        for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
            if (ends[i] != CLEW_NONE && counts[of_row[row]] < counts[colouring->tones[ends[i]]])
                colouring->tones[ends[i]] = of_row[row];
    }
}

void clew_colour_by_attribute(ClewColouring *colouring, const ClewTable *table,
                              ClewQuark attribute) {
    const ClewHistory *history = colouring->bars->clock.history;
    const ClewTableColumn *column = clew_colouring_column(table, attribute);
    g_autofree guint16 *of_row = g_new0(guint16, history->n_rows);
    guint field = 0;
    while (field < history->fields->len && name_of_field(history, field) != attribute)
        field++;
    clew_colouring_add(colouring, CLEW_NEUTRAL_COLOUR, "no value");
    if (column)
        colour_by_column(colouring, table, column, of_row);
    else if (field < history->fields->len)
        colour_by_field(colouring, field, of_row);
    pass_to_bars(colouring, of_row);
}
