/* MPI_Pcontrol, and the marks of clew.h that travel through it. */
#include "clew.h"
#include "mpi/calls.h"
#include "routines/frames.h"
#include "routines/routines.h"

#include <stdarg.h>
#include <stdio.h>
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

/* Without MPI_Init_thread there is no lock that would let other threads write. */
static bool lock_for_mark(void) {
    if (clew_tracer.has_threads || clew_is_main_thread())
        return clew_lock();
    if (clew_writer.header)
        clew_writer.header->lost_markers = true;
    return false;
}

static void change_phase(const Marker *marker) {
    char level[sizeof "-2147483648"];
    if (!marker->name)
        snprintf(level, sizeof level, "%d", marker->level);
    clew_routines_change_phase(marker->name ? marker->name : level);
}

static int record(ClewCaller *caller, const Marker *marker) {
    if (!lock_for_mark())
        return MPI_SUCCESS;
    uint8_t *out = clew_begin_entry(caller, room_for(marker));
    if (out) {
        out = put_text(clew_put_signed(out, marker->level), marker->name);
        for (size_t i = 0; i < marker->n_fields; i++)
            out = put_field(out, &marker->fields[i]);
        clew_writer_finish(CLEW_RECORD_ENTER, out);
    }
    clew_unlock();
    if (caller->type->function->role == CLEW_CALL_PHASE)
        change_phase(marker);
    return clew_leave(MPI_SUCCESS);
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): a false alarm when it checks several files
static int record_frame_mark(va_list arguments) {
    const char *name = va_arg(arguments, const char *);
    int what = va_arg(arguments, int);
    double number = va_arg(arguments, double);
    if (lock_for_mark()) {
        clew_write_frame_mark(what, name, number);
        clew_unlock();
    }
    return MPI_SUCCESS;
}

static int record_named(ClewCaller *caller, va_list arguments) {
    Marker marker = {.name = va_arg(arguments, const char *)};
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
    return record(caller, &marker);
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

CLEW_WRAPPER MPI_Pcontrol(const int level, ...) {
    static const ClewFunction marks_event = {.role = CLEW_CALL_EVENT};
    static const ClewCallType phase = {"clew_phase", &clew_functions[CLEW_MPI_Pcontrol]};
    static const ClewCallType event = {"clew_event", &marks_event};
    CLEW_CALLER(Pcontrol);
    if (level != CLEW_LEVEL_PHASE && level != CLEW_LEVEL_EVENT && level != CLEW_LEVEL_FRAME) {
        record(&caller, &(Marker){.level = level});
        return PMPI_Pcontrol(level);
    }
    caller.type = level == CLEW_LEVEL_PHASE ? &phase : &event;
    va_list arguments;
    va_start(arguments, level);
    int error =
        level == CLEW_LEVEL_FRAME ? record_frame_mark(arguments) : record_named(&caller, arguments);
    va_end(arguments);
    return error;
}
