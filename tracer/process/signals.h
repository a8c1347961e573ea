/* Watches signals without the program's knowing. It sets and reads its own dispositions as if
 * nothing stood in between, and its handlers run as they would. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each may be NULL, and runs in a signal handler. */
typedef struct {
    /* A fault or a request to end has come, and the program's handler has yet to run. */
    void (*arrives)(int number);
    /* The signal is about to end the process. */
    void (*kills)(int number);
} ClewSignalWatcher;

void clew_watch_signals(ClewSignalWatcher watcher);

/* Whether this is the process that began to watch, and not a child that shares its memory. */
bool clew_is_watched_process(void);

/* A signal whose handler is running. */
typedef struct {
    uintptr_t frame; /* the canonical address of the frame that called the handler */
    int number;
    uint64_t time; /* monotonic nanoseconds */
} ClewHandledSignal;

/* For an unwinder on this thread: the signal that a frame handles, or NULL. A handler may leave by
 * a long jump, so only the stack can tell that it still runs. */
const ClewHandledSignal *clew_signal_handled_in(uintptr_t function, uintptr_t frame);
