#include "infer/model/model.h"

#include "infer/model/extent.h"
#include "infer/model/nesting.h"
#include "infer/model/phases.h"
#include "infer/model/values.h"
#include "infer/rules/patterns.h"

gboolean clew_has_symptom(const ClewHistory *history) {
    return clew_strings_break_off(history) ||
           (!clew_strings_are_cut(history) && clew_run_has_unread_message(history));
}

guint64 clew_model_weigh(const ClewModel *model, const ClewForm *form) {
    guint64 weight = 0;
    for (guint i = 0; i < form->parts->len; i++)
        weight += clew_model_weigh(model, clew_form_part(form, i));
    if (form->kind == CLEW_FORM_LETTER)
        CLEW_FOREACH_SHARE (share, &model->rounds, clew_phase(model, form->letter)->typical)
            weight += (guint64)clew_share_length(share) * form->tally.n_rounds;
    return weight;
}

static const ClewForm *find_heaviest_loop(const ClewModel *model, const ClewForm *form) {
    const ClewForm *best = NULL;
    for (guint i = 0; i < form->parts->len; i++) {
        const ClewForm *loop = clew_form_part(form, i);
        loop = loop->kind == CLEW_FORM_LOOP ? loop : find_heaviest_loop(model, loop);
        if (loop && (!best || clew_model_weigh(model, loop) > clew_model_weigh(model, best)))
            best = loop;
    }
    return best;
}

/* A loop such as that over the lines of an input file has the main loop in just one round. */
static const ClewForm *find_main_loop(const ClewModel *model, const ClewForm *form) {
    const ClewForm *loop = find_heaviest_loop(model, form);
    const ClewForm *inner = loop ? find_main_loop(model, loop) : NULL;
    return inner && inner->tally.n_tries == 1 &&
                   2 * clew_model_weigh(model, inner) > clew_model_weigh(model, loop)
               ? inner
               : loop;
}

ClewModel *clew_model_new(const ClewSpelling *spelling, ClewRigour rigour,
                          const ClewProgress *progress, GError **error) {
    g_autoptr(ClewModel) model = g_new(ClewModel, 1);
    *model = (ClewModel){spelling->history,
                         spelling,
                         rigour,
                         clew_has_symptom(spelling->history),
                         .kin = clew_find_families(spelling),
                         .string = clew_ids_new(),
                         .phases = g_ptr_array_new_with_free_func((GDestroyNotify)clew_phase_free)};
    do {
        if (!clew_rounds_merge(&model->rounds, spelling, model->kin, progress, error))
            return NULL;
    } while (!clew_model_find_phases(model));
    model->grid = clew_find_grid(model);
    for (guint32 letter = 0; letter < model->phases->len; letter++) {
        if (!clew_progress_step(progress, "Fitting rules", (double)letter / model->phases->len,
                                error))
            return NULL;
        clew_fit_values(model, letter);
        clew_fit_patterns(model, letter);
    }
    model->form = clew_nest_phases(model);
    model->main_loop = find_main_loop(model, model->form);
    return g_steal_pointer(&model);
}

void clew_model_free(ClewModel *model) {
    g_free(model->kin);
    clew_rounds_clear(&model->rounds);
    g_array_unref(model->string);
    g_ptr_array_unref(model->phases);
    clew_flat_map_clear(&model->value_rules);
    g_clear_pointer(&model->form, clew_form_free);
    g_free(model);
}
