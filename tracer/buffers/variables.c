#include "buffers/variables.h"

#include "buffers/records.h"
#include "buffers/settings.h"
#include "stacks/known-stacks.h"
#include "stream/modules.h"
#include "stream/writer.h"

#include <errno.h>
#include <stdlib.h>

/* A loop may go through an array element by element. */
enum { MOST_A_STACK = 64, MOST_NOTES = 1 << 13, MOST_RECORDS = 1 << 16 };

struct ClewVariableNote {
    ClewPlace place; /* of the data, or of the call that its frame is in */
    bool is_in_frame;
    int64_t from_frame_end;
    int64_t from_frame_pointer;
    int64_t reach; /* the farthest so far */
    int64_t offer; /* the most room that a receive has claimed */
};

uint64_t clew_settled_buffers[CLEW_N_SETTLED];
static ClewTable notes;  /* by buffer and known stack; NULL where there is no variable */
static ClewTable counts; /* of each known stack's notes */
static uint32_t n_records;

static void settle(const ClewSide *side) {
    uint64_t key = clew_key_of_side(side);
    clew_settled_buffers[key % CLEW_N_SETTLED] = key;
}

static ClewVariableNote locate(uintptr_t address, bool is_in_frame) {
    if (!is_in_frame)
        return (ClewVariableNote){clew_place((const void *)address)};
    ClewFrameExtent frame = clew_find_frame_around(address);
    if (!frame.end)
        return (ClewVariableNote){0};
    bool has_pointer = frame.frame_pointer >= frame.start && frame.frame_pointer < frame.end;
    return (ClewVariableNote){clew_place((const void *)frame.return_address), true,
                              (int64_t)(address - frame.end),
                              has_pointer ? (int64_t)(address - frame.frame_pointer) : INT32_MIN};
}

CLEW_COLD static ClewVariableNote *add_note(uint64_t key, const ClewKnownStack *stack,
                                            uintptr_t address, bool is_in_frame) {
    uint32_t *count = &clew_table_get(&counts, 0, stack)->number;
    if (*count == MOST_A_STACK || notes.count == MOST_NOTES)
        return NULL;
    ++*count;
    int programs_errno = errno;
    ClewVariableNote found = locate(address, is_in_frame);
    ClewVariableNote *note = found.place.holder ? malloc(sizeof *note) : NULL;
    if (note)
        *note = found;
    clew_table_define(&notes, clew_table_get(&notes, key, stack))->pointer = note;
    errno = programs_errno;
    return note;
}

static ClewVariableNote *find_note(ClewSide *side, const ClewCaller *caller) {
    const ClewBuffer *buffer = clew_buffer_of(side);
    const ClewKnownStack *stack = clew_stack_of(caller);
    if (!stack)
        return NULL;
    bool is_in_frame = stack->end != stack->words && buffer->low >= (uintptr_t)caller->frame &&
                       buffer->low < (uintptr_t)stack->end[-1].slot;
    if (!is_in_frame && !clew_known_place(buffer->low).holder)
        return NULL;
    uint64_t key = clew_hash_word(buffer->layout->id + side->is_incoming, buffer->low);
    const ClewEntry *entry = clew_table_peek(&notes, key, stack);
    return entry ? entry->pointer : add_note(key, stack, buffer->low, is_in_frame);
}

/* A list of displacements may join several variables, and so may the distance between two. */
static bool is_regular(const ClewLayout *layout) {
    for (; layout->n_blocks == 1; layout = layout->blocks[0].part)
        if (layout->blocks[0].repeats == 2)
            return false;
    return layout->n_blocks == 0;
}

static uint8_t *put_numbers(uint8_t *out, ClewElement element) {
    static const struct {
        ClewNumberClass class;
        uint8_t width;
    } numbers[CLEW_ELEMENT_MIXED + 1] = {
        [CLEW_ELEMENT_INT16] = {CLEW_NUMBERS_INTEGER, 2},
        [CLEW_ELEMENT_INT32] = {CLEW_NUMBERS_INTEGER, 4},
        [CLEW_ELEMENT_INT64] = {CLEW_NUMBERS_INTEGER, 8},
        [CLEW_ELEMENT_UINT16] = {CLEW_NUMBERS_INTEGER, 2},
        [CLEW_ELEMENT_UINT32] = {CLEW_NUMBERS_INTEGER, 4},
        [CLEW_ELEMENT_UINT64] = {CLEW_NUMBERS_INTEGER, 8},
        [CLEW_ELEMENT_FLOAT] = {CLEW_NUMBERS_REAL, sizeof(float)},
        [CLEW_ELEMENT_DOUBLE] = {CLEW_NUMBERS_REAL, sizeof(double)},
        [CLEW_ELEMENT_LONG_DOUBLE] = {CLEW_NUMBERS_REAL, sizeof(long double)},
    };
    return clew_put(clew_put(out, numbers[element].class), numbers[element].width);
}

CLEW_COLD static void write_note(ClewSide *side, int64_t reach, bool is_offer) {
    const ClewVariableNote *note = side->note;
    const ClewLayout *layout = clew_buffer_of(side)->layout;
    uint8_t place[4 * CLEW_NUMBER_BYTES];
    uint8_t *end = clew_put(clew_put(place, note->place.holder), note->place.offset);
    if (note->is_in_frame)
        end = clew_put_signed(clew_put_signed(end, note->from_frame_end), note->from_frame_pointer);
    uint8_t *out = clew_writer_begin(sizeof place + 9 * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    out = clew_put_side(clew_put_bytes(out, (const char *)place, (size_t)(end - place)), side);
    out = put_numbers(clew_put(out, (uint64_t)reach), layout->element);
    clew_writer_finish(CLEW_RECORD_VARIABLE, clew_put(clew_put(out, is_regular(layout)), is_offer));
    n_records++;
}

/* Part of a buffer's data reaches at least as far as it is long. */
CLEW_APART void clew_note_reach(ClewSide *side, int64_t size) {
    const ClewBuffer *buffer = clew_buffer_of(side);
    int64_t span = (int64_t)(buffer->high - buffer->low);
    int64_t reach = size >= buffer->size || size > span ? span : size;
    if (reach > side->note->reach && n_records < MOST_RECORDS) {
        side->note->reach = reach;
        write_note(side, reach, false);
    }
    if (side->note->reach >= span)
        settle(side);
}

static void note_offer(ClewSide *side) {
    const ClewBuffer *buffer = clew_buffer_of(side);
    int64_t span = (int64_t)(buffer->high - buffer->low);
    if (span > side->note->offer && n_records < MOST_RECORDS) {
        side->note->offer = span;
        write_note(side, span, true);
    }
}

/* Valgrind would report the look at a frame pointer that was never set. */
CLEW_APART void clew_look_for_variable(ClewSide *side, const ClewCaller *caller) {
    side->note = clew_buffer_settings.reads ? find_note(side, caller) : NULL;
    if (!side->note)
        settle(side);
    else if (!side->is_incoming || side->transfer->filling == CLEW_FILLS_ALL)
        clew_note_reach(side, clew_buffer_of(side)->size);
    else
        note_offer(side);
}
