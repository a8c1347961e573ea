#include "routines/frames.h"

#include "clew.h"
#include "mpi/calls.h"
#include "stream/clock.h"

#include <string.h>

enum { LONGEST_NAME = 1024 };

static uint8_t *put_real(uint8_t *out, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return clew_put_fixed(out, bits);
}

void clew_write_frame_mark(int what, const char *name, double number) {
    name = name ? name : "";
    size_t length = strnlen(name, LONGEST_NAME);
    clew_announce_thread();
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES + length);
    if (!out)
        return;
    if (what == CLEW_FRAME_SCALAR) {
        clew_writer_finish(CLEW_RECORD_SCALAR, put_real(clew_put_bytes(out, name, length), number));
        return;
    }
    out = clew_put_moment(out, clew_nanoseconds());
    if (what == CLEW_FRAME_BEGIN)
        clew_writer_finish(CLEW_RECORD_FRAME_BEGIN, put_real(out, number));
    else if (what == CLEW_REGION_BEGIN)
        clew_writer_finish(CLEW_RECORD_REGION_BEGIN, clew_put_bytes(out, name, length));
    else
        clew_writer_finish(what == CLEW_FRAME_END ? CLEW_RECORD_FRAME_END : CLEW_RECORD_REGION_END,
                           out);
}
