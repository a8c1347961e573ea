#include "diff/differences.h"

#include "diff/noise.h"
#include "history/details/contents.h"

#include <math.h>
#include <string.h>

typedef enum { UNKNOWN, SAME, ROUNDED, DIFFERENT } Likeness;

static ClewContents contents_of(const ClewHistory *history, ClewEvent event, gboolean is_got) {
    return is_got ? clew_history_got(history, event) : clew_history_gave(history, event);
}

/* 0 if neither run has the value, and infinite if one has. */
static double distance(double a, double b, double scale) {
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b) ? 0 : INFINITY;
    return a == b ? 0 : fabs(a - b) / fmax(scale, fmax(fabs(a), fabs(b)));
}

/* A sum that cancels has the rounding errors of its terms, so the largest element sets the scale.
 */
double clew_relative_difference(const ClewAlignment *alignment, ClewEvent event, gboolean is_got) {
    ClewContents a = contents_of(alignment->run, event, is_got);
    ClewContents b = contents_of(alignment->reference, alignment->twins[event], is_got);
    if (isnan(a.least) && isnan(a.greatest) && isnan(a.total))
        return NAN;
    double scale =
        fmax(fmax(fabs(a.least), fabs(a.greatest)), fmax(fabs(b.least), fabs(b.greatest)));
    return fmax(distance(a.total, b.total, scale),
                fmax(distance(a.least, b.least, scale), distance(a.greatest, b.greatest, scale)));
}

/* Integers are not rounded. A table need not say which of its data is floating-point. */
static gboolean is_rounding(const ClewDifferences *differences, ClewEvent event, gboolean is_got) {
    const ClewAlignment *alignment = differences->alignment;
    ClewContents a = contents_of(alignment->run, event, is_got);
    ClewContents b = contents_of(alignment->reference, alignment->twins[event], is_got);
    if (a.nans == CLEW_NIL_CODE && (alignment->run->calls.count > 0 ||
                                    clew_history_has_contents(alignment->run, CLEW_FIELD_NANS)))
        return FALSE;
    return a.nans == b.nans && a.infinities == b.infinities &&
           clew_relative_difference(alignment, event, is_got) <= differences->tolerance;
}

static Likeness compare(const ClewDifferences *differences, ClewEvent event, gboolean is_got) {
    const ClewAlignment *alignment = differences->alignment;
    ClewEvent twin = alignment->twins[event];
    gint64 (*code)(const ClewHistory *, ClewField, ClewEvent) =
        is_got ? clew_history_got_code : clew_history_gave_code;
    gint64 own = code(alignment->run, CLEW_FIELD_DIGEST, event);
    gint64 other = code(alignment->reference, CLEW_FIELD_DIGEST, twin);
    if (own == other)
        return own == CLEW_NIL_CODE ? UNKNOWN : SAME;
    /* An empty buffer has no digest. */
    if (clew_history_code(alignment->run, CLEW_FIELD_BYTES, event) !=
        clew_history_code(alignment->reference, CLEW_FIELD_BYTES, twin))
        return DIFFERENT;
    if (own == CLEW_NIL_CODE || other == CLEW_NIL_CODE)
        return UNKNOWN;
    return differences->tolerance > 0 && is_rounding(differences, event, is_got) ? ROUNDED
                                                                                 : DIFFERENT;
}

static gboolean is_noise(const ClewDifferences *differences, ClewEvent event, gboolean is_got) {
    guint32 place = clew_alignment_place(differences->alignment, event);
    return differences->noise && clew_noise_covers(differences->noise, place, is_got);
}

static gboolean may_lack_twin(const ClewDifferences *differences, guint32 place) {
    return differences->noise && clew_noise_has(differences->noise, place, CLEW_NOISE_COUNT);
}

static gboolean carries_data(const ClewHistory *history, ClewEvent event) {
    return clew_event_gives(history, event) || clew_history_type(history, event) == CLEW_READ;
}

static guint8 mark_given(const ClewDifferences *differences, ClewEvent event) {
    const ClewAlignment *alignment = differences->alignment;
    if (!carries_data(alignment->run, event))
        return 0;
    if (alignment->twins[event] == CLEW_NONE &&
        !may_lack_twin(differences, clew_alignment_place(alignment, event)))
        return CLEW_MARK_UNPAIRED;
    if (alignment->twins[event] == CLEW_NONE)
        return clew_event_gives(alignment->run, event) ? CLEW_MARK_GAVE_NOISE : CLEW_MARK_GOT_NOISE;
    Likeness likeness =
        clew_event_gives(alignment->run, event) ? compare(differences, event, FALSE) : UNKNOWN;
    if (likeness == DIFFERENT)
        return is_noise(differences, event, FALSE) ? CLEW_MARK_GAVE_NOISE
                                                   : CLEW_MARK_COMPARED | CLEW_MARK_GAVE_DIFFERS;
    return (likeness == UNKNOWN ? 0 : CLEW_MARK_COMPARED) |
           (likeness == ROUNDED ? CLEW_MARK_ROUNDED : 0);
}

/* Threads that share a channel leave it open which of them got which message. */
static gboolean has_unsure_sender(const ClewAlignment *alignment, ClewEvent event) {
    return (alignment->run->flags[event] | alignment->reference->flags[alignment->twins[event]]) &
           CLEW_FLAG_UNCERTAIN;
}

/* `given` has the marks of all that gave to it. They stand in where a Read cannot be compared. */
static guint8 mark_got(const ClewDifferences *differences, ClewEvent event, guint given) {
    Likeness likeness = has_unsure_sender(differences->alignment, event)
                            ? UNKNOWN
                            : compare(differences, event, TRUE);
    guint8 compared = likeness == UNKNOWN ? 0 : CLEW_MARK_COMPARED;
    gboolean inherits = likeness == UNKNOWN &&
                        given & (CLEW_MARK_GAVE_DIFFERS | CLEW_MARK_GAVE_NOISE) &&
                        clew_history_type(differences->alignment->run, event) == CLEW_READ;
    if (likeness != DIFFERENT && !inherits)
        return compared;
    if (given & (CLEW_MARK_GAVE_DIFFERS | CLEW_MARK_UNPAIRED))
        return compared | CLEW_MARK_GOT_DIFFERS;
    if (given & CLEW_MARK_GAVE_NOISE || is_noise(differences, event, TRUE))
        return CLEW_MARK_GOT_NOISE;
    /* What was given has to speak for a buffer without values. */
    if (given & CLEW_MARK_ROUNDED &&
        isnan(clew_relative_difference(differences->alignment, event, TRUE)))
        return compared;
    return compared | CLEW_MARK_GOT_DIFFERS | CLEW_MARK_UNEXPLAINED;
}

static void mark_all_given(ClewDifferences *differences, guint8 *of_instance) {
    const ClewHistory *run = differences->alignment->run;
    for (ClewEvent event = 0; event < run->n_events; event++) {
        differences->marks[event] = mark_given(differences, event);
        if (run->flags[event] & CLEW_FLAG_IN_INSTANCE && clew_event_gives(run, event))
            of_instance[clew_history_instance_index(run, event)] |= differences->marks[event];
    }
}

static void mark_all_got(ClewDifferences *differences, const guint8 *of_instance, guint32 pid) {
    const ClewAlignment *alignment = differences->alignment;
    const ClewHistory *run = alignment->run;
    for (ClewEvent event = run->first[pid]; event < run->first[pid + 1]; event++) {
        guint8 *marks = &differences->marks[event];
        ClewEvent twin = alignment->twins[event];
        if (twin != CLEW_NONE && run->flags[event] & CLEW_FLAG_IN_INSTANCE)
            *marks |=
                mark_got(differences, event, of_instance[clew_history_instance_index(run, event)]);
        else if (twin != CLEW_NONE && clew_history_type(run, event) == CLEW_READ)
            *marks |= mark_got(differences, event, differences->marks[run->link[event]]);
        else if (twin != CLEW_NONE && clew_history_direction(run, event) == CLEW_INWARD)
            *marks |= mark_got(differences, event, 0);
        differences->n_compared += *marks & CLEW_MARK_COMPARED ? 1 : 0;
        differences->n_different += *marks & CLEW_MARK_DIFFERS ? 1 : 0;
        if (*marks & (CLEW_MARK_GOT_DIFFERS | CLEW_MARK_UNPAIRED)) {
            differences->run_parts[pid] = MIN(differences->run_parts[pid], event);
            differences->reference_parts[pid] = MIN(differences->reference_parts[pid], twin);
        }
    }
}

static ClewEvent first_without_twin(const ClewDifferences *differences, guint32 pid) {
    const ClewAlignment *alignment = differences->alignment;
    const ClewHistory *reference = alignment->reference;
    for (ClewEvent event = reference->first[pid]; event < reference->first[pid + 1]; event++)
        if (!clew_bits_get(alignment->is_twin, event) && carries_data(reference, event) &&
            !may_lack_twin(differences, alignment->reference_places->of_event[event]))
            return event;
    return CLEW_NONE;
}

/* The first event of a rank that is past a logical time, and no access; or CLEW_NONE. */
static ClewEvent find_later(const ClewHistory *run, guint32 pid, guint32 time) {
    ClewEvent event = run->first[pid];
    while (event < run->first[pid + 1] &&
           (run->logical[event] <= time || clew_history_is_remote_access(run, event)))
        event++;
    return event < run->first[pid + 1] ? event : CLEW_NONE;
}

/* A rank has no event for what is put into its window, but its input differs from then on. Returns
 * the logical time at which a file first got other data. */
static guint32 part_targets(const ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    g_autofree guint32 *times =
        memset(g_new(guint32, run->n_procs + 1), 0xff, (run->n_procs + 1) * sizeof *times);
    for (ClewEvent event = 0; event < run->n_events; event++) {
        if (!(differences->marks[event] & (CLEW_MARK_GAVE_DIFFERS | CLEW_MARK_UNPAIRED)) ||
            clew_history_direction(run, event) != CLEW_OUTWARD)
            continue;
        guint32 *time = &times[MIN(clew_history_target(run, event), run->n_procs)];
        *time = MIN(*time, run->logical[event]);
    }
    for (guint32 pid = 0; pid < run->n_procs; pid++)
        if (times[pid] != CLEW_NONE)
            differences->run_parts[pid] =
                MIN(differences->run_parts[pid], find_later(run, pid, times[pid]));
    return times[run->n_procs];
}

/* What an access reads is explained if its target, or a file, had other input before. */
static void explain_accesses(const ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    guint32 of_files = part_targets(differences);
    for (ClewEvent event = 0; event < run->n_events; event++) {
        if (!(differences->marks[event] & CLEW_MARK_UNEXPLAINED) ||
            clew_history_direction(run, event) != CLEW_INWARD)
            continue;
        guint32 target = clew_history_target(run, event);
        ClewEvent part = target == CLEW_NONE ? CLEW_NONE : differences->run_parts[target];
        guint32 since = target == CLEW_NONE ? of_files
                        : part == CLEW_NONE ? CLEW_NONE
                                            : run->logical[part];
        if (since < run->logical[event])
            differences->marks[event] &= (guint8)~CLEW_MARK_UNEXPLAINED;
    }
}

static void mark_all(ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    g_autofree guint8 *of_instance = g_new0(guint8, run->n_instances + 1);
    mark_all_given(differences, of_instance);
    for (guint32 pid = 0; pid < run->n_procs; pid++) {
        differences->run_parts[pid] = CLEW_NONE;
        differences->reference_parts[pid] = first_without_twin(differences, pid);
        mark_all_got(differences, of_instance, pid);
    }
    explain_accesses(differences);
}

ClewDifferences *clew_differences_new(const ClewHistory *run, const ClewDataPlaces *reference,
                                      const ClewNoise *noise, double tolerance,
                                      const ClewProgress *progress, GError **error) {
    ClewAlignment *alignment = clew_alignment_new(run, reference, progress, error);
    if (!alignment)
        return NULL;
    ClewDifferences *differences = g_new(ClewDifferences, 1);
    *differences = (ClewDifferences){alignment,
                                     noise,
                                     tolerance,
                                     g_new0(guint8, run->n_events + 1),
                                     g_new(ClewEvent, run->n_procs + 1),
                                     g_new(ClewEvent, run->n_procs + 1)};
    mark_all(differences);
    return differences;
}

void clew_differences_free(ClewDifferences *differences) {
    clew_alignment_free(differences->alignment);
    g_free(differences->marks);
    g_free(differences->run_parts);
    g_free(differences->reference_parts);
    g_free(differences);
}

gboolean clew_had_same_input(const ClewDifferences *differences, guint32 pid, ClewEvent event,
                             gboolean is_got) {
    const ClewAlignment *alignment = differences->alignment;
    ClewEvent twin = alignment->twins[event];
    return (is_got ? event : clew_event_start(alignment->run, pid, event)) <=
               differences->run_parts[pid] &&
           (is_got ? twin : clew_event_start(alignment->reference, pid, twin)) <=
               differences->reference_parts[pid];
}
