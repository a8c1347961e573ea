#include "formats/stream/stream.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/bundle/call-trees.h"
#include "formats/bundle/endings.h"
#include "formats/stream/calls.h"
#include "formats/stream/frames.h"
#include "formats/stream/ledger.h"
#include "formats/stream/state.h"

typedef struct {
    gint64 sampled; /* nanoseconds */
    double rate;
    guint64 ticks; /* since the sample */
} Clock;

static guint32 find_clock(GArray *clocks, ClewClockFacts clock) {
    for (guint32 i = clocks->len; i-- > 0;)
        if (g_array_index(clocks, ClewClockFacts, i).identity == clock.identity)
            return i;
    g_array_append_val(clocks, clock);
    return clocks->len - 1;
}

static void read_command(ClewHistory *history, ClewBytes *body) {
    g_autoptr(GString) words = g_string_new(NULL);
    for (ClewBytes text = clew_bytes_part(body); text.next < text.end; text.next++)
        g_string_append_c(words, *text.next ? (char)*text.next : ' ');
    if (!history->command)
        history->command = g_strdup(clew_quark_text(clew_intern_text(g_strchomp(words->str), -1)));
}

/* Returns FALSE for a stream that does not belong with those before it. */
static gboolean read_process(const ClewStream *stream, ClewBytes *body) {
    ClewBundleReader *bundle = stream->bundle;
    guint64 rank = clew_bytes_number(body);
    guint32 n_procs = clew_bytes_index(body, CLEW_MAX_PROCESSES + 1);
    clew_bytes_number(body); /* the process id */
    ClewClockFacts clock = {.identity = clew_bytes_number(body)};
    clock.calendar_offset = clew_bytes_signed(body);
    ClewQuark host = clew_bytes_quark(body);
    clew_bytes_part(body); /* the working folder */
    if (body->damaged || rank != stream->rank || rank >= n_procs ||
        (bundle->ranks->len > 0 && bundle->ranks->len != n_procs))
        return FALSE;
    read_command(clew_builder_peek(bundle->builder), body);
    g_array_set_size(bundle->ranks, n_procs);
    g_array_index(bundle->ranks, ClewRankFacts, rank).clock = find_clock(bundle->clocks, clock);
    clew_builder_process(bundle->builder, n_procs - 1);
    clew_builder_process(bundle->builder, stream->rank)->host = host;
    return TRUE;
}

static void read_site(const ClewStream *stream, ClewBytes *body) {
    ClewSite site = {.place = clew_sites_read_site(stream->bundle->sites, body)};
    site.role = clew_bytes_index(body, CLEW_N_CALL_ROLES);
    site.form = clew_bytes_index(body, CLEW_N_FORMS);
    site.call = clew_bytes_quark(body);
    site.op = clew_bytes_quark(body);
    site.traits = clew_traits_of_site(&site);
    g_ptr_array_add(stream->sites, g_memdup2(&site, sizeof site));
}

static void read_datatype(const ClewStream *stream, ClewBytes *body) {
    ClewSignatures *signatures = stream->bundle->ledger->signatures;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(ClewSignaturePart));
    ClewDatatype datatype = {.size = clew_bytes_number(body)};
    datatype.name = clew_bytes_quark(body);
    for (guint32 n_parts = clew_bytes_count(body); n_parts > 0; n_parts--) {
        guint32 index = clew_bytes_index(body, stream->datatypes->len);
        if (body->damaged)
            return;
        const ClewDatatype *inner = &g_array_index(stream->datatypes, ClewDatatype, index);
        ClewSignaturePart part = {inner->signature, inner->size * clew_bytes_number(body)};
        g_array_append_val(parts, part);
    }
    datatype.signature = parts->len
                             ? clew_signature_of_parts(signatures, parts)
                             : clew_signature_of_basic(signatures, datatype.name, datatype.size);
    if (!datatype.name && parts->len > 0)
        datatype.name = clew_intern("derived");
    g_array_append_val(stream->datatypes, datatype);
}

static Clock read_clock(ClewBytes *body) {
    guint64 sampled = clew_bytes_number(body);
    double rate = (double)clew_bytes_number(body) / (double)(1ULL << CLEW_RATE_BITS);
    return (Clock){(gint64)MIN(sampled, (guint64)CLEW_LATEST_TIME), rate};
}

static void advance_time(ClewStream *stream, Clock *clock, ClewBytes *body) {
    clock->ticks += clew_bytes_number(body);
    double elapsed = (double)clock->ticks * clock->rate;
    gint64 time = clock->sampled + (gint64)MIN(elapsed, (double)CLEW_LATEST_TIME);
    stream->time = CLAMP(time, stream->time, CLEW_LATEST_TIME);
}

void clew_stream_read_moment(ClewStream *stream, ClewBytes *body) {
    guint64 moment = (guint64)stream->moment + (guint64)clew_bytes_signed(body);
    body->damaged |= moment > CLEW_LATEST_TIME;
    if (!body->damaged)
        stream->moment = (gint64)moment;
}

static void read_record(ClewStream *stream, Clock *clock, ClewRecord type, ClewBytes *body) {
    if (type == CLEW_RECORD_ENTER || type == CLEW_RECORD_LEAVE || type == CLEW_RECORD_MISS)
        advance_time(stream, clock, body);
    switch (type) {
    case CLEW_RECORD_ENTER:
        clew_calls_enter(stream, body);
        break;
    case CLEW_RECORD_LEAVE:
        clew_calls_leave(stream, body);
        clew_steps_flush(stream, FALSE);
        break;
    case CLEW_RECORD_MISS:
        clew_calls_miss(stream, body);
        break;
    case CLEW_RECORD_THREAD:
        stream->thread = clew_bytes_index(body, G_MAXINT32);
        stream->has_threads = TRUE;
        clew_stream_follow_thread(stream);
        break;
    case CLEW_RECORD_CLOCK:
        *clock = read_clock(body);
        break;
    case CLEW_RECORD_MODULE:
        clew_sites_read_module(stream->bundle->sites, body);
        break;
    case CLEW_RECORD_SITE:
        read_site(stream, body);
        break;
    case CLEW_RECORD_DATATYPE:
        read_datatype(stream, body);
        break;
    case CLEW_RECORD_COMM:
        clew_rank_comms_read(stream->comms, body);
        break;
    case CLEW_RECORD_FRAME_BEGIN ... CLEW_RECORD_REGION_END:
        clew_stream_read_frame_record(stream, type, body);
        break;
    case CLEW_RECORD_MEASUREMENT ... CLEW_RECORD_ROUTINE_EXIT:
        clew_stream_read_routine_record(stream, type, body);
        break;
    case CLEW_RECORD_FAULT:
        stream->fault_place = clew_sites_read_site(stream->bundle->sites, body);
        break;
    default: /* from a later Clew, which may add records that can be done without */
        break;
    }
}

static void read_records(ClewStream *stream, ClewRecords *records) {
    Clock clock = {0};
    ClewBytes body = {0};
    clew_sites_begin_stream(stream->bundle->sites);
    for (ClewRecord type;
         !body.damaged && !stream->error && (type = clew_records_next(records, &body));
         stream->n_records++)
        read_record(stream, &clock, type, &body);
    /* A running rank's file may have grown beyond what was mapped. */
    gboolean damaged = body.damaged || (records->rest.damaged && !clew_records_may_grow(records));
    gboolean is_whole = !damaged && records->header.stop == CLEW_STOP_NONE;
    g_array_index(stream->bundle->ranks, ClewRankFacts, stream->rank).is_whole = is_whole;
    if (is_whole)
        clew_calls_hang(stream, !stream->entered_finalize && !clew_ended_itself(records));
    clew_stream_read_state(stream, records);
    clew_steps_flush(stream, TRUE);
    if (is_whole)
        clew_calls_list_open(stream);
    clew_stream_note_ending(stream, records, damaged);
    clew_stream_finish_frames(stream);
    clew_stream_plant_calls(stream);
}

static void note_unread(const ClewStream *stream, const ClewRecords *records, ClewRecord first) {
    const char *reason = "streams that are damaged or from another run, left out";
    if (first == CLEW_RECORD_END)
        reason = records->header.stop ? "ranks that had no room for a stream"
                                      : "streams that hold nothing";
    clew_builder_add_gap(stream->bundle->builder, reason, 1);
}

gboolean clew_stream_read(ClewBundleReader *bundle, ClewRecords *records, guint32 rank,
                          GError **error) {
    ClewStream stream = {.bundle = bundle, .rank = rank};
    ClewBytes body;
    ClewRecord first = clew_records_next(records, &body);
    if (first != CLEW_RECORD_PROCESS || !read_process(&stream, &body)) {
        note_unread(&stream, records, first);
        return TRUE;
    }
    g_autoptr(GPtrArray) sites = stream.sites = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) datatypes = stream.datatypes =
        g_array_new(FALSE, FALSE, sizeof(ClewDatatype));
    g_autoptr(ClewRankComms) comms = stream.comms =
        clew_rank_comms_new(bundle->comms, bundle->ranks->len);
    g_autoptr(ClewOpenCalls) calls = stream.calls = clew_calls_new();
    g_autoptr(ClewSteps) steps = stream.steps = clew_steps_new();
    g_autoptr(ClewOpenFrame) frame = stream.frame = clew_open_frame_new();
    g_autoptr(ClewRoutines) routines = stream.routines = clew_routines_new();
    read_records(&stream, records);
    if (stream.error)
        g_propagate_error(error, stream.error);
    return !stream.error;
}
