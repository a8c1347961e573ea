#include "infer/iterations.h"

#include "infer/compare/places.h"

gboolean clew_find_iterations(const ClewHistory *history, ClewEvent *events,
                              ClewDiagnostic *const *departures, const ClewProgress *progress,
                              GError **error) {
    g_autoptr(ClewSpelling) spelling = clew_spelling_new(history, clew_finest_grain(history),
                                                         CLEW_TAGS_AS_NEEDED, progress, error);
    g_autoptr(ClewModel) model =
        spelling ? clew_model_new(spelling, CLEW_STRICT, progress, error) : NULL;
    g_autoptr(ClewWalk) walk = model ? clew_walk(model, spelling, progress, error) : NULL;
    if (!walk)
        return FALSE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (events[pid] != CLEW_NONE && spelling->positions[events[pid]] == CLEW_NONE)
            events[pid] = CLEW_NONE;
        if (events[pid] == CLEW_NONE)
            continue;
        ClewLapse lapse =
            clew_walk_lapse_at(walk, CLEW_DEPARTURE_DATA, pid, spelling->positions[events[pid]]);
        clew_put_iteration(walk, &lapse, departures[pid]);
        if (lapse.step >= walk->string->len ||
            (departures[pid]->iterations->len == 0 &&
             clew_phase(model, clew_ids_get(walk->string, lapse.step))->regularity ==
                 CLEW_IRREGULAR))
            events[pid] = CLEW_NONE;
    }
    return TRUE;
}
