#include "diff/noise.h"

ClewNoise *clew_noise_new(const ClewDataPlaces *reference, gboolean trusts_one_run) {
    const ClewHistory *history = reference->history;
    ClewNoise *noise = g_new(ClewNoise, 1);
    *noise = (ClewNoise){reference, g_new0(guint8, reference->all->len + 1),
                         clew_bits_new(history->n_events), .n_runs = 1,
                         .trusts_one_run = trusts_one_run};
    return noise;
}

void clew_noise_free(ClewNoise *noise) {
    g_free(noise->flags);
    g_free(noise->is_unsteady);
    g_free(noise);
}

static guint flags_of(const ClewDifferences *differences, ClewEvent event) {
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
    return flags | CLEW_NOISE_GAVE;
}

void clew_noise_add(ClewNoise *noise, const ClewDifferences *differences) {
    const ClewAlignment *alignment = differences->alignment;
    const ClewHistory *run = alignment->run;
    noise->n_runs++;
    for (ClewEvent event = 0; event < run->n_events; event++) {
        guint32 place = clew_alignment_place(alignment, event);
        if (place != CLEW_NONE)
            noise->flags[place] |= (guint8)flags_of(differences, event);
        if (differences->marks[event] & CLEW_MARK_DIFFERS)
            clew_bits_set(noise->is_unsteady, alignment->twins[event]);
    }
    for (ClewEvent event = 0; event < alignment->reference->n_events; event++)
        if (!clew_bits_get(alignment->is_twin, event) &&
            noise->places->of_event[event] != CLEW_NONE)
            noise->flags[noise->places->of_event[event]] |= CLEW_NOISE_COUNT;
}

gboolean clew_noise_covers(const ClewNoise *noise, guint32 place, gboolean is_got) {
    if (!clew_noise_has(noise, place, CLEW_NOISE_CONFIRMED))
        return !noise->trusts_one_run;
    return clew_noise_has(noise, place, CLEW_NOISE_GAVE | (is_got ? CLEW_NOISE_GOT : 0));
}
