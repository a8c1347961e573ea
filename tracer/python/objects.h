/* Reads the interpreter's objects without its help. */
#pragma once

#include "python/interpreter.h"

#include <stddef.h>

typedef struct {
    const ClewPython *python;
    /* A signal may have caught the evaluator between two frames, when any pointer can dangle. */
    bool is_wary;
    uintptr_t readable_pages[16];
} ClewPythonReader;

typedef struct {
    const uint8_t *data;
    size_t length;
    size_t width; /* of one element, in bytes */
} ClewPythonArray;

bool clew_python_probe(ClewPythonReader *reader, uintptr_t start, size_t size);

static inline bool clew_python_can_read(ClewPythonReader *reader, const void *start, size_t size) {
    return !reader->is_wary || clew_python_probe(reader, (uintptr_t)start, size);
}

/* A little-endian number of `size` bytes. It is 0 if it cannot be read. */
static inline uint64_t clew_python_number(ClewPythonReader *reader, const void *object,
                                          size_t offset, size_t size) {
    uint64_t value = 0;
    if (object && clew_python_can_read(reader, (const char *)object + offset, size))
        __builtin_memcpy(&value, (const char *)object + offset, size);
    return value;
}

static inline uint64_t clew_python_field(ClewPythonReader *reader, const void *object,
                                         ClewPythonField field, size_t size) {
    return clew_python_number(reader, object, reader->python->layout.at[field], size);
}

static inline const void *clew_python_pointer(ClewPythonReader *reader, const void *object,
                                              ClewPythonField field) {
    return (const void *)clew_python_field(reader, object, field, sizeof(void *));
}

/* These are empty if the object cannot be read. */
ClewPythonArray clew_python_bytes(ClewPythonReader *reader, const void *object);
ClewPythonArray clew_python_string(ClewPythonReader *reader, const void *object);

/* Writes as many whole characters as fit, from the start or from the end, and a zero. */
void clew_python_copy_start(ClewPythonArray string, char *text, size_t room);
void clew_python_copy_end(ClewPythonArray string, char *text, size_t room);
