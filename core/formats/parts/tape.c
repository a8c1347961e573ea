#include "formats/parts/tape.h"

#include "base/containers/hash.h"
#include "base/containers/ids.h"

enum { MOST_RESTARTS = 20 };

ClewTape *clew_tape_new(guint32 rank) {
    ClewTape *tape = g_new(ClewTape, 1);
    *tape = (ClewTape){{rank, .first_event = CLEW_END_OF_TIME}};
    return tape;
}

static void clear(ClewTape *tape) {
    clew_byte_array_clear(&tape->abridgement);
    clew_byte_array_clear(&tape->records);
    clew_byte_array_clear(&tape->ahead);
    g_clear_pointer(&tape->kept, g_array_unref);
    g_clear_pointer(&tape->pinned, g_array_unref);
}

void clew_tape_free(ClewTape *tape) {
    if (tape)
        clear(tape);
    g_free(tape);
}

/* The body of one of the opening's records, or nothing. */
static ClewBytes find_in_opening(ClewBytes opening, ClewRecord wanted) {
    opening.next += MIN(sizeof(ClewStreamHeader), clew_bytes_length(opening));
    ClewBytes body;
    for (ClewRecord type; (type = clew_bytes_record(&opening, &body));)
        if (type == wanted)
            return body;
    return CLEW_NO_BYTES;
}

static ClewTapePlace find_start(guint32 rank, const ClewRecords *records) {
    ClewBytes process =
        find_in_opening(clew_byte_array_bytes(&records->file->opening), CLEW_RECORD_PROCESS);
    ClewTapePlace start = {rank, .source = 1U + (records->is_copy != FALSE),
                           .first_event = CLEW_END_OF_TIME};
    for (int i = 0; i < 4; i++) /* the rank, the world's size, the process and the clock */
        start.source = clew_hash_mix(start.source, clew_bytes_number(&process));
    gint64 offset = clew_bytes_signed(&process);
    start.calendar_offset = CLAMP(offset, -CLEW_END_OF_TIME / 2, CLEW_END_OF_TIME / 2);
    return start;
}

/* Follows the records that were just read. */
typedef struct {
    const ClewWinding *winding;
    gint64 until; /* by the rank's own clock */
    ClewStreamClock clock;
    gboolean is_in_gap;
    gboolean is_held; /* a running rank counts its polls in place, so nothing settles after one */
    guint64 n_dropped[2];
} Scan;

static void pass_gap(Scan *scan, ClewBytes body) {
    clew_bytes_number(&body); /* the moment */
    gint64 from = clew_bytes_time(&body);
    gint64 to = clew_bytes_time(&body);
    clew_bytes_time(&body); /* the first event */
    scan->n_dropped[from != 0] += (guint64)clew_bytes_time(&body);
    scan->clock.time = MAX(scan->clock.time, to);
    scan->is_in_gap = FALSE;
}

static void mark_growth(ClewGrowthMarks *marks, gsize size, gint64 time) {
    for (; size >= marks->n_left; marks->n_left = marks->step) {
        size -= marks->n_left;
        g_array_append_val(marks->times, time);
    }
    marks->n_left -= size;
}

/* A cut lies right after a call's own records, since those between calls prepare the next one.
 * Returns whether the time is up. */
static gboolean scan_piece(ClewTape *tape, Scan *scan, gsize first, gboolean may_change) {
    const guint8 *data = tape->records.data;
    ClewBytes rest = {data + first, data + tape->records.size};
    ClewBytes body;
    for (ClewRecord type; (type = clew_bytes_record(&rest, &body));) {
        if (clew_record_has_ticks(type)) {
            if (clew_stream_clock_advance(&scan->clock, clew_bytes_number(&body)) >= scan->until &&
                !scan->is_in_gap)
                return TRUE;
            scan->is_held |= may_change && type == CLEW_RECORD_MISS;
        } else if (type == CLEW_RECORD_GAP) {
            pass_gap(scan, body);
        } else if (type != CLEW_RECORD_DATA) {
            scan->is_in_gap |= type == CLEW_RECORD_SKIP;
            if (type == CLEW_RECORD_CLOCK)
                clew_stream_clock_set(&scan->clock, &body);
            continue;
        }
        if (scan->is_in_gap || scan->is_held)
            continue;
        gsize end = (gsize)(rest.next - data);
        if (G_UNLIKELY(scan->winding->marks))
            mark_growth(scan->winding->marks, end - tape->n_settled,
                        scan->clock.time + tape->place.calendar_offset);
        tape->n_settled = end;
        tape->place.clock = scan->clock;
    }
    return FALSE;
}

/* With many ranks, none may hold more memory than it needs. */
static ClewByteArray copy_bytes(const guint8 *bytes, gsize size) {
    return (ClewByteArray){g_memdup2(bytes, size), size, size};
}

static void fit(ClewByteArray *array) {
    if (array->capacity / 2 <= array->size || array->has_failed)
        return;
    ClewByteArray copy = copy_bytes(array->data, array->size);
    clew_byte_array_clear(array);
    *array = copy;
}

static void drop_front(ClewTape *tape, gsize size) {
    tape->records.size -= size;
    tape->n_settled -= size;
    if (size > 0)
        memmove(tape->records.data, tape->records.data + size, tape->records.size);
}

/* At damage the tape ends where it stood before. */
static void abridge_front(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger,
                          gsize size) {
    g_autoptr(GArray) kept = g_steal_pointer(&tape->kept);
    g_auto(ClewByteArray) abridgement = {0};
    if (tape->pinned)
        clew_ids_sort_unique(tape->pinned);
    ClewAbridging wish = {
        records->header.version,
        CLEW_NO_BYTES,
        {clew_byte_array_bytes(&tape->abridgement),
         size ? (ClewBytes){tape->records.data, tape->records.data + size} : CLEW_NO_BYTES},
        kept ? (const guint32 *)kept->data : NULL,
        kept ? kept->len : 0,
        tape->pinned ? (guint32 *)tape->pinned->data : NULL,
        tape->pinned ? tape->pinned->len : 0,
        TRUE};
    if (!clew_abridge(abridger, &wish, &abridgement)) {
        tape->place.state = CLEW_TAPE_DAMAGED;
        tape->records.size = tape->n_settled = 0;
        return;
    }
    clew_byte_array_clear(&tape->abridgement);
    tape->abridgement = copy_bytes(abridgement.data, abridgement.size);
    if (clew_abridger_first_event(abridger) < CLEW_LATEST_TIME)
        tape->place.first_event = clew_abridger_first_event(abridger) + tape->place.calendar_offset;
    drop_front(tape, size);
}

void clew_tape_abridge(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger) {
    if (tape->n_settled > 0 || tape->abridgement.size > 0)
        abridge_front(tape, records, abridger, tape->n_settled);
    fit(&tape->records);
}

/* The first place from `least` on where the settled records can be cut. */
static gsize find_cut(const ClewTape *tape, gsize least) {
    const guint8 *data = tape->records.data;
    ClewBytes rest = {data, data + tape->n_settled};
    ClewBytes body;
    gboolean is_in_gap = FALSE;
    for (ClewRecord type; (type = clew_bytes_record(&rest, &body));) {
        is_in_gap = type == CLEW_RECORD_SKIP || (is_in_gap && type != CLEW_RECORD_GAP);
        if (rest.next >= data + least && clew_record_has_ticks(type) && !is_in_gap)
            return (gsize)(rest.next - data);
    }
    return tape->n_settled;
}

static void make_room(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger,
                      const ClewWinding *winding) {
    if (winding->marks)
        drop_front(tape, tape->n_settled);
    else if (winding->seeks_event)
        abridge_front(tape, records, abridger, tape->n_settled);
    else if (winding->most_kept && tape->n_settled > winding->most_kept)
        abridge_front(tape, records, abridger,
                      find_cut(tape, tape->n_settled - winding->most_kept / 2));
}

static void note_end(ClewTape *tape, const ClewRecords *records, ClewPiece piece) {
    if (piece == CLEW_PIECE_DROPPED) {
        tape->place.state = CLEW_TAPE_OVERTAKEN;
    } else if (!clew_records_may_grow(records)) {
        tape->place.state = piece == CLEW_PIECE_END ? CLEW_TAPE_ENDED : CLEW_TAPE_DAMAGED;
        tape->n_settled = tape->records.size;
    }
}

static ClewPiece take_ahead(ClewTape *tape, ClewStreamCursor *cursor) {
    clew_byte_array_add(&tape->records, tape->ahead.data, tape->ahead.size);
    clew_byte_array_clear(&tape->ahead);
    *cursor = tape->after_ahead;
    return CLEW_PIECE_READ;
}

/* Returns whether there is more to read. A running rank could be followed for ever, so that ends
 * with its open block. */
static gboolean read_piece(ClewTape *tape, const ClewRecords *records, Scan *scan,
                           ClewStreamCursor *cursor) {
    ClewStreamFile *file = records->file;
    gsize first = tape->records.size;
    ClewPiece piece = tape->ahead.size > 0 ? take_ahead(tape, cursor)
                                           : clew_stream_file_read(file, cursor, &tape->records);
    if (piece != CLEW_PIECE_READ) {
        note_end(tape, records, piece);
        return FALSE;
    }
    gboolean may_change = file->may_grow && cursor->position > file->index.blocks_end;
    gboolean is_up = scan_piece(tape, scan, first, may_change);
    if (tape->n_settled > first) {
        tape->place.cursor = *cursor;
        tape->place.cursor.position -= tape->records.size - tape->n_settled;
        memcpy(tape->place.n_dropped, scan->n_dropped, sizeof scan->n_dropped);
    }
    if (is_up && scan->winding->keeps_ahead && !file->may_grow) {
        tape->ahead =
            copy_bytes(tape->records.data + tape->n_settled, tape->records.size - tape->n_settled);
        tape->after_ahead = *cursor;
    }
    if (is_up)
        tape->records.size = tape->n_settled;
    return !is_up && !(may_change && tape->records.size - first < CLEW_USUAL_BLOCK_BYTES / 2);
}

static void wind_on(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger,
                    const ClewWinding *winding) {
    ClewTapePlace *place = &tape->place;
    ClewStreamCursor cursor = place->cursor;
    Scan scan = {winding, .clock = place->clock,
                 .n_dropped = {place->n_dropped[0], place->n_dropped[1]}};
    if (__builtin_sub_overflow(winding->until, place->calendar_offset, &scan.until))
        scan.until = winding->until;
    tape->records.size = tape->n_settled;
    for (gboolean has_more = TRUE; has_more && place->state == CLEW_TAPE_RUNS;) {
        has_more = read_piece(tape, records, &scan, &cursor);
        make_room(tape, records, abridger, winding);
        has_more &= !winding->seeks_event || place->first_event == CLEW_END_OF_TIME;
    }
    fit(&tape->records);
}

void clew_tape_wind(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger,
                    const ClewWinding *winding) {
    ClewTapePlace start = find_start(tape->place.rank, records);
    for (int i = 0; records->header.version && i < MOST_RESTARTS; i++) {
        if (tape->place.source != start.source || tape->place.state == CLEW_TAPE_OVERTAKEN) {
            start.n_starts = tape->place.n_starts + 1;
            clear(tape);
            *tape = (ClewTape){start};
        }
        if (tape->place.state == CLEW_TAPE_RUNS)
            wind_on(tape, records, abridger, winding);
        if (tape->place.state != CLEW_TAPE_OVERTAKEN)
            return;
    }
}

/* Returns how many of `n_calls` are left; with none, `bytes` has come to the entry of the next. */
static guint32 pass_calls(ClewBytes *bytes, guint32 n_calls) {
    ClewBytes rest = *bytes;
    ClewBytes body;
    gboolean is_in_gap = FALSE;
    for (ClewRecord type; (type = clew_bytes_record(&rest, &body));) {
        if (type == CLEW_RECORD_ENTER && n_calls == 0 && !is_in_gap)
            break;
        n_calls -= type == CLEW_RECORD_ENTER && n_calls > 0;
        is_in_gap = type == CLEW_RECORD_SKIP || (is_in_gap && type != CLEW_RECORD_GAP);
        bytes->next = rest.next;
    }
    return n_calls;
}

void clew_tape_cut(ClewTape *tape, guint32 call) {
    ClewBytes abridgement = clew_byte_array_bytes(&tape->abridgement);
    ClewBytes records = clew_byte_array_bytes(&tape->records);
    guint32 n_left = pass_calls(&abridgement, call + 1);
    if (n_left > 0)
        pass_calls(&records, n_left - 1);
    tape->n_settled = tape->records.size -= clew_bytes_length(records);
    tape->place.state = CLEW_TAPE_RUNS;
}

static void forget_ending(ClewRecords *records) {
    ClewBytes state = find_in_opening(clew_byte_array_bytes(&records->plain), CLEW_RECORD_STATE);
    ClewStreamHeader *header = &records->header;
    if (state.next)
        memset(records->plain.data + (state.next - records->plain.data), 0,
               clew_bytes_length(state));
    records->state = (ClewStreamState){0};
    header->stop = CLEW_STOP_CUT;
    header->ending = header->ending_code = 0;
    header->ending_time = 0;
    records->has_checksum = FALSE;
    g_clear_pointer(&records->awake_threads, g_array_unref);
    clew_records_set_presence(records, CLEW_PRESENCE_ENDED);
}

void clew_tape_load(const ClewTape *tape, ClewRecords *records, gboolean ends_in_cut) {
    ClewByteArray *plain = &records->plain;
    plain->size = 0;
    clew_byte_array_add(plain, records->file->opening.data, records->file->opening.size);
    if (records->header.version) {
        if (ends_in_cut)
            forget_ending(records);
        clew_byte_array_add(plain, tape->abridgement.data, tape->abridgement.size);
        clew_byte_array_add(plain, tape->records.data, tape->records.size);
        if (!ends_in_cut)
            clew_stream_file_read_tallies(records->file, plain);
        if (ends_in_cut || tape->place.state != CLEW_TAPE_DAMAGED)
            clew_byte_array_add(plain, "", 1);
    }
    records->has_checksum &= !tape->place.is_unchanged;
    clew_records_rewind(records);
}

typedef struct {
    ClewTapePlace place;
    gsize sizes[2];
} Packed;

void clew_tape_pack(const ClewTape *tape, GArray *bytes) {
    g_array_append_vals(bytes, &(Packed){tape->place, {tape->abridgement.size, tape->records.size}},
                        sizeof(Packed));
    g_array_append_vals(bytes, tape->abridgement.data, (guint)tape->abridgement.size);
    g_array_append_vals(bytes, tape->records.data, (guint)tape->records.size);
}

static ClewByteArray take_bytes(ClewBytes *bytes, gsize size) {
    bytes->next += size;
    return copy_bytes(bytes->next - size, size);
}

ClewTape *clew_tape_unpack(ClewBytes *bytes) {
    Packed packed;
    ClewTape *tape = g_new0(ClewTape, 1);
    memcpy(&packed, bytes->next, sizeof packed);
    bytes->next += sizeof packed;
    tape->place = packed.place;
    tape->abridgement = take_bytes(bytes, packed.sizes[0]);
    tape->records = take_bytes(bytes, tape->n_settled = packed.sizes[1]);
    return tape;
}
