/* How ranks are asked for their threads' stacks, and how they answer. Shared by the tracer and the
 * reader, it uses only libc. docs/bundle-format.md describes it. Numbers are little-endian. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CLEW_REQUESTS_FILE "stack-requests"
#define CLEW_ANSWER_ENDING ".stacks"
#define CLEW_ANSWER_MAGIC "CLEWSTAK"

/* Each count is written alone. Together they are a futex, which wakes the ranks of one host. */
typedef struct {
    uint16_t n_asks;
    uint16_t n_stops;
    uint8_t is_stopped; /* by Clew; any other stop is a rank's death */
    uint8_t unused[3];
    uint64_t asked_at; /* calendar nanoseconds */
} ClewRequests;

typedef struct {
    char magic[sizeof CLEW_ANSWER_MAGIC - 1];
    uint64_t checksum; /* of the entries */
    uint32_t pid;
    uint16_t n_asks;  /* that the rank had seen */
    uint8_t is_final; /* the run was being stopped, or a rank was dying */
    uint8_t unused;
} ClewAnswerHeader;

/* Each is a byte, the length of its body, and that. A thread's frames follow it, innermost first.
 */
typedef enum {
    CLEW_ENTRY_MODULE = 1,
    CLEW_ENTRY_THREAD,
    CLEW_ENTRY_FAULTED_THREAD,
    CLEW_ENTRY_RETURN_ADDRESS,
    CLEW_ENTRY_INSTRUCTION,
    CLEW_ENTRY_WRAPPER, /* a return address in the tracer, which may tell the MPI function */
    CLEW_ENTRY_SCRIPT_LINE,
    CLEW_ENTRY_FRAMES_LEFT_OUT,
} ClewAnswerEntry;

#define CLEW_EMPTY_CHECKSUM 0xcbf29ce484222325U

static inline uint64_t clew_answer_checksum(uint64_t sum, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 0x100000001b3U;
    return sum;
}

/* How many milliseconds pass between a rank's looks at the requests. However many ranks there are,
 * their file server gets at most 500 looks a second. */
static inline uint64_t clew_look_period(uint64_t n_ranks) {
    return n_ranks > 50 ? 2 * n_ranks : 100;
}
