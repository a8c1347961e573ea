#include "formats/bundle/frames.h"

enum { STEP, RANK, WALL, N_OWN_SCALARS };

/* All that one frame spent in regions of one name and parent. The frame itself is the first. */
typedef struct {
    ClewQuark name;
    guint depth;
    guint32 first_child; /* 0 for none, as is `next_sibling` */
    guint32 next_sibling;
    guint32 n_open;
    double inclusive; /* nanoseconds; a begin takes its time off, and an end adds its own */
} Region;

/* A region that a thread is in. */
typedef struct {
    guint64 frame; /* the number of the one that it began in, or 0 */
    guint32 region;
    gboolean is_timed; /* if not, `region` is the one around it */
} Opening;

struct ClewOpenFrame {
    guint64 number; /* from 1; 0 between frames */
    guint64 n_begun;
    gboolean follows_gap; /* and no frame has begun since, so what belongs to one may be astray */
    gint64 start;
    GArray *scalars;
    GArray *regions;
    GHashTable *openings; /* by thread: an array of Opening */
};

ClewFrames *clew_bundle_frames_new(void) {
    /* The memory scalars have no value unless the program gives them. */
    static const char *const names[] = {CLEW_STEP_SCALAR,   CLEW_RANK_SCALAR,
                                        CLEW_WALL_SCALAR,   "rss_bytes",
                                        "model_heap_bytes", "heap_secondary_bytes"};
    ClewFrames *frames = clew_frames_new();
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        clew_ids_add(clew_frames_scalar_names(frames), clew_intern(names[i]));
    return frames;
}

ClewOpenFrame *clew_open_frame_new(void) {
    ClewOpenFrame *frame = g_new0(ClewOpenFrame, 1);
    frame->scalars = g_array_new(FALSE, FALSE, sizeof(double));
    frame->regions = g_array_new(FALSE, TRUE, sizeof(Region));
    frame->openings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return frame;
}

void clew_open_frame_free(ClewOpenFrame *frame) {
    g_array_unref(frame->scalars);
    g_array_unref(frame->regions);
    g_hash_table_unref(frame->openings);
    g_free(frame);
}

static void note_gap(const ClewRankReader *reader, const char *reason, guint64 count) {
    clew_builder_add_gap(reader->bundle->builder, reason, count);
}

static Region *region_at(const ClewOpenFrame *frame, guint32 i) {
    return &g_array_index(frame->regions, Region, i);
}

static double elapsed(const ClewRankReader *reader) {
    return (double)MAX(reader->moment - reader->frame->start, 0);
}

/* Returns the inclusive time of the regions directly in `holder`. */
static double time_within(const ClewOpenFrame *frame, guint32 holder) {
    double sum = 0;
    for (guint32 i = region_at(frame, holder)->first_child; i;
         i = region_at(frame, i)->next_sibling)
        sum += region_at(frame, i)->inclusive;
    return sum;
}

static void add_regions(const ClewRankReader *reader, guint32 holder) {
    const ClewOpenFrame *frame = reader->frame;
    for (guint32 i = region_at(frame, holder)->first_child; i;
         i = region_at(frame, i)->next_sibling) {
        const Region *region = region_at(frame, i);
        clew_frames_add_region(reader->bundle->frames, region->depth - 1, region->name,
                               region->inclusive / 1e9,
                               MAX(region->inclusive - time_within(frame, i), 0) / 1e9);
        add_regions(reader, i);
    }
}

static void end_frame(const ClewRankReader *reader) {
    ClewOpenFrame *frame = reader->frame;
    double *scalars = &g_array_index(frame->scalars, double, 0);
    if (isnan(scalars[WALL]))
        scalars[WALL] = elapsed(reader) / 1e9;
    for (guint32 i = 1; i < frame->regions->len; i++) {
        Region *region = region_at(frame, i);
        region->inclusive += region->n_open * elapsed(reader);
        note_gap(reader, "regions that outlast their frame, measured to its end", region->n_open);
    }
    clew_frames_add(reader->bundle->frames, scalars, frame->scalars->len);
    add_regions(reader, 0);
    frame->number = 0;
}

static void begin_frame(const ClewRankReader *reader, double step) {
    ClewOpenFrame *frame = reader->frame;
    note_gap(reader, "frames without an end, measured to the next", frame->number != 0);
    if (frame->number)
        end_frame(reader);
    frame->number = ++frame->n_begun;
    frame->follows_gap = FALSE;
    frame->start = reader->moment;
    g_array_append_vals(g_array_set_size(frame->scalars, 0), ((double[]){step, reader->rank, NAN}),
                        N_OWN_SCALARS);
    g_array_set_size(g_array_set_size(frame->regions, 0), 1);
}

static void set_scalar(const ClewRankReader *reader, ClewQuark name, double value) {
    GArray *names = clew_frames_scalar_names(reader->bundle->frames);
    GArray *scalars = reader->frame->scalars;
    guint i = 0;
    while (i < names->len && clew_ids_get(names, i) != name)
        i++;
    if (!reader->frame->number || !name || i == CLEW_MAX_SCALARS) {
        note_gap(reader, "scalars outside a frame, without a name or past the limit, left out", 1);
        return;
    }
    if (i == names->len)
        clew_ids_add(names, name);
    while (scalars->len <= i)
        g_array_append_vals(scalars, &(double){NAN}, 1);
    g_array_index(scalars, double, i) = value;
}

static GArray *openings_of_thread(const ClewRankReader *reader) {
    gpointer key = GUINT_TO_POINTER(reader->thread);
    if (!g_hash_table_contains(reader->frame->openings, key))
        g_hash_table_insert(reader->frame->openings, key,
                            g_array_new(FALSE, FALSE, sizeof(Opening)));
    return g_hash_table_lookup(reader->frame->openings, key);
}

static guint32 find_region(const ClewOpenFrame *frame, guint32 holder, ClewQuark name) {
    guint32 *link = &region_at(frame, holder)->first_child;
    while (*link && region_at(frame, *link)->name != name)
        link = &region_at(frame, *link)->next_sibling;
    if (*link)
        return *link;
    Region region = {name, region_at(frame, holder)->depth + 1};
    *link = frame->regions->len;
    return g_array_append_val(frame->regions, region)->len - 1;
}

static void begin_region(const ClewRankReader *reader, ClewQuark name) {
    const ClewOpenFrame *frame = reader->frame;
    GArray *openings = openings_of_thread(reader);
    const Opening *outer =
        openings->len ? &g_array_index(openings, Opening, openings->len - 1) : NULL;
    Opening opening = {frame->number, outer && outer->frame == frame->number ? outer->region : 0};
    opening.is_timed =
        frame->number && region_at(frame, opening.region)->depth < CLEW_MAX_REGION_DEPTH;
    if (opening.is_timed) {
        opening.region = find_region(frame, opening.region, name ? name : clew_intern("unnamed"));
        region_at(frame, opening.region)->n_open++;
        region_at(frame, opening.region)->inclusive -= elapsed(reader);
    }
    g_array_append_val(openings, opening);
}

static void end_region(const ClewRankReader *reader) {
    GArray *openings = openings_of_thread(reader);
    note_gap(reader, "ends of regions that had not begun",
             openings->len == 0 && reader->stream->abridgements->len == 0);
    if (openings->len == 0)
        return;
    Opening opening = g_array_index(openings, Opening, openings->len - 1);
    g_array_set_size(openings, openings->len - 1);
    if (opening.is_timed && opening.frame == reader->frame->number) {
        region_at(reader->frame, opening.region)->n_open--;
        region_at(reader->frame, opening.region)->inclusive += elapsed(reader);
    }
}

void clew_stream_read_frame_record(ClewRankReader *reader, ClewRecord type, ClewBytes *body) {
    if (type != CLEW_RECORD_SCALAR)
        clew_stream_read_moment(reader, body);
    gboolean is_named = type == CLEW_RECORD_SCALAR || type == CLEW_RECORD_REGION_BEGIN;
    ClewQuark name = is_named ? clew_bytes_quark(body) : 0;
    double number =
        type == CLEW_RECORD_SCALAR || type == CLEW_RECORD_FRAME_BEGIN ? clew_bytes_real(body) : 0;
    if (body->damaged || (reader->frame->follows_gap &&
                          (type == CLEW_RECORD_SCALAR || type == CLEW_RECORD_FRAME_END)))
        return;
    if (type == CLEW_RECORD_FRAME_BEGIN)
        begin_frame(reader, number);
    else if (type == CLEW_RECORD_SCALAR)
        set_scalar(reader, name, number);
    else if (type == CLEW_RECORD_REGION_BEGIN)
        begin_region(reader, name);
    else if (type == CLEW_RECORD_REGION_END)
        end_region(reader);
    else if (reader->frame->number)
        end_frame(reader);
    else
        note_gap(reader, "ends of frames that had not begun", 1);
}

void clew_stream_pass_gap(ClewRankReader *reader, ClewBytes *body) {
    clew_stream_read_moment(reader, body);
    reader->frame->number = 0;
    reader->frame->follows_gap = TRUE;
    g_hash_table_remove_all(reader->frame->openings);
}

/* Where a rank hangs or dies within a frame, its ending says enough. */
void clew_stream_finish_frames(const ClewRankReader *reader) {
    clew_frames_end_rank(reader->bundle->frames, reader->rank);
    note_gap(reader, "frames that never ended, left out",
             reader->frame->number && reader->stream->ending.left_finalize);
}
