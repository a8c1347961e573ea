#include "formats/parts/parts.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/parts/follower.h"
#include "formats/parts/sieve.h"
#include "formats/storage/folder.h"
#include "formats/trace-files.h"

#include <malloc.h>

/* Sizes are bytes of records. */
enum {
    MEMORY_A_BYTE = 8,     /* that a history takes while it is read and checked */
    USUAL_PART = 1 << 25,  /* larger ones are no quicker... */
    PART_A_RANK = 1 << 19, /* ...unless a block would be unpacked for several */
    MARKS_A_PART = 256,
    SPANS_A_PART = 8,
    STREAMS_SURVEYED = 128,
    END_A_RANK = 1 << 10,
    FEWEST_CARRIED = 1024, /* calls of a rank */
    BYTES_A_CARRIED_CALL = 256,
};

typedef struct {
    const ClewPartsWish *wish;
    const ClewProgress *progress;
    ClewReel *reel;
    ClewMeeting *meeting; /* these two are NULL if it works alone */
    ClewSieve *sieve;
    guint64 part_size;
    GArray *cuts;
} Reading;

static guint64 wished_part_size(void) {
    const char *wish = g_getenv("CLEW_PART_SIZE");
    return wish ? (guint64)MAX(clew_parse_size(wish), 0) : 0;
}

/* One part is visited while the next is read. */
static guint64 choose_part_size(guint n_ranks, guint n_on_host) {
    guint64 most = clew_memory_available() / n_on_host / MEMORY_A_BYTE / 2;
    most = CLAMP(most, CLEW_USUAL_BLOCK_BYTES, CLEW_MAX_EVENTS);
    return wished_part_size() ? wished_part_size()
                              : MIN(MAX(USUAL_PART, (guint64)n_ranks * PART_A_RANK), most);
}

static gboolean fits_in_memory(guint64 size) {
    return wished_part_size()
               ? size <= wished_part_size()
               : size <= MIN(clew_memory_available() / MEMORY_A_BYTE, CLEW_MAX_EVENTS);
}

static int compare_times(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* A stretch of time in which one process has a part's worth to read. */
typedef struct {
    gint64 end; /* first, to sort by */
    gint64 start;
} Span;

static gboolean list_spans(const Reading *reading, guint64 size, GArray *spans, GError **error) {
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(gint64));
    ClewReelSurvey survey = {MAX(reading->part_size / MARKS_A_PART, 1), marks,
                             .sure_size = size / STREAMS_SURVEYED};
    if (!clew_reel_survey(reading->reel, &survey, reading->progress, error))
        return FALSE;
    g_array_sort(marks, compare_times);
    for (guint i = MARKS_A_PART; i < marks->len; i += MARKS_A_PART / SPANS_A_PART) {
        const gint64 *end = &g_array_index(marks, gint64, i);
        g_array_append_vals(spans, &(Span){*end, end[-MARKS_A_PART]}, 1);
    }
    return TRUE;
}

/* A part ends as soon as it holds a whole span. */
static gboolean plan_cuts(Reading *reading, guint64 size, GError **error) {
    ClewExchange *exchange = reading->wish->exchange;
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    if ((size > reading->part_size && !list_spans(reading, size, spans, error)) ||
        (exchange && !clew_exchange_share(exchange, spans, error)))
        return FALSE;
    g_array_sort(spans, compare_times);
    gint64 cut = G_MININT64;
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (span->start < cut || span->end <= cut)
            continue;
        cut = span->end;
        g_array_append_val(reading->cuts, cut);
    }
    g_array_append_vals(reading->cuts, &(gint64){CLEW_END_OF_TIME}, 1);
    return TRUE;
}

static gboolean check_unchanged(const ClewReel *reel, GError **error) {
    for (guint i = 0; i < reel->tapes->len; i++)
        if (reel->tapes->pdata[i] && ((ClewTape *)reel->tapes->pdata[i])->place.n_starts > 1)
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "%s: the stream of rank %u changed while it was read; try again",
                             reel->bundle->path, i);
    return TRUE;
}

static ClewHistory *read_part(const Reading *reading, guint index, gboolean is_followed,
                              GError **error) {
    guint64 most_ahead = (guint64)reading->reel->ranks->len * CLEW_USUAL_BLOCK_BYTES;
    ClewWinding winding = {g_array_index(reading->cuts, gint64, index),
                           .keeps_ahead = most_ahead <= 4 * reading->part_size};
    ClewReelReading wish = {TRUE, &winding, is_followed, .has_seen = TRUE,
                            .reading = reading->meeting ? clew_meeting_begin(reading->meeting)
                                                        : (ClewReading){.keeps_turns = TRUE}};
    ClewProgress quiet = {reading->progress ? reading->progress->cancellable : NULL};
    if (!clew_progress_step(reading->progress, "Reading the run in parts",
                            (double)index / reading->cuts->len, error))
        return NULL;
    g_autoptr(ClewHistory) part = clew_reel_read(reading->reel, &wish, &quiet, error);
    return part && check_unchanged(reading->reel, error) ? g_steal_pointer(&part) : NULL;
}

static gboolean meet(const Reading *reading, ClewHistory *part, GError **error) {
    return clew_meeting_tell_ends(reading->meeting, part, error) &&
           (reading->sieve ? clew_sieve_sift(reading->sieve, part, error)
                           : clew_meeting_add_arrivals(reading->meeting, part, error));
}

static ClewHistory *read_and_carry(const Reading *reading, guint index, GError **error) {
    const GArray *ranks = reading->reel->bundle->ranks;
    g_autoptr(ClewHistory) part = read_part(reading, index, TRUE, error);
    if (!part || (reading->meeting && !meet(reading, part, error)))
        return NULL;
    ClewCarrying carrying = {
        ranks, MAX(USUAL_PART / BYTES_A_CARRIED_CALL / MAX(ranks->len, 1), FEWEST_CARRIED),
        reading->wish->exchange, reading->meeting ? reading->meeting->partners : NULL};
    return clew_carry_loose_ends(reading->reel, part, &carrying, error) ? g_steal_pointer(&part)
                                                                        : NULL;
}

/* Most of a visit and much of reading use one core each, so they run side by side. */
typedef struct {
    const Reading *reading;
    guint index;
    ClewHistory *earlier;
    ClewHistory *next;
    GError *error;
} Step;

enum { READ_NEXT, VISIT_EARLIER, N_TASKS };

static void do_task(gpointer data, guint worker G_GNUC_UNUSED, guint task) {
    Step *step = data;
    const Reading *reading = step->reading;
    if (task == VISIT_EARLIER && step->earlier) {
        reading->wish->visit(reading->wish->data, step->earlier);
        g_clear_pointer(&step->earlier, clew_history_unref);
    } else if (task == READ_NEXT) {
        step->next = step->index + 1 < reading->cuts->len
                         ? read_and_carry(reading, step->index, &step->error)
                         : read_part(reading, step->index, FALSE, &step->error);
    }
}

static ClewHistory *read_alone(Reading *reading, GError **error) {
    Step step = {reading};
    for (; step.index < reading->cuts->len && !step.error; step.index++) {
        step.earlier = g_steal_pointer(&step.next);
        clew_pipeline_run(
            &(ClewPipeline){N_TASKS, clew_count_workers(N_TASKS), do_task, .data = &step}, NULL);
    }
    if (step.error)
        g_propagate_error(error, step.error);
    return step.next;
}

static void finish_tape(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger,
                        gpointer winding) {
    if (winding)
        clew_tape_wind(tape, records, abridger, winding);
    clew_tape_abridge(tape, records, abridger);
    tape->place.is_unchanged = clew_records_are_unchanged(records);
}

static ClewHistory *read_gathered(const Reading *reading, ClewWinding *winding, GError **error) {
    ClewReel *reel = reading->reel;
    if (!clew_reel_for_each(reel, finish_tape, winding, reading->progress, error))
        return NULL;
    malloc_trim(0);
    if (!clew_meeting_gather(reading->meeting, reel->bundle->ranks, error) ||
        reading->wish->exchange->index > 0)
        return NULL;
    return clew_reel_read(reel, &(ClewReelReading){.has_seen = !reading->sieve}, reading->progress,
                          error);
}

static ClewHistory *read_together(Reading *reading, GError **error) {
    for (guint i = 0; i < reading->cuts->len; i++) {
        g_autoptr(ClewHistory) part = read_and_carry(reading, i, error);
        if (!part)
            return NULL;
        if (reading->wish->visit)
            reading->wish->visit(reading->wish->data, part);
    }
    return read_gathered(reading, NULL, error);
}

static ClewHistory *read_parts(Reading *reading, guint64 size, GError **error) {
    const ClewExchange *exchange = reading->wish->exchange;
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(gint64));
    reading->cuts = cuts;
    reading->part_size =
        choose_part_size(reading->reel->ranks->len, exchange ? exchange->n_on_host : 1);
    if (!plan_cuts(reading, size, error))
        return NULL;
    ClewHistory *last = (exchange ? read_together : read_alone)(reading, error);
    if (last)
        clew_reel_restore_gaps(reading->reel, last);
    return last;
}

static ClewHistory *read_latest(const char *bundle, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewFollower) follower = clew_follower_new(bundle, choose_part_size(1, 1));
    return clew_follower_look(follower, progress, error);
}

static ClewHistory *read_bundle(const ClewTraceFiles *files, const ClewPartsWish *wish,
                                const ClewProgress *progress, GError **error) {
    g_autoptr(ClewReel) reel = clew_reel_new(files->bundle, files->bundle->ranks);
    g_autoptr(ClewMeeting) meeting = wish->exchange ? clew_meeting_new(reel, wish->exchange) : NULL;
    g_autoptr(ClewSieve) sieve = meeting && wish->sifts ? clew_sieve_new(meeting) : NULL;
    g_autoptr(GError) failure = NULL;
    guint64 size;
    if (!clew_reel_measure(reel, &size, error))
        return NULL;
    if (!meeting && fits_in_memory(size)) {
        ClewHistory *whole = clew_trace_files_read(files, progress, &failure);
        if (whole)
            return whole;
        if (!g_error_matches(failure, CLEW_ERROR, CLEW_ERROR_LIMIT) || size <= USUAL_PART) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    if (!meeting && clew_bundle_is_live(files->bundle->path))
        return read_latest(files->bundle->path, progress, error);
    return read_parts(&(Reading){wish, progress, reel, meeting, sieve}, size, error);
}

ClewHistory *clew_trace_read_in_parts(const char *path, const ClewPartsWish *wish,
                                      const ClewProgress *progress, GError **error) {
    g_auto(ClewTraceFiles) files = {0};
    if (!clew_trace_files_open(&files, path, wish->exchange != NULL, progress, error))
        return NULL;
    return clew_trace_files_name(&files,
                                 files.bundle ? read_bundle(&files, wish, progress, error)
                                              : clew_trace_files_read(&files, progress, error),
                                 error);
}

static ClewHistory *read_end(const ClewTraceFiles *files, ClewExchange *exchange,
                             const ClewProgress *progress, GError **error) {
    g_autoptr(ClewReel) reel = clew_reel_new(files->bundle, files->bundle->ranks);
    if (exchange) {
        g_autoptr(ClewMeeting) meeting = clew_meeting_new(reel, exchange);
        return read_gathered(
            &(Reading){&(ClewPartsWish){.exchange = exchange}, progress, reel, meeting},
            &(ClewWinding){CLEW_END_OF_TIME, END_A_RANK}, error);
    }
    guint64 size;
    if (!clew_reel_measure(reel, &size, error))
        return NULL;
    return fits_in_memory(size) ? clew_trace_files_read(files, progress, error)
                                : read_latest(files->bundle->path, progress, error);
}

ClewHistory *clew_trace_read_end(const char *path, ClewExchange *exchange,
                                 const ClewProgress *progress, GError **error) {
    g_auto(ClewTraceFiles) files = {0};
    if (!clew_trace_files_open(&files, path, exchange != NULL, progress, error))
        return NULL;
    return clew_trace_files_name(&files,
                                 files.bundle ? read_end(&files, exchange, progress, error)
                                              : clew_trace_files_read(&files, progress, error),
                                 error);
}
