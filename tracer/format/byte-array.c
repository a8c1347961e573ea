#include "format/byte-array.h"

#include <stdlib.h>

uint8_t *clew_byte_array_reserve(ClewByteArray *array, size_t more) {
    if (array->data && more <= array->capacity - array->size)
        return array->data + array->size;
    size_t capacity = array->size + array->size / 2 + more + 1;
    uint8_t *data = more < SIZE_MAX / 4 ? realloc(array->data, capacity) : NULL;
    if (!data) {
        array->has_failed = true;
        return NULL;
    }
    array->data = data;
    array->capacity = capacity;
    return data + array->size;
}

void clew_byte_array_add(ClewByteArray *array, const void *bytes, size_t size) {
    uint8_t *end = size > 0 ? clew_byte_array_reserve(array, size) : NULL;
    if (!end)
        return;
    memcpy(end, bytes, size);
    array->size += size;
}

void clew_byte_array_add_number(ClewByteArray *array, uint64_t number) {
    uint8_t digits[CLEW_NUMBER_BYTES];
    clew_byte_array_add(array, digits, (size_t)(clew_put(digits, number) - digits));
}

void clew_byte_array_add_record(ClewByteArray *array, ClewRecord type, const uint64_t *numbers,
                                size_t n_numbers, ClewBytes rest) {
    size_t length = clew_bytes_length(rest);
    uint8_t digits[CLEW_NUMBER_BYTES];
    for (size_t i = 0; i < n_numbers; i++)
        length += (size_t)(clew_put(digits, numbers[i]) - digits);
    uint8_t *out = clew_byte_array_reserve(array, length + CLEW_FRAME_BYTES);
    if (!out)
        return;
    *out = (uint8_t)type;
    out = clew_put(out + 1, length);
    for (size_t i = 0; i < n_numbers; i++)
        out = clew_put(out, numbers[i]);
    array->size = (size_t)(out - array->data);
    clew_byte_array_add(array, rest.next, clew_bytes_length(rest));
}

void clew_byte_array_clear(ClewByteArray *array) {
    free(array->data);
    *array = (ClewByteArray){0};
}
