#include "formats/parts/slice.h"

#include "base/error.h"
#include "formats/parts/consistency.h"
#include "formats/parts/meeting.h"
#include "formats/storage/compression.h"
#include "formats/storage/manifest.h"
#include "formats/trace-files.h"

#include <glib/gstdio.h>
#include <math.h>

/* Sizes are bytes of records. */
enum {
    SMALL_SLICE = 1 << 23,
    MARKS_A_SMALL_SLICE = 256,
    MARGIN = 1 << 24, /* before the slice, in which the partners of its first calls are sought */
    LEAST_MARGIN = 1 << 11, /* of a rank */
    MOST_CARRIED = 4096,    /* calls of a rank */
};

#define CLOCKS_DIFFER 0.001 /* seconds */

typedef struct {
    const ClewSliceWish *wish;
    const ClewProgress *progress;
    ClewReel *reel;
    gint64 from; /* calendar time */
    gint64 to;
    const char *draft;
    GMutex lock; /* for the next three */
    json_object *manifest;
    gboolean has_ending;
    GError *error;
} Slicing;

static gint64 after(gint64 time, double seconds) {
    double nanoseconds = seconds * 1e9;
    if (fabs(nanoseconds) < (double)CLEW_LATEST_TIME)
        return time + llround(nanoseconds);
    return seconds > 0 ? CLEW_END_OF_TIME : G_MININT64;
}

/* By the calendars of their hosts, its calls may lie later than on the trace's axis. */
double clew_slice_end_for(const ClewDiagnostic *finding) {
    return finding->moment == G_MAXINT64 ? INFINITY : (double)finding->moment / 1e9 + CLOCKS_DIFFER;
}

static int compare_latest_first(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const gint64 *)b, *(const gint64 *)a);
}

static gint64 find_small_start(GArray *marks, gint64 to) {
    guint n_passed = 0;
    g_array_sort(marks, compare_latest_first);
    for (guint i = 0; i < marks->len; i++)
        if (g_array_index(marks, gint64, i) < to && ++n_passed > MARKS_A_SMALL_SLICE)
            return g_array_index(marks, gint64, i);
    return G_MININT64;
}

static gboolean share_survey(ClewExchange *exchange, ClewReelSurvey *survey, GError **error) {
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_array_append_vals(bounds, (gint64[]){survey->origin, survey->end}, 2);
    if (!clew_exchange_share(exchange, bounds, error))
        return FALSE;
    for (guint i = 0; i < bounds->len; i += 2) {
        survey->origin = MIN(survey->origin, g_array_index(bounds, gint64, i));
        survey->end = MAX(survey->end, g_array_index(bounds, gint64, i + 1));
    }
    return !survey->times || clew_exchange_share(exchange, survey->times, error);
}

/* The axis begins at the first event of any rank, whichever the slice is to have. */
static gboolean find_origin(const ClewBundle *bundle, const Slicing *slicing, gint64 *origin,
                            GError **error) {
    ClewExchange *exchange = slicing->wish->exchange;
    g_autoptr(ClewReel) reel = clew_reel_new(bundle, bundle->ranks);
    g_autoptr(ClewMeeting) meeting = exchange ? clew_meeting_new(reel, exchange) : NULL;
    ClewReelSurvey survey = {.seeks_origin = TRUE};
    if (!clew_reel_survey(reel, &survey, slicing->progress, error) ||
        (meeting && !share_survey(exchange, &survey, error)))
        return FALSE;
    *origin = survey.origin;
    return *origin != CLEW_END_OF_TIME ||
           clew_fail(error, CLEW_ERROR_INPUT, "%s: it has no events", bundle->path);
}

static gboolean choose_times(Slicing *slicing, gint64 origin, GError **error) {
    const ClewSliceWish *wish = slicing->wish;
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(gint64));
    ClewReelSurvey survey = {SMALL_SLICE / MARKS_A_SMALL_SLICE, wish->is_small ? marks : NULL};
    slicing->from = after(origin, wish->from);
    slicing->to = after(origin, wish->to);
    if (wish->length == 0 && !wish->is_small)
        return TRUE;
    if (!clew_reel_survey(slicing->reel, &survey, slicing->progress, error) ||
        (wish->exchange && !share_survey(wish->exchange, &survey, error)))
        return FALSE;
    slicing->from = wish->is_small
                        ? find_small_start(marks, slicing->to)
                        : after(MIN(slicing->to, MAX(survey.end, origin)), -wish->length);
    return TRUE;
}

static void wind(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger, gpointer winding) {
    clew_tape_wind(tape, records, abridger, winding);
}

static gboolean has_running_tape(const ClewReel *reel) {
    for (guint i = 0; i < reel->tapes->len; i++)
        if (reel->tapes->pdata[i] &&
            ((ClewTape *)reel->tapes->pdata[i])->place.state == CLEW_TAPE_RUNS)
            return TRUE;
    return FALSE;
}

/* Messages that are in flight at the start keep their sends, and collectives their members. */
static gboolean keep_partners(const Slicing *slicing, GError **error) {
    ClewReel *reel = slicing->reel;
    if (!has_running_tape(reel))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the run had ended before that time",
                         reel->bundle->path);
    g_autoptr(ClewHistory) before =
        clew_reel_read(reel, &(ClewReelReading){.is_followed = TRUE, .reading.keeps_turns = TRUE},
                       slicing->progress, error);
    return before &&
           clew_carry_loose_ends(reel, before, &(ClewCarrying){reel->ranks, MOST_CARRIED}, error);
}

static gboolean cut_end(const Slicing *slicing, GError **error) {
    ClewReelReading wish = {TRUE, &(ClewWinding){slicing->to}, .is_cut = TRUE,
                            .reading.keeps_turns = TRUE};
    g_autoptr(ClewHistory) part = clew_reel_read(slicing->reel, &wish, slicing->progress, error);
    if (part)
        clew_make_cut_consistent(slicing->reel, part);
    return part != NULL;
}

static gboolean write_file(const char *path, gconstpointer data, gsize size, GError **error) {
    return g_file_set_contents_full(path, data ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    0666, error);
}

/* Whoever reads only version 1 could make nothing of an abridgement. */
static gboolean write_stream(const char *path, ClewRecords *records, GError **error) {
    g_auto(ClewByteArray) stored = {0};
    ClewStreamHeader header = records->header;
    header.records_version = header.version == 1;
    header.version = CLEW_STREAM_VERSION;
    if (records->header.version && !records->plain.has_failed)
        memcpy(records->plain.data, &header, sizeof header);
    clew_stream_compress(clew_byte_array_bytes(&records->plain), &stored);
    records->plain.has_failed |= stored.has_failed;
    return write_file(path, stored.data, stored.size, error);
}

static void write_rank(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger G_GNUC_UNUSED,
                       gpointer data) {
    Slicing *slicing = data;
    guint32 rank = tape->place.rank;
    gboolean is_cut = tape->place.state == CLEW_TAPE_RUNS;
    g_autofree char *path = clew_bundle_stream_path(slicing->draft, rank);
    g_autofree char *answer_path = clew_bundle_answer_path(slicing->draft, rank);
    g_autoptr(GBytes) answer = is_cut ? NULL : clew_bundle_read_answer(slicing->reel->bundle, rank);
    g_autoptr(GError) error = NULL;
    g_auto(ClewRecords) written = {0};
    clew_tape_load(tape, records, is_cut);
    gboolean is_written = write_stream(path, records, &error) &&
                          (!answer || write_file(answer_path, g_bytes_get_data(answer, NULL),
                                                 g_bytes_get_size(answer), &error)) &&
                          clew_records_open(&written, path, &error);
    guint64 checksum = is_written ? clew_stretch_checksum(written.file->stretch) : 0;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&slicing->lock);
    clew_manifest_set_checksum(slicing->manifest, rank, checksum);
    slicing->has_ending |= !is_cut;
    if (error && !slicing->error)
        slicing->error = g_steal_pointer(&error);
}

static void remove_keys(json_object *manifest, const char *const *keys) {
    while (*keys)
        json_object_object_del(manifest, *keys++);
}

/* Without a command it is not offered for a replay, which needs the whole run. */
static gboolean write_bundle(Slicing *slicing, GError **error) {
    json_object_deep_copy(slicing->reel->bundle->manifest, &slicing->manifest, NULL);
    remove_keys(slicing->manifest, (const char *const[]){"checksums", "command", "folder", "yield",
                                                         "signature", NULL});
    json_object_object_add(slicing->manifest, "version", json_object_new_int(CLEW_STREAM_VERSION));
    json_object_object_add(slicing->manifest, CLEW_SLICE_KEY, json_object_new_boolean(TRUE));
    if (g_mkdir(slicing->draft, 0777) != 0)
        return clew_fail_on_file(error, slicing->draft);
    if (!clew_reel_for_each(slicing->reel, write_rank, slicing, slicing->progress, error))
        return FALSE;
    if (slicing->error) {
        g_propagate_error(error, g_steal_pointer(&slicing->error));
        return FALSE;
    }
    if (!slicing->has_ending)
        remove_keys(slicing->manifest,
                    (const char *const[]){"status", "ended", "stopped", "threads", NULL});
    return clew_manifest_save(slicing->manifest, slicing->draft, error) &&
           clew_bundle_seal(slicing->draft, error);
}

static gboolean write_slice(Slicing *slicing, const char *output, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(output, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autoptr(ClewScratch) folder = clew_scratch_new(parent, error);
    if (!folder)
        return FALSE;
    g_autofree char *draft = g_build_filename(folder, "slice", NULL);
    slicing->draft = draft;
    gboolean is_written = write_bundle(slicing, error);
    json_object_put(slicing->manifest);
    g_clear_error(&slicing->error);
    return is_written &&
           (!slicing->wish->replaces || !g_file_test(output, G_FILE_TEST_EXISTS) ||
            clew_bundle_remove(output, error)) &&
           (g_rename(draft, output) == 0 || clew_fail_on_file(error, output));
}

static gboolean slice_bundle(const ClewBundle *bundle, Slicing *slicing, const char *output,
                             GError **error) {
    const ClewSliceWish *wish = slicing->wish;
    const GArray *ranks = wish->ranks ? wish->ranks : bundle->ranks;
    g_autoptr(ClewReel) reel = slicing->reel = clew_reel_new(bundle, ranks);
    g_autoptr(ClewMeeting) meeting = wish->exchange ? clew_meeting_new(reel, wish->exchange) : NULL;
    gint64 origin;
    if (!find_origin(bundle, slicing, &origin, error) || !choose_times(slicing, origin, error))
        return FALSE;
    gboolean has_front = slicing->from > origin;
    ClewWinding front = {slicing->from, MAX(MARGIN / MAX(ranks->len, 1), LEAST_MARGIN)};
    if ((has_front && !clew_reel_for_each(reel, wind, &front, slicing->progress, error)) ||
        (meeting && !clew_meeting_gather(meeting, ranks, error)))
        return FALSE;
    return (meeting && wish->exchange->index > 0) ||
           ((!has_front || keep_partners(slicing, error)) && cut_end(slicing, error) &&
            write_slice(slicing, output, error));
}

static gboolean check_wish(const ClewTraceFiles *files, const ClewSliceWish *wish,
                           const char *output, GError **error) {
    if (!files->bundle)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: only what `clew record` has written can be sliced", files->path);
    if (clew_is_same_file(files->path, output))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the slice would replace the trace", output);
    if (!wish->replaces && g_file_test(output, G_FILE_TEST_EXISTS))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: it exists, and is left as it is; --force replaces a bundle", output);
    for (guint i = 0; wish->ranks && i < wish->ranks->len; i++)
        if (!g_array_binary_search(files->bundle->ranks, &g_array_index(wish->ranks, guint32, i),
                                   clew_compare_ids, NULL))
            return clew_fail(error, CLEW_ERROR_INPUT, "%s: it has no stream of rank %u",
                             files->path, clew_ids_get(wish->ranks, i));
    return TRUE;
}

gboolean clew_slice(const char *trace, const ClewSliceWish *wish, const char *output,
                    const ClewProgress *progress, GError **error) {
    g_auto(ClewTraceFiles) files = {0};
    if (!clew_trace_files_open(&files, trace, wish->exchange != NULL, progress, error) ||
        !check_wish(&files, wish, output, error))
        return FALSE;
    Slicing slicing = {wish, progress};
    g_mutex_init(&slicing.lock);
    gboolean is_done = slice_bundle(files.bundle, &slicing, output, error);
    g_mutex_clear(&slicing.lock);
    clew_trace_files_name(&files, NULL, error);
    return is_done;
}
