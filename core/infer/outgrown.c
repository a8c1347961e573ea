#include "infer/outgrown.h"

/* Up to so many ranks, everyone is everyone's neighbour round a ring. */
enum { MOST_RANKS_WITHOUT_RULES = 3 };

/* Whether a rank does something else than is due, as opposed to waiting or having another value. */
static gboolean is_about_pattern(const ClewLapse *lapse) {
    return lapse->kind == CLEW_DEPARTURE_PEER || lapse->kind == CLEW_DEPARTURE_TAG ||
           (lapse->kind >= CLEW_DEPARTURE_OTHER && lapse->kind <= CLEW_DEPARTURE_SWAPPED);
}

/* A fault touches a few ranks and leaves the rest waiting. A wrong rule touches most. */
static gboolean most_ranks_depart(const ClewWalk *walk) {
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < walk->lapses->len; i++)
        if (is_about_pattern(&g_array_index(walk->lapses, ClewLapse, i)))
            clew_ids_add(ranks, g_array_index(walk->lapses, ClewLapse, i).pid);
    clew_ids_sort_unique(ranks);
    return 2 * (guint64)ranks->len > walk->history->n_procs;
}

/* The model of a run that hung knows nothing of the end. */
static gboolean keeps_rules(const ClewWalk *walk) {
    gboolean knows_end = !clew_run_is_unfinished(walk->model->history);
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = &g_array_index(walk->lapses, ClewLapse, i);
        if (knows_end || lapse->step < walk->model->string->len)
            return FALSE;
    }
    return walk->model->string->len > 1 || knows_end;
}

/* A rank that keeps doing something else would hardly get all its messages paired. */
static gboolean departs_without_harm(const ClewWalk *walk) {
    gboolean repeats = FALSE;
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = &g_array_index(walk->lapses, ClewLapse, i);
        repeats |= is_about_pattern(lapse) && lapse->n_repeats > 0;
    }
    return repeats && !clew_run_is_unfinished(walk->history) &&
           !clew_run_has_unread_message(walk->history);
}

gboolean clew_check_if_outgrown(const ClewWalk *walk, gboolean *is_outgrown,
                                const ClewProgress *progress, GError **error) {
    const ClewHistory *good = walk->model->history;
    gboolean has_grown = good->n_procs < walk->history->n_procs;
    *is_outgrown = good->n_procs != walk->history->n_procs && most_ranks_depart(walk);
    if (has_grown && good->n_procs <= MOST_RANKS_WITHOUT_RULES) {
        *is_outgrown |= departs_without_harm(walk);
        return TRUE;
    }
    if (!*is_outgrown)
        return TRUE;
    /* If the rules of the other run hold for both, they are the program's. */
    g_autoptr(ClewModel) model =
        clew_model_new(walk->history, CLEW_GRAIN_FULL, TRUE, progress, error);
    g_autoptr(ClewWalk) reverse =
        model ? clew_walk(model, good, &(ClewDiffOptions){0}, progress, error) : NULL;
    *is_outgrown = reverse && (has_grown || model->grid.n_axes > walk->model->grid.n_axes) &&
                   clew_model_has_rules(model) && keeps_rules(reverse);
    return reverse != NULL;
}
