#include "diff/noise.h"

ClewNoise *clew_noise_new(const ClewDataPlaces *reference, gboolean trusts_one_run) {
    const ClewHistory *history = reference->history;
    ClewNoise *noise = g_new(ClewNoise, 1);
    *noise = (ClewNoise){reference,
                         g_new0(guint8, reference->all->len + 1),
                         clew_bits_new(history->n_events),
                         g_new(ClewEvent, history->n_procs + 1),
                         .n_runs = 1,
                         .trusts_one_run = trusts_one_run};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        noise->clean_until[pid] = CLEW_NONE;
    return noise;
}

void clew_noise_free(ClewNoise *noise) {
    g_free(noise->flags);
    g_free(noise->is_unsteady);
    g_free(noise->clean_until);
    g_free(noise);
}

static guint flags_of(const ClewDifferences *differences, guint32 pid, ClewEvent event) {
    const ClewAlignment *alignment = differences->alignment;
    guint marks = differences->marks[event];
    guint flags = marks & CLEW_MARK_COMPARED ? CLEW_NOISE_CONFIRMED : 0;
    if (marks & CLEW_MARK_UNPAIRED)
        return CLEW_NOISE_COUNT;
    if (marks & CLEW_MARK_GOT_DIFFERS)
        flags |= CLEW_NOISE_GOT | (marks & CLEW_MARK_UNEXPLAINED ? CLEW_NOISE_REORDERED : 0);
    if (!(marks & CLEW_MARK_GAVE_DIFFERS))
        return flags;
    if (clew_history_code(alignment->run, CLEW_FIELD_BYTES, event) !=
        clew_history_code(alignment->reference, CLEW_FIELD_BYTES, alignment->twins[event]))
        flags |= CLEW_NOISE_SIZE;
    return flags | CLEW_NOISE_GAVE |
           (clew_had_same_input(differences, pid, event, FALSE) ? CLEW_NOISE_MADE : 0);
}

void clew_noise_add(ClewNoise *noise, const ClewDifferences *differences) {
    const ClewAlignment *alignment = differences->alignment;
    const ClewHistory *run = alignment->run;
    noise->n_runs++;
    for (guint32 pid = 0; pid < run->n_procs; pid++) {
        noise->clean_until[pid] = MIN(noise->clean_until[pid], differences->reference_parts[pid]);
        for (ClewEvent event = run->first[pid]; event < run->first[pid + 1]; event++) {
            guint32 place = clew_alignment_place(alignment, event);
            if (place != CLEW_NONE)
                noise->flags[place] |= (guint8)flags_of(differences, pid, event);
            if (differences->marks[event] & CLEW_MARK_DIFFERS)
                clew_bits_set(noise->is_unsteady, alignment->twins[event]);
        }
    }
    for (ClewEvent event = 0; event < alignment->reference->n_events; event++)
        if (!clew_bits_get(alignment->is_twin, event) &&
            noise->places->of_event[event] != CLEW_NONE)
            noise->flags[noise->places->of_event[event]] |= CLEW_NOISE_COUNT;
}

gboolean clew_noise_covers(const ClewNoise *noise, guint32 pid, ClewEvent event, gboolean is_got,
                           gboolean is_clean) {
    guint32 place = noise->places->of_event[event];
    if (!clew_noise_has(noise, place, CLEW_NOISE_CONFIRMED))
        return !noise->trusts_one_run;
    if (!clew_noise_has(noise, place, CLEW_NOISE_GAVE | (is_got ? CLEW_NOISE_GOT : 0)))
        return FALSE;
    return !is_clean || clew_noise_has(noise, place, CLEW_NOISE_MADE) ||
           clew_event_start(noise->places->history, pid, event) > noise->clean_until[pid];
}

gboolean clew_noise_feeds_places(const ClewNoise *noise) {
    for (guint32 place = 0; place < noise->places->all->len; place++)
        if ((noise->flags[place] & (CLEW_NOISE_GAVE | CLEW_NOISE_MADE)) == CLEW_NOISE_GAVE)
            return TRUE;
    return FALSE;
}
