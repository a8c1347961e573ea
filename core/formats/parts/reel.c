#include "formats/parts/reel.h"

#include "base/containers/hash.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "history/finish.h"

ClewReel *clew_reel_new(const ClewBundle *bundle, const GArray *ranks) {
    ClewReel reel = {bundle, ranks, g_ptr_array_new_with_free_func((GDestroyNotify)clew_tape_free),
                     g_async_queue_new_full((GDestroyNotify)clew_abridger_free)};
    return g_memdup2(&reel, sizeof reel);
}

void clew_reel_free(ClewReel *reel) {
    g_ptr_array_unref(reel->tapes);
    g_async_queue_unref(reel->abridgers);
    g_free(reel);
}

void clew_reel_put(ClewReel *reel, guint32 rank, ClewTape *tape) {
    if (rank >= reel->tapes->len)
        g_ptr_array_set_size(reel->tapes, (gint)rank + 1);
    clew_tape_free(reel->tapes->pdata[rank]);
    reel->tapes->pdata[rank] = tape;
}

ClewTape *clew_reel_tape(ClewReel *reel, guint32 rank) {
    if (rank >= reel->tapes->len || !reel->tapes->pdata[rank])
        clew_reel_put(reel, rank, clew_tape_new(rank));
    return reel->tapes->pdata[rank];
}

/* Then several threads may each get at their own. */
static void make_tapes(ClewReel *reel) {
    for (guint i = reel->ranks->len; i-- > 0;)
        clew_reel_tape(reel, clew_ids_get(reel->ranks, i));
}

/* Records that stay without a file are on another node's disk. */
static gboolean work_on(ClewReel *reel, guint index, ClewRecords *records, ClewTapeFunc func,
                        gpointer data, GError **error) {
    guint32 rank = clew_ids_get(reel->ranks, index);
    ClewTape *tape = reel->tapes->pdata[rank];
    if (clew_bundle_is_elsewhere(reel->bundle, rank))
        return TRUE;
    if (!clew_bundle_open_stream(reel->bundle, rank, records, error))
        return FALSE;
    ClewAbridger *abridger = g_async_queue_try_pop(reel->abridgers);
    abridger = abridger ? abridger : clew_abridger_new();
    if (abridger) {
        func(tape, records, abridger, data);
        g_async_queue_push(reel->abridgers, abridger);
    }
    return (abridger && !tape->records.has_failed && !records->plain.has_failed) ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: " CLEW_TOO_BIG, reel->bundle->path);
}

typedef struct {
    ClewReel *reel;
    ClewTapeFunc func;
    gpointer data;
    const ClewProgress *progress;
    GError *errors[CLEW_MOST_WORKERS];
} Round;

enum { RANKS_AN_ITEM = 64, FEWEST_ITEMS = 256 };

/* With many ranks, workers would spend their time in waiting for their turns. */
static guint count_ranks_an_item(const ClewReel *reel) {
    return CLAMP(reel->ranks->len / FEWEST_ITEMS, 1, RANKS_AN_ITEM);
}

static void work_on_item(gpointer data, guint worker, guint item) {
    Round *round = data;
    guint count = count_ranks_an_item(round->reel);
    guint end = MIN((item + 1) * count, round->reel->ranks->len);
    for (guint i = item * count; i < end && !round->errors[worker]; i++) {
        g_auto(ClewRecords) records = {0};
        work_on(round->reel, i, &records, round->func, round->data, &round->errors[worker]);
    }
}

static gboolean finish_item(gpointer data, guint worker, guint item, GError **error) {
    Round *round = data;
    double share = (double)item * count_ranks_an_item(round->reel) / round->reel->ranks->len;
    if (!round->errors[worker])
        return clew_progress_step(round->progress, "Reading streams", share, error);
    g_propagate_error(error, g_steal_pointer(&round->errors[worker]));
    return FALSE;
}

gboolean clew_reel_for_each(ClewReel *reel, ClewTapeFunc func, gpointer data,
                            const ClewProgress *progress, GError **error) {
    Round round = {reel, func, data, progress};
    guint count = count_ranks_an_item(reel);
    make_tapes(reel);
    gboolean is_done = clew_pipeline_run(&(ClewPipeline){(reel->ranks->len + count - 1) / count,
                                                         clew_count_workers(CLEW_MOST_WORKERS),
                                                         work_on_item, finish_item, &round},
                                         error);
    for (guint i = 0; i < CLEW_MOST_WORKERS; i++)
        g_clear_error(&round.errors[i]);
    return is_done;
}

typedef struct {
    ClewReel *reel;
    const ClewReelReading *wish;
} Loading;

static void load_tape(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger, gpointer data) {
    const ClewReelReading *wish = ((const Loading *)data)->wish;
    if (wish->abridges)
        clew_tape_abridge(tape, records, abridger);
    if (wish->winding)
        clew_tape_wind(tape, records, abridger, wish->winding);
    clew_tape_load(tape, records,
                   wish->is_followed || (wish->is_cut && tape->place.state == CLEW_TAPE_RUNS));
    records->n_seen = wish->has_seen ? records->file->opening.size + tape->abridgement.size : 0;
}

static gboolean load(gpointer data, guint index, ClewRecords *records, GError **error) {
    return work_on(((Loading *)data)->reel, index, records, load_tape, data, error);
}

ClewHistory *clew_reel_read(ClewReel *reel, const ClewReelReading *wish,
                            const ClewProgress *progress, GError **error) {
    ClewReading reading = wish->reading;
    reading.ranks = reel->ranks;
    reading.load = load;
    reading.data = &(Loading){reel, wish};
    make_tapes(reel);
    return clew_bundle_read_as(reel->bundle, &reading, progress, error);
}

void clew_reel_restore_gaps(const ClewReel *reel, ClewHistory *history) {
    static const char *const reasons[] = {CLEW_GAP_BEFORE_SLICE, CLEW_GAP_IN_THE_MIDDLE};
    for (gsize i = 0; i < G_N_ELEMENTS(reasons); i++) {
        guint64 count = 0;
        for (guint rank = 0; rank < reel->tapes->len; rank++)
            if (reel->tapes->pdata[rank])
                count += ((const ClewTape *)reel->tapes->pdata[rank])->place.n_dropped[i];
        g_ptr_array_remove(history->gaps, clew_diagnostics_find(history->gaps, reasons[i]));
        if (count > 0)
            clew_history_add_gap(history, reasons[i], count);
    }
}

static void measure(ClewTape *tape G_GNUC_UNUSED, ClewRecords *records,
                    ClewAbridger *abridger G_GNUC_UNUSED, gpointer size) {
    __atomic_fetch_add((guint64 *)size, clew_records_measure(records), __ATOMIC_RELAXED);
}

gboolean clew_reel_measure(ClewReel *reel, guint64 *size, GError **error) {
    *size = 0;
    return clew_reel_for_each(reel, measure, size, NULL, error);
}

G_LOCK_DEFINE_STATIC(survey);

/* Each rank's first mark comes at another place, since a stream may be shorter than a step. */
static void survey_stream(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger,
                          gpointer data) {
    ClewReelSurvey *survey = data;
    g_autoptr(ClewTape) beginning = clew_tape_new(tape->place.rank);
    g_autoptr(ClewTape) whole = clew_tape_new(tape->place.rank);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
    guint64 size = clew_records_measure(records);
    guint64 luck = clew_hash_mix(0, tape->place.rank);
    double chance = size < survey->sure_size ? (double)size / (double)survey->sure_size : 1;
    guint64 step = MAX((guint64)((double)survey->step * chance), 1);
    ClewGrowthMarks marks = {times, step, 1 + luck % step};
    if (survey->seeks_origin)
        clew_tape_wind(beginning, records, abridger,
                       &(ClewWinding){CLEW_END_OF_TIME, .seeks_event = TRUE});
    if (survey->step && (double)(luck >> 32) <= chance * G_MAXUINT32)
        clew_tape_wind(whole, records, abridger, &(ClewWinding){CLEW_END_OF_TIME, .marks = &marks});
    G_LOCK(survey);
    if (survey->times)
        g_array_append_vals(survey->times, times->data, times->len);
    survey->origin = MIN(survey->origin, beginning->place.first_event);
    survey->end = MAX(survey->end, whole->place.clock.time + whole->place.calendar_offset);
    G_UNLOCK(survey);
}

gboolean clew_reel_survey(ClewReel *reel, ClewReelSurvey *survey, const ClewProgress *progress,
                          GError **error) {
    survey->origin = CLEW_END_OF_TIME;
    survey->end = G_MININT64;
    return clew_reel_for_each(reel, survey_stream, survey, progress, error);
}
