#include "formats/bundle/reader.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/bundle/annotations.h"
#include "formats/bundle/call-trees.h"
#include "formats/bundle/endings.h"
#include "formats/bundle/exceptions.h"
#include "formats/bundle/frames.h"
#include "formats/bundle/rows.h"

static guint32 find_clock(GArray *clocks, ClewClockFacts clock) {
    for (guint32 i = clocks->len; i-- > 0;)
        if (g_array_index(clocks, ClewClockFacts, i).identity == clock.identity)
            return i;
    g_array_append_val(clocks, clock);
    return clocks->len - 1;
}

static char *join_words(ClewBytes text) {
    g_autoptr(GString) words = g_string_new(NULL);
    for (; text.next < text.end; text.next++)
        g_string_append_c(words, *text.next ? (char)*text.next : ' ');
    return g_strdup(clew_quark_text(clew_intern_text(g_strchomp(words->str), -1)));
}

/* Returns FALSE for a stream that does not belong with those before it. */
static gboolean add_process(ClewBundleReader *bundle, const ClewStreamProcess *process,
                            guint32 rank) {
    ClewHistory *history = clew_builder_peek(bundle->builder);
    if (!process->is_read || process->rank != rank ||
        (bundle->ranks->len > 0 && bundle->ranks->len != process->n_procs))
        return FALSE;
    if (!history->command)
        history->command = join_words(process->command);
    g_array_set_size(bundle->ranks, process->n_procs);
    g_array_index(bundle->ranks, ClewRankFacts, rank).clock =
        find_clock(bundle->clocks, (ClewClockFacts){process->clock, process->calendar_offset});
    clew_builder_process(bundle->builder, process->n_procs - 1);
    clew_builder_process(bundle->builder, rank)->host = process->host;
    return TRUE;
}

static void note_unread(const ClewBundleReader *bundle, const ClewRecords *records) {
    const guint8 *data = records->plain.data;
    const char *reason = "streams that are damaged or from another run, left out";
    if (!records->rest.next || records->rest.damaged || !data[sizeof records->header])
        reason = records->header.stop ? "ranks that had no room for a stream"
                                      : "streams that hold nothing";
    clew_builder_add_gap(bundle->builder, reason, 1);
}

void clew_stream_read_moment(ClewRankReader *reader, ClewBytes *body) {
    guint64 moment = (guint64)reader->moment + (guint64)clew_bytes_signed(body);
    body->damaged |= moment > CLEW_LATEST_TIME;
    if (!body->damaged)
        reader->moment = (gint64)moment;
}

static void read_later_records(ClewRankReader *reader) {
    const GArray *later = reader->stream->later;
    clew_sites_begin_stream(reader->bundle->sites);
    gboolean is_damaged = FALSE;
    for (guint i = 0; i < later->len; i++) {
        ClewLaterRecord record = g_array_index(later, ClewLaterRecord, i);
        reader->thread = record.thread;
        if (record.type == CLEW_RECORD_MODULE)
            clew_sites_read_module(reader->bundle->sites, &record.body);
        else if (record.type == CLEW_RECORD_CALLER || record.type == CLEW_RECORD_SCRIPT_CALLER)
            clew_sites_read_caller(reader->bundle->sites, record.type, &record.body);
        else if (!is_damaged && record.type == CLEW_RECORD_GAP)
            clew_stream_pass_gap(reader, &record.body);
        else if (!is_damaged && record.type <= CLEW_RECORD_REGION_END)
            clew_stream_read_frame_record(reader, record.type, &record.body);
        else if (!is_damaged)
            clew_stream_read_routine_record(reader, record.type, &record.body);
        is_damaged |= record.body.damaged;
    }
    reader->stream->is_damaged |= is_damaged;
}

static void add_signatures(const ClewRankReader *reader) {
    ClewSignatures *signatures = clew_builder_peek(reader->bundle->builder)->signatures;
    const GArray *datatypes = reader->stream->datatypes;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(ClewSignaturePart));
    for (guint i = 0; i < datatypes->len; i++) {
        ClewDatatype datatype = g_array_index(datatypes, ClewDatatype, i);
        for (g_array_set_size(parts, 0); parts->len < datatype.n_parts;) {
            guint32 inner = clew_bytes_index(&datatype.parts, i);
            guint64 size = g_array_index(datatypes, ClewDatatype, inner).size;
            ClewSignaturePart part = {clew_ids_get(reader->signatures, inner),
                                      size * clew_bytes_number(&datatype.parts)};
            g_array_append_val(parts, part);
        }
        clew_ids_add(reader->signatures,
                     parts->len
                         ? clew_signature_of_parts(signatures, parts)
                         : clew_signature_of_basic(signatures, datatype.name, datatype.size));
    }
}

static void add_stacks(const ClewRankReader *reader) {
    const ClewStream *stream = reader->stream;
    for (guint i = 0; i < stream->stacks->len; i++) {
        ClewStreamStack own = g_array_index(stream->stacks, ClewStreamStack, i);
        const ClewSite *site = &g_array_index(stream->sites, ClewSite, own.site);
        const ClewStreamContext *context = clew_routines_context(
            reader->routines, own.context < reader->routines->contexts->len ? own.context : 0);
        ClewCallSite from = clew_sites_describe_call(reader->bundle->sites, site);
        /* The compiler wrappers go by the routines that the user has selected. */
        if (context->enclosing) {
            from.routine = context->enclosing;
            from.callpath = context->path ? context->path : from.callpath;
        }
        clew_ids_add(reader->stacks, clew_builder_call_site(reader->bundle->builder, from));
    }
}

static void add_gaps(const ClewRankReader *reader) {
    const ClewStream *stream = reader->stream;
    for (guint i = 0; i < stream->sites->len; i++) {
        const ClewSite *site = &g_array_index(stream->sites, ClewSite, i);
        g_autofree char *reason = site->unmodelled
                                      ? g_strconcat("calls for ", site->unmodelled,
                                                    ", whose ordering Clew does not model", NULL)
                                      : NULL;
        clew_builder_add_gap(reader->bundle->builder, reason, reason ? site->n_calls : 0);
    }
    clew_builder_add_gap(reader->bundle->builder, "calls that returned an error", stream->n_errors);
}

static void add_hidden(const ClewRankReader *reader) {
    for (guint i = 0; i < reader->stream->hidden->len; i++) {
        ClewChannel pattern = g_array_index(reader->stream->hidden, ClewChannel, i);
        pattern.destination = reader->rank;
        pattern.comm = clew_rank_object(reader, (guint32)pattern.comm)->name;
        g_hash_table_add(reader->bundle->hidden, g_memdup2(&pattern, sizeof pattern));
    }
    reader->bundle->has_doubts |= reader->stream->has_doubts || reader->stream->hidden->len > 0;
}

gboolean clew_bundle_add_rank(ClewBundleReader *bundle, ClewStream *stream,
                              const ClewRecords *records, guint32 rank, GError **error) {
    if (!add_process(bundle, &stream->process, rank)) {
        note_unread(bundle, records);
        return TRUE;
    }
    g_autoptr(ClewOpenFrame) frame = clew_open_frame_new();
    g_autoptr(ClewRoutines) routines = clew_routines_new();
    g_autoptr(GArray) objects = clew_objects_share(bundle->objects, stream);
    g_autoptr(GArray) signatures = clew_ids_new();
    g_autoptr(GArray) stacks = clew_ids_new();
    g_autoptr(GArray) type_maps = clew_share_type_maps(bundle, stream);
    ClewRankReader reader = {bundle,   stream,  rank,       0,      0,        frame,
                             routines, objects, signatures, stacks, type_maps};
    if (!objects)
        return TRUE;
    read_later_records(&reader);
    add_signatures(&reader);
    add_stacks(&reader);
    add_gaps(&reader);
    add_hidden(&reader);
    g_array_index(bundle->ranks, ClewRankFacts, rank).is_whole = stream->is_whole;
    g_array_index(bundle->ranks, ClewRankFacts, rank).is_cut =
        records->header.stop == CLEW_STOP_CUT;
    g_array_index(bundle->ranks, ClewRankFacts, rank).first_event = stream->first_event;
    clew_stream_note_ending(&reader, records);
    clew_stream_note_exception(&reader, records);
    clew_stream_finish_frames(&reader);
    clew_stream_plant_calls(&reader);
    return clew_rows_add(bundle->rows, &reader, error);
}
