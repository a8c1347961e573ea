#include "mpi/request-lists.h"

#include "mpi/call-records.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { COMPARED_AT_ONCE = 128 };

/* What a reader has in the array of the same number. */
typedef struct {
    const void *home;
    uint64_t last_use;
    MPI_Request *requests;
    size_t n;
} Array;

static Array arrays[CLEW_N_REQUEST_ARRAYS];
static uint32_t *changes; /* the indexes at which the latest list differs from its array */
static size_t most_changes;

static Array *choose_array(const void *home) {
    Array *stalest = arrays;
    for (Array *array = arrays; array < arrays + CLEW_N_REQUEST_ARRAYS; array++) {
        if (array->home == home)
            return array;
        if (array->last_use < stalest->last_use)
            stalest = array;
    }
    return stalest;
}

static bool grow(Array *array, size_t n) {
    if (n > most_changes) {
        free(changes);
        changes = malloc(2 * n * sizeof *changes);
        most_changes = changes ? 2 * n : 0;
    }
    MPI_Request *requests = changes ? realloc(array->requests, n * sizeof(MPI_Request)) : NULL;
    if (!requests) {
        clew_writer_give_up(ENOMEM);
        return false;
    }
    array->requests = requests;
    while (array->n < n)
        requests[array->n++] = MPI_REQUEST_NULL;
    return true;
}

static size_t take_changes(MPI_Request *known, const MPI_Request *requests, size_t n) {
    size_t n_changes = 0;
    for (size_t start = 0, end; start < n; start = end) {
        end = n - start < COMPARED_AT_ONCE ? n : start + COMPARED_AT_ONCE;
        if (memcmp(known + start, requests + start, (end - start) * sizeof(MPI_Request)) == 0)
            continue;
        for (size_t i = start; i < end; i++) {
            if (known[i] != requests[i]) {
                known[i] = requests[i];
                changes[n_changes++] = (uint32_t)i;
            }
        }
    }
    return n_changes;
}

ClewRequestList clew_request_list(const MPI_Request *requests, size_t n, const void *home) {
    Array *array = n > CLEW_LONGEST_PLAIN_LIST && clew_writer.next ? choose_array(home) : NULL;
    if (!array || (n > array->n && !grow(array, n)))
        return (ClewRequestList){requests, n};
    array->home = home;
    array->last_use = clew_tracer.n_entries;
    return (ClewRequestList){requests, n, (size_t)(array - arrays),
                             take_changes(array->requests, requests, n)};
}

uint8_t *clew_put_request_list(uint8_t *out, const ClewRequestList *list) {
    out = clew_put(out, list->n);
    if (list->n <= CLEW_LONGEST_PLAIN_LIST) {
        for (size_t i = 0; i < list->n; i++)
            out = put_request(out, list->requests[i]);
        return out;
    }
    out = clew_put(clew_put(out, list->array), list->n_changes);
    for (size_t i = 0, before = 0; i < list->n_changes; before = changes[i++])
        out = put_request(clew_put(out, changes[i] - before), list->requests[changes[i]]);
    return out;
}
