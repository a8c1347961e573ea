/* What the stream knows of each thread, and its blocks, each of which has to be told that anew.
 * Hold the lock for all but the thread's own fields. */
#pragma once

#include "stream/writer.h"

enum { CLEW_MOST_OUTER_CALLS = 8 };

typedef struct {
    uint32_t number; /* from 1; 0 until it is needed */
    /* Its number while the stream knows its context and its calls are not nested, else 0. So one
     * comparison in each record notices another thread, another routine and a callback. */
    uint32_t announced;
    uint32_t context; /* see contexts.h; 0 in a program without instrumented routines */
    uint32_t announced_context;
    bool has_appeared;
    uint64_t call;     /* its latest, counted from 1 in the order of all threads' entries */
    uint64_t overhead; /* ticks spent on buffers since its latest leave, and not yet written */
    /* The frames of the wrappers whose calls are entered and not left: the innermost, or NULL, and
     * those around it. */
    const char *open;
    uint32_t n_outer;
    const char *outer[CLEW_MOST_OUTER_CALLS];
} ClewThread;

extern __thread ClewThread clew_thread
    __attribute__((visibility("hidden"), tls_model("initial-exec")));

/* The thread of the stream's latest record. */
extern uint32_t clew_writing_thread __attribute__((visibility("hidden")));

static inline void clew_move_thread(uint32_t context) {
    clew_thread.context = context;
    clew_thread.announced = 0;
}

/* A thread's number in the stream, and making it that of the next records. */
uint32_t clew_number_thread(ClewThread *thread);
void clew_announce_thread(void);

/* Makes the calling thread number 0. */
void clew_adopt_main_thread(void);
bool clew_is_main_thread(void);

/* Makes the next call write a thread record, whichever thread it is on. */
void clew_forget_writing_thread(void);
