/* Bytes that grow. A failure to get memory is remembered, since the tracer may not abort. */
#pragma once

#include "format/bytes.h"

typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool has_failed;
} ClewByteArray;

/* Returns its end, with room for so many more bytes; or NULL. */
uint8_t *clew_byte_array_reserve(ClewByteArray *array, size_t more);

void clew_byte_array_add(ClewByteArray *array, const void *bytes, size_t size);
void clew_byte_array_add_number(ClewByteArray *array, uint64_t number);

/* A record whose body is these numbers, and then `rest`. */
void clew_byte_array_add_record(ClewByteArray *array, ClewRecord type, const uint64_t *numbers,
                                size_t n_numbers, ClewBytes rest);

#define CLEW_ADD_RECORD(array, type, rest, ...)                                                    \
    clew_byte_array_add_record(array, type, (const uint64_t[]){__VA_ARGS__},                       \
                               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), rest)

#define CLEW_NO_BYTES ((ClewBytes){0})

void clew_byte_array_clear(ClewByteArray *array);

static inline ClewBytes clew_byte_array_bytes(const ClewByteArray *array) {
    return array->data ? (ClewBytes){array->data, array->data + array->size} : CLEW_NO_BYTES;
}
