/* Records what a call's own records have no place for, and only a check reads. */
#pragma once

#include "format/stream-format.h"

#include <stddef.h>

/* A field that is left out says nothing. */
typedef struct {
    ClewAnnotationKind kind;
    const int64_t *numbers;
    size_t n_numbers;
    uint32_t object;           /* a number + 1 */
    uint32_t caller;           /* the same, of the innermost frame of a stack */
    const uint32_t *datatypes; /* their numbers */
    size_t n_datatypes;
    uint64_t call; /* as clew_thread.call counts; 0 for the one that this thread entered last */
} ClewAnnotation;

/* It takes the lock itself. */
void clew_annotate(const ClewAnnotation *annotation);

/* The two fields of the numbers, in an initialiser. */
#define CLEW_NUMBERS(...)                                                                          \
    (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)
