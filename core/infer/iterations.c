#include "infer/iterations.h"

#include "infer/wording.h"

gboolean clew_find_iterations(const ClewHistory *history, ClewEvent *events,
                              ClewDiagnostic *const *departures, guint32 *n_rounds,
                              const ClewProgress *progress, GError **error) {
    g_autofree ClewLapse *sought = g_new(ClewLapse, history->n_procs + 1);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        sought[pid] = (ClewLapse){.pid = pid, .position = events[pid], .own_round = CLEW_NONE};
    g_autoptr(ClewModel) model = clew_model_new(history, CLEW_GRAIN_FULL, TRUE, progress, error);
    g_autoptr(ClewWalk) walk = model ? clew_walk_seeking(model, sought, progress, error) : NULL;
    if (!walk)
        return FALSE;
    *n_rounds = walk->n_iterations;
    g_autoptr(ClewWording) wording = clew_wording_new(walk);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        const ClewForm *loop = model->automaton->states[sought[pid].spot.state].outer;
        if (sought[pid].step > 0 && !(loop && loop->kind == CLEW_FORM_MIX))
            clew_put_iteration(wording, &sought[pid], departures[pid]);
        else
            events[pid] = CLEW_NONE;
    }
    return TRUE;
}
