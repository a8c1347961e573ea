/* What `clew-mpi` gets from the one small library that links its MPI. */
#pragma once

#include <stdint.h>

#define CLEW_COURIER_SYMBOL "clew_courier"

typedef struct {
    uint8_t *bytes;
    uint64_t size;
} ClewCourierParcel;

/* The arrays have an element for each process. */
typedef struct {
    void (*begin)(unsigned *index, unsigned *count, unsigned *n_on_host);
    void (*swap_sizes)(const uint64_t *sent, uint64_t *received);
    void (*swap)(const ClewCourierParcel *sent, const ClewCourierParcel *received);
    void (*end)(void);
    void (*abort)(int status);
} ClewCourier;
