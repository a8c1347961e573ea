#include "infer/model/nesting.h"

#include "base/containers/flat-map.h"
#include "infer/model/folding.h"

/* People report or check every 5, 10 or 100 steps, and seldom write an inner loop of that length
 * with nothing else in the outer one. */
enum { ROUND_NUMBER = 5 };

/* What a routine does at one of its lines: a phase, or a call that leads to some. */
typedef struct {
    ClewStack call; /* CLEW_NO_STACK for a phase */
    guint32 phase;
    GArray *letters; /* of a call: the phases within each of its turns, as a ClewSample has them */
    GArray *ends;
    gboolean is_open;
} Line;

typedef struct {
    const ClewModel *model;
    GPtrArray *paths; /* by phase: its ClewStack at each depth */
} Nester;

static void clear_line(gpointer data) {
    g_array_unref(((Line *)data)->letters);
    g_array_unref(((Line *)data)->ends);
}

static ClewStack frame_at(const Nester *nester, guint32 phase, guint depth) {
    const GArray *path = nester->paths->pdata[phase];
    return depth < path->len ? clew_ids_get(path, path->len - 1 - depth) : CLEW_NO_STACK;
}

static guint32 find_line(const Nester *nester, GArray *lines, ClewFlatMap *known, guint32 phase,
                         guint depth) {
    ClewStack call = frame_at(nester, phase, depth + 1) ? frame_at(nester, phase, depth) : 0;
    guint32 number = *clew_flat_map_at(known, clew_hash_pair(call, call ? 0 : phase), lines->len);
    if (number == lines->len)
        g_array_append_vals(lines, &(Line){call, phase, clew_ids_new(), clew_ids_new()}, 1);
    return number;
}

/* Spells the sample in the routine's own lines. Turns of one call that follow one another cannot be
 * told apart, and are one. */
static void spell_lines(const Nester *nester, const ClewSample *sample, guint depth, GArray *lines,
                        GArray *letters, GArray *ends) {
    g_auto(ClewFlatMap) known = {0};
    Line *line = NULL;
    for (guint32 i = 0, at = 0; i < sample->ends->len; i++) {
        for (guint32 previous = CLEW_NONE; at < clew_ids_get(sample->ends, i); at++) {
            guint32 number = find_line(nester, lines, &known, sample->letters[at], depth);
            line = &g_array_index(lines, Line, number);
            if (!line->call || number != previous)
                clew_ids_add(letters, number);
            if (line->call && number != previous)
                clew_ids_add(line->ends, 0);
            if (line->call) {
                clew_ids_add(line->letters, sample->letters[at]);
                g_array_index(line->ends, guint32, line->ends->len - 1) = line->letters->len;
            }
            previous = number;
        }
        clew_ids_add(ends, letters->len);
    }
    if (line)
        line->is_open = sample->is_open;
}

static ClewForm *nest(const Nester *nester, const ClewSample *sample, guint depth);

static void put_in_calls(const Nester *nester, ClewForm *form, const GArray *lines, guint depth) {
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    g_autoptr(GPtrArray) callees = g_ptr_array_new_with_free_func((GDestroyNotify)clew_form_free);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        ClewSample sample = {(guint32 *)line->letters->data, line->ends, line->is_open};
        ClewForm *callee = line->call ? nest(nester, &sample, depth + 1)
                                      : clew_form_new(CLEW_FORM_LETTER, line->phase);
        ClewStack entry = frame_at(nester, line->phase, depth + 1);
        callee->routine = clew_stack_top(nester->model->spelling->paths, entry)->function;
        g_ptr_array_add(callees, callee);
    }
    clew_form_add_leaves(form, leaves);
    for (guint i = 0; i < leaves->len; i++) {
        ClewForm *leaf = leaves->pdata[i];
        g_autoptr(ClewForm) callee = clew_form_copy(callees->pdata[leaf->letter]);
        ClewForm old = *leaf;
        *leaf = *callee;
        *callee = old;
    }
}

static ClewForm *nest(const Nester *nester, const ClewSample *sample, guint depth) {
    const ClewSpelling *spelling = nester->model->spelling;
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_autoptr(GArray) letters = clew_ids_new();
    g_autoptr(GArray) ends = clew_ids_new();
    g_array_set_clear_func(lines, clear_line);
    spell_lines(nester, sample, depth, lines, letters, ends);
    g_autofree guint32 *numbers = g_new(guint32, lines->len + 1);
    for (guint i = 0; i < lines->len; i++) {
        ClewStack frame = frame_at(nester, g_array_index(lines, Line, i).phase, depth);
        numbers[i] = clew_stack_top(spelling->paths, frame)->line;
    }
    ClewSample own = {(guint32 *)letters->data, ends, sample->is_open};
    ClewForm *form = spelling->grain == CLEW_GRAIN_STACKS ? clew_fold_by_flow(&own, numbers)
                                                          : clew_fold_by_repeats(&own);
    put_in_calls(nester, form, lines, depth);
    return form;
}

static gboolean has_messages(const ClewModel *model, const ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++)
        if (has_messages(model, clew_form_part(form, i)))
            return TRUE;
    return form->kind == CLEW_FORM_LETTER &&
           clew_type_names_peer(clew_phase_symbol(model, form->letter)->key.type);
}

/* The loop that a part is, or that is all of the routine which it calls; else NULL. */
static ClewForm *loop_in(ClewForm *form) {
    while (form->kind == CLEW_FORM_SEQUENCE && form->parts->len == 1)
        form = clew_form_part(form, 0);
    return form->kind == CLEW_FORM_LOOP ? form : NULL;
}

/* A loop around a loop and something else looks just like one loop that does the latter now and
 * then. Returns whether it made it that. Else the run may still end in the inner loop. */
static gboolean flatten(const ClewModel *model, ClewForm *outer, guint i) {
    guint n_others = outer->parts->len - 1;
    ClewForm *inner = loop_in(clew_form_part(outer, i));
    gboolean are_optional = TRUE;
    gboolean are_reports = i == 0 || i == n_others;
    for (guint j = 0; j <= n_others; j++) {
        are_optional &= j == i || clew_form_part(outer, j)->kind == CLEW_FORM_OPTION;
        are_reports &= j == i || !has_messages(model, clew_form_part(outer, j));
    }
    if (!inner || !(are_optional || are_reports))
        return FALSE;
    const ClewFormTally *tally = &inner->tally;
    gboolean ends_short = tally->n_changes == 1 && tally->last < tally->most && tally->n_tries > 2;
    gboolean is_flat = are_optional || (ends_short && i > 0) ||
                       (tally->n_changes == 0 && tally->most % ROUND_NUMBER == 0);
    if (!are_optional && (is_flat || i == 0))
        clew_form_wrap(outer, i == 0 ? 1 : 0, n_others, CLEW_FORM_OPTION);
    if (is_flat && inner == clew_form_part(outer, MIN(i, outer->parts->len - 1)))
        clew_form_unwrap(outer, MIN(i, outer->parts->len - 1));
    else if (is_flat)
        inner->kind = CLEW_FORM_SEQUENCE;
    return is_flat || i == 0;
}

static void flatten_all(const ClewModel *model, ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++)
        flatten_all(model, clew_form_part(form, i));
    for (guint i = 0; form->kind == CLEW_FORM_LOOP && i < form->parts->len; i++)
        if (flatten(model, form, i))
            return;
}

/* A routine that has no name, or is all of the run, needs no place in the form. */
static void drop_needless_calls(ClewForm *form, gboolean is_root) {
    while (is_root && form->parts->len == 1 &&
           clew_form_part(form, 0)->kind == CLEW_FORM_SEQUENCE &&
           clew_form_part(form, 0)->parts->len > 1)
        clew_form_unwrap(form, 0);
    for (guint i = form->parts->len; i-- > 0;) {
        ClewForm *part = clew_form_part(form, i);
        drop_needless_calls(part, FALSE);
        if (part->kind == CLEW_FORM_SEQUENCE && !part->routine)
            clew_form_unwrap(form, i);
    }
}

ClewForm *clew_nest_phases(const ClewModel *model) {
    const ClewStacks *stacks = model->spelling->paths;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) ends = clew_ids_new();
    ClewSample sample = {(guint32 *)model->string->data, ends, model->n_whole < CLEW_NONE};
    clew_ids_add(ends, model->string->len);
    for (guint i = 0; i < model->phases->len; i++) {
        g_ptr_array_add(paths, clew_ids_new());
        for (ClewStack at = clew_phase(model, i)->path; at; at = clew_stack_caller(stacks, at))
            clew_ids_add(paths->pdata[i], at);
    }
    g_autoptr(ClewForm) form = nest(&(Nester){model, paths}, &sample, 0);
    if (!clew_form_measure(form, &sample))
        return clew_fold_by_flow(&sample, NULL);
    g_autoptr(ClewForm) flat = clew_form_copy(form);
    clew_form_measure(flat, &sample);
    flatten_all(model, flat);
    drop_needless_calls(flat, TRUE);
    return clew_form_measure(flat, &sample) ? g_steal_pointer(&flat) : g_steal_pointer(&form);
}
