/* MPI_Pcontrol, and the phases and events of clew.h that travel through it. */
#include "calls.h"
#include "clew.h"

#include <stdarg.h>
#include <string.h>

enum { MOST_FIELDS = 64, LONGEST_TEXT = 1024 };

typedef struct {
    ClewStoredKind kind;
    const char *name;
    union {
        long long integer;
        double real;
        const char *text;
    };
} Field;

typedef struct {
    int level; /* of a plain MPI_Pcontrol, which has no name */
    const char *name;
    size_t n_fields;
    Field fields[MOST_FIELDS];
} Marker;

static size_t text_length(const char *text) {
    return text ? strnlen(text, LONGEST_TEXT) : 0;
}

static uint8_t *put_text(uint8_t *out, const char *text) {
    return clew_put_bytes(out, text ? text : "", text_length(text));
}

static uint8_t *put_field(uint8_t *out, const Field *field) {
    out = put_text(clew_put(out, field->kind), field->name);
    if (field->kind == CLEW_STORED_TEXT)
        return put_text(out, field->text);
    return field->kind == CLEW_STORED_REAL ? clew_put_fixed(out, (uint64_t)field->integer)
                                           : clew_put_signed(out, field->integer);
}

static size_t room_for(const Marker *marker) {
    size_t room = 2 * CLEW_NUMBER_BYTES + text_length(marker->name);
    for (const Field *field = marker->fields; field < marker->fields + marker->n_fields; field++)
        room += 3 * CLEW_NUMBER_BYTES + text_length(field->name) +
                (field->kind == CLEW_STORED_TEXT ? text_length(field->text) : 0);
    return room;
}

static int record(ClewCaller *caller, const Marker *marker) {
    /* Without MPI_Init_thread there is no lock that would let other threads write. */
    if (!clew_tracer.has_threads && !clew_is_main_thread()) {
        if (clew_writer.header)
            clew_writer.header->lost_markers = true;
        return MPI_SUCCESS;
    }
    if (!clew_lock())
        return MPI_SUCCESS;
    uint8_t *out = clew_begin_entry(caller, room_for(marker));
    if (out) {
        out = put_text(clew_put_signed(out, marker->level), marker->name);
        for (size_t i = 0; i < marker->n_fields; i++)
            out = put_field(out, &marker->fields[i]);
        clew_writer_finish(CLEW_RECORD_ENTER, out);
    }
    clew_unlock();
    return clew_leave(MPI_SUCCESS);
}

CLEW_WRAPPER MPI_Pcontrol(const int level, ...) {
    static const ClewCallType control = {"MPI_Pcontrol", CLEW_CALL_PHASE, CLEW_FORM_BLOCKING, ""};
    static const ClewCallType phase = {"clew_phase", CLEW_CALL_PHASE, CLEW_FORM_BLOCKING, ""};
    static const ClewCallType event = {"clew_event", CLEW_CALL_EVENT, CLEW_FORM_BLOCKING, ""};
    ClewCaller caller = {&control, __builtin_return_address(0), __builtin_dwarf_cfa()};
    Marker marker = {.level = level};
    if (level != CLEW_LEVEL_PHASE && level != CLEW_LEVEL_EVENT) {
        record(&caller, &marker);
        return PMPI_Pcontrol(level);
    }
    caller.type = level == CLEW_LEVEL_PHASE ? &phase : &event;
    va_list arguments;
    va_start(arguments, level);
    marker.level = 0;
    // NOLINTBEGIN(clang-analyzer-valist.Uninitialized): a false alarm when it checks several files
    marker.name = va_arg(arguments, const char *);
    for (int kind; marker.n_fields < MOST_FIELDS && (kind = va_arg(arguments, int));) {
        const char *name = va_arg(arguments, const char *);
        Field *field = &marker.fields[marker.n_fields++];
        if (kind == CLEW_INT_FIELD)
            *field = (Field){CLEW_STORED_INTEGER, name, .integer = va_arg(arguments, long long)};
        else if (kind == CLEW_REAL_FIELD)
            *field = (Field){CLEW_STORED_REAL, name, .real = va_arg(arguments, double)};
        else
            *field = (Field){CLEW_STORED_TEXT, name, .text = va_arg(arguments, const char *)};
    }
    // NOLINTEND(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    return record(&caller, &marker);
}
