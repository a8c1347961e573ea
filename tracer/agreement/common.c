#include "agreement/common.h"

#include <stdlib.h>
#include <string.h>

static int64_t *new_numbers(ClewCommonArgument argument, size_t n_values) {
    int64_t *numbers = calloc(n_values + 1, sizeof *numbers);
    if (numbers)
        numbers[0] = argument;
    return numbers;
}

void clew_note_common(uint32_t object, ClewCommonArgument argument, const int64_t *values,
                      size_t n) {
    int64_t *numbers = new_numbers(argument, n);
    if (!numbers)
        return;
    memcpy(numbers + 1, values, n * sizeof *values);
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_COMMON, numbers, n + 1, object + 1});
    free(numbers);
}

void clew_note_common_array(uint32_t object, ClewCommonArgument argument, const int *values, int n,
                            bool are_logical) {
    int64_t *numbers = n == 0 || (n > 0 && values) ? new_numbers(argument, (size_t)n) : NULL;
    if (!numbers)
        return;
    for (int i = 0; i < n; i++)
        numbers[i + 1] = are_logical ? values[i] != 0 : values[i];
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_COMMON, numbers, (size_t)n + 1, object + 1});
    free(numbers);
}
