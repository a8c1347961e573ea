#include "buffers/records.h"

#include "mpi/calls.h"

#include <endian.h>
#include <string.h>

enum { MOST_ALIKE = 64, DATA_BYTES = 6 * CLEW_NUMBER_BYTES + 4 * sizeof(uint64_t) };

static uintptr_t latest_address;
uint64_t clew_era;
static ClewTable misuses; /* how many there have been, by places and kind */

static inline uint8_t *put_operation(uint8_t *out, const ClewTransfer *transfer) {
    return clew_put(clew_put(out, clew_tracer.n_entries - transfer->call), transfer->nth);
}

static inline uint8_t *put_word(uint8_t *out, uint64_t word) {
    word = htole64(word);
    return mempcpy(out, &word, sizeof word);
}

static uint8_t *put_double(uint8_t *out, double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return put_word(out, word);
}

static unsigned flags_of(const ClewBuffer *buffer, const ClewSummary *summary) {
    return CLEW_DATA_DIGEST | (buffer->layout->has_floats ? CLEW_DATA_FLOATING : 0) |
           (summary->n_nans || summary->n_infinities ? CLEW_DATA_IRREGULAR : 0) |
           (summary->has_numbers ? CLEW_DATA_VALUES : 0);
}

void clew_write_data(const ClewSide *side, const ClewSummary *summary) {
    const ClewBuffer *buffer = &side->interval.buffer;
    uint8_t *out = clew_writer_begin(DATA_BYTES);
    if (!out)
        return;
    unsigned flags =
        (side->is_incoming ? CLEW_DATA_INCOMING : 0) | (summary ? flags_of(buffer, summary) : 0);
    out = clew_put(put_operation(out, side->transfer), flags);
    out = clew_put_signed(out, (int64_t)(buffer->low - latest_address));
    latest_address = buffer->low;
    if (summary)
        out = put_word(out, summary->digest);
    if (summary && flags & CLEW_DATA_IRREGULAR)
        out = clew_put(clew_put(out, summary->n_nans), summary->n_infinities);
    if (summary && flags & CLEW_DATA_VALUES)
        out = put_double(put_double(put_double(out, summary->least), summary->greatest),
                         summary->total);
    clew_writer_finish_short(CLEW_RECORD_DATA, out);
}

void clew_write_overhead(void) {
    if (CLEW_USUALLY(!clew_thread.overhead))
        return;
    if (clew_thread.announced != clew_writing_thread)
        clew_announce_thread();
    uint8_t *out = clew_writer_begin(CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_OVERHEAD, clew_put(out, clew_thread.overhead));
    clew_thread.overhead = 0;
}

uint8_t *clew_put_side(uint8_t *out, const ClewSide *side) {
    return clew_put(put_operation(out, side->transfer), side->is_incoming);
}

uint8_t *clew_put_call(uint8_t *out) {
    return clew_put(out, clew_tracer.n_entries - clew_thread.call);
}

CLEW_COLD uint8_t *clew_begin_misuse(ClewMisuse kind, const ClewSide *side, uint64_t place) {
    if (side->transfer->era != clew_era)
        return NULL;
    uint64_t key = clew_hash_word(clew_hash_word(kind, side->transfer->place), place);
    ClewEntry *entry = clew_table_get(&misuses, key, &misuses);
    uint8_t *out = entry->number < MOST_ALIKE ? clew_writer_begin(11 * CLEW_NUMBER_BYTES) : NULL;
    if (!out)
        return NULL;
    entry->number++;
    return clew_put(clew_put_side(clew_put(out, kind), side), (uint64_t)side->interval.buffer.size);
}
