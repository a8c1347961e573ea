#include "diff/onsets.h"

#include "diff/noise.h"
#include "history/details/contents.h"

/* The buffer that a non-blocking collective gave may be older than events before it. */
static ClewOnset find_first(const ClewDifferences *differences, guint32 pid) {
    const ClewHistory *run = differences->alignment->run;
    ClewOnset onset = {pid, CLEW_NONE, .start = CLEW_NONE};
    for (ClewEvent event = run->first[pid]; event < run->first[pid + 1]; event++) {
        if (!(differences->marks[event] & CLEW_MARK_DIFFERS))
            continue;
        gboolean is_got = !(differences->marks[event] & CLEW_MARK_GAVE_DIFFERS);
        ClewEvent start = is_got ? event : clew_event_start(run, pid, event);
        if (start < onset.start || (start == onset.start && onset.is_got))
            onset = (ClewOnset){pid, event, is_got, .start = start};
    }
    return onset;
}

static gboolean is_same_pass(const ClewDataPlaces *places, ClewEvent a, ClewEvent b) {
    const ClewHistory *run = places->history;
    return places->of_event[a] == places->of_event[b] &&
           clew_history_type(run, a) == clew_history_type(run, b) &&
           clew_history_code(run, CLEW_FIELD_PEER, a) == clew_history_code(run, CLEW_FIELD_PEER, b);
}

/* Returns the last earlier pass. */
static ClewEvent look_back(const ClewDifferences *differences, ClewOnset *onset) {
    const ClewHistory *run = differences->alignment->run;
    gint64 thread = clew_history_code(run, CLEW_FIELD_THREAD, onset->event);
    ClewEvent last_pass = CLEW_NONE;
    onset->after = onset->noise = CLEW_NONE;
    for (ClewEvent event = run->first[onset->pid]; event < onset->start; event++) {
        gboolean is_pass = is_same_pass(differences->alignment->places, event, onset->event);
        if (differences->marks[event] & CLEW_MARK_GOT_NOISE)
            onset->noise = event;
        if (clew_history_code(run, CLEW_FIELD_THREAD, event) != thread) {
            onset->shares_place |= is_pass;
        } else if (is_pass) {
            onset->after = last_pass = event;
            onset->n_passes++;
        } else if (clew_history_type(run, event) == CLEW_READ ||
                   clew_history_got_code(run, CLEW_FIELD_DIGEST, event) != CLEW_NIL_CODE) {
            onset->after = event;
        }
    }
    return last_pass;
}

static ClewEvent next_race(const ClewHistory *history, ClewEvent from, ClewEvent end) {
    while (from < end && !clew_event_races(history, from))
        from++;
    return from;
}

/* Goes through the racing receives of both runs side by side. */
static void find_race(const ClewAlignment *alignment, ClewOnset *onset, ClewEvent last_pass) {
    const ClewHistory *reference = alignment->reference;
    ClewEvent its_twin = last_pass == CLEW_NONE ? CLEW_NONE : alignment->twins[last_pass];
    ClewEvent own = its_twin == CLEW_NONE ? alignment->run->first[onset->pid] : last_pass + 1;
    ClewEvent other = its_twin == CLEW_NONE ? reference->first[onset->pid] : its_twin + 1;
    ClewEvent end = reference->first[onset->pid + 1];
    onset->race = onset->race_in_reference = CLEW_NONE;
    for (;; own++, other++) {
        own = next_race(alignment->run, own, onset->start);
        other = next_race(reference, other, end);
        if (own >= onset->start || other >= end)
            return;
        if (alignment->twins[own] != other)
            break;
    }
    onset->race = own;
    onset->race_in_reference = other;
}

static gboolean is_source(const ClewDifferences *differences, const ClewOnset *onset) {
    if (onset->is_got && !(differences->marks[onset->event] & CLEW_MARK_UNEXPLAINED))
        return FALSE;
    return clew_had_same_input(differences, onset->pid, onset->event, onset->is_got);
}

static int compare_times(gconstpointer a, gconstpointer b) {
    const ClewOnset *x = a;
    const ClewOnset *y = b;
    int order = CLEW_COMPARE(x->time, y->time);
    return order ? order : CLEW_COMPARE(x->is_got, y->is_got);
}

GArray *clew_find_onsets(const ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    GArray *onsets = g_array_new(FALSE, FALSE, sizeof(ClewOnset));
    for (guint32 pid = 0; differences->n_different > 0 && pid < run->n_procs; pid++) {
        ClewOnset onset = find_first(differences, pid);
        if (onset.event == CLEW_NONE)
            continue;
        if (onset.is_got)
            onset.time = run->logical[onset.event];
        else if (onset.start > run->first[pid])
            onset.time = run->logical[onset.start - 1] + 1;
        find_race(differences->alignment, &onset, look_back(differences, &onset));
        onset.is_source = is_source(differences, &onset);
        g_array_append_val(onsets, onset);
    }
    g_array_sort(onsets, compare_times);
    return onsets;
}

typedef struct {
    guint32 pid;      /* that the rest is about, plus 1 */
    guint32 n_agreed; /* passes in all runs; CLEW_NONE once one has differed */
} Streak;

static ClewEvent find_suspect_on(const ClewDifferences *differences, guint32 pid, Streak *streaks) {
    enum { CONVINCING_STREAK = 3 };
    const ClewAlignment *alignment = differences->alignment;
    const ClewHistory *run = alignment->run;
    for (ClewEvent event = run->first[pid];
         event < MIN(run->first[pid + 1], differences->run_parts[pid]); event++) {
        ClewEvent twin = alignment->twins[event];
        if (twin == CLEW_NONE || !clew_event_gives(run, event))
            continue;
        Streak *streak = &streaks[alignment->places->of_event[event]];
        if (streak->pid != pid + 1)
            *streak = (Streak){pid + 1, 0};
        gboolean differs = differences->marks[event] & CLEW_MARK_GAVE_NOISE;
        if (clew_bits_get(differences->noise->is_unsteady, twin) || streak->n_agreed == CLEW_NONE)
            streak->n_agreed = CLEW_NONE;
        else if (differs && streak->n_agreed >= CONVINCING_STREAK)
            return event;
        else
            streak->n_agreed = differs ? CLEW_NONE : streak->n_agreed + 1;
    }
    return CLEW_NONE;
}

ClewEvent clew_find_suspect(const ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    g_autofree Streak *streaks = g_new0(Streak, differences->alignment->places->all->len + 1);
    ClewEvent first = CLEW_NONE;
    for (guint32 pid = 0; pid < run->n_procs; pid++) {
        ClewEvent event = find_suspect_on(differences, pid, streaks);
        if (event != CLEW_NONE && (first == CLEW_NONE || run->logical[event] < run->logical[first]))
            first = event;
    }
    return first;
}
